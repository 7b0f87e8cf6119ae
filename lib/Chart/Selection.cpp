// Which transitions an event fires.

#include "Interpreter.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::chart;
using data::Op;

/// Whether all but the guard lets \p M fire.
bool Interpreter::isReady(const Move &M, LabelId Event) const {
  auto IsReady = [&](NodeId Source) {
    return Event != Tau || Tree.Nodes[Source].isPseudostate() ||
           isComplete(Now, Source);
  };
  if (!Tree.isUml())
    return true;
  if (M.Partners != NoIndex)
    return IsReady(M.Source) &&
           llvm::all_of(Tree.Partners[M.Partners], [&](NodeId Partner) {
             return Now.isActive(Partner) && IsReady(Partner);
           });
  return IsReady(M.Source) &&
         (!HasData || Event != Tau || Tree.Nodes[M.Source].isPseudostate() ||
          llvm::is_contained(Now.Fresh, M.Source));
}

/// The truth of \p E, if the active states alone settle it.
std::optional<bool> Interpreter::followsFromStates(const data::Expression &E) {
  if (E.Kind == Op::InState)
    return Values.read(E).number() != 0;
  if (!E.isLogical())
    return std::nullopt;
  std::optional<bool> Left = followsFromStates(*E.Operands[0]);
  if (E.Kind == Op::Not)
    return Left ? std::optional(!*Left) : Left;
  std::optional<bool> Right = followsFromStates(*E.Operands[1]);
  bool Settles = E.Kind == Op::Or;
  return Left == Settles || Right == Settles ? Settles : Left ? Right : Left;
}

/// The truth of \p C, if that takes no further answer.
std::optional<bool> Interpreter::foresee(Condition C) {
  if (C.isConstant())
    return !C.Negated;
  const data::Expression &Test = *Tree.Guards[C].Test;
  if (HasData)
    return Values.peekTruth(Test);
  std::optional<bool> Plain = followsFromStates(Test);
  return Plain ? Plain : Answers.known(C);
}

bool Interpreter::test(Condition C, const Move *Of) {
  if (C.isConstant())
    return !C.Negated;
  const data::Expression &Test = *Tree.Guards[C].Test;
  std::optional<bool> Plain = followsFromStates(Test);
  if (!HasData)
    return Plain ? *Plain : Answers.test(C);
  unsigned Before = Values.NumOpenReads;
  bool Holds = evaluateCondition(Test);
  if (Of && Watcher && C.Guard == Of->Guard.Guard)
    Watcher->sawGuard(*Of, Holds, Values, Items);
  if (Answers.known(C) == !Holds)
    Answers.forget();
  if (!Plain)
    Answers.assume(C, Holds, Before == Values.NumOpenReads);
  return Holds;
}

/// Keeps this run only if \p C falls as it says.
void Interpreter::require(Condition C, bool Holds, const Move *Of) {
  if (!HasData && (C.isConstant() || !followsFromStates(*Tree.Guards[C].Test)))
    Answers.assume(C, Holds);
  else if (Answers.isPossible() && test(C, Of) != Holds)
    Answers.reject();
}

/// Whether its guard is prose or a bare word, which excludes its siblings of
/// that kind.
bool Interpreter::isAlternative(const Move &M) const {
  if (M.Guard.isConstant())
    return false;
  const data::Expression &Test = *Tree.Guards[M.Guard].Test;
  return Test.Kind == Op::Opaque || Tree.Variables.is(Name::Input, Test);
}

/// Has a test rule out the rivals of \p Chosen, or notes that it cannot.
void Interpreter::excludeRivals(const Move &Chosen,
                                ArrayRef<const Move *> Open) {
  // A solver asks about one rival at a time.
  if (Values.Solver)
    Open = Watcher ? Open.slice(Answers.decide(Open.size()), 1)
                   : Open.take_front(0);
  for (const Move *Other : Open) {
    if (Other == &Chosen || Other->IsElse ||
        (Did.IsAmbiguous && !Values.mayGuess()) ||
        (isAlternative(Chosen) && isAlternative(*Other)))
      continue;
    std::optional<bool> Holds = foresee(Other->Enabling);
    if (How.Kind == Stepping::Concrete || Values.Solver)
      Holds = evaluateCondition(
          Other->Enabling.isConstant()
              ? *data::leaf(Op::Literal,
                            Datum::boolean(Other->Enabling.isAlways()))
              : *Tree.Guards[Other->Enabling].Test);
    if (Watcher && Holds != false)
      Watcher->sawOverlap(Chosen, *Other, Items);
    else if (Watcher && Holds && !Other->Guard.isConstant() &&
             Other->Enabling.Guard == Other->Guard.Guard)
      Watcher->sawGuard(*Other, false, Values, Items);
    Did.IsAmbiguous |= Holds != false;
  }
}

/// UML's choice among the moves of one node: any whose guard holds, or none.
const Move *Interpreter::pick(ArrayRef<Offer> Offers, bool MayRefuse,
                              unsigned Depth) {
  Selection Open, Closed;
  const Move *Deferral = nullptr;
  bool IsAnswered = false;
  for (const Offer &O : Offers) {
    const Move &M = Tree.Moves[O.Move];
    if (M.Defers)
      Deferral = &M;
    if (M.Defers || !isReady(M, O.Event))
      continue;
    std::optional<bool> Holds = foresee(M.Guard);
    (Holds == false ? Closed : Open).push_back(&M);
    IsAnswered |= HasData && Holds == true && isAlternative(M);
    MayRefuse &= Holds == false || M.MayWait || foresee(M.Enabling) != true;
  }
  if (IsAnswered)
    llvm::erase_if(Open, [&](const Move *M) {
      return isAlternative(*M) && !foresee(M->Guard);
    });
  uint32_t Taken = Open.empty() ? 0 : Answers.decide(Open.size() + MayRefuse);
  const Move *Chosen = Taken < Open.size() ? Open[Taken] : nullptr;
  bool IsOtherwise = !Chosen || Chosen->IsElse;
  for (const Move *M : HasData ? ArrayRef(Closed) : ArrayRef<const Move *>()) {
    // What the step needs, or a test must give, includes these.
    if (IsOtherwise)
      require(M->Guard, false, M);
    else if (!M->Guard.isConstant() &&
             !evaluateCondition(*Tree.Guards[M->Guard].Test) && Watcher)
      Watcher->sawGuard(*M, false, Values, Items);
  }
  if (!IsOtherwise) {
    require(Chosen->Guard, true, Chosen);
  } else {
    for (const Move *Other : Open) {
      // The guard may hold where the junction behind it refuses.
      if (Watcher && !Chosen && Other->Enabling.Guard != Other->Guard.Guard)
        test(Other->Guard, Other);
      if (Chosen ? !Other->Guard.isConstant() : !Other->MayWait)
        require(Chosen ? Other->Guard : Other->Enabling, false, Other);
      else if (!Chosen)
        Waiting.push_back(Other->Source);
    }
  }
  if (!Chosen)
    return Deferral;
  planJunction(*Chosen, Depth);
  if (HasData && !IsOtherwise && Answers.isPossible())
    excludeRivals(*Chosen, Open);
  return Chosen;
}

/// The ways on from the junction to which \p M leads, if it leads to one.
ArrayRef<Offer> Interpreter::junctionAfter(const Move &M) const {
  if (M.Targets.size() != 1)
    return {};
  const Node &Next = Tree.Nodes[M.Targets.front()];
  ArrayRef<Offer> Ways = Tree.offers(M.Targets.front(), Tau);
  auto IsJoin = [&](Offer O) { return Tree.Moves[O.Move].Partners != NoIndex; };
  return !Next.IsPassage || Next.isHistory() || llvm::any_of(Ways, IsJoin)
             ? ArrayRef<Offer>()
             : Ways;
}

/// Whether a guard of the junctions after \p M reads what a step may change.
bool Interpreter::hasChangingGuardAfter(const Move &M) const {
  auto MayChange = [&](const data::Expression &E) {
    return E.Kind == Op::InState || Tree.Variables.is(Name::Variable, E);
  };
  llvm::SmallSetVector<const Move *, 8> Ahead;
  Ahead.insert(&M);
  for (size_t I = 0; I < Ahead.size(); ++I) {
    for (Offer O : junctionAfter(*Ahead[I])) {
      const Move &Next = Tree.Moves[O.Move];
      if (!Next.Guard.isConstant() &&
          data::contains(Tree.Guards[Next.Guard].Test, MayChange))
        return true;
      Ahead.insert(&Next);
    }
  }
  return false;
}

/// The guards of a junction are tested before any action runs. Each may double
/// the ways through a step, so those far ahead wait if that changes nothing.
void Interpreter::planJunction(const Move &M, unsigned Depth) {
  if (Depth >= MaxPlanned || !Answers.isPossible() ||
      (Depth >= MaxBranchings && !hasChangingGuardAfter(M)))
    return;
  ArrayRef<Offer> Ways = junctionAfter(M);
  if (Ways.empty() || llvm::any_of(Planned, [&](const Move *P) {
        return P->Source == M.Targets.front();
      }))
    return;
  if (const Move *Onward = pick(Ways, false, Depth + 1))
    Planned.push_back(Onward);
  else
    Answers.reject();
}

/// Adds \p New unless it conflicts with a move that goes before it.
void Interpreter::admit(const Move &New, Selection &Chosen) {
  auto Conflicts = [&](const Move *Old) {
    return Old->Domain != NoIndex && New.Domain != NoIndex &&
           (Old->Domain == New.Domain || Tree.holds(Old->Domain, New.Domain) ||
            Tree.holds(New.Domain, Old->Domain));
  };
  bool Preempted = llvm::any_of(Chosen, [&](const Move *Old) {
    return Old == &New ||
           (Conflicts(Old) && !Tree.holds(Old->Source, New.Source));
  });
  // UML leaves open which of two regions wins.
  Did.IsAmbiguous |= Preempted && Tree.isUml();
  if (Preempted && (!Tree.isUml() || Answers.decide(2) == 0))
    return;
  llvm::erase_if(Chosen, Conflicts);
  Chosen.push_back(&New);
}

/// Selects within the active node at \p Position, and steps past its subtree.
bool Interpreter::selectInnermost(size_t &Position, LabelId Event,
                                  Selection &Chosen) {
  NodeId N = Now.Active[Position++];
  bool Handled = false;
  while (Position < Now.Active.size() && Tree.holds(N, Now.Active[Position]))
    Handled |= selectInnermost(Position, Event, Chosen);
  if (Handled)
    return true;
  const Move *M = Only == NoIndex || Only == N
                      ? pick(Tree.offers(N, Event), true)
                      : nullptr;
  if (M)
    admit(*M, Chosen);
  return M != nullptr;
}

void Interpreter::selectFirst(LabelId Event, Selection &Chosen) {
  auto Enabled = [&](NodeId N) -> const Move * {
    for (; N != RootNode; N = Tree.Nodes[N].Parent)
      for (const Offer &O : Tree.offers(N, Event))
        if (test(Tree.Moves[O.Move].Guard, &Tree.Moves[O.Move]))
          return &Tree.Moves[O.Move];
    return nullptr;
  };
  for (NodeId N : Now.Active)
    if (Tree.isAtomic(N))
      if (const Move *M = Enabled(N))
        admit(*M, Chosen);
}

bool Interpreter::dispatch(LabelId Event) {
  if (Event == NoIndex)
    return false;
  Selection Chosen;
  Planned.clear();
  Waiting.clear();
  if (size_t Position = 0; Tree.isUml())
    selectInnermost(Position, Event, Chosen);
  else
    selectFirst(Event, Chosen);
  Only = NoIndex;
  // A completion event is offered once.
  if (Event == Tau && Tree.isUml())
    llvm::erase_if(Now.Fresh, [&](NodeId N) {
      return isComplete(Now, N) && !llvm::is_contained(Waiting, N) &&
             (Chosen.empty() || llvm::any_of(Chosen, [&](const Move *M) {
                return M->Source == N;
              }));
    });
  if (Chosen.empty() || !Answers.isPossible())
    return !Chosen.empty();
  Did.IsIdle = false;
  if (llvm::all_of(Chosen, [](const Move *M) { return M->Defers; })) {
    auto Meaning = Tree.Chart.Events.find(Tree.Events[Event]);
    Now.Deferred.push_back({Event,
                            {},
                            HasData && Meaning != Tree.Chart.Events.end()
                                ? Values.takeData(Meaning->second.Parameters)
                                : Datum()});
    Where = Chosen.front()->Where;
    llvm::append_range(Items, Chosen.front()->Segments);
    show("", "defer");
    return true;
  }
  llvm::erase_if(Chosen, [](const Move *M) { return M->Defers; });
  fire(Chosen);
  passPseudostates();
  return true;
}
