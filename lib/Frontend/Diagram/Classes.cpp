// Class diagrams, to object relation diagrams.

#include "Members.h"
#include "Parse.h"

#include "Frontend/Words.h"
#include "wright/IR/Ord.h"

using namespace wright;
using namespace wright::diagram;
using Form = StatementParser::Form;

namespace {
class ClassReader {
public:
  static constexpr size_t MaxDepth = 200;
  static constexpr uint32_t Foreign = NoIndex - 1;

  ClassReader(Diagram &D, Diagnostics &Diags)
      : D(D), Diags(Diags), Parser(D, Diags) {}

  std::unique_ptr<Ord> run();

private:
  struct Scope {
    /// The names of the packages around, each with its dot.
    StringRef Prefix;
    /// The class whose members follow, Foreign for the fields of something
    /// else, or NoIndex.
    uint32_t Class;
    Loc Opener;
  };
  /// A statement that waits until all classes are declared.
  struct Use {
    Statement Parts;
    StringRef Prefix;
    Loc Where;
  };

  /// The same for a member, whose types may be classes.
  struct Member {
    uint32_t Class;
    Line Text;
  };

  /// The first scope is the diagram's own.
  bool isTooDeep() const { return Open.size() - 1 > MaxDepth; }
  std::string dotted(StringRef Id) const;
  void noteLabel(StringRef Text);
  void read(Line L);
  std::optional<Line> declare(const Line &L, StringRef Keyword);
  std::optional<Line> openPackage(const Line &L);
  void declareForeign(const Line &L);
  uint32_t define(const Name &N, StringRef Prefix);
  uint32_t find(StringRef Id, StringRef Prefix) const;
  uint32_t resolve(const Name &N, StringRef Prefix, StringRef Partner = "");
  void addMember(uint32_t Class, const Line &L);
  void addUsesOfTypes();
  void relate(const Use &U);

  Diagram &D;
  Diagnostics &Diags;
  StatementParser Parser;
  std::unique_ptr<Ord> Graph = std::make_unique<Ord>(D.unitName(), D.Where);
  std::vector<Scope> Open{{"", NoIndex, {}}};
  /// What a `{` on a line of its own would open.
  Scope Pending = Open.back();
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saved{Memory};
  std::vector<Use> Uses;
  std::vector<Member> Members;
  llvm::DenseSet<uint32_t> Enumerations;
  /// For each class, the packages around it.
  std::vector<StringRef> Homes;
  /// Classes by their id with its packages, and by the id's last part alone.
  llvm::StringMap<uint32_t> Qualified;
  llvm::StringMap<SmallVector<uint32_t, 1>> Simple;
  llvm::StringSet<> Packages;
  /// The text that Mermaid draws for an id.
  llvm::StringMap<StringRef> Labels;
};
} // namespace

static bool isAbstract(StringRef Word) {
  std::string Lower = Word.lower();
  return StringRef(Lower).starts_with("abstract") || Lower == "interface" ||
         Lower == "protocol" || Lower == "trait";
}

static StringRef lastPart(StringRef Id) {
  return Id.substr(Id.find_last_of(".:") + 1);
}

/// \p Id with a dot for each separator that the diagram has chosen.
std::string ClassReader::dotted(StringRef Id) const {
  if (D.Separator.empty() || D.Separator == ".")
    return Id.str();
  return replaceAll(Id, D.Separator, ".");
}

uint32_t ClassReader::define(const Name &N, StringRef Prefix) {
  // A name with a dot says itself where it belongs.
  StringRef Id = N.Id, Home = Prefix;
  if (Id.consume_front(".") || Id.contains('.'))
    Prefix = "";
  auto [Known, IsNew] = Qualified.try_emplace(Prefix.str() + dotted(Id));
  if (IsNew) {
    std::string Drawn =
        plainText(N.Shown.empty() ? Labels.lookup(N.Id) : N.Shown, D.Written);
    std::string Shown =
        Prefix.str() + (Drawn.empty() ? plainText(Id, D.Written) : Drawn);
    if (Graph->findClass(Shown) != NoIndex)
      Shown = Known->getKey();
    Known->second = Graph->addClass(Shown, N.Where);
    Homes.resize(Graph->numClasses());
    StringRef Key = Known->getKey();
    Homes[Known->second] =
        Key.contains('.') ? Key.take_front(Key.rfind('.') + 1) : Home;
    Simple[lastPart(Id)].push_back(Known->second);
  }
  return Known->second;
}

/// Looks outwards from the package \p Prefix, then for the only class of that
/// name anywhere.
uint32_t ClassReader::find(StringRef Id, StringRef Prefix) const {
  if (Id.consume_front("."))
    Prefix = "";
  for (;; Prefix = Prefix.take_front(Prefix.drop_back().rfind('.') + 1)) {
    if (auto Known = Qualified.find(Prefix.str() + dotted(Id));
        Known != Qualified.end())
      return Known->second;
    if (Prefix.empty())
      break;
  }
  auto Namesakes = Simple.find(Id);
  return Namesakes == Simple.end() ? NoIndex : Namesakes->second.front();
}

/// Of several classes with the name, one beside \p Partner goes first.
uint32_t ClassReader::resolve(const Name &N, StringRef Prefix,
                              StringRef Partner) {
  StringRef Near = Prefix;
  if (auto Other = Simple.find(Partner);
      Prefix.empty() && !Qualified.contains(N.Id) && Other != Simple.end() &&
      Other->second.size() == 1)
    Near = Homes[Other->second.front()];
  uint32_t Class = find(N.Id, Near);
  // An arrow may end at `Class::member`.
  if (Class == NoIndex && N.Id.contains("::"))
    Class = find(N.Id.rsplit("::").first, Prefix);
  if (Class == NoIndex)
    return define(N, Prefix);
  if (auto Namesakes = Simple.find(N.Id);
      Prefix.empty() && !Qualified.contains(N.Id) &&
      Namesakes != Simple.end() && Namesakes->second.size() > 1)
    Diags.warning(N.Where,
                  "several classes are called '{}'; this is read as "
                  "'{}'",
                  N.Id, Graph->className(Class));
  return Class;
}

/// Parameters are free text, so methods of one name count as one.
void ClassReader::addMember(uint32_t Class, const Line &L) {
  StringRef Text = L.Text;
  if (Text.consume_front("<<") || Text.consume_front("\xC2\xAB")) {
    Graph->classAt(Class).IsAbstract |=
        isAbstract(Text.ltrim().take_while(llvm::isAlpha));
    if (Text.ltrim().starts_with_insensitive("enum"))
      Enumerations.insert(Class);
    return;
  }
  Members.push_back({Class, L});
  Graph->classAt(Class).IsAbstract |=
      D.isMermaid()
          ? Text.contains(")*") || (Text.contains('(') && Text.ends_with("*"))
          : Text.contains_insensitive("{abstract}");
  if (!Text.contains('(') || Text.starts_with("-") || Text.starts_with("..") ||
      Text.starts_with("==") || Text.contains("{static}") ||
      Text.contains("{classifier}") || Text.contains("{field}") ||
      Text.contains(")$") || Text.ends_with("$"))
    return;
  StringRef Head = Text.split('(').first.rtrim();
  StringRef Method = Head.substr(Head.find_last_of(" \t+#~*&}") + 1);
  if (!Method.empty() && !Head.contains('=') && !Head.contains(": ") &&
      Method != lastPart(Graph->className(Class)))
    Graph->addDeclared(Class, Method.str() + "()");
}

/// An arrow that is drawn says best what the dependency is, so it stands alone.
void ClassReader::addUsesOfTypes() {
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Drawn;
  for (const OrdEdge &E : Graph->edges())
    Drawn.insert({E.From, E.To});
  for (const auto &[Class, L] : Members) {
    if (Enumerations.contains(Class))
      continue;
    std::string Text = plainText(L.Text, D.Written);
    for (StringRef Type : findTypes(Text)) {
      uint32_t Server = find(Type, Homes[Class]);
      if (Server == NoIndex)
        Server = find(replaceAll(Type, "::", "."), Homes[Class]);
      if (Server != NoIndex && !Drawn.contains({Class, Server}))
        Graph->addEdge(Class, Server, Dependency::Association, L.Where);
    }
  }
}

/// Each returns what follows the brace, if the line opens a block.
std::optional<Line> ClassReader::declare(const Line &L, StringRef Keyword) {
  // PlantUML takes nearly any run of characters for a name that is declared.
  Line Quoted = L;
  StringRef Id = L.Text.take_front(L.Text.find_first_of(" {<\"#["));
  if (!D.isMermaid() && !Id.ends_with(":") &&
      Id.find_first_of(":-/\\(*&") != StringRef::npos)
    Quoted.Text = Saved.save("\"" + Id + "\"" + L.Text.drop_front(Id.size()));
  std::optional<Statement> S = Parser.parse(Quoted, Form::Declaration);
  if (!S) {
    if (L.Text.ends_with("{"))
      Open.push_back({Open.back().Prefix, NoIndex, L.Where});
    return std::nullopt;
  }
  StringRef Prefix = Open.back().Prefix;
  // Mermaid has one name space, however its classes are grouped.
  uint32_t Class = D.isMermaid() ? find(S->Left.Id, Prefix) : NoIndex;
  if (Class == NoIndex)
    Class = define(S->Left, Prefix);
  Graph->classAt(Class).IsAbstract |=
      isAbstract(Keyword) || llvm::any_of(S->Left.Stereotypes, isAbstract);
  if (Keyword == "enum")
    Enumerations.insert(Class);
  for (Name &Parent : S->Others) {
    Statement Inherits;
    Inherits.Left = S->Left;
    Inherits.Arrow = "--|>";
    Inherits.Right = std::move(Parent);
    Uses.push_back({std::move(Inherits), Prefix, L.Where});
  }
  Pending = {Prefix, Class, S->Left.Where};
  if (S->Body)
    Open.push_back(Pending);
  return S->Body;
}

std::optional<Line> ClassReader::openPackage(const Line &L) {
  Pending = {Open.back().Prefix, NoIndex, L.Where};
  // The rest of `together {` names nothing.
  if (L.Text.starts_with("{")) {
    Open.push_back(Pending);
    return L.after(1);
  }
  std::optional<Statement> S = Parser.parse(L, Form::Package);
  if (S) {
    StringRef Shown = S->Left.Shown.empty() ? S->Left.Id : S->Left.Shown;
    Packages.insert(S->Left.Id);
    Pending.Prefix =
        Saved.save(Pending.Prefix + plainText(Shown, D.Written) + ".");
  }
  if (S ? S->Body.has_value() : L.Text.ends_with("{"))
    Open.push_back(Pending);
  return S ? S->Body : std::nullopt;
}

/// An object, an actor or the like is no class, and its arrows are no edges.
void ClassReader::declareForeign(const Line &L) {
  if (std::optional<Statement> S = Parser.parse(L, Form::Participant))
    D.Notes.insert(S->Left.Id);
  if (L.Text.ends_with("{"))
    Open.push_back({Open.back().Prefix, Foreign, L.Where});
}

static bool isClassWord(StringRef Word, Language Written) {
  return Word == "class" ||
         (Written == Language::PlantUml &&
          llvm::is_contained<StringRef>(
              {"abstract", "interface", "enum", "annotation", "entity",
               "struct", "protocol", "exception", "metaclass", "stereotype",
               "record", "dataclass", "static", "circle", "diamond"},
              Word));
}

void ClassReader::read(Line L) {
  size_t Closers = 0;
  auto TakeClosers = [&] {
    for (size_t Openers = L.Text.count('{'), All = L.Text.count('}');
         Openers < All && L.Text.ends_with("}"); --All, ++Closers)
      L = L.slice(L.Text.drop_back());
  };
  while (Open.back().Class == NoIndex && !L.Text.empty()) {
    Line Bare = L.after(StringRef("+-#~").contains(L.Text.front()) ? 1 : 0);
    std::string Word = Bare.keyword();
    Line Tail = Bare.after(Word.size());
    std::optional<Line> Inside;
    if ((Tail.Text.starts_with(":") &&
         !Bare.Text.substr(Word.size()).starts_with(" ::")) ||
        isTooDeep())
      break;
    if (isClassWord(Word, D.Written)) {
      if (Word != "class" && Tail.keyword() == "class")
        Tail = Tail.after(5);
      Inside = declare(Tail, Word);
    } else if (llvm::is_contained<StringRef>({"package", "namespace",
                                              "together", "rectangle", "frame",
                                              "folder"},
                                             Word)) {
      Inside = openPackage(Tail);
    } else if (!D.isMermaid() && !Tail.Text.empty() &&
               llvm::is_contained<StringRef>(
                   {"object", "map", "actor", "usecase", "component", "node",
                    "cloud", "database", "queue", "file", "artifact", "storage",
                    "card", "agent", "boundary", "control", "collections",
                    "person"},
                   Word)) {
      if (L.Text.ends_with("{") && Word != "object" && Word != "map")
        Inside = openPackage(Tail);
      else
        declareForeign(Tail);
    } else if (L.Text == "{") {
      Open.push_back(Pending);
    } else {
      break;
    }
    if (!Inside && !Closers)
      return;
    L = Inside.value_or(L.after(L.Text.size()));
    TakeClosers();
  }

  // A diagram of its own may stand between double braces.
  if (L.Text == "{{" && Open.back().Class != NoIndex) {
    Open.insert(Open.end(), 2, {Open.back().Prefix, Foreign, L.Where});
    return;
  }
  TakeClosers();
  if (Open.back().Class != NoIndex) {
    if (Open.back().Class != Foreign)
      addMember(Open.back().Class, L);
  } else if (!L.Text.empty()) {
    Form Expected =
        L.Text.starts_with("<<") ? Form::Annotation : Form::ClassLine;
    if (std::optional<Statement> S = Parser.parse(L, Expected))
      Uses.push_back({std::move(*S), Open.back().Prefix, L.Where});
  }
  for (; Closers > 0 && Open.size() > 1; --Closers)
    Open.pop_back();
  if (Closers > 0)
    Diags.error(L.Where, "this closes no class or package");
}

namespace {
/// What one end of an arrow shows.
enum class Head : uint8_t { None, Open, Triangle, Diamond, Cross };
} // namespace

static Head headOf(StringRef Text) {
  if (Text == "<|" || Text == "|>" || Text == "^" || Text == "()")
    return Head::Triangle;
  // A class that is nested in another is a part of it.
  if (Text == "*" || Text == "o" || Text == "+")
    return Head::Diamond;
  if (Text.find_first_of("<>()") != StringRef::npos)
    return Head::Open;
  return Text == "x" ? Head::Cross : Head::None;
}

void ClassReader::relate(const Use &U) {
  const Statement &S = U.Parts;
  if (D.Notes.contains(S.Left.Id) || D.Notes.contains(S.Right.Id))
    return;
  for (const Name *End : {&S.Left, &S.Right}) {
    if (Packages.contains(End->Id) && find(End->Id, U.Prefix) == NoIndex) {
      if (S.IsHidden)
        return;
      Diagnostic &Warning = Diags.warning(
          End->Where, "this line is left out: '{}' is a package, not a class",
          End->Id);
      // An arrow between two packages only sums up those of their classes.
      if (!Packages.contains(S.Left.Id) ||
          !(S.Arrow.empty() || Packages.contains(S.Right.Id)))
        D.omit(Warning, "draw the arrow to the classes that it stands for");
      return;
    }
  }
  uint32_t Left = resolve(S.Left, U.Prefix, S.Right.Id);
  if (S.Arrow.empty()) {
    Graph->classAt(Left).IsAbstract |=
        llvm::any_of(S.Left.Stereotypes, isAbstract);
    addMember(Left, S.Label);
    return;
  }
  uint32_t Right = resolve(S.Right, U.Prefix, S.Left.Id);
  if (S.IsHidden)
    return;
  if (!S.Others.empty()) {
    // `(A, B) .. C` makes C the class of an association between A and B.
    uint32_t Partner = resolve(S.Others.front(), U.Prefix);
    if (!S.PairIsLeft)
      std::swap(Left, Right);
    for (uint32_t End : {Left, Partner})
      Graph->addEdge(Right, End, Dependency::Association, U.Where);
    return;
  }

  StringRef Arrow = S.Arrow;
  Head AtLeft = headOf(Arrow.take_front(Arrow.find_first_of("-.=")));
  Head AtRight = headOf(Arrow.substr(Arrow.find_last_of("-.=") + 1));
  auto Add = [&](uint32_t From, Head Near, uint32_t To, Head Far) {
    if (Far == Head::Triangle)
      Graph->addEdge(From, To, Dependency::Inheritance, U.Where);
    else if (Near == Head::Diamond)
      Graph->addEdge(From, To, Dependency::Aggregation, U.Where);
    else if (Far == Head::Open ||
             (Far == Head::None && (Near == Head::None || Near == Head::Cross)))
      Graph->addEdge(From, To, Dependency::Association, U.Where);
  };
  Add(Left, AtLeft, Right, AtRight);
  Add(Right, AtRight, Left, AtLeft);
}

/// Any declaration of a class may label it, as in `class A["Order Service"]`.
void ClassReader::noteLabel(StringRef Text) {
  auto [Before, After] = Text.split("[\"");
  StringRef Id = Before.rsplit("class ").second.split('~').first.trim(" \t`");
  if (!Id.empty() && After.contains("\"]"))
    Labels[Id] = After.split("\"]").first;
}

std::unique_ptr<Ord> ClassReader::run() {
  if (D.isMermaid())
    for (const Line &L : D.Lines)
      noteLabel(L.Text);
  for (const Line &L : D.Lines) {
    read(L);
    if (isTooDeep()) {
      Diags.error(Open.back().Opener,
                  "packages nest more than {} deep, which is the limit",
                  MaxDepth);
      return nullptr;
    }
  }
  if (Open.size() > 1)
    D.reportUnclosed(Open.back().Opener, "}", Diags);
  for (const Use &U : Uses)
    relate(U);
  addUsesOfTypes();
  return Graph->numClasses() || !D.LeftOut.empty() ? std::move(Graph) : nullptr;
}

std::unique_ptr<Unit> diagram::readClasses(Diagram &D, Diagnostics &Diags) {
  return ClassReader(D, Diags).run();
}
