// A part is stuck exactly if some bottom component of the state graph has it
// stand still where it cannot end. Stubborn sets keep that, as long as no
// bottom component of the reduced graph ignores a step that is possible in it.

#include "StuckSearch.h"
#include "Spins.h"

#include "Engine/Minimize.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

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
std::optional<bool> StuckSearch::decideByReduction() {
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
    markStates(Marked, Mark, Part, [&](StateId S) {
      return Content[Part][S] || Net.Parts[Part].Table->offers(S, Tau);
    });
    if (std::optional<bool> IsLive = AlwaysShowsMore(Marked); IsLive != true)
      return IsLive ? std::optional(true) : std::nullopt;
    Proof.assumeWithin(Part, Content[Part]);
    if (isProved())
      break;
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

bool StuckSearch::isProved() {
  for (auto [Part, Own] : llvm::enumerate(Content))
    Own |= Proof.mayBeStuck(Part).flip();
  return llvm::all_of(Content, [](const auto &Own) { return Own.all(); });
}

/// By chance, or by heading for what may be a deadlock.
std::optional<Run> StuckSearch::guess(const Budget &Full) {
  constexpr uint64_t GuessWork = 1 << 22, Walked = 1 << 21;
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

Finding StuckSearch::run(bool Explains, function_ref<bool()> MayDeadlock) {
  if (isProved())
    return {};
  // States cost more, and have more steps, the more parts there are.
  constexpr uint64_t QuickWork = 1 << 19, LongWork = 1 << 22,
                     BytesPerNode = 128;
  Budget Full = Settings.budgetFor(Space, BytesPerNode);
  Budget Quick = Full.share(QuickWork / Net.Parts.size());
  std::optional<Run> Some = searchReduced(Quick);
  if (Quick.exhausted()) {
    if ((Proof.finishPairs() && isProved()) ||
        (Proof.widen(Standstills::Brief) && isProved()))
      return {};
    Some = guess(Full);
  }
  std::optional<bool> Exists = Some.has_value();
  if (!Some && Quick.exhausted()) {
    if (!MayDeadlock())
      Proof.assumeNoDeadlock();
    if (!isProved())
      Proof.drain();
    if (!isProved())
      Proof.count(Standstills::Brief);
    if (!isProved() && Proof.lookAtRounds())
      Proof.count(Standstills::Brief);
    if (!isProved())
      Proof.widen(Standstills::Thorough);
    if (!isProved())
      Proof.count(Standstills::Thorough);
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
