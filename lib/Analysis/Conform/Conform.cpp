// Replays recorded traces against a model; docs/conformance.md describes it.

#include "Judge.h"

#include "Analysis/Drift/Drift.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Budget.h"

using namespace wright;

static constexpr StringLiteral Layout =
    "{_mark} {name}{_size}"
    "{?reason|\n        {?line|{line}: }event {at}: {reason}}"
    "{?after|\n        after: {?_cut|... }{after:\n}}"
    "{?_expected|\n        expected: {_expected}}"
    "{parties|\n        {?at|{at}: }{?name|{name}}{?_isWhole|the model} "
    "{?offers|{_verb} {_offers}}{?_hasStopped|cannot go on}}";

/// "a, b, c and 7 more".
static std::string abridge(std::vector<std::string> Items,
                           StringRef Conjunction) {
  constexpr size_t MostShown = 8;
  if (size_t Count = Items.size(); Count > MostShown + 1) {
    Items.resize(MostShown);
    Items.push_back(fmt::format("{} more", Count - MostShown));
  }
  return listed(Items, Conjunction);
}

static Record describe(const Follower::Objection &Party,
                       const Alphabet &Names) {
  std::vector<std::string> Offers;
  for (LabelId E : Party.Offers)
    Offers.push_back(Names.events()[E].str());
  return {{"name", abridge(Party.Parts, "and")},
          {"at", Party.Where},
          {"offers", Offers},
          {"_offers", abridge(Offers, "or")},
          {"_verb", Party.Parts.size() > 1 ? "offer" : "offers"},
          {"_isWhole", Party.Parts.empty()},
          {"_hasStopped", Offers.empty()}};
}

static void addRow(const Table &Rows, const TraceRun &Run,
                   const Alphabet &Names) {
  if (!Run.Found) {
    Rows.row({{"name", Value::borrow(Run.Name)},
              {"verdict", "pass"},
              {"events", Run.Entries},
              {"at", {}},
              {"expected", Value::List()},
              {"_mark", "pass   "},
              {"_size", ": " + counted(Run.Entries, "event")}});
    return;
  }
  const Deviation &F = *Run.Found;
  std::vector<StringRef> Shown = F.After;
  if (!F.Event.empty())
    Shown.emplace_back(F.Event);
  Value::List Parties;
  for (const Follower::Objection &Party : F.Parties)
    Parties.emplace_back(describe(Party, Names));
  Rows.row(
      {{"name", Run.Name},
       {"verdict", verdictName(F.Outcome)},
       {"events", Run.Entries},
       {"at", F.At},
       {"expected", F.Expected},
       {"event", F.Event.empty() ? Value() : Value(F.Event)},
       {"after", F.After},
       {"reason", F.Reason},
       {"_events", Shown},
       {"_cut", Run.Events > F.After.size()},
       {"line", F.Line},
       {"parties", std::move(Parties)},
       {"_mark", F.Outcome == Verdict::Fail ? "FAIL   " : "UNKNOWN"},
       {"_expected", abridge({F.Expected.begin(), F.Expected.end()}, "or")}});
}

namespace {
struct ConformPass {
  static constexpr StringLiteral Name = "conform";
  static constexpr StringLiteral Summary =
      "replay recorded traces and logs against the model";

  LogFields Fields;
  bool IsPrefix = false, MeasuresCoverage = true, ListsMissed = false;
  std::vector<Criterion> Criteria;
  Follower::Limits Bounds;
  enum class Unhandled : uint8_t { Fail, Ignore } Stray = Unhandled::Fail;
  enum class Unit : uint8_t {
    Auto,
    Seconds,
    Milli,
    Micro,
    Nano
  } TimeUnit = Unit::Auto;

  void options(OptionSet &O) {
    O.add("field", Fields.Event,
          "the JSON field that names the event ('event' unless given); "
          "several are joined with dots",
          "FIELD");
    O.add("time", Fields.Time, "merge the logs by this field", "FIELD");
    O.add("key", Fields.Key, "split the logs into traces by this field",
          "FIELD");
    O.choice("unit", TimeUnit, {"auto", "s", "ms", "us", "ns"},
             "what a time that is a number counts, for a machine's timers");
    O.each(
        "slack",
        [this](StringRef Text) {
          std::optional<int64_t> Slack = parseDuration(Text);
          Bounds.How.Slack = Slack.value_or(0);
          return Slack.has_value();
        },
        "how early or late a machine's timer may be", "DURATION");
    O.choice("unhandled", Stray, {"fail", "ignore"},
             "what an event does that a machine's state does not handle");
    O.add("prefix", IsPrefix, "let a trace stop anywhere, or be empty");
    O.add("coverage", MeasuresCoverage, "report what the traces covered");
    O.choices("criterion", Criteria, criterionNames(),
              "the criteria for a configuration, as for cover");
    O.add("missed", ListsMissed, "list what the traces did not cover");
    O.add("limit", Bounds.Search,
          "the most states to search for the hidden steps before one event");
    O.add("reduce", Bounds.Reduction,
          "the most states of a product while parts with hidden steps are "
          "reduced; past it, they are searched");
  }

  PassResult run(Module &M, PassContext &Ctx) {
    for (Criterion C : Criteria) {
      if (C < Criterion::Faults)
        continue;
      Ctx.diags().error({}, "'conform' cannot measure the criterion '{}'",
                        criterionNames()[size_t(C)]);
      return PassResult::failed();
    }
    if (hasSpans(M))
      return conformSpans({Bounds, MeasuresCoverage, ListsMissed, Criteria},
                          Ctx);
    std::vector<const Trace *> Files;
    llvm::append_range(Files, M.all<Trace>());
    if (Files.empty()) {
      Ctx.diags().error({}, "'conform' needs something to replay; give .trace "
                            "or .jsonl files beside the model");
      return PassResult::failed();
    }
    auto *Model = static_cast<Lts *>(Ctx.requireOne(StringRef(Lts::Kind)));
    if (!Model)
      return PassResult::failed();
    if (Fields.Event.empty())
      Fields.Event = {"event"};
    const Mapping &Map = mappingOf(M);
    Alphabet Names(*Model, &Map);
    bool KeepsTime = Model->Machine && Model->Machine->hasTimers() &&
                     !Fields.Time.empty() &&
                     llvm::all_of(Files, [](const Trace *File) {
                       return File->Layout == Trace::Format::JsonLines;
                     });
    Bounds.How.Kind = KeepsTime ? Stepping::Timed : Stepping::Open;
    Bounds.How.IgnoresUnhandled = Stray == Unhandled::Ignore && Model->Machine;
    Bounds.How.Forgets = Stepping::Irrelevant;
    if (Model->Machine)
      Fields.Data = Model->Machine->openNames();
    Follower Player(*Model, Names, Bounds);
    warnOfStrayEvents(Map, Names.events().strings(), Ctx.diags());

    std::unique_ptr<TraceCoverage> Coverage;
    if (Player.machine() && MeasuresCoverage)
      Coverage = coverMachine(*Model, *Player.machine(), Names, Bounds.Search);
    else if (Model->System && MeasuresCoverage)
      Coverage = coverArchitecture(*Model, Criteria, Names, Ctx);

    Judge Bench(Names, Player, Bounds.Search, Coverage.get(), Fields, IsPrefix,
                Ctx.session());
    Bench.KeepsTime = KeepsTime;
    Bench.TimeUnit = std::array{0.0, 1e3, 1.0, 1e-3, 1e-6}[size_t(TimeUnit)];
    Bench.IgnoresUnhandled = Bounds.How.IgnoresUnhandled;
    if (!Bench.run(Files))
      return PassResult::failed();

    Ctx.report().beginUnit(Model);
    reportTraces(Bench, Names, Ctx);
    if (Coverage)
      Coverage->report(Ctx.report(), ListsMissed);
    return PassResult::unchanged();
  }

  void reportTraces(const Judge &Bench, const Alphabet &Names,
                    PassContext &Ctx) const {
    Report &Out = Ctx.report();
    Table Rows = Out.table({"traces", Layout});
    std::array<size_t, 3> Counts = {};
    uint64_t Events = 0;
    for (const TraceRun &Run : Bench.traces()) {
      addRow(Rows, Run, Names);
      Verdict Outcome = Run.Found ? Run.Found->Outcome : Verdict::Pass;
      ++Counts[static_cast<size_t>(Outcome)];
      Out.verdict(Outcome);
      Events += Run.Entries;
    }
    auto [Passed, Unknown, Failed] = Counts;
    Out.say(fmt::format("{}: {} passed, {} failed{}",
                        counted(Bench.traces().size(), "trace"), Passed, Failed,
                        Unknown ? fmt::format(", {} unknown", Unknown) : ""));
    Ctx.count("events", Events);
    if (Unknown && !Ctx.diags().reachedLimit()) {
      Budget Search(Bounds.Search, "states", "conform<limit=N>");
      Search.spend(Bounds.Search + 1);
      Search.report(Ctx.diags(), "replaying " + counted(Unknown, "trace"));
    }
  }
};
} // namespace

void registerConform(Registry &R) { R.addPass<ConformPass>(); }
