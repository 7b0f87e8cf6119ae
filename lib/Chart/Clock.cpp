// Virtual time, and the time and change events that states wait for.

#include "Interpreter.h"

using namespace wright;
using namespace wright::chart;

static bool isLike(const Timer &A, const Timer &B) {
  return std::tie(A.Sends.Event, A.Sends.Fields, A.Sends.Data, A.Id) ==
         std::tie(B.Sends.Event, B.Sends.Fields, B.Sends.Data, B.Id);
}

void Interpreter::startTimer(Timer New) {
  // Where no time is kept, two timers that are alike stand for any more.
  if (How.Kind == Stepping::Open) {
    New.Left = 0;
    if (llvm::count_if(Now.Timers,
                       [&](const Timer &T) { return isLike(T, New); }) > 1)
      return;
  }
  Now.Timers.insert(llvm::partition_point(Now.Timers,
                                          [&](const Timer &T) {
                                            return How.Kind == Stepping::Open
                                                       ? T.Sends.Event <=
                                                             New.Sends.Event
                                                       : T.Left <= New.Left;
                                          }),
                    New);
}

void Interpreter::startWatching(NodeId N) {
  const Node &Here = Tree.Nodes[N];
  if (Tree.isUml() && !Here.isPseudostate() && !Tree.offers(N, Tau).empty())
    Now.Fresh.insert(llvm::lower_bound(Now.Fresh, N), N);
  if (Tree.Chart.BindsLate && Here.HasActions &&
      !llvm::is_contained(Now.Bound, N) &&
      llvm::any_of(Here.Vertex->Entry, [](const Action &A) {
        return A.Does && A.Does->Kind == data::Statement::Declare;
      }))
    Now.Bound.insert(llvm::lower_bound(Now.Bound, N), N);
  if (const data::Statement *Own = Here.Vertex->Background.get();
      Own && Own->Kind == data::Statement::Output) {
    for (StringRef Written : Own->Writes)
      Values.forget(Written);
    // What an invoked service sends is not known.
    Values.NumAssumed += !Tree.isUml();
  }
  for (const Watch &W : Tree.watchesOf(N))
    if (W.For->Delay)
      startTimer({*W.For->Delay, {W.Event}, Datum::integer(N)});
}

void Interpreter::stopWatching(NodeId N) {
  llvm::erase(Now.Fresh, N);
  if (Tree.Watches.empty())
    return;
  llvm::erase_if(Now.Timers,
                 [&](const Timer &T) { return T.Id == Datum::integer(N); });
  llvm::erase_if(Now.Spent,
                 [&](uint32_t W) { return Tree.Watches[W].Node == N; });
}

void Interpreter::recordTimers(NodeId N, bool Starts) {
  using data::Statement;
  auto Text = [](StringRef Value) {
    return data::leaf(data::Op::Literal, Datum::string(Value));
  };
  for (const Watch &W : Tree.watchesOf(N)) {
    data::ExprRef Id = Text(fmt::format("timer{}", &W - Tree.Watches.data()));
    if (W.For->Delay)
      Record->push_back(
          {"", Action::Kind::Opaque,
           std::make_shared<Statement>(
               Starts ? Statement{.Kind = Statement::Send,
                                  .Value = Text(Tree.Events[W.Event]),
                                  .Delay =
                                      Text(fmt::format("{}ms", *W.For->Delay)),
                                  .Id = Id}
                      : Statement{.Kind = Statement::Cancel, .Value = Id})});
  }
}

void Interpreter::fireTimer(size_t Index) {
  Timer Due = Now.Timers[Index];
  bool MayBeMore = How.Kind == Stepping::Open &&
                   llvm::count_if(Now.Timers, [&](const Timer &T) {
                     return isLike(T, Due);
                   }) > 1;
  if (!MayBeMore || Answers.decide(2) == 0)
    Now.Timers.erase(Now.Timers.begin() + ptrdiff_t(Index));
  if (Tree.isUml())
    Only = NodeId(Due.Id.number());
  Did.Timer = Due.Sends.Event < Tree.NumInputs ? Due.Sends.Event : Tau;
  if (handle(Due.Sends) && Due.Origin != NoIndex)
    Items.push_back(Due.Origin);
}

/// Goes on to the next timer that is due, and fires it. Returns false if the
/// time is up before that.
bool Interpreter::passTime() {
  if (How.Kind == Stepping::Open || Now.Timers.empty())
    return false;
  int64_t Left = Now.Timers.front().Left;
  bool Fires = Left - How.Slack <= Now.Elapsing &&
               (Left + How.Slack <= Now.Elapsing || Answers.decide(2) == 0);
  int64_t Passed =
      Fires ? std::clamp<int64_t>(Left, 0, Now.Elapsing) : Now.Elapsing;
  Now.Elapsing -= Passed;
  for (Timer &T : Now.Timers)
    T.Left -= Passed;
  if (Fires)
    fireTimer(0);
  return Fires;
}

/// Fires a change event whose condition has become true.
bool Interpreter::noticeChange() {
  for (size_t I = 0; !Tree.Watches.empty() && I < Now.Active.size(); ++I) {
    for (const Watch &W : Tree.watchesOf(Now.Active[I])) {
      uint32_t Number = &W - Tree.Watches.data();
      if (!W.For->Change || !evaluateCondition(*W.For->Change)) {
        llvm::erase(Now.Spent, Number);
      } else if (!llvm::is_contained(Now.Spent, Number)) {
        Now.Spent.insert(llvm::lower_bound(Now.Spent, Number), Number);
        Only = W.Node;
        handle({W.Event});
        return true;
      }
    }
  }
  return false;
}

void Interpreter::hurry(const Snapshot &From, const Stimulus &What,
                        size_t Timer) {
  begin(From, What);
  // A test must wait for those before it too.
  if (How.Kind == Stepping::Concrete)
    Now.Elapsing = Did.Wait = Now.Timers[Timer].Left;
  if (How.Kind != Stepping::Concrete || !passTime())
    fireTimer(Timer);
  finish();
}

void Interpreter::elapse(const Snapshot &From, const Stimulus &What) {
  begin(From, What);
  Now.Elapsing = Did.Wait = What.Wait;
  if (How.Kind != Stepping::Open) {
    passTime();
  } else if (!What.Wait) {
    fireTimer(Answers.decide(Now.Timers.size()));
  }
  finish();
}
