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
      : Model(Model),
        Space(
            openMachine(Model, {}, false,
                        {Model.hasData() ? Stepping::Timed : Stepping::Open})),
        Walk(*Space), Denied(Denied) {}

  /// Takes one of \p Labels, if it is given, and then every automatic
  /// transition.
  void step(std::optional<ArrayRef<LabelId>> Labels);
  /// The same for a stimulus, with any of \p Events or with none.
  void step(Stimulus What, std::optional<ArrayRef<LabelId>> Events);
  /// The last step.
  Record describe(std::optional<StringRef> Event);
  std::vector<std::string> configuration() const {
    return Model.Machine->configuration(*Space, State);
  }
  /// A transition of a loop that the machine was found to be caught in.
  Loc Endless;
  /// The last one, if it took MostSteps by itself without repeating a state.
  Loc Restless;
  static constexpr size_t MostSteps = 100'000;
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

  /// An event, a wait, or values for the steps that follow.
  struct Order {
    std::string Text;
    int64_t Wait = 0;
    Datum Given = {};
  };
  std::vector<Order> Orders;
  std::vector<std::string> Denied;

  void options(OptionSet &Options) {
    Options.each(
        "event",
        [this](StringRef Text) {
          Orders.push_back({Text.str()});
          return true;
        },
        "the next event to send, with any data as in insert(coins=2)", "NAME");
    Options.each(
        "wait",
        [this](StringRef Text) {
          return Orders
                     .emplace_back(("wait " + Text).str(),
                                   parseDuration(Text).value_or(0))
                     .Wait > 0;
        },
        "let time pass", "DURATION");
    Options.each(
        "given",
        [this](StringRef Text) {
          return Text.contains('=') &&
                 Orders.emplace_back("", 0,
                                     parseMembers(Text).value_or(Datum()))
                         .Given != Datum();
        },
        "give an input a value from here on", "NAME=VALUE");
    Options.add("deny", Denied, "take these guards as false");
  }
  PassResult run(Unit &Machine, PassContext &Ctx) const;
};
} // namespace

bool Simulation::takeFirst(ArrayRef<Step> Options) {
  const Step *First = nullptr;
  for (const Step &Next : Options) {
    MachineSpace::Detail Did = Space->detailOf(Next);
    if (Did.IsAssumed && !Did.IsIdle && !Did.Needs.empty() &&
        matchesAnyGlob(Denied, Did.Needs))
      continue;
    HadChoice |= First && !Did.IsAssumed && !Did.IsIdle;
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

void Simulation::step(Stimulus What, std::optional<ArrayRef<LabelId>> Events) {
  if (!Space->hasData())
    return step(Events);
  Taken.clear();
  HadChoice = false;
  std::vector<Step> Options, More;
  for (LabelId Event : Events.value_or(ArrayRef(Tau))) {
    What.Event = Event;
    Space->stepsWith(State, Space->labelOf(What), More);
    llvm::append_range(Options, More);
  }
  Ignored = (!takeFirst(Options) || Space->detailOf(Taken[0]).IsIdle) && Events;
  for (llvm::DenseSet<StateId> Passed; !Space->isAtRest(State);) {
    Passed.insert(State);
    Space->stepsWith(State, Tau, Options);
    // Where nothing leads out of a loop, an open guard has to turn.
    std::erase_if(Options, [&](const Step &Next) {
      return Passed.contains(Next.Target);
    });
    if (Taken.size() == MostSteps) {
      Restless = Space->info(Taken.back()).Where;
      return;
    }
    if (takeFirst(Options))
      continue;
    if (!Taken.empty() && llvm::none_of(Taken, [&](const Step &S) {
          return Space->detailOf(S).IsAssumed;
        }))
      Endless = Space->info(Taken.back()).Where;
    return;
  }
}

Record Simulation::describe(std::optional<StringRef> Event) {
  std::vector<StringRef> Guards, Actions;
  SmallVector<uint32_t> Items;
  if (!Event)
    Space->appendItems(nullptr, Items);
  for (const Step &Next : Taken) {
    if (MachineSpace::Detail Did = Space->detailOf(Next); Did.IsAssumed)
      Guards.push_back(Did.Needs.empty() ? "what is opaque sends nothing"
                                         : Did.Needs);
    if (!Space->actionOf(Next).empty())
      Actions.push_back(Space->actionOf(Next));
    Space->appendItems(&Next, Items);
  }
  Nodes.clear();
  Edges.clear();
  for (uint32_t I : Items)
    if (uint32_t Drawn = Space->item(I).Drawn; Drawn != NoIndex)
      (I < Space->numTransitions() ? Edges : Nodes).push_back(Drawn);
  Datum Values = Space->variablesIn(State);
  return {{"event", Event ? Value(*Event) : Value()},
          {"_start", !Event},
          {"states",
           configuration(),
           {Space->drawnIn() ? Space->drawnIn() : &Model, Nodes, Edges}},
          {"preconditions", Guards},
          {"actions", Actions},
          {"variables", Values == Datum() ? Value(Record()) : Values.toValue()},
          {"_variables", spellMembers(Values)},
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
                "{?_variables|  with {_variables}}{?preconditions|  if "
                "[{preconditions:] and [}]}"
                "{?ignored|  (ignored)}{?choice|  (the first of several ways)}"
                "{?final|  (final)}"});
  Simulation Run(*Model, Denied);
  Value::List Configurations;
  Datum Given;
  auto Give = [&](const Order &Next) {
    for (auto [Key, Content] : Next.Given.members())
      Given = Given.with(Key, Content);
    return Next.Given != Datum();
  };
  auto Show = [&](std::optional<StringRef> What) {
    Steps.row(Run.describe(What));
    Configurations.emplace_back(Run.configuration());
  };
  ArrayRef<Order> Later = ArrayRef(Orders).drop_while(Give);
  Run.step({.Given = Given}, std::nullopt);
  Show(std::nullopt);
  for (const Order &Next : Later) {
    if (Give(Next))
      continue;
    auto [Name, Arguments] = StringRef(Next.Text).split('(');
    Datum Data = parseMembers(Arguments.drop_back(Arguments.ends_with(")")))
                     .value_or(Datum());
    if (Data == Datum() || Names.events().find(Next.Text) != NoIndex)
      Name = Next.Text;
    LabelId Label = Next.Wait ? Alphabet::Skipped : Names.resolve(Name);
    if (Label == Alphabet::Unknown)
      Ctx.diags()
          .warning({}, "'{}' has no trigger '{}'", Machine.name(), Name)
          .suggest(Name, Names.events().strings().drop_front(FirstEvent));
    SmallVector<LabelId, 1> Labels = Label == Alphabet::Skipped
                                         ? SmallVector<LabelId, 1>()
                                         : Names.membersOf(Label);
    Run.step({Tau, Datum::string(Name), Data, Given, Next.Wait},
             Label == Alphabet::Skipped
                 ? std::nullopt
                 : std::optional<ArrayRef<LabelId>>(Labels));
    Show(Next.Text);
  }
  if (Run.isCutShort())
    return PassResult::failed();
  if (Run.Restless)
    Ctx.diags().report(Severity::Limit, Run.Restless,
                       fmt::format("'{}' has not come to rest after {} steps "
                                   "without any input, which is the limit",
                                   Machine.name(), Simulation::MostSteps));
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
