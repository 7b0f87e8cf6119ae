// Sets, sequences and types.

#include "Engine/Evaluate.h"

using namespace wright;

static bool isCompoundType(const Expr &E) {
  return E.Kind == Expr::Apply && (E.Text == "Set" || E.Text == "Seq");
}

std::optional<ArrayRef<int64_t>> Calculator::itemsOf(const Expr &E, Slots Env) {
  std::optional<int64_t> Value = evaluate(E, Env);
  if (Value && Values.formOf(*Value) < ValueTable::Set)
    Value = complain(E, "a set or a sequence", *Value);
  return Value ? std::optional(Values.items(*Value)) : std::nullopt;
}

/// All values of `Set(T)` or of `Seq(T, n)`.
auto Calculator::enumerate(const Expr &Type, Slots Env) -> std::optional<List> {
  bool IsSet = Type.Text == "Set";
  std::optional<List> Items = domain(Type.Operands[0], Env);
  std::optional<int64_t> Longest =
      IsSet ? INT64_MAX : number(Type.Operands[1], Env);
  if (!Items || !Longest)
    return std::nullopt;
  if (IsSet)
    llvm::sort(*Items);
  List All{IsSet ? Values.set({}) : Values.sequence({})};
  for (size_t I = 0; I < All.size(); ++I) {
    ArrayRef<int64_t> Shorter = Values.items(All[I]);
    for (int64_t Item : *Items) {
      if (IsSet ? !Shorter.empty() && Item <= Shorter.back()
                : int64_t(Shorter.size()) >= *Longest)
        continue;
      List Longer = Shorter;
      Longer.push_back(Item);
      All.push_back(IsSet ? Values.set(Longer) : Values.sequence(Longer));
    }
    if (All.size() > MaxRangeSize || Values.isFull()) {
      Diags.error(Type.Where, "this type is past the limit of {} values",
                  MaxRangeSize);
      return std::nullopt;
    }
  }
  return All;
}

auto Calculator::domain(const Expr &E, Slots Env) -> std::optional<List> {
  if (isCompoundType(E))
    return enumerate(E, Env);
  if (E.Kind == Expr::Range) {
    std::optional<int64_t> Low = number(E.Operands[0], Env),
                           High = Low ? number(E.Operands[1], Env) : Low;
    return High ? expandRange(*Low, *High, E.Where, Diags) : std::nullopt;
  }
  std::optional<int64_t> Value = evaluate(E, Env);
  if (Value && Values.formOf(*Value) >= ValueTable::Set)
    return Values.items(*Value);
  if (Value)
    Diags.error(E.Where, "expected a range, such as '1..n', or a set");
  return std::nullopt;
}

/// It lists neither a range nor a type.
std::optional<bool> Calculator::contains(const Expr &Type, int64_t Value,
                                         Slots Env) {
  if (Type.Kind == Expr::Range) {
    std::optional<int64_t> Low = number(Type.Operands[0], Env),
                           High = Low ? number(Type.Operands[1], Env) : Low;
    if (!High)
      return std::nullopt;
    return Values.formOf(Value) == ValueTable::Number && *Low <= Value &&
           Value <= *High;
  }
  if (!isCompoundType(Type)) {
    auto Items = itemsOf(Type, Env);
    return Items ? std::optional(llvm::is_contained(*Items, Value))
                 : std::nullopt;
  }
  bool IsSet = Type.Text == "Set";
  std::optional<int64_t> Longest =
      IsSet ? INT64_MAX : number(Type.Operands[1], Env);
  if (!Longest)
    return std::nullopt;
  if (Values.formOf(Value) !=
          (IsSet ? ValueTable::Set : ValueTable::Sequence) ||
      int64_t(Values.items(Value).size()) > *Longest)
    return false;
  for (int64_t Item : Values.items(Value))
    if (auto Fits = contains(Type.Operands[0], Item, Env); Fits != true)
      return Fits;
  return true;
}

bool Calculator::checkType(int64_t Value, const Expr &Type, Slots Env, Loc Use,
                           StringRef What, Identifier Holder) {
  std::optional<bool> Fits = contains(Type, Value, Env);
  if (Fits == false)
    Diags
        .error(Use, "{} is outside the type of {} '{}'", Values.spell(Value),
               What, Holder.Text)
        .note(Type.Where, "the type is declared here");
  return Fits == true;
}

std::string Calculator::spell(int64_t Value, const Expr &Type) const {
  if (Type.Kind == Expr::Range && Type.Text == "Bool")
    return Value ? "true" : "false";
  return Values.spell(Value);
}

std::optional<int64_t> Calculator::combineSets(const Expr &E, int64_t Left,
                                               Slots Env) {
  std::optional<int64_t> Right = expect(E.Operands[1], Env, ValueTable::Set);
  if (!Right)
    return Right;
  ArrayRef<int64_t> A = Values.items(Left), B = Values.items(*Right);
  if (E.Kind == Expr::Subset)
    return std::ranges::includes(B, A);
  List Items;
  if (E.Kind == Expr::Union)
    std::ranges::set_union(A, B, std::back_inserter(Items));
  else if (E.Kind == Expr::Intersection)
    std::ranges::set_intersection(A, B, std::back_inserter(Items));
  else
    std::ranges::set_difference(A, B, std::back_inserter(Items));
  return Values.set(std::move(Items));
}

std::optional<int64_t> Calculator::applyFunction(const Expr &E, Slots Env) {
  bool Orders = E.Text == "min" || E.Text == "max";
  std::optional<int64_t> Whole = expect(
      E.Operands[0], Env, Orders ? ValueTable::Set : ValueTable::Sequence);
  if (!Whole)
    return Whole;
  ArrayRef<int64_t> Items = Values.items(*Whole);
  if (Items.empty()) {
    Diags.error(E.Where, "{} has no {}; guard this with 'when'",
                Values.spell(*Whole), E.Text);
    return std::nullopt;
  }
  return E.Text == "tail"  ? Values.sequence(Items.drop_front())
         : E.Text == "max" ? Items.back()
                           : Items.front();
}

std::optional<int64_t> Calculator::quantify(const Expr &E, Slots Env) {
  constexpr uint64_t MaxRounds = 100'000'000;
  std::optional<List> Range = domain(E.Operands[0], Env);
  if (!Range)
    return std::nullopt;
  if (Rounds += Range->size(); Rounds > MaxRounds) {
    Diags.error(E.Where, "quantifiers go past the limit of {} values in all",
                MaxRounds);
    return std::nullopt;
  }
  Environment Inner(Env);
  Inner.resize(E.Value + 1);
  List Chosen;
  for (int64_t Value : *Range) {
    Inner.back() = Value;
    std::optional<int64_t> Holds = number(E.Operands[1], Inner);
    if (!Holds)
      return Holds;
    if (E.Kind != Expr::Select && bool(*Holds) == (E.Kind == Expr::Exists))
      return bool(*Holds);
    if (*Holds)
      Chosen.push_back(Value);
  }
  return E.Kind == Expr::Select ? Values.set(std::move(Chosen))
                                : E.Kind == Expr::ForAll;
}

std::optional<int64_t> Calculator::compound(const Expr &E, Slots Env) {
  if (Values.isFull()) {
    Diags.error(E.Where,
                "sets and sequences grow past the limit of {} items in all; "
                "bound them with a type, such as 'Seq(T, 3)'",
                ValueTable::MaxItems);
    return std::nullopt;
  }
  if (E.Kind == Expr::Range || isCompoundType(E)) {
    std::optional<List> Items = domain(E, Env);
    return Items ? std::optional(Values.set(std::move(*Items))) : std::nullopt;
  }
  switch (E.Kind) {
  case Expr::Set:
  case Expr::Sequence: {
    std::optional<List> Items = evaluateAll(E.Operands, Env);
    if (!Items)
      return std::nullopt;
    if (E.Kind == Expr::Sequence)
      return Values.sequence(*Items);
    // `{1..n}` is the range itself.
    return Items->size() == 1 && E.Operands[0].Kind == Expr::Range
               ? Items->front()
               : Values.set(std::move(*Items));
  }
  case Expr::Apply:
    return applyFunction(E, Env);
  case Expr::Count: {
    auto Items = itemsOf(E.Operands[0], Env);
    return Items ? std::optional<int64_t>(Items->size()) : std::nullopt;
  }
  case Expr::Member: {
    std::optional<int64_t> Item = evaluate(E.Operands[0], Env);
    return Item ? contains(E.Operands[1], *Item, Env) : std::nullopt;
  }
  case Expr::Concatenate: {
    auto Left = expect(E.Operands[0], Env, ValueTable::Sequence),
         Right = Left ? expect(E.Operands[1], Env, ValueTable::Sequence) : Left;
    if (!Right)
      return Right;
    List Items = Values.items(*Left);
    llvm::append_range(Items, Values.items(*Right));
    return Values.sequence(Items);
  }
  case Expr::Subset:
  case Expr::Union:
  case Expr::Intersection: {
    std::optional<int64_t> Left = expect(E.Operands[0], Env, ValueTable::Set);
    return Left ? combineSets(E, *Left, Env) : Left;
  }
  default:
    assert(E.Kind >= Expr::ForAll && "a form that only constraints have");
    return quantify(E, Env);
  }
}
