// Bisimulation on both versions side by side, and then a matching of the states
// that differ. A witness is a search of the two subset constructions in step.

#include "Engine/Difference.h"

#include "Engine/Minimize.h"
#include "Engine/Search.h"
#include "Matching.h"
#include "wright/Support/Numbering.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

void Difference::addVersion(const Automaton &Version, bool WithMarks) {
  static constexpr StringLiteral Flows[] = {"", "?", "!"};
  StateId Offset = Both.numStates();
  std::vector<LabelId> Plain(Version.Labels.size(), NoIndex);
  for (StateId S = 0; S < Version.numStates(); ++S) {
    for (const Arc &A : Version.arcs(S)) {
      ArcInfo Info = Version.info(Version.indexOf(A));
      if (!WithMarks)
        Info = {Info.Where, Info.Guard, Info.Action};
      bool IsPlain = !Info.Guard && !Info.Action && !Info.Marked &&
                     Info.Flow == Direction::None;
      LabelId Label = IsPlain ? Plain[A.Label] : NoIndex;
      if (Label == NoIndex)
        Label = Both.Labels.intern(fmt::format(
            "{}{}{}", Info.Marked ? "_" : "",
            Version.keyOfArc(Version.indexOf(A)), Flows[size_t(Info.Flow)]));
      if (IsPlain)
        Plain[A.Label] = Label;
      if (Label == EventOf.size())
        EventOf.push_back(Version.Labels[A.Label]);
      Both.Arcs.push_back({Label, A.Target + Offset});
    }
    Both.endState();
    if (!Old.StateInfos.empty() || !New.StateInfos.empty())
      Both.StateInfos.push_back({.Final = Version.isFinal(S)});
  }
}

/// From the initial states on, compares each state with its partner. An arc is
/// answered by one with its label and a target that is equivalent or the
/// partner.
static std::vector<std::pair<StateId, uint32_t>>
findUnanswered(const Automaton &Both, StateId FirstNew, StateId Initial,
               ArrayRef<uint32_t> Class, ArrayRef<StateId> Partner) {
  std::vector<uint8_t> Versions(Both.numStates());
  for (StateId S = 0; S < Both.numStates(); ++S)
    Versions[Class[S]] |= S < FirstNew ? 1 : 2;
  std::vector<std::pair<StateId, uint32_t>> Found;
  std::vector<StateId> Queue;
  llvm::BitVector Seen(Both.numStates());
  auto Visit = [&](StateId Target) {
    if (Seen[Target] ||
        (Partner[Target] == NoIndex && Versions[Class[Target]] == 3))
      return;
    for (StateId S : {std::min(Target, Partner[Target]),
                      std::max(Target, Partner[Target])}) {
      if (S != NoIndex) {
        Seen.set(S);
        Queue.push_back(S);
      }
    }
  };
  Visit(Initial);
  llvm::DenseSet<std::pair<LabelId, uint32_t>> ByClass, ByState;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t I = 0; I < Queue.size(); ++I) {
    StateId S = Queue[I], Other = Partner[S];
    ByClass.clear();
    ByState.clear();
    for (const Arc &A : Other == NoIndex ? ArrayRef<Arc>() : Both.arcs(Other)) {
      ByClass.insert({A.Label, Class[A.Target]});
      ByState.insert({A.Label, A.Target});
    }
    if (Both.isFinal(S) && (Other == NoIndex || !Both.isFinal(Other)))
      Found.emplace_back(S, NoIndex);
    for (const Arc &A : Both.arcs(S)) {
      if (ByClass.contains({A.Label, Class[A.Target]}))
        continue;
      if (!ByState.contains({A.Label, Partner[A.Target]}))
        Found.emplace_back(S, Both.indexOf(A));
      Visit(A.Target);
    }
  }
  return Found;
}

Difference::Difference(const Automaton &Old, const Automaton &New,
                       bool WithMarks)
    : Old(Old), New(New) {
  addVersion(Old, WithMarks);
  addVersion(New, WithMarks);
  StateId FirstNew = Old.numStates(), NewInitial = FirstNew + New.Initial;
  Both.Initial = Old.Initial;
  std::vector<uint32_t> Class =
      findEquivalentStates(Both, Equivalence::DivergentBranching);
  if (Class[Old.Initial] == Class[NewInitial])
    return;
  Partner = matchStates(Both, FirstNew, Old.Initial, NewInitial, Class,
                        [&](StateId A, StateId B) {
                          if (Old.StateInfos.empty() || New.StateInfos.empty())
                            return A == B - FirstNew;
                          return !Old.StateInfos[A].Name.empty() &&
                                 Old.StateInfos[A].Name ==
                                     New.StateInfos[B - FirstNew].Name;
                        });
  for (auto [S, Index] :
       findUnanswered(Both, FirstNew, Old.Initial, Class, Partner)) {
    if (S < FirstNew)
      Changes.push_back({false, S, Index});
    else
      Changes.push_back(
          {true, S - FirstNew,
           Index == NoIndex ? Index : uint32_t(Index - Old.numArcs())});
  }
  // A state that needed no pairing stands for any new one that behaves alike.
  std::vector<StateId> NewOfClass(Both.numStates(), NoIndex);
  for (StateId S = Both.numStates(); S-- > FirstNew;)
    NewOfClass[Class[S]] = S;
  for (StateId S = 0; S < FirstNew; ++S)
    if (Partner[S] == NoIndex)
      Partner[S] = NewOfClass[Class[S]];
}

Difference::~Difference() = default;

Difference::Witness Difference::witness(const Change &C) {
  constexpr uint64_t MaxPairs = 100'000;
  if (!Sets)
    Sets = std::make_unique<OfferedSubsets>(Both);
  StateId FirstNew = Old.numStates(), Offset = C.IsAdded ? FirstNew : 0;
  const Automaton &Own = C.IsAdded ? New : Old;

  ExplicitSpace Space(Both);
  Budget Unlimited(UINT64_MAX, "", "");
  auto IsSource = [&](StateId S, std::vector<Step> &Out) {
    Space.successors(S, Out);
    return S == C.From + Offset;
  };
  std::vector<LabelId> Way;
  for (const Step &Taken :
       findShortest(Own.Initial + Offset, IsSource, Unlimited)
           .value_or(Run())
           .Steps)
    Way.push_back(Taken.Label);
  if (C.Arc != NoIndex)
    Way.push_back(Both.Arcs[C.Arc + (C.IsAdded ? Old.numArcs() : 0)].Label);
  llvm::erase(Way, Tau);

  // A state of this search is a pair of nodes, and how much of the way is left.
  Numbering<std::tuple<uint32_t, uint32_t, uint32_t>> Pairs;
  Pairs.intern({0, Sets->nodeOf(FirstNew + New.Initial), 0});
  Witness Result;
  LabelId Last = Tau;
  bool IsRefused = false;
  auto Differs = [&](StateId Index, std::vector<Step> &Out) {
    auto [Before, After, Done] = Pairs[Index];
    Offers Was = Sets->offers(Before), Is = Sets->offers(After);
    bool IsOnWay = Done < Way.size();
    if (IsOnWay &&
        !llvm::binary_search((C.IsAdded ? Was : Is).Possible, Way[Done])) {
      Last = Way[Done];
      Result.Outcome = fmt::format("only the {} version can do this",
                                   C.IsAdded ? "new" : "old");
      IsRefused = true;
      return true;
    }
    if (Done + 1 >= Way.size() && Was != Is) {
      Result.Outcome = "then " + describeDifference(Was, Is, [&](uint32_t L) {
                         return Both.Labels[L];
                       });
      return true;
    }
    Out.clear();
    for (LabelId Label :
         IsOnWay ? ArrayRef(Way[Done]) : ArrayRef(Was.Possible)) {
      Out.push_back({Label,
                     Pairs.intern({Sets->after(Before, Label),
                                   Sets->after(After, Label), Done + IsOnWay}),
                     0});
    }
    return false;
  };
  Budget Limit(MaxPairs + Way.size(), "", "");
  if (std::optional<Run> Found = findShortest(0, Differs, Limit)) {
    Way.clear();
    for (const Step &Taken : Found->Steps)
      Way.push_back(Taken.Label);
    Way.push_back(Last);
  } else {
    Result.Outcome =
        Limit.exhausted()
            ? "this takes the change; the search for a trace that tells the "
              "versions apart reached its limit"
            : "this takes the change, which alters only when a choice is made";
  }
  for (LabelId Label : Way)
    if (LabelId Event = Own.Labels.find(EventOf[Label]); Event != Tau)
      Result.Events.push_back(Event);

  // What the other version lacks may be just a guard, an action or a mark.
  ExplicitSpace Other(C.IsAdded ? Old : New);
  Ways Walk(Other);
  Walk.start(Other.initial());
  if (IsRefused && llvm::all_of(Result.Events, [&](LabelId Event) {
        Walk.settle();
        return Walk.take(Other.labels().find(Own.Labels[Event]));
      }))
    Result.Outcome = fmt::format(
        "both versions can do these events, but only the {} one with '{}'",
        C.IsAdded ? "new" : "old", Both.Labels[Last]);
  return Result;
}
