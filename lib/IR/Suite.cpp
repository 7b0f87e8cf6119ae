#include "wright/IR/Suite.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Text.h"

#include "llvm/Support/xxhash.h"

using namespace wright;

size_t Suite::add(TestCase Test) {
  if (Test.Id.empty()) {
    std::string Text;
    for (LabelId Event : Test.Events)
      Text.append(Events[Event]).push_back('\0');
    std::string Stem = fmt::format("t_{:012x}", llvm::xxh3_64bits(Text) >> 16);
    Test.Id = Stem;
    for (unsigned Copy = 2; const TestCase *Other = find(Test.Id); ++Copy) {
      if (Other->Events == Test.Events && Other->Notes == Test.Notes &&
          std::equal(Other->Script.begin(), Other->Script.end(),
                     Test.Script.begin(), Test.Script.end(),
                     [](const ScriptStep &A, const ScriptStep &B) {
                       return A.doesSameAs(B);
                     }))
        return Other - Tests.data();
      // Guards name a variant for good; a count would depend on the others.
      for (const StepNote &Note : Test.Notes)
        Text += fmt::format("{} {} {}", Note.Step, Note.Guard, Note.Action);
      for (const ScriptStep &Next : Test.Script)
        if (Next.Wait || Next.Data != Datum() || Next.Given != Datum())
          Text += fmt::format("{} {} {}", Next.Wait, Next.Data.spell(),
                              Next.Given.spell());
      Text += std::to_string(Copy);
      Test.Id = fmt::format("{}_{:06x}", Stem, llvm::xxh3_64bits(Text) >> 40);
    }
  }
  ById.try_emplace(Test.Id, Tests.size());
  Tests.push_back(std::move(Test));
  return Tests.size() - 1;
}

const TestCase *Suite::find(StringRef Id) const {
  auto Found = ById.find(Id);
  return Found == ById.end() ? nullptr : &Tests[Found->second];
}

std::vector<StringRef> Suite::eventsOf(const TestCase &Test) const {
  std::vector<StringRef> Names;
  Names.reserve(Test.Events.size());
  for (LabelId Event : Test.Events)
    Names.push_back(Events[Event]);
  return Names;
}

Record Suite::describe(const TestCase &Test, ArrayRef<StringRef> Names) {
  Record Cells{{"id", Test.Id}, {"events", Value::borrow(Names)}};
  if (!Test.Name.empty())
    Cells.insert(Cells.begin() + 1, {"name", Test.Name});
  Value::List Notes;
  for (const StepNote &N : Test.Notes)
    Notes.emplace_back(
        Record{{"step", N.Step}, {"guard", N.Guard}, {"action", N.Action}});
  if (!Notes.empty())
    Cells.push_back({"notes", std::move(Notes)});
  return Cells;
}

void Suite::appendScript(const TestCase &Test, Record &Cells) const {
  Value::List Steps;
  for (const ScriptStep &Next : Test.Script) {
    Record Own{{"event", Next.Event == Tau
                             ? Value()
                             : Value::borrow(Events[Next.Event])}};
    if (Next.Wait)
      Own.push_back({"wait", Next.Wait});
    if (Next.IsIgnored)
      Own.push_back({"ignored", true});
    for (auto [Key, Content] : {std::pair("data", Next.Data),
                                {"given", Next.Given},
                                {"states", Next.States},
                                {"variables", Next.Variables},
                                {"outputs", Next.Outputs},
                                {"assumes", Next.Assumes}})
      if (Content != Datum())
        Own.push_back({Key, Content.toValue()});
    Steps.emplace_back(std::move(Own));
  }
  if (!Steps.empty())
    Cells.push_back({"script", std::move(Steps)});
}

/// Whether the events and their notes leave some of the script untold.
static bool needsTelling(const TestCase &Test) {
  return llvm::any_of(Test.Script, [&](const ScriptStep &Next) {
    return Next.Wait || Next.Data != Datum() || Next.Variables != Datum() ||
           Next.Assumes != Datum() ||
           llvm::any_of(Next.Given.members(), [&](const Datum::Member &M) {
             return M.second.kind() != Datum::Boolean || Test.Notes.empty();
           });
  });
}

/// What \p Next does, and what is different from \p Before afterwards.
static std::string tell(const ScriptStep &Next, const ScriptStep *Before,
                        StringRef Event) {
  std::string Text = !Before     ? "at the start"
                     : Next.Wait ? "wait " + spellDuration(Next.Wait)
                     : Next.Data == Datum()
                         ? Event.str()
                         : fmt::format("{}({})", Event.split('(').first,
                                       spellMembers(Next.Data));
  if (Next.Given != Datum())
    Text += ", given " + spellMembers(Next.Given);
  for (Datum Fact : Next.Assumes.items())
    Text += ", assuming " + Fact.text().str();
  std::vector<std::string> Found, Entered;
  for (Datum State : Next.States.items())
    if (!Before || !llvm::is_contained(Before->States.items(), State))
      Entered.push_back(State.text().str());
  if (!Entered.empty())
    Found.push_back("enters " + llvm::join(Entered, ", "));
  Datum Changed;
  for (auto [Name, Content] : Next.Variables.members())
    if (!Before || Before->Variables.find(Name) != Content)
      Changed = Changed.with(Name, Content);
  if (Changed != Datum())
    Found.push_back(spellMembers(Changed));
  for (Datum Output : Next.Outputs.items())
    Found.push_back("does " + Output.text().str());
  return Text + ": " +
         (!Found.empty()   ? llvm::join(Found, "; ")
          : Next.IsIgnored ? "ignored"
                           : "no change");
}

static std::string countSteps(size_t Steps, size_t Waits) {
  return counted(Steps, "step") +
         (Waits ? " and " + counted(Waits, "wait") : "");
}

void Suite::report(Report &Results) const {
  Table Rows = Results.table(
      {"tests", "{?name|# {name}\n}{id}:{?_listed| {events:\n}}{?_size| "
                "{_size}}{?_plain|"
                "{notes|\n    step {step}{?guard| needs [{guard}]}"
                "{?action| does {action}}}}{_told|\n    {_text}}"});
  size_t Steps = 0, AllWaits = 0;
  for (const TestCase &Test : Tests) {
    std::vector<StringRef> Names = eventsOf(Test);
    Record Cells = describe(Test, Names);
    Value::List Lines;
    for (const ScriptStep *Before = nullptr;
         const ScriptStep &Next :
         needsTelling(Test) ? ArrayRef(Test.Script) : ArrayRef<ScriptStep>())
      Lines.emplace_back(
          Record{{"_text", tell(Next, std::exchange(Before, &Next),
                                Events[Next.Event])}});
    // A long trace has a line for each event, which its script has too.
    size_t Waits = llvm::count_if(
        Test.Script, [](const ScriptStep &Next) { return Next.Wait != 0; });
    if (Lines.empty() || (!Names.empty() && Names.size() <= 12))
      Cells.push_back({"_listed", true});
    else
      Cells.push_back({"_size", countSteps(Names.size(), Waits)});
    Cells.push_back(Lines.empty() ? Cell{"_plain", true}
                                  : Cell{"_told", std::move(Lines)});
    if (Results.keepsData())
      appendScript(Test, Cells);
    Rows.row(Cells);
    Steps += Test.Events.size();
    AllWaits += Waits;
  }
  Results.say(counted(Tests.size(), "test") + ", " +
              countSteps(Steps, AllWaits));
  Results.data("steps", Steps);
}

void Suite::print(raw_ostream &OS) const {
  OS << "suite " << quoteIfNeeded(name()) << " {\n";
  for (const TestCase &Test : Tests) {
    OS << "  test " << quoteIfNeeded(Test.Id) << " :";
    auto Note = Test.Notes.begin();
    for (auto [I, Event] : llvm::enumerate(Test.Events)) {
      OS << ' ' << quoteIfNeeded(Events[Event]);
      for (; Note != Test.Notes.end() && Note->Step == I; ++Note) {
        if (!Note->Guard.empty())
          OS << " [" << quoteIfNeeded(Note->Guard) << ']';
        if (!Note->Action.empty())
          OS << " / " << quoteIfNeeded(Note->Action);
      }
    }
    OS << '\n';
  }
  OS << "}\n";
}

std::string Suite::verify() const {
  if (ById.size() != Tests.size())
    return "two tests have the same id";
  for (const TestCase &Test : Tests)
    for (LabelId Event : Test.Events)
      if (Event == Tau || Event >= Events.size())
        return fmt::format("test '{}' has a step that is no event", Test.Id);
  return "";
}

Record Suite::summarize() const {
  size_t Steps = 0;
  for (const TestCase &Test : Tests)
    Steps += Test.Events.size();
  return {{"tests", Tests.size()}, {"steps", Steps}};
}

void Suite::draw(Picture &Out) const {
  for (const TestCase &Test : Tests)
    Out.Runs.push_back({Test.Id, eventsOf(Test)});
}

Suite &wright::replaceSuite(Module &M, std::unique_ptr<Suite> New) {
  if (const Unit *Old = M.findRoot(Suite::Kind, New->name()))
    M.remove(*Old);
  return M.add(std::move(New));
}
