// Replays a step with each combination of answers, depth first.

#include "Guards.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::chart;

/// Whether \p Text is a name, a call or a bracketed whole, so that an operator
/// beside it applies to all of it.
static bool isOperand(StringRef Text) {
  int Depth = 0;
  for (char C : Text) {
    if (C == '(' || C == ')')
      Depth += C == '(' ? 1 : -1;
    else if (Depth <= 0 && !llvm::isAlnum(C) && C != '_' && C != '.' &&
             llvm::isASCII(C))
      return false;
  }
  return Depth == 0 && !Text.empty();
}

static std::string asOperand(StringRef Text) {
  return isOperand(Text.ltrim('!')) ? Text.str() : "(" + Text.str() + ")";
}

/// \p Text without one pair of brackets that holds all of it.
static StringRef unbracket(StringRef Text) {
  if (!Text.starts_with("("))
    return Text;
  int Depth = 0;
  for (auto [I, C] : llvm::enumerate(Text)) {
    Depth += C == '(' ? 1 : C == ')' ? -1 : 0;
    if (Depth == 0)
      return I + 1 == Text.size() ? Text.slice(1, I).trim() : Text;
  }
  return Text;
}

Condition GuardTable::parse(StringRef Guard) {
  Guard = Guard.trim();
  Condition Parsed;
  if (Guard.empty())
    return Parsed;
  StringRef Atom = unbracket(Guard), Rest = Atom;
  if ((Rest.consume_front("!") || Rest.consume_front_insensitive("not ")) &&
      isOperand(Rest.trim())) {
    Atom = unbracket(Rest.trim());
    Parsed.Negated = true;
  }
  if (Atom == "true" || Atom == "false") {
    Parsed.Negated ^= Atom == "false";
    return Parsed;
  }
  Parsed.Atom = Texts.intern(Atom);
  Parsed.Text = Texts.intern(Guard);
  return Parsed;
}

Condition GuardTable::combine(ArrayRef<Condition> Parts, StringRef Operator) {
  bool Any = Operator == "||";
  SmallVector<Condition> Open;
  for (Condition Part : Parts) {
    if (Part.isConstant() && Part.isAlways() == Any)
      return Part;
    if (!Part.isConstant())
      Open.push_back(Part);
  }
  if (Open.empty())
    return {.Negated = Any};
  if (Open.size() == 1)
    return Open.front();
  if (Open.size() == 2 && Open[0].Atom == Open[1].Atom &&
      Open[0].Negated != Open[1].Negated)
    return {.Negated = !Any};
  SmallVector<std::string> Operands;
  for (Condition Part : Open)
    Operands.push_back(asOperand(Texts[Part.Text]));
  return parse(llvm::join(Operands, " " + Operator.str() + " "));
}

bool Decisions::next() {
  while (!Trail.empty() && ++Trail.back().Taken == Trail.back().Count)
    Trail.pop_back();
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

std::optional<bool> Decisions::known(Condition C) {
  ++Effort;
  if (C.isConstant())
    return !C.Negated;
  FactAbout.resize(Guards.size(), NoIndex);
  uint32_t At = FactAbout[C.Atom];
  if (At < Current || At >= Facts.size() || Facts[At].About.Atom != C.Atom)
    return std::nullopt;
  return Facts[At].Holds == (Facts[At].About.Negated == C.Negated);
}

void Decisions::assume(Condition C, bool Holds) {
  std::optional<bool> Known = known(C);
  if (!Known) {
    FactAbout[C.Atom] = Facts.size();
    Facts.push_back({C, Holds});
    return;
  }
  Possible &= *Known == Holds;
  // The user's own `not ok` reads better than our `!ok`.
  if (Holds && !C.isConstant() && !Facts[FactAbout[C.Atom]].Holds)
    Facts[FactAbout[C.Atom]] = {C, true};
}

bool Decisions::test(Condition C) {
  std::optional<bool> Known = known(C);
  bool Holds = Known ? *Known : decide(2) == 0;
  assume(C, Holds);
  return Holds;
}

std::string Decisions::precondition() const {
  std::string Text;
  for (const auto &[About, Holds] : Facts) {
    if (!Text.empty())
      Text += " && ";
    StringRef Part = Guards[Holds ? About.Text : About.Atom];
    if (!Holds && !About.Negated)
      Text += "!" + asOperand(Part);
    else
      Text += Facts.size() == 1 ? Part.str() : asOperand(Part);
  }
  return Text;
}
