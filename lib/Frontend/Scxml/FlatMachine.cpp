#include "FlatMachine.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::scxml;

std::optional<StringRef> scxml::findOurs(const xml::Tag &Tag, StringRef Name) {
  for (const xml::Attribute &A : Tag.Attributes)
    if (A.Name == Name && A.Namespace == Fsm::XmlNamespace)
      return A.Value;
  return std::nullopt;
}

FlatMachine::FlatMachine(const xml::Tag &Root) {
  Result = std::make_unique<Fsm>(
      findOurs(Root, "name").value_or(Root.get("name")).str(), Root.loc());
  Result->Owner = findOurs(Root, "owner").value_or("");
  Result->Startup = findOurs(Root, "startup").value_or("");
  Result->MatchesPrefixes = findOurs(Root, "events") != "exact";
}

void FlatMachine::addState(const xml::Tag &State, bool IsFinal) {
  StringRef Name = findOurs(State, "name").value_or(State.get("id"));
  StateId S = Graph.StateInfos.size();
  Graph.StateInfos.push_back(
      {Name.str(), State.loc(), IsFinal || findOurs(State, "final") == "true"});
  std::optional<StringRef> List = findOurs(State, "active");
  if (!List) {
    Active.emplace_back(S, Atoms.intern(Name));
    return;
  }
  // Blanks separate the names, and a backslash keeps the next character.
  std::string Atom;
  for (size_t I = 0; I <= List->size(); ++I) {
    if (I < List->size() && (*List)[I] != ' ')
      Atom += (*List)[(*List)[I] == '\\' && I + 1 < List->size() ? ++I : I];
    else if (!Atom.empty())
      Active.emplace_back(S, Atoms.intern(std::exchange(Atom, "")));
  }
}

void FlatMachine::addTransition(const xml::Tag &Transition) {
  std::optional<StringRef> Label = findOurs(Transition, "label");
  Labels.push_back(Label ? Graph.Labels.intern(*Label) : NoIndex);
  StringRef Written = Transition.get("cond");
  StringRef Guard =
      findOurs(Transition, "guard")
          .value_or(Written.starts_with("guards[") ? "" : Written);
  Infos.push_back(
      {Transition.loc(), Graph.Texts.intern(Guard),
       Graph.Texts.intern(findOurs(Transition, "action").value_or(""))});
  Blocks.push_back(findOurs(Transition, "ignored") == "true");
}

static bool isFlat(const Statechart &Chart) {
  using Kind = Statechart::VertexKind;
  const Statechart::Vertex &Top = Chart.Vertices[Statechart::Root];
  // The writer declares nothing but the object that holds the guards.
  return llvm::all_of(Top.Entry,
                      [](const Statechart::Action &A) {
                        return A.Text == "data guards = ({})";
                      }) &&
         Top.Exit.empty() && Top.Activity.empty() &&
         llvm::all_of(
             llvm::drop_begin(Chart.Vertices),
             [](const Statechart::Vertex &V) {
               return V.Parent == Statechart::Root &&
                      (V.What == Kind::State || V.What == Kind::Final) &&
                      V.Entry.empty() && V.Exit.empty() && V.Activity.empty();
             }) &&
         llvm::all_of(Chart.Transitions, [](const Statechart::Transition &T) {
           return T.Targets.size() <= 1 && T.Effect.empty();
         });
}

std::unique_ptr<Fsm> FlatMachine::build(const Statechart &Chart) {
  if (!isFlat(Chart))
    return nullptr;
  std::vector<StateId> Sources;
  for (auto [I, T] : llvm::enumerate(Chart.Transitions)) {
    StateId From = T.Source.Index - 1;
    auto Add = [&, I = I, &T = T](LabelId Label) {
      if (Blocks[I])
        return;
      Sources.push_back(From);
      Graph.Arcs.push_back(
          {Label, T.isInternal() ? From : T.Targets[0].Index - 1});
      Graph.ArcInfos.push_back(Infos[I]);
    };
    if (Labels[I] != NoIndex || T.Triggers.empty())
      Add(Labels[I] != NoIndex ? Labels[I] : Tau);
    else
      for (StringRef Trigger : T.Triggers)
        Add(Graph.Labels.intern(Fsm::spellEvent(Trigger)));
  }
  Graph.groupArcs(Graph.StateInfos.size(), Sources);
  if (auto &Start = Chart.Vertices[Statechart::Root].StartsIn; !Start.empty())
    Graph.Initial = Start.front().Index - 1;
  for (StringRef Atom : Atoms.strings())
    Result->ChartStates.push_back({Atom.str()});
  Result->Active = {Graph.numStates(), Active};
  Result->Graph = std::make_shared<Automaton>(std::move(Graph));
  return std::move(Result);
}
