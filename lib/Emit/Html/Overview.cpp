#include "Overview.h"

#include "../Pictures/Labels.h"

#include "Emit/Values.h"
#include "Emit/XmlText.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::pictures;
using namespace wright::report;

std::string report::html(StringRef Text) { return escapeXml(printable(Text)); }

std::string report::badge(StringRef Status) {
  return fmt::format(R"(<span class="badge u{}">{}</span>)",
                     int(urgencyOf(Status)), html(Status));
}

static std::string titleOf(const Section &In) {
  return html(In.Unit.empty() ? In.Pass : In.Pass + ": " + In.Unit);
}

static std::string badgeOf(const Section &In) {
  return In.Outcome ? " " + badge(verdictName(*In.Outcome)) : "";
}

/// The sentences that sum a section up: all of a few; of many, the first,
/// unless it is merely the first of a list of like ones.
static ArrayRef<std::string> headlinesOf(const Section &In) {
  constexpr size_t Few = 4;
  auto FirstWord = [&](size_t I) {
    return StringRef(In.Sentences[I]).split(' ').first;
  };
  if (In.Sentences.size() <= Few)
    return In.Sentences;
  return ArrayRef(In.Sentences).take_front(FirstWord(0) != FirstWord(1));
}

std::vector<size_t> report::byUrgency(ArrayRef<Section> Sections) {
  std::vector<Urgency> Most;
  for (const Section &In : Sections) {
    Urgency &Own = Most.emplace_back(Urgency::None);
    if (In.Outcome)
      Own = std::min(Own, urgencyOf(verdictName(*In.Outcome)));
    for (const KeptTable &T : In.Tables)
      for (const KeptRow &Row : T.Rows)
        Own = std::min(Own, urgencyOf(Row.Status));
  }
  auto All = llvm::seq(Sections.size());
  std::vector<size_t> Order(All.begin(), All.end());
  llvm::stable_sort(Order,
                    [&](size_t A, size_t B) { return Most[A] < Most[B]; });
  return Order;
}

static void writeTally(StringRef Name,
                       const std::map<std::string, uint64_t> &Counts,
                       raw_ostream &OS) {
  std::vector<std::pair<StringRef, uint64_t>> Sorted(Counts.begin(),
                                                     Counts.end());
  llvm::erase_if(Sorted, [](const auto &Entry) { return !Entry.second; });
  llvm::stable_sort(Sorted, [](const auto &A, const auto &B) {
    return urgencyOf(A.first) < urgencyOf(B.first);
  });
  std::string Bar;
  std::vector<std::string> Words;
  uint64_t Total = 0;
  for (auto [Status, Count] : Sorted) {
    Bar += fmt::format(R"(<b class="u{}" style="flex:{}"></b>)",
                       int(urgencyOf(Status)), Count);
    Words.push_back(fmt::format("{} {}", Count, html(Status)));
    Total += Count;
  }
  OS << "<div class=\"tally\"><span>" << html(Name)
     << "</span><span class=\"bar\">" << Bar << "</span><span>"
     << llvm::join(Words, ", ");
  if (Sorted.size() > 1)
    OS << " of " << Total;
  OS << "</span></div>\n";
}

static void writeTallies(const Section &In, raw_ostream &OS) {
  // Tables that each hold rows of one status, named after it, are one tally.
  std::map<std::string, uint64_t> Joined;
  for (const KeptTable &T : In.Tables) {
    for (const auto &[Criterion, Counts] : T.Counts) {
      if (Counts.size() == 1 && Counts.contains(T.Name))
        Joined.insert(*Counts.begin());
      else if (!In.Coverage.contains(Criterion))
        writeTally(Criterion.empty() ? T.Name : Criterion, Counts, OS);
    }
  }
  if (Joined.size() > 1)
    writeTally("in all", Joined, OS);
  for (const auto &[Criterion, Counts] : In.Coverage)
    writeTally(Criterion.empty() ? "coverage" : Criterion, Counts, OS);
}

void report::writeOverview(ArrayRef<Section> Sections, raw_ostream &OS) {
  constexpr size_t MaxOpen = 8;
  OS << "<ul id=\"overview\">\n";
  for (auto [Rank, Number] : llvm::enumerate(byUrgency(Sections))) {
    if (Rank == MaxOpen)
      OS << "<li><details><summary>" << Sections.size() - MaxOpen
         << " more</summary><ul>\n";
    const Section &In = Sections[Number];
    std::vector<std::string> Said;
    for (StringRef Sentence : headlinesOf(In))
      Said.emplace_back(Sentence.trim().rtrim(':'));
    if (Said.empty())
      for (const KeptTable &T : In.Tables)
        if (T.Total && T.Counts.empty())
          Said.push_back(fmt::format("{}: {}", T.Name, T.Total));
    OS << "<li><a href=\"#s" << Number << "\">" << titleOf(In) << "</a>"
       << badgeOf(In) << ' ' << html(llvm::join(Said, " · ")) << '\n';
    writeTallies(In, OS);
    OS << "</li>\n";
  }
  OS << (Sections.size() > MaxOpen ? "</ul></details></li>" : "") << "</ul>\n";
}

/// A line for each row that needs action, without its lists.
static std::string listActions(const Section &In,
                               const SourceManager &Sources) {
  std::string Text;
  for (const KeptTable &T : In.Tables) {
    for (const KeptRow &Row : T.Rows) {
      if (!needsAction(urgencyOf(Row.Status)))
        continue;
      Text += Row.Status;
      for (const Cell &C : Row.Cells)
        if ((C.Content.text() || C.Content.get<Loc>()) &&
            !C.Content.isBlank() && C.Content.text() != Row.Status)
          appendText(Text += "  ", C.Content, Sources);
      Text += '\n';
    }
  }
  return Text;
}

void report::writeSection(const Section &In, size_t Number, StringRef Summary,
                          const SourceManager &Sources, raw_ostream &OS) {
  OS << "<section id=\"s" << Number << "\"><h2>" << titleOf(In) << badgeOf(In)
     << " <small>" << html(Summary) << "</small></h2>\n";
  if (headlinesOf(In).size() < In.NumSentences) {
    OS << "<details class=\"said\"><summary>As text</summary><pre>"
       << html(llvm::join(In.Sentences, "\n"));
    if (In.NumSentences > In.Sentences.size())
      OS << "\n… and " << In.NumSentences - In.Sentences.size()
         << " more; -emit=text has them all";
    OS << "</pre></details>\n";
  }
  if (std::string Actions = listActions(In, Sources); !Actions.empty())
    OS << "<noscript><pre>" << html(Actions) << "</pre></noscript>\n";
  OS << "</section>\n";
}
