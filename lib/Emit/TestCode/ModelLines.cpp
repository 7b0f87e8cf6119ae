// The lines from which a player learns what the model allows.

#include "Plan.h"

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
  Out.push_back(makeLine("observations", Observations));
  Out.push_back(makeLine("ignore", Ignored));
}

void wright::writeModel(const Oracle &Allowed, const Alphabet &Names,
                        const Mapping &Map, Lines &Out) {
  writeNames(Names, Map, Out);
  for (auto [Name, Own] :
       llvm::zip(Names.events().strings(), Allowed.Parties)) {
    std::vector<std::string> Numbers;
    for (uint32_t P : Own)
      Numbers.push_back(std::to_string(P));
    if (!Numbers.empty())
      Out.push_back(makeLine("event " + Name.str(), Numbers));
  }
  std::vector<std::string> Starts;
  uint32_t Base = 0;
  for (const auto &[Table, Offers, KnowsOffers] : Allowed.Parts) {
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
