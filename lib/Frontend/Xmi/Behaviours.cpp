// What a state machine reacts to and what it does, as text.

#include "Import.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::xmi;

/// The text of a behaviour and, in braces, that of an activity's nodes and
/// edges.
static std::string describeBehaviour(const Element &Behaviour) {
  std::string Text = textOf(&Behaviour);
  std::vector<std::string> Nodes;
  auto Spell = [](const Element *Node) {
    std::string Text = textOf(Node);
    return Text.empty() && Node ? Node->Type.str() : Text;
  };
  for (const Element &Child : Behaviour.children()) {
    if (Child.Role == "node" || Child.Role == "ownedNode") {
      if (std::string Node = textOf(&Child); !Node.empty())
        Nodes.push_back(std::move(Node));
    } else if (Child.Role == "edge") {
      std::string Guard = textOf(Child.child("guard"));
      Nodes.push_back(fmt::format(
          "{} -> {}{}", Spell(Child.one("source")), Spell(Child.one("target")),
          Guard.empty() || Guard == "true" ? "" : " [" + Guard + "]"));
    }
  }
  if (Nodes.empty())
    return Text;
  llvm::sort(Nodes);
  return fmt::format("{}{}{{{}}}", Text, Text.empty() ? "" : " ",
                     llvm::join(Nodes, ", "));
}

Statechart::Actions xmi::actionsOf(const Element &E, StringRef Key) {
  Statechart::Actions Actions;
  for (const Element *Action : E.all(Key))
    if (std::string Text = describeBehaviour(*Action); !Text.empty())
      Actions.push_back({std::move(Text)});
  return Actions;
}

Statechart::Actions xmi::initialValuesOf(ArrayRef<const Element *> Owners) {
  std::vector<std::string> Values;
  for (const Element *Owner : Owners) {
    if (!Owner)
      continue;
    for (const Element &Attribute : Owner->children())
      for (StringRef Key : {"defaultValue", "initialValue"})
        if (std::string Text = textOf(Attribute.child(Key)); !Text.empty())
          Values.push_back(fmt::format("{} = {}", Attribute.name(), Text));
  }
  llvm::sort(Values);
  Statechart::Actions Actions;
  for (std::string &Value : Values)
    Actions.push_back({std::move(Value)});
  return Actions;
}

/// "" if the event says nothing about itself.
static std::string nameOfEvent(const Element &Event) {
  if (const Element *Subject = subjectOf(Event))
    return Subject->name().str();
  bool IsTime = Event.is("TimeEvent");
  std::string Text = textOf(Event.child(IsTime ? "when" : "changeExpression"));
  if (Text.empty())
    return Event.name().str();
  // UML 1 has only relative times, and no flag for them.
  bool IsRelative = Event.flag("isRelative") || Event.Role == "ownedElement";
  StringRef Word = !IsTime ? "when" : IsRelative ? "after" : "at";
  return StringRef(Text).starts_with(Word) ? Text
                                           : fmt::format("{}({})", Word, Text);
}

/// The signals that specialise \p Signal, however indirectly.
static std::vector<const Element *> findSubSignals(const Element *Signal,
                                                   Model &From) {
  auto FirstOf = [](const Element &E, ArrayRef<StringRef> Keys) {
    const Element *Found = nullptr;
    for (StringRef Key : Keys)
      Found = Found ? Found : E.one(Key);
    return Found;
  };
  if (!From.SubSignals) {
    From.SubSignals.emplace();
    for (const Element *Link : From.ofType({"Generalization"})) {
      const Element *Child = FirstOf(*Link, {"specific", "child", "subtype"});
      const Element *Base = FirstOf(*Link, {"general", "parent", "supertype"});
      Child = Child ? Child : Link->Parent;
      if (Base && Child && Child->is("Signal"))
        (*From.SubSignals)[Base].push_back(Child);
    }
  }
  llvm::SmallSetVector<const Element *, 4> Found;
  Found.insert(Signal);
  for (size_t I = 0; I < Found.size(); ++I)
    for (const Element *Child : From.SubSignals->lookup(Found[I]))
      Found.insert(Child);
  return {Found.begin() + 1, Found.end()};
}

void xmi::addTriggers(const Element &E, StringRef Key,
                      Statechart::Transition &Into, Model &From) {
  Diagnostics &Diags = From.Diags;
  auto Add = [&](std::string Name) {
    if (!llvm::is_contained(Into.Triggers, Name))
      Into.Triggers.push_back(std::move(Name));
  };
  // Dropping such a trigger would let the transition fire by itself.
  auto AddMissing = [&](const Element &At, StringRef Reference) {
    StringRef Id = Reference.substr(Reference.rfind('#') + 1);
    Diags.warning(At.Where,
                  "the event '{}' is not in the inputs, so its id "
                  "serves as its name",
                  Reference);
    Add(Id.str());
  };
  SmallVector<Element *, 2> Triggers = E.all(Key);
  if (Triggers.empty() && !E.get(Key).empty())
    AddMissing(E, E.get(Key));
  for (const Element *Trigger : Triggers) {
    bool IsTrigger = Trigger->is("Trigger") || Key == "deferrableTrigger";
    const Element *Event = IsTrigger ? Trigger->one("event") : Trigger;
    auto [Known, IsNew] = From.EventNames.try_emplace(Event);
    if (IsNew && Event)
      Known->second = nameOfEvent(*Event);
    std::string Name = Known->second;
    if ((Name.empty() || (!Trigger->name().empty() && Name == Event->name() &&
                          hasDefaultName(*Event))) &&
        !hasDefaultName(*Trigger))
      Name = Trigger->name();
    if (!Name.empty()) {
      Add(std::move(Name));
      if (const Element *Signal = Event ? Event->one("signal") : nullptr)
        for (const Element *Special : findSubSignals(Signal, From))
          if (!Special->name().empty())
            Add(Special->name().str());
    } else if (!Event && !Trigger->get("event").empty()) {
      AddMissing(*Trigger, Trigger->get("event"));
    } else if (Event && !Event->get("signal").empty() &&
               !Event->one("signal")) {
      AddMissing(*Event, Event->get("signal"));
    } else if (Event && Event->is("AnyReceiveEvent")) {
      Add("*");
    } else if (IsTrigger) {
      Diags.warning(
          Trigger->Where,
          "this trigger names no event, so it is read as one called 'unnamed'");
      Add("unnamed");
    } else {
      // ArgoUML makes a nameless event for a label that has only a guard or
      // effect.
      Diags.warning(E.Where, "this transition's trigger names no event, and is "
                             "left out");
    }
  }
}
