// Chen and Xiao's test levels. Every class has a static level, and one that
// still depends dynamically on others has a dynamic level too. A level's `all`
// is what must be there, for real, to test its goal.

#include "Planning.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::order;

namespace {
/// The dependencies that a plan keeps. Classes are numbered by their place in
/// its order, so a server has a lower number than its client.
class KeptGraph {
public:
  explicit KeptGraph(const Planned &P);

  /// Works out all that each class needs statically, unless that makes more
  /// than \p MaxNames in total. O(arcs + names log classes) on most graphs.
  bool close(uint64_t MaxNames);
  /// \p Servers and, after close(), all that they need, in ascending order.
  std::vector<uint32_t> withNeeds(ArrayRef<uint32_t> Servers);

  Digraph Static, Dynamic, Stubs;
  /// The first concrete class at or below each class, or NoIndex.
  std::vector<uint32_t> FirstConcrete;

private:
  std::vector<std::vector<uint32_t>> Needs;
  llvm::BitVector Seen;
};
} // namespace

KeptGraph::KeptGraph(const Planned &P) : Seen(P.Steps.Order.size()) {
  const Ord &Graph = P.Links->Graph;
  ArrayRef<uint32_t> Order = P.Steps.Order;
  std::vector<uint32_t> Place(Order.size());
  for (auto [I, Class] : llvm::enumerate(Order))
    Place[Class] = I;

  std::vector<Digraph::Edge> Statics, Dynamics, Faked;
  for (const OrdEdge &E : Graph.edges())
    if (Place[E.To] < Place[E.From])
      (E.Kind == Dependency::Dynamic ? Dynamics : Statics)
          .emplace_back(Place[E.From], Place[E.To]);
  for (Cut C : P.Steps.Cuts)
    Faked.emplace_back(Place[P.Links->Links[C.Link].From], Place[C.Stub]);
  sortUnique(Faked);
  Static = Digraph(Order.size(), Statics);
  Dynamic = Digraph(Order.size(), Dynamics);
  Stubs = Digraph(Order.size(), Faked);

  Digraph Parents = Graph.parents();
  FirstConcrete.assign(Order.size(), NoIndex);
  for (uint32_t I = Order.size(); I-- > 0;) {
    if (!Graph.classAt(Order[I]).IsAbstract)
      FirstConcrete[I] = I;
    for (uint32_t Parent : Parents[Order[I]])
      FirstConcrete[Place[Parent]] =
          std::min(FirstConcrete[Place[Parent]], FirstConcrete[I]);
  }
}

std::vector<uint32_t> KeptGraph::withNeeds(ArrayRef<uint32_t> Servers) {
  // A later server often brings the earlier ones with it.
  std::vector<uint32_t> Latest = Servers.vec(), All;
  llvm::sort(Latest, std::greater<>());
  auto Add = [&](uint32_t Class) {
    if (!Seen[Class])
      All.push_back(Class);
    Seen.set(Class);
  };
  for (uint32_t Server : Latest) {
    if (Seen[Server])
      continue;
    size_t Sorted = All.size();
    if (!Needs.empty())
      llvm::for_each(Needs[Server], Add);
    Add(Server);
    if (!Needs.empty())
      std::inplace_merge(All.begin(), All.begin() + ptrdiff_t(Sorted),
                         All.end());
  }
  if (Needs.empty())
    std::reverse(All.begin(), All.end());
  for (uint32_t Class : All)
    Seen.reset(Class);
  return All;
}

bool KeptGraph::close(uint64_t MaxNames) {
  Needs.resize(Static.size());
  uint64_t Names = 0;
  for (uint32_t I = 0; I < Static.size() && Names <= MaxNames; ++I) {
    Needs[I] = withNeeds(Static[I]);
    Names += Needs[I].size();
  }
  if (Names > MaxNames)
    Needs = {};
  return Names <= MaxNames;
}

/// "{A, B}", with the end left out if there are many.
static std::string braced(ArrayRef<StringRef> Names) {
  constexpr size_t MaxShown = 8;
  std::string Text = "{" + llvm::join(Names.take_front(MaxShown), ", ");
  if (Names.size() > MaxShown)
    Text += fmt::format(" and {} more", Names.size() - MaxShown);
  return Text + "}";
}

static void reportLevels(const Planned &P, KeptGraph &Kept, Report &Out) {
  const Ord &Graph = P.Links->Graph;
  ArrayRef<uint32_t> Order = P.Steps.Order;
  std::vector<StringRef> InOrder = namesOf(Graph, Order);
  auto NamesAt = [&](ArrayRef<uint32_t> Places) {
    std::vector<StringRef> Names(Places.size());
    llvm::transform(Places, Names.begin(),
                    [&](uint32_t Place) { return InOrder[Place]; });
    return Names;
  };

  Table Levels = Out.table({.Name = "levels", .DataOnly = true});
  size_t Number = 0;
  for (bool IsDynamic : {false, true}) {
    for (uint32_t I = 0; I < Order.size(); ++I) {
      ArrayRef<uint32_t> Servers = (IsDynamic ? Kept.Dynamic : Kept.Static)[I];
      if (P.Steps.Wave[Order[I]] == 0 || (IsDynamic && Servers.empty()))
        continue;
      std::vector<StringRef> All = NamesAt(Kept.withNeeds(Servers));
      std::vector<StringRef> Stubs = NamesAt(Kept.Stubs[I]);
      StringRef Type = IsDynamic ? "Dy" : "S";
      std::string Line = fmt::format("level {}: ({{{}}}, {}, {})", ++Number,
                                     InOrder[I], braced(All), Type);
      if (!Stubs.empty())
        Line += " with stubs " + braced(Stubs);
      bool IsAbstract = Graph.classAt(Order[I]).IsAbstract;
      Value Through;
      if (IsAbstract && Kept.FirstConcrete[I] != NoIndex) {
        Through = InOrder[Kept.FirstConcrete[I]];
        Line += fmt::format("; abstract, so run it through {}",
                            InOrder[Kept.FirstConcrete[I]]);
      } else if (IsAbstract) {
        Line += "; abstract, so it needs a subclass written for the test";
      }
      Out.say(Line);
      Levels.row({{"goal", InOrder[I], {&Graph, Order[I]}},
                  {"all", Value::borrow(All)},
                  {"type", Type},
                  {"stubs", Value::borrow(Stubs)},
                  {"abstract", IsAbstract},
                  {"through", Through}});
    }
  }
}

static void reportWaves(const Planned &P, Report &Out) {
  const Ord &Graph = P.Links->Graph;
  Table Waves = Out.table({"waves", "wave {wave}: {classes:, }"});
  for (ArrayRef<uint32_t> Rest = P.Steps.Order; !Rest.empty();) {
    uint32_t Wave = P.Steps.Wave[Rest.front()];
    ArrayRef<uint32_t> Same =
        Rest.take_while([&](uint32_t C) { return P.Steps.Wave[C] == Wave; });
    Rest = Rest.drop_front(Same.size());
    if (Wave != 0)
      Waves.row({{"wave", Wave},
                 {"classes", namesOf(Graph, Same), {&Graph, Same}},
                 {"_group", fmt::format("wave {}", Wave)}});
  }
}

namespace {
/// Lists the test levels and waves of the plan that `order` made, or of the
/// default plan if it has not run. If the graph has changed since, it plans
/// again with the same parameters, and says so.
struct LevelsPass {
  static constexpr StringLiteral Name = "levels";
  static constexpr StringLiteral Summary =
      "list the test levels, and the waves of classes to test side by side";

  void options(OptionSet &Options) {
    Options.add("direct", Direct, "list only what each goal needs directly");
    Options.add("limit", MaxNames, "the most names in all static levels");
  }

  PassResult run(const Ord &Graph, PassContext &Ctx) const {
    const Planned *P = Ctx.cached<Planned>(Graph);
    const PlanOptions *Last = Ctx.cached<LastOptions>(Graph);
    bool Reorders = !P && Last;
    if (!P) {
      PlanOptions Given = Last ? *Last : PlanOptions();
      std::shared_ptr<const LinkGraph> Links = Given.link(Graph, Ctx.diags());
      if (!Links)
        return PassResult::failed();
      Budget Work = Given.budget(*Links, "order<limit=N>");
      std::optional<Planned> Made = Given.plan(Links, Work, Ctx);
      if (!Made)
        return PassResult::failed();
      P = &Ctx.provide<Planned>(Graph, std::move(*Made));
    }
    if (Reorders)
      Ctx.report().say(fmt::format(
          "ordered again, with {}, because the graph changed after the last "
          "order",
          counted(P->Steps.NumStubs, "stub")));
    Ctx.report().data("reordered", Reorders);
    KeptGraph Kept(*P);
    bool IsClosed = !Direct && Kept.close(MaxNames);
    if (!Direct && !IsClosed)
      Ctx.diags().warning({},
                          "the levels of '{}' hold more than {} names, so each "
                          "lists only what its goal needs directly; raise the "
                          "limit with levels<limit=N>",
                          Graph.name(), MaxNames);
    Ctx.report().data("direct", !IsClosed);
    reportLevels(*P, Kept, Ctx.report());
    reportWaves(*P, Ctx.report());
    return PassResult::unchanged();
  }

  bool Direct = false;
  uint64_t MaxNames = 20'000'000;
};
} // namespace

void registerLevels(Registry &R) { R.addPass<LevelsPass>(); }
