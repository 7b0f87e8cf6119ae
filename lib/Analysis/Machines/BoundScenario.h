// A scenario bound to a machine: what each of its messages means there.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_BOUNDSCENARIO_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_BOUNDSCENARIO_H

#include "wright/IR/Alphabet.h"
#include "wright/IR/Statechart.h"
#include "wright/Support/Diagnostics.h"

namespace wright::projection {

struct BindOptions {
  /// Skip a message that the machine receives and does not know.
  bool SkipUnknown = false;
  /// Skip what lies in a `neg`.
  bool SkipForbidden = false;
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
    Unknown,
    /// It would be an Event or Unknown, but lies in a `neg`.
    Forbidden,
    /// It is no message, but a Condition that must hold at its place.
    Guard
  };
  /// The label of a Guard, which no step has.
  static constexpr LabelId GuardLabel = NoIndex - 2;

  const Scenario *In;
  const Scenario::Item *Text;
  Fate What = Fate::Skipped;
  SmallVector<LabelId, 1> Labels = {};
  StringRef Reason = "";
  /// How it got its labels, if its own name is not theirs.
  enum class Via : uint8_t { Name, Mapping, Spelling } Matched = Via::Name;
  /// For each of Labels, what its arguments give. Empty if they give nothing.
  SmallVector<Datum, 0> Data = {};
  data::ExprRef Condition = nullptr;

  StringRef receiver() const {
    return Text->To ? In->Lifelines[Text->To].label() : "";
  }
};

/// A `neg` fragment that lies in no other.
struct Prohibition {
  const Scenario::Item *Begin;
  /// Its messages are from First up to End, in BoundScenario::Messages.
  uint32_t First, End;
  /// Whether the machine sends one of them, which a projection cannot see.
  bool HasOutputs = false;
  /// In a probe(), the message that is due once the fragment has run.
  uint32_t Marker = NoIndex;
};

struct BoundScenario {
  /// The scenario comes last, after all that it refers to.
  std::vector<const Scenario *> Parts;
  /// For each name that is referred to, its place in Parts.
  llvm::StringMap<uint32_t> PartNamed;
  /// The messages of all Parts, in order, and then the guards.
  std::vector<Message> Messages;
  /// The labels that may happen at any time: Tau, and in a configuration those
  /// that no message mentions.
  llvm::BitVector Free;
  std::vector<Prohibition> Prohibitions;
  /// By the item that opens an operand: the Guard for taking it, and that for
  /// leaving it out.
  llvm::DenseMap<const Scenario::Item *, uint32_t> Entries, Bypasses;
  /// Whether the machine's values are those of ECMAScript.
  bool IsScript = false;

  const Scenario &scenario() const { return *Parts.back(); }
  /// Whether any message is an event of the machine.
  bool matches() const;
  /// The scenario in which a run may also enter a `neg`, and then gets stuck at
  /// that fragment's Marker.
  BoundScenario probe() const;
};

/// Resolves the references of \p Top among \p Library, and decides the fate of
/// each message. Returns nothing after reporting a bad reference.
std::optional<BoundScenario>
bind(const Scenario &Top, const llvm::StringMap<const Scenario *> &Library,
     const Alphabet &Names, BindOptions Options, Diagnostics &Diags);

} // namespace wright::projection

#endif
