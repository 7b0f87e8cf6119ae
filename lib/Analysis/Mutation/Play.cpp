// A test steers the system, so the mutant takes the test's way for as long as
// it can. Until then it fails only where it has no other choice. Once it has
// left that way nothing steers it, and whatever it may do wrong counts.
//
// An answer about a position holds until one of the pieces that it was read
// from moves. So most events of a long test only copy the model's moves.

#include "Analysis/Mutation/Play.h"

#include <queue>

using namespace wright;

Recording::Recording(const Observed &Model, std::vector<LabelId> Script) {
  std::vector<StateId> Nodes(Model.Pieces.size());
  FirstMove.reserve(Script.size() + 1);
  FirstMove.push_back(0);
  for (LabelId Event : Script) {
    if (Model.Parties[Event].empty())
      return;
    for (uint32_t Index : Model.Parties[Event]) {
      Nodes[Index] = Model.Pieces[Index].after(Nodes[Index], Event);
      if (Nodes[Index] == NoIndex)
        return;
      Moves.push_back({Index, Nodes[Index]});
    }
    FirstMove.push_back(Moves.size());
  }
  Events = std::move(Script);
}

void Player::forget(const Trial::Position &At) {
  Read.reset();
  for (size_t I = Read.size(); I < At.size(); I += 2)
    Read.set(At[I]);
}

bool Player::ask(Question &Own, const Trial::Position &At) {
  const uint32_t Number =
      Own.IsCostly ? Own.Met.intern(Both.pack(At)) : NoIndex;
  if (Number < Own.Reads.size()) {
    Read |= Own.Reads[Number];
    return Own.Reads[Number].empty();
  }
  const uint64_t Before = Both.Looks;
  const bool Answer = Both.ask(Own.Ask, At, Read);
  if (Own.IsCostly)
    Own.Reads.push_back(Answer ? llvm::BitVector() : Read);
  Own.IsCostly = Both.Looks - Before > ManyLooks;
  return Answer;
}

bool Player::fails(const Recording &Test) {
  Trial::Position At = Both.start();
  uint32_t Done = 0;
  return !Test.events().empty() && failsFrom(At, Test, Done);
}

bool Player::failsFrom(Trial::Position &At, const Recording &Test,
                       uint32_t &Done, function_ref<bool(StateId)> IsSafe) {
  const ArrayRef<LabelId> Events = Test.events();
  enum : uint8_t { Nothing, NotForced, NotMute } Known = Nothing;
  for (;; ++Done) {
    if (Known == Nothing) {
      forget(At);
      Known = Both.looksAlike(At) ? NotMute : NotForced;
      if (Known == NotForced && ask(IsForced, At))
        return true;
    }
    const bool IsOver = Done == Events.size();
    if (Known == NotForced &&
        (IsOver || Both.Model.Flow[Events[Done]] != Direction::Output)) {
      Known = NotMute;
      if (ask(IsMute, At))
        return true;
    }
    if (IsOver)
      return false;
    const ArrayRef<Recording::Move> Moves = Test.moves(Done, Done + 1);
    const bool Matters = llvm::any_of(
        Moves, [&](Recording::Move M) { return Read.test(M.Piece); });
    if (Matters)
      Known = Nothing;
    if (!Matters || !Both.meetsAstray(At, Events[Done])) {
      for (auto [Index, To] : Moves)
        At[Index] = To;
    } else if (!Both.step(At, Events[Done])) {
      return failsOffCourse(
          At, Events.drop_front(std::exchange(Done, Events.size())));
    } else if (IsSafe && Both.hasRejoined(At) && IsSafe(At.back())) {
      ++Done;
      return false;
    }
  }
}

namespace {
/// The outputs that a test still waits for. Each that cannot come is set aside
/// until the piece that holds it up has moved.
class Awaited {
public:
  Awaited(const Observed &Model, ArrayRef<LabelId> Events)
      : Model(Model), Events(Events) {}

  /// The place of the first that is not set aside, or NoIndex.
  uint32_t next() {
    while (Ready.empty() && Later.size() < Events.size()) {
      const uint32_t Place = Later.size();
      Later.push_back(NoIndex);
      if (Model.Flow[Events[Place]] != Direction::Output)
        continue;
      if (auto [Entry, IsNew] = Last.try_emplace(Events[Place], Place); IsNew)
        Ready.push(Place);
      else
        Later[std::exchange(Entry->second, Place)] = Place;
    }
    return Ready.empty() ? NoIndex : Ready.top();
  }
  /// These two are about what next() gave.
  void setAside(uint32_t Piece) {
    HeldBy[Piece].push_back(Ready.top());
    Ready.pop();
  }
  void take() {
    const uint32_t Place = Ready.top();
    Ready.pop();
    if (Later[Place] == NoIndex)
      Last.erase(Events[Place]);
    else
      Ready.push(Later[Place]);
  }
  void noteMove(uint32_t Piece) {
    if (auto Found = HeldBy.find(Piece); Found != HeldBy.end())
      while (!Found->second.empty())
        Ready.push(Found->second.pop_back_val());
  }

private:
  const Observed &Model;
  ArrayRef<LabelId> Events;
  /// For each place that has been looked at, the next one with its event.
  std::vector<uint32_t> Later;
  /// For each event that is waited for, its last such place.
  llvm::DenseMap<LabelId, uint32_t> Last;
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> Ready;
  llvm::DenseMap<uint32_t, SmallVector<uint32_t, 2>> HeldBy;
};
} // namespace

/// The test waits for its outputs in any order, and sends when none comes.
bool Player::failsOffCourse(Trial::Position &At, ArrayRef<LabelId> Rest) {
  if (!Both.looksAlike(At) && Both.isMute(At))
    return true;
  Awaited Outputs(Both.Model, Rest);
  llvm::BitVector IsDone(Rest.size());
  for (bool IsKnown = false;;) {
    if (!IsKnown) {
      forget(At);
      if (Both.ask(&Trial::mayFail, At, Read))
        return true;
    }
    uint32_t Place = Outputs.next();
    for (; Place != NoIndex; Place = Outputs.next()) {
      const uint32_t Blocker = Both.findBlocker(At, Rest[Place]);
      if (Blocker == NoIndex)
        break;
      Outputs.setAside(Blocker);
    }
    if (Place != NoIndex)
      Outputs.take();
    else
      Place = IsDone.find_first_unset();
    if (Place == NoIndex || !Both.step(At, Rest[Place]))
      return false;
    IsDone.set(Place);
    IsKnown = true;
    for (uint32_t Index : Both.Model.Parties[Rest[Place]]) {
      Outputs.noteMove(Index);
      IsKnown &= !Read.test(Index);
    }
  }
}
