// Warns of what no run of a chart uses.

#include "Hierarchy.h"

#include "wright/Support/Diagnostics.h"

using namespace wright;
using namespace wright::chart;

/// Sketches often leave a trigger out without meaning what UML makes of that.
static void warnOfDeadMoves(const Hierarchy &Tree, NodeId N,
                            Diagnostics &Diags) {
  const Node &Here = Tree.Nodes[N];
  ArrayRef<Offer> Completions = Tree.offers(N, Tau);
  if (Completions.empty() || Here.isParallel())
    return;
  auto Where = [&](Offer O) { return Tree.Moves[O.Move].Text->Where; };
  if (!Tree.isAtomic(N)) {
    if (llvm::none_of(Tree.Children[N], [&](NodeId Inner) {
          return Tree.Nodes[Inner].kind() == VertexKind::Final;
        }))
      Diags.warning(Where(Completions.front()),
                    "this transition never fires: it has no trigger, and '{}' "
                    "has no final state",
                    Tree.name(Here));
    return;
  }
  const Offer *Forced = llvm::find_if(Completions, [&](Offer O) {
    const Move &M = Tree.Moves[O.Move];
    return !M.MayWait && M.Partners == NoIndex && M.Enabling.isAlways();
  });
  if (Forced == Completions.end())
    return;
  for (const Offer &O : Tree.offers(N).drop_front(Completions.size()))
    Diags
        .warning(Where(O), "'{}' never fires here, since '{}' is left at once",
                 Tree.Events[O.Event], Tree.name(Here))
        .note(Where(*Forced), "by this transition, which has no trigger");
}

void chart::warnOfDeadParts(const Hierarchy &Tree,
                            const llvm::BitVector &Entered,
                            Diagnostics &Diags) {
  constexpr size_t MaxNamed = 8;
  std::vector<std::string> Names;
  Loc First;
  for (auto [N, Here] : llvm::drop_begin(llvm::enumerate(Tree.Nodes))) {
    if (Here.isPseudostate() || Here.kind() == VertexKind::Region)
      continue;
    if (!Entered[N] && Entered[Here.Parent]) {
      Names.push_back(Tree.name(Here).str());
      First = First ? First : Here.Vertex->Where;
    }
    if (Tree.isUml())
      warnOfDeadMoves(Tree, N, Diags);
  }
  if (!Names.empty())
    Diags.warning(First, "no run of '{}' enters {}", Tree.Chart.name(),
                  listedInQuotes(Names, "or", MaxNamed));
}
