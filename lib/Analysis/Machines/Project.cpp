// Reduces a machine to the part that scenarios exercise.

#include "Bystanders.h"
#include "ProjectionInputs.h"
#include "ProjectionReport.h"

#include "Narrowing.h"
#include "ScenarioData.h"
#include "Vocabularies.h"
#include "wright/Engine/Explore.h"
#include "wright/Pass/Registry.h"

using namespace wright;
using namespace wright::projection;

namespace {
struct ProjectPass {
  static constexpr StringLiteral Name = "project";
  static constexpr StringLiteral Summary =
      "reduce a machine to the part that scenarios exercise";
  static constexpr PassRole Role = PassRole::Transform;

  enum class Mode : uint8_t { Walk, Set };

  std::vector<std::string> ScenarioNames;
  std::string MachineName, Start;
  bool Replies = true;
  Mode How = Mode::Walk;
  BindOptions Binding;
  bool Everyone = false;
  uint64_t Limit = 50'000'000;

  void options(OptionSet &Options) {
    Options.add("scenario", ScenarioNames, "the scenarios; by default all");
    Options.add("machine", MachineName, "the machine, or its class");
    Options.choice("mode", How, {"walk", "set"},
                   "follow the order of the messages, or only their names");
    Options.add("start", Start, "where runs begin: a state, or 'any'", "STATE");
    Options.add("skip-unknown", Binding.SkipUnknown,
                "skip messages to the machine that match no trigger");
    Options.add("replies", Replies, "has no effect: replies always match");
    Options.add("everyone", Everyone,
                "let parts that the scenarios do not need start things too");
    Options.add("limit", Limit, "the most steps to explore");
  }

  PassResult run(Module &M, PassContext &Ctx) const;
  std::vector<BoundScenario> bindAll(const ScenarioChoice &Scenarios,
                                     const Unit &Machine, const Alphabet &Names,
                                     Diagnostics &Diags) const;
  std::vector<StateId> findStarts(const Lts &Machine, const StateSpace &Space,
                                  const MachineSpace *Source,
                                  Diagnostics &Diags) const;
  /// Returns the view that holds the result, or null.
  Unit *project(Lts &Machine, Unit &Chosen, const Alphabet &Names,
                std::vector<BoundScenario> Candidates,
                const ScenarioChoice &Scenarios, PassContext &Ctx) const;
};
} // namespace

/// A scenario in which nothing matches is an error, unless it merely came along
/// with others that are about this machine. Returns nothing after an error.
std::vector<BoundScenario> ProjectPass::bindAll(const ScenarioChoice &Scenarios,
                                                const Unit &Machine,
                                                const Alphabet &Names,
                                                Diagnostics &Diags) const {
  BindOptions Options = Binding;
  Options.SkipUnknown |= How == Mode::Set;
  Options.SkipForbidden = How == Mode::Set;
  std::vector<BoundScenario> Scripts;
  for (const Scenario *S : Scenarios.Chosen) {
    std::optional<BoundScenario> Bound =
        bind(*S, Scenarios.Library, Names, Options, Diags);
    if (!Bound)
      return {};
    Scripts.push_back(std::move(*Bound));
  }
  bool Some =
      llvm::any_of(Scripts, [](const BoundScenario &S) { return S.matches(); });
  bool Failed = false;
  for (const BoundScenario &Bound : Scripts) {
    if (Bound.matches() || Scenarios.Parts.contains(&Bound.scenario()))
      continue;
    bool Speaks = llvm::any_of(Bound.Messages, [](const Message &M) {
      return M.What == Message::Fate::Unknown ||
             M.What == Message::Fate::Forbidden;
    });
    bool IsError =
        !Some || Speaks || Scenarios.Named.contains(&Bound.scenario());
    Failed |= IsError;
    Diagnostic &D = Diags.report(
        IsError ? Severity::Error : Severity::Warning, Bound.scenario().loc(),
        fmt::format("no message of scenario '{}' matches a trigger of '{}'{}",
                    Bound.scenario().name(), Machine.name(),
                    IsError ? "" : ", so it is left out"));
    if (IsError)
      noteVocabularies(Bound, Names, Machine.name(), D);
  }
  llvm::erase_if(
      Scripts, [&](const BoundScenario &S) { return Failed || !S.matches(); });
  return Scripts;
}

/// Whether the state of the chart called \p Name is or holds one of \p Atoms.
static bool isActiveIn(const MachineFacts &Machine, ArrayRef<uint32_t> Atoms,
                       StringRef Name) {
  for (uint32_t State : Atoms)
    for (; State != NoIndex; State = Machine.ChartStates[State].Parent)
      if (Machine.ChartStates[State].Name == Name)
        return true;
  return false;
}

std::vector<StateId> ProjectPass::findStarts(const Lts &Machine,
                                             const StateSpace &Space,
                                             const MachineSpace *Source,
                                             Diagnostics &Diags) const {
  if (Start.empty())
    return {Space.initial()};
  const MachineFacts *Flat = Machine.Machine.get();
  std::vector<StateId> Starts;
  for (StateId S = 0; S < Space.numStates(); ++S)
    if (Start == "any" || Space.stateName(S) == Start ||
        (Flat && isActiveIn(*Flat, Source->activeIn(S), Start)))
      Starts.push_back(S);
  if (!Starts.empty())
    return Starts;
  std::vector<StringRef> Known;
  if (Flat)
    for (const MachineFacts::ChartState &State : Flat->ChartStates)
      Known.emplace_back(State.Name);
  if (llvm::is_contained(Known, Start)) {
    Diags.error({}, "no run of '{}' enters state '{}'", Machine.name(), Start);
    return {};
  }
  Diagnostic &Error =
      Diags.error({}, "'{}' has no state '{}'", Machine.name(), Start)
          .suggest(Start, Known);
  constexpr size_t MaxListed = 12;
  std::vector<std::string> Shown;
  for (StateId S = 0; Flat && S < Space.numStates(); ++S)
    Shown.push_back(Space.stateName(S));
  if (Flat)
    Error.note(
        {}, "it has {}; a state with an alias goes by the text that is drawn",
        listedInQuotes(Shown, "and", MaxListed));
  return {};
}

/// Where the loop of \p Bound with the greatest finite bound begins.
static Loc findLongestLoop(const BoundScenario &Bound) {
  Loc Where;
  uint32_t Most = 0;
  for (const Scenario *Part : Bound.Parts)
    for (const Scenario::Item &Item : Part->Items)
      if (uint32_t Rounds =
              Item.Max == Scenario::Unbounded ? Item.Min : Item.Max;
          Rounds > Most)
        std::tie(Where, Most) = std::pair(Item.Where, Rounds);
  return Where;
}

/// Reports the fixed limit that \p Bound passed, and returns whether it did.
static bool reportExcess(const Projection &Result, const BoundScenario &Bound,
                         Diagnostics &Diags) {
  const Scenario &Top = Bound.scenario();
  switch (Result.Passed) {
  case Projection::Excess::None:
    return false;
  case Projection::Excess::Depth:
    Diags.error(Top.loc(),
                "with its references, this scenario nests 'par' and "
                "'critical' more than {} deep, which is the limit",
                Projector::MaxDepth);
    break;
  case Projection::Excess::Rounds:
    Diags.error(findLongestLoop(Bound),
                "the counted loops of scenario '{}' unroll to more than {} "
                "rounds, which is the limit; a loop without bounds has none",
                Top.name(), Projector::MaxRounds);
    break;
  case Projection::Excess::Repeats:
    Diags.error(Top.loc(),
                "the references of scenario '{}' repeat more than {} "
                "messages, which is the limit; a loop without bounds has none",
                Top.name(), Projector::MaxRepeats);
    break;
  }
  return true;
}

/// Refuses the scenario if the machine can do what one of its `neg`s forbids.
static void enforceProhibitions(const BoundScenario &Bound, Projector &Steps,
                                Projection &Result, Diagnostics &Diags) {
  for (auto [Neg, States] : llvm::zip(
           Bound.Prohibitions, Steps.findBreaches(Bound, Result.Starts))) {
    if (States.empty())
      continue;
    if (!Neg.HasOutputs) {
      Result = {};
      Result.Refused = Refusal{Neg.First, States, {}, Neg.Begin};
      return;
    }
    Diags.warning(Neg.Begin->Where,
                  "the machine accepts what it is sent in this 'neg'; whether "
                  "it answers as is forbidden is not checked");
  }
}

Unit *ProjectPass::project(Lts &Machine, Unit &Chosen, const Alphabet &Names,
                           std::vector<BoundScenario> Candidates,
                           const ScenarioChoice &Scenarios,
                           PassContext &Ctx) const {
  std::vector<std::string> Idle;
  if (!Everyone && How == Mode::Walk && Start.empty())
    Idle = stillBystanders(Machine, Candidates, Limit);
  bool FollowsData = Machine.hasData() && Start.empty() && How == Mode::Walk;
  if (const Unit *Drawn =
          FollowsData ? openMachine(Machine)->drawnIn() : nullptr)
    if (const auto *Chart = Drawn->as<Statechart>())
      bindData(Candidates, *Chart, Names.events(), mappingOfScenarios(Ctx));
  bool HasGuards =
      llvm::any_of(Candidates, [](auto &S) { return !S.Entries.empty(); });
  std::unique_ptr<StateSpace> Opened =
      Machine.Net ? openSpace(Machine)
                  : openMachine(Machine, {}, false,
                                {.Kind = FollowsData ? Stepping::Open
                                                     : Stepping::Control,
                                 .NamesTimers = true,
                                 .Forgets = HasGuards ? Stepping::Nothing
                                                      : Stepping::Irrelevant});
  StateSpace &Space = *Opened;
  const auto *Source = Machine.Net && !Machine.IsReduced
                           ? nullptr
                           : static_cast<const MachineSpace *>(&Space);
  Budget Work(Limit, "steps", "project<limit=N>");
  Projector Steps(Space, Work);
  auto IsWithinLimit = [&] {
    if (Work.exhausted() && !Space.isCutShort())
      Work.report(Ctx.diags(), fmt::format("projecting '{}'", Machine.name()));
    return !Work.exhausted();
  };
  if (!Start.empty() || (Candidates.size() > 1 && !Source))
    Steps.exploreAll();
  if (!IsWithinLimit())
    return nullptr;
  std::vector<StateId> Starts = findStarts(Machine, Space, Source, Ctx.diags());
  if (Starts.empty())
    return nullptr;

  std::vector<BoundScenario> Scripts;
  std::vector<Projection> Projections;
  std::vector<StringRef> OnlyParts;
  for (BoundScenario &Bound : Candidates) {
    Projection Result =
        How == Mode::Set ? Steps.intersect(Bound) : Steps.walk(Bound, Starts);
    // Timers that it does not name fire only if it needs them to.
    if (Result.Refused && FollowsData && Machine.Machine->hasTimers()) {
      BoundScenario Waiting = Bound;
      llvm::BitVector Unnamed = Machine.Machine->ownEvents();
      for (const Message &M : Bound.Messages)
        for (LabelId Label : M.Labels)
          if (Label < Unnamed.size())
            Unnamed.reset(Label);
      Waiting.Free |= Unnamed;
      if (Projection Later = Steps.walk(Waiting, Starts); !Later.Refused)
        std::tie(Bound, Result) = std::tie(Waiting, Later);
    }
    if (reportExcess(Result, Bound, Ctx.diags()) || !IsWithinLimit())
      return nullptr;
    if (How == Mode::Walk && !Result.Refused)
      enforceProhibitions(Bound, Steps, Result, Ctx.diags());
    if (!IsWithinLimit())
      return nullptr;
    if (Result.Refused && Scenarios.Parts.contains(&Bound.scenario())) {
      OnlyParts.push_back(Bound.scenario().name());
      continue;
    }
    Scripts.push_back(std::move(Bound));
    Projections.push_back(std::move(Result));
  }
  Ctx.count("steps", Work.spent());

  llvm::BitVector IsKept(Steps.numSteps());
  std::vector<StateId> Used, States;
  for (const Projection &P : Projections) {
    for (uint32_t Number : P.Kept)
      IsKept.set(Number);
    llvm::append_range(Used, P.Starts);
  }
  std::vector<uint32_t> Kept(IsKept.set_bits_begin(), IsKept.set_bits_end());
  Steps.sortByOrigin(Kept);
  ArrayRef<StateId> First = Used.empty() ? Starts : Used;
  // Where nothing is kept, the machine still starts.
  std::vector<Step> Entries;
  if (FollowsData && Kept.empty())
    Space.successors(Space.initial(), Entries);
  if (!Entries.empty())
    First = Entries.front().Target;
  Automaton Reduced = Steps.extract(
      Kept,
      llvm::is_contained(First, Space.initial()) ? Space.initial() : First[0],
      States);

  std::vector<std::pair<StateId, Step>> KeptSteps;
  for (uint32_t Number :
       Machine.hasData() ? ArrayRef(Kept) : ArrayRef<uint32_t>())
    KeptSteps.emplace_back(Steps.sourceOf(Number), Steps.step(Number));
  if (FollowsData) {
    std::vector<uint32_t> Left =
        forgetData(Reduced, States, *Source, KeptSteps);
    for (uint32_t &Index : Left)
      Index = Kept[Index];
    Kept = std::move(Left);
  }

  Ctx.report().field("machine", Machine.name());
  Ctx.report().data("mode", How == Mode::Set ? "set" : "walk");
  reportBystanders(Idle, Ctx.report());
  ProjectionReport Findings(Machine, Names, Space, Source, Steps, Scripts,
                            Projections, Ctx);
  Findings.scenarios(Starts.size() > 1);
  if (!OnlyParts.empty())
    Ctx.report().field("onlyAsParts", OnlyParts);
  Findings.kept(Reduced, Kept);
  if (Scripts.size() > 1)
    Findings.gaps(IsKept);
  bool Fails =
      llvm::any_of(Projections, [](auto &P) { return P.Refused.has_value(); });
  Ctx.report().verdict(Fails ? Verdict::Fail : Verdict::Pass);
  return &narrowTo(std::move(Reduced), States, KeptSteps, Space, Source,
                   Machine, Chosen, Ctx);
}

PassResult ProjectPass::run(Module &M, PassContext &Ctx) const {
  ScenarioChoice Scenarios = chooseScenarios(ScenarioNames, Ctx);
  if (Scenarios.Chosen.empty())
    return PassResult::failed();
  Unit *Chosen = chooseMachine(MachineName, Scenarios, Ctx);
  Lts *Machine = Chosen ? Ctx.lower<Lts>(*Chosen) : nullptr;
  if (!Machine)
    return PassResult::failed();
  Alphabet Names(*Machine);
  Names.addNames(mappingOfScenarios(Ctx));
  std::vector<BoundScenario> Scripts =
      bindAll(Scenarios, *Machine, Names, Ctx.diags());
  if (Scripts.empty())
    return PassResult::failed();
  Unit *Result =
      project(*Machine, *Chosen, Names, std::move(Scripts), Scenarios, Ctx);
  if (!Result)
    return PassResult::failed();
  Ctx.markTransformed(*Result);

  // What follows in the pipeline is about the projection alone.
  for (const Unit *Other : Ctx.candidates({Fsm::Kind, Lts::Kind}))
    if (Other != Result)
      M.removeLineage(*Other);
  return PassResult::changed();
}

void registerProject(Registry &R) { R.addPass<ProjectPass>(); }
