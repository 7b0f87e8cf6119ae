// The predicates of a style, evaluated on a configuration.

#include "Sema.h"

#include "Engine/Evaluate.h"
#include "wright/Support/Budget.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

ArrayRef<StringRef> wright::constraintBuiltins() {
  static constexpr StringRef Names[] = {
      "Components", "Connectors", "Attachments", "Ports",     "Roles",
      "Type",       "Name",       "Attached",    "Component", "Connector",
      "Port",       "Role",       "true",        "false"};
  return Names;
}

namespace {
/// Instances, ports, roles, types and literals are all symbols: their full
/// names.
struct Datum {
  enum Form : uint8_t { Truth, Number, Symbol, Tuple, Set };
  using List = std::vector<Datum>;

  Form Kind = Truth;
  int64_t Value = 0;
  /// A set's are sorted.
  std::shared_ptr<const List> Items = nullptr;

  bool operator<(const Datum &Other) const {
    if (Kind != Other.Kind || !Items)
      return std::pair(Kind, Value) < std::pair(Other.Kind, Other.Value);
    return std::lexicographical_compare(
        Items->begin(), Items->end(), Other.Items->begin(), Other.Items->end());
  }
  bool operator==(const Datum &Other) const {
    return !(*this < Other) && !(Other < *this);
  }
  bool contains(const Datum &Item) const {
    return std::binary_search(Items->begin(), Items->end(), Item);
  }
};

class Evaluator {
public:
  Evaluator(const Configuration &Config, InstanceId Level,
            ArrayRef<int64_t> Env, const ValueTable &Values,
            Diagnostics &Diags);

  bool holds(const Expr &E) { return expect(E, Datum::Truth).Value; }
  /// Appends the values of the quantifiers for which \p E is false.
  void explain(const Expr &E, std::vector<std::string> &Witness);

  Budget Work{20'000'000, "steps", ""};
  static constexpr unsigned MaxDepth = 20;
  /// Whether it was a value that nests deeper which ended the work.
  bool IsTooDeep = false;

private:
  /// What a symbol stands for.
  struct Entity {
    const ElementType *Type = nullptr;
    const Interface *Side = nullptr;
    /// For an instance, its ports or roles.
    Datum Sides = {};
  };

  Datum symbol(StringRef Name) { return {Datum::Symbol, Symbols.intern(Name)}; }
  static Datum truth(bool Flag) { return {Datum::Truth, Flag}; }
  static Datum list(Datum::Form Kind, Datum::List Items);
  Datum unpack(int64_t Value, unsigned Depth = 0);
  std::string show(const Datum &D) const;
  bool isStopped() const { return Failed || Work.exhausted(); }

  Datum value(const Expr &E);
  Datum expect(const Expr &E, Datum::Form Kind);
  Datum complain(const Expr &E, StringRef Wanted, const Datum &Found);
  Datum name(const Expr &E);
  Datum apply(const Expr &E);
  Datum tuple(const Expr &E);
  Datum quantify(const Expr &E);
  Datum combineSets(const Expr &E, const Datum &Left);
  bool equal(const Datum &A, const Datum &B) const;

  const ValueTable &Values;
  Diagnostics &Diags;
  bool Failed = false;
  StringTable Symbols;
  llvm::DenseMap<int64_t, Entity> Entities;
  Datum Components, Connectors, AllPorts, AllRoles, Attachments;
  /// Pairs of a port or its instance, and a role or its instance.
  llvm::DenseSet<std::pair<int64_t, int64_t>> Attached;
  std::vector<Datum> Slots{MaxSlots};
};
} // namespace

Datum Evaluator::list(Datum::Form Kind, Datum::List Items) {
  if (Kind == Datum::Set) {
    sortUnique(Items);
  }
  return {Kind, 0, std::make_shared<Datum::List>(std::move(Items))};
}

/// The value of a constant or a parameter.
Datum Evaluator::unpack(int64_t Value, unsigned Depth) {
  ValueTable::Form Kind = Values.formOf(Value);
  if (Kind == ValueTable::Number || !Work.spend())
    return {Datum::Number, Value};
  if (Kind == ValueTable::Literal)
    return symbol(Values.spell(Value));
  if (Depth == MaxDepth) {
    IsTooDeep = true;
    Work.spend(Work.remaining() + 1);
    return {Datum::Number, Value};
  }
  Datum::List Items;
  for (int64_t Item : Values.items(Value))
    Items.push_back(unpack(Item, Depth + 1));
  Work.spend(Items.size());
  return list(Kind == ValueTable::Set ? Datum::Set : Datum::Tuple,
              std::move(Items));
}

Evaluator::Evaluator(const Configuration &Config, InstanceId Level,
                     ArrayRef<int64_t> Env, const ValueTable &Values,
                     Diagnostics &Diags)
    : Values(Values), Diags(Diags) {
  for (auto [Slot, Value] : llvm::zip(Slots, Env))
    Slot = unpack(Value);
  Datum::List Groups[2], AllSides[2], Pairs;
  for (const Instance &I : Config.Instances) {
    if (I.Parent != Level || I.Name.empty())
      continue;
    Datum Own = symbol(I.Name);
    Datum::List Sides;
    for (const Interface &Side : I.Type->Interfaces) {
      Sides.push_back(symbol(qualify(I.Name, Side.Name)));
      Entities[Sides.back().Value] = {nullptr, &Side};
    }
    llvm::append_range(AllSides[I.Type->IsConnector], Sides);
    Entities[Own.Value] = {I.Type, nullptr, list(Datum::Set, std::move(Sides))};
    Groups[I.Type->IsConnector].push_back(Own);
  }
  for (const Attachment &A : Config.Attachments) {
    if (Config.Instances[A.Port.Owner].Parent != Level)
      continue;
    Datum Port = symbol(Config.nameOf(A.Port)),
          Role = symbol(Config.nameOf(A.Role));
    Pairs.push_back(list(Datum::Tuple, {Port, Role}));
    for (const Datum &Left :
         {Port, symbol(Config.Instances[A.Port.Owner].Name)})
      for (const Datum &Right :
           {Role, symbol(Config.Instances[A.Role.Owner].Name)})
        Attached.insert({Left.Value, Right.Value});
  }
  Components = list(Datum::Set, std::move(Groups[0]));
  Connectors = list(Datum::Set, std::move(Groups[1]));
  AllPorts = list(Datum::Set, std::move(AllSides[0]));
  AllRoles = list(Datum::Set, std::move(AllSides[1]));
  Attachments = list(Datum::Set, std::move(Pairs));
}

std::string Evaluator::show(const Datum &D) const {
  if (D.Kind == Datum::Truth)
    return D.Value ? "true" : "false";
  if (D.Kind == Datum::Number)
    return std::to_string(D.Value);
  if (D.Kind == Datum::Symbol)
    return Symbols[D.Value].str();
  if (D.Kind == Datum::Set)
    return "a set";
  std::vector<std::string> Parts;
  for (const Datum &Item : *D.Items)
    Parts.push_back(show(Item));
  return "(" + llvm::join(Parts, ", ") + ")";
}

Datum Evaluator::complain(const Expr &E, StringRef Wanted, const Datum &Found) {
  if (!isStopped()) {
    Diags.error(E.Where, "expected {} here, but this is {}", Wanted,
                show(Found));
    Failed = true;
  }
  return {};
}

Datum Evaluator::expect(const Expr &E, Datum::Form Kind) {
  static constexpr StringLiteral Wanted[] = {"true or false", "a number",
                                             "a name", "a pair", "a set"};
  Datum D = value(E);
  if (D.Kind == Kind)
    return D;
  // A constant or parameter holds a truth value as 0 or 1.
  if (Kind == Datum::Truth && D.Kind == Datum::Number &&
      (D.Value == 0 || D.Value == 1) &&
      (E.Kind == Expr::Variable || E.Kind == Expr::Number))
    return truth(D.Value);
  complain(E, Wanted[Kind], D);
  return Kind < Datum::Tuple ? Datum{Kind, 0} : list(Kind, {});
}

Datum Evaluator::name(const Expr &E) {
  if (E.Text == "true" || E.Text == "false")
    return truth(E.Text == "true");
  if (E.Text == "Components" || E.Text == "Component")
    return Components;
  if (E.Text == "Connectors" || E.Text == "Connector")
    return Connectors;
  if (E.Text == "Ports" || E.Text == "Port")
    return AllPorts;
  if (E.Text == "Roles" || E.Text == "Role")
    return AllRoles;
  if (E.Text == "Attachments")
    return Attachments;
  std::string Name = E.Text.str();
  for (const Expr &Index : E.Operands) {
    Datum D = value(Index);
    if (D.Kind > Datum::Symbol)
      return complain(Index, "a number or a literal", D);
    Name += &Index == E.Operands.data() ? '[' : ',';
    Name += D.Kind == Datum::Symbol ? show(D) : std::to_string(D.Value);
  }
  return symbol(E.Operands.empty() ? Name : Name + ']');
}

Datum Evaluator::apply(const Expr &E) {
  if (!llvm::is_contained({"Ports", "Roles", "Type", "Name", "Attached"},
                          E.Text)) {
    if (!std::exchange(Failed, true))
      Diags.error(E.Where, "'{}' takes no arguments", E.Text);
    return {};
  }
  size_t Arity = E.Text == "Attached" ? 2 : 1;
  if (E.Operands.size() != Arity) {
    if (!std::exchange(Failed, true))
      Diags.error(E.Where, "'{}' takes {}", E.Text, counted(Arity, "argument"));
    return {};
  }
  Datum Subject = expect(E.Operands[0], Datum::Symbol);
  if (Arity == 2) {
    int64_t Other = expect(E.Operands[1], Datum::Symbol).Value;
    return truth(Attached.contains({Subject.Value, Other}) ||
                 Attached.contains({Other, Subject.Value}));
  }
  Entity About = Entities.lookup(Subject.Value);
  if (!About.Type && !About.Side)
    return complain(E.Operands[0], "an instance, a port or a role", Subject);
  if (E.Text == "Type")
    return symbol(About.Side ? StringRef(About.Side->TypeName).split('[').first
                             : StringRef(About.Type->Name).split('(').first);
  if (E.Text == "Name")
    return About.Side ? symbol(About.Side->Name) : Subject;
  if (!About.Type || About.Type->IsConnector != (E.Text == "Roles"))
    return complain(E.Operands[0],
                    E.Text == "Roles" ? "a connector" : "a component", Subject);
  return About.Sides;
}

/// An instance paired with one of its ports is that port, as in Allen's
/// `((c, p), (k, r)) in Attachments`.
Datum Evaluator::tuple(const Expr &E) {
  Datum::List Items;
  for (const Expr &Operand : E.Operands)
    Items.push_back(value(Operand));
  if (E.Kind == Expr::Tuple && Items.size() == 2 &&
      Items[0].Kind == Datum::Symbol && Items[1].Kind == Datum::Symbol) {
    if (Entity Owner = Entities.lookup(Items[0].Value); Owner.Type) {
      Datum Full =
          symbol(qualify(Symbols[Items[0].Value], Symbols[Items[1].Value]));
      for (const Datum &Side : {Items[1], Full})
        if (Owner.Sides.contains(Side))
          return Side;
    }
  }
  return list(E.Kind == Expr::Set ? Datum::Set : Datum::Tuple,
              std::move(Items));
}

Datum Evaluator::quantify(const Expr &E) {
  Datum Domain = expect(E.Operands[0], Datum::Set);
  Datum::List Chosen;
  for (const Datum &Item : *Domain.Items) {
    if (isStopped())
      break;
    Slots[E.Value] = Item;
    bool Holds = holds(E.Operands[1]);
    if (E.Kind != Expr::Select && Holds == (E.Kind == Expr::Exists))
      return truth(Holds);
    if (E.Kind == Expr::Select && Holds)
      Chosen.push_back(Item);
  }
  return E.Kind == Expr::Select ? list(Datum::Set, std::move(Chosen))
                                : truth(E.Kind == Expr::ForAll);
}

Datum Evaluator::combineSets(const Expr &E, const Datum &Left) {
  Datum Right = expect(E.Operands[1], Datum::Set);
  Work.spend(Left.Items->size() + Right.Items->size());
  Datum::List Items;
  for (const Datum &Item : *Left.Items)
    if (E.Kind == Expr::Union ||
        Right.contains(Item) == (E.Kind == Expr::Intersection))
      Items.push_back(Item);
  if (E.Kind == Expr::Subset)
    return truth(Items.empty());
  if (E.Kind == Expr::Union)
    llvm::append_range(Items, *Right.Items);
  return list(Datum::Set, std::move(Items));
}

/// A port also equals its name without the instance, and `true` equals 1.
bool Evaluator::equal(const Datum &A, const Datum &B) const {
  auto IsCalled = [&](const Datum &Side, const Datum &Name) {
    if (Side.Kind != Datum::Symbol || Name.Kind != Datum::Symbol)
      return false;
    const Interface *Found = Entities.lookup(Side.Value).Side;
    return Found && Found->Name == Symbols[Name.Value];
  };
  if (A.Kind <= Datum::Number && B.Kind <= Datum::Number)
    return A.Value == B.Value;
  return A == B || IsCalled(A, B) || IsCalled(B, A);
}

Datum Evaluator::value(const Expr &E) {
  if (!Work.spend() || Failed)
    return {};
  switch (E.Kind) {
  case Expr::Number:
    return unpack(E.Value);
  case Expr::Variable:
    return Slots[E.Value];
  case Expr::Name:
  case Expr::Subscript:
    return name(E);
  case Expr::Apply:
    return apply(E);
  case Expr::Set:
  case Expr::Tuple:
    return tuple(E);
  case Expr::ForAll:
  case Expr::Exists:
  case Expr::Select:
    return quantify(E);
  case Expr::Not:
    return truth(!holds(E.Operands[0]));
  case Expr::And:
    return truth(holds(E.Operands[0]) && holds(E.Operands[1]));
  case Expr::Or:
    return truth(holds(E.Operands[0]) || holds(E.Operands[1]));
  case Expr::Implies:
    return truth(!holds(E.Operands[0]) || holds(E.Operands[1]));
  case Expr::Count:
    return {Datum::Number,
            int64_t(expect(E.Operands[0], Datum::Set).Items->size())};
  case Expr::Subset:
  case Expr::Union:
  case Expr::Intersection:
    return combineSets(E, expect(E.Operands[0], Datum::Set));
  default:
    break;
  }

  bool IsUnary = E.Kind == Expr::Negate;
  Datum Left = IsUnary ? Datum{Datum::Number, 0} : value(E.Operands[0]);
  if (E.Kind == Expr::Member)
    return truth(expect(E.Operands[1], Datum::Set).contains(Left));
  if (E.Kind == Expr::Equal || E.Kind == Expr::Unequal)
    return truth(equal(Left, value(E.Operands[1])) == (E.Kind == Expr::Equal));
  if (E.Kind == Expr::Subtract && Left.Kind == Datum::Set)
    return combineSets(E, Left);
  if (Left.Kind != Datum::Number)
    return complain(E.Operands[0], "a number", Left);
  int64_t Right = expect(E.Operands.back(), Datum::Number).Value;
  if (isStopped())
    return {};
  if (E.Kind == Expr::Range) {
    auto Range = expandRange(Left.Value, Right, E.Where, Diags);
    Failed = !Range;
    Datum::List Items;
    for (int64_t Value : Range.value_or(std::vector<int64_t>()))
      Items.push_back({Datum::Number, Value});
    Work.spend(Items.size());
    return list(Datum::Set, std::move(Items));
  }
  std::optional<int64_t> Result = applyOperator(E, Left.Value, Right, Diags);
  Failed = !Result;
  return {E.Kind <= Expr::Modulo ? Datum::Number : Datum::Truth,
          Result.value_or(0)};
}

void Evaluator::explain(const Expr &E, std::vector<std::string> &Witness) {
  if (E.Kind == Expr::ForAll && !holds(E)) {
    Witness.push_back(fmt::format("{} = {}", E.Text, show(Slots[E.Value])));
    explain(E.Operands[1], Witness);
  } else if (E.Kind == Expr::And || E.Kind == Expr::Implies) {
    explain(E.Operands[holds(E.Operands[0])], Witness);
  }
}

void wright::evaluateConstraint(const Expr &Predicate, ArrayRef<int64_t> Env,
                                const ValueTable &Values,
                                const Configuration &Config, InstanceId Level,
                                ConstraintResult &Result, Diagnostics &Diags) {
  Evaluator E(Config, Level, Env, Values, Diags);
  bool Holds = E.holds(Predicate);
  if (E.IsTooDeep) {
    Result.Outcome = Verdict::Unknown;
    Result.Reason = fmt::format("a value nests deeper than the limit of {}",
                                Evaluator::MaxDepth);
  } else if (E.Work.exhausted()) {
    Result.Outcome = Verdict::Unknown;
    Result.Reason = fmt::format("it needs more than the limit of {} steps; "
                                "nest fewer quantifiers",
                                E.Work.limit());
  } else if (!Holds) {
    std::vector<std::string> Witness;
    E.Work = Budget(UINT64_MAX, "", "");
    E.explain(Predicate, Witness);
    Result.Outcome = Verdict::Fail;
    Result.Reason = Witness.empty()
                        ? "it is false"
                        : "it is false for " + listed(Witness, "and");
  }
}
