#include "Reader.h"

#include "Parse.h"
#include "Sema.h"

#include "Spans/LearnedText.h"
#include "wright/Pass/Registry.h"

using namespace wright;

// CMake makes this from Standard.wrt.
static constexpr StringLiteral StandardStyle =
#include "Standard.wrt.inc"
    ;

/// A style of that name in the input takes the place of ours.
static bool needsStandard(const ast::Program &Program) {
  auto IsStandard = [](Identifier Name) { return Name.Text == "Standard"; };
  bool IsUsed = false;
  for (const ast::Frame &F : Program.Frames) {
    if (F.Kind == ast::Frame::Style && IsStandard(F.Name))
      return false;
    IsUsed |= llvm::any_of(F.StyleNames, IsStandard);
  }
  return IsUsed;
}

/// Runs \p Parse and the later stages with an engine of their own, so that "no
/// errors so far" means in these files.
static void
compileWright(Session &S,
              function_ref<void(ast::Program &, Diagnostics &)> Parse,
              function_ref<void(ast::Program &, Diagnostics &)> Elaborate) {
  Diagnostics Diags(S.Sources);
  ast::Program Program;
  Parse(Program, Diags);
  if (!Diags.hasTooManyErrors())
    resolveNames(Program, Diags);
  if (!Diags.hasTooManyErrors() && !Program.IsPastLimit)
    Elaborate(Program, Diags);
  for (Diagnostic &D : Diags.take())
    S.Diags.report(D.Level, D.Where, std::move(D.Message)).Notes =
        std::move(D.Notes);
}

static void readWright(ArrayRef<Source> Files, Module &M, Session &S) {
  compileWright(
      S,
      [&](ast::Program &Program, Diagnostics &Diags) {
        for (const Source &File : Files)
          parseWright(File, Program, Diags);
        if (!needsStandard(Program))
          return;
        Source Standard = S.Sources.add("<standard>", StandardStyle);
        Program.StandardFile = Standard.File;
        parseWright(Standard, Program, Diags);
      },
      [&](ast::Program &Program, Diagnostics &Diags) {
        for (std::unique_ptr<Architecture> &A : elaborate(Program, Diags)) {
          A->Files = Files;
          if (!Diags.numErrors())
            M.add(std::move(A));
        }
      });
}

std::vector<Property> wright::readProperties(ArrayRef<Source> Pieces,
                                             Session &S) {
  std::vector<Property> All;
  compileWright(
      S,
      [&](ast::Program &Program, Diagnostics &Diags) {
        for (const Source &Piece : Pieces)
          parseWright(Piece, Program, Diags, true);
      },
      [&](ast::Program &Program, Diagnostics &Diags) {
        All = elaborateProperties(Program, Diags);
      });
  return All;
}

/// The text is parsed again, since resolving names rewrites it.
static void writeWright(Unit &U, raw_ostream &OS, PassContext &Ctx) {
  if (U.kind() != Architecture::Kind)
    return U.print(OS);
  const auto &A = static_cast<const Architecture &>(U);
  if (A.Files.empty()) {
    Ctx.diags().error(A.loc(), "'{}' has no Wright text to print", A.name());
    return;
  }
  Diagnostics Unheard(Ctx.session().Sources);
  ast::Program Program;
  for (const Source &File : A.Files)
    parseWright(File, Program, Unheard);
  llvm::sort(Program.Comments);
  printWright(Program, Ctx.session().Sources, A.loc(), OS);
}

static std::unique_ptr<Architecture> compileLearned(const LearnedText &Text,
                                                    PassContext &Ctx) {
  Module Read;
  readWright(Text.File, Read, Ctx.session());
  std::vector<Architecture *> Found = Read.all<Architecture>();
  return Found.empty()
             ? nullptr
             : std::make_unique<Architecture>(std::move(*Found.front()));
}

void registerWrightReader(Registry &R) {
  R.addLowering(compileLearned);
  R.addReader(
      {"wright", {".wrt", ".wright"}, "a Wright architecture", readWright});
  R.addUnitEmitter("wright", {".wrt", ".wright"},
                   "a configuration and its types, in Wright",
                   {LearnedText::Kind, Architecture::Kind}, writeWright);
}
