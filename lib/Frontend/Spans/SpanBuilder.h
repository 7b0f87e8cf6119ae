// What the three formats of spans share: ids, attributes and processes.

#ifndef WRIGHT_LIB_FRONTEND_SPANS_SPANBUILDER_H
#define WRIGHT_LIB_FRONTEND_SPANS_SPANBUILDER_H

#include "Spans/Naming.h"
#include "Spans/Spans.h"

namespace wright::spans {

/// The attributes that tell a span's name, kind, status or process.
enum class Attribute : uint8_t {
  None,
  RpcMethod,
  RpcInterface,
  HttpMethod,
  Route,
  Destination,
  Statement,
  PeerService,
  PeerHost,
  Url,
  Database,
  Kind,
  Error,
  Status,
  HttpStatus,
  RpcStatus,
  Service,
  /// These tell the processes of a service apart.
  Instance,
  Host,
  Pod,
  Address,
  Pid
};

Attribute attributeNamed(StringRef Key);

/// One span or process as it is read. Its texts belong to the parser.
struct RawSpan {
  StringRef Trace, Id, Parent, Name;
  uint64_t Start = 0, End = 0;
  SpanKind Kind = SpanKind::Unspecified;
  std::array<StringRef, static_cast<size_t>(Attribute::Pid) + 1> Attributes;

  StringRef &operator[](Attribute A) {
    return Attributes[static_cast<size_t>(A)];
  }
  StringRef operator[](Attribute A) const {
    return Attributes[static_cast<size_t>(A)];
  }
};

/// "client", "CLIENT" or "SPAN_KIND_CLIENT", and so on.
std::optional<SpanKind> spanKindNamed(StringRef Name);

class SpanBuilder {
public:
  /// Name 0 and process 0 are those of a span that gives none.
  explicit SpanBuilder(Spans &Out);

  /// \p Raw must have its ids.
  void add(const RawSpan &Raw, uint32_t Process);
  uint32_t processOf(const RawSpan &Raw);

  Spans &Out;

private:
  uint64_t idOf(StringRef Text);
  uint32_t traceOf(StringRef Text);
  uint32_t nameOf(const RawSpan &Raw);

  llvm::StringMap<uint32_t> Traces, Processes, Spellings;
  std::map<std::array<uint32_t, 4>, uint32_t> Names;
  std::string Key, LastTraceText;
  uint32_t LastTrace = 0;
};

} // namespace wright::spans

#endif
