// -emit=pnml: each Behavior Graph as a place/transition net, with a page for
// each subnet. What such a net cannot say goes into <toolspecific>.

#include "Emit/XmlText.h"
#include "wright/IR/BehaviorGraph.h"
#include "wright/Pass/Registry.h"

using namespace wright;

namespace {
class PnmlEmitter final : public Emitter {
public:
  explicit PnmlEmitter(raw_ostream &OS) : OS(OS) {}

  void finish(PassContext &Ctx) override {
    std::vector<BehaviorGraph *> Graphs = Ctx.require<BehaviorGraph>();
    if (Graphs.empty())
      return;
    OS << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<pnml xmlns=\"http://www.pnml.org/version-2009/grammar/pnml\">\n";
    for (auto [I, BG] : llvm::enumerate(Graphs)) {
      Prefix = fmt::format("g{}", I);
      write(*BG);
    }
    OS << "</pnml>\n";
  }

private:
  static std::string name(StringRef Text) {
    return "<name><text>" + escapeXml(Text) + "</text></name>";
  }
  static std::string ours(StringRef Content) {
    return fmt::format(
        R"(<toolspecific tool="wrightc" version="1">{}</toolspecific>)",
        Content);
  }

  void node(StringRef Tag, uint32_t Number, StringRef Name, StringRef More) {
    OS << fmt::format("      <{0} id=\"{1}n{2}\">{3}{4}</{0}>\n", Tag, Prefix,
                      Number, name(Name), More);
  }
  void arc(uint32_t From, uint32_t To) {
    OS << fmt::format(
        "      <arc id=\"{0}a{1}\" source=\"{0}n{2}\" target=\"{0}n{3}\"/>\n",
        Prefix, Arcs++, From, To);
  }
  /// An arc may not cross pages, so it ends at a stand-in on this one.
  uint32_t reference(uint32_t Transition) {
    OS << fmt::format(
        "      <referenceTransition id=\"{0}n{1}\" ref=\"{0}n{2}\"/>\n", Prefix,
        NextReference, Transition);
    return NextReference++;
  }

  void write(const Subnet &S) {
    OS << fmt::format("    <page id=\"{}s{}\">{}\n", Prefix, S.FirstNode,
                      name(S.Name));
    for (PlaceId Id : S.Net->Places.ids()) {
      const Place &P = S.Net->Places[Id];
      std::string More = Id.Index == 0
                             ? "<initialMarking><text>1</text></initialMarking>"
                             : "";
      More +=
          ours(P.IsEnd ? "<end/>"
               : P.Choice == ChoiceKind::None
                   ? ""
                   : fmt::format("<choice>{}</choice>", choiceName(P.Choice)));
      node("place", S.node(Id), S.nameOf(Id), More);
    }
    for (TransitionId Id : S.Net->Transitions.ids()) {
      const Transition &T = S.Net->Transitions[Id];
      node("transition", S.node(Id), S.nameOf(Id),
           ours("<event>" + escapeXml(T.Event) + "</event>"));
      arc(S.node(T.From), S.node(Id));
      arc(S.node(Id), S.node(T.To));
    }
    OS << "    </page>\n";
  }

  void write(const BehaviorGraph &BG) {
    OS << fmt::format(
        "  <net id=\"{}\" type=\"http://www.pnml.org/version-2009/"
        "grammar/ptnet\">{}\n",
        Prefix, name(BG.name()));
    for (const Subnet &S : BG.subnets())
      write(S);
    NextReference = BG.node(Id<Link>(BG.Links.size()));
    OS << fmt::format("    <page id=\"{}links\">\n", Prefix);
    for (Id<Link> Id : BG.Links.ids()) {
      const Link &L = BG.Links[Id];
      node("place", BG.node(Id), L.Name, ours("<connecting/>"));
      for (TransitionId T : L.From.Transitions)
        arc(reference(BG.subnets()[L.From.In].node(T)), BG.node(Id));
      for (TransitionId T : L.To.Transitions)
        arc(BG.node(Id), reference(BG.subnets()[L.To.In].node(T)));
    }
    OS << "    </page>\n  </net>\n";
  }

  raw_ostream &OS;
  std::string Prefix;
  uint32_t Arcs = 0, NextReference = 0;
};
} // namespace

void registerPnmlEmitter(Registry &R) {
  R.addEmitter({"pnml",
                {".pnml"},
                "the Behavior Graph, as a Petri net",
                [](raw_ostream &OS, Session &) {
                  return std::make_unique<PnmlEmitter>(OS);
                }});
}
