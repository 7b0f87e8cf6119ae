// Turns the text of guards and actions into IR.

#ifndef WRIGHT_LIB_FRONTEND_DATA_PARSER_H
#define WRIGHT_LIB_FRONTEND_DATA_PARSER_H

#include "wright/IR/Property.h"
#include "wright/IR/Statechart.h"

namespace wright::data {

/// Longer text, or text that nests deeper, is opaque.
inline constexpr size_t MaxExpressionBytes = 10'000, MaxExpressionDepth = 100;

/// It remembers what it has parsed, so a text that repeats costs one look-up.
class Parser {
public:
  /// With \p IsScript the text is ECMAScript, in which `=` is no comparison and
  /// a dot selects a member. \p HasEmpty is for JEXL's `empty(x)`.
  explicit Parser(bool IsScript, bool HasEmpty = false)
      : IsScript(IsScript), HasEmpty(HasEmpty) {}

  /// Never null. What is not understood is an Opaque node.
  ExprRef expression(StringRef Text);
  /// An action for each statement of \p Text, with what it does.
  const Statechart::Actions &actions(StringRef Text);
  /// The variables that \p Code assigns, or passes by reference.
  static std::vector<std::string> findWrites(StringRef Code);

private:
  /// A quick test, without which findWrites() finds nothing.
  static bool mayWrite(StringRef Code);

  bool IsScript, HasEmpty;
  llvm::StringMap<ExprRef> Expressions;
  llvm::StringMap<Statechart::Actions> Statements;
};

/// Gives each guard and action of \p Chart that is still text its IR.
/// It also gets the invariants among \p Properties.
void understand(Statechart &Chart, ArrayRef<const Property *> Properties = {});

} // namespace wright::data

#endif
