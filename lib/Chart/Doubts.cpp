// What a test may expect of actions that perhaps do not run. A variable that
// steers nothing keeps a value only if it has that either way. For all else the
// step takes one way, and says what it assumes.

#include "Interpreter.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace wright;
using namespace wright::chart;

void Interpreter::assume(Datum Fact) {
  if (isForTests() && !llvm::is_contained(Assumed, Fact))
    Assumed.push_back(Fact);
}

void Interpreter::assumeSuccess() {
  for (const Risk *Own : Doubts)
    assume(Own->Success);
}

void Interpreter::noteRisks(const data::Statement &S) {
  auto Found = Tree.Fallible.find(&S);
  if (Found == Tree.Fallible.end() || !isForTests())
    return;
  for (const Risk &Own : Found->second) {
    llvm::SaveAndRestore Failed(Values.HasFailed, false);
    if (!Own.Unless ||
        (!Values.glance(*Own.Unless).isKnown() && !Values.HasFailed))
      Doubts.push_back(&Own);
  }
  if (Tree.labelFor("error.execution") != NoIndex)
    assumeSuccess();
}

static bool isPassenger(const Name *Own) {
  return Own && Own->Is == Name::Variable && !Own->Steers;
}

bool Interpreter::isUndecidable(const data::ExprRef &Test) {
  auto IsLost = [&](const data::Expression &E) {
    const Name *Own = Tree.Variables.find(E);
    return isPassenger(Own) && Now.Values[Own->Slot].kind() == Datum::Unknown;
  };
  bool Is =
      isForTests() && data::contains(Test, IsLost) && !Values.peekTruth(*Test);
  Values.HasSampled |= Is && Watcher;
  return Is;
}

Datum Interpreter::hedge(const data::Expression &Target, Datum Value) {
  if ((Doubts.empty() && !MayBeSkipped) || !Value.isKnown() ||
      Values.peek(Target) == Value)
    return Value;
  const data::Expression *Root = rootOf(Target);
  if (!isPassenger(Root ? Tree.Variables.find(*Root) : nullptr) ||
      (!MayBeSkipped &&
       llvm::none_of(Doubts, [](const Risk *Own) { return Own->IsLikely; }))) {
    assumeSuccess();
    return Value;
  }
  Values.HasSampled |= Watcher != nullptr;
  return Datum::Unknown;
}
