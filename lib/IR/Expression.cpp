#include "wright/IR/Expression.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::data;

ExprRef data::make(Op Kind, ArrayRef<ExprRef> Operands, Datum Value) {
  return std::make_shared<Expression>(
      Expression{Kind, Value, SmallVector<ExprRef, 2>(Operands)});
}

bool data::contains(const ExprRef &E,
                    function_ref<bool(const Expression &)> Wanted) {
  return E &&
         (Wanted(*E) || llvm::any_of(E->Operands, [&](const ExprRef &Part) {
            return contains(Part, Wanted);
          }));
}

ExprRef data::rewrite(const ExprRef &E,
                      function_ref<ExprRef(const ExprRef &)> Change) {
  if (ExprRef New = E ? Change(E) : nullptr; New || !E)
    return New;
  auto Operands = llvm::map_to_vector(
      E->Operands, [&](const ExprRef &Part) { return rewrite(Part, Change); });
  return llvm::equal(Operands, E->Operands) ? E
                                            : make(E->Kind, Operands, E->Value);
}

/// An operator's sign, and how tightly it binds.
static std::pair<StringRef, unsigned> syntaxOf(const Expression &E) {
  static constexpr StringRef Comparisons[] = {
      "==", "!=", "===", "!==", "<", "<=", ">", ">="};
  switch (E.Kind) {
  case Op::Opaque:
    // A call needs no brackets, but prose does.
    return {"", E.Value.text().ends_with(")") &&
                        !E.Value.text().split('(').first.contains(' ')
                    ? 9
                    : 0};
  case Op::Choose:
    return {"?", 1};
  case Op::Or:
    return {"||", 2};
  case Op::And:
    return {"&&", 3};
  case Op::Has:
    return {"in", 5};
  case Op::Add:
    return {"+", 6};
  case Op::Subtract:
    return {"-", 6};
  case Op::Multiply:
    return {"*", 7};
  case Op::Divide:
    return {"/", 7};
  case Op::Modulo:
    return {"%", 7};
  case Op::Not:
    return {"!", 8};
  case Op::Negate:
    return {"-", 8};
  case Op::TypeOf:
    return {"typeof ", 8};
  case Op::Literal:
    return {"",
            E.Value.kind() == Datum::Integer && E.Value.number() < 0 ? 8 : 9};
  default:
    if (E.isComparison())
      return {Comparisons[unsigned(E.Kind) - unsigned(Op::Equal)],
              E.Kind < Op::Less ? 4 : 5};
    return {"", 9};
  }
}

static bool isPlainName(StringRef Text) {
  return !Text.empty() && !llvm::isDigit(Text[0]) &&
         llvm::all_of(Text,
                      [](char C) { return llvm::isAlnum(C) || C == '_'; });
}

std::string data::print(const Expression &E,
                        function_ref<std::string(const Expression &)> Leaf) {
  if (std::string Own = Leaf ? Leaf(E) : ""; !Own.empty())
    return Own;
  auto [Sign, Strength] = syntaxOf(E);
  auto Operand = [&](size_t I, unsigned AtLeast) {
    std::string Text = print(*E.Operands[I], Leaf);
    return syntaxOf(*E.Operands[I]).second < AtLeast ? "(" + Text + ")" : Text;
  };
  auto From = [&](size_t First) {
    std::string Text;
    for (size_t I = First; I < E.Operands.size(); ++I)
      Text += (I > First ? ", " : "") +
              (E.Kind == Op::Object ? E.Value.items()[I].spell() + ": " : "") +
              Operand(I, 1);
    return Text;
  };
  switch (E.Kind) {
  case Op::Literal:
    return E.Value.spell();
  case Op::Name:
  case Op::Field:
  case Op::Opaque:
  case Op::Invalid:
    return E.Value.text().str();
  case Op::InState:
    return "In(" + E.Value.spell() + ")";
  case Op::Not:
  case Op::Negate:
  case Op::TypeOf:
    return Sign.str() + Operand(0, 9);
  case Op::Choose:
    return fmt::format("{} ? {} : {}", Operand(0, 2), Operand(1, 2),
                       Operand(2, 1));
  case Op::List:
    return "[" + From(0) + "]";
  case Op::Object:
    return "({" + From(0) + "})";
  case Op::Index:
    if (E.Operands[1]->Kind == Op::Literal &&
        isPlainName(E.Operands[1]->Value.text()))
      return Operand(0, 9) + "." + E.Operands[1]->Value.text().str();
    return Operand(0, 9) + "[" + From(1) + "]";
  case Op::Call:
    return E.Value.text().starts_with(".")
               ? fmt::format("{}{}({})", Operand(0, 9), E.Value.text(), From(1))
               : fmt::format("{}({})", E.Value.text(), From(0));
  case Op::Length:
    return Operand(0, 9) + ".length";
  case Op::Contains:
  case Op::Concat:
    return Operand(0, 9) + (E.Kind == Op::Concat ? ".concat(" : ".includes(") +
           From(1) + ")";
  default:
    return fmt::format("{} {} {}", Operand(0, Strength), Sign,
                       Operand(1, Strength + 1));
  }
}
