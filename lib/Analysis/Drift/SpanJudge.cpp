#include "SpanJudge.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::spans;

SpanJudge::SpanJudge(const Lts &Model, const Alphabet &Names,
                     const Executions &Seen, const Ties &Tied,
                     Follower::Limits Bounds, TraceCoverage *Coverage)
    : Model(Model), Names(Names), Seen(Seen), Tied(Tied), Bounds(Bounds),
      Coverage(Coverage), HandlerOf(Seen.Operations.size()),
      Unserved(Seen.Operations.size(), NoIndex),
      PortOf(Seen.Activities.size(), Shapes::Skip),
      Unused(Seen.Activities.size(), NoIndex), Distinct(Seen, PortOf) {
  llvm::BitVector Runs(Seen.Operations.size());
  for (const Execution &E : Seen.All)
    if (E.Operation != NoIndex)
      Runs[E.Operation] = !Seen.Operations[E.Operation].IsIgnored;
  for (uint32_t Operation : Runs.set_bits())
    tieOperation(Operation);
  for (auto [I, A] : llvm::enumerate(Seen.Activities))
    if (HandlerOf[A.By] && !A.IsIgnored)
      tieActivity(I);
}

uint32_t SpanJudge::causeOf(Cause New) {
  auto [At, IsNew] = CauseIds.try_emplace({New.Reason, New.Expected, New.Where},
                                          Causes.size());
  if (IsNew)
    Causes.push_back(std::move(New));
  return At->second;
}

void SpanJudge::tieOperation(uint32_t Operation) {
  const Configuration &Config = Model.System->System;
  auto Refuse = [&](StringRef Why, Loc Where) {
    Unserved[Operation] =
        causeOf({Verdict::Fail,
                 fmt::format("{} {}", Seen.nameOf(Operation), Why),
                 {},
                 Where});
  };
  std::optional<PortTie> Entry = Tied.served(Operation);
  if (!Entry) {
    std::optional<InstanceId> Owner =
        Tied.instanceOf(Seen.Words[Seen.Operations[Operation].Service]);
    return Owner ? Refuse("is no operation of the model",
                          Config.Instances[*Owner].Type->Where)
                 : Refuse("is of a service that the model lacks", Model.loc());
  }
  Loc Where = Config.interface(Entry->Port).Where;
  if (Entry->Call == NoIndex)
    return Refuse(fmt::format("is at '{}', and the mapping must say which "
                              "events there are 'call', 'ok' and 'err'",
                              Config.nameOf(Entry->Port)),
                  Where);
  std::unique_ptr<HandlerCopy> &Copy =
      Copies[{Entry->Call, Entry->Ok, Entry->Err}];
  if (!Copy)
    Copy = std::make_unique<HandlerCopy>(Model, Names, *Entry, Bounds);
  if (!Copy->has(Entry->Call))
    return Refuse("is a request that the model never takes", Where);
  HandlerOf[Operation] = Copy.get();
}

std::string SpanJudge::describe(const Executions::Activity &A) const {
  StringRef Name = Seen.Words[A.Name.Operation];
  if (A.Is == Executions::Form::Call)
    return "calls " +
           (A.Callee != NoIndex ? Seen.nameOf(A.Callee) : Name.str());
  return (A.Is == Executions::Form::Send ? "sends " : "has the step ") +
         Name.str();
}

void SpanJudge::tieActivity(uint32_t Activity) {
  const Executions::Activity &A = Seen.Activities[Activity];
  const HandlerCopy &Handler = *HandlerOf[A.By];
  InstanceId Own = Handler.entry().Port.Owner;
  bool IsGuess =
      A.Is == Executions::Form::Call && (A.IsOneSided || A.Callee == NoIndex);
  for (std::vector<PortTie> &Options : Tied.used(Own, A)) {
    llvm::erase_if(Options, [&](const PortTie &P) {
      return P.Call == NoIndex || !Handler.has(P.Call);
    });
    if (Options.empty())
      continue;
    const PortTie &P = Options.front();
    if (IsGuess && llvm::any_of(Options, [&](const PortTie &Other) {
          return Other.Call != P.Call;
        })) {
      PortOf[Activity] = Shapes::Gap;
      return;
    }
    auto [At, IsNew] =
        PortIds.try_emplace({P.Call, P.Ok, P.Err, P.Connector}, Ports.size());
    if (IsNew)
      Ports.push_back(P);
    PortOf[Activity] = At->second;
    return;
  }
  if (A.Is == Executions::Form::Call &&
      (A.Callee == NoIndex || (A.IsOneSided && A.Name.IsVague &&
                               Tied.calls(Own, Seen.Words[A.Name.Peer]))))
    PortOf[Activity] = Shapes::Gap;
  else if (A.Is != Executions::Form::Step ||
           (!A.IsInternal &&
            !Tied.hasInternal(Own, Seen.Words[A.Name.Operation])))
    Unused[Activity] =
        causeOf({Verdict::Fail,
                 fmt::format("{} {}, which the model's handler never does",
                             Seen.nameOf(A.By), describe(A)),
                 {},
                 Handler.loc()});
}

SpanJudge::Judged SpanJudge::judgeShape(const RunShape &S, uint32_t Operation) {
  HandlerCopy &Handler = *HandlerOf[Operation];
  Judged J{Handler.judge(S, Ports)};
  HandlerCopy::Ruling &R = J.Ruling;
  auto ActionOf =
      [&](const HandlerCopy::Ruling::Move &M) -> const Executions::Action & {
    return *Distinct.actionsOf(M.Burst)[M.Use];
  };
  // A caller takes both outcomes of a call, also where its callee never fails.
  for (auto [I, M] : llvm::enumerate(R.Order)) {
    if (R.Outcome != Verdict::Pass || M.Burst == NoIndex || M.Starts ||
        !ActionOf(M).Failed)
      continue;
    const PortTie &P = Ports[S.Bursts[M.Burst].Port];
    if (P.FarCall != NoIndex && P.FarErr == NoIndex) {
      J.Cause = causeOf(
          {Verdict::Fail,
           fmt::format("{} {} and that fails, which it never does in the model",
                       Seen.nameOf(Operation),
                       describe(Seen.Activities[ActionOf(M).Activity])),
           {},
           Handler.loc()});
      R.Order.resize(I + 1);
      return J;
    }
  }
  if (R.Outcome == Verdict::Pass)
    return J;

  const HandlerCopy::Ruling::Move &M = R.Order.back();
  std::string What;
  if (R.Outcome == Verdict::Unknown)
    What = "has too many children without an order to search them all";
  else if (M.Event == Tick)
    What = "ends before the model's handler does";
  else if (M.Burst == NoIndex)
    What = S.Failed ? "fails where the model does not allow it"
                    : "succeeds where the model does not allow it";
  else
    What = fmt::format("{}{} where the model does not allow it",
                       describe(Seen.Activities[ActionOf(M).Activity]),
                       M.Starts             ? ""
                       : ActionOf(M).Failed ? " and that fails"
                                            : " and that returns");
  J.Cause = causeOf(
      {R.Outcome, Seen.nameOf(Operation) + " " + What, R.Expected, R.Where});
  return J;
}

SpanJudge::Result SpanJudge::judge(const Executions::Tree &Trace) {
  Result Found{{}, Trace.HasOrphans};
  auto Note = [&](uint32_t Cause, uint64_t Span) {
    if (llvm::none_of(Found.Findings,
                      [&](const Finding &F) { return F.Cause == Cause; }))
      Found.Findings.push_back({Cause, Span});
  };
  size_t Count = Trace.End - Trace.Begin;
  Passed.assign(Count, NoIndex);
  Hashes.assign(Count, 0);
  IsBelow.clear();
  IsBelow.resize(Count);
  // Callees come first here, so that a hash can take in those under it.
  SmallVector<uint64_t, 32> Below;
  for (size_t I = Count; I--;) {
    const Execution &E = Seen.All[Trace.Begin + I];
    if (E.Operation == NoIndex || Seen.Operations[E.Operation].IsIgnored)
      continue;
    if (!HandlerOf[E.Operation]) {
      Note(Unserved[E.Operation], E.Span);
      continue;
    }
    bool IsKnown = true;
    for (const Executions::Action &A : Seen.actionsOf(E))
      if (Unused[A.Activity] != NoIndex) {
        Note(Unused[A.Activity], A.Span);
        IsKnown = false;
      }
    if (!IsKnown)
      continue;
    uint32_t Number =
        Distinct.numberOf(E, E.Operation, HandlerOf[E.Operation]->isPatchy());
    const RunShape &S = Distinct[Number];
    if (Number == Rulings.size())
      Rulings.push_back(judgeShape(S, E.Operation));
    const Judged &J = Rulings[Number];
    Found.IsIncomplete |= S.HasGaps;
    if (J.Cause != NoIndex) {
      const HandlerCopy::Ruling::Move &M = J.Ruling.Order.back();
      Note(J.Cause, M.Burst == NoIndex
                        ? E.Span
                        : Distinct.actionsOf(M.Burst)[M.Use]->Span);
    }
    if (!Coverage || J.Cause != NoIndex || S.HasGaps)
      continue;
    Below.assign(1, Passed[I] = Number);
    for (size_t Burst = 0; Burst < S.Bursts.size(); ++Burst)
      for (const Executions::Action *A : Distinct.actionsOf(Burst)) {
        Below.push_back(A->NumServed);
        for (uint32_t Served = A->FirstServed;
             Served < A->FirstServed + A->NumServed; ++Served) {
          Below.push_back(Hashes[Served - Trace.Begin]);
          IsBelow.set(Served - Trace.Begin);
        }
      }
    Hashes[I] =
        llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(Below.data()),
                           Below.size_in_bytes()}) >>
        1;
  }
  for (size_t I = 0; I < Count; ++I)
    if (Passed[I] != NoIndex && !IsBelow[I] && Covered.insert(Hashes[I]).second)
      cover(I, Trace.Begin);
  std::reverse(Found.Findings.begin(), Found.Findings.end());
  return Found;
}

/// Shows coverage one run of the model: each callee acts as soon as it is
/// asked.
void SpanJudge::cover(uint32_t Root, uint32_t Base) {
  /// An event, or with NoIndex for that, the execution Served.
  struct Task {
    LabelId Event;
    uint32_t Connector, Served = 0;
  };
  TraceCoverage::Position At;
  std::vector<Task> Stack{{NoIndex, NoIndex, Root}}, Own;
  while (!Stack.empty()) {
    Task Next = Stack.back();
    Stack.pop_back();
    if (Next.Event != NoIndex) {
      Coverage->stepThrough(At, Next.Event, Next.Connector);
      continue;
    }
    if (Passed[Next.Served] == NoIndex)
      continue;
    const Execution &E = Seen.All[Base + Next.Served];
    const RunShape &S = Distinct[Distinct.numberOf(E, E.Operation)];
    Own.assign(1, {HandlerOf[E.Operation]->entry().Call, Next.Connector});
    for (const HandlerCopy::Ruling::Move &M :
         ArrayRef(Rulings[Passed[Next.Served]].Ruling.Order).drop_back()) {
      if (M.Burst == NoIndex) {
        Own.push_back({M.Event, Next.Connector});
        continue;
      }
      const PortTie &P = Ports[S.Bursts[M.Burst].Port];
      const Executions::Action &A = *Distinct.actionsOf(M.Burst)[M.Use];
      Own.push_back({M.Event, P.Connector});
      for (uint32_t Served = 0; M.Starts && Served < A.NumServed; ++Served)
        Own.push_back({NoIndex, P.Connector, A.FirstServed + Served - Base});
      // An answer shows that a callee without spans was asked, and gave it.
      if (LabelId Reply = A.Failed ? P.FarErr : P.FarOk;
          M.Starts && !A.NumServed && P.FarCall != NoIndex && Reply != NoIndex)
        Own.insert(Own.end(), {{P.FarCall, P.Connector}, {Reply, P.Connector}});
    }
    Stack.insert(Stack.end(), Own.rbegin(), Own.rend());
  }
}
