// Parts that can never move again, though others may.
//
// A part is stuck exactly if some bottom component of the state graph has it
// stand still where it cannot end. Stubborn sets keep that, as long as no
// bottom component of the reduced graph ignores a step that is possible in it.

#include "Checks.h"

#include "Engine/Guesses.h"
#include "Engine/Minimize.h"
#include "Engine/Search.h"
#include "Engine/StubbornSets.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"

using namespace wright;

/// For each part, the states in which it is not stuck even if it stays there:
/// it offers TICK, or it only waits for its branches, which answer for it.
static std::vector<llvm::BitVector> findContent(const Network &Net) {
  std::vector<llvm::BitVector> Content, Starts, Forks;
  for (const Network::Part &P : Net.Parts) {
    const Automaton &Table = *P.Table;
    Content.emplace_back(Table.numStates());
    Starts.emplace_back(Table.Labels.size());
    Forks.emplace_back(Table.Labels.size());
    for (StateId S = 0; S < Table.numStates(); ++S)
      Content.back()[S] = Table.offers(S, Tick);
    if (P.Parent == NoIndex)
      continue;
    // Only a branch that is idle stands nowhere in the text.
    if (Table.stateLoc(Table.Initial))
      Content[P.Parent].set(Net.Parts[P.Parent].Table->Initial);
    for (auto [A, Info] : llvm::zip(Table.Arcs, Table.ArcInfos))
      if (Info.Link >= Branching::Start && Table.stateLoc(A.Target))
        Starts.back().set(A.Label);
  }
  for (const Network::Sync &S : Net.Syncs)
    for (auto [Branch, Label] : S.Parties)
      if (Starts[Branch][Label])
        for (Network::Party Holder : S.Parties)
          if (Holder.Part == Net.Parts[Branch].Parent)
            Forks[Holder.Part].set(Holder.Label);
  for (auto [Part, P] : llvm::enumerate(Net.Parts))
    for (const Arc &A : P.Table->Arcs)
      if (Forks[Part][A.Label])
        Content[Part].set(A.Target);
  return Content;
}

/// Whether a visible arc lies ahead of each state before the end.
static bool alwaysShowsMore(const Automaton &Graph) {
  std::vector<StateId> Showing;
  for (StateId S = 0; S < Graph.numStates(); ++S)
    if (llvm::any_of(Graph.arcs(S), [](Arc A) { return A.Label != Tau; }))
      Showing.push_back(S);
  llvm::BitVector Alive = findReachable(Graph.shape().reversed(), Showing);
  return Alive[Graph.Initial] && llvm::all_of(Graph.Arcs, [&](Arc A) {
           return A.Label == Tick || Alive[A.Target];
         });
}

namespace {
/// Parts that meet no others but in the end.
struct Island {
  Network Net;
  std::vector<llvm::BitVector> Content;
};

class StuckSearch {
public:
  StuckSearch(const Island &Own, const CheckSettings &Settings)
      : Net(Own.Net), Content(Own.Content), Proof(Net, Settings.StateLimit),
        Settings(Settings), Space(Net), Flat(Net), Needed(Flat),
        Guesser(Space, Flat, Content) {}

  /// \p Explains says to go on until the parts wait, and to name them.
  Finding run(bool Explains);

private:
  bool isContent(StateId S, uint32_t Part) const {
    return Content[Part][Space.localState(S, Part)];
  }
  ArrayRef<Arc> arcsOf(StateId S, uint32_t Part) const {
    return Net.Parts[Part].Table->arcs(Space.localState(S, Part));
  }
  static void dropTick(std::vector<Step> &Steps) {
    llvm::erase_if(Steps, [](const Step &Next) { return Next.Label == Tick; });
  }
  bool precedesEnd(uint32_t Sync) const { return Sync != Flat.tick(); }

  /// An amount of work that suits five parts, less for more: each state then
  /// costs more, and has more parts to ask about.
  uint64_t scaled(uint64_t Work) const {
    uint64_t Parts = std::max<size_t>(Net.Parts.size(), 5);
    return std::max(Work / 1024, Work * 25 / (Parts * Parts));
  }

  bool isProved();
  std::optional<Run> guess(const Budget &Full);
  std::optional<Run> searchReduced(Budget &States);
  bool addIgnored(StateId Root, const llvm::BitVector &Moved,
                  std::vector<Step> &Out);
  std::optional<bool> decideByReduction() const;
  bool stepsToward(StateId S, uint32_t Part, std::vector<Step> &Out);
  bool isStuck(StateId S, uint32_t Part, Budget &Work);
  Finding explain(Run Found);

  const Network &Net;
  /// It gains the states in which a part is proved not to stand still.
  PartStates Content;
  Standstills Proof;
  const CheckSettings &Settings;
  NetworkSpace Space;
  FlatNetwork Flat;
  StubbornSets Needed;
  StuckGuesser Guesser;
  /// States from which a part is known to move again.
  llvm::DenseSet<std::pair<StateId, uint32_t>> Moves;
  /// The part that the last search found stuck.
  uint32_t Culprit = NoIndex;
};
} // namespace

/// Appends a stubborn set with a step whose parties have not \p Moved, if any.
bool StuckSearch::addIgnored(StateId Root, const llvm::BitVector &Moved,
                             std::vector<Step> &Out) {
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    if (Moved[Part])
      continue;
    for (const Arc &A : arcsOf(Root, Part)) {
      if (A.Label == Tau) {
        std::vector<Step> All;
        Space.successors(Root, All);
        dropTick(All);
        llvm::append_range(Out, All);
        // Of steps that are alike, that list keeps only one part's.
        Space.appendSteps(Root, Space.tauCause(Part), Out);
        return true;
      }
      for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})]) {
        Needed.begin(Space, Root);
        if (precedesEnd(Sync) && Needed.await(Sync)) {
          Needed.close([&](uint32_t S) { return precedesEnd(S); }, nullptr,
                       Out);
          return true;
        }
      }
    }
  }
  return false;
}

/// Tarjan's algorithm, which adds steps to a bottom component before it closes
/// it. Nothing if no part gets stuck, or if \p States ran out.
std::optional<Run> StuckSearch::searchReduced(Budget &States) {
  struct Node {
    std::vector<Step> Steps;
    /// Its place on the stack, the least that it reaches, and its next step.
    uint32_t Place = NoIndex, Low = NoIndex, Next = 0;
    bool IsClosed = false, Leaves = false;
  };
  std::deque<Node> Nodes;
  std::vector<StateId> Stack, Path;
  auto Enter = [&](StateId S) {
    Node &N = Nodes[S];
    N.Place = N.Low = Stack.size();
    Stack.push_back(S);
    Path.push_back(S);
    Needed.findFewest(Space, S, N.Steps);
    dropTick(N.Steps);
  };
  Nodes.resize(Space.numStates());
  Enter(Space.initial());
  while (!Path.empty()) {
    Nodes.resize(Space.numStates());
    StateId S = Path.back();
    Node &N = Nodes[S];
    if (N.Next < N.Steps.size()) {
      StateId Target = N.Steps[N.Next].Target;
      const Node &To = Nodes[Target];
      if (To.Place == NoIndex) {
        if (!States.spend())
          return std::nullopt;
        Enter(Target);
        continue;
      }
      N.Leaves |= To.IsClosed || To.Leaves;
      N.Low = To.IsClosed ? N.Low : std::min(N.Low, To.Low);
      ++N.Next;
      continue;
    }
    if (N.Low == N.Place) {
      ArrayRef<StateId> Members = ArrayRef(Stack).drop_front(N.Place);
      if (!N.Leaves) {
        llvm::BitVector Moved(Net.Parts.size());
        for (StateId Member : Members)
          for (const Step &Taken : Nodes[Member].Steps)
            for (uint32_t Part : moversOf(Flat, Taken))
              Moved.set(Part);
        if (addIgnored(S, Moved, N.Steps))
          continue;
        for (Culprit = 0; Culprit < Net.Parts.size(); ++Culprit) {
          if (Moved[Culprit] || isContent(S, Culprit))
            continue;
          Budget Unlimited(UINT64_MAX, "", "");
          auto IsThere = [&](StateId At, std::vector<Step> &Out) {
            Out = Nodes[At].Steps;
            return At == S;
          };
          return findShortest(Space.initial(), IsThere, Unlimited);
        }
      }
      for (StateId Member : Members)
        Nodes[Member].IsClosed = true;
      Stack.resize(N.Place);
    }
    Path.pop_back();
  }
  return std::nullopt;
}

/// Whether some part gets stuck, or nothing at a limit.
std::optional<bool> StuckSearch::decideByReduction() const {
  Network Silent = Net;
  Silent.Hidden.set(FirstEvent, Silent.Hidden.size());
  const LabelId Mark = Silent.Events.append("(moves)");
  Silent.Hidden.push_back(false);
  auto AlwaysShowsMore = [&](const Network &Seen) -> std::optional<bool> {
    Exploration Reduced = minimize(Seen, Equivalence::Branching,
                                   {Settings.StateLimit, Settings.Threads});
    return Reduced.Graph ? std::optional(alwaysShowsMore(*Reduced.Graph))
                         : std::nullopt;
  };
  // Where the end always stays possible, each part can get there.
  if (std::optional<bool> CanEnd = AlwaysShowsMore(Silent); CanEnd != false)
    return CanEnd ? std::optional(false) : std::nullopt;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    if (Content[Part].all())
      continue;
    Network Marked = Silent;
    for (Network::Sync &S : Marked.Syncs)
      if (llvm::any_of(S.Parties,
                       [&](Network::Party P) { return P.Part == Part; }))
        S.Event = Mark;
    const Automaton &Table = *Net.Parts[Part].Table;
    const LabelId Own = Table.Labels.size();
    auto Copy = std::make_shared<Automaton>(
        Table.extended([&](StateId S, std::vector<Arc> &Arcs) {
          if (Content[Part][S] || Table.offers(S, Tau))
            Arcs.push_back({Own, S});
        }));
    Copy->Labels.append("");
    Marked.Parts[Part].Table = Copy;
    Marked.Syncs.push_back({Mark, {{Part, Own}}});
    if (std::optional<bool> IsLive = AlwaysShowsMore(Marked); IsLive != true)
      return IsLive ? std::optional(true) : std::nullopt;
  }
  return false;
}

/// Whether \p Part can move now. If not, gives the steps of those it waits on.
bool StuckSearch::stepsToward(StateId S, uint32_t Part,
                              std::vector<Step> &Out) {
  Out.clear();
  Needed.begin(Space, S);
  for (const Arc &A : arcsOf(S, Part)) {
    if (A.Label == Tau)
      return true;
    for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})])
      if (precedesEnd(Sync) && Needed.await(Sync))
        return true;
  }
  Needed.close([&](uint32_t Sync) { return precedesEnd(Sync); }, nullptr, Out);
  return false;
}

/// False too if \p Work ran out.
bool StuckSearch::isStuck(StateId S, uint32_t Part, Budget &Work) {
  if (isContent(S, Part))
    return false;
  llvm::SmallSetVector<StateId, 16> Reached;
  SmallVector<uint32_t, 16> From{NoIndex};
  std::vector<Step> Steps;
  Reached.insert(S);
  for (uint32_t I = 0; I < Reached.size(); ++I) {
    if (!Work.spend())
      return false;
    if (Moves.contains({Reached[I], Part}) ||
        stepsToward(Reached[I], Part, Steps)) {
      for (uint32_t Back = From[I]; Back != NoIndex; Back = From[Back])
        Moves.insert({Reached[Back], Part});
      return false;
    }
    for (const Step &Taken : Steps)
      if (Reached.insert(Taken.Target))
        From.push_back(I);
  }
  return true;
}

/// Goes on until those that the culprit waits on wait too, if they come to.
Finding StuckSearch::explain(Run Found) {
  constexpr uint64_t Effort = 20'000;
  Budget Settling(std::max<uint64_t>(scaled(Effort), 1000), "", "");
  auto AllWait = [&](StateId S, std::vector<Step> &Out) {
    return !stepsToward(S, Culprit, Out) && Out.empty();
  };
  if (std::optional<Run> More = findShortest(Found.End, AllWait, Settling)) {
    llvm::append_range(Found.Steps, More->Steps);
    Found.End = More->End;
  }
  const StateId End = Found.End;
  std::vector<Digraph::Edge> Waits;
  llvm::SetVector<uint32_t> Named;
  llvm::BitVector Stuck(Net.Parts.size()), Frozen = Guesser.findFrozen(End);
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    Budget Work(scaled(Effort), "", "");
    if (Part != Culprit &&
        (Frozen[Part] ? isContent(End, Part) : !isStuck(End, Part, Work)))
      continue;
    Stuck.set(Part);
    for (const Arc &A : arcsOf(End, Part))
      for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})])
        for (auto [Other, Label] : Flat.parties(Sync))
          if (!Net.Parts[Other].Table->offers(Space.localState(End, Other),
                                              Label))
            Waits.emplace_back(Part, Other);
  }
  Digraph WaitsOn(Net.Parts.size(), Waits);
  Named.insert(Culprit);
  for (size_t I = 0; I < Named.size(); ++I)
    Named.insert(WaitsOn[Named[I]].begin(), WaitsOn[Named[I]].end());
  auto Quote = [&](uint32_t Part) { return "'" + Net.Parts[Part].Name + "'"; };

  // The shortest circle through the nearest part that is on one.
  Components Circles = findComponents(WaitsOn);
  Digraph Members = Circles.members();
  auto First = llvm::find_if(Named, [&](uint32_t Part) {
    return Members[Circles.Of[Part]].size() > 1;
  });
  std::string Why;
  std::string Advice;
  if (First != Named.end()) {
    Advice = "break the circle: let one of these parts answer while it waits, "
             "or give one of the waits a timeout";
    Budget Unlimited(UINT64_MAX, "", "");
    auto Closes = [&](StateId Part, std::vector<Step> &Out) {
      Out.clear();
      for (uint32_t Other : WaitsOn[Part])
        Out.push_back({FirstEvent, Other, 0});
      return llvm::is_contained(WaitsOn[Part], *First);
    };
    Why = "; they wait in a circle: " + Net.Parts[*First].Name;
    Run Circle = findShortest(*First, Closes, Unlimited).value_or(Run());
    for (const Step &Next : Circle.Steps)
      Why += " -> " + Net.Parts[Next.Target].Name;
    Why += " -> " + Net.Parts[*First].Name;
  } else if (uint32_t Last = Named.back(); !Stuck[Last]) {
    Why = fmt::format("; {} will not take part", Quote(Last));
  }

  for (uint32_t Part : Stuck.set_bits())
    Named.insert(Part);
  constexpr size_t MaxListed = 8;
  std::vector<std::string> Names;
  Finding F{Verdict::Fail, "", eventsOf(Found.Steps, Net.Events)};
  for (uint32_t Part : Named) {
    const Network::Part &P = Net.Parts[Part];
    F.Parties.push_back(
        Standing::of(P.Name, *P.Table, Space.localState(End, Part)));
    if (Stuck[Part] && Names.size() < MaxListed)
      Names.push_back(Quote(Part));
  }
  if (Stuck.count() > MaxListed)
    Names.push_back(fmt::format("{} more", Stuck.count() - MaxListed));
  F.Reason =
      listed(Names, "and") + " can neither end nor ever move again" + Why;
  F.Advice = Advice;
  return F;
}

bool StuckSearch::isProved() {
  for (auto [Part, Own] : llvm::enumerate(Content))
    Own |= Proof.mayBeStuck(Part).flip();
  return llvm::all_of(Content, [](const auto &Own) { return Own.all(); });
}

/// By chance, or by heading for what may be a deadlock.
std::optional<Run> StuckSearch::guess(const Budget &Full) {
  constexpr uint64_t GuessWork = 1 << 22, Walked = 1 << 17;
  Budget Walks = Full.share(Walked);
  if (std::optional<Run> Found = Guesser.walk(Walks))
    return Found;
  std::vector<StateId> Candidate = Proof.suspectDeadlock().Candidate;
  auto IsDead = [&](StateId S, std::vector<Step> &Out) {
    Needed.findFewest(Space, S, Out);
    dropTick(Out);
    return Out.empty() && Guesser.findCulprit(S) != NoIndex;
  };
  Budget Greedy = Full.share(statesToGuess(Flat, GuessWork));
  return Candidate.empty() ? std::nullopt
                           : findGreedily(Space.initial(), IsDead,
                                          DistanceTo(Space, Candidate), Greedy);
}

Finding StuckSearch::run(bool Explains) {
  if (isProved() || (Proof.widen(Standstills::Brief) && isProved()))
    return {};
  // States cost more, and have more steps, the more parts there are.
  constexpr uint64_t QuickWork = 1 << 19, LongWork = 1 << 22,
                     BytesPerNode = 128;
  Budget Full = Settings.budgetFor(Space, BytesPerNode);
  Budget Quick = Full.share(QuickWork / Net.Parts.size());
  std::optional<Run> Some = searchReduced(Quick);
  if (Quick.exhausted())
    Some = guess(Full);
  std::optional<bool> Exists = Some.has_value();
  if (!Some && Quick.exhausted()) {
    Proof.widen(Standstills::Thorough);
    if (!isProved())
      Proof.count();
    Exists = isProved() ? false : decideByReduction();
  }
  if (Exists == false)
    return {};

  if (Some && Guesser.findCulprit(Some->End) != NoIndex) {
    Some = Guesser.shorten(*Some);
    Culprit = Guesser.findCulprit(Some->End);
  }
  uint32_t Known = Culprit;
  Budget Work = Full.share(scaled(LongWork));
  auto HasStuckPart = [&](StateId S, std::vector<Step> &Out) {
    for (Culprit = 0; Culprit < Net.Parts.size(); ++Culprit)
      if (isStuck(S, Culprit, Work))
        return true;
    Space.successors(S, Out);
    dropTick(Out);
    return false;
  };
  std::optional<Run> Found = findShortest(Space.initial(), HasStuckPart, Work);
  bool IsShortest = Found.has_value();
  if (!Found) {
    Culprit = Known;
    Found = Some ? Some : searchReduced(Full);
  }
  if (!Found && !Full.exhausted())
    return {};
  if (!Found)
    return Exists
               ? Finding::failure("a part can neither end nor ever move again" +
                                  NoTrace.str())
               : Finding::unknown(Full);
  Finding F =
      Explains ? explain(*Found)
               : Finding{Verdict::Fail, "", eventsOf(Found->Steps, Net.Events),
                         Standing::of(Space, Found->End, Net.Parts.size() - 1)};
  if (!IsShortest)
    F.Reason += MaybeLonger;
  return F;
}

Finding wright::checkStuck(const Network &Net, const CheckSettings &Settings) {
  llvm::IntEqClasses IslandOf(Net.Parts.size());
  for (const Network::Sync &S : Net.Syncs)
    for (Network::Party P : S.Parties)
      IslandOf.join(S.Parties[0].Part, P.Part);
  IslandOf.compress();
  std::vector<Island> Islands(IslandOf.getNumClasses());
  std::vector<uint32_t> Place;
  std::vector<llvm::BitVector> Contents = findContent(Net);
  for (auto [Part, Content] : llvm::enumerate(Contents)) {
    Island &Own = Islands[IslandOf[Part]];
    Place.push_back(Own.Net.Parts.size());
    Own.Net.Parts.push_back(Net.Parts[Part]);
    uint32_t &Parent = Own.Net.Parts.back().Parent;
    Parent = Parent != NoIndex && IslandOf[Parent] == IslandOf[Part]
                 ? Place[Parent]
                 : NoIndex;
    Own.Content.push_back(Content);
  }
  for (Network::Sync S : Net.Syncs) {
    Network &Own = Islands[IslandOf[S.Parties[0].Part]].Net;
    S.Event = Own.Events.intern(Net.Events[Net.visibleLabel(S)]);
    for (Network::Party &P : S.Parties)
      P.Part = Place[P.Part];
    Own.Syncs.push_back(std::move(S));
  }
  Finding Worst;
  for (Island &Own : Islands) {
    Own.Net.Hidden.resize(Own.Net.Events.size());
    Worst.keepWorse(StuckSearch(Own, Settings).run(true));
  }
  return Worst;
}

Finding wright::checkLastPartStuck(const Network &Net,
                                   const CheckSettings &Settings) {
  Island All{Net, findContent(Net)};
  for (llvm::BitVector &Content : llvm::drop_end(All.Content))
    Content.set();
  return StuckSearch(All, Settings).run(false);
}
