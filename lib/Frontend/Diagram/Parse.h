// Parses one statement of a diagram. ANTLR ends here.

#ifndef WRIGHT_LIB_FRONTEND_DIAGRAM_PARSE_H
#define WRIGHT_LIB_FRONTEND_DIAGRAM_PARSE_H

#include "Diagram.h"

namespace wright::diagram {

/// A name in a statement. Quotes are left off.
struct Name {
  /// What other statements call it, and what is drawn, if that is given.
  StringRef Id, Shown;
  /// `[*]`, `[H]` or `[H*]`, alone or after the name; `==` for a bar.
  StringRef Mark;
  /// Without their brackets.
  SmallVector<StringRef, 1> Stereotypes;
  Loc Where;

  bool empty() const { return Id.empty() && Mark.empty(); }
};

/// The parts that a statement has. One without an arrow is about Left.
struct Statement {
  Name Left;
  /// The head, shaft and head, without blanks or what is in brackets.
  std::string Arrow;
  /// Whether the arrow only steers the layout.
  bool IsHidden = false;
  Name Right;
  /// Parents, further receivers, or the second class of `(A, B)`.
  SmallVector<Name, 0> Others;
  /// Whether `(A, B)` is on the left.
  bool PairIsLeft = false;
  /// What stands between a message's receiver and its label, such as `++`.
  std::string Marks;
  /// What follows the `:`.
  Line Label;
  /// What follows the `{`, if there is one.
  std::optional<Line> Body;
  /// Whether it ends in `[`, so that a description follows.
  bool OpensText = false;
};

class StatementParser {
public:
  /// What a line is expected to be.
  enum class Form : uint8_t {
    Declaration,
    State,
    Participant,
    Package,
    StateLine,
    ClassLine,
    Annotation,
    Message
  };
  static constexpr size_t MaxLength = 20'000;

  StatementParser(Diagram &D, Diagnostics &Diags);
  ~StatementParser();

  /// Returns nothing after saying why the line is left out. Unless it is about
  /// a Participant alone, that makes the diagram incomplete.
  std::optional<Statement> parse(const Line &L, Form Expected);

private:
  class Engine;
  std::unique_ptr<Engine> Antlr;
};

} // namespace wright::diagram

#endif
