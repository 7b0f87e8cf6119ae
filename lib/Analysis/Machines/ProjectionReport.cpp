#include "ProjectionReport.h"

#include "Vocabularies.h"

#include <set>

using namespace wright;
using namespace wright::projection;

/// The most states, and the most events, that a refusal spells out.
static constexpr size_t MaxStatesShown = 4, MaxEventsShown = 12;

std::vector<std::string>
ProjectionReport::nameStates(ArrayRef<StateId> States) const {
  std::vector<std::string> Result;
  for (StateId S : States)
    Result.push_back(Space.stateName(S));
  return Result;
}

/// If several lifelines stand for the machine, names those that do so only
/// because of what they receive.
static void noteGuessedLifelines(const BoundScenario &Bound,
                                 const Alphabet &Names, Diagnostic &Into) {
  llvm::StringSet<> Seen;
  std::vector<const Message *> Firsts;
  for (const Message &M : Bound.Messages)
    if (M.What == Message::Fate::Event && Seen.insert(M.receiver()).second)
      Firsts.push_back(&M);
  if (Names.isConfiguration() || Firsts.size() < 2)
    return;
  for (const Message *M : ArrayRef(Firsts).take_front(MaxStatesShown))
    if (!Names.owns(M->In->Lifelines[M->Text->To]))
      Into.note(
          M->Text->Where,
          "'{}' is taken for the machine, since it receives the trigger '{}'",
          M->receiver(), messageName(M->Text->Text));
}

void ProjectionReport::breach(const BoundScenario &Bound, const Refusal &Why,
                              Record &Row) const {
  const Prohibition &Neg = *llvm::find_if(
      Bound.Prohibitions, [&](auto &P) { return P.Begin == Why.Breached; });
  std::vector<std::string> States = nameStates(Why.States), Forbidden;
  for (uint32_t I = Neg.First; I < Neg.End; ++I)
    if (Bound.Messages[I].What == Message::Fate::Forbidden)
      Forbidden.push_back(triggerName(Bound.Messages[I].Text->Text).str());
  std::string Reason = fmt::format(
      "its 'neg'{} is accepted, and leads to state {}",
      Forbidden.size() == 1 ? fmt::format(", '{}',", Forbidden.front()) : "",
      listedInQuotes(States, "or", MaxStatesShown));
  Ctx.diags().warning(Why.Breached->Where,
                      "'{}' allows what scenario '{}' forbids: {}",
                      Machine.name(), Bound.scenario().name(), Reason);
  Row.insert(Row.end(), {{"reason", Reason},
                         {"forbidden", Forbidden},
                         {"at", Why.Breached->Where},
                         {"state", States.front()},
                         {"states", States}});
}

void ProjectionReport::refusal(const BoundScenario &Bound, const Refusal &Why,
                               Record &Row) const {
  const Message &Stuck = Bound.Messages[Why.Message];
  StringRef Name = triggerName(Stuck.Text->Text);
  std::vector<std::string> States = nameStates(Why.States), Possible;
  for (LabelId Label : Why.Possible)
    Possible.push_back(Names.events()[Label].str());

  bool IsUnknown = Stuck.What == Message::Fate::Unknown;
  std::string Reason = Name.empty() ? "a message has no name"
                       : IsUnknown
                           ? fmt::format("'{}' matches no trigger", Name)
                           : fmt::format("'{}' is refused", Name);
  if (!Stuck.Data.empty() && llvm::any_of(Stuck.Labels, [&](LabelId Label) {
        return llvm::is_contained(Why.Possible, Label);
      }))
    Reason += " with these arguments in state " +
              listedInQuotes(States, "or", MaxStatesShown);
  else if (!States.empty())
    Reason += fmt::format(
        "{} in state {}, where {} is possible", IsUnknown ? "; it arrives" : "",
        listedInQuotes(States, "or", MaxStatesShown),
        Possible.empty() ? "no event"
                         : listedInQuotes(Possible, "or", MaxEventsShown));
  std::optional<StringRef> Near =
      Names.findMeantInstance(Stuck.Text->Text, Stuck.receiver());
  if (Stuck.What == Message::Fate::Guard)
    Reason = fmt::format("[{}] does not hold in state {}",
                         data::print(*Stuck.Condition),
                         listedInQuotes(States, "or", MaxStatesShown));
  if (Near)
    Reason = fmt::format("there is no instance '{}'", Stuck.receiver());
  else if (IsUnknown)
    for (StringRef Typed : {Name, messageName(Stuck.Text->Text)})
      Near = Near ? Near : closestName(Typed, Names.namesFor(Stuck.receiver()));
  if (Near)
    Reason += fmt::format("; did you mean '{}'?", *Near);

  Diagnostic &Warning = Ctx.diags().warning(
      Stuck.Text->Where, "{}'{}' cannot run scenario '{}': {}",
      &Ctx.module() == &Ctx.currentModule() ? "" : "the baseline of ",
      Machine.name(), Bound.scenario().name(), Reason);
  if (IsUnknown && !Near)
    Warning.note({}, "project<skip-unknown> skips such messages");
  if (IsUnknown)
    noteRivals(Stuck, Names, Warning);
  noteGuessedLifelines(Bound, Names, Warning);
  Row.insert(Row.end(),
             {{"reason", Reason},
              {"message", Name},
              {"at", Stuck.Text->Where},
              {"state", States.empty() ? Value() : Value(States.front())},
              {"states", States},
              {"possible", Possible}});
}

void ProjectionReport::scenarios(bool ListsStarts) const {
  Table Verdicts = Ctx.report().table(
      {"scenarios", "scenario {name}: {?reason|cannot run: {reason}}"
                    "{?_size|{_size}}{?starts|, from {starts:, }}"});
  for (auto [Bound, Result] : llvm::zip(Scripts, Projections)) {
    Record Row{{"name", Bound.scenario().name()},
               {"verdict", Result.Refused ? "fail" : "pass"},
               {"transitions", countTransitions(Result.Kept)}};
    if (Result.Refused && Result.Refused->Breached)
      breach(Bound, *Result.Refused, Row);
    else if (Result.Refused)
      refusal(Bound, *Result.Refused, Row);
    else
      Row.push_back(
          {"_size", counted(countTransitions(Result.Kept), "transition")});
    if (ListsStarts)
      Row.push_back({"starts", nameStates(Result.Starts)});
    std::array<std::vector<uint32_t>, 2> Lists;
    Row.front().Points = highlight(Result, Lists);
    Verdicts.row(Row);
    for (const Message &M : Bound.Messages)
      if (M.What == Message::Fate::Forbidden && M.Labels.empty())
        Ctx.diags()
            .warning(M.Text->Where,
                     "'{}' matches no trigger, so forbidding it checks nothing",
                     messageName(M.Text->Text))
            .suggest(messageName(M.Text->Text), Names.namesFor(M.receiver()));
    for (uint32_t Number : Result.Unused) {
      const Scenario::Item &Item = *Bound.Messages[Number].Text;
      Ctx.diags().warning(
          Item.Where, "'{}' lies on no run of scenario '{}' that '{}' allows",
          messageName(Item.Text), Bound.scenario().name(), Machine.name());
    }
  }

  Table Matched = Ctx.report().table(
      {"matched",
       "matched in {scenario}: '{message}' is '{events:' or '}' (by {by})"});
  for (const BoundScenario &Bound : Scripts) {
    llvm::StringSet<> Listed;
    for (const Message &M : Bound.Messages) {
      if (M.What != Message::Fate::Event || M.Matched == Message::Via::Name ||
          !Listed.insert(M.Text->Text).second)
        continue;
      std::vector<StringRef> Events;
      for (LabelId Label : M.Labels)
        Events.push_back(Names.events()[Label]);
      Matched.row(
          {{"scenario", Bound.scenario().name()},
           {"message", M.Text->Text},
           {"events", Events},
           {"by", M.Matched == Message::Via::Mapping ? "mapping" : "spelling"},
           {"at", M.Text->Where}});
    }
  }

  Table Skipped = Ctx.report().table(
      {"skipped",
       "skipped in {scenario}: {from} -> {to} : {message} ({reason})"});
  for (const BoundScenario &Bound : Scripts)
    for (const Message &M : Bound.Messages)
      if (M.What == Message::Fate::Skipped)
        Skipped.row(
            {{"scenario", Bound.scenario().name()},
             {"from",
              M.Text->From ? M.In->Lifelines[M.Text->From].label() : "?"},
             {"to", M.Text->To ? M.receiver() : "?"},
             {"message", M.Text->Text},
             {"reason", M.Reason},
             {"at", M.Text->Where}});
}

/// A row of a table of transitions.
static void addTransition(const Table &Rows, StringRef From, StringRef Event,
                          StringRef To, StringRef Guard, StringRef Action,
                          Loc Where, Highlight Points, StringRef Tone = "") {
  auto Text = [&](StringRef Own) { return Own.empty() ? Value() : Value(Own); };
  Rows.row({{"from", From},
            {"event", Event, Points},
            {"to", To},
            {"precondition", Text(Guard)},
            {"action", Text(Action)},
            {"at", Where},
            {"_tone", Tone}});
}

static constexpr StringLiteral TransitionLayout =
    "  {from} -> {to} : {event}{?precondition| [{precondition}]}"
    "{?action| / {action}}";

Highlight
ProjectionReport::highlight(uint32_t Number,
                            std::array<std::vector<uint32_t>, 2> &Lists) const {
  const Step &Taken = Steps.step(Number);
  auto &[Nodes, Edges] = Lists;
  Nodes = {Steps.sourceOf(Number), Taken.Target};
  Edges = {Taken.Cause};
  if (!Source || !Source->drawnIn())
    return {&Machine, Nodes, Edges};
  SmallVector<uint32_t> Items;
  Source->appendItems(&Taken, Items);
  if (Nodes.front() == Space.initial())
    Source->appendItems(nullptr, Items);
  Lists = {};
  for (uint32_t I : Items)
    if (uint32_t Drawn = Source->item(I).Drawn; Drawn != NoIndex)
      (I < Source->numTransitions() ? Edges : Nodes).push_back(Drawn);
  return {Source->drawnIn(), Nodes, Edges};
}

Highlight
ProjectionReport::highlight(const Projection &Result,
                            std::array<std::vector<uint32_t>, 2> &Lists) const {
  std::vector<StateId> Stuck;
  if (Result.Refused)
    Stuck = Result.Refused->States;
  if (Result.Kept.empty() && Stuck.empty())
    Stuck = {Space.initial()};
  const Unit *In = Source && Source->drawnIn() ? Source->drawnIn() : &Machine;
  // A network that is not listed has no picture to point into.
  if (In == &Machine && !Machine.Graph)
    return {};
  std::array<std::vector<uint32_t>, 2> One;
  for (uint32_t Number : Result.Kept) {
    highlight(Number, One);
    for (auto [All, Own] : llvm::zip(Lists, One))
      llvm::append_range(All, Own);
  }
  for (StateId S : ArrayRef(Stuck).take_front(MaxStatesShown)) {
    if (In == &Machine) {
      Lists[0].push_back(S);
      continue;
    }
    // A chart's states are those that a step to S enters.
    const Step *Into = nullptr;
    for (uint32_t I = 0; I < Steps.numSteps() && !Into; ++I)
      if (S != Space.initial() && Steps.step(I).Target == S)
        Into = &Steps.step(I);
    SmallVector<uint32_t> Items;
    Source->appendItems(Into, Items);
    for (uint32_t I : Items)
      if (I >= Source->numTransitions())
        Lists[0].push_back(Source->item(I).Drawn);
  }
  return {In, Lists[0], Lists[1]};
}

void ProjectionReport::kept(const Automaton &Reduced,
                            ArrayRef<uint32_t> Numbers) const {
  Report &Out = Ctx.report();
  Out.data("states", Reduced.numStates());
  Out.data("transitions", Reduced.numArcs());
  Out.data("initial", Reduced.stateName(Reduced.Initial));
  Out.say(fmt::format(
      "kept {} and {}, starting in {}{}", counted(Reduced.numStates(), "state"),
      counted(Reduced.numArcs(), "transition"),
      Reduced.stateName(Reduced.Initial), Reduced.numArcs() ? ":" : ""));
  Table Rows = Out.table({"kept", TransitionLayout});
  std::array<std::vector<uint32_t>, 2> Lists;
  for (auto [S, From] : llvm::enumerate(Reduced.StateInfos)) {
    for (const Arc &A : Reduced.arcs(S)) {
      uint32_t Index = Reduced.indexOf(A);
      ArcInfo Info = Reduced.info(Index);
      addTransition(Rows, From.Name, Reduced.Labels[A.Label],
                    Reduced.StateInfos[A.Target].Name,
                    Reduced.Texts[Info.Guard], Reduced.Texts[Info.Action],
                    Info.Where, highlight(Numbers[Index], Lists), "kept");
    }
  }
}

/// Steps that differ only in their data are one transition.
size_t ProjectionReport::countTransitions(ArrayRef<uint32_t> Numbers) const {
  if (!Source || !Source->hasData())
    return Numbers.size();
  std::set<std::tuple<std::string, LabelId, std::string, uint32_t, uint32_t>>
      Known;
  for (uint32_t Number : Numbers)
    if (const Step &Own = Steps.step(Number); !Source->detailOf(Own).IsIdle)
      Known.emplace(Space.stateName(Steps.sourceOf(Number)), Own.Label,
                    Space.stateName(Own.Target), Source->info(Own).Guard,
                    Source->info(Own).Action);
  return Known.size();
}

void ProjectionReport::gaps(const llvm::BitVector &Kept) const {
  std::vector<uint32_t> Left;
  if (Source) {
    llvm::BitVector Open = Source->properItems();
    SmallVector<uint32_t> Items;
    Source->appendItems(nullptr, Items);
    for (uint32_t Number : Kept.set_bits())
      Source->appendItems(&Steps.step(Number), Items);
    for (uint32_t I : Items)
      Open.reset(I);
    Open.resize(Source->numTransitions());
    llvm::append_range(Left, Open.set_bits());
  } else {
    for (uint32_t Number = 0; Number < Kept.size(); ++Number)
      if (!Kept[Number])
        Left.push_back(Number);
    Steps.sortByOrigin(Left);
  }
  Report &Out = Ctx.report();
  Out.say(Left.empty() ? "the scenarios cover every transition"
                       : fmt::format("uncovered, {}:",
                                     counted(Left.size(), "transition")));
  Table Rows = Out.table({"uncovered", TransitionLayout});
  for (uint32_t Number : Left) {
    if (Source) {
      MachineSpace::Item T = Source->item(Number);
      addTransition(
          Rows, T.From, T.Event, T.To, T.Guard, T.Action, T.Where,
          {Source->drawnIn() ? Source->drawnIn() : &Machine, {}, T.Drawn});
      continue;
    }
    const StringTable *Texts = nullptr;
    const Step &Taken = Steps.step(Number);
    addTransition(Rows, Space.stateName(Steps.sourceOf(Number)),
                  Names.events()[Taken.Label], Space.stateName(Taken.Target),
                  "", "", Steps.describe(Number, Texts).Where, {});
  }
  Table Redundant = Out.table(
      {"redundant", "redundant: scenario {name} adds nothing to the others"});
  for (uint32_t I : findRedundant(Projections))
    Redundant.row({{"name", Scripts[I].scenario().name()},
                   {"at", Scripts[I].scenario().loc()}});
}
