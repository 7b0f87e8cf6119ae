// Diagnostics are collected as data and rendered later.

#ifndef WRIGHT_SUPPORT_DIAGNOSTICS_H
#define WRIGHT_SUPPORT_DIAGNOSTICS_H

#include "wright/Support/Source.h"
#include "wright/Support/Text.h"

#include <deque>

namespace wright {

/// An Error makes the run exit 1, and a Limit makes it exit 3.
enum class Severity : uint8_t { Note, Warning, Limit, Error };
StringRef severityName(Severity Level);

struct Diagnostic {
  Severity Level;
  Loc Where;
  std::string Message;
  std::vector<Diagnostic> Notes;

  template <typename... Ts>
  Diagnostic &note(Loc At, fmt::format_string<Ts...> Format, Ts &&...Args) {
    return addNote(At, fmt::format(Format, std::forward<Ts>(Args)...));
  }
  Diagnostic &addNote(Loc At, std::string Text);
  /// Appends "; did you mean 'x'?" if a candidate is close to \p Name.
  Diagnostic &suggest(StringRef Name, ArrayRef<StringRef> Candidates);
};

/// Not for use from several threads.
class Diagnostics {
public:
  explicit Diagnostics(const SourceManager &Sources) : Sources(Sources) {}

  template <typename... Ts>
  Diagnostic &error(Loc Where, fmt::format_string<Ts...> Format, Ts &&...Args) {
    return report(Severity::Error, Where,
                  fmt::format(Format, std::forward<Ts>(Args)...));
  }
  template <typename... Ts>
  Diagnostic &warning(Loc Where, fmt::format_string<Ts...> Format,
                      Ts &&...Args) {
    return report(Severity::Warning, Where,
                  fmt::format(Format, std::forward<Ts>(Args)...));
  }
  Diagnostic &report(Severity Level, Loc Where, std::string Message);

  size_t numErrors() const { return Errors; }
  size_t numLimits() const { return Limits; }
  bool reachedLimit() const { return Limits != 0; }
  /// Whether so many errors are known that a reader may as well stop.
  bool hasTooManyErrors() const { return Errors > MaxShown; }

  /// Hands over what was reported since the last call, in source order and
  /// without repeats.
  std::vector<Diagnostic> take();
  /// Renders what take() returns, as Clang does.
  void flush(raw_ostream &OS, StringRef Tool = "wrightc");
  /// Compares what take() returns with the `expected-error {{text}}` comments
  /// of \p Files, and reports each missing or surplus diagnostic as an error.
  void verify(ArrayRef<Source> Files);

private:
  static constexpr size_t MaxShown = 100;

  const SourceManager &Sources;
  std::deque<Diagnostic> Pending;
  size_t Errors = 0, Limits = 0;
};

} // namespace wright

#endif
