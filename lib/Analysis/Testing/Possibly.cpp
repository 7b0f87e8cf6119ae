// Each `possibly` of the model's properties as an obligation.

#include "Criteria.h"

#include "Analysis/Check/Observer.h"

using namespace wright;

bool CriteriaBuilder::addPossibly(const Network &Whole) {
  Count = 0;
  std::vector<const Property *> All = propertiesOf(A, Ctx.module());
  std::erase_if(All, [](const Property *P) {
    return P->Claims.empty() || P->Claims.front().Kind != Claim::Possibly;
  });
  if (All.empty())
    return true;
  // A test may pursue an event that it does not show.
  Lts Shown(A.name().str(), A.loc());
  Shown.Net = Whole;
  Shown.Net->Hidden.reset();
  size_t ErrorsBefore = Ctx.diags().numErrors();
  keepThoseAbout(All, Shown, A, Ctx);
  for (const Property *P : All)
    for (const Claim &C : P->Claims)
      if (std::optional<Observer> Watcher = Observer::of(C, Shown, Ctx.diags()))
        emit(Criterion::Possibly,
             C.Given.empty() ? P->Name : P->Name + " for " + C.Given, P->Where,
             Watcher->monitor(Whole));
  return Ctx.diags().numErrors() == ErrorsBefore;
}
