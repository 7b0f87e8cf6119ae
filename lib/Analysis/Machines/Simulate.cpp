// Runs a machine on a list of events.

#include "Engine/Ways.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Alphabet.h"
#include "wright/IR/Fsm.h"
#include "wright/IR/Statechart.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

namespace {
/// One run. Where there is a choice it takes the first arc, as an SCXML
/// interpreter does with the machine that we write.
class Simulation {
public:
  Simulation(const Lts &Model, ArrayRef<std::string> Denied)
      : Model(Model), Space(openMachine(Model)), Walk(*Space), Denied(Denied) {}

  /// Takes one of \p Labels, if it is given, and then every automatic
  /// transition.
  void step(std::optional<ArrayRef<LabelId>> Labels);
  /// The last step.
  Record describe(std::optional<StringRef> Event);
  std::vector<std::string> configuration() const {
    return Model.Machine->configuration(*Space, State);
  }
  /// A transition of a loop that the machine was found to be caught in.
  Loc Endless;
  bool isCutShort() const { return Space->isCutShort(); }

private:
  bool takeFirst(ArrayRef<Step> Options);

  const Lts &Model;
  std::unique_ptr<MachineSpace> Space;
  Ways Walk;
  ArrayRef<std::string> Denied;
  StateId State = Space->initial();
  /// What the last step did, and where a picture shows that.
  std::vector<Step> Taken;
  std::vector<uint32_t> Nodes, Edges;
  bool Ignored = false, HadChoice = false;
};

struct SimulatePass {
  static constexpr StringLiteral Name = "simulate";
  static constexpr StringLiteral Summary =
      "show a machine's active states after each event";
  static constexpr bool EntryPerUnit = true;
  static constexpr bool AcceptsIncomplete = true;
  using Accepts = Kinds<Statechart, Fsm>;

  std::vector<std::string> Events, Denied;

  void options(OptionSet &Options) {
    Options.add("event", Events, "the next event to send", "NAME");
    Options.add("deny", Denied, "take these guards as false");
  }
  PassResult run(Unit &Machine, PassContext &Ctx) const;
};
} // namespace

bool Simulation::takeFirst(ArrayRef<Step> Options) {
  const Step *First = nullptr;
  for (const Step &Next : Options) {
    StringRef Guard = Space->guardOf(Next);
    if (!Guard.empty() && matchesAnyGlob(Denied, Guard))
      continue;
    HadChoice |= First && Guard.empty();
    First = First ? First : &Next;
  }
  if (First)
    State = Taken.emplace_back(*First).Target;
  return First;
}

void Simulation::step(std::optional<ArrayRef<LabelId>> Labels) {
  Taken.clear();
  HadChoice = false;
  Walk.start(State);
  Ignored = Labels && !(Walk.take(*Labels) &&
                        takeFirst(llvm::map_to_vector(
                            Walk.links(), [](auto &L) { return L.Taken; })));

  Walk.start(State);
  Walk.settle();
  Automaton Silent;
  std::vector<StateId> Sources;
  for (const Ways::Link &L : Walk.links()) {
    Sources.push_back(L.From);
    Silent.Arcs.push_back({Tau, L.To});
    Silent.ArcInfos.push_back(Space->info(L.Taken));
  }
  Silent.groupArcs(Walk.nodes().size(), Sources);
  llvm::BitVector Looping = findLoopingArcs(Silent), Passed(Silent.numStates());
  for (StateId At = 0; !Passed[At];) {
    Passed.set(At);
    SmallVector<Step> Options;
    for (const Arc &A : Silent.arcs(At))
      if (!Looping[Silent.indexOf(A)])
        Options.push_back(Walk.links()[Silent.indexOf(A)].Taken);
    if (Options.empty() && !Silent.arcs(At).empty() &&
        Model.Machine->MatchesPrefixes &&
        llvm::none_of(Silent.ArcInfos,
                      [](const ArcInfo &Info) { return Info.Guard; }))
      Endless = Silent.info(Silent.First[At]).Where;
    if (takeFirst(Options))
      At = llvm::find_if(Silent.arcs(At), [&](Arc A) {
             return Walk.nodes()[A.Target].State == State;
           })->Target;
  }
}

Record Simulation::describe(std::optional<StringRef> Event) {
  std::vector<StringRef> Guards, Actions;
  SmallVector<uint32_t> Items;
  if (!Event)
    Space->appendItems(nullptr, Items);
  for (const Step &Next : Taken) {
    if (!Space->guardOf(Next).empty())
      Guards.push_back(Space->guardOf(Next));
    if (!Space->actionOf(Next).empty())
      Actions.push_back(Space->actionOf(Next));
    Space->appendItems(&Next, Items);
  }
  Nodes.clear();
  Edges.clear();
  for (uint32_t I : Items)
    if (uint32_t Drawn = Space->item(I).Drawn; Drawn != NoIndex)
      (I < Space->numTransitions() ? Edges : Nodes).push_back(Drawn);
  return {{"event", Event ? Value(*Event) : Value()},
          {"_start", !Event},
          {"states",
           configuration(),
           {Space->drawnIn() ? Space->drawnIn() : &Model, Nodes, Edges}},
          {"preconditions", Guards},
          {"actions", Actions},
          {"ignored", Ignored},
          {"choice", HadChoice},
          {"final", Space->isFinal(State)}};
}

PassResult SimulatePass::run(Unit &Machine, PassContext &Ctx) const {
  Unit &Newest = Ctx.module().newestOf(Machine);
  const Lts *Model = Ctx.lower<Lts>(Machine);
  if (!Model)
    return PassResult::failed();
  Ctx.module().bringForward(Newest);
  Alphabet Names(*Model);
  Table Steps = Ctx.report().table(
      {"steps", "{?_start|(start)}{?event|{event}}: {states:, }"
                "{?preconditions|  if [{preconditions:] and [}]}"
                "{?ignored|  (ignored)}{?choice|  (the first of several ways)}"
                "{?final|  (final)}"});
  Simulation Run(*Model, Denied);
  Value::List Configurations;
  for (size_t I = 0; I <= Events.size(); ++I) {
    std::optional<StringRef> Event;
    LabelId Label =
        I ? Names.resolve(Event.emplace(Events[I - 1])) : Alphabet::Skipped;
    if (Label == Alphabet::Unknown)
      Ctx.diags()
          .warning({}, "'{}' has no trigger '{}'", Machine.name(), *Event)
          .suggest(*Event, Names.events().strings().drop_front(FirstEvent));
    SmallVector<LabelId, 1> Labels = Names.membersOf(Label);
    Run.step(Label == Alphabet::Skipped
                 ? std::nullopt
                 : std::optional<ArrayRef<LabelId>>(Labels));
    if (Run.isCutShort())
      return PassResult::failed();
    Steps.row(Run.describe(Event));
    Configurations.emplace_back(Run.configuration());
  }
  if (Run.Endless)
    Ctx.diags().warning(Run.Endless,
                        "this transition fires again and again without any "
                        "input, so '{}' never comes to rest",
                        Machine.name());
  Ctx.report().data("machine", Machine.name());
  Ctx.report().data("configurations", std::move(Configurations));
  return PassResult::unchanged();
}

void registerSimulate(Registry &R) { R.addPass<SimulatePass>(); }
