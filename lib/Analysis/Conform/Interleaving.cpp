// Depth-first search that remembers its dead ends. It never reconsiders an
// event that shares no part with what the other files hold at that instant.

#include "Interleaving.h"

#include <set>

using namespace wright;

namespace {
class Interleaver {
public:
  Interleaver(Follower &Player, ArrayRef<Queue> Queues)
      : Player(Player), Queues(Queues), Heads(Queues.size()) {}

  std::vector<uint32_t> run(Follower::Position At, LabelId Last,
                            Budget &Retreats) {
    std::vector<uint32_t> Best;
    for (bool GoesOn = true;;) {
      if (GoesOn && findOpen()) {
        if (Open.size() > 1 && !DeadEnds.empty() &&
            DeadEnds.contains(keyOf(At))) {
          GoesOn = false;
        } else if (Open.size() > 1) {
          Choices.push_back({At, Order.size(), 0});
          GoesOn = tryNext(At);
        } else {
          GoesOn = take(Open.front(), At);
        }
        continue;
      }
      if (GoesOn &&
          (Last == NoIndex || Player.probe(At, Last) == Follower::Taken))
        return Order;
      if (Order.size() > Best.size())
        Best = Order;
      if (Choices.empty() || !Retreats.spend())
        return Best;
      GoesOn = tryNext(At);
    }
  }

private:
  struct Choice {
    Follower::Position At;
    size_t Done, Tried;
  };

  ArrayRef<LabelId> left(uint32_t Q) const {
    return ArrayRef(Queues[Q].Events).drop_front(Heads[Q]);
  }

  /// Lists the queues of the earliest instant that is not used up.
  bool findOpen() {
    Open.clear();
    uint32_t Q = Order.empty() ? 0 : Order.back();
    while (Q > 0 && Queues[Q - 1].Instant == Queues[Q].Instant)
      --Q;
    for (; Q < Queues.size() &&
           (Open.empty() || Queues[Q].Instant == Queues[Open[0]].Instant);
         ++Q)
      if (!left(Q).empty() &&
          llvm::all_of(Queues[Q].After,
                       [&](uint32_t Before) { return left(Before).empty(); }))
        Open.push_back(Q);
    return !Open.empty();
  }

  bool take(uint32_t Q, Follower::Position &At) {
    LabelId Event = left(Q).front();
    if (Event == Alphabet::Unknown ||
        (Event != Alphabet::Skipped &&
         Player.step(At, Event) != Follower::Taken))
      return false;
    ++Heads[Q];
    Order.push_back(Q);
    return true;
  }

  bool isIndependent(uint32_t Q) const {
    auto Matters = [](LabelId E) {
      return E != Alphabet::Skipped && E != Alphabet::Unknown;
    };
    LabelId Own = left(Q).front();
    // Queues that are not open yet may come before it too.
    for (uint32_t Other = Open.front();
         Matters(Own) && Other < Queues.size() &&
         Queues[Other].Instant == Queues[Q].Instant;
         ++Other)
      if (Other != Q && llvm::any_of(left(Other), [&](LabelId E) {
            return Matters(E) && Player.mayInterfere(Own, E);
          }))
        return false;
    return true;
  }

  /// Goes back to the last choice, and takes its next option if it has one.
  bool tryNext(Follower::Position &At) {
    Choice &C = Choices.back();
    bool WasTaken = Order.size() > C.Done;
    for (; Order.size() > C.Done; Order.pop_back())
      --Heads[Order.back()];
    if (WasTaken) {
      At = C.At;
      findOpen();
      if (isIndependent(Open[C.Tried - 1]))
        C.Tried = Open.size();
    }
    while (C.Tried < Open.size())
      if (take(Open[C.Tried++], At))
        return true;
    DeadEnds.insert(keyOf(At));
    Choices.pop_back();
    return false;
  }

  std::vector<uint64_t> keyOf(const Follower::Position &At) const {
    std::vector<uint64_t> Key{Order.size()};
    for (uint32_t Q : Open)
      Key.push_back(uint64_t(Q) << 32 | Heads[Q]);
    llvm::append_range(Key, At.Nodes);
    for (const std::vector<uint64_t> &States : At.Possible)
      llvm::append_range(Key, States);
    return Key;
  }

  Follower &Player;
  ArrayRef<Queue> Queues;
  SmallVector<uint32_t> Heads, Open;
  std::vector<uint32_t> Order;
  std::vector<Choice> Choices;
  std::set<std::vector<uint64_t>> DeadEnds;
};
} // namespace

std::vector<uint32_t> wright::interleave(Follower &Player,
                                         const Follower::Position &Start,
                                         ArrayRef<Queue> Queues, LabelId Last,
                                         Budget &Retreats) {
  return Interleaver(Player, Queues).run(Start, Last, Retreats);
}
