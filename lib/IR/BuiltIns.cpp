// The functions of ECMAScript and JEXL that charts commonly use, on the values
// that we have. On any others, the result is not known.

#include "Arithmetic.h"
#include "wright/IR/Expression.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::data;

bool data::isBuiltIn(StringRef Function, size_t NumOperands) {
  static constexpr std::pair<StringRef, size_t> Known[] = {
      {".charAt", 2},      {".endsWith", 2},  {".indexOf", 2},
      {".lastIndexOf", 2}, {".slice", 2},     {".slice", 3},
      {".startsWith", 2},  {".substr", 2},    {".substr", 3},
      {".substring", 2},   {".substring", 3}, {".toLowerCase", 1},
      {".toUpperCase", 1}, {"Math.abs", 1},   {"Math.max", 2},
      {"Math.min", 2},     {"empty", 1},      {"eval", 1}};
  return llvm::is_contained(Known, std::pair(Function, NumOperands));
}

static bool areAll(ArrayRef<Datum> Values, Datum::Form Kind) {
  return llvm::all_of(Values, [&](Datum D) { return D.kind() == Kind; });
}

static Datum search(StringRef Method, StringRef Text, StringRef Part) {
  if (Method.ends_with("With"))
    return Datum::boolean(Method == ".endsWith" ? Text.ends_with(Part)
                                                : Text.starts_with(Part));
  size_t At = Method == ".indexOf" ? Text.find(Part) : Text.rfind(Part);
  return Datum::integer(At == StringRef::npos ? -1 : int64_t(At));
}

static StringRef cut(StringRef Method, StringRef Text, ArrayRef<Datum> Bounds) {
  auto Size = int64_t(Text.size());
  int64_t First = Bounds[0].number(),
          Second = Bounds.size() > 1 ? Bounds[1].number() : Size;
  auto Within = [&](int64_t At) { return std::clamp<int64_t>(At, 0, Size); };
  auto FromEnd = [&](int64_t At) { return Within(At < 0 ? At + Size : At); };
  if (Method == ".charAt")
    return First < 0 ? "" : Text.substr(First, 1);
  if (Method == ".substr")
    return Text.substr(FromEnd(First), Within(Second));
  if (Method == ".slice")
    return Text.slice(FromEnd(First), FromEnd(Second));
  return Text.slice(Within(std::min(First, Second)),
                    Within(std::max(First, Second)));
}

static Datum callMethod(StringRef Method, StringRef Text,
                        ArrayRef<Datum> Arguments) {
  if (Arguments.empty())
    return Datum::string(Method == ".toLowerCase" ? Text.lower()
                                                  : Text.upper());
  if (Method.ends_with("With") || Method.ends_with("Of"))
    return areAll(Arguments, Datum::String)
               ? search(Method, Text, Arguments[0].text())
               : Datum::Unknown;
  return areAll(Arguments, Datum::Integer)
             ? Datum::string(cut(Method, Text, Arguments))
             : Datum::Unknown;
}

static Datum callMath(StringRef Function, ArrayRef<Datum> Operands, Scope &In) {
  auto Apply = [&](Op Kind, Datum Left, Datum Right) {
    return make(Kind, {leaf(Op::Literal, Left), leaf(Op::Literal, Right)});
  };
  if (llvm::any_of(Operands, [](Datum D) {
        return D.kind() != Datum::Integer && D.kind() != Datum::IntegerTerm;
      }))
    return Datum::Unknown;
  Datum First = Operands[0],
        Second =
            Function == "Math.abs"
                ? evaluate(*Apply(Op::Subtract, Datum::integer(0), First), In)
                : Operands[1];
  Op Beats = Function == "Math.min" ? Op::Less : Op::Greater;
  return holds(*Apply(Beats, First, Second), In) ? First : Second;
}

Datum data::call(StringRef Function, ArrayRef<Datum> Operands, Scope &In) {
  Datum First = Operands.front();
  if (Function.starts_with("Math."))
    return callMath(Function, Operands, In);
  if (!First.isKnown())
    return Datum::Unknown;
  if (Function == "empty")
    return Datum::boolean(
        First.kind() <= Datum::Null || First == Datum::integer(0) ||
        (First.kind() >= Datum::String && First.text().empty() &&
         First.items().empty() && First.members().empty()));
  if (Function == "eval") {
    std::optional<Datum> Value = First.kind() == Datum::String
                                     ? evaluateArithmetic(First.text())
                                     : First;
    In.HasFailed |= !Value;
    return Value.value_or(Datum());
  }
  // Only strings, lists and objects have such methods.
  In.HasFailed |= First.kind() < Datum::String;
  return First.kind() == Datum::String && llvm::isASCII(First.text())
             ? callMethod(Function, First.text(), Operands.drop_front())
             : Datum::Unknown;
}
