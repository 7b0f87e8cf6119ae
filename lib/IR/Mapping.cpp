#include "wright/IR/Mapping.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/xxhash.h"

using namespace wright;

void MeaningTable::add(Entry New) {
  ByPattern.try_emplace(New.Pattern, Entries.size());
  if (New.Pattern.find_first_of("*?") != std::string::npos)
    Globs.push_back(Entries.size());
  Entries.push_back(std::move(New));
}

const Meaning &MeaningTable::operator[](StringRef Name) const {
  static const Meaning Nothing;
  if (auto Found = ByPattern.find(Name); Found != ByPattern.end())
    return Entries[Found->second].Is;
  if (Name != "TICK")
    for (size_t I : Globs)
      if (matchesGlob(Entries[I].Pattern, Name))
        return Entries[I].Is;
  return Nothing;
}

bool MeaningTable::anyIgnores(StringRef Name) const {
  return (*this)[Name].Kind == Meaning::Ignore ||
         llvm::any_of(Globs, [&](size_t I) {
           return Entries[I].Is.Kind == Meaning::Ignore &&
                  matchesGlob(Entries[I].Pattern, Name);
         });
}

/// Letters, digits and underscores. A hash makes up for whatever was replaced.
static std::string toIdentifier(StringRef Text) {
  std::string Plain = Text.str();
  for (char &C : Plain)
    C = llvm::isAlnum(C) ? C : '_';
  if (Plain == Text)
    return Plain;
  return fmt::format("{}_{:08x}", Plain, llvm::xxh3_64bits(Text) >> 32);
}

std::string Mapping::className(Framework F, StringRef SuiteName) const {
  if (!Harnesses[F].Name.empty())
    return Harnesses[F].Name;
  std::string Name;
  bool StartsWord = true;
  for (char C : SuiteName) {
    if (llvm::isAlnum(C))
      Name += StartsWord ? llvm::toUpper(C) : C;
    StartsWord = !llvm::isAlnum(C);
  }
  if (Name.empty() || llvm::isDigit(Name.front()))
    Name.insert(0, "Model");
  // Two names in another script must not come out the same.
  if (!llvm::isASCII(SuiteName))
    Name += fmt::format("{:06x}", llvm::xxh3_64bits(SuiteName) >> 40);
  return Name + "Test";
}

std::string Mapping::functionName(Framework F, StringRef TestId) {
  // The prefix keeps an id from being a keyword, or starting with a digit.
  bool IsSafe = F != Framework::Pytest && TestId.starts_with("t_");
  return (IsSafe ? "" : "test_") + toIdentifier(TestId);
}

std::string Mapping::generatedTest(Framework F, StringRef SuiteName,
                                   StringRef TestId) const {
  const Harness &H = Harnesses[F];
  std::string Class = className(F, SuiteName);
  std::string Function = functionName(F, TestId);
  if (F == Framework::GTest)
    return Class + "." + Function;
  if (F == Framework::JUnit)
    return (H.Package.empty() ? "" : H.Package + ".") + Class + "#" + Function;
  if (!H.File.empty())
    return H.File + "::" + Function;
  return fmt::format("test_{}.py::{}", StringRef(Class).drop_back(4).lower(),
                     Function);
}

ArrayRef<std::string> Mapping::existingTests(Framework F,
                                             StringRef TestId) const {
  for (const StandIn &S : StandIns)
    if (S.TestId == TestId)
      return S.Names[F];
  return {};
}

std::vector<std::string> Mapping::testsFor(Framework F, StringRef SuiteName,
                                           StringRef TestId) const {
  ArrayRef<std::string> Existing = existingTests(F, TestId);
  if (!Existing.empty())
    return Existing.vec();
  return {generatedTest(F, SuiteName, TestId)};
}

static void printTable(raw_ostream &OS, StringRef What,
                       const MeaningTable &Table) {
  static constexpr StringRef Forms[] = {"unmapped", "run", "expect", "ignore"};
  for (const MeaningTable::Entry &E : Table.entries()) {
    OS << "  " << What << ' ' << quoteIfNeeded(E.Pattern) << " : "
       << Forms[E.Is.Kind];
    for (auto [Name, Code, Arrange] :
         llvm::zip(FrameworkNames, E.Is.Code.Values, E.Is.Arrange.Values)) {
      if (!Code.empty())
        OS << ' ' << Name << '=' << quoteIfNeeded(Code);
      if (!Arrange.empty())
        OS << " arrange." << Name << '=' << quoteIfNeeded(Arrange);
    }
    for (const std::string &Alias : E.Is.Aliases)
      OS << " log=" << quoteIfNeeded(Alias);
    OS << '\n';
  }
}

void Mapping::print(raw_ostream &OS) const {
  OS << "mapping " << quoteIfNeeded(name()) << " {\n";
  printTable(OS, "event", Events);
  printTable(OS, "guard", Guards);
  printTable(OS, "action", Actions);
  for (const StandIn &S : StandIns) {
    OS << "  test " << quoteIfNeeded(S.TestId) << " :";
    for (auto [Name, Tests] : llvm::zip(FrameworkNames, S.Names.Values))
      for (const std::string &Test : Tests)
        OS << ' ' << Name << '=' << quoteIfNeeded(Test);
    OS << '\n';
  }
  for (const SpanTie &T : SpanTies)
    OS << "  span " << quoteIfNeeded(T.Pattern) << " : "
       << quoteIfNeeded(T.Target) << '\n';
  OS << "}\n";
}

void Mapping::draw(Picture &Out) const {
  using Shape = Picture::Shape;
  for (const MeaningTable *Table : {&Events, &Guards, &Actions}) {
    for (const MeaningTable::Entry &E : Table->entries()) {
      uint32_t From = Out.Nodes.size();
      Out.Nodes.push_back({E.Pattern, Shape::Rounded, NoIndex, false, E.Where});
      auto Link = [&](StringRef Text, StringRef Label) {
        Out.Edges.push_back({From, uint32_t(Out.Nodes.size()), Label.str()});
        Out.Nodes.push_back({Text.str(), Shape::Box});
      };
      if (E.Is.Kind == Meaning::Expect || E.Is.Kind == Meaning::Ignore)
        Link(E.Is.Kind == Meaning::Expect ? "expected" : "ignored", "");
      for (auto [Name, Code] : llvm::zip(FrameworkNames, E.Is.Code.Values))
        if (!Code.empty())
          Link(Code, Name);
    }
  }
}

Record Mapping::summarize() const {
  return {{"events", Events.entries().size()}, {"tests", StandIns.size()}};
}

static SmallVector<StringRef, 2> splitAt(StringRef Text, StringRef Separator) {
  SmallVector<StringRef, 2> Pieces;
  // A string or a block in braces stays whole.
  for (size_t I = 0; I <= Text.size(); ++I) {
    if (I < Text.size() && !Text.drop_front(I).starts_with(Separator)) {
      size_t Kind = StringRef("'\"{").find(Text[I]);
      size_t End = Kind == StringRef::npos ||
                           (Kind == 0 && I && llvm::isAlnum(Text[I - 1]))
                       ? StringRef::npos
                       : Text.find("'\"}"[Kind], I + 1);
      I = End == StringRef::npos ? I : End;
      continue;
    }
    if (I)
      Pieces.push_back(Text.take_front(I));
    if (I == Text.size())
      break;
    Text = Text.drop_front(I + Separator.size());
    I = size_t(-1);
  }
  return Pieces;
}

SmallVector<StringRef, 2> wright::splitGuards(StringRef Note) {
  return splitAt(Note, ", then ");
}

SmallVector<StringRef, 2> wright::splitActions(StringRef Note) {
  return splitAt(Note, "; ");
}

const Mapping &wright::mappingOf(const Module &M) {
  static const Mapping Empty("", {});
  std::vector<Mapping *> All = M.all<Mapping>();
  return All.empty() ? Empty : *All.front();
}

void wright::warnOfStrayEvents(const Mapping &Map, ArrayRef<StringRef> Events,
                               Diagnostics &Diags) {
  llvm::StringSet<> Known(Events);
  for (const MeaningTable::Entry &E : Map.Events.entries())
    if (E.Is.Kind != Meaning::Ignore && !Known.contains(E.Pattern) &&
        llvm::none_of(Events,
                      [&](StringRef N) { return matchesGlob(E.Pattern, N); }))
      Diags.warning(E.Where, "no event of the model matches '{}'", E.Pattern)
          .suggest(E.Pattern, Events);
}
