// Proves, without making a state of the whole network, where its parts cannot
// come to a standstill.

#ifndef WRIGHT_LIB_ENGINE_STANDSTILLS_H
#define WRIGHT_LIB_ENGINE_STANDSTILLS_H

#include "wright/IR/Network.h"

namespace wright {

/// Some states of each part.
using PartStates = std::vector<llvm::BitVector>;

/// A part stands still in a state of a network that cannot end any more, if no
/// run from there moves it. Every answer errs on the side of allowing too much,
/// and the work is bounded.
class Standstills {
public:
  struct Suspicion {
    bool IsRuledOut = false;
    /// Otherwise, every deadlock has each part in one of these states.
    PartStates Within = {};
    /// A state of each part, where nothing speaks against a deadlock. It need
    /// not be reachable. Empty if the work ran out.
    std::vector<StateId> Candidate = {};
  };

  /// Looks at the pairs of parts that meet, for a short while. \p Net must
  /// outlive it, and no search makes more than \p StateLimit states.
  Standstills(const Network &Net, uint64_t StateLimit);
  ~Standstills();

  /// Looks at the pairs that were left, and returns whether there were any.
  bool finishPairs();
  /// Looks at more parts at once, around each that may yet be stuck. Returns
  /// whether that ruled anything out. A brief look goes on to be thorough if it
  /// does.
  enum Effort : uint8_t { Brief, Thorough };
  bool widen(Effort How);
  /// Rules out more by the state equation, which loads Z3. In brief, it asks
  /// only whether the parts that must rest with one can all wait at once.
  void count(Effort How);
  /// Rules out that any part is stuck if, by the invariants, the parts always
  /// get to their end once they start no more work.
  void drain();
  /// Rules out the states that parts which work in rounds have in no round.
  /// Returns whether there were any.
  bool lookAtRounds();
  /// Given that there is no deadlock, rules out the states in which a part
  /// would bring all others to rest.
  void assumeNoDeadlock();
  /// Given that \p Part stands still only in \p States, if at all, rules out
  /// what follows from that.
  void assumeWithin(uint32_t Part, const llvm::BitVector &States);

  /// The states that do not offer the Tick, and in which \p Part may stand
  /// still.
  llvm::BitVector mayBeStuck(uint32_t Part) const;
  /// Whether no part has any. Then there is no deadlock either.
  bool rulesOutStuck() const;

  Suspicion suspectDeadlock();
  /// The same with the state equation or, in brief, with its invariants.
  Suspicion countDeadlock(Effort How);

private:
  class Prover;
  std::unique_ptr<Prover> Impl;
};

} // namespace wright

#endif
