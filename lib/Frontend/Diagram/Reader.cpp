// Finds the diagrams in PlantUML, Mermaid and Markdown files, and their kinds.

#include "../Uml/Notation.h"
#include "../Uml/Parts.h"
#include "Markdown.h"

#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::diagram;

namespace {
class Reader {
public:
  Reader(Module &M, Session &S) : M(M), S(S) {}

  void readPlantUml(const Source &File);
  void readMermaid(const Source &File);
  void readMarkdown(const Source &File);
  void run(ArrayRef<Source> Files, void (Reader::*Read)(const Source &));

private:
  void addPlantUml(ArrayRef<Line> Lines, StringRef Fallback);
  void addMermaid(std::vector<Line> Lines, StringRef Fallback);
  void add(Diagram &D, DiagramKind Kind);

  Module &M;
  Session &S;
  llvm::BumpPtrAllocator Arena;
  llvm::StringSaver Memory{Arena};
  size_t NumAdded = 0;
};
} // namespace

/// Whether \p Text has an arrow that no message has.
static bool hasRelation(StringRef Text) {
  static constexpr StringLiteral Arrows[] = {
      "<|", "|>", " *-", "-* ", "..>", "<..", " -- ", " .. ", " o-- ", " --o "};
  return !Text.starts_with("...") && !Text.starts_with("==") &&
         llvm::any_of(Arrows,
                      [&](StringRef Arrow) { return Text.contains(Arrow); });
}

/// PlantUML's diagrams do not say what kind they are. Like PlantUML, this goes
/// by their statements, and takes bare arrows for messages.
static DiagramKind guessKind(ArrayRef<Line> Lines) {
  bool HasClasses = false, HasOthers = false;
  for (auto [I, L] : llvm::enumerate(Lines)) {
    std::string Word = L.keyword();
    StringRef Head = L.Text.take_front(uml::findOutside(L.Text, ":"));
    auto IsOneOf = [&](ArrayRef<StringRef> Words) {
      return llvm::is_contained(Words, Word);
    };
    if (Word == "state" || Head.contains("[*]"))
      return DiagramKind::States;
    if (IsOneOf({"class", "abstract", "enum", "annotation", "struct"}) ||
        L.opensMembers(Lines.drop_front(I + 1)))
      return DiagramKind::Classes;
    if (IsOneOf({"participant", "activate", "alt", "opt", "par"}) ||
        (!HasOthers && !HasClasses &&
         IsOneOf({"boundary", "control", "box", "loop", "return"})))
      return DiagramKind::Sequence;
    HasOthers |=
        IsOneOf({"start",     "stop",      "if",     "while", "repeat",
                 "usecase",   "component", "node",   "cloud", "artifact",
                 "rectangle", "storage",   "object", "map",   "robust",
                 "concise",   "binary",    "nwdiag", "salt",  "archimate"}) ||
        Head.empty() || Head.contains("(*") ||
        (StringRef("([").contains(Head.front()) && Head.size() > 2 &&
         llvm::isAlpha(Head[1]) && !StringRef("-<").contains(Head[2]) &&
         !Head.contains(','));
    HasClasses |= IsOneOf({"interface", "package", "namespace"}) ||
                  (!IsOneOf({"group", "else", "actor"}) && hasRelation(Head));
  }
  return HasOthers    ? DiagramKind::Other
         : HasClasses ? DiagramKind::Classes
                      : DiagramKind::Sequence;
}

void Reader::add(Diagram &D, DiagramKind Kind) {
  if (Kind == DiagramKind::Other) {
    S.Diags.warning(
        D.Where,
        "this is no state, sequence or class diagram, and is left out");
    return;
  }
  size_t Errors = S.Diags.numErrors();
  auto *Read = Kind == DiagramKind::States     ? readStates
               : Kind == DiagramKind::Sequence ? readSequence
                                               : readClasses;
  std::unique_ptr<Unit> Result = Read(D, S.Diags);
  if (S.Diags.numErrors() != Errors)
    return;
  if (!Result) {
    S.Diags.warning(D.Where, "this diagram is left out: it has no state, "
                             "message or class");
    return;
  }
  for (Omission &LeftOut : D.LeftOut)
    Result->omit(std::move(LeftOut));
  M.add(std::move(Result));
  ++NumAdded;
}

/// The name in `@startuml name` or `@startuml(id=name)`.
static std::string nameAfterStart(StringRef Text) {
  if (Text.consume_front("(id="))
    Text = Text.split(')').first;
  Text = trimBlanks(Text).trim('"');
  // It may be that of the picture to write.
  if (!Text.consume_back(".png"))
    Text.consume_back(".svg");
  return Text.str();
}

void Reader::addPlantUml(ArrayRef<Line> Lines, StringRef Fallback) {
  auto Starts = [](const Line &L) { return L.Text.starts_with("@start"); };
  auto Ends = [](const Line &L) { return L.Text.starts_with("@end"); };
  // Text around the frames is no part of a diagram; a lone one needs no frame.
  bool IsFramed = llvm::any_of(Lines, Starts);
  while (!(Lines = IsFramed ? Lines.drop_until(Starts) : Lines).empty()) {
    Diagram D{Language::PlantUml, Lines.front().Where};
    D.Fallback = Fallback;
    StringRef Header = IsFramed ? Lines.front().Text : "@startuml";
    Lines = Lines.drop_front(IsFramed ? 1 : 0);
    D.Lines =
        Lines.take_until([&](const Line &L) { return Starts(L) || Ends(L); });
    Lines = IsFramed ? Lines.drop_front(D.Lines.size()) : ArrayRef<Line>();
    if (IsFramed && (Lines.empty() || !Ends(Lines.front())))
      D.reportUnclosed(D.Where, "@enduml", S.Diags);
    if (!Header.consume_front("@startuml")) {
      add(D, DiagramKind::Other);
      continue;
    }
    D.Name = nameAfterStart(Header);
    preprocessPlantUml(D, Memory, S);
    // What looks wrong here may be right in a diagram of another kind.
    SourceManager None;
    Diagnostics Draft(None);
    removeDecoration(D, Draft);
    for (const Line &L : D.Lines)
      if (L.Unsure)
        D.omit(Draft.warning(L.Unsure->Where, "{}", L.Unsure->Why),
               PreprocessFirst);
    llvm::erase_if(D.Lines,
                   [](const Line &L) { return L.Unsure && L.Text == "!"; });
    DiagramKind Kind = guessKind(D.Lines);
    // Bare arrows, or nothing at all, leave the kind to what was not read.
    if (Kind == DiagramKind::Sequence && !D.LeftOut.empty()) {
      std::vector<Line> All = D.Lines;
      llvm::append_range(All, D.Unread);
      DiagramKind WithUnread = guessKind(All);
      if (WithUnread != DiagramKind::Other || D.Lines.empty())
        Kind = WithUnread;
    }
    if (Kind != DiagramKind::Other)
      for (const Diagnostic &Found : Draft.take())
        S.Diags.report(Found.Level, Found.Where, Found.Message);
    add(D, Kind);
  }
}

void Reader::addMermaid(std::vector<Line> Lines, StringRef Fallback) {
  Diagram D{Language::Mermaid, {}};
  D.Fallback = Fallback;
  D.Lines = std::move(Lines);
  preprocessMermaid(D);
  if (D.Lines.empty())
    return;
  Line &Header = D.Lines.front();
  StringRef Word = Header.Text.take_while(
      [](char C) { return llvm::isAlnum(C) || C == '-'; });
  D.Where = Header.slice(Word).Where;
  Header = Header.after(Word.size());
  Word.consume_back("-v2");
  DiagramKind Kind =
      Word.equals_insensitive("stateDiagram")      ? DiagramKind::States
      : Word.equals_insensitive("sequenceDiagram") ? DiagramKind::Sequence
      : Word.equals_insensitive("classDiagram")    ? DiagramKind::Classes
                                                   : DiagramKind::Other;
  if (Kind != DiagramKind::Other) {
    splitStatements(D, Kind);
    removeDecoration(D, S.Diags);
  }
  add(D, Kind);
}

void Reader::readPlantUml(const Source &File) {
  addPlantUml(splitLines(File, Memory), File.stem());
}

void Reader::readMermaid(const Source &File) {
  addMermaid(splitLines(File, Memory), File.stem());
}

void Reader::readMarkdown(const Source &File) {
  for (Block &Found : findBlocks(File, Memory, S.Diags)) {
    if (Found.Written == Language::Mermaid)
      addMermaid(std::move(Found.Lines), Found.Heading);
    else
      addPlantUml(Found.Lines, Found.Heading);
  }
}

void Reader::run(ArrayRef<Source> Files, void (Reader::*Read)(const Source &)) {
  for (const Source &File : Files) {
    size_t Units = NumAdded, Errors = S.Diags.numErrors();
    (this->*Read)(File);
    if (NumAdded == Units && S.Diags.numErrors() == Errors)
      S.Diags.error(File.wholeFile(),
                    "this file holds no state, sequence or class diagram");
  }
}

/// A `ref` frame may only describe what is not drawn.
static void linkReferences(Module &M, Session &S) {
  llvm::StringSet<> Names;
  for (const Scenario *Known : M.all<Scenario>())
    Names.insert(Known->name());
  for (Scenario *Story : M.all<Scenario>()) {
    llvm::erase_if(Story->Items, [&](const Scenario::Item &I) {
      if (!I.MayBeProse || (Names.contains(I.Text) && I.Text != Story->name()))
        return false;
      Story->omit({S.Diags.warning(
                       I.Where,
                       "this reference is left out: no other sequence diagram "
                       "is called '{}'",
                       I.Text),
                   "add the diagram that it names to the inputs"});
      return true;
    });
  }
  uml::spreadOmissions(M, S);
}

void registerDiagramReaders(Registry &R) {
  auto Add = [&](ReaderInfo Info, void (Reader::*Read)(const Source &)) {
    Info.Read = [Read](ArrayRef<Source> Files, Module &M, Session &S) {
      Reader(M, S).run(Files, Read);
    };
    Info.Link = linkReferences;
    R.addReader(std::move(Info));
  };
  Add({"plantuml",
       {".puml", ".plantuml", ".pu", ".wsd", ".iuml"},
       "PlantUML state, sequence and class diagrams"},
      &Reader::readPlantUml);
  Add({"mermaid",
       {".mmd", ".mermaid"},
       "Mermaid state, sequence and class diagrams"},
      &Reader::readMermaid);
  Add({"markdown",
       {".md", ".markdown", ".mdx"},
       "the PlantUML and Mermaid blocks of a Markdown file"},
      &Reader::readMarkdown);
}
