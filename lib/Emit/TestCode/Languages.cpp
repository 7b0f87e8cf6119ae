// -emit=gtest, junit and pytest, and what they share.

#include "Languages.h"

#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

using namespace wright;

/// Keeps in \p Closer what ends the string literal that is open after \p Line,
/// in any of the three languages.
static void followLiterals(StringRef Line, std::string &Closer) {
  bool Continues = Line.ends_with("\\");
  for (size_t Step = 1; !Line.empty(); Line = Line.substr(Step), Step = 1) {
    if (!Closer.empty()) {
      if (Line.starts_with(Closer))
        Step = std::exchange(Closer, "").size();
      else if (Line.front() == '\\' && Closer.front() != ')')
        Step = 2;
    } else if (size_t Open = Line.find_first_of("( \"", 2);
               Line.starts_with("R\"") && Line.substr(Open).starts_with("(")) {
      Closer = fmt::format("){}\"", Line.slice(2, Open));
      Step = Open + 1;
    } else if (Line.starts_with("# ") || Line.starts_with("// ")) {
      break;
    } else if (Line.front() == '"' || Line.front() == '\'') {
      Step = Line.starts_with(std::string(3, Line.front())) ? 3 : 1;
      Closer = Line.take_front(Step);
    }
  }
  if (Closer.size() == 1 && !Continues)
    Closer.clear();
}

void wright::writeCode(raw_ostream &OS, StringRef Code, unsigned Indent) {
  if (Code.empty())
    return;
  std::string Closer;
  for (StringRef Line : llvm::split(Code, '\n')) {
    OS.indent(Line.empty() || !Closer.empty() ? 0 : Indent) << Line << '\n';
    followLiterals(Line, Closer);
  }
}

void wright::writeLiteral(raw_ostream &OS, StringRef Text, Framework F) {
  OS << '"';
  for (size_t I = 0; I < Text.size(); ++I) {
    unsigned char C = Text[I];
    if (C == '\n' || C == '\t') {
      OS << (C == '\n' ? "\\n" : "\\t");
    } else if (C == '"' || C == '\\' ||
               (F == Framework::GTest && C == '?' && I && Text[I - 1] == '?')) {
      OS << '\\' << C;
    } else if (C < ' ' || C == 0x7F) {
      OS << fmt::format("\\{:03o}", C);
    } else if (C < 0x80 || F != Framework::JUnit) {
      OS << C;
    } else {
      // Before Java 18, the locale decides how javac reads anything else.
      StringRef Character = Text.substr(I, llvm::getNumBytesForUTF8(C));
      SmallVector<llvm::UTF16, 4> Units;
      llvm::convertUTF8ToUTF16String(Character, Units);
      for (llvm::UTF16 Unit : Units)
        OS << fmt::format("\\u{:04x}", Unit);
      I += Character.size() - 1;
    }
  }
  OS << '"';
}

void wright::writeLiterals(raw_ostream &OS, ArrayRef<std::string> Text,
                           Framework F, unsigned Indent) {
  constexpr size_t MaxPiece = 4000, MaxConstant = 24'000;
  size_t InConstant = 0;
  StringRef Joint = "\n";
  for (const std::string &Line : Text) {
    std::string Valid =
        llvm::json::isUTF8(Line) ? Line : llvm::json::fixUTF8(Line);
    for (StringRef Rest = Valid; !Rest.empty();) {
      size_t Size = std::min(Rest.size(), MaxPiece);
      while (Size < Rest.size() && (Rest[Size] & 0xC0) == 0x80)
        ++Size;
      writeLiteral((OS << Joint).indent(Indent), Rest.take_front(Size), F);
      Rest = Rest.drop_front(Size);
      if (F != Framework::JUnit)
        continue;
      InConstant = InConstant + Size > MaxConstant ? 0 : InConstant + Size;
      Joint = InConstant ? " +\n" : ",\n";
    }
  }
}

template <Framework F, void (*Write)(const TestPlan &, raw_ostream &)>
static void writeTests(Unit &U, raw_ostream &OS, PassContext &Ctx) {
  std::optional<TestPlan> S = makePlan(*U.as<Suite>(), F, Ctx);
  if (S && !U.omissions().empty())
    OS << (F == Framework::Pytest ? "#" : "//")
       << " These tests come from an incomplete model.\n";
  if (S)
    Write(*S, OS);
}

void registerTestCodeEmitters(Registry &R) {
  R.addUnitEmitter("gtest", {".cpp", ".cc", ".cxx"},
                   "the suite as GoogleTest tests", {Suite::Kind},
                   writeTests<Framework::GTest, writeGTest>);
  R.addUnitEmitter("junit", {".java"}, "the suite as JUnit 5 tests",
                   {Suite::Kind}, writeTests<Framework::JUnit, writeJUnit>);
  R.addUnitEmitter("pytest", {".py"}, "the suite as pytest tests",
                   {Suite::Kind}, writeTests<Framework::Pytest, writePytest>);
}
