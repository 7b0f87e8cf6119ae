// PNML, as the standard has it and as ProM, pm4py, PIPE, WoPeD, Tina and TAPAAL
// write it.

#include "Pnml.h"

#include "Frontend/Xml.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::pnml;
using xml::Element;

/// The text of a label, which is a child of \p E or else an attribute.
static StringRef textOf(const Element &E, StringRef Label) {
  const Element *Found = E.child(Label);
  if (!Found)
    return E.get(Label).trim();
  const Element *Text = Found->child("text");
  if (!Text)
    Text = Found->child("value");
  if (!Text)
    Text = Found;
  return Text->Text.empty() ? Found->get("value") : Text->Text;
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

/// A property that ProM's and pm4py's stochastic nets give \p Transition, or
/// "".
static StringRef propertyOf(const Element &Transition, StringRef Key) {
  for (const Element &Child : Transition.children())
    if (Child.Name == "toolspecific")
      for (const Element &Property : Child.children())
        if (Property.Name == "property" && Property.get("key") == Key)
          return Property.Text;
  return "";
}

static bool isInvisible(const Element &Transition) {
  for (const Element &Child : Transition.children())
    if (Child.Name == "toolspecific" &&
        Child.get("activity").contains("$invisible$"))
      return true;
  return Transition.get("invisible") == "true" ||
         propertyOf(Transition, "invisible").equals_insensitive("true") ||
         nameOf(Transition) == "tau";
}

namespace {
class NetReader {
public:
  /// The most entries in all final markings.
  static constexpr size_t MaxFinals = 10'000'000;

  NetReader(const Element &Xml, StringRef Fallback, Diagnostics &Diags)
      : Xml(Xml), Diags(Diags),
        Net(std::make_unique<FileNet>(
            (nameOf(Xml).empty() ? Fallback : nameOf(Xml)).str(), Xml.loc())) {}

  std::unique_ptr<Unit> run() {
    size_t ErrorsBefore = Diags.numErrors();
    collect(Xml);
    for (const Element *Arc : Arcs)
      if (!Diags.hasTooManyErrors())
        addArc(*Arc);
    mergeEffects();
    readFinals();
    if (Diags.numErrors() != ErrorsBefore)
      return nullptr;
    if (IsOurs || (Net->Places.empty() && Net->Transitions.empty()))
      return findSubnets(*Net, Diags);
    return std::move(Net);
  }

private:
  struct Node {
    const Element *Xml;
    /// Among the places or the transitions.
    uint32_t Number;

    bool isPlace() const { return Xml->Name == "place"; }
    bool isReference() const { return Xml->Name.starts_with("reference"); }
  };

  /// Without a \p Label, \p E itself holds the number. PIPE names the colour
  /// before the count, as in `Default,1`.
  uint32_t countOf(const Element &E, StringRef Label, uint32_t Default) {
    StringRef Text = !Label.empty()   ? textOf(E, Label)
                     : E.Text.empty() ? textOf(E, "text")
                                      : E.Text;
    StringRef Count = Text;
    if (Text.empty())
      return Default;
    if (!llvm::isDigit(Text.front()) && Text.count(',') == 1)
      Count = Text.split(',').second.trim();
    uint32_t Number = 0;
    if (Count.getAsInteger(10, Number) || Number > PetriNet::MaxTokens) {
      Diags.error((E.child(Label) ? *E.child(Label) : E).loc(),
                  "expected a number of tokens of one colour, from 0 to {}, "
                  "but found '{}'",
                  PetriNet::MaxTokens, Text);
      return Default;
    }
    return Number;
  }

  void refuseColours(const Element &E) {
    for (StringRef Label : {"hlinitialMarking", "hlinscription", "condition"})
      if (E.child(Label) && !std::exchange(HasColours, true))
        Diags.error(
            E.child(Label)->loc(),
            "this net has colours; unfold it to a place/transition net");
  }

  void addPlace(const Element &E, uint32_t Page) {
    uint32_t Capacity = countOf(E, "capacity", 0);
    Net->Places.push_back({nameOf(E).str(), E.loc(),
                           countOf(E, "initialMarking", 0),
                           Capacity ? Capacity : NoIndex});
    OwnFinal.push_back(countOf(E, "finalMarking", 0));
    FileNet::PlaceDetails &Details = Net->Details.emplace_back();
    Details.Page = Page;
    const Element *Ours = detailsOf(E);
    if (!Ours)
      return;
    Details = {Page, true, Ours->child("connecting") != nullptr,
               Ours->child("end") != nullptr};
    for (ChoiceKind Kind : {ChoiceKind::None, ChoiceKind::Internal,
                            ChoiceKind::External, ChoiceKind::Mixed})
      if (textOf(*Ours, "choice") == choiceName(Kind))
        Details.Choice = Kind;
  }

  void addTransition(const Element &E) {
    Net->Transitions.push_back({nameOf(E).str(), E.loc(), isInvisible(E)});
    const Element *Ours = detailsOf(E);
    Net->Events.push_back(Ours ? std::optional(textOf(*Ours, "event").str())
                               : std::nullopt);
    if (StringRef Guard = textOf(E, "guard"); !Guard.empty() && Guard != "true")
      Net->omit(Diags.warning(E.locOf("guard"), "the guard of '{}' is left out",
                              nameOf(E)));
    // In PIPE an immediate transition goes before a timed one.
    std::string Own = (textOf(E, "priority") + " " + textOf(E, "timed")).str();
    if (Net->Transitions.size() == 1)
      Priority = Own;
    if (Own != Priority && !std::exchange(HasPriorities, true))
      Net->omit(Diags.warning(
          E.loc(), "the priorities of this net's transitions are left out"));
  }

  void collect(const Element &Page) {
    uint32_t Number = Net->PageNames.size();
    Net->PageNames.push_back(nameOf(Page).str());
    for (const Element &E : Page.children()) {
      refuseColours(E);
      if (const Element *Ours = detailsOf(E)) {
        IsOurs = true;
        if (Ours->get("version") != "1")
          Diags.error(
              Ours->locOf("version"),
              "this is version '{}' of wrightc's PNML details, and this "
              "wrightc reads version 1",
              Ours->get("version"));
      }
      if (E.Name == "page") {
        collect(E);
      } else if (E.Name == "arc" || E.Name.ends_with("Arc")) {
        Arcs.push_back(&E);
      } else if (E.Name == "net") {
        Net->omit(Diags.warning(
            E.loc(), "the net that refines '{}' is left out", nameOf(Page)));
      } else if (E.Name == "finalmarkings") {
        Markings.push_back(&E);
      } else if (E.Name == "place" || E.Name == "transition" ||
                 E.Name.starts_with("reference")) {
        size_t Count =
            E.Name == "place" ? Net->Places.size() : Net->Transitions.size();
        auto [Earlier, IsNew] = ById.try_emplace(
            E.get("id"), Node{&E, static_cast<uint32_t>(Count)});
        if (!IsNew)
          Diags.error(E.locOf("id"), "id '{}' is used twice", E.get("id"))
              .note(Earlier->second.Xml->loc(), "first used here");
        if (E.Name == "place")
          addPlace(E, Number);
        else if (E.Name == "transition")
          addTransition(E);
      }
    }
  }

  const Node *resolve(const Element &E, StringRef Key) {
    StringRef Id = E.get(Key);
    SmallVector<Node *> Passed;
    for (auto Found = ById.find(Id);
         Found != ById.end() && Passed.size() <= ById.size();
         Found = ById.find(Id)) {
      if (!Found->second.isReference()) {
        for (Node *Reference : Passed)
          *Reference = Found->second;
        return &Found->second;
      }
      Passed.push_back(&Found->second);
      Id = Found->second.Xml->get("ref");
    }
    Diags.error(E.locOf(Key), "no place or transition has the id '{}'", Id);
    return nullptr;
  }

  void addArc(const Element &Arc) {
    const Node *From = resolve(Arc, "source"), *To = resolve(Arc, "target");
    if (!From || !To)
      return;
    if (From->isPlace() == To->isPlace()) {
      Diags.error(Arc.loc(), "an arc must join a place and a transition");
      return;
    }
    // In TAPAAL's attributes, the inscription is an interval of time.
    uint32_t Weight =
        countOf(Arc,
                Arc.child("inscription") ||
                        !(Arc.find("weight") || Arc.child("weight") ||
                          Arc.get("inscription").contains(','))
                    ? "inscription"
                    : "weight",
                1);
    std::string Type =
        textOf(Arc, Arc.child("arctype") ? "arctype" : "type").lower();
    if (Type.empty())
      Type = Arc.Name.drop_back(3);
    auto IsOneOf = [&](ArrayRef<StringRef> Words) {
      return llvm::is_contained(Words, Type);
    };
    PetriNet::Effect E{(From->isPlace() ? From : To)->Number};
    if (IsOneOf({"", "normal", "regular", "timed", "input", "output"})) {
      (From->isPlace() ? E.Takes : E.Gives) = Weight;
    } else if (IsOneOf({"inhibitor", "inhibition", "tapninhibitor"})) {
      E.Below = Weight;
    } else if (IsOneOf({"read", "test", "biflow"})) {
      E.Takes = E.Gives = Weight;
    } else if (Type == "reset") {
      E.Resets = true;
    } else {
      Diags.error(Arc.loc(),
                  "an arc is normal, read, inhibitor or reset, but not '{}'",
                  Type);
      return;
    }
    Net->Transitions[(From->isPlace() ? To : From)->Number].Effects.push_back(
        E);
  }

  void mergeEffects() {
    for (PetriNet::Transition &T : Net->Transitions) {
      llvm::sort(T.Effects);
      SmallVector<PetriNet::Effect, 2> Merged;
      for (const PetriNet::Effect &E : T.Effects) {
        if (Merged.empty() || Merged.back().Place != E.Place)
          Merged.push_back({E.Place});
        PetriNet::Effect &Sum = Merged.back();
        Sum = {E.Place, Sum.Takes + E.Takes, Sum.Gives + E.Gives,
               std::min(Sum.Below, E.Below), Sum.Resets || E.Resets};
        if (std::max(Sum.Takes, Sum.Gives) > PetriNet::MaxTokens) {
          Diags.error(T.Where,
                      "the arcs of '{}' move more than the limit of {} tokens",
                      T.Name, PetriNet::MaxTokens);
          return;
        }
      }
      T.Effects = std::move(Merged);
    }
  }

  void readFinals() {
    if (llvm::any_of(OwnFinal, [](uint32_t Count) { return Count; }))
      Net->Finals.push_back(OwnFinal);
    for (const Element *List : Markings) {
      for (const Element &Marking : List->children()) {
        if (Net->Finals.size() * Net->Places.size() > MaxFinals) {
          Diags.error(
              Marking.loc(),
              "the final markings times the places exceed the limit of {}",
              MaxFinals);
          return;
        }
        PetriNet::Marking &End = Net->Finals.emplace_back(Net->Places.size());
        for (const Element &On : Marking.children()) {
          const Node *Found =
              On.Name == "place" ? resolve(On, "idref") : nullptr;
          if (Found && Found->isPlace())
            End[Found->Number] = countOf(On, "", 1);
          else if (Found)
            Diags.error(On.locOf("idref"), "only a place can hold tokens");
        }
      }
    }
  }

  const Element &Xml;
  Diagnostics &Diags;
  std::unique_ptr<FileNet> Net;
  llvm::StringMap<Node> ById;
  std::vector<const Element *> Arcs, Markings;
  /// The final marking that the places themselves give.
  PetriNet::Marking OwnFinal;
  std::string Priority;
  bool IsOurs = false, HasColours = false, HasPriorities = false;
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
        if (std::unique_ptr<Unit> Read =
                NetReader(Net, File.stem(), S.Diags).run())
          M.add(std::move(Read));
  }
}

void registerPnmlReader(Registry &R) {
  R.addReader({"pnml",
               {".pnml"},
               "a place/transition net, or a Behavior Graph",
               readPnml,
               Content::Bytes});
  R.addLowering<PetriNet, BehaviorGraph>([](const PetriNet &Net,
                                            PassContext &Ctx) {
    if (const auto *Read = dynamic_cast<const FileNet *>(&Net))
      return findSubnets(*Read, Ctx.diags());
    Ctx.diags().error(Net.loc(),
                      "only a net from a PNML file can be a Behavior Graph");
    return std::unique_ptr<BehaviorGraph>();
  });
}
