#include "wright/IR/Automaton.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Text.h"

using namespace wright;

StateId Automaton::sourceOf(uint32_t ArcIndex) const {
  return llvm::upper_bound(First, ArcIndex) - First.begin() - 1;
}

std::string Automaton::stateName(StateId S) const {
  if (!StateInfos.empty() && !StateInfos[S].Name.empty())
    return StateInfos[S].Name;
  return "s" + std::to_string(S);
}

std::string wright::spellArc(StringRef Event, StringRef Guard,
                             StringRef Action) {
  std::string Text = Event.str();
  if (!Guard.empty())
    Text += fmt::format(" [{}]", Guard);
  if (!Action.empty())
    Text += fmt::format(" / {}", Action);
  return Text;
}

std::string Automaton::describeArc(uint32_t ArcIndex) const {
  ArcInfo Info = info(ArcIndex);
  return spellArc(Labels[Arcs[ArcIndex].Label], Texts[Info.Guard],
                  Texts[Info.Action]);
}

std::string Automaton::keyOfArc(uint32_t ArcIndex) const {
  ArcInfo Info = info(ArcIndex);
  return spellArc(Labels[Arcs[ArcIndex].Label],
                  withoutSpareBlanks(Texts[Info.Guard]),
                  withoutSpareBlanks(Texts[Info.Action]));
}

void Automaton::groupArcs(uint32_t NumStates, ArrayRef<StateId> Sources) {
  First.assign(size_t(NumStates) + 1, 0);
  for (StateId S : Sources)
    ++First[S + 1];
  for (StateId S = 0; S < NumStates; ++S)
    First[S + 1] += First[S];
  if (llvm::is_sorted(Sources))
    return;
  auto Regroup = [&](auto &Items) {
    std::vector<uint32_t> Next = First;
    std::remove_reference_t<decltype(Items)> Grouped(Items.size());
    for (size_t I = 0; I < Items.size(); ++I)
      Grouped[Next[Sources[I]]++] = Items[I];
    Items = std::move(Grouped);
  };
  Regroup(Arcs);
  Regroup(ArcInfos);
}

Automaton
Automaton::extended(function_ref<void(StateId, std::vector<Arc> &)> More,
                    uint32_t NewStates) const {
  Automaton Result{Labels, Initial, {0}, {}, {}, StateInfos, Texts};
  for (StateId S = 0; S < numStates() + NewStates; ++S) {
    for (const Arc &A : S < numStates() ? arcs(S) : ArrayRef<Arc>()) {
      Result.Arcs.push_back(A);
      Result.ArcInfos.push_back(info(indexOf(A)));
    }
    More(S, Result.Arcs);
    Result.ArcInfos.resize(Result.numArcs());
    Result.endState();
  }
  if (!StateInfos.empty())
    Result.StateInfos.resize(Result.numStates());
  return Result;
}

Automaton Automaton::withTicks() const {
  Automaton Result = extended(
      [&](StateId S, std::vector<Arc> &Own) {
        if (S < numStates() && isFinal(S))
          Own.push_back({Tick, numStates()});
      },
      1);
  for (StateInfo &Info : Result.StateInfos)
    Info.Final = false;
  return Result;
}

Digraph Automaton::shape() const {
  std::vector<Digraph::Edge> Edges;
  Edges.reserve(numArcs());
  for (StateId S = 0; S < numStates(); ++S)
    for (const Arc &A : arcs(S))
      Edges.emplace_back(S, A.Target);
  return {numStates(), Edges};
}

std::string Automaton::verify() const {
  if (Initial >= numStates())
    return "the initial state does not exist";
  if (First.front() != 0 || First.back() != numArcs() ||
      !llvm::is_sorted(First))
    return "the arcs are not grouped by state";
  if ((!ArcInfos.empty() && ArcInfos.size() != numArcs()) ||
      (!StateInfos.empty() && StateInfos.size() != numStates()))
    return "some arcs or states lack their details";
  for (const Arc &A : Arcs)
    if (A.Target >= numStates() || A.Label >= Labels.size())
      return "an arc has no target or no label";
  return "";
}

void Automaton::print(raw_ostream &OS) const {
  OS << "  initial " << quoteIfNeeded(stateName(Initial)) << '\n';
  for (StateId S = 0; S < numStates(); ++S) {
    std::string From = quoteIfNeeded(stateName(S));
    if (isFinal(S))
      OS << "  final " << From << '\n';
    else if (arcs(S).empty())
      OS << "  state " << From << '\n';
    for (const Arc &A : arcs(S)) {
      OS << "  " << From << " -> " << quoteIfNeeded(stateName(A.Target))
         << " : " << quoteIfNeeded(Labels[A.Label]);
      ArcInfo Info = info(indexOf(A));
      if (Info.Guard)
        OS << " [" << quoteIfNeeded(Texts[Info.Guard]) << ']';
      if (Info.Action)
        OS << " / " << quoteIfNeeded(Texts[Info.Action]);
      OS << '\n';
    }
  }
}

/// Whether UML's notation would see a guard, an effect or a list in \p Event.
static bool looksLikeNotation(StringRef Event) {
  if (Event.contains(" [") || Event.starts_with("[") || Event.ends_with("]"))
    return true;
  int Depth = 0;
  for (char C : Event) {
    if (Depth <= 0 && (C == '/' || C == ','))
      return true;
    Depth += StringRef("([{").contains(C) - StringRef(")]}").contains(C);
  }
  return Depth > 0;
}

void Automaton::draw(Picture &Out) const {
  auto Caption = [&](const Arc &A) {
    std::string Text = describeArc(indexOf(A));
    // Quotes cannot protect an event that has some itself.
    if (looksLikeNotation(Labels[A.Label]) && !Labels[A.Label].contains('"'))
      Text.insert(Labels[A.Label].size(), "\"").insert(0, "\"");
    return Text;
  };
  for (StateId S = 0; S < numStates(); ++S) {
    Out.Nodes.push_back(
        {stateName(S),
         isFinal(S) ? Picture::Shape::DoubleCircle : Picture::Shape::Rounded,
         NoIndex, S == Initial, stateLoc(S)});
    for (const Arc &A : arcs(S))
      Out.Edges.push_back(
          {S, A.Target, Caption(A),
           A.Label == Tau ? Picture::Line::Dashed : Picture::Line::Solid,
           info(indexOf(A)).Where});
  }
}
