#include "Drift.h"

#include "SpanJudge.h"

#include "wright/IR/Trace.h"
#include "wright/Support/Budget.h"

using namespace wright;
using namespace wright::spans;

bool wright::hasSpans(const Module &M) { return !M.all<Spans>().empty(); }

namespace {
class SpanReport {
public:
  SpanReport(const Spans &Input, const SpanJudge &Bench, Report &Out)
      : Input(Input), Bench(Bench), Out(Out),
        Rows(Out.table({"traces",
                        "{?line|{line}: }{reason}{?span| (span {span})}", "",
                        true})) {}

  /// A trace's row has the first of its worst findings.
  void add(uint32_t Trace, const SpanJudge::Result &Found) {
    Tallies.resize(Bench.causes().size());
    const SpanJudge::Finding *Worst = nullptr;
    for (const SpanJudge::Finding &F : Found.Findings) {
      if (Tally &T = Tallies[F.Cause]; T.Count++ == 0)
        T = {1, F.Cause, Trace, F.Span};
      if (!Worst || Bench.causes()[F.Cause].Outcome >
                        Bench.causes()[Worst->Cause].Outcome)
        Worst = &F;
    }
    Value Name = Value::borrow(Input.TraceIds[Trace]);
    if (!Worst) {
      ++(Found.IsIncomplete ? Incomplete : Passed);
      Rows.row({{"name", Name},
                {"verdict",
                 Value::borrow(Found.IsIncomplete ? "incomplete" : "pass")}});
      return;
    }
    const SpanJudge::Cause &Why = Bench.causes()[Worst->Cause];
    ++(Why.Outcome == Verdict::Fail ? Failed : Unknown);
    Rows.row({{"name", Name},
              {"verdict", verdictName(Why.Outcome)},
              {"reason", Value::borrow(Why.Reason)},
              {"span", Input.spellId(Worst->Span)},
              {"line", Why.Where},
              {"expected", Value::borrow(Why.Expected)}});
  }

  void finish() {
    llvm::erase_if(Tallies, [](const Tally &T) { return !T.Count; });
    llvm::stable_sort(Tallies, [&](const Tally &A, const Tally &B) {
      return std::tie(B.Count, Bench.causes()[A.Cause].Reason) <
             std::tie(A.Count, Bench.causes()[B.Cause].Reason);
    });
    Table Causes = Out.table(
        {"causes",
         "{_mark} {_count}: {reason}"
         "\n        such as trace {trace}, span {span}"
         "{?_hasMore|\n        }{?line|{line}: }{?expected|expected {expected: "
         "or }}{?_isBare|this is the nearest place in the model}"});
    for (const Tally &T : Tallies) {
      const SpanJudge::Cause &Why = Bench.causes()[T.Cause];
      Causes.row(
          {{"reason", Why.Reason},
           {"count", T.Count},
           {"trace", Input.TraceIds[T.Trace]},
           {"span", Input.spellId(T.Span)},
           {"line", Why.Where},
           {"expected", Why.Expected},
           {"_hasMore", Why.Where || !Why.Expected.empty()},
           {"_isBare", Why.Where && Why.Expected.empty()},
           {"_mark", Why.Outcome == Verdict::Fail ? "FAIL   " : "UNKNOWN"},
           {"_count", counted(T.Count, "trace")},
           {"_status", verdictName(Why.Outcome)}});
    }
    Out.say(fmt::format("{}: {} passed, {} failed{}{}",
                        counted(Input.TraceIds.size(), "trace"), Passed, Failed,
                        Incomplete ? fmt::format(", {} incomplete", Incomplete)
                                   : "",
                        Unknown ? fmt::format(", {} unknown", Unknown) : ""));
    Out.verdict(Failed    ? Verdict::Fail
                : Unknown ? Verdict::Unknown
                          : Verdict::Pass);
  }

  size_t numUnknown() const { return Unknown; }

private:
  /// How many traces have a cause, and the first of them.
  struct Tally {
    size_t Count = 0;
    uint32_t Cause = 0, Trace = 0;
    uint64_t Span = 0;
  };

  const Spans &Input;
  const SpanJudge &Bench;
  Report &Out;
  Table Rows;
  std::vector<Tally> Tallies;
  size_t Passed = 0, Failed = 0, Incomplete = 0, Unknown = 0;
};
} // namespace

PassResult wright::conformSpans(const SpanOptions &Options, PassContext &Ctx) {
  Module &M = Ctx.module();
  const Spans &Input = *M.all<Spans>().front();
  auto Refuse = [&](Loc Where, StringRef Why) {
    Ctx.diags().error(Where, "{}", Why);
    return PassResult::failed();
  };
  // The collector leaves an empty file when it starts a new one.
  for (const Trace *Log : M.all<Trace>())
    if (!Log->File.Text.ltrim().empty())
      return Refuse(Log->loc(), "this is a log, and other inputs are spans; "
                                "give each kind to a 'conform' of its own");
  if (Input.All.empty())
    return Refuse(Input.loc(),
                  "'conform' has nothing to judge: the input has no spans");
  auto *Model = static_cast<Lts *>(Ctx.requireOne(StringRef(Lts::Kind)));
  if (!Model)
    return PassResult::failed();
  if (!Model->System || !Model->Net)
    return Refuse(
        Model->loc(),
        "spans are held to a Wright configuration, and this model is none");

  const Mapping &Map = mappingOf(M);
  Alphabet Names(*Model, &Map);
  Executions Seen = findExecutions(Input, Map);
  Ties Tied(*Model, Seen, Map);
  if (!Tied.checkMapping(Ctx.diags()))
    return PassResult::failed();
  std::unique_ptr<TraceCoverage> Coverage;
  if (Options.MeasuresCoverage)
    Coverage = coverArchitecture(*Model, Options.Criteria, Names, Ctx,
                                 /*KnowsConnectors=*/true);

  SpanJudge Bench(*Model, Names, Seen, Tied, Options.Bounds, Coverage.get());
  Ctx.report().beginUnit(Model);
  SpanReport Results(Input, Bench, Ctx.report());
  for (auto [I, Tree] : llvm::enumerate(Seen.Traces))
    Results.add(I, Bench.judge(Tree));
  Results.finish();
  if (Coverage)
    Coverage->report(Ctx.report(), Options.ListsMissed);
  Ctx.count("spans", Input.All.size());
  if (Results.numUnknown()) {
    Budget Search(Options.Bounds.Search, "states", "conform<limit=N>");
    Search.spend(Options.Bounds.Search + 1);
    Search.report(Ctx.diags(),
                  "judging " + counted(Results.numUnknown(), "trace"));
  }
  return PassResult::unchanged();
}
