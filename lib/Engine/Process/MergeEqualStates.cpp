// Congruence closure: when two states merge, their predecessors are looked at
// again. The smaller class moves, so each arc is rehashed O(log states) times.

#include "Engine/ProcessCompiler.h"

using namespace wright;

namespace {
class Merger {
public:
  explicit Merger(const Automaton &Table)
      : Table(Table), Class(Table.numStates()), Members(Table.numStates()) {}

  /// Returns whether any states merged.
  bool run() {
    Digraph Predecessors = Table.shape().reversed();
    std::vector<StateId> Work;
    for (StateId S = 0; S < Table.numStates(); ++S) {
      Class[S] = S;
      Members[S] = {S};
      Work.push_back(S);
    }
    std::vector<bool> Queued(Work.size(), true);
    llvm::StringMap<StateId> BySignature;
    bool Merged = false;
    for (size_t I = 0; I < Work.size(); ++I) {
      StateId S = Work[I];
      Queued[S] = false;
      StateId Twin = BySignature.try_emplace(signature(S), S).first->second;
      StateId From = Class[S], Into = Class[Twin];
      if (From == Into)
        continue;
      if (Members[From].size() > Members[Into].size())
        std::swap(From, Into);
      for (StateId Moved : std::exchange(Members[From], {})) {
        Class[Moved] = Into;
        Members[Into].push_back(Moved);
        for (StateId Before : Predecessors[Moved]) {
          if (!Queued[Before])
            Work.push_back(Before);
          Queued[Before] = true;
        }
      }
      Merged = true;
    }
    return Merged;
  }

  /// Each class is represented by its first state.
  Automaton quotient() const {
    Automaton Result;
    Result.Labels = Table.Labels;
    Result.Texts = Table.Texts;
    std::vector<StateId> Number(Table.numStates(), NoIndex), Firsts;
    for (StateId S = 0; S < Table.numStates(); ++S) {
      if (Number[Class[S]] == NoIndex) {
        Number[Class[S]] = Firsts.size();
        Firsts.push_back(S);
      }
    }
    Result.Initial = Number[Class[Table.Initial]];
    for (StateId S : Firsts) {
      for (const Arc &A : Table.arcs(S)) {
        Result.Arcs.push_back({A.Label, Number[Class[A.Target]]});
        Result.ArcInfos.push_back(Table.info(Table.indexOf(A)));
      }
      Result.endState();
      if (!Table.StateInfos.empty())
        Result.StateInfos.push_back(Table.StateInfos[S]);
    }
    return Result;
  }

private:
  StringRef signature(StateId S) {
    Arcs.clear();
    for (const Arc &A : Table.arcs(S))
      Arcs.push_back({A.Label, A.Label == Tick ? 0 : Class[A.Target]});
    sortUnique(Arcs);
    if (IsDone.empty()) {
      IsDone.resize(Table.numStates());
      for (const Arc &A : Table.Arcs)
        if (A.Label == Tick)
          IsDone.set(A.Target);
    }
    if (IsDone[S]) // Having succeeded is not STOP.
      Arcs.push_back({NoIndex, 0});
    return {reinterpret_cast<const char *>(Arcs.data()),
            Arcs.size() * sizeof(Arc)};
  }

  const Automaton &Table;
  std::vector<StateId> Class;
  std::vector<SmallVector<StateId, 2>> Members;
  llvm::BitVector IsDone;
  std::vector<Arc> Arcs;
};
} // namespace

std::shared_ptr<const Automaton>
wright::mergeEqualStates(const std::shared_ptr<const Automaton> &Table) {
  Merger M(*Table);
  return M.run() ? std::make_shared<Automaton>(M.quotient()) : Table;
}
