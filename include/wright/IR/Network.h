// Parts that run in parallel, and the events in which they meet.

#ifndef WRIGHT_IR_NETWORK_H
#define WRIGHT_IR_NETWORK_H

#include "wright/IR/Automaton.h"

namespace wright {

/// A part takes its Tau arcs alone, its Tick arcs together with all other
/// parts, and any other arc only as a party to a Sync.
///
/// Each branch of a parallel composition is a part too. It is idle until a step
/// of the part that holds it starts it, and after a `;` all branches finish in
/// one internal step. Those steps are Syncs like any other.
struct Network {
  struct Part {
    std::string Name;
    std::shared_ptr<const Automaton> Table;
    Loc Where = {};
    /// The instance of the configuration that it belongs to, if any.
    uint32_t Owner = NoIndex;
    /// For a branch, the earlier part that starts it.
    uint32_t Parent = NoIndex;
    /// The states in which it has nothing to initiate. Null if it never does.
    std::shared_ptr<const llvm::BitVector> Quiet = nullptr;
  };
  struct Party {
    uint32_t Part;
    /// A label of the part's table.
    LabelId Label;
  };
  /// One way for an event to happen: each party takes an arc with its label.
  /// The parties are distinct parts. An event may have several Syncs, and that
  /// of a fork or join is Tau.
  struct Sync {
    LabelId Event;
    SmallVector<Party, 2> Parties;
  };

  std::vector<Part> Parts;
  std::vector<Sync> Syncs;
  LabelTable Events;
  /// The events that show as Tau. It has a bit for each of Events.
  llvm::BitVector Hidden;

  /// One part, whose labels are the events.
  static Network of(std::shared_ptr<const Automaton> Table,
                    StringRef Name = "");

  LabelId visibleLabel(const Sync &S) const {
    return Hidden[S.Event] ? Tau : S.Event;
  }
  bool isSilent(const Sync &S) const { return visibleLabel(S) == Tau; }
  /// The event of a Sync, where the number after the last stands for the Tick.
  LabelId eventOf(uint32_t Sync) const {
    return Sync < Syncs.size() ? Syncs[Sync].Event : Tick;
  }
  /// For each event, the numbers of its Syncs, in the sense of eventOf().
  Digraph syncsByEvent() const;
  /// For each part, the Syncs that it is a party to.
  Digraph syncsByPart() const;
  /// Visits each arc of each part that has an event, with that event's name.
  void forEachUse(function_ref<void(StringRef, const ArcInfo &)> Visit) const;
  std::string verify() const;
};

} // namespace wright

#endif
