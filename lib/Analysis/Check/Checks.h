// Wright's consistency tests, and the tests of a whole system.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_CHECKS_H
#define WRIGHT_LIB_ANALYSIS_CHECK_CHECKS_H

#include "wright/Engine/Explore.h"
#include "wright/IR/Architecture.h"

namespace wright {

/// Where a process stands when a test fails, and what it could do there.
struct Standing {
  std::string Name;
  Loc Where;
  std::vector<std::string> WaitingFor;
  bool CanStepAlone = false, Joins = false;
  /// What to say of it instead.
  std::string Does = {};

  std::string describe() const;

  /// \p States are those that it may be in.
  static Standing of(std::string Name, const Automaton &Table,
                     ArrayRef<StateId> States);
  /// The first \p Count parts of a network, but for branches that are idle.
  static std::vector<Standing> of(const NetworkSpace &Space, StateId S,
                                  size_t Count);
};

struct Finding {
  Verdict Outcome = Verdict::Pass;
  std::string Reason = {};
  std::vector<std::string> Trace = {};
  std::vector<Standing> Parties = {};
  /// What to change, where that is more than the test's usual advice.
  std::string Advice = {};

  /// Of two failures, it keeps the one with the shorter trace.
  void keepWorse(Finding Other);

  static Finding failure(std::string Reason) {
    return {Verdict::Fail, std::move(Reason)};
  }
  static Finding unknown(const Budget &Limit) {
    return {Verdict::Unknown, "it stopped at " + Limit.explain()};
  }
};

/// What a reason ends with if its trace is not known to be shortest, or
/// missing.
inline constexpr StringLiteral
    MaybeLonger =
        "; the system is too large to tell whether a shorter trace leads there",
    NoTrace = "; this is proved, but the system is too large to find a trace";

struct CheckSettings {
  uint64_t StateLimit = Lts::DefaultStateLimit;
  /// If the user gave no StateLimit, a machine with data has a lower one.
  bool HasLimit = false;
  unsigned Threads = 1;
  /// Whether endless work at other ports fails port-computation, as a
  /// divergence.
  bool Strict = false;
  /// Parts with more states than this together are reduced before they are
  /// held to a port.
  uint64_t MaxListed = 1000;

  /// The state limit, or as many states of \p Space as memory holds if the
  /// search keeps \p SearchBytes for each.
  Budget budgetFor(const NetworkSpace &Space, size_t SearchBytes = 48) const;
  Budget budget() const { return {StateLimit, "states", "check<limit=N>"}; }
};

// ProtocolChecks.cpp

/// Whether a Computation, seen at one port, refines that port, given that what
/// it observes at the others follows their protocols. One finding for each
/// port.
std::vector<Finding> checkPorts(const ElementType &Type, const Network &Body,
                                const CheckSettings &Settings);
/// Whether \p Port refines \p Role in every situation that the role allows.
Finding checkCompatibility(const Interface &Port, const Interface &Role,
                           const CheckSettings &Settings);
/// Whether a port or role is content with a peer that only ends.
Finding checkUnattached(const Interface &Side, bool IsRole,
                        const CheckSettings &Settings);
Finding checkSingleInitiator(const ElementType &Connector, const Network &Glue);
/// Whether a process that may initiate an event can also commit to it alone.
/// With \p MayListen, as for a Glue, it need only initiate nothing else at that
/// role.
Finding checkInitiatorCommits(StringRef Name, const Automaton &Table,
                              const CheckSettings &Settings,
                              bool MayListen = false);

// SystemChecks.cpp

Finding checkDeadlock(const Network &Net, const CheckSettings &Settings);
Finding checkLivelock(const Architecture &A, const CheckSettings &Settings);
Finding checkDeadlock(StringRef Name, const Automaton &Graph);
Finding checkLivelock(StringRef Name, const Automaton &Graph);

// Stuck.cpp

/// Whether a part can reach a place where it does not offer TICK and will never
/// move again. \p Deadlock is the verdict of that test, if it has run.
Finding checkStuck(const Network &Net, const CheckSettings &Settings,
                   std::optional<Verdict> Deadlock = std::nullopt);
/// The same for the last part alone, which only watches. The trace ends where
/// it gets stuck, and the reason is only what to say of the trace.
Finding checkLastPartStuck(const Network &Net, const CheckSettings &Settings);

// Properties.cpp

/// Warns if \p P holds only because its trigger never happens.
Finding checkProperty(const Property &P, const Lts &Model,
                      const CheckSettings &Settings, Diagnostics &Diags);

} // namespace wright

#endif
