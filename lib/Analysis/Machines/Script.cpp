#include "Analysis/Script.h"

#include "wright/IR/MessageKey.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::projection;
using Fate = Message::Fate;
using ItemKind = Scenario::ItemKind;

/// Time and change events keep theirs.
static StringRef withoutArguments(StringRef Text) {
  if (!Text.contains('(') || messageName(Text).contains('('))
    return Text;
  StringRef Name = Text.split('(').first.trim();
  return Name.empty() ? Text : Name;
}

Alphabet::Alphabet(const LabelTable &Labels, bool MatchesPrefixes)
    : Labels(Labels), MatchesPrefixes(MatchesPrefixes) {
  index();
}

Alphabet::Alphabet(const Fsm &Machine)
    : Alphabet(Machine.Graph->Labels, Machine.MatchesPrefixes) {
  Flat = &Machine;
  MachineName = Machine.name();
}

Alphabet::Alphabet(const Lts &Machine)
    : Labels(Machine.labels()),
      IsConfiguration(Machine.root().kind() == "architecture"),
      Hidden(Machine.Net ? &Machine.Net->Hidden : nullptr),
      MachineName(Machine.name()) {
  if (Machine.source())
    Flat = Machine.source()->as<Fsm>();
  MatchesPrefixes = Flat && Flat->MatchesPrefixes;
  index();
}

void Alphabet::index() {
  for (LabelId Label = FirstEvent; Label < Labels.size(); ++Label) {
    StringRef Text = Labels[Label];
    if (IsConfiguration) {
      Instances.insert(Text.split('.').first);
      Named[Text.rsplit('.').second].push_back(Label);
    } else if (StringRef Name = withoutArguments(Text); Name != Text) {
      Named[Name].push_back(Label);
    }
  }
  // A trigger with a number in front is found by its full name first.
  for (LabelId Label = FirstEvent; Label < Labels.size(); ++Label) {
    if (IsConfiguration || llvm::all_of(Labels[Label], llvm::isAlnum))
      continue;
    std::string Key = triggerKey(Labels[Label]);
    if (Key != withoutArguments(Labels[Label]))
      Named[Key].push_back(Label);
    if (size_t Slash = Key.find(" /"); Slash != std::string::npos)
      BeforeSlash[StringRef(Key).take_front(Slash)].push_back(Label);
  }
}

/// The first trigger of a transition whose whole label, `event/effect` or
/// `event, event`, is \p Text.
LabelId Alphabet::findByWholeLabel(StringRef Text) const {
  auto [Events, Effect] = Text.split('/');
  LabelId Label = NoIndex;
  for (StringRef Event : llvm::split(Events, ',')) {
    LabelId Found = Labels.find(Event.trim());
    if (!Flat || Found == NoIndex || Found < FirstEvent)
      return NoIndex;
    Label = Label == NoIndex ? Found : Label;
  }
  if (Effect.trim().empty())
    return Label;
  const Automaton &Graph = *Flat->Graph;
  for (auto [I, A] : llvm::enumerate(Graph.Arcs))
    if (A.Label == Label && Graph.info(I).Action &&
        Graph.Texts[Graph.info(I).Action].contains(Effect.trim()))
      return Label;
  return NoIndex;
}

SmallVector<LabelId, 1> Alphabet::match(StringRef Text, StringRef To) const {
  SmallVector<LabelId, 1> Found;
  StringRef Name = messageName(Text);
  if (IsConfiguration) {
    // `Port.event` narrows the match to one port.
    auto It = Named.find(Name.substr(Name.rfind('.') + 1));
    if (It != Named.end())
      for (LabelId Label : It->second)
        if (StringRef Rest = Labels[Label];
            Rest.consume_front(To) && Rest.starts_with(".") &&
            Rest.consume_back(Name) && Rest.ends_with("."))
          Found.push_back(Label);
    return Found;
  }
  std::string Normal = messageKey(Text);
  // All spellings of a time or change event are listed under one key.
  StringRef Full =
      Name.contains('(') ? StringRef(Normal) : withoutArguments(Text);
  StringRef Unquoted = Normal;
  if (Text.size() > 2 && Text.starts_with("\"") && Text.ends_with("\""))
    Unquoted = withoutArguments(Text.drop_front().drop_back());
  for (StringRef Key : {Full, StringRef(Normal), Unquoted}) {
    if (LabelId Label = Labels.find(Key);
        Label != NoIndex && Label >= FirstEvent)
      Found.push_back(Label);
    if (auto It = Named.find(Key); It != Named.end())
      llvm::append_range(Found, It->second);
    if (!Found.empty())
      return Found;
  }
  // The two sides may differ on whether a slash starts an effect.
  if (auto It = BeforeSlash.find(Name); It != BeforeSlash.end())
    return It->second;
  if (LabelId Label = findByWholeLabel(Text); Label != NoIndex)
    return {Label};
  if (MatchesPrefixes)
    if (LabelId Label = findLongestPrefix(Labels, Name); Label != NoIndex)
      Found.push_back(Label);
  return Found;
}

std::optional<StringRef> Alphabet::findMeantInstance(StringRef Text,
                                                     StringRef To) const {
  if (!IsConfiguration || Instances.contains(To))
    return std::nullopt;
  StringRef Name = messageName(Text);
  std::vector<StringRef> Receivers;
  for (LabelId Label : Named.lookup(Name.substr(Name.rfind('.') + 1)))
    Receivers.push_back(Labels[Label].split('.').first);
  return closestName(To, Receivers);
}

bool Alphabet::owns(const Scenario::Lifeline &Line) const {
  if (IsConfiguration)
    return Instances.contains(Line.label());
  auto IsNamed = [&](StringRef Name) {
    return !Name.empty() && (Name.equals_insensitive(Line.Name) ||
                             Name.equals_insensitive(Line.Class));
  };
  if (IsNamed(MachineName))
    return true;
  if (!Flat)
    return false;
  StringRef Owner = Flat->Owner;
  return IsNamed(Owner) ||
         IsNamed(Owner.substr(Owner.find_last_of(".:") + 1)) ||
         llvm::any_of(Flat->ChartStates,
                      [&](const auto &State) { return IsNamed(State.Name); });
}

std::vector<StringRef> Alphabet::namesFor(StringRef To) const {
  std::vector<StringRef> Names;
  for (StringRef Label : Labels.strings().drop_front(FirstEvent))
    if (!IsConfiguration)
      Names.push_back(withoutArguments(Label));
    else if (Label.split('.').first == To)
      Names.push_back(Label.rsplit('.').second);
  return Names;
}

bool Script::matches() const {
  return llvm::any_of(Messages,
                      [](const Message &M) { return M.What == Fate::Event; });
}

/// Lists \p Top and what it refers to in Parts, depth first.
static bool resolveReferences(const Scenario &Top,
                              const llvm::StringMap<const Scenario *> &Library,
                              Script &Out, Diagnostics &Diags) {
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
      std::vector<StringRef> Names(Library.keys().begin(),
                                   Library.keys().end());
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

/// Adds the messages of \p Part, each with the labels that its name matches.
static void listMessages(const Scenario &Part, const Alphabet &Names,
                         std::vector<Message> &Out) {
  // For each open fragment, whether it is or lies in a `neg`.
  std::vector<bool> Forbidden{false};
  for (const Scenario::Item &Item : Part.Items) {
    if (Item.What == ItemKind::Begin)
      Forbidden.push_back(Forbidden.back() ||
                          Item.Op == Scenario::Operator::Neg);
    if (Item.What == ItemKind::End)
      Forbidden.pop_back();
    if (Item.What != ItemKind::Message)
      continue;
    Message &M = Out.emplace_back(Message{&Part, &Item});
    if (Forbidden.back()) {
      M.Reason = "it lies in a 'neg' fragment";
    } else if (Item.isAutomatic()) {
      M.What = Fate::Automatic;
    } else if (!Item.To) {
      M.Reason = "it has no receiver";
    } else {
      M.Labels = Names.match(Item.Text, M.receiver());
      if (M.Labels.empty() && !Item.Signature.empty())
        M.Labels = Names.match(Item.Signature, M.receiver());
    }
  }
}

/// The lifelines that stand for the machine.
static llvm::StringSet<> findOwnLifelines(const Script &S,
                                          const Alphabet &Names) {
  llvm::StringSet<> Own, Receivers;
  LabelId Any = Names.Labels.find("*");
  for (const Message &M : S.Messages)
    if (!M.Labels.empty() && M.Text->Sort != Scenario::MessageSort::Reply)
      (M.Labels.front() == Any ? Receivers : Own).insert(M.receiver());
  // Asking searches the machine's states, so each lifeline is asked about once.
  llvm::DenseSet<std::pair<StringRef, StringRef>> Asked;
  for (const Scenario *Part : S.Parts)
    for (const Scenario::Lifeline &Line : Part->Lifelines)
      if (!Own.contains(Line.label()) &&
          Asked.insert({Line.Name, Line.Class}).second && Names.owns(Line))
        Own.insert(Line.label());
  // `*` matches everything, so it counts only if nothing else tells.
  return Own.empty() ? std::move(Receivers) : std::move(Own);
}

/// Why \p M is skipped, or "" if it is not.
static StringRef findReasonToSkip(const Message &M, bool IsOwn,
                                  const Alphabet &Names, BindOptions Options) {
  using Sort = Scenario::MessageSort;
  bool Known = !M.Labels.empty();
  if (M.Text->Sort == Sort::Reply && !(IsOwn && Known))
    return "it is a reply";
  if (M.Text->Sort == Sort::Reply && !Options.Replies)
    return "it is a reply; project<replies> matches those too";
  if (!IsOwn)
    return "it goes to another object";
  if (Known && Names.Hidden &&
      llvm::all_of(M.Labels, [&](LabelId L) { return Names.Hidden->test(L); }))
    return "its event is hidden";
  if (Known)
    return "";
  if (M.Text->Sort != Sort::Call)
    return "it creates or destroys the object";
  if (M.Text->CallsOperation)
    return "it calls a declared operation that triggers no transition";
  return Options.SkipUnknown ? "it matches no trigger" : "";
}

std::optional<Script> projection::bind(
    const Scenario &Top, const llvm::StringMap<const Scenario *> &Library,
    const Alphabet &Names, BindOptions Options, Diagnostics &Diags) {
  Script Bound;
  if (!resolveReferences(Top, Library, Bound, Diags))
    return std::nullopt;
  for (const Scenario *Part : Bound.Parts)
    listMessages(*Part, Names, Bound.Messages);
  llvm::StringSet<> Own = findOwnLifelines(Bound, Names);

  Bound.Free.resize(Names.Labels.size(), Names.IsConfiguration);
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
    for (LabelId Label : M.Labels)
      Bound.Free.reset(Label);
  }
  return Bound;
}
