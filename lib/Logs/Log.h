// Reads the entries of traces and logs, as a stream.

#ifndef WRIGHT_LIB_LOGS_LOG_H
#define WRIGHT_LIB_LOGS_LOG_H

#include "wright/IR/Datum.h"
#include "wright/IR/Trace.h"
#include "wright/Support/Session.h"

namespace wright {

/// Where a JSON entry keeps what. Several fields are joined with dots.
struct LogFields {
  std::vector<std::string> Event, Key;
  std::string Time;
  /// The fields to read as values, each at the top or within `data`.
  std::vector<Datum> Data = {};
};

/// A place in a file, and the entry that was read last.
struct LogCursor {
  explicit LogCursor(const Trace &In) : In(&In), Rest(In.File.Text) {}

  const Trace *In;
  StringRef Rest;

  uint32_t Line = 0;
  StringRef Text;
  /// Empty if the entry has no such field.
  std::string Event, Key;
  /// Seconds, or the log's own unit. It holds any 64-bit count exactly.
  long double Time = 0;
  bool HasTime = false;
  /// An object with those of LogFields::Data that it has.
  Datum Data = {};

  Loc loc() const { return In->File.loc(Text); }
};

class LogReader {
public:
  LogReader(const LogFields &Fields, Session &S);
  ~LogReader();

  /// Reads the next entry. False at the end, and from the first error on.
  bool advance(LogCursor &At);
  bool hasFailed() const { return Failed; }
  bool usesDates() const { return UsesDates == true; }
  void reject(const LogCursor &At, StringRef Why);

private:
  struct Json;
  bool readJson(LogCursor &At);

  const LogFields &Fields;
  Session &S;
  std::unique_ptr<Json> Parser;
  /// Whether times are dates or numbers, once one was seen.
  std::optional<bool> UsesDates;
  bool Failed = false;
};

} // namespace wright

#endif
