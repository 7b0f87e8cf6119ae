#include "StateIds.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::scxml;

void scxml::forEachWord(StringRef List, function_ref<void(StringRef)> Use) {
  while (!(List = List.drop_while(llvm::isSpace)).empty()) {
    StringRef Word = List.take_until(llvm::isSpace);
    List = List.drop_front(Word.size());
    Use(Word);
  }
}

uint32_t StateIds::symbolFor(StringRef Name) {
  uint32_t Number = Names.intern(Name);
  Symbols.resize(Names.size());
  return Number;
}

void StateIds::refer(const xml::Tag &Tag, StringRef Attribute,
                     SmallVectorImpl<VertexId> &Out) {
  forEachWord(Tag.get(Attribute), [&](StringRef Name) {
    uint32_t Number = symbolFor(Name);
    Out.emplace_back(Number);
    if (Symbol &S = Symbols[Number]; !S.State && !S.User)
      S.User = Tag.Whole;
  });
}

void StateIds::define(const xml::Tag &Tag, StringRef Name, VertexId State,
                      const Statechart &Chart) {
  Symbol &S = Symbols[symbolFor(Name)];
  if (S.State)
    Diags.error(Tag.locOf("id"), "the id '{}' is used twice", Name)
        .note(Chart.Vertices[S.State].Where, "first used here");
  else
    S.State = State;
}

void StateIds::reportUndefined(const Statechart &Chart) {
  std::vector<StringRef> Defined;
  for (auto [Number, S] : llvm::enumerate(Symbols)) {
    if (S.State || Diags.hasTooManyErrors())
      continue;
    if (Defined.empty())
      for (const Statechart::Vertex &V : Chart.Vertices)
        Defined.emplace_back(V.Name);
    xml::Tag User = {};
    User.Spelling = Sources.spelling(S.User);
    User.Whole = S.User;
    Loc Where = std::max(User.locOf("target"), User.locOf("initial"));
    Diags.error(Where, "no state has the id '{}'", Names[Number])
        .suggest(Names[Number], Defined);
  }
}

/// A default entry of \p State must lie within it.
void StateIds::checkDefault(const Statechart &Chart, VertexId State,
                            ArrayRef<VertexId> Targets, Loc Where) {
  for (VertexId Target : Targets) {
    VertexId Outer = Chart.Vertices[Target].Parent;
    while (Outer && Outer != State)
      Outer = Chart.Vertices[Outer].Parent;
    if (!Outer)
      Diags.error(Where, "'{}' cannot start in '{}', which lies outside it",
                  Chart.Vertices[State].Name, Chart.Vertices[Target].Name);
  }
}

void StateIds::resolve(Statechart &Chart) {
  auto Resolve = [&](MutableArrayRef<VertexId> Targets, Loc Where) {
    for (VertexId &Target : Targets) {
      Target = Symbols[Target.Index].State;
      if (Chart.Vertices[Target].What == Statechart::VertexKind::Initial)
        Diags.error(Where, "an <initial> cannot be a target");
    }
  };
  for (VertexId V : Chart.Vertices.ids()) {
    Statechart::Vertex &State = Chart.Vertices[V];
    Resolve(State.StartsIn, State.Where);
    checkDefault(Chart, V, State.StartsIn, State.Where);
  }
  for (auto Id : Chart.Transitions.ids()) {
    Statechart::Transition &T = Chart.Transitions[Id];
    Resolve(T.Targets, T.Where);
    if (const auto &From = Chart.Vertices[T.Source]; From.isPseudostate())
      checkDefault(Chart, From.Parent, T.Targets, T.Where);
  }
}
