// Derives test suites, for `cover`, `atc` and whoever needs more tests.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_DERIVE_H
#define WRIGHT_LIB_ANALYSIS_TESTING_DERIVE_H

#include "Analysis/Testing/Obligations.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Suite.h"

#include "llvm/ADT/DenseSet.h"

namespace wright {

struct CoverSettings {
  std::vector<Criterion> Criteria;
  uint64_t StateLimit = 1'000'000;
  uint64_t ObligationLimit = DefaultObligationLimit;
  /// If the user gave no StateLimit, a machine has lower ones.
  bool HasLimit = false;
};

struct CoverReport {
  enum Status : uint8_t { Covered, Infeasible, Unknown };
  struct Entry {
    Criterion Kind;
    std::string Name;
    Loc Where;
    Status State;
    /// The position in the suite of a test that covers it, or NoIndex.
    uint32_t Test = NoIndex;
    std::string Reason = {};
    /// For the report: the places that meet it in that test's script, or else
    /// among its events.
    Value::List Steps = {};
  };

  /// Stands for the obligations of a criterion past the first \p Limit.
  static Entry unlisted(Criterion Kind, uint64_t Limit);

  std::vector<Entry> Entries;
};

/// Adds to \p Into tests for the obligations that \p Given leaves open; each of
/// those is a run, as the Syncs that it takes. Each added test is the only one,
/// or the plainest, for some obligation.
/// \p Model must be a machine or a configuration's network. Its hidden events
/// are left out of the tests.
std::optional<CoverReport> deriveCover(const Lts &Model,
                                       const CoverSettings &Settings,
                                       ArrayRef<std::vector<uint32_t>> Given,
                                       Suite &Into, PassContext &Ctx);

/// Those that `cover` has for a machine by default.
std::vector<Criterion> machineCriteria(const Lts &Model, const Module &M);
/// The same as deriveCover() for a machine, but for faults and messages.
std::optional<CoverReport> deriveMachineCover(const Lts &Model,
                                              const CoverSettings &Settings,
                                              Suite &Into, PassContext &Ctx);

struct Observer;
/// Visits each `possibly` among the properties of \p Of, whose behaviour is
/// \p Model, with its name. Returns false after an error.
bool forEachPossibly(
    const Lts &Model, const Unit &Of, PassContext &Ctx,
    function_ref<void(std::string, Loc, const Observer &)> Visit);

/// A test of the run that \p Syncs make, without its hidden events.
TestCase testOf(const Network &Net, ArrayRef<uint32_t> Syncs, Suite &In);

/// Names tests after the first two events in a row that no earlier one has.
class TestNamer {
public:
  explicit TestNamer(const Suite &Tests);
  std::string nameOf(const TestCase &Test);

private:
  const Suite &Tests;
  llvm::DenseSet<std::pair<LabelId, LabelId>> Seen;
  llvm::StringMap<unsigned> Uses;
};

/// As explicitGraph(), but for a network that has too many states to tour, it
/// says so within a moment and points to `cover`.
const Automaton *listForTours(Lts &Model, Session &S);

enum class TourGoal : uint8_t { Transitions, States, Pairs, Paths };
/// In the order of the enumerators.
std::vector<StringRef> tourGoalNames();

struct TourSettings {
  TourGoal Goal = TourGoal::Transitions;
  /// 0 for no bound.
  unsigned MaxLength = 50;
  /// On the steps of the whole suite, and on the pairs of transitions.
  uint64_t StepLimit = 100'000'000;
  /// On one search in a machine with data.
  uint64_t StateLimit = 200'000;
};

/// A state or transition of a machine with data that no test passes.
struct Untested {
  uint32_t Item;
  CoverReport::Status State;
  std::string Reason;
};

/// Adds to \p Into tests for what its own leave open. Nothing after reporting a
/// limit.
std::optional<std::vector<Untested>>
deriveTours(Lts &Model, const TourSettings &Settings, Suite &Into, Session &S);

/// Makes \p Derived the module's suite, unless a later pass will judge one that
/// the user gave.
void keepSuite(std::unique_ptr<Suite> Derived, PassContext &Ctx);

} // namespace wright

#endif
