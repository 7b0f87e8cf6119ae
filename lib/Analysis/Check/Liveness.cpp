#include "Liveness.h"

#include "Engine/Search.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/StringSet.h"

using namespace wright;
using VertexId = Statechart::VertexId;
using VertexKind = Statechart::VertexKind;

static bool isError(StringRef Trigger) {
  return Trigger == "*" || Trigger.starts_with("error");
}

bool wright::plainlyGoesOn(const StateMachine &Machine) {
  const Statechart &Chart = *Machine.Chart;
  const llvm::BitVector Own = Machine.ownEvents();
  llvm::BitVector HasExit(Chart.Vertices.size()), HasLive(HasExit),
      HasDead(HasExit), Completes(HasExit), IsNeedy(HasExit);
  for (const Statechart::Transition &T : Chart.Transitions) {
    const VertexKind From = Chart.Vertices[T.Source].What;
    IsNeedy.set(T.Source.Index);
    if ((!T.Guard.empty() && !(T.isElse() && From >= VertexKind::Initial)) ||
        T.defers())
      continue;
    if (T.Triggers.empty())
      (From >= VertexKind::Initial ? HasExit : Completes)[T.Source.Index] =
          !T.isInternal();
    for (StringRef Name : T.Triggers) {
      LabelId Event = Machine.events().find(Name);
      if (Event != NoIndex && !Name.starts_with("done.") &&
          (!Own[Event] || (Chart.Events.lookup(Name).Delay && !T.isInternal())))
        HasExit.set(T.Source.Index);
    }
  }
  // A parent comes before its children.
  for (size_t I = Chart.Vertices.size(); I-- > 0;) {
    const Statechart::Vertex &V = Chart.Vertices[VertexId(I)];
    if (V.What > VertexKind::Junction ||
        (V.isPseudostate() && !HasExit[I] &&
         (IsNeedy[I] || V.What > VertexKind::DeepHistory)))
      return false;
    bool IsLive =
        HasExit[I] || (Completes[I] && !HasLive[I] && !HasDead[I]) ||
        (HasLive[I] && (V.What == VertexKind::Parallel || !HasDead[I])) ||
        (V.What == VertexKind::Final &&
         (V.Parent == Statechart::Root || Completes[V.Parent.Index]));
    if (I == 0)
      return IsLive;
    if (!V.isPseudostate())
      (IsLive ? HasLive : HasDead).set(V.Parent.Index);
  }
  return false;
}

namespace {
/// What some transitions can do again and again.
class Repetition {
public:
  Repetition(const Statechart &Chart,
             ArrayRef<const Statechart::Transition *> Repeated)
      : Chart(Chart), Entered(Chart.Vertices.size()) {
    for (const Statechart::Transition *T : Repeated) {
      note(T->Effect);
      for (VertexId To :
           T->isInternal() ? ArrayRef<VertexId>() : ArrayRef(T->Targets))
        Entered.set(outermostEntered(T->Source, To).Index);
    }
    // A state is left as often as it is entered.
    for (auto [I, V] : llvm::enumerate(Chart.Vertices)) {
      if (!Entered[I] && (!V.Parent || !Entered[V.Parent.Index]))
        continue;
      Entered.set(I);
      note(V.Entry);
      note(V.Exit);
      Finishes |= V.What == VertexKind::Final;
    }
  }

  /// Whether they can let \p T fire again and again.
  bool feeds(const Statechart::Transition &T) const {
    auto IsRaised = [&](StringRef Name) {
      Statechart::Event Meaning = Chart.Events.lookup(Name);
      return RaisesAny || isError(Name) || Meaning.Change ||
             Meaning.Delay == 0 || (Finishes && Name.starts_with("done")) ||
             Raised.contains(Name.rtrim(".*"));
    };
    return (T.isInternal() || Entered[T.Source.Index]) &&
           (T.Triggers.empty() || llvm::any_of(T.Triggers, IsRaised));
  }

private:
  VertexId outermostEntered(VertexId From, VertexId To) const {
    if (VertexKind What = Chart.Vertices[To].What;
        What == VertexKind::ShallowHistory || What == VertexKind::DeepHistory ||
        What == VertexKind::EntryPoint || What == VertexKind::ExitPoint ||
        What == VertexKind::Initial)
      To = Chart.Vertices[To].Parent;
    VertexId Below = {};
    bool HasRisen = false;
    while (From != To) {
      HasRisen |= From.Index > To.Index;
      if (From.Index > To.Index)
        From = Chart.Vertices[From].Parent;
      else
        Below = std::exchange(To, Chart.Vertices[To].Parent);
    }
    if (Below && HasRisen && Chart.Vertices[To].What != VertexKind::Parallel)
      return Below;
    // It may leave the parallel states around it too.
    while (To != Statechart::Root &&
           Chart.Vertices[Chart.Vertices[To].Parent].What ==
               VertexKind::Parallel)
      To = Chart.Vertices[To].Parent;
    return To;
  }

  void note(ArrayRef<Statechart::Action> List) {
    using Kind = Statechart::Action::Kind;
    for (const Statechart::Action &A : List) {
      const data::Statement *S = A.Does.get();
      bool Sends = S && (S->Kind == data::Statement::Raise ||
                         S->Kind == data::Statement::Send);
      if ((!Sends && A.What != Kind::Raise && A.What != Kind::Post) ||
          (Sends && S->Delay && S->Delay->Kind == data::Op::Literal &&
           parseDuration(S->Delay->Value.text()) > 0))
        continue;
      RaisesAny |= Sends && (!S->Value || S->Value->Kind != data::Op::Literal);
      StringRef Name =
          Sends && S->Value ? S->Value->Value.text() : StringRef(A.Text);
      while (Raised.insert(Name).second)
        Name = Name.rsplit('.').first;
    }
  }

  const Statechart &Chart;
  llvm::BitVector Entered;
  /// With each prefix that a trigger could name.
  llvm::StringSet<> Raised;
  bool RaisesAny = false, Finishes = false;
};
} // namespace

/// In an endless step, some transitions fire for ever. It strikes out those
/// that the rest cannot feed, in rounds of O(chart).
bool wright::plainlyRests(const Statechart &Chart) {
  constexpr unsigned MostRounds = 100;
  auto Left = llvm::to_vector(llvm::make_pointer_range(Chart.Transitions));
  // A guard that fails to evaluate raises an error each time that it is tried.
  if (llvm::any_of(
          Left, [](auto *T) { return llvm::any_of(T->Triggers, isError); }) &&
      llvm::any_of(Left,
                   [](auto *T) { return T->Triggers.empty() && T->Test; }))
    return false;
  for (size_t Round = 0, Before = 0;
       Round < MostRounds && std::exchange(Before, Left.size()) != Left.size();
       ++Round) {
    Repetition Again(Chart, Left);
    llvm::erase_if(Left, [&](auto *T) { return !Again.feeds(*T); });
  }
  return Left.empty();
}

static Finding findEndlessSteps(StringRef Name, MachineSpace &Space,
                                Budget States) {
  std::vector<Digraph::Edge> Sure, All;
  findShortest(
      Space.initial(),
      [&](StateId S, std::vector<Step> &Out) {
        Space.successors(S, Out);
        for (const Step &Next :
             Space.isAtRest(S) ? ArrayRef<Step>() : ArrayRef(Out)) {
          All.emplace_back(S, Next.Target);
          if (!Space.detailOf(Next).IsAssumed)
            Sure.push_back(All.back());
        }
        return false;
      },
      States);
  auto OnCycles = [&](ArrayRef<Digraph::Edge> Edges) {
    Components Cycles = findComponents({Space.numStates(), Edges});
    llvm::BitVector On(Space.numStates());
    for (auto [From, To] : Edges)
      On[From] = On[From] || Cycles.Of[From] == Cycles.Of[To];
    return On;
  };
  llvm::BitVector Endless = OnCycles(Sure);
  if (Endless.none())
    return States.exhausted() ? Finding::unknown(States)
           : Space.isCutShort()
               ? Finding{Verdict::Unknown,
                         "making the machine's steps stopped at a limit"}
           : OnCycles(All).any()
               ? Finding{Verdict::Unknown,
                         "it can take steps by itself for as long as a "
                         "condition holds whose value is not known"}
               : Finding();
  Budget Unlimited(UINT64_MAX, "", "");
  Run Found = *findShortest(
      Space.initial(),
      [&](StateId S, std::vector<Step> &Out) {
        Space.successors(S, Out);
        return S < Endless.size() && Endless[S];
      },
      Unlimited);
  return {Verdict::Fail,
          "it can take internal steps forever",
          eventsOf(Found.Steps, Space.labels()),
          {{.Name = Name.str(),
            .Where = Space.stateLoc(Found.End),
            .WaitingFor = {},
            .Does = "is then in " + Space.stateName(Found.End)}}};
}

Finding wright::checkLivelock(StringRef Name, const StateMachine &Machine,
                              Budget States) {
  constexpr uint64_t Few = 20'000;
  Finding Blind = findEndlessSteps(
      Name, *Machine.open({}, {.Forgets = Stepping::All}), States.share(Few));
  return Blind.Outcome == Verdict::Pass
             ? Blind
             : findEndlessSteps(
                   Name, *Machine.open({}, {.Forgets = Stepping::Irrelevant}),
                   States);
}
