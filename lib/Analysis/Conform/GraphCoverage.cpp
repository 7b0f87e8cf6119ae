// The coverage of a machine's or a graph's own states and transitions.
//
// A node lists the states that a trace may be in, each with what every way to
// it has passed and is not yet counted. What all of them list is certain, and
// is counted. Counting twice changes nothing, so steps between nodes are
// worked out only once.

#include "Coverage.h"
#include "ItemSets.h"

#include "Engine/Ways.h"
#include "wright/Support/Budget.h"
#include "wright/Support/Numbering.h"

using namespace wright;

namespace {
/// States, each with its items.
using Standing = std::vector<std::pair<StateId, ItemSets::Set>>;

class MachineCoverage final : public TraceCoverage {
public:
  MachineCoverage(const Lts &Model, MachineSpace &Space, const Alphabet &Names,
                  uint64_t SearchLimit)
      : Model(Model), Space(Space), Names(Names), SearchLimit(SearchLimit),
        Walk(Space) {
    reset();
  }

  void step(Position &At, LabelId Event) override {
    if (Nodes.size() == 0 && !Work.exhausted())
      advance({{Space.initial(), itemsOf(nullptr, ItemSets::Empty)}}, {});
    if (At.Node == NoIndex)
      return;
    if (auto Known = Steps.find({At.Node, Event}); Known != Steps.end())
      At.Node = Known->second;
    else if (Work.exhausted())
      At.Node = NoIndex;
    else
      At.Node = Steps[{At.Node, Event}] =
          advance(unpack(At.Node), Names.membersOf(Event));
  }

  /// A run does not stop short of a step that is sure to follow by itself.
  void finish(Position &At) override {
    if (At.Node >= Nodes.size())
      return;
    Standing Last = unpack(At.Node);
    std::vector<Step> Silent;
    std::erase_if(Last, [&](const Standing::value_type &Entry) {
      if (Space.hasData())
        return !Space.isAtRest(Entry.first);
      Space.stepsWith(Entry.first, Tau, Silent);
      return llvm::any_of(Silent, [&](const Step &Next) {
        return Space.table().Arcs[Next.Cause].Label == Tau &&
               !Space.info(Next).Guard;
      });
    });
    countCommon(Last);
  }

  void reset() override {
    constexpr uint64_t PerState = 100, PerTransition = 256;
    Counted = llvm::BitVector(Space.numItems());
    Nodes = {};
    Steps.clear();
    Work = Budget(
        llvm::SaturatingMultiplyAdd(SearchLimit, PerState,
                                    PerTransition * Space.numTransitions()),
        "steps", "");
    Sets.emplace(Space.numItems(), Work);
  }

  void report(Report &Out, bool ListsMissed) const override {
    static constexpr StringRef Kinds[] = {"transitions", "states"};
    std::vector<uint32_t> Drawn[2], Missed[2];
    for (llvm::BitVector Proper = Space.properItems();
         uint32_t I : Proper.set_bits())
      if (bool IsState = I >= Space.numTransitions(); !Counted[I])
        Missed[IsState].push_back(I);
      else
        Drawn[IsState].push_back(Space.drawnIn()
                                     ? Space.item(I).Drawn
                                     : I - IsState * Space.numTransitions());
    const Unit *In = Space.drawnIn() ? Space.drawnIn() : &Model;
    Table Totals = totalsIn(Out);
    for (bool IsState : {true, false})
      Totals.row(
          {{"criterion", Kinds[IsState]},
           {"covered", Drawn[IsState].size(),
            IsState ? Highlight{In, Drawn[1]} : Highlight{In, {}, Drawn[0]}},
           {"total", Drawn[IsState].size() + Missed[IsState].size()},
           {"complete", !Work.exhausted()},
           {"_isCutShort", Work.exhausted()}});
    if (!ListsMissed)
      return;
    Table Rows = missedIn(Out);
    for (bool IsState : {true, false}) {
      for (uint32_t I : Missed[IsState]) {
        MachineSpace::Item Left = Space.item(I);
        Rows.row({{"criterion", Kinds[IsState]},
                  {"name", Left.describe()},
                  {"status", "uncovered"},
                  {"at", Left.Where}});
      }
    }
  }

private:
  /// \p Passed, with what a step adds that is not counted yet.
  ItemSets::Set itemsOf(const Step *Taken, ItemSets::Set Passed) {
    SmallVector<uint32_t> Items;
    Space.appendItems(Taken, Items);
    for (uint32_t Item : Items)
      if (!Counted[Item])
        Passed = Sets->with(Passed, Item);
    Work.spend(4 + Items.size());
    return Passed;
  }

  void countCommon(const Standing &At) {
    if (At.empty())
      return;
    ItemSets::Set Common = At.front().second;
    for (const auto &Entry : At)
      Common = Sets->common(Common, Entry.second);
    Sets->mark(Common, Counted);
  }

  /// For each node of the walk, what every way to it has passed. It is not yet
  /// that if the work runs out.
  std::vector<ItemSets::Set> findPassed(const Standing &From) {
    std::vector<ItemSets::Set> Passed(Walk.nodes().size(), NoIndex);
    llvm::copy(llvm::make_second_range(From), Passed.begin());
    // Links come in the order of discovery, so only cycles need another round.
    for (bool Again = true; std::exchange(Again, false);) {
      for (const Ways::Link &L : Walk.links()) {
        if (Work.exhausted())
          return Passed;
        ItemSets::Set Way = itemsOf(&L.Taken, Passed[L.From]),
                      Before = Passed[L.To];
        Passed[L.To] = Before == NoIndex ? Way : Sets->common(Before, Way);
        Again |= Passed[L.To] != Before && L.To <= L.From;
      }
    }
    return Passed;
  }

  /// Takes one of \p Labels, if there are any, and then Tau steps. Counts what
  /// is certain, and returns the node, or NoIndex if the work runs out.
  uint32_t advance(const Standing &From, ArrayRef<LabelId> Labels) {
    Walk.start(llvm::to_vector(llvm::make_first_range(From)));
    if (!Labels.empty())
      Walk.take(Labels);
    // The only step that an event can take is certain, and needs no set.
    if (SmallVector<uint32_t> Items; Walk.links().size() == 1) {
      Space.appendItems(&Walk.links().front().Taken, Items);
      for (uint32_t Item : Items)
        Counted.set(Item);
    }
    Walk.settle();
    std::vector<ItemSets::Set> Passed = findPassed(From);
    if (Work.exhausted())
      return NoIndex;
    Standing At;
    for (uint32_t N = Walk.lastLayer(); N < Passed.size(); ++N)
      At.emplace_back(Walk.nodes()[N].State, Passed[N]);
    countCommon(At);
    llvm::sort(At);
    std::vector<uint32_t> Words;
    llvm::DenseMap<ItemSets::Set, ItemSets::Set> Done;
    for (auto [S, Own] : At)
      Words.insert(Words.end(), {S, Sets->without(Own, Counted, Done)});
    return Nodes.intern(Words);
  }

  Standing unpack(uint32_t Node) const {
    Standing At;
    for (ArrayRef<uint32_t> Words = Nodes[Node]; !Words.empty();
         Words = Words.drop_front(2))
      At.emplace_back(Words[0], Words[1]);
    return At;
  }

  const Lts &Model;
  MachineSpace &Space;
  const Alphabet &Names;
  uint64_t SearchLimit;
  Ways Walk;
  llvm::BitVector Counted;
  TupleTable<uint32_t> Nodes;
  llvm::DenseMap<std::pair<uint32_t, LabelId>, uint32_t> Steps;
  Budget Work{0, "", ""};
  std::optional<ItemSets> Sets;
};
} // namespace

std::unique_ptr<TraceCoverage> wright::coverMachine(const Lts &Model,
                                                    MachineSpace &Space,
                                                    const Alphabet &Names,
                                                    uint64_t SearchLimit) {
  return std::make_unique<MachineCoverage>(Model, Space, Names, SearchLimit);
}
