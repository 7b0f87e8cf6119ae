// Integers have no bound here, and division rounds towards zero.

#include "Terms.h"

using namespace wright;
using namespace wright::chart;
using data::Op;

Datum::Form chart::termKindOf(Datum Value) {
  return Value.isTerm()                   ? Value.kind()
         : Value.kind() == Datum::Boolean ? Datum::BooleanTerm
         : Value.kind() == Datum::Integer ? Datum::IntegerTerm
         : Value.kind() == Datum::String  ? Datum::StringTerm
                                          : Datum::Unknown;
}

Datum Terms::wrap(Datum::Form Kind, Z3_ast Term) {
  auto [Entry, IsNew] = Numbers.try_emplace(Term, Asts.size());
  if (IsNew)
    Asts.push_back(Term);
  return {Kind, Entry->second};
}

Datum Terms::constant(const std::string &Spelling, Datum::Form Kind) {
  return wrap(Kind, Z3_CALL(mk_const)(
                        C, Z3_CALL(mk_string_symbol)(C, Spelling.c_str()),
                        Kind == Datum::BooleanTerm ? Z3_CALL(mk_bool_sort)(C)
                                                   : Z3_CALL(mk_int_sort)(C)));
}

Datum Terms::before(uint32_t Slot, Datum::Form Kind) {
  return constant(fmt::format("slot{}_{}", Slot, int(Kind)), Kind);
}

Z3_ast Terms::astOf(Datum Value) {
  if (Value.isTerm())
    return Asts[Value.number()];
  if (Value.kind() == Datum::Boolean)
    return Value.number() ? Z3_CALL(mk_true)(C) : Z3_CALL(mk_false)(C);
  if (Value.kind() == Datum::String)
    Strings.insert(Value.number());
  return Z3_CALL(mk_int64)(C, Value.number(), Z3_CALL(mk_int_sort)(C));
}

Datum Terms::valueOf(Z3_model Model, Z3_ast Term, Datum::Form Kind) const {
  Z3_ast Value = nullptr;
  int64_t Number = 0;
  Z3_CALL(model_eval)(C, Model, Term, true, &Value);
  if (Kind == Datum::BooleanTerm)
    return Datum::boolean(Z3_CALL(get_bool_value)(C, Value) == Z3_L_TRUE);
  Z3_CALL(get_numeral_int64)(C, Value, &Number);
  return Kind == Datum::IntegerTerm ? Datum::integer(Number)
         : Strings.contains(Number)
             ? Datum(Datum::String, Number)
             : Datum::string(fmt::format("other{}", Number));
}

Datum Terms::termFor(const Name &Open) {
  if (Open.HasParts || Open.Holds == Name::Mixed)
    return Datum::Unknown;
  Datum::Form Kind = Open.Holds == Name::String    ? Datum::StringTerm
                     : Open.Holds == Name::Boolean ? Datum::BooleanTerm
                                                   : Datum::IntegerTerm;
  auto [Entry, IsNew] = Opened.insert(
      {&Open,
       constant(fmt::format("open{}_{}", int(Open.Is), Open.Key.number()),
                Kind)});
  Datum Term = Entry->second;
  if (!IsNew || !Open.Mapped)
    return Term;
  if (Open.Mapped->Range) {
    assume(combine(Op::GreaterEqual, Term,
                   Datum::integer(Open.Mapped->Range->first)),
           true);
    assume(combine(Op::LessEqual, Term,
                   Datum::integer(Open.Mapped->Range->second)),
           true);
  }
  SmallVector<Z3_ast> Options;
  for (Datum Value : Open.Mapped->Values)
    if (termKindOf(Value) == Kind)
      Options.push_back(astOf(combine(Op::Same, Term, Value)));
  if (!Options.empty())
    Assumed.push_back(anyOf(Options));
  return Term;
}

void Terms::assume(Datum Term, bool Holds) {
  if (Term.isTerm() && Term.kind() != Datum::BooleanTerm)
    Term = combine(Op::NotSame, Term,
                   Term.kind() == Datum::StringTerm ? Datum::string("")
                                                    : Datum::integer(0));
  if (Term.isTerm())
    Assumed.push_back(Holds ? astOf(Term) : Z3_CALL(mk_not)(C, astOf(Term)));
}

Datum Terms::combine(Op Kind, Datum Left, Datum Right) {
  Datum::Form Type = termKindOf(Left);
  bool IsEquality = Kind >= Op::Equal && Kind <= Op::NotSame;
  if (Type == Datum::Unknown || Type != termKindOf(Right) ||
      (!IsEquality && Type != Datum::IntegerTerm))
    return Datum::Unknown;
  Z3_ast A = astOf(Left), B = astOf(Right), Both[] = {A, B};
  auto Truth = [&](Z3_ast Term) { return wrap(Datum::BooleanTerm, Term); };
  auto Number = [&](Z3_ast Term) { return wrap(Datum::IntegerTerm, Term); };
  auto TowardsZero = [&](auto Operator) {
    return Number(Z3_CALL(mk_ite)(
        C, Z3_CALL(mk_ge)(C, A, astOf(Datum::integer(0))), Operator(C, A, B),
        Z3_CALL(mk_unary_minus)(
            C, Operator(C, Z3_CALL(mk_unary_minus)(C, A), B))));
  };
  switch (Kind) {
  case Op::Equal:
  case Op::Same:
    return Truth(Z3_CALL(mk_eq)(C, A, B));
  case Op::Unequal:
  case Op::NotSame:
    return Truth(Z3_CALL(mk_not)(C, Z3_CALL(mk_eq)(C, A, B)));
  case Op::Less:
    return Truth(Z3_CALL(mk_lt)(C, A, B));
  case Op::LessEqual:
    return Truth(Z3_CALL(mk_le)(C, A, B));
  case Op::Greater:
    return Truth(Z3_CALL(mk_gt)(C, A, B));
  case Op::GreaterEqual:
    return Truth(Z3_CALL(mk_ge)(C, A, B));
  case Op::Add:
    return Number(Z3_CALL(mk_add)(C, 2, Both));
  case Op::Subtract:
    return Number(Z3_CALL(mk_sub)(C, 2, Both));
  case Op::Multiply:
    return Number(Z3_CALL(mk_mul)(C, 2, Both));
  case Op::Divide:
    return IsScript ? Datum::Unknown : TowardsZero(Z3_CALL(mk_div));
  case Op::Modulo:
    return TowardsZero(Z3_CALL(mk_mod));
  default:
    return Datum::Unknown;
  }
}
