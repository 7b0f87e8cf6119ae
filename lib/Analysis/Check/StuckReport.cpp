// Says which parts are stuck at the end of a run, and what they wait for.

#include "StuckSearch.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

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
    Why = fmt::format("; '{}' will not take part", Net.Parts[Last].Name);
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
    if (Stuck[Part])
      Names.push_back(P.Name);
  }
  F.Reason = listedInQuotes(Names, "and", MaxListed) +
             " can neither end nor ever move again" + Why;
  F.Advice = Advice;
  return F;
}
