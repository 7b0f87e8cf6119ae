// A position is stored by the pieces that have moved, so the idle parts of a
// wide system cost next to nothing.

#include "Analysis/Mutation/Hunt.h"

using namespace wright;

Hunt::Hunt(const Trial &Both, Manner How, ArrayRef<LabelId> Guide)
    : Both(Both), How(How), Guide(Guide), At(Both.start()) {
  add(At, NoIndex, 0, true);
  for (uint32_t Done = 0; Done < Guide.size();) {
    const LabelId Event = Guide[Done];
    const bool GoesOn = Both.step(At, Event);
    Done += GoesOn;
    if (!GoesOn || Done == Guide.size() || Both.touchesChange(Event))
      add(At, NoIndex, Done, true);
    if (!GoesOn)
      break;
  }
}

void Hunt::add(const Trial::Position &New, uint32_t Parent, LabelId Event,
               bool IsNext) {
  const uint32_t Node = Known.intern(Both.pack(New));
  if (Node < Links.size())
    return;
  Links.emplace_back(Parent, Event);
  IsNext ? Open.push_front(Node) : Open.push_back(Node);
}

bool Hunt::next(uint64_t &Left) {
  // Where pieces offer many events, few positions take long.
  constexpr uint64_t LooksPerState = 256;
  while (!Open.empty() && Left) {
    Both.unpack(Known[Current = Open.front()], At);
    Open.pop_front();
    const uint64_t Looks = Both.Looks;
    const bool Fails = Both.mayFail(At);
    const bool Strays = How == Stray && !Both.hasRejoined(At);
    std::vector<LabelId> Events =
        How == Full || Fails ? Both.allowed(At) : Both.needed(At);
    // Those nearest to the change come first.
    if (How >= Deep)
      std::reverse(Events.begin(), Events.end());
    const size_t Before = Links.size();
    for (LabelId Event : Events)
      if (Next = At; Both.step(Next, Event))
        add(Next, Current, Event,
            How >= Deep && !(Strays && Both.hasRejoined(Next)));
    Left -= std::min(Left,
                     std::max<uint64_t>(Links.size() - Before,
                                        (Both.Looks - Looks) / LooksPerState));
    if (Fails)
      return true;
  }
  return false;
}

/// In a short way, each step goes as far along the path as any can.
std::vector<LabelId> Hunt::way(bool Short) const {
  Short &= How >= Deep;
  std::vector<uint32_t> Path;
  for (uint32_t N = Current; N != NoIndex; N = Links[N].first)
    Path.push_back(N);
  llvm::DenseMap<ArrayRef<uint32_t>, size_t> Remaining;
  for (size_t I = 0; Short && I < Path.size(); ++I)
    Remaining[Known[Path[I]]] = I;
  std::vector<LabelId> Events = Guide.take_front(Links[Path.back()].second);
  Trial::Position From, To;
  for (size_t Left = Path.size() - 1; Left > 0;) {
    Both.unpack(Known[Path[Left--]], From);
    Events.push_back(Links[Path[Left]].second);
    if (!Short)
      continue;
    for (LabelId Event : Both.allowed(From))
      if (To = From; Both.step(To, Event))
        if (auto Later = Remaining.find(Both.pack(To));
            Later != Remaining.end() && Later->second < Left)
          std::tie(Left, Events.back()) = std::pair(Later->second, Event);
  }
  return Events;
}
