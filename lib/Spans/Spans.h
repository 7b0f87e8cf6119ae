// The spans of distributed traces, as the readers of all formats leave them.

#ifndef WRIGHT_LIB_SPANS_SPANS_H
#define WRIGHT_LIB_SPANS_SPANS_H

#include "wright/IR/Module.h"
#include "wright/Support/StringTable.h"

#include <deque>
#include <map>

namespace wright::spans {

/// Numbered as in OTLP.
enum class SpanKind : uint8_t {
  Unspecified,
  Internal,
  Server,
  Client,
  Producer,
  Consumer
};

struct Span {
  /// Parent is 0 at a root.
  uint64_t Id = 0, Parent = 0;
  /// Nanoseconds on the clock of its process. Start is 0 if it is not known.
  uint64_t Start = 0, End = 0;
  uint32_t Trace = 0, Name = 0, Process = 0;
  SpanKind Kind = SpanKind::Unspecified;
  bool Failed = false;
};

/// All that is kept of a span's name and attributes. Each member is a number in
/// Spans::Words, where 0 is none.
struct SpanName {
  uint32_t Operation = 0;
  /// The RPC interface that has the operation, and the service that is called.
  uint32_t Interface = 0, Peer = 0;
  /// Whether Operation is a word such as "GET", which fits many operations.
  bool IsVague = true;
  /// Whether it is the name of a queue or topic.
  bool IsDestination = false;
};

/// A run has one of these, since a trace may be spread over files.
class Spans : public Unit {
public:
  static constexpr StringLiteral Kind = "spans";

  explicit Spans(Loc Where) : Unit(Kind, "spans", Where) {}

  std::deque<Span> All;
  /// Each is a Wright identifier.
  StringTable Words{""};
  std::vector<SpanName> Names;
  /// For each process, the word for its service.
  std::vector<uint32_t> ServiceOf;
  std::vector<std::string> TraceIds;
  /// The spelling of each span id that is no number, by its hash.
  std::map<uint64_t, std::string> OddIds;

  std::string spellId(uint64_t Id) const;

  void print(raw_ostream &OS) const override;
  Record summarize() const override;
};

} // namespace wright::spans

#endif
