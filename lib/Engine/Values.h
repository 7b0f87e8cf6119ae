// Wright's values: integers, and literals, sets and sequences by their numbers.

#ifndef WRIGHT_LIB_ENGINE_VALUES_H
#define WRIGHT_LIB_ENGINE_VALUES_H

#include "wright/Support/Numbering.h"

namespace wright {

/// Every value is one word, so states stay tuples of integers. A word in a
/// reserved range far below zero numbers an entry here, and equal values have
/// one entry.
class ValueTable {
public:
  enum Form : uint8_t { Number, Literal, Set, Sequence };
  /// The most items that all sets and sequences may hold together.
  static constexpr uint64_t MaxItems = 20'000'000;

  int64_t literal(StringRef Name);
  int64_t set(std::vector<int64_t> Items);
  int64_t sequence(ArrayRef<int64_t> Items) { return add(Sequence, Items); }
  bool isFull() const { return NumItems > MaxItems; }

  Form formOf(int64_t Value) const {
    return indexOf(Value) < Entries.size() ? Form(Entries[indexOf(Value)][0])
                                           : Number;
  }
  /// Those of a set, in ascending order, or of a sequence.
  ArrayRef<int64_t> items(int64_t Value) const {
    return Entries[indexOf(Value)].drop_front();
  }
  /// As Wright spells it.
  std::string spell(int64_t Value) const;
  /// "Name[1,yes]", or "Name" if there are no indices.
  std::string withIndices(StringRef Name, ArrayRef<int64_t> Indices) const;

private:
  static constexpr uint64_t First = 0x8765'4321'0000'0000;
  static uint64_t indexOf(int64_t Value) { return uint64_t(Value) - First; }
  int64_t add(Form Kind, ArrayRef<int64_t> Items);

  TupleTable<int64_t> Entries;
  StringTable Names;
  uint64_t NumItems = 0;
};

} // namespace wright

#endif
