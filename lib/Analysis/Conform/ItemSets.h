// Sets of numbers that share their memory: binary tries in which equal subtrees
// are one cell. A set that differs from another in one item costs O(log n), and
// an operation visits only the cells in which its operands differ.

#ifndef WRIGHT_LIB_ANALYSIS_CONFORM_ITEMSETS_H
#define WRIGHT_LIB_ANALYSIS_CONFORM_ITEMSETS_H

#include "wright/Support/Budget.h"
#include "wright/Support/Numbering.h"

#include "llvm/ADT/BitVector.h"

namespace wright {

class ItemSets {
public:
  /// Equal sets have equal numbers.
  using Set = uint32_t;
  static constexpr Set Empty = 0;

  /// For items below \p Count. \p Work counts the cells that are made or found.
  ItemSets(uint32_t Count, Budget &Work)
      : FirstLeaf(llvm::PowerOf2Ceil(Count / PerLeaf + 1)), Work(Work) {
    Cells.intern({0, 0, 0});
  }

  Set with(Set S, uint32_t Item) {
    return with(S, Item, llvm::Log2_32(FirstLeaf));
  }

  Set common(Set A, Set B) {
    if (A == B || A == Empty || B == Empty)
      return std::min(A, B);
    auto [Place, LowA, HighA] = Cells[A];
    auto [Same, LowB, HighB] = Cells[B];
    if (Place >= FirstLeaf)
      return make(Place, LowA & LowB, HighA & HighB);
    if (auto Known = Common.find({A, B}); Known != Common.end())
      return Known->second;
    Set Low = common(LowA, LowB), Both = make(Place, Low, common(HighA, HighB));
    return Common[{A, B}] = Both;
  }

  /// Sets the bit of each item of \p S.
  void mark(Set S, llvm::BitVector &Marked) const {
    if (S == Empty)
      return;
    auto [Place, Low, High] = Cells[S];
    if (Place >= FirstLeaf)
      return eachIn(S, [&](uint32_t Item) { Marked.set(Item); });
    mark(Low, Marked);
    mark(High, Marked);
  }

  /// \p S without the items that are \p Marked. \p Done has the results so far
  /// for the same marks.
  Set without(Set S, const llvm::BitVector &Marked,
              llvm::DenseMap<Set, Set> &Done) {
    if (S == Empty)
      return S;
    if (auto Known = Done.find(S); Known != Done.end())
      return Known->second;
    auto [Place, Low, High] = Cells[S];
    uint32_t Halves[] = {Low, High};
    if (Place >= FirstLeaf)
      eachIn(S, [&](uint32_t Item) {
        Halves[Item / PerHalf % 2] &=
            ~(uint32_t(Marked[Item]) << Item % PerHalf);
      });
    else
      for (Set &Half : Halves)
        Half = without(Half, Marked, Done);
    return Done[S] = make(Place, Halves[0], Halves[1]);
  }

private:
  static constexpr uint32_t PerHalf = 32, PerLeaf = 2 * PerHalf;

  Set make(uint32_t Place, uint32_t Low, uint32_t High) {
    Work.spend(4);
    return Low || High ? Cells.intern({Place, Low, High}) : Empty;
  }

  Set with(Set S, uint32_t Item, unsigned Height) {
    auto [Unused, Low, High] = Cells[S];
    uint32_t Leaf = FirstLeaf + Item / PerLeaf, Halves[] = {Low, High};
    if (Height == 0) {
      Halves[Item / PerHalf % 2] |= 1U << Item % PerHalf;
    } else {
      Set &Half = Halves[(Leaf >> (Height - 1)) % 2];
      Half = with(Half, Item, Height - 1);
    }
    return make(Leaf >> Height, Halves[0], Halves[1]);
  }

  void eachIn(Set Leaf, function_ref<void(uint32_t)> Visit) const {
    auto [Place, Low, High] = Cells[Leaf];
    for (uint64_t Bits = uint64_t(High) << PerHalf | Low; Bits;
         Bits &= Bits - 1)
      Visit((Place - FirstLeaf) * PerLeaf + llvm::countr_zero(Bits));
  }

  /// Places are numbered as in a heap, from 1 at the root.
  uint32_t FirstLeaf;
  Budget &Work;
  /// A place and its two halves, which in a leaf are bits.
  Numbering<std::tuple<uint32_t, uint32_t, uint32_t>> Cells;
  llvm::DenseMap<std::pair<Set, Set>, Set> Common;
};

} // namespace wright

#endif
