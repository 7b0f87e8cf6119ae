// Runs one small variant of a statechart after another.

#ifndef WRIGHT_LIB_CHART_EDITOR_H
#define WRIGHT_LIB_CHART_EDITOR_H

#include "Chart/Chart.h"

namespace wright {

/// A copy of a chart with its machine, which edits change in place. Most edits
/// cost nothing for the rest of the chart. Each name keeps its role.
class ChartEditor {
public:
  using TransitionId = Id<Statechart::Transition>;

  /// \p Chart must have no submachines. \p Diags must outlive it.
  ChartEditor(const Statechart &Chart, Diagnostics &Diags, const Mapping *Map);
  ChartEditor(const ChartEditor &) = delete;

  /// Its last transition may have no source, and is then none.
  const Statechart &chart() const { return Copy; }
  /// All but its source and triggers may be changed.
  Statechart::Transition &edit(TransitionId Id);
  /// Its actions may be replaced by others.
  Statechart::Vertex &edit(Statechart::VertexId V);
  /// One at a time, and only for triggers that the chart has.
  void add(Statechart::Transition New);
  /// Gives a transition a timer of its own.
  void setDelay(TransitionId Id, int64_t Milliseconds);

  /// The machine with the edits. Its spaces must be gone before undo().
  const StateMachine &commit();
  void undo();

private:
  TransitionId spare() const {
    return TransitionId(Copy.Transitions.size() - 1);
  }

  Statechart Copy;
  const Mapping *Map;
  std::shared_ptr<const StateMachine> Machine;
  /// As they were before the edits.
  std::vector<std::pair<TransitionId, Statechart::Transition>> Transitions;
  std::vector<std::pair<Statechart::VertexId, Statechart::Vertex>> Vertices;
  /// Whether the edits need the whole chart to be indexed again.
  bool AreWide = false;
};

} // namespace wright

#endif
