#include "GoogleTest.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::extract;

static StringRef unqualified(StringRef Name) {
  return Name.substr(Name.find_last_of(": ") + 1);
}

std::vector<std::string> extract::testsOf(CXCursor Class) {
  bool HasBody = false, HasValues = false;
  std::string Fixture;
  visitChildren(Class, [&](CXCursor Part, CXCursor /*Parent*/) {
    std::string Name = take(clang_getCursorSpelling(Part));
    HasBody |= Part.kind == CXCursor_CXXMethod && Name == "TestBody";
    HasValues |= Part.kind == CXCursor_CXXMethod && Name == "AddToRegistry";
    if (Part.kind == CXCursor_CXXBaseSpecifier)
      Fixture = unqualified(StringRef(Name).split('<').first);
    return CXChildVisit_Continue;
  });
  if (!HasBody)
    return {};
  std::string Own = take(clang_getCursorSpelling(Class));
  std::string Scope =
      take(clang_getCursorSpelling(clang_getCursorSemanticParent(Class)));
  if (StringRef Suite = Scope;
      Suite.consume_front("gtest_suite_") && Suite.consume_back("_"))
    return {("*" + Suite + "/*." + Own).str()};

  // The class is SUITE_NAME_Test, and only a fixture shows where SUITE ends.
  StringRef Joined = Own;
  if (!Joined.consume_back("_Test"))
    return {};
  bool HasFixture = Fixture != "Test" && Joined.starts_with(Fixture + "_");
  std::vector<std::string> Tests;
  for (size_t At = 1; At + 1 < Joined.size(); ++At) {
    if (Joined[At] != '_' || (HasFixture && At != Fixture.size()))
      continue;
    StringRef Suite = Joined.take_front(At), Name = Joined.drop_front(At + 1);
    if (HasValues)
      Tests.push_back(("*" + Suite + "." + Name + "/*").str());
    else if (Class.kind == CXCursor_ClassTemplate)
      Tests.push_back((Suite + "/*." + Name).str());
    else
      Tests.push_back((Suite + "." + Name).str());
  }
  return Tests;
}

std::string extract::fixtureFedBy(CXCursor Declaration) {
  std::string Whole = take(clang_getCursorSpelling(Declaration));
  StringRef Name = Whole;
  if (!Name.consume_front("gtest_"))
    return "";
  if (Name.consume_back("_EvalGenerator_") ||
      (Name.starts_with("type_params_") && Name.consume_back("_")) ||
      Declaration.kind == CXCursor_VarDecl)
    return Name.str();
  return "";
}

/// Whether \p Class descends from a class of GoogleTest's.
static bool isFixture(const Facts &All, const Entity &Class) {
  llvm::SetVector<const Entity *> Lineage;
  Lineage.insert(&Class);
  for (size_t I = 0; I < Lineage.size(); ++I) {
    for (const auto &[Key, M] : Lineage[I]->Mentions) {
      if (Key.starts_with("c:@N@testing@"))
        return true;
      if (auto Base = All.Entities.find(Key);
          M.Kind == Dependency::Inheritance && Base != All.Entities.end())
        Lineage.insert(&Base->second);
    }
  }
  return false;
}

void extract::attachToFixtures(StringRef Fed, const std::string &Key,
                               Facts &All) {
  for (auto &[Own, E] : All.Entities)
    if (E.IsClass && Fed.ends_with(unqualified(E.Name)) && isFixture(All, E))
      E.Mentions[Key];
}
