// State diagrams, to statecharts.

#include "../Uml/Notation.h"
#include "Parse.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::diagram;
using Form = StatementParser::Form;
using VertexKind = Statechart::VertexKind;
using VertexId = Statechart::VertexId;

namespace {
/// How strongly a mention says that a state lies where it is mentioned. A state
/// may be used before the block that holds it, so in PlantUML the strongest
/// claim wins, and of equals the first. Mermaid goes by the last mention in a
/// block.
enum class Claim : uint8_t { None, Mentioned, Started, Declared };

struct Node {
  VertexKind Kind = VertexKind::State;
  std::string Name;
  Loc Where;
  /// The region that holds it. Regions are nodes too, held by their state.
  uint32_t Parent = NoIndex;
  Claim Held = Claim::None;
  SmallVector<uint32_t, 1> Regions = {};
  std::vector<Line> Lines = {};
  /// For PlantUML's `==bar==`, whose arrows tell a fork from a join.
  bool IsBar = false;
};

struct Link {
  uint32_t From, To;
  Line Label;
  Loc Where;
};

class StateReader {
public:
  StateReader(Diagram &D, Diagnostics &Diags)
      : D(D), Diags(Diags), Parser(D, Diags) {}

  std::unique_ptr<Statechart> run();

private:
  struct Scope {
    uint32_t Region;
    Loc Opener;
  };

  uint32_t add(VertexKind Kind, StringRef Name, Loc Where, uint32_t Parent);
  uint32_t addRegion(uint32_t State, Loc Where);
  uint32_t regionOf(uint32_t State);
  uint32_t named(StringRef Id, Loc Where, Claim Strength);
  uint32_t resolve(const Name &N, bool IsSource, Claim Strength);
  bool liesIn(uint32_t Inner, uint32_t Outer) const;
  void read(Line L);
  std::optional<Line> declare(const Line &L);
  void relate(const Line &L);
  std::unique_ptr<Statechart> build();
  void addTransition(const Link &L, StringRef Label,
                     ArrayRef<VertexId> Vertices, Statechart &Chart);

  Diagram &D;
  Diagnostics &Diags;
  StatementParser Parser;
  /// The first is the machine itself.
  std::vector<Node> Nodes{1};
  std::vector<Link> Links;
  llvm::StringMap<uint32_t> Ids;
  /// Each region's start, end and histories.
  llvm::DenseMap<std::pair<uint32_t, unsigned>, uint32_t> Marks;
  std::vector<Scope> Open;
  /// The state that a `{` on a line of its own would open.
  uint32_t LastDeclared = 0;
};
} // namespace

static std::optional<VertexKind> kindOf(StringRef Stereotype) {
  return llvm::StringSwitch<std::optional<VertexKind>>(Stereotype)
      .CaseLower("choice", VertexKind::Choice)
      .CaseLower("junction", VertexKind::Junction)
      .CaseLower("fork", VertexKind::Fork)
      .CaseLower("join", VertexKind::Join)
      .CaseLower("start", VertexKind::Initial)
      .CaseLower("end", VertexKind::Final)
      .CaseLower("history", VertexKind::ShallowHistory)
      .CaseLower("history*", VertexKind::DeepHistory)
      .CasesLower("entryPoint", "inputPin", "expansionInput",
                  VertexKind::EntryPoint)
      .CasesLower("exitPoint", "outputPin", "expansionOutput",
                  VertexKind::ExitPoint)
      .Default(std::nullopt);
}

uint32_t StateReader::add(VertexKind Kind, StringRef Name, Loc Where,
                          uint32_t Parent) {
  Nodes.push_back({Kind, Name.str(), Where, Parent});
  return Nodes.size() - 1;
}

uint32_t StateReader::addRegion(uint32_t State, Loc Where) {
  uint32_t Region = add(VertexKind::Region, "", Where, State);
  Nodes[State].Regions.push_back(Region);
  return Region;
}

uint32_t StateReader::regionOf(uint32_t State) {
  return Nodes[State].Regions.empty() ? addRegion(State, Nodes[State].Where)
                                      : Nodes[State].Regions.front();
}

uint32_t StateReader::named(StringRef Id, Loc Where, Claim Strength) {
  uint32_t Region = Open.back().Region;
  bool AtTop = Nodes[Region].Parent == 0;
  if (auto Known = Ids.find(Id); Known != Ids.end()) {
    uint32_t State = Known->second;
    // At the top only a declaration counts, and only against a plain mention.
    bool Wins = D.isMermaid() ? !AtTop
                : AtTop       ? Strength == Claim::Declared &&
                              Nodes[State].Held == Claim::Mentioned
                        : Strength > Nodes[State].Held;
    if (!Wins)
      return State;
    // No state can move into itself.
    if (!liesIn(Region, State)) {
      Nodes[State].Parent = Region;
      Nodes[State].Held = Strength;
    }
    return State;
  }

  // In PlantUML, `A.B` is the state B within A.
  auto [Holder, Own] = Id.rsplit(D.Separator);
  if (D.isMermaid() || D.Separator.empty() || Own.empty() || Holder.empty() ||
      Id.contains(' ') || Id.count(D.Separator) > Statechart::MaxDepth) {
    Own = Id;
  } else {
    uint32_t Outer = named(Holder, Where, Claim::Mentioned);
    if (uint32_t Inner = Ids.lookup(Own);
        Inner && Nodes[Nodes[Inner].Parent].Parent == Outer)
      return Inner;
    Region = regionOf(Outer);
    Strength = Claim::Declared;
  }
  uint32_t State = add(VertexKind::State, Own, Where, Region);
  Nodes[State].Held = Strength;
  Ids.try_emplace(Own, State);
  return Ids[Id] = State;
}

uint32_t StateReader::resolve(const Name &N, bool IsSource, Claim Strength) {
  if (N.Mark == "==") {
    uint32_t Bar = named(N.Id, N.Where, Claim::Mentioned);
    Nodes[Bar].IsBar = true;
    return Bar;
  }
  if (!N.Mark.empty()) {
    VertexKind Kind = N.Mark == "[*]"
                          ? (IsSource ? VertexKind::Initial : VertexKind::Final)
                      : N.Mark.contains('*') ? VertexKind::DeepHistory
                                             : VertexKind::ShallowHistory;
    uint32_t Region = N.Id.empty()
                          ? Open.back().Region
                          : regionOf(named(N.Id, N.Where, Claim::Mentioned));
    uint32_t &Known = Marks[{Region, static_cast<unsigned>(Kind)}];
    if (!Known)
      Known = add(Kind, "", N.Where, Region);
    return Known;
  }
  uint32_t State = named(N.Id, N.Where, Strength);
  for (StringRef Stereotype : N.Stereotypes)
    Nodes[State].Kind = kindOf(Stereotype).value_or(Nodes[State].Kind);
  if (!N.Shown.empty())
    Nodes[State].Name = plainText(N.Shown, D.Written);
  return State;
}

/// Returns what follows the brace, if the line opens a block.
std::optional<Line> StateReader::declare(const Line &L) {
  bool Begins = L.Text.ends_with_insensitive(" begin") &&
                uml::findOutside(L.Text, ":") == StringRef::npos &&
                !L.Text.ends_with_insensitive(" as begin");
  std::optional<Statement> S =
      Parser.parse(Begins ? L.slice(L.Text.drop_back(5)) : L, Form::State);
  if (!S) {
    if (L.Text.ends_with("{"))
      Open.push_back({Open.back().Region, L.Where});
    return std::nullopt;
  }
  if (Begins)
    S->Body = L.after(L.Text.size());
  LastDeclared = resolve(S->Left, false, Claim::Declared);
  Nodes[LastDeclared].Where = S->Left.Where;
  if (!S->Label.Text.empty())
    Nodes[LastDeclared].Lines.push_back(S->Label);
  if (S->Body)
    Open.push_back({regionOf(LastDeclared), S->Left.Where});
  return S->Body;
}

void StateReader::relate(const Line &L) {
  // In `A::entry: x`, the first colon already starts the text.
  StringRef Id = L.Text.take_while([](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '.' || !llvm::isASCII(C);
  });
  StringRef After = L.Text.drop_front(Id.size()).ltrim();
  StringRef Head = After.ltrim(':').split(':').first;
  if (!D.isMermaid() && !Id.empty() && After.starts_with("::") &&
      !Head.contains("->") && !Head.contains("<-") && !D.Notes.contains(Id)) {
    uint32_t State = named(Id, L.slice(Id).Where, Claim::Mentioned);
    Nodes[State].Lines.push_back(L.slice(After.ltrim(':')));
    return;
  }
  std::optional<Statement> S = Parser.parse(L, Form::StateLine);
  if (!S || D.Notes.contains(S->Left.Id) || D.Notes.contains(S->Right.Id))
    return;
  if (S->Arrow.empty()) {
    uint32_t State = resolve(S->Left, true, Claim::Mentioned);
    Nodes[State].Lines.push_back(S->Label);
    return;
  }
  StringRef Arrow = S->Arrow;
  if (!S->IsHidden && Arrow.contains('<') == Arrow.contains('>')) {
    D.omit(Diags.warning(L.Where,
                         "this line is left out: a transition's arrow has "
                         "one head, as in '-->'"));
    return;
  }
  if (Arrow.contains('<'))
    std::swap(S->Left, S->Right);
  uint32_t From = resolve(S->Left, true, Claim::Mentioned);
  bool Starts = Nodes[From].Kind == VertexKind::Initial;
  uint32_t To =
      resolve(S->Right, false, Starts ? Claim::Started : Claim::Mentioned);
  if (!S->IsHidden)
    Links.push_back({From, To, S->Label, L.Where});
}

/// Whether a label starts in \p Text before any block does, and so takes the
/// rest of the line. The colons of a style are in a word that starts with `#`.
static bool endsInLabel(StringRef Text) {
  size_t At = uml::findOutside(Text, ":{");
  return Text.substr(At).starts_with(":") &&
         !Text.substr(At).starts_with(":::") &&
         !Text.slice(Text.rfind(' ', At) + 1, At).contains('#');
}

void StateReader::read(Line L) {
  // A line may open blocks, hold a statement, and close blocks.
  std::string Word = L.keyword();
  size_t Closers = 0, Braces = endsInLabel(L.Text) ? 0 : L.Text.count('}');
  for (size_t Surplus =
           Braces - std::min(Braces, Word == "state" ? 0 : L.Text.count('{'));
       Closers < Surplus && L.Text.ends_with("}"); ++Closers)
    L = L.slice(L.Text.drop_back());
  if (L.ends("state") &&
      (Word == "end" || (Open.size() > 1 && !D.isMermaid()))) {
    L = L.after(L.Text.size());
    Closers = 1;
  }
  while (L.keyword() == "state" && !L.after(5).Text.starts_with(":"))
    L = declare(L.after(5)).value_or(L.after(L.Text.size()));

  if (!D.isMermaid() && L.Text.ends_with("{") &&
      (Word == "frame" || Word == "together")) {
    // It groups states only for the eye.
    Open.push_back({Open.back().Region, L.Where});
  } else if (L.Text == "{") {
    Open.push_back({regionOf(LastDeclared), L.Where});
  } else if (L.Text.size() > 1 &&
             (L.Text.trim('-').empty() || L.Text.trim('|').empty())) {
    Open.back().Region = addRegion(Nodes[Open.back().Region].Parent, L.Where);
  } else if (!L.Text.empty() && !(D.isMermaid() && Word == "class")) {
    relate(L);
  }
  for (; Closers > 0 && Open.size() > 1; --Closers)
    Open.pop_back();
  if (Closers > 0)
    Diags.error(L.Where, "this closes no state");
}

/// Also true past the deepest nesting, which build() refuses.
bool StateReader::liesIn(uint32_t Inner, uint32_t Outer) const {
  for (unsigned Steps = 0;
       Inner != NoIndex && Steps <= 2 * Statechart::MaxDepth;
       ++Steps, Inner = Nodes[Inner].Parent)
    if (Inner == Outer)
      return true;
  return Inner != NoIndex;
}

void StateReader::addTransition(const Link &L, StringRef Label,
                                ArrayRef<VertexId> Vertices,
                                Statechart &Chart) {
  Statechart::Transition T;
  T.Source = Vertices[L.From];
  T.Targets = {Vertices[L.To]};
  T.Where = L.Where;
  uml::parseTransitionLabel(Label, T);
  // Nothing waits at a choice, so people leave out the brackets there.
  if (Nodes[L.From].Kind == VertexKind::Choice && T.Guard.empty() &&
      !T.Triggers.empty()) {
    T.Guard = Label.take_front(uml::findEffect(Label)).trim();
    T.Triggers.clear();
  }
  if (llvm::any_of(T.Triggers, [](StringRef Event) {
        return Event.count('[') > Event.count(']');
      }))
    Diags.warning(L.Where, "this '[' has no ']', so it starts no guard and is "
                           "part of the event");
  if (Nodes[L.From].Kind == VertexKind::Initial &&
      !liesIn(L.To, Nodes[Nodes[L.From].Parent].Parent))
    Diags.warning(L.Where,
                  "this block starts in '{}', which lies in another block; "
                  "give each state a name of its own",
                  Nodes[L.To].Name);
  Chart.Transitions.add(std::move(T));
}

std::unique_ptr<Statechart> StateReader::build() {
  std::vector<std::vector<uint32_t>> Children(Nodes.size());
  for (uint32_t N = 1; N < Nodes.size(); ++N)
    Children[Nodes[N].Parent].push_back(N);
  for (Node &N : Nodes)
    llvm::erase_if(N.Regions, [&](uint32_t R) { return Children[R].empty(); });
  if (Nodes.front().Regions.empty() && D.LeftOut.empty())
    return nullptr;
  std::vector<unsigned> Incoming(Nodes.size());
  for (const Link &L : Links)
    ++Incoming[L.To];
  for (auto [N, Count] : llvm::zip(Nodes, Incoming))
    if (N.IsBar)
      N.Kind = Count > 1 ? VertexKind::Join : VertexKind::Fork;

  auto Chart = std::make_unique<Statechart>(D.unitName(), D.Where);
  std::vector<VertexId> Vertices(Nodes.size(), Statechart::Root);
  std::vector<std::pair<uint32_t, unsigned>> Work{{0, 0}};
  while (!Work.empty()) {
    auto [Number, Depth] = Work.back();
    Work.pop_back();
    const Node &N = Nodes[Number];
    if (Depth > Statechart::MaxDepth) {
      Diags.error(N.Where, "states nest more than {} deep, which is the limit",
                  Statechart::MaxDepth);
      return nullptr;
    }
    // A state's only region has no vertex of its own.
    bool IsRegion = N.Kind == VertexKind::Region;
    bool Merges = IsRegion && Nodes[N.Parent].Regions.size() == 1;
    bool IsPoint =
        N.Kind == VertexKind::EntryPoint || N.Kind == VertexKind::ExitPoint;
    if (Merges)
      Vertices[Number] = Vertices[N.Parent];
    else if (Number != 0)
      Vertices[Number] = Chart->addVertex(
          N.Kind, Vertices[IsPoint ? Nodes[N.Parent].Parent : N.Parent], N.Name,
          N.Where);
    if (!N.Regions.empty())
      Chart->Vertices[Vertices[Number]].What =
          N.Regions.size() > 1 ? VertexKind::Parallel : VertexKind::State;
    for (uint32_t Child :
         llvm::reverse(IsRegion ? ArrayRef(Children[Number]) : N.Regions))
      Work.emplace_back(Child, Merges ? Depth : Depth + 1);
  }

  for (const Link &L : Links)
    for (const std::string &Label :
         uml::splitLabel(shownLines(L.Label.Text, D.Written)))
      addTransition(L, Label, Vertices, *Chart);
  for (auto [N, Vertex] : llvm::zip(Nodes, Vertices)) {
    std::vector<uml::BoxLine> Box;
    for (const Line &Inside : N.Lines)
      for (auto [I, Text] : llvm::enumerate(shownLines(Inside.Text, D.Written)))
        Box.push_back({Text, Inside.Where, I > 0});
    if (N.Kind == VertexKind::State)
      for (Loc Where : uml::parseStateText(Box, *Chart, Vertex))
        Diags.report(Severity::Note, Where,
                     "this is taken for a description; if it is an internal "
                     "transition, write 'internal: event / action'");
  }
  return Chart;
}

std::unique_ptr<Statechart> StateReader::run() {
  Open.push_back({regionOf(0), D.Where});
  for (const Line &L : D.Lines)
    read(L);
  if (Open.size() > 1)
    D.reportUnclosed(Open.back().Opener, "}", Diags);
  return build();
}

std::unique_ptr<Unit> diagram::readStates(Diagram &D, Diagnostics &Diags) {
  return StateReader(D, Diags).run();
}
