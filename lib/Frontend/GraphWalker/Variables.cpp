// Puts the variables of several models into one scope.

#include "Models.h"

#include "Frontend/Data/Parser.h"
#include "Frontend/Words.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSet.h"

using namespace wright;
using namespace wright::graphwalker;

static constexpr StringLiteral GlobalMark = "global.";

static void forEachScript(Model &M, function_ref<void(std::string &)> Visit) {
  llvm::for_each(M.Actions, Visit);
  for (Element &E : llvm::concat<Element>(M.Vertices, M.Edges)) {
    llvm::for_each(E.Actions, Visit);
    Visit(E.Guard);
  }
}

/// \p Script without `global.`, and with \p Prefix before each name that
/// \p IsOne holds for.
static std::string qualifyNames(StringRef Script, StringRef Prefix,
                                function_ref<bool(StringRef)> IsOne) {
  std::string Out;
  while (!Script.empty()) {
    bool IsMember = StringRef(Out).ends_with(".");
    if (!IsMember && Script.consume_front(GlobalMark))
      continue;
    size_t Size = Script.take_while(isWordCharacter).size();
    if (Size && !IsMember && IsOne(Script.take_front(Size)))
      Out += Prefix;
    if (Script[0] == '"' || Script[0] == '\'') {
      for (Size = 1; Size < Script.size() && Script[Size] != Script[0]; ++Size)
        Size += Script[Size] == '\\';
      ++Size;
    }
    Size = std::max<size_t>(Size, 1);
    Out += Script.take_front(Size);
    Script = Script.substr(Size);
  }
  return Out;
}

void graphwalker::mergeScopes(ArrayRef<Model *> Models) {
  // For each name, the models that assign it; null stands for the globals.
  llvm::StringMap<llvm::SmallPtrSet<const Model *, 2>> Writers;
  for (Model *M : Models)
    forEachScript(*M, [&](std::string &Script) {
      bool IsGlobal = StringRef(Script).contains(GlobalMark);
      for (StringRef Name : data::Parser::findWrites(
               qualifyNames(Script, "", [](StringRef) { return false; })))
        Writers[Name.split('.').first].insert(IsGlobal ? nullptr : M);
    });
  llvm::StringSet<> Prefixes;
  for (Model *M : Models) {
    std::string Prefix = llvm::isDigit(M->Name.front()) ? "_" : "";
    for (char C : M->Name + "_")
      Prefix += isWordCharacter(C) ? C : '_';
    if (!Prefixes.insert(Prefix).second)
      Prefix += fmt::format("{}_", llvm::find(Models, M) - Models.begin() + 1);
    forEachScript(*M, [&](std::string &Script) {
      bool IsGlobal = StringRef(Script).contains(GlobalMark);
      Script = qualifyNames(Script, Prefix, [&](StringRef Name) {
        auto Found = Writers.find(Name);
        return !IsGlobal && Found != Writers.end() &&
               Found->second.size() > 1 && Found->second.contains(M);
      });
    });
  }
}
