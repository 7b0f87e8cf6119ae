// One list of fields serves both to pack a snapshot and to unpack it.

#include "Snapshot.h"

using namespace wright;
using namespace wright::chart;

namespace {
struct WordWriter {
  std::vector<uint32_t> &Words;

  void word(uint32_t Word) { Words.push_back(Word); }
  template <typename List> void size(const List &Items) { word(Items.size()); }
  void wide(int64_t Number) {
    Words.insert(Words.end(), {uint32_t(Number), uint32_t(Number >> 32)});
  }
  void datum(Datum D) {
    word(D.kind());
    if (D.kind() != Datum::Undefined)
      wide(D.number());
  }
  void phase(Snapshot::Phase P) { word(P); }
};

struct WordReader {
  ArrayRef<uint32_t> Words;

  /// Missing words are zero.
  uint32_t next() {
    return Words.empty() ? 0 : std::exchange(Words, Words.drop_front()).front();
  }
  void word(uint32_t &Word) { Word = next(); }
  template <typename List> void size(List &Items) { Items.resize(next()); }
  void wide(int64_t &Number) {
    uint64_t Low = next();
    Number = int64_t(Low | uint64_t(next()) << 32);
  }
  void datum(Datum &D) {
    auto Kind = Datum::Form(next());
    int64_t Number = 0;
    if (Kind != Datum::Undefined)
      wide(Number);
    D = {Kind, Number};
  }
  void phase(Snapshot::Phase &P) { P = Snapshot::Phase(next()); }
};
} // namespace

template <typename State, typename Stream>
static void transferFields(State &C, Stream &IO) {
  auto TransferMessage = [&](auto &M) {
    IO.word(M.Event);
    IO.datum(M.Fields);
    IO.datum(M.Data);
  };
  IO.phase(C.Now);
  IO.size(C.Remembered);
  for (auto &[History, Inner] : C.Remembered) {
    IO.word(History);
    IO.word(Inner);
  }
  for (auto *Queue : {&C.Raised, &C.Posted, &C.Deferred}) {
    IO.size(*Queue);
    llvm::for_each(*Queue, TransferMessage);
  }
  IO.size(C.Values);
  for (auto &D : C.Values)
    IO.datum(D);
  IO.size(C.Timers);
  for (auto &T : C.Timers) {
    IO.wide(T.Left);
    TransferMessage(T.Sends);
    IO.datum(T.Id);
    IO.word(T.Origin);
  }
  for (auto *List : {&C.Fresh, &C.Spent, &C.Bound}) {
    IO.size(*List);
    for (auto &Word : *List)
      IO.word(Word);
  }
  TransferMessage(C.Current);
  IO.datum(C.Data);
  IO.datum(C.Given);
  IO.wide(C.Elapsing);
}

void Snapshot::pack(const Hierarchy &Tree, bool WithData,
                    std::vector<uint32_t> &Words) const {
  for (NodeId N : Active) {
    if (!Words.empty() && Tree.holds(Words.back(), N))
      Words.pop_back();
    Words.push_back(N);
  }
  if (!WithData && Remembered.empty() && !hasPendingEvents() &&
      Deferred.empty())
    return;
  Words.push_back(NoIndex);
  WordWriter Out{Words};
  transferFields(*this, Out);
}

void Snapshot::unpack(const Hierarchy &Tree, ArrayRef<uint32_t> Words) {
  Active.clear();
  for (NodeId Leaf : leavesOf(Words)) {
    size_t Known = Active.size();
    for (NodeId N = Leaf; N != NoIndex && (!Known || N > Active[Known - 1]);
         N = Tree.Nodes[N].Parent)
      Active.push_back(N);
    std::reverse(Active.begin() + static_cast<ptrdiff_t>(Known), Active.end());
  }
  WordReader In{
      Words.drop_front(std::min(Words.size(), leavesOf(Words).size() + 1))};
  bool IsBare = In.Words.empty();
  transferFields(*this, In);
  if (IsBare)
    Current = {};
}

std::string Snapshot::name(const Hierarchy &Tree) const {
  if (Now == Unstarted)
    return "(start)";
  std::string Name;
  for (auto [I, N] : llvm::enumerate(Active))
    if (I + 1 == Active.size() || !Tree.holds(N, Active[I + 1]))
      Name.append(Name.empty() ? "" : "+") += Tree.name(N);
  for (auto [History, State] : Remembered)
    Name.append("@") += Tree.name(State);
  for (const Message &M : llvm::concat<const Message>(Raised, Posted))
    if (M.Event != NoIndex)
      Name.append("!") += Tree.Events[M.Event];
  for (const Message &M : Deferred)
    Name.append("~") += Tree.Events[M.Event];
  return Name;
}
