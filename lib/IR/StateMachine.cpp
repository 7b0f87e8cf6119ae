#include "wright/IR/StateMachine.h"

#include "wright/IR/Fsm.h"
#include "wright/IR/Statechart.h"

using namespace wright;

std::vector<std::string> MachineFacts::configuration(const MachineSpace &Space,
                                                     StateId S) const {
  std::vector<std::string> Names;
  for (uint32_t Atom : Space.activeIn(S))
    Names.push_back(ChartStates[Atom].Name);
  if (Names.empty())
    Names.push_back(Space.stateName(S));
  return Names;
}

namespace {
class FlatMachine final : public StateMachine {
public:
  explicit FlatMachine(const Fsm &Source)
      : Flat(Source.name().str(), Source.loc()) {
    static_cast<MachineFacts &>(*this) = Source;
    Flat.assign(Source);
  }

  const LabelTable &events() const override { return Flat.Graph->Labels; }
  std::unique_ptr<MachineSpace> open(llvm::BitVector Hidden,
                                     Stepping /*How*/) const override {
    return std::make_unique<ExplicitSpace>(*Flat.Graph, std::move(Hidden),
                                           &Flat.Active);
  }
  std::unique_ptr<Fsm> flatten(uint64_t /*Limit*/) const override {
    return std::make_unique<Fsm>(Flat);
  }
  bool hasEffect(LabelId Event, StringRef Text) const override {
    const Automaton &Graph = *Flat.Graph;
    return llvm::any_of(Graph.Arcs, [&](const Arc &A) {
      return A.Label == Event &&
             Graph.Texts[Graph.info(Graph.indexOf(A)).Action].contains(Text);
    });
  }

private:
  Fsm Flat;
};
} // namespace

std::unique_ptr<Statechart>
StateMachine::asScxml(std::vector<Datum> & /*Inputs*/) const {
  return nullptr;
}

std::shared_ptr<const StateMachine> StateMachine::of(const Fsm &Flat) {
  return Flat.WithData ? Flat.WithData : std::make_shared<FlatMachine>(Flat);
}
