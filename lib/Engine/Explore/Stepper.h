// The successors of a network's states, which are packed into 64-bit words.

#ifndef WRIGHT_LIB_ENGINE_EXPLORE_STEPPER_H
#define WRIGHT_LIB_ENGINE_EXPLORE_STEPPER_H

#include "wright/IR/Lts.h"

#include "llvm/ADT/DenseMap.h"

#include <array>

namespace wright {

/// Grows, but never shrinks or clears, so that filling it is only stores.
struct StepBuffer {
  struct Header {
    LabelId Label;
    uint32_t Cause;
  };

  size_t Size = 0;
  std::vector<uint64_t> Words;
  std::vector<Header> Headers;

  void reserve(size_t More, size_t Width) {
    if (Size + More > Headers.size())
      grow(Size + More, Width);
  }

private:
  void grow(size_t Needed, size_t Width);
};

/// Functions on states take the width twice: \p Fixed is 1 or 2 where they are
/// compiled for that width, and 0 for any other.
template <size_t Fixed>
inline uint64_t hashState(const uint64_t *State, size_t Width) {
  uint64_t Hash = 0;
  for (size_t I = 0; I < (Fixed ? Fixed : Width); ++I) {
    __uint128_t Product =
        __uint128_t(State[I] ^ Hash ^ 0x2D358DCCAA6C78A5) * 0x9E3779B97F4A7C15;
    Hash = uint64_t(Product) ^ uint64_t(Product >> 64);
  }
  return Hash * 0xD6E8FEB86659FD93;
}

/// Zero exactly if the states are equal.
template <size_t Fixed>
inline uint64_t difference(const uint64_t *A, const uint64_t *B, size_t Width) {
  uint64_t Bits = 0;
  for (size_t I = 0; I < (Fixed ? Fixed : Width) && (Fixed || !Bits); ++I)
    Bits |= A[I] ^ B[I];
  return Bits;
}

template <size_t Fixed>
inline void copyState(const uint64_t *From, uint64_t *To, size_t Width) {
  std::copy_n(From, Fixed ? Fixed : Width, To);
}

/// A state's first word is never 0, which tables use for an empty slot: it is
/// odd while the system runs, and Succeeded after the joint Tick.
class Stepper {
public:
  static constexpr uint64_t Succeeded = 2;

  explicit Stepper(const Network &Net);

  size_t width() const { return Initial.size(); }
  const uint64_t *initial() const { return Initial.data(); }
  StateId localState(const uint64_t *State, uint32_t Part) const {
    return Fields[Part].get(State);
  }
  void setLocalState(uint64_t *State, uint32_t Part, StateId Local) const {
    Fields[Part].set(State, Local);
  }

  /// Appends the steps from \p State, no two alike. A step's Cause is its Sync,
  /// or the number of Syncs plus the part for a Tau, or NoIndex for the Tick.
  template <size_t Fixed>
  void expand(const uint64_t *State, StepBuffer &Out) const;
  /// Appends each way for \p Parties to take a step together.
  void addSteps(const uint64_t *State, StepBuffer::Header Step,
                ArrayRef<Network::Party> Parties, StepBuffer &Out) const;
  void addTick(const uint64_t *State, StepBuffer &Out) const;

  /// Makes expand() quicker, if states are narrow and parts small. That is
  /// worth its cost only before a long exploration.
  void tabulate();

private:
  struct Field {
    uint32_t Word, Shift;
    uint64_t Mask;

    StateId get(const uint64_t *State) const {
      return State[Word] >> Shift & Mask;
    }
    void set(uint64_t *State, StateId Value) const {
      State[Word] = (State[Word] & ~(Mask << Shift)) | (Value & Mask) << Shift;
    }
  };

  /// A part's table, with each state's arcs sorted and none twice.
  struct Table {
    std::vector<uint32_t> First;
    std::vector<Arc> Arcs;
    uint32_t NumLabels, Bits;
    /// For some labels, each state's one target, or NoIndex.
    llvm::DenseMap<LabelId, std::vector<StateId>> Columns;

    ArrayRef<Arc> arcs(StateId S, LabelId Label) const;
    const StateId *column(LabelId Label);
  };

  /// What happens when the part that leads a Sync takes an arc with its label.
  struct Rule {
    StepBuffer::Header Step;
    /// The other party's targets, in the usual case that there is just one
    /// other party and it is deterministic. Else Others lists them all.
    const StateId *Column;
    Field Partner;
    ArrayRef<Network::Party> Others;
  };

  struct Leader {
    Field Own;
    const uint32_t *First;
    const Arc *Arcs;
    /// Indexed by label: where its rules start in Rules.
    const uint32_t *RulesOf;
  };

  /// One combination of the parties' arcs. It is possible where their fields
  /// hold those arcs' sources, and flips some bits of the state.
  struct Firing {
    uint64_t Flip[2];
    StepBuffer::Header Step;
  };

  template <size_t Fixed>
  void expandByRules(const uint64_t *State, StepBuffer &Out) const;
  template <size_t Fixed>
  void expandByTable(const uint64_t *State, StepBuffer &Out) const;

  Table &prepare(const Automaton &Source);
  void layOut(const Network &Net);
  void addRules(const Network &Net);
  void join(size_t First, ArrayRef<Network::Party> Others,
            StepBuffer &Out) const;

  template <size_t Fixed> void dropRepeats(size_t First, StepBuffer &Out) const;

  llvm::DenseMap<const Automaton *, std::unique_ptr<Table>> Prepared;
  std::vector<Table *> Tables;
  std::vector<Field> Fields;
  std::vector<uint64_t> Initial;
  std::vector<Leader> Leaders;
  std::vector<Rule> Rules;
  std::vector<uint32_t> RuleStarts;
  std::vector<SmallVector<Network::Party, 1>> Followers;
  /// For each label, whether several rules give it, so that steps may repeat.
  std::vector<uint8_t> IsShared;
  bool CanTick = true, CanRepeat = false;

  /// In the order in which the rules give them. Empty unless it is tabulated.
  std::vector<Firing> Firings;
  /// For each 64 firings, each byte of a state that is in use, and each value
  /// of that byte: the firings that it allows.
  std::vector<uint64_t> Allowed;
  std::array<uint32_t, 2> BytesOfWord{};
};

template <size_t Fixed>
void Stepper::dropRepeats(size_t First, StepBuffer &Out) const {
  const size_t Width = Fixed ? Fixed : width();
  uint64_t Seen[16] = {}; // A filter, so that few steps need a search.
  size_t Kept = First;
  for (size_t I = First; I < Out.Size; ++I) {
    const uint64_t *Target = &Out.Words[I * Width];
    LabelId Label = Out.Headers[I].Label;
    bool Repeats = false;
    if (IsShared[Label]) {
      uint64_t Hash = hashState<Fixed>(Target, Width) >> 54;
      uint64_t Bit = uint64_t(1) << Hash % 64;
      if (Seen[Hash / 64] & Bit)
        for (size_t J = First; J < Kept && !Repeats; ++J)
          Repeats = Out.Headers[J].Label == Label &&
                    !difference<Fixed>(Target, &Out.Words[J * Width], Width);
      Seen[Hash / 64] |= Bit;
    }
    if (!Repeats && Kept++ != I) {
      copyState<Fixed>(Target, &Out.Words[(Kept - 1) * Width], Width);
      Out.Headers[Kept - 1] = Out.Headers[I];
    }
  }
  Out.Size = Kept;
}

template <size_t Fixed>
void Stepper::expandByTable(const uint64_t *State, StepBuffer &Out) const {
  Out.reserve(Firings.size(), Fixed);
  uint64_t Source[Fixed], *Target = &Out.Words[Out.Size * Fixed];
  copyState<Fixed>(State, Source, Fixed);
  StepBuffer::Header *Header = &Out.Headers[Out.Size];
  const uint64_t *Row = Allowed.data();
  for (const Firing *First = Firings.data(), *End = First + Firings.size();
       First < End; First += std::min<size_t>(64, End - First)) {
    uint64_t Possible = ~uint64_t(0);
    for (size_t W = 0; W < Fixed; ++W) {
      uint64_t Word = Source[W];
      for (uint32_t Left = BytesOfWord[W]; Left--; Word >>= 8, Row += 256)
        Possible &= Row[Word & 255];
    }
    for (; Possible; Possible &= Possible - 1) {
      const Firing &F = First[llvm::countr_zero(Possible)];
      for (size_t W = 0; W < Fixed; ++W)
        *Target++ = Source[W] ^ F.Flip[W];
      *Header++ = F.Step;
    }
  }
  Out.Size = Header - Out.Headers.data();
}

template <size_t Fixed>
void Stepper::expandByRules(const uint64_t *State, StepBuffer &Out) const {
  const size_t Width = Fixed ? Fixed : width();
  for (const Leader &L : Leaders) {
    StateId Local = L.Own.get(State);
    for (const Arc *A = L.Arcs + L.First[Local],
                   *End = L.Arcs + L.First[Local + 1];
         A != End; ++A) {
      for (uint32_t I = L.RulesOf[A->Label]; I < L.RulesOf[A->Label + 1]; ++I) {
        const Rule &R = Rules[I];
        StateId Theirs = R.Column ? R.Column[R.Partner.get(State)] : 0;
        // A narrow step is cheaper to write and drop than to branch on.
        if (Fixed == 0 && Theirs == NoIndex)
          continue;
        Out.reserve(1, Width);
        size_t Slot = Out.Size;
        uint64_t *Target = &Out.Words[Slot * Width];
        copyState<Fixed>(State, Target, Width);
        L.Own.set(Target, A->Target);
        R.Partner.set(Target, Theirs);
        Out.Headers[Slot] = R.Step;
        Out.Size = Slot + (Theirs != NoIndex);
        if (!R.Others.empty())
          join(Slot, R.Others, Out);
      }
    }
  }
}

template <size_t Fixed>
void Stepper::expand(const uint64_t *State, StepBuffer &Out) const {
  if (State[0] == Succeeded)
    return;
  const size_t Before = Out.Size;
  if (Fixed == 0 || Firings.empty())
    expandByRules<Fixed>(State, Out);
  else if constexpr (Fixed != 0)
    expandByTable<Fixed>(State, Out);
  if (CanRepeat && Out.Size > Before + 1)
    dropRepeats<Fixed>(Before, Out);
  if (CanTick)
    addTick(State, Out);
}

} // namespace wright

#endif
