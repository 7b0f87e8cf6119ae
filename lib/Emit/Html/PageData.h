// The results of a run as JSON, from which the report's script builds the page.
//
// A large run repeats its names very often, so each text is written once, in
// `texts`, and is elsewhere its position there. A cell's value is then:
//
//   3                     text number 3
//   "3"                   the number 3
//   {"at": 3}             source line number 3, of `lines`
//   {"cells": [n, v...]}  a record: names and values in turn
//   [...], true, null     themselves

#ifndef WRIGHT_LIB_EMIT_HTML_PAGEDATA_H
#define WRIGHT_LIB_EMIT_HTML_PAGEDATA_H

#include "../Pictures/Recorder.h"

#include "llvm/Support/JSON.h"

namespace wright::report {

class PageData {
public:
  explicit PageData(const SourceManager &Sources) : Sources(Sources) {}

  /// The text of a `<script>` element, in which no text can end the element.
  std::string write(ArrayRef<pictures::Section> Sections,
                    const std::deque<pictures::Figure> &Figures);

private:
  using Json = llvm::json::OStream;

  uint32_t text(StringRef Text) { return Texts.intern(Text); }
  /// -1 if it is nowhere.
  int64_t line(Loc Where);
  void writeValue(Json &J, const Value &V);
  void writeCells(Json &J, const Record &Cells);
  void writeRow(Json &J, const pictures::KeptRow &Row);
  void writeRun(Json &J, const pictures::Sequence &Run);
  void writeSection(Json &J, const pictures::Section &In);
  void writeGraph(Json &J, const Picture &P);
  void writeLine(Json &J, Loc Where);

  const SourceManager &Sources;
  StringTable Texts;
  std::map<Loc, size_t> LineNumbers;
  std::vector<Loc> Lines;
  /// The distinct steps of all tests: sort, text, from, to, line and events.
  using Step = std::array<int64_t, 6>;
  std::map<Step, size_t> StepNumbers;
  std::vector<Step> Steps;
};

} // namespace wright::report

#endif
