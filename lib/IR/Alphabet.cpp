#include "wright/IR/Alphabet.h"

#include "wright/IR/Fsm.h"
#include "wright/IR/MessageKey.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace wright;

uint32_t wright::findLongestPrefix(const StringTable &Labels, StringRef Event) {
  for (;; Event = Event.rsplit('.').first) {
    if (uint32_t Label = Labels.find(Fsm::spellEvent(Event)); Label != NoIndex)
      return Label;
    if (!Event.contains('.'))
      return Labels.find("*");
  }
}

Digraph wright::findLongerEvents(const StringTable &Events) {
  std::vector<Digraph::Edge> Edges;
  LabelId Any = Events.find("*");
  for (LabelId Event = FirstEvent; Event < Events.size(); ++Event) {
    if (Any != NoIndex && Any != Event)
      Edges.emplace_back(Any, Event);
    for (StringRef Prefix = Events[Event]; Prefix.contains('.');) {
      Prefix = Prefix.rsplit('.').first;
      if (LabelId Found = Events.find(Fsm::spellEvent(Prefix));
          Found != NoIndex)
        Edges.emplace_back(Found, Event);
    }
  }
  return {Events.size(), Edges};
}

/// Time and change events keep theirs.
static StringRef withoutArguments(StringRef Text) {
  if (!Text.contains('(') || messageName(Text).contains('('))
    return Text;
  StringRef Name = Text.split('(').first.trim();
  return Name.empty() ? Text : Name;
}

Alphabet::Alphabet(const Lts &Model, const Mapping *Map)
    : Model(Model), Map(Map), Events(Model.labels()), Hidden(Model.hidden()) {
  if (!Map || Map->Events.entries().empty())
    return;
  for (LabelId E = FirstEvent; E < Events.size(); ++E)
    if (Map->Events[Events[E]].Kind == Meaning::Ignore)
      Hidden.set(E);
  addNames(*Map);
}

void Alphabet::addNames(const Mapping &From) {
  NamedBy = &From;
  for (const MeaningTable::Entry &Entry : From.Events.entries())
    if (LabelId E = Entry.Is.Kind == Meaning::Ignore
                        ? Skipped
                        : Events.find(Entry.Pattern);
        E != NoIndex)
      for (const std::string &Alias : Entry.Is.Aliases)
        Aliases.try_emplace(Alias, E);
}

Direction Alphabet::directionOf(LabelId Event) const {
  Meaning::Form Kind =
      Map ? Map->Events[Events[Event]].Kind : Meaning::Unmapped;
  if (Hidden[Event])
    return Direction::None;
  if (Kind == Meaning::Expect)
    return Direction::Output;
  return Kind == Meaning::Run ? Direction::Input : Direction::None;
}

void Alphabet::forEachName(function_ref<void(StringRef, LabelId)> Visit) const {
  llvm::StringSet<> Taken;
  for (LabelId E = Tick; Map && E < Events.size(); ++E)
    for (const std::string &Alias : Map->Events[Events[E]].Aliases)
      if (Taken.insert(Alias).second)
        Visit(Alias, E);
  for (LabelId E = Tick; E < Events.size(); ++E)
    if (!Taken.contains(Events[E]))
      Visit(Events[E], E);
}

LabelId Alphabet::resolveAnew(StringRef Name) {
  constexpr size_t MostRemembered = 1'000'000;
  SmallVector<LabelId, 1> Found;
  if (auto Alias = Aliases.find(Name); Alias != Aliases.end())
    Found = {Alias->second};
  else if (LabelId Exact = Events.find(Name);
           Exact != NoIndex && (Exact >= FirstEvent || !Model.Machine ||
                                Events.find(Fsm::spellEvent(Name)) == NoIndex))
    Found = {Exact};
  else if (Map && Map->Events.anyIgnores(Name))
    Found = {Skipped};
  else if (Model.Machine && !Name.empty())
    Found = matchTrigger(Fsm::spellEvent(Name));

  LabelId Event = Found.empty() ? Unknown : Skipped;
  llvm::erase_if(Found, [&](LabelId E) { return Hidden[E]; });
  if (Found.size() == 1) {
    Event = Found.front();
  } else if (!Found.empty()) {
    auto Known =
        llvm::find_if(Groups, [&](auto &G) { return G.second == Found; });
    Event = Events.size() + (Known - Groups.begin());
    if (Known == Groups.end())
      Groups.emplace_back(withoutArguments(Events[Found.front()]), Found);
  }
  if (Resolved.size() < MostRemembered)
    Resolved[Name] = Event;
  return Event;
}

SmallVector<LabelId, 1> Alphabet::membersOf(LabelId Event) const {
  if (Event == Unknown)
    return {};
  return Event < Events.size() || (Event & StimulusBit)
             ? SmallVector<LabelId, 1>{Event}
             : Groups[Event - Events.size()].second;
}

StringRef Alphabet::nameOf(LabelId Event) const {
  return Event < Events.size() ? Events[Event]
                               : Groups[Event - Events.size()].first;
}

const Alphabet::Index &Alphabet::index() const {
  if (Names)
    return *Names;
  auto &[Named, BeforeSlash, Instances] = Names.emplace();
  for (LabelId Label = FirstEvent; Label < Events.size(); ++Label) {
    StringRef Text = Events[Label];
    if (isConfiguration()) {
      Instances.insert(Text.split('.').first);
      Named[Text.rsplit('.').second].push_back(Label);
    } else if (StringRef Name = withoutArguments(Text); Name != Text) {
      Named[Name].push_back(Label);
    }
  }
  // A trigger with a number in front is found by its full name first.
  for (LabelId Label = FirstEvent; Label < Events.size(); ++Label) {
    if (isConfiguration() || llvm::all_of(Events[Label], llvm::isAlnum))
      continue;
    std::string Key = triggerKey(Events[Label]);
    if (Key != withoutArguments(Events[Label]))
      Named[Key].push_back(Label);
    if (size_t Slash = Key.find(" /"); Slash != std::string::npos)
      BeforeSlash[StringRef(Key).take_front(Slash)].push_back(Label);
  }
  return *Names;
}

/// The first trigger of a transition whose whole label, `event/effect` or
/// `event, event`, is \p Text.
LabelId Alphabet::findByWholeLabel(StringRef Text) const {
  auto [Triggers, Effect] = Text.split('/');
  LabelId Label = NoIndex;
  for (StringRef Event : llvm::split(Triggers, ',')) {
    LabelId Found = Events.find(Event.trim());
    if (!Model.Machine || Found == NoIndex || Found < FirstEvent)
      return NoIndex;
    Label = Label == NoIndex ? Found : Label;
  }
  return Effect.trim().empty() || Model.Machine->hasEffect(Label, Effect.trim())
             ? Label
             : NoIndex;
}

SmallVector<LabelId, 1> Alphabet::matchTrigger(StringRef Text) const {
  StringRef Name = messageName(Text);
  // All spellings of a time or change event are listed under one key.
  bool IsTimeOrChange = Name.contains('(');
  if (LabelId Exact = Events.find(Text);
      Exact != NoIndex && Exact >= FirstEvent && !IsTimeOrChange)
    return {Exact};
  std::string Normal = messageKey(Text);
  StringRef Full = IsTimeOrChange ? StringRef(Normal) : withoutArguments(Text);
  StringRef Unquoted = Normal;
  if (Text.size() > 2 && Text.starts_with("\"") && Text.ends_with("\""))
    Unquoted = withoutArguments(Text.drop_front().drop_back());
  SmallVector<LabelId, 1> Found;
  for (StringRef Key : {Full, StringRef(Normal), Unquoted}) {
    if (LabelId Label = Events.find(Key);
        Label != NoIndex && Label >= FirstEvent)
      Found.push_back(Label);
    llvm::append_range(Found, index().Named.lookup(Key));
    if (!Found.empty())
      return Found;
  }
  // The two sides may differ on whether a slash starts an effect.
  if (auto It = index().BeforeSlash.find(Name); It != index().BeforeSlash.end())
    return It->second;
  if (LabelId Label = findByWholeLabel(Text); Label != NoIndex)
    return {Label};
  if (Model.Machine && Model.Machine->MatchesPrefixes)
    if (LabelId Label = findLongestPrefix(Events, Name); Label != NoIndex)
      Found.push_back(Label);
  // UML's any-receive event.
  if (Found.empty() && Model.Machine && Events.find("*") != NoIndex)
    Found.push_back(Events.find("*"));
  return Found;
}

SmallVector<LabelId, 1> Alphabet::match(StringRef Text, StringRef To) const {
  if (!isConfiguration())
    return matchTrigger(Text);
  // `Port.event` narrows the match to one port.
  StringRef Name = messageName(Text);
  SmallVector<LabelId, 1> Found;
  auto It = index().Named.find(Name.substr(Name.rfind('.') + 1));
  if (It != index().Named.end())
    for (LabelId Label : It->second)
      if (StringRef Rest = Events[Label];
          Rest.consume_front(To) && Rest.starts_with(".") &&
          Rest.consume_back(Name) && Rest.ends_with("."))
        Found.push_back(Label);
  return Found;
}

LabelId Alphabet::matchByMapping(StringRef Text) const {
  if (!NamedBy)
    return Unknown;
  for (StringRef Name : {Text, triggerName(Text), messageName(Text)})
    if (auto Alias = Aliases.find(Name); Alias != Aliases.end())
      return Alias->second;
  return NamedBy->Events.anyIgnores(messageName(Text)) ? Skipped : Unknown;
}

std::string wright::looseKey(StringRef Name) {
  auto IsSeparator = [](wchar_t C) {
    return std::wstring_view(L" _-./:").find(C) != StringRef::npos;
  };
  auto IsDigit = [](wchar_t C) { return C >= '0' && C <= '9'; };
  std::wstring Letters, Key;
  llvm::ConvertUTF8toWide(Name.ltrim(" _/:").rtrim(" _./:"), Letters);
  for (size_t I = 0; I < Letters.size();) {
    size_t End =
        std::find_if_not(Letters.begin() + I, Letters.end(), IsSeparator) -
        Letters.begin();
    if (End == I) {
      Key += static_cast<wchar_t>(
          llvm::sys::unicode::foldCharSimple(Letters[I++]));
      continue;
    }
    // Those of `-1`, `1.2`, `n > -1` and `n--` part no words.
    std::wstring_view Run(Letters.data() + I, End - I);
    if (I == 0 || End == Letters.size())
      Key += Run;
    else if (IsDigit(Letters[End]) && IsDigit(Letters[I - 1]))
      Key += '.';
    else if (IsDigit(Letters[End]) && Run.ends_with(L" -"))
      Key += '-';
    I = End;
  }
  std::string Text;
  llvm::convertWideToUTF8(Key, Text);
  return Text;
}

std::vector<SmallVector<LabelId, 1>>
Alphabet::matchLoosely(StringRef Text, StringRef To) const {
  auto NameOf = [&](LabelId E) {
    return isConfiguration() ? Events[E].rsplit('.').second
                             : triggerName(Events[E]);
  };
  if (!Loose) {
    Loose.emplace();
    for (LabelId E = FirstEvent; E < Events.size(); ++E)
      (*Loose)[looseKey(NameOf(E))].push_back(E);
    for (const auto &Alias : Aliases)
      if (Alias.getValue() >= FirstEvent)
        (*Loose)[looseKey(messageName(Alias.getKey()))].push_back(
            Alias.getValue());
  }
  SmallVector<LabelId, 1> Found = Loose->lookup(looseKey(triggerName(Text)));
  if (Found.empty())
    Found = Loose->lookup(looseKey(messageName(Text)));
  sortUnique(Found);
  llvm::MapVector<StringRef, SmallVector<LabelId, 1>> ByName;
  for (LabelId E : Found)
    if (!Text.empty() &&
        (!isConfiguration() || Events[E].split('.').first == To))
      ByName[NameOf(E)].push_back(E);
  auto Lists = llvm::make_second_range(ByName);
  return {Lists.begin(), Lists.end()};
}

std::optional<StringRef> Alphabet::findMeantInstance(StringRef Text,
                                                     StringRef To) const {
  if (!isConfiguration() || index().Instances.contains(To))
    return std::nullopt;
  StringRef Name = messageName(Text);
  std::vector<StringRef> Receivers;
  for (LabelId Label : index().Named.lookup(Name.substr(Name.rfind('.') + 1)))
    Receivers.push_back(Events[Label].split('.').first);
  return closestName(To, Receivers);
}

bool Alphabet::owns(const Scenario::Lifeline &Line) const {
  if (isConfiguration())
    return index().Instances.contains(Line.label());
  auto IsNamed = [&](StringRef Name) {
    return !Name.empty() && (Name.equals_insensitive(Line.Name) ||
                             Name.equals_insensitive(Line.Class));
  };
  if (IsNamed(Model.name()))
    return true;
  if (!Model.Machine)
    return false;
  StringRef Owner = Model.Machine->Owner;
  return IsNamed(Owner) ||
         IsNamed(Owner.substr(Owner.find_last_of(".:") + 1)) ||
         llvm::any_of(Model.Machine->ChartStates,
                      [&](const auto &State) { return IsNamed(State.Name); });
}

std::vector<StringRef> Alphabet::namesFor(StringRef To) const {
  std::vector<StringRef> Known;
  for (StringRef Label : Events.strings().drop_front(FirstEvent))
    if (!isConfiguration())
      Known.push_back(withoutArguments(Label));
    else if (Label.split('.').first == To)
      Known.push_back(Label.rsplit('.').second);
  return Known;
}
