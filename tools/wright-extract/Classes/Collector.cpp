// A base class is I. A member held by value, or by a smart pointer or container
// that owns it, is Ag. Any other use is As. Nested classes and specialisations
// fold into their outer class or template.

#include "Collector.h"
#include "CodeHasher.h"
#include "GoogleTest.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace wright;
using namespace wright::extract;

static bool isClass(CXCursor C) {
  return C.kind == CXCursor_ClassDecl || C.kind == CXCursor_StructDecl ||
         C.kind == CXCursor_UnionDecl || C.kind == CXCursor_ClassTemplate ||
         C.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static bool isScope(CXCursor C) {
  return C.kind == CXCursor_Namespace || C.kind == CXCursor_LinkageSpec ||
         C.kind == CXCursor_UnexposedDecl;
}

/// The template that \p C comes from, or \p C itself.
static CXCursor patternOf(CXCursor C) {
  while (true) {
    CXCursor Pattern = clang_getSpecializedCursorTemplate(C);
    if (clang_Cursor_isNull(Pattern) || clang_equalCursors(Pattern, C))
      return C;
    C = Pattern;
  }
}

/// The declaration at namespace scope that holds \p C.
static CXCursor outermost(CXCursor C) {
  while (true) {
    CXCursor Parent = clang_getCursorSemanticParent(C);
    if (!clang_isDeclaration(Parent.kind) || isScope(Parent))
      return clang_getCanonicalCursor(patternOf(C));
    C = Parent;
  }
}

static std::string nameOf(CXCursor C) {
  return take(clang_getCursorSpelling(C));
}

static std::string qualifiedName(CXCursor C) {
  std::string Name = nameOf(C);
  while (clang_isDeclaration((C = clang_getCursorSemanticParent(C)).kind))
    if (C.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(C))
      Name.insert(0, nameOf(C) + "::");
  return Name;
}

/// The methods that \p Method overrides and that override nothing.
static SmallVector<CXCursor, 1> rootsOf(CXCursor Method) {
  SmallVector<CXCursor, 1> Roots;
  SmallVector<CXCursor> Pending{Method};
  while (!Pending.empty()) {
    CXCursor Next = Pending.pop_back_val(), *Above = nullptr;
    unsigned Count = 0;
    clang_getOverriddenCursors(Next, &Above, &Count);
    if (Count == 0)
      Roots.push_back(Next);
    Pending.append(Above, Above + Count);
    clang_disposeOverriddenCursors(Above);
  }
  return Roots;
}

/// A method is spelled as the one that it overrides, and that as its template
/// has it, so that the texts match however the types are written.
static std::string spellMember(CXCursor Member) {
  if (Member.kind == CXCursor_CXXMethod ||
      Member.kind == CXCursor_ConversionFunction)
    Member = rootsOf(Member).front();
  Member = patternOf(Member);
  return take(clang_getCursorDisplayName(Member)) +
         (clang_CXXMethod_isConst(Member) ? " const" : "");
}

/// Whether the library template \p Name only refers to its arguments.
static bool isView(StringRef Name) {
  static constexpr StringRef Views[] = {"weak_ptr",    "reference_wrapper",
                                        "span",        "initializer_list",
                                        "function",    "observer_ptr",
                                        "allocator",   "default_delete",
                                        "less",        "hash",
                                        "equal_to",    "QPointer",
                                        "QWeakPointer"};
  return llvm::is_contained(Views, Name) || Name.contains("iterator") ||
         Name.ends_with_insensitive("view") || Name.ends_with("Ref");
}

/// Whether \p C is a free function that the language or a library finds by the
/// types of its arguments.
static bool isCalledUnseen(CXCursor C) {
  static constexpr StringRef Hooks[] = {
      "begin", "end",     "swap",    "get",       "hash_value",
      "qHash", "PrintTo", "to_json", "from_json", "format_as"};
  if ((C.kind != CXCursor_FunctionDecl &&
       C.kind != CXCursor_FunctionTemplate) ||
      isClass(clang_getCursorSemanticParent(C)))
    return false;
  std::string Name = nameOf(C);
  return Name.starts_with("operator") || llvm::is_contained(Hooks, Name);
}

/// The alignment of a class if `#pragma pack` has lowered it, and else 0.
static uint64_t packingOf(CXCursor C) {
  long long Own =
      isClass(C) ? clang_Type_getAlignOf(clang_getCursorType(C)) : 0;
  bool IsPacked = false;
  if (Own > 0)
    visitChildren(C, [&](CXCursor Part, CXCursor /*Parent*/) {
      IsPacked |= Part.kind == CXCursor_FieldDecl &&
                  clang_Type_getAlignOf(clang_getCursorType(Part)) > Own;
      return CXChildVisit_Continue;
    });
  return IsPacked ? Own : 0;
}

namespace {
class Collector {
public:
  Collector(CXTranslationUnit Unit, const Project &Scope, bool IsC)
      : Unit(Unit), Scope(Scope), IsC(IsC), Hasher(Unit) {}

  Facts run();

private:
  struct FileInfo {
    std::string Path;
    bool IsOurs;
  };
  struct Place {
    const FileInfo *File;
    unsigned Line;
  };
  struct Identity {
    std::string Key;
    bool IsOurs;
  };

  Place placeOf(CXCursor C);
  const Identity &identify(CXCursor Top);
  void addDeclaration(CXCursor C);
  void attach(CXCursor C, const std::string &Key);
  void visitPart(CXCursor C, CXCursor Parent);
  void addMethod(CXCursor Method);
  std::string memberNameOf(CXCursor Use) const;
  void addUse(CXCursor Use);
  void addHeld(CXType Type, CXCursor At, Dependency Kind);
  void mention(CXCursor Target, CXCursor At, Dependency Kind,
               StringRef Member = "");

  CXTranslationUnit Unit;
  const Project &Scope;
  bool IsC;
  CodeHasher Hasher;
  Facts Found;
  std::map<CXFile, FileInfo> Files;
  /// By the declaration that a cursor points at.
  std::map<const void *, Identity> Identities;
  /// What fixtureFedBy() gave, and the key of that declaration.
  std::vector<std::pair<std::string, std::string>> Feeders;
  Entity *Current = nullptr;
  CXCursor CurrentTop = clang_getNullCursor();
};
} // namespace

Collector::Place Collector::placeOf(CXCursor C) {
  CXSourceLocation Location = clang_getCursorLocation(C);
  CXFile File = nullptr;
  unsigned Line = 0;
  clang_getExpansionLocation(Location, &File, &Line, nullptr, nullptr);
  auto [It, IsNew] = Files.try_emplace(File, FileInfo{"", false});
  if (IsNew && File) {
    std::string Real = take(clang_File_tryGetRealPathName(File));
    if (Real.empty())
      Real = take(clang_getFileName(File));
    StringRef Path = Real;
    It->second.IsOurs =
        Scope.Roots.empty()
            ? !clang_Location_isInSystemHeader(
                  clang_getLocation(Unit, File, Line, 1))
            : llvm::any_of(Scope.Roots, [&](const std::string &Root) {
                return Path.starts_with(Root);
              });
    Path.consume_front(Scope.Base);
    It->second.Path = Path;
  }
  return {&It->second, Line};
}

const Collector::Identity &Collector::identify(CXCursor Top) {
  auto [It, IsNew] = Identities.try_emplace(Top.data[0]);
  if (!IsNew)
    return It->second;
  CXCursor Definition = clang_getCursorDefinition(Top);
  const FileInfo *File =
      placeOf(clang_Cursor_isNull(Definition) ? Top : Definition).File;
  std::string Key = take(clang_getCursorUSR(Top));
  // Two files of one name may each have a private class of one name.
  if (clang_getCursorLinkage(Top) != CXLinkage_External)
    Key += File->Path;
  return It->second = {std::move(Key), File->IsOurs};
}

void Collector::mention(CXCursor Target, CXCursor At, Dependency Kind,
                        StringRef Member) {
  if (!clang_isDeclaration(Target.kind) || isScope(Target))
    return;
  CXCursor Top = outermost(Target);
  const Identity &Who = identify(Top);
  if (clang_equalCursors(Top, CurrentTop) && Member.contains('('))
    Current->OwnCalls.insert(Member.str());
  if (clang_equalCursors(Top, CurrentTop) || (!Who.IsOurs && !isClass(Top)))
    return;
  Mention &M = Current->Mentions[Who.Key];
  if (!Who.IsOurs) {
    Found.Outsiders.insert(Who.Key);
    return;
  }
  M.Kind = std::min(M.Kind, Kind);
  Place Where = placeOf(At);
  M.Sites.emplace(Where.File->Path, Where.Line);
  if (Member.empty())
    return;
  bool IsNested = isClass(clang_getCursorSemanticParent(Target));
  M.Uses.insert(IsNested ? nameOf(Target) + "::" + Member.str() : Member.str());
}

/// Mentions the classes of which a \p Type holds instances as \p Kind.
void Collector::addHeld(CXType Type, CXCursor At, Dependency Kind) {
  SmallVector<CXType> Pending{Type};
  llvm::SmallPtrSet<const void *, 16> Seen;
  while (!Pending.empty()) {
    CXType Next = clang_getCanonicalType(Pending.pop_back_val());
    if (Next.kind == CXType_Invalid || !Seen.insert(Next.data[0]).second)
      continue;
    Pending.push_back(clang_getArrayElementType(Next));
    CXCursor Class = clang_getTypeDeclaration(Next);
    if (!isClass(Class))
      continue;
    // To hold a nested class is not to hold the outer one.
    bool IsNested = isClass(clang_getCursorSemanticParent(Class));
    mention(Class, At,
            IsNested && Kind == Dependency::Aggregation
                ? Dependency::Association
                : Kind);
    Kind = std::max(Kind, Dependency::Aggregation);
    int Arguments = clang_Type_getNumTemplateArguments(Next);
    if (!identify(outermost(Class)).IsOurs) {
      for (int I = isView(nameOf(Class)) ? Arguments : 0; I < Arguments; ++I)
        Pending.push_back(clang_Type_getTemplateArgumentAsType(Next, I));
    } else if (Arguments > 0 ||
               clang_equalCursors(outermost(Class), CurrentTop)) {
      // The project's own templates show by their fields what they hold, and so
      // do the holder's own nested classes.
      if (Seen.size() >= Facts::MaxHeldTypes)
        Found.CutShort.emplace(placeOf(At).File->Path, placeOf(At).Line);
      else
        clang_Type_visitFields(
            Next,
            [](CXCursor Field, CXClientData Data) {
              static_cast<SmallVector<CXType> *>(Data)->push_back(
                  clang_getCursorType(Field));
              return CXVisit_Continue;
            },
            &Pending);
    }
  }
}

void Collector::addMethod(CXCursor Method) {
  SmallVector<CXCursor, 1> Roots = rootsOf(Method);
  if (clang_equalCursors(clang_getCanonicalCursor(Roots.front()),
                         clang_getCanonicalCursor(Method)))
    Current->Declares.insert(spellMember(Method));
  else if (!clang_CXXMethod_isPureVirtual(Method))
    for (CXCursor Root : Roots) {
      Current->Overrides.insert(spellMember(Root));
      // Templates call operators without naming them.
      Current->HasUnseenCallers |= !identify(outermost(Root)).IsOurs ||
                                   nameOf(Method).starts_with("operator");
    }
}

/// For an access to a member that is not resolved yet, and so has no spelling.
/// Empty if a macro hides the name.
std::string Collector::memberNameOf(CXCursor Use) const {
  CXFile File = nullptr;
  unsigned Offset = 0;
  size_t Size = 0;
  clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(Use)), &File,
                        nullptr, nullptr, &Offset);
  const char *Text = File ? clang_getFileContents(Unit, File, &Size) : nullptr;
  StringRef Before = StringRef(Text, Size).take_front(Offset);
  size_t Length = 0;
  for (char C : llvm::reverse(Before)) {
    if (!llvm::isAlnum(C) && C != '_' && llvm::isASCII(C))
      break;
    ++Length;
  }
  return Before.ends_with(">") ? "template" : Before.take_back(Length).str();
}

void Collector::addUse(CXCursor Use) {
  CXCursor Target = clang_getCursorReferenced(Use);
  if (Use.kind == CXCursor_MemberRefExpr && !clang_isDeclaration(Target.kind))
    Current->DependentNames.insert(memberNameOf(Use));
  CXCursor Owner = clang_getCursorSemanticParent(Target);
  bool IsMethod = Target.kind == CXCursor_CXXMethod ||
                  Target.kind == CXCursor_Constructor ||
                  Target.kind == CXCursor_ConversionFunction ||
                  Target.kind == CXCursor_FunctionTemplate;
  if (!isClass(Owner) || (!IsMethod && Target.kind != CXCursor_FieldDecl &&
                          Target.kind != CXCursor_VarDecl)) {
    mention(Target, Use, Dependency::Association);
    return;
  }
  if (!identify(outermost(Owner)).IsOurs) {
    mention(Owner, Use, Dependency::Association);
    return;
  }
  // Any other call is seen again as the expression that names its callee.
  if (Use.kind == CXCursor_CallExpr && Target.kind == CXCursor_CXXMethod)
    return;

  std::string Member = spellMember(Target);
  if (Use.kind == CXCursor_MemberRefExpr && clang_CXXMethod_isVirtual(Target)) {
    // Only the descendants of the object's own class can answer the call.
    CXType Object = clang_getCanonicalType(clang_Cursor_getReceiverType(Use));
    CXCursor Receiver = clang_getTypeDeclaration(
        Object.kind == CXType_Pointer ? clang_getPointeeType(Object) : Object);
    if (!clang_Cursor_isDynamicCall(Use)) {
      Member.insert(0, nameOf(Owner) + "::");
    } else if (isClass(Receiver) && identify(outermost(Receiver)).IsOurs) {
      mention(Owner, Use, Dependency::Association);
      Owner = Receiver;
    }
  }
  mention(Owner, Use, Dependency::Association, Member);
}

void Collector::visitPart(CXCursor C, CXCursor Parent) {
  auto IsOwn = [&](CXCursor Class) {
    return clang_equalCursors(clang_getCanonicalCursor(patternOf(Class)),
                              CurrentTop);
  };
  switch (C.kind) {
  case CXCursor_CXXBaseSpecifier:
    if (IsOwn(Parent))
      addHeld(clang_getCursorType(C), C, Dependency::Inheritance);
    break;
  case CXCursor_FieldDecl:
    if (Current->IsClass &&
        (IsOwn(Parent) || clang_Cursor_isAnonymousRecordDecl(Parent)))
      addHeld(clang_getCursorType(C), C, Dependency::Aggregation);
    break;
  case CXCursor_Destructor:
    Current->HasUnseenCallers |= clang_CXXMethod_isVirtual(C) &&
                                 clang_isCursorDefinition(C) &&
                                 !clang_CXXMethod_isDefaulted(C);
    break;
  case CXCursor_CXXMethod:
  case CXCursor_ConversionFunction:
    if (clang_CXXMethod_isVirtual(C) && IsOwn(Parent))
      addMethod(C);
    break;
  case CXCursor_OverloadedDeclRef:
    for (unsigned I = 0; I < clang_getNumOverloadedDecls(C); ++I)
      mention(clang_getOverloadedDecl(C, I), C, Dependency::Association);
    break;
  case CXCursor_TypeRef:
  case CXCursor_TemplateRef:
  case CXCursor_MemberRef:
  case CXCursor_DeclRefExpr:
  case CXCursor_MemberRefExpr:
  case CXCursor_CallExpr:
    addUse(C);
    break;
  default:
    break;
  }
}

/// Makes the entity \p Key part of the first class of the project that the head
/// of \p C names, after its result.
void Collector::attach(CXCursor C, const std::string &Key) {
  // A member of a specialisation is in the head of its class.
  if (isClass(clang_getCursorSemanticParent(C)))
    C = clang_getCursorSemanticParent(C);
  visitChildren(C, [&](CXCursor Part, CXCursor Parent) {
    bool IsName =
        Part.kind == CXCursor_TypeRef || Part.kind == CXCursor_TemplateRef;
    if (!IsName || (!isClass(C) && Parent.kind != CXCursor_ParmDecl))
      return Part.kind == CXCursor_ParmDecl ? CXChildVisit_Recurse
                                            : CXChildVisit_Continue;
    CXCursor Named = clang_getCursorReferenced(Part);
    if (!isClass(Named))
      Named = clang_getTypeDeclaration(
          clang_getCanonicalType(clang_getCursorType(Named)));
    if (!isClass(Named) || !identify(outermost(Named)).IsOurs)
      return CXChildVisit_Continue;
    Found.Entities[identify(outermost(Named)).Key].Mentions[Key];
    return CXChildVisit_Break;
  });
}

void Collector::addDeclaration(CXCursor C) {
  CurrentTop = outermost(C);
  // A specialisation of a library's template is an entity of its own.
  bool IsForeign = !identify(CurrentTop).IsOurs;
  std::string Key =
      IsForeign ? take(clang_getCursorUSR(C)) : identify(CurrentTop).Key;
  if (Key.empty() || (IsForeign && !clang_isCursorDefinition(C)))
    return;
  if (IsForeign || isCalledUnseen(C))
    attach(C, Key);
  Current = &Found.Entities[Key];
  Current->Name = qualifiedName(CurrentTop);
  Current->IsClass = !IsC && !IsForeign && isClass(CurrentTop) &&
                     !clang_Cursor_isAnonymous(CurrentTop);
  Current->IsTemplate |= CurrentTop.kind == CXCursor_ClassTemplate;
  if (!clang_isCursorDefinition(C) && isClass(C))
    return;
  if (std::string Fed = fixtureFedBy(C); !Fed.empty())
    Feeders.emplace_back(Fed, Key);
  if (isClass(C))
    for (std::string &Test : testsOf(C))
      Current->Tests.insert(std::move(Test));
  if (isClass(C) && !isClass(clang_getCursorSemanticParent(C))) {
    const std::string &File = placeOf(C).File->Path;
    if (Current->File.empty() || File < Current->File)
      Current->File = File;
    Current->IsAbstract |= clang_CXXRecord_isAbstract(C) != 0;
  }
  Current->Hashes.insert(Hasher.hash(C) + packingOf(C));
  if (C.kind == CXCursor_Destructor)
    visitPart(C, clang_getCursorSemanticParent(C));
  visitChildren(C, [&](CXCursor Part, CXCursor Parent) {
    // A friend uses this class, not the other way round, unless it is defined
    // here.
    if (Parent.kind == CXCursor_FriendDecl &&
        (!clang_isDeclaration(Part.kind) || !clang_isCursorDefinition(Part)))
      return CXChildVisit_Continue;
    visitPart(Part, Parent);
    return CXChildVisit_Recurse;
  });
}

Facts Collector::run() {
  std::vector<CXCursor> Declarations;
  visitChildren(clang_getTranslationUnitCursor(Unit),
                [&](CXCursor C, CXCursor /*Parent*/) {
                  if (clang_isPreprocessing(C.kind))
                    Hasher.addDirective(C, placeOf(C).File->IsOurs);
                  if (isScope(C))
                    return CXChildVisit_Recurse;
                  if (clang_isDeclaration(C.kind) && placeOf(C).File->IsOurs)
                    Declarations.push_back(C);
                  return CXChildVisit_Continue;
                });
  for (CXCursor C : Declarations)
    addDeclaration(C);
  for (const auto &[Fed, Key] : Feeders)
    attachToFixtures(Fed, Key, Found);
  return std::move(Found);
}

Facts extract::collectFacts(CXTranslationUnit Unit, const Project &Scope,
                            bool IsC) {
  return Collector(Unit, Scope, IsC).run();
}
