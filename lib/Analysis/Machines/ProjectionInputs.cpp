#include "ProjectionInputs.h"

#include "Analysis/Machines/BoundScenario.h"
#include "Chart/Chart.h"
#include "Vocabularies.h"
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

const Mapping &projection::mappingOfScenarios(PassContext &Ctx) {
  const Mapping &Own = mappingOf(Ctx.module());
  return Own.loc() ? Own : mappingOf(Ctx.currentModule());
}

static StringRef ownerOf(const Unit &Machine) {
  if (const auto *Chart = Machine.as<Statechart>())
    return Chart->Owner;
  const auto *Behaviour = Machine.as<Lts>();
  const MachineFacts *Facts =
      Behaviour ? static_cast<const MachineFacts *>(Behaviour->Machine.get())
                : Machine.as<Fsm>();
  return Facts ? StringRef(Facts->Owner) : "";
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

/// Whether some message is a trigger of \p Machine. One that is only spelled
/// like one counts if \p Loosely. If none is, \p Why gets notes.
static bool speaksTo(const ScenarioChoice &Scenarios, const Unit &Machine,
                     bool Loosely, PassContext &Ctx,
                     Diagnostic *Why = nullptr) {
  // What a chart lacks is of no interest unless it is the one.
  Diagnostics Unheard(Ctx.session().Sources);
  Lts Sketch(Machine.name().str(), Machine.loc());
  if (const auto *Chart = Machine.as<Statechart>())
    Sketch.Machine = makeMachine(*Chart, Unheard);
  else if (const auto *Flat = Machine.as<Fsm>())
    Sketch.Machine = StateMachine::of(*Flat);
  const Lts *Behaviour = Sketch.Machine ? &Sketch : Ctx.lower<Lts>(Machine);
  if (!Behaviour)
    return false;
  Alphabet Names(*Behaviour);
  Names.addNames(mappingOfScenarios(Ctx));
  return llvm::any_of(Scenarios.Chosen, [&](const Scenario *S) {
    std::optional<BoundScenario> Bound =
        bind(*S, Scenarios.Library, Names, {}, Ctx.diags());
    if (Bound && Why && S == Scenarios.Chosen.front())
      noteVocabularies(*Bound, Names, Machine.name(), *Why);
    return Bound && llvm::any_of(Bound->Messages, [&](const Message &M) {
             return M.What != Message::Fate::Skipped && !M.Labels.empty() &&
                    (Loosely || M.Matched != Message::Via::Spelling);
           });
  });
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
  return listedInQuotes(
      llvm::map_to_vector(Machines, [](Unit *U) { return U->name().str(); }),
      "and", MaxListed);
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
    bool Some = llvm::any_of(ArrayRef({false, true}), [&](bool Loosely) {
      return narrow(Machines, [&](const Unit *U) {
        return speaksTo(Scenarios, *U, Loosely, Ctx);
      });
    });
    if (Ctx.diags().numErrors() != ErrorsBefore)
      return nullptr;
    // A submachine is spoken to through the machine that uses it.
    llvm::StringSet<> Inner;
    for (const Statechart *Chart : Ctx.module().all<Statechart>())
      if (llvm::any_of(Machines, [&](const Unit *U) {
            return U->name() == Chart->name();
          }))
        for (auto Parts = findParts(*Chart);
             const Statechart *Part : llvm::drop_begin(Parts))
          Inner.insert(Part->name());
    narrow(Machines, [&](const Unit *U) { return !Inner.contains(U->name()); });
    if (Machines.size() > 1 && Some) {
      Ctx.diags().error({},
                        "the messages fit several machines, {}; choose one "
                        "with project<machine=NAME>",
                        listMachines(Machines));
      return nullptr;
    }
    if (Machines.size() > 1) {
      constexpr size_t MaxExplained = 3;
      Diagnostic &Why = Ctx.diags().error(
          Scenarios.Chosen.front()->loc(),
          "no message matches a trigger of any machine; there are {}",
          listMachines(Machines));
      for (const Unit *U : ArrayRef(Machines).take_front(MaxExplained))
        speaksTo(Scenarios, *U, true, Ctx, &Why);
      return nullptr;
    }
  }

  return Machines.front();
}
