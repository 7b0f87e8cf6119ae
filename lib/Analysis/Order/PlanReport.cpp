#include "Planning.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::order;

/// The first line: what the plan costs, and whether anything could cost less.
static std::string headline(const Plan &P, Method M, const Budget &Work) {
  std::string Line =
      fmt::format("{} for {}", counted(P.NumStubs, "stub"),
                  counted(P.Cuts.size(), "cut dependency", "cut dependencies"));
  bool ByCoupling = M.Minimize == Objective::Coupling;
  if (ByCoupling)
    Line += fmt::format(", with coupling {:.4f}", P.Coupling);
  if (M.How != Strategy::Optimal)
    return fmt::format("{}, by strategy {}", Line,
                       StrategyNames[static_cast<size_t>(M.How)]);
  static constexpr StringRef Less[] = {"fewer stubs", "fewer cuts",
                                       "less coupling"};
  StringRef Better = Less[static_cast<size_t>(M.Minimize)];
  if (P.Optimal)
    return fmt::format("{}; optimal: no order has {}", Line, Better);
  return fmt::format(
      "{}; not proved best: no order has {} than {:.{}f}\nthe "
      "search stopped at {}",
      Line, Better, P.LowerBound, ByCoupling ? 4 : 0,
      P.MayLackStubs
          ? fmt::format(
                "the fixed limit of {} ancestors in which a stub is looked for",
                LinkGraph::MaxAncestors)
          : Work.explain());
}

namespace {
/// What the edges of a link say about why it is there.
struct Evidence {
  std::vector<StringRef> Kinds;
  llvm::SetVector<StringRef> Members;
  std::vector<std::string> References;
};
} // namespace

static Evidence evidenceFor(const Ord &Graph, const Link &L,
                            const SourceManager &Sources) {
  Evidence Found;
  llvm::SmallDenseSet<uint32_t, 16> Seen;
  for (uint32_t Number : L.Edges) {
    const OrdEdge &E = Graph.edges()[Number];
    Found.Kinds.push_back(dependencyName(E.Kind));
    for (uint32_t Use : E.Uses)
      Found.Members.insert(Graph.text(Use));
    for (uint32_t Site : E.Sites)
      if (Seen.insert(Site).second)
        Found.References.push_back(Graph.text(Site).str());
  }
  if (!Found.References.empty())
    return Found;
  for (uint32_t Number : L.Edges)
    if (Loc Where = Graph.edges()[Number].Where)
      Found.References.push_back(Sources.describe(Where));
  Found.References.erase(llvm::unique(Found.References),
                         Found.References.end());
  return Found;
}

/// One line on a client of a stub.
static std::string describeNeed(const Ord &Graph, const Link &L, Cut C,
                                const Evidence &Why) {
  constexpr size_t MaxReferences = 3;
  std::string Line = fmt::format("  for {} ({}", Graph.className(L.From),
                                 llvm::join(Why.Kinds, ", "));
  if (C.Stub != L.To)
    Line += fmt::format(", in place of {}", Graph.className(L.To));
  if (L.Holds == Strength::Strong)
    Line += ", strong";
  Line += ')';
  ArrayRef<std::string> References = Why.References;
  if (!References.empty())
    Line += " at " + llvm::join(References.take_front(MaxReferences), ", ");
  if (References.size() > MaxReferences)
    Line += fmt::format(" and {} more", References.size() - MaxReferences);
  return Line;
}

static void reportStubs(const Planned &P, PassContext &Ctx) {
  const Ord &Graph = P.Links->Graph;
  Report &Out = Ctx.report();
  Table Cuts = Out.table({.Name = "stubs", .DataOnly = true});
  std::vector<Record> Stubbed;
  std::vector<uint32_t> Stubs;
  for (ArrayRef<Cut> Rest = P.Steps.Cuts; !Rest.empty();) {
    uint32_t Stub = Rest.front().Stub;
    ArrayRef<Cut> Same = Rest.take_while([&](Cut C) { return C.Stub == Stub; });
    Rest = Rest.drop_front(Same.size());

    Out.say(fmt::format("stub {}", Graph.className(Stub)));
    llvm::SetVector<StringRef> Members, Clients;
    for (Cut C : Same) {
      const Link &L = P.Links->Links[C.Link];
      Evidence Why = evidenceFor(Graph, L, Ctx.session().Sources);
      Out.say(describeNeed(Graph, L, C, Why));
      Cuts.row({{"from", Graph.className(L.From), {&Graph, {}, L.Edges}},
                {"to", Graph.className(L.To)},
                {"kinds", Why.Kinds},
                {"stub", Graph.className(Stub)},
                {"strong", L.Holds == Strength::Strong},
                {"attributes", L.Attributes},
                {"methods", L.Methods},
                {"members", Value::borrow(Why.Members.getArrayRef())},
                {"at", Why.References},
                {"_tone", "cut"}});
      Members.insert(Why.Members.begin(), Why.Members.end());
      Clients.insert(Graph.className(L.From));
    }
    if (!Members.empty())
      Out.say("  fake " + llvm::join(Members, ", "));
    Stubs.push_back(Stub);
    Stubbed.push_back({{"class", Graph.className(Stub)},
                       {"neededBy", Clients.getArrayRef().vec()},
                       {"members", Members.getArrayRef().vec()}});
  }
  Table Classes = Out.table({.Name = "stubbed", .DataOnly = true});
  for (auto [Row, Stub] : llvm::zip(Stubbed, Stubs)) {
    Row.front().Points = {&Graph, Stub};
    Row.push_back({"_tone", "stubbed"});
    Classes.row(Row);
  }
}

void order::reportPlan(const Planned &P, Method M, const Budget &Work,
                       size_t Skipped, PassContext &Ctx) {
  const Ord &Graph = P.Links->Graph;
  const Plan &Steps = P.Steps;
  Report &Out = Ctx.report();
  Out.say(headline(Steps, M, Work));
  if (Steps.Capped.Cycles)
    Out.say(fmt::format("a component has more than {}, so only its shortest "
                        "were counted; raise the cap with cycles=N",
                        counted(M.MaxCycles, "cycle")));
  if (Steps.Capped.Members)
    Out.say(fmt::format("a component's cycles together pass the fixed limit of "
                        "{} links, so only its shortest were counted",
                        CycleCaps::MaxMembers));
  if (Steps.NumStrongCuts)
    Out.say(fmt::format("{} had to be cut, to break cycles with no weak edge",
                        counted(Steps.NumStrongCuts, "strong dependency",
                                "strong dependencies")));
  bool Dynamic = llvm::any_of(Graph.edges(), [](const OrdEdge &E) {
    return E.Kind == Dependency::Dynamic;
  });
  Out.say(Dynamic ? "dynamic dependencies are included"
                  : "no dynamic dependencies are included; eord adds any");

  Out.data("strategy", StrategyNames[static_cast<size_t>(M.How)]);
  Out.data("minimize", ObjectiveNames[static_cast<size_t>(M.Minimize)]);
  Out.data("specific", Steps.Cuts.size());
  Out.data("generic", Steps.NumStubs);
  Out.data("coupling", Steps.Coupling);
  Out.data("strongCuts", Steps.NumStrongCuts);
  Out.data("lowerBound", M.Minimize == Objective::Coupling
                             ? Value(Steps.LowerBound)
                             : Value(static_cast<int64_t>(Steps.LowerBound)));
  Out.data("optimal", Steps.Optimal);
  Out.data("dynamic", Dynamic);
  if (M.How == Strategy::Chen)
    Out.data("capped", Steps.Capped.any());

  ArrayRef<uint32_t> Order = ArrayRef(Steps.Order).drop_front(Skipped);
  Out.data("order", namesOf(Graph, Order));
  Out.say(Order.empty() ? "order: empty" : "order:");
  size_t Width = std::to_string(Order.size()).size() + 2;
  for (auto [I, Class] : llvm::enumerate(Order))
    Out.say(fmt::format("{:{}} {}{}", I + 1, Width, Graph.className(Class),
                        Steps.Wave[Class] ? "" : " (tested)"));
  reportStubs(P, Ctx);
}
