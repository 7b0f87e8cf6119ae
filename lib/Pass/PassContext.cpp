#include "wright/Pass/PassManager.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;

Session &PassContext::session() const { return Manager.S; }

bool PassContext::willBeCompared() const { return Manager.WillCompare; }

std::optional<PassContext> PassContext::baseline() const {
  if (!Manager.Baseline)
    return std::nullopt;
  return PassContext(Manager, *Manager.Baseline, Results, Who);
}

Module &PassContext::currentModule() const { return Manager.Current; }

void PassContext::count(StringRef Name, uint64_t Amount) const {
  if (&M == &Manager.Current)
    Manager.Observer->count(Who, Name, Amount);
}

std::shared_ptr<void> &PassContext::slot(const Unit &U,
                                         StringRef Analysis) const {
  return Manager.Analyses[&U][Analysis];
}

void PassContext::markTransformed(Unit &U, ArrayRef<StringRef> Preserved) {
  M.markTransformed(U);
  for (auto &Entry : Manager.Analyses[&U])
    if (!llvm::is_contained(Preserved, Entry.getKey()))
      Entry.getValue().reset();
}

std::vector<Unit *>
PassContext::candidates(ArrayRef<StringRef> Accepted) const {
  std::vector<Unit *> Able, Admitted;
  for (const std::vector<Unit *> &Lineage : M.lineages()) {
    Unit *Newest = Lineage.back();
    if (!Accepted.empty() && !Manager.startingPoint(M, *Newest, Accepted))
      continue;
    Able.push_back(Newest);
    if (Manager.admits(*Newest))
      Admitted.push_back(Newest);
  }
  // A sole unit of the baseline pairs with whatever -unit chose.
  return &M == Manager.Baseline && Able.size() == 1 ? Able : Admitted;
}

Unit *PassContext::lower(const Unit &U, ArrayRef<StringRef> Accepted) {
  Unit *View = Manager.startingPoint(M, U, Accepted);
  if (!View || !mayUse(*View))
    return nullptr;
  auto Route = Manager.Known.route(View->kind(), Accepted);
  for (const LoweringInfo *L : Route.value_or(decltype(Route)::value_type())) {
    std::string Activity = fmt::format("lowering {} to {}", L->From, L->To);
    Manager.Observer->begin(Activity);
    std::unique_ptr<Unit> Lowered = L->Run(*View, *this);
    Manager.Observer->end();
    if (!Lowered || !Manager.verify(*Lowered, Activity))
      return nullptr;
    View = &M.addLowered(*View, std::move(Lowered));
  }
  return View;
}

/// "'a', 'b' and 3 more".
static std::string listNames(ArrayRef<Unit *> Units) {
  constexpr size_t MaxListed = 12;
  std::vector<std::string> Names;
  for (const Unit *U : Units.take_front(MaxListed))
    Names.push_back(fmt::format("'{}'", U->name()));
  if (Units.size() > MaxListed)
    Names.push_back(fmt::format("{} more", Units.size() - MaxListed));
  return listed(Names, "and");
}

/// Names \p Kinds as the manual does, and a plugin's kind as the plugin does.
static std::string listKinds(ArrayRef<StringRef> Kinds, StringRef Conjunction) {
  bool HasCharts = llvm::is_contained(Kinds, "statechart");
  std::vector<std::string> Names;
  for (StringRef Kind : Kinds) {
    std::string Name =
        llvm::StringSwitch<std::string>(Kind)
            .Cases("architecture", "wright-text", "a Wright architecture")
            .Case("statechart", "a state machine")
            .Case("fsm", HasCharts ? "a state machine" : "a flat state machine")
            .Case("lts", "a transition system")
            .Case("net", "a Petri net")
            .Case("bg", "a Behavior Graph")
            .Case("icg", "an interface connectivity graph")
            .Case("ord", "classes")
            .Case("cfg", "control-flow graphs")
            .Case("scenario", "a scenario")
            .Case("trace", "a recorded run")
            .Case("suite", "a suite of tests")
            .Case("mapping", "a mapping")
            .Cases("spans", "properties", "coverage", Kind.str())
            .Default(fmt::format("a unit of kind '{}'", Kind));
    if (!llvm::is_contained(Names, Name))
      Names.push_back(std::move(Name));
  }
  return listed(Names, Conjunction);
}

std::vector<Unit *> PassContext::findCandidates(ArrayRef<StringRef> Accepted) {
  std::vector<Unit *> Found = candidates(Accepted);
  if (!Found.empty())
    return Found;

  std::vector<StringRef> Wanted = Accepted, Held;
  for (const LoweringInfo &L : Manager.Known.lowerings())
    if (Manager.Known.route(L.From, Accepted))
      Wanted.push_back(L.From);
  for (const Unit *U : candidates())
    Held.push_back(U->root().kind());
  diags().error({}, "'{}' needs {}, but {} {}", Who, listKinds(Wanted, "or"),
                &M == Manager.Baseline       ? "the baseline holds"
                : Manager.UnitFilter.empty() ? "the input holds"
                                             : "-unit selects",
                Held.empty() ? "none" : "only " + listKinds(Held, "and"));
  return Found;
}

std::vector<Unit *> PassContext::require(ArrayRef<StringRef> Accepted) {
  std::vector<Unit *> Units = findCandidates(Accepted);
  llvm::erase_if(Units, [&](const Unit *U) { return !mayUse(*U); });
  for (Unit *&U : Units) {
    U = lower(*U, Accepted);
    if (!U)
      return {};
  }
  return Units;
}

Unit *PassContext::requireOne(ArrayRef<StringRef> Accepted) {
  std::vector<Unit *> Units = findCandidates(Accepted);
  if (Units.size() > 1)
    diags().error({},
                  "'{}' takes one unit, and there are {}; choose one with "
                  "-unit=NAME",
                  Who, listNames(Units));
  return Units.size() == 1 ? lower(*Units.front(), Accepted) : nullptr;
}

static std::vector<std::pair<Unit *, Unit *>>
pairByName(ArrayRef<Unit *> Olds, ArrayRef<Unit *> News) {
  if (Olds.size() == 1 && News.size() == 1)
    return {{Olds.front(), News.front()}};
  llvm::StringMap<Unit *> Unpaired;
  for (Unit *U : Olds)
    Unpaired.try_emplace(U->name(), U);
  std::vector<std::pair<Unit *, Unit *>> Pairs;
  llvm::SmallPtrSet<Unit *, 8> Paired;
  for (Unit *U : News) {
    Pairs.emplace_back(std::exchange(Unpaired[U->name()], nullptr), U);
    Paired.insert(Pairs.back().first);
  }
  for (Unit *U : Olds)
    if (!Paired.contains(U))
      Pairs.emplace_back(U, nullptr);
  return Pairs;
}

std::vector<std::pair<Unit *, Unit *>>
PassContext::pairWithBaseline(ArrayRef<StringRef> Accepted) {
  std::optional<PassContext> Old = baseline();
  if (!Old) {
    diags().error({}, "'{}' needs the old version; give it with -baseline=OLD",
                  Who);
    return {};
  }
  std::vector<Unit *> News = findCandidates(Accepted);
  if (News.empty())
    return {};
  std::vector<Unit *> Olds = Old->findCandidates(Accepted);
  if (Olds.empty())
    return {};

  auto Pairs = pairByName(Olds, News);
  llvm::erase_if(Pairs, [&](std::pair<Unit *, Unit *> Pair) {
    bool OldWillDo = !Pair.first || mayUse(*Pair.first);
    return (Pair.second && !mayUse(*Pair.second)) || !OldWillDo;
  });
  auto Lower = [&](PassContext &In, Unit *&U) {
    if (!U)
      return true;
    U = In.lower(*U, Accepted);
    return U != nullptr;
  };
  for (auto &[Before, After] : Pairs)
    if (!Lower(*this, After) || !Lower(*Old, Before))
      return {};
  return Pairs;
}
