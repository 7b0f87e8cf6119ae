#include "Terms.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::projection;
using ItemKind = Scenario::ItemKind;
using Operator = Scenario::Operator;

Terms::Terms(const BoundScenario &Bound, Budget &Work, bool IsLoose)
    : Bound(Bound), Work(Work), IsLoose(IsLoose) {
  make(Kind::Done, {});
  make(Kind::Never, {});
  for (const Prohibition &Neg : Bound.Prohibitions)
    if (Neg.Marker != NoIndex)
      Markers[Neg.Begin] = Neg.Marker;
  Cursor At{{}, 0};
  for (const Scenario *Part : Bound.Parts) {
    At.Items = Part->Items;
    auto [Whole, Broken] = compileOperand(At);
    Start = Parts.emplace_back(alt({Whole, Broken}));
  }
}

TermId Terms::make(Kind What, ArrayRef<uint32_t> Operands) {
  SmallVector<uint32_t, 8> Words{static_cast<uint32_t>(What)};
  llvm::append_range(Words, Operands);
  if (auto Known = Numbers.find(Words); Known != Numbers.end())
    return Known->second;
  Work.spend(4 + Words.size() / 8);
  Term New{ArrayRef(Words).copy(Memory)};
  ArrayRef<TermId> Inner = What == Kind::Send   ? ArrayRef<TermId>()
                           : What == Kind::Loop ? Operands.take_front()
                                                : Operands;
  size_t Ending = 0;
  for (TermId T : Inner) {
    Ending += All[T].MayEnd;
    New.HoldsLock |= All[T].HoldsLock;
    New.Depth = std::max(New.Depth, All[T].Depth);
    New.Length = What == Kind::Alt
                     ? std::max(New.Length, All[T].Length)
                     : llvm::SaturatingAdd(New.Length, All[T].Length);
  }
  New.Length += What == Kind::Send;
  if (What == Kind::Loop)
    New.MayEnd = Operands[1] == 0;
  else if (What == Kind::Alt)
    New.MayEnd = Ending != 0;
  else if (What != Kind::Never && What != Kind::Send && What != Kind::Locked)
    New.MayEnd = Ending == Inner.size();
  New.HoldsLock |= What == Kind::Locked;
  New.Depth += What >= Kind::Par;
  All.push_back(New);
  return Numbers[New.Words] = All.size() - 1;
}

TermId Terms::seq(TermId First, TermId Second) {
  if (First == Never || Second == Never)
    return Never;
  if (First == Done || Second == Done)
    return First == Done ? Second : First;
  return make(Kind::Seq, {First, Second});
}

TermId Terms::alt(SmallVector<TermId> Options) {
  llvm::erase(Options, Never);
  if (Options.size() <= 1)
    return Options.empty() ? Never : Options.front();
  if (llvm::all_equal(Options))
    return Options.front();
  return make(Kind::Alt, Options);
}

TermId Terms::loop(TermId Body, uint32_t Min, uint32_t Max) {
  if (Body == Never && Min != 0)
    return Never;
  if (Max == 0 || Body == Done || Body == Never)
    return Done;
  return make(Kind::Loop, {Body, All[Body].MayEnd ? 0 : Min, Max});
}

TermId Terms::par(SmallVector<TermId> Operands) {
  if (llvm::is_contained(Operands, Never))
    return Never;
  llvm::erase(Operands, Done);
  if (Operands.size() <= 1)
    return Operands.empty() ? Done : Operands.front();
  llvm::sort(Operands);
  return make(Kind::Par, Operands);
}

TermId Terms::anyOrder(ArrayRef<TermId> Operands) {
  llvm::SetVector<TermId> Within(Operands.begin(), Operands.end());
  SmallVector<TermId> Sends;
  for (size_t I = 0; I < Within.size(); ++I) {
    const Term &T = All[Within[I]];
    if (T.kind() == Kind::Send)
      Sends.push_back(Within[I]);
    else
      for (TermId Inner :
           T.kind() == Kind::Loop ? T.operands().take_front() : T.operands())
        Within.insert(Inner);
  }
  return loop(alt(std::move(Sends)), 0, Scenario::Unbounded);
}

static uint32_t oneLess(uint32_t Bound) {
  return Bound == 0 || Bound == Scenario::Unbounded ? Bound : Bound - 1;
}

TermId Terms::compileMessage(Cursor &At, const Scenario::Item &Item) {
  uint32_t Number = At.Message++;
  const Message &M = Bound.Messages[Number];
  if (M.What == Message::Fate::Event && At.InPar) {
    uint32_t First = FirstInPar.try_emplace(M.Labels[0], Number).first->second;
    Number = Bound.Messages[First].Labels == M.Labels &&
                     Bound.Messages[First].Data == M.Data
                 ? First
                 : Number;
  }
  Alias.push_back(Number);
  if (M.What != Message::Fate::Event && M.What != Message::Fate::Unknown)
    return Done;
  TermId Send = make(Kind::Send, Number);
  return Item.Repeats ? loop(Send, 1, Scenario::Unbounded) : Send;
}

/// Compiles up to the Next or End that closes the operand.
Terms::Runs Terms::compileOperand(Cursor &At) {
  // Each item, and whether it is a `break`.
  std::vector<std::pair<TermId, bool>> Steps;
  while (!At.Items.empty() && At.Items[0].What != ItemKind::Next &&
         At.Items[0].What != ItemKind::End) {
    const Scenario::Item &Item = At.Items.front();
    At.Items = At.Items.drop_front();
    if (Item.What == ItemKind::Message)
      Steps.emplace_back(compileMessage(At, Item), false);
    else if (Item.What == ItemKind::Ref)
      Steps.emplace_back(Parts[Bound.PartNamed.lookup(Item.Text)], false);
    else
      Steps.emplace_back(compileFragment(At, Item), Item.Op == Operator::Break);
  }
  Runs Result{Done, Never};
  for (auto [Step, Breaks] : llvm::reverse(Steps)) {
    Result.Whole = Breaks ? Result.Whole : seq(Step, Result.Whole);
    Result.Broken =
        Breaks ? alt({Step, Result.Broken}) : seq(Step, Result.Broken);
  }
  return Result;
}

TermId Terms::compileFragment(Cursor &At, const Scenario::Item &Begin) {
  bool WasInPar = At.InPar;
  if (Begin.Op == Operator::Par && !std::exchange(At.InPar, true))
    FirstInPar.clear();
  std::vector<Runs> Operands;
  for (const Scenario::Item *Head = &Begin; Head->What != ItemKind::End;
       At.Items = At.Items.drop_front()) {
    TermId Guard = compileGuard(Bound.Entries, *Head);
    auto [Whole, Broken] = compileOperand(At);
    Operands.push_back({seq(Guard, Whole), seq(Guard, Broken)});
    Head = &At.Items.front();
  }
  At.InPar = WasInPar;

  if (Begin.Op == Operator::Alt || Begin.Op == Operator::Par) {
    SmallVector<TermId> Each;
    for (auto [Whole, Broken] : Operands)
      Each.push_back(alt({Whole, Broken}));
    if (Begin.Op == Operator::Par)
      return IsLoose ? anyOrder(Each) : par(std::move(Each));
    if (Each.size() == 1 && !Begin.Text.empty())
      Each.push_back(compileGuard(Bound.Bypasses, Begin));
    return alt(std::move(Each));
  }
  Runs Body{Done, Never};
  for (auto [Whole, Broken] : llvm::reverse(Operands))
    Body = {seq(Whole, Body.Whole), alt({Broken, seq(Whole, Body.Broken)})};
  if (Begin.Op == Operator::Neg)
    return compileProbe(Begin, alt({Body.Whole, Body.Broken}));
  if (Begin.Op == Operator::Loop && !Begin.Max)
    return Done;
  if (Begin.Op == Operator::Loop)
    return alt({loop(Body.Whole, Begin.Min, Begin.Max),
                seq(loop(Body.Whole, 0, oneLess(Begin.Max)), Body.Broken)});
  TermId Once = alt({Body.Whole, Body.Broken});
  if (Begin.Op == Operator::Opt)
    return alt({Once, compileGuard(Bound.Bypasses, Begin)});
  return Begin.Op == Operator::Critical && Once != Done
             ? make(Kind::Critical, Once)
             : Once;
}

TermId Terms::compileGuard(
    const llvm::DenseMap<const Scenario::Item *, uint32_t> &Guards,
    const Scenario::Item &Head) {
  auto Found = Guards.find(&Head);
  return Found == Guards.end() ? Done : make(Kind::Send, Found->second);
}

/// Nothing or, in a probe, a run of \p Body that is not empty and its marker.
TermId Terms::compileProbe(const Scenario::Item &Begin, TermId Body) {
  auto Marker = Markers.find(&Begin);
  if (Marker == Markers.end())
    return Done;
  SmallVector<TermId> Begun;
  for (Move &M : moves(Body))
    Begun.push_back(seq(make(Kind::Send, M.Message), follow(M)));
  return alt({Done, seq(alt(Begun), make(Kind::Send, Marker->second))});
}

void Terms::addParMoves(TermId Par, TermId Rest, std::vector<Move> &Out) {
  ArrayRef<TermId> Operands = All[Par].operands();
  for (auto [I, Operand] : llvm::enumerate(Operands)) {
    if ((I != 0 && Operand == Operands[I - 1]) ||
        (All[Par].HoldsLock && !All[Operand].HoldsLock))
      continue;
    for (auto [Inner, M] : llvm::enumerate(moves(Operand)))
      Out.push_back({M.Label, M.Message, Rest, Par, static_cast<uint32_t>(I),
                     static_cast<uint32_t>(Inner)});
  }
}

void Terms::addCriticalMoves(TermId Body, TermId Rest, std::vector<Move> &Out) {
  for (Move &M : moves(Body)) {
    TermId Left = follow(M);
    if (Left != Done)
      Out.push_back({M.Label, M.Message, seq(make(Kind::Locked, Left), Rest)});
    if (All[Left].MayEnd)
      Out.push_back({M.Label, M.Message, Rest});
  }
}

/// The moves of \p T, each followed by \p Then.
MutableArrayRef<Terms::Move> Terms::findMoves(TermId T, TermId Then) {
  std::vector<Move> Found;
  // Terms that may come first, each with what follows it.
  SmallVector<std::pair<TermId, TermId>> Pending{{T, Then}};
  llvm::SmallDenseSet<std::pair<TermId, TermId>, 8> Seen;
  while (!Pending.empty() && Work.spend()) {
    auto [First, Rest] = Pending.pop_back_val();
    if (!Seen.insert({First, Rest}).second)
      continue;
    ArrayRef<uint32_t> Of = All[First].operands();
    switch (All[First].kind()) {
    case Kind::Send:
      for (LabelId Label : Bound.Messages[Of[0]].Labels)
        Found.push_back({Label, Of[0], Rest});
      if (Bound.Messages[Of[0]].Labels.empty())
        Found.push_back({NoIndex, Of[0], Rest});
      break;
    case Kind::Seq:
      if (All[Of[0]].MayEnd)
        Pending.emplace_back(Of[1], Rest);
      Pending.emplace_back(Of[0], seq(Of[1], Rest));
      break;
    case Kind::Alt:
      for (TermId Option : llvm::reverse(Of))
        Pending.emplace_back(Option, Rest);
      break;
    case Kind::Loop:
      Rounds += Of[1] > 1 || Of[2] != Scenario::Unbounded;
      Pending.emplace_back(
          Of[0], seq(loop(Of[0], oneLess(Of[1]), oneLess(Of[2])), Rest));
      break;
    case Kind::Par:
      addParMoves(First, Rest, Found);
      break;
    case Kind::Critical:
    case Kind::Locked:
      addCriticalMoves(Of[0], Rest, Found);
      break;
    default:
      break;
    }
  }
  Work.spend(Found.size());
  llvm::stable_sort(Found, [](auto &A, auto &B) { return A.Label < B.Label; });
  return ArrayRef(Found).copy(Memory);
}

MutableArrayRef<Terms::Move> Terms::moves(TermId T) {
  if (!All[T].Moves) {
    MutableArrayRef<Move> Found = findMoves(T, Done);
    All[T].Moves = Found;
  }
  return *All[T].Moves;
}

MutableArrayRef<Terms::Move> Terms::firstMoves(TermId T, TermId &Skipped) {
  if (!All[T].FirstMoves) {
    TermId First = T, Rest = Done;
    while (All[First].kind() == Kind::Seq) {
      ArrayRef<TermId> Of = All[First].operands();
      Rest = seq(Of[1], Rest);
      First = Of[0];
    }
    MutableArrayRef<Move> Found = findMoves(First, Rest);
    All[T].FirstMoves = Found;
    All[T].Skipped = All[First].MayEnd && Rest != Done ? Rest : NoIndex;
  }
  Skipped = All[T].Skipped;
  return *All[T].FirstMoves;
}

TermId Terms::follow(Move &M) {
  if (M.Par != NoIndex) {
    SmallVector<TermId> Operands(All[M.Par].operands());
    Work.spend(2 + Operands.size() / 4);
    Operands[M.Operand] = follow(moves(Operands[M.Operand])[M.Inner]);
    M = {M.Label, M.Message, seq(par(std::move(Operands)), M.Rest)};
  }
  return M.Rest;
}
