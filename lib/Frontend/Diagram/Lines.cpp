// Cuts a file into lines, and tells what a line starts with.

#include "Diagram.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::diagram;

Line Line::slice(StringRef Piece) const {
  Piece = trimBlanks(Piece);
  if (Where.Length != Text.size())
    return {Piece, Where, Unsure};
  return {Piece, Source{Where.File, "", Text, Where.Offset}.loc(Piece), Unsure};
}

std::string Line::keyword() const {
  StringRef Word =
      Text.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  StringRef Tail = Text.drop_front(Word.size()), Rest = trimBlanks(Tail);
  if (Rest.begin() == Tail.begin() && !Rest.empty() &&
      !StringRef("#\"{:(").contains(Rest.front()))
    return "";
  // A multiplicity or a role may stand before the arrow.
  bool HasRole = Rest.consume_front("\"");
  if (HasRole)
    Rest = Rest.split('"').second.ltrim();
  StringRef Arrow =
      Rest.take_until([](char C) { return C == ' ' || C == ':'; });
  StringRef Shaft =
      Arrow.drop_front(Arrow.starts_with("()") ? 2 : 0).ltrim("<|*ox/\\}+^");
  bool IsProse = Shaft.ltrim("-.0123456789").empty() &&
                 (llvm::any_of(Shaft, llvm::isDigit) || Arrow == "...");
  if ((Shaft.starts_with("-") || Shaft.starts_with(".")) && !IsProse &&
      (Arrow.size() > 1 || (HasRole && Rest.starts_with("- \""))))
    return "";
  return Word.lower();
}

std::vector<Line> diagram::splitLines(const Source &File,
                                      llvm::StringSaver &Memory) {
  std::vector<Line> Lines;
  for (StringRef Rest = File.Text; !Rest.empty();) {
    StringRef Whole =
        Rest.take_until([](char C) { return C == '\n' || C == '\r'; });
    Rest = Rest.drop_front(Whole.size());
    if (!Rest.consume_front("\r\n"))
      Rest = Rest.substr(1);
    StringRef Text = trimBlanks(Whole);
    if (Text.empty()) {
      if (!Lines.empty())
        Lines.back().Continues = false;
      continue;
    }
    Lines.push_back({Text, File.loc(Text), nullptr,
                     Text.begin() != Whole.begin(),
                     Whole.ends_with("\\") && !Whole.ends_with("\\\\")});
    if (llvm::isASCII(Text) && !Text.contains('\t'))
      continue;
    std::string Plain;
    while (!Text.empty()) {
      bool IsBlank = consumeBlank(Text);
      Plain += IsBlank ? ' ' : Text.front();
      Text = Text.drop_front(IsBlank ? 0 : 1);
    }
    Lines.back().Text = Memory.save(Plain);
  }
  return Lines;
}

void diagram::skipBlock(ArrayRef<Line> &Rest, Loc Opener, StringRef Closer,
                        Diagnostics &Diags,
                        function_ref<bool(const Line &)> Closes) {
  Rest = Rest.drop_until(Closes);
  if (Rest.empty())
    Diags.error(Opener, "the diagram ends without the '{}' of this", Closer);
  else
    Rest = Rest.drop_front();
}

bool Line::ends(StringRef What) const {
  StringRef Rest = Text;
  return Rest.consume_front_insensitive("end") &&
         Rest.consume_back_insensitive(What) && Rest.trim().size() <= 1;
}

bool Line::opensMembers(ArrayRef<Line> Following) const {
  return (Text.ends_with("{") ||
          (!Following.empty() && Following.front().Text == "{")) &&
         llvm::is_contained<StringRef>(
             {"class", "abstract", "interface", "enum", "entity", "struct",
              "annotation", "protocol", "exception", "record", "dataclass"},
             after(Text.find_first_not_of("+-#~")).keyword());
}

void Diagram::reportUnclosed(Loc Opener, StringRef Closer,
                             Diagnostics &Diags) const {
  Diags.report(
      isMermaid() ? Severity::Error : Severity::Warning, Opener,
      fmt::format("the diagram ends without the '{}' of this", Closer));
}
