// docs/formats/spans.md states the rules. All walks are worklists, since a
// chain of spans may be of any length.

#include "Spans/Executions.h"

#include "Spans/Naming.h"
#include "wright/Support/Graph.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;
using namespace wright::spans;

namespace {
/// The spans of one trace, joined by their parent links.
class SpanForest {
public:
  struct Node : Span {
    uint32_t Service = 0, FirstChild = NoIndex, Next = NoIndex, Above = NoIndex;
  };

  std::vector<Node> Nodes;
  std::vector<uint32_t> Roots;
  /// How many spans are named as parents, and are not there.
  size_t NumLost = 0;

  void link() {
    mergeFragments();
    Roots.clear();
    Lost.clear();
    for (uint32_t I = 0; I < Nodes.size(); ++I)
      Nodes[I].Above = findParent(Nodes[I]);
    breakCycles();
    for (uint32_t I = Nodes.size(); I--;) {
      Node &N = Nodes[I];
      if (N.Above != NoIndex) {
        N.Next = std::exchange(Nodes[N.Above].FirstChild, I);
        continue;
      }
      Roots.push_back(I);
      if (N.Parent)
        Lost.push_back(N.Parent);
    }
    llvm::sort(Lost);
    NumLost = llvm::unique(Lost) - Lost.begin();
  }

private:
  /// A span may be exported twice, and Zipkin's may come in pieces.
  void mergeFragments() {
    std::sort(Nodes.begin(), Nodes.end(), [](const Node &A, const Node &B) {
      if (A.Id != B.Id)
        return A.Id < B.Id;
      return std::tie(A.Service, A.Kind, A.Start, A.End) <
             std::tie(B.Service, B.Kind, B.Start, B.End);
    });
    size_t Kept = 0;
    for (Node N : Nodes) {
      Node *Last = Kept ? &Nodes[Kept - 1] : nullptr;
      if (!Last || Last->Id != N.Id ||
          (Last->Process && Last->Service != N.Service) ||
          (Last->Kind != N.Kind && Last->Kind != SpanKind::Unspecified)) {
        Nodes[Kept++] = N;
        continue;
      }
      N.Failed |= Last->Failed;
      N.Name = N.Name ? N.Name : Last->Name;
      N.Parent = N.Parent ? N.Parent : Last->Parent;
      if (Last->Start)
        N.End = std::max(N.End, Last->End), N.Start = Last->Start;
      *Last = N;
    }
    Nodes.resize(Kept);
  }

  /// In Zipkin, a server's span may have the id of its client's.
  uint32_t findParent(const Node &Child) const {
    auto Best = [&](uint64_t Id, auto Score) {
      constexpr size_t MostAlike = 16;
      size_t First = llvm::partition_point(
                         Nodes, [&](const Node &N) { return N.Id < Id; }) -
                     Nodes.begin();
      uint32_t Found = NoIndex;
      int Highest = 0;
      for (size_t I = First;
           I < std::min(Nodes.size(), First + MostAlike) && Nodes[I].Id == Id;
           ++I)
        if (int Own = Score(Nodes[I]); Own > Highest)
          Highest = Own, Found = I;
      return Found;
    };
    auto Serves = [](const Node &N) {
      return N.Kind == SpanKind::Server || N.Kind == SpanKind::Consumer;
    };
    if (Serves(Child))
      if (uint32_t Client =
              Best(Child.Id, [&](const Node &N) { return !Serves(N); });
          Client != NoIndex)
        return Client;
    if (!Child.Parent)
      return NoIndex;
    return Best(Child.Parent, [&](const Node &N) {
      return 1 + Serves(N) + 2 * (N.Service == Child.Service);
    });
  }

  /// A span that is its own ancestor becomes an orphan.
  void breakCycles() {
    Visitor.assign(Nodes.size(), NoIndex);
    for (uint32_t I = 0; I < Nodes.size(); ++I) {
      uint32_t At = I;
      for (; At != NoIndex && Visitor[At] == NoIndex; At = Nodes[At].Above)
        Visitor[At] = I;
      if (At != NoIndex && Visitor[At] == I)
        Nodes[At].Above = NoIndex;
    }
  }

  std::vector<uint64_t> Lost;
  std::vector<uint32_t> Visitor;
};

class ExecutionFinder {
public:
  ExecutionFinder(const Spans &Input, Executions &Out)
      : Input(Input), Out(Out) {
    Out.Words = Input.Words;
    Start = Out.Words.intern("Start");
  }

  void run() {
    std::vector<Digraph::Edge> Members;
    Members.reserve(Input.All.size());
    for (const Span &S : Input.All)
      Members.emplace_back(S.Trace, Members.size());
    Digraph SpansOf(Input.TraceIds.size(), std::exchange(Members, {}));
    // Memory that is reserved costs nothing until it is used.
    Out.Actions.reserve(Input.All.size());
    Out.All.reserve(Input.All.size());
    for (uint32_t Trace = 0; Trace < SpansOf.size(); ++Trace) {
      Nodes.clear();
      for (uint32_t Index : SpansOf[Trace]) {
        const Span &S = Input.All[Index];
        Nodes.push_back({S, Input.ServiceOf[S.Process]});
      }
      addTrace();
    }
    findCallees();
  }

private:
  using Node = SpanForest::Node;
  using Form = Executions::Form;

  /// An execution that is yet to be walked, and the spans that stand for it.
  struct Pending {
    SmallVector<uint32_t, 2> Heads;
    /// Whether its one head is an action, not a request.
    bool ActsItself = false;
  };

  static bool calls(const Node &N) {
    return N.Kind == SpanKind::Client || N.Kind == SpanKind::Producer;
  }

  uint32_t operation(uint32_t Service, uint32_t Name, uint32_t Interface,
                     bool Consumes) {
    auto [At, IsNew] = OperationIds.try_emplace(
        {uint64_t(Service) << 32 | Name, uint64_t(Interface) * 2 + Consumes},
        Out.Operations.size());
    if (IsNew)
      Out.Operations.push_back({Service, Name, Interface, Consumes});
    return At->second;
  }

  void addTrace() {
    Forest.link();
    Base = Out.All.size();
    Queue.clear();
    for (uint32_t Root : Forest.Roots) {
      const Node &N = Nodes[Root];
      MayHaveGaps = Forest.NumLost > (N.Parent ? 1 : 0);
      size_t Next = Queue.size();
      if (N.Kind == SpanKind::Server || N.Kind == SpanKind::Consumer ||
          (!N.Parent && !calls(N))) {
        serve(Root, N.Kind == SpanKind::Consumer);
      } else {
        Out.All.push_back(
            {N.Id, N.Start, N.End,
             N.Parent ? NoIndex : operation(N.Service, Start, 0, false), 0, 0,
             N.Failed, MayHaveGaps});
        Queue.push_back({{Root}, true});
      }
      Out.All.back().IsRoot = !N.Parent;
      for (; Next < Queue.size(); ++Next)
        walk(Next);
    }
    for (Executions::Execution &E : llvm::drop_begin(Out.All, Base))
      E.IsInIncomplete = Forest.NumLost != 0;
    Out.Traces.push_back({Base, uint32_t(Out.All.size()), Forest.NumLost != 0});
  }

  /// Adds the execution that a span starts. A span with a vague name gives way
  /// to a server span inside it.
  void serve(uint32_t Head, bool Consumes) {
    const Node &N = Nodes[Head];
    uint32_t Named = Head;
    while (Input.Names[Nodes[Named].Name].IsVague) {
      uint32_t Only = Nodes[Named].FirstChild;
      if (Only == NoIndex || Nodes[Only].Next != NoIndex ||
          Nodes[Only].Kind != SpanKind::Server ||
          Nodes[Only].Service != N.Service)
        break;
      Named = Only;
    }
    const SpanName &Name = Input.Names[Nodes[Named].Name];
    Out.All.push_back(
        {N.Id, N.Start, N.End,
         operation(N.Service, Name.Operation, Name.Interface, Consumes), 0, 0,
         N.Failed || Nodes[Named].Failed, MayHaveGaps});
    Out.Operations[Out.All.back().Operation].IsDestination |=
        Name.IsDestination;
    Queue.push_back({{Named}});
  }

  void pushChildren(uint32_t Of, std::vector<uint32_t> &To) const {
    for (uint32_t C = Nodes[Of].FirstChild; C != NoIndex; C = Nodes[C].Next)
      To.push_back(C);
  }

  void walk(uint32_t Index) {
    Own = &Nodes[Queue[Index].Heads.front()];
    By = Out.All[Base + Index].Operation;
    uint32_t FirstAction = Out.Actions.size();
    for (uint32_t Head : Queue[Index].Heads)
      Queue[Index].ActsItself ? Work.push_back(Head) : pushChildren(Head, Work);
    while (!Work.empty()) {
      uint32_t At = Work.back();
      Work.pop_back();
      const Node &N = Nodes[At];
      bool Consumes = N.Kind == SpanKind::Consumer;
      if (calls(N)) {
        addCall(At);
      } else if (N.Service != Own->Service ||
                 (Consumes && Nodes[N.Above].Kind != SpanKind::Consumer)) {
        serve(At, Consumes);
        addAction(N, Consumes ? Form::Send : Form::Call, Out.All.size() - 1, 1,
                  N.Failed);
      } else if (N.FirstChild != NoIndex) {
        pushChildren(At, Work);
      } else if (!MayHaveGaps) {
        // With gaps, this may be what is left of a span around a call.
        addAction(N, Form::Step, 0, 0, false);
      }
    }
    Out.All[Base + Index].FirstAction = FirstAction;
    Out.All[Base + Index].NumActions = Out.Actions.size() - FirstAction;
  }

  /// Lists the spans that serve a client's or producer's, in order of time.
  void findServers(uint32_t Client) {
    Servers.clear();
    pushChildren(Client, Below);
    while (!Below.empty()) {
      uint32_t At = Below.back();
      Below.pop_back();
      const Node &N = Nodes[At];
      if (N.Kind == SpanKind::Server || N.Kind == SpanKind::Consumer ||
          (N.Service != Nodes[Client].Service && !calls(N)))
        Servers.push_back(At);
      else if (calls(N) && N.FirstChild == NoIndex &&
               !Input.Names[N.Name].IsVague &&
               Input.Names[N.Name].Operation !=
                   Input.Names[Nodes[Client].Name].Operation)
        Work.push_back(At);
      else
        pushChildren(At, Below);
    }
    std::sort(Servers.begin(), Servers.end(), [&](uint32_t A, uint32_t B) {
      return std::tie(Nodes[A].Process, Nodes[A].Start, A) <
             std::tie(Nodes[B].Process, Nodes[B].Start, B);
    });
  }

  void addCall(uint32_t Client) {
    const Node &N = Nodes[Client];
    findServers(Client);
    bool Sends =
        N.Kind == SpanKind::Producer || llvm::any_of(Servers, [&](uint32_t S) {
          return Nodes[S].Kind == SpanKind::Consumer;
        });
    uint32_t First = Out.All.size();
    for (uint32_t Server : Servers) {
      serve(Server, Sends);
      if (Out.All.size() - First < 2)
        continue;
      // Two libraries may each record the same request.
      Executions::Execution &Last = Out.All.end()[-2], &New = Out.All.back();
      const Executions::Operation &A = Out.Operations[Last.Operation],
                                  &B = Out.Operations[New.Operation];
      if (A.Name != B.Name || New.Start >= Last.End ||
          Nodes[Server].Process != Nodes[Queue.end()[-2].Heads[0]].Process)
        continue;
      Last.Failed |= New.Failed;
      Last.End = std::max(Last.End, New.End);
      Queue.end()[-2].Heads.push_back(Queue.back().Heads[0]);
      Out.All.pop_back();
      Queue.pop_back();
    }
    uint32_t Count = Out.All.size() - First;
    if (Sends || Count < 2)
      return addAction(N, Sends ? Form::Send : Form::Call, First, Count,
                       N.Failed);
    for (uint32_t Served = First; Served < First + Count; ++Served)
      addAction(N, Form::Call, Served, 1, Out.All[Served].Failed);
  }

  void addAction(const Node &N, Form Is, uint32_t First, uint32_t Count,
                 bool Failed) {
    if (By == NoIndex)
      return;
    uint32_t Callee =
        Is == Form::Call && Count ? Out.All[First].Operation : NoIndex;
    bool IsInternal = Is == Form::Step && N.Kind == SpanKind::Internal;
    auto [At, IsNew] = ActivityIds.try_emplace(
        {uint64_t(By) << 32 | N.Name,
         uint64_t(Callee) << 32 | uint32_t(Is) * 2 | IsInternal},
        Out.Activities.size());
    if (IsNew)
      Out.Activities.push_back({By, Is, Input.Names[N.Name], Callee,
                                Is == Form::Call && !Count, IsInternal});
    for (uint32_t Served = First; Is == Form::Send && Served < First + Count;
         ++Served)
      if (auto &Known = Out.Activities[At->second].Consumers;
          !llvm::is_contained(Known, Out.All[Served].Operation))
        Known.push_back(Out.All[Served].Operation);
    uint32_t Clock = !N.Start                    ? Executions::NoClock
                     : N.Process == Own->Process ? Executions::OwnClock
                                                 : N.Process + 1;
    Out.Actions.push_back({N.Id, N.Start, N.End, At->second, Clock, First,
                           Count, Failed && Is == Form::Call});
  }

  /// Names the callee of each call that has only its client's span: from the
  /// calls like it that have both, or else as a service that records no spans.
  void findCallees() {
    auto KeyOf = [&](const Executions::Activity &A) {
      return std::tuple(Out.Operations[A.By].Service, A.Name.Operation,
                        A.Name.Interface, A.Name.Peer);
    };
    // Each has the one service that fits, or NoIndex if several do.
    auto Note = [](auto &Services, const auto &Key, uint32_t Service) {
      if (auto At = Services.try_emplace(Key, Service).first;
          At->second != Service)
        At->second = NoIndex;
    };
    std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t>
        Reached;
    for (const Executions::Activity &A : Out.Activities)
      if (A.Callee != NoIndex)
        Note(Reached, KeyOf(A),
             Out.Operations[A.Callee].Name == A.Name.Operation
                 ? Out.Operations[A.Callee].Service
                 : NoIndex);
    std::map<uint32_t, uint32_t> Offering;
    std::map<std::string, uint32_t> Spelled;
    for (const Executions::Operation &Op : Out.Operations) {
      if (Op.Interface)
        Note(Offering, Op.Interface, Op.Service);
      Note(Spelled, looseName(Out.Words[Op.Service]), Op.Service);
    }
    for (Executions::Activity &A : Out.Activities) {
      if (!A.IsOneSided)
        continue;
      uint32_t Service = NoIndex;
      if (auto Alike = Reached.find(KeyOf(A)); Alike != Reached.end()) {
        Service = Alike->second;
        if (Service == NoIndex)
          continue;
        A.IsOneSided = false;
      } else if (auto Api = Offering.find(A.Name.Interface);
                 Api != Offering.end()) {
        Service = Api->second;
      }
      if (Service == NoIndex) {
        uint32_t Word = A.Name.Peer ? A.Name.Peer : A.Name.Interface;
        std::string Name = Word ? nameService(Out.Words[Word]) : "outside";
        // A database often has the name of the service that owns it.
        if (Name == Out.Words[Out.Operations[A.By].Service])
          Name += "_remote";
        auto Known = Spelled.find(looseName(Name));
        Service = Known != Spelled.end() && Known->second != NoIndex
                      ? Known->second
                      : Out.Words.intern(Name);
      }
      A.Callee = operation(Service, A.Name.Operation, A.Name.Interface, false);
    }
  }

  const Spans &Input;
  Executions &Out;
  uint32_t Start;
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> OperationIds,
      ActivityIds;

  SpanForest Forest;
  std::vector<Node> &Nodes = Forest.Nodes;
  /// Entry N is for the execution Base + N.
  std::vector<Pending> Queue;
  uint32_t Base = 0;
  bool MayHaveGaps = false;
  /// The head and operation of the execution that is being walked.
  const Node *Own = nullptr;
  uint32_t By = 0;
  std::vector<uint32_t> Work, Below, Servers;
};
} // namespace

Executions spans::findExecutions(const Spans &Input, const Mapping &Map) {
  Executions Out;
  ExecutionFinder(Input, Out).run();
  auto Ignores = [&](uint32_t Service, uint32_t Name) {
    const Mapping::SpanTie *Tie =
        findTie(Map, Out.Words[Service], Out.Words[Name]);
    Tie = Tie ? Tie : findTie(Map, Out.Words[Service], "");
    return Tie && Tie->Target == "ignore";
  };
  for (Executions::Operation &Op : Out.Operations)
    Op.IsIgnored = Ignores(Op.Service, Op.Name);
  for (Executions::Activity &A : Out.Activities)
    A.IsIgnored = A.Callee != NoIndex
                      ? Out.Operations[A.Callee].IsIgnored
                      : Ignores(Out.Operations[A.By].Service, A.Name.Operation);
  return Out;
}
