#include "Recorder.h"

#include "Labels.h"

#include "Emit/Values.h"
#include "IR/ShownCells.h"
#include "wright/IR/Datum.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::pictures;

/// What one run of a pass keeps. Rows that matter get ten times the room, so
/// that they are seldom lost among the others.
static constexpr size_t MaxRows = 2000, MaxSpent = 100'000, Privilege = 10;
/// A page has more room, and abridges rows before it drops any.
static constexpr size_t PageScale = 5, MaxPageSteps = 5000;
static constexpr size_t MaxListItems = 50'000, AbridgedListItems = 8;
static constexpr size_t MaxTextLength = 4000;

static bool points(const Cell &C) {
  return C.Points.In && (!C.Points.Nodes.empty() || !C.Points.Edges.empty());
}

/// The cell that lists the row's events, if the row is a test or a trace. A row
/// that points into a picture and has no id is a path there instead.
static const Cell *findEvents(ArrayRef<Cell> Cells) {
  for (StringRef Name : {"_events", "trace", "events"}) {
    const Cell *C = findCell(Cells, Name);
    if (!C ||
        !(C->Content.get<Value::List>() || C->Content.get<Value::Words>()))
      continue;
    bool IsPath = Name == "events" && !findCell(Cells, "id") &&
                  llvm::any_of(Cells, points);
    if (!IsPath && (!C->Content.isBlank() || !textOf(Cells, "_note").empty()))
      return C;
  }
  return nullptr;
}

void Recorder::beginEntry(StringRef Pass, bool /*SeveralUnits*/) {
  CurrentPass = Pass;
  Choices.push_back(0);
  Spent = 0;
}

void Recorder::beginUnit(const Unit *About) {
  Sections.push_back({CurrentPass.str(), About ? About->name().str() : "",
                      Choices.size() - 1});
  CurrentUnit = About;
  Parties.reset();
  Fresh.clear();
}

void Recorder::sentence(StringRef Text) {
  if (++Sections.back().NumSentences <= MaxRows)
    Sections.back().Sentences.push_back(clip(Text, MaxTextLength));
}

void Recorder::verdict(Verdict Outcome) {
  std::optional<Verdict> &Worst = Sections.back().Outcome;
  Worst = std::max(Worst.value_or(Verdict::Pass), Outcome);
}

void Recorder::field(const Cell &Field, bool /*DataOnly*/) {
  KeptRow Row;
  Row.Cells.push_back({intern(Field.Name), keep(Field.Content, MaxListItems)});
  if (points(Field))
    addSpot(Field.Points, false, Row);
  if (const Cell *Events = findEvents(Field)) {
    Row.Choice = ++Choices.back();
    Row.MatchesShow = matchesShow({}, Row.Choice);
    addRun(Events->Content, {{"name", Field.Name}}, Row);
  }
  Sections.back().Fields.push_back(std::move(Row));
}

KeptTable &Recorder::tableCalled(StringRef Name) {
  std::vector<KeptTable> &Tables = Sections.back().Tables;
  for (KeptTable &T : Tables)
    if (T.Name == Name)
      return T;
  return Tables.emplace_back(KeptTable{Name.str()});
}

void Recorder::table(const TableInfo &Table) { tableCalled(Table.Name); }

bool Recorder::matchesShow(ArrayRef<Cell> Cells, uint64_t Choice) const {
  StringRef Wanted = Run.Pictures.Show;
  if (Wanted.empty())
    return false;
  if (uint64_t Number = 0; !Wanted.getAsInteger(10, Number))
    return Number == Choice;
  return llvm::any_of(Cells, [&](const Cell &C) {
    std::optional<StringRef> Text = C.Content.text();
    return Text && matchesGlob(Wanted, *Text);
  });
}

void Recorder::tally(ArrayRef<Cell> Cells, StringRef Status, KeptTable &Into) {
  std::string Criterion = textOf(Cells, "criterion").str();
  if (!Status.empty())
    ++Into.Counts[Criterion][Status.str()];
  auto NumberOf = [&](StringRef Name) -> int64_t {
    const Cell *C = findCell(Cells, Name);
    return C && C->Content.get<int64_t>() ? *C->Content.get<int64_t>() : 0;
  };
  int64_t Left = NumberOf("total");
  if (!Left || !findCell(Cells, "covered"))
    return;
  auto &Counts = Sections.back().Coverage[Criterion];
  for (const char *Name : {"covered", "unknown"}) {
    Counts[Name] += NumberOf(Name);
    Left -= NumberOf(Name);
  }
  Counts["uncovered"] += std::max<int64_t>(Left, 0);
}

void Recorder::row(const TableInfo &Table, ArrayRef<Cell> Cells) {
  KeptTable &Into = tableCalled(Table.Name);
  KeptRow Row{++Into.Total};
  for (StringRef Name : {"verdict", "status", "_status", "_tone"})
    if (Row.Status.empty())
      Row.Status = textOf(Cells, Name);
  if (Row.Status.empty() && urgencyOf(Table.Name) != Urgency::None)
    Row.Status = Table.Name;
  tally(Cells, Row.Status, Into);
  Row.Fails = Row.Status == verdictName(Verdict::Fail);
  Row.Tone = textOf(Cells, "_tone");
  Row.Group = textOf(Cells, "_group");
  const Cell *Events = findEvents(Cells);
  if (Events || (!Row.isAlwaysDrawn() && llvm::any_of(Cells, points))) {
    Row.Choice = ++Choices.back();
    Row.MatchesShow = matchesShow(Cells, Row.Choice);
  }

  bool NeedsAction = needsAction(urgencyOf(Row.Status));
  bool Matters =
      NeedsAction || Row.MatchesShow || Row.isAlwaysDrawn() || Row.Number == 1;
  size_t Scale = Matters ? Privilege : ForPage ? PageScale : 1;
  Row.IsAbridged = Spent >= MaxSpent * Scale && !Row.MatchesShow;
  if (!Row.MatchesShow && !(ForPage && NeedsAction) &&
      (Into.Rows.size() >= MaxRows * Scale || (Row.IsAbridged && !ForPage))) {
    Into.NumUnmarked += Row.isAlwaysDrawn();
    return;
  }
  Row.Status = intern(Row.Status);
  Row.Tone = intern(Row.Tone);
  Row.Group = intern(Row.Group);
  for (const Cell &C : Cells) {
    if (!C.Name.starts_with("_") || C.Name == "_steps" || C.Content.get<Loc>())
      Row.Cells.push_back(
          {intern(C.Name),
           keep(C.Content, Row.IsAbridged ? AbridgedListItems : MaxListItems)});
    if (points(C))
      addSpot(C.Points, !Row.isAlwaysDrawn(), Row);
  }
  if (Events && !Row.IsAbridged)
    addRun(Events->Content, Cells, Row);
  Into.Rows.push_back(std::move(Row));
}

/// A copy that owns its text and names, with long lists and texts cut short.
Value Recorder::keep(const Value &V, size_t MaxItems) {
  ++Spent;
  auto KeepList = [&](const auto &Items) {
    Value::List Kept;
    for (const auto &Item : ArrayRef(Items).take_front(MaxItems))
      Kept.push_back(keep(Item, MaxItems));
    if (Items.size() > MaxItems)
      Kept.emplace_back(fmt::format("… and {} more", Items.size() - MaxItems));
    return Kept;
  };
  if (std::optional<StringRef> Text = V.text())
    return clip(*Text, MaxTextLength);
  if (const auto *Words = V.get<Value::Words>())
    return KeepList(*Words);
  if (const auto *Items = V.get<Value::List>())
    return KeepList(*Items);
  const auto *Cells = V.get<Record>();
  if (!Cells)
    return V;
  Record Kept;
  forEachShown(*Cells, [&](const Cell &C) {
    Kept.push_back({intern(C.Name), keep(C.Content, MaxItems)});
  });
  return Kept;
}

/// A unit is drawn when a section first points at it, so a pass may go on to
/// change it. Sections that see the same picture share a figure.
uint32_t Recorder::figureOf(const Unit &U, bool Numbered) {
  auto [Known, IsNew] = Fresh.try_emplace(&U);
  if (!IsNew)
    return Known->second;
  Figure Drawn = drawUnit(U, Run.Pictures, Numbered);
  auto Earlier = Latest.find(&U);
  if (Earlier == Latest.end() || Figures[Earlier->second] != Drawn) {
    Latest[&U] = Figures.size();
    Figures.push_back(std::move(Drawn));
  }
  return Known->second = Latest[&U];
}

void Recorder::addSpot(Highlight Points, bool IsPath, KeptRow &Row) {
  Spot New{figureOf(*Points.In, true), {}, {}};
  const Picture &P = Figures[New.Figure].Graph;
  llvm::copy_if(Points.Nodes, std::back_inserter(New.Nodes),
                [&](uint32_t N) { return N < P.Nodes.size(); });
  llvm::copy_if(Points.Edges, std::back_inserter(New.Edges),
                [&](uint32_t E) { return E < P.Edges.size(); });
  if (IsPath && New.Edges.empty() && New.Nodes.size() > 1) {
    auto [Between, IsNew] = EdgesBetween.try_emplace(New.Figure);
    if (IsNew)
      for (auto [I, E] : llvm::enumerate(P.Edges))
        Between->second.try_emplace({E.From, E.To}, I);
    for (auto [From, To] : llvm::zip(New.Nodes, llvm::drop_begin(New.Nodes)))
      if (auto E = Between->second.find({From, To}); E != Between->second.end())
        New.Edges.push_back(E->second);
  }
  for (std::vector<uint32_t> *List : {&New.Nodes, &New.Edges}) {
    llvm::SmallDenseSet<uint32_t, 32> Seen;
    llvm::erase_if(*List, [&](uint32_t N) { return !Seen.insert(N).second; });
  }
  Spent += New.Nodes.size();
  if (!New.Nodes.empty() || !New.Edges.empty())
    Row.Spots.push_back(std::move(New));
}

/// The row's id or name, or else its first two texts; then how it fared.
static std::string titleOf(ArrayRef<Cell> Cells) {
  std::vector<StringRef> Words;
  for (StringRef Name : {"id", "name"})
    if (Words.empty() && !textOf(Cells, Name).empty())
      Words.push_back(textOf(Cells, Name));
  if (Words.empty())
    for (const Cell &C : Cells.take_front(2))
      if (std::optional<StringRef> Text = C.Content.text())
        Words.push_back(*Text);
  for (StringRef Name : {"verdict", "status"})
    if (!textOf(Cells, Name).empty())
      Words.push_back(textOf(Cells, Name));
  return llvm::join(Words, ": ");
}

/// "a=1, b=true" for the object in the cell \p Name.
static std::string membersIn(ArrayRef<Cell> Cells, StringRef Name,
                             const SourceManager &Sources) {
  std::string Text;
  if (const Cell *Object = findCell(Cells, Name);
      Object && Object->Content.get<Record>())
    forEachShown(*Object->Content.get<Record>(), [&](const Cell &C) {
      Text += fmt::format("{}{}=", Text.empty() ? "" : ", ", C.Name);
      appendJson(Text, C.Content, Sources);
    });
  return Text;
}

/// What one step of a script does, or "" for a start-up that gives nothing.
static std::string stimulusOf(ArrayRef<Cell> Step,
                              const SourceManager &Sources) {
  std::string Text = textOf(Step, "event").str();
  if (const Cell *Wait = findCell(Step, "wait");
      Wait && Wait->Content.get<int64_t>())
    Text = "wait " + spellDuration(*Wait->Content.get<int64_t>());
  if (std::string Data = membersIn(Step, "data", Sources); !Data.empty())
    Text = fmt::format("{}({})", StringRef(Text).split('(').first, Data);
  if (std::string Given = membersIn(Step, "given", Sources); !Given.empty())
    Text += (Text.empty() ? "given " : ", given ") + Given;
  return Text;
}

void Recorder::addRun(const Value &Events, ArrayRef<Cell> Cells, KeptRow &Row) {
  std::vector<StringRef> Storage;
  ArrayRef<StringRef> Words = wordsOf(Events, Storage);
  // A page shows a script as a table, and needs the events to find its place.
  std::vector<std::string> Stimuli;
  if (const Cell *Script = findCell(Cells, "script");
      !ForPage && Script && Script->Content.get<Value::List>()) {
    for (const Value &Step : *Script->Content.get<Value::List>())
      if (const auto *Own = Step.get<Record>())
        Stimuli.push_back(stimulusOf(*Own, S.Sources));
    llvm::erase(Stimuli, "");
    Storage.assign(Stimuli.begin(), Stimuli.end());
    Words = Storage;
  }
  Cast &Who = Parties ? *Parties : Parties.emplace(*Run.Current, CurrentUnit);
  unsigned Limit = Run.Pictures.Limit;
  if (ForPage && Limit)
    Limit = std::max<unsigned>(Limit, MaxPageSteps);
  Sequence Drawn = Who.draw(Words, textOf(Cells, "subject"), Limit);
  Drawn.Name = titleOf(Cells);
  for (StringRef Name : {"reason", "_note"})
    if (!textOf(Cells, Name).empty())
      Drawn.Steps.push_back({Sequence::Sort::Note, textOf(Cells, Name).str()});
  Spent += Drawn.Steps.size();
  Row.Run = std::move(Drawn);
  if (!ForPage || !Row.Spots.empty() || Row.isAlwaysDrawn() || !Who.model())
    return;
  std::vector<uint32_t> Nodes, Edges;
  if (!Who.follow(Words, Nodes, Edges))
    Row.Cells.push_back(
        {"picture",
         fmt::format("only its start is lit, at the limit of {} arcs",
                     Cast::MostArcsTried)});
  addSpot({Who.model(), Nodes, Edges}, false, Row);
}

std::optional<uint32_t> Recorder::addUnit(const Unit &U, bool WithRuns) {
  if (const auto *Story = U.as<Scenario>()) {
    Scenarios.push_back(drawScenario(*Story, Run.Pictures.Limit));
    if (Scenarios.back().Lifelines.empty())
      Scenarios.back().lifeline(U.name());
    return std::nullopt;
  }
  Fresh.clear();
  uint32_t Number = figureOf(U, false);
  const Picture &P = Figures[Number].Graph;
  if (WithRuns && !P.Runs.empty()) {
    if (Sections.empty() || CurrentPass != U.kind())
      beginEntry(U.kind(), false);
    beginUnit(&U);
    for (const Picture::Run &R : P.Runs)
      row({"runs"}, {{"id", R.Name},
                     {"events", Value::borrow(R.Events)},
                     {"_at", R.Where}});
  }
  return P.Nodes.empty() ? std::nullopt : std::optional(Number);
}

std::vector<Mark> Recorder::marksOn(uint32_t Figure,
                                    ArrayRef<const Section *> From) {
  std::vector<Mark> Marks;
  for (const Section *In : From)
    for (const KeptTable &T : In->Tables)
      for (const KeptRow &Row : T.Rows)
        for (const Spot &At : Row.Spots)
          if (At.Figure == Figure && Row.isAlwaysDrawn())
            Marks.push_back({At.Nodes, At.Edges, Row.Tone, Row.Group});
  return Marks;
}

void Recorder::reportNothingShown() const {
  S.Diags
      .error({}, "-show={} matches no path, test or trace of this run",
             Run.Pictures.Show)
      .note({}, "give a row's number, or a glob for one of its cells, such as "
                "a test's id");
}
