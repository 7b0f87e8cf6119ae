// Runs the actions of a step, and queues the events that they send.

#include "Interpreter.h"

#include "wright/Support/Diagnostics.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace wright;
using namespace wright::chart;
using data::Statement;
using Kind = Statechart::Action::Kind;

/// Adds \p Text, if there is any, to the actions of the step.
void Interpreter::show(StringRef Lead, StringRef Text) {
  if (!Text.empty())
    Actions.append(Actions.empty() ? "" : "; ").append(Lead).append(Text);
}

Message Interpreter::makeMessage(StringRef Name, StringRef Type, Datum Data,
                                 Datum Id) const {
  Message New{Tree.labelFor(Name), {}, Data};
  if (!HasData || !Tree.Variables.ReadsEvent)
    return New;
  auto Text = Datum::string;
  bool IsOwnSend = Type == "external" && Data.kind() != Datum::Unset;
  New.Fields = Datum::object(
      {{Text("name"), Text(Name)},
       {Text("type"), Text(Type)},
       {Text("sendid"), Id},
       {Text("invokeid"), {}},
       {Text("origin"), IsOwnSend ? Text(OwnAddress) : Datum()},
       {Text("origintype"), IsOwnSend ? Text(ScxmlProcessor) : Datum()}});
  // An event from outside may be from a service that is running.
  if (Data.kind() == Datum::Unset && llvm::any_of(Now.Active, [&](NodeId N) {
        return Tree.Nodes[N].Vertex->Background != nullptr;
      }))
    for (StringRef Field : {"invokeid", "origin", "origintype", "sendid"})
      New.Fields = New.Fields.with(Text(Field), Datum::Unknown);
  return New;
}

void Interpreter::raise(const Message &M, std::vector<Message> &Queue) {
  // An event that nothing reacts to can still show in `_event`.
  if (M.Event != NoIndex || M.Fields != Datum())
    Queue.push_back(M);
}

/// Raises an error. Returns false, to end the block.
bool Interpreter::fail(StringRef Error, Datum Id) {
  Values.HasFailed = false;
  if (!Tree.isUml())
    raise(makeMessage(Error, "platform", {}, Id), Now.Raised);
  return false;
}

bool Interpreter::evaluateCondition(const data::Expression &Test) {
  bool Holds = Values.test(Test);
  return Values.HasFailed ? fail() : Holds;
}

Datum Interpreter::valueOf(const data::ExprRef &E) {
  return E ? data::evaluate(*E, Values) : Datum();
}

/// ECMAScript cannot send a location that nothing declares.
Datum Interpreter::payloadOf(const data::ExprRef &E, bool IsRead) {
  if (Values.IsScript && E && E->Kind == data::Op::Object)
    for (const data::ExprRef &Part : E->Operands)
      if (const data::Expression *Root = rootOf(*Part);
          const Name *Own = Root && Root->Kind == data::Op::Name
                                ? Tree.Variables.find(*Root)
                                : nullptr)
        Values.HasFailed |=
            Own->Is == Name::Input && !Own->IsAssignable && !Own->Mapped;
  return IsRead || !E ? valueOf(E) : Values.glance(*E);
}

void Interpreter::announceCompletion(NodeId Final) {
  auto Announce = [&](NodeId N, Datum Data) {
    raise(makeMessage("done.state." + Tree.name(N).str(), "platform", Data),
          Now.Raised);
  };
  NodeId Parent = Tree.Nodes[Final].Parent;
  if (Parent == RootNode)
    return;
  const Statement *Result = Tree.Nodes[Final].Vertex->Background.get();
  Datum Data = HasData && Result ? payloadOf(Result->Data) : Datum();
  Announce(Parent, Values.HasFailed && !fail() ? Datum() : Data);
  NodeId Outer = Tree.Nodes[Parent].Parent;
  if (Tree.Nodes[Outer].isParallel() && isComplete(Now, Outer))
    Announce(Outer, {});
}

bool Interpreter::send(const Action &A) {
  const Statement &S = *A.Does;
  Datum Id = valueOf(S.Id);
  for (unsigned N = 1; S.Second && Id == Datum(); ++N)
    if (Datum New = Datum::string(fmt::format("send.{}", N));
        !llvm::is_contained(Now.Values, New) &&
        llvm::none_of(Now.Timers, [&](const Timer &T) { return T.Id == New; }))
      Values.HasFailed |= !Values.assign(*S.Second, Id = New);
  Datum Name = valueOf(S.Value), Target = valueOf(S.Target),
        Type = valueOf(S.Type), Delay = valueOf(S.Delay),
        Data = payloadOf(S.Data, Tree.labelFor(Name.text()) != NoIndex);
  for (StringRef Written : S.Writes)
    Values.forget(Written);
  if (Values.HasFailed)
    return fail("error.execution", Id);
  auto Output = [&] {
    Outputs.push_back(Datum::string(describeActions(A)));
    Values.afterAction();
    return true;
  };
  std::optional<int64_t> Time = Delay.kind() == Datum::Integer ? Delay.number()
                                : Delay == Datum()
                                    ? 0
                                    : parseDuration(Delay.text());
  if (int64_t Bare = 0; !Time && !Delay.text().getAsInteger(10, Bare))
    Time = Bare;
  if (!Name.isKnown() || !Target.isKnown() || !Type.isKnown() || !Time) {
    // It may arrive at any time, as one of the events that a test can send.
    ++Values.NumAssumed;
    Values.LostEvents = true;
    if (!S.Target && !S.Type)
      assume(Datum::string(
          fmt::format("nothing comes of '{}'", describeActions(A))));
    return Output();
  }
  StringRef Way = Type.text(), To = Target.text();
  if (S.Type && Way != ScxmlProcessor && Way != "scxml")
    return Way.contains(':') || Way.contains('-') || Way.contains("http")
               ? Output()
               : fail("error.execution", Id);
  if (To == "#_internal" || S.Kind == Statement::Raise) {
    raise(makeMessage(Name.text(), "internal", Data, Id), Now.Raised);
    return true;
  }
  if (S.Target && To != OwnAddress) {
    if (To.starts_with("#_scxml_") || Target == Datum())
      return fail("error.communication", Id);
    return To.find_first_of("#:/") != StringRef::npos
               ? Output()
               : fail("error.execution", Id);
  }
  Message New = makeMessage(Name.text(), "external", Data, Id);
  if (New.Event == NoIndex)
    Output();
  if (*Time <= 0)
    raise(New, Now.Posted);
  else if (New.Event != NoIndex && !Tree.IsSentForTimer[New.Event])
    startTimer(
        {*Time, New, Id,
         Watcher && How.Kind != Stepping::Open ? Watcher->itemOf(A) : NoIndex});
  return true;
}

/// Returns false after an error.
bool Interpreter::perform(const Action &A) {
  const Statement *S = A.Does.get();
  if (S && S->Kind == Statement::Declare && IsBound)
    return true;
  show("", describeActions(A));
  note(A);
  if (S && S->Kind == Statement::Result)
    return true;
  if (!S) {
    if (A.What == Kind::Raise || A.What == Kind::Post)
      raise(makeMessage(A.Text, "internal"),
            A.What == Kind::Raise ? Now.Raised : Now.Posted);
    return true;
  }
  bool Assigns = S->Kind == Statement::Assign || S->Kind == Statement::Declare;
  // An output is seen if it is started, and the rest if they are evaluated.
  if (S->Kind == Statement::Output)
    assumeSuccess();
  if (!Tree.Fallible.empty())
    noteRisks(*S);
  if (!Assigns && S->Kind != Statement::Output)
    assumeSuccess();
  if (S->Kind == Statement::Raise || S->Kind == Statement::Send)
    return send(A);
  // A test gives nothing for the sake of a log.
  Datum Value = S->Kind == Statement::Log && S->Value ? Values.glance(*S->Value)
                                                      : valueOf(S->Value);
  for (StringRef Written : S->Writes)
    Values.forget(Written);
  if (S->Kind != Statement::Log && S->Kind != Statement::Cancel) {
    Answers.forget();
    Values.afterAction();
  }
  // Data that cannot be evaluated is still declared, and the rest goes on.
  if (Values.HasFailed)
    return fail() ||
           (S->Kind == Statement::Declare && Values.assign(*S->Target, {}));
  if (Watcher && S->Kind == Statement::Assign)
    Watcher->sawAssignment(A, Value, Values, Items);
  if (Assigns)
    return (Values.assign(*S->Target, hedge(*S->Target, Value)) &&
            !Values.HasFailed) ||
           fail();
  if (S->Kind != Statement::Cancel) {
    Outputs.push_back(Datum::string(A.Text));
    return true;
  }
  Values.NumAssumed += !Value.isKnown();
  llvm::erase_if(Now.Timers, [&](const Timer &T) {
    if (Value.isKnown() || T.Id == Datum())
      return T.Id == Value && Value != Datum();
    bool IsMeant = Answers.decide(2) == 0;
    assume(Datum::string(fmt::format("{} {} {}", data::print(*S->Value),
                                     IsMeant ? "==" : "!=", T.Id.spell())));
    return IsMeant;
  });
  return true;
}

bool Interpreter::repeat(const Statement &Loop, ArrayRef<Action> Body) {
  noteRisks(Loop);
  Datum All = valueOf(Loop.Value);
  if (Values.HasFailed || (All.isKnown() && All.kind() != Datum::List) ||
      Loop.Target->Kind != data::Op::Name)
    return fail();
  auto Once = [&](Datum Item, Datum Index) {
    return ((Values.assign(*Loop.Target, Item) &&
             (!Loop.Second || Values.assign(*Loop.Second, Index))) ||
            fail()) &&
           execute(Body);
  };
  for (auto [I, Item] : llvm::enumerate(All.items()))
    if (!Once(Item, Datum::integer(int64_t(I))))
      return false;
  if (All.isKnown())
    return true;
  // Of a list that is not known, one turn stands for any number.
  bool OnlyAssigns = true;
  auto ForgetWrites = [&] {
    for (const Action &A : Body) {
      const Statement *S = A.Does.get();
      if (!S || S->Kind == Statement::Test)
        continue;
      OnlyAssigns &= S->Kind == Statement::Assign ||
                     S->Kind == Statement::Declare ||
                     S->Kind == Statement::Foreach;
      for (StringRef Written : S->Writes)
        Values.forget(Written);
      for (const data::ExprRef &Target :
           {S->Kind == Statement::Send ? nullptr : S->Target, S->Second})
        if (const data::Expression *Root = Target ? rootOf(*Target) : nullptr)
          Values.forget(Root->Value.text());
    }
    for (const data::ExprRef &Own : {Loop.Target, Loop.Second})
      if (Own)
        Values.forget(Own->Value.text());
  };
  ++Values.NumAssumed;
  ForgetWrites();
  if (OnlyAssigns && isForTests()) {
    Values.HasSampled |= Watcher != nullptr;
    return true;
  }
  bool IsEmpty = Answers.decide(2) == 0;
  assume(Datum::string(data::print(*Loop.Value) +
                       (IsEmpty ? " is empty" : " has one item")));
  bool GoesOn = IsEmpty || Once(Datum::Unknown, Datum::Unknown);
  ForgetWrites();
  return GoesOn;
}

/// Runs the `if` or `foreach` that starts at \p I, and leaves that at its end.
/// Returns false after an error.
bool Interpreter::branch(ArrayRef<Action> List, size_t &I) {
  llvm::SaveAndRestore Outside(MayBeSkipped);
  bool IsDone = false;
  for (size_t Head = I, Depth = 0;
       List[Head].What != Kind::EndIf && ++I < List.size();) {
    Kind What = List[I].What;
    if (What == Kind::If || Depth) {
      Depth = Depth + (What == Kind::If) - (What == Kind::EndIf);
      continue;
    }
    if (What != Kind::ElseIf && What != Kind::Else && What != Kind::EndIf)
      continue;
    const Action &Start = List[Head];
    ArrayRef<Action> Body = List.slice(Head + 1, I - Head - 1);
    Head = I;
    if (IsDone)
      continue;
    note(Start);
    if (Start.Does && Start.Does->Kind == Statement::Foreach)
      return repeat(*Start.Does, Body);
    bool IsOpen = Start.Does && isUndecidable(Start.Does->Value);
    MayBeSkipped |= IsOpen;
    IsDone = !Start.Does ||
             (!IsOpen && test(Tree.Guards.add(Start.Does->Value, Start.Text)));
    if (Watcher && Start.Does && !IsOpen)
      Watcher->sawBranch(Start, IsDone, Items);
    if ((IsDone || IsOpen) && !execute(Body))
      return false;
  }
  return true;
}

/// Returns false after an error.
bool Interpreter::execute(ArrayRef<Action> List) {
  for (size_t I = 0; I < List.size(); ++I)
    if (!(List[I].What == Kind::If ? branch(List, I) : perform(List[I])))
      return false;
  return true;
}

/// Without data, actions only queue events. A condition is asked about only if
/// an event depends on it.
void Interpreter::skim(ArrayRef<Action> Script) {
  show("", describeActions(Script));
  if (Record)
    llvm::append_range(*Record, Script);
  struct Block {
    /// The branches so far; the last is the current one.
    SmallVector<const Action *, 2> Branches;
    size_t Asked = 0, Taken = NoIndex;
  };
  SmallVector<Block, 2> Open;
  auto Holds = [&](const Action &A) {
    return A.Text.empty() ||
           test(Tree.Guards.add(
               A.Does && A.Does->Kind == Statement::Test
                   ? A.Does->Value
                   : data::leaf(data::Op::Opaque, Datum::string(A.Text)),
               A.Text));
  };
  auto IsReached = [&](Block &B) {
    for (; B.Taken == NoIndex && B.Asked < B.Branches.size(); ++B.Asked)
      if (Holds(*B.Branches[B.Asked]))
        B.Taken = B.Asked;
    return B.Taken + 1 == B.Branches.size();
  };
  for (const Action &A : Script) {
    if (A.What == Kind::Opaque) {
      Answers.forget();
    } else if (A.What == Kind::Raise || A.What == Kind::Post) {
      LabelId Event = Tree.labelFor(A.Text);
      if (Event != NoIndex && llvm::all_of(Open, IsReached))
        (A.What == Kind::Raise ? Now.Raised : Now.Posted).push_back({Event});
    } else if (A.What == Kind::If) {
      Open.push_back({{&A}});
    } else if (A.What == Kind::EndIf && !Open.empty()) {
      Open.pop_back();
    } else if (A.What != Kind::Block && !Open.empty()) {
      Open.back().Branches.push_back(&A);
    }
  }
}

void Interpreter::run(ArrayRef<Action> Script) {
  if (!HasData && !Script.empty())
    skim(Script);
  while (HasData && !Script.empty()) {
    ArrayRef<Action> Block = Script.take_until(
        [](const Action &A) { return A.What == Kind::Block; });
    execute(Block);
    Doubts.clear();
    Script = Script.drop_front(std::min(Script.size(), Block.size() + 1));
  }
}
