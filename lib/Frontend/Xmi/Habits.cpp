// Where each tool departs from plain UML. Umbrello's part is in Umbrello.cpp.

#include "Import.h"

#include "Frontend/Xml.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::xmi;

//===-- Enterprise Architect ----------------------------------------------===//

/// XMI 1.1 keeps in tagged values what UML 1.3 has no place for.
static void readEaTag(const Element &Tagged, Model &Into) {
  Element &Owner = *Tagged.Parent;
  StringRef Tag = Tagged.get("tag"), Value = Tagged.get("value");
  if (Owner.is("Message")) {
    if (Tag == "seqno")
      Into.Ranks[&Owner] = parseRank(Value);
    else if (Tag == "privatedata4" && Value == "1")
      Owner.set("messageSort", "reply");
    else if (Tag == "mt" && Owner.name().empty())
      Owner.set("name", Value);
  } else if (Owner.is("Parameter") && Tag == "type") {
    Owner.set("typeName", Value);
  }
}

/// The extension has a connector for each message and relationship.
static void readEaConnector(const Element &Connector, Model &Into) {
  Element *Subject = Connector.one("idref");
  const Element *Look = Connector.child("appearance");
  const Element *Properties = Connector.child("properties");
  if (!Subject)
    return;
  if (Subject->is("Message") && Look && !Look->get("seqno").empty())
    Into.Ranks[Subject] = parseRank(Look->get("seqno"));
  // An undirected association is written as if it led to its target.
  if (Subject->is("Association") && Properties &&
      Properties->get("direction") == "Unspecified")
    for (Element *End : Subject->all("memberEnd"))
      End->set("isNavigable", "false");
}

static void applyEaHabits(Document &Doc, Model &Into) {
  llvm::DenseMap<Element *, int> MoreInThanOut;
  for (Element *E : Doc.Elements) {
    if (E->is("TaggedValue") && E->Parent) {
      readEaTag(*E, Into);
    } else if (E->is("Class") && E->name() == "EARootClass") {
      E->set(Dummy, "true");
    } else if (E->is("Interaction") && E->name().starts_with("EAID_")) {
      if (const Element *Package = E->enclosing("Package"))
        E->set("name", Package->name());
    } else if (E->is("Transition")) {
      // Every transition is called local.
      if (E->get("kind") == "local")
        E->set("kind", "external");
      ++MoreInThanOut[E->one("target")];
      --MoreInThanOut[E->one("source")];
    }
  }
  // Joins are called forks.
  for (auto [Vertex, Surplus] : MoreInThanOut)
    if (Vertex && Surplus > 0 && Vertex->get("kind") == "fork")
      Vertex->set("kind", "join");
  for (const Element *Extension : Doc.Extensions)
    if (const Element *Connectors = Extension->child("connectors"))
      for (const Element &Connector : Connectors->children())
        readEaConnector(Connector, Into);
}

//===-- Visual Paradigm ---------------------------------------------------===//

/// A shape is `x,y,width,height`, and a line `x,y;x,y;`.
static Box parseGeometry(StringRef Text) {
  SmallVector<double, 4> N;
  SmallVector<StringRef, 4> Words;
  llvm::SplitString(Text, Words, ",;");
  for (StringRef Word : Words)
    N.push_back(parseCoordinate(Word));
  N.resize(4);
  if (Text.contains(';'))
    return {std::min(N[0], N[2]), N[1], std::max(N[0], N[2]), N[1]};
  return {N[0], N[1], N[0] + N[2], N[1] + N[3]};
}

static void applyVisualParadigmHabits(Document &Doc, Model &Into) {
  for (Element *E : Doc.Elements) {
    if (E->is("Message")) {
      if (const Element *Extension = E->child("Extension"))
        if (const Element *Number = Extension->child("number"))
          if (Rank Order = parseRank(Number->get("value")); !Order.empty())
            Into.Ranks[E] = Order;
      // The signature is an action, whose metaclass is the sort of the message.
      if (const Element *Action = E->child("signature"))
        E->set("action", Action->Id);
    } else if (E->is("DiagramElement") && !E->get("geometry").empty()) {
      // Operands may not list their messages; the diagram shows them.
      if (const Element *Subject = E->one("subject"))
        Into.Boxes.try_emplace(Subject, parseGeometry(E->get("geometry")));
    }
  }
}

//===-- TOPCASED ----------------------------------------------------------===//

/// TOPCASED does not sign its files. It alone numbers message ends like this
/// and gives them the events of state machines.
static bool isByTopcased(const Element &Interaction) {
  for (const Element &E : Interaction.children())
    if (E.is("MessageOccurrenceSpecification") && E.name().starts_with(E.Type))
      if (const Element *Event = E.one("event"))
        return Event->is("CallEvent") || Event->is("SignalEvent");
  return false;
}

/// It lists message ends newest first and messages oldest first, and keeps only
/// activations in the drawn order. A message that starts none stays behind the
/// one that is listed before it.
static void applyTopcasedHabits(Element &Interaction, Model &Into) {
  llvm::DenseMap<const Element *, double> Starts;
  Interaction.walk([&](const Element &E) {
    if (E.Type.ends_with("ExecutionSpecification"))
      Starts.try_emplace(E.one("start"), E.Position);
    return true;
  });
  Starts.erase(nullptr);
  double Activation = 0;
  for (const Element *Message : Interaction.all("message")) {
    if (double Own = Starts.lookup(Message->one("receiveEvent")); Own != 0)
      Activation = Own;
    Into.Ranks[Message] = {Activation};
  }
  Interaction.set(RanksAreInferred, "true");
}

//===-- UML Designer ------------------------------------------------------===//

/// Some versions mark the end at the whole, as UML 1 does. Their files are not
/// signed and are valid as they stand, so this can only warn.
static void checkDiamonds(const Document &Doc, Diagnostics &Diags) {
  for (const Element *E : Doc.Elements) {
    if (!E->is("Association"))
      continue;
    SmallVector<Element *, 2> Ends = E->all("ownedEnd");
    SmallVector<Element *, 2> Navigable = E->all("navigableOwnedEnd");
    if (Ends.size() != 2 || Navigable.size() != 1)
      continue;
    const Element *Other = Ends[Ends[0] == Navigable[0] ? 1 : 0];
    const Element *Part = Other->one("type"),
                  *Whole = Navigable[0]->one("type");
    if (Part && Whole && Part != Whole &&
        llvm::is_contained<StringRef>({"shared", "composite"},
                                      Other->get("aggregation"))) {
      Diags.warning(Other->Where,
                    "this makes '{}' a part of '{}', which cannot reach it; "
                    "UML Designer can save diamonds at the wrong end",
                    Part->name(), Whole->name());
      return;
    }
  }
}

void xmi::applyHabits(Document &Doc, Model &Into) {
  StringRef Tool = Doc.Exporter;
  if (Tool.contains("enterprise architect")) {
    applyEaHabits(Doc, Into);
  } else if (Tool.contains("visual paradigm")) {
    applyVisualParadigmHabits(Doc, Into);
  } else if (Tool.contains("umbrello")) {
    applyUmbrelloHabits(Doc, Into);
  } else if (Tool.empty()) {
    checkDiamonds(Doc, Into.Diags);
    for (Element *E : Doc.Elements)
      if (E->is("Interaction") && isByTopcased(*E))
        applyTopcasedHabits(*E, Into);
  }
}

//===-- ArgoUML -----------------------------------------------------------===//

/// The class of a figure, from `org.argouml.ui.FigMessage[1, 2, 3, 4]...`.
static StringRef figureClass(const xml::Element &Figure) {
  return Figure.get("description").take_until([](char C) {
    return C == '[' || C == '|';
  });
}

static const xml::Element *findStart(const xml::Element &Figure) {
  for (const xml::Element &Child : Figure.children()) {
    if (Child.Name == "moveto")
      return &Child;
    if (const xml::Element *Inner = findStart(Child))
      return Inner;
  }
  return nullptr;
}

void xmi::readArgoDiagram(const Source &Pgml, const Document &Doc, Model &Into,
                          Session &S) {
  std::optional<xml::Document> Diagram = xml::Document::read(Pgml, S);
  if (!Diagram || !figureClass(Diagram->root()).ends_with("SequenceDiagram"))
    return;
  for (const xml::Element *Figure : Diagram->elements()) {
    StringRef Class = figureClass(*Figure);
    if (!Class.ends_with("Message") && !Class.ends_with("Stimulus"))
      continue;
    Element *Message = Doc.resolve(Figure->get("href"));
    if (!Message || !Message->Parent)
      continue;
    // Old versions draw a stimulus as a label with bounds, and no line.
    const xml::Element *Start = findStart(*Figure);
    StringRef Y =
        Start ? Start->get("y")
              : Figure->get("description").split(',').second.split(',').first;
    Into.Ranks.try_emplace(Message, Rank{parseCoordinate(Y)});
    StringRef Name = Diagram->root().get("name");
    Message->Parent->set(DiagramName, Name.empty() ? Into.Name : Name);
  }
}
