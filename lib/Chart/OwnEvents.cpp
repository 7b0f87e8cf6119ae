// Which events a chart makes by itself, and whether it has data at all.

#include "Hierarchy.h"

using namespace wright;
using namespace wright::chart;
using data::Op;
using data::Statement;

/// A glob sends a timer's event only if the mapping has no way to wait.
static bool isSentBy(const Mapping *Map, StringRef Event, bool IsTimer,
                     bool CanWait) {
  if (!Map || Map->Events[Event].Kind != Meaning::Run)
    return false;
  return llvm::any_of(Map->Events.entries(),
                      [&](auto &Entry) { return Entry.Pattern == Event; }) ||
         (IsTimer && !CanWait);
}

ArrayRef<Watch> Hierarchy::watchesOf(NodeId N) const {
  return ArrayRef(Watches)
      .drop_front(llvm::partition_point(
                      Watches, [&](const Watch &W) { return W.Node < N; }) -
                  Watches.begin())
      .take_while([&](const Watch &W) { return W.Node == N; });
}

void Hierarchy::findWatches(const Mapping *Map) {
  CanWait = !Map || !Map->loc() ||
            llvm::any_of(Map->Harnesses.Values,
                         [](const Harness &H) { return !H.Wait.empty(); });
  IsOwn.resize(Events.size());
  IsSentForTimer.resize(Events.size());
  auto IsInput = [&](const data::Expression &E) {
    return Variables.is(Name::Input, E) || Variables.is(Name::Data, E);
  };
  for (NodeId N = 0; N < Nodes.size() && !Chart.Events.empty(); ++N) {
    for (const Offer &O : offers(N)) {
      auto Found = Chart.Events.find(Events[O.Event]);
      if (Found == Chart.Events.end() ||
          (!Watches.empty() && Watches.back().Node == N &&
           Watches.back().Event == O.Event))
        continue;
      // A change of inputs is the world's doing, and so is an event like any.
      const Statechart::Event &For = Found->second;
      if (For.Delay ? isSentBy(Map, Events[O.Event], true, CanWait)
                    : !For.Change || data::contains(For.Change, IsInput))
        continue;
      Watches.push_back({N, O.Event, &For});
      IsOwn.set(O.Event);
    }
  }
}

void Hierarchy::findOwnEvents(const Mapping *Map) {
  bool IsOpaque =
      !isUml() && llvm::any_of(Chart.Vertices, [](const Statechart::Vertex &V) {
        return V.Background && V.Background->Kind == Statement::Output;
      });
  std::vector<std::pair<StringRef, bool>> Sent;
  bool Computes = false;
  HasTimers =
      llvm::any_of(Watches, [](const Watch &W) { return W.For->Delay; });
  Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
    if (!A.Does)
      return;
    const Statement &S = *A.Does;
    Computes |= S.Kind != Statement::Output && S.Kind != Statement::Result &&
                (S.Kind != Statement::Log || !data::isUnderstood(S.Value) ||
                 data::contains(S.Value,
                                [](auto &E) { return E.Kind == Op::Invalid; }));
    IsOpaque |= S.Kind == Statement::Output ||
                !llvm::all_of(S.expressions(), data::isUnderstood);
    HasTimers |= S.Delay != nullptr;
    if ((S.Kind == Statement::Raise || S.Kind == Statement::Send) && S.Value &&
        S.Value->Kind == Op::Literal &&
        (!S.Target || S.Target->Value == Datum::string("#_internal")))
      Sent.emplace_back(S.Value->Value.text(), S.Delay != nullptr);
  });
  for (auto [Name, IsTimer] : Sent) {
    LabelId Event = Events.find(Name);
    if (Event == NoIndex || Event < FirstEvent)
      continue;
    if (isSentBy(Map, Name, IsTimer, CanWait))
      IsSentForTimer[Event] = IsTimer;
    else
      IsOwn.set(Event);
  }
  // Code that is opaque may fail, so then an error may come at any time.
  for (LabelId Event = FirstEvent; !isUml() && Event < Events.size(); ++Event)
    if (Event >= NumInputs ||
        ((Events[Event].str() + ".").starts_with("done.state.") &&
         !isSentBy(Map, Events[Event], false, CanWait)) ||
        (!IsOpaque && (Events[Event] == "error.execution" ||
                       Events[Event] == "error.communication")))
      IsOwn.set(Event);
  HasMemory = Variables.NumSlots || HasTimers || !Watches.empty() ||
              llvm::any_of(Moves, [](const Move &M) { return M.Defers; });
  HasData = HasMemory || Computes || Guards.numAtoms();
}
