// The actions and internal transitions in the text of a state's box.

#include "Notation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using ActionKind = Statechart::Action::Kind;

namespace {
enum class Moment : uint8_t { Entry, Exit, Do };

/// `entry [Guard] / Action`.
struct StateAction {
  Moment When;
  StringRef Guard, Action;
};
} // namespace

static StringRef withoutBullet(StringRef Line) {
  Line.consume_front("•");
  return Line.ltrim(":*-+ ");
}

static std::optional<StateAction> parseAction(StringRef Line) {
  Line = withoutBullet(Line).ltrim("/ ");
  size_t Mark = std::min(uml::findOutside(Line, "/:"), Line.find(" - "));
  StringRef Head = Line.take_front(Mark), Name = Head.split('[').first.rtrim();
  Name.consume_back("()");
  std::string Word = Name.lower();
  llvm::erase_if(Word, [](char C) { return C == ' ' || C == '_' || C == '-'; });
  StringRef Key = Word;
  Key.consume_front("on");
  if (!Key.consume_back("actions") && !Key.consume_back("action"))
    Key.consume_back("activity");
  auto When = llvm::StringSwitch<std::optional<Moment>>(Key)
                  .Cases("entry", "enter", "entering", Moment::Entry)
                  .Cases("exit", "exiting", "leaving", Moment::Exit)
                  .Cases("do", "during", Moment::Do)
                  .Default(std::nullopt);
  if (!When)
    return std::nullopt;
  StringRef Action = Line.substr(Head.size()).ltrim().substr(1).trim();
  // As in `entry: / x`.
  if (Action.starts_with("/ "))
    Action = Action.drop_front(2);
  return StateAction{*When, uml::stripBrackets(Head.substr(Head.find('['))),
                     Action};
}

/// Prose has slashes too, so the slash must stand apart unless a guard, a call,
/// `defer` or `internal:` shows what is meant. An event of several words needs
/// both such a slash and code after it.
static std::optional<Statechart::Transition> parseInternal(StringRef Line) {
  Line = withoutBullet(Line);
  bool IsMarked = Line.consume_front_insensitive("internal:");
  if (!IsMarked)
    Line.consume_front("on ");
  size_t Slash = uml::findEffect(Line);
  if (!IsMarked &&
      (Slash == StringRef::npos ||
       !(Line.substr(Slash).starts_with("/ ") || Line.substr(Slash) == "/" ||
         Line.contains('(') || Line.contains('[') ||
         uml::startsWithCode(Line.substr(Slash + 1)))))
    return std::nullopt;
  Statechart::Transition Internal;
  uml::parseTransitionLabel(Line, Internal);
  bool MayHaveBlanks =
      IsMarked || (Line.substr(Slash).starts_with("/ ") &&
                   uml::startsWithCode(Line.substr(Slash + 2)));
  if (Internal.Triggers.empty() ||
      llvm::any_of(Internal.Triggers, [&](StringRef Event) {
        return uml::findOutside(Event, MayHaveBlanks && !Event.contains('(')
                                           ? ":="
                                           : " :=") != StringRef::npos;
      }))
    return std::nullopt;
  return Internal;
}

namespace {
/// Joins the lines of each action, transition or description.
class BoxReader {
public:
  BoxReader(Statechart &Chart, Statechart::VertexId State)
      : Chart(Chart), State(State) {}

  void read(const uml::BoxLine &Line);
  void finish();

  std::vector<Loc> Doubtful;

private:
  bool continues(const uml::BoxLine &Line) const;

  Statechart &Chart;
  Statechart::VertexId State;
  uml::LineJoiner Joined;
  Loc Where;
  /// Whether the text does something, and whether its first line was a bare
  /// heading such as `entry /`.
  bool Acts = false, IsBlock = false;
};
} // namespace

bool BoxReader::continues(const uml::BoxLine &Line) const {
  StringRef Next = Line.Text, Text = Joined.Text;
  if (Text.empty() || parseAction(Next))
    return false;
  if (Joined.Depth > 0 && (Acts || Line.Wraps))
    return true;
  if (uml::isRule(Next) || parseInternal(Next))
    return false;
  if (!Acts)
    return Line.Wraps && (Next.starts_with("[") || Next.starts_with("/"));
  return Line.Wraps || IsBlock || uml::startsWithCode(withoutBullet(Next)) ||
         StringRef(",\\").contains(Text.back());
}

void BoxReader::read(const uml::BoxLine &Line) {
  StringRef Next = Line.Text;
  if (!continues(Line)) {
    finish();
    Where = Line.Where;
    std::optional<StateAction> Action = parseAction(Next);
    Acts = Action || parseInternal(Next);
    IsBlock = Acts && (Action ? Action->Action.empty() : Next.ends_with("/"));
    if (IsBlock && !Next.ends_with("/") && !Next.ends_with(":"))
      Joined.add((Next + " /").str(), Next.size() + 2);
    else
      Joined.add(Next, Action ? Next.size() - Action->Action.size()
                              : StringRef::npos);
    return;
  }
  if (!Joined.Depth && (Next.starts_with("- ") || Next.starts_with("* ")))
    Next = Next.drop_front(2);
  Joined.add(Next);
  Acts |= Next.contains('/');
}

void BoxReader::finish() {
  std::string Text = std::exchange(Joined, {}).Text;
  Statechart::Vertex &Box = Chart.Vertices[State];
  if (std::optional<StateAction> Found = parseAction(Text)) {
    auto [When, Guard, Action] = *Found;
    Statechart::Actions &List = When == Moment::Exit ? Box.Exit : Box.Entry;
    if (When == Moment::Do && !Action.empty()) {
      Box.Activity += Box.Activity.empty() ? "" : "; ";
      Box.Activity +=
          (Guard.empty() ? "" : "[" + Guard.str() + "] ") + Action.str();
    } else if (!Action.empty() && Guard.empty()) {
      List.push_back({Action.str()});
    } else if (!Action.empty()) {
      List.insert(List.end(), {{Guard.str(), ActionKind::If},
                               {Action.str()},
                               {"", ActionKind::EndIf}});
    }
  } else if (auto Internal = parseInternal(Text)) {
    Internal->Source = State;
    Internal->Where = Where;
    Internal->What = Statechart::TransitionKind::Internal;
    Chart.Transitions.add(std::move(*Internal));
  } else if (StringRef(Text).substr(uml::findEffect(Text)).starts_with("/ ")) {
    Doubtful.push_back(Where);
  }
}

std::vector<Loc> uml::parseStateText(ArrayRef<BoxLine> Lines, Statechart &Chart,
                                     Statechart::VertexId State) {
  BoxReader Reader(Chart, State);
  for (const BoxLine &Line : Lines)
    if (!Line.Text.empty())
      Reader.read(Line);
  Reader.finish();
  return Reader.Doubtful;
}
