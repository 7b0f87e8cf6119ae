// Interactions of UML 1 and UML 2, to scenarios.

#include "../Uml/Notation.h"
#include "Messages.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace wright;
using namespace wright::xmi;
using MessageSort = Scenario::MessageSort;

/// Whether \p Inner starts within \p Frame, and so is drawn as part of it.
static bool liesIn(const Box &Inner, const Box &Frame) {
  return Inner.Top >= Frame.Top && Inner.Bottom <= Frame.Bottom &&
         Inner.Right >= Frame.Left && Inner.Left <= Frame.Right;
}

using ScenarioMap = llvm::DenseMap<const Element *, Scenario *>;

namespace {
class InteractionImporter {
public:
  InteractionImporter(const Element &Interaction, Scenario &Out, Model &From,
                      const ScenarioMap &Scenarios)
      : Interaction(Interaction), Out(Out), From(From), Diags(From.Diags),
        Scenarios(Scenarios) {}

  void run(std::vector<Element *> Messages);

private:
  /// A message, combined fragment or reference, and its place in time.
  struct Step {
    const Element *What;
    double Time;
  };

  const Element *scopeOf(const Element &E, const Element *Listed) const;
  double sortScope(const Element &Scope, unsigned Depth);
  Scenario::LifelineId lifeline(const Element *E);
  void write(const Element &Scope, unsigned Depth);
  void writeMessage(const Element &Message);
  void writeFragment(const Element &Fragment, unsigned Depth);
  void writeReference(const Element &Use);

  const Element &Interaction;
  Scenario &Out;
  Model &From;
  Diagnostics &Diags;
  const ScenarioMap &Scenarios;
  llvm::DenseMap<const Element *, Scenario::LifelineId> Lifelines;
  /// Combined fragments and references, in document order.
  std::vector<const Element *> Frames;
  /// What lies directly in the interaction, and in each operand.
  llvm::DenseMap<const Element *, std::vector<Step>> Steps;
};
} // namespace

/// Marks a frame that holds no message, and so has no time of its own.
static constexpr double Never = HUGE_VAL;

static SmallVector<const Element *, 2> operandsOf(const Element &Fragment) {
  SmallVector<const Element *, 2> Operands;
  for (const Element &Child : Fragment.children())
    if (Child.is("InteractionOperand"))
      Operands.push_back(&Child);
  return Operands;
}

/// The operand, or the interaction, that \p E lies in: the one that lists it as
/// \p Listed, else the innermost that is drawn around it. O(frames).
const Element *InteractionImporter::scopeOf(const Element &E,
                                            const Element *Listed) const {
  for (const Element *Outer = Listed ? Listed->Parent : nullptr;
       Outer && !Outer->is("Interaction"); Outer = Outer->Parent)
    if (Outer->is("InteractionOperand") && Outer->Parent &&
        Outer->Parent->is("CombinedFragment") &&
        Outer->enclosing("Interaction") == &Interaction)
      return Outer;
  auto Drawn = From.Boxes.find(&E);
  if (Drawn == From.Boxes.end())
    return &Interaction;
  auto Height = [](const Box &B) { return B.Bottom - B.Top; };
  const Element *Scope = &Interaction;
  double Least = Never;
  for (const Element *Frame : Frames) {
    // Only a taller frame can hold another, so none comes to hold itself.
    Box Around = From.Boxes.lookup(Frame);
    if (Height(Around) <= Height(Drawn->second) || Height(Around) >= Least ||
        !liesIn(Drawn->second, Around))
      continue;
    for (auto [Number, Operand] : llvm::enumerate(operandsOf(*Frame))) {
      if (Number == 0 || (From.Boxes.contains(Operand) &&
                          From.Boxes.at(Operand).Top <= Drawn->second.Top)) {
        Scope = Operand;
        Least = Height(Around);
      }
    }
  }
  return Scope;
}

Scenario::LifelineId InteractionImporter::lifeline(const Element *E) {
  if (!E)
    return {};
  if (Scenario::LifelineId Known = Lifelines.lookup(E))
    return Known;
  const Element *Part = E->one("represents");
  Scenario::Lifeline Line = uml::parseLifeline(
      Part && E->name().empty() ? Part->name() : E->name(), E->Where);
  const Element *Class = E->one(E->is("Object") ? "classifier" : "base");
  if (Part)
    Class = Part->is("Class") ? Part : Part->one("type");
  if (Class && !Class->flag(Dummy) && !Class->name().empty())
    Line.Class = Class->name();
  if (Line.label().empty())
    Line.Name = fmt::format("lifeline{}", Out.Lifelines.size() + 1);
  return Lifelines[E] = Out.Lifelines.add(std::move(Line));
}

void InteractionImporter::writeMessage(const Element &Message) {
  std::string Label = labelOf(Message);
  MessageSort Sort = sortOf(Message);
  Scenario::LifelineId Sender = lifeline(endOf(Message, true));
  Scenario::LifelineId Receiver = lifeline(endOf(Message, false));
  if (!Sender && !Receiver)
    Diags.warning(Message.Where, "message '{}' touches no lifeline", Label);
  else if (Label.empty() && Sort == MessageSort::Call)
    Diags.warning(Message.Where,
                  "this message has no name, so it matches no trigger");
  Scenario::Item &Item =
      Out.addMessage(Sender, Receiver, Label, Message.Where, Sort);
  if (const Element *Signature = operationOf(Message)) {
    Item.Signature = Signature->name();
    Item.CallsOperation = Signature->is("Operation");
  }
  // UML 1 draws a recurrence as `*[condition]`.
  if (const Element *Action = actionOf(Message))
    Item.Repeats |= !textOf(Action->child("recurrence")).empty();
}

void InteractionImporter::writeReference(const Element &Use) {
  const Element *Target = Use.is("Interaction") ? &Use : Use.one("refersTo");
  if (!Target) {
    // Some tools give only a name.
    for (auto [Other, Named] : Scenarios)
      if (!Use.name().empty() && Named->name() == Use.name())
        Target = Other;
  }
  if (Target && Target != &Interaction && Scenarios.contains(Target))
    Out.addRef(Scenarios.at(Target)->name(), Use.Where);
  else if (!Target || Target == &Interaction)
    Out.omit({Diags.warning(Use.Where,
                            "reference '{}' is left out: it leads to no other "
                            "interaction in the inputs",
                            Use.name()),
              "add the file that holds the interaction to the inputs"});
}

void InteractionImporter::writeFragment(const Element &Fragment,
                                        unsigned Depth) {
  if (Depth >= Scenario::MaxDepth) {
    Diags.error(Fragment.Where,
                "fragments nest more than {} deep, which is the limit",
                Scenario::MaxDepth);
    return;
  }
  StringRef Word = Fragment.get("interactionOperator");
  std::optional<Scenario::Operator> Op = uml::parseOperator(Word);
  if (!Op && !Word.empty())
    Diags.warning(Fragment.Where, "a '{}' fragment is read as a plain sequence",
                  Word);
  SmallVector<const Element *, 2> Operands = operandsOf(Fragment);
  if (llvm::none_of(Operands, [&](const Element *Operand) {
        return Steps.contains(Operand);
      }))
    Diags.warning(Fragment.Where,
                  "the file places no message in this '{}' "
                  "fragment",
                  Word.empty() ? "seq" : Word);
  if (Operands.empty())
    Operands.push_back(&Fragment);

  for (const Element *Operand : Operands) {
    const Element *Guard = Operand->one("guard");
    std::string Text = uml::stripBrackets(textOf(Guard)).str();
    if (Operand != Operands.front()) {
      Out.next(Operand->Where, Text);
    } else {
      Scenario::Item &Begin =
          Out.begin(Op.value_or(Scenario::Operator::Seq), Fragment.Where, Text);
      if (Guard && Op == Scenario::Operator::Loop) {
        // A bound that is no number, such as `*` or `n`, bounds nothing.
        llvm::to_integer(textOf(Guard->child("minint")), Begin.Min, 10);
        llvm::to_integer(textOf(Guard->child("maxint")), Begin.Max, 10);
        if (Begin.Max < std::max(Begin.Min, 1U)) {
          Diags.warning(Guard->Where,
                        "a loop of {} to {} rounds could never "
                        "run, so its upper bound is dropped",
                        Begin.Min, Begin.Max);
          Begin.Max = Scenario::Unbounded;
        }
      }
    }
    write(*Operand, Depth + 1);
  }
  Out.end();
}

/// Sorts what lies in \p Scope, and returns the time of its first message. A
/// frame is as early as its first message.
double InteractionImporter::sortScope(const Element &Scope, unsigned Depth) {
  auto Found = Steps.find(&Scope);
  if (Found == Steps.end() || Depth > Scenario::MaxDepth)
    return Never;
  std::vector<Step> &Inside = Found->second;
  double First = Never;
  for (Step &S : Inside) {
    for (const Element *Operand : operandsOf(*S.What))
      S.Time = std::min(S.Time, sortScope(*Operand, Depth + 1));
    First = std::min(First, S.Time);
  }
  // One without messages follows the latest that is drawn or listed before it.
  auto PlaceOf = [&](const Step &S) -> double {
    if (auto Drawn = From.Boxes.find(S.What); Drawn != From.Boxes.end())
      return Drawn->second.Top;
    const Element *End =
        S.What->is("Message") ? occurrenceOf(*S.What) : nullptr;
    return (End ? End : S.What)->Position;
  };
  if (llvm::any_of(Inside, [](const Step &S) { return S.Time == Never; })) {
    llvm::stable_sort(Inside, [&](const Step &A, const Step &B) {
      return PlaceOf(A) < PlaceOf(B);
    });
    double Latest = -1;
    for (Step &S : Inside) {
      S.Time = S.Time == Never ? Latest : S.Time;
      Latest = std::max(Latest, S.Time);
    }
  }
  llvm::stable_sort(
      Inside, [](const Step &A, const Step &B) { return A.Time < B.Time; });
  return First;
}

void InteractionImporter::write(const Element &Scope, unsigned Depth) {
  auto Found = Steps.find(&Scope);
  if (Found == Steps.end())
    return;
  for (const Step &S : Found->second) {
    if (S.What->is("CombinedFragment"))
      writeFragment(*S.What, Depth);
    else if (S.What->is("Message") || S.What->is("Stimulus"))
      writeMessage(*S.What);
    else
      writeReference(*S.What);
  }
}

void InteractionImporter::run(std::vector<Element *> Messages) {
  // In UML 1 the lifelines are the roles of the enclosing collaboration.
  if (Interaction.Parent && Interaction.Role == "interaction")
    for (const Element &Role : Interaction.Parent->children())
      if (Role.is("ClassifierRole"))
        lifeline(&Role);
  Interaction.walk([&](Element &E) {
    if (E.is("ConsiderIgnoreFragment"))
      E.Type = "CombinedFragment";
    if (E.is("Lifeline"))
      lifeline(&E);
    else if (E.is("CombinedFragment") || E.is("InteractionUse") ||
             E.is("InteractionOccurrence") ||
             (E.is("Interaction") && E.Role == "fragment"))
      Frames.push_back(&E);
    else if (E.is("StateInvariant") || E.is("GeneralOrdering") ||
             E.is("Continuation"))
      Diags.warning(E.Where, "this {} is left out, so it restricts no run",
                    E.Type);
    return !E.is("Interaction") && !E.is("Extension");
  });

  Messages = orderMessages(Interaction, Out.name(), Messages, From);
  for (auto [Time, Message] : llvm::enumerate(Messages))
    Steps[scopeOf(*Message, occurrenceOf(*Message))].push_back(
        {Message, static_cast<double>(Time)});
  for (const Element *Frame : Frames)
    Steps[scopeOf(*Frame, Frame)].push_back({Frame, Never});
  sortScope(Interaction, 0);
  write(Interaction, 0);
  uml::renameNamesakes(Out, [&](Scenario::LifelineId L) {
    return Out.Lifelines[L].label().str();
  });
}

static std::string nameOf(const Element &Interaction, const Model &From) {
  if (!hasDefaultName(Interaction))
    return Interaction.name().str();
  if (StringRef Diagram = Interaction.get(DiagramName); !Diagram.empty())
    return Diagram.str();
  const Element *Outer = Interaction.Parent;
  if (Interaction.name().empty() && Outer && !Outer->name().empty())
    return Outer->name().str();
  return Interaction.name().empty() ? From.Name : Interaction.name().str();
}

void xmi::importInteractions(Model &From, Module &Into) {
  From.Found.Lifelines = From.ofType({"Lifeline", "ClassifierRole"}).size();
  From.Found.Fragments =
      From.ofType({"CombinedFragment", "ConsiderIgnoreFragment"}).size();
  llvm::MapVector<const Element *, std::vector<Element *>> Interactions;
  for (const Element *Interaction : From.ofType({"Interaction"}))
    Interactions[Interaction];
  From.Found.Interactions = Interactions.size();
  for (Element *Message : From.ofType({"Message"})) {
    ++From.Found.Messages;
    const Element *Owner = Message->enclosing("Interaction");
    if (!Owner)
      Owner = Message->one("interaction");
    if (Interactions.contains(Owner))
      Interactions[Owner].push_back(Message);
    else
      From.Diags.warning(Message->Where,
                         "message '{}' is left out: it is in "
                         "no interaction",
                         Message->name());
  }
  // Before it had interactions, ArgoUML drew stimuli between objects. Later
  // versions keep them in the file and show them nowhere.
  llvm::DenseSet<const Element *> Told;
  for (Element *Stimulus : From.ofType({"Stimulus"})) {
    const Element *Owner = Stimulus->Parent;
    if (Owner && (From.Found.Messages == 0 || From.Ranks.contains(Stimulus)))
      Interactions[Owner].push_back(Stimulus);
    else if (Told.insert(Owner).second)
      From.Diags.warning(Stimulus->Where,
                         "the stimuli here are left out: no "
                         "sequence diagram in the inputs shows them");
  }

  // Names settle as the units are added, and references need them all.
  ScenarioMap Scenarios;
  for (const auto &[Interaction, Messages] : Interactions) {
    std::string Name = nameOf(*Interaction, From);
    bool Refers = false;
    Interaction->walk([&](const Element &E) {
      Refers |= E.is("InteractionUse");
      return true;
    });
    if (Messages.empty() && !Refers)
      From.Diags.warning(Interaction->Where,
                         "interaction '{}' has no "
                         "messages, and is left out",
                         Name);
    else
      Scenarios[Interaction] =
          &Into.add(std::make_unique<Scenario>(Name, Interaction->Where));
  }
  for (auto &[Interaction, Messages] : Interactions)
    if (Scenario *Out = Scenarios.lookup(Interaction))
      InteractionImporter(*Interaction, *Out, From, Scenarios)
          .run(std::move(Messages));
}
