#include "Annealer.h"
#include "BranchAndCut.h"

#include "llvm/ADT/IntEqClasses.h"

#include <algorithm>

using namespace wright;
using namespace wright::order;

namespace {

/// An independent piece of a problem, with nodes and remedies numbered afresh.
struct Part {
  CutProblem Problem;
  /// The whole problem's number for each remedy.
  std::vector<uint32_t> Origin;
};

} // namespace

static bool isLastResort(const CutProblem &P, uint32_t A) {
  return P.Arcs[A].NumRemedies && P.Remedies[P.remediesOf(A)[0]].LastResort;
}

/// Flags the arcs that have no remedy, or only a last resort.
static std::vector<uint8_t> strongArcs(const CutProblem &P) {
  std::vector<uint8_t> Strong(P.Arcs.size());
  for (uint32_t A = 0; A < P.Arcs.size(); ++A)
    Strong[A] = P.Arcs[A].NumRemedies == 0 || isLastResort(P, A);
  return Strong;
}

/// Splits \p P into its cyclic components, joining those that share a remedy,
/// smallest first. A last resort that is on no cycle of strong arcs can never
/// be among the fewest, and is left out.
static std::vector<Part> split(const CutProblem &P) {
  CutGraph G(P);
  std::vector<uint32_t> Component =
      G.components(std::vector<uint8_t>(P.Arcs.size(), 1));
  std::vector<uint32_t> StrongComponent = G.components(strongArcs(P));

  llvm::IntEqClasses Joined(P.NumNodes);
  std::vector<uint32_t> Owner(P.Remedies.size(), NoIndex), Cyclic;
  for (uint32_t A = 0; A < P.Arcs.size(); ++A) {
    uint32_t C = Component[P.Arcs[A].From];
    if (C != Component[P.Arcs[A].To])
      continue;
    Cyclic.push_back(A);
    for (uint32_t R : P.remediesOf(A))
      for (; R != NoIndex; R = P.Remedies[R].Needs) {
        if (Owner[R] == NoIndex)
          Owner[R] = C;
        Joined.join(C, Owner[R]);
      }
  }
  Joined.compress();

  std::vector<Part> Parts;
  std::vector<uint32_t> PartOf(P.NumNodes, NoIndex),
      NewNode(P.NumNodes, NoIndex);
  std::vector<uint32_t> NewRemedy(P.Remedies.size(), NoIndex), List;
  for (uint32_t A : Cyclic) {
    const Arc &E = P.Arcs[A];
    uint32_t &Index = PartOf[Joined[Component[E.From]]];
    if (Index == NoIndex) {
      Index = Parts.size();
      Parts.emplace_back();
    }
    Part &Into = Parts[Index];
    auto Import = [&](uint32_t R) {
      if (NewRemedy[R] == NoIndex) {
        NewRemedy[R] = Into.Problem.addRemedy(P.Remedies[R]);
        Into.Origin.push_back(R);
      }
      return NewRemedy[R];
    };
    for (uint32_t N : {E.From, E.To})
      if (NewNode[N] == NoIndex)
        NewNode[N] = Into.Problem.NumNodes++;
    List.clear();
    if (!isLastResort(P, A) || StrongComponent[E.From] == StrongComponent[E.To])
      for (uint32_t R : P.remediesOf(A)) {
        uint32_t Needs = P.Remedies[R].Needs;
        if (Needs != NoIndex)
          Needs = Import(Needs);
        List.push_back(Import(R));
        Into.Problem.Remedies[List.back()].Needs = Needs;
      }
    Into.Problem.addArc(NewNode[E.From], NewNode[E.To], List);
  }
  std::stable_sort(Parts.begin(), Parts.end(),
                   [](const Part &A, const Part &B) {
                     return A.Problem.Arcs.size() < B.Problem.Arcs.size();
                   });
  return Parts;
}

/// Breaks the cycles of strong arcs alone, with the fewest last resorts.
static CutSolution solveStrongArcs(const CutGraph &G, Budget &Work) {
  const CutProblem &P = G.P;
  if (std::none_of(P.Remedies.begin(), P.Remedies.end(),
                   [](const Remedy &R) { return R.LastResort; }))
    return {Choice(P.Remedies.size())};
  CutProblem Strong;
  Strong.NumNodes = P.NumNodes;
  Strong.Remedies.resize(P.Remedies.size());
  std::vector<uint8_t> IsStrong = strongArcs(P);
  for (uint32_t A = 0; A < P.Arcs.size(); ++A)
    if (IsStrong[A])
      Strong.addArc(P.Arcs[A].From, P.Arcs[A].To, P.remediesOf(A));
  Budget Share = Work.share(Work.remaining() / 2);
  CutSolution Fewest = solveExactly(Strong, Share);
  Work.spend(Share.spent());
  for (uint32_t R = 0; R < P.Remedies.size(); ++R)
    if (Fewest.Chosen[R])
      G.choose(R, Fewest.Chosen);
  return Fewest;
}

/// A greedy order that extends \p Chosen, after a little local search.
static Layout firstLayout(const CutGraph &G, Choice Chosen, Budget &Work) {
  // This much is done even when no work is left.
  Budget Free(UINT64_MAX, "", "");
  Layout L =
      anneal(G, G.complete(std::move(Chosen), Free), {2, 0.2, 0.05}, Free);
  Work.spend(Free.spent());
  return L;
}

static int64_t cheapestRemedy(const CutProblem &P) {
  int64_t Least = INT64_MAX;
  for (const Remedy &R : P.Remedies)
    Least = std::min(
        Least, R.Cost + (R.Needs == NoIndex ? 0 : P.Remedies[R.Needs].Cost));
  return Least;
}

CutSolution wright::order::solveExactly(const CutProblem &Problem,
                                        Budget &Work) {
  CutSolution Whole{Choice(Problem.Remedies.size())};
  std::vector<Part> Parts = split(Problem);
  uint64_t ArcsLeft = 0;
  for (const Part &Piece : Parts)
    ArcsLeft += Piece.Problem.Arcs.size();

  for (const Part &Piece : Parts) {
    // A hard small part must not starve the larger ones that follow it.
    uint64_t Arcs = Piece.Problem.Arcs.size();
    Budget Share = Work.share(
        std::max(Work.remaining() / 8, Work.remaining() / ArcsLeft * Arcs));
    ArcsLeft -= Arcs;

    CutGraph G(Piece.Problem);
    CutSolution Strong = solveStrongArcs(G, Share);
    Layout Best = firstLayout(G, std::move(Strong.Chosen), Share);
    // Every part needs some remedy, and most need no more than that.
    int64_t Bound = cheapestRemedy(G.P);
    if (G.weight(Best.Chosen) % G.penalty() > Bound)
      Bound = std::max(Bound, branchAndCut(G, Best, Share));
    G.prune(Best, Share);
    Work.spend(Share.spent());

    int64_t Cost = G.weight(Best.Chosen) % G.penalty();
    // The bound assumes that the number of last resorts is the least.
    Whole.LowerBound += Strong.Optimal ? std::min(Bound, Cost) : 0;
    Whole.Optimal &= Strong.Optimal && Bound >= Cost;
    for (uint32_t R = 0; R < Piece.Origin.size(); ++R)
      Whole.Chosen[Piece.Origin[R]] = Best.Chosen[R];
  }
  return Whole;
}
