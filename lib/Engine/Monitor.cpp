// Steps many monitors by masks that are worked out once for each Sync.

#include "Engine/Monitor.h"

#include <bit>
#include <map>

using namespace wright;

Monitor Monitor::ofTrace(ArrayRef<LabelId> Events,
                         ArrayRef<std::pair<uint32_t, LabelId>> Seen) {
  Monitor Goal;
  Goal.IsTrivial = Events.empty();
  for (StateId From = Start; const LabelId &Event : Events) {
    StateId To = &Event == &Events.back() ? Matched : Goal.addState();
    for (auto [Sync, Label] : Seen)
      Goal.add(From, Sync, Label == Event ? To : NoIndex);
    From = To;
  }
  Goal.finish();
  return Goal;
}

void Monitor::finish() {
  // A search counts on no arc leading back to the start, so those get a copy of
  // it.
  StateId Copy = States.size();
  bool Returns = false;
  for (std::vector<Arc> &Arcs : llvm::drop_begin(States)) {
    for (Arc &A : Arcs) {
      Returns |= A.Target == Start;
      A.Target = A.Target == Start ? Copy : A.Target;
    }
  }
  if (Returns) {
    States.push_back(States[Start]);
    for (Arc &A : States.back())
      A.Target = A.Target == Start ? Copy : A.Target;
  }
  for (std::vector<Arc> &Arcs : States) {
    std::sort(Arcs.begin(), Arcs.end());
    Arcs.erase(llvm::unique(Arcs), Arcs.end());
  }
}

ArrayRef<Arc> Monitor::arcs(StateId From, uint32_t Sync) const {
  ArrayRef<Arc> All = States[From];
  auto [Begin, End] =
      std::equal_range(All.begin(), All.end(), Arc{Sync, 0},
                       [](Arc A, Arc B) { return A.Label < B.Label; });
  return {Begin, End};
}

std::vector<uint32_t> Monitor::findMatch(ArrayRef<uint32_t> Run) const {
  // For each state that is reached, the steps of one way to it.
  std::map<StateId, std::vector<uint32_t>> Ways{{Start, {}}};
  for (auto [I, Sync] : llvm::enumerate(Run)) {
    auto Watches = [&, Sync = Sync](const auto &Way) {
      return !arcs(Way.first, Sync).empty();
    };
    if (llvm::none_of(Ways, Watches))
      continue;
    for (const auto &Way : std::exchange(Ways, {})) {
      if (!Watches(Way))
        Ways.insert(Way);
      for (const Arc &A : arcs(Way.first, Sync)) {
        if (A.Target == Way.first)
          Ways.insert(Way);
        else if (A.Target == Start)
          Ways[Start] = {};
        else if (A.Target != NoIndex)
          (Ways[A.Target] = Way.second).push_back(I);
      }
    }
    if (Ways.contains(Matched))
      return Ways[Matched];
  }
  return {};
}

MonitorSet::MonitorSet(ArrayRef<const Monitor *> Monitors, size_t NumSyncs)
    : Effects(NumSyncs + 1), NumStarts((Monitors.size() + 63) / 64),
      Start(NumStarts, UINT64_MAX) {
  std::vector<uint32_t> Others{2 * 64 * NumStarts};
  for (const Monitor *M : Monitors) {
    Trivial.push_back(M->IsTrivial);
    Others.push_back(Others.back() + M->States.size() - 2);
  }
  auto Add = [&](uint32_t Index, StateId From) {
    auto BitOf = [&](StateId S) {
      return S < 2 ? S * 64 * NumStarts + Index : Others[Index] + S - 2;
    };
    const std::vector<Arc> &Arcs = Monitors[Index]->States[From];
    const uint32_t Word = BitOf(From) / 64;
    const uint64_t Bit = uint64_t(1) << BitOf(From) % 64;
    for (bool Stays = false; const Arc &A : Arcs) {
      Effect &Own = Effects[A.Label];
      Stays |= A.Target == From;
      if (A.Target != From && A.Target != NoIndex) {
        const uint32_t To = BitOf(A.Target) / 64,
                       Turn = (BitOf(A.Target) - BitOf(From)) % 64;
        if (Own.Moves.empty() || Own.Moves.back().From != Word ||
            Own.Moves.back().To != To || Own.Moves.back().Turn != Turn)
          Own.Moves.push_back({Word, To, Turn, 0});
        Own.Moves.back().Bits |= Bit;
      }
      bool IsLast = &A == &Arcs.back() || (&A + 1)->Label != A.Label;
      if (!IsLast || std::exchange(Stays, false))
        continue;
      if (Own.Leaves.empty() || Own.Leaves.back().first != Word)
        Own.Leaves.emplace_back(Word, 0);
      Own.Leaves.back().second |= Bit;
    }
  };
  for (uint32_t Index = 0; Index < Monitors.size(); ++Index)
    Add(Index, Monitor::Start);
  for (uint32_t Index = 0; Index < Monitors.size(); ++Index)
    for (StateId From = 2; From < Monitors[Index]->States.size(); ++From)
      Add(Index, From);
  Start.resize(Others.back() / 64 + 1);
  Now = Start;
  IsTouched.resize(Now.size());
  Done = Trivial;
}

void MonitorSet::advance(ArrayRef<uint32_t> Syncs) {
  Entered.clear();
  for (uint32_t Sync : Syncs)
    for (const Effect::Move &M : Effects[Sync].Moves)
      if (uint64_t Bits = Now[M.From] & M.Bits)
        Entered.emplace_back(M.To, std::rotl(Bits, int(M.Turn)));
  // A state ends only if it does whichever Sync the step is.
  for (auto [Word, Ended] : Effects[Syncs.front()].Leaves) {
    if (!(Now[Word] & Ended))
      continue;
    for (uint32_t Sync : Syncs.drop_front()) {
      const Words &Its = Effects[Sync].Leaves;
      auto Same = llvm::lower_bound(Its, Words::value_type(Word, 0));
      Ended &= Same != Its.end() && Same->first == Word ? Same->second : 0;
    }
    write(Word, Now[Word] & ~Ended);
  }
  for (auto [Word, Bits] : Entered)
    write(Word, Now[Word] | Bits);
}

void MonitorSet::takePosition(Position &Into) {
  Into.clear();
  for (uint32_t Word : Touched) {
    for (uint64_t &Bits = Now[Word]; Bits && Word / NumStarts == 1;
         Bits &= Bits - 1)
      Done.set(64 * (Word - NumStarts) + std::countr_zero(Bits));
    if (Now[Word] != Start[Word])
      Into.emplace_back(Word, Now[Word] ^ Start[Word]);
    Now[Word] = Start[Word];
    IsTouched.reset(Word);
  }
  Touched.clear();
}

void MonitorSet::step(Position &Run, ArrayRef<uint32_t> Syncs) {
  // After a step that is none, no match that was begun goes on.
  for (auto [Word, Bits] : Run)
    write(Word, Start[Word] ^ (Syncs.empty() ? Bits & Start[Word] : Bits));
  if (!Syncs.empty())
    advance(Syncs);
  takePosition(Run);
}

void MonitorSet::follow(ArrayRef<uint32_t> Run) {
  for (uint32_t Sync : Run)
    advance(Sync);
  Position End;
  takePosition(End);
}
