#include "wright/IR/Trace.h"

#include "Support/LooseJson.h"
#include "wright/IR/Picture.h"
#include "wright/Support/Blanks.h"
#include "wright/Support/Text.h"

using namespace wright;

StringRef Trace::takeLine(StringRef &Rest) const {
  // Looking a stretch at a time keeps a file without line feeds linear.
  constexpr size_t Stretch = 256;
  size_t End = StringRef::npos;
  for (size_t At = 0; At < Rest.size() && End == StringRef::npos;
       At += Stretch) {
    size_t Feed = Rest.take_front(At + Stretch).find('\n', At);
    End = std::min(
        Feed, Rest.take_front(std::min(Feed, At + Stretch)).find('\r', At));
  }
  StringRef Line = Rest.take_front(End);
  Rest = Rest.drop_front(Line.size());
  Rest.consume_front("\r");
  Rest.consume_front("\n");
  Line = trimBlanks(
      Layout == Format::JsonLines ? Line : Line.take_front(Line.find('#')));
  bool IsComment =
      Layout == Format::JsonLines
          ? !Line.starts_with("{") && jsonCommentLength(Line) == Line.size()
          : Line.starts_with("```");
  return IsComment ? Line.take_front(0) : Line;
}

void Trace::print(raw_ostream &OS) const {
  OS << "trace " << quoteIfNeeded(name()) << " {\n";
  for (StringRef Rest = File.Text; !Rest.empty();)
    if (StringRef Line = takeLine(Rest); !Line.empty())
      OS << "  " << Line << '\n';
  OS << "}\n";
}

Record Trace::summarize() const {
  size_t Events = 0;
  for (StringRef Rest = File.Text; !Rest.empty();)
    Events += !takeLine(Rest).empty();
  return {{"events", Events}};
}

void Trace::draw(Picture &Out) const {
  constexpr size_t MostDrawn = 1000;
  if (Layout != Format::EventPerLine)
    return;
  Picture::Run Drawn{name().str(), {}, loc()};
  for (StringRef Rest = File.Text; !Rest.empty();) {
    StringRef Line = takeLine(Rest);
    if (!Line.empty() && Drawn.Events.size() == MostDrawn) {
      Drawn.Name += fmt::format(" (the first {} events)", MostDrawn);
      break;
    }
    if (!Line.empty())
      Drawn.Events.push_back(Line);
  }
  Out.Runs.push_back(std::move(Drawn));
}
