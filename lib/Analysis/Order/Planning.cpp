#include "Planning.h"

#include "llvm/ADT/Sequence.h"

using namespace wright;
using namespace wright::order;

llvm::BitVector order::matchClasses(const Ord &Graph,
                                    ArrayRef<std::string> Globs, StringRef Key,
                                    Diagnostics &Diags) {
  llvm::BitVector Matched(Graph.numClasses());
  for (const std::string &Glob : Globs) {
    bool Any = false;
    for (auto [Class, Name] : llvm::enumerate(Graph.classNames())) {
      if (matchesGlob(Glob, Name)) {
        Matched.set(Class);
        Any = true;
      }
    }
    if (Any)
      continue;
    Diagnostic &Warning = Diags.warning({}, "{}={} matches no class of '{}'",
                                        Key, Glob, Graph.name());
    const auto *Qualified =
        llvm::find_if(Graph.classNames(), [&](StringRef Name) {
          return Name.ends_with("." + Glob) || Name.ends_with("::" + Glob);
        });
    if (Qualified == Graph.classNames().end())
      Warning.suggest(Glob, Graph.classNames());
    else
      Warning.note({}, "a glob matches the whole name, as in '{}'", *Qualified);
  }
  return Matched;
}

std::vector<StringRef> order::namesOf(const Ord &Graph,
                                      ArrayRef<uint32_t> Classes) {
  std::vector<StringRef> Names;
  Names.reserve(Classes.size());
  for (uint32_t Class : Classes)
    Names.push_back(Graph.className(Class));
  return Names;
}

bool order::holdsPackages(const Ord &Graph) {
  return llvm::any_of(llvm::seq(Graph.numClasses()), [&](uint32_t Class) {
    return Graph.classAt(Class).IsPackage;
  });
}

void PlanOptions::add(OptionSet &Options) {
  Options.choice("minimize", Chosen.Minimize, ArrayRef(ObjectiveNames).vec(),
                 "stubbed classes, cut edges, or members to fake");
  Options.add("no-stub", NoStub, "classes that cannot be faked");
  Options.add("tested", Tested, "classes that are done already");
  Options.add("limit", Limit, "the most steps of search; 0 to suit the graph");
  Options.add("time-limit", TimeLimit,
              "seconds of search, in place of the default limit; 0 for none");
}

static void reportFixedCycle(const LinkGraph &G, ArrayRef<uint32_t> Cycle,
                             Diagnostics &Diags) {
  constexpr size_t MaxShown = 20;
  const Ord &Graph = G.Graph;
  auto EdgeOf = [&](uint32_t Number) -> const OrdEdge & {
    return Graph.edges()[G.Links[Number].Edges.front()];
  };
  auto Inherits = [&](uint32_t Number) {
    return EdgeOf(Number).Kind == Dependency::Inheritance &&
           !Graph.classAt(EdgeOf(Number).To).IsPackage;
  };
  std::string Path;
  for (uint32_t Number : Cycle.take_front(MaxShown))
    Path += fmt::format("{} -> ", Graph.className(EdgeOf(Number).From));
  if (Cycle.size() > MaxShown)
    Path += fmt::format("({} more) -> ", Cycle.size() - MaxShown);
  Path += Graph.className(EdgeOf(Cycle.front()).From);

  Diagnostic &Error =
      Diags.error(EdgeOf(Cycle.front()).Where, "{}: {}",
                  llvm::all_of(Cycle, Inherits)
                      ? "inheritance forms a cycle"
                      : "no-stub leaves a cycle that cannot be cut",
                  Path);
  for (uint32_t Number : Cycle.take_front(MaxShown)) {
    const OrdEdge &E = EdgeOf(Number);
    Error.note(E.Where, "'{}' {} '{}'{}", Graph.className(E.From),
               Inherits(Number) ? "inherits from" : "depends on",
               Graph.className(E.To),
               Inherits(Number) ? "" : ", which may not be stubbed");
  }
}

std::shared_ptr<const LinkGraph>
PlanOptions::link(const Ord &Graph, Diagnostics &Diags,
                  const llvm::BitVector &Done) const {
  Restrictions Given{matchClasses(Graph, NoStub, "no-stub", Diags),
                     matchClasses(Graph, Tested, "tested", Diags)};
  Given.Tested |= Done;
  auto Links = std::make_shared<const LinkGraph>(Graph, std::move(Given));
  if (std::vector<uint32_t> Cycle = Links->findFixedCycle(); !Cycle.empty()) {
    reportFixedCycle(*Links, Cycle, Diags);
    return nullptr;
  }
  if (Chosen.Minimize == Objective::Coupling && !Links->KnowsMembers &&
      !Links->Links.empty())
    Diags.warning({},
                  "'{}' does not say which attributes or methods are used, so "
                  "every edge has coupling 1",
                  Graph.name());
  return Links;
}

Budget PlanOptions::budget(const LinkGraph &Links, StringRef Raise) const {
  // Nobody expects to wait as long for a small graph as for a large one.
  constexpr uint64_t PerLink = 1'000'000, Least = 3'000'000'000,
                     Most = 18'000'000'000;
  uint64_t Default =
      TimeLimit > 0 ? UINT64_MAX
                    : std::clamp(PerLink * Links.Links.size(), Least, Most);
  Budget Work(Limit ? Limit : Default, "steps", Raise);
  if (TimeLimit > 0)
    Work.setTimeLimit(TimeLimit);
  return Work;
}

std::optional<Planned> PlanOptions::plan(std::shared_ptr<const LinkGraph> Links,
                                         Budget &Work, PassContext &Ctx) const {
  std::optional<Plan> Steps = makePlan(*Links, Chosen, Work);
  Ctx.count("search-steps", Work.spent());
  if (Steps)
    return Planned{std::move(Links), std::move(*Steps)};
  Work.report(Ctx.diags(),
              fmt::format("strategy '{}'",
                          StrategyNames[static_cast<size_t>(Chosen.How)]));
  return std::nullopt;
}
