// The tests of Allen's thesis (CMU-CS-97-144) that compare processes.

#include "Checks.h"
#include "Spins.h"

#include "Engine/Minimize.h"
#include "Engine/Refinement.h"
#include "Engine/Subsets.h"

using namespace wright;

/// Each stable state of the specification offers something that \p V does not.
static std::string explainRefusal(const Violation &V, const Automaton &Spec,
                                  StringRef SpecName) {
  std::vector<std::string> Missing;
  size_t Options = 0;
  for (StateId S : V.SpecStates) {
    if (llvm::any_of(Spec.arcs(S), [](Arc A) { return A.Label == Tau; }))
      continue;
    ++Options;
    for (const Arc &A : Spec.arcs(S))
      if (!llvm::is_contained(V.Offered, A.Label) &&
          !llvm::is_contained(Missing, Spec.Labels[A.Label]))
        Missing.push_back(Spec.Labels[A.Label].str());
  }
  if (Options > 1 && Missing.size() > 1)
    return fmt::format("{} at once, which no choice of {} does",
                       listedInQuotes(Missing, "and"), SpecName);
  return fmt::format("{}, which {} promises", listedInQuotes(Missing, "and"),
                     SpecName);
}

/// What \p V says of \p Tested, whose labels are \p Events.
static Finding describeViolation(const Violation &V, StringRef Tested,
                                 const LabelTable &Events, StringRef SpecName,
                                 const Automaton &Spec) {
  Finding F{Verdict::Fail, "", eventsOf(V.Trace, Events)};
  if (V.Kind == Violation::Event)
    F.Reason = fmt::format("{} can do '{}' where {} does not allow it", Tested,
                           F.Trace.back(), SpecName);
  else if (V.Kind == Violation::Refusal)
    F.Reason = fmt::format("{} can refuse {}", Tested,
                           explainRefusal(V, Spec, SpecName));
  else
    F.Reason = fmt::format("{} can go on forever without an event of {}",
                           Tested, SpecName);
  if (V.Kind == Violation::Event)
    F.Advice =
        fmt::format("add this event to {} at that point, or take it out of {}",
                    SpecName, Tested);
  else if (V.Kind == Violation::Refusal)
    F.Advice = fmt::format(
        "let {} offer it there with '[]', or let {} choose with '|~|'", Tested,
        SpecName);
  F.Parties.push_back(Standing::of(SpecName.str(), Spec, V.SpecStates));
  return F;
}

/// Checks that \p Net refines \p Spec. The first \p NumTested parts are the
/// process under test, which is called \p Tested.
static Finding checkRefinement(const Network &Net, size_t NumTested,
                               StringRef Tested, StringRef SpecName,
                               const Automaton &Spec, ArrayRef<LabelId> Meaning,
                               const CheckSettings &Settings) {
  NetworkSpace Space(Net);
  Budget States = Settings.budgetFor(Space), Pairs = States;
  std::optional<Automaton> Impl = materialize(Space, States, false);
  if (!Impl)
    return Finding::unknown(States);
  std::optional<Violation> V = findViolation(Spec, *Impl, Meaning, Pairs);
  if (!V)
    return Pairs.exhausted() ? Finding::unknown(Pairs) : Finding();
  Finding F = describeViolation(*V, Tested, Net.Events, SpecName, Spec);
  if (!Space.isFinal(V->State)) {
    std::vector<Standing> Own = Standing::of(Space, V->State, NumTested);
    F.Parties.insert(F.Parties.begin(), Own.begin(), Own.end());
  }
  return F;
}

/// The deterministic process with the traces of \p Table, less \p Hidden.
static std::shared_ptr<const Automaton>
determinize(const Automaton &Table, const llvm::BitVector &Hidden,
            const CheckSettings &Settings) {
  return minimize(hide(Table, Hidden), Equivalence::Trace, Settings.StateLimit)
      .Graph;
}

/// Whether a port's environment may do each observed event, and end, at any
/// time.
static bool allowsAnything(const Automaton &Peer, const Interface &Port) {
  ArrayRef<Arc> Arcs = Peer.arcs(Peer.Initial);
  return Arcs.size() + 1 + Port.Initiates.count() == Port.Initiates.size() &&
         llvm::all_of(Arcs, [&](Arc A) {
           return A.Label == Tick || A.Target == Peer.Initial;
         });
}

namespace {
/// Holds a Computation to each of its ports. A small one is listed whole. A
/// large one is reduced: the ports are halved again and again, and each half
/// goes on with what is left once the other half is hidden. So n ports with a
/// branch each cost n log n.
///
/// Branching bisimulation makes one state of a cycle of hidden steps, just as
/// findViolation() treats work at other ports. True divergence is marked first.
class PortChecker {
public:
  static constexpr StringLiteral Tested = "the Computation";

  PortChecker(const ElementType &Type, const Network &Whole,
              std::vector<std::shared_ptr<const Automaton>> Peers,
              const CheckSettings &Settings)
      : Type(Type), Body(Whole), Peers(std::move(Peers)), Settings(Settings),
        Findings(Type.Interfaces.size()) {
    for (Network::Part &P : Body.Parts)
      P.Name = P.Parent != NoIndex ? "its branch " + P.Name
               : P.Name.empty()    ? Tested.str()
                                   : P.Name;
    for (StringRef Event : Body.Events.strings()) {
      auto [Port, Name] = Type.splitLabel(Event);
      PortOf.push_back(Port);
      LabelAtPort.push_back(
          Port == NoIndex ? Tau
                          : Type.Interfaces[Port].Protocol->Labels.find(Name));
    }
  }

  std::vector<Finding> run() && {
    uint64_t Small = Settings.MaxListed;
    for (const Network::Part &P : Body.Parts)
      Small = std::max<uint64_t>(Small, Small ? P.Table->numStates() : 0);
    uint32_t First = 0;
    for (; First < Findings.size(); ++First)
      if (Findings[First] = checkWhole(First, Small);
          Findings[First].Outcome == Verdict::Unknown)
        break;
    if (First == Findings.size())
      return std::move(Findings);

    // A cycle that needs several parts has no state that could be marked.
    if (!Settings.Strict && maySpinTogether(Type, Body)) {
      for (; First < Findings.size(); ++First)
        Findings[First] =
            First && Findings[First - 1].Outcome == Verdict::Unknown
                ? Findings[First - 1]
                : checkWhole(First, Settings.StateLimit);
      return std::move(Findings);
    }
    Network Net = Body;
    for (LabelId L = FirstEvent; L < Net.Events.size(); ++L)
      Net.Hidden[L] = PortOf[L] == NoIndex;
    if (!Settings.Strict)
      markSpins(Net, findSpins(Net, [&](const Network::Sync &S) {
                  return Net.isSilent(S);
                }));
    close(Net, 0, First, true);
    checkHalves(Net, First, Findings.size());
    return std::move(Findings);
  }

private:
  /// Holds the ports from \p Begin to \p End to their protocols.
  void close(Network &Net, uint32_t Begin, uint32_t End, bool Hide) const {
    std::vector<uint32_t> PartOf;
    for (uint32_t Port = Begin; Port < End; ++Port) {
      PartOf.push_back(Net.Parts.size());
      if (Peers[Port])
        Net.Parts.push_back({Type.Interfaces[Port].Name, Peers[Port]});
    }
    for (Network::Sync &S : Net.Syncs) {
      uint32_t Port = S.Event < PortOf.size() ? PortOf[S.Event] : NoIndex;
      if (Port < Begin || Port >= End)
        continue;
      Net.Hidden[S.Event] = Hide;
      if (LabelId Own = LabelAtPort[S.Event];
          Peers[Port] && Own != NoIndex &&
          !Type.Interfaces[Port].Initiates[Own])
        S.Parties.push_back({PartOf[Port - Begin], Own});
    }
  }

  std::vector<LabelId> meaningAt(uint32_t Port) const {
    std::vector<LabelId> Meaning{Tau, Tick};
    for (LabelId L = FirstEvent; L < PortOf.size(); ++L)
      Meaning.push_back(PortOf[L] == Port || PortOf[L] == NoIndex
                            ? LabelAtPort[L]
                        : Settings.Strict ? Tau
                                          : Elsewhere);
    Meaning.push_back(Tau); // The mark of a spin.
    return Meaning;
  }

  Finding checkWhole(uint32_t Port, uint64_t StateLimit) const {
    Network Net = Body;
    close(Net, 0, Port, false);
    close(Net, Port + 1, Findings.size(), false);
    CheckSettings Bounded = Settings;
    Bounded.StateLimit = std::min(StateLimit, Settings.StateLimit);
    const Interface &Side = Type.Interfaces[Port];
    return checkRefinement(Net, Body.Parts.size(), Tested, "port " + Side.Name,
                           *Side.Protocol, meaningAt(Port), Bounded);
  }

  /// \p Net shows just the ports from \p Begin to \p End.
  void checkHalves(const Network &Net, uint32_t Begin, uint32_t End) {
    Equivalence Kind = Settings.Strict ? Equivalence::DivergentBranching
                                       : Equivalence::Branching;
    ExploreOptions Options{Settings.StateLimit, Settings.Threads};
    if (End - Begin == 1) {
      Findings[Begin] =
          checkReduced(minimize(Net, Kind, Options).Graph.get(), Begin);
      return;
    }
    uint32_t Middle = (Begin + End) / 2;
    Network Low = Net, High = Net;
    close(Low, Middle, End, true);
    close(High, Begin, Middle, true);
    checkHalves(shrink(Low, Kind, Options), Begin, Middle);
    checkHalves(shrink(High, Kind, Options), Middle, End);
  }

  Finding checkReduced(const Automaton *Seen, uint32_t Port) {
    const Interface &Side = Type.Interfaces[Port];
    Budget Pairs = Settings.budget();
    std::optional<Violation> V =
        Seen ? findViolation(*Side.Protocol, *Seen, meaningAt(Port), Pairs)
             : std::nullopt;
    if (!V)
      return !Seen || Pairs.exhausted() ? Finding::unknown(Pairs) : Finding();
    // The whole says more: where each branch stands, and what else happened.
    constexpr uint64_t ListingWork = 1 << 20;
    if (!IsTooLargeToList && Settings.MaxListed) {
      Finding Full = checkWhole(Port, ListingWork / Body.Parts.size());
      if (Full.Outcome == Verdict::Fail)
        return Full;
      IsTooLargeToList = true;
    }
    Finding F = describeViolation(*V, Tested, Seen->Labels, "port " + Side.Name,
                                  *Side.Protocol);
    F.Reason += "; the trace shows only the events of this port";
    return F;
  }

  const ElementType &Type;
  Network Body;
  /// For each port, what its environment may do. Null if that is anything.
  std::vector<std::shared_ptr<const Automaton>> Peers;
  const CheckSettings &Settings;
  /// For each event of the body, its port or NoIndex, and its label there.
  std::vector<uint32_t> PortOf;
  std::vector<LabelId> LabelAtPort;
  std::vector<Finding> Findings;
  bool IsTooLargeToList = false;
};
} // namespace

std::vector<Finding> wright::checkPorts(const ElementType &Type,
                                        const Network &Body,
                                        const CheckSettings &Settings) {
  std::vector<std::shared_ptr<const Automaton>> Peers;
  llvm::DenseMap<const Automaton *, std::shared_ptr<const Automaton>>
      ByProtocol;
  for (const Interface &Port : Type.Interfaces) {
    std::shared_ptr<const Automaton> &Peer = ByProtocol[Port.Protocol.get()];
    if (!Peer)
      Peer = determinize(*Port.Protocol, Port.Initiates, Settings);
    if (!Peer)
      return {Type.Interfaces.size(), Finding::unknown(Settings.budget())};
    Peers.push_back(allowsAnything(*Peer, Port) ? nullptr : Peer);
  }
  return PortChecker(Type, Body, std::move(Peers), Settings).run();
}

static Finding checkPlays(std::string Name,
                          std::shared_ptr<const Automaton> Port,
                          StringRef RoleName, const Automaton &Role,
                          const CheckSettings &Settings) {
  auto Context =
      determinize(Role, llvm::BitVector(Role.Labels.size()), Settings);
  if (!Context)
    return Finding::unknown(Settings.budget());
  Network Net;
  Net.Events = Role.Labels;
  Net.Hidden.resize(Net.Events.size());
  for (LabelId L = FirstEvent; L < Role.Labels.size(); ++L)
    if (LabelId Own = Port->Labels.find(Role.Labels[L]); Own != NoIndex)
      Net.Syncs.push_back({L, {{0, Own}, {1, L}}});
  Net.Parts = {{std::move(Name), std::move(Port)}, {"", Context}};
  return checkRefinement(Net, 1, Net.Parts[0].Name, RoleName, Role,
                         llvm::to_vector(llvm::seq(Role.Labels.size())),
                         Settings);
}

Finding wright::checkCompatibility(const Interface &Port, const Interface &Role,
                                   const CheckSettings &Settings) {
  return checkPlays("port " + Port.Name, Port.Protocol, "role " + Role.Name,
                    *Role.Protocol, Settings);
}

Finding wright::checkUnattached(const Interface &Side, bool IsRole,
                                const CheckSettings &Settings) {
  auto Skip = std::make_shared<Automaton>();
  Skip->Arcs = {{Tick, 1}};
  Skip->First = {0, 1, 1};
  Finding F =
      IsRole
          ? checkPlays("", Skip, "role " + Side.Name, *Side.Protocol, Settings)
          : checkPlays("port " + Side.Name, Side.Protocol, "", *Skip, Settings);
  if (F.Outcome == Verdict::Fail) {
    llvm::erase_if(F.Parties, [](const Standing &P) { return P.Name.empty(); });
    F.Advice.clear();
    F.Reason =
        IsRole ? "nothing is attached, and the role needs a port that does "
                 "more than end"
               : "it is not attached, and it may not be ready to end unused";
  }
  return F;
}

Finding wright::checkSingleInitiator(const ElementType &Connector,
                                     const Network &Glue) {
  // For each event, a marked and an unmarked use, by the role and by the Glue.
  struct Uses {
    Loc Marked[2], Unmarked[2];
  };
  StringTable Events;
  std::vector<Uses> All;
  auto Add = [&](StringRef Event, bool ByGlue, const ArcInfo &Info) {
    uint32_t Index = Events.intern(Event);
    All.resize(Events.size());
    (Info.Marked ? All[Index].Marked : All[Index].Unmarked)[ByGlue] =
        Info.Where;
  };
  for (const Interface &Role : Connector.Interfaces)
    for (auto [A, Info] :
         llvm::zip(Role.Protocol->Arcs, Role.Protocol->ArcInfos))
      if (A.Label >= FirstEvent)
        Add(qualify(Role.Name, Role.Protocol->Labels[A.Label]), false, Info);
  Glue.forEachUse([&](StringRef Event, const ArcInfo &Info) {
    if (Connector.splitLabel(Event).Interface != NoIndex)
      Add(Event, true, Info);
  });

  for (auto [Event, U] : llvm::zip(Events.strings(), All)) {
    bool Wavers =
        (U.Marked[0] && U.Unmarked[0]) || (U.Marked[1] && U.Unmarked[1]);
    if (!Wavers && bool(U.Marked[0]) != bool(U.Marked[1]))
      continue;
    Finding F = Finding::failure(fmt::format(
        "'{}' is initiated {}", Event,
        Wavers ? "in one place and observed in another by the same process"
        : U.Marked[0] ? "by both its role and the Glue"
                      : "by neither its role nor the Glue"));
    for (bool ByGlue : {false, true})
      for (Loc Where : {U.Marked[ByGlue], U.Unmarked[ByGlue]})
        if (Where)
          F.Parties.push_back(
              {ByGlue ? "the Glue" : "the role", Where, {Event.str()}});
    return F;
  }
  return {};
}

Finding wright::checkInitiatorCommits(StringRef Name, const Automaton &Table,
                                      const CheckSettings &Settings,
                                      bool MayListen) {
  Subsets Normal(Table);
  const Arc *Culprit = nullptr;
  StateId Where = 0;
  auto Expand = [&](StateId Node, std::vector<Step> &Out) {
    llvm::SmallDenseSet<LabelId> Committed;
    for (StateId S : Normal.states(Node)) {
      if (Table.offers(S, Tau))
        continue;
      // The one event on offer at each role, or NoIndex for several.
      llvm::SmallDenseMap<StringRef, LabelId> Only;
      for (const Arc &A : Table.arcs(S)) {
        if (MayListen && !Table.info(Table.indexOf(A)).Marked)
          continue;
        StringRef Role =
            MayListen ? Table.Labels[A.Label].split('.').first : "";
        if (LabelId &Known = Only.try_emplace(Role, A.Label).first->second;
            Known != A.Label)
          Known = NoIndex;
      }
      for (auto [Role, Label] : Only)
        if (Label != NoIndex)
          Committed.insert(Label);
    }
    for (StateId S : Normal.states(Node)) {
      for (const Arc &A : Table.arcs(S)) {
        if (Table.info(Table.indexOf(A)).Marked &&
            !Committed.contains(A.Label)) {
          Culprit = &A;
          Where = S;
          return true;
        }
      }
    }
    Out.clear();
    for (const Arc &A : Normal.arcs(Node))
      Out.push_back({A.Label, A.Target, 0});
    return false;
  };
  Budget States = Settings.budget();
  std::optional<Run> Found = findShortest(0, Expand, States);
  if (!Found)
    return States.exhausted() ? Finding::unknown(States) : Finding();
  return {
      Verdict::Fail,
      fmt::format("it initiates '{}', but leaves the choice of it to others",
                  Table.Labels[Culprit->Label]),
      eventsOf(Found->Steps, Table.Labels),
      {Standing::of(Name.str(), Table, Where)}};
}
