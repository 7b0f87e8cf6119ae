// The values stay equal if both machines run the same statements on them, in
// the same order. A mutant shares the statements that it does not change.

#include "Analysis/Mutation/IdleValues.h"

#include "Chart/Chart.h"

using namespace wright;
using namespace wright::data;
using chart::Name;

static bool mentions(const Statement &S,
                     function_ref<bool(const Expression &)> Is) {
  return llvm::any_of(S.expressions(),
                      [&](const ExprRef &E) { return contains(E, Is); });
}

IdleValues::IdleValues(const Statechart &Chart, const chart::Names &Variables)
    : Variables(Variables) {
  using Kind = Statechart::Action::Kind;
  HasBranches = llvm::any_of(Variables.all(), [](const Name &N) {
    return N.Is == Name::Variable && N.IsRelevant && !N.Steers;
  });
  auto IsOfMoment = [&](const Expression &E) {
    const Name *Own = Variables.find(E);
    return E.Kind == Op::InState || E.Kind == Op::Opaque ||
           (Own ? Own->Is == Name::Data
                : E.Kind == Op::Name || E.Kind == Op::Field);
  };
  // For each `if` that is open, whether an idle value has had a say in it. A
  // further test in such a one would be passed over with those values.
  SmallVector<bool> Open;
  Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
    if (A.What == Kind::If)
      Open.push_back(false);
    else if (A.What == Kind::EndIf && !Open.empty())
      Open.pop_back();
    if (!A.Does)
      return;
    IsPlain &= !counts(*A.Does) || !mentions(*A.Does, IsOfMoment);
    if (A.Does->Kind != Statement::Test || Open.empty())
      return;
    IsPlain &= !llvm::is_contained(Open, true);
    Open.back() |= readsIdle(*A.Does);
  });
}

bool IdleValues::readsIdle(const Statement &S) const {
  return mentions(S, [&](const Expression &E) {
    const Name *Own = Variables.find(E);
    return Own && Own->isIdle();
  });
}

bool IdleValues::counts(const Statement &S) {
  auto [Entry, IsNew] = Counts.try_emplace(&S);
  if (IsNew)
    Entry->second = S.Kind == Statement::Assign ||
                    S.Kind == Statement::Declare ||
                    S.Kind == Statement::Foreach || S.Second ||
                    !S.Writes.empty() || readsIdle(S);
  return Entry->second;
}

bool IdleValues::stayEqual(const MachineSpace &Right, ArrayRef<Step> Own,
                           const MachineSpace &Wrong, ArrayRef<Step> Its) {
  if (!Variables.HasIdle)
    return true;
  // Otherwise all that they do must be the same, the events too.
  auto ActionsOf = [](const MachineSpace &Space, ArrayRef<Step> Way) {
    std::string All;
    for (const Step &Next : Way)
      All += Space.actionOf(Next);
    return All;
  };
  if (!IsPlain)
    return !HasBranches && ActionsOf(Right, Own) == ActionsOf(Wrong, Its);
  auto Counted = [&](const MachineSpace &Space, ArrayRef<Step> Way) {
    SmallVector<const Statement *> All;
    for (const Step &Next : Way)
      llvm::copy_if(statementsOf(Space, Next), std::back_inserter(All),
                    [&](const Statement *S) { return counts(*S); });
    return All;
  };
  return Counted(Right, Own) == Counted(Wrong, Its) ||
         (!HasBranches && ActionsOf(Right, Own) == ActionsOf(Wrong, Its));
}
