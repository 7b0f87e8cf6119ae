#include "Loads.h"
#include "References.h"

#include "Frontend/Words.h"

#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::java;

static constexpr StringLiteral Services = "/META-INF/services/";

static StringRef fileNameOf(StringRef Path) {
  return Path.substr(Path.rfind('/') + 1);
}

LoadFinder::LoadFinder(Ord &Graph) : Graph(Graph) {
  for (StringRef Name : Graph.classNames())
    LongestName = std::max(LongestName, Name.size());
}

void LoadFinder::forEachNamed(StringRef Text,
                              function_ref<void(uint32_t)> Visit) const {
  auto IsPart = [](char C) { return isWordCharacter(C) || C == '.'; };
  while (!(Text = Text.drop_until(IsPart)).empty()) {
    StringRef Word = Text.take_while(IsPart);
    Text = Text.drop_front(Word.size());
    // A nested class or a member may follow the name.
    for (Word = Word.take_front(LongestName + 1);;) {
      if (uint32_t Class = Graph.findClass(Word); Class != NoIndex)
        Visit(Class);
      size_t Cut = Word.find_last_of(".$");
      if (Cut == StringRef::npos)
        break;
      Word = Word.take_front(Cut);
    }
  }
}

void LoadFinder::addResource(StringRef Path, StringRef Bytes) {
  std::string Name = "/" + Path.str();
  auto [Entry, IsNew] = Graph.Resources.try_emplace(Name);
  if (IsNew)
    ByFileName[fileNameOf(Path)].push_back(Name);
  // Several jars may each bring one.
  OrdResource &Resource = Entry->second;
  Resource.Hash =
      fmt::format("{:016x}", llvm::xxh3_64bits(Bytes) +
                                 31 * llvm::xxh3_64bits(Resource.Hash));
  bool IsSerialized = Bytes.starts_with("\xAC\xED");
  forEachNamed(IsSerialized || !Bytes.contains('\0') ? Bytes : "",
               [&](uint32_t Class) {
                 Resource.Loads.insert(Graph.className(Class).str());
               });
  // A library loads its own services, as JDBC does its drivers.
  if (StringRef Service = Name; Service.consume_front(Services))
    Resource.IsShared = Graph.findClass(Service.split('$').first) == NoIndex &&
                        !Service.starts_with("java.util.function.") &&
                        Service != "java.lang.Runnable";
}

void LoadFinder::addResourceUse(uint32_t Owner, const std::string &Path) {
  if (!Graph.Resources.contains(Path))
    return;
  Graph.addLoad(Owner, Path);
  Used.insert(Path);
}

void LoadFinder::addText(uint32_t Owner, StringRef Text) {
  forEachNamed(Text, [&](uint32_t Class) {
    if (Class != Owner)
      Graph.addLoad(Owner, Graph.className(Class));
  });
  if (auto Found = ByFileName.find(Text.substr(Text.find_last_of("/:") + 1));
      Found != ByFileName.end())
    for (const std::string &Path : Found->second)
      addResourceUse(Owner, Path);
}

void LoadFinder::addCall(uint32_t Owner, const ClassFile &Class,
                         uint32_t Method, uint32_t Argument) {
  const Constant &Call = Class.constant(Method);
  if (Call.Kind != Tag::Methodref && Call.Kind != Tag::InterfaceMethodref)
    return;
  StringRef Server = Class.className(Call.First);
  StringRef Name = Class.text(Class.constant(Call.Second).First);
  StringRef Descriptor = Class.text(Class.constant(Call.Second).Second);
  bool IsKnown = Argument && Descriptor.split(')').first.count(';') == 1;
  if (Server == "java/util/ServiceLoader" && Name.starts_with("load")) {
    std::string Path;
    if (IsKnown && Class.constant(Argument).Kind == Tag::Class)
      Path = Services.str() + dotted(Class.className(Argument));
    addResourceUse(Owner, Path);
    // Without that file, the providers are named in modules or elsewhere.
    if (!Graph.Resources.contains(Path))
      Graph.addLoad(Owner, OrdResource::AnyClass);
    if (Path.empty())
      Graph.addLoad(Owner, OrdResource::Any);
  } else if (Server == "java/lang/Package") {
    addResourceUse(Owner, "/META-INF/MANIFEST.MF");
  } else if (!IsKnown &&
             (Name == "forName" || Name == "loadClass" || Name == "findClass" ||
              Name == "getClass") &&
             Descriptor.contains("Ljava/lang/String;") &&
             Descriptor.ends_with(")Ljava/lang/Class;") &&
             Graph.findClass(dotted(Server)) == NoIndex) {
    Graph.addLoad(Owner, OrdResource::AnyClass);
  } else if (Server == "java/util/ResourceBundle" && Name == "getBundle") {
    Graph.addLoad(Owner, OrdResource::Any);
    if (!IsKnown)
      Graph.addLoad(Owner, OrdResource::AnyClass);
  } else if (!IsKnown && Descriptor.contains("Ljava/lang/String;") &&
             (Name.starts_with("getResource") ||
              Name.starts_with("getSystemResource"))) {
    Graph.addLoad(Owner, OrdResource::Any);
  }
}

void LoadFinder::addClass(uint32_t Owner, const ClassFile &Class,
                          ArrayRef<Code> Bodies) {
  for (const Constant &C : Class.Pool) {
    if (C.Kind == Tag::String)
      addText(Owner, Class.text(C.First));
    else if (C.Kind == Tag::MethodHandle)
      addCall(Owner, Class, C.Second, 0);
  }
  auto AddAnnotations = [&](ArrayRef<Attribute> List) {
    for (const Attribute &A : List)
      Class.walkAnnotations(A, [&](ClassFile::Item What, uint32_t Value) {
        if (What == ClassFile::Item::Constant)
          addText(Owner, Class.constant(Value).Text);
      });
  };
  AddAnnotations(Class.Extras);
  for (const Member &M :
       llvm::concat<const Member>(Class.Fields, Class.Methods))
    AddAnnotations(M.Extras);

  for (const Code &Body : Bodies) {
    llvm::SmallDenseSet<uint64_t, 16> Targets;
    for (const Instruction &I : Body.Instructions)
      Targets.insert(I.Targets.begin(), I.Targets.end());
    uint32_t Pushed = 0;
    for (const Instruction &I : Body.Instructions) {
      if (I.Constant)
        addCall(Owner, Class, I.Constant,
                Pushed && !Targets.contains(I.Offset) ? Pushed : 0);
      Pushed = I.Op == LdcW ? I.Constant : 0;
    }
  }
}

void LoadFinder::finish() {
  static constexpr StringRef Packaging[] = {
      "/META-INF/MANIFEST.MF", "/META-INF/INDEX.LIST", "/META-INF/maven/*",
      "/META-INF/*.SF",        "/META-INF/*.RSA",      "/META-INF/*.DSA",
      "/META-INF/LICENSE*",    "/META-INF/NOTICE*",    "*.java"};
  std::erase_if(Graph.Resources, [&](const auto &Entry) {
    return !Used.contains(Entry.first) &&
           llvm::any_of(Packaging, [&](StringRef Glob) {
             return matchesGlob(Glob, Entry.first);
           });
  });
}
