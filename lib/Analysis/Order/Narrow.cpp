// Passes that make an ORD smaller: fewer classes, or packages for classes.

#include "Planning.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::order;

/// Where each package name within \p Name ends. A separator within a
/// template's brackets does not count, nor one in a file name after "@".
static SmallVector<size_t> packageEnds(StringRef Name) {
  SmallVector<size_t> Ends;
  Name = Name.take_until([](char C) { return C == '<' || C == '@'; });
  for (size_t I = 1; I + 1 < Name.size(); ++I)
    if (Name[I] == '.' || Name.substr(I).starts_with("::"))
      Ends.push_back(I);
  return Ends;
}

/// Adds \p Count to \p Total, where either may be unknown.
static void addKnown(uint32_t &Total, uint32_t Count) {
  if (Count != NoIndex)
    Total = (Total == NoIndex ? 0 : Total) + Count;
}

namespace {
/// Keeps some classes and the edges between them. O(size of the graph).
struct FilterPass {
  static constexpr StringLiteral Name = "filter";
  static constexpr StringLiteral Summary = "keep only some of the classes";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;

  void options(OptionSet &Options) {
    Options.add("keep", Keep, "classes to keep; all if none is given");
    Options.add("drop", Drop, "classes to leave out even so");
  }

  PassResult run(Ord &Graph, PassContext &Ctx) const {
    llvm::BitVector Kept = Keep.empty()
                               ? llvm::BitVector(Graph.numClasses(), true)
                               : matchClasses(Graph, Keep, "keep", Ctx.diags());
    Kept.reset(matchClasses(Graph, Drop, "drop", Ctx.diags()));

    Ord Narrow(Graph.name().str());
    std::vector<uint32_t> NewClass(Graph.numClasses());
    for (uint32_t Old : Kept.set_bits()) {
      NewClass[Old] = Narrow.addClass(Graph.className(Old));
      Narrow.copyClass(Graph, Old, NewClass[Old]);
    }
    Narrow.Resources = Graph.Resources;
    Narrow.Dropped = Graph.Dropped;
    for (const OrdEdge &E : Graph.edges()) {
      Narrow.Dropped += Kept[E.From] && !Kept[E.To];
      if (Kept[E.From] && Kept[E.To])
        Narrow.copyEdge(Graph, E, NewClass[E.From], NewClass[E.To]);
    }
    Ctx.count("classes-dropped", Graph.numClasses() - Narrow.numClasses());
    Ctx.count("references-dropped", Narrow.Dropped - Graph.Dropped);
    Graph.replaceWith(std::move(Narrow));
    return PassResult::changed().preserve<LastOptions>();
  }

  std::vector<std::string> Keep, Drop;
};

/// Puts packages in the place of their classes. O(size of the graph).
struct GroupPass {
  static constexpr StringLiteral Name = "group";
  static constexpr StringLiteral Summary =
      "merge classes into their packages or namespaces";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;
  enum class Level : uint8_t { Package };

  void options(OptionSet &Options) {
    Options.choice("by", By, {"package"}, "what to merge classes into");
    Options.add("depth", Depth,
                "keep this many parts of a package's name; 0 for all");
  }

  PassResult run(Ord &Graph, PassContext & /*Ctx*/) const {
    Ord Packages(Graph.name().str());
    Packages.Dropped = Graph.Dropped;
    std::vector<uint32_t> PackageOf;
    for (auto [Class, Full] : llvm::enumerate(Graph.classNames())) {
      const OrdClass &C = Graph.classAt(Class);
      PackageOf.push_back(Packages.addClass(packageName(Full, C), C.Where));
      Packages.classAt(PackageOf.back()).IsPackage = true;
    }
    combineHashes(Graph, PackageOf, Packages);
    combineLoads(Graph, PackageOf, Packages);
    for (const OrdEdge &E : Graph.edges())
      mergeEdge(Graph, E, PackageOf, Packages);
    Graph.replaceWith(std::move(Packages));
    return PassResult::changed().preserve<LastOptions>();
  }

  StringRef packageName(StringRef Full, const OrdClass &Class) const {
    SmallVector<size_t> Ends = packageEnds(Full);
    if (Class.IsPackage)
      Ends.push_back(Full.size());
    if (Ends.empty())
      return "(default)";
    return Full.take_front(Depth && Depth < Ends.size() ? Ends[Depth - 1]
                                                        : Ends.back());
  }

  /// A package has a hash if all its classes have.
  static void combineHashes(const Ord &Graph, ArrayRef<uint32_t> PackageOf,
                            Ord &Packages) {
    std::vector<uint64_t> Sums(Packages.numClasses());
    llvm::BitVector Unknown(Packages.numClasses());
    for (auto [Class, Package] : llvm::enumerate(PackageOf)) {
      const std::string &Hash = Graph.classAt(Class).Hash;
      if (Hash.empty())
        Unknown.set(Package);
      Sums[Package] +=
          llvm::xxh3_64bits(Graph.className(Class).str() + ' ' + Hash);
    }
    for (auto [Package, Sum] : llvm::enumerate(Sums))
      if (!Unknown[Package])
        Packages.classAt(Package).Hash = fmt::format("{:016x}", Sum);
  }

  /// A package has the tests and callers of its classes, and loads what they
  /// load.
  static void combineLoads(const Ord &Graph, ArrayRef<uint32_t> PackageOf,
                           Ord &Packages) {
    auto Renamed = [&](StringRef Name) {
      uint32_t Class = Graph.findClass(Name);
      return Class == NoIndex ? Name : Packages.className(PackageOf[Class]);
    };
    for (auto [Class, Package] : llvm::enumerate(PackageOf)) {
      for (uint32_t Test : Graph.classAt(Class).Tests)
        Packages.addTest(Package, Graph.text(Test));
      for (uint32_t Ancestor : Graph.classAt(Class).CalledBy)
        if (StringRef Caller = Renamed(Graph.text(Ancestor));
            Caller != Packages.className(Package))
          Packages.addCalledBy(Package, Caller);
      for (uint32_t Loaded : Graph.classAt(Class).Loads)
        Packages.addLoad(Package, Renamed(Graph.text(Loaded)));
    }
    for (const auto &[Path, Resource] : Graph.Resources) {
      OrdResource &Copy = Packages.Resources[Path] = Resource;
      Copy.Loads.clear();
      for (StringRef Class : Resource.Loads)
        Copy.Loads.insert(Renamed(Class).str());
    }
  }

  /// Named members are prefixed with their class, and so count once however
  /// many classes use them. Bare counts are added up.
  static void mergeEdge(const Ord &Graph, const OrdEdge &E,
                        ArrayRef<uint32_t> PackageOf, Ord &Packages) {
    uint32_t New =
        Packages.addEdge(PackageOf[E.From], PackageOf[E.To], E.Kind, E.Where);
    if (New == NoIndex)
      return;
    OrdEdge &Merged = Packages.edgeAt(New);
    if (E.Uses.empty()) {
      addKnown(Merged.Attributes, E.Attributes);
      addKnown(Merged.Methods, E.Methods);
    }
    StringRef Server = Graph.className(E.To);
    Server.consume_front(Packages.className(Merged.To));
    for (uint32_t Use : E.Uses) {
      size_t Before = Merged.Uses.size();
      StringRef Member = Graph.text(Use);
      Packages.addUse(New, (Server.ltrim(".:") + "." + Member).str());
      addKnown(Member.contains('(') ? Merged.Methods : Merged.Attributes,
               Merged.Uses.size() - Before);
    }
    for (uint32_t Site : E.Sites)
      Packages.addSite(New, Graph.text(Site));
  }

  Level By = Level::Package;
  unsigned Depth = 0;
};
} // namespace

void registerNarrow(Registry &R) {
  R.addPass<FilterPass>();
  R.addPass<GroupPass>();
}
