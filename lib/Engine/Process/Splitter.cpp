// Tables from run-time terms, with a part for each branch of a parallel
// composition. The cost is the sum of the branches' sizes, not their product.
//
// A part whose running process is a parallel composition waits, and the
// operands run in parts of their own. The arc that leads there starts them all,
// in the same step, and the arc past the `;` finishes them all. So the network
// has exactly the states and steps of the product.

#include "Semantics.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

#include <map>

using namespace wright;

class ProcessCompiler::Semantics::Splitter {
public:
  Splitter(Semantics &Rules, bool Split) : Rules(Rules), Split(Split) {}

  std::optional<Network> run(Node Start);

private:
  /// Branches, each with the state in which a step starts it.
  using Starts = std::vector<std::pair<uint32_t, StateId>>;
  using Parties = SmallVector<Network::Party, 2>;
  /// One way for some parts to do an event.
  struct Way {
    Parties Who;
    bool IsMarked;
  };
  /// By label of the semantics.
  using Ways = llvm::MapVector<LabelId, SmallVector<Way, 1>>;

  struct Branch {
    uint32_t Parent;
    /// The term that it first ran.
    Node First;
    Automaton Table = {};
    std::vector<Node> States = {};
    std::vector<StateId> Sources = {};
    /// The states in which it can end, and those in which it is started.
    std::vector<StateId> Ends = {};
    llvm::SmallSetVector<StateId, 2> Entries = {};
    /// For each group that it runs, the branches for its operands.
    llvm::MapVector<int64_t, std::vector<uint32_t>> Groups = {};
    /// The labels of arcs that start branches, and of its own side of those.
    std::map<std::pair<LabelId, Starts>, LabelId> Forks = {};
    std::map<std::pair<Branching, StateId>, LabelId> Links = {};
    Ways Own = {};
  };
  struct Place {
    uint32_t Part;
    StateId State;
  };
  struct Join {
    Network::Party Holder;
    int64_t Group;
    Starts Next;
  };

  StateId number(uint32_t Part, Node N);
  StateId idle(uint32_t Part) {
    return number(Part, Rules.make({Idle}, {}, 0));
  }
  StateId enter(uint32_t Part, Node N, Starts &Started);
  void addArc(Place From, LabelId Label, StateId To, ArcInfo Info);
  void addEnd(Place At, ArcInfo Info);
  void expand(Place At);
  bool resumeIfFinished(Place At);
  Network::Party link(uint32_t Part, Branching Kind, StateId To);
  void addJoin(const Join &J);
  Ways waysOf(uint32_t Part);
  bool canEndSilently(uint32_t Part, StateId From) const;
  bool passesSilently(uint32_t Part, StateId S) const;
  void checkGuarded(uint32_t Part);
  void nameParts();

  Semantics &Rules;
  bool Split;
  std::deque<Branch> Branches;
  llvm::DenseMap<std::pair<uint32_t, Node>, StateId> Numbers;
  std::deque<Place> Open;
  /// The states that wait for branches of which one cannot end yet.
  std::vector<Place> Blocked;
  std::vector<Join> Joins;

  Network Net;
};

StateId ProcessCompiler::Semantics::Splitter::number(uint32_t Part, Node N) {
  std::vector<Node> &States = Branches[Part].States;
  auto [Entry, IsNew] = Numbers.try_emplace({Part, N}, States.size());
  if (IsNew) {
    Open.push_back({Part, Entry->second});
    States.push_back(N);
    if (States.size() > MaxStates && !Rules.Failed)
      Rules.failTooLarge(N);
  }
  return Entry->second;
}

/// The state of \p Part in which it runs \p N.
StateId ProcessCompiler::Semantics::Splitter::enter(uint32_t Part, Node N,
                                                    Starts &Started) {
  auto [Head, Rest] = Rules.headOf(N);
  ArrayRef<int64_t> Words = Rules.Terms[Head];
  if (!Split || Words[0] != Parallel || !Rules.spend(Words.size()))
    return number(Part, N);
  for (auto [I, Operand] : llvm::enumerate(Words.drop_front(2))) {
    std::vector<uint32_t> &Own = Branches[Part].Groups[Words[1]];
    if (I == Own.size()) {
      Own.push_back(Branches.size());
      Branches.push_back({Part, Node(Operand)});
    }
    uint32_t Child = Own[I];
    StateId Entry = enter(Child, Operand, Started);
    Started.emplace_back(Child, Entry);
    Branches[Child].Entries.insert(Entry);
  }
  Node Wait = Rules.make({Waiting, Words[1], Rest}, Rules.Nodes[N].Where, 0);
  if (Rules.Nodes[Wait].Call == NoIndex)
    Rules.Nodes[Wait].Call = Rules.Nodes[N].Call;
  return number(Part, Wait);
}

void ProcessCompiler::Semantics::Splitter::addArc(Place From, LabelId Label,
                                                  StateId To, ArcInfo Info) {
  Branch &B = Branches[From.Part];
  B.Sources.push_back(From.State);
  B.Table.Arcs.push_back({Label, To});
  B.Table.ArcInfos.push_back(Info);
}

/// Each § keeps its own arc, though all lead to the same state.
void ProcessCompiler::Semantics::Splitter::addEnd(Place At, ArcInfo Info) {
  addArc(At, Tick, number(At.Part, Rules.make({Done}, {}, 0)), Info);
  std::vector<StateId> &Ends = Branches[At.Part].Ends;
  if (Ends.empty() || Ends.back() != At.State)
    Ends.push_back(At.State);
}

void ProcessCompiler::Semantics::Splitter::expand(Place At) {
  Branch &B = Branches[At.Part];
  Node N = B.States[At.State];
  if (Rules.Terms[N][0] == Waiting)
    return Blocked.push_back(At);
  if (Rules.Terms[N][0] == Idle)
    return addEnd(At, {});
  llvm::SmallDenseSet<std::pair<LabelId, Node>, 8> Seen;
  for (Move M : Rules.moves(N)) {
    if (M.Label == Tick) {
      addEnd(At, M.Info);
      continue;
    }
    if (!Seen.insert({M.Label, M.Target}).second)
      continue;
    Starts Started;
    StateId To = enter(At.Part, M.Target, Started);
    StringRef Event = Rules.Labels[M.Label];
    uint32_t Known = B.Table.Labels.size();
    LabelId Label = Known;
    if (Started.empty())
      Label = B.Table.Labels.intern(Event);
    else if (auto [Entry, IsNew] =
                 B.Forks.try_emplace({M.Label, Started}, Known);
             IsNew)
      B.Table.Labels.append(M.Label == Tau ? "(fork)" : Event);
    else
      Label = Entry->second;
    if (M.Label == Tau && !Started.empty())
      M.Info.Link = Branching::Fork;
    addArc(At, Label, To, M.Info);
    if (Label != Known || !Split)
      continue;
    Parties Who{{At.Part, Label}};
    for (auto [Child, Entry] : Started)
      Who.push_back(link(Child, Branching::Start, Entry));
    if (M.Label == Tau)
      Net.Syncs.push_back({Tau, std::move(Who)});
    else
      B.Own[M.Label].push_back({std::move(Who), M.Info.Marked});
  }
}

/// Adds the arc out of a waiting state, if each branch can end.
bool ProcessCompiler::Semantics::Splitter::resumeIfFinished(Place At) {
  Branch &B = Branches[At.Part];
  Node N = B.States[At.State];
  int64_t Group = Rules.Terms[N][1], Rest = Rules.Terms[N][2];
  for (uint32_t Child : B.Groups[Group])
    if (llvm::all_of(Branches[Child].Ends, [&](StateId S) {
          return Rules.Terms[Branches[Child].States[S]][0] == Idle;
        }))
      return false;
  if (Rest < 0) {
    addEnd(At, {Rules.Nodes[N].Where});
    return true;
  }
  Move M = Rules.resume(Rest);
  M.Info.Link = Branching::Join;
  Join J{{At.Part, B.Table.Labels.append("(join)")}, Group, {}};
  addArc(At, J.Holder.Label, enter(At.Part, M.Target, J.Next), M.Info);
  Joins.push_back(std::move(J));
  return true;
}

/// A branch's side of a step that starts or finishes it, and leaves it in \p
/// To.
Network::Party ProcessCompiler::Semantics::Splitter::link(uint32_t Part,
                                                          Branching Kind,
                                                          StateId To) {
  Branch &B = Branches[Part];
  auto [Entry, IsNew] = B.Links.try_emplace({Kind, To}, B.Table.Labels.size());
  if (IsNew)
    B.Table.Labels.append(Kind == Branching::Start ? "(start)" : "(finish)");
  return {Part, Entry->second};
}

/// Branches of branches finish too, or agree by being idle.
void ProcessCompiler::Semantics::Splitter::addJoin(const Join &J) {
  llvm::MapVector<uint32_t, StateId> Next;
  for (auto Entry : J.Next)
    Next.insert(Entry);
  Parties Who{J.Holder};
  std::vector<uint32_t> Below = Branches[J.Holder.Part].Groups[J.Group];
  for (size_t I = 0; I < Below.size(); ++I) {
    for (const auto &Inner : Branches[Below[I]].Groups)
      llvm::append_range(Below, Inner.second);
    auto *Again = Next.find(Below[I]);
    StateId To = Again == Next.end() ? idle(Below[I])
                                     : std::exchange(Again->second, NoIndex);
    Who.push_back(link(Below[I], Branching::Finish, To));
  }
  for (auto [Part, To] : Next)
    if (To != NoIndex)
      Who.push_back(link(Part, Branching::Start, To));
  Net.Syncs.push_back({Tau, std::move(Who)});
}

/// How \p Part and its branches do each event. Those of `||` do it together.
auto ProcessCompiler::Semantics::Splitter::waysOf(uint32_t Part) -> Ways {
  Ways All = std::move(Branches[Part].Own);
  for (const auto &[Index, Children] : Branches[Part].Groups) {
    const Group &Sharers = Rules.Groups[Index];
    std::vector<Ways> Inner;
    for (uint32_t Child : Children)
      Inner.push_back(waysOf(Child));
    for (uint32_t Leader = 0; Leader < Inner.size(); ++Leader) {
      for (const auto &[Label, Own] : Inner[Leader]) {
        auto Shared = Sharers.find(Label);
        ArrayRef<uint32_t> Operands = Leader;
        if (Shared != Sharers.end())
          Operands = Shared->second;
        if (Operands.front() != Leader)
          continue;
        SmallVector<Way, 1> Joint = Own;
        for (uint32_t Other : Operands.drop_front()) {
          for (const Way &SoFar : std::exchange(Joint, {})) {
            for (const Way &More : Inner[Other].lookup(Label)) {
              if (!Rules.spend(SoFar.Who.size()))
                return {};
              // The first party says where the event stands, and if it is
              // marked.
              Way &Both = Joint.emplace_back(More.IsMarked ? More : SoFar);
              llvm::append_range(Both.Who, (More.IsMarked ? SoFar : More).Who);
            }
          }
        }
        llvm::append_range(All[Label], Joint);
      }
    }
  }
  return All;
}

static bool isInternalStep(const Automaton &Table, const Arc &A) {
  Branching Link = Table.info(Table.indexOf(A)).Link;
  return A.Label == Tau || Link == Branching::Fork || Link == Branching::Join;
}

bool ProcessCompiler::Semantics::Splitter::canEndSilently(uint32_t Part,
                                                          StateId From) const {
  const Branch &B = Branches[Part];
  llvm::SmallSetVector<StateId, 8> Reached;
  Reached.insert(From);
  for (size_t I = 0; I < Reached.size(); ++I) {
    if (!passesSilently(Part, Reached[I]))
      continue;
    for (const Arc &A : B.Table.arcs(Reached[I])) {
      if (A.Label == Tick)
        return true;
      if (isInternalStep(B.Table, A))
        Reached.insert(A.Target);
    }
  }
  return false;
}

/// Whether \p S waits for no branch that needs an event to end.
bool ProcessCompiler::Semantics::Splitter::passesSilently(uint32_t Part,
                                                          StateId S) const {
  ArrayRef<int64_t> Words = Rules.Terms[Branches[Part].States[S]];
  if (Words[0] != Waiting)
    return true;
  return llvm::all_of(
      Branches[Part].Groups.find(Words[1])->second, [&](uint32_t Child) {
        return llvm::all_of(Branches[Child].Entries, [&](StateId Entry) {
          return canEndSilently(Child, Entry);
        });
      });
}

/// Internal choice and `;` let a name recur through internal steps alone.
void ProcessCompiler::Semantics::Splitter::checkGuarded(uint32_t Part) {
  const Automaton &Table = Branches[Part].Table;
  std::vector<Digraph::Edge> Silent;
  std::vector<uint32_t> Indices;
  for (StateId S = 0; S < Table.numStates(); ++S) {
    for (const Arc &A : Table.arcs(S)) {
      if (isInternalStep(Table, A) && passesSilently(Part, S)) {
        Silent.emplace_back(S, A.Target);
        Indices.push_back(Table.indexOf(A));
      }
    }
  }
  if (Silent.empty())
    return;
  Components Loops = findComponents({Table.numStates(), Silent});
  for (auto [Edge, Index] : llvm::zip(Silent, Indices)) {
    if (Edge.second > Edge.first ||
        Loops.Of[Edge.first] != Loops.Of[Edge.second])
      continue;
    const StateInfo &Again = Table.StateInfos[Edge.second];
    Rules.failUnguarded(Again.Name.empty()
                            ? Rules.Context.describeCall(Rules.Root)
                            : Again.Name,
                        Table.info(Index).Where, Again.Where);
    return;
  }
}

/// A branch is called after the process that it runs, or else by its number.
void ProcessCompiler::Semantics::Splitter::nameParts() {
  llvm::StringSet<> Taken;
  for (auto [I, B] : llvm::enumerate(Branches)) {
    const NodeInfo &First = Rules.Nodes[B.First];
    std::string Name;
    if (I && First.Call != NoIndex)
      Name = Rules.Context.describeCall(First.Call);
    if (!Taken.insert(Name).second)
      Name = std::to_string(I);
    Net.Parts.push_back({Name, std::make_shared<Automaton>(std::move(B.Table)),
                         First.Where, NoIndex, B.Parent});
  }
}

std::optional<Network> ProcessCompiler::Semantics::Splitter::run(Node Start) {
  Branches.push_back({NoIndex, Start});
  Starts AtOnce;
  enter(0, Start, AtOnce);
  auto ExpandAll = [&] {
    for (; !Open.empty() && Rules.spend(); Open.pop_front())
      expand(Open.front());
  };
  for (bool HasGrown = true; HasGrown && !Rules.Failed;) {
    ExpandAll();
    HasGrown =
        std::erase_if(Blocked, [&](Place At) { return resumeIfFinished(At); });
  }
  for (const Join &J : Joins)
    addJoin(J);
  llvm::DenseMap<uint32_t, StateId> Initial(AtOnce.begin(), AtOnce.end());
  for (uint32_t Part = 1; Part < Branches.size(); ++Part)
    Branches[Part].Table.Initial =
        Initial.contains(Part) ? Initial[Part] : idle(Part);
  ExpandAll();
  if (Rules.Failed)
    return std::nullopt;

  for (uint32_t Part = 0; Part < Branches.size(); ++Part) {
    Branch &B = Branches[Part];
    for (auto [Key, Label] : B.Links) {
      StateId Asleep = Key.first == Branching::Start ? idle(Part) : 0;
      for (StateId From :
           Key.first == Branching::Start ? ArrayRef(Asleep) : ArrayRef(B.Ends))
        addArc({Part, From}, Label, Key.second, {.Link = Key.first});
    }
    ExpandAll();
    B.Table.groupArcs(B.States.size(), B.Sources);
    for (Node N : B.States) {
      uint32_t Call = Rules.Nodes[N].Call;
      B.Table.StateInfos.push_back({Rules.Terms[N][0] == Idle ? "(idle)"
                                    : Call == NoIndex
                                        ? ""
                                        : Rules.Context.describeCall(Call),
                                    Rules.Nodes[N].Where});
    }
  }
  for (uint32_t Part = 0; Part < Branches.size(); ++Part)
    checkGuarded(Part);
  std::vector<Network::Sync> Silent = std::exchange(Net.Syncs, {});
  for (auto &[Label, All] : waysOf(0))
    for (LabelId Event = Net.Events.intern(Rules.Labels[Label]); Way & W : All)
      Net.Syncs.push_back({Event, std::move(W.Who)});
  llvm::append_range(Net.Syncs, Silent);
  Net.Hidden.resize(Net.Events.size());
  nameParts();
  return Rules.Failed ? std::nullopt : std::optional(std::move(Net));
}

std::optional<Network> ProcessCompiler::Semantics::makeNetwork(bool Split) {
  return Splitter(*this, Split).run(unfold(Root, rootName().Where));
}
