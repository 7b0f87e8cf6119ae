#include "Yaml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <yaml.h>

using namespace wright;

static StringRef hintFor(StringRef Line) {
  if (Line.ltrim(' ').starts_with("\t"))
    return "; indent with spaces, not tabs";
  if (Line.count(": ") > 1)
    return "; put code that has ': ' in quotes, or after '|'";
  return "; put code that has punctuation in quotes, or after '|'";
}

namespace {
class TreeBuilder {
public:
  TreeBuilder(const Source &File, Diagnostics &Diags)
      : File(File), Diags(Diags) {
    // YAML would take a non-breaking space for part of a key. Where one stands
    // for a blank that matters, the file was pasted, and all of them do.
    constexpr StringLiteral NonBreaking = "\u00A0";
    bool IsPasted =
        llvm::any_of(llvm::split(File.Text, '\n'), [&](StringRef Line) {
          return Line.ltrim(" -").starts_with(NonBreaking) ||
                 Line.split(':').second.starts_with(NonBreaking);
        });
    for (StringRef Rest = File.Text; !Rest.empty();) {
      if ((Rest.front() & 0xC0) != 0x80)
        Offsets.push_back(File.Text.size() - Rest.size());
      bool IsBlank = IsPasted && Rest.consume_front(NonBreaking);
      // Text that is pasted from Markdown brings its fences.
      bool IsFence =
          Rest.starts_with("```") && (Plain.empty() || Plain.back() == '\n');
      Plain += IsBlank ? ' ' : IsFence ? '#' : Rest.front();
      Rest = Rest.drop_front(IsBlank ? 0 : 1);
    }
    Offsets.push_back(File.Text.size());
    yaml_parser_initialize(&Parser);
    yaml_parser_set_input_string(
        &Parser, llvm::arrayRefFromStringRef(Plain).data(), Plain.size());
  }
  TreeBuilder(const TreeBuilder &) = delete;
  ~TreeBuilder() {
    yaml_event_delete(&Event);
    yaml_parser_delete(&Parser);
  }

  std::optional<YamlNode> run() {
    YamlNode Root{.Where = File.wholeFile()};
    // The starts of the stream and of the document come first.
    if (!next() || !next())
      return std::nullopt;
    if (Event.type != YAML_STREAM_END_EVENT &&
        !(next() && build(Root, 0) && next() && next()))
      return std::nullopt;
    if (Event.type == YAML_STREAM_END_EVENT)
      return Root;
    fail(File.wholeFile(), "this file has more than one YAML document");
    return std::nullopt;
  }

private:
  static constexpr unsigned MaxDepth = 16;
  static constexpr StringLiteral NoAliases =
      "YAML aliases are not supported; put a glob that starts with '*' in "
      "quotes";

  bool fail(Loc Where, StringRef Message) {
    Diags.error(Where, "{}", Message);
    return false;
  }

  size_t offsetOf(yaml_mark_t Mark) const {
    return Offsets[std::min(Mark.index, Offsets.size() - 1)];
  }

  bool next() {
    yaml_event_delete(&Event);
    if (yaml_parser_parse(&Parser, &Event))
      return true;
    StringRef Context = Parser.context ? Parser.context : "";
    size_t At = Parser.error == YAML_READER_ERROR ? Parser.problem_offset
                : Context.contains("quoted") || Context.contains("alias") ||
                        Context.contains("simple key")
                    ? offsetOf(Parser.context_mark)
                    : offsetOf(Parser.problem_mark);
    if (Context.contains("alias"))
      return fail(File.locAt(At), NoAliases);
    StringRef Line = File.Text.slice(File.Text.rfind('\n', At) + 1,
                                     File.Text.find('\n', At));
    return fail(File.locAt(At),
                fmt::format("this is not valid YAML: {}{}",
                            Parser.problem ? Parser.problem : "",
                            hintFor(Line)));
  }

  bool buildScalar(YamlNode &To) {
    const auto &Scalar = Event.data.scalar;
    To.Text = llvm::toStringRef(ArrayRef(Scalar.value, Scalar.length));
    StringRef Tag =
        Scalar.tag ? reinterpret_cast<const char *>(Scalar.tag) : "";
    // What looks like code to its author would be dropped.
    if (Tag.starts_with("!") || (Scalar.anchor && To.Text.empty()))
      return fail(To.Where, "put text that starts with '!' or '&' in quotes");
    bool IsNull = Scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                  (To.Text.empty() || To.Text == "~" || To.Text == "null");
    To.Kind = IsNull ? YamlNode::Null : YamlNode::Scalar;
    return true;
  }

  /// Reads the node that starts with the event in hand.
  bool build(YamlNode &To, unsigned Depth) {
    StringRef Text =
        File.Text.slice(offsetOf(Event.start_mark), offsetOf(Event.end_mark));
    To.Where = File.loc(Text);
    if (Depth > MaxDepth)
      return fail(
          To.Where,
          fmt::format("this nests deeper than the limit of {}", MaxDepth));
    if (Event.type == YAML_ALIAS_EVENT)
      return fail(To.Where, NoAliases);
    if (Event.type == YAML_SCALAR_EVENT)
      return buildScalar(To);
    if (Event.type == YAML_MAPPING_START_EVENT)
      return buildMap(To, Depth);
    To.Kind = YamlNode::List;
    while (next()) {
      if (Event.type == YAML_SEQUENCE_END_EVENT)
        return true;
      if (!build(To.Items.emplace_back(), Depth + 1))
        break;
    }
    return false;
  }

  bool buildMap(YamlNode &To, unsigned Depth) {
    To.Kind = YamlNode::Map;
    llvm::StringMap<Loc> Seen;
    while (next()) {
      if (Event.type == YAML_MAPPING_END_EVENT)
        return true;
      YamlNode Key;
      if (!build(Key, Depth + 1))
        break;
      if (Key.Kind == YamlNode::List || Key.Kind == YamlNode::Map)
        return fail(Key.Where, "a key must be text; put it in quotes");
      if (auto [Earlier, IsNew] = Seen.try_emplace(Key.Text, Key.Where); !IsNew)
        Diags.error(Key.Where, "'{}' is given twice", Key.Text)
            .note(Earlier->second, "first given here");
      YamlNode &Item = To.Items.emplace_back();
      Item.Key = std::move(Key.Text);
      Item.KeyWhere = Key.Where;
      if (!next() || !build(Item, Depth + 1))
        break;
    }
    return false;
  }

  const Source &File;
  Diagnostics &Diags;
  std::string Plain;
  /// Where each character is in the file; libyaml counts characters.
  std::vector<uint32_t> Offsets;
  yaml_parser_t Parser{};
  yaml_event_t Event{};
};
} // namespace

std::optional<YamlNode> wright::parseYaml(const Source &File,
                                          Diagnostics &Diags) {
  return TreeBuilder(File, Diags).run();
}
