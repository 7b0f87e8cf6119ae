// Recursive descent, in the doubles that ECMAScript computes with.

#include "Arithmetic.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace wright;

namespace {
struct Calculator {
  bool take(StringRef Sign) {
    bool IsNext = Rest.consume_front(Sign);
    Rest = Rest.ltrim();
    return IsNext;
  }

  double operand() {
    if (take("-"))
      return -operand();
    if (take("+"))
      return operand();
    if (take("(")) {
      double Inner = sum();
      IsWrong |= !take(")");
      return Inner;
    }
    StringRef Number =
        Rest.take_while([](char C) { return llvm::isDigit(C) || C == '.'; });
    // These start a regular expression and an octal number.
    IsBeyondUs |= Rest.starts_with("/") ||
                  (Number.size() > 1 && Number[0] == '0' && Number[1] != '.');
    double Value = 0;
    IsWrong |= Number.empty() || !llvm::to_float(Number, Value);
    take(Number);
    return Value;
  }

  double product() {
    double Value = operand();
    while (Rest.starts_with("*") || Rest.starts_with("/"))
      Value = take("*") ? Value * operand() : (take("/"), Value / operand());
    return Value;
  }

  double sum() {
    double Value = product();
    while (Rest.starts_with("+") || Rest.starts_with("-"))
      Value = take("+") ? Value + product() : (take("-"), Value - product());
    return Value;
  }

  StringRef Rest;
  bool IsWrong = false, IsBeyondUs = false;
};
} // namespace

std::optional<Datum> data::evaluateArithmetic(StringRef Text) {
  // Each character may cost a level of stack.
  constexpr size_t Longest = 1000;
  constexpr double MostExact = 0x1p53;
  if (Text.size() > Longest || Text.contains("**") || Text.contains("/*") ||
      Text.find_first_not_of("0123456789.+-*/() ") != StringRef::npos)
    return Datum::Unknown;
  if (Text.trim().empty())
    return Datum();
  Calculator Reader{Text.ltrim()};
  double Value = Reader.sum();
  // What is left over may hold a comment or a regular expression.
  if (Reader.IsBeyondUs || Reader.Rest.contains('/'))
    return Datum::Unknown;
  if (Reader.IsWrong || !Reader.Rest.empty() || Text.contains("++") ||
      Text.contains("--"))
    return std::nullopt;
  return std::abs(Value) <= MostExact && Value == std::trunc(Value)
             ? Datum::integer(int64_t(Value))
             : Datum::Unknown;
}
