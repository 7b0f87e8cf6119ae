// An explicit labelled graph: a process table, an FSM or an explored LTS.

#ifndef WRIGHT_IR_AUTOMATON_H
#define WRIGHT_IR_AUTOMATON_H

#include "wright/Support/Graph.h"
#include "wright/Support/Source.h"
#include "wright/Support/StringTable.h"

namespace wright {

struct Picture;

/// Plain numbers, since the engine packs, hashes and sorts them in bulk.
using StateId = uint32_t;
using LabelId = uint32_t;

/// Every label table starts with the internal step and with success.
inline constexpr LabelId Tau = 0;
inline constexpr LabelId Tick = 1;
inline constexpr LabelId FirstEvent = 2;

struct LabelTable : StringTable {
  LabelTable() : StringTable({"tau", "TICK"}) {}
};

struct Arc {
  LabelId Label;
  StateId Target;

  auto operator<=>(const Arc &) const = default;
};

enum class Direction : uint8_t { None, Input, Output };

/// What an arc does to the parallel branches of its process; see Network.
enum class Branching : uint8_t {
  None,
  /// An internal step that starts branches, and the one that waits for them.
  Fork,
  Join,
  /// A branch's own side of those.
  Start,
  Finish
};

/// What the source says about an arc, beyond its label.
struct ArcInfo {
  Loc Where = {};
  /// Numbers in Automaton::Texts; 0 is no text.
  uint32_t Guard = 0, Action = 0;
  Direction Flow = Direction::None;
  /// Whether the text marks the event as initiated, as in `_e`.
  bool Marked = false;
  /// Unless this is None, the label is no event.
  Branching Link = Branching::None;
};

struct StateInfo {
  std::string Name = {};
  Loc Where = {};
  /// Whether a run ends properly here. A Wright process ends with Tick instead.
  bool Final = false;
};

/// "event [guard] / action", with the parts that are not empty.
std::string spellArc(StringRef Event, StringRef Guard, StringRef Action);

struct Automaton {
  LabelTable Labels;
  StateId Initial = 0;
  /// The arcs of state S are Arcs[First[S]] up to Arcs[First[S + 1]].
  std::vector<uint32_t> First{0};
  std::vector<Arc> Arcs;

  /// Each is empty, or has an entry for every arc or state.
  std::vector<ArcInfo> ArcInfos;
  std::vector<StateInfo> StateInfos;
  StringTable Texts{""};

  uint32_t numStates() const { return static_cast<uint32_t>(First.size() - 1); }
  size_t numArcs() const { return Arcs.size(); }
  ArrayRef<Arc> arcs(StateId S) const {
    return {Arcs.data() + First[S], Arcs.data() + First[S + 1]};
  }
  uint32_t indexOf(const Arc &A) const {
    return static_cast<uint32_t>(&A - Arcs.data());
  }
  /// The state that an arc leaves. O(log states).
  StateId sourceOf(uint32_t ArcIndex) const;
  ArcInfo info(uint32_t ArcIndex) const {
    return ArcInfos.empty() ? ArcInfo() : ArcInfos[ArcIndex];
  }
  bool isFinal(StateId S) const {
    return !StateInfos.empty() && StateInfos[S].Final;
  }
  /// The state's name, or "s" and its number.
  std::string stateName(StateId S) const;
  /// Where the state stands in the source, if that is known.
  Loc stateLoc(StateId S) const {
    return StateInfos.empty() ? Loc() : StateInfos[S].Where;
  }
  bool offers(StateId S, LabelId Label) const {
    return llvm::any_of(arcs(S), [&](Arc A) { return A.Label == Label; });
  }
  /// "event [guard] / action", with the parts that the arc has.
  std::string describeArc(uint32_t ArcIndex) const;
  /// The same without the blanks around operators, for comparing two versions.
  std::string keyOfArc(uint32_t ArcIndex) const;

  /// Ends the next state: it gets the arcs appended since the last call.
  void endState() { First.push_back(static_cast<uint32_t>(Arcs.size())); }
  /// For arcs appended in any order: groups Arcs and ArcInfos by \p Sources,
  /// one for each arc, keeping their order within a state.
  void groupArcs(uint32_t NumStates, ArrayRef<StateId> Sources);

  /// A copy in which \p More appends further arcs to each state, and which has
  /// \p NewStates more states.
  Automaton extended(function_ref<void(StateId, std::vector<Arc> &)> More,
                     uint32_t NewStates = 0) const;
  /// A copy in which each final state ends with a Tick instead.
  Automaton withTicks() const;

  /// The graph without its labels. Edge order is arc order.
  Digraph shape() const;
  std::string verify() const;
  /// One indented line for each state of note and each arc.
  void print(raw_ostream &OS) const;
  /// Node N is state N, and edge N is arc N.
  void draw(Picture &Out) const;
};

} // namespace wright

#endif
