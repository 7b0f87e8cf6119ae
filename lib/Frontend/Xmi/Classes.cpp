// The classes of UML 1 and UML 2, to an object relation diagram.

#include "Import.h"

#include "Frontend/Words.h"
#include "Support/Namer.h"
#include "wright/IR/Ord.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::xmi;

/// The name with those of the packages and classes around it.
static std::string qualifiedName(const Element &Class) {
  std::string Name = Class.name().empty() ? "unnamed" : Class.name().str();
  for (const Element *Outer = Class.Parent; Outer; Outer = Outer->Parent)
    if (!Outer->name().empty() &&
        llvm::is_contained<StringRef>(
            {"Package", "Subsystem", "Class", "Interface"}, Outer->Type))
      Name = fmt::format("{}.{}", Outer->name(), Name);
  return Name;
}

static bool isAggregate(const Element &End) {
  StringRef Kind = End.get("aggregation");
  return !End.is("Port") && !Kind.empty() && !Kind.equals_insensitive("none");
}

static const Element *typeOf(const Element &Typed) {
  const Element *Participant = Typed.one("participant");
  return Participant ? Participant : Typed.one("type");
}

static StringRef typeName(const Element &Typed) {
  if (const Element *Type = typeOf(Typed))
    return Type->name();
  if (StringRef Given = Typed.get("typeName"); !Given.empty())
    return Given;
  StringRef Reference = Typed.get("type");
  return Reference.substr(Reference.find_last_of("#:") + 1);
}

namespace {
class ClassImporter {
public:
  explicit ClassImporter(Model &From) : From(From) {}

  std::unique_ptr<Ord> run();

private:
  void addClass(const Element &E);
  void addMembers(const Element &Class);
  void addOperation(const Element &Class, const Element &Operation);
  void addAssociation(const Element &E);
  void addRelationship(const Element &E, ArrayRef<StringRef> ClientKeys,
                       ArrayRef<StringRef> ServerKeys);
  void addEdge(const Element *Client, const Element *Server, Dependency How,
               Loc Where);

  void addInheritance();

  Model &From;
  std::unique_ptr<Ord> Graph = std::make_unique<Ord>(From.Name, From.Where);
  llvm::DenseMap<const Element *, uint32_t> Numbers;
  /// The attributes that are ends of associations.
  llvm::DenseSet<const Element *> Ends;
  Namer Names;
  /// For each child and parent, the relationship that makes them so.
  llvm::MapVector<std::pair<const Element *, const Element *>, const Element *>
      Parents;
};
} // namespace

void ClassImporter::addClass(const Element &E) {
  ++(E.is("Class")       ? From.Found.Classes
     : E.is("Interface") ? From.Found.Interfaces
                         : From.Found.AssociationClasses);
  if (E.flag(Dummy) || E.Role == "ownedParameteredElement")
    return;
  std::string Base = qualifiedName(E), Name = Names.take(Base);
  if (Name != Base || E.name().empty())
    From.Diags.warning(
        E.Where, "this class {}, so it is called '{}'",
        E.name().empty() ? "has no name" : "has the name of another", Name);
  uint32_t Number = Numbers[&E] = Graph->addClass(Name, E.Where);
  Graph->classAt(Number).IsAbstract = E.is("Interface") || E.flag("isAbstract");
}

void ClassImporter::addEdge(const Element *Client, const Element *Server,
                            Dependency How, Loc Where) {
  auto Start = Numbers.find(Client), End = Numbers.find(Server);
  if (Start != Numbers.end() && End != Numbers.end())
    Graph->addEdge(Start->second, End->second, How, Where);
}

/// The name and parameter types, which is what overriding goes by.
static std::string signatureOf(const Element &Operation) {
  SmallVector<StringRef> Types;
  for (const Element &Parameter : Operation.children())
    if (Parameter.is("Parameter") && Parameter.get("kind") != "return" &&
        Parameter.get("direction") != "return")
      Types.push_back(typeName(Parameter));
  return fmt::format("{}({})", Operation.name().split('(').first.rtrim(),
                     llvm::join(Types, ","));
}

void ClassImporter::addOperation(const Element &Class,
                                 const Element &Operation) {
  for (const Element &Parameter : Operation.children())
    if (Parameter.is("Parameter"))
      addEdge(&Class, typeOf(Parameter), Dependency::Association,
              Parameter.Where);
  uint32_t Number = Numbers.at(&Class);
  Graph->classAt(Number).IsAbstract |= Operation.flag("isAbstract");
  // These take no part in dynamic dispatch.
  if (Operation.flag("isStatic") ||
      Operation.get("ownerScope") == "classifier" ||
      Operation.get("visibility") == "private" || Operation.name().empty() ||
      Operation.name() == Class.name())
    return;
  Graph->addDeclared(Number, signatureOf(Operation));
  for (const Element *Inherited : Operation.all("redefinedOperation"))
    Graph->addOverride(Number, signatureOf(*Inherited));
}

void ClassImporter::addMembers(const Element &Class) {
  for (const Element &Member : Class.children()) {
    if (Member.is("Operation"))
      addOperation(Class, Member);
    else if ((Member.is("Attribute") || Member.is("Property") ||
              Member.is("Port")) &&
             !Ends.contains(&Member))
      addEdge(&Class, typeOf(Member),
              isAggregate(Member) ? Dependency::Aggregation
                                  : Dependency::Association,
              Member.Where);
  }
}

void ClassImporter::addAssociation(const Element &E) {
  From.Found.Associations += E.is("Association");
  SmallVector<Element *, 2> Members = E.all("connection");
  for (StringRef Key : {"memberEnd", "ownedEnd"})
    for (Element *End : E.all(Key))
      if (!llvm::is_contained(Members, End))
        Members.push_back(End);
  Ends.insert(Members.begin(), Members.end());
  if (Members.size() < 2 ||
      llvm::any_of(Members, [](Element *End) { return !typeOf(*End); })) {
    From.Diags.warning(E.Where, "this association is left out: the class at "
                                "one of its ends is not in the inputs");
    ++Graph->Dropped;
    return;
  }

  SmallVector<Element *, 2> Marked = E.all("navigableOwnedEnd");
  auto IsNavigable = [&](const Element *End) {
    if (StringRef Said = End->get("isNavigable"); !Said.empty())
      return End->flag("isNavigable");
    return End->Parent != &E || llvm::is_contained(Marked, End);
  };
  // A plain line may be followed either way; one with a diamond, to the part.
  bool GoesEveryWay =
      llvm::none_of(Members, IsNavigable) &&
      llvm::none_of(Members, [](Element *End) { return isAggregate(*End); });
  for (const Element *Near : Members) {
    for (const Element *Far : Members) {
      if (Near == Far)
        continue;
      // UML 1 marks the end at the whole, and UML 2 the end at the part.
      if (isAggregate(Near->is("AssociationEnd") ? *Near : *Far))
        addEdge(typeOf(*Near), typeOf(*Far), Dependency::Aggregation, E.Where);
      else if (GoesEveryWay || IsNavigable(Far))
        addEdge(typeOf(*Near), typeOf(*Far), Dependency::Association, E.Where);
    }
    addEdge(&E, typeOf(*Near), Dependency::Association, E.Where);
  }
}

void ClassImporter::addRelationship(const Element &E,
                                    ArrayRef<StringRef> ClientKeys,
                                    ArrayRef<StringRef> ServerKeys) {
  SmallVector<const Element *, 2> Clients, Servers;
  for (StringRef Key : ClientKeys)
    llvm::append_range(Clients, E.all(Key));
  for (StringRef Key : ServerKeys)
    llvm::append_range(Servers, E.all(Key));
  if (Clients.empty() && E.Parent && E.Role != "ownedElement" &&
      E.Role != "packagedElement")
    Clients.push_back(E.Parent);
  auto IsClass = [&](const Element *End) { return Numbers.contains(End); };
  if ((Clients.empty() || Servers.empty()) && llvm::all_of(Clients, IsClass) &&
      llvm::all_of(Servers, IsClass)) {
    From.Diags.warning(E.Where,
                       "this {} is left out: one of its ends is not "
                       "in the inputs",
                       E.is("Generalization") ? "generalization"
                                              : "dependency");
    ++Graph->Dropped;
  }
  // UML 1 draws a realization as an abstraction.
  const Element *Stereotype = E.one("stereotype");
  bool Inherits = E.is("Generalization") || E.is("Implementation") ||
                  E.Type.ends_with("Realization") ||
                  (E.is("Abstraction") && E.Role == "ownedElement" &&
                   (!Stereotype || Stereotype->name() == "realize"));
  for (const Element *Client : Clients) {
    for (const Element *Server : Servers) {
      if (!IsClass(Client) || !IsClass(Server))
        continue;
      if (Inherits || (E.is("Abstraction") && Server->is("Interface")))
        Parents.insert({{Client, Server}, &E});
      else
        addEdge(Client, Server, Dependency::Association, E.Where);
    }
  }
}

/// Tools keep an arrow that was drawn the wrong way and then drawn again. Of
/// such a pair, the one to an abstract class stands, or else the later.
void ClassImporter::addInheritance() {
  auto IsAbstract = [&](const Element *Class) {
    return Graph->classAt(Numbers.at(Class)).IsAbstract;
  };
  for (const auto &[Pair, Arrow] : Parents) {
    auto [Child, Parent] = Pair;
    const Element *Opposite = Parents.lookup({Parent, Child});
    if (Opposite && (IsAbstract(Child) == IsAbstract(Parent)
                         ? Arrow->Position < Opposite->Position
                         : IsAbstract(Child)))
      From.Diags
          .warning(Arrow->Where,
                   "'{}' cannot inherit from '{}', which inherits from it, so "
                   "this is left out",
                   Child->name(), Parent->name())
          .note(Opposite->Where, "the other way round here");
    else
      addEdge(Child, Parent, Dependency::Inheritance, Arrow->Where);
  }
}

std::unique_ptr<Ord> ClassImporter::run() {
  std::vector<Element *> Classes =
      From.ofType({"Class", "Interface", "AssociationClass"});
  for (const Element *E : Classes)
    addClass(*E);
  for (const Element *E : From.ofType({"Generalization"})) {
    ++From.Found.Generalizations;
    addRelationship(*E, {"specific", "child", "subtype"},
                    {"general", "parent", "supertype"});
  }
  for (const Element *E : From.ofType(
           {"Dependency", "Usage", "Permission", "Abstraction", "Realization",
            "InterfaceRealization", "Implementation", "Substitution"})) {
    From.Found.Dependencies += E->is("Dependency") || E->is("Usage");
    addRelationship(*E, {"client", "implementingClassifier"},
                    {"supplier", "contract"});
  }
  for (const Element *E : From.ofType({"Model", "Package"}))
    for (const Field &F : E->Fields)
      if (F.Key == "packagedElement" && F.Value.contains('#') &&
          !F.Value.contains(':') && !Classes.empty() &&
          !E->In->resolve(F.Value))
        Graph->omit(
            {From.Diags.warning(E->Where,
                                "a part of this package is left out: '{}' is "
                                "not in the inputs",
                                fileOfHref(F.Value)),
             "add the files that hold the package's parts to the inputs"});
  addInheritance();
  for (const Element *E : From.ofType({"Association", "AssociationClass"}))
    addAssociation(*E);
  for (const Element *E : Classes)
    if (Numbers.contains(E))
      addMembers(*E);
  return std::move(Graph);
}

void xmi::importClasses(Model &From, Module &Into) {
  if (std::unique_ptr<Ord> Graph = ClassImporter(From).run();
      Graph->numClasses() != 0)
    Into.add(std::move(Graph));
}
