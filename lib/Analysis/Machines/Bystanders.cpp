// A part is needed if a scenario names it, or if a message cannot be sent
// unless it starts something. One search for each message tells.

#include "Bystanders.h"

#include "Analysis/Machines/Projection.h"
#include "Engine/FlatNetwork.h"
#include "Engine/GoalSearch.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::projection;

namespace {
/// What a part can do first, internal choices aside, in flat arcs.
struct Opening {
  /// Those that it initiates or that the world outside does, and the others.
  std::vector<uint32_t> Starts, Responses;
};
} // namespace

static Opening findOpening(const FlatNetwork &Flat, uint32_t Part) {
  const Network::Part &P = Flat.Net.Parts[Part];
  auto IsAlone = [&](uint32_t Sync) {
    return llvm::all_of(Flat.parties(Sync), [&](Network::Party Other) {
      return Flat.Net.Parts[Other.Part].Owner == P.Owner;
    });
  };
  Opening First;
  llvm::SmallSetVector<StateId, 4> States;
  States.insert(P.Table->Initial);
  for (size_t I = 0; I < States.size(); ++I) {
    for (const Arc &A : P.Table->arcs(States[I])) {
      const uint32_t Arc = Flat.FirstArc[Part] + P.Table->indexOf(A);
      const ArcInfo Info = Flat.info(Arc);
      const bool Starts =
          A.Label != Tick && Info.Link == Branching::None &&
          (Info.Marked || Info.Flow == Direction::Output ||
           llvm::all_of(Flat.SyncsOf[Flat.Label[Arc]], IsAlone));
      if (A.Label == Tau)
        States.insert(A.Target);
      else
        (Starts ? First.Starts : First.Responses).push_back(Arc);
    }
  }
  return First;
}

/// The table of a part whose start has only the \p Kept flat arcs.
static std::shared_ptr<Automaton>
stilled(const FlatNetwork &Flat, uint32_t Part, ArrayRef<uint32_t> Kept) {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  auto Result = std::make_shared<Automaton>(Automaton{
      Table.Labels, Table.Initial, {0}, {}, {}, Table.StateInfos, Table.Texts});
  auto Keep = [&](uint32_t Arc) {
    Result->Arcs.push_back(Flat.own(Arc));
    Result->ArcInfos.push_back(Flat.info(Arc));
  };
  for (StateId S = 0; S < Table.numStates(); ++S) {
    if (S == Table.Initial)
      llvm::for_each(Kept, Keep);
    else
      for (const Arc &A : Table.arcs(S))
        Keep(Flat.FirstArc[Part] + Table.indexOf(A));
    Result->endState();
  }
  return Result;
}

static llvm::BitVector findNeeded(const FlatNetwork &Flat,
                                  ArrayRef<Opening> Openings,
                                  ArrayRef<BoundScenario> Scenarios) {
  constexpr uint64_t MostStates = 100'000;
  const Network &Net = Flat.Net;
  llvm::BitVector Needed(Net.Parts.size()), Avoided(Flat.Source.size());
  std::vector<const Message *> Messages;
  llvm::StringSet<> Named;
  for (const BoundScenario &Bound : Scenarios) {
    for (const Message &M : Bound.Messages)
      if (M.What == Message::Fate::Event)
        Messages.push_back(&M);
    for (const Scenario *Part : Bound.Parts)
      for (const Scenario::Lifeline &Line : Part->Lifelines)
        Named.insert(Line.label());
  }
  for (auto [Part, P] : llvm::enumerate(Net.Parts)) {
    Needed[Part] = Named.contains(StringRef(P.Name).split('/').first);
    for (uint32_t Arc : Openings[Part].Starts)
      Avoided[Arc] = !Needed[Part];
  }
  // A message that can be several events may be content with what others need.
  llvm::stable_sort(Messages, [](auto *A, auto *B) {
    return A->Labels.size() < B->Labels.size();
  });
  const Digraph SyncsOf = Net.syncsByEvent();
  GoalSearch Search(Net);
  llvm::DenseSet<ArrayRef<LabelId>> Done;
  for (const Message *M : Messages) {
    if (!Done.insert(M->Labels).second)
      continue;
    Monitor Goal;
    for (LabelId Event : M->Labels)
      Goal.add(Monitor::Start, SyncsOf[Event], Monitor::Matched);
    Goal.finish();
    if (Search.findAvoiding(Goal, Avoided, MostStates).Kind ==
        GoalSearch::Answer::Found)
      continue;
    for (uint32_t Sync : Search.find(Goal, MostStates).Run) {
      for (Network::Party P : Flat.parties(Sync)) {
        Needed.set(P.Part);
        for (uint32_t Arc : Openings[P.Part].Starts)
          Avoided.reset(Arc);
      }
    }
  }
  return Needed;
}

std::vector<std::string>
projection::stillBystanders(Lts &Model, ArrayRef<BoundScenario> Scenarios,
                            uint64_t Limit) {
  constexpr uint64_t MostStates = 10'000;
  // Any part might bring about what a `neg` forbids.
  if (llvm::any_of(Scenarios, [](auto &S) { return !S.Prohibitions.empty(); }))
    return {};
  if (!Model.System || !Model.Net || Model.IsReduced ||
      explore(*Model.Net, {MostStates, 1, false}).Result ==
          Exploration::Complete)
    return {};
  const FlatNetwork Flat(*Model.Net);
  std::vector<Opening> Openings;
  for (uint32_t Part = 0; Part < Flat.Net.Parts.size(); ++Part)
    Openings.push_back(findOpening(Flat, Part));
  const llvm::BitVector Needed = findNeeded(Flat, Openings, Scenarios);

  Network Calm = *Model.Net;
  std::vector<std::string> Names;
  for (auto [Part, P] : llvm::enumerate(Calm.Parts)) {
    if (Needed[Part] || Openings[Part].Starts.empty())
      continue;
    P.Table = stilled(Flat, Part, Openings[Part].Responses);
    Names.push_back(P.Name);
  }
  if (Names.empty())
    return {};
  NetworkSpace Space(Calm);
  Budget Work(Limit, "", "");
  Projector Steps(Space, Work);
  for (const BoundScenario &Bound : Scenarios)
    if (Steps.walk(Bound, Space.initial()).Refused || Work.exhausted())
      return {};
  Model.Net = std::move(Calm);
  Model.Graph = nullptr;
  return Names;
}

void projection::reportBystanders(const std::vector<std::string> &Parts,
                                  Report &Results) {
  constexpr size_t MostNamed = 3;
  if (Parts.empty())
    return;
  std::vector<std::string> Named = ArrayRef(Parts).take_front(MostNamed);
  if (Parts.size() > MostNamed)
    Named.push_back(counted(Parts.size() - MostNamed, "other"));
  Results.say(fmt::format("the scenarios need nothing that {} would start, so "
                          "that is left out; project<everyone> keeps it",
                          listed(Named, "and")));
  Results.data("bystanders", Parts);
}
