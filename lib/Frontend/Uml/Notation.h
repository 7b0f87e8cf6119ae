// UML's notation for the text on diagrams, which XMI and diagram languages
// share.

#ifndef WRIGHT_LIB_FRONTEND_UML_NOTATION_H
#define WRIGHT_LIB_FRONTEND_UML_NOTATION_H

#include "wright/IR/Scenario.h"
#include "wright/IR/Statechart.h"

namespace wright::uml {

/// The first of \p Wanted in \p Text that is outside brackets and quotes, or
/// npos. O(text).
size_t findOutside(StringRef Text, StringRef Wanted);

/// The trimmed pieces between the commas that are outside brackets.
SmallVector<StringRef, 2> splitList(StringRef Text);

/// `x` for `[x]`, and any other text trimmed.
StringRef stripBrackets(StringRef Text);

/// The slash in a transition's \p Label that starts the effect, or npos. Those
/// in `GET /orders`, `I/O error` and `a/b/c` do not.
size_t findEffect(StringRef Label);

/// Fills \p Into from `event, event [guard] / effect`; any part may be missing.
void parseTransitionLabel(StringRef Label, Statechart::Transition &Into);

/// The labels of the transitions that one arrow stands for, given the \p Lines
/// that are drawn beside it. Mostly there is one, in which a rule of dashes
/// becomes the slash. `a [g], b [h]` is two, and so is `a / x` above `b / y`.
SmallVector<std::string, 1> splitLabel(ArrayRef<std::string> Lines);

/// Whether \p Line only draws a rule, as `--` does.
bool isRule(StringRef Line);

/// Whether \p Text starts with a call, an assignment or `defer`.
bool startsWithCode(StringRef Text);

/// Makes one line of those of a label or an action. Where a line break parts
/// two statements, it becomes `;`.
class LineJoiner {
public:
  /// \p Code is where the effect starts in \p Line, if no slash shows that.
  void add(StringRef Line, size_t Code = StringRef::npos);

  std::string Text;
  /// The brackets that are open at the end of Text.
  size_t Depth = 0;
  bool HasEffect = false;

private:
  bool EndsInCode = false, EndsInCondition = false;
};

/// A line that is drawn inside a state's box.
struct BoxLine {
  std::string Text;
  Loc Where;
  /// Whether it was written in one piece with the line before.
  bool Wraps = false;
};

/// Reads `entry / a`, `do / b`, `exit / c` and internal transitions such as
/// `event [guard] / d`, each of which may go on over several lines. Other text
/// only describes the state. Returns the places of what is left out although
/// it has a slash as a transition does.
std::vector<Loc> parseStateText(ArrayRef<BoxLine> Lines, Statechart &Chart,
                                Statechart::VertexId State);

/// Splits `name : Class`; text without a single colon is all name.
Scenario::Lifeline parseLifeline(StringRef Text, Loc Where);

/// Gives lifelines that share a name their \p Id instead, with a number if need
/// be, so that they stay apart. The shared name serves as a missing class.
void renameNamesakes(Scenario &Story,
                     function_ref<std::string(Scenario::LifelineId)> Id);

/// The operator that is written \p Word, in any case.
std::optional<Scenario::Operator> parseOperator(StringRef Word);

} // namespace wright::uml

#endif
