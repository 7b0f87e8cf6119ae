// A statechart as a StateMachine.

#include "Chart/Chart.h"

#include "ChartSpace.h"
#include "Executable.h"
#include "Submachines.h"
#include "Symbolic.h"

using namespace wright;
using namespace wright::chart;

namespace {
class ChartMachine final : public StateMachine,
                           public std::enable_shared_from_this<ChartMachine> {
public:
  ChartMachine(const Statechart &Source, std::optional<Statechart> Copy,
               const Mapping *Map, Diagnostics &Diags)
      : Inlined(Copy ? std::make_shared<Statechart>(std::move(*Copy))
                     : nullptr),
        Shared(std::make_shared<Hierarchy>(Inlined ? *Inlined : Source, Map,
                                           Diags)),
        Tree(*Shared), Diags(Diags) {
    Chart = &Tree.Chart;
    Owner = Chart->Owner;
    MatchesPrefixes = !Tree.isUml();
    ChartStates.reserve(Tree.Children.size());
    for (const Node &N : ArrayRef(Tree.Nodes).take_front(Tree.Children.size()))
      ChartStates.push_back({Tree.name(N).str(), N.Parent});
    Startup =
        ChartSpace(Tree, events(), {}, Diags, {Stepping::Control}).startup();
  }

  Hierarchy &tree() const { return Tree; }
  const LabelTable &events() const override { return Tree.inputs(); }
  std::unique_ptr<MachineSpace> open(llvm::BitVector Hidden,
                                     Stepping How) const override {
    return std::make_unique<ChartSpace>(Tree, events(), std::move(Hidden),
                                        Diags, How, DefaultFlattenLimit,
                                        Kept ? &*Kept : nullptr);
  }
  bool hasData() const override { return Tree.HasData; }
  bool hasMemory() const override { return Tree.HasMemory; }
  std::unique_ptr<MachineSolver> solver(Stepping How) const override {
    return makeSolver(Tree, How, Diags);
  }
  std::unique_ptr<Statechart> asScxml(std::vector<Datum> &Read) const override {
    return makeExecutable(Tree, events(), Kept ? &*Kept : nullptr, Read, Diags);
  }
  bool isAsDrawn() const override { return !Kept; }
  bool hasTimers() const override { return Tree.HasTimers; }
  std::vector<Datum> openNames() const override {
    std::vector<Datum> Open;
    for (const Name &N : Tree.Variables.all())
      if (N.Is == Name::Input || N.Is == Name::Data)
        Open.push_back(N.Key);
    return Open;
  }
  llvm::BitVector ownEvents() const override {
    llvm::BitVector Own = Tree.IsOwn;
    Own.resize(Tree.NumInputs);
    return Own;
  }
  std::shared_ptr<const StateMachine>
  restrictedTo(const MachineSpace &Space,
               ArrayRef<std::pair<StateId, Step>> Steps,
               const Fsm &Flat) const override {
    auto Part = std::make_shared<ChartMachine>(*this);
    Part->Projected = of(Flat);
    Restriction &Left = Part->Kept.emplace();
    Left.Items.resize(Space.numItems());
    SmallVector<uint32_t> Items;
    Space.appendItems(nullptr, Items);
    for (const auto &[From, Taken] : Steps) {
      size_t Before = Items.size();
      Space.appendItems(&Taken, Items);
      Left.Steps.insert(Restriction::keyOf(Space.stateName(From),
                                           ArrayRef(Items).drop_front(Before),
                                           Space.numTransitions()));
    }
    for (uint32_t Item : Items)
      Left.Items.set(Item);
    return Part;
  }
  std::unique_ptr<Fsm> flatten(uint64_t Limit) const override {
    auto Flat = Projected
                    ? Projected->flatten()
                    : std::make_unique<Fsm>(Chart->name().str(), Chart->loc());
    static_cast<MachineFacts &>(*Flat) = *this;
    if (hasData())
      Flat->WithData = shared_from_this();
    return Projected || ChartSpace(Tree, events(), {}, Diags,
                                   {Stepping::Control}, Limit)
                            .listInto(*Flat)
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
  std::shared_ptr<Statechart> Inlined;
  std::shared_ptr<Hierarchy> Shared;
  /// Stepping adds the conditions that it meets to its table of guards.
  Hierarchy &Tree;
  /// Only after a projection.
  std::optional<Restriction> Kept;
  std::shared_ptr<const StateMachine> Projected;
  Diagnostics &Diags;
};
} // namespace

std::shared_ptr<const StateMachine> wright::makeMachine(const Statechart &Chart,
                                                        Diagnostics &Diags,
                                                        uint64_t Limit,
                                                        const Mapping *Map) {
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
  return std::make_shared<ChartMachine>(Chart, std::move(Inlined), Map, Diags);
}

Hierarchy &chart::treeOf(const StateMachine &Machine) {
  return static_cast<const ChartMachine &>(Machine).tree();
}

std::unique_ptr<Fsm> wright::flatten(const Statechart &Chart,
                                     Diagnostics &Diags, uint64_t Limit,
                                     const Mapping *Map) {
  std::shared_ptr<const StateMachine> Machine =
      makeMachine(Chart, Diags, Limit, Map);
  return Machine ? Machine->flatten(Limit) : nullptr;
}

ArrayRef<const data::Statement *>
wright::statementsOf(const MachineSpace &Space, const Step &Taken) {
  return static_cast<const ChartSpace &>(Space).statementsOf(Taken);
}

StateId wright::carryOver(const MachineSpace &From, StateId S,
                          MachineSpace &Into) {
  return static_cast<ChartSpace &>(Into).adopt(
      static_cast<const ChartSpace &>(From), S);
}
