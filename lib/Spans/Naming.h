// Turns the names in spans into short, stable Wright identifiers. Each name
// depends on one span alone, so that `conform` finds what `learn` wrote.

#ifndef WRIGHT_LIB_SPANS_NAMING_H
#define WRIGHT_LIB_SPANS_NAMING_H

#include "wright/IR/Mapping.h"

namespace wright::spans {

/// What a span says about the operation that it stands for.
struct NameParts {
  StringRef Name;
  StringRef RpcMethod = {}, RpcInterface = {};
  StringRef HttpMethod = {}, Route = {};
  /// A queue or topic, and a database's operation.
  StringRef Destination = {}, Statement = {};
};

struct OperationName {
  std::string Operation, Interface;
  bool IsVague = false;
};

OperationName nameOperation(const NameParts &Parts);
std::string nameService(StringRef Name);
/// The service at a host, with or without a port, or in a URL. Empty if that is
/// a numeric address or this machine.
std::string nameHost(StringRef Address);

/// \p Name without case and punctuation, for matching names that people chose.
std::string looseName(StringRef Name);

/// Whether \p Tie names the operation, or with an empty one the service.
bool fitsTie(const Mapping::SpanTie &Tie, StringRef Service,
             StringRef Operation);

/// The mapping's entry for an operation, or with an empty \p Operation for the
/// service itself. One without a glob wins, and then the first.
const Mapping::SpanTie *findTie(const Mapping &Map, StringRef Service,
                                StringRef Operation);

} // namespace wright::spans

#endif
