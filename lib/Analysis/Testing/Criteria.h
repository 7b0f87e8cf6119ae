// Turns each criterion's obligations into monitors.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_CRITERIA_H
#define WRIGHT_LIB_ANALYSIS_TESTING_CRITERIA_H

#include "SyncIndex.h"

#include "Analysis/Testing/Obligations.h"

namespace wright {

class CriteriaBuilder {
public:
  CriteriaBuilder(const Lts &Model, const Icg &Graph, PassContext &Ctx,
                  uint64_t Limit)
      : A(*Model.System), Net(*Model.Net), Graph(Graph), Ctx(Ctx),
        Syncs(A, *Model.Net, *Ctx.get<Causes>(A)), Limit(Limit) {}

  /// Returns false after a reported limit.
  bool add(Criterion Kind);
  /// Adds the properties that ask for a run. Returns false after an error.
  bool addPossibly(const Network &Whole);
  Obligations Result;

private:
  // Obligations.cpp: the criteria on one element or attachment.
  /// Returns false, and notes that, once the criterion has too many.
  bool emit(Criterion Kind, std::string Name, Loc Where, Monitor Pattern);
  /// The events that end the wait for \p R's second event, if they are not it.
  const SharedSyncs &interruptions(InstanceId I, const Relation &R);
  void addRelations(Criterion Kind, Relation::Form Form);
  void addAttachments();

  // Chains.cpp: the criteria that follow transfers from element to element.
  class Chains;
  void addChains(Criterion Kind);

  // PathCriteria.cpp: the paths of the Behavior Graph.
  class Crossings;
  void addBPaths(const BehaviorGraph &BG);
  void addCrossings(Criterion Kind, const BehaviorGraph &BG);

  // Transitions.cpp: the arcs of each part.
  void addTransitions();

  const Architecture &A;
  const Network &Net;
  const Icg &Graph;
  PassContext &Ctx;
  SyncIndex Syncs;
  uint64_t Limit, Count = 0;
  /// By instance, and the port or role of a transfer's second event.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, SharedSyncs> Interruptions;
};

} // namespace wright

#endif
