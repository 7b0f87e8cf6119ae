#include "wright/IR/StateSpace.h"

using namespace wright;

void StateSpace::stepsWith(StateId S, LabelId Label, std::vector<Step> &Out) {
  successors(S, Out);
  llvm::erase_if(Out, [&](const Step &Next) { return Next.Label != Label; });
}

std::string MachineSpace::Item::describe() const {
  if (Event.empty())
    return From;
  return fmt::format("{} -> {} : {}", From, To, spellArc(Event, Guard, Action));
}

void ExplicitSpace::successors(StateId S, std::vector<Step> &Out) {
  Out.clear();
  for (const Arc &A : Graph.arcs(S))
    Out.push_back(stepOf(A, Graph.indexOf(A)));
}

void ExplicitSpace::stepsWith(StateId S, LabelId Label,
                              std::vector<Step> &Out) {
  constexpr size_t ManyArcs = 32;
  Out.clear();
  if (Graph.arcs(S).size() < ManyArcs) {
    for (const Arc &A : Graph.arcs(S))
      if (Step Next = stepOf(A, Graph.indexOf(A)); Next.Label == Label)
        Out.push_back(Next);
    return;
  }
  auto ByLabel = [](const Step &A, const Step &B) { return A.Label < B.Label; };
  std::vector<Step> &All = Sorted[S];
  if (All.empty()) {
    successors(S, All);
    llvm::stable_sort(All, ByLabel);
  }
  auto [Begin, End] =
      std::equal_range(All.begin(), All.end(), Step{Label, 0, 0}, ByLabel);
  Out.assign(Begin, End);
}

MachineSpace::Item ExplicitSpace::item(uint32_t Number) const {
  if (StateId S = Number - Graph.numArcs(); Number >= Graph.numArcs())
    return {.From = stateName(S), .Where = stateLoc(S), .Drawn = S};
  ArcInfo Info = Graph.info(Number);
  return {stateName(Graph.sourceOf(Number)),
          stateName(Graph.Arcs[Number].Target),
          Graph.Labels[Graph.Arcs[Number].Label].str(),
          Graph.Texts[Info.Guard].str(),
          Graph.Texts[Info.Action].str(),
          Info.Where,
          Number};
}

void ExplicitSpace::appendItems(const Step *Taken,
                                SmallVectorImpl<uint32_t> &Out) const {
  if (Taken)
    Out.push_back(Taken->Cause);
  Out.push_back(Graph.numArcs() + (Taken ? Taken->Target : Graph.Initial));
}
