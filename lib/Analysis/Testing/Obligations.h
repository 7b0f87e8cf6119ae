// What the coverage criteria ask of a test suite.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_OBLIGATIONS_H
#define WRIGHT_LIB_ANALYSIS_TESTING_OBLIGATIONS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Monitor.h"
#include "wright/IR/Architecture.h"
#include "wright/IR/Lts.h"
#include "wright/Pass/Pass.h"

namespace wright {

/// docs/test-generation.md defines each.
enum class Criterion : uint8_t {
  Transfer,
  Sequencing,
  Attachment,
  Direct,
  Indirect,
  Connected,
  BPath,
  CPath,
  IPath,
  Possibly,
  Transitions,
  /// Its obligations are no monitors; see Analysis/Mutation.
  Faults,
  /// The rest are only for machines.
  States,
  Guards,
  Boundaries,
  Refusals,
  Scenarios,
  Requirements
};
/// In the order of the enumerators.
std::vector<StringRef> criterionNames();

struct Obligation {
  Criterion Kind;
  std::string Name;
  Loc Where;
  /// Over the Syncs of the model's network.
  Monitor Pattern;
  /// For a transition, its arc as a FlatNetwork numbers it.
  uint32_t Arc = NoIndex;
};

/// What a test shows by covering it, in words.
std::string purposeOf(const Obligation &O);

/// What matches a run in which a part takes an arc, and shows that it did.
Monitor monitorFor(const FlatNetwork &Flat, uint32_t Arc);
/// For each state of \p Table, where it stands: "in Wait", "after P.call".
std::vector<std::string> describeStates(const Automaton &Table);

struct Obligations {
  std::vector<Obligation> All;
  /// The criteria that have more obligations than the limit allowed.
  std::vector<Criterion> CutShort;
};

inline constexpr uint64_t DefaultObligationLimit = 100'000;

/// The obligations of \p Criteria, or of the default ones if that is empty,
/// with at most \p Limit for a criterion whose number can be exponential.
/// Nothing after a reported limit.
std::optional<Obligations>
findObligations(const Lts &Model, ArrayRef<Criterion> Criteria,
                PassContext &Ctx, uint64_t Limit = DefaultObligationLimit);

} // namespace wright

#endif
