// Keeps the passes that judge away from units that were read only in part.

#include "wright/Pass/PassManager.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace wright;

bool PassContext::mayUse(const Unit &U) {
  if (!Manager.Gated || U.omissions().empty())
    return true;
  const Unit *Root = &U.root();
  if (!llvm::is_contained(*Manager.Gated, Root))
    Manager.Gated->push_back(Root);
  if (!llvm::is_contained(llvm::make_first_range(Manager.Incomplete), Root))
    Manager.Incomplete.emplace_back(Root, Who);
  return Manager.AllowIncomplete;
}

std::vector<const Unit *> PassManager::gate(bool Judges,
                                            function_ref<void()> Work) {
  std::vector<const Unit *> Asked;
  llvm::SaveAndRestore Scope(Gated, Judges ? &Asked : nullptr);
  Work();
  return Asked;
}

void PassManager::markIncomplete(ArrayRef<const Unit *> Units,
                                 Report &Results) const {
  if (Units.empty())
    return;
  Table Rows = Results.table(
      {"incomplete", AllowIncomplete
                         ? "incomplete: these results lack what was left out "
                           "of {name} at {at:, }"
                         : "incomplete: not run on {name}, since something "
                           "was left out of it at {at:, }"});
  for (const Unit *U : Units) {
    Value::List Places;
    for (const Omission &LeftOut : U->omissions())
      Places.emplace_back(LeftOut.Where);
    Record Cells{{"name", U->name()},
                 {"at", std::move(Places)},
                 {"allowed", AllowIncomplete},
                 {"reason", "the model is incomplete"}};
    if (!AllowIncomplete)
      Cells.push_back({"verdict", verdictName(Verdict::Unknown)});
    Rows.row(Cells);
  }
  if (!AllowIncomplete)
    Results.verdict(Verdict::Unknown);
}

void PassManager::reportIncomplete() {
  constexpr size_t MaxShown = 10;
  for (const auto &[U, Who] : std::exchange(Incomplete, {})) {
    if (AllowIncomplete) {
      S.Diags.warning(U->loc(),
                      "'{}' is incomplete, and the results of '{}' hold only "
                      "for what was read",
                      U->name(), Who);
      continue;
    }
    Diagnostic &Refusal = S.Diags.error(
        U->loc(), "'{}' is incomplete, so '{}' does not run on it", U->name(),
        Who);
    ArrayRef<Omission> All = U->omissions();
    for (const Omission &LeftOut : All.take_front(MaxShown))
      Refusal.addNote(LeftOut.Where, LeftOut.Why);
    if (All.size() > MaxShown)
      Refusal.note({}, "and {} more", All.size() - MaxShown);
    std::vector<StringRef> Cures;
    for (const Omission &LeftOut : All)
      if (!LeftOut.Cure.empty() && !llvm::is_contained(Cures, LeftOut.Cure))
        Cures.push_back(LeftOut.Cure);
    for (StringRef Cure : Cures)
      Refusal.addNote({}, Cure.str());
    Refusal.note({}, "mend what was left out, or give -allow-incomplete to go "
                     "on without it");
  }
}
