// What counting says of a network: each part has left each state as often as it
// came there, but for the one where it stands, and all parties to a Sync have
// taken it equally often. That holds in every reachable state, however many
// parts it ties together.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_STATEEQUATION_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_STATEEQUATION_H

#include "Views.h"

#include "Engine/FlatNetwork.h"
#include "Engine/Standstills.h"
#include "Solver/Z3.h"

namespace wright {

/// Each answer is nothing if the solver gave up.
class StateEquation {
public:
  /// Null if \p Net, which must outlive it, is too large, or Z3 is missing.
  static std::unique_ptr<StateEquation> of(const Network &Net);
  /// The same for only the states that have the parts \p Within those, and only
  /// the invariants of the equation. That knows less, since a count may then be
  /// negative, and is far quicker to solve.
  static std::unique_ptr<StateEquation>
  of(const Network &Net, const PartStates &Within, Standstills::Effort How);
  ~StateEquation();

  struct Choice {
    uint32_t Part;
    SmallVector<StateId, 4> States;
  };
  /// Whether \p Part may be in \p S with none of its Syncs possible, and each
  /// of the \p Others in one of its states.
  std::optional<bool> mayWait(uint32_t Part, StateId S,
                              ArrayRef<Choice> Others);
  /// Whether the \p Resting may all have no step but the \p Spared Syncs, and
  /// one of them refuse the Tick, in a state that has the parts \p Within those
  /// and that each of \p Pairs shows. If so, it is the \p Candidate.
  std::optional<bool> mayDeadlock(const llvm::BitVector &Resting,
                                  const PartStates &Within,
                                  ArrayRef<const View *> Pairs,
                                  const llvm::BitVector &Spared,
                                  std::vector<StateId> &Candidate);

private:
  StateEquation(const Network &Net, unsigned Effort);

  Z3_ast number(int64_t Value) const;
  Z3_ast newCount() const;
  /// A count that is 1 where its part stands in the next state, and else 0.
  Z3_ast newState();
  void requireEqual(SmallVector<Z3_ast, 4> Left,
                    SmallVector<Z3_ast, 4> Right) const;
  void addCounts();
  void addInvariants(const PartStates &Within);

  Z3_ast at(uint32_t Part, StateId S) const {
    return At[Flat.FirstState[Part] + S];
  }
  Z3_ast anyOf(ArrayRef<Z3_ast> Terms) const;
  Z3_ast refuses(Network::Party P) const;
  Z3_ast isRefused(uint32_t Sync) const;
  void require(Z3_ast Term) const;
  void require(const View &Pair, const PartStates &Within) const;
  std::optional<bool> solve() const;

  FlatNetwork Flat;
  z3::Context Context;
  Z3_solver Solver;
  /// For each flat state, whether its part stands there.
  std::vector<Z3_ast> At;
};

} // namespace wright

#endif
