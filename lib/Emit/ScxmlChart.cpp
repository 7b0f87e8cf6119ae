// What is understood is printed from the IR. Opaque text is never code: a
// condition is a key of `guards`, and an action is the label of a log.

#include "Emit/ScxmlChart.h"

#include "Emit/ScxmlNames.h"
#include "Emit/XmlText.h"
#include "Support/Namer.h"
#include "wright/IR/Fsm.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace wright;
using namespace wright::data;
using VertexId = Statechart::VertexId;
using VertexKind = Statechart::VertexKind;
using ActionKind = Statechart::Action::Kind;

/// A name for the object of opaque conditions that \p Chart does not declare.
/// In any but a script, it is the variable that gives way.
static std::string nameGuards(const Statechart &Chart) {
  Namer Variables;
  for (const Statechart::Vertex &V : Chart.Vertices)
    for (const Statechart::Action &A : V.Entry)
      if (Chart.IsScript && A.Does && A.Does->Kind == Statement::Declare &&
          A.Does->Target)
        Variables.claim(A.Does->Target->Value.text());
  return Variables.take("guards");
}

namespace {
class ChartWriter {
public:
  ChartWriter(const Statechart &Chart, bool MatchesPrefixes)
      : Chart(Chart), Guards(nameGuards(Chart)), Names(Chart.uniqueNames()),
        Inner(Names.size()), Exits(Names.size()) {
    for (const std::string &Name : Names)
      Ids.push_back(toStateId(Name));
    Ids[0] = Guards;
    makeDistinct(Ids,
                 [&](size_t V) -> StringRef { return V ? Names[V] : Guards; });
    for (VertexId V : llvm::drop_begin(Chart.Vertices.ids()))
      Inner[Chart.Vertices[V].Parent.Index].push_back(V);
    for (const Statechart::Transition &T : Chart.Transitions)
      Exits[T.Source.Index].push_back(&T);
    if (!MatchesPrefixes)
      nameEvents();
  }

  std::string write(ArrayRef<Datum> Inputs);

private:
  void open(StringRef Element) {
    Out.append(2 * Depth++, ' ').append("<").append(Element);
  }
  void attribute(StringRef Name, StringRef Value) {
    appendXmlAttribute(Out, Name, Value);
  }
  void endTag(StringRef Element) {
    Out.append(2 * --Depth, ' ').append("</").append(Element).append(">\n");
  }
  /// Ends the start tag, writes the content, and ends the element.
  void close(StringRef Element = "", function_ref<void()> Content = nullptr);
  std::string spell(const ExprRef &E) const;
  void nameEvents();
  std::string eventName(StringRef Trigger) const;
  std::string variableName(StringRef Name) const;
  void either(StringRef Name, const ExprRef &E);
  std::string idsOf(ArrayRef<VertexId> States) const {
    return llvm::join(
        llvm::map_to_vector(States, [&](VertexId V) { return Ids[V.Index]; }),
        " ");
  }
  void writePayload(const ExprRef &Data);
  void writeStatement(const Statechart::Action &A);
  void writeActions(ArrayRef<Statechart::Action> List);
  void writeBlocks(StringRef Element, ArrayRef<Statechart::Action> List);
  void writeInput(StringRef Id, StringRef Value);
  void writeData(ArrayRef<Statechart::Action> List);
  void writeTransition(const Statechart::Transition &T);
  void writeVertex(VertexId V);

  const Statechart &Chart;
  std::string Guards;
  std::vector<std::string> Names, Ids;
  std::vector<std::vector<VertexId>> Inner;
  std::vector<std::vector<const Statechart::Transition *>> Exits;
  /// Where triggers match only their own names: each one, and its event.
  StringTable Triggers, Events;
  /// The starts of those events, up to a dot.
  llvm::StringSet<> Prefixes;
  std::string Out;
  size_t Depth = 0;
};
} // namespace

void ChartWriter::nameEvents() {
  for (const Statechart::Transition &T : Chart.Transitions)
    for (StringRef Trigger : T.Triggers)
      if (Trigger != "*")
        Triggers.intern(Trigger);
  auto Wanted = llvm::map_to_vector(Triggers.strings(), toEventName);
  makeDistinct(Wanted, [&](size_t I) { return Triggers[I]; });
  for (StringRef Event : Wanted) {
    Events.intern(Event);
    while (Event.contains('.'))
      Prefixes.insert(Event = Event.rsplit('.').first);
  }
}

std::string ChartWriter::eventName(StringRef Trigger) const {
  if (uint32_t Known = Triggers.find(Trigger); Known != NoIndex)
    return Events[Known].str();
  return Chart.IsScript || Trigger == "*" ? Trigger.str()
                                          : toEventName(Trigger);
}

/// An underscore follows a name that ECMAScript reserves, or that we use.
std::string ChartWriter::variableName(StringRef Name) const {
  static constexpr StringLiteral Taken =
      " guards In NaN Infinity arguments await break case catch class const "
      "continue debugger default delete do else enum eval export extends "
      "finally "
      "for function if implements import in instanceof interface let new "
      "package "
      "private protected public return static super switch this throw try "
      "typeof "
      "var void while with yield ";
  bool IsTaken =
      !Chart.IsScript && Taken.contains(fmt::format(" {} ", Name.rtrim('_')));
  return Name.str() + (IsTaken ? "_" : "");
}

void ChartWriter::close(StringRef Element, function_ref<void()> Content) {
  size_t Before = (Out += ">\n").size();
  if (Content)
    Content();
  if (Out.size() != Before)
    return endTag(Element);
  --Depth;
  Out.insert(Before - 2, "/");
}

std::string ChartWriter::spell(const ExprRef &Root) const {
  return print(*Root, [&](const Expression &E) -> std::string {
    if (E.Kind == Op::Field)
      return E.Value.text() == "data" ? "_event.data"
                                      : "_event.data." + E.Value.text().str();
    if (E.Kind == Op::Name)
      return variableName(E.Value.text());
    if (E.Kind == Op::Invalid)
      return "return";
    if (E.Kind == Op::Call && E.Value.text() == "empty")
      return fmt::format("(({0}) == null || ({0}) === 0 || ({0}).length === 0)",
                         spell(E.Operands[0]));
    return E.Kind == Op::Opaque ? Guards + "[" + E.Value.spell() + "]" : "";
  });
}

void ChartWriter::either(StringRef Name, const ExprRef &E) {
  if (E && E->Kind == Op::Literal && E->Value.kind() == Datum::String)
    attribute(Name, Name == "event" ? eventName(E->Value.text())
                                    : E->Value.text().str());
  else if (E)
    attribute(Name.str() + "expr", spell(E));
}

void ChartWriter::writePayload(const ExprRef &Data) {
  for (size_t I = 0;
       Data && I < (Data->Kind == Op::Object ? Data->Operands.size() : 1);
       ++I) {
    open(Data->Kind == Op::Object ? "param" : "content");
    if (Data->Kind == Op::Object)
      attribute("name", Data->Value.items()[I].text());
    attribute("expr",
              spell(Data->Kind == Op::Object ? Data->Operands[I] : Data));
    close();
  }
}

void ChartWriter::writeStatement(const Statechart::Action &A) {
  const Statement &S = *A.Does;
  if (S.Kind == Statement::Assign && isUnderstood(S.Target)) {
    open("assign");
    attribute("location", spell(S.Target));
    attribute("expr", spell(S.Value));
  } else if (S.Kind == Statement::Raise) {
    open("raise");
    either("event", S.Value);
  } else if (S.Kind == Statement::Cancel) {
    open("cancel");
    either("sendid", S.Value);
  } else if (S.Kind == Statement::Send) {
    open("send");
    for (const auto &[Name, Value] : {std::pair("event", S.Value),
                                      {"target", S.Target},
                                      {"type", S.Type},
                                      {"delay", S.Delay}})
      either(Name, Value);
    if (S.Id || S.Second)
      attribute(S.Id ? "id" : "idlocation",
                S.Id ? S.Id->Value.text().str() : spell(S.Second));
  } else if (S.Kind != Statement::Declare && S.Kind != Statement::Result) {
    open("log");
    attribute("label", A.Text);
    auto Written = llvm::map_to_vector(
        S.Writes, [&](StringRef Name) { return variableName(Name); });
    attribute("wright:output", llvm::join(Written, " "));
  } else {
    return;
  }
  close("send", [&] { writePayload(S.Data); });
}

void ChartWriter::writeActions(ArrayRef<Statechart::Action> List) {
  SmallVector<StringRef> Opened;
  for (const Statechart::Action &A : List) {
    bool IsLoop = A.Does && A.Does->Kind == Statement::Foreach;
    if (A.What == ActionKind::EndIf) {
      endTag(Opened.pop_back_val());
      continue;
    }
    if (A.What < ActionKind::If) {
      if (A.Does)
        writeStatement(A);
      continue;
    }
    open(A.What == ActionKind::If
             ? Opened.emplace_back(IsLoop ? "foreach" : "if")
         : A.Does ? "elseif"
                  : "else");
    if (A.Does)
      attribute(IsLoop ? "array" : "cond", spell(A.Does->Value));
    if (IsLoop)
      attribute("item", spell(A.Does->Target));
    if (IsLoop && A.Does->Second)
      attribute("index", spell(A.Does->Second));
    if (A.What == ActionKind::If)
      Out += ">\n";
    else
      close();
  }
}

void ChartWriter::writeBlocks(StringRef Element,
                              ArrayRef<Statechart::Action> List) {
  while (!List.empty()) {
    auto Block = List.take_until([](const Statechart::Action &A) {
      return A.What == ActionKind::Block;
    });
    open(Element);
    close(Element, [&] { writeActions(Block); });
    List = List.drop_front(std::min(List.size(), Block.size() + 1));
  }
}

void ChartWriter::writeInput(StringRef Id, StringRef Value) {
  open("data");
  attribute("id", Id);
  if (!Value.empty())
    attribute("expr", Value);
  attribute("wright:input", "true");
  close();
}

void ChartWriter::writeData(ArrayRef<Statechart::Action> List) {
  for (const Statechart::Action &A : List) {
    if (!A.Does || A.Does->Kind != Statement::Declare)
      continue;
    open("data");
    attribute("id", spell(A.Does->Target));
    attribute("expr", spell(A.Does->Value));
    close();
  }
}

void ChartWriter::writeTransition(const Statechart::Transition &T) {
  open("transition");
  auto Own = llvm::map_to_vector(
      T.Triggers, [&](StringRef Name) { return eventName(Name); });
  if (!Own.empty())
    attribute("event", llvm::join(Own, " "));
  // In SCXML `a` also catches `a.b`. A flattened transition has one trigger.
  ExprRef Test = T.Test;
  if (Own.size() == 1 && Prefixes.contains(Own[0])) {
    auto Text = [](StringRef Word) {
      return leaf(Op::Literal, Datum::string(Word));
    };
    ExprRef Event = leaf(Op::Name, Datum::string("_event"));
    ExprRef IsExact =
        make(Op::Same, {make(Op::Index, {Event, Text("name")}), Text(Own[0])});
    Test = Test ? make(Op::And, {IsExact, Test}) : IsExact;
  }
  if (Test)
    attribute("cond", spell(Test));
  if (!T.isInternal())
    attribute("target", idsOf(T.Targets));
  if (T.What == Statechart::TransitionKind::Local)
    attribute("type", "internal");
  close("transition", [&] { writeActions(T.Effect); });
}

void ChartWriter::writeVertex(VertexId V) {
  const Statechart::Vertex &Own = Chart.Vertices[V];
  bool IsHistory = Own.What == VertexKind::ShallowHistory ||
                   Own.What == VertexKind::DeepHistory;
  StringRef Element = IsHistory ? "history" : kindName(Own.What);
  open(Element);
  if (Own.What != VertexKind::Initial)
    attribute("id", Ids[V.Index]);
  if (Own.What != VertexKind::Initial && Ids[V.Index] != Names[V.Index])
    attribute("wright:name", Names[V.Index]);
  if (Own.What == VertexKind::DeepHistory)
    attribute("type", "deep");
  if (!Own.StartsIn.empty())
    attribute("initial", idsOf(Own.StartsIn));
  close(Element, [&] {
    if (Chart.BindsLate && !Own.isPseudostate() &&
        Own.What != VertexKind::Final) {
      open("datamodel");
      close("datamodel", [&] { writeData(Own.Entry); });
    }
    writeBlocks("onentry", Own.Entry);
    writeBlocks("onexit", Own.Exit);
    if (Own.Background && Own.Background->Data) {
      open("donedata");
      close("donedata", [&] { writePayload(Own.Background->Data); });
    }
    for (const Statechart::Transition *T : Exits[V.Index])
      writeTransition(*T);
    for (VertexId Child : Inner[V.Index])
      writeVertex(Child);
  });
}

std::string ChartWriter::write(ArrayRef<Datum> Inputs) {
  const Statechart::Vertex &Top = Chart.Vertices[Statechart::Root];
  Out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  open("scxml");
  attribute("xmlns", "http://www.w3.org/2005/07/scxml");
  attribute("xmlns:wright", Fsm::XmlNamespace);
  attribute("version", "1.0");
  attribute("datamodel", "ecmascript");
  std::string Name = toDocumentName(Chart.name());
  attribute("name", Name);
  if (Name != Chart.name())
    attribute("wright:name", Chart.name());
  if (!Top.StartsIn.empty())
    attribute("initial", idsOf(Top.StartsIn));
  if (Chart.BindsLate)
    attribute("binding", "late");
  attribute("wright:chart", Fsm::ChartVersion);
  close("scxml", [&] {
    open("datamodel");
    close("datamodel", [&] {
      // A chart that was read from such a file has that input already.
      for (Datum Input : Inputs)
        if (std::string Id = variableName(Input.text()); Id != Guards)
          writeInput(Id, "");
      writeInput(Guards, "({})");
      writeData(Top.Entry);
    });
    for (VertexId Child : Inner[0])
      writeVertex(Child);
  });
  return Out;
}

void wright::writeScxmlChart(const Statechart &Chart, ArrayRef<Datum> Inputs,
                             bool MatchesPrefixes, raw_ostream &OS) {
  OS << ChartWriter(Chart, MatchesPrefixes).write(Inputs);
}
