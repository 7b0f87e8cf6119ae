#include "Driver/Driver.h"

#include "Instrumentation.h"
#include "Outputs.h"

#include "Emit/Presenter.h"
#include "wright/IR/Suite.h"
#include "wright/Support/Progress.h"

#include "llvm/Support/Threading.h"

using namespace wright;

namespace {
class Driver {
public:
  Driver(const Invocation &Job, const Registry &Known)
      : Job(Job), Known(Known), Watch(Job, S.Diags) {
    unsigned Cores = llvm::hardware_concurrency().compute_thread_count();
    constexpr unsigned MaxThreads = 256;
    S.Threads = std::min(Job.Threads ? Job.Threads : Cores, MaxThreads);
    S.Reading = Job.Reading;
  }

  ExitCode run();

private:
  bool prepare();
  bool runOn(ArrayRef<Input> Files);
  bool checkUnitFilter(const Module &M);
  RunFacts describeRun(const Module *M, const Pipeline &Steps) const;
  void writeReports(bool Stopped);
  ExitCode exitCode() const;

  const Invocation &Job;
  const Registry &Known;
  Session S;
  Instrumentation Watch;
  std::vector<Input> Inputs, BaselineInputs;
  std::vector<Output> Outputs;
  Verdict Worst = Verdict::Pass;
};
} // namespace

/// Checks the command line, loads the inputs and opens the outputs.
bool Driver::prepare() {
  parsePipeline(Job.Passes, Known, S.Diags);
  for (const std::string &Pass : Job.PrintAfter)
    Known.findPass(Pass, S.Diags);
  if (Job.Inputs.empty() && Job.Suite.empty())
    S.Diags.error({}, "no input; name a file, or '-' for standard input "
                      "(--help shows examples)");
  for (const auto &[Before, Kind] : Job.InputKinds)
    Known.findReader(Kind, S.Diags);
  if (S.Diags.numErrors())
    return false;

  Watch.begin("loading");
  progress::setActivity(""); // Somebody may be typing the input.
  std::vector<StringRef> Kinds = chooseKinds(Job, Known);
  for (auto [Path, Kind] : llvm::zip(Job.Inputs, Kinds))
    loadInput(Path, Kind, Known, S, Inputs);
  if (!Job.Suite.empty())
    loadInput(Job.Suite, "suite", Known, S, Inputs);
  if (!Job.Mapping.empty())
    loadInput(Job.Mapping, "mapping", Known, S, Inputs);
  for (auto [Path, Kind] :
       llvm::zip(Job.Baselines, llvm::drop_begin(Kinds, Job.Inputs.size())))
    loadInput(Path, Kind, Known, S, BaselineInputs);
  Watch.end();

  Outputs = openOutputs(Job, Known, S.Diags);
  return !S.Diags.numErrors();
}

bool Driver::checkUnitFilter(const Module &M) {
  std::vector<StringRef> Names;
  for (const Unit *U : M.units())
    Names.push_back(U->name());
  bool AllKnown = true;
  for (const std::string &Wanted : Job.Units) {
    if (llvm::none_of(Names,
                      [&](StringRef N) { return matchesGlob(Wanted, N); })) {
      S.Diags.error({}, "no unit is named '{}'", Wanted)
          .suggest(Wanted, Names)
          .note({}, "-passes=summary lists the units");
      AllKnown = false;
    }
  }
  return AllKnown;
}

RunFacts Driver::describeRun(const Module *M, const Pipeline &Steps) const {
  RunFacts Run{M, {Job.Show}, Job.Inputs, Job.Command, {}, {}};
  if (Job.PictureLimit)
    Run.Pictures.Limit = Run.Pictures.Summary = *Job.PictureLimit;
  for (const PipelineStep &Step : Steps) {
    if (Step.Info->Role == PassRole::Transform)
      Run.Standing.clear();
    Run.Standing.push_back(Step.Info->Name);
    Run.Summaries[Step.Info->Name] = Step.Info->Summary;
  }
  return Run;
}

/// Reads, runs the pipeline and emits. Returns whether the outputs are whole.
bool Driver::runOn(ArrayRef<Input> Files) {
  size_t ErrorsBefore = S.Diags.numErrors();
  auto HasNoErrors = [&] { return S.Diags.numErrors() == ErrorsBefore; };
  Module Current, Baseline;
  Watch.begin("reading");
  readInputs(Files, Current, S);
  readInputs(BaselineInputs, Baseline, S);
  if (!HasNoErrors() && !Job.VerifyDiagnostics) {
    condenseErrors(Files, S.Diags);
    condenseErrors(BaselineInputs, S.Diags);
  }
  if (HasNoErrors() && Current.empty() && !S.Diags.reachedLimit())
    S.Diags.error(Files.front().File.wholeFile(), "this file holds no model");
  protectInputs(Outputs, Files, S);
  Watch.end();
  std::optional<Pipeline> Steps = parsePipeline(Job.Passes, Known, S.Diags);
  if (!Steps || !HasNoErrors() || Current.empty() || !checkUnitFilter(Current))
    return false;

  std::vector<std::unique_ptr<Emitter>> Emitters;
  std::vector<ResultSink *> Sinks;
  for (Output &Out : Outputs) {
    Emitters.push_back(Out.Format->Create(Out.File->stream(), S));
    Sinks.push_back(Emitters.back().get());
    if (auto *Shows = dynamic_cast<Presenter *>(Emitters.back().get()))
      Shows->Run = describeRun(&Current, *Steps);
  }
  Report Results(Sinks);
  PassManager Manager(Known, S, Current);
  Manager.Baseline = Job.Baselines.empty() ? nullptr : &Baseline;
  Manager.UnitFilter = Job.Units;
  Manager.Observer = &Watch;
  Manager.AllowIncomplete = Job.AllowIncomplete;
  bool Whole = Manager.run(*Steps, Results);
  for (const Input &In : Files)
    if (Whole && In.Reader->Name == "suite")
      Whole = protectSuite(Outputs, In.File.Path, Current, S.Diags);
  Worst = std::max(Worst, Results.worstVerdict());
  if (Results.worstVerdict() == Verdict::Fail &&
      llvm::none_of(Outputs, showsVerdicts))
    S.Diags.report(Severity::Note, {},
                   "a verdict failed; -emit=text says which");

  for (auto [Out, E] : llvm::zip(Outputs, Emitters)) {
    if (!Whole) {
      E->abandon();
      continue;
    }
    std::string Who = "-emit=" + Out.Format->Name.str();
    Report Unheard;
    PassContext Ctx(Manager, Current, Unheard, Who);
    size_t LimitsBefore = S.Diags.numLimits();
    Watch.begin(Who);
    bool WritesTests = llvm::is_contained({"suite", "gtest", "junit", "pytest"},
                                          Out.Format->Name);
    bool IsRefused =
        !Manager.gate(WritesTests, [&, &E = E] { E->finish(Ctx); }).empty() &&
        !Job.AllowIncomplete;
    Out.File->stream().flush();
    Watch.end();
    if (!HasNoErrors() && Current.all<Suite>().empty() && WritesTests)
      S.Diags.report(
          Severity::Note, {},
          "derive one with -passes=cover or -passes=atc, or give -suite=FILE");
    Whole = HasNoErrors() && !IsRefused && S.Diags.numLimits() == LimitsBefore;
  }
  Manager.reportIncomplete();
  for (auto [Out, E] : llvm::zip(Outputs, Emitters))
    if (isReport(Out))
      Out.Pages.push_back(std::move(E));
  return Whole;
}

/// A report is written however the run ended, so that no older one passes for
/// this run's.
void Driver::writeReports(bool Stopped) {
  if (Outputs.empty() && !Job.VerifyDiagnostics) {
    Diagnostics Unheard(S.Sources);
    Outputs = planOutputs(Job, Known, Unheard);
  }
  if (llvm::none_of(Outputs, isReport))
    return;
  static constexpr StringRef Troubles[] = {"", "error", "fail", "unknown"};
  Ending End{Troubles[static_cast<size_t>(exitCode())], Stopped,
             Watch.printed()};
  llvm::append_range(End.Messages, Diagnostics(S.Diags).take());
  for (Output &Out : llvm::make_filter_range(Outputs, isReport)) {
    if (Out.Pages.empty()) {
      if (!holdsReport(Out.Path) || S.Sources.hasLoaded(Out.Path))
        continue;
      if (!Out.File)
        Out.File = OutputFile::open(Out.Path, S.Diags);
      if (!Out.File)
        continue;
      Out.Pages.push_back(Out.Format->Create(Out.File->stream(), S));
      static_cast<Presenter &>(*Out.Pages.back()).Run =
          describeRun(nullptr, {});
    }
    Watch.begin("-emit=" + Out.Format->Name.str());
    for (const std::unique_ptr<Emitter> &Page : Out.Pages)
      static_cast<Presenter &>(*Page).conclude(End);
    Watch.end();
    Out.File->commit(S.Diags);
  }
}

ExitCode Driver::exitCode() const {
  if (S.Diags.numErrors())
    return ExitCode::BadInput;
  if (Worst == Verdict::Fail)
    return ExitCode::VerdictFailed;
  if (S.Diags.reachedLimit() || Worst == Verdict::Unknown)
    return ExitCode::LimitReached;
  return ExitCode::Done;
}

ExitCode Driver::run() {
  bool Whole = prepare();
  if (Whole) {
    if (Job.SplitInputFile) {
      std::vector<Input> Files = Inputs;
      for (const Input &Piece : splitInput(Inputs.front())) {
        Files.front() = Piece;
        Whole &= runOn(Files);
      }
    } else {
      Whole = runOn(Inputs);
    }
    if (Whole)
      commitOutputs(Outputs, S.Diags);
  }
  writeReports(!Whole);
  Outputs.clear();
  if (Job.VerifyDiagnostics) {
    std::vector<Source> Files;
    for (const Input &In : llvm::concat<Input>(Inputs, BaselineInputs))
      Files.push_back(In.File);
    S.Diags.verify(Files);
  }
  S.Diags.flush(llvm::errs());
  Watch.print(llvm::errs());
  return exitCode();
}

ExitCode wright::run(const Invocation &Job, const Registry &Known) {
  progress::Display Line;
  return Driver(Job, Known).run();
}
