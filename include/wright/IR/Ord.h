// The object relation diagram: classes, and how each depends on others.

#ifndef WRIGHT_IR_ORD_H
#define WRIGHT_IR_ORD_H

#include "wright/IR/Module.h"
#include "wright/Support/Graph.h"
#include "wright/Support/StringTable.h"

#include "llvm/ADT/DenseSet.h"

#include <map>
#include <set>

namespace wright {

/// From strongest to weakest.
enum class Dependency : uint8_t {
  Inheritance,
  Aggregation,
  Association,
  Dynamic
};
/// "I", "Ag", "As" or "Dy".
StringRef dependencyName(Dependency Kind);

/// Whether Surefire takes a class with this simple name for a test by default.
inline bool isNamedAsTest(StringRef Name) {
  return Name.starts_with("Test") || Name.ends_with("Test") ||
         Name.ends_with("Tests") || Name.ends_with("TestCase");
}

/// Members and sites are numbers of Ord::text(). A member is any text; one
/// that has a "(" is a method, and methods match when their text is equal.
struct OrdClass {
  Loc Where;
  /// Has no instances of its own, as is true of an interface.
  bool IsAbstract = false;
  /// Stands for a package, so that inheriting from it may have to be cut.
  bool IsPackage = false;
  /// Changes whenever the class's code does. Empty if unknown.
  std::string Hash = {};
  /// Its methods that take part in dynamic dispatch. A method in Declares
  /// also overrides an ancestor's method of the same text.
  SmallVector<uint32_t, 0> Declares = {}, Overrides = {};
  /// The names of ancestors whose own code, or a library that is given one of
  /// them, may run an override of this class. Testing them needs no stub for
  /// it.
  SmallVector<uint32_t, 0> CalledBy = {};
  /// The tests that it is, as their runner names them; "*" is any text.
  SmallVector<uint32_t, 0> Tests = {};
  /// The classes and resources that it may reach though no edge shows it, as by
  /// reflection. Testing it needs no stub for them.
  SmallVector<uint32_t, 0> Loads = {};
};

/// A file that lies among the classes, and is none.
struct OrdResource {
  /// What a class loads if it works out the name of a class, or of a resource.
  static constexpr StringLiteral AnyClass = "*", Any = "/*";

  std::string Hash = {};
  /// The classes that it names.
  std::set<std::string> Loads = {};
  /// Whether a library may read it, though a class names it too.
  bool IsShared = false;
};

/// Class From, the client, depends on class To, the server.
struct OrdEdge {
  uint32_t From, To;
  Dependency Kind;
  Loc Where;
  /// How many of the server's attributes and methods are used; NoIndex if the
  /// input does not say.
  uint32_t Attributes = NoIndex, Methods = NoIndex;
  /// The server's members that are used, and each FILE:LINE that uses it.
  SmallVector<uint32_t, 2> Uses = {}, Sites = {};
};

/// Classes and edges are numbered in the order in which they were added. Every
/// add function ignores a repeat.
///
///   auto Graph = std::make_unique<Ord>("shop");
///   uint32_t Cart = Graph->addClass("shop.Cart", Where);
///   uint32_t Item = Graph->addClass("shop.Item", Where);
///   Graph->classAt(Item).IsAbstract = true;
///   Graph->addDeclared(Item, "price()");
///   Graph->addEdge(Cart, Item, Dependency::Aggregation, Where);
class Ord final : public Unit {
public:
  static constexpr StringLiteral Kind = "ord";
  /// A file's first line has these two. One without that line is of version 1.
  static constexpr StringLiteral FormatName = "wright-ord";
  static constexpr unsigned FormatVersion = 2;

  explicit Ord(std::string Name, Loc Where = {})
      : Unit(Kind, std::move(Name), Where) {}

  /// Packages are part of \p Name, and end with "." or "::".
  uint32_t addClass(StringRef Name, Loc Where = {});
  void addDeclared(uint32_t Class, StringRef Method);
  void addOverride(uint32_t Class, StringRef Method);
  void addCalledBy(uint32_t Class, StringRef Ancestor);
  void addTest(uint32_t Class, StringRef Test);
  void addLoad(uint32_t Class, StringRef ClassOrResource);
  /// There is one edge for each client, server and kind. A class does not
  /// depend on itself: that gives NoIndex, which addUse and addSite ignore.
  uint32_t addEdge(uint32_t From, uint32_t To, Dependency How, Loc Where = {});
  void addUse(uint32_t Edge, StringRef Member);
  void addSite(uint32_t Edge, StringRef FileAndLine);
  /// Takes the classes and edges of \p Other in place of its own.
  void replaceWith(Ord &&Other);

  /// Gives \p To, a class of this graph, all that \p From says of \p Class.
  void copyClass(const Ord &From, uint32_t Class, uint32_t To);
  /// Adds \p E, an edge of \p Other, between two classes of this graph.
  void copyEdge(const Ord &Other, const OrdEdge &E, uint32_t From, uint32_t To);

  /// By their paths, which start with "/".
  std::map<std::string, OrdResource> Resources;
  /// The dependencies on classes outside this graph that were left out.
  uint64_t Dropped = 0;
  /// Whether `eord` has run on it.
  bool IsExtended = false;
  /// Whether its reader looked for tests, so that a class with none is none.
  bool ListsTests = false;

  uint32_t numClasses() const { return Names.size(); }
  StringRef className(uint32_t Class) const { return Names[Class]; }
  ArrayRef<StringRef> classNames() const { return Names.strings(); }
  /// NoIndex if there is no such class.
  uint32_t findClass(StringRef Name) const { return Names.find(Name); }
  OrdClass &classAt(uint32_t Class) { return Classes[Class]; }
  const OrdClass &classAt(uint32_t Class) const { return Classes[Class]; }
  ArrayRef<OrdEdge> edges() const { return Edges; }
  OrdEdge &edgeAt(uint32_t Edge) { return Edges[Edge]; }
  /// NoIndex if there is no such edge.
  uint32_t findEdge(uint32_t From, uint32_t To, Dependency How) const;
  StringRef text(uint32_t Number) const { return Texts[Number]; }

  /// For each class, the classes that it inherits from directly.
  Digraph parents() const;

  /// Prints the `.ord` format.
  void print(raw_ostream &OS) const override;
  Record summarize() const override;
  /// Nodes and edges are numbered as classes and edges are.
  void draw(Picture &Out) const override;

private:
  enum class List : uint8_t {
    Declares,
    Overrides,
    CalledBy,
    Tests,
    Loads,
    Uses,
    Sites
  };
  void append(SmallVectorImpl<uint32_t> &Items, List Which, uint32_t Owner,
              StringRef Text);

  StringTable Names, Texts;
  std::vector<OrdClass> Classes;
  std::vector<OrdEdge> Edges;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> EdgeNumbers;
  /// The contents of the lists that are too long to search.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Listed;
};

} // namespace wright

#endif
