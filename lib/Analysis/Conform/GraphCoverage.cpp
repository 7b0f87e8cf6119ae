// The coverage of a machine's or a graph's own states and transitions.
//
// A node lists the states that a trace may be in, each with what every way to
// it has passed and is not yet counted. What all of them list is certain, and
// is counted. Counting twice changes nothing, so steps between nodes are
// worked out only once.

#include "Coverage.h"

#include "Engine/Ways.h"
#include "wright/Support/Budget.h"
#include "wright/Support/Numbering.h"

#include <map>

using namespace wright;

namespace {
/// In ascending order.
using Items = SmallVector<uint32_t, 4>;
using Standing = std::map<StateId, Items>;

class MachineCoverage final : public TraceCoverage {
public:
  MachineCoverage(const Lts &Model, MachineSpace &Space, const Alphabet &Names)
      : Model(Model), Space(Space), Names(Names), Walk(Space) {
    reset();
  }

  void step(Position &At, LabelId Event) override {
    if (Nodes.size() == 0)
      advance({{Space.initial(), itemsOf(nullptr, {})}}, {});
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
    constexpr uint64_t MostWork = 50'000'000;
    Counted = llvm::BitVector(Space.numItems());
    Nodes = {};
    Steps.clear();
    Work = Budget(MostWork + 16 * Space.numTransitions(), "steps", "");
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
  static void intersect(Items &Own, const Items &Other) {
    llvm::erase_if(Own,
                   [&](uint32_t I) { return !llvm::binary_search(Other, I); });
  }

  /// \p Passed, with what a step adds that is not counted yet.
  Items itemsOf(const Step *Taken, Items Passed) {
    Space.appendItems(Taken, Passed);
    llvm::erase_if(Passed, [&](uint32_t Item) { return Counted[Item]; });
    sortUnique(Passed);
    Work.spend(4 + Passed.size());
    return Passed;
  }

  void countCommon(const Standing &At) {
    if (At.empty())
      return;
    Items Common = At.begin()->second;
    for (const auto &Entry : At)
      intersect(Common, Entry.second);
    for (uint32_t Item : Common)
      Counted.set(Item);
  }

  /// Takes one of \p Labels, if there are any, and then Tau steps. Counts what
  /// is certain, and returns the node.
  uint32_t advance(const Standing &From, ArrayRef<LabelId> Labels) {
    Walk.start(llvm::to_vector(llvm::make_first_range(From)));
    if (!Labels.empty())
      Walk.take(Labels);
    Walk.settle();
    std::vector<std::optional<Items>> Passed(Walk.nodes().size());
    llvm::copy(llvm::make_second_range(From), Passed.begin());
    // Links come in the order of discovery, so only cycles need another round.
    for (bool Again = true; std::exchange(Again, false) && !Work.exhausted();) {
      for (const Ways::Link &L : Walk.links()) {
        Items Way = itemsOf(&L.Taken, *Passed[L.From]);
        size_t Before = Passed[L.To] ? Passed[L.To]->size() : 0;
        if (Passed[L.To])
          intersect(*Passed[L.To], Way);
        else
          Passed[L.To] = std::move(Way);
        Again |= Passed[L.To]->size() < Before && L.To <= L.From;
      }
    }
    Standing At;
    for (uint32_t N = Walk.lastLayer(); N < Passed.size() && !Work.exhausted();
         ++N)
      At[Walk.nodes()[N].State] = std::move(*Passed[N]);
    countCommon(At);
    std::vector<uint32_t> Words;
    for (auto &[S, Own] : At) {
      llvm::erase_if(Own, [&](uint32_t Item) { return Counted[Item]; });
      Words.insert(Words.end(), {S, uint32_t(Own.size())});
      llvm::append_range(Words, Own);
    }
    return Nodes.intern(Words);
  }

  Standing unpack(uint32_t Node) const {
    Standing At;
    for (ArrayRef<uint32_t> Words = Nodes[Node]; !Words.empty();
         Words = Words.drop_front(2 + Words[1]))
      At[Words[0]] = Items(Words.slice(2, Words[1]));
    return At;
  }

  const Lts &Model;
  MachineSpace &Space;
  const Alphabet &Names;
  Ways Walk;
  llvm::BitVector Counted;
  TupleTable<uint32_t> Nodes;
  llvm::DenseMap<std::pair<uint32_t, LabelId>, uint32_t> Steps;
  Budget Work{0, "", ""};
};
} // namespace

std::unique_ptr<TraceCoverage> wright::coverMachine(const Lts &Model,
                                                    MachineSpace &Space,
                                                    const Alphabet &Names) {
  return std::make_unique<MachineCoverage>(Model, Space, Names);
}
