#include "Markup.h"

#include "../Pictures/Labels.h"

#include "Emit/Values.h"
#include "Emit/XmlText.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::report;

std::string report::html(StringRef Text) {
  return escapeXml(pictures::printable(Text));
}

std::string report::html(const Value &V, const SourceManager &Sources) {
  std::string Out;
  if (const auto *Items = V.get<Value::List>()) {
    for (const Value &Item : *Items)
      Out += fmt::format("<{0}>{1}</{0}> ", Item.get<Record>() ? "p" : "i",
                         html(Item, Sources));
  } else if (const auto *Cells = V.get<Record>()) {
    for (const Cell &C : *Cells)
      if (!C.Content.isBlank())
        Out += fmt::format("<small>{}</small> {} ", html(C.Name),
                           html(C.Content, Sources));
  } else if (std::optional<StringRef> Text = V.text()) {
    Out = html(*Text);
  } else if (const auto *Where = V.get<Loc>()) {
    // The source pane has the whole path as a tooltip.
    std::string Full = Sources.describe(*Where);
    Out = html(StringRef(Full).substr(Full.rfind('/') + 1));
  } else {
    appendText(Out, V, Sources);
  }
  return Out;
}

StringRef report::moodOf(StringRef State) {
  return llvm::StringSwitch<StringRef>(State)
      .Cases("pass", "covered", "unaffected", "good")
      .Cases("fail", "obsolete", "uncovered", "bad")
      .Cases("unknown", "retest", "changed", "warning", "unsure")
      .Default("plain");
}

std::string report::badge(StringRef State) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", moodOf(State),
                     html(State));
}

/// The line at \p At with \p Length bytes marked, cut to what is near them.
static std::string quoteLine(const Position &At, size_t Length) {
  constexpr size_t Context = 120;
  auto IsInside = [](char C) { return (C & 0xC0) == 0x80; };
  StringRef Before = At.LineText.take_front(At.ByteInLine).ltrim();
  StringRef Rest = At.LineText.substr(At.ByteInLine);
  bool IsCut = Before.size() > Context;
  auto Clip = [&](StringRef Text) {
    return html(pictures::clip(Text, Context));
  };
  return fmt::format("{}{}<mark>{}</mark>{}", IsCut ? "…" : "",
                     html(Before.take_back(Context).drop_while(IsInside)),
                     Clip(Rest.take_front(Length)), Clip(Rest.substr(Length)));
}

std::string Excerpts::refer(ArrayRef<Loc> Places) {
  constexpr size_t MaxLines = 60;
  SmallVector<Loc> Listed;
  std::string Text;
  for (Loc Where : Places) {
    if (!Where)
      continue;
    Position At = Sources.position(Where);
    Loc LineStart{Where.File, Where.Offset - At.ByteInLine};
    if (llvm::is_contained(Listed, LineStart))
      continue;
    auto [Entry, IsNew] = Numbers.try_emplace(Where, Numbers.size());
    if (IsNew)
      Items += fmt::format(
          "<li><cite title=\"{}\">{}</cite> <code>{}</code></li>\n",
          html(At.Path), html(Where, Sources), quoteLine(At, Where.Length));

    Text += fmt::format("{}{}", Listed.empty() ? "" : " ", Entry->second);
    Listed.push_back(LineStart);
    if (Listed.size() == MaxLines)
      break;
  }
  return Text;
}

void report::collectLocations(const Value &V, std::vector<Loc> &Out) {
  if (const auto *Where = V.get<Loc>())
    Out.push_back(*Where);
  if (const auto *Items = V.get<Value::List>())
    for (const Value &Item : *Items)
      collectLocations(Item, Out);
  if (const auto *Cells = V.get<Record>())
    for (const Cell &C : *Cells)
      collectLocations(C.Content, Out);
}
