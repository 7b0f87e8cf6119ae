#include "Markdown.h"

#include "Frontend/Words.h"

using namespace wright;
using namespace wright::diagram;

/// \p L without the marks of \p Levels block quotes, or of as many as it has.
static Line unquote(const Line &L, size_t &Levels) {
  size_t Found = 0;
  Line Bare = L;
  // A quote may start an item of a list.
  if (StringRef Item = L.Text.ltrim("-*+0123456789.)");
      Levels == SIZE_MAX && Item.starts_with(" >"))
    Bare = L.slice(Item);
  for (; Found < Levels && Bare.Text.starts_with(">"); ++Found)
    Bare = Bare.after(1);
  Levels = Found;
  Bare.Continues = L.Continues && !Bare.Text.empty();
  Bare.IsIndented |= Found > 0;
  return Bare;
}

/// What follows the comment that \p Lines start in, if it ends. Arrows in a
/// diagram are not taken for its end, since people comment out whole diagrams.
static std::optional<ArrayRef<Line>> skipComment(ArrayRef<Line> Lines) {
  for (bool InBlock = false; !Lines.empty();) {
    StringRef Text = Lines.front().Text;
    Lines = Lines.drop_front();
    InBlock ^= Text.starts_with("```") || Text.starts_with("~~~");
    if (Text.ends_with("-->") || (!InBlock && Text.contains("-->")))
      return Lines;
  }
  return std::nullopt;
}

static std::optional<Language> languageOf(StringRef Tag) {
  std::string Word = Tag.take_while(llvm::isAlpha).lower();
  if (Word == "mermaid" || Word == "mmd")
    return Language::Mermaid;
  if (Word == "plantuml" || Word == "puml" || Word == "uml")
    return Language::PlantUml;
  return std::nullopt;
}

/// The language in which \p Text is the first line of a diagram that is read.
static std::optional<Language> languageOfHeader(StringRef Text) {
  if (Text.split(' ').first == "@startuml" && Text.count(' ') < 2)
    return Language::PlantUml;
  Text.consume_back("-v2");
  if (Text == "stateDiagram" || Text == "sequenceDiagram" ||
      Text == "classDiagram")
    return Language::Mermaid;
  return std::nullopt;
}

namespace {
/// How a block starts and ends.
struct Opener {
  /// Unset for a block of something else.
  std::optional<Language> Written;
  /// A fence, which may be longer at the end, or the text that ends the block.
  std::string Closer;
  bool IsFence = false;
  /// Whether the block may yet prove to be a diagram by its first line.
  bool IsUntagged = false;
  /// How much of the line it takes.
  size_t Length = StringRef::npos;
};
} // namespace

/// A fence may start an item of a list. Azure's wikis fence with colons.
static std::optional<Opener> openFence(StringRef Text) {
  Text = Text.ltrim("-*+0123456789.) ");
  StringRef Fence = Text.take_while([&](char C) { return C == Text.front(); });
  StringRef Info = Text.drop_front(Fence.size());
  StringRef Tag = trimBlanks(Info).ltrim("{. ");
  Tag.consume_front("kroki-");
  std::optional<Language> Written = languageOf(Tag);
  if (Fence.size() < 3 || Info.contains('`') ||
      !(Fence[0] == '`' || Fence[0] == '~' || (Fence[0] == ':' && Written)))
    return std::nullopt;
  return Opener{Written, Fence.str(), true, Tag.empty()};
}

/// `<pre class="mermaid">`, and the tags of Jekyll and Hugo.
static std::optional<Opener> openTag(StringRef Text) {
  for (StringRef Rest = Text; Rest.consume_front("<");) {
    StringRef Tag;
    std::tie(Tag, Rest) = Rest.split('>');
    StringRef Name = Tag.take_while(llvm::isAlpha);
    StringRef Classes = Tag.split("class=").second.ltrim("\"'");
    for (StringRef Class :
         llvm::split(Classes.take_front(Classes.find_first_of("\"'")), ' '))
      if (Class.consume_front("language-");
          Class == "mermaid" || Class == "plantuml")
        return Opener{languageOf(Class), "</" + Name.str(), false, false,
                      size_t(Tag.end() + 1 - Text.begin())};
  }
  StringRef Name = Text.ltrim("{<% ");
  if ((!Text.starts_with("{%") && !Text.starts_with("{{<") &&
       !Text.starts_with("{{%")) ||
      !languageOf(Name))
    return std::nullopt;
  return Opener{languageOf(Name),
                Text.take_front(Text[1] == '%' ? 2 : 3).str()};
}

/// In HTML, the heads of arrows may be escaped.
static Line unescape(Line L, llvm::StringSaver &Memory) {
  for (auto [Entity, Mark] : {std::pair("&gt;", ">"), std::pair("&lt;", "<"),
                              std::pair("&quot;", "\"")})
    if (L.Text.contains(Entity))
      L.Text = Memory.save(replaceAll(L.Text, Entity, Mark));
  return L;
}

static void noteStrays(ArrayRef<Line> Lines, ArrayRef<Block> Blocks,
                       Diagnostics &Diags) {
  for (const Line &L : Lines) {
    Blocks = Blocks.drop_while([&](const Block &B) {
      return B.Lines.empty() || B.Lines.back().Where.Offset < L.Where.Offset;
    });
    if (languageOfHeader(L.Text) &&
        (Blocks.empty() ||
         L.Where.Offset < Blocks.front().Lines.front().Where.Offset))
      Diags.report(Severity::Note, L.Where,
                   "this diagram is not read, since it is in a comment or in "
                   "no block that is tagged 'mermaid' or 'plantuml'");
  }
}

std::vector<Block> diagram::findBlocks(const Source &File,
                                       llvm::StringSaver &Memory,
                                       Diagnostics &Diags) {
  std::vector<Line> Lines = splitLines(File, Memory);
  std::vector<Block> Blocks;
  std::string Heading = File.stem();
  bool CommentsEnd = true;
  size_t LastEnd = File.Text.contains("@enduml")
                       ? File.Base + File.Text.rfind("@enduml")
                       : 0;
  for (ArrayRef<Line> Rest = Lines; !Rest.empty();) {
    size_t Levels = SIZE_MAX;
    Line L = unquote(Rest.front(), Levels);
    StringRef Text = L.Text;
    Rest = Rest.drop_front();
    if (CommentsEnd && Text.starts_with("<!--") && !Text.contains("-->")) {
      std::optional<ArrayRef<Line>> After = skipComment(Rest);
      CommentsEnd = After.has_value();
      Rest = After.value_or(Rest);
      continue;
    }
    if (StringRef Title = Text.ltrim('#');
        Text.starts_with("#") && consumeBlank(Title))
      Heading = trimBlanks(Text.trim('#'));
    std::optional<Opener> Open = openFence(Text);
    if (!Open)
      Open = openTag(Text);
    // Prose may also start with that word, but then more words, or no end,
    // follow.
    bool IsBare = !Open && languageOfHeader(Text) == Language::PlantUml &&
                  L.Where.Offset < LastEnd;
    if (IsBare)
      Open = Opener{Language::PlantUml, "@enduml", false, false, 0};
    if (!Open)
      continue;

    std::vector<Line> Inside;
    for (L = L.after(Open->Length);; Rest = Rest.drop_front()) {
      size_t End = Open->IsFence ? StringRef::npos : L.Text.find(Open->Closer);
      if (Open->IsFence && L.Text.starts_with(Open->Closer) &&
          L.Text.trim(Open->Closer[0]).empty())
        break;
      if (End != StringRef::npos && !IsBare)
        L = L.slice(L.Text.take_front(End));
      // MyST puts a block's options first, as in `:caption: Door`.
      bool IsOption = Inside.empty() && Open->IsFence && Text.contains('{') &&
                      L.Text.starts_with(":");
      if (!L.Text.empty() && !IsOption)
        Inside.push_back(Open->Closer[0] == '<' ? unescape(L, Memory) : L);
      if (End != StringRef::npos || Rest.empty())
        break;
      size_t Marks = Levels;
      L = unquote(Rest.front(), Marks);
    }
    if (Open->IsUntagged && !Inside.empty())
      Open->Written = Inside.front().Text.starts_with("@startuml")
                          ? Language::PlantUml
                          : languageOfHeader(Inside.front().Text);
    if (Open->Written)
      Blocks.push_back({*Open->Written, Heading, std::move(Inside)});
  }
  noteStrays(Lines, Blocks, Diags);
  return Blocks;
}
