// Steps only the monitors that watch a Sync, found through a filter.

#include "Engine/Monitor.h"

#include <map>

using namespace wright;

void Monitor::finish() {
  // MonitorSet counts on no arc leading back to the start, so those get a copy
  // of it.
  StateId Copy = States.size();
  bool Returns = false;
  for (std::vector<Arc> &Arcs : llvm::drop_begin(States)) {
    for (Arc &A : Arcs) {
      Returns |= A.Target == Start;
      A.Target = A.Target == Start ? Copy : A.Target;
    }
  }
  if (Returns) {
    States.push_back(States[Start]);
    for (Arc &A : States.back())
      A.Target = A.Target == Start ? Copy : A.Target;
  }
  for (std::vector<Arc> &Arcs : States) {
    std::sort(Arcs.begin(), Arcs.end());
    Arcs.erase(llvm::unique(Arcs), Arcs.end());
  }
}

ArrayRef<Arc> Monitor::arcs(StateId From, uint32_t Sync) const {
  ArrayRef<Arc> All = States[From];
  auto [Begin, End] =
      std::equal_range(All.begin(), All.end(), Arc{Sync, 0},
                       [](Arc A, Arc B) { return A.Label < B.Label; });
  return {Begin, End};
}

std::vector<uint32_t> Monitor::findMatch(ArrayRef<uint32_t> Run) const {
  // For each state that is reached, the steps of one way to it.
  std::map<StateId, std::vector<uint32_t>> Ways{{Start, {}}};
  for (auto [I, Sync] : llvm::enumerate(Run)) {
    auto Watches = [&, Sync = Sync](const auto &Way) {
      return !arcs(Way.first, Sync).empty();
    };
    if (llvm::none_of(Ways, Watches))
      continue;
    for (const auto &Way : std::exchange(Ways, {})) {
      if (!Watches(Way))
        Ways.insert(Way);
      for (const Arc &A : arcs(Way.first, Sync)) {
        if (A.Target == Way.first)
          Ways.insert(Way);
        else if (A.Target == Start)
          Ways[Start] = {};
        else if (A.Target != NoIndex)
          (Ways[A.Target] = Way.second).push_back(I);
      }
    }
    if (Ways.contains(Matched))
      return Ways[Matched];
  }
  return {};
}

MonitorSet::MonitorSet(std::vector<const Monitor *> All, size_t NumSyncs)
    : Monitors(std::move(All)) {
  std::vector<Digraph::Edge> Edges;
  for (auto [I, M] : llvm::enumerate(Monitors))
    for (const Arc &A : M->States[Monitor::Start])
      if (Edges.empty() || Edges.back() != Digraph::Edge(A.Label, I))
        Edges.emplace_back(A.Label, I);
  Starters = Digraph(NumSyncs + 1, Edges);
  for (const Monitor *M : Monitors) {
    Trivial.push_back(M->IsTrivial);
    Filter &Own = Watches.emplace_back();
    for (const std::vector<Arc> &Arcs : M->States)
      for (const Arc &A : Arcs)
        Own[A.Label % Own.size()] = true;
  }
  forgetMatches();
}

void MonitorSet::forgetMatches() { Done = Trivial; }

/// A position lists, in order, the states other than the start that each
/// monitor is in, and lists the start state only once the monitor has left it
/// for good.
void MonitorSet::step(Position &Run, ArrayRef<uint32_t> Syncs) {
  Next.clear();
  auto Advance = [&](uint32_t Index, StateId From) {
    bool Stays = false;
    for (uint32_t Sync : Syncs) {
      ArrayRef<Arc> Arcs = Monitors[Index]->arcs(From, Sync);
      Stays |= Arcs.empty();
      for (const Arc &A : Arcs) {
        if (A.Target == From)
          Stays = true;
        else if (A.Target == Monitor::Matched)
          Done.set(Index);
        else if (A.Target != NoIndex)
          Next.emplace_back(Index, A.Target);
      }
    }
    if (Stays != (From == Monitor::Start))
      Next.emplace_back(Index, From);
  };
  for (uint32_t Sync : Syncs)
    for (uint32_t Index : Starters[Sync])
      if (!Done[Index] && !std::binary_search(Run.begin(), Run.end(),
                                              std::pair(Index, Monitor::Start)))
        Advance(Index, Monitor::Start);
  // Most entries are untouched by a step, and stay in order.
  size_t Kept = 0;
  for (auto Entry : Run) {
    auto [Index, State] = Entry;
    if (Done[Index])
      continue;
    bool Moves = Syncs.empty();
    for (uint32_t Sync : Syncs)
      Moves |= Watches[Index][Sync % Filter().size()];
    if (Moves && State != Monitor::Start)
      Advance(Index, State);
    else
      Run[Kept++] = Entry;
  }
  Run.resize(Kept);
  if (Next.empty())
    return;
  std::sort(Next.begin(), Next.end());
  Merged.resize(Kept + Next.size());
  Run.assign(Merged.begin(),
             std::set_union(Run.begin(), Run.end(), Next.begin(),
                            llvm::unique(Next), Merged.begin()));
}
