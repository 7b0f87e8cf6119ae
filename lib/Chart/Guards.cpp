// Replays a step with each combination of answers, depth first.

#include "Guards.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::chart;

using data::ExprRef;
using data::Op;

Condition GuardTable::add(const ExprRef &Test, StringRef Text) {
  if (!Test)
    return {};
  if (auto Found = Known.find(Test.get()); Found != Known.end())
    return Found->second;
  Condition New;
  ExprRef Atom = Test;
  for (; Atom->Kind == Op::Not; Atom = Atom->Operands[0])
    New.Negated = !New.Negated;
  if (Atom->Kind == Op::Literal && Atom->Value.kind() == Datum::Boolean)
    return {.Negated = New.Negated == (Atom->Value.number() != 0)};
  std::string Normal = data::print(*Atom);
  New.Atom = AtomKeys.intern(Normal);
  New.Guard = Guards.size();
  Guards.push_back(
      {Test, Text.empty() ? data::print(*Test) : Text.trim().str()});
  if (New.Atom == Atoms.size())
    Atoms.push_back({Atom, Atom == Test ? Guards.back().Text : Normal});
  return Known[Test.get()] = New;
}

Condition GuardTable::combine(ArrayRef<Condition> Parts, Op Operator) {
  bool Any = Operator == Op::Or;
  SmallVector<Condition> Open;
  for (Condition Part : Parts) {
    if (Part.isConstant() && Part.isAlways() == Any)
      return Part;
    if (!Part.isConstant())
      Open.push_back(Part);
  }
  if (Open.empty())
    return {.Negated = Any};
  if (Open.size() == 2 && Open[0].Atom == Open[1].Atom)
    return Open[0].Negated == Open[1].Negated ? Open[0]
                                              : Condition{.Negated = !Any};
  // Halves keep the tree shallow however many parts there are.
  if (Open.size() > 2)
    Open = {combine(ArrayRef(Open).take_front(Open.size() / 2), Operator),
            combine(ArrayRef(Open).drop_front(Open.size() / 2), Operator)};
  if (Open.size() == 1)
    return Open.front();
  if (Open[0].isConstant() || Open[1].isConstant())
    return combine(Open, Operator);
  return add(
      data::make(Operator, {(*this)[Open[0]].Test, (*this)[Open[1]].Test}));
}

std::string GuardTable::spell(Condition C, bool Holds, bool IsOperand) const {
  const Entry &Shown = Holds ? (*this)[C] : atom(C);
  bool IsDenied = !Holds && !C.Negated;
  const data::Expression &Core =
      Shown.Test->Kind == Op::Not && Shown.Text.starts_with("!")
          ? *Shown.Test->Operands[0]
          : *Shown.Test;
  // The printer knows which expressions need no brackets.
  bool IsTight =
      !data::print({Op::Not, {}, {std::make_shared<data::Expression>(Core)}})
           .starts_with("!(") ||
      Shown.Text.starts_with("!(");
  std::string Text =
      (IsOperand || IsDenied) && !IsTight ? "(" + Shown.Text + ")" : Shown.Text;
  return IsDenied ? "!" + Text : Text;
}

bool Decisions::next() {
  while (!Trail.empty() && ++Trail.back().Taken == Trail.back().Count)
    Trail.pop_back();
  std::erase_if(Witnesses,
                [&](const Witness &W) { return W.Mark >= Trail.size(); });
  Facts.clear();
  Replayed = Current = 0;
  Possible = true;
  return !Trail.empty();
}

uint32_t Decisions::decide(uint32_t Count) {
  if (Count == 1 || !Possible)
    return 0;
  if (Replayed == Trail.size())
    Trail.push_back({0, Count});
  return Trail[Replayed++].Taken;
}

bool Decisions::isRepeated(size_t Mark, const data::Expression &Part,
                           bool Holds) {
  if (Mark == Replayed || !Possible)
    return false;
  auto Taken = llvm::map_range(ArrayRef(Trail).slice(Mark, Replayed - Mark),
                               [](Decision D) { return D.Taken; });
  for (const Witness &W : Witnesses)
    if (W.Mark == Mark && W.Part == &Part && W.Holds == Holds)
      return !llvm::equal(W.Taken, Taken);
  Witnesses.push_back({Mark, &Part, Holds, llvm::to_vector(Taken)});
  return false;
}

std::optional<bool> Decisions::known(Condition C) {
  ++Effort;
  if (C.isConstant())
    return !C.Negated;
  FactAbout.resize(Guards.numAtoms(), NoIndex);
  uint32_t At = FactAbout[C.Atom];
  if (At < Current || At >= Facts.size() || Facts[At].About.Atom != C.Atom)
    return std::nullopt;
  return Facts[At].Holds == (Facts[At].About.Negated == C.Negated);
}

void Decisions::assume(Condition C, bool Holds, bool IsOwn) {
  std::optional<bool> Known = known(C);
  if (!Known) {
    FactAbout[C.Atom] = Facts.size();
    Facts.push_back({C, Holds, IsOwn});
    return;
  }
  Possible &= *Known == Holds;
  // The user's own `not ok` reads better than our `!ok`.
  if (Holds && !C.isConstant() && !Facts[FactAbout[C.Atom]].Holds)
    Facts[FactAbout[C.Atom]] = {C, true, IsOwn};
}

bool Decisions::test(Condition C) {
  std::optional<bool> Known = known(C);
  bool Holds = Known ? *Known : decide(2) == 0;
  assume(C, Holds);
  return Holds;
}

ExprRef Decisions::condition() const {
  ExprRef All;
  for (const Fact &F : Facts) {
    ExprRef Own = F.Holds ? Guards[F.About].Test
                          : data::make(Op::Not, Guards[F.About].Test);
    All = All ? data::make(Op::And, {All, Own}) : Own;
  }
  return All;
}

std::string Decisions::precondition(bool WithOwn) const {
  auto IsShown = [&](const Fact &F) { return WithOwn || !F.IsOwn; };
  bool AreSeveral = llvm::count_if(Facts, IsShown) > 1;
  std::string Text;
  for (const Fact &F : llvm::make_filter_range(Facts, IsShown))
    Text.append(Text.empty() ? "" : " && ") +=
        Guards.spell(F.About, F.Holds, AreSeveral);
  return Text;
}
