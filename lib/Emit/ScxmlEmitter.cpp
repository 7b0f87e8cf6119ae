// -emit=scxml: a flat machine as SCXML 1.0. Attributes in our own namespace
// keep what SCXML cannot say; see docs/formats/scxml.md.

#include "Emit/ScxmlChart.h"
#include "Emit/ScxmlNames.h"
#include "Emit/XmlText.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Alphabet.h"
#include "wright/IR/Fsm.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

namespace {
class ScxmlWriter {
public:
  ScxmlWriter(const Fsm &Machine, raw_ostream &OS)
      : Machine(Machine), Graph(*Machine.Graph), OS(OS),
        Looping(findLoopingArcs(Graph)) {}

  void write();

private:
  void chooseNames();
  void attribute(StringRef Name, StringRef Value) {
    appendXmlAttribute(Out, Name, Value);
  }
  void writeEvent(LabelId Label);
  void writeArc(const Arc &A);
  void writeArcs(StateId S);
  void writeState(StateId S);

  const Fsm &Machine;
  const Automaton &Graph;
  raw_ostream &OS;
  llvm::BitVector Looping;
  bool HasConditions = false;
  std::vector<std::string> Names, Ids;
  /// The name of each label in SCXML.
  StringTable Events;
  Digraph Longer;
  std::string Out;
};
} // namespace

void ScxmlWriter::chooseNames() {
  HasConditions = Looping.any() ||
                  llvm::any_of(Graph.ArcInfos, [](auto &I) { return I.Guard; });
  Names.reserve(Graph.numStates());
  Ids.reserve(Graph.numStates());
  for (StateId S = 0; S < Graph.numStates(); ++S) {
    Names.push_back(Graph.stateName(S));
    Ids.push_back(toStateId(Names.back()));
  }
  makeDistinct(
      Ids, [&](size_t S) -> StringRef { return Names[S]; },
      HasConditions ? "guards" : "");

  std::vector<std::string> Wanted;
  for (StringRef Label : Graph.Labels.strings())
    Wanted.push_back(
        Label == "*" && Machine.MatchesPrefixes ? "*" : toEventName(Label));
  // The user's own `tau` and `TICK` keep their names.
  Wanted[Tau] = "";
  if (Graph.Labels.find(Fsm::spellEvent("TICK")) != NoIndex)
    Wanted[Tick] = "_TICK";
  makeDistinct(Wanted, [&](size_t L) { return Graph.Labels[L]; });
  for (StringRef Event : Wanted)
    Events.intern(Event);
  Longer = findLongerEvents(Events);
}

void ScxmlWriter::writeEvent(LabelId Label) {
  Out += "    <transition";
  if (Label == Tau)
    return;
  Out += " event=\"";
  Out += Events[Label];
  Out += '"';
  if (Fsm::spellEvent(Events[Label]) != Graph.Labels[Label])
    attribute("wright:label", Graph.Labels[Label]);
}

void ScxmlWriter::writeArc(const Arc &A) {
  writeEvent(A.Label);
  Out += " target=\"";
  Out += Ids[A.Target];
  Out += '"';
  ArcInfo Info = Graph.info(Graph.indexOf(A));
  if (bool Loops = Looping[Graph.indexOf(A)]; Info.Guard || Loops) {
    // A guard is text in any language, so it is a key and never code.
    std::string Quoted, Key;
    appendJsonString(Quoted, Info.Guard ? Graph.Texts[Info.Guard] : "loop");
    for (char C : StringRef(Quoted).drop_front().drop_back())
      Key += C == '\'' ? StringRef("\\'") : StringRef(&C, 1);
    Out += " cond=\"guards['";
    appendXmlText(Out, Key);
    Out += Loops ? "'] === true\"" : "'] !== false\"";
  }
  if (Info.Guard)
    attribute("wright:guard", Graph.Texts[Info.Guard]);
  if (Info.Action)
    attribute("wright:action", Graph.Texts[Info.Action]);
  Out += "/>\n";
}

/// In SCXML `a` also catches `a.b`. So longer events come first, and where one
/// may have no arc to take, a transition without a target swallows it.
void ScxmlWriter::writeArcs(StateId S) {
  ArrayRef<Arc> Arcs = Graph.arcs(S);
  if (llvm::all_of(Arcs, [&](Arc A) { return Longer[A.Label].empty(); })) {
    for (const Arc &A : Arcs)
      writeArc(A);
    return;
  }
  std::vector<std::pair<LabelId, const Arc *>> Lines;
  llvm::SmallDenseSet<LabelId> Settled, Expanded;
  for (const Arc &A : Arcs) {
    Lines.emplace_back(A.Label, &A);
    if (!Graph.info(Graph.indexOf(A)).Guard)
      Settled.insert(A.Label);
  }
  for (const Arc &A : Arcs)
    if (Expanded.insert(A.Label).second)
      for (LabelId Label : Longer[A.Label])
        if (Settled.insert(Label).second)
          Lines.emplace_back(Label, nullptr);
  auto Length = [&](LabelId L) {
    return Events[L] == "*" ? 0 : 1 + Events[L].count('.');
  };
  llvm::stable_sort(
      Lines, [&](auto A, auto B) { return Length(A.first) > Length(B.first); });
  for (auto [Label, A] : Lines) {
    if (A) {
      writeArc(*A);
      continue;
    }
    writeEvent(Label);
    Out += " wright:ignored=\"true\"/>\n";
  }
}

void ScxmlWriter::writeState(StateId S) {
  bool IsDeadEnd = Graph.arcs(S).empty();
  Out += IsDeadEnd && Graph.isFinal(S) ? "  <final" : "  <state";
  attribute("id", Ids[S]);
  if (Ids[S] != Names[S])
    attribute("wright:name", Names[S]);
  std::vector<std::string> Atoms =
      Machine.configuration(ExplicitSpace(Graph, {}, &Machine.Active), S);
  if (Atoms.size() != 1 || Atoms[0] != Names[S]) {
    std::string List;
    for (const std::string &Atom : Atoms) {
      List += List.empty() ? "" : " ";
      for (char C : Atom)
        List.append(C == ' ' || C == '\\' ? 1 : 0, '\\') += C;
    }
    attribute("wright:active", List);
  }
  if (!IsDeadEnd && Graph.isFinal(S))
    attribute("wright:final", "true");
  Out += IsDeadEnd ? "/>\n" : ">\n";
  writeArcs(S);
  Out += IsDeadEnd ? "" : "  </state>\n";
}

void ScxmlWriter::write() {
  chooseNames();
  Out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<scxml xmlns=\"http://www.w3.org/2005/07/scxml\"";
  attribute("xmlns:wright", Fsm::XmlNamespace);
  Out += "\n      ";
  attribute("version", "1.0");
  if (HasConditions)
    attribute("datamodel", "ecmascript");
  std::string Name = toDocumentName(Machine.name());
  attribute("name", Name);
  attribute("initial", Ids[Graph.Initial]);
  Out += "\n      ";
  attribute("wright:version", Fsm::FormatVersion);
  attribute("wright:events", Machine.MatchesPrefixes ? "prefix" : "exact");
  if (Name != Machine.name())
    attribute("wright:name", Machine.name());
  if (!Machine.Owner.empty())
    attribute("wright:owner", Machine.Owner);
  if (!Machine.Startup.empty())
    attribute("wright:startup", Machine.Startup);
  Out += ">\n";
  if (HasConditions)
    Out += "  <datamodel><data id=\"guards\" expr=\"({})\"/></datamodel>\n";
  for (StateId S = 0; S < Graph.numStates(); ++S) {
    writeState(S);
    if (Out.size() >= 1U << 16) {
      OS << Out;
      Out.clear();
    }
  }
  OS << Out << "</scxml>\n";
}

static void writeScxml(Unit &U, raw_ostream &OS, PassContext &Ctx) {
  const StateMachine *Machine = U.as<Fsm>() ? U.as<Fsm>()->WithData.get()
                                : U.as<Lts>()->hidden().none()
                                    ? U.as<Lts>()->Machine.get()
                                    : nullptr;
  std::vector<Datum> Inputs;
  if (std::unique_ptr<Statechart> Chart =
          Machine ? Machine->asScxml(Inputs) : nullptr)
    return writeScxmlChart(*Chart, Inputs, Machine->MatchesPrefixes, OS);
  if (const Fsm *Flat = U.as<Fsm>())
    return ScxmlWriter(*Flat, OS).write();
  Lts &Behaviour = *U.as<Lts>();
  if (Behaviour.Machine && !Behaviour.IsReduced && Behaviour.hidden().none()) {
    if (std::unique_ptr<Fsm> Flat = Behaviour.Machine->flatten())
      ScxmlWriter(*Flat, OS).write();
    return;
  }
  if (!explicitGraph(Behaviour, Ctx.session()))
    return;
  Fsm Plain(U.name().str(), U.loc());
  Plain.Graph = Behaviour.Graph;
  if (Behaviour.Machine)
    static_cast<MachineFacts &>(Plain) = *Behaviour.Machine;
  ScxmlWriter(Plain, OS).write();
}

void registerScxmlEmitter(Registry &R) {
  R.addUnitEmitter("scxml", {".scxml"}, "a flat state machine, as SCXML",
                   Kinds<Fsm, Lts>::names(), writeScxml);
}
