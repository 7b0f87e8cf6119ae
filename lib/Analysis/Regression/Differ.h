// Lists the changes between two versions of one model.

#ifndef WRIGHT_LIB_ANALYSIS_REGRESSION_DIFFER_H
#define WRIGHT_LIB_ANALYSIS_REGRESSION_DIFFER_H

#include "Engine/Difference.h"
#include "Overlay.h"
#include "wright/IR/Architecture.h"
#include "wright/IR/Lts.h"
#include "wright/Pass/Pass.h"

#include <deque>

namespace wright {

class Differ {
public:
  enum Sort : uint8_t { Removed, Added, Changed };
  /// A row, and the node or edge of the overlay that it is about.
  struct Pending {
    Record Row;
    uint32_t Node = NoIndex, Edge = NoIndex;
  };
  /// The events of a run of the whole system, if one was found.
  struct SystemRun {
    std::optional<std::vector<std::string>> Events = {};
    /// Whether the search ended at its limit.
    bool IsCutShort = false;
  };
  /// Looks for a run in which a process of the old or the new version takes
  /// some labels of its graph.
  using Player = function_ref<SystemRun(bool IsNew, ArrayRef<LabelId>)>;

  explicit Differ(PassContext &Ctx);

  Pending &add(Sort How, StringRef Kind, StringRef Subject, Loc Where,
               Record More = {});
  /// Rows wait until the overlay is whole, since the first of them draws it.
  void flush();
  /// Without \p Play, the graphs are whole systems.
  void addChanges(StringRef Subject, const Automaton &Old, const Automaton &New,
                  Difference &Found, Player Play = nullptr);
  /// The cells for a trace, and how the versions then differ.
  static Record describeWitness(const std::vector<std::string> &Trace,
                                StringRef Outcome, bool IsOfSystem);
  /// A graph that lives as long as the overlay.
  const Automaton &keep(Automaton Graph) {
    return Kept.emplace_back(std::move(Graph));
  }

  PassContext &Ctx;
  std::optional<Overlay> Both;
  size_t NumChanges = 0;

private:
  Table Rows;
  std::vector<Pending> Waiting;
  std::deque<Automaton> Kept;
};

// Each returns false after reporting a limit.

/// Type by type and branch by branch, which never needs their state spaces.
bool compareArchitectures(const Architecture &Old, const Architecture &New,
                          Differ &Out);
/// State by state and transition by transition, as they are drawn.
bool compareCharts(const Lts &Old, const Lts &New, Differ &Out);

} // namespace wright

#endif
