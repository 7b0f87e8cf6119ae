// A statechart as a StateMachine.

#include "Chart/Chart.h"

#include "ChartSpace.h"
#include "Submachines.h"

using namespace wright;
using namespace wright::chart;

namespace {
class ChartMachine final : public StateMachine {
public:
  ChartMachine(const Statechart &Source, std::optional<Statechart> Copy,
               Diagnostics &Diags)
      : Inlined(std::move(Copy)), Tree(Inlined ? *Inlined : Source, Diags),
        Diags(Diags) {
    Chart = &Tree.Chart;
    Owner = Chart->Owner;
    MatchesPrefixes = !Tree.isUml();
    ChartStates.reserve(Tree.Children.size());
    for (const Node &N : ArrayRef(Tree.Nodes).take_front(Tree.Children.size()))
      ChartStates.push_back({Tree.name(N).str(), N.Parent});
    for (LabelId Event = FirstEvent;
         Tree.NumInputs < Tree.Events.size() && Event < Tree.NumInputs; ++Event)
      Inputs.intern(Tree.Events[Event]);
    Startup = ChartSpace(Tree, events(), {}, Diags).startup();
  }

  const LabelTable &events() const override {
    return Tree.NumInputs < Tree.Events.size() ? Inputs : Tree.Events;
  }
  std::unique_ptr<MachineSpace> open(llvm::BitVector Hidden) const override {
    return std::make_unique<ChartSpace>(Tree, events(), std::move(Hidden),
                                        Diags);
  }
  std::unique_ptr<Fsm> flatten(uint64_t Limit) const override {
    auto Flat = std::make_unique<Fsm>(Chart->name().str(), Chart->loc());
    static_cast<MachineFacts &>(*Flat) = *this;
    return ChartSpace(Tree, events(), {}, Diags, Limit).listInto(*Flat)
               ? std::move(Flat)
               : nullptr;
  }
  bool hasEffect(LabelId Event, StringRef Text) const override {
    return llvm::any_of(
        Chart->Transitions, [&](const Statechart::Transition &T) {
          return llvm::is_contained(T.Triggers, events()[Event]) &&
                 StringRef(describeActions(T.Effect)).contains(Text);
        });
  }

private:
  std::optional<Statechart> Inlined;
  /// Stepping adds the conditions that it meets to its table of guards.
  mutable Hierarchy Tree;
  LabelTable Inputs;
  Diagnostics &Diags;
};
} // namespace

std::shared_ptr<const StateMachine> wright::makeMachine(const Statechart &Chart,
                                                        Diagnostics &Diags,
                                                        uint64_t Limit) {
  Budget Work(Limit, "steps", "flatten<limit=N>");
  size_t ErrorsBefore = Diags.numErrors();
  std::optional<Statechart> Inlined;
  if (llvm::any_of(Chart.Vertices, [](auto &V) { return V.Submachine; }))
    Inlined.emplace(inlineSubmachines(Chart, Work, Diags));
  if (Work.exhausted())
    Work.report(Diags, fmt::format("flattening '{}'", Chart.name()),
                Chart.loc());
  if (Work.exhausted() || Diags.numErrors() != ErrorsBefore)
    return nullptr;
  return std::make_shared<ChartMachine>(Chart, std::move(Inlined), Diags);
}

std::unique_ptr<Fsm> wright::flatten(const Statechart &Chart,
                                     Diagnostics &Diags, uint64_t Limit) {
  std::shared_ptr<const StateMachine> Machine =
      makeMachine(Chart, Diags, Limit);
  return Machine ? Machine->flatten(Limit) : nullptr;
}
