#include "Graphviz.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace wright;
using namespace wright::pictures;

/// Runs `dot`, and returns its output or why there is none.
static llvm::Expected<std::string> runDot(StringRef Dot,
                                          ArrayRef<StringRef> Arguments) {
  auto Fail = [](const llvm::Twine &Why) {
    return llvm::createStringError(Why);
  };
  llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName("dot");
  if (!Program)
    return Fail("Graphviz's 'dot' is not on the PATH; install Graphviz, or use "
                "-emit=dot or -emit=mermaid");
  llvm::SmallString<128> Paths[3];
  llvm::FileRemover Removers[3];
  for (auto [Path, Remover] : llvm::zip(Paths, Removers)) {
    if (auto Error = llvm::sys::fs::createTemporaryFile("wrightc", "", Path))
      return Fail("cannot make a temporary file: " + Error.message());
    Remover.setFile(Path);
  }
  std::error_code Error;
  llvm::raw_fd_ostream Input(Paths[0], Error);
  if (!Error) {
    Input << Dot;
    Input.close();
    Error = Input.error();
    Input.clear_error();
  }
  if (Error)
    return Fail("cannot write a temporary file: " + Error.message());
  int Status = llvm::sys::ExecuteAndWait(
      *Program, Arguments, std::nullopt,
      {Paths[0].str(), Paths[1].str(), Paths[2].str()});
  auto Output = llvm::MemoryBuffer::getFile(Paths[Status ? 2 : 1]);
  StringRef Text = Output ? (*Output)->getBuffer() : "";
  if (Status)
    return Fail("Graphviz's 'dot' failed: " + Text.trim().split('\n').first);
  return Text.str();
}

/// The number that the attribute \p Name starts with.
static int numberAfter(StringRef Text, StringRef Name) {
  int Number = 0;
  Text.split(Name).second.consumeInteger(10, Number);
  return Number;
}

std::vector<Svg> pictures::layOut(StringRef Dot, size_t Count,
                                  Diagnostics &Diags, Severity Level) {
  if (!Count)
    return {};
  llvm::Expected<std::string> Output = runDot(Dot, {"dot", "-Tsvg"});
  if (!Output) {
    // Graphviz gives up on some graphs because of their clusters or curves.
    std::string Why = llvm::toString(Output.takeError());
    Output =
        runDot(Dot, {"dot", "-Tsvg", "-Gclusterrank=none", "-Gsplines=line"});
    if (Output)
      Diags.warning({}, "the picture is drawn without boxes and curves: {}",
                    Why);
  }
  if (!Output) {
    Diags.report(Level, {},
                 "cannot lay out the picture: " +
                     llvm::toString(Output.takeError()));
    return {};
  }
  // Graphviz escapes every '<' in text, so its lines can be told apart by their
  // start. Titles would show our node numbers as tooltips.
  std::vector<Svg> Pictures;
  bool IsInside = false;
  for (StringRef Line : llvm::split(*Output, '\n')) {
    if (Line.starts_with("<svg ")) {
      // It measures in points; one pixel for each keeps text at its size.
      int Width = numberAfter(Line, "width=\"");
      int Height = numberAfter(Line, "height=\"");
      Pictures.push_back(
          {fmt::format(R"(<svg width="{}" height="{}")", Width, Height), Width,
           Height});
      IsInside = true;
    } else if (IsInside && !Line.starts_with("<!--") &&
               !Line.starts_with("<title>")) {
      Pictures.back().Text += Line;
      Pictures.back().Text += '\n';
      IsInside = Line != "</svg>";
    }
  }
  if (Pictures.size() == Count && !IsInside)
    return Pictures;
  Diags.report(Level, {},
               "cannot lay out the picture: Graphviz's 'dot' wrote no SVG");
  return {};
}
