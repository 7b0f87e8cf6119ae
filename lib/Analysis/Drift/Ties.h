// Which ports and events of a configuration the spans stand for.

#ifndef WRIGHT_LIB_ANALYSIS_DRIFT_TIES_H
#define WRIGHT_LIB_ANALYSIS_DRIFT_TIES_H

#include "Spans/Executions.h"
#include "wright/IR/Alphabet.h"
#include "wright/IR/Architecture.h"
#include "wright/Support/Diagnostics.h"

namespace wright::spans {

/// A port, and the model's events for a request there and for its outcomes.
/// Each is NoIndex if there is none; a message has no outcomes.
struct PortTie {
  Endpoint Port;
  LabelId Call = NoIndex, Ok = NoIndex, Err = NoIndex;
  /// For a caller: its connector, and the callee's events.
  uint32_t Connector = NoIndex;
  LabelId FarCall = NoIndex, FarOk = NoIndex, FarErr = NoIndex;
};

class Ties {
public:
  /// All three must outlive it.
  Ties(const Lts &Model, const Executions &Seen, const Mapping &Map);

  /// Reports each entry of the mapping that names what the model lacks.
  bool checkMapping(Diagnostics &Diags) const;

  std::optional<InstanceId> instanceOf(StringRef Service) const;
  /// Where an operation is asked for.
  std::optional<PortTie> served(uint32_t Operation) const;
  /// The ports of \p Own at which an activity may happen, in order of
  /// preference. Those of a later list count only if no earlier one does.
  std::vector<std::vector<PortTie>> used(InstanceId Own,
                                         const Executions::Activity &A) const;

  /// Whether \p Own has a connection to \p Service.
  bool calls(InstanceId Own, StringRef Service) const;
  /// Whether \p Own has an internal event that goes by \p Name.
  bool hasInternal(InstanceId Own, StringRef Name) const;

private:
  struct Link {
    Endpoint Near, Far;
    uint32_t Connector;
  };

  std::optional<Endpoint>
  findPort(InstanceId Owner, ArrayRef<std::string> Names, bool Serves) const;
  std::optional<Endpoint> findNamed(StringRef Name) const;
  PortTie tieAt(Endpoint Port, const Mapping::SpanTie *Given) const;
  PortTie tieAcross(const Link &L, const Mapping::SpanTie *Given) const;
  PortTie tieFrom(Endpoint Port, const Mapping::SpanTie *Given) const;
  const Mapping::SpanTie *entryFor(uint32_t Operation) const;
  std::vector<PortTie> portsNamed(InstanceId Own, ArrayRef<std::string> Names,
                                  bool MustBeOpen) const;

  const Lts &Model;
  const Configuration &Config;
  Topology Wiring;
  const Executions &Seen;
  const Mapping &Map;
  llvm::StringMap<InstanceId> Exact, Loose;
  /// By instance: from each of its ports to each port beyond.
  std::vector<std::vector<Link>> Links;
};

/// Whether a port waits to be asked, rather than asking.
bool isServing(const Interface &Port);

} // namespace wright::spans

#endif
