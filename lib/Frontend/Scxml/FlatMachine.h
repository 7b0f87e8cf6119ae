// Recovers an FSM from the SCXML that -emit=scxml writes.

#ifndef WRIGHT_LIB_FRONTEND_SCXML_FLATMACHINE_H
#define WRIGHT_LIB_FRONTEND_SCXML_FLATMACHINE_H

#include "Frontend/Xml.h"
#include "wright/IR/Fsm.h"
#include "wright/IR/Statechart.h"

namespace wright::scxml {

/// One of our attributes, under whatever prefix.
std::optional<StringRef> findOurs(const xml::Tag &Tag, StringRef Name);

/// Collects our own attributes while the file is read as a statechart. It is
/// told of each state and transition in turn.
class FlatMachine {
public:
  explicit FlatMachine(const xml::Tag &Root);

  void addState(const xml::Tag &State, bool IsFinal);
  void addTransition(const xml::Tag &Transition);
  /// Null if an edit has made \p Chart more than a flat machine.
  std::unique_ptr<Fsm> build(const Statechart &Chart);

private:
  std::unique_ptr<Fsm> Result;
  Automaton Graph;
  StringTable Atoms;
  std::vector<Digraph::Edge> Active;
  /// For each transition, its original label or NoIndex.
  std::vector<LabelId> Labels;
  std::vector<ArcInfo> Infos;
  /// For each transition, whether it only hides an event from shorter ones.
  std::vector<bool> Blocks;
};

} // namespace wright::scxml

#endif
