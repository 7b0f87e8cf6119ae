// Paths from one subnet to another: C-paths between components, and I-paths
// within one.

#include "wright/Lowering/Subnets.h"
#include "wright/Pass/Registry.h"

using namespace wright;

/// Writes place, transition, \p Via, transition, place, for each pair of
/// transitions. Returns how many rows that made.
static size_t writeCrossings(const BehaviorGraph &BG, const Link &Via,
                             uint32_t ViaNode, Record Extra,
                             const Table &Rows) {
  const Subnet &Source = BG.subnets()[Via.From.In];
  const Subnet &Sink = BG.subnets()[Via.To.In];
  for (TransitionId Cause : Via.From.Transitions) {
    for (TransitionId Effect : Via.To.Transitions) {
      PlaceId Before = Source.Net->Transitions[Cause].From;
      PlaceId After = Sink.Net->Transitions[Effect].To;
      SmallVector<uint32_t, 5> Nodes;
      for (uint32_t Node : {Source.node(Before), Source.node(Cause), ViaNode,
                            Sink.node(Effect), Sink.node(After)})
        if (Node != NoIndex)
          Nodes.push_back(Node);
      Record Row{
          {"from", BG.eventOf(Via.From)},
          {"to", BG.eventOf(Via.To)},
          {"nodes",
           Value::List{Source.nameOf(Before), Source.nameOf(Cause), Via.Name,
                       Sink.nameOf(Effect), Sink.nameOf(After)},
           {&BG, Nodes}},
          {"_at", Via.Where}};
      llvm::append_range(Row, Extra);
      Rows.row(Row);
    }
  }
  return Via.From.Transitions.size() * Via.To.Transitions.size();
}

namespace {
struct CPathPass {
  static constexpr StringLiteral Name = "cpath";
  static constexpr StringLiteral Summary =
      "list the paths from one component to another";

  static PassResult run(BehaviorGraph &BG, PassContext &Ctx) {
    Table Rows = Ctx.report().table({"paths", "{nodes}"});
    size_t Count = 0;
    for (Id<Link> L : BG.Links.ids())
      Count += writeCrossings(BG, BG.Links[L], BG.node(L), {}, Rows);
    Ctx.report().say(counted(Count, "C-path"));
    Ctx.count("paths", Count);
    return PassResult::unchanged();
  }
};

/// Crosses wherever a Computation passes something on from one port to another,
/// or turns from one to another. The middle node is the component.
struct IPathPass {
  static constexpr StringLiteral Name = "ipath";
  static constexpr StringLiteral Summary =
      "list the paths from one port of a component to another";

  static PassResult run(Architecture &A, PassContext &Ctx) {
    const auto *BG = Ctx.lower<BehaviorGraph>(A);
    if (!BG)
      return PassResult::failed();
    SubnetIndex Index(A, *BG);
    Table Rows = Ctx.report().table({"paths", "{nodes} ({relation})"});
    size_t Count = 0;
    auto Write = [&](const Crossing &C) {
      Count += writeCrossings(
          *BG, C.Via, NoIndex,
          {{"relation", C.IsTransfer ? "transfer" : "sequencing"}}, Rows);
    };
    forEachCrossing(A, Index, *Ctx.get<Causes>(A), false, Write);
    Ctx.report().say(counted(Count, "I-path"));
    Ctx.count("paths", Count);
    return PassResult::unchanged();
  }
};
} // namespace

void registerCrossingPaths(Registry &R) {
  R.addPass<CPathPass>();
  R.addPass<IPathPass>();
}
