// The state space of a network: state by state, or all at once.

#ifndef WRIGHT_ENGINE_EXPLORE_H
#define WRIGHT_ENGINE_EXPLORE_H

#include "wright/IR/Lts.h"
#include "wright/IR/StateSpace.h"
#include "wright/Support/Budget.h"
#include "wright/Support/Session.h"

namespace wright {

class Stepper;

/// Numbers a network's states as a search meets them. All successful runs end
/// in one state. The network must outlive it.
class NetworkSpace final : public StateSpace {
public:
  explicit NetworkSpace(const Network &Net);
  ~NetworkSpace() override;

  const LabelTable &labels() const override { return Net.Events; }
  StateId initial() const override { return 0; }
  uint32_t numStates() const override { return Count; }
  /// A step's Cause is the index of its Sync, if it has one.
  void successors(StateId S, std::vector<Step> &Out) override;
  bool isFinal(StateId S) const override;
  SmallVector<Origin, 2> origins(StateId From,
                                 const Step &Taken) const override;
  std::string stateName(StateId S) const override;

  /// Appends only the steps with one Cause, at a cost that does not depend on
  /// how many others there are. A part's Tau steps have tauCause(), the Tick
  /// NoIndex.
  void appendSteps(StateId S, uint32_t Cause, std::vector<Step> &Out);
  uint32_t tauCause(uint32_t Part) const { return Net.Syncs.size() + Part; }

  const Network &network() const { return Net; }
  /// Where a part stands in its table. \p S must not be final.
  StateId localState(StateId S, uint32_t Part) const;
  /// A state in a form that does not depend on its number, and back.
  ArrayRef<uint64_t> pack(StateId S) const;
  StateId unpack(ArrayRef<uint64_t> Packed);
  /// Forgets all states but the initial one.
  void clear();
  /// What each state costs to keep, for comparing with memoryLimit().
  size_t bytesPerState() const;

private:
  const uint64_t *words(StateId S) const;
  void internSteps(std::vector<Step> &Out);
  StateId intern(const uint64_t *State, uint64_t Hash);

  const Network &Net;
  std::unique_ptr<Stepper> Rules;
  struct Scratch;
  std::unique_ptr<Scratch> Next;
  std::vector<uint64_t> States;
  /// Open addressing; a slot holds the top of a hash and a state plus one.
  std::vector<uint64_t> Slots;
  uint32_t Count = 0;
};

/// The behaviour of \p L, without exploring it. \p L must outlive the result.
std::unique_ptr<StateSpace> openSpace(const Lts &L);

/// The same for a machine or a graph, with the events that \p Hidden has as Tau
/// too. With \p WithAllText, it keeps guards and actions that a transform took
/// away, and may then have more runs.
std::unique_ptr<MachineSpace> openMachine(const Lts &L,
                                          llvm::BitVector Hidden = {},
                                          bool WithAllText = false,
                                          Stepping How = {});

/// All of a state space, with the same state numbers, or nothing if it exceeds
/// \p States. \p WithOrigins keeps source locations and directions.
std::optional<Automaton> materialize(StateSpace &Space, Budget &States,
                                     bool WithOrigins);

struct ExploreOptions {
  uint64_t StateLimit = Lts::DefaultStateLimit;
  unsigned Threads = 1;
  /// Without this, states and transitions are only counted.
  bool KeepGraph = true;
};

struct Exploration {
  enum Outcome : uint8_t { Complete, StateLimit, MemoryLimit };

  Outcome Result = Complete;
  uint64_t States = 0, Transitions = 0;
  /// Set if it was asked for and the exploration is complete.
  std::shared_ptr<Automaton> Graph;
};

/// Explores the whole network breadth first. State numbers do not depend on the
/// number of threads.
Exploration explore(const Network &Net, const ExploreOptions &Options);

/// Reports the limit that ended an exploration of \p L.
void reportLimit(const Lts &L, Exploration::Outcome Limit, Diagnostics &Diags);

/// The graph of \p L, which is explored if need be. Null after reporting a
/// limit.
const Automaton *explicitGraph(Lts &L, Session &S);

} // namespace wright

#endif
