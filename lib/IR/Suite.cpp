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
                                {"outputs", Next.Outputs}})
      if (Content != Datum())
        Own.push_back({Key, Content.toValue()});
    Steps.emplace_back(std::move(Own));
  }
  if (!Steps.empty())
    Cells.push_back({"script", std::move(Steps)});
}

/// A line for each wait, and each value that a note does not already say.
static Value::List describeStimuli(const TestCase &Test) {
  Value::List Lines;
  size_t Sent = 0;
  for (const ScriptStep &Next : Test.Script) {
    Sent += Next.Event != Tau;
    if (!Next.Wait && Next.Data == Datum() &&
        llvm::all_of(Next.Given.members(), [&](const Datum::Member &M) {
          return M.second.kind() == Datum::Boolean && !Test.Notes.empty();
        }))
      continue;
    std::string Text = Next.Event != Tau ? fmt::format("step {}", Sent - 1)
                       : Sent ? fmt::format("after step {},", Sent - 1)
                              : "at the start,";
    if (Next.Wait)
      Text += " waits " + spellDuration(Next.Wait);
    if (Next.Data != Datum())
      Text += " sends " + spellMembers(Next.Data);
    if (Next.Given != Datum())
      Text += " gives " + spellMembers(Next.Given);
    Lines.emplace_back(Record{{"_text", Text}});
  }
  return Lines;
}

void Suite::report(Report &Results) const {
  Table Rows = Results.table({"tests", Layout});
  size_t Steps = 0;
  for (const TestCase &Test : Tests) {
    std::vector<StringRef> Names = eventsOf(Test);
    Record Cells = describe(Test, Names);
    if (Value::List Lines = describeStimuli(Test); !Lines.empty())
      Cells.push_back({"_stimuli", std::move(Lines)});
    if (Results.keepsData())
      appendScript(Test, Cells);
    Rows.row(Cells);
    Steps += Test.Events.size();
  }
  Results.say(counted(Tests.size(), "test") + ", " + counted(Steps, "step"));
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
