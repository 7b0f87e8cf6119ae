// PlantUML's comments, and as much of its preprocessor as needs no evaluator:
// includes, substitutions, and tests of whether a name is defined. The rest
// leaves a Doubt on the lines that it could change.

#include "../Uml/Notation.h"
#include "Definitions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace wright;
using namespace wright::diagram;

namespace {
class Preprocessor {
public:
  static constexpr unsigned MaxIncludeDepth = 50;

  Preprocessor(Diagram &D, llvm::StringSaver &Memory, Session &S)
      : D(D), Memory(Memory), S(S), Names(Memory, S.Diags) {}

  void run(ArrayRef<Line> Lines, unsigned Depth);

  std::vector<Line> Kept;

private:
  struct Condition {
    /// Whether the lines in hand count, and whether a later branch may.
    bool Holds, MayYetHold;
    /// Set if it is not evaluated. All its branches are then gone through, to
    /// see whether they matter, and the first is kept.
    Loc Unsure = {};
    size_t Start = 0, EndOfFirst = SIZE_MAX;
  };

  bool isActive() const {
    return Conditions.empty() || Conditions.back().Holds;
  }
  const Doubt *doubt(Loc Where, std::string Why) {
    return &D.Doubts.emplace_back(Doubt{Where, std::move(Why)});
  }
  /// Adds a line that stands for something unread.
  void standIn(const Doubt *About) {
    Kept.push_back({"!", About->Where, About});
  }
  Line takeLine(ArrayRef<Line> &Rest);
  void keep(const Line &L);
  void define(StringRef Name, std::optional<StringRef> Value);
  void closeCondition();
  bool branch(const Line &L, StringRef Word, StringRef Tail);
  void readProcedure(const Line &L, StringRef Word, StringRef Tail,
                     ArrayRef<Line> &Rest);
  void obey(const Line &L, ArrayRef<Line> &Rest, unsigned Depth);
  void include(const Line &L, StringRef Name, unsigned Depth);

  Diagram &D;
  llvm::StringSaver &Memory;
  Session &S;
  Definitions Names;
  llvm::StringSet<> Included;
  std::vector<Condition> Conditions;
  /// How many of those are not evaluated.
  size_t NumUnsure = 0;
  bool HasLibrary = false;
};
} // namespace

static bool isDecoration(ArrayRef<Line> Lines) {
  SourceManager None;
  Diagnostics Unheard(None);
  Diagram Trial{Language::PlantUml, {}};
  Trial.Lines = Lines;
  removeDecoration(Trial, Unheard);
  return Trial.Lines.empty() && !Unheard.numErrors();
}

/// Whether the last parts of \p Path say that it holds a theme or pictures.
static bool namesTheme(StringRef Path) {
  std::string Words = " ";
  if (!Path.contains("://"))
    Path = Path.substr(Path.rfind('/', Path.rfind('/')) + 1);
  for (auto [I, C] : llvm::enumerate(Path)) {
    if (!llvm::isAlnum(C) ||
        (I && llvm::isUpper(C) && llvm::isLower(Path[I - 1])))
      Words += ' ';
    if (llvm::isAlnum(C))
      Words += llvm::toLower(C);
  }
  return llvm::any_of(
      ArrayRef<StringRef>({" theme", " styl", " skin", " color", " colour",
                           " font", " icon", " sprite", " stdlib", " c4"}),
      [&](StringRef Start) { return StringRef(Words).contains(Start); });
}

/// The next line without its comments, joined to those that continue it.
Line Preprocessor::takeLine(ArrayRef<Line> &Rest) {
  Line L = Rest.front();
  bool Continues = L.Continues;
  Rest = Rest.drop_front();
  while (L.Text.starts_with("/'")) {
    Line Opener = L;
    for (L = L.after(2); !L.Text.contains("'/"); Rest = Rest.drop_front()) {
      if (Rest.empty()) {
        S.Diags.error(Opener.Where, "this comment has no end");
        return {};
      }
      L = Rest.front();
    }
    L = L.after(L.Text.find("'/") + 2);
  }
  if (L.Text.starts_with("'"))
    return {};
  if (L.Text.ends_with("\\") && !L.Text.ends_with("\\\\")) {
    std::string Joined = L.Text.drop_back().str();
    for (; Continues && !Rest.empty(); Rest = Rest.drop_front()) {
      StringRef Next = Rest.front().Text;
      if (Next.starts_with("'"))
        continue;
      Continues = Rest.front().Continues;
      if (!Next.ends_with("\\\\"))
        Next.consume_back("\\");
      Joined += (Rest.front().IsIndented ? " " : "") + Next.str();
    }
    L.Text = Memory.save(StringRef(Joined).rtrim());
  }
  auto [Code, Comment] = L.Text.rsplit("/'");
  return Comment.ends_with("'/") ? L.slice(Code) : L;
}

void Preprocessor::keep(const Line &L) {
  StringRef Unknown;
  Line Plain = Names.expand(L, Unknown);
  StringRef Word = Plain.Text.take_while(isWordCharacter);
  StringRef After = Plain.Text.drop_front(Word.size());
  if (Unknown.empty()) {
    // A library's macro that is given nothing can only set the style.
    if (!Plain.Text.empty() && !(HasLibrary && After == "()"))
      Kept.push_back(Plain);
    return;
  }
  Plain.Unsure = doubt(L.Where, fmt::format("'{}' is not evaluated", Unknown));
  if (Plain.Text.starts_with(Unknown) &&
      (Plain.Text == Unknown || Plain.Text[Unknown.size()] == '('))
    standIn(Plain.Unsure);
  else
    Kept.push_back(Plain);
}

void Preprocessor::include(const Line &L, StringRef Name, unsigned Depth) {
  Name = Name.trim('"');
  llvm::SmallString<128> Path =
      llvm::sys::path::parent_path(S.Sources.position(L.Where).Path);
  llvm::sys::path::append(Path, Name);
  llvm::sys::path::remove_dots(Path);
  // The standard library holds only pictures and macros.
  if (Name.starts_with("<")) {
    HasLibrary = true;
  } else if (
      // No other kind of file is opened, since messages would quote it.
      !llvm::is_contained<StringRef>(
          {".puml", ".iuml", ".plantuml", ".pu", ".wsd"},
          llvm::sys::path::extension(Name)) ||
      llvm::sys::path::is_absolute(Name) || L.Text.starts_with("!includesub") ||
      !llvm::sys::fs::is_regular_file(Path)) {
    std::string Why = fmt::format(
        "'{}' is not read, as it is no PlantUML file near this one", Name);
    HasLibrary |= namesTheme(Name);
    if (namesTheme(Name))
      S.Diags.warning(L.Where, "{}; it is taken for a theme", Why);
    else
      standIn(doubt(L.Where, Why + "; what it declares is missing"));
  } else if (!Included.insert(Path).second) {
    if (L.Text.starts_with("!include_many"))
      standIn(doubt(L.Where, fmt::format("'{}' is read only once", Name)));
  } else if (Depth >= MaxIncludeDepth) {
    S.Diags.error(L.Where,
                  "includes nest more than {} deep, which is the limit",
                  MaxIncludeDepth);
  } else if (auto File = S.Sources.load(Path, Content::Text, S.Diags)) {
    // Only its first diagram counts.
    std::vector<Line> Lines = splitLines(*File, Memory);
    ArrayRef<Line> Body = ArrayRef(Lines).take_until(
        [](const Line &Inner) { return Inner.Text.starts_with("@enduml"); });
    ArrayRef<Line> Framed = Body.drop_until(
        [](const Line &Inner) { return Inner.Text.starts_with("@startuml"); });
    run(Framed.empty() ? Body : Framed.drop_front(), Depth + 1);
  }
}

void Preprocessor::closeCondition() {
  Condition Closed = Conditions.back();
  Conditions.pop_back();
  if (!Closed.Unsure)
    return;
  // What an inner one holds is looked at with the outermost.
  bool Matters =
      --NumUnsure
          ? Kept.size() > Closed.EndOfFirst &&
                !isDecoration(ArrayRef(Kept).drop_front(Closed.EndOfFirst))
          : !isDecoration(ArrayRef(Kept).drop_front(Closed.Start));
  if (Closed.EndOfFirst < Kept.size()) {
    llvm::append_range(D.Unread, llvm::drop_begin(Kept, Closed.EndOfFirst));
    Kept.resize(Closed.EndOfFirst);
  }
  if (Matters)
    standIn(doubt(Closed.Unsure, "this condition is not evaluated; what it "
                                 "holds is read once, up to any '!else'"));
}

/// Follows `!if` and its kin. Returns false for any other directive.
bool Preprocessor::branch(const Line &L, StringRef Word, StringRef Tail) {
  auto IsOneOf = [&](ArrayRef<StringRef> Words) {
    return llvm::is_contained(Words, Word);
  };
  if (IsOneOf({"if", "ifdef", "ifndef", "while", "foreach"})) {
    auto Known = Names.Values.find(Tail);
    bool IsDefined = Known != Names.Values.end() || Names.Calls.contains(Tail);
    if (!isActive()) {
      Conditions.push_back({false, false});
    } else if (IsOneOf({"ifdef", "ifndef"}) &&
               llvm::all_of(Tail, isWordCharacter) &&
               (Known == Names.Values.end() ||
                Known->second.What != Definition::Kind::Unknown)) {
      bool Holds = IsDefined == (Word == "ifdef");
      Conditions.push_back({Holds, !Holds});
    } else {
      Conditions.push_back({true, true, L.Where, Kept.size()});
      ++NumUnsure;
    }
  } else if (!IsOneOf({"else", "elseif", "endif", "endwhile", "endfor"})) {
    return false;
  } else if (Conditions.empty()) {
    S.Diags.error(L.Where, "this '!{}' has no '!if'", Word);
  } else if (Condition &Open = Conditions.back(); Word.starts_with("end")) {
    closeCondition();
  } else if (Open.Unsure) {
    Open.EndOfFirst = std::min(Open.EndOfFirst, Kept.size());
  } else if (Word == "elseif" && Open.MayYetHold) {
    Open = {true, true, L.Where, Kept.size()};
    ++NumUnsure;
  } else {
    Open = {Open.MayYetHold, false};
  }
  return true;
}

void Preprocessor::define(StringRef Name, std::optional<StringRef> Value) {
  auto [Known, IsNew] = Names.Values.try_emplace(Name);
  if (IsNew ||
      llvm::none_of(ArrayRef(Conditions).take_back(), [&](const Condition &C) {
        return C.EndOfFirst != SIZE_MAX;
      }))
    Known->second.Body = Value;
  Known->second.What =
      Value && !NumUnsure ? Definition::Kind::Text : Definition::Kind::Unknown;
}

/// A procedure is not run. All that is asked is whether it draws anything.
void Preprocessor::readProcedure(const Line &L, StringRef Word, StringRef Tail,
                                 ArrayRef<Line> &Rest) {
  std::vector<Line> Body;
  bool IsClosed = Tail.contains("!return"), Draws = IsClosed;
  while (!IsClosed && !Rest.empty()) {
    Line Inner = takeLine(Rest);
    StringRef Text = Inner.Text;
    if (Text.consume_front("!")) {
      IsClosed = Text.consume_front("end") &&
                 llvm::is_contained<StringRef>(
                     {"procedure", "function", "definelong"}, Text.trim());
      Draws |= Text.starts_with("include") || Text.starts_with("return");
      // It may change a name that is defined outside.
      if (StringRef Name = Text.take_while(isWordCharacter);
          Names.Values.contains(Name))
        define(Name, std::nullopt);
      continue;
    }
    auto Callee = Names.Calls.find(Text.split('(').first);
    if (!Text.empty() &&
        (Callee == Names.Calls.end() ||
         Callee->second.back().What != Definition::Kind::Decoration))
      Body.push_back(Inner);
  }
  if (!IsClosed)
    S.Diags.error(L.Where, "the diagram ends without the '!end{}' of this",
                  Word);
  Draws |= !isDecoration(Body);
  llvm::append_range(D.Unread, Body);
  StringRef Name = Tail.take_while(isWordCharacter);
  if (Word == "definelong" && !Tail.contains('(')) {
    define(Name, Draws ? std::nullopt : std::optional<StringRef>(""));
    return;
  }
  // Overloads are not told apart, so one that draws speaks for all.
  auto &Overloads = Names.Calls[Name];
  Draws |= !Overloads.empty() &&
           Overloads.back().What != Definition::Kind::Decoration;
  Overloads = {
      {Draws ? Definition::Kind::Unknown : Definition::Kind::Decoration}};
}

void Preprocessor::obey(const Line &L, ArrayRef<Line> &Rest, unsigned Depth) {
  Line Tail = L.after(1);
  StringRef Word;
  do {
    Word = Tail.Text.take_while(isWordCharacter);
    Tail = Tail.after(Word.size());
  } while (Word == "unquoted" || Word == "final" || Word == "global" ||
           Word == "local");
  if (branch(L, Word, Tail.Text) || !isActive())
    return;

  StringRef Unknown;
  if (Word.starts_with("include")) {
    include(L, Names.expand(Tail, Unknown).Text, Depth);
  } else if (Word == "define") {
    StringRef Name = Tail.Text.take_while(isWordCharacter);
    StringRef After = Tail.Text.substr(Name.size());
    if (After.consume_front("(")) {
      size_t Close = uml::findOutside(After, ")");
      Names.Calls[Name].push_back(
          {NumUnsure ? Definition::Kind::Unknown : Definition::Kind::Text,
           After.substr(Close).substr(1).trim(),
           uml::splitList(After.take_front(Close))});
    } else {
      StringRef Value = Names.expand(Tail.after(Name.size()), Unknown).Text;
      define(Name, Unknown.empty() ? std::optional(Value) : std::nullopt);
    }
  } else if (Word == "undef") {
    if (NumUnsure)
      define(Tail.Text, std::nullopt);
    else
      Names.Values.erase(Tail.Text);
  } else if (Tail.Text.starts_with("=") || Tail.Text.starts_with("?=")) {
    StringRef Value = Tail.Text.split('=').second;
    if (Tail.Text.starts_with("=") || !Names.Values.contains(Word))
      define(Word, Names.evaluate(Value));
    // JSON may run over several lines.
    auto Opens = [](StringRef Text) {
      return static_cast<int64_t>(Text.count('{') + Text.count('[') -
                                  Text.count('}') - Text.count(']'));
    };
    for (int64_t Open = Value.trim().find_first_of("{[") == 0 ? Opens(Value)
                                                              : 0;
         Open > 0 && !Rest.empty(); Rest = Rest.drop_front())
      Open += Opens(Rest.front().Text);
  } else if (llvm::is_contained<StringRef>(
                 {"procedure", "function", "definelong"}, Word)) {
    readProcedure(L, Word, Tail.Text, Rest);
  } else if (!llvm::is_contained<StringRef>({"pragma", "theme", "log", "assert",
                                             "startsub", "endsub", "option",
                                             "import", "dump_memory"},
                                            Word)) {
    standIn(doubt(L.Where, fmt::format("'!{}' is not carried out", Word)));
  }
}

void Preprocessor::run(ArrayRef<Line> Lines, unsigned Depth) {
  size_t Outer = Conditions.size();
  Loc Opened;
  while (!Lines.empty()) {
    Line L = takeLine(Lines);
    if (Conditions.size() == Outer)
      Opened = L.Where;
    if (L.Text.starts_with("!"))
      obey(L, Lines, Depth);
    else if (isActive())
      keep(L);
  }
  if (Conditions.size() > Outer)
    D.reportUnclosed(Opened, "!endif", S.Diags);
  while (Conditions.size() > Outer)
    closeCondition();
}

void diagram::preprocessPlantUml(Diagram &D, llvm::StringSaver &Memory,
                                 Session &S) {
  Preprocessor Pass(D, Memory, S);
  Pass.run(D.Lines, 0);
  D.Lines = std::move(Pass.Kept);
}
