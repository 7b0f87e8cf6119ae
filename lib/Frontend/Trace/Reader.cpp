// Traces and logs. `conform` reads their lines as it goes, so that a file of
// any length takes the same memory.

#include "Frontend/Words.h"
#include "Support/LooseJson.h"
#include "wright/IR/Trace.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Blanks.h"

using namespace wright;

/// Whether \p Text starts as a list of objects does, or as an indented object.
static bool isLaidOut(StringRef Text) {
  for (skipBlanks(Text); jsonCommentLength(Text); skipBlanks(Text))
    Text = Text.drop_front(jsonCommentLength(Text));
  if (Text.consume_front("[")) {
    skipBlanks(Text);
    return Text.starts_with("{");
  }
  return trimBlanks(Text.take_front(Text.find_first_of("\r\n"))) == "{";
}

/// Puts each object of \p Text on one line: that on which it starts, unless
/// another is there. What is no JSON stays, for `conform` to refuse.
static std::string toJsonLines(StringRef Text) {
  std::string Out;
  size_t Depth = 0, Breaks = 0, Lists = 0;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (C == '\n' || C == '\r') {
      Breaks += !Text.substr(I).starts_with("\r\n");
      Out += ' ';
    } else if (!Depth && (C == '[' || C == ',' || (C == ']' && Lists))) {
      Lists += (C == '[') - (C == ']');
    } else if (Depth || !isAsciiBlank(C)) {
      if (!Depth)
        Out.append(std::max<size_t>(std::exchange(Breaks, 0),
                                    C == '{' && !Out.empty()),
                   '\n');
      Depth += (C == '{') - (C == '}' && Depth);
      size_t Begin = I;
      if (C == '"')
        I = jsonStringEnd(Text, I);
      Out += Text.slice(Begin, I + 1);
    }
  }
  // A list without its end may be cut short.
  return Lists && !Depth ? Out + "\n[" : Out;
}

template <Trace::Format Layout>
static void readTraces(ArrayRef<Source> Files, Module &M, Session &S) {
  for (const Source &File : Files) {
    std::optional<Source> Log = asUtf8(File, S.Diags);
    if (!Log)
      continue;
    if (StringRef Text = Log->Text;
        Layout == Trace::Format::JsonLines && isLaidOut(Text))
      Log = S.Sources.add(
          File.Path, toJsonLines(withoutJsonExtras(Text).value_or(Text.str())));
    M.add(std::make_unique<Trace>(*Log, Layout));
    S.Sources.release(File);
  }
}

void registerTraceReaders(Registry &R) {
  R.addReader({.Name = "trace",
               .Extensions = {".trace"},
               .Summary = "a recorded run, one event a line",
               .Read = readTraces<Trace::Format::EventPerLine>,
               .Holds = Content::Bytes,
               .ReadsFolders = true,
               .AllowsEmpty = true});
  R.addReader({.Name = "jsonl",
               .Extensions = {".jsonl", ".ndjson"},
               .Summary = "a log in JSON Lines",
               .Read = readTraces<Trace::Format::JsonLines>,
               .Holds = Content::Bytes,
               .ReadsFolders = true,
               .AllowsEmpty = true});
}
