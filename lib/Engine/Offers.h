// All that an observer can learn about a process at one moment.

#ifndef WRIGHT_LIB_ENGINE_OFFERS_H
#define WRIGHT_LIB_ENGINE_OFFERS_H

#include "Engine/Subsets.h"

namespace wright {

/// What may happen after some trace, in the failures-divergences model. Events
/// are numbers of the caller's choice.
struct Offers {
  using Set = SmallVector<uint32_t, 8>;

  Set Possible;
  /// What each stable state offers.
  SmallVector<Set, 1> Acceptances;
  bool MayDiverge = false, MayEnd = false;

  /// Sorts the sets, and drops each acceptance that includes another, after
  /// which equal offers compare equal.
  void normalize();
  bool operator==(const Offers &) const = default;
  /// Appends a form that is equal for equal normalised offers.
  void encode(std::vector<uint32_t> &Out) const;
};

/// The offers of the nodes of a subset construction, in the automaton's labels.
class OfferedSubsets : public Subsets {
public:
  using Subsets::Subsets;
  Offers offers(uint32_t Node);
};

/// Says how two unequal offers differ, as in "only the new version can do 'a'".
std::string describeDifference(const Offers &Old, const Offers &New,
                               function_ref<StringRef(uint32_t)> NameOf);

} // namespace wright

#endif
