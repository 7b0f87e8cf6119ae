// Architectural test cases, and what they cannot reach.

#include "Analysis/Testing/Derive.h"
#include "Engine/Search.h"
#include "wright/Engine/Explore.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace wright;

void wright::keepSuite(std::unique_ptr<Suite> Derived, PassContext &Ctx) {
  auto IsGiven = [](const Suite *S) { return S->IsSaved; };
  if (!Ctx.willBeCompared() ||
      llvm::none_of(Ctx.module().all<Suite>(), IsGiven))
    replaceSuite(Ctx.module(), std::move(Derived));
}

namespace {
struct AtcPass {
  static constexpr StringLiteral Name = "atc";
  static constexpr StringLiteral Summary =
      "derive the shortest tests that cover a transition system or machine";
  static constexpr PassRole Role = PassRole::Transform;

  TourSettings Settings;

  void options(OptionSet &O) {
    O.choice("cover", Settings.Goal, tourGoalNames(),
             "what the tests must take");
    O.add("max-length", Settings.MaxLength,
          "the most steps in a test; 0 gives the fewest steps in total");
    O.add("limit", Settings.StepLimit,
          "the most steps in the suite, internal ones included");
    O.add("states", Settings.StateLimit,
          "the most states of one search in a machine with data");
  }

  static Table unreachableIn(Report &Results) {
    return Results.table(
        {"unreachable", "unreachable: {?at|{at}: }{state}{?transitions|, with "
                        "{transitions:, }}"});
  }

  /// The states of a chart that \p IsLost, with their transitions.
  static void listLostStates(const MachineSpace &Chart,
                             function_ref<bool(uint32_t)> IsLost,
                             const Table &Rows) {
    llvm::MapVector<uint32_t, std::vector<std::string>> Lost;
    llvm::BitVector Proper = Chart.properItems();
    for (uint32_t Item : Proper.set_bits())
      if (Item >= Chart.numTransitions() && IsLost(Item))
        Lost[Item];
    for (uint32_t Item = 0; Item < Chart.numTransitions() && !Lost.empty();
         ++Item)
      if (auto *Own = Lost.find(Chart.sourceOf(Item));
          Own != Lost.end() && Proper[Item])
        Own->second.push_back(Chart.item(Item).describe());
    for (const auto &[Item, Arcs] : Lost)
      Rows.row({{"state", Chart.item(Item).From},
                {"transitions", Arcs},
                {"at", Chart.item(Item).Where}});
  }

  static void listUntested(const Lts &L, ArrayRef<Untested> Left,
                           PassContext &Ctx) {
    std::unique_ptr<MachineSpace> Chart = L.Machine->open();
    llvm::BitVector Lost(Chart->numItems());
    for (const Untested &Own : Left)
      Lost[Own.Item] = Own.State == CoverReport::Infeasible;
    listLostStates(
        *Chart, [&](uint32_t Item) { return Lost.test(Item); },
        unreachableIn(Ctx.report()));
    for (bool IsProved : {true, false}) {
      Table Rows =
          IsProved
              ? Ctx.report().table(
                    {"infeasible", "infeasible: {?at|{at}: }{name}: {reason}"})
              : Ctx.report().table(
                    {"unknown", "unknown: {?at|{at}: }{name}: {reason}"});
      for (const Untested &Own : Left)
        if (Lost[Own.Item] == IsProved &&
            (Own.Item < Chart->numTransitions() || !IsProved))
          Rows.row({{"name", Chart->item(Own.Item).describe()},
                    {"reason", Own.Reason},
                    {"at", Chart->item(Own.Item).Where}});
    }
    const auto *Open = llvm::find_if(
        Left, [&](const Untested &Own) { return !Lost[Own.Item]; });
    if (Open != Left.end())
      Ctx.diags().report(Severity::Limit, Chart->item(Open->Item).Where,
                         fmt::format("no test has '{}': {}",
                                     Chart->item(Open->Item).describe(),
                                     Open->Reason));
  }

  static void listUnreachable(const Lts &L, Report &Results) {
    const Automaton &Graph = *L.Graph;
    Table Rows = unreachableIn(Results);
    llvm::BitVector Lost = findReachable(Graph.shape(), Graph.Initial).flip();
    for (StateId S : Lost.set_bits()) {
      std::vector<std::string> Arcs;
      for (const Arc &A : Graph.arcs(S))
        Arcs.push_back(Graph.describeArc(Graph.indexOf(A)));
      Rows.row({{"state", Graph.stateName(S), {&L, S}},
                {"transitions", Arcs},
                {"at", Graph.stateLoc(S)}});
    }
    // The flat machine of a nested chart has only what it can reach.
    if (L.Machine && L.Machine->Chart && !L.IsReduced && Lost.none()) {
      const std::vector<MachineFacts::ChartState> &States =
          L.Machine->ChartStates;
      llvm::BitVector IsEntered(States.size());
      for (StateId S = 0; S < L.Active.size(); ++S)
        for (uint32_t N : L.Active[S])
          for (; N != NoIndex && !IsEntered[N]; N = States[N].Parent)
            IsEntered.set(N);
      llvm::StringSet<> Others;
      for (uint32_t N : IsEntered.flip().set_bits())
        Others.insert(States[N].Name);
      std::unique_ptr<MachineSpace> Chart = L.Machine->open();
      // A state that is left at once is in no configuration, yet it is entered.
      listLostStates(
          *Chart,
          [&](uint32_t Item) {
            Budget Search(UINT64_MAX, "", "");
            return Others.contains(Chart->item(Item).From) &&
                   !findItem(*Chart, Item, Search);
          },
          Rows);
    }
    if (!L.Net || L.IsReduced)
      return;
    llvm::BitVector Unused = L.Net->Hidden;
    Unused.flip().reset(0, FirstEvent);
    for (const Arc &A : Graph.Arcs)
      Unused.reset(A.Label);
    Table Events =
        Results.table({"unreachableEvents", "unreachable event: {event}"});
    for (LabelId Event : Unused.set_bits())
      Events.row({{"event", Graph.Labels[Event]}});
  }

  PassResult run(Lts &L, PassContext &Ctx) const {
    auto Tests = std::make_unique<Suite>(L.name().str(), L.loc());
    Tests->DerivedBy = Name;
    Tests->Criteria = {tourGoalNames()[size_t(Settings.Goal)].str()};
    std::optional<std::vector<Untested>> Left =
        deriveTours(L, Settings, *Tests, Ctx.session());
    if (!Left)
      return PassResult::failed();
    Tests->report(Ctx.report());
    if (L.hasData())
      listUntested(L, *Left, Ctx);
    else
      listUnreachable(L, Ctx.report());
    Ctx.count("tests", Tests->tests().size());
    keepSuite(std::move(Tests), Ctx);
    return PassResult::unchanged();
  }
};
} // namespace

void registerAtc(Registry &R) { R.addPass<AtcPass>(); }
