#include "Overrides.h"

#include "llvm/ADT/SetVector.h"

#include <map>

using namespace wright;
using namespace wright::java;

static bool isVirtual(const Member &M) {
  return !(M.Flags & (Private | Static)) && !M.Name.starts_with("<");
}

namespace {
class OverrideFinder {
public:
  OverrideFinder(ArrayRef<FoldedClass> Classes, const MethodSpeller &Speller,
                 Ord &Graph);

  void addOwnMethods(const FoldedClass &Class);
  void addInheritedMethods(const FoldedClass &Class);
  void addLambdas(const FoldedClass &Class);

private:
  /// A name and a descriptor.
  using Method = std::pair<StringRef, StringRef>;
  struct Facts {
    /// The class itself, and then its ancestors among the inputs.
    llvm::SmallSetVector<const FoldedClass *, 8> Lineage;
    /// The methods that can be called on it, and those that its own code calls.
    llvm::DenseSet<Method> Callable, OwnCalls;
    /// Whether it has an ancestor in a library, which may call anything.
    bool ExtendsLibrary = false;
    /// Whether it has more ancestors than were looked at.
    bool IsCutShort = false;
  };

  const Facts &about(const FoldedClass *Class);
  /// Notes that code of \p Owner may run when \p M of \p Called is called. With
  /// \p IsHidden, the ORD does not show that the one descends from the other.
  void answer(uint32_t Owner, const FoldedClass *Called, Method M,
              bool IsHidden);
  /// If not all ancestors of \p Called were looked at, notes that any of them
  /// may run code of \p Owner. Each class on the way names only its parents,
  /// which keeps a deep hierarchy linear.
  void answerPastLimit(uint32_t Owner, const FoldedClass *Called);

  const MethodSpeller &Speller;
  Ord &Graph;
  llvm::StringMap<const FoldedClass *> ByName;
  std::map<const FoldedClass *, Facts> Known;
  /// The classes that are noted as called by their parents.
  llvm::DenseSet<const FoldedClass *> Chained;
};
} // namespace

OverrideFinder::OverrideFinder(ArrayRef<FoldedClass> Classes,
                               const MethodSpeller &Speller, Ord &Graph)
    : Speller(Speller), Graph(Graph) {
  for (const FoldedClass &Class : Classes)
    ByName.try_emplace(Class.File->Name, &Class);
  for (auto [File, Owner, IsNested] : Classes) {
    for (const Constant &C : File->Pool) {
      if (C.Kind != Tag::Methodref && C.Kind != Tag::InterfaceMethodref)
        continue;
      const Constant &Spelling = File->constant(C.Second);
      if (const FoldedClass *Called = ByName.lookup(File->className(C.First));
          Called && Called->Owner == Owner)
        Known[Called].OwnCalls.insert(
            {File->text(Spelling.First), File->text(Spelling.Second)});
    }
  }
}

auto OverrideFinder::about(const FoldedClass *Class) -> const Facts & {
  constexpr size_t MaxAncestors = 256;
  static constexpr StringRef WithoutCode[] = {
      "java/lang/Object", "java/lang/Cloneable", "java/io/Serializable"};
  Facts &F = Known[Class];
  if (!F.Lineage.insert(Class))
    return F;
  for (size_t I = 0; I < F.Lineage.size() && I < MaxAncestors; ++I) {
    for (StringRef Name : F.Lineage[I]->File->Supertypes)
      if (const FoldedClass *Parent = ByName.lookup(Name))
        F.Lineage.insert(Parent);
      else
        F.ExtendsLibrary |= !llvm::is_contained(WithoutCode, Name);
    for (const Member &M : F.Lineage[I]->File->Methods)
      if (isVirtual(M))
        F.Callable.insert({M.Name, M.Descriptor});
  }
  F.IsCutShort = F.Lineage.size() > MaxAncestors;
  return F;
}

void OverrideFinder::answerPastLimit(uint32_t Owner,
                                     const FoldedClass *Called) {
  if (!about(Called).IsCutShort)
    return;
  SmallVector<std::pair<uint32_t, const FoldedClass *>> Pending{
      {Owner, Called}};
  while (!Pending.empty()) {
    auto [Below, Above] = Pending.pop_back_val();
    if (Below != Above->Owner)
      Graph.addCalledBy(Below, Graph.className(Above->Owner));
    if (!Chained.insert(Above).second)
      continue;
    for (StringRef Name : Above->File->Supertypes)
      if (const FoldedClass *Parent = ByName.lookup(Name))
        Pending.emplace_back(Above->Owner, Parent);
  }
}

void OverrideFinder::answer(uint32_t Owner, const FoldedClass *Called, Method M,
                            bool IsHidden) {
  static constexpr StringRef OfObject[] = {"toString", "equals", "hashCode",
                                           "clone", "finalize"};
  if (Called->Owner == Owner)
    return;
  const Facts &F = about(Called);
  StringRef Server = Graph.className(Called->Owner);
  if (F.ExtendsLibrary || F.OwnCalls.contains(M) ||
      llvm::is_contained(OfObject, M.first))
    Graph.addCalledBy(Owner, Server);
  if (!IsHidden || (!F.ExtendsLibrary && !F.Callable.contains(M)))
    return;
  StringRef Nested = Called->File->Name.substr(Server.size() + 1);
  Graph.addOverride(Owner,
                    fmt::format("{}{}{}@{}", Nested, Nested.empty() ? "" : ".",
                                Speller.spell(M.first, M.second), Server));
}

/// Folding hides the inheritance to and from nested classes, so an override
/// that goes through one names the class that is called: MEMBER@CLASS.
void OverrideFinder::addOwnMethods(const FoldedClass &Class) {
  answerPastLimit(Class.Owner, &Class);
  auto Lineage = about(&Class).Lineage.getArrayRef();
  bool IsHidden =
      llvm::any_of(Lineage, [](const FoldedClass *C) { return C->IsNested; });
  for (const Member &M :
       llvm::make_filter_range(Class.File->Methods, isVirtual)) {
    std::string Text =
        Class.IsNested ? "" : Speller.spell(M.Name, M.Descriptor);
    bool Overrides = false;
    for (const FoldedClass *Called : Lineage.drop_front()) {
      Overrides |= about(Called).Callable.contains({M.Name, M.Descriptor});
      if (!(M.Flags & Abstract))
        answer(Class.Owner, Called, {M.Name, M.Descriptor}, IsHidden);
    }
    if (!Class.IsNested && !Overrides)
      Graph.addDeclared(Class.Owner, Text);
    else if (!Class.IsNested && !(M.Flags & Abstract))
      Graph.addOverride(Class.Owner, Text);
  }
}

/// A class may implement an interface with a method of its superclass.
void OverrideFinder::addInheritedMethods(const FoldedClass &Class) {
  if (Class.File->Supertypes.size() < 2)
    return;
  const FoldedClass *Parent = ByName.lookup(Class.File->Supertypes.front());
  for (const FoldedClass *Called : llvm::drop_begin(about(&Class).Lineage)) {
    if (!Parent || about(Parent).Lineage.contains(Called))
      continue;
    for (const FoldedClass *Above : about(Parent).Lineage)
      for (const Member &M : Above->File->Methods)
        if (isVirtual(M) && !(M.Flags & Abstract) &&
            about(Called).Callable.contains({M.Name, M.Descriptor}))
          answer(Class.Owner, Called, {M.Name, M.Descriptor}, true);
  }
}

/// The call that makes a lambda is named after the method that it implements,
/// and returns the interface. Its first argument is that method's descriptor.
void OverrideFinder::addLambdas(const FoldedClass &Class) {
  const ClassFile &File = *Class.File;
  for (const Constant &C : File.Pool) {
    if (C.Kind != Tag::InvokeDynamic || C.First >= File.Bootstraps.size() ||
        File.Bootstraps[C.First].size() < 2)
      continue;
    const Constant &Type = File.constant(File.Bootstraps[C.First][1]),
                   &Spelling = File.constant(C.Second);
    const FoldedClass *Made =
        ByName.lookup(File.text(Spelling.Second).split(")L").second.rtrim(';'));
    if (!Made || Type.Kind != Tag::MethodType)
      continue;
    answerPastLimit(Class.Owner, Made);
    for (const FoldedClass *Called : about(Made).Lineage)
      answer(Class.Owner, Called,
             {File.text(Spelling.First), File.text(Type.First)}, true);
  }
}

void java::addOverrides(ArrayRef<FoldedClass> Classes,
                        const MethodSpeller &Speller, Ord &Graph) {
  OverrideFinder Finder(Classes, Speller, Graph);
  for (const FoldedClass &Class : Classes) {
    Finder.addOwnMethods(Class);
    Finder.addInheritedMethods(Class);
    Finder.addLambdas(Class);
  }
}
