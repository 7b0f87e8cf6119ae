// Architecture -> Behavior Graph.

#include "wright/Lowering/Subnets.h"
#include "wright/Pass/Registry.h"

#include <set>

using namespace wright;

namespace {
/// Makes a place of each state that an event leads to, with a transition for
/// each event that it can offer after any internal steps.
class ShapeBuilder {
public:
  explicit ShapeBuilder(const Automaton &Table)
      : Table(Table), PlaceOf(Table.numStates()),
        SeenFrom(Table.numStates(), NoIndex) {}

  Shape run() {
    placeFor(Table.Initial);
    for (size_t I = 0; I < States.size(); ++I)
      if (States[I] != NoIndex)
        addTransitions(PlaceId(I));
    nameTransitions();
    return std::move(Net);
  }

private:
  PlaceId addPlace(StateId S, Loc Where) {
    States.push_back(S);
    return Net.Places.add({"p" + std::to_string(Net.Places.size()),
                           ChoiceKind::None, S == NoIndex, Where});
  }

  PlaceId placeFor(StateId S) {
    // Passing a `;` changes nothing that a port's peer could see.
    while (Table.arcs(S).size() == 1 && Table.arcs(S)[0].Label == Tau)
      S = Table.arcs(S)[0].Target;
    if (!PlaceOf[S])
      PlaceOf[S] = addPlace(S, Table.StateInfos[S].Where);
    return PlaceOf[S];
  }

  void addTransitions(PlaceId From) {
    bool Internal = false, External = false;
    std::vector<uint32_t> Offered;
    std::vector<StateId> Work{States[From.Index]};
    while (!Work.empty()) {
      ArrayRef<Arc> Arcs = Table.arcs(Work.back());
      Work.pop_back();
      size_t Silent =
          llvm::count_if(Arcs, [](Arc A) { return A.Label == Tau; });
      size_t Before = Offered.size();
      Internal |= Silent > 1 || (Silent == 1 && Arcs.size() > 1);
      External |= Silent == 0 && Arcs.size() > 1;
      for (const Arc &A : Arcs)
        if (A.Label != Tau)
          Offered.push_back(Table.indexOf(A));
      for (const Arc &A : llvm::reverse(Arcs))
        if (A.Label == Tau &&
            std::exchange(SeenFrom[A.Target], From.Index) != From.Index)
          Work.push_back(A.Target);
      External |= Offered.size() > Before && Silent > 0;
    }
    Net.Places[From].Choice = ChoiceKind(Internal + 2 * External);

    std::set<std::tuple<LabelId, PlaceId, Loc>> Seen;
    for (uint32_t Index : Offered) {
      auto [Label, Target] = Table.Arcs[Index];
      Loc Where = Table.info(Index).Where;
      PlaceId To = Label == Tick ? PlaceId() : placeFor(Target);
      if (Seen.emplace(Label, To, To ? Loc() : Where).second)
        Net.Transitions.add({"", Table.Labels[Label].str(), From,
                             To ? To : addPlace(NoIndex, Where), Where});
    }
  }

  void nameTransitions() {
    llvm::StringMap<unsigned> Total, SoFar;
    for (const Place &P : Net.Places)
      ++Total[P.Name];
    for (const Transition &T : Net.Transitions)
      ++Total[T.Event];
    for (TransitionId Id : Net.Transitions.ids()) {
      Transition &T = Net.Transitions[Id];
      T.Name = Total[T.Event] == 1
                   ? T.Event
                   : fmt::format("{}#{}", T.Event, ++SoFar[T.Event]);
    }
  }

  const Automaton &Table;
  Shape Net;
  std::vector<PlaceId> PlaceOf;
  /// For each place, its state, or NoIndex for an end.
  std::vector<StateId> States;
  std::vector<uint32_t> SeenFrom;
};
} // namespace

static std::unique_ptr<BehaviorGraph>
lowerToBehaviorGraph(const Architecture &A, PassContext &Ctx) {
  auto BG = std::make_unique<BehaviorGraph>(A.name().str(), A.loc());
  llvm::DenseMap<const Automaton *, std::shared_ptr<const Shape>> Shapes;
  for (const Instance &I : A.System.Instances) {
    if (!hasSubnets(A, I))
      continue;
    for (const Interface &Side : I.Type->Interfaces) {
      std::shared_ptr<const Shape> &Net = Shapes[Side.Protocol.get()];
      if (!Net)
        Net = std::make_shared<Shape>(ShapeBuilder(*Side.Protocol).run());
      BG->addSubnet(qualify(I.Name, Side.Name), Net);
    }
  }
  SubnetIndex Index(A, *BG);
  forEachCrossing(A, Index, *Ctx.get<Causes>(A), true,
                  [&](const Crossing &C) { BG->Links.add(C.Via); });
  return BG;
}

void registerToBehaviorGraph(Registry &R) {
  R.addLowering(lowerToBehaviorGraph);
  R.addLoweringPass("bg", "lower to the Behavior Graph", BehaviorGraph::Kind);
}
