// A set of packed states, made for looking many up at once.
//
// A bucket has eight slots, and apart from them a word with a byte of each
// one's hash. Those words are few enough to stay in the cache, and name the one
// slot that may hold a state. So a search reads one line of the slots, however
// wide the states are and however full the set is.

#ifndef WRIGHT_LIB_ENGINE_EXPLORE_STATESET_H
#define WRIGHT_LIB_ENGINE_EXPLORE_STATESET_H

#include "Stepper.h"

#include "wright/Support/Machine.h"

namespace wright {

/// A slot is a state's words, and then its number if \p Numbered. The top
/// UnusedBits of a hash are left to choose among several sets.
template <size_t Fixed, bool Numbered> class StateSet {
public:
  static constexpr size_t UnusedBits = 6;

  /// Sets with unlike values of \p Stagger, which is below 8, do not all grow,
  /// and stand emptiest, at once.
  StateSet(size_t Width, size_t Stagger) : Width(Width), Stagger(Stagger) {
    allocate(1);
  }

  /// The slot of \p State, and whether it is new. It is valid until the next
  /// insertion.
  std::pair<uint64_t *, bool> insert(const uint64_t *State, uint64_t Hash) {
    for (size_t Bucket = home(Hash);; Bucket = after(Bucket)) {
      const uint64_t Own = Tags[Bucket];
      for (uint64_t Like = matches(Own, Hash); Like; Like &= Like - 1)
        if (uint64_t *Slot = slot(Bucket, Like);
            !difference<Fixed>(Slot, State, Width))
          return {Slot, false};
      if (~Own & InUse)
        break;
    }
    if (Size++ == Buckets * 7)
      grow();
    uint64_t *Slot = claim(Hash);
    copyState<Fixed>(State, Slot, Width);
    return {Slot, true};
  }

  /// Starts to fetch what likelySlot() reads.
  void prefetch(uint64_t Hash) const { __builtin_prefetch(Tags + home(Hash)); }

  /// The slot that most likely holds a state with \p Hash, or else will. It
  /// takes no branch, and starts to fetch the slot.
  const uint64_t *likelySlot(uint64_t Hash) const {
    const size_t Bucket = home(Hash);
    const uint64_t Own = Tags[Bucket];
    const uint64_t *Slot =
        slot(Bucket, matches(Own, Hash) | (~Own & InUse) | uint64_t(1) << 63);
    __builtin_prefetch(Slot);
    if (Fixed == 0 || Numbered)
      __builtin_prefetch(Slot + stride() - 1);
    return Slot;
  }

private:
  static constexpr uint64_t Ones = 0x0101010101010101, InUse = Ones << 7;

  size_t stride() const { return (Fixed ? Fixed : Width) + Numbered; }
  size_t home(uint64_t Hash) const {
    return uint32_t(Hash >> (32 - UnusedBits)) * Buckets >> 32;
  }
  size_t after(size_t Bucket) const {
    return Bucket + 1 == Buckets ? 0 : Bucket + 1;
  }
  static uint64_t tagOf(uint64_t Hash) { return (Hash >> 19 & 127) | 128; }
  /// The top bit of each byte of \p Word that is the tag of \p Hash, and maybe
  /// of some that follow those.
  static uint64_t matches(uint64_t Word, uint64_t Hash) {
    const uint64_t Unlike = Word ^ tagOf(Hash) * Ones;
    return (Unlike - Ones) & ~Unlike & InUse;
  }
  /// That of the lowest byte in \p Bytes that is not zero.
  uint64_t *slot(size_t Bucket, uint64_t Bytes) const {
    return Words.data() + (8 * Bucket + __builtin_ctzll(Bytes) / 8) * stride();
  }

  uint64_t *claim(uint64_t Hash) {
    size_t Bucket = home(Hash);
    while (!(~Tags[Bucket] & InUse))
      Bucket = after(Bucket);
    const uint64_t Free = ~Tags[Bucket] & InUse;
    Tags[Bucket] |= tagOf(Hash) << (__builtin_ctzll(Free) - 7);
    return slot(Bucket, Free);
  }

  void allocate(size_t Count) {
    Buckets = Count;
    Words = ZeroedWords(Buckets * (8 * stride() + 1));
    Tags = Words.data() + Buckets * 8 * stride();
  }

  [[gnu::noinline]] void grow() {
    const ZeroedWords Old = std::move(Words);
    const uint64_t *End = Tags;
    allocate(Buckets == 4    ? 16 + Stagger
             : Buckets < 256 ? Buckets * 4
                             : Buckets + Buckets / 2);
    for (const uint64_t *From = Old.data(); From != End; From += stride())
      if (*From)
        std::copy_n(From, stride(), claim(hashState<Fixed>(From, Width)));
  }

  size_t Width, Stagger, Buckets = 0, Size = 0;
  /// The slots, and then the tags. An empty slot is all zeros.
  ZeroedWords Words;
  uint64_t *Tags = nullptr;
};

} // namespace wright

#endif
