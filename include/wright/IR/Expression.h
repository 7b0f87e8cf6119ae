// Guards and actions as IR, with their one printer and one evaluator.

#ifndef WRIGHT_IR_EXPRESSION_H
#define WRIGHT_IR_EXPRESSION_H

#include "wright/IR/Datum.h"

namespace wright::data {

struct Expression;
using ExprRef = std::shared_ptr<const Expression>;

// clang-format off
enum class Op : uint8_t {
  /// Value is the literal, or a string: the name, the state, or the text that
  /// was not understood. A Field is data of the event being handled.
  Literal, Name, Field, InState, Opaque,
  /// ECMAScript that cannot be evaluated.
  Invalid,
  Not, And, Or, Choose,
  Equal, Unequal, Same, NotSame, Less, LessEqual, Greater, GreaterEqual,
  Negate, Add, Subtract, Multiply, Divide, Modulo,
  /// Value lists the names of an Object's operands.
  TypeOf, List, Object, Index, Length, Has, Contains, Concat,
  /// Value names a function that isBuiltIn().
  Call
};
// clang-format on

struct Expression {
  Op Kind;
  Datum Value = {};
  SmallVector<ExprRef, 2> Operands = {};

  bool isComparison() const {
    return Kind >= Op::Equal && Kind <= Op::GreaterEqual;
  }
  bool isLogical() const { return Kind >= Op::Not && Kind <= Op::Or; }
};

ExprRef make(Op Kind, ArrayRef<ExprRef> Operands, Datum Value = {});
inline ExprRef leaf(Op Kind, Datum Value) { return make(Kind, {}, Value); }
/// Whether \p Wanted holds for \p E or anything in it. It visits all until
/// then.
bool contains(const ExprRef &E, function_ref<bool(const Expression &)> Wanted);
inline bool isUnderstood(const ExprRef &E) {
  return !contains(
      E, [](const Expression &Part) { return Part.Kind == Op::Opaque; });
}
/// \p E with each part replaced for which \p Change gives another, outside in.
ExprRef rewrite(const ExprRef &E,
                function_ref<ExprRef(const ExprRef &)> Change);

/// One normal spelling, which is also ECMAScript. \p Leaf may spell names,
/// fields, opaque text and divisions in its own way, or give "".
std::string print(const Expression &E,
                  function_ref<std::string(const Expression &)> Leaf = nullptr);

/// What an action does.
struct Statement {
  enum Form : uint8_t {
    /// Opaque: it shows as an output, and may write the variables in Writes.
    Output,
    /// Target gets Value. A declaration also makes the variable.
    Assign,
    Declare,
    /// The block that follows runs if Value holds, or for each item of Value,
    /// which is in Target and its index in Second.
    Test,
    Foreach,
    /// Value is the event, and Target where it goes. Second is set to its id.
    Raise,
    Send,
    /// Value is the id.
    Cancel,
    /// The data of the event that a final state causes.
    Result,
    /// Evaluates Value, and shows as an output.
    Log
  };

  Form Kind = Output;
  ExprRef Target = {}, Value = {}, Second = {};
  ExprRef Delay = {}, Type = {}, Id = {}, Data = {};
  std::vector<std::string> Writes = {};

  SmallVector<ExprRef *, 7> expressions() {
    return {&Target, &Value, &Second, &Delay, &Type, &Id, &Data};
  }
  SmallVector<ExprRef, 7> expressions() const {
    return {Target, Value, Second, Delay, Type, Id, Data};
  }
};

/// What an expression is evaluated in.
class Scope {
public:
  virtual ~Scope() = default;

  /// A Name, a Field or an InState.
  virtual Datum read(const Expression &Leaf) = 0;
  /// The truth of a condition without logic in it, whose value is not known.
  virtual bool decide(const Expression &Condition, Datum Value) = 0;
  /// An operator of which an operand is a solver's term.
  virtual Datum combine(Op /*Kind*/, Datum /*Left*/, Datum /*Right*/) {
    return Datum::Unknown;
  }
  /// Hears of each division, before it is made.
  virtual void divideBy(const Expression & /*Division*/, Datum /*Divisor*/) {}

  /// Whether numbers, `==` and `+` mean what they do in ECMAScript.
  bool IsScript = false;
  /// Set by what ECMAScript throws for.
  bool HasFailed = false;
};

/// Unknown where the value is none of ours, such as a fraction.
Datum evaluate(const Expression &E, Scope &In);
bool holds(const Expression &E, Scope &In);
/// An operator on two integers. Division rounds towards zero. Nothing if the
/// result does not fit in 64 bits, or the divisor is zero.
std::optional<int64_t> calculate(Op Kind, int64_t Left, int64_t Right);
/// Whether call() knows \p Function with so many operands. The name of a method
/// starts with a dot, and its first operand is the object.
bool isBuiltIn(StringRef Function, size_t NumOperands);
Datum call(StringRef Function, ArrayRef<Datum> Operands, Scope &In);

} // namespace wright::data

#endif
