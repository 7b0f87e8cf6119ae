#include "wright/IR/PetriNet.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Text.h"

using namespace wright;

void PetriNet::print(raw_ostream &OS) const {
  auto PrintTokens = [&](uint32_t Count, uint32_t On) {
    if (Count)
      OS << ' ' << (Count > 1 ? fmt::format("{}*", Count) : "")
         << quoteIfNeeded(Places[On].Name);
  };
  OS << "net " << quoteIfNeeded(name()) << " {\n";
  for (const Place &P : Places) {
    OS << "  place " << quoteIfNeeded(P.Name);
    if (P.Tokens)
      OS << " tokens=" << P.Tokens;
    if (P.Capacity != NoIndex)
      OS << " capacity=" << P.Capacity;
    OS << '\n';
  }
  for (const Transition &T : Transitions) {
    OS << (T.IsInvisible ? "  invisible " : "  transition ")
       << quoteIfNeeded(T.Name) << " :";
    for (const Effect &E : T.Effects)
      PrintTokens(E.Takes, E.Place);
    OS << " ->";
    for (const Effect &E : T.Effects)
      PrintTokens(E.Gives, E.Place);
    for (const Effect &E : T.Effects) {
      if (E.Below != NoIndex) {
        OS << " unless";
        PrintTokens(E.Below, E.Place);
      }
      if (E.Resets)
        OS << " resets " << quoteIfNeeded(Places[E.Place].Name);
    }
    OS << '\n';
  }
  for (const Marking &End : Finals) {
    OS << "  final";
    for (auto [On, Count] : llvm::enumerate(End))
      PrintTokens(Count, On);
    OS << '\n';
  }
  OS << "}\n";
}

std::string PetriNet::verify() const {
  for (const Transition &T : Transitions) {
    uint32_t Next = 0;
    for (const Effect &E : T.Effects)
      if (E.Place < std::exchange(Next, E.Place + 1) ||
          E.Place >= Places.size())
        return "a transition's effects are not on places, in order";
  }
  for (const Marking &End : Finals)
    if (End.size() != Places.size())
      return "a final marking does not match the places";
  return "";
}

Record PetriNet::summarize() const {
  return {{"places", Places.size()}, {"transitions", Transitions.size()}};
}

void PetriNet::draw(Picture &Out) const {
  auto Weight = [](uint32_t Count) {
    return Count > 1 ? std::to_string(Count) : "";
  };
  for (auto [I, P] : llvm::enumerate(Places)) {
    bool IsEnd =
        llvm::any_of(Finals, [I = I](const Marking &End) { return End[I]; });
    Out.Nodes.push_back(
        {P.Name + (P.Tokens ? "\n" + Weight(P.Tokens) + "●" : ""),
         IsEnd ? Picture::Shape::DoubleCircle : Picture::Shape::Circle, NoIndex,
         false, P.Where});
  }
  for (const Transition &T : Transitions) {
    uint32_t Node = Out.Nodes.size();
    Out.Nodes.push_back({T.IsInvisible ? "τ" : T.Name, Picture::Shape::Box,
                         NoIndex, false, T.Where});
    for (const Effect &E : T.Effects) {
      if (E.Takes)
        Out.Edges.push_back({E.Place, Node, Weight(E.Takes)});
      if (E.Gives)
        Out.Edges.push_back({Node, E.Place, Weight(E.Gives)});
      if (E.Below != NoIndex)
        Out.Edges.push_back({E.Place, Node, fmt::format("< {}", E.Below),
                             Picture::Line::Dashed});
      if (E.Resets)
        Out.Edges.push_back({E.Place, Node, "reset", Picture::Line::Dashed});
    }
  }
}
