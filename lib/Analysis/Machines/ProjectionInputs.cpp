#include "ProjectionInputs.h"

#include "Analysis/Script.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::projection;

ScenarioChoice projection::chooseScenarios(ArrayRef<std::string> Patterns,
                                           PassContext &Ctx) {
  std::vector<Scenario *> All = Ctx.module().all<Scenario>();
  if (All.empty())
    All = Ctx.currentModule().all<Scenario>();
  if (All.empty()) {
    Ctx.diags().error({}, "'project' needs a scenario; add a sequence diagram "
                          "or a .scn file to the inputs");
    return {};
  }
  ScenarioChoice Choice;
  std::vector<StringRef> Names;
  for (const Scenario *S : All) {
    Choice.Library[S->name()] = S;
    Names.push_back(S->name());
  }
  for (const std::string &Pattern : Patterns) {
    if (llvm::any_of(Names, [&](auto N) { return matchesGlob(Pattern, N); }))
      continue;
    Ctx.diags()
        .error({}, "no scenario is named '{}'", Pattern)
        .suggest(Pattern, Names)
        .note({}, "-passes=summary lists the units");
    return {};
  }
  for (const Scenario *S : All) {
    if (Patterns.empty() || matchesAnyGlob(Patterns, S->name()))
      Choice.Chosen.push_back(S);
    if (llvm::is_contained(Patterns, S->name()))
      Choice.Named.insert(S);
  }
  llvm::erase_if(Choice.Chosen,
                 [&](const Scenario *S) { return !Ctx.mayUse(*S); });
  for (const Scenario *S : Choice.Chosen)
    for (const Scenario::Item &Item : S->Items)
      if (Item.What == Scenario::ItemKind::Ref)
        if (const Scenario *Part = Choice.Library.lookup(Item.Text);
            !Choice.Named.contains(Part))
          Choice.Parts.insert(Part);
  return Choice;
}

static StringRef ownerOf(const Unit &Machine) {
  if (const auto *Chart = Machine.root().as<Statechart>())
    return Chart->Owner;
  const auto *Flat = Machine.root().as<Fsm>();
  return Flat ? StringRef(Flat->Owner) : "";
}

/// \p Chart and its submachines, however deep.
static llvm::SetVector<const Statechart *> findParts(const Statechart &Chart) {
  llvm::SetVector<const Statechart *> Parts;
  Parts.insert(&Chart);
  for (size_t I = 0; I < Parts.size(); ++I)
    for (const Statechart::Vertex &V : Parts[I]->Vertices)
      if (V.Submachine)
        Parts.insert(V.Submachine);
  return Parts;
}

static bool speaksTo(const ScenarioChoice &Scenarios, const Alphabet &Names,
                     Diagnostics &Diags) {
  return llvm::any_of(Scenarios.Chosen, [&](const Scenario *S) {
    std::optional<Script> Bound = bind(*S, Scenarios.Library, Names, {}, Diags);
    return Bound && Bound->matches();
  });
}

/// Whether some message is a trigger of \p Machine. Flattens nothing.
static bool speaksTo(const ScenarioChoice &Scenarios, const Unit &Machine,
                     PassContext &Ctx) {
  if (const auto *Flat = Machine.as<Fsm>())
    return speaksTo(Scenarios, Alphabet(*Flat), Ctx.diags());
  const auto *Chart = Machine.as<Statechart>();
  if (!Chart) {
    const Lts *Graph = Ctx.lower<Lts>(Machine);
    return Graph && speaksTo(Scenarios, Alphabet(*Graph), Ctx.diags());
  }
  LabelTable Triggers;
  for (const Statechart *Part : findParts(*Chart))
    for (const Statechart::Transition &T : Part->Transitions)
      for (const std::string &Trigger : T.Triggers)
        Triggers.intern(Fsm::spellEvent(Trigger));
  bool Prefixes = Chart->Rules == Statechart::Semantics::Scxml;
  return speaksTo(Scenarios, Alphabet(Triggers, Prefixes), Ctx.diags());
}

/// Narrows \p Machines to those that \p Fits, unless that would leave none.
static bool narrow(std::vector<Unit *> &Machines,
                   function_ref<bool(const Unit *)> Fits) {
  std::vector<Unit *> Left;
  llvm::copy_if(Machines, std::back_inserter(Left), Fits);
  if (!Left.empty())
    Machines = Left;
  return !Left.empty();
}

static std::string listMachines(ArrayRef<Unit *> Machines) {
  constexpr size_t MaxListed = 12;
  std::vector<std::string> Names;
  for (const Unit *U : Machines.take_front(MaxListed))
    Names.push_back(fmt::format("'{}'", U->name()));
  if (Machines.size() > MaxListed)
    Names.push_back(fmt::format("{} more", Machines.size() - MaxListed));
  return listed(Names, "and");
}

Unit *projection::chooseMachine(StringRef Name, const ScenarioChoice &Scenarios,
                                PassContext &Ctx) {
  const StringRef Accepted[] = {Fsm::Kind, Lts::Kind};
  std::vector<Unit *> Machines = Ctx.candidates(Accepted);
  if (Machines.empty())
    return Ctx.requireOne(Accepted);
  bool IsSoleBaseline =
      Machines.size() == 1 && &Ctx.module() != &Ctx.currentModule();
  if (!Name.empty() && !IsSoleBaseline &&
      !narrow(Machines, [&](const Unit *U) { return U->name() == Name; }) &&
      !narrow(Machines, [&](const Unit *U) { return ownerOf(*U) == Name; })) {
    std::vector<StringRef> Names;
    for (const Unit *U : Machines)
      Names.push_back(U->name());
    Ctx.diags()
        .error({}, "no machine is named '{}'", Name)
        .suggest(Name, Names)
        .note({}, "the input holds {}", listMachines(Machines));
    return nullptr;
  }

  if (Machines.size() > 1) {
    size_t ErrorsBefore = Ctx.diags().numErrors();
    bool Some = narrow(
        Machines, [&](const Unit *U) { return speaksTo(Scenarios, *U, Ctx); });
    if (Ctx.diags().numErrors() != ErrorsBefore)
      return nullptr;
    llvm::DenseSet<const Unit *> Inner;
    for (const Unit *U : Machines)
      if (const auto *Chart = U->root().as<Statechart>()) {
        auto Parts = findParts(*Chart);
        Inner.insert(Parts.begin() + 1, Parts.end());
      }
    narrow(Machines,
           [&](const Unit *U) { return !Inner.contains(&U->root()); });
    if (Machines.size() > 1) {
      if (Some)
        Ctx.diags().error({},
                          "the messages fit several machines, {}; choose one "
                          "with project<machine=NAME>",
                          listMachines(Machines));
      else
        Ctx.diags().error(Scenarios.Chosen.front()->loc(),
                          "no message matches a trigger of any machine; there "
                          "are {}",
                          listMachines(Machines));
      return nullptr;
    }
  }

  Unit *View = Ctx.lower(*Machines.front(), Accepted);
  // An LTS that only stands in for an FSM knows less than that does.
  if (View && View->as<Lts>() && !View->isTransformed())
    if (View->source() && View->source()->as<Fsm>())
      return Ctx.lower<Fsm>(*View);
  return View;
}
