// Scores a suite by the seeded faults that it catches, and adds tests for the
// rest.

#include "Analysis/Mutation/Faults.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Budget.h"
#include "wright/Support/Text.h"

using namespace wright;
using Finding = Mutants::Finding;

static constexpr StringLiteral ElusiveReason =
    "it shows only on some of the ways that the system may choose, or with "
    "some values that it may have, and no test can steer it there";

static std::string whyUnknown(const Finding &Result, uint64_t StateLimit,
                              StringRef Option) {
  return !Result.Reason.empty()
             ? Result.Reason
             : "the search stopped at " +
                   Budget(Result.Spent ? Result.Spent : StateLimit, "states",
                          Option)
                       .explain();
}

std::vector<CoverReport::Entry>
wright::coverFaults(Mutants &Seeded, Suite &Into, uint64_t StateLimit) {
  std::vector<CoverReport::Entry> Entries;
  for (auto [I, F] : llvm::enumerate(Seeded.faults())) {
    CoverReport::Entry &E = Entries.emplace_back(
        CoverReport::Entry{Criterion::Faults, F.Description, F.Where,
                           CoverReport::Covered, Seeded.judge(I, Into)});
    if (E.Test != NoIndex)
      continue;
    Finding Result = Seeded.findTest(I, Into);
    if (Result.Kind == Finding::Found) {
      Result.Test.Name = "fails if " + F.Description;
      E.Test = Into.add(std::move(Result.Test));
    } else if (Result.Kind == Finding::Equivalent) {
      E.State = CoverReport::Infeasible;
      E.Reason = "it is equivalent: " + Result.Reason;
    } else {
      E.State = CoverReport::Unknown;
      E.Reason = Result.Kind == Finding::Elusive
                     ? ElusiveReason.str()
                     : whyUnknown(Result, StateLimit, "cover<limit=N>");
    }
  }
  return Entries;
}

/// The suite that has the model's name, or else the only one.
static const Suite *findSuite(const Lts &Model, PassContext &Ctx) {
  std::vector<Suite *> Suites = Ctx.module().all<Suite>();
  for (const Suite *S : Suites)
    if (S->name() == Model.name() || Suites.size() == 1)
      return S;
  Ctx.diags()
      .error({}, "'mutate' has no suite for '{}'", Model.name())
      .note({}, "derive one first, as in -passes=cover,mutate, or give one "
                "with -suite=FILE");
  return nullptr;
}

std::unique_ptr<Mutants>
wright::seedFaults(const Lts &Model, uint64_t StateLimit, PassContext &Ctx) {
  if (Model.System && Model.Net)
    return seedNetwork(Model, StateLimit, Ctx);
  if (Model.Machine && Model.Machine->Chart) {
    std::unique_ptr<Mutants> Seeded =
        seedChart(*Model.Machine, StateLimit, Ctx);
    if (Seeded && Seeded->IsSample)
      Ctx.diags().warning(
          Model.loc(),
          "'{}' could have too many extra transitions and wrong "
          "targets to seed them all, so the faults are a sample",
          Model.name());
    return Seeded;
  }
  Ctx.diags().error(
      Model.loc(),
      "'mutate' needs the parts of a configuration, and '{}' has none",
      Model.name());
  return nullptr;
}

namespace {
struct MutatePass {
  static constexpr StringLiteral Name = "mutate";
  static constexpr StringLiteral Summary =
      "seed faults in a model, and tell which of them a suite catches";

  uint64_t StateLimit = FaultStateLimit;

  void options(OptionSet &O) {
    O.add("limit", StateLimit, "the most states of the search for one fault");
  }

  PassResult run(Lts &Model, PassContext &Ctx) const {
    enum Status : uint8_t { Caught, Equivalent, Survived, Unknown };
    static constexpr StringRef Statuses[] = {"caught", "equivalent", "survived",
                                             "unknown"};
    const Suite *Tests = findSuite(Model, Ctx);
    std::unique_ptr<Mutants> Seeded =
        Tests ? seedFaults(Model, StateLimit, Ctx) : nullptr;
    if (!Seeded)
      return PassResult::failed();

    Seeded->NeedsTests = false;
    Report &Results = Ctx.report();
    Table Rows =
        Results.table({"faults", "{status} {?at|{at}: }{description}{?test|, "
                                 "by {test}}{?reason|: {reason}}"});
    Suite Scratch("", {});
    size_t Counts[4] = {};
    const Fault *FirstUnknown = nullptr;
    std::string WhyUnknown;
    for (auto [I, F] : llvm::enumerate(Seeded->faults())) {
      const uint32_t Test = Seeded->judge(I, *Tests);
      Status Is = Caught;
      Finding Result{Finding::Found};
      if (Test == NoIndex) {
        Result = Seeded->findTest(I, Scratch);
        Is = Result.Kind == Finding::Equivalent ? Equivalent
             : Result.Kind == Finding::Unknown  ? Unknown
                                                : Survived;
      }
      if (Counts[Is]++ == 0 && Is == Unknown) {
        FirstUnknown = &F;
        WhyUnknown = whyUnknown(Result, StateLimit, "mutate<limit=N>");
      }
      Rows.row({{"kind", F.Kind},
                {"description", F.Description},
                {"at", F.Where},
                {"status", Statuses[Is]},
                {"test", Test == NoIndex ? Value() : Tests->tests()[Test].Id},
                {"reason", Result.Kind == Finding::Elusive ? ElusiveReason.str()
                                                           : Result.Reason}});
    }
    Results.say(
        fmt::format("{}: {} caught, {} equivalent, {} survived, {} unknown",
                    counted(Seeded->faults().size(), "fault"), Counts[Caught],
                    Counts[Equivalent], Counts[Survived], Counts[Unknown]));
    for (auto [Word, Count] : llvm::zip(Statuses, Counts))
      Results.data(Word, Count);
    if (FirstUnknown)
      Ctx.diags().report(
          Severity::Limit, FirstUnknown->Where,
          fmt::format("{} unknown, such as '{}': {}",
                      counted(Counts[Unknown], "fault is", "faults are"),
                      FirstUnknown->Description, WhyUnknown));
    return PassResult::unchanged();
  }
};
} // namespace

void registerMutate(Registry &R) { R.addPass<MutatePass>(); }
