// Runs a machine on a list of events.

#include "Lowering/Flatten.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

namespace {
/// One run. Where there is a choice it takes the first arc, as an SCXML
/// interpreter does with the machine that we write.
class Simulation {
public:
  Simulation(const Fsm &Machine, ArrayRef<std::string> Denied)
      : Machine(Machine), Graph(*Machine.Graph), Denied(Denied),
        Looping(findLoopingArcs(Graph)) {}

  /// Handles the event, if any, and then every automatic transition.
  void step(std::optional<StringRef> Event);
  /// The last step. It points into \p Drawn, unless that is null.
  Record describe(std::optional<StringRef> Event, const Unit *Drawn) const;
  StateId state() const { return State; }

private:
  bool take(function_ref<bool(const Arc &)> Fits);

  const Fsm &Machine;
  const Automaton &Graph;
  ArrayRef<std::string> Denied;
  llvm::BitVector Looping;
  StateId State = Graph.Initial;
  /// What the last step did.
  std::vector<uint32_t> Taken;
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
  PassResult run(Fsm &Machine, PassContext &Ctx) const {
    return simulate(Machine, &Machine, Ctx);
  }
  PassResult run(Statechart &Chart, PassContext &Ctx) const {
    std::unique_ptr<Fsm> Part = flattenAlong(Chart, Events, Ctx.diags());
    return Part ? simulate(*Part, nullptr, Ctx) : PassResult::failed();
  }
  PassResult simulate(const Fsm &Machine, const Unit *Drawn,
                      PassContext &Ctx) const;
};
} // namespace

bool Simulation::take(function_ref<bool(const Arc &)> Fits) {
  const Arc *First = nullptr;
  for (const Arc &A : Graph.arcs(State)) {
    uint32_t Guard = Graph.info(Graph.indexOf(A)).Guard;
    if (!Fits(A) || (Guard && matchesAnyGlob(Denied, Graph.Texts[Guard])))
      continue;
    HadChoice |= First && !Guard;
    First = First ? First : &A;
  }
  if (!First)
    return false;
  Taken.push_back(Graph.indexOf(*First));
  State = First->Target;
  return true;
}

void Simulation::step(std::optional<StringRef> Event) {
  Taken.clear();
  HadChoice = false;
  Ignored = Event && !take([Labels = Machine.labelsFor(*Event)](const Arc &A) {
              return llvm::is_contained(Labels, A.Label);
            });
  llvm::DenseSet<StateId> Passed;
  while (Passed.insert(State).second && take([&](const Arc &A) {
           return A.Label == Tau && !Looping[Graph.indexOf(A)];
         })) {
  }
}

Record Simulation::describe(std::optional<StringRef> Event,
                            const Unit *Drawn) const {
  std::vector<StringRef> Guards, Actions;
  for (uint32_t Index : Taken) {
    ArcInfo Info = Graph.info(Index);
    if (Info.Guard)
      Guards.push_back(Graph.Texts[Info.Guard]);
    if (Info.Action)
      Actions.push_back(Graph.Texts[Info.Action]);
  }
  return {{"event", Event ? Value(*Event) : Value()},
          {"_start", !Event},
          {"states", Machine.configuration(State),
           Drawn ? Highlight{Drawn, State, Taken} : Highlight()},
          {"preconditions", Guards},
          {"actions", Actions},
          {"ignored", Ignored},
          {"choice", HadChoice},
          {"final", Graph.isFinal(State)}};
}

PassResult SimulatePass::simulate(const Fsm &Machine, const Unit *Drawn,
                                  PassContext &Ctx) const {
  Table Steps = Ctx.report().table(
      {"steps", "{?_start|(start)}{?event|{event}}: {states:, }"
                "{?preconditions|  if [{preconditions:] and [}]}"
                "{?ignored|  (ignored)}{?choice|  (the first of several ways)}"
                "{?final|  (final)}"});
  Simulation Run(Machine, Denied);
  Value::List Configurations;
  auto Step = [&](std::optional<StringRef> Event) {
    Run.step(Event);
    Steps.row(Run.describe(Event, Drawn));
    Configurations.emplace_back(Machine.configuration(Run.state()));
  };
  Step(std::nullopt);
  for (StringRef Event : Events) {
    if (Machine.labelsFor(Event).empty())
      Ctx.diags()
          .warning({}, "'{}' has no trigger '{}'", Machine.name(), Event)
          .suggest(Event,
                   Machine.Graph->Labels.strings().drop_front(FirstEvent));
    Step(Event);
  }
  Ctx.report().data("machine", Machine.name());
  Ctx.report().data("configurations", std::move(Configurations));
  return PassResult::unchanged();
}

void registerSimulate(Registry &R) { R.addPass<SimulatePass>(); }
