#include "Analysis/Machines/BoundScenario.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::projection;
using Fate = Message::Fate;
using ItemKind = Scenario::ItemKind;

bool BoundScenario::matches() const {
  return llvm::any_of(Messages, [](const Message &M) {
    return M.What == Fate::Event ||
           (M.What == Fate::Forbidden && !M.Labels.empty());
  });
}

BoundScenario BoundScenario::probe() const {
  BoundScenario Probe = *this;
  for (Prohibition &Neg : Probe.Prohibitions) {
    for (uint32_t I = Neg.First; I < Neg.End; ++I)
      if (Message &M = Probe.Messages[I]; M.What == Fate::Forbidden)
        M.What = M.Labels.empty() ? Fate::Unknown : Fate::Event;
    Neg.Marker = Probe.Messages.size();
    Probe.Messages.push_back({Parts.back(), Neg.Begin, Fate::Unknown});
  }
  return Probe;
}

/// Lists \p Top and what it refers to in Parts, depth first.
static bool resolveReferences(const Scenario &Top,
                              const llvm::StringMap<const Scenario *> &Library,
                              BoundScenario &Out, Diagnostics &Diags) {
  std::vector<std::pair<const Scenario *, size_t>> Stack{{&Top, 0}};
  llvm::SmallPtrSet<const Scenario *, 8> Open{&Top};
  while (!Stack.empty()) {
    auto &[Part, Next] = Stack.back();
    if (Next == Part->Items.size()) {
      Out.PartNamed[Part->name()] = Out.Parts.size();
      Out.Parts.push_back(Part);
      Open.erase(Part);
      Stack.pop_back();
      continue;
    }
    const Scenario::Item &Ref = Part->Items[Next++];
    if (Ref.What != ItemKind::Ref || Out.PartNamed.contains(Ref.Text))
      continue;
    const Scenario *Target = Library.lookup(Ref.Text);
    if (!Target) {
      std::vector<StringRef> Names;
      llvm::append_range(Names, Library.keys());
      llvm::sort(Names);
      Diags.error(Ref.Where, "no scenario is named '{}'", Ref.Text)
          .suggest(Ref.Text, Names);
      return false;
    }
    if (!Open.insert(Target).second) {
      Diags.error(Ref.Where,
                  "scenario '{}' refers to itself; use 'loop' to repeat",
                  Ref.Text);
      return false;
    }
    Stack.emplace_back(Target, 0);
  }
  return true;
}

static void matchMessage(Message &M, const Alphabet &Names) {
  const Scenario::Item &Item = *M.Text;
  LabelId Mapped = Names.matchByMapping(Item.Text);
  if (Mapped != Alphabet::Unknown && Mapped != Alphabet::Skipped) {
    M.Labels = {Mapped};
    M.Matched = Message::Via::Mapping;
    return;
  }
  M.Labels = Names.match(Item.Text, M.receiver());
  if (M.Labels.empty() && !Item.Signature.empty())
    M.Labels = Names.match(Item.Signature, M.receiver());
  if (!M.Labels.empty())
    return;
  if (auto Alike = Names.matchLoosely(Item.Text, M.receiver());
      Alike.size() == 1) {
    M.Labels = Alike.front();
    M.Matched = Message::Via::Spelling;
  } else if (Mapped == Alphabet::Skipped) {
    M.Reason = "the mapping ignores it";
  }
}

/// Adds the messages of \p Part, each with the labels that its name matches.
static void listMessages(const Scenario &Part, const Alphabet &Names,
                         BoundScenario &Out) {
  // How many of the open fragments are, or lie in, a `neg`.
  size_t Forbidden = 0;
  for (const Scenario::Item &Item : Part.Items) {
    auto Next = static_cast<uint32_t>(Out.Messages.size());
    if (Item.What == ItemKind::Begin &&
        (Forbidden || Item.Op == Scenario::Operator::Neg)) {
      if (Forbidden++ == 0)
        Out.Prohibitions.push_back({&Item, Next, Next});
    } else if (Item.What == ItemKind::End && Forbidden) {
      if (--Forbidden == 0)
        Out.Prohibitions.back().End = Next;
    }
    if (Item.What != ItemKind::Message)
      continue;
    Message &M = Out.Messages.emplace_back(Message{&Part, &Item});
    if (Item.isAutomatic()) {
      M.What = Fate::Automatic;
    } else if (!Item.To) {
      M.Reason = "it has no receiver";
    } else {
      matchMessage(M, Names);
    }
  }
}

/// Whether \p Typed is one of \p Names but for a slip of the hand: a letter in
/// four, or letters that changed places.
static bool isSlip(StringRef Typed, ArrayRef<StringRef> Names) {
  std::optional<StringRef> Near = closestName(Typed, Names);
  return Near && (4 * Typed.edit_distance_insensitive(*Near) <= Typed.size() ||
                  std::ranges::is_permutation(Typed.lower(), Near->lower()));
}

/// Adds the lifelines that get a misspelt trigger, if they have the misspelt
/// name of one of \p Own or there is none.
static void addMisspelt(const BoundScenario &S, const Alphabet &Names,
                        llvm::StringSet<> &Own) {
  std::vector<StringRef> Lifelines;
  llvm::append_range(Lifelines, Own.keys());
  std::vector<StringRef> Triggers = Names.namesFor("");
  llvm::DenseSet<std::pair<StringRef, StringRef>> Asked;
  for (const Message &M : S.Messages) {
    StringRef To = M.receiver(), Name = messageName(M.Text->Text);
    if (M.What == Fate::Skipped && M.Reason.empty() && M.Labels.empty() &&
        M.Text->Sort == Scenario::MessageSort::Call &&
        M.Text->Signature.empty() && !Own.contains(To) &&
        Asked.insert({To, Name}).second &&
        (Lifelines.empty() || closestName(To, Lifelines)) &&
        isSlip(Name, Triggers))
      Own.insert(To);
  }
}

/// The lifelines that stand for the machine.
static llvm::StringSet<> findOwnLifelines(const BoundScenario &S,
                                          const Alphabet &Names) {
  llvm::StringSet<> Own, Alike, Receivers;
  LabelId Any = Names.events().find("*");
  for (const Message &M : S.Messages)
    if (!M.Labels.empty() && M.Text->Sort != Scenario::MessageSort::Reply)
      (M.Labels.front() == Any               ? Receivers
       : M.Matched == Message::Via::Spelling ? Alike
                                             : Own)
          .insert(M.receiver());
  // Asking searches the machine's states, so each lifeline is asked about once.
  llvm::DenseSet<std::pair<StringRef, StringRef>> Asked;
  for (const Scenario *Part : S.Parts)
    for (const Scenario::Lifeline &Line : Part->Lifelines)
      if (!Own.contains(Line.label()) &&
          Asked.insert({Line.Name, Line.Class}).second && Names.owns(Line))
        Own.insert(Line.label());
  // A machine may send `Start` to a motor and have a trigger `start`, and `*`
  // matches everything. So those count only if nothing else tells.
  return !Own.empty() ? Own : !Alike.empty() ? Alike : Receivers;
}

/// Why \p M is skipped, or "" if it is not.
static StringRef findReasonToSkip(const Message &M, bool IsOwn,
                                  const Alphabet &Names, BindOptions Options) {
  using Sort = Scenario::MessageSort;
  bool Known = !M.Labels.empty();
  if (M.Text->Sort == Sort::Reply && !(IsOwn && Known))
    return "it is a reply";
  if (!IsOwn)
    return "it goes to another object";
  if (Known &&
      llvm::all_of(M.Labels, [&](LabelId L) { return Names.hidden()[L]; }))
    return "its event is hidden";
  if (Known)
    return "";
  if (M.Text->Sort != Sort::Call)
    return "it creates or destroys the object";
  if (M.Text->CallsOperation)
    return "it calls a declared operation that triggers no transition";
  return Options.SkipUnknown ? "it matches no trigger" : "";
}

static void forbid(Prohibition &Neg, BoundScenario &Bound,
                   const llvm::StringSet<> &Own, BindOptions Options) {
  for (Message &M :
       MutableArrayRef(Bound.Messages).slice(Neg.First, Neg.End - Neg.First)) {
    if (Options.SkipForbidden) {
      M.What = Fate::Skipped;
      M.Reason = "it lies in a 'neg' fragment";
    } else if (M.What == Fate::Event || M.What == Fate::Unknown) {
      M.What = Fate::Forbidden;
    } else if (M.What == Fate::Skipped && M.Text->From) {
      Neg.HasOutputs |= Own.contains(M.In->Lifelines[M.Text->From].label());
    }
  }
}

std::optional<BoundScenario> projection::bind(
    const Scenario &Top, const llvm::StringMap<const Scenario *> &Library,
    const Alphabet &Names, BindOptions Options, Diagnostics &Diags) {
  BoundScenario Bound;
  if (!resolveReferences(Top, Library, Bound, Diags))
    return std::nullopt;
  for (const Scenario *Part : Bound.Parts)
    listMessages(*Part, Names, Bound);
  llvm::StringSet<> Own = findOwnLifelines(Bound, Names);
  if (!Names.isConfiguration())
    addMisspelt(Bound, Names, Own);

  Bound.Free.resize(Names.events().size(), Names.isConfiguration());
  Bound.Free.set(Tau);
  Bound.Free.set(Tick);
  for (Message &M : Bound.Messages) {
    if (M.What == Fate::Automatic || !M.Reason.empty())
      continue;
    bool IsOwn = Own.contains(M.receiver()) ||
                 Names.findMeantInstance(M.Text->Text, M.receiver());
    M.Reason = findReasonToSkip(M, IsOwn, Names, Options);
    if (!M.Reason.empty())
      continue;
    M.What = M.Labels.empty() ? Fate::Unknown : Fate::Event;
  }
  for (Prohibition &Neg : Bound.Prohibitions)
    forbid(Neg, Bound, Own, Options);
  for (const Message &M : Bound.Messages)
    if (M.What == Fate::Event)
      for (LabelId Label : M.Labels)
        Bound.Free.reset(Label);
  return Bound;
}
