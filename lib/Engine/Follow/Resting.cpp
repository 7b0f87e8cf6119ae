// Each table gets a loop on the states in which it may rest, and one more state
// for having settled. O(arcs of the distinct tables + parts).

#include "Resting.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"

using namespace wright;

static bool waitsAt(const Automaton &Table, StateId S) {
  return llvm::any_of(Table.arcs(S), [&](const Arc &A) {
    return Table.info(Table.indexOf(A)).Link == Branching::Join;
  });
}

static bool everWaits(const Automaton &Table) {
  return llvm::any_of(Table.ArcInfos, [](const ArcInfo &I) {
    return I.Link == Branching::Join;
  });
}

namespace {
/// The labels that follow a table's own.
enum Extra : uint8_t {
  Rests,
  /// It waits for branches; it is a branch that has not finished; it is at its
  /// start.
  Waits,
  Lingers,
  Starts,
  NumExtras
};
} // namespace

static std::shared_ptr<const Automaton> withRest(const Network::Part &P,
                                                 bool HasBranches) {
  const Automaton &Table = *P.Table;
  const LabelId First = Table.Labels.size();
  const StateId Settled = Table.numStates();
  auto Result = std::make_shared<Automaton>(Table.extended(
      [&](StateId S, std::vector<Arc> &Arcs) {
        if (S == Settled) {
          Arcs.insert(Arcs.end(), {{First + Rests, S}, {First + Lingers, S}});
          return;
        }
        if (HasBranches && S == Table.Initial)
          Arcs.push_back({First + Starts, Settled});
        if (waitsAt(Table, S)) {
          Arcs.push_back({First + Waits, Settled});
        } else if ((*P.Quiet)[S] || (S == Table.Initial && !HasBranches)) {
          Arcs.push_back({First + Rests, S});
          if (P.Parent != NoIndex && !Table.offers(S, Tick))
            Arcs.push_back({First + Lingers, Settled});
        }
      },
      HasBranches));
  for (unsigned I = 0; I < NumExtras; ++I)
    Result->Labels.append("");
  return Result;
}

RestEvents wright::addRest(Network &Net) {
  if (llvm::none_of(Net.Parts, [](auto &P) { return bool(P.Quiet); }))
    return {};
  RestEvents Added{Net.Events.append("(rest)"), Net.Events.append("(settle)")};
  Net.Hidden.resize(Net.Events.size());
  Net.Hidden.set(Added.Settle);

  const std::vector<Network::Part> Before = Net.Parts;
  auto PartyOf = [&](uint32_t Part, Extra Label) {
    return Network::Party{Part, Before[Part].Table->Labels.size() + Label};
  };
  // For each process with branches, all its parts.
  llvm::MapVector<uint32_t, SmallVector<Network::Party, 2>> Whole;
  llvm::BitVector Joins(Before.size());
  for (auto [Part, P] : llvm::enumerate(Before)) {
    Joins[Part] = everWaits(*P.Table);
    uint32_t Top = Part;
    while (Before[Top].Parent != NoIndex) {
      Top = Before[Top].Parent;
      if (Joins[Top])
        Net.Syncs.push_back(
            {Added.Settle, {PartyOf(Top, Waits), PartyOf(Part, Lingers)}});
    }
    if (Top != Part && Whole[Top].empty())
      Whole[Top].push_back(PartyOf(Top, Starts));
    if (Top != Part)
      Whole[Top].push_back(PartyOf(Part, Starts));
  }
  // Such a process is at its start only if all its parts are.
  for (auto &[Top, All] : Whole)
    if (llvm::any_of(All, [&](Network::Party Own) {
          const Network::Part &P = Before[Own.Part];
          return !(*P.Quiet)[P.Table->Initial] ||
                 waitsAt(*P.Table, P.Table->Initial);
        }))
      Net.Syncs.push_back({Added.Settle, All});

  Network::Sync Joint{Added.Rest, {}};
  llvm::DenseMap<const Automaton *, std::shared_ptr<const Automaton>> Tables;
  for (auto [Part, P] : llvm::enumerate(Before)) {
    if (!P.Quiet)
      continue;
    std::shared_ptr<const Automaton> &Table = Tables[P.Table.get()];
    if (!Table)
      Table = withRest(P, P.Parent != NoIndex || Whole.contains(Part));
    Net.Parts[Part].Table = Table;
    Joint.Parties.push_back(PartyOf(Part, Rests));
  }
  Net.Syncs.push_back(std::move(Joint));
  return Added;
}

Restless::Restless(const Network &Net) : Net(Net) {
  std::vector<Digraph::Edge> Edges;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    uint32_t Above = Part;
    while (Net.Parts[Above].Parent != NoIndex)
      Edges.emplace_back(Above = Net.Parts[Above].Parent, Part);
    Top.push_back(Above);
  }
  // Parts that share their quiet states also share their table.
  llvm::DenseMap<const void *, std::shared_ptr<std::vector<Stance>>> Known;
  for (const Network::Part &P : Net.Parts) {
    const Automaton &Table = *P.Table;
    auto &Own = Stances.emplace_back(Known[P.Quiet.get()]);
    if (Own || !P.Quiet)
      continue;
    Own = Known[P.Quiet.get()] = std::make_shared<std::vector<Stance>>();
    for (StateId S = 0; S < Table.numStates(); ++S)
      Own->push_back(waitsAt(Table, S)       ? Waiting
                     : !(*P.Quiet)[S]        ? Busy
                     : Table.offers(S, Tick) ? Ended
                                             : Quiet);
  }
  Within = Digraph(Net.Parts.size(), Edges);
  for (auto [Part, P] : llvm::enumerate(Net.Parts))
    Idle.push_back(Within[Top[Part]].empty() ? P.Table->Initial : NoIndex);
}

bool Restless::owes(uint32_t Part, ArrayRef<StateId> Locals) const {
  auto StanceOf = [&](uint32_t P) {
    return Stances[P] ? (*Stances[P])[Locals[P]] : Ended;
  };
  auto IsAtStart = [&](uint32_t P) {
    return Locals[P] == Net.Parts[P].Table->Initial;
  };
  if (StanceOf(Part) <= Ended || (IsAtStart(Part) && IsAtStart(Top[Part]) &&
                                  llvm::all_of(Within[Top[Part]], IsAtStart)))
    return false;
  return StanceOf(Part) == Busy || llvm::none_of(Within[Part], [&](uint32_t P) {
           return StanceOf(P) == Quiet;
         });
}
