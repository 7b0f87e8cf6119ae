// What reduction needs to know of a network's events.

#include "Engine/Minimize.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace wright;

void wright::locateEvents(const Network &Net, Automaton &Reduced) {
  constexpr size_t MaxLocated = 500'000;
  if (Reduced.numArcs() > MaxLocated)
    return;
  llvm::DenseMap<const Automaton *, std::vector<ArcInfo>> FirstUses;
  std::vector<ArcInfo> OfLabel(Reduced.Labels.size());
  for (const Network::Sync &S : Net.Syncs) {
    const Automaton &Table = *Net.Parts[S.Parties[0].Part].Table;
    std::vector<ArcInfo> &Uses = FirstUses[&Table];
    if (Uses.empty()) {
      Uses.resize(Table.Labels.size());
      for (size_t I = Table.numArcs(); I-- > 0;)
        Uses[Table.Arcs[I].Label] = Table.info(I);
    }
    if (S.Event != Tau)
      OfLabel[S.Event] = Uses[S.Parties[0].Label];
  }
  for (const Arc &A : Reduced.Arcs)
    Reduced.ArcInfos.push_back(OfLabel[A.Label]);
}

Exploration::Outcome wright::absorbHidden(const Network &Net,
                                          const ExploreOptions &Options,
                                          Network &Visible) {
  llvm::IntEqClasses GroupOf(Net.Parts.size());
  for (const Network::Sync &S : Net.Syncs)
    if (Net.isSilent(S))
      for (Network::Party P : S.Parties)
        GroupOf.join(S.Parties[0].Part, P.Part);
  GroupOf.compress();
  std::vector<Network> Groups(GroupOf.getNumClasses());
  std::vector<uint32_t> Place;
  for (auto [I, P] : llvm::enumerate(Net.Parts)) {
    Place.push_back(Groups[GroupOf[I]].Parts.size());
    Groups[GroupOf[I]].Parts.push_back(P);
  }

  // A group calls a visible Sync by its event and parties, so that the name is
  // the same in another version of the model.
  auto NameOf = [&](const Network::Sync &S) {
    std::string Name = Net.Events[S.Event].str();
    for (auto [Part, Label] : S.Parties)
      Name += fmt::format(" {}.{}", Net.Parts[Part].Name,
                          Net.Parts[Part].Table->Labels[Label]);
    return Name;
  };
  Visible = {{}, {}, Net.Events, llvm::BitVector(Net.Events.size())};
  std::vector<std::string> Names;
  for (const Network::Sync &S : Net.Syncs) {
    bool IsHidden = Net.isSilent(S);
    Network::Sync Outer{S.Event, {}};
    std::string Name = IsHidden ? "tau" : NameOf(S);
    for (auto [Part, Label] : S.Parties) {
      Network &Group = Groups[GroupOf[Part]];
      if (llvm::none_of(Outer.Parties, [G = GroupOf[Part]](Network::Party P) {
            return P.Part == G;
          })) {
        Outer.Parties.push_back({GroupOf[Part], NoIndex});
        Group.Syncs.push_back({Group.Events.intern(Name), {}});
      }
      Group.Syncs.back().Parties.push_back({Place[Part], Label});
    }
    if (!IsHidden) {
      Visible.Syncs.push_back(std::move(Outer));
      Names.push_back(std::move(Name));
    }
  }
  for (Network &Group : Groups) {
    Group.Hidden.resize(Group.Events.size());
    Exploration Reduced =
        minimize(Group, Equivalence::DivergentBranching, Options);
    if (!Reduced.Graph)
      return Reduced.Result;
    Visible.Parts.push_back(Group.Parts.front());
    Visible.Parts.back().Table = Reduced.Graph;
  }
  for (auto [S, Name] : llvm::zip(Visible.Syncs, Names))
    for (Network::Party &P : S.Parties)
      P.Label = Visible.Parts[P.Part].Table->Labels.find(Name);
  return Exploration::Complete;
}
