// Reduces a hierarchy from the leaves up. That is exact, since the equivalence
// is a congruence.

#include "Engine/Bodies.h"

#include "Engine/Compose.h"
#include "Engine/Minimize.h"

using namespace wright;

/// The top level of the configuration, with a plain type for each nested one.
Network Bodies::composeInside(const ElementType &Type) {
  const Configuration &Deep = *Type.Nested;
  Configuration Top;
  std::map<const ElementType *, ElementType> StandIns;
  std::vector<InstanceId> Kept;
  for (Instance I : Deep.Instances) {
    if (I.Parent && I.Parent.Index != 0) {
      Kept.emplace_back();
      continue;
    }
    if (I.Parent && I.Type->Nested) {
      auto [Entry, IsNew] = StandIns.try_emplace(I.Type, *I.Type);
      if (IsNew) {
        Entry->second.Body = of(*I.Type);
        Entry->second.Nested = nullptr;
      }
      I.Type = &Entry->second;
    }
    Kept.push_back(Top.Instances.add(std::move(I)));
  }
  auto Move = [&](Endpoint &E) { return bool(E.Owner = Kept[E.Owner.Index]); };
  for (Attachment A : Deep.Attachments)
    if (Move(A.Port) && Move(A.Role))
      Top.Attachments.push_back(A);
  for (Binding B : Deep.Bindings)
    if (Move(B.Outer) && Move(B.Inner))
      Top.Bindings.push_back(B);
  return compose(Top);
}

std::shared_ptr<const Network> Bodies::of(const ElementType &Type) {
  constexpr uint64_t MaxListed = 2'000, MaxReduced = 100'000;
  if (Type.Body)
    return Type.Body;
  if (std::shared_ptr<const Network> Body = Known.lookup(&Type))
    return Body;
  Network Inside = composeInside(Type);
  std::shared_ptr<Automaton> Table;
  NetworkSpace Space(Inside);
  if (Budget States(MaxListed, "", "");
      std::optional<Automaton> Whole = materialize(Space, States, true)) {
    Table = std::make_shared<Automaton>(std::move(*Whole));
  } else {
    Network Outside = Inside;
    for (LabelId L = FirstEvent; L < Inside.Events.size(); ++L)
      Outside.Hidden[L] =
          Type.splitLabel(Inside.Events[L]).Interface == NoIndex;
    Table = minimize(Outside, Equivalence::DivergentBranching,
                     ExploreOptions{MaxReduced})
                .Graph;
    if (Table)
      locateEvents(Inside, *Table);
  }
  return Known[&Type] = std::make_shared<Network>(
             Table && Table->ArcInfos.size() == Table->numArcs()
                 ? Network::of(Table)
                 : std::move(Inside));
}
