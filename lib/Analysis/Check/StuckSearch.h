// Decides whether a part of one connected network gets stuck.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_STUCKSEARCH_H
#define WRIGHT_LIB_ANALYSIS_CHECK_STUCKSEARCH_H

#include "Checks.h"

#include "Engine/Guesses.h"
#include "Engine/StubbornSets.h"

namespace wright {

/// Parts that meet no others but in the end.
struct Island {
  Network Net;
  std::vector<llvm::BitVector> Content;
};

class StuckSearch {
public:
  StuckSearch(const Island &Own, const CheckSettings &Settings)
      : Net(Own.Net), Content(Own.Content), Proof(Net, Settings.StateLimit),
        Settings(Settings), Space(Net), Flat(Net), Needed(Flat),
        Guesser(Space, Flat, Content) {}

  /// \p Explains says to go on until the parts wait, and to name them.
  /// \p MayDeadlock is asked at most once, and only where that may help.
  Finding run(bool Explains, function_ref<bool()> MayDeadlock);

private:
  bool isContent(StateId S, uint32_t Part) const {
    return Content[Part][Space.localState(S, Part)];
  }
  ArrayRef<Arc> arcsOf(StateId S, uint32_t Part) const {
    return Net.Parts[Part].Table->arcs(Space.localState(S, Part));
  }
  static void dropTick(std::vector<Step> &Steps) {
    llvm::erase_if(Steps, [](const Step &Next) { return Next.Label == Tick; });
  }
  bool precedesEnd(uint32_t Sync) const { return Sync != Flat.tick(); }

  /// An amount of work that suits five parts, less for more: each state then
  /// costs more, and has more parts to ask about.
  uint64_t scaled(uint64_t Work) const {
    uint64_t Parts = std::max<size_t>(Net.Parts.size(), 5);
    return std::max(Work / 1024, Work * 25 / (Parts * Parts));
  }

  bool isProved();
  std::optional<Run> guess(const Budget &Full);
  std::optional<Run> searchReduced(Budget &States);
  bool addIgnored(StateId Root, const llvm::BitVector &Moved,
                  std::vector<Step> &Out);
  std::optional<bool> decideByReduction();
  bool stepsToward(StateId S, uint32_t Part, std::vector<Step> &Out);
  bool isStuck(StateId S, uint32_t Part, Budget &Work);
  Finding explain(Run Found);

  const Network &Net;
  /// It gains the states in which a part is proved not to stand still.
  PartStates Content;
  Standstills Proof;
  const CheckSettings &Settings;
  NetworkSpace Space;
  FlatNetwork Flat;
  StubbornSets Needed;
  StuckGuesser Guesser;
  /// States from which a part is known to move again.
  llvm::DenseSet<std::pair<StateId, uint32_t>> Moves;
  /// The part that the last search found stuck.
  uint32_t Culprit = NoIndex;
};

} // namespace wright

#endif
