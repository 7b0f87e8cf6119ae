// Reads SCXML in one pass over its tags.

#include "ActionText.h"
#include "Content.h"
#include "FlatMachine.h"
#include "StateIds.h"

#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::scxml;
using VertexId = Statechart::VertexId;
using VertexKind = Statechart::VertexKind;
using ActionKind = Statechart::Action::Kind;

static StringRef trimmed(StringRef Text) {
  return Text.contains(' ') ? Text.trim(' ') : Text;
}

/// Editors keep their layout in elements of their own.
static bool isLayout(const xml::Tag &Tag) {
  return Tag.Name.contains_insensitive("editorinfo");
}

/// Whether a `raise` or `send` puts its event into one of the machine's own
/// queues at once.
static ActionKind classifyAction(const xml::Tag &Tag) {
  if (!Tag.find("event") || (Tag.Name != "raise" && Tag.Name != "send"))
    return ActionKind::Opaque;
  StringRef Delay = Tag.get("delay").rtrim("ms"), Type = Tag.get("type");
  if (!Delay.trim("0.").empty() || Tag.find("delayexpr") ||
      Tag.find("targetexpr") || Tag.find("typeexpr") ||
      (!Type.empty() && !Type.contains_insensitive("scxml")))
    return ActionKind::Opaque;
  if (Tag.Name == "raise" || Tag.get("target") == "#_internal")
    return ActionKind::Raise;
  return Tag.get("target").empty() ? ActionKind::Post : ActionKind::Opaque;
}

namespace {
class ScxmlReader final : public xml::Handler {
public:
  ScxmlReader(const Source &File, Session &S)
      : File(File), S(S), Diags(S.Diags), Ids(S) {}

  bool start(const xml::Tag &Tag) override;
  void end() override;
  void text(StringRef Piece) override {
    if (Open.back().What < Scope::Script)
      return;
    Characters += Piece;
    Content->characters(Piece);
  }
  void finish(Module &M);

private:
  enum class Scope : uint8_t {
    State,
    Actions,
    Block,
    Data,
    Skipped,
    /// The rest end up as text, with all that they hold.
    Script,
    Action,
    Activity,
    /// A `raise` or `send` that is run. Only what it carries is text.
    Payload,
    /// An element within any of those.
    Detail
  };
  struct Frame {
    Scope What;
    VertexId State = {};
    /// Where executable content goes. No vertex or transition is added, and so
    /// none moves, while this is in use.
    Statechart::Actions *Out = nullptr;
  };
  bool isForeign(const xml::Tag &Tag) const {
    return Tag.Namespace != Namespace && !Tag.Namespace.empty();
  }
  void checkVersion(const xml::Tag &Root, StringRef Name, StringRef Known);
  bool startRoot(const xml::Tag &Tag);
  Frame startInState(const xml::Tag &Tag, VertexId Parent);
  Frame startState(const xml::Tag &Tag, VertexKind What, VertexId Parent);
  void skipAttribute(const xml::Tag &Tag, StringRef Name);
  void startIn(const xml::Tag &Tag, VertexId State);
  bool hasType(const xml::Tag &Tag, StringRef Wanted, StringRef Default);
  Frame startTransition(const xml::Tag &Tag, VertexId Source);
  Frame startAction(const xml::Tag &Tag, const Frame &Outer);
  Frame startData(const xml::Tag &Tag, VertexId State);
  Frame startDetail(const xml::Tag &Tag);
  void takeCharacters();

  const Source &File;
  Session &S;
  Diagnostics &Diags;
  size_t ErrorsBefore = Diags.numErrors();
  std::unique_ptr<Statechart> Chart;
  std::optional<scxml::FlatMachine> Flat;
  std::string Namespace;
  /// The text of the open element so far, and character data not yet in it.
  std::string Shown, Characters;
  std::optional<scxml::ContentReader> Content;
  /// The data of the whole chart, which exist before any script runs.
  Statechart::Actions Declarations;
  std::vector<Frame> Open;
  StateIds Ids;
};
} // namespace

void ScxmlReader::checkVersion(const xml::Tag &Root, StringRef Name,
                               StringRef Known) {
  if (StringRef Version = findOurs(Root, Name).value_or(Known);
      Version != Known)
    Diags.error(Root.locOf(Name, "wright"),
                "this machine is in version {} of the format, and this wrightc "
                "reads version {}",
                Version, Known);
}

bool ScxmlReader::startRoot(const xml::Tag &Tag) {
  if (Tag.Name != "scxml") {
    Diags.error(Tag.loc(), "this is not SCXML: its root is <{}>, not <scxml>",
                Tag.Name);
    return false;
  }
  Namespace = Tag.Namespace;
  StringRef Name = findOurs(Tag, "name").value_or(Tag.get("name"));
  Chart = std::make_unique<Statechart>(Name.empty() ? File.stem() : Name.str(),
                                       Tag.loc(), Statechart::Semantics::Scxml);
  // Untouched room costs nothing, and growing would copy everything.
  size_t Room = std::min<size_t>(File.Text.size() / 32, 1U << 20);
  Chart->Vertices.reserve(Room);
  Chart->Transitions.reserve(Room);
  startIn(Tag, Statechart::Root);
  StringRef Language = trimmed(Tag.get("datamodel"));
  Chart->IsScript =
      Language.empty() || Language == "ecmascript" || Language == "javascript";
  if (!Language.empty() && Language != "ecmascript")
    Declarations.push_back({"datamodel " + Language.str(), ActionKind::Opaque,
                            std::make_shared<data::Statement>(
                                data::Statement{data::Statement::Result})});
  Chart->BindsLate = trimmed(Tag.get("binding")) == "late";
  Content.emplace(File, S, Chart->IsScript);
  checkVersion(Tag, "chart", Fsm::ChartVersion);
  checkVersion(Tag, "version", Fsm::FormatVersion);
  if (findOurs(Tag, "version"))
    Flat.emplace(Tag);
  Open.push_back({Scope::State, Statechart::Root});
  return true;
}

ScxmlReader::Frame ScxmlReader::startState(const xml::Tag &Tag, VertexKind What,
                                           VertexId Parent) {
  StringRef Name = trimmed(Tag.get("id"));
  VertexId State = Chart->addVertex(
      What, Parent, findOurs(Tag, "name").value_or(Name).str(), Tag.loc());
  if (!Name.empty())
    Ids.define(Tag, Name, State, *Chart);
  if (What == VertexKind::State)
    startIn(Tag, State);
  if (Tag.find("src"))
    Chart->omit({Diags.warning(
                     Tag.locOf("src"),
                     "'src' is no part of SCXML 1.0, and its file is not read"),
                 "put the states of that file in place"});
  if (Flat)
    Flat->addState(Tag, What == VertexKind::Final);
  return {Scope::State, State};
}

/// Drafts of SCXML said `initialstate`.
void ScxmlReader::startIn(const xml::Tag &Tag, VertexId State) {
  for (const xml::Attribute &A : Tag.Attributes) {
    if (!A.Prefix.empty() || A.Name == "id")
      continue;
    if (A.Name == (Tag.find("initialstate") ? "initialstate" : "initial"))
      Ids.refer(Tag, A.Name, Chart->Vertices[State].StartsIn);
    else if (A.Name != "initial" &&
             closestName(A.Name, {"initial", "initialstate"}))
      Chart->omit(
          Diags.warning(Tag.locOf(A.Name),
                        "<{}> has no attribute '{}'; did you mean 'initial'?",
                        Tag.Name, A.Name));
  }
}

bool ScxmlReader::hasType(const xml::Tag &Tag, StringRef Wanted,
                          StringRef Default) {
  StringRef Type = trimmed(Tag.get("type"));
  bool IsWanted = Type.equals_insensitive(Wanted);
  if (!IsWanted && !Type.empty() && !Type.equals_insensitive(Default))
    Chart->omit(Diags.warning(
        Tag.locOf("type"), "the type of a <{}> is '{}' or '{}', but not '{}'",
        Tag.Name, Default, Wanted, Type));
  return IsWanted;
}

/// An attribute that looks like a slip for a real one carries behaviour.
void ScxmlReader::skipAttribute(const xml::Tag &Tag, StringRef Name) {
  const StringRef Known[] = {"event", "target", "cond", "type"};
  Diagnostic &Warning =
      Diags.warning(Tag.locOf(Name), "<transition> has no attribute '{}'", Name)
          .suggest(Name, Known);
  if (closestName(Name, Known) ||
      llvm::is_contained<StringRef>(
          {"condition", "guard", "if", "trigger", "on", "next", "to"}, Name))
    Chart->omit(Warning);
}

ScxmlReader::Frame ScxmlReader::startTransition(const xml::Tag &Tag,
                                                VertexId Source) {
  Statechart::Transition &T = Chart->Transitions[Chart->Transitions.add(
      {.Source = Source, .Where = Tag.loc()})];
  for (const xml::Attribute &A : Tag.Attributes) {
    if (!A.Prefix.empty())
      continue;
    if (A.Name == "event")
      forEachWord(A.Value, [&](StringRef E) {
        T.Triggers.emplace_back(E);
        if (E.contains(','))
          Diags.warning(Tag.locOf("event"),
                        "'{}' is one event; only blanks part events", E);
      });
    else if (A.Name == "target")
      Ids.refer(Tag, "target", T.Targets);
    else if (A.Name == "cond")
      T.Test = (T.Guard = squeezed(A.Value)).empty()
                   ? nullptr
                   : Content->expression(A.Value);
    else if (A.Name == "type" && hasType(Tag, "internal", "external"))
      T.What = Statechart::TransitionKind::Local;
    else if (A.Name != "type")
      skipAttribute(Tag, A.Name);
  }
  if (Flat)
    Flat->addTransition(Tag);
  return {Scope::Actions, Source, &T.Effect};
}

ScxmlReader::Frame ScxmlReader::startInState(const xml::Tag &Tag,
                                             VertexId Parent) {
  if (isForeign(Tag)) {
    if (Tag.Name == "include")
      Chart->omit(Diags.warning(Tag.loc(),
                                "the file that this includes is not read; "
                                "'xmllint --xinclude' puts it in place"));
    return {Scope::Skipped};
  }
  Statechart::Vertex &Outer = Chart->Vertices[Parent];
  bool InRoot = Parent == Statechart::Root;
  bool IsFinal = Outer.What == VertexKind::Final;
  auto IsAllowed = [&](bool Allowed) {
    if (!Allowed)
      Diags.error(Tag.loc(), "<{}> cannot stand directly in <{}>", Tag.Name,
                  InRoot ? "scxml"
                  : Outer.What == VertexKind::DeepHistory
                      ? "history"
                      : kindName(Outer.What));
    return Allowed;
  };
  if (Tag.Name == "transition")
    return IsAllowed(!InRoot && !IsFinal) ? startTransition(Tag, Parent)
                                          : Frame{Scope::Skipped};
  if (Tag.Name == "onentry" || Tag.Name == "onexit") {
    if (!IsAllowed(!Outer.isPseudostate()))
      return {Scope::Skipped};
    Statechart::Actions &Out = Tag.Name == "onentry" ? Outer.Entry : Outer.Exit;
    if (!Out.empty())
      Out.push_back({"", ActionKind::Block});
    return {Scope::Actions, Parent, &Out};
  }
  auto What = llvm::StringSwitch<std::optional<VertexKind>>(Tag.Name)
                  .Case("state", Tag.get("final") == "true" ? VertexKind::Final
                                                            : VertexKind::State)
                  .Case("parallel", VertexKind::Parallel)
                  .Case("final", VertexKind::Final)
                  .Case("initial", VertexKind::Initial)
                  .Case("history",
                        Tag.Name == "history" && hasType(Tag, "deep", "shallow")
                            ? VertexKind::DeepHistory
                            : VertexKind::ShallowHistory)
                  .Default(std::nullopt);
  if (What)
    return IsAllowed(!Outer.isPseudostate() && !IsFinal)
               ? startState(Tag, *What, Parent)
               : Frame{Scope::Skipped};
  if (Tag.Name == "datamodel")
    return {Scope::Data, Parent};
  if (Tag.Name == "script")
    return startAction(Tag, {Scope::Actions, Parent, &Outer.Entry});
  if (Tag.Name == "invoke" || Tag.Name == "donedata") {
    Shown = describeAction(Tag);
    Content->start(Tag, true);
    return {Scope::Activity, Parent};
  }
  const StringRef Known[] = {"state",   "parallel",   "final",   "initial",
                             "history", "transition", "onentry", "onexit"};
  Diagnostic &Warning =
      Diags
          .warning(Tag.loc(), "<{}> means nothing here, and is skipped",
                   Tag.Name)
          .suggest(Tag.Name, Known);
  // The others are descriptions, layout and the like.
  if (closestName(Tag.Name, Known) ||
      llvm::any_of(ArrayRef<StringRef>({"event", "target", "cond", "location"}),
                   [&](StringRef Key) { return Tag.find(Key); }))
    Chart->omit(Warning);
  return {Scope::Skipped};
}

/// All data exist from the start, wherever they are declared.
ScxmlReader::Frame ScxmlReader::startData(const xml::Tag &Tag, VertexId State) {
  if (isLayout(Tag))
    return {Scope::Skipped};
  Shown = describeAction(Tag);
  Content->start(Tag, true);
  if (!Chart->BindsLate || State == Statechart::Root)
    return {Scope::Action, State, &Declarations};
  Shown += " on entering " + Chart->Vertices[State].Name;
  return {Scope::Action, State, &Chart->Vertices[State].Entry};
}

void ScxmlReader::takeCharacters() {
  bool IsScript = Open.back().What == Scope::Script;
  if (std::string Line = squeezed(Characters, IsScript); !Line.empty())
    Shown.append(Shown.empty() ? "" : " ").append(Line);
  Characters.clear();
}

ScxmlReader::Frame ScxmlReader::startDetail(const xml::Tag &Tag) {
  if (isLayout(Tag))
    return {Scope::Skipped};
  takeCharacters();
  Shown += " {" + describeAction(Tag);
  Content->startInner(Tag);
  return {Scope::Detail};
}

ScxmlReader::Frame ScxmlReader::startAction(const xml::Tag &Tag,
                                            const Frame &Outer) {
  Statechart::Actions &Out = *Outer.Out;
  if (isLayout(Tag))
    return {Scope::Skipped};
  Content->start(Tag, !isForeign(Tag));
  if (isForeign(Tag)) {
    Shown = describeAction(Tag);
    return {Scope::Action, Outer.State, &Out};
  }
  if (Tag.Name == "if" || Tag.Name == "foreach") {
    Out.push_back(
        {Tag.Name == "if"
             ? squeezed(Tag.get("cond"))
             : fmt::format("each {} of {}{}", trimmed(Tag.get("item")),
                           squeezed(Tag.get("array")),
                           describeAttributes(Tag, {"item", "array"})),
         ActionKind::If, Content->block(Tag)});
    return {Scope::Block, Outer.State, &Out};
  }
  if (Tag.Name == "elseif" || Tag.Name == "else") {
    if (Outer.What != Scope::Block)
      Diags.error(Tag.loc(), "<{}> must stand directly in <if>", Tag.Name);
    Out.push_back({squeezed(Tag.get("cond")),
                   Tag.Name == "else" ? ActionKind::Else : ActionKind::ElseIf,
                   Tag.Name == "else" ? nullptr : Content->block(Tag)});
    return Outer.What == Scope::Block ? Frame{Scope::Actions, Outer.State, &Out}
                                      : Frame{Scope::Skipped};
  }
  if (Tag.Name == "script" && !Tag.find("src"))
    return {Scope::Script, Outer.State, &Out};
  if (llvm::is_contained({"state", "parallel", "final", "transition", "target"},
                         Tag.Name))
    Diags.error(Tag.loc(), "<{}> cannot stand among actions", Tag.Name);
  ActionKind What = classifyAction(Tag);
  if (What == ActionKind::Opaque) {
    Shown = describeAction(Tag);
    return {Scope::Action, Outer.State, &Out};
  }
  Out.push_back({trimmed(Tag.get("event")).str(), What});
  Shown = describeAttributes(Tag, {"event", "target", "delay", "type"});
  return {Scope::Payload, Outer.State, &Out};
}

bool ScxmlReader::start(const xml::Tag &Tag) {
  if (Open.empty())
    return startRoot(Tag);
  Frame Outer = Open.back();
  if (Outer.What == Scope::State)
    Open.push_back(startInState(Tag, Outer.State));
  else if (Outer.What == Scope::Actions || Outer.What == Scope::Block)
    Open.push_back(startAction(Tag, Outer));
  else if (Outer.What == Scope::Data)
    Open.push_back(startData(Tag, Outer.State));
  else if (Outer.What >= Scope::Script)
    Open.push_back(startDetail(Tag));
  else
    Open.push_back({Scope::Skipped});
  return !Diags.hasTooManyErrors();
}

void ScxmlReader::end() {
  Frame Done = Open.back();
  Open.pop_back();
  if (Done.What == Scope::Block)
    Done.Out->push_back({"", ActionKind::EndIf});
  if (Done.What < Scope::Script)
    return;
  if (Done.What == Scope::Script)
    Characters.resize(StringRef(Characters).rtrim("; \t\r\n").size());
  takeCharacters();
  if (Done.What == Scope::Detail) {
    Shown += '}';
    return;
  }
  std::string Text = StringRef(Shown).ltrim().str();
  Shown.clear();
  std::shared_ptr<data::Statement> Does = Content->finish(Text);
  if (Done.What == Scope::Payload)
    Done.Out->back().Does =
        std::exchange(Does, std::make_shared<data::Statement>(
                                data::Statement{data::Statement::Result}));
  if (Done.What == Scope::Activity) {
    if (const auto &Earlier = Chart->Vertices[Done.State].Background)
      llvm::append_range(Does->Writes, Earlier->Writes);
    Chart->Vertices[Done.State].Background = Does;
    std::string &Activity = Chart->Vertices[Done.State].Activity;
    Activity.append(Activity.empty() ? "" : "; ").append(Text);
  } else if (!Text.empty()) {
    Done.Out->push_back({Done.What == Scope::Payload ? "with " + Text : Text,
                         ActionKind::Opaque, Does});
  }
}

void ScxmlReader::finish(Module &M) {
  Ids.reportUndefined(*Chart);
  if (Chart->Vertices.size() == 1)
    Diags.error(Chart->loc(), "this statechart has no states");
  if (Diags.numErrors() != ErrorsBefore)
    return;
  Ids.resolve(*Chart);
  if (Diags.numErrors() != ErrorsBefore)
    return;
  Statechart::Actions &Startup = Chart->Vertices[Statechart::Root].Entry;
  Startup.insert(Startup.begin(), Declarations.begin(), Declarations.end());
  Content->addCalls(*Chart);
  if (std::unique_ptr<Fsm> Machine = Flat ? Flat->build(*Chart) : nullptr) {
    for (const Omission &LeftOut : Chart->omissions())
      Machine->omit(LeftOut);
    M.add(std::move(Machine));
    return;
  }
  if (Flat)
    Diags.warning(Chart->loc(),
                  "this is no longer the flat machine that wrightc "
                  "wrote, so it is read as plain SCXML");
  M.add(std::move(Chart));
}

void registerScxmlReader(Registry &R) {
  R.addReader({"scxml",
               {".scxml"},
               "a statechart in SCXML",
               [](ArrayRef<Source> Files, Module &M, Session &S) {
                 for (const Source &File : Files)
                   if (ScxmlReader Reader(File, S); xml::parse(File, Reader, S))
                     Reader.finish(M);
               },
               Content::Bytes});
}
