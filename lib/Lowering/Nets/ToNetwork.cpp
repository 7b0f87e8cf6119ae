#include "Nets.h"

#include "wright/Pass/Registry.h"

#include <map>

using namespace wright;
using Effect = PetriNet::Effect;

namespace {
/// All that a place's table depends on. Most places share theirs with others.
struct Counter {
  uint32_t Tokens, Bound, Capacity;
  /// Whether the bound may yet be exceeded.
  bool Watches;
  /// Sorted, and without their place. Effect N has the label FirstEvent + N.
  std::vector<Effect> Effects = {};
  /// Its count in each final marking.
  std::vector<uint32_t> Ends = {};

  auto operator<=>(const Counter &) const = default;
};
} // namespace

static Effect withoutPlace(Effect E) {
  E.Place = 0;
  return E;
}

/// With one final marking a place ends at its count. With several, the places
/// first agree on one, in an internal step to a state of their own.
static std::shared_ptr<const Automaton> tableOf(const Counter &C) {
  auto Table = std::make_shared<Automaton>();
  Table->Initial = C.Tokens;
  for (const Effect &E : C.Effects)
    Table->Labels.intern(
        fmt::format("-{}+{}{}{}", E.Takes, E.Gives, E.Resets ? "!" : "",
                    E.Below == NoIndex ? "" : fmt::format("<{}", E.Below)));
  LabelId FirstEnd = Table->Labels.size();
  bool Agrees = C.Ends.size() > 1;
  std::multimap<uint32_t, LabelId> Ends;
  for (auto [I, Count] : llvm::enumerate(C.Ends))
    Ends.emplace(Count, Agrees ? FirstEnd + I : Tick);
  for (size_t I = 0; Agrees && I < C.Ends.size(); ++I)
    Table->Labels.intern(fmt::format("end{}", I));

  StateId Beyond = C.Bound + 1;
  for (uint32_t Count = 0; Count <= C.Bound; ++Count) {
    for (auto [I, E] : llvm::enumerate(C.Effects)) {
      if (Count < E.Takes || Count >= E.Below)
        continue;
      uint32_t Next = (E.Resets ? 0 : Count - E.Takes) + E.Gives;
      if (Next > C.Capacity && Next > Count)
        continue;
      if (Next <= C.Bound || C.Watches)
        Table->Arcs.push_back(
            {static_cast<LabelId>(FirstEvent + I), std::min(Next, Beyond)});
    }
    for (auto [Same, Label] : llvm::make_range(Ends.equal_range(Count)))
      Table->Arcs.push_back({Label, Agrees ? Beyond : Count});
    Table->endState();
  }
  if (Agrees)
    Table->Arcs.push_back({Tick, Beyond});
  if (Agrees || C.Watches)
    Table->endState();
  return Table;
}

std::optional<Network> nets::toNetwork(const PetriNet &Net,
                                       ArrayRef<uint32_t> Bounds, bool IsGuess,
                                       Diagnostics &Diags) {
  std::vector<Counter> Counters;
  for (auto [I, P] : llvm::enumerate(Net.Places)) {
    Counters.push_back({P.Tokens, Bounds[I], P.Capacity, IsGuess});
    if (!IsGuess)
      for (const PetriNet::Marking &End : Net.Finals)
        Counters.back().Ends.push_back(End[I]);
  }
  for (const PetriNet::Transition &T : Net.Transitions) {
    for (const Effect &E : T.Effects)
      Counters[E.Place].Effects.push_back(withoutPlace(E));
    // A transition without arcs needs some party, and changes none.
    if (T.Effects.empty() && Counters.empty())
      Counters.push_back({0, 0, NoIndex, false});
    if (T.Effects.empty())
      Counters.front().Effects.emplace_back();
  }

  uint64_t Arcs = 0;
  Network Out;
  std::map<Counter, std::shared_ptr<const Automaton>> Tables;
  for (auto [I, C] : llvm::enumerate(Counters)) {
    sortUnique(C.Effects);
    PetriNet::Place P = I < Net.Places.size()
                            ? Net.Places[I]
                            : PetriNet::Place{Net.name().str()};
    std::shared_ptr<const Automaton> &Table = Tables[C];
    Arcs += Table ? 0 : (C.Bound + 1ULL) * (C.Effects.size() + 1);
    if (Arcs > MaxArcs) {
      Diags.report(Severity::Limit, P.Where,
                   fmt::format("counting up to {} tokens on place '{}' exceeds "
                               "the limit of {} steps for all places",
                               C.Bound, P.Name, MaxArcs));
      return std::nullopt;
    }
    if (!Table)
      Table = tableOf(C);
    Out.Parts.push_back({P.Name, Table, P.Where});
  }

  auto AddParty = [&](const Effect &E) {
    ArrayRef<Effect> Known = Counters[E.Place].Effects;
    auto Position = llvm::lower_bound(Known, withoutPlace(E)) - Known.begin();
    Out.Syncs.back().Parties.push_back(
        {E.Place, static_cast<LabelId>(FirstEvent + Position)});
  };
  for (const PetriNet::Transition &T : Net.Transitions) {
    Out.Syncs.push_back(
        {T.IsInvisible ? Tau
                       : Out.Events.intern(T.Name == "TICK" ? "TICK_" : T.Name),
         {}});
    llvm::for_each(T.Effects, AddParty);
    if (T.Effects.empty())
      AddParty({});
  }
  for (size_t End = 0; !IsGuess && Net.Finals.size() > 1 &&
                       !Net.Places.empty() && End < Net.Finals.size();
       ++End) {
    Out.Syncs.push_back({Tau, {}});
    for (auto [I, C] : llvm::enumerate(Counters))
      Out.Syncs.back().Parties.push_back(
          {static_cast<uint32_t>(I),
           static_cast<LabelId>(FirstEvent + C.Effects.size() + End)});
  }
  Out.Hidden.resize(Out.Events.size());
  return Out;
}

static std::unique_ptr<Lts> lowerNet(const PetriNet &Net, PassContext &Ctx) {
  std::optional<std::vector<uint32_t>> Bounds =
      nets::findBounds(Net, Ctx.diags());
  if (!Bounds)
    return nullptr;
  auto L = std::make_unique<Lts>(Net.name().str(), Net.loc());
  L->Net = nets::toNetwork(Net, *Bounds, false, Ctx.diags());
  return L->Net ? std::move(L) : nullptr;
}

void registerNetToLts(Registry &R) { R.addLowering(lowerNet); }
