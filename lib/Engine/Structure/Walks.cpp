// Random walks, each with habits of its own.
//
// Few faults lie where chance leads: a queue fills only while its reader is
// slow, and a saga reaches its last step only if none fails. So most walks shun
// a random share of the events and choices in the text, and take those only
// when nothing else can happen. A walk keeps the set of possible steps up to
// date, so a step costs what its parties offer, and it stores no states.

#include "Engine/Explore/Stepper.h"
#include "Engine/Guesses.h"

#include <map>
#include <random>

using namespace wright;

namespace {
class Walker {
public:
  Walker(NetworkSpace &Space, const FlatNetwork &Flat);

  /// Takes up to \p Length steps, and then as many in which parts end if they
  /// can. The same \p Seed and \p Work give the same walk. \p Taken gets the
  /// steps.
  StateId walk(uint32_t Seed, size_t Length, Budget &Work,
               std::vector<Step> *Taken = nullptr);

private:
  ArrayRef<Arc> arcsOf(uint32_t Part) const {
    return Net.Parts[Part].Table->arcs(At[Part]);
  }
  uint32_t flatArc(uint32_t Part, const Arc &A) const {
    return Flat.FirstArc[Part] + Net.Parts[Part].Table->indexOf(A);
  }
  bool shuns(uint32_t Part, uint32_t Arc) const;
  void setOffers(uint32_t Part, bool AreMade);
  void setPossible(uint32_t Cause, bool IsPossible);
  void move(Network::Party P);
  StateId here() { return Space.unpack(Packed); }

  NetworkSpace &Space;
  const FlatNetwork &Flat;
  const Network &Net;
  Stepper Rules;
  /// By flat arc: a number that it shares with the arcs of the same text, and
  /// whether its part can only end after it.
  std::vector<uint32_t> Habit;
  llvm::BitVector GivesUp;

  std::minstd_rand Random;
  uint64_t Salt = 0;
  /// How many of sixteen habits are shunned, and whether each part has its own.
  unsigned Shunned = 0;
  bool IsPersonal = false;
  /// Most walks keep parts from choosing to end, until their second half.
  bool MayGiveUp = false, WindsDown = false;

  std::vector<StateId> At;
  std::vector<uint64_t> Packed;
  std::vector<uint8_t> IsOffered;
  /// By Cause: how many parties refuse it, whether it is shunned, and its place
  /// in one of the two lists of those that are possible.
  std::vector<uint32_t> Refusals, Place;
  std::vector<uint8_t> IsShunned;
  std::vector<uint32_t> Possible[2];
};
} // namespace

Walker::Walker(NetworkSpace &Space, const FlatNetwork &Flat)
    : Space(Space), Flat(Flat), Net(Flat.Net), Rules(Net),
      Place(Space.tauCause(Net.Parts.size())), IsShunned(Place.size()) {
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> Numbers;
  for (const Network::Part &P : Net.Parts) {
    const Automaton &Table = *P.Table;
    for (StateId S = 0; S < Table.numStates(); ++S) {
      for (auto [I, A] : llvm::enumerate(Table.arcs(S))) {
        Loc Where = Table.info(Table.indexOf(A)).Where;
        uint32_t Which = A.Label == Tau ? I : Where ? NoIndex : A.Label;
        Habit.push_back(
            Numbers
                .try_emplace({Where.File, Where.Offset, Which}, Numbers.size())
                .first->second);
        ArrayRef<Arc> After = Table.arcs(A.Target);
        GivesUp.push_back(After.size() == 1 && After[0].Label == Tick);
      }
    }
  }
}

bool Walker::shuns(uint32_t Part, uint32_t Arc) const {
  const uint64_t Key[] = {Salt + Habit[Arc], IsPersonal ? Part : 0};
  return hashState<2>(Key, 2) >> 60 < Shunned;
}

void Walker::setPossible(uint32_t Cause, bool IsPossible) {
  std::vector<uint32_t> &List = Possible[IsShunned[Cause]];
  if (IsPossible) {
    Place[Cause] = List.size();
    List.push_back(Cause);
  } else {
    Place[List[Place[Cause]] = List.back()] = Place[Cause];
    List.pop_back();
  }
}

void Walker::setOffers(uint32_t Part, bool AreMade) {
  for (Arc A : arcsOf(Part)) {
    const uint32_t Label = Flat.labelOf({Part, A.Label});
    if (A.Label == Tick || std::exchange(IsOffered[Label], AreMade) == AreMade)
      continue;
    if (A.Label == Tau)
      setPossible(Space.tauCause(Part), AreMade);
    for (uint32_t Sync : Flat.SyncsOf[Label])
      if (AreMade ? --Refusals[Sync] == 0 : Refusals[Sync]++ == 0)
        setPossible(Sync, AreMade);
  }
}

/// Takes one of the arcs with the party's label that this walk likes best.
void Walker::move(Network::Party P) {
  std::pair<unsigned, uint32_t> Best{0, 0};
  StateId Target = NoIndex;
  for (const Arc &A : arcsOf(P.Part)) {
    if (A.Label != P.Label)
      continue;
    const uint32_t Own = flatArc(P.Part, A);
    std::pair<unsigned, uint32_t> Liking{
        2 * (GivesUp[Own] == WindsDown || (MayGiveUp && !WindsDown)) +
            !shuns(P.Part, Own),
        Random()};
    if (Liking > Best)
      std::tie(Best, Target) = std::pair(Liking, A.Target);
  }
  setOffers(P.Part, false);
  At[P.Part] = Target;
  Rules.setLocalState(Packed.data(), P.Part, Target);
  setOffers(P.Part, true);
}

StateId Walker::walk(uint32_t Seed, size_t Length, Budget &Work,
                     std::vector<Step> *Taken) {
  constexpr unsigned Shares[] = {0, 4, 8, 2, 8, 4};
  Random.seed(Seed + 1);
  Salt = uint64_t(Seed) << 32;
  Shunned = Shares[Seed % std::size(Shares)];
  IsPersonal = Seed % 5 == 3;
  MayGiveUp = Seed % 7 < 2;

  IsOffered.assign(Flat.FirstLabel.back(), false);
  Refusals.clear();
  for (auto [I, S] : llvm::enumerate(Net.Syncs)) {
    Refusals.push_back(S.Parties.size());
    ArrayRef<uint32_t> Arcs;
    if (!S.Parties.empty())
      Arcs = Flat.ArcsOf[Flat.labelOf(S.Parties[0])];
    IsShunned[I] = !Arcs.empty() && shuns(S.Parties[0].Part, Arcs[0]);
  }
  Possible[0] = Possible[1] = {};
  At.clear();
  Packed.assign(Rules.initial(), Rules.initial() + Rules.width());
  for (auto [Part, P] : llvm::enumerate(Net.Parts)) {
    At.push_back(P.Table->Initial);
    setOffers(Part, true);
  }
  Work.spend(Place.size() / 4 + 1);

  for (size_t Count = 0; Count < 2 * Length && !Work.exhausted(); ++Count) {
    // Habits may keep a part busy for ever, so they end with the first half.
    WindsDown = Count >= Length;
    Shunned = WindsDown ? 0 : Shunned;
    const size_t Liked = Possible[0].size(), All = Liked + Possible[1].size();
    if (All == 0)
      break;
    const size_t Pick = Random() % (Liked && !WindsDown ? Liked : All);
    const uint32_t Cause =
        Pick < Liked ? Possible[0][Pick] : Possible[1][Pick - Liked];
    const bool IsSync = Cause < Flat.tick();
    const Network::Party Alone{Cause - Flat.tick(), Tau};
    for (Network::Party P : IsSync ? Flat.parties(Cause) : ArrayRef(Alone)) {
      move(P);
      Work.spend(1 + arcsOf(P.Part).size() / 4);
    }
    if (Taken)
      Taken->push_back(
          {IsSync ? Net.visibleLabel(Net.Syncs[Cause]) : Tau, here(), Cause});
  }
  return here();
}

/// Leaves out each stretch that returns to a state.
static std::vector<Step> withoutLoops(StateId Start, ArrayRef<Step> Steps) {
  llvm::DenseMap<StateId, size_t> LastLeft;
  for (auto [I, Taken] : llvm::enumerate(Steps))
    LastLeft[Taken.Target] = I + 1;
  std::vector<Step> Kept;
  for (size_t I = LastLeft.lookup(Start); I < Steps.size();
       I = LastLeft[Steps[I].Target])
    Kept.push_back(Steps[I]);
  return Kept;
}

/// By the squares of Luby's sequence: short walks come first, and keep coming.
static size_t lengthOfWalk(const FlatNetwork &Flat, uint32_t Seed) {
  uint32_t Place = Seed + 1;
  while (!llvm::isPowerOf2_32(Place + 1))
    Place -= llvm::bit_floor(Place) - 1;
  const size_t Factor = (Place + 1) / 2;
  return (8 + Flat.Net.Parts.size()) * Factor * Factor;
}

uint32_t wright::visitWalks(NetworkSpace &Space, const FlatNetwork &Flat,
                            uint32_t First, Budget &Work,
                            function_ref<void(ArrayRef<Step>)> Visit) {
  Walker Random(Space, Flat);
  for (; !Work.exhausted(); ++First) {
    std::vector<Step> Steps;
    Random.walk(First, lengthOfWalk(Flat, First), Work, &Steps);
    Visit(Steps);
  }
  return First;
}

std::optional<Run> wright::findByWalking(NetworkSpace &Space,
                                         const FlatNetwork &Flat,
                                         function_ref<bool(StateId)> IsGoal,
                                         Budget &Work) {
  Walker Random(Space, Flat);
  for (uint32_t Seed = 0; !Work.exhausted(); ++Seed) {
    const size_t Length = lengthOfWalk(Flat, Seed);
    Budget Again = Work;
    if (StateId End = Random.walk(Seed, Length, Work); IsGoal(End)) {
      std::vector<Step> Steps;
      Random.walk(Seed, Length, Again, &Steps);
      return Run{withoutLoops(Space.initial(), Steps), End};
    }
    Work.spend(Flat.Source.size() / 4);
  }
  return std::nullopt;
}
