#include "Instrumentation.h"

#include "wright/Support/Budget.h"
#include "wright/Support/Progress.h"

using namespace wright;

void Instrumentation::lap() {
  double Now = secondsNow();
  if (!Running.empty())
    Seconds[Running.back()].second += Now - LastLap;
  LastLap = Now;
}

void Instrumentation::begin(StringRef Activity) {
  lap();
  auto Known = llvm::find_if(
      Seconds, [&](const auto &Entry) { return Entry.first == Activity; });
  Running.push_back(Known - Seconds.begin());
  if (Known == Seconds.end())
    Seconds.emplace_back(Activity.str(), 0);
  progress::setActivity(Activity);
}

void Instrumentation::end() {
  lap();
  Running.pop_back();
  progress::setActivity(Running.empty() ? "" : Seconds[Running.back()].first);
  if (!Running.empty() || Job.VerifyDiagnostics)
    return;
  llvm::append_range(Printed, Diagnostics(Diags).take());
  Diags.flush(llvm::errs());
}

void Instrumentation::afterPass(StringRef Pass, ArrayRef<Unit *> Touched) {
  if (!Job.PrintAfterAll && !llvm::is_contained(Job.PrintAfter, Pass))
    return;
  std::string Dump;
  llvm::raw_string_ostream OS(Dump);
  OS << "*** IR Dump After " << Pass << " ***\n";
  for (const Unit *U : Touched)
    U->print(OS);
  progress::makeWay([&] { llvm::errs() << Dump; });
}

void Instrumentation::count(StringRef Pass, StringRef Name, uint64_t Amount) {
  if (Job.Stats)
    Counters[fmt::format("{} - {}", Pass, Name)] += Amount;
}

void Instrumentation::print(raw_ostream &OS) const {
  if (Job.TimePasses) {
    double Total = 0;
    OS << "=== Pass execution timing report (wall seconds) ===\n";
    for (const auto &[Activity, Time] : Seconds) {
      OS << fmt::format("{:10.4f}  {}\n", Time, Activity);
      Total += Time;
    }
    OS << fmt::format("{:10.4f}  Total\n", Total);
  }
  if (Job.Stats) {
    OS << "=== Statistics ===\n";
    for (const auto &[Name, Count] : Counters)
      OS << fmt::format("{:10}  {}\n", Count, Name);
  }
}
