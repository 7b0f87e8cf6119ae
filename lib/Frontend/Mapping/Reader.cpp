// A mapping; docs/formats/mapping.md describes it.

#include "Yaml.h"

#include "wright/IR/Mapping.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

static std::optional<Framework> frameworkNamed(StringRef Name) {
  const StringRef *Found = llvm::find(FrameworkNames, Name);
  if (Found == FrameworkNames.end())
    return std::nullopt;
  return static_cast<Framework>(Found - FrameworkNames.begin());
}

static bool isIdentifier(StringRef Text) {
  return !Text.empty() && !llvm::isDigit(Text.front()) &&
         llvm::all_of(Text,
                      [](char C) { return llvm::isAlnum(C) || C == '_'; });
}

static constexpr StringLiteral NoBreakSpace = "\u00A0";

/// No language takes a non-breaking space for a blank, so outside the literals
/// of \p Code one comes from pasting.
static std::string withPlainBlanks(StringRef Code) {
  std::string Plain;
  for (char Quote = 0; !Code.empty();) {
    if (!Quote && Code.consume_front(NoBreakSpace)) {
      Plain += ' ';
      continue;
    }
    char C = Code.front();
    if (Quote ? C == Quote || C == '\n' : C == '"' || C == '\'')
      Quote = Quote ? 0 : C;
    StringRef Piece = Code.take_front(Quote && C == '\\' ? 2 : 1);
    Plain += Piece;
    Code = Code.drop_front(Piece.size());
  }
  return Plain;
}

namespace {
class MappingReader {
public:
  MappingReader(Mapping &Result, Session &S)
      : Result(Result), Sources(S.Sources), Diags(S.Diags) {}

  void read(const YamlNode &Root) {
    if (!checkVersion(Root))
      return;
    for (const YamlNode &Section : Root.Items) {
      if (std::optional<Framework> F = frameworkNamed(Section.Key))
        readHarness(Section, *F);
      else if (Section.Key == "events")
        readEvents(Section);
      else if (Section.Key == "guards")
        readNotes(Section, Result.Guards);
      else if (Section.Key == "actions")
        readNotes(Section, Result.Actions);
      else if (Section.Key == "variables")
        readVariables(Section);
      else if (Section.Key == "unhandled")
        readUnhandled(Section);
      else if (Section.Key == "tests")
        readStandIns(Section);
      else if (Section.Key == "spans")
        readSpanTies(Section);
      else if (Section.Key != "version")
        rejectKey(Section,
                  {"version", "events", "guards", "actions", "variables",
                   "unhandled", "tests", "spans", "gtest", "junit", "pytest"});
    }
  }

private:
  bool checkVersion(const YamlNode &Root) {
    auto Version = llvm::find_if(
        Root.Items, [](const YamlNode &N) { return N.Key == "version"; });
    if (Version == Root.Items.end())
      Diags.error(Result.loc(),
                  "this is not a mapping: it has no 'version: {}'; "
                  "-emit=mapping writes a starter",
                  Mapping::FormatVersion);
    else if (Version->Text != std::to_string(Mapping::FormatVersion))
      Diags.error(Version->KeyWhere,
                  "this mapping has format version '{}', and this wrightc "
                  "reads version {}",
                  Version->Text, Mapping::FormatVersion);
    else
      return true;
    return false;
  }

  void rejectKey(const YamlNode &N, ArrayRef<StringRef> Known) {
    std::vector<std::string> Names(Known.begin(), Known.end());
    Diags.error(N.KeyWhere, "unknown key '{}'", N.Key)
        .suggest(N.Key, Known)
        .note(N.KeyWhere, "the keys here are {}", listed(Names, "and"));
  }

  ArrayRef<YamlNode> members(const YamlNode &N) {
    if (N.Kind == YamlNode::Map || N.Kind == YamlNode::Null)
      return N.Items;
    Diags.error(N.KeyWhere, "'{}' must hold 'key: value' lines", N.Key);
    return {};
  }

  std::string scalar(const YamlNode &N, bool IsCode) {
    if (N.Kind == YamlNode::List || N.Kind == YamlNode::Map)
      Diags.error(N.KeyWhere ? N.KeyWhere : N.Where,
                  "this must be text; put it in quotes, or after '|'");
    if (N.Kind != YamlNode::Scalar)
      return "";
    std::string Text = IsCode ? withPlainBlanks(N.Text) : N.Text;
    if (StringRef(Text).contains(NoBreakSpace) &&
        Sources.spelling(N.Where).contains(NoBreakSpace))
      Diags.warning(
          N.Where, "this has a non-breaking space, which is kept; retype it "
                   "as a blank, or as \\u00A0 in double quotes if it is meant");
    return StringRef(Text).rtrim().str();
  }
  std::string text(const YamlNode &N) { return scalar(N, false); }
  std::string code(const YamlNode &N) { return scalar(N, true); }

  std::vector<std::string> texts(const YamlNode &N) {
    std::vector<std::string> All;
    for (const YamlNode &Item :
         N.Kind == YamlNode::List ? ArrayRef(N.Items) : ArrayRef(N))
      if (std::string Text = text(Item); !Text.empty())
        All.push_back(std::move(Text));
    return All;
  }

  /// One value for every framework, or a map with a value for some.
  template <typename T>
  PerFramework<T> each(const YamlNode &N,
                       T (MappingReader::*Read)(const YamlNode &)) {
    PerFramework<T> All;
    if (N.Kind != YamlNode::Map) {
      All.Values.fill((this->*Read)(N));
      return All;
    }
    for (const YamlNode &Item : N.Items) {
      if (std::optional<Framework> F = frameworkNamed(Item.Key))
        All[*F] = (this->*Read)(Item);
      else
        rejectKey(Item, FrameworkNames);
    }
    return All;
  }

  void readHarness(const YamlNode &Section, Framework F) {
    Harness &H = Result.Harnesses[F];
    std::vector<StringRef> Keys = {"preamble", "members", "setup", "teardown",
                                   "observe",  "state",   "wait"};
    std::vector<std::string *> Fields = {&H.Preamble, &H.Members, &H.Setup,
                                         &H.Teardown, &H.Observe, &H.State,
                                         &H.Wait};
    Keys.emplace_back(F == Framework::Pytest ? "file" : "name");
    Fields.push_back(F == Framework::Pytest ? &H.File : &H.Name);
    if (F == Framework::JUnit) {
      Keys.emplace_back("package");
      Fields.push_back(&H.Package);
    }
    for (const YamlNode &Item : members(Section)) {
      auto Key = llvm::find(Keys, Item.Key);
      if (Key == Keys.end()) {
        rejectKey(Item, Keys);
        continue;
      }
      StringRef Text = *Fields[Key - Keys.begin()] = code(Item);
      if (!Text.empty() &&
          ((*Key == "name" && !isIdentifier(Text)) ||
           (*Key == "package" &&
            !llvm::all_of(llvm::split(Text, '.'), isIdentifier))))
        Diags.error(Item.Where, "'{}' is not an identifier", Text);
    }
  }

  void addAliases(const YamlNode &Event, const YamlNode &Names, Meaning &Is) {
    for (std::string &Alias : texts(Names)) {
      if (Event.Key.size() > 1 && Event.Key.find('*') != std::string::npos)
        Diags.error(Names.KeyWhere,
                    "a name stands for one event, and '{}' is a glob",
                    Event.Key);
      auto [Earlier, IsNew] = AliasOwners.try_emplace(Alias, &Event);
      if (IsNew)
        Is.Aliases.push_back(std::move(Alias));
      else if (Earlier->second != &Event)
        Diags.error(Names.Where, "'{}' names two events", Alias)
            .note(Earlier->second->KeyWhere, "it also names this one");
    }
  }

  Meaning readEvent(const YamlNode &Event) {
    Meaning Is;
    if (Event.Kind == YamlNode::Scalar) {
      Is.Kind = Event.Text == "expect" ? Meaning::Expect : Meaning::Ignore;
      if (Event.Text != "expect" && Event.Text != "ignore")
        Diags
            .error(Event.Where, "an event is 'expect', 'ignore', or a map "
                                "with keys such as 'send' and 'log'")
            .suggest(Event.Text, {"expect", "ignore"});
      return Is;
    }
    auto Become = [&](const YamlNode &Item, Meaning::Form Kind) {
      if (std::exchange(Is.Kind, Kind) != Meaning::Unmapped)
        Diags.error(Item.KeyWhere,
                    "an event has only one of 'send', 'expect' and 'ignore'");
    };
    for (const YamlNode &Item : members(Event)) {
      if (Item.Key == "send") {
        Become(Item, Meaning::Run);
        Is.Code = each(Item, &MappingReader::code);
      } else if (Item.Key == "expect" || Item.Key == "ignore") {
        if (StringRef(Item.Text).equals_insensitive("false"))
          continue;
        Become(Item, Item.Key == "expect" ? Meaning::Expect : Meaning::Ignore);
        if (StringRef(Item.Text).equals_insensitive("true"))
          continue;
        if (Item.Key == "expect")
          addAliases(Event, Item, Is);
        else
          Diags.error(Item.KeyWhere, "'ignore' is true or false");
      } else if (Item.Key == "arrange") {
        Is.Arrange = each(Item, &MappingReader::code);
      } else if (Item.Key == "log") {
        addAliases(Event, Item, Is);
      } else {
        rejectKey(Item, {"send", "expect", "ignore", "arrange", "log"});
      }
    }
    return Is;
  }

  void readEvents(const YamlNode &Section) {
    for (const YamlNode &Event : members(Section))
      Result.Events.add({Event.Key, Event.KeyWhere, readEvent(Event)});
  }

  void readNotes(const YamlNode &Section, MeaningTable &Table) {
    for (const YamlNode &Item : members(Section)) {
      Meaning Is;
      if (Item.Text == "ignore")
        Is.Kind = Meaning::Ignore;
      else if (Item.Kind != YamlNode::Null)
        Is = {Meaning::Run, each(Item, &MappingReader::code)};
      Table.add({Item.Key, Item.KeyWhere, std::move(Is)});
    }
  }

  void readRange(const YamlNode &Item, VariableMeaning &Into) {
    std::string Text = code(Item);
    auto [Low, High] = StringRef(Text).split("..");
    auto &[From, To] = Into.Range.emplace();
    if (Low.trim().getAsInteger(10, From) || High.trim().getAsInteger(10, To) ||
        From > To)
      Diags.error(Item.Where,
                  "a range is written as in 0..9, the least value first");
  }

  void readVariables(const YamlNode &Section) {
    for (const YamlNode &Entry : members(Section)) {
      VariableMeaning &V = Result.Variables.emplace_back(
          VariableMeaning{Entry.Key, Entry.KeyWhere});
      for (const YamlNode &Item : members(Entry)) {
        if (Item.Key == "get" || Item.Key == "set")
          (Item.Key == "get" ? V.Get : V.Set) =
              each(Item, &MappingReader::code);
        else if (Item.Key == "range")
          readRange(Item, V);
        else if (Item.Key == "values")
          llvm::transform(texts(Item), std::back_inserter(V.Values),
                          Datum::guess);
        else
          rejectKey(Item, {"get", "set", "range", "values"});
      }
    }
  }

  void readUnhandled(const YamlNode &Item) {
    static constexpr StringRef Words[] = {"ignore", "reject", "undefined"};
    if (const StringRef *Found = llvm::find(Words, text(Item));
        Found != std::end(Words))
      Result.Unhandled = Mapping::Refusal(Found - Words);
    else
      Diags
          .error(Item.Where, "'unhandled' is 'ignore', 'reject' or 'undefined'")
          .suggest(Item.Text, Words);
  }

  void readStandIns(const YamlNode &Section) {
    for (const YamlNode &Item : members(Section))
      Result.StandIns.push_back(
          {Item.Key, Item.KeyWhere, each(Item, &MappingReader::texts)});
  }

  void readSpanTies(const YamlNode &Section) {
    for (const YamlNode &Item : members(Section)) {
      Mapping::SpanTie &Tie = Result.SpanTies.emplace_back();
      Tie = {Item.Key, Item.KeyWhere};
      if (Item.Kind != YamlNode::Map)
        Tie.Target = text(Item);
      std::array<StringRef, 4> Keys = {"port", "call", "ok", "err"};
      std::array Fields = {&Tie.Target, &Tie.Call, &Tie.Ok, &Tie.Err};
      for (const YamlNode &Part : Item.Items)
        if (auto *Key = llvm::find(Keys, Part.Key); Key != Keys.end())
          *Fields[Key - Keys.begin()] = text(Part);
        else if (Item.Kind == YamlNode::Map)
          rejectKey(Part, Keys);
      if (Tie.Target.empty())
        Diags.error(Item.KeyWhere, "'{}' needs an instance, a port or 'ignore'",
                    Item.Key);
    }
  }

  Mapping &Result;
  const SourceManager &Sources;
  Diagnostics &Diags;
  llvm::StringMap<const YamlNode *> AliasOwners;
};
} // namespace

static void readMapping(ArrayRef<Source> Files, Module &M, Session &S) {
  const Source &File = Files.front();
  if (Files.size() > 1) {
    S.Diags.error(Files[1].wholeFile(),
                  "a run takes one mapping, and '{}' is one too", File.Path);
    return;
  }
  if (std::optional<YamlNode> Root = parseYaml(File, S.Diags))
    MappingReader(
        M.add(std::make_unique<Mapping>(File.stem(), File.wholeFile())), S)
        .read(*Root);
}

void registerMappingReader(Registry &R) {
  R.addReader({"mapping",
               {".yaml", ".yml"},
               "what ties a model's events to code and logs",
               readMapping});
}
