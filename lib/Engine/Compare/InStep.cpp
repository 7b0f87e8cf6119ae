// What a network offers is a function of what its parts do. So if all parts are
// alike the versions are, and a step need only look at its own parties. Where
// some differ, their neighbours often mask that; failing this the whole is
// compared, and if that is too large the difference stands. The answer errs
// only towards "differs".

#include "Engine/InStep.h"

using namespace wright;

InStep::InStep(Version &Old, Version &New, Vocabulary &Words)
    : Versions{&Old, &New}, Words(Words) {
  for (size_t I = isReplay(); I < 2; ++I) {
    Start.At[I].resize(Versions[I]->numParts());
    for (uint32_t Part = 0; Part < Start.At[I].size(); ++Part)
      Versions[I]->wake(Part, Start.Due[I]);
    sortUnique(Start.Due[I]);
  }
  for (uint32_t Name = 0; Name < Words.Parts.size(); ++Name)
    compareAlone(Start, Name);
}

void InStep::compareAlone(Thread &T, uint32_t Name) {
  if (T.At[0].empty() || T.At[1].empty())
    return;
  auto OffersIn = [&](size_t I) {
    uint32_t Part = Versions[I]->partNamed(Name);
    return Part == NoIndex ? NoIndex
                           : Versions[I]->localOffers(Part, T.At[I][Part]);
  };
  auto *Place = llvm::lower_bound(T.Unlike, Name);
  bool WasUnlike = Place != T.Unlike.end() && *Place == Name,
       IsUnlike = !Versions[0]->offersPlainlyAs(T.At[0][0], *Versions[1],
                                                T.At[1][0]) &&
                  OffersIn(0) != OffersIn(1);
  if (IsUnlike && !WasUnlike)
    T.Unlike.insert(Place, Name);
  else if (WasUnlike && !IsUnlike)
    T.Unlike.erase(Place);
}

std::string InStep::compareRegion(const Thread &T, ArrayRef<uint32_t> Names,
                                  bool IsWhole) {
  Version &New = *Versions[1];
  bool OthersCanTick = true;
  for (uint32_t Part = 0; !IsWhole && OthersCanTick && Part < New.numParts();
       ++Part)
    OthersCanTick = llvm::binary_search(Names, New.nameOf(Part)) ||
                    New.canTick(Part, T.At[1][Part]);
  std::vector<uint32_t> Key{OthersCanTick};
  for (uint32_t Name : Names) {
    Key.push_back(Name);
    for (size_t I : {0, 1})
      if (uint32_t Part = Versions[I]->partNamed(Name); Part != NoIndex)
        Key.push_back(T.At[I][Part]);
  }
  auto [Entry, IsNew] =
      Compared.try_emplace(StringRef(reinterpret_cast<const char *>(Key.data()),
                                     Key.size() * sizeof(uint32_t)));
  if (IsNew) {
    std::optional<Offers> Was =
        Versions[0]->jointOffers(T.At[0], Names, OthersCanTick);
    std::optional<Offers> Is = New.jointOffers(T.At[1], Names, OthersCanTick);
    if (!Was || !Is)
      Entry->second = "?";
    else if (*Was != *Is)
      Entry->second = describeDifference(*Was, *Is, [&](uint32_t Element) {
        return Words.Keys[Element].split('\0').first;
      });
  }
  return Entry->second;
}

std::string InStep::compareTogether(const Thread &T) {
  if (T.Unlike.empty())
    return "";
  auto Names = T.Unlike;
  for (uint32_t Name : T.Unlike)
    for (Version *V : Versions)
      if (uint32_t Part = V->partNamed(Name); Part != NoIndex)
        V->addNeighbours(Part, Names);
  sortUnique(Names);
  bool IsWhole = Names.size() == Words.Parts.size();
  std::string Near = compareRegion(T, Names, IsWhole);
  if (!Near.empty() && Near != "?" && !IsWhole) {
    std::string Whole =
        compareRegion(T, llvm::to_vector(llvm::seq(Words.Parts.size())), true);
    if (Whole != "?")
      return Whole;
  }
  if (Near != "?")
    return Near;
  return fmt::format(
      "'{}' offers something else, and has too many neighbours to tell "
      "whether that shows",
      Words.Parts[T.Unlike.front()]);
}

void InStep::take(Thread &T, uint32_t OldMove, uint32_t NewMove,
                  bool KeepRuns) {
  for (size_t I = isReplay(); I < 2; ++I) {
    Versions[I]->take(T.At[I], I ? NewMove : OldMove);
    for (Network::Party P : Versions[I]->move(I ? NewMove : OldMove).Parties)
      Versions[I]->wake(P.Part, T.Due[I]);
  }
  if (KeepRuns)
    T.Run.push_back(NewMove);
  if (KeepRuns && Versions[1]->move(NewMove).Event != NoIndex)
    T.Choices = llvm::hash_combine(T.Choices, NewMove);
  if (isReplay())
    return;
  uint32_t Names[2] = {NoIndex, NoIndex};
  for (size_t I : {0, 1})
    for (Network::Party P : Versions[I]->move(I ? NewMove : OldMove).Parties)
      // The two moves mostly have the same two parties.
      if (uint32_t Name = Versions[I]->nameOf(P.Part);
          !llvm::is_contained(Names, Name)) {
        compareAlone(T, Name);
        Names[1] = std::exchange(Names[0], Name);
      }
}

/// Appends what becomes of \p T with each way to do \p Event, or says how those
/// differ. For an event, \p T is used up. Automatic moves that are bound to
/// happen, it takes itself.
std::string InStep::advance(Thread &T, uint32_t Event, bool KeepRuns,
                            std::vector<Thread> &Into) {
  SmallVector<uint32_t, 2> Ways[2];
  for (size_t I = isReplay(); I < 2; ++I) {
    if (Event == NoIndex)
      Versions[I]->findAutomatic(T.At[I], T.Due[I], Ways[I]);
    else
      Versions[I]->findEnabled(T.At[I], Event, Ways[I]);
    if (Ways[I].size() > 1)
      llvm::sort(Ways[I], [&](uint32_t A, uint32_t B) {
        return Versions[I]->move(A).Variant < Versions[I]->move(B).Variant;
      });
  }
  if (isReplay())
    Ways[0] = Ways[1];
  for (size_t I = 0; I < std::max(Ways[0].size(), Ways[1].size()); ++I) {
    const Version::Move *Was =
        I < Ways[0].size() ? &Versions[0]->move(Ways[0][I]) : nullptr;
    const Version::Move *Is =
        I < Ways[1].size() ? &Versions[1]->move(Ways[1][I]) : nullptr;
    // An event's one way may have other parties, as when a connector is
    // renamed.
    if (Was && Is &&
        (Was->Variant == Is->Variant ||
         (Ways[0].size() + Ways[1].size() == 2 && Was->Variant == Was->Key &&
          Is->Variant == Is->Key)))
      continue;
    auto Show = [&](const Version::Move &M) {
      return Words.Keys[M.Variant].split('\0').first;
    };
    if (Was && Is && Was->Key == Is->Key)
      return fmt::format("'{}' became '{}'", Show(*Was), Show(*Is));
    return fmt::format("the ways to do '{}' differ", Show(Is ? *Is : *Was));
  }
  if (Ways[0].empty())
    return "";
  // Each that may or may not have happened yet would double the threads.
  for (size_t I = 0; Event == NoIndex && T.Hasty && I < Ways[0].size(); ++I) {
    if (Versions[1]->isBound(T.At[1], Ways[1][I]) &&
        (isReplay() || Versions[0]->isBound(T.At[0], Ways[0][I]))) {
      --T.Hasty;
      take(T, Ways[0][I], Ways[1][I], KeepRuns);
      std::string Reason = compareTogether(T);
      return Reason.empty() ? advance(T, Event, KeepRuns, Into) : Reason;
    }
  }
  for (size_t I = 0; I + 1 < Ways[0].size(); ++I)
    take(Into.emplace_back(T), Ways[0][I], Ways[1][I], KeepRuns);
  take(Event == NoIndex ? Into.emplace_back(T)
                        : Into.emplace_back(std::move(T)),
       Ways[0].back(), Ways[1].back(), KeepRuns);
  return "";
}

InStep::Outcome InStep::follow(ArrayRef<uint32_t> Events, bool KeepRuns) {
  // Runs that end alike may still cover different things, so a few are kept.
  constexpr size_t MaxThreads = 1024, FewThreads = 16;
  Threads.assign(1, Start);
  Next.clear();
  auto Adopt = [&] {
    for (Thread &T : Next)
      if (Threads.size() <= MaxThreads &&
          llvm::none_of(Threads, [&](const Thread &Other) {
            return (Other.Choices == T.Choices ||
                    Threads.size() >= FewThreads) &&
                   Other.At[0] == T.At[0] && Other.At[1] == T.At[1];
          }))
        Threads.push_back(std::move(T));
    Next.clear();
  };

  for (size_t Done = 0;; ++Done) {
    // Forks and joins might go round for ever.
    constexpr unsigned MostInARow = 256;
    for (Thread &T : Threads)
      T.Hasty = MostInARow;
    for (size_t I = 0; I < Threads.size(); ++I) {
      std::string Reason = compareTogether(Threads[I]);
      if (Reason.empty())
        Reason = advance(Threads[I], NoIndex, KeepRuns, Next);
      if (Threads.size() > MaxThreads)
        Reason = "there are too many ways to have got here to compare them all";
      if (!Reason.empty())
        return {Outcome::Differs, Done, std::move(Reason)};
      Adopt();
    }
    if (Done == Events.size())
      break;
    for (Thread &T : Threads)
      if (std::string Reason = advance(T, Events[Done], KeepRuns, Next);
          !Reason.empty())
        return {Outcome::Differs, Done, std::move(Reason)};
    Threads.clear();
    Adopt();
    if (Threads.empty())
      return {Outcome::Stuck, Done};
  }
  Outcome Result{Outcome::Same, Events.size()};
  if (KeepRuns)
    for (Thread &T : Threads)
      Result.Runs.push_back(std::move(T.Run));
  return Result;
}
