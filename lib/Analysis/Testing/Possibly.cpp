// Each `possibly` of the model's properties as an obligation.

#include "Criteria.h"

#include "Analysis/Check/Observer.h"
#include "Analysis/Testing/Derive.h"

using namespace wright;

bool wright::forEachPossibly(
    const Lts &Model, const Unit &Of, PassContext &Ctx,
    function_ref<void(std::string, Loc, const Observer &)> Visit) {
  std::vector<const Property *> All = propertiesOf(Of, Ctx.module());
  std::erase_if(All, [](const Property *P) {
    return P->Claims.empty() || P->Claims.front().Kind != Claim::Possibly;
  });
  size_t ErrorsBefore = Ctx.diags().numErrors();
  keepThoseAbout(All, Model, Of, Ctx);
  for (const Property *P : All)
    for (const Claim &C : P->Claims)
      if (std::optional<Observer> Watcher = Observer::of(C, Model, Ctx.diags()))
        Visit(C.Given.empty() ? P->Name : P->Name + " for " + C.Given, P->Where,
              *Watcher);
  return Ctx.diags().numErrors() == ErrorsBefore;
}

bool CriteriaBuilder::addPossibly(const Network &Whole) {
  Count = 0;
  if (propertiesOf(A, Ctx.module()).empty())
    return true;
  // A test may pursue an event that it does not show.
  Lts Shown(A.name().str(), A.loc());
  Shown.Net = Whole;
  Shown.Net->Hidden.reset();
  return forEachPossibly(
      Shown, A, Ctx, [&](std::string Name, Loc Where, const Observer &Watcher) {
        emit(Criterion::Possibly, std::move(Name), Where,
             Watcher.monitor(Whole));
      });
}
