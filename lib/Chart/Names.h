// What the names in a chart's guards and actions are, and which values to try.

#ifndef WRIGHT_LIB_CHART_NAMES_H
#define WRIGHT_LIB_CHART_NAMES_H

#include "wright/IR/Mapping.h"
#include "wright/IR/Statechart.h"

namespace wright::chart {

struct Name {
  /// The most comparands whose values each step tries.
  static constexpr size_t FewComparands = 12;
  enum Role : uint8_t {
    /// The model assigns it.
    Variable,
    /// A test gives it before each step that reads it.
    Input,
    /// It comes with an event.
    Data,
    /// It stands for itself, as `AUTO` does in `mode == AUTO`.
    Literal
  };
  /// As inferred from its uses. Mixed is also for lists and objects.
  enum Type : uint8_t { Unused, Boolean, Integer, String, Mixed };

  Datum Key;
  Role Is = Input;
  Type Holds = Unused;
  /// For a variable, where a snapshot keeps it.
  uint32_t Slot = NoIndex;
  /// Equal for names that may share a list or an object, in ECMAScript.
  uint32_t Family = NoIndex;
  /// Whether the model gives it one value at the start, and never another.
  bool IsConstant = false;
  /// Whether assigning it is no error, and whether it is used as a list or
  /// object.
  bool IsAssignable = false, HasParts = false;
  /// Whether its value can reach a condition, an event or a divisor.
  bool IsRelevant = false;
  /// Whether it can also change which transitions fire, or what is sent and put
  /// out. It cannot by a condition that only chooses among assignments to names
  /// that cannot.
  bool Steers = false;
  /// Whether it is only ever compared with literals, so that the values
  /// at and beside those stand for all.
  bool IsOnlyCompared = true;
  /// Whether it is only read by guards of transitions that are direct, in the
  /// sense of Names::isDirect().
  bool IsReadAtOnce = true;
  /// How many places read or write it.
  uint32_t NumUses = 0;
  /// Its comparisons with literals.
  std::vector<data::ExprRef> Tests = {};
  /// What it, or a name that it flows to, is compared with.
  std::vector<data::ExprRef> Comparands = {};
  const VariableMeaning *Mapped = nullptr;
  /// Whether it is a variable that changes, and steers nothing.
  bool isIdle() const { return Is == Variable && !Steers && !IsConstant; }

  /// What a Literal stands for: `Mode.AUTO` is "AUTO".
  Datum asLiteral() const {
    return Datum::string(Key.text().substr(Key.text().rfind('.') + 1));
  }
};

class Names {
public:
  /// O(text of the chart), but for names that flow into each other.
  Names(const Statechart &Chart, const Mapping *Map);

  /// Null unless \p E is a Name or a Field, and for `_event` and the like.
  const Name *find(const data::Expression &E) const {
    return E.Kind == data::Op::Name || E.Kind == data::Op::Field
               ? find(E.Value, E.Kind == data::Op::Field)
               : nullptr;
  }
  bool is(Name::Role Role, const data::Expression &E) const {
    const Name *Own = find(E);
    return Own && Own->Is == Role;
  }
  bool hasVariable(const data::ExprRef &E) const {
    return data::contains(E, [&](const data::Expression &Part) {
      return is(Name::Variable, Part);
    });
  }
  const Name *find(Datum Key, bool IsField = false) const;
  /// The variables that opaque code may change by writing \p Target.
  SmallVector<const Name *, 1> writtenBy(StringRef Target) const;
  ArrayRef<Name> all() const { return All; }
  /// Whether \p Trigger only ever comes from outside, as the first thing in a
  /// step.
  bool isDirect(const Statechart &Chart, StringRef Trigger) const;
  /// Whether nothing but such a trigger of its own makes \p T fire.
  bool isDirect(const Statechart &Chart, const Statechart::Transition &T) const;

  uint32_t NumSlots = 0;
  bool HasIdle = false;
  /// Whether anything reads `_event`.
  bool ReadsEvent = false;
  /// The strings that `_event.name` is compared with.
  std::vector<StringRef> EventNames;

private:
  class Survey;

  /// Whether the chart raises, sends or defers any event.
  bool HasQueue = false;
  std::vector<Name> All;
  /// By the number of the key's string, doubled, plus one for a field.
  llvm::DenseMap<int64_t, uint32_t> Numbers;
};

/// The name that `a.b.c` starts with, or null.
const data::Expression *rootOf(const data::Expression &Path);

} // namespace wright::chart

#endif
