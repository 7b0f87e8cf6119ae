#include "Scanner.h"

#include "Frontend/Words.h"
#include "wright/Support/Blanks.h"

#include <array>

using namespace wright;
using namespace wright::triples;

// With the full-width forms that come from Chinese keyboards.
static constexpr StringRef Commas[] = {",", ";", "\uFF0C", "\uFF1B", "\u3001"};
static constexpr StringRef Openers[] = {"(", "\uFF08"};
static constexpr StringRef Closers[] = {")", "\uFF09"};

static bool consumeAny(StringRef &Text, ArrayRef<StringRef> Options) {
  return llvm::any_of(Options, [&](StringRef Option) {
    return !Text.empty() && Text.front() == Option.front() &&
           Text.consume_front(Option);
  });
}

static bool startsWithAny(StringRef Text, ArrayRef<StringRef> Options) {
  return consumeAny(Text, Options);
}

static bool startsWithBlank(StringRef Text) { return consumeBlank(Text); }

/// \p Cell without what a terminal, a web page or Markdown puts around a text.
static StringRef withoutMarkup(StringRef Cell) {
  auto Unwrap = [&](StringRef Mark) {
    if (Cell.size() > 2 * Mark.size() && Cell.starts_with(Mark) &&
        Cell.consume_back(Mark))
      Cell = Cell.drop_front(Mark.size());
  };
  // Whether a text is a colour code but for its last `m`.
  auto StartsColour = [](StringRef Code) {
    return Code.rtrim("0123456789;") == "\033[";
  };
  constexpr size_t MaxLayers = 20;
  for (size_t Layer = 0, Size = 0;
       (Cell = trimBlanks(Cell)).size() != Size && Layer < MaxLayers; ++Layer) {
    Size = Cell.size();
    Cell.consume_front("&nbsp;");
    Cell.consume_back("&nbsp;");
    Unwrap("**");
    Unwrap("`");
    if (auto [Code, Rest] = Cell.split('m'); StartsColour(Code))
      Cell = Rest;
    if (StringRef Code = Cell.substr(Cell.rfind('\033'));
        Code.consume_back("m") && StartsColour(Code))
      Cell = Cell.drop_back(Code.size() + 1);
    if (StringRef Rest = Cell;
        Rest.consume_front("<") && Rest.consume_back(">") &&
        Rest.consume_back(Rest.take_while(llvm::isAlnum)) &&
        Rest.consume_back("</"))
      Cell = Rest.split('>').second;
  }
  return Cell;
}

bool Scanner::fail(const char *At, StringRef Message) {
  if (Diags)
    Diags->error(File.loc({At, 1}), "{}", Message);
  return false;
}

void Scanner::skipLine() {
  Rest = Rest.substr(Rest.find_first_of("\r\n"));
  if (!Rest.consume_front("\r\n"))
    Rest = Rest.substr(1);
}

/// Returns whether the line has more to read.
bool Scanner::skipSeparators() {
  while (!atLineEnd() && (consumeBlank(Rest) || consumeAny(Rest, Commas)))
    ;
  if (!Rest.starts_with("#"))
    return !atLineEnd();
  // Straight after a comma or an opening bracket, it starts a name.
  StringRef Before = File.Text.drop_back(Rest.size());
  return llvm::any_of(llvm::concat<const StringRef>(Commas, Openers),
                      [&](StringRef Mark) { return Before.ends_with(Mark); });
}

/// Skips the `{`, `E = {` or `}` of a set of triples, or the like with square
/// brackets, if a triple or the end of the line follows.
void Scanner::skipSetBrackets() {
  StringRef Start = Rest;
  StringRef Named =
      Rest.drop_while([](char C) { return llvm::isAlnum(C) || C == '_'; })
          .ltrim(" \t");
  if (Named.consume_front("="))
    Rest = Named.ltrim(" \t");
  if (!consumeAny(Rest, {"{", "[", "}", "]"}) ||
      (skipSeparators() && !startsWithAny(Rest, Openers)))
    Rest = Start;
}

/// A doubled quote stands for itself. A cell may span lines, and a word may
/// hold JSON's escapes.
std::optional<StringRef> Scanner::readQuoted(bool IsCell) {
  const char *Start = Rest.begin();
  Rest = Rest.drop_front();
  std::string Text;
  while (!Rest.starts_with("\"") || Rest.starts_with("\"\"")) {
    if (IsCell ? Rest.empty() : atLineEnd()) {
      fail(Start, "this quote is never closed");
      return std::nullopt;
    }
    if (Rest.consume_front("\"\"")) {
      Text += IsCell ? "\"" : "\\\"";
      continue;
    }
    size_t Length = !IsCell && Rest.front() == '\\' ? 2 : 1;
    Text += Rest.take_front(Length);
    Rest = Rest.substr(Length);
  }
  Rest = Rest.drop_front();
  if (IsCell || !StringRef(Text).contains('\\'))
    return Saved.save(Text);
  if (std::optional<std::string> Plain = parseJsonString('"' + Text + '"'))
    return Saved.save(*Plain);
  fail(Start, "this string has an unknown escape; write \\\\ for a backslash");
  return std::nullopt;
}

/// Commas and blanks within a word's own brackets, as in `put(int, long)`,
/// belong to it.
StringRef Scanner::readBare(bool StopAtEquals) {
  static constexpr auto IsOrdinary = [] {
    std::array<bool, 256> Table{};
    for (size_t C = '!'; C <= '~'; ++C)
      Table[C] = std::string_view("(),;=").find(char(C)) == StringRef::npos;
    return Table;
  }();
  const char *Start = Rest.begin();
  for (size_t Depth = 0;; Rest = Rest.drop_front()) {
    const char *Next = Rest.begin();
    while (Next != Rest.end() && IsOrdinary[static_cast<uint8_t>(*Next)])
      ++Next;
    Rest = Rest.drop_front(Next - Rest.begin());
    if (atLineEnd())
      break;
    if (Depth == 0 &&
        (startsWithBlank(Rest) || startsWithAny(Rest, Commas) ||
         startsWithAny(Rest, Closers) ||
         (StopAtEquals && Rest.front() == '=' && Rest.begin() != Start)))
      break;
    Depth += Rest.front() == '(';
    Depth -= Rest.front() == ')';
  }
  return {Start, static_cast<size_t>(Rest.begin() - Start)};
}

bool Scanner::readWord(Word &W) {
  const char *Start = Rest.begin();
  if (startsWithAny(Rest, Closers))
    return fail(Start, "this bracket closes nothing");
  bool IsQuoted = Rest.front() == '"';
  if (!IsQuoted) {
    W.Text = readBare(/*StopAtEquals=*/true);
    if (Rest.consume_front("=")) {
      W.Key = W.Text;
      IsQuoted = Rest.starts_with("\"");
      W.Text = IsQuoted ? "" : readBare(/*StopAtEquals=*/false);
    }
  }
  if (IsQuoted) {
    std::optional<StringRef> Text = readQuoted(/*IsCell=*/false);
    if (!Text)
      return false;
    W.Text = *Text;
  } else if (W.Text.contains('(') && W.Text.count('(') > W.Text.count(')')) {
    return fail(W.Text.begin() + W.Text.find('('),
                "this bracket is never closed");
  }
  W.Where = File.loc({Start, static_cast<size_t>(Rest.begin() - Start)});
  return true;
}

void Scanner::readWords(Row &Words) {
  Words.clear();
  skipSeparators();
  skipSetBrackets();
  const char *Start = Rest.begin();
  bool IsOpen = consumeAny(Rest, Openers), IsValid = true;
  while (IsValid && skipSeparators()) {
    if (IsOpen && consumeAny(Rest, Closers)) {
      IsOpen = false;
      skipSeparators();
      skipSetBrackets();
      if (skipSeparators() && startsWithAny(Rest, Openers))
        return;
    } else {
      IsValid = readWord(Words.emplace_back());
    }
  }
  if (!IsValid || (IsOpen && !fail(Start, "this bracket is never closed")))
    Words.clear();
  skipLine();
}

void Scanner::readCells(char Delimiter, Row &Cells) {
  Cells.clear();
  auto SkipBlanks = [&] {
    while (!atLineEnd() && Rest.front() != Delimiter && consumeBlank(Rest))
      ;
  };
  do {
    SkipBlanks();
    const char *Start = Rest.begin();
    std::optional<StringRef> Text;
    if (Rest.starts_with("\"")) {
      Text = readQuoted(/*IsCell=*/true);
      SkipBlanks();
      if (!Text || (!atLineEnd() && Rest.front() != Delimiter &&
                    !fail(Rest.begin(), "this text follows a closing quote"))) {
        Cells.clear();
        break;
      }
    } else {
      Text = Rest.take_until(
          [&](char C) { return C == Delimiter || C == '\n' || C == '\r'; });
      Rest = Rest.drop_front(Text->size());
    }
    // A comment starts a row or follows a blank, so that "C#" is a name.
    size_t Comment = *Start == '"' ? StringRef::npos : Text->find(" #");
    if (Cells.empty() && Text->starts_with("#") && !Text->ends_with("#"))
      break;
    Cells.push_back(
        {"", withoutMarkup(Text->take_front(Comment)),
         File.loc({Start, static_cast<size_t>(Rest.begin() - Start)})});
    if (Comment != StringRef::npos)
      break;
  } while (Rest.consume_front(StringRef(&Delimiter, 1)));
  skipLine();
}
