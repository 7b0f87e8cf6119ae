// Interns packed states in one open-addressed table, as a search meets them.

#include "Stepper.h"

#include "wright/Engine/Explore.h"

using namespace wright;

struct NetworkSpace::Scratch {
  StepBuffer Steps;
  std::vector<uint64_t> Hashes;
};

NetworkSpace::NetworkSpace(const Network &Net)
    : Net(Net), Rules(std::make_unique<Stepper>(Net)),
      Next(std::make_unique<Scratch>()) {
  clear();
}

void NetworkSpace::clear() {
  States.clear();
  Slots.assign(16, 0);
  Count = 0;
  unpack({Rules->initial(), Rules->width()});
}

ArrayRef<uint64_t> NetworkSpace::pack(StateId S) const {
  return {words(S), Rules->width()};
}

StateId NetworkSpace::unpack(ArrayRef<uint64_t> Packed) {
  assert(Packed.size() == Rules->width() && "a state of another network");
  return intern(Packed.data(), hashState<0>(Packed.data(), Packed.size()));
}

NetworkSpace::~NetworkSpace() = default;

const uint64_t *NetworkSpace::words(StateId S) const {
  return &States[S * Rules->width()];
}

size_t NetworkSpace::bytesPerState() const {
  // Both vectors may be half empty, and are copied as they grow.
  return 3 * sizeof(uint64_t) * (Rules->width() + 2);
}

/// The top half of the hash picks the slot, so growing needs no rehashing.
static size_t homeOf(uint64_t Hash, size_t NumSlots) {
  return (Hash >> 32) * NumSlots >> 32;
}

StateId NetworkSpace::intern(const uint64_t *State, uint64_t Hash) {
  const size_t Width = Rules->width();
  auto After = [&](size_t I) { return (I + 1) & (Slots.size() - 1); };
  size_t I = homeOf(Hash, Slots.size());
  for (; Slots[I]; I = After(I))
    if (Slots[I] >> 32 == Hash >> 32 &&
        !difference<0>(words(uint32_t(Slots[I]) - 1), State, Width))
      return uint32_t(Slots[I]) - 1;

  States.insert(States.end(), State, State + Width);
  Slots[I] = (Hash >> 32 << 32) | ++Count;
  if (size_t(Count) * 3 > Slots.size() * 2) {
    for (uint64_t Slot :
         std::exchange(Slots, std::vector<uint64_t>(Slots.size() * 2))) {
      if (!Slot)
        continue;
      for (I = homeOf(Slot, Slots.size()); Slots[I];)
        I = After(I);
      Slots[I] = Slot;
    }
  }
  return Count - 1;
}

void NetworkSpace::successors(StateId S, std::vector<Step> &Out) {
  Out.clear();
  Rules->expand<0>(words(S), Next->Steps);
  internSteps(Out);
}

void NetworkSpace::appendSteps(StateId S, uint32_t Cause,
                               std::vector<Step> &Out) {
  if (isFinal(S))
    return;
  if (Cause == NoIndex)
    Rules->addTick(words(S), Next->Steps);
  else if (Cause >= Net.Syncs.size())
    Rules->addSteps(words(S), {Tau, Cause},
                    Network::Party{uint32_t(Cause - Net.Syncs.size()), Tau},
                    Next->Steps);
  else
    Rules->addSteps(words(S), {Net.visibleLabel(Net.Syncs[Cause]), Cause},
                    Net.Syncs[Cause].Parties, Next->Steps);
  internSteps(Out);
}

/// Empties the scratch buffer into \p Out.
void NetworkSpace::internSteps(std::vector<Step> &Out) {
  const size_t Width = Rules->width();
  StepBuffer &Steps = Next->Steps;
  Next->Hashes.clear();
  for (size_t I = 0; I < Steps.Size; ++I) {
    Next->Hashes.push_back(hashState<0>(&Steps.Words[I * Width], Width));
    __builtin_prefetch(&Slots[homeOf(Next->Hashes.back(), Slots.size())]);
  }
  for (size_t I = 0; I < Steps.Size; ++I)
    Out.push_back({Steps.Headers[I].Label,
                   intern(&Steps.Words[I * Width], Next->Hashes[I]),
                   Steps.Headers[I].Cause});
  Steps.Size = 0;
}

bool NetworkSpace::isFinal(StateId S) const {
  return *words(S) == Stepper::Succeeded;
}

StateId NetworkSpace::localState(StateId S, uint32_t Part) const {
  assert(!isFinal(S) && "no part stands anywhere after the Tick");
  return Rules->localState(words(S), Part);
}

SmallVector<Origin, 2> NetworkSpace::origins(StateId From,
                                             const Step &Taken) const {
  SmallVector<Origin, 2> Found;
  auto Add = [&](uint32_t Part, LabelId Label) {
    const Automaton &Table = *Net.Parts[Part].Table;
    const Arc *Match =
        llvm::find_if(Table.arcs(localState(From, Part)), [&](Arc A) {
          return A.Label == Label &&
                 (Label == Tick || A.Target == localState(Taken.Target, Part));
        });
    assert(Match != Table.arcs(localState(From, Part)).end() && "no such step");
    Found.push_back(
        {Part, Net.Parts[Part].Name, &Table, Table.indexOf(*Match)});
  };
  if (Taken.Cause == NoIndex)
    for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
      Add(Part, Tick);
  else if (Taken.Cause >= Net.Syncs.size())
    Add(Taken.Cause - Net.Syncs.size(), Tau);
  else
    for (auto [Part, Label] : Net.Syncs[Taken.Cause].Parties)
      Add(Part, Label);
  return Found;
}

std::string NetworkSpace::stateName(StateId S) const {
  if (isFinal(S))
    return "(ended)";
  std::string Name;
  for (auto [I, P] : llvm::enumerate(Net.Parts))
    if (StateId Local = localState(S, I); Local != P.Table->Initial)
      Name += fmt::format("{}{}={}", Name.empty() ? "" : ", ", P.Name,
                          P.Table->stateName(Local));
  return Name.empty() ? "(start)" : "(" + Name + ")";
}

std::unique_ptr<StateSpace> wright::openSpace(const Lts &L) {
  if (L.Net && !L.IsReduced)
    return std::make_unique<NetworkSpace>(*L.Net);
  return openMachine(L);
}

std::unique_ptr<MachineSpace> wright::openMachine(const Lts &L,
                                                  llvm::BitVector Hidden,
                                                  bool WithAllText,
                                                  Stepping How) {
  Hidden |= L.hidden();
  if (L.Machine && (!L.IsReduced || WithAllText ||
                    (L.hasData() && How.Kind != Stepping::Control)))
    return L.Machine->open(std::move(Hidden), How);
  assert(L.Graph && "a network is no machine");
  return std::make_unique<ExplicitSpace>(*L.Graph, std::move(Hidden));
}

std::optional<Automaton> wright::materialize(StateSpace &Space, Budget &States,
                                             bool WithOrigins) {
  Automaton Graph;
  Graph.Labels = Space.labels();
  Graph.Initial = Space.initial();
  std::vector<Step> Steps;
  uint32_t Counted = 0;
  for (StateId S = 0; S < Space.numStates(); ++S) {
    if (!States.spend(Space.numStates() -
                      std::exchange(Counted, Space.numStates())))
      return std::nullopt;
    Space.successors(S, Steps);
    if (WithOrigins)
      Graph.StateInfos.emplace_back();
    for (const Step &Taken : Steps) {
      Graph.Arcs.push_back({Taken.Label, Taken.Target});
      if (!WithOrigins)
        continue;
      SmallVector<Origin, 2> From = Space.origins(S, Taken);
      Graph.ArcInfos.push_back(From.empty() ? ArcInfo() : From.front().info());
      Graph.ArcInfos.back().Link = Branching::None;
      Graph.StateInfos.back().Where = Graph.ArcInfos[Graph.First.back()].Where;
    }
    Graph.endState();
  }
  return Graph;
}
