#include "wright/Pass/PassManager.h"

using namespace wright;

bool PassManager::verify(const Unit &U, StringRef After) {
  std::string Problem = U.verify();
  if (!Problem.empty())
    S.Diags.error({}, "{} '{}' is broken after {}: {}", U.kind(), U.name(),
                  After, Problem);
  return Problem.empty();
}

bool PassManager::admits(const Unit &U) const {
  return UnitFilter.empty() || matchesAnyGlob(UnitFilter, U.name());
}

Unit *PassManager::startingPoint(const Module &M, const Unit &U,
                                 ArrayRef<StringRef> Accepted) const {
  ArrayRef<Unit *> Lineage = M.lineageOf(U);
  for (Unit *View : llvm::reverse(Lineage))
    if (llvm::is_contained(Accepted, View->kind()))
      return View;
  for (Unit *View : llvm::reverse(Lineage))
    if (Known.route(View->kind(), Accepted))
      return View;
  return nullptr;
}

bool PassManager::runStep(PipelineStep &Step, Module &M, Report &Results,
                          bool IsLast) {
  Observer->begin(Step.Info->Name);
  bool Done = false;
  gate(!Step.Info->AcceptsIncomplete,
       [&] { Done = runPass(Step, M, Results, IsLast); });
  Results.endEntry();
  Observer->end();
  return Done;
}

bool PassManager::runPass(PipelineStep &Step, Module &M, Report &Results,
                          bool IsLast) {
  const PassInfo &Info = *Step.Info;
  PassContext Ctx(*this, M, Results, Info.Name, IsLast);
  bool OnModule = Info.Accepts.empty();
  std::vector<Unit *> Units =
      OnModule ? std::vector<Unit *>{nullptr} : Ctx.require(Info.Accepts);
  if (Units.empty())
    return false;
  std::vector<const Unit *> Refused;
  if (Gated && !AllowIncomplete)
    Refused = *Gated;
  bool Joins = Units.size() + Refused.size() > 1 && !Info.EntryPerUnit;

  std::string After = fmt::format("pass '{}'", Info.Name);
  size_t ErrorsBefore = S.Diags.numErrors();
  for (Unit *U : Units) {
    if (U == Units.front() || Info.EntryPerUnit)
      Results.beginEntry(Info.Name, Joins);
    Results.beginUnit(U);
    PassResult Result = PassResult::unchanged();
    std::vector<Unit *> Before;
    if (AllowIncomplete && (!U || !U->omissions().empty()))
      Before = M.units();
    std::vector<const Unit *> Asked = gate(!Info.AcceptsIncomplete, [&] {
      if (!U || Ctx.mayUse(*U))
        Result = Step.Pass->run(U, Ctx);
    });
    if (Result.isFailed() && !S.Diags.numErrors() && !S.Diags.reachedLimit() &&
        (Asked.empty() || AllowIncomplete))
      S.Diags.error({}, "{} failed without saying why", After);
    if (Result.isFailed() || S.Diags.numErrors() != ErrorsBefore)
      return false;
    markIncomplete(Asked, Results);
    // What is derived from an incomplete unit, such as a suite, is incomplete.
    if (AllowIncomplete && !Asked.empty())
      for (Unit *New : M.units())
        if (!New->source() && !llvm::is_contained(Before, New))
          New->omit(Asked.front()->omissions().front());
    if (U && Result.isChanged())
      Ctx.markTransformed(*U, Result.preserved());
  }
  for (const Unit *U : Refused) {
    if (Info.EntryPerUnit)
      Results.beginEntry(Info.Name, false);
    Results.beginUnit(U);
    markIncomplete(U, Results);
  }
  for (const Unit *U : M.units())
    if (!verify(*U, After))
      return false;
  if (&M == &Current)
    Observer->afterPass(Info.Name, OnModule ? Ctx.candidates() : Units);
  return true;
}

bool PassManager::run(Pipeline &Steps, Report &Results) {
  size_t Shared = 0; // The steps before the last that compares.
  bool Compares = false;
  for (auto [I, Step] : llvm::enumerate(Steps)) {
    if (Step.Info->Role == PassRole::Compare) {
      Shared = I;
      Compares = true;
    }
  }
  if (Baseline && !Compares) {
    S.Diags.error({}, "-baseline is given, but no pass compares with it");
    return false;
  }
  for (const Module *M : {&Current, Baseline})
    for (const Unit *U : M ? M->units() : std::vector<Unit *>())
      if (!verify(*U, "reading"))
        return false;

  for (auto [I, Step] : llvm::enumerate(Steps)) {
    WillCompare = Baseline && I < Shared;
    if (WillCompare && Step.Info->Role == PassRole::Transform) {
      Report Unheard;
      if (!runStep(Step, *Baseline, Unheard, false))
        return false;
    }
    if (!runStep(Step, Current, Results, I + 1 == Steps.size()))
      return false;
  }
  return true;
}
