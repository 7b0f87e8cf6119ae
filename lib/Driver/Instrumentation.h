// -print-after, -time-passes and -stats.

#ifndef WRIGHT_LIB_DRIVER_INSTRUMENTATION_H
#define WRIGHT_LIB_DRIVER_INSTRUMENTATION_H

#include "Driver/Driver.h"
#include "wright/Pass/PassManager.h"

namespace wright {

class Instrumentation final : public PassObserver {
public:
  Instrumentation(const Invocation &Job, Diagnostics &Diags)
      : Job(Job), Diags(Diags) {}

  void begin(StringRef Activity) override;
  void end() override;
  void afterPass(StringRef Pass, ArrayRef<Unit *> Touched) override;
  void count(StringRef Pass, StringRef Name, uint64_t Amount) override;

  /// Prints the times and counters that were asked for.
  void print(raw_ostream &OS) const;
  /// The diagnostics that were printed as stages ended.
  const std::vector<Diagnostic> &printed() const { return Printed; }

private:
  /// Charges the time since the last call to the innermost activity.
  void lap();

  const Invocation &Job;
  Diagnostics &Diags;
  std::vector<Diagnostic> Printed;
  std::vector<std::pair<std::string, double>> Seconds;
  std::vector<size_t> Running;
  double LastLap = 0;
  std::map<std::string, uint64_t> Counters;
};

} // namespace wright

#endif
