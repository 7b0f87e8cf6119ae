#include "TestClasses.h"

using namespace wright;
using namespace wright::java;

/// Whether a framework takes a class for a test if it has this annotation or
/// this supertype.
static bool marksTests(StringRef Type, bool IsAnnotation) {
  static constexpr StringRef Annotations[] = {
      "TestFactory", "TestTemplate", "Testable", "Theory", "RunWith", "Suite"};
  static constexpr StringRef Bases[] = {
      "junit/framework/TestCase", "junit/framework/TestSuite",
      "spock/lang/Specification", "org/scalatest/", "io/kotest/core/spec/"};
  if (!IsAnnotation)
    return llvm::any_of(Bases,
                        [&](StringRef B) { return Type.starts_with(B); });
  StringRef Simple = Type.substr(Type.rfind('/') + 1);
  return Simple.ends_with("Test") || llvm::is_contained(Annotations, Simple) ||
         Type == "net/jqwik/api/Property" || Type == "net/jqwik/api/Example";
}

void java::addTests(ArrayRef<FoldedClass> Classes, Ord &Graph) {
  llvm::StringMap<uint32_t> ByName;
  for (auto [Number, Class] : llvm::enumerate(Classes))
    ByName.try_emplace(Class.File->Name, Number);

  // Tests pass from a class to its descendants and to the class around it, and
  // from an annotation to the classes that use it.
  std::vector<uint32_t> Marked;
  std::vector<Digraph::Edge> Passes;
  for (uint32_t Number = 0; Number < Classes.size(); ++Number) {
    const ClassFile &File = *Classes[Number].File;
    bool IsTest = false, MayRun = false;
    auto Consider = [&](StringRef Type, bool IsAnnotation) {
      auto Known = ByName.find(Type);
      if (Known != ByName.end())
        Passes.emplace_back(Known->second, Number);
      IsTest |= marksTests(Type, IsAnnotation);
      // What a library's class brings is not known.
      MayRun |=
          !IsAnnotation && Known == ByName.end() && !Type.starts_with("java/");
    };
    auto ConsiderAnnotations = [&](ArrayRef<Attribute> List) {
      for (const Attribute &A : List)
        if (A.Name == "RuntimeVisibleAnnotations")
          File.walkAnnotations(A, [&](ClassFile::Item What, uint32_t Value) {
            if (What == ClassFile::Item::Type &&
                File.text(Value).starts_with("L"))
              Consider(File.text(Value).drop_front().rtrim(';'), true);
          });
    };
    for (StringRef Supertype : File.Supertypes)
      Consider(Supertype, false);
    ConsiderAnnotations(File.Extras);
    for (const Member &Method : File.Methods) {
      ConsiderAnnotations(Method.Extras);
      IsTest |= Method.Name == "suite" &&
                Method.Descriptor.starts_with("()Ljunit/framework/");
      MayRun |= Method.Name == "main" ||
                (Method.Name.starts_with("test") && Method.Descriptor == "()V");
    }
    if (IsTest ||
        (MayRun && isNamedAsTest(File.Name.substr(File.Name.rfind('/') + 1))))
      Marked.push_back(Number);
    if (auto Outer = ByName.find(File.Name.rsplit('$').first);
        Classes[Number].IsNested && Outer != ByName.end())
      Passes.emplace_back(Number, Outer->second);
  }

  llvm::BitVector Tests =
      findReachable(Digraph(Classes.size(), Passes), Marked);
  for (unsigned Number : Tests.set_bits())
    if (const FoldedClass &Class = Classes[Number];
        !(Class.File->Flags & (Interface | Abstract)))
      Graph.addTest(Class.Owner, Graph.className(Class.Owner));
  Graph.ListsTests = true;
}
