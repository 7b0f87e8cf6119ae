// PNML -> Behavior Graph. Each marked place starts a subnet: the places that it
// reaches. Any other place between two subnets is a connecting place.

#include "Frontend/Xml.h"
#include "wright/IR/BehaviorGraph.h"
#include "wright/Pass/Registry.h"

using namespace wright;
using xml::Element;

static StringRef textOf(const Element &E, StringRef Label) {
  const Element *Found = E.child(Label);
  if (!Found)
    return "";
  const Element *Text = Found->child("text");
  if (!Text)
    Text = Found->child("value");
  return (Text ? Text : Found)->Text;
}

static StringRef nameOf(const Element &E) {
  StringRef Name = textOf(E, "name");
  return Name.empty() ? E.get("id") : Name;
}

/// Our own <toolspecific> in \p E, or null.
static const Element *detailsOf(const Element &E) {
  for (const Element &Child : E.children())
    if (Child.Name == "toolspecific" && Child.get("tool") == "wrightc")
      return &Child;
  return nullptr;
}

namespace {
class NetReader {
public:
  NetReader(const Element &Net, Diagnostics &Diags)
      : Net(Net), Diags(Diags),
        BG(std::make_unique<BehaviorGraph>(nameOf(Net).str(), Net.loc())) {}

  std::unique_ptr<BehaviorGraph> run() {
    size_t ErrorsBefore = Diags.numErrors();
    auto IsSound = [&] { return Diags.numErrors() == ErrorsBefore; };
    collect(Net);
    for (const Element *Arc : Arcs)
      addArc(*Arc);
    if (IsSound())
      findSubnets();
    if (IsSound())
      build();
    return IsSound() ? std::move(BG) : nullptr;
  }

private:
  struct Node {
    const Element *Xml;
    SmallVector<uint32_t, 2> In = {}, Out = {};
    /// Its subnet, and its number there.
    uint32_t Owner = NoIndex, Number = 0;

    bool isPlace() const { return Xml->Name == "place"; }
  };

  void collect(const Element &Page) {
    for (const Element &E : Page.children()) {
      if (E.Name == "page") {
        collect(E);
      } else if (E.Name == "arc") {
        Arcs.push_back(&E);
      } else if (E.Name == "place" || E.Name == "transition" ||
                 E.Name.starts_with("reference")) {
        auto [Earlier, IsNew] = ById.try_emplace(E.get("id"), Nodes.size());
        if (!IsNew)
          Diags.error(E.locOf("id"), "id '{}' is used twice", E.get("id"))
              .note(Nodes[Earlier->second].Xml->loc(), "first used here");
        Nodes.push_back({&E});
        if (const Element *Ours = detailsOf(E);
            Ours && Ours->get("version") != "1")
          Diags.error(
              Ours->locOf("version"),
              "this is version '{}' of wrightc's PNML details, and this "
              "wrightc reads version 1",
              Ours->get("version"));
      }
    }
  }

  uint32_t resolve(const Element &Arc, StringRef End) {
    StringRef Id = Arc.get(End);
    for (size_t Hops = 0; Hops <= Nodes.size(); ++Hops) {
      auto Found = ById.find(Id);
      if (Found == ById.end())
        break;
      if (!Nodes[Found->second].Xml->Name.starts_with("reference"))
        return Found->second;
      Id = Nodes[Found->second].Xml->get("ref");
    }
    Diags.error(Arc.locOf(End), "no place or transition has the id '{}'", Id);
    return NoIndex;
  }

  void addArc(const Element &Arc) {
    if (Diags.hasTooManyErrors())
      return;
    uint32_t From = resolve(Arc, "source"), To = resolve(Arc, "target");
    if (From == NoIndex || To == NoIndex)
      return;
    if (Nodes[From].isPlace() == Nodes[To].isPlace())
      Diags.error(Arc.loc(), "an arc must join a place and a transition");
    if (StringRef Weight = textOf(Arc, "inscription");
        !Weight.empty() && Weight != "1")
      Diags.error(Arc.loc(), "an arc of a Behavior Graph has weight 1");
    Nodes[From].Out.push_back(To);
    Nodes[To].In.push_back(From);
  }

  /// The one place among \p Places that is not a connecting place.
  uint32_t ownPlace(const Node &T, ArrayRef<uint32_t> Places, StringRef Side) {
    SmallVector<uint32_t, 2> Own;
    for (uint32_t P : Places) {
      const Element *Ours = detailsOf(*Nodes[P].Xml);
      if (!Ours || !Ours->child("connecting"))
        Own.push_back(P);
    }
    if (Own.size() == 1)
      return Own.front();
    Diags.error(T.Xml->loc(),
                "transition '{}' has {} {}; in a Behavior Graph it has one, "
                "apart from connecting places",
                nameOf(*T.Xml), Own.size(), Side);
    return NoIndex;
  }

  void findSubnets() {
    for (uint32_t Start = 0; Start < Nodes.size(); ++Start) {
      StringRef Tokens = textOf(*Nodes[Start].Xml, "initialMarking");
      if (Tokens.empty() || Tokens == "0")
        continue;
      if (Tokens != "1" || Nodes[Start].Owner != NoIndex)
        Diags.error(Nodes[Start].Xml->loc(),
                    "a subnet of a Behavior Graph holds one token");
      Nodes[Start].Owner = Starts.size();
      for (std::vector<uint32_t> Work{Start}; !Work.empty();) {
        uint32_t P = Work.back();
        Work.pop_back();
        for (uint32_t T : Nodes[P].Out) {
          Nodes[T].Owner = Starts.size();
          uint32_t Next = ownPlace(Nodes[T], Nodes[T].Out, "output places");
          if (ownPlace(Nodes[T], Nodes[T].In, "input places") == NoIndex ||
              Next == NoIndex || Nodes[Next].Owner == Starts.size())
            continue;
          if (Nodes[Next].Owner != NoIndex)
            Diags.error(Nodes[Next].Xml->loc(),
                        "two tokens can reach this place");
          else
            Work.push_back(Next);
          Nodes[Next].Owner = Starts.size();
        }
      }
      Starts.push_back(Start);
    }
    if (Starts.empty() && !Nodes.empty())
      Diags.error(Net.loc(), "no place of this net has a token to start with");
  }

  void addPlace(Node &N, Shape &Into, StringRef Name) {
    const Element *Ours = detailsOf(*N.Xml);
    Place P{Name.str(),
            N.Out.size() > 1 ? ChoiceKind::External : ChoiceKind::None,
            N.Out.empty() && (!Ours || Ours->child("end")), N.Xml->loc()};
    for (ChoiceKind Kind : {ChoiceKind::None, ChoiceKind::Internal,
                            ChoiceKind::External, ChoiceKind::Mixed})
      if (Ours && textOf(*Ours, "choice") == choiceName(Kind))
        P.Choice = Kind;
    N.Number = Into.Places.add(std::move(P)).Index;
  }

  void addLink(const Node &N) {
    Link L{nameOf(*N.Xml).str(), {}, {}, N.Xml->loc()};
    for (auto [Side, Ends] :
         {std::pair(&L.From, &N.In), std::pair(&L.To, &N.Out)}) {
      Side->In =
          Id<Subnet>(Ends->empty() ? NoIndex : Nodes[Ends->front()].Owner);
      for (uint32_t T : *Ends) {
        Side->Transitions.emplace_back(Nodes[T].Number);
        if (Nodes[T].Owner != Side->In.Index)
          Side->In = {};
      }
    }
    if (L.From.In && L.To.In)
      BG->Links.add(std::move(L));
    else
      Diags.error(N.Xml->loc(),
                  "connecting place '{}' must lead from one subnet to one",
                  L.Name);
  }

  void build() {
    std::vector<Shape> Shapes(Starts.size());
    std::vector<std::string> Names;
    llvm::DenseMap<const Element *, unsigned> OnPage;
    for (uint32_t Start : Starts)
      ++OnPage[Nodes[Start].Xml->Parent];
    for (uint32_t Start : Starts) {
      const Element &Marked = *Nodes[Start].Xml;
      Names.push_back(
          nameOf(OnPage[Marked.Parent] == 1 ? *Marked.Parent : Marked).str());
    }
    auto ShortName = [&](const Node &N) {
      StringRef Name = nameOf(*N.Xml);
      Name.consume_front(Names[N.Owner] + ".");
      return Name;
    };
    for (uint32_t Start : Starts)
      addPlace(Nodes[Start], Shapes[Nodes[Start].Owner],
               ShortName(Nodes[Start]));
    for (Node &N : Nodes)
      if (N.isPlace() && N.Owner != NoIndex && &N != &Nodes[Starts[N.Owner]])
        addPlace(N, Shapes[N.Owner], ShortName(N));
    for (Node &N : Nodes) {
      if (N.isPlace() || N.Owner == NoIndex)
        continue;
      const Element *Ours = detailsOf(*N.Xml);
      StringRef Event = Ours ? textOf(*Ours, "event") : ShortName(N);
      N.Number = Shapes[N.Owner]
                     .Transitions
                     .add({ShortName(N).str(), Event.str(),
                           PlaceId(Nodes[ownPlace(N, N.In, "")].Number),
                           PlaceId(Nodes[ownPlace(N, N.Out, "")].Number),
                           N.Xml->loc()})
                     .Index;
    }
    for (auto [Name, Net] : llvm::zip(Names, Shapes))
      BG->addSubnet(Name, std::make_shared<Shape>(std::move(Net)));
    for (const Node &N : Nodes) {
      const Element *Ours = detailsOf(*N.Xml);
      if (N.isPlace() && Ours && Ours->child("connecting"))
        addLink(N);
      else if (N.Owner == NoIndex && !N.Xml->Name.starts_with("reference"))
        Diags.warning(N.Xml->loc(), "no token reaches '{}', so it is left out",
                      nameOf(*N.Xml));
    }
  }

  const Element &Net;
  Diagnostics &Diags;
  std::unique_ptr<BehaviorGraph> BG;
  std::vector<Node> Nodes;
  std::vector<const Element *> Arcs;
  llvm::StringMap<uint32_t> ById;
  std::vector<uint32_t> Starts;
};
} // namespace

static void readPnml(ArrayRef<Source> Files, Module &M, Session &S) {
  for (const Source &File : Files) {
    std::optional<xml::Document> Doc = xml::Document::read(File, S);
    if (!Doc)
      continue;
    if (Doc->root().Name != "pnml" || !Doc->root().child("net"))
      S.Diags.error(Doc->root().loc(), "expected <pnml> with a <net> in it");
    for (const Element &Net : Doc->root().children())
      if (Net.Name == "net")
        if (std::unique_ptr<BehaviorGraph> BG = NetReader(Net, S.Diags).run())
          M.add(std::move(BG));
  }
}

void registerPnmlReader(Registry &R) {
  R.addReader({"pnml",
               {".pnml"},
               "a Behavior Graph, as a Petri net",
               readPnml,
               Content::Bytes});
}
