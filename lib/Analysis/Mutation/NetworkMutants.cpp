// The mutants of a network, judged by the tables that generated tests hold.
//
// A slip changes one cluster, so only that is determinised again. To find a
// test, it tries the plain run through the slip. It then searches the pairs of
// where model and mutant stand, from the end of that run backwards, for a place
// where the mutant may fail. If there is none, the mutant conforms to the
// model.
//
// The clusters around the slip can often show that alone. Where they show a
// failure, either the whole can follow them there, or it has a cluster that
// must be heeded too.

#include "Hunt.h"
#include "Recordings.h"

#include "Engine/PlainRuns.h"

using namespace wright;

/// \p Given, with a meaning for each event that it lacks: a test sends what an
/// unattached port waits for, and observes all else.
static std::unique_ptr<Mapping> completeMapping(const Mapping &Given,
                                                const Lts &Model) {
  const Network &Net = *Model.Net;
  auto Whole = std::make_unique<Mapping>("", Loc());
  std::vector<Meaning::Form> Kinds(Net.Events.size(), Meaning::Expect);
  for (const Network::Sync &S : Net.Syncs) {
    const Network::Part &P = Net.Parts[S.Parties.front().Part];
    auto IsOwn = [&](Network::Party Other) {
      return Net.Parts[Other.Part].Owner == P.Owner ||
             Net.Parts[Other.Part].Owner == NoIndex;
    };
    if (S.Event == Tau || P.Owner == NoIndex || !llvm::all_of(S.Parties, IsOwn))
      continue;
    const ElementType &Type =
        *Model.System->System.Instances[InstanceId(P.Owner)].Type;
    auto [Index, Name] =
        Type.splitLabel(P.Table->Labels[S.Parties.front().Label]);
    if (Index == NoIndex)
      continue;
    const Interface &Side = Type.Interfaces[Index];
    if (LabelId Label = Side.Protocol->Labels.find(Name);
        Label != NoIndex && Side.Initiates[Label] == Type.IsConnector)
      Kinds[S.Event] = Meaning::Run;
  }
  for (LabelId Event = Tick; Event < Net.Events.size(); ++Event) {
    Meaning::Form Kind = Given.Events[Net.Events[Event]].Kind;
    Whole->Events.add(
        {Net.Events[Event].str(),
         {},
         {Kind != Meaning::Unmapped || Event == Tick ? Kind : Kinds[Event]}});
  }
  return Whole;
}

namespace {
class NetworkMutants final : public Mutants {
public:
  NetworkMutants(const Lts &Model, const Mapping &Given, uint64_t StateLimit)
      : Net(*Model.Net), Map(completeMapping(Given, Model)),
        Names(Model, Map.get()), StateLimit(StateLimit), Plain(Net),
        Slips(listSlips(Net, Faults)), Seen(Net, Names, StateLimit),
        Runs(Net, Seen) {}

  /// Whether the model itself is within the limit.
  bool isWhole() const { return Seen.isWhole(); }

  ArrayRef<Fault> faults() const override { return Faults; }

  uint32_t judge(size_t Fault, const Suite &Tests) override {
    for (const TestCase &Test : Tests.tests().drop_front(Runs.size())) {
      Seen.IsLost = false;
      Runs.add(scriptOf(Test, Tests));
      HasLostTests |= Seen.IsLost;
    }
    Seen.IsLost = false;
    Trial *Both = trialOf(Fault);
    if (!Both)
      return NoIndex;
    const uint32_t Test = Runs.findCatcher(Slips[Fault], *Both, [&] {
      return conformsNearby(*Both, Glance, nullptr);
    });
    IsUnjudged = Seen.IsLost;
    return IsUnjudged ? NoIndex : Test;
  }

  Finding findTest(size_t Fault, Suite &In) override {
    Seen.IsLost = false;
    Trial *Both = trialOf(Fault);
    Finding Result =
        Both ? decide(Slips[Fault], *Both, In) : Finding{Finding::Unknown};
    if (Seen.IsLost ||
        ((HasLostTests || IsUnjudged) && Result.Kind != Finding::Equivalent))
      return {Finding::Unknown};
    return Result;
  }

private:
  static constexpr StringLiteral Conforms =
      "the model allows all that it then does";
  /// The positions that the searches before the last may meet.
  static constexpr uint64_t Glance = 50, Brief = 300, Nearby = 3000;
  /// The same slip at the same place in the text is seldom any easier in
  /// another part or with other values.
  struct Effort {
    explicit Effort(uint64_t StateLimit) : ToReach(StateLimit) {}

    /// For a run through its arc, and for a proof from the pieces nearby.
    Patience ToReach, ToProve{Nearby};
    /// The failures that are tried for one that a test can steer to.
    Patience ToSteer{200};
  };

  Finding decide(const Slip &Mistake, Trial &Both, Suite &In) {
    const bool HasBranches =
        Seen.Clusters[Both.Changed].Parts.size() > 1 && !Both.Mutant.isListed();
    if (Both.isAlike(HasBranches ? std::min(Brief, StateLimit) : StateLimit))
      return {Finding::Equivalent, {}, "nothing that is observed changes"};
    const uint32_t Arc = Plain.flat().FirstArc[Mistake.Part] + Mistake.Arc;
    Effort &Own =
        Efforts.try_emplace({Faults[Tried].Where, Mistake.Kind}, StateLimit)
            .first->second;
    if (std::exchange(ReachedArc, Arc) != Arc) {
      Through = Plain.find(monitorFor(Plain.flat(), Arc), Own.ToReach.states());
      if (Through.Kind == GoalSearch::Answer::Unknown)
        Own.ToReach.spend();
    }
    TestCase Test = testOf(Net, Through.Run, In);
    const Recording Script = scriptOf(Test, In);
    const ArrayRef<LabelId> Events = Script.events();
    if (Player(Both).fails(Script))
      return {Finding::Found, std::move(Test)};
    // The other two forms change how the arc is taken, and so may enable it.
    if (Through.Kind == GoalSearch::Answer::Impossible &&
        (Mistake.Kind == Slip::Repeated || Mistake.Kind == Slip::Misdirected))
      return {Finding::Equivalent, {}, "no run gets there"};
    if (conformsNearby(Both, Glance, nullptr))
      return {Finding::Equivalent, {}, Conforms.str()};

    Finding Result{Finding::Unknown};
    auto IsOpen = [&] {
      return Result.Kind == Finding::Unknown && Result.Reason.empty();
    };
    // A broad search finds short tests, and a deep one the ways to a
    // standstill.
    auto Settles = [&](ArrayRef<LabelId> Guide, uint64_t Wide, uint64_t Far) {
      if (IsOpen())
        Result = search(Both, Hunt::Broad, Guide, Wide, In);
      if (IsOpen())
        Result = search(Both, Hunt::Deep, Guide, Far, In);
      return !IsOpen();
    };
    auto SettlesBriefly = [&](ArrayRef<LabelId> Guide) {
      return Settles(Guide, Brief, Brief);
    };
    const int64_t Had = Credit += CreditPerFault;
    const bool IsProved =
        !SettlesBriefly(Events) &&
        conformsNearby(Both, Own.ToProve.states(), SettlesBriefly);
    if (IsProved || !IsOpen())
      Credit = Had;
    if (IsProved)
      return {Finding::Equivalent, {}, Conforms.str()};
    // A wide position costs more, so fewer fit the same limit.
    constexpr size_t PiecesPerState = 32;
    const uint64_t Most =
        Allowance.states() / (1 + Seen.Pieces.size() / PiecesPerState);
    if (!Settles(Events, std::min(Most, std::max(Most / 8, Nearby)), Most))
      Result = search(Both, Hunt::Stray, Events, std::max(Most / 8, Brief), In);
    if (IsOpen()) {
      Own.ToProve.spend();
      return {.Kind = Finding::Unknown, .Spent = Allowance.spend()};
    }
    if (Result.Kind != Finding::Elusive)
      return Result;
    // Stubborn sets keep some failure, which need not be one to steer to.
    Finding Other =
        search(Both, Hunt::Full, Events, Most, In, Own.ToSteer.states());
    if (Other.Kind == Finding::Found)
      return Other;
    if (!NeedsTests)
      Own.ToSteer.spend();
    return Result;
  }

  /// Whether some pieces around the changed one show that it never fails,
  /// whatever the others do. \p Settles gets the runs of the whole on which
  /// those pieces seem to fail, and may end the attempt.
  bool conformsNearby(Trial &Both, uint64_t Left,
                      function_ref<bool(ArrayRef<LabelId>)> Settles) {
    uint64_t RunsLeft = Settles ? Left / Brief : 0;
    Left = std::min(Left, StateLimit);
    Trial::PieceSet Near;
    Near.insert(Both.Changed);
    auto Heed = [&](ArrayRef<LabelId> Events) {
      const size_t Before = Near.size();
      for (LabelId Event : Events)
        Near.insert(Seen.Parties[Event].begin(), Seen.Parties[Event].end());
      return Near.size() > Before;
    };
    while (true) {
      Both.Near = Near;
      Hunt Around(Both, Hunt::Broad);
      if (!Around.next(Left)) {
        Both.Near.clear();
        return Around.isOver();
      }
      const std::vector<LabelId> Way = Around.way(),
                                 Suspects = Both.suspects(Around.position()),
                                 Pending = Both.pending(Around.position());
      Both.Near.clear();
      if (Heed(Suspects))
        continue;
      if (RunsLeft && Credit > 0) {
        const uint64_t Before = Plain.work();
        GoalSearch::Answer Whole = runWith(Way, &Near);
        Credit -= int64_t(Plain.work() - Before);
        RunsLeft = Whole.Kind == GoalSearch::Answer::Unknown ? 0 : RunsLeft - 1;
        if (Whole.Kind == GoalSearch::Answer::Found) {
          std::vector<LabelId> Guide;
          for (uint32_t Sync : Whole.Run)
            if (Seen.Flow[Net.eventOf(Sync)] != Direction::None)
              Guide.push_back(Net.eventOf(Sync));
          if (Settles(Guide))
            return false;
          if (Heed(Pending))
            continue;
        }
        const size_t Heeded = Near.size();
        for (uint32_t Part : Whole.Parts)
          Near.insert(Seen.pieceOf(Part));
        if (Near.size() > Heeded)
          continue;
      }
      if (!Heed(Way) && !Heed(Pending))
        return false;
    }
  }

  /// It has no events if the model lacks one.
  Recording scriptOf(const TestCase &Test, const Suite &In) const {
    std::vector<LabelId> Events;
    for (StringRef Name : In.eventsOf(Test)) {
      LabelId Event = Net.Events.find(Name);
      if (Event == NoIndex)
        return {Seen, {}};
      if (Seen.Flow[Event] != Direction::None)
        Events.push_back(Event);
    }
    return {Seen, std::move(Events)};
  }

  /// Null if the mutant is past the limit.
  Trial *trialOf(size_t Fault) {
    if (std::exchange(Tried, Fault) != Fault) {
      IsUnjudged = false;
      Current.reset();
      if (std::optional<Piece> Own = Seen.mutant(Slips[Fault]))
        Current.emplace(Seen, Seen.pieceOf(Slips[Fault].Part), std::move(*Own));
    }
    return Current ? &*Current : nullptr;
  }

  /// A run that starts with these inputs and outputs, and no others. With
  /// \p Near, only those of some pieces count, and the search is brief.
  GoalSearch::Answer runWith(ArrayRef<LabelId> Events,
                             const Trial::PieceSet *Near = nullptr) {
    auto IsNear = [&](uint32_t Index) { return Near->contains(Index); };
    std::vector<std::pair<uint32_t, LabelId>> Shown;
    for (uint32_t Sync = 0; Sync <= Net.Syncs.size(); ++Sync)
      if (LabelId Own = Net.eventOf(Sync);
          Seen.Flow[Own] != Direction::None &&
          (!Near || llvm::any_of(Seen.Parties[Own], IsNear)))
        Shown.emplace_back(Sync, Own);
    return Plain.find(Monitor::ofTrace(Events, Shown),
                      Near ? std::min(StateLimit, Nearby) : StateLimit,
                      Near != nullptr);
  }

  /// A test that starts with these inputs and outputs, or an empty one.
  TestCase testWith(ArrayRef<LabelId> Events, Suite &In) {
    // A search for a run costs about the square of its length.
    constexpr size_t MostEvents = 1000;
    if (Events.size() <= MostEvents)
      return testOf(Net, runWith(Events).Run, In);
    TestCase Test;
    if (Names.hidden() == Net.Hidden)
      for (LabelId Event : Events)
        Test.Events.push_back(In.Events.intern(Net.Events[Event]));
    return Test;
  }

  /// A test that starts with \p Events, or goes one further, and catches it.
  Finding testFrom(const Trial &Both, const std::vector<LabelId> &Events,
                   const Trial::Position &At, Suite &In) {
    std::vector<LabelId> Onward = Both.allowed(At);
    std::stable_partition(Onward.begin(), Onward.end(), [&](LabelId Event) {
      return Both.touchesChange(Event);
    });
    Onward.push_back(NoIndex);
    Player Play(Both);
    for (LabelId Next : Onward) {
      std::vector<LabelId> Longer = Events;
      if (Next != NoIndex)
        Longer.push_back(Next);
      if (!Play.fails({Seen, Longer}))
        continue;
      if (!NeedsTests)
        return {Finding::Found};
      TestCase Test = testWith(Longer, In);
      const Recording Script = scriptOf(Test, In);
      if (Script.events().empty())
        return {Finding::Unknown,
                {},
                "it can show, but no run was found that does the ignored "
                "events on the way there"};
      if (Play.fails(Script))
        return {Finding::Found, std::move(Test)};
    }
    return {Finding::Elusive};
  }

  Finding search(const Trial &Both, Hunt::Manner How, ArrayRef<LabelId> Guide,
                 uint64_t Left, Suite &In, size_t MostElusive = 4) {
    Left = std::min(Left, StateLimit);
    Hunt Pairs(Both, How, Guide);
    size_t Elusive = 0;
    for (; Elusive < MostElusive && Pairs.next(Left); ++Elusive)
      if (Finding Result =
              testFrom(Both, Pairs.way(NeedsTests), Pairs.position(), In);
          Result.Kind != Finding::Elusive)
        return Result;
    if (How == Hunt::Full && !Left)
      Allowance.spend();
    if (Elusive)
      return {Finding::Elusive};
    return Pairs.isOver() ? Finding{Finding::Equivalent, {}, Conforms.str()}
                          : Finding{Finding::Unknown};
  }

  const Network &Net;
  std::unique_ptr<Mapping> Map;
  Alphabet Names;
  uint64_t StateLimit;
  Patience Allowance{StateLimit};
  std::map<std::pair<Loc, Slip::Form>, Effort> Efforts;
  /// The steps that conformsNearby() may still spend on runs that settle
  /// nothing. Each fault that needs a search adds some.
  static constexpr int64_t CreditPerFault = 10'000;
  int64_t Credit = 10'000'000;
  PlainRuns Plain;
  std::vector<Fault> Faults;
  std::vector<Slip> Slips;
  Observed Seen;
  /// Those of the suite that is judged.
  Recordings Runs;
  /// Whether a test met a node that is past the limit: on the model, and on the
  /// last mutant.
  bool HasLostTests = false, IsUnjudged = false;
  /// The last fault that was asked about, and the last arc that was sought.
  size_t Tried = SIZE_MAX;
  std::optional<Trial> Current;
  uint32_t ReachedArc = NoIndex;
  GoalSearch::Answer Through{GoalSearch::Answer::Unknown};
};
} // namespace

std::unique_ptr<Mutants>
wright::seedNetwork(const Lts &Model, uint64_t StateLimit, PassContext &Ctx) {
  auto Seeded = std::make_unique<NetworkMutants>(Model, mappingOf(Ctx.module()),
                                                 StateLimit);
  if (Seeded->isWhole())
    return Seeded;
  Budget States(StateLimit, "states",
                "the option limit=N, or observe more events");
  States.spend(StateLimit + 1);
  States.report(Ctx.diags(), "composing the parts that meet in ignored events",
                Model.loc());
  return nullptr;
}
