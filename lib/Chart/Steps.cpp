// What a chart does next: the order of events, and when it comes to rest.

#include "Interpreter.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace wright;
using namespace wright::chart;

void Interpreter::reset(const Snapshot &From) {
  Now = From;
  Now.Now = Snapshot::Running;
  Actions.clear();
  Items.clear();
  Planned.clear();
  if (Record)
    Record->clear();
  Where = {};
  if (!HasData)
    return;
  Values.reset();
  Statements.clear();
  Outputs.clear();
  Assumed.clear();
  Did = {.IsIdle = true};
}

/// Starts a step from rest, during which activities may have done their work.
void Interpreter::begin(const Snapshot &From, const Stimulus &What) {
  reset(From);
  if (!HasData)
    return;
  Now.Data = What.Data;
  Now.Given = What.Given;
  for (NodeId N : Now.Active)
    if (const data::Statement *Own = Tree.Nodes[N].Vertex->Background.get())
      for (StringRef Written : Own->Writes)
        Values.forget(Written);
}

MachineSpace::Detail Interpreter::detail() const {
  MachineSpace::Detail All = Did;
  All.Data = Values.ReadData;
  All.Given = Values.ReadGiven;
  All.First = Values.ReadFirst;
  All.Outputs = Outputs.empty() ? Datum() : Datum::list(Outputs);
  All.Assumes = Assumed.empty() ? Datum() : Datum::list(Assumed);
  All.IsAssumed = Values.NumAssumed != 0;
  return All;
}

void Interpreter::passPseudostates() {
  llvm::SmallDenseSet<NodeId, 4> Passed;
  for (unsigned Branchings = 0; Tree.isUml();) {
    auto Next = llvm::find_if(
        Now.Active, [&](NodeId N) { return Tree.Nodes[N].IsPassage; });
    if (Next == Now.Active.end() || !Passed.insert(*Next).second)
      return;
    ArrayRef<Offer> Ways = Tree.offers(*Next, Tau);
    auto *Ready = llvm::find_if(
        Planned, [&](const Move *M) { return M->Source == *Next; });
    if (Ready == Planned.end() && Branchings >= MaxBranchings)
      return;
    Branchings += Ways.size() > 1;
    const Move *M =
        Ready == Planned.end() ? pick(Ways, false, MaxPlanned) : *Ready;
    if (!M)
      return Answers.reject();
    fire(M);
  }
}

bool Interpreter::handle(const Message &M) {
  if (HasData) {
    Now.Current = M;
    Answers.forget();
  }
  return dispatch(M.Event);
}

/// The first deferred event that is not deferred any more.
size_t Interpreter::findRecalled() const {
  return llvm::find_if(Now.Deferred,
                       [&](const Message &Kept) {
                         for (NodeId N : llvm::reverse(Now.Active)) {
                           bool Defers = false;
                           for (const Offer &O : Tree.offers(N, Kept.Event)) {
                             const Move &M = Tree.Moves[O.Move];
                             if (!M.Defers && M.Enabling.isAlways())
                               return true;
                             Defers |= M.Defers;
                           }
                           if (Defers)
                             return false;
                         }
                         return true;
                       }) -
         Now.Deferred.begin();
}

/// Handles the next event that waits. Returns false if there is none.
bool Interpreter::handlePending() {
  size_t At = Now.Raised.empty() ? findRecalled() : Now.Deferred.size();
  std::vector<Message> &Queue = At < Now.Deferred.size() ? Now.Deferred
                                : Now.Raised.empty()     ? Now.Posted
                                                         : Now.Raised;
  if (Queue.empty())
    return false;
  auto Next = Queue.begin() + ptrdiff_t(&Queue == &Now.Deferred ? At : 0);
  Message Taken = *Next;
  Queue.erase(Next);
  handle(Taken);
  return true;
}

/// Whether \p Event is handled next, in a way that no guard or choice decides.
bool Interpreter::isForced(LabelId Event) const {
  return llvm::all_of(Now.Active, [&](NodeId N) {
    ArrayRef<Offer> Ways = Tree.offers(N, Event);
    return llvm::none_of(
               Tree.offers(N, Tau),
               [&](Offer O) { return isReady(Tree.Moves[O.Move], Tau); }) &&
           (Ways.empty() ||
            (Ways.size() == 1 && Tree.Moves[Ways[0].Move].Enabling.isAlways()));
  });
}

/// Whether it is plain that nothing more happens without the world.
bool Interpreter::isQuiet() const {
  return !Now.hasPendingEvents() && findRecalled() == Now.Deferred.size() &&
         isForced(NoIndex) &&
         (How.Kind == Stepping::Open || Now.Timers.empty() ||
          (!Now.Elapsing && Now.Timers.front().Left > 0)) &&
         (Tree.Watches.empty() || llvm::all_of(Now.Active, [&](NodeId N) {
            return llvm::none_of(Tree.watchesOf(N), [](const Watch &W) {
              return W.For->Change != nullptr;
            });
          }));
}

/// Whether no event can ever fire a transition again.
bool Interpreter::standsStill() {
  SmallVector<const data::Expression *> Guards;
  auto IsOpen = [&](const data::Expression &E) {
    const Name *Own = Tree.Variables.find(E);
    return E.Kind == data::Op::Opaque || E.Kind == data::Op::Field ||
           (E.Kind == data::Op::Name &&
            (!Own || Own->Is == Name::Input || Own->Is == Name::Data));
  };
  if (isFinished(Now) || !Now.Timers.empty())
    return false;
  for (NodeId N : Now.Active) {
    for (const Offer &O : Tree.offers(N)) {
      const Move &M = Tree.Moves[O.Move];
      if (O.Event == Tau && M.MayWait && isReady(M, Tau))
        return false;
      if (O.Event == Tau || Tree.IsOwn[O.Event] || M.Defers ||
          (M.Enabling.isConstant()
               ? M.Enabling.Negated
               : distanceTo(*Tree.Guards[M.Enabling].Test, true, Values) != 0))
        continue;
      if (M.Enabling.isConstant() ||
          data::contains(Tree.Guards[M.Enabling].Test, IsOpen))
        return false;
      Guards.push_back(Tree.Guards[M.Enabling].Test.get());
    }
  }
  return llvm::none_of(Guards, [&](const data::Expression *Test) {
    return data::holds(*Test, Values);
  });
}

void Interpreter::comeToRest() {
  Now.Current = {};
  Now.Data = {};
  if (Watcher) {
    // The next step may come with other inputs.
    Datum Given = std::exchange(Now.Given, {});
    bool IsStill = standsStill();
    Now.Given = Given;
    Watcher->sawRest(IsStill, Values, Items);
  }
  Now.Now = Snapshot::AtRest;
  Now.Data = Now.Given = {};
  Now.Elapsing = 0;
}

/// Handles raised events within the step where it can, and then drops all that
/// cannot matter any more, so that equal futures meet in one state.
void Interpreter::finish() {
  auto Terminated = [&] {
    return llvm::find_if(Now.Active, [&](NodeId N) {
      return Tree.Nodes[N].kind() == VertexKind::Terminate;
    });
  };
  for (unsigned Folded = 0;
       Folded < MaxFolded && Now.hasPendingEvents() && Now.Deferred.empty() &&
       !isFinished(Now) && Terminated() == Now.Active.end() &&
       isForced((Now.Raised.empty() ? Now.Posted : Now.Raised).front().Event);
       ++Folded)
    handlePending();

  if (auto It = Terminated(); It != Now.Active.end())
    llvm::erase_if(Now.Active, [&, End = *It](NodeId N) {
      return N != End && !Tree.holds(N, End);
    });
  bool IsOver = isFinished(Now);
  if (IsOver) {
    // An SCXML interpreter leaves the final state as it shuts down.
    for (NodeId N : llvm::reverse(Now.Active)) {
      if (HasData && !Tree.isUml())
        run(Tree.Nodes[N].Vertex->Exit);
      else if (!Tree.isUml())
        show("", describeActions(Tree.Nodes[N].Vertex->Exit));
    }
    Now = {.Active = std::move(Now.Active), .Values = std::move(Now.Values)};
  }
  // Leaving an active state overwrites its history.
  llvm::erase_if(Now.Remembered, [&](auto R) {
    const Node &Memory = Tree.Nodes[R.first];
    return !Memory.IsTargetFromInside && Now.isActive(Memory.Parent) &&
           llvm::none_of(Now.Active, [&](NodeId N) {
             return Tree.holds(Memory.Parent, N) &&
                    Tree.Nodes[N].isPseudostate();
           });
  });
  if (HasData && (IsOver || isQuiet()))
    comeToRest();
}

void Interpreter::start(Datum Given) {
  begin({}, {.Given = Given});
  if (HasData)
    Values.initialize();
  enter(RootNode, {});
  passPseudostates();
  finish();
}

bool Interpreter::settle(const Snapshot &From) {
  reset(From);
  auto Passing = llvm::find_if(Now.Active, [&](NodeId N) {
    const Node &Here = Tree.Nodes[N];
    return Here.isPseudostate() && !Here.Waits && !Tree.offers(N).empty();
  });
  bool Moved = false;
  if (Passing == Now.Active.end()) {
    Moved = dispatch(Tau) || handlePending() ||
            (HasData && (noticeChange() || passTime()));
  } else if (const Move *M = pick(Tree.offers(*Passing, Tau),
                                  Watcher && Watcher->canBeStuck(*Passing))) {
    Moved = true;
    Did.IsIdle = false;
    fire(M);
    passPseudostates();
  } else if (Watcher) {
    Watcher->sawStuck(*Passing, Items);
  }
  if (Moved)
    finish();
  else if (HasData)
    comeToRest();
  return Moved || HasData;
}

bool Interpreter::react(const Snapshot &From, const Stimulus &What) {
  begin(From, What);
  Message Sent{What.Event, {}, Datum::Unset};
  if (HasData && Tree.Variables.ReadsEvent && What.Event != NoIndex)
    Sent.Fields = makeMessage(What.Name == Datum() ? Tree.Events[What.Event]
                                                   : What.Name.text(),
                              "external", Datum::Unset)
                      .Fields;
  Did.IsIgnored = HasData && llvm::all_of(Now.Active, [&](NodeId N) {
                    return Tree.offers(N, What.Event).empty();
                  });
  if (Watcher)
    Watcher->sawEvent(Now.Active, What.Event, Items);
  // An event that is to be ignored comes with what makes it count elsewhere.
  if (const data::Expression *Guard = Did.IsIgnored && Watcher &&
                                              How.Kind != Stepping::Timed &&
                                              What.Event != NoIndex
                                          ? Watcher->guardFor(What.Event)
                                          : nullptr) {
    Now.Current = Sent;
    llvm::SaveAndRestore Reading(Values.Foreign, Guard);
    Did.IsAmbiguous = !data::holds(*Guard, Values);
    if (!Did.IsAmbiguous)
      Watcher->sawTemptation(Now.Active, What.Event, Values, Items);
    Values.HasFailed = false;
  } else if (Did.IsIgnored && Watcher) {
    Watcher->sawTemptation(Now.Active, What.Event, Values, Items);
  }
  bool Fired = handle(Sent);
  if (Fired && Watcher)
    Watcher->sawFiring(From.Active, What.Event, Items);
  if (Fired || HasData)
    finish();
  return Fired;
}
