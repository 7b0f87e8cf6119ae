#include "Parts.h"

#include "wright/IR/Scenario.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

void uml::spreadOmissions(Module &M, Session & /*S*/) {
  std::vector<const Unit *> Work;
  llvm::copy_if(M.units(), std::back_inserter(Work),
                [](const Unit *U) { return !U->omissions().empty(); });
  if (Work.empty())
    return;

  llvm::DenseMap<const Unit *, std::vector<std::pair<Unit *, Loc>>> Users;
  for (Statechart *Chart : M.all<Statechart>())
    for (const Statechart::Vertex &State : Chart->Vertices)
      if (State.Submachine)
        Users[State.Submachine].emplace_back(Chart, State.Where);
  llvm::StringMap<const Unit *> Scenarios;
  for (const Scenario *Story : M.all<Scenario>())
    Scenarios[Story->name()] = Story;
  for (Scenario *Story : M.all<Scenario>())
    for (const Scenario::Item &I : Story->Items)
      if (I.What == Scenario::ItemKind::Ref)
        Users[Scenarios.lookup(I.Text)].emplace_back(Story, I.Where);

  for (size_t I = 0; I < Work.size(); ++I) {
    const Unit *Part = Work[I];
    for (auto [User, Where] : Users.lookup(Part)) {
      if (!User->omissions().empty())
        continue;
      User->omit(
          Diagnostic{Severity::Note,
                     Where,
                     fmt::format("this stands for '{}', which is incomplete",
                                 Part->name()),
                     {}});
      // The last is a cause, and not another such pointer.
      User->omit(Part->omissions().back());
      Work.push_back(User);
    }
  }
}
