#include "wright/Analysis/BPaths.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Budget.h"

using namespace wright;

BPaths::PerShape &BPaths::enumeratorFor(const Shape &Net) const {
  std::shared_ptr<PerShape> &Entry = Shapes[&Net];
  if (!Entry) {
    std::vector<Digraph::Edge> Edges;
    for (const Transition &T : Net.Transitions)
      Edges.emplace_back(T.From.Index, T.To.Index);
    llvm::BitVector Ends;
    for (const Place &P : Net.Places)
      Ends.push_back(P.IsEnd);
    Entry = std::make_shared<PerShape>(
        PerShape{PathEnumerator(Ends.size(), Edges, 0, Ends, Bounds), {}});
  }
  return *Entry;
}

bool BPaths::forEach(
    function_ref<bool(const Subnet &, const Path &)> Visit) const {
  return llvm::all_of(BG.subnets(), [&](const Subnet &In) {
    return enumeratorFor(*In.Net).Paths.enumerate(
        [&](const Path &P) { return Visit(In, P); });
  });
}

uint64_t BPaths::count(const Subnet &In, uint64_t Cap) const {
  PerShape &Entry = enumeratorFor(*In.Net);
  uint64_t Count = Entry.Count ? *Entry.Count : Entry.Paths.count(Cap);
  if (Count < Cap)
    Entry.Count = Count;
  return std::min(Count, Cap);
}

namespace {
/// Turns paths into rows. Each costs only what differs from the path before.
class PathWriter {
public:
  PathWriter(const BehaviorGraph &BG, Report &Results)
      : BG(BG), Rows(Results.table({"paths", "{_text} ({end})", "net"})) {}

  void write(const Subnet &In, const BPaths::Path &P) {
    if (Current != &In)
      begin(In);
    const Shape &Net = *In.Net;
    EventEnds.resize(P.Shared + 1);
    Events.resize(EventEnds.back());
    Nodes.resize(2 * P.Shared + 1);
    Numbers.resize(2 * P.Shared + 1);
    TextEnds.resize(P.Shared + 1);
    Text.resize(TextEnds.back());
    for (uint32_t Edge : P.Edges.drop_front(P.Shared)) {
      const Transition &T = Net.Transitions[TransitionId(Edge)];
      if (!T.Event.empty())
        Events.push_back(T.Event);
      EventEnds.push_back(Events.size());
      for (uint32_t Node : {In.node(TransitionId(Edge)), In.node(T.To)}) {
        Numbers.push_back(Node);
        Nodes.push_back(Names[Node - In.FirstNode]);
        Text += Nodes.back().drop_front(In.Name.size());
        Text[Text.size() - Nodes.back().size() + In.Name.size()] = ' ';
      }
      TextEnds.push_back(Text.size());
    }
    StringRef Name = In.Name, Line = Text, End = pathEndName(P.End);
    Rows.row({{"net", Value::borrow(Name)},
              {"nodes", Value::borrow(Nodes), {&BG, Numbers}},
              {"events", Value::borrow(Events)},
              {"end", Value::borrow(End)},
              {"_text", Value::borrow(Line)}});
  }

private:
  void begin(const Subnet &In) {
    Current = &In;
    Names.clear();
    for (PlaceId P : In.Net->Places.ids())
      Names.push_back(In.nameOf(P));
    for (TransitionId T : In.Net->Transitions.ids())
      Names.push_back(In.nameOf(T));
    Nodes = {Names.front()};
    Numbers = {In.FirstNode};
    Text = In.Net->Places.begin()->Name;
    TextEnds = {Text.size()};
  }

  const BehaviorGraph &BG;
  Table Rows;
  const Subnet *Current = nullptr;
  std::vector<std::string> Names;
  std::vector<StringRef> Nodes, Events;
  /// The number of events after each step; an invisible transition has none.
  std::vector<size_t> EventEnds;
  std::vector<uint32_t> Numbers;
  /// The path without its subnet's name, and its length after each step.
  std::string Text;
  std::vector<size_t> TextEnds;
};

/// Lists the paths of each subnet as it finds them, in O(subnet) memory. At the
/// default bounds, every transition that can be reached lies on some path.
struct BPathPass {
  static constexpr StringLiteral Name = "bpath";
  static constexpr StringLiteral Summary =
      "list the paths through each port's protocol";

  PathBounds Bounds;
  bool CountOnly = false;
  uint64_t Limit = 1'000'000;

  void options(OptionSet &O) {
    O.add("visits", Bounds.Visits, "how often a path may pass one node");
    O.add("loops", Bounds.Loops, "how many loops a path may hold");
    O.add("count", CountOnly, "only count the paths");
    O.add("limit", Limit, "stop after this many paths; 0 for no limit");
  }

  PassResult run(BehaviorGraph &BG, PassContext &Ctx) {
    if (Bounds.Visits == 0) {
      Ctx.diags().error({}, "parameter 'visits' of 'bpath' must be at least 1");
      return PassResult::failed();
    }
    const BPaths &Paths = Ctx.provide<BPaths>(BG, {BG, Bounds});
    Budget Work(Limit && Limit < INT64_MAX ? Limit : INT64_MAX - 1, "paths",
                "bpath<limit=N>");
    Report &Results = Ctx.report();
    if (CountOnly) {
      Table Rows = Results.table({"nets", "{net}: {count}"});
      for (const Subnet &In : BG.subnets()) {
        uint64_t Room = Work.remaining(), Count = Paths.count(In, Room + 1);
        if (!Work.spend(Count))
          break;
        Rows.row({{"net", In.Name}, {"count", Count}});
      }
    } else {
      PathWriter Writer(BG, Results);
      Paths.forEach([&](const Subnet &In, const BPaths::Path &P) {
        if (Work.spend())
          Writer.write(In, P);
        return !Work.exhausted();
      });
    }

    uint64_t Total = std::min(Work.spent(), Work.limit());
    Results.say(counted(Total, "B-path") +
                (Work.exhausted() ? ", and more past the limit" : ""));
    Results.data("count", Total);
    Results.data("complete", !Work.exhausted());
    Ctx.count("paths", Total);
    if (Work.exhausted())
      Work.report(Ctx.diags(), "'bpath'");
    return PassResult::unchanged();
  }
};
} // namespace

void registerBPath(Registry &R) { R.addPass<BPathPass>(); }
