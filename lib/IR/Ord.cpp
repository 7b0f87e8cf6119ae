#include "wright/IR/Ord.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace wright;

StringRef wright::dependencyName(Dependency Kind) {
  static constexpr StringLiteral Spellings[] = {"I", "Ag", "As", "Dy"};
  return Spellings[static_cast<size_t>(Kind)];
}

uint32_t Ord::addClass(StringRef Name, Loc Where) {
  uint32_t Class = Names.intern(Name);
  if (Class == Classes.size())
    Classes.push_back({Where});
  return Class;
}

void Ord::append(SmallVectorImpl<uint32_t> &Items, List Which, uint32_t Owner,
                 StringRef Text) {
  constexpr size_t MaxSearched = 32;
  uint32_t Number = Texts.intern(Text);
  if (llvm::is_contained(ArrayRef(Items).take_front(MaxSearched), Number))
    return;
  if (Items.size() < MaxSearched ||
      Listed.insert({Owner * 8 + static_cast<uint32_t>(Which), Number}).second)
    Items.push_back(Number);
}

void Ord::addDeclared(uint32_t Class, StringRef Method) {
  append(Classes[Class].Declares, List::Declares, Class, Method);
}

void Ord::addOverride(uint32_t Class, StringRef Method) {
  append(Classes[Class].Overrides, List::Overrides, Class, Method);
}

void Ord::addCalledBy(uint32_t Class, StringRef Ancestor) {
  append(Classes[Class].CalledBy, List::CalledBy, Class, Ancestor);
}

void Ord::addTest(uint32_t Class, StringRef Test) {
  append(Classes[Class].Tests, List::Tests, Class, Test);
}

void Ord::addLoad(uint32_t Class, StringRef ClassOrResource) {
  append(Classes[Class].Loads, List::Loads, Class, ClassOrResource);
}

void Ord::copyClass(const Ord &From, uint32_t Class, uint32_t To) {
  const OrdClass &C = From.classAt(Class);
  Classes[To] = {C.Where, C.IsAbstract, C.IsPackage, C.Hash};
  for (uint32_t Method : C.Declares)
    addDeclared(To, From.text(Method));
  for (uint32_t Method : C.Overrides)
    addOverride(To, From.text(Method));
  for (uint32_t Ancestor : C.CalledBy)
    addCalledBy(To, From.text(Ancestor));
  for (uint32_t Test : C.Tests)
    addTest(To, From.text(Test));
  for (uint32_t Loaded : C.Loads)
    addLoad(To, From.text(Loaded));
}

void Ord::copyEdge(const Ord &Other, const OrdEdge &E, uint32_t From,
                   uint32_t To) {
  uint32_t Copy = addEdge(From, To, E.Kind, E.Where);
  Edges[Copy].Attributes = E.Attributes;
  Edges[Copy].Methods = E.Methods;
  for (uint32_t Use : E.Uses)
    addUse(Copy, Other.text(Use));
  for (uint32_t Site : E.Sites)
    addSite(Copy, Other.text(Site));
}

static std::pair<uint32_t, uint32_t> edgeKey(uint32_t From, uint32_t To,
                                             Dependency How) {
  return {From, To * 4 + static_cast<uint32_t>(How)};
}

uint32_t Ord::addEdge(uint32_t From, uint32_t To, Dependency How, Loc Where) {
  if (From == To)
    return NoIndex;
  auto [It, IsNew] =
      EdgeNumbers.try_emplace(edgeKey(From, To, How), Edges.size());
  if (IsNew)
    Edges.push_back({From, To, How, Where});
  return It->second;
}

uint32_t Ord::findEdge(uint32_t From, uint32_t To, Dependency How) const {
  auto It = EdgeNumbers.find(edgeKey(From, To, How));
  return It == EdgeNumbers.end() ? NoIndex : It->second;
}

void Ord::addUse(uint32_t Edge, StringRef Member) {
  if (Edge != NoIndex)
    append(Edges[Edge].Uses, List::Uses, Edge, Member);
}

void Ord::addSite(uint32_t Edge, StringRef FileAndLine) {
  if (Edge != NoIndex)
    append(Edges[Edge].Sites, List::Sites, Edge, FileAndLine);
}

void Ord::replaceWith(Ord &&Other) {
  Dropped = Other.Dropped;
  Resources = std::move(Other.Resources);
  Names = std::move(Other.Names);
  Texts = std::move(Other.Texts);
  Classes = std::move(Other.Classes);
  Edges = std::move(Other.Edges);
  EdgeNumbers = std::move(Other.EdgeNumbers);
  Listed = std::move(Other.Listed);
}

Digraph Ord::parents() const {
  std::vector<Digraph::Edge> Inherits;
  for (const OrdEdge &E : Edges)
    if (E.Kind == Dependency::Inheritance)
      Inherits.emplace_back(E.From, E.To);
  return {numClasses(), Inherits};
}

/// \p Text as one word of a line. Brackets protect the commas within them.
static std::string spellWord(StringRef Text) {
  // The reader also parts words at wide blanks, commas and brackets.
  static constexpr StringRef Wide[] = {"\xC2\xA0", "\xE2\x80", "\xE3\x80",
                                       "\xEF\xBB", "\xEF\xBC"};
  int Depth = 0;
  bool IsPlain = !Text.empty() && !StringRef("('{}[]").contains(Text.front());
  for (char C : Text) {
    Depth += (C == '(') - (C == ')');
    IsPlain &= static_cast<unsigned char>(C) > ' ' && C != '"' && C != '#' &&
               C != '=' && Depth >= 0 && (Depth > 0 || (C != ',' && C != ';'));
  }
  if (IsPlain && !llvm::isASCII(Text))
    IsPlain = llvm::json::isUTF8(Text) && llvm::none_of(Wide, [&](StringRef W) {
                return Text.contains(W);
              });
  if (IsPlain && Depth == 0)
    return Text.str();
  return jsonString(Text);
}

void Ord::print(raw_ostream &OS) const {
  OS << FormatName << ' ' << FormatVersion << '\n';
  OS << "# ord " << quoteIfNeeded(name()) << ": "
     << counted(numClasses(), "class", "classes") << ", "
     << counted(Edges.size(), "edge");
  if (Dropped)
    OS << ", " << Dropped << " to other classes dropped";
  OS << '\n';
  auto PrintEach = [&](StringRef Key, ArrayRef<uint32_t> Items) {
    for (uint32_t Item : Items)
      OS << ' ' << Key << '=' << spellWord(Texts[Item]);
  };
  std::vector<std::string> Words;
  for (auto [Name, Class] : llvm::zip(Names.strings(), Classes)) {
    OS << Words.emplace_back(spellWord(Name));
    if (Class.IsAbstract)
      OS << " abstract";
    if (Class.IsPackage)
      OS << " package";
    if (!Class.Hash.empty())
      OS << " hash=" << spellWord(Class.Hash);
    PrintEach("declares", Class.Declares);
    PrintEach("overrides", Class.Overrides);
    PrintEach("called-by", Class.CalledBy);
    PrintEach("test", Class.Tests);
    PrintEach("loads", Class.Loads);
    OS << '\n';
  }
  for (const auto &[Path, Resource] : Resources) {
    OS << spellWord(Path)
       << " resource=" << (Resource.IsShared ? "shared" : "own");
    if (!Resource.Hash.empty())
      OS << " hash=" << spellWord(Resource.Hash);
    for (const std::string &Loaded : Resource.Loads)
      OS << " loads=" << spellWord(Loaded);
    OS << '\n';
  }
  for (const OrdEdge &E : Edges) {
    OS << Words[E.From] << ' ' << Words[E.To] << ' ' << dependencyName(E.Kind);
    if (E.Attributes != NoIndex)
      OS << " attributes=" << E.Attributes;
    if (E.Methods != NoIndex)
      OS << " methods=" << E.Methods;
    PrintEach("uses", E.Uses);
    PrintEach("at", E.Sites);
    OS << '\n';
  }
}

Record Ord::summarize() const {
  return {
      {"classes", numClasses()}, {"edges", Edges.size()}, {"dropped", Dropped}};
}

void Ord::draw(Picture &Out) const {
  for (auto [Name, Class] : llvm::zip(Names.strings(), Classes))
    Out.Nodes.push_back(
        {Name.str(),
         Class.IsAbstract ? Picture::Shape::Rounded : Picture::Shape::Box,
         NoIndex, false, Class.Where});
  for (const OrdEdge &E : Edges) {
    Picture::Line Style = E.Kind == Dependency::Dynamic ? Picture::Line::Dashed
                          : E.Kind == Dependency::Association
                              ? Picture::Line::Solid
                              : Picture::Line::Bold;
    Out.Edges.push_back(
        {E.From, E.To, dependencyName(E.Kind).str(), Style, E.Where});
  }
}
