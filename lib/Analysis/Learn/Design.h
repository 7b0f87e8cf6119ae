// The components, ports and connectors that some executions call for.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_DESIGN_H
#define WRIGHT_LIB_ANALYSIS_LEARN_DESIGN_H

#include "Miner.h"

#include "Frontend/Words.h"
#include "Support/Namer.h"

namespace wright::spans {

/// All is in order of name, so that it does not depend on that of the traces.
struct Design {
  /// One operation of a service, and the port at which it is asked for.
  struct Handler {
    uint32_t Component;
    std::string Port;
    bool Consumes = false;
    /// Handlers of one lane take turns. A component has several lanes only if
    /// it is called while it waits for a call of its own.
    uint32_t Lane = 0;
    bool IsConnected = false;
    /// Whether only traces with orphans lack some of what it does.
    bool IsPatchy = false;
    /// How often it ran, failed, and had no parent span; how often it was
    /// called, and how often its callers saw it fail.
    uint64_t Runs = 0, Failures = 0, Roots = 0, Calls = 0, FailedCalls = 0;
    ProcessTree Body = {ProcessTree::Skip};
  };

  /// A port that handlers use, or a step of their own work.
  struct Outlet {
    uint32_t Component;
    Executions::Form Is;
    std::string Name;
    /// The handlers that it is connected to.
    std::vector<uint32_t> Targets = {};
    /// Those that it also reaches, which would close a circle.
    std::vector<uint32_t> Circling = {};
    uint64_t Uses = 0;
  };

  /// The names of the services.
  std::vector<std::string> Components;
  std::vector<Handler> Handlers;
  std::vector<Outlet> Outlets;
};

Design design(const Executions &Seen);

/// As a configuration called \p Name.
std::string writeDesign(const Design &D, const Executions &Seen,
                        StringRef Name);

} // namespace wright::spans

#endif
