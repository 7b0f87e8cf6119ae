// The coverage of a configuration's obligations.

#include "Coverage.h"

using namespace wright;

Table TraceCoverage::totalsIn(Report &Out) {
  return Out.table({"coverage",
                    "{criterion}: {covered} of {total} covered"
                    "{?_anyUnknown|, and the traces cannot show {unknown}}"
                    "{?_isCutShort| (cut short by a limit)}"});
}

Table TraceCoverage::missedIn(Report &Out) {
  return Out.table({"missed", "{status} {criterion}: {name}"});
}

namespace {
class ObligationCoverage final : public TraceCoverage {
public:
  ObligationCoverage(Obligations Found, ArrayRef<Criterion> Criteria,
                     const Network &Net, const Alphabet &Names,
                     bool KnowsConnectors)
      : Wanted(std::move(Found)), Criteria(Criteria), Net(Net),
        KnowsConnectors(KnowsConnectors), SyncsOf(Net.syncsByEvent()),
        Watch(choose(Names), Net.Syncs.size()) {}

  void step(Position &At, LabelId Event) override {
    Watch.step(At.Monitors, SyncsOf[Event]);
  }

  void stepThrough(Position &At, LabelId Event, uint32_t Connector) override {
    SmallVector<uint32_t> Syncs;
    for (uint32_t Sync : SyncsOf[Event])
      if (Connector == NoIndex || connectorOf(Sync) == Connector)
        Syncs.push_back(Sync);
    if (llvm::all_of(Syncs, [&](uint32_t Sync) {
          return connectorOf(Sync) == connectorOf(Syncs.front());
        }))
      Watch.step(At.Monitors, Syncs);
  }

  void reset() override { Watch.forgetMatches(); }

  void report(Report &Out, bool ListsMissed) const override {
    std::vector<StringRef> Kinds = criterionNames();
    std::vector<std::array<size_t, 3>> Counts(Kinds.size());
    for (auto [I, O] : llvm::enumerate(Wanted.All))
      ++Counts[static_cast<size_t>(O.Kind)][statusOf(I)];
    Table Totals = totalsIn(Out);
    for (Criterion C : Criteria) {
      auto [Done, Left, Unseen] = Counts[static_cast<size_t>(C)];
      bool IsCutShort = llvm::is_contained(Wanted.CutShort, C);
      Totals.row({{"criterion", Kinds[static_cast<size_t>(C)]},
                  {"covered", Done},
                  {"unknown", Unseen},
                  {"total", Done + Left + Unseen},
                  {"complete", !IsCutShort},
                  {"_anyUnknown", Unseen != 0},
                  {"_isCutShort", IsCutShort}});
    }
    if (!ListsMissed)
      return;
    Table Missed = missedIn(Out);
    for (auto [I, O] : llvm::enumerate(Wanted.All))
      if (statusOf(I) != Covered)
        Missed.row(
            {{"criterion", Kinds[static_cast<size_t>(O.Kind)]},
             {"name", O.Name},
             {"status", statusOf(I) == Unknown ? "unknown" : "uncovered"},
             {"at", O.Where}});
  }

private:
  enum Status : uint8_t { Covered, Uncovered, Unknown };

  uint32_t connectorOf(uint32_t Sync) const {
    return Net.Parts[Net.Syncs[Sync].Parties.back().Part].Owner;
  }

  Status statusOf(size_t Index) const {
    if (Watched[Index] == NoIndex)
      return Unknown;
    return Watch.matched()[Watched[Index]] ? Covered : Uncovered;
  }

  /// The monitors that watch only for what the events of a log tell.
  std::vector<const Monitor *> choose(const Alphabet &Names) {
    auto Tells = [&](uint32_t Sync, function_ref<bool(uint32_t)> IsAlike) {
      if (Sync == Net.Syncs.size())
        return true;
      LabelId Event = Net.Syncs[Sync].Event;
      return !Names.hidden()[Event] &&
             llvm::all_of(SyncsOf[Event], [&](uint32_t Other) {
               return (KnowsConnectors &&
                       connectorOf(Other) != connectorOf(Sync)) ||
                      IsAlike(Other);
             });
    };
    llvm::DenseMap<const uint32_t *, bool> OfStops;
    auto IsTold = [&](const Monitor &M, StateId At) {
      ArrayRef<uint32_t> Stops = M.stops(At);
      auto [Known, IsNew] = OfStops.try_emplace(Stops.data());
      if (IsNew)
        Known->second = llvm::all_of(Stops, [&](uint32_t Sync) {
          return Tells(Sync, [&](uint32_t Other) {
            return llvm::binary_search(Stops, Other);
          });
        });
      return Known->second && llvm::all_of(M.States[At], [&](Arc A) {
               return Tells(A.Label, [&](uint32_t Other) {
                 return llvm::is_contained(M.arcs(At, Other),
                                           Arc{Other, A.Target});
               });
             });
    };
    std::vector<const Monitor *> Chosen;
    for (const Obligation &O : Wanted.All) {
      bool AllTold =
          !O.Pattern.Gate &&
          llvm::all_of(llvm::seq<StateId>(O.Pattern.States.size()),
                       [&](StateId At) { return IsTold(O.Pattern, At); });
      Watched.push_back(AllTold ? Chosen.size() : NoIndex);
      if (Watched.back() != NoIndex)
        Chosen.push_back(&O.Pattern);
    }
    return Chosen;
  }

  Obligations Wanted;
  std::vector<Criterion> Criteria;
  const Network &Net;
  bool KnowsConnectors;
  Digraph SyncsOf;
  /// For each obligation, its monitor in Watch or NoIndex.
  std::vector<uint32_t> Watched;
  MonitorSet Watch;
};
} // namespace

std::unique_ptr<TraceCoverage>
wright::coverArchitecture(const Lts &Model, ArrayRef<Criterion> Given,
                          const Alphabet &Names, PassContext &Ctx,
                          bool KnowsConnectors) {
  std::vector<Criterion> Criteria;
  for (size_t I = 0, Count = criterionNames().size(); I < Count; ++I)
    if (auto C = static_cast<Criterion>(I); Given.empty()
                                                ? C <= Criterion::Connected
                                                : llvm::is_contained(Given, C))
      Criteria.push_back(C);
  std::optional<Obligations> Found = findObligations(Model, Criteria, Ctx);
  if (!Found)
    return nullptr;
  return std::make_unique<ObligationCoverage>(
      std::move(*Found), Criteria, *Model.Net, Names, KnowsConnectors);
}
