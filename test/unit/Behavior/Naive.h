// Slow, plain twins of the engine, and seeded random inputs for both.

#ifndef WRIGHT_TEST_UNIT_BEHAVIOR_NAIVE_H
#define WRIGHT_TEST_UNIT_BEHAVIOR_NAIVE_H

#include "wright/IR/Lts.h"
#include "wright/Pass/PassManager.h"

#include <random>
#include <set>

namespace wright::naive {

using Random = std::mt19937;
using StateSet = std::set<StateId>;
using Trace = std::vector<std::string>;

/// Its events are "a", "b" and so on.
Automaton randomAutomaton(Random &R, unsigned MaxStates, unsigned NumEvents,
                          bool HasTau = true);
/// With parts that end, events that have several Syncs and, if asked, hidden
/// ones.
Network randomNetwork(Random &R, unsigned MaxParts, bool HidesSome);

/// A small configuration, as text that can be changed a little.
class RandomSystem {
public:
  explicit RandomSystem(Random &R);
  /// Makes some options go on by two parallel branches.
  void addForks(Random &R);
  void mutate(Random &R);
  std::string text() const;

private:
  struct Option {
    unsigned Side, Event, Target;
    /// If it forks: the side of each branch's one event.
    std::optional<std::array<unsigned, 2>> Branches = {};
  };
  struct State {
    std::vector<Option> Options;
    bool IsInternal, CanEnd;
  };
  using Process = std::vector<State>;

  /// The first are components, and the rest connectors.
  std::vector<Process> Bodies;
  unsigned NumComponents;
  std::set<std::array<unsigned, 4>> Attachments;
};

/// The product, from tuples in a map. \p Syncs, if given, gets each arc's Sync:
/// the number of Syncs for the Tick, and NoIndex for a part's own Tau.
Automaton product(const Network &Net, std::vector<uint32_t> *Syncs = nullptr);

enum class Relation : uint8_t { Strong, Branching, Divergent };
/// By removing pairs from the full relation until none fails.
bool areBisimilar(const Automaton &A, const Automaton &B, Relation Kind);
/// How many classes the reachable states form.
size_t countClasses(const Automaton &A, Relation Kind);

StateSet closure(const Automaton &A, StateSet States);
StateSet after(const Automaton &A, const StateSet &States, StringRef Event);
StateSet after(const Automaton &A, const Trace &Events);

/// All that an observer can learn at a set of states.
struct Observation {
  std::set<std::string> Possible;
  /// Only those that include no other.
  std::set<std::set<std::string>> Acceptances;
  bool Diverges = false;

  bool operator==(const Observation &) const = default;
};
Observation observe(const Automaton &A, const StateSet &States);

/// Runs the real readers and lowerings on text, which is Wright by default.
class Compiler {
public:
  explicit Compiler(StringRef Text, StringRef BaselineText = "",
                    StringRef Extension = ".wrt");

  template <typename T> T &get() { return *Ctx.require<T>().at(0); }

  Session S;
  Module Current, Baseline;
  PassManager Manager;
  Report Unheard;
  PassContext Ctx{Manager, Current, Unheard, "test"};
};

} // namespace wright::naive

#endif
