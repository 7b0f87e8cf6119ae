// Copies submachines in, breadth first.

#include "Submachines.h"

#include "wright/Support/Diagnostics.h"

using namespace wright;
using VertexId = Statechart::VertexId;
using VertexKind = Statechart::VertexKind;

/// The entry or exit point of \p Machine that \p Reference stands for.
static VertexId findPoint(const Statechart &Machine,
                          const Statechart::Vertex &Reference) {
  if (Reference.StandsFor)
    return Reference.StandsFor;
  for (VertexId V : Machine.Vertices.ids())
    if (Machine.Vertices[V].What == Reference.What &&
        Machine.Vertices[V].Name == Reference.Name)
      return V;
  return {};
}

/// Copies \p Machine into \p State, and links the state's \p References to the
/// points that they stand for.
static void copyInto(Statechart &Whole, VertexId State,
                     ArrayRef<VertexId> References, const Statechart &Machine,
                     Diagnostics &Diags) {
  size_t Base = Whole.Vertices.size() - 1;
  auto Copied = [&](VertexId V) {
    return V == Statechart::Root ? State : VertexId(Base + V.Index);
  };
  auto CopyAll = [&](auto List) {
    llvm::transform(List, List.begin(), Copied);
    return List;
  };
  const Statechart::Vertex &Top = Machine.Vertices[Statechart::Root];
  Whole.Vertices[State].What = Top.What;
  Whole.Vertices[State].StartsIn = CopyAll(Top.StartsIn);
  for (Statechart::Vertex V : llvm::drop_begin(Machine.Vertices)) {
    V.Parent = Copied(V.Parent);
    V.StartsIn = CopyAll(V.StartsIn);
    Whole.Vertices.add(std::move(V));
  }
  for (Statechart::Transition T : Machine.Transitions) {
    T.Source = Copied(T.Source);
    T.Targets = CopyAll(T.Targets);
    Whole.Transitions.add(std::move(T));
  }

  for (const auto &Event : Machine.Events)
    Whole.Events.try_emplace(Event.first(), Event.second);

  for (VertexId Outer : References) {
    const Statechart::Vertex &Reference = Whole.Vertices[Outer];
    VertexId Inner = findPoint(Machine, Reference);
    if (!Inner) {
      Diags.warning(Reference.Where, "submachine '{}' has no {} '{}'",
                    Machine.name(), kindName(Reference.What), Reference.Name);
      continue;
    }
    bool Enters = Reference.What == VertexKind::EntryPoint;
    Whole.Transitions.add({.Source = Enters ? Outer : Copied(Inner),
                           .Targets = {Enters ? Copied(Inner) : Outer},
                           .Where = Reference.Where});
  }
}

Statechart chart::inlineSubmachines(const Statechart &Chart, Budget &Work,
                                    Diagnostics &Diags) {
  Statechart Whole = Chart;
  // For each vertex, its entry and exit points.
  std::vector<SmallVector<VertexId, 0>> Points;
  for (size_t I = 0; I < Whole.Vertices.size() && !Work.exhausted(); ++I) {
    for (VertexId New(Points.size()); Whole.Vertices.contains(New);
         ++New.Index) {
      Points.emplace_back();
      const Statechart::Vertex &V = Whole.Vertices[New];
      if (V.What == VertexKind::EntryPoint || V.What == VertexKind::ExitPoint)
        Points[V.Parent.Index].push_back(New);
    }
    const Statechart::Vertex &State = Whole.Vertices[VertexId(I)];
    const Statechart *Machine = State.Submachine;
    if (!Machine)
      continue;
    bool Recurs = Machine == &Chart;
    unsigned Depth = 0;
    for (VertexId V = State.Parent; V; V = Whole.Vertices[V].Parent, ++Depth)
      Recurs |= Whole.Vertices[V].Submachine == Machine;
    if (Recurs)
      Diags.warning(
          State.Where,
          "submachine '{}' holds itself; this state is taken as simple",
          Machine->name());
    else if (Depth >= Statechart::MaxDepth)
      Diags.error(State.Where,
                  "submachines nest more than {} deep, which is the limit",
                  Statechart::MaxDepth);
    // A copy takes about the memory of ten arcs.
    else if (Work.spend(
                 10 * (Machine->Vertices.size() + Machine->Transitions.size())))
      copyInto(Whole, VertexId(I), Points[I], *Machine, Diags);
  }
  for (Statechart::Vertex &V : Whole.Vertices)
    V.Submachine = nullptr;
  return Whole;
}
