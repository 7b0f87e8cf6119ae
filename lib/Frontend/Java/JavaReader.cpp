// Reads jars and class files, all together, into one ORD. Nested classes fold
// into their outermost class, and each pair of classes gets one edge, of the
// strongest kind that applies.

#include "Loads.h"
#include "TestClasses.h"

#include "Frontend/Zip.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace wright;
using namespace wright::java;

static constexpr StringLiteral Magic = "\xCA\xFE\xBA\xBE";

namespace {
struct LoadedClass {
  ClassFile File;
  Loc Where;
  /// Its name within an archive, if it came from one.
  StringRef Entry;
};

/// All that one class says about another, in numbers of a table of texts.
struct PendingEdge {
  Dependency Kind = Dependency::Association;
  /// Whether the supertype is really a class nested in the server.
  bool InheritsNested = false;
  Loc Where;
  SmallVector<uint32_t, 4> Uses, Sites;
};

class JavaReader {
public:
  JavaReader(Ord &Graph, Diagnostics &Diags) : Graph(Graph), Diags(Diags) {}

  void load(const Source &File);
  /// Takes the other files in \p Folder, whose classes are loaded, as
  /// resources.
  void loadResources(StringRef Folder, SourceManager &Sources);
  bool empty() const { return Classes.empty(); }
  void build();

private:
  void loadClass(StringRef Bytes, Loc Where, StringRef Entry);
  void reportBad(Loc Where, StringRef Entry, StringRef Problem);
  void noteNesting(const ClassFile &File);
  StringRef outermost(StringRef Name) const;
  uint32_t ownerOf(StringRef Name);
  void addReferences(const LoadedClass &Class, ArrayRef<Code> Bodies);
  void addEdges();

  Ord &Graph;
  Diagnostics &Diags;
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saved{Memory};
  std::deque<LoadedClass> Classes;
  /// The path and the bytes of each.
  std::vector<std::pair<StringRef, StringRef>> Resources;
  /// The folders that packages start in, each with its last slash.
  std::set<std::string> Roots;
  MethodSpeller Speller;
  llvm::StringMap<StringRef> EnclosedBy;
  /// For each name in the files, the class that it folds into, or NoIndex.
  llvm::StringMap<uint32_t> Owners;
  llvm::MapVector<std::pair<uint32_t, uint32_t>, PendingEdge> Pending;
  StringTable Texts, Outsiders;
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Dropped;
};
} // namespace

void JavaReader::reportBad(Loc Where, StringRef Entry, StringRef Problem) {
  Diags.error(Where, "{} is {}", Entry.empty() ? "this" : quoteIfNeeded(Entry),
              Problem);
}

void JavaReader::loadClass(StringRef Bytes, Loc Where, StringRef Entry) {
  if (!Bytes.starts_with(Magic)) {
    reportBad(Where, Entry,
              Entry.empty() ? "neither a class file nor a jar"
                            : "not a class file");
    return;
  }
  ClassFile File(Bytes);
  StringRef Simple = File.Name.substr(File.Name.rfind('/') + 1);
  if (Simple == "module-info" || Simple == "package-info")
    return;
  noteNesting(File);
  if (File.Damaged)
    reportBad(Where, Entry, File.describeDamage());
  else
    Classes.push_back({std::move(File), Where, Entry});
}

void JavaReader::load(const Source &File) {
  std::optional<StringRef> Archive;
  if (!File.Text.starts_with(Magic))
    Archive = findZip(File.Text);
  if (!Archive) {
    loadClass(File.Text, File.wholeFile(), "");
    // The folders of its package lead up to those of the resources.
    if (StringRef Root = File.Path; !Classes.empty() &&
                                    Root.consume_back(".class") &&
                                    Root.consume_back(Classes.back().File.Name))
      Roots.insert(Root.str());
    return;
  }
  size_t InnerJars = 0;
  forEachZipMember(
      File.slice(*Archive), Diags,
      [&](StringRef Name) {
        InnerJars += Name.ends_with(".jar");
        return !Name.starts_with("__MACOSX/");
      },
      [&](StringRef Name, StringRef Bytes) {
        if (Name.ends_with(".class"))
          loadClass(Saved.save(Bytes), File.wholeFile(), Saved.save(Name));
        else
          Resources.emplace_back(Saved.save(Name), Saved.save(Bytes));
      });
  if (InnerJars)
    Diags.warning(File.wholeFile(),
                  "left {} within this archive unread; unpack any whose "
                  "classes should count",
                  counted(InnerJars, "jar"));
}

void JavaReader::loadResources(StringRef Folder, SourceManager &Sources) {
  namespace fs = llvm::sys::fs;
  std::vector<std::string> Tops;
  for (const std::string &Root : Roots)
    if (Root.starts_with(Folder))
      Tops.push_back(Root);
  std::vector<std::string> Paths;
  bool HasJars = false;
  std::error_code Error;
  for (fs::recursive_directory_iterator It(Folder, Error), End;
       It != End && !Error; It.increment(Error)) {
    StringRef Path = It->path();
    HasJars |= Path.ends_with(".jar");
    if (llvm::sys::path::filename(Path) == ".git")
      It.no_push();
    else if (!Path.ends_with(".class") && !Path.ends_with(".jar") &&
             fs::is_regular_file(Path))
      Paths.push_back(Path.str());
  }
  if (Error)
    Diags.error({}, "cannot read '{}': {}", Folder, Error.message());
  // Gradle keeps resources in a folder without classes.
  if (Tops.empty() && !HasJars)
    Tops.push_back(Folder.str());
  llvm::sort(Paths);
  for (StringRef Path : Paths) {
    auto Top = llvm::find_if(llvm::reverse(Tops), [&](StringRef Root) {
      return Path.starts_with(Root);
    });
    if (Top == Tops.rend())
      continue;
    if (std::optional<Source> File = Sources.load(Path, Content::Bytes, Diags))
      Resources.emplace_back(Saved.save(Path.drop_front(Top->size())),
                             File->Text);
  }
}

void JavaReader::noteNesting(const ClassFile &File) {
  if (StringRef Body = findAttribute(File.Extras, "EnclosingMethod");
      !Body.empty())
    EnclosedBy[File.Name] = File.className(File.reader(Body).u2());
  ByteReader In = File.reader(findAttribute(File.Extras, "InnerClasses"));
  for (uint32_t Left = In.rest().empty() ? 0 : In.u2(); In.more(Left);) {
    StringRef Inner = File.className(In.u2());
    StringRef Outer = File.className(In.u2());
    In.take(4);
    // Before Java 5, only its name said where a local class was.
    if (!Outer.empty())
      EnclosedBy[Inner] = Outer;
    else if (Inner.contains('$'))
      EnclosedBy.try_emplace(Inner, Inner.rsplit('$').first);
  }
}

StringRef JavaReader::outermost(StringRef Name) const {
  // Damaged files may nest in a circle.
  constexpr unsigned MaxNesting = 1000;
  for (unsigned Depth = 0; Depth < MaxNesting; ++Depth) {
    StringRef Outer = EnclosedBy.lookup(Name);
    if (Outer.empty())
      break;
    Name = Outer;
  }
  return Name;
}

uint32_t JavaReader::ownerOf(StringRef Name) {
  auto [It, IsNew] = Owners.try_emplace(Name);
  if (IsNew)
    It->second = Graph.findClass(dotted(outermost(Name)));
  return It->second;
}

void JavaReader::addReferences(const LoadedClass &Class,
                               ArrayRef<Code> Bodies) {
  const ClassFile &File = Class.File;
  uint32_t From = ownerOf(File.Name);
  StringRef Top = outermost(File.Name);
  std::string Path = (Top + ".class").str();
  if (StringRef Body = findAttribute(File.Extras, "SourceFile"); !Body.empty())
    Path =
        (Top.take_front(Top.rfind('/') + 1) + File.text(File.reader(Body).u2()))
            .str();

  std::tuple<uint32_t, StringRef> Place{NoIndex, ""};
  uint32_t Site = NoIndex;
  forEachReference(File, Bodies, Speller, [&](const Reference &R) {
    uint32_t To = ownerOf(R.Target);
    if (To == NoIndex)
      Dropped.insert({From, Outsiders.intern(outermost(R.Target))});
    if (To == NoIndex || To == From)
      return;
    PendingEdge &E = Pending[{From, To}];
    StringRef Nested = R.Target.substr(Graph.className(To).size() + 1);
    // What a nested class is or holds, its outer class only uses. And to hold
    // a nested class is not to hold the outer one.
    if (R.Kind < E.Kind && Top == File.Name &&
        (R.Kind == Dependency::Inheritance || Nested.empty())) {
      E.Kind = R.Kind;
      E.InheritsNested = R.Kind == Dependency::Inheritance && !Nested.empty();
    }
    E.Where = Class.Where;
    if (!R.Used.empty())
      E.Uses.push_back(Nested.empty()
                           ? Texts.intern(R.Used)
                           : Texts.intern((Nested + "." + R.Used).str()));
    // A mention outside any member says little if there is a better one.
    if (R.Within.empty() && !E.Sites.empty())
      return;
    if (Place != std::tuple(R.Line, R.Within)) {
      Place = {R.Line, R.Within};
      Site = Texts.intern(R.Line ? fmt::format("{}:{}", Path, R.Line)
                          : R.Within.empty() ? Path
                                             : (Path + ":" + R.Within).str());
    }
    if (E.Sites.empty() || E.Sites.back() != Site)
      E.Sites.push_back(Site);
  });
}

void JavaReader::addEdges() {
  // Folding can make inheritance circular where the program's is not.
  std::vector<Digraph::Edge> Inherits;
  for (const auto &[Ends, E] : Pending)
    if (E.Kind == Dependency::Inheritance)
      Inherits.push_back(Ends);
  Components Circles = findComponents(Digraph(Graph.numClasses(), Inherits));

  for (const auto &[Ends, E] : Pending) {
    auto [From, To] = Ends;
    bool IsArtefact = E.InheritsNested && Circles.Of[From] == Circles.Of[To];
    uint32_t Number = Graph.addEdge(
        From, To, IsArtefact ? Dependency::Association : E.Kind, E.Where);
    for (uint32_t Use : E.Uses)
      Graph.addUse(Number, Texts[Use]);
    for (uint32_t Site : E.Sites)
      Graph.addSite(Number, Texts[Site]);
    OrdEdge &Made = Graph.edgeAt(Number);
    Made.Methods = llvm::count_if(
        Made.Uses, [&](uint32_t Use) { return Graph.text(Use).contains('('); });
    Made.Attributes = Made.Uses.size() - Made.Methods;
  }
  Graph.Dropped = Dropped.size();
}

void JavaReader::build() {
  // By name, so that the result does not depend on how a jar was packed.
  std::vector<const LoadedClass *> Sorted;
  for (const LoadedClass &Class : Classes)
    Sorted.push_back(&Class);
  llvm::stable_sort(Sorted, [](const LoadedClass *A, const LoadedClass *B) {
    return A->File.Name < B->File.Name;
  });
  for (const LoadedClass *Class : Sorted) {
    StringRef Top = outermost(Class->File.Name);
    uint32_t Number = Graph.addClass(dotted(Top), Class->Where);
    Speller.add(Class->File);
    if (Top == Class->File.Name)
      Graph.classAt(Number).IsAbstract =
          Class->File.Flags & (Interface | Abstract);
  }

  LoadFinder Loads(Graph);
  for (auto [Path, Bytes] : Resources)
    Loads.addResource(Path, Bytes);

  // A class that comes in several versions has the dependencies of them all.
  // Its hash follows their order too, since the first is the one that runs.
  std::vector<uint64_t> Hashes(Graph.numClasses());
  llvm::DenseSet<std::pair<uint64_t, uint32_t>> Seen;
  std::vector<Code> Bodies;
  for (const LoadedClass *Class : Sorted) {
    Bodies.clear();
    for (const Member &Method : Class->File.Methods)
      Bodies.push_back(Class->File.decode(Method));
    uint32_t Number = ownerOf(Class->File.Name);
    uint64_t Hash = hashClass(Class->File, Bodies);
    if (Seen.insert({Hash, Number}).second) {
      constexpr uint64_t OddMultiplier = 0x9E3779B97F4A7C15;
      Hashes[Number] = Hashes[Number] * OddMultiplier + Hash;
      addReferences(*Class, Bodies);
      Loads.addClass(Number, Class->File, Bodies);
    }
    if (Class->File.Damaged)
      reportBad(Class->Where, Class->Entry, Class->File.describeDamage());
  }
  for (auto [Number, Hash] : llvm::enumerate(Hashes))
    Graph.classAt(Number).Hash = fmt::format("{:016x}", Hash);
  addEdges();
  std::vector<FoldedClass> Folded;
  for (const LoadedClass *Class : Sorted)
    Folded.push_back({&Class->File, ownerOf(Class->File.Name),
                      EnclosedBy.contains(Class->File.Name)});
  addOverrides(Folded, Speller, Graph);
  addTests(Folded, Graph);
  Loads.finish();
}

/// The first archive's name, or else that of the folder that holds them all.
static std::string unitName(ArrayRef<Source> Files) {
  namespace path = llvm::sys::path;
  if (Files.size() == 1 || !Files.front().Path.ends_with(".class"))
    return Files.front().stem();
  StringRef Folder = path::parent_path(Files.front().Path);
  for (const Source &File : Files)
    while (!Folder.empty() && !path::parent_path(File.Path).starts_with(Folder))
      Folder = path::parent_path(Folder);
  StringRef Name = path::filename(Folder).trim("./");
  return Name.empty() ? "classes" : Name.str();
}

static void readJava(ArrayRef<Source> Inputs, Module &M, Session &S) {
  std::vector<Source> Files(Inputs), Folders(Inputs);
  auto IsFolder = [](const Source &File) { return File.Path.ends_with("/"); };
  llvm::erase_if(Files, IsFolder);
  llvm::erase_if(Folders, std::not_fn(IsFolder));
  if (Files.empty()) {
    S.Diags.error({}, "'{}' holds no compiled class", Folders[0].Path);
    return;
  }
  auto Graph = std::make_unique<Ord>(unitName(Files), Files[0].wholeFile());
  size_t ErrorsBefore = S.Diags.numErrors();
  JavaReader Reader(*Graph, S.Diags);
  for (const Source &File : Files)
    Reader.load(File);
  for (const Source &Folder : Folders)
    Reader.loadResources(Folder.Path, S.Sources);
  if (S.Diags.numErrors() != ErrorsBefore)
    return;
  if (Reader.empty()) {
    S.Diags.error(Files[0].wholeFile(), "this file holds no compiled class");
    return;
  }
  Reader.build();
  M.add(std::move(Graph));
}

void registerJavaReader(Registry &R) {
  R.addReader(
      {.Name = "java",
       .Extensions = {".jar", ".class", ".war", ".jmod"},
       .Summary = "compiled Java: jars, class files and folders of them",
       .Read = readJava,
       .Holds = Content::Bytes,
       .ReadsFolders = true,
       .SharesFolders = true});
}
