#include "Subject.h"

#include "Engine/Compose.h"
#include "wright/IR/Fsm.h"
#include "wright/IR/Scenario.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

static constexpr StringLiteral RestName = "\nrest";

static bool initiates(const Interface &Side, StringRef Event) {
  LabelId Label = Side.Protocol->Labels.find(Event);
  return Label != NoIndex && Side.Initiates[Label];
}

/// Whether it is for the Computation or Glue of \p Type to make an arc happen.
static bool initiates(const ElementType &Type, StringRef Label, ArcInfo Info) {
  auto [Index, Event] = Type.splitLabel(Label);
  if (Info.Marked || Index == NoIndex)
    return true;
  if (initiates(Type.Interfaces[Index], Event))
    return !Type.IsConnector;
  // A Glue hands on to one role what another initiated.
  return Type.IsConnector &&
         (Info.Flow == Direction::Output ||
          llvm::any_of(Type.Interfaces, [Name = Event](const Interface &Role) {
            return initiates(Role, Name);
          }));
}

/// \p Table with a loop on each state in which it may rest, on a last label.
static Automaton withRest(const Automaton &Table,
                          function_ref<bool(StringRef, ArcInfo)> Initiates) {
  Automaton Result = Table;
  LabelId Rest = Result.Labels.intern(RestName);
  std::vector<StateId> Sources;
  for (StateId S = 0; S < Table.numStates(); ++S)
    Sources.resize(Table.First[S + 1], S);
  Result.ArcInfos.resize(Result.numArcs());
  for (StateId S = 0; S < Table.numStates(); ++S) {
    bool CanEnd = false, IsBusy = false;
    for (const Arc &A : Table.arcs(S)) {
      CanEnd |= A.Label == Tick;
      IsBusy |= A.Label == Tau ||
                Initiates(Table.Labels[A.Label], Table.info(Table.indexOf(A)));
    }
    if (S == Table.Initial || CanEnd || !IsBusy) {
      Sources.push_back(S);
      Result.Arcs.push_back({Rest, S});
      Result.ArcInfos.emplace_back();
    }
  }
  Result.groupArcs(Table.numStates(), Sources);
  return Result;
}

static LabelId addRest(Network &Net, const Architecture &A) {
  Network::Sync Joint{Net.Events.intern(RestName), {}};
  llvm::DenseMap<const ElementType *, std::shared_ptr<const Automaton>> Tables;
  auto Join = [&](std::shared_ptr<const Automaton> Table) {
    uint32_t Part = Joint.Parties.size();
    Joint.Parties.push_back({Part, Table->Labels.size() - 1});
    Net.Parts[Part].Table = std::move(Table);
  };
  auto NextTable = [&]() -> const Automaton & {
    return *Net.Parts[Joint.Parties.size()].Table;
  };
  for (const Instance &I : A.System.Instances) {
    if (I.Type->Nested)
      continue;
    std::shared_ptr<const Automaton> &Table = Tables[I.Type];
    if (!Table)
      Table = std::make_shared<Automaton>(
          withRest(NextTable(), [&](StringRef Label, ArcInfo Info) {
            return initiates(*I.Type, Label, Info);
          }));
    Join(Table);
  }
  // The roles of a lone connector are parts too.
  if (Joint.Parties.size() < Net.Parts.size())
    for (const Interface &Role : A.System.Instances.begin()->Type->Interfaces)
      Join(std::make_shared<Automaton>(
          withRest(NextTable(), [&](StringRef Label, ArcInfo /*Info*/) {
            return initiates(Role, Label);
          })));
  Net.Hidden.resize(Net.Events.size());
  if (!Joint.Parties.empty())
    Net.Syncs.push_back(Joint);
  return Joint.Parties.empty() ? NoIndex : Joint.Event;
}

/// Lets \p Net do only what a graph that was derived from it does.
static void restrict(Network &Net, const Lts &Model, LabelId Rest) {
  auto Table = std::make_shared<Automaton>(*Model.Graph);
  uint32_t Part = Net.Parts.size();
  llvm::StringMap<bool> IsUnseen;
  for (const std::string &Name : Model.HiddenEvents)
    IsUnseen[Name] = true;
  for (Network::Sync &S : Net.Syncs)
    if (S.Event != Rest && !IsUnseen.lookup(Net.Events[S.Event]))
      S.Parties.push_back({Part, Table->Labels.intern(Net.Events[S.Event])});
  Net.Parts.push_back({Model.name().str(), Table, Model.loc()});
}

Subject::Subject(const Lts &Model, const Mapping &Map, Replayer::Limits Bounds)
    : Model(Model), Map(Map) {
  // Reducing a configuration loses its parties, so they are composed anew.
  const auto *A = Model.root().as<Architecture>();
  std::optional<Network> Net = Model.Net || !A ? Model.Net : compose(*A).Net;
  if (A && Net)
    Rest = addRest(*Net, *A);
  if (Net && !Model.Net)
    restrict(*Net, Model, Rest);

  Events = Net ? Net->Events : Model.labels();
  Hidden = Net ? Net->Hidden : llvm::BitVector(Events.size());
  for (const std::string &Name : Model.HiddenEvents)
    if (LabelId Event = Events.find(Name); Event != NoIndex)
      Hidden.set(Event);
  for (LabelId E = FirstEvent; E < Events.size(); ++E)
    if (E != Rest && Map.Events[Events[E]].Kind == Meaning::Ignore)
      Hidden.set(E);
  learnNames();

  if (Net) {
    Net->Hidden = Hidden;
    Player.emplace(*Net, Bounds);
    return;
  }
  Graph = Model.Graph;
  if (Hidden.any()) {
    auto Shown = std::make_shared<Automaton>(*Graph);
    for (Arc &Step : Shown->Arcs)
      Step.Label = Hidden[Step.Label] ? Tau : Step.Label;
    Graph = Shown;
  }
  Player.emplace(Graph);
}

void Subject::learnNames() {
  auto Learn = [&](StringRef Name, LabelId E) {
    Names.try_emplace(Name, Hidden[E] ? Skipped : E);
  };
  for (const MeaningTable::Entry &Entry : Map.Events.entries()) {
    LabelId E =
        Entry.Is.Kind == Meaning::Ignore ? Tau : Events.find(Entry.Pattern);
    if (E != NoIndex)
      for (const std::string &Alias : Entry.Is.Aliases)
        Learn(Alias, E);
  }
  for (LabelId E = Tau; E < Events.size(); ++E)
    if (E != Rest)
      Learn(Events[E], E);
  for (const std::string &Name : Model.HiddenEvents)
    Learn(Name, Tau);
  if (Model.root().as<Architecture>())
    return;

  // The trigger `open(key)` is logged as `open`, unless that is ambiguous.
  llvm::StringMap<LabelId> Bare;
  for (LabelId E = FirstEvent; E < Events.size(); ++E)
    if (auto [Entry, IsNew] = Bare.try_emplace(triggerName(Events[E]), E);
        !IsNew)
      Entry->second = NoIndex;
  if (Model.source())
    for (const auto &Entry : Bare)
      if (Entry.second != NoIndex && !Entry.first().empty())
        Learn(Entry.first(), Entry.second);
}

LabelId Subject::resolveOther(StringRef Logged) {
  constexpr size_t MostRemembered = 100'000;
  LabelId Event = Unknown;
  const Fsm *Machine = Model.source() ? Model.source()->as<Fsm>() : nullptr;
  if (Map.Events.anyIgnores(Logged))
    Event = Skipped;
  else if (Machine && !Logged.empty())
    if (LabelId Own = Machine->labelFor(Logged); Own != NoIndex)
      if (auto Found = Names.find(Machine->Graph->Labels[Own]);
          Found != Names.end())
        Event = Found->second;
  if (Names.size() < MostRemembered)
    Names[Logged] = Event;
  return Event;
}
