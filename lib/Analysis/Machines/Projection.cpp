// The steps of a machine that projections keep, and the graph that they make.

#include "Analysis/Machines/Projection.h"

using namespace wright;
using namespace wright::projection;
using Fate = Message::Fate;

std::pair<uint32_t, uint32_t> Projector::number(StateId S) {
  Work.spend(Space.isCutShort() ? Work.remaining() + 1 : 1 + Scratch.size());
  uint32_t First = Steps.size();
  llvm::append_range(Steps, Scratch);
  Sources.resize(Steps.size(), S);
  return {First, Steps.size()};
}

std::pair<uint32_t, uint32_t> Projector::stepsFrom(StateId S) {
  if (S >= Ranges.size())
    Ranges.resize(Space.numStates(), {NoIndex, NoIndex});
  if (Ranges[S].first != NoIndex)
    return Ranges[S];
  Space.successors(S, Scratch);
  llvm::sort(Scratch, [](const Step &A, const Step &B) {
    return std::tie(A.Label, A.Cause, A.Target) <
           std::tie(B.Label, B.Cause, B.Target);
  });
  return Ranges[S] = number(S);
}

std::pair<uint32_t, uint32_t> Projector::stepsFrom(StateId S, LabelId Event,
                                                   Datum Data) {
  LabelId Label = static_cast<MachineSpace &>(Space).labelOf(
      {.Event = Event, .Data = Data});
  auto [Known, IsNew] = RangesWithData.try_emplace({S, Label});
  if (!IsNew)
    return Known->second;
  Space.stepsWith(S, Label, Scratch);
  // An event that the guards refuse fires nothing, and so is not accepted.
  std::erase_if(Scratch, [&](const Step &Next) {
    return static_cast<MachineSpace &>(Space).detailOf(Next).IsIdle;
  });
  return Known->second = number(S);
}

void Projector::exploreAll() {
  for (StateId S = 0; S < Space.numStates() && !Work.exhausted(); ++S)
    stepsFrom(S);
}

Projection Projector::intersect(const BoundScenario &Bound) {
  llvm::BitVector Named(Bound.Free.size());
  for (const Message &M : Bound.Messages) {
    if (M.What == Fate::Automatic)
      Named.set(Tau);
    if (M.What == Fate::Event)
      for (LabelId Label : M.Labels)
        Named.set(Label);
  }
  exploreAll();
  Projection Result;
  for (auto [Number, S] : llvm::enumerate(Steps))
    if (Named[S.Label])
      Result.Kept.push_back(Number);
  return Result;
}

void Projector::sortByOrigin(MutableArrayRef<uint32_t> Numbers) const {
  auto Before = [&](uint32_t A, uint32_t B) {
    return std::tie(Sources[A], Steps[A].Cause, A) <
           std::tie(Sources[B], Steps[B].Cause, B);
  };
  if (!llvm::is_sorted(Numbers, Before))
    llvm::sort(Numbers, Before);
}

ArcInfo Projector::describe(uint32_t Number, const StringTable *&Texts) const {
  static const StringTable NoTexts{""};
  SmallVector<Origin, 2> Origins =
      Space.origins(Sources[Number], Steps[Number]);
  Texts = Origins.empty() ? &NoTexts : &Origins.front().Table->Texts;
  return Origins.empty() ? ArcInfo() : Origins.front().info();
}

Automaton Projector::extract(ArrayRef<uint32_t> Kept, StateId Initial,
                             std::vector<StateId> &States) const {
  llvm::BitVector Touched(Space.numStates());
  Touched.set(Initial);
  for (uint32_t Number : Kept) {
    Touched.set(Sources[Number]);
    Touched.set(Steps[Number].Target);
  }
  Automaton Result;
  Result.Labels = Space.labels();
  States.assign(Touched.set_bits_begin(), Touched.set_bits_end());
  Result.StateInfos.reserve(States.size());
  std::vector<StateId> Renumbered(Space.numStates());
  for (auto [New, Old] : llvm::enumerate(States)) {
    Renumbered[Old] = New;
    Result.StateInfos.push_back(
        {Space.stateName(Old), Space.stateLoc(Old), Space.isFinal(Old)});
  }
  Result.Initial = Renumbered[Initial];

  std::vector<StateId> From;
  From.reserve(Kept.size());
  Result.Arcs.reserve(Kept.size());
  Result.ArcInfos.reserve(Kept.size());
  for (uint32_t Number : Kept) {
    From.push_back(Renumbered[Sources[Number]]);
    Result.Arcs.push_back(
        {Steps[Number].Label, Renumbered[Steps[Number].Target]});
    const StringTable *Texts = nullptr;
    ArcInfo &Info = Result.ArcInfos.emplace_back(describe(Number, Texts));
    Info.Link = Branching::None;
    for (uint32_t *Text : {&Info.Guard, &Info.Action})
      if (*Text)
        *Text = Result.Texts.intern((*Texts)[*Text]);
  }
  Result.groupArcs(States.size(), From);
  return Result;
}

std::vector<uint32_t>
projection::findRedundant(ArrayRef<Projection> Projections) {
  std::vector<uint32_t> Users, Order, Redundant;
  for (auto [I, P] : llvm::enumerate(Projections)) {
    if (P.Refused)
      continue;
    Order.push_back(I);
    if (!P.Kept.empty() && P.Kept.back() >= Users.size())
      Users.resize(P.Kept.back() + 1);
    for (uint32_t Number : P.Kept)
      ++Users[Number];
  }
  llvm::sort(Order, [&](uint32_t A, uint32_t B) {
    return std::pair(Projections[A].Kept.size(), B) <
           std::pair(Projections[B].Kept.size(), A);
  });
  for (uint32_t I : Order) {
    ArrayRef<uint32_t> Kept = Projections[I].Kept;
    if (llvm::any_of(Kept, [&](uint32_t Number) { return Users[Number] == 1; }))
      continue;
    Redundant.push_back(I);
    for (uint32_t Number : Kept)
      --Users[Number];
  }
  llvm::sort(Redundant);
  return Redundant;
}
