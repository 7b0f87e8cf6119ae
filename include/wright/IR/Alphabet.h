// A model's events: what names them, which way they go, and which are hidden.

#ifndef WRIGHT_IR_ALPHABET_H
#define WRIGHT_IR_ALPHABET_H

#include "wright/IR/Lts.h"
#include "wright/IR/Mapping.h"
#include "wright/IR/Scenario.h"

#include "llvm/ADT/StringSet.h"

namespace wright {

class Alphabet {
public:
  /// What resolve() gives for a name that is no event.
  static constexpr LabelId Unknown = NoIndex, Skipped = Tau;

  /// \p Map adds its aliases, and hides what it ignores. Both must outlive it.
  explicit Alphabet(const Lts &Model, const Mapping *Map = nullptr);

  const LabelTable &events() const { return Events; }
  const llvm::BitVector &hidden() const { return Hidden; }
  /// Input if a test sends it, Output if a test waits for it.
  Direction directionOf(LabelId Event) const;
  /// Whether events are called `instance.Port.event`.
  bool isConfiguration() const { return Model.System; }

  /// What a name in a log, a test or a command stands for: an event, Skipped or
  /// Unknown. If it fits several triggers, a further number for membersOf().
  LabelId resolve(StringRef Name) {
    auto Found = Resolved.find(Name);
    return Found != Resolved.end() ? Found->second : resolveAnew(Name);
  }
  SmallVector<LabelId, 1> membersOf(LabelId Event) const;
  StringRef nameOf(LabelId Event) const;
  /// Visits each event's own name and aliases. An alias wins a clash.
  void forEachName(function_ref<void(StringRef, LabelId)> Visit) const;

  /// The events that a scenario's message \p Text to \p To stands for.
  SmallVector<LabelId, 1> match(StringRef Text, StringRef To) const;
  /// Lets scenarios use the names that \p From gives, which must outlive this.
  /// Unlike the constructor, it hides nothing.
  void addNames(const Mapping &From);
  /// The event that the mapping calls \p Text; Skipped if it ignores that, and
  /// else Unknown.
  LabelId matchByMapping(StringRef Text) const;
  /// The events of \p To whose names differ from the message's only in case,
  /// blanks and separators: a list for each such name.
  std::vector<SmallVector<LabelId, 1>> matchLoosely(StringRef Text,
                                                    StringRef To) const;
  /// Whether \p Line is named after the machine, its class or a part of it.
  bool owns(const Scenario::Lifeline &Line) const;
  /// The instance that knows the message \p Text, and whose name \p To seems to
  /// be a slip for.
  std::optional<StringRef> findMeantInstance(StringRef Text,
                                             StringRef To) const;
  /// The names of the messages that \p To understands.
  std::vector<StringRef> namesFor(StringRef To) const;

private:
  struct Index {
    /// The labels for each name, except one that is just that name.
    llvm::StringMap<SmallVector<LabelId, 1>> Named;
    /// For `a`, the labels `a /b`.
    llvm::StringMap<SmallVector<LabelId, 1>> BeforeSlash;
    llvm::StringSet<> Instances;
  };

  const Index &index() const;
  LabelId resolveAnew(StringRef Name);
  SmallVector<LabelId, 1> matchTrigger(StringRef Text) const;
  LabelId findByWholeLabel(StringRef Text) const;

  const Lts &Model;
  const Mapping *Map, *NamedBy = nullptr;
  const LabelTable &Events;
  llvm::BitVector Hidden;
  llvm::StringMap<LabelId> Aliases, Resolved;
  std::vector<std::pair<StringRef, SmallVector<LabelId, 1>>> Groups;
  mutable std::optional<Index> Names;
  /// For each looseKey(), the events whose name or alias has it.
  mutable std::optional<llvm::StringMap<SmallVector<LabelId, 1>>> Loose;
};

/// \p Name in lower case and without the blanks and separators between its
/// words: `login` for `logIn`, `LOG_IN` and `log in`.
std::string looseKey(StringRef Name);

/// The entry of \p Labels that SCXML's matching gives \p Event: its longest
/// prefix up to a dot, or else `*`, or else NoIndex.
uint32_t findLongestPrefix(const StringTable &Labels, StringRef Event);

/// For each label, the longer ones that it matches too in SCXML.
Digraph findLongerEvents(const StringTable &Events);

} // namespace wright

#endif
