// What each service did for each request: the trees of spans, cut at the
// services' borders. `learn` and `conform` both start from this.

#ifndef WRIGHT_LIB_SPANS_EXECUTIONS_H
#define WRIGHT_LIB_SPANS_EXECUTIONS_H

#include "Spans/Spans.h"
#include "wright/IR/Mapping.h"

namespace wright::spans {

/// The port at which a model has the steps of a service's own work.
inline constexpr StringLiteral WorkPort = "Work";

/// The start of the interface type of a port whose handler is known to lose the
/// spans of its children, where no orphan shows that.
inline constexpr StringLiteral PatchyType = "Patchy";

struct Executions {
  /// The names are numbers in Words.
  struct Operation {
    uint32_t Service, Name, Interface;
    /// Whether a message starts it, so that it has no reply.
    bool Consumes;
    bool IsDestination = false, IsIgnored = false;
  };

  enum class Form : uint8_t { Call, Send, Step };

  /// A kind of thing that an operation does.
  struct Activity {
    uint32_t By;
    Form Is;
    /// The name of its own span.
    SpanName Name;
    /// The operation that is called. NoIndex if that cannot be told, since the
    /// callee's span is lost.
    uint32_t Callee = NoIndex;
    /// Whether the caller's span is all that names the callee.
    bool IsOneSided = false;
    /// Whether its span says that it is no call.
    bool IsInternal = false;
    bool IsIgnored = false;
    /// The operations that got what it sent.
    SmallVector<uint32_t, 1> Consumers = {};
  };

  /// The clock of the execution's own process, and of a span without times.
  static constexpr uint32_t OwnClock = 0, NoClock = NoIndex;

  struct Action {
    uint64_t Span, Start, End;
    uint32_t Activity, Clock;
    /// The executions that it started.
    uint32_t FirstServed, NumServed;
    bool Failed;
  };

  struct Execution {
    uint64_t Span, Start, End;
    /// NoIndex for a piece of a trace whose server span is lost.
    uint32_t Operation;
    uint32_t FirstAction = 0, NumActions = 0;
    bool Failed = false;
    /// Whether a span that the trace lacks may be one of its actions.
    bool MayHaveGaps = false;
    /// Whether it has no parent span at all.
    bool IsRoot = false;
    /// Whether its trace has orphans.
    bool IsInIncomplete = false;
  };

  struct Tree {
    /// Its executions. Each comes before those that it started.
    uint32_t Begin, End;
    bool HasOrphans;
  };

  StringTable Words;
  std::vector<Operation> Operations;
  std::vector<Activity> Activities;
  std::vector<Action> Actions;
  std::vector<Execution> All;
  /// As in Spans::TraceIds.
  std::vector<Tree> Traces;

  ArrayRef<Action> actionsOf(const Execution &E) const {
    return ArrayRef(Actions).slice(E.FirstAction, E.NumActions);
  }
  /// "service/operation".
  std::string nameOf(uint32_t Op) const {
    return fmt::format("{}/{}", Words[Operations[Op].Service],
                       Words[Operations[Op].Name]);
  }
};

/// O(n log n) in the spans of each trace. \p Map says what is ignored.
Executions findExecutions(const Spans &Input, const Mapping &Map);

} // namespace wright::spans

#endif
