// Opaque code is only text, so its words have to tell.

#include "Risks.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::chart;
using data::Op;

static bool neverThrows(StringRef Function) {
  return Function.starts_with("Math.") ||
         llvm::is_contained<StringRef>(
             {"Boolean", "Date", "Date.now", "JSON.stringify", "Number",
              "String", "console.log", "isNaN", "parseFloat", "parseInt", "for",
              "function", "if", "return", "switch", "typeof", "while"},
             Function);
}

/// Whether \p Code names some of the chart's data, and calls what may throw.
static bool callsWithData(StringRef Code, const Names &Variables) {
  auto IsInPath = [](char C) {
    return llvm::isAlnum(C) || StringRef("_$.").contains(C) ||
           !llvm::isASCII(C);
  };
  bool Calls = false, HasData = false;
  while (!(Code = Code.drop_until(IsInPath)).empty()) {
    StringRef Path = Code.take_while(IsInPath), Root = Path.split('.').first;
    Code = Code.drop_front(Path.size()).ltrim();
    const Name *Own = Variables.find(Datum::string(Root));
    bool IsWritten = Code.starts_with("=") && !Code.starts_with("==");
    HasData |= Root == "_event" || (Own && Own->Is == Name::Variable &&
                                    !Own->IsConstant && !IsWritten);
    Calls |= Code.starts_with("(") && !neverThrows(Path);
  }
  return Calls && HasData;
}

Risks chart::findRisks(const Statechart &Chart, const Names &Variables) {
  Risks All;
  if (Chart.Rules != Statechart::Semantics::Scxml)
    return All;
  Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
    const data::Statement *S = A.Does.get();
    // A condition or a declaration that fails lets its block go on.
    if (!S || S->Kind == data::Statement::Test ||
        S->Kind == data::Statement::Declare || All.contains(S))
      return;
    auto Add = [&](StringRef Code, const data::ExprRef &Unless, bool IsLikely) {
      All[S].push_back(
          {Datum::string(Code.str() + " succeeds"), Unless, IsLikely});
    };
    auto Visit = [&](const data::Expression &E) {
      if (E.Kind == Op::Opaque && callsWithData(E.Value.text(), Variables))
        Add(E.Value.text(), nullptr, true);
      if (E.Kind == Op::Call && E.Value.text() == "eval")
        Add(data::print(E), std::make_shared<data::Expression>(E), true);
      bool TakesPart = E.Kind >= Op::Index && E.Kind != Op::Has &&
                       (E.Kind != Op::Call || E.Value.text().starts_with("."));
      const data::Expression *Root =
          TakesPart && Chart.IsScript ? rootOf(*E.Operands[0]) : nullptr;
      const Name *Own = Root ? Variables.find(*Root) : nullptr;
      if (!Own || Own->Is == Name::Input ||
          (Own->Mapped && !Own->Mapped->Values.empty()))
        return false;
      Add(data::print(E), E.Operands[0], Own->Is == Name::Data);
      return false;
    };
    if (S->Kind == data::Statement::Output && callsWithData(A.Text, Variables))
      Add(A.Text, nullptr, !S->Writes.empty());
    for (const data::ExprRef &E : S->expressions())
      data::contains(E, Visit);
  });
  return All;
}
