// Decides properties. A machine is searched with the observer. A network may be
// far too large for that, so a short search is followed by one of just the
// parts that the property names, and then by reduction, part by part, with only
// the observer's classes left visible.

#include "Checks.h"
#include "Watch.h"

#include "Engine/GoalSearch.h"
#include "Engine/Minimize.h"
#include "Engine/Subsets.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

/// The parts that take part in a watched event, with all others left free. They
/// have every run of the network, and more.
static Network namedParts(const Network &Net, const Observer &Watcher) {
  llvm::BitVector Named(Net.Parts.size(), Watcher.classOf(Tick) != 0);
  for (const Network::Sync &S : Net.Syncs)
    if (Watcher.classOf(S.Event))
      for (Network::Party P : S.Parties)
        Named.set(P.Part);
  Network Inner = restrictTo(Net, llvm::to_vector(Named.set_bits()));
  std::erase_if(Inner.Syncs,
                [](const Network::Sync &S) { return S.Parties.empty(); });
  return Inner;
}

/// Whether the observer can match, or nothing at a limit.
static std::optional<bool> matchesReduced(Network Net, const Observer &Watcher,
                                          const CheckSettings &Settings) {
  Observer OfClasses{
      {0, Watcher.classOf(Tick)}, Watcher.Next, Watcher.NeedsAnswer};
  Net.Events = LabelTable();
  for (Network::Sync &S : Net.Syncs) {
    uint32_t Class = Watcher.classOf(S.Event);
    S.Event = Class ? Net.Events.intern(std::to_string(Class)) : Tau;
    OfClasses.Classes.resize(Net.Events.size(), Class);
  }
  Net.Hidden = llvm::BitVector(Net.Events.size());
  Exploration Reduced = minimize(
      Net, Watcher.NeedsAnswer ? Equivalence::Branching : Equivalence::Trace,
      {Settings.StateLimit, Settings.Threads});
  if (!Reduced.Graph)
    return std::nullopt;
  ExplicitSpace Space(*Reduced.Graph);
  Budget States = Settings.budget();
  bool Matches = findMatch(Space, OfClasses, States).has_value();
  return States.exhausted() ? std::nullopt : std::optional(Matches);
}

/// Where the parties stand after \p Found, or just before it ends the run.
static StateId lastStand(const StateSpace &Space, const Run &Found) {
  ArrayRef<Step> Steps = Found.Steps;
  if (!Steps.empty() && Steps.back().Label == Tick)
    Steps = Steps.drop_back();
  return Steps.empty() ? Space.initial() : Steps.back().Target;
}

/// Given the Syncs of a run, each part's own steps depend on no other's.
static Finding replay(const Network &Net, ArrayRef<uint32_t> Syncs) {
  Finding F = Finding::failure(MaybeLonger.str());
  std::vector<std::vector<LabelId>> Own(Net.Parts.size());
  for (uint32_t Sync : Syncs) {
    if (LabelId Event = Net.eventOf(Sync); Event != Tau && !Net.Hidden[Event])
      F.Trace.push_back(Net.Events[Event].str());
    if (Sync < Net.Syncs.size())
      for (auto [Part, Label] : Net.Syncs[Sync].Parties)
        Own[Part].push_back(Label);
  }
  for (auto [P, Labels] : llvm::zip(Net.Parts, Own)) {
    Subsets Places(*P.Table);
    uint32_t Node = 0;
    for (LabelId Label : Labels)
      Node = Places.after(Node, Label);
    if (ArrayRef<StateId> States = Places.states(Node);
        P.Parent == NoIndex || P.Table->stateLoc(States.front()))
      F.Parties.push_back(Standing::of(P.Name, *P.Table, States));
  }
  return F;
}

/// Adds a part that picks an A, allows no other, and waits for a B. It can get
/// stuck exactly if a B can become impossible.
static Network withAsker(Network Net, const Observer &Watcher) {
  auto Asker = std::make_shared<Automaton>();
  const LabelId A = Asker->Labels.intern("A"), B = Asker->Labels.intern("B"),
                Both = Asker->Labels.intern("both");
  Asker->Arcs = {{A, 0},    {A, 1}, {B, 0},    {Both, 0}, {Both, 1},
                 {Tick, 2}, {B, 0}, {Both, 0}, {Both, 1}};
  Asker->First = {0, 6, 9, 9};
  for (Network::Sync &S : Net.Syncs)
    if (uint32_t Class = Watcher.classOf(S.Event))
      S.Parties.push_back({uint32_t(Net.Parts.size()), A + Class - 1});
  Net.Parts.push_back({"", Asker});
  return Net;
}

/// Fails if the observer can match. The reason is then only what to say of the
/// trace. With \p WantsRun a match is expected, and any run will do.
static Finding findInNetwork(const Network &Net, const Observer &Watcher,
                             const CheckSettings &Settings, bool WantsRun) {
  // States cost more, and have more steps, the more parts there are.
  constexpr uint64_t QuickWork = 1 << 18, LongWork = 1 << 23, BytesPerPair = 96;
  NetworkSpace Space(Net);
  Budget Full = Settings.budgetFor(Space, BytesPerPair);
  auto Search = [&](Budget States) -> std::optional<Finding> {
    if (std::optional<Run> Found = findMatch(Space, Watcher, States))
      return Finding{
          Verdict::Fail, "", eventsOf(Found->Steps, Net.Events),
          Standing::of(Space, lastStand(Space, *Found), Net.Parts.size())};
    return States.exhausted() ? std::nullopt : std::optional(Finding());
  };
  auto Guided = [&]() -> std::optional<Finding> {
    GoalSearch::Answer Some =
        GoalSearch(Net).find(Watcher.monitor(Net), Full.limit());
    if (Some.Kind == GoalSearch::Answer::Found)
      return replay(Net, Some.Run);
    bool IsProved =
        Some.Kind == GoalSearch::Answer::Impossible && !Watcher.NeedsAnswer;
    return IsProved ? std::optional(Finding()) : std::nullopt;
  };
  const Budget Quick = Full.share(QuickWork / Net.Parts.size());
  if (std::optional<Finding> F = Search(Quick))
    return *F;
  if (std::optional<Finding> F = WantsRun ? Guided() : std::nullopt)
    return *F;
  if (!Watcher.NeedsAnswer) {
    Network Inner = namedParts(Net, Watcher);
    NetworkSpace Local(Inner);
    if (Budget States = Quick;
        !findMatch(Local, Watcher, States) && !States.exhausted())
      return {};
  }
  std::optional<bool> Exists = matchesReduced(Net, Watcher, Settings);
  if (Exists == false)
    return {};
  if (std::optional<Finding> F =
          Search(Exists ? Full.share(LongWork / Net.Parts.size()) : Full))
    return *F;

  if (Watcher.NeedsAnswer && Watcher.classOf(Tick) == Observer::InC)
    if (Finding F = checkLastPartStuck(withAsker(Net, Watcher), Settings);
        !F.Parties.empty())
      return F;
  if (std::optional<Finding> F = WantsRun ? std::nullopt : Guided())
    return *F;
  return Exists ? Finding::failure(NoTrace.str()) : Finding::unknown(Full);
}

static Finding findInMachine(const Lts &Model, MachineSpace &Space,
                             const Observer &Watcher, Budget States,
                             bool &IsReal) {
  std::optional<Run> Found = findMatch(Space, Watcher, States);
  if (!Found && Space.isCutShort())
    return {Verdict::Unknown, "making the machine's steps stopped at a limit"};
  if (!Found)
    return States.exhausted() ? Finding::unknown(States) : Finding();
  IsReal = llvm::none_of(Found->Steps, [&](const Step &Taken) {
    return Taken.Cause != NoIndex && Space.detailOf(Taken).IsAssumed;
  });
  StateId End = lastStand(Space, *Found);
  Standing Own{fmt::format("{} in {}", Model.name(), Space.stateName(End)),
               Space.stateLoc(End),
               {}};
  std::vector<Step> Steps;
  Space.successors(End, Steps);
  for (std::string &Event : eventsOf(Steps, Space.labels()))
    if (!llvm::is_contained(Own.WaitingFor, Event))
      Own.WaitingFor.push_back(std::move(Event));
  Own.CanStepAlone = !Steps.empty();
  return {Verdict::Fail, "", eventsOf(Found->Steps, Space.labels()), {Own}};
}

/// A machine with data is first searched with what is open going either way,
/// which bounds its runs. A run that rests on that is sought again with values.
static Finding findInModel(const Lts &Model, const Observer &Watcher,
                           const CheckSettings &Settings, bool WantsRun) {
  constexpr uint64_t MostWithValues = 200'000;
  if (Model.Net && !Model.IsReduced)
    return findInNetwork(*Model.Net, Watcher, Settings, WantsRun);
  bool IsReal = false;
  Finding Bound = findInMachine(Model, *openMachine(Model), Watcher,
                                Settings.budget(), IsReal);
  if (!Model.hasData() ||
      (!Watcher.NeedsAnswer && (Bound.Outcome == Verdict::Pass ||
                                (IsReal && !Model.Machine->hasTimers()))))
    return Bound;
  std::unique_ptr<MachineSpace> Space =
      openMachine(Model, {}, false, {Stepping::Concrete});
  Finding Real = findInMachine(Model, *Space, Watcher,
                               Settings.budget().share(MostWithValues), IsReal);
  if (Real.Outcome != Verdict::Unknown && !Space->isPartial())
    return Real;
  if (Watcher.NeedsAnswer || Bound.Outcome == Verdict::Unknown)
    return Real.Outcome == Verdict::Fail && !Watcher.NeedsAnswer ? Real : Bound;
  return Real.Outcome == Verdict::Fail
             ? Real
             : Finding{Verdict::Unknown, "the only runs that were found need "
                                         "values that no search gave"};
}

static std::string quoteGlobs(ArrayRef<Claim::Text> Globs) {
  return listedInQuotes(
      llvm::map_to_vector(Globs, [](auto &Glob) { return Glob.Spelling; }),
      "or");
}

static std::string explainFailure(const Claim &C, ArrayRef<std::string> Trace) {
  std::string A = quoteGlobs(C.A), B = quoteGlobs(C.B);
  std::string Last = Trace.empty() ? "" : "'" + Trace.back() + "'";
  auto Culprit = [&](const std::string &Else) {
    return Last.empty() ? Else : Last;
  };
  switch (C.Kind) {
  case Claim::NeverAfter:
    return fmt::format("{} can happen after {}{}", Culprit(A), B,
                       C.C.empty() ? "" : " and before " + quoteGlobs(C.C));
  case Claim::NeverWith:
    return fmt::format("one run can have both {} and {}", A, B);
  case Claim::Precedes:
    return fmt::format("{} can happen before any {}", Culprit(B), A);
  case Claim::PrecedesEach:
    return fmt::format("{} can happen without its own {} before it", Culprit(B),
                       A);
  case Claim::LeadsTo:
    return fmt::format(
        Last == "'TICK'" ? fmt::runtime("after {}, the run can end without {}")
                         : fmt::runtime("after {}, {} can become impossible"),
        A, B);
  case Claim::Follows:
    return fmt::format("{} can happen where the process does not allow it",
                       Culprit("an event"));
  default:
    return Culprit(A) + " can happen";
  }
}

/// A claim says nothing if the events that set it off never happen.
static void warnIfVacuous(const Property &P, const Claim &C,
                          const Observer &Watcher, const Lts &Model,
                          const CheckSettings &Settings, Diagnostics &Diags) {
  auto Check = [&](uint32_t Mask, Loc Where, const std::string &What) {
    Observer First{Watcher.Classes,
                   [](StateId, uint32_t) { return Observer::Matched; }};
    for (uint32_t &Class : First.Classes)
      Class = (Class & Mask) != 0;
    if (findInModel(Model, First, Settings, true).Outcome == Verdict::Pass)
      Diags.warning(Where,
                    "{} can never happen, so property '{}' says nothing{}",
                    What, P.Name, C.Given.empty() ? "" : " for " + C.Given);
  };
  if (C.Kind == Claim::Follows)
    Check(UINT32_MAX, P.Where, "the events of this process");
  if (C.Kind == Claim::LeadsTo || C.Kind == Claim::NeverWith)
    Check(Observer::InA, C.A.front().Where, quoteGlobs(C.A));
  if (C.Kind != Claim::LeadsTo && !C.B.empty())
    Check(Observer::InB, C.B.front().Where, quoteGlobs(C.B));
}

static Finding checkClaim(const Property &P, const Claim &C, const Lts &Model,
                          const CheckSettings &Settings, Diagnostics &Diags) {
  if (C.Kind == Claim::Always)
    return {Verdict::Unknown,
            "'always' needs a machine whose data is evaluated"};
  std::optional<Observer> Watcher = Observer::of(C, Model, Diags);
  if (!Watcher)
    return {Verdict::Unknown, "it names an event that the model lacks"};
  Finding F = findInModel(Model, *Watcher, Settings, C.Kind == Claim::Possibly);
  if (F.Outcome == Verdict::Unknown)
    return F;
  if (C.Kind == Claim::Possibly && F.Outcome == Verdict::Fail)
    return {Verdict::Pass, "", std::move(F.Trace)};
  if (C.Kind == Claim::Possibly) {
    F = Finding::failure(fmt::format(
        "no run has {}{}", quoteGlobs(C.A),
        C.B.empty() ? "" : " without " + quoteGlobs(C.B) + " before it"));
    F.Advice = "run 'cover' to see which parts rule the event out, and let "
               "them allow it";
  } else if (F.Outcome == Verdict::Fail) {
    F.Reason.insert(0, explainFailure(C, F.Trace));
    if (C.Kind == Claim::LeadsTo)
      F.Advice = "add a retry or a timeout where this run goes astray, or name "
                 "that outcome after 'leads to'";
  } else {
    warnIfVacuous(P, C, *Watcher, Model, Settings, Diags);
  }
  return F;
}

Finding wright::checkProperty(const Property &P, const Lts &Model,
                              const CheckSettings &Settings,
                              Diagnostics &Diags) {
  Finding Worst;
  for (const Claim &C : P.Claims) {
    Finding F = checkClaim(P, C, Model, Settings, Diags);
    if (!C.Given.empty() && F.Outcome != Verdict::Pass)
      F.Reason = fmt::format("for {}, {}", C.Given, F.Reason);
    if (&C == P.Claims.data())
      Worst = std::move(F);
    else
      Worst.keepWorse(std::move(F));
  }
  if (P.Claims.empty())
    Diags.warning(P.Where, "the 'forall' of property '{}' has no values",
                  P.Name);
  return Worst;
}
