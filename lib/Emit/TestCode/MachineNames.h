// The names by which a machine's tests and its mapping speak of values.

#ifndef WRIGHT_LIB_EMIT_TESTCODE_MACHINENAMES_H
#define WRIGHT_LIB_EMIT_TESTCODE_MACHINENAMES_H

#include "Plan.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/MapVector.h"

namespace wright {

class MachineNames {
public:
  struct Entry {
    enum Role : uint8_t { Variable, Input, Data } Is;
    /// A type that holds all of its values.
    Snippet::Type Holds = Snippet::Int;
    /// Whether Holds comes from values that tests have, and is no guess.
    bool HasValues = false;
  };

  explicit MachineNames(const Mapping &Map) : Map(Map) {}

  /// Returns false if \p Model comes from no statechart.
  bool add(const Lts &Model);
  void add(const Suite &Tests);

  /// Null for a name that is not known.
  const Entry *find(StringRef Name) const;
  const llvm::MapVector<StringRef, Entry> &all() const { return All; }
  /// The actions that a test can observe.
  const StringTable &outputs() const { return Outputs; }
  /// Whether the machine carries out \p Action itself, as it does an
  /// assignment.
  bool isComputed(StringRef Action) const { return Computed.contains(Action); }
  /// The data that a trigger declares.
  ArrayRef<Datum> parametersOf(StringRef Event) const;
  /// Whether a test waits for this trigger, unless the mapping sends it.
  bool isTimer(StringRef Event) const;
  /// What to send where the model does not care.
  Datum anyValueOf(StringRef Name) const;

private:
  void add(const Statechart &Chart);
  void add(StringRef Name, Entry::Role Is, Datum Value);

  const Mapping &Map;
  llvm::MapVector<StringRef, Entry> All;
  llvm::StringMap<Statechart::Event> Events;
  StringTable Outputs;
  llvm::StringSet<> Computed;
};

} // namespace wright

#endif
