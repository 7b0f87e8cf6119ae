// Bounds for the places that no invariant settles. They are guessed, and the
// engine looks for a run that exceeds a guess. If there is none, the guesses
// hold. If that run passes a marking and later one with more tokens, it can be
// repeated for ever (Karp and Miller), so the net is unbounded. Otherwise the
// guesses are raised; a long enough run of an unbounded net has such a pair.

#include "Nets.h"

#include "Engine/Search.h"
#include "wright/Engine/Explore.h"
#include "wright/Support/Machine.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

/// The place that grows if \p Steps, which lead from \p Before to \p After, can
/// be repeated for ever. NoIndex if they cannot.
static uint32_t findGrowth(const PetriNet &Net, ArrayRef<uint32_t> Before,
                           ArrayRef<uint32_t> After, ArrayRef<Step> Steps) {
  uint32_t Grows = NoIndex;
  for (uint32_t P = 0; P < Before.size(); ++P) {
    if (After[P] < Before[P] ||
        (After[P] > Before[P] && Net.Places[P].Capacity != NoIndex))
      return NoIndex;
    if (After[P] > Before[P])
      Grows = std::min(Grows, P);
  }
  if (Grows != NoIndex)
    for (const Step &Taken : Steps)
      for (const PetriNet::Effect &E : Net.Transitions[Taken.Cause].Effects)
        if (!E.isPlain() && After[E.Place] != Before[E.Place])
          return NoIndex;
  return Grows;
}

/// Reports that \p Net is unbounded, if the end of \p Found shows it.
static bool reportGrowth(const PetriNet &Net, const NetworkSpace &Space,
                         const Run &Found, Diagnostics &Diags) {
  // The count of the last marking is cut off at the guess.
  constexpr size_t Window = 1000, MaxNamed = 12;
  ArrayRef<Step> Steps = ArrayRef(Found.Steps).drop_back();
  size_t First = Steps.size() - std::min(Steps.size(), Window);
  std::vector<PetriNet::Marking> Markings;
  for (size_t I = First; I <= Steps.size(); ++I) {
    PetriNet::Marking &Tokens = Markings.emplace_back();
    for (uint32_t P = 0; P < Net.Places.size(); ++P)
      Tokens.push_back(
          Space.localState(I ? Steps[I - 1].Target : Space.initial(), P));
  }
  for (size_t Length = 1; Length < Markings.size(); ++Length) {
    for (size_t I = 0; I + Length < Markings.size(); ++I) {
      ArrayRef<Step> Loop = Steps.slice(First + I, Length);
      uint32_t Grows = findGrowth(Net, Markings[I], Markings[I + Length], Loop);
      if (Grows == NoIndex)
        continue;
      std::vector<StringRef> Names;
      for (const Step &Taken : Loop.take_front(MaxNamed))
        Names.push_back(Net.Transitions[Taken.Cause].Name);
      Diags
          .report(
              Severity::Limit, Net.Places[Grows].Where,
              fmt::format(
                  "'{}' is unbounded: place '{}' can hold any number of tokens",
                  Net.name(), Net.Places[Grows].Name))
          .note(Net.Transitions[Loop.front().Cause].Where,
                "it gains some each time that this repeats: {}{}",
                llvm::join(Names, " "), Length > MaxNamed ? " ..." : "");
      return true;
    }
  }
  return false;
}

std::optional<std::vector<uint32_t>> nets::findBounds(const PetriNet &Net,
                                                      Diagnostics &Diags) {
  // A table has a state for each count, so a loose bound is not worth having.
  constexpr uint32_t Loose = 10'000, FirstGuess = 3;
  std::vector<uint32_t> Bounds = proveBounds(Net), Open;
  for (auto [I, P] : llvm::enumerate(Net.Places)) {
    if (Bounds[I] <= std::max(Loose, P.Tokens))
      continue;
    Open.push_back(I);
    Bounds[I] = std::max(FirstGuess, P.Tokens);
  }

  while (!Open.empty()) {
    std::optional<Network> Guessed =
        toNetwork(Net, Bounds, /*IsGuess=*/true, Diags);
    if (!Guessed)
      return std::nullopt;
    NetworkSpace Space(*Guessed);
    std::vector<uint32_t> Most(Net.Places.size());
    uint32_t Exceeded = NoIndex;
    auto Exceeds = [&](StateId S, std::vector<Step> &Out) {
      for (uint32_t P : Open) {
        Most[P] = std::max(Most[P], Space.localState(S, P));
        if (Most[P] > Bounds[P])
          Exceeded = P;
      }
      Space.successors(S, Out);
      return Exceeded != NoIndex;
    };
    auto FullestFirst = [&](StateId S) {
      uint64_t Room = 0;
      for (uint32_t P : Open)
        Room += Bounds[P] + 1 - Space.localState(S, P);
      return Room;
    };
    constexpr size_t BytesToSearch = 64;
    Budget States(std::min<uint64_t>(
                      MaxMarkings,
                      memoryLimit() / (Space.bytesPerState() + BytesToSearch)),
                  "", "");
    std::optional<Run> Found =
        findGreedily(Space.initial(), Exceeds, FullestFirst, States);
    if (!Found && !States.exhausted()) {
      for (uint32_t P : Open)
        Bounds[P] = Most[P];
      break;
    }
    if (!Found) {
      const PetriNet::Place &P = Net.Places[Open.front()];
      Diags.report(
          Severity::Limit, P.Where,
          fmt::format(
              "whether place '{}' is bounded is unknown after {} markings",
              P.Name, States.limit()));
      return std::nullopt;
    }
    if (reportGrowth(Net, Space, *Found, Diags))
      return std::nullopt;
    if (const PetriNet::Place &P = Net.Places[Exceeded];
        Bounds[Exceeded] >= PetriNet::MaxTokens) {
      Diags.report(
          Severity::Limit, P.Where,
          fmt::format(
              "place '{}' may be unbounded: it exceeds the limit of {} tokens",
              P.Name, PetriNet::MaxTokens));
      return std::nullopt;
    }
    for (uint32_t P : Open)
      if (2 * Most[P] > Bounds[P])
        Bounds[P] = std::min(4 * Bounds[P], PetriNet::MaxTokens);
  }
  return Bounds;
}
