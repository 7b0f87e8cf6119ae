// A scenario bound to a machine: what each of its messages means there.

#ifndef WRIGHT_LIB_ANALYSIS_SCRIPT_H
#define WRIGHT_LIB_ANALYSIS_SCRIPT_H

#include "wright/IR/Fsm.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Scenario.h"
#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/StringSet.h"

namespace wright::projection {

/// The names by which messages and lifelines find a machine.
class Alphabet {
public:
  explicit Alphabet(const Fsm &Machine);
  /// The events of a Wright configuration name their receivers.
  explicit Alphabet(const Lts &Machine);
  /// Bare triggers, which must outlive this.
  Alphabet(const LabelTable &Labels, bool MatchesPrefixes);

  /// The labels that a message called \p Text to \p To stands for.
  SmallVector<LabelId, 1> match(StringRef Text, StringRef To) const;
  /// Whether \p Line is named after the machine, its class or a part of it.
  bool owns(const Scenario::Lifeline &Line) const;
  /// The instance that knows the message \p Text, and whose name \p To seems to
  /// be a slip for.
  std::optional<StringRef> findMeantInstance(StringRef Text,
                                             StringRef To) const;
  /// The names that \p To understands.
  std::vector<StringRef> namesFor(StringRef To) const;

  const LabelTable &Labels;
  /// Whether labels are `instance.Port.event`.
  bool IsConfiguration = false;
  /// The events that `observe` hid, if any.
  const llvm::BitVector *Hidden = nullptr;

private:
  void index();
  LabelId findByWholeLabel(StringRef Text) const;

  bool MatchesPrefixes = false;
  const Fsm *Flat = nullptr;
  StringRef MachineName;
  /// The labels for each name, except one that is just that name.
  llvm::StringMap<SmallVector<LabelId, 1>> Named;
  /// For `a`, the labels `a /b`.
  llvm::StringMap<SmallVector<LabelId, 1>> BeforeSlash;
  llvm::StringSet<> Instances;
};

struct BindOptions {
  /// Skip a message that the machine receives and does not know.
  bool SkipUnknown = false;
  /// Match replies to the machine like calls.
  bool Replies = false;
};

struct Message {
  enum class Fate : uint8_t {
    /// It is one of Labels.
    Event,
    /// `#`.
    Automatic,
    /// It does not concern the machine, for Reason.
    Skipped,
    /// The machine receives it and has no such trigger.
    Unknown
  };

  const Scenario *In;
  const Scenario::Item *Text;
  Fate What = Fate::Skipped;
  SmallVector<LabelId, 1> Labels = {};
  StringRef Reason = "";

  StringRef receiver() const {
    return Text->To ? In->Lifelines[Text->To].label() : "";
  }
};

struct Script {
  /// The scenario comes last, after all that it refers to.
  std::vector<const Scenario *> Parts;
  /// For each name that is referred to, its place in Parts.
  llvm::StringMap<uint32_t> PartNamed;
  /// The messages of all Parts, in order.
  std::vector<Message> Messages;
  /// The labels that may happen at any time: Tau, and in a configuration those
  /// that no message mentions.
  llvm::BitVector Free;

  const Scenario &scenario() const { return *Parts.back(); }
  /// Whether any message is an event of the machine.
  bool matches() const;
};

/// Resolves the references of \p Top among \p Library, and decides the fate of
/// each message. Returns nothing after reporting a bad reference.
std::optional<Script> bind(const Scenario &Top,
                           const llvm::StringMap<const Scenario *> &Library,
                           const Alphabet &Names, BindOptions Options,
                           Diagnostics &Diags);

} // namespace wright::projection

#endif
