// Faults that are seeded in a model, to see whether tests catch them.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_FAULTS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_FAULTS_H

#include "Analysis/Testing/Derive.h"

namespace wright {

inline constexpr uint64_t FaultStateLimit = 100'000;

struct Fault {
  /// One of a few fixed phrases, such as "dropped event".
  StringRef Kind;
  std::string Description;
  Loc Where;
};

/// The states that the search for one fault may meet. Each search that meets
/// them in vain halves that, down to a fiftieth.
class Patience {
public:
  explicit Patience(uint64_t Limit) : States(Limit), Least(Limit / 50 + 1) {}

  uint64_t states() const { return States; }
  /// Returns what that search was allowed.
  uint64_t spend() {
    return std::exchange(States, std::max(States / 2, Least));
  }

private:
  uint64_t States, Least;
};

/// A model with each of its faults, one at a time. Callers finish with one
/// fault before they ask about the next, so one mutant may be kept.
class Mutants {
public:
  struct Finding {
    enum Form : uint8_t {
      /// Test catches the fault.
      Found,
      /// No test can, since no observer can tell that it is one.
      Equivalent,
      /// It can show, but no test can make sure that it does.
      Elusive,
      /// The search reached its limit.
      Unknown
    };

    Form Kind;
    TestCase Test = {};
    /// Why it is equivalent, or unknown though no limit was reached.
    std::string Reason = {};
    /// The states at which its search stopped, if not at the limit.
    uint64_t Spent = 0;
  };

  virtual ~Mutants() = default;

  /// In the order of the source.
  virtual ArrayRef<Fault> faults() const = 0;
  /// The position of the first of \p Tests that fails on the fault, or NoIndex.
  /// The suite is the same in each call, but may have grown.
  virtual uint32_t judge(size_t Fault, const Suite &Tests) = 0;
  /// A test's events are labels of \p In, to which it is not added.
  virtual Finding findTest(size_t Fault, Suite &In) = 0;

  /// Whether a limit left some faults out.
  bool IsSample = false;
  /// Without this, findTest() may tell that there is a test and not make it.
  bool NeedsTests = true;
};

/// The faults of a configuration's parts, as seen through the module's mapping.
/// No search makes more than \p StateLimit states. Null after reporting a
/// limit.
std::unique_ptr<Mutants> seedNetwork(const Lts &Model, uint64_t StateLimit,
                                     PassContext &Ctx);

/// The same for a machine, which must have a chart.
std::unique_ptr<Mutants> seedChart(const StateMachine &Machine,
                                   uint64_t StateLimit, PassContext &Ctx);
/// Adds tests for those faults of a small machine that \p Into misses, and that
/// a brief search can catch.
void catchNearFaults(const StateMachine &Machine, Suite &Into,
                     PassContext &Ctx);
/// Whichever of those fits \p Model. Null after an error or a limit.
std::unique_ptr<Mutants> seedFaults(const Lts &Model, uint64_t StateLimit,
                                    PassContext &Ctx);

/// Adds to \p Into a test for each fault that it misses, and gives an entry for
/// each fault. \p StateLimit is for messages.
std::vector<CoverReport::Entry> coverFaults(Mutants &Seeded, Suite &Into,
                                            uint64_t StateLimit);

} // namespace wright

#endif
