// The lines from which a player learns what the model allows.

#include "Plan.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <map>
#include <set>

using namespace wright;

static void writeNames(const Alphabet &Names, const Mapping &Map, Lines &Out) {
  std::vector<std::string> Observations, Ignored;
  Names.forEachName([&](StringRef Name, LabelId E) {
    // The system may echo what it was sent.
    bool IsPassedOver =
        Names.hidden()[E] || Names.directionOf(E) == Direction::Input ||
        (E == Tick && Names.directionOf(E) != Direction::Output);
    std::string Event = Names.events()[E].str();
    Out.push_back(makeLine("name " + Name.str(), IsPassedOver
                                                     ? ArrayRef<std::string>()
                                                     : ArrayRef(Event)));
  });
  for (LabelId E = Tick; E < Names.events().size(); ++E)
    if (Names.directionOf(E) == Direction::Output)
      Observations.push_back(Names.events()[E].str());
  for (const MeaningTable::Entry &E : Map.Events.entries()) {
    if (E.Is.Kind != Meaning::Ignore)
      continue;
    Ignored.push_back(E.Pattern);
    llvm::append_range(Ignored, E.Is.Aliases);
  }
  // An action that has code of its own may be observed as well.
  for (const MeaningTable::Entry &E : Map.Actions.entries()) {
    if (E.Is.Kind == Meaning::Unmapped)
      continue;
    Ignored.push_back(E.Pattern);
    if (StringRef(E.Pattern).contains('('))
      Ignored.push_back(StringRef(E.Pattern).split('(').first.str());
  }
  Out.push_back(makeLine("observations", Observations));
  Out.push_back(makeLine("ignore", Ignored));
}

void wright::writeModel(const Oracle *Allowed, const Alphabet &Names,
                        const Mapping &Map, Lines &Out) {
  writeNames(Names, Map, Out);
  if (!Allowed) {
    Out.push_back(makeLine("start"));
    return;
  }
  for (auto [Name, Own] :
       llvm::zip(Names.events().strings(), Allowed->Parties)) {
    std::vector<std::string> Numbers;
    for (uint32_t P : Own)
      Numbers.push_back(std::to_string(P));
    if (!Numbers.empty())
      Out.push_back(makeLine("event " + Name.str(), Numbers));
  }
  std::vector<std::string> Starts;
  uint32_t Base = 0;
  for (const auto &[Table, Offers, KnowsOffers] : Allowed->Parts) {
    Starts.push_back(std::to_string(Base));
    for (StateId S = 0; S < Table.numStates(); ++S) {
      for (const Arc &A : Table.arcs(S))
        Out.push_back(
            makeLine(fmt::format("arc {} {}", Base + S, Table.Labels[A.Label]),
                     std::to_string(Base + A.Target)));
      for (const std::vector<LabelId> &Offer : Offers[S]) {
        std::vector<std::string> Events;
        for (LabelId L : Offer)
          Events.push_back(Table.Labels[L].str());
        Out.push_back(makeLine(fmt::format("offer {}", Base + S), Events));
      }
    }
    Base += Table.numStates();
  }
  Out.push_back(makeLine("start", Starts));
}

std::string wright::spellPlace(Loc Where, const SourceManager &Sources) {
  Position At = Where ? Sources.position(Where) : Position();
  return At.Line
             ? fmt::format("{}:{}", llvm::sys::path::filename(At.Path), At.Line)
             : "";
}

void wright::writePlaces(const Network &Net, const llvm::BitVector &Hidden,
                         const SourceManager &Sources, Lines &Out) {
  constexpr size_t MostPlaces = 3;
  // For each table, where it has each of its labels.
  std::map<const Automaton *, std::vector<std::set<Loc>>> Found;
  std::vector<std::set<Loc>> OfEvent(Net.Events.size());
  for (const Network::Sync &S : Net.Syncs) {
    if (Hidden[S.Event] || S.Parties.empty())
      continue;
    const Automaton &Table = *Net.Parts[S.Parties[0].Part].Table;
    auto [Own, IsNew] = Found.try_emplace(&Table, Table.Labels.size());
    for (size_t I = 0; IsNew && I < Table.ArcInfos.size(); ++I)
      if (Table.ArcInfos[I].Where)
        Own->second[Table.Arcs[I].Label].insert(Table.ArcInfos[I].Where);
    const std::set<Loc> &Here = Own->second[S.Parties[0].Label];
    OfEvent[S.Event].insert(Here.begin(), Here.end());
  }
  for (auto [Event, Places] : llvm::zip(Net.Events.strings(), OfEvent)) {
    StringTable Spelled;
    for (Loc Where : Places)
      if (Spelled.size() <= MostPlaces)
        Spelled.intern(Spelled.size() < MostPlaces ? spellPlace(Where, Sources)
                                                   : "...");
    if (Spelled.size())
      Out.push_back(makeLine("line " + Event.str(),
                             llvm::join(Spelled.strings(), " or ")));
  }
}
