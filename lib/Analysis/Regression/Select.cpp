// `select`: the tests to run again after the model, its mapping or the code
// changed.

#include "Selection.h"

#include "wright/IR/Coverage.h"
#include "wright/IR/Mapping.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

void SelectedTest::retest(StringRef Why) {
  if (Status == TestStatus::Unaffected) {
    Status = TestStatus::Retest;
    Reason = Why.str();
  } else if (Status == TestStatus::Retest && !StringRef(Reason).contains(Why)) {
    Reason += "; also, " + Why.str();
  }
}

namespace {
/// Tells which tests run other code because the mapping changed.
class MappingChange {
public:
  /// Without an old mapping, the current one is taken to be unchanged.
  explicit MappingChange(PassContext &Ctx)
      : Old(mappingOf(Ctx.baseline().value_or(Ctx).module())),
        New(mappingOf(Ctx.module())) {}

  /// Empty if \p Test, whose labels are those of \p In, is not affected.
  std::string affects(const Suite &In, const TestCase &Test) {
    if (!Old.loc())
      return "";
    if (Old.Harnesses != New.Harnesses)
      return "the mapping's code around every test changed";
    if (!Test.Script.empty() &&
        (Old.Variables != New.Variables || Old.Unhandled != New.Unhandled))
      return "the mapping of the variables, or of events that are not handled, "
             "changed";
    for (Framework F : {Framework::GTest, Framework::JUnit, Framework::Pytest})
      if (Old.existingTests(F, Test.Id) != New.existingTests(F, Test.Id))
        return "the mapping names other tests for it";
    for (StringRef Event : In.eventsOf(Test)) {
      auto [Entry, IsNew] = Differs.try_emplace(Event);
      if (IsNew)
        Entry->second = mapsDifferently(Old, New, Event);
      if (Entry->second)
        return fmt::format("the mapping of {} changed", Event);
    }
    for (const StepNote &Note : Test.Notes) {
      for (StringRef Guard : splitGuards(Note.Guard))
        if (Old.Guards[Guard] != New.Guards[Guard])
          return fmt::format("the mapping of guard [{}] changed", Guard);
      for (StringRef Action : splitActions(Note.Action))
        if (Old.Actions[Action] != New.Actions[Action])
          return fmt::format("the mapping of action {} changed", Action);
    }
    return "";
  }

private:
  const Mapping &Old, &New;
  llvm::StringMap<bool> Differs;
};

class Selector {
public:
  explicit Selector(PassContext &Ctx) : Ctx(Ctx), Remapped(Ctx) {}

  bool compareModels(PassContext &Baseline);
  /// Lists the suites' tests where there is no model to compare.
  void listSuites();
  void report() const;

  std::vector<SelectedTest> Tests;

private:
  void add(const Suite &In, TestCase Test, TestStatus Status,
           std::string Reason);
  bool compare(Lts *Old, Lts *New, const Suite *Given);

  PassContext &Ctx;
  MappingChange Remapped;
};
} // namespace

void Selector::add(const Suite &In, TestCase Test, TestStatus Status,
                   std::string Reason) {
  std::string Why = Remapped.affects(In, Test);
  Tests.push_back({std::move(Test.Id), Status, std::move(Reason), &In,
                   std::move(Test.Events)});
  Tests.back().Script = std::move(Test.Script);
  if (!Why.empty())
    Tests.back().retest(Why);
}

void Selector::listSuites() {
  for (const Suite *Given : Ctx.module().all<Suite>())
    for (const TestCase &Test : Given->tests())
      add(*Given, Test, TestStatus::Unaffected, "");
}

static std::unique_ptr<Suite> renamed(const Suite &Tests, const Suite &After) {
  auto Copy = std::make_unique<Suite>(After.name().str(), After.loc());
  Copy->Events = Tests.Events;
  Copy->DerivedBy = Tests.DerivedBy;
  Copy->Criteria = Tests.Criteria;
  Copy->Extra = Tests.Extra;
  Copy->IsSaved = Tests.IsSaved;
  for (const TestCase &Test : Tests.tests())
    Copy->add(Test);
  return Copy;
}

/// One of the two versions may be null.
bool Selector::compare(Lts *Old, Lts *New, const Suite *Given) {
  std::optional<ModelSelection> Found =
      selectByModel(Old ? *Old : *New, New ? *New : *Old, Given, Ctx);
  if (!Found)
    return false;
  // A saved suite keeps its name, since those of its generated tests hold it.
  if (llvm::is_contained(Ctx.module().all<Suite>(), Given))
    Found->Updated = renamed(*Found->Updated, *Given);
  const Suite &Updated = replaceSuite(Ctx.module(), std::move(Found->Updated));
  for (auto &[Test, Status, Reason] : Found->Tests) {
    if (!New)
      add(Updated, std::move(Test), TestStatus::Obsolete, "its model is gone");
    else if (!Old && Status != TestStatus::Obsolete)
      add(Updated, std::move(Test), TestStatus::New, "its model is new");
    else
      add(Updated, std::move(Test), Status, std::move(Reason));
  }
  if (!New)
    Ctx.module().remove(Updated);
  return true;
}

bool Selector::compareModels(PassContext &Baseline) {
  auto Pairs = Ctx.pairWithBaseline(StringRef(Lts::Kind));
  // A suite that was derived from the new model, as by `cover,select`, is not
  // the one that ran.
  std::vector<Suite *> Suites = Ctx.module().all<Suite>();
  llvm::erase_if(Suites, [](const Suite *S) { return !S->IsSaved; });
  if (Suites.empty())
    Suites = Baseline.module().all<Suite>();
  bool AreSole = Pairs.size() == 1 && Suites.size() == 1;
  std::vector<const Suite *> Used;
  for (auto [Old, New] : Pairs) {
    const Suite *Given = nullptr;
    for (const Suite *S : Suites)
      if (AreSole || S->name() == (Old ? Old : New)->name())
        Given = S;
    Used.push_back(Given);
    if (!compare(static_cast<Lts *>(Old), static_cast<Lts *>(New), Given))
      return false;
  }
  if (!Pairs.empty() && !Suites.empty() &&
      llvm::none_of(Used, [](const Suite *S) { return S; })) {
    Ctx.diags().error(Suites.front()->loc(),
                      "no model is named '{}', as this suite is; choose its "
                      "model with -unit=NAME",
                      Suites.front()->name());
    return false;
  }
  return !Pairs.empty();
}

void Selector::report() const {
  static constexpr StringRef Statuses[] = {"unaffected", "retest", "obsolete",
                                           "new"};
  size_t Counts[std::size(Statuses)] = {};
  StringTable Suites;
  for (const SelectedTest &Test : Tests) {
    ++Counts[static_cast<size_t>(Test.Status)];
    if (Test.In)
      Suites.intern(Test.In->name());
  }
  auto [Unaffected, Retest, Obsolete, New] = Counts;
  Report &Out = Ctx.report();
  Out.say(fmt::format("run {} of {}: {} to retest, {} new, {} unaffected; {} "
                      "obsolete",
                      Retest + New, counted(Tests.size() - Obsolete, "test"),
                      Retest, New, Unaffected, Obsolete));
  Out.data("selected", Retest + New);

  Table Rows = Out.table({"tests", "{status} {id}{?reason|: {reason}}"});
  for (const SelectedTest &Test : Tests) {
    std::vector<StringRef> Events;
    for (LabelId Event : Test.Events)
      Events.push_back(Test.In->Events[Event]);
    Record Cells{{"id", Value::borrow(Test.Id)},
                 {"events", Value::borrow(Events)},
                 {"status", Statuses[static_cast<size_t>(Test.Status)]},
                 {"reason", Value::borrow(Test.Reason)}};
    if (Test.In)
      Cells.push_back({Suites.size() > 1 ? "unit" : "_unit", Test.In->name()});
    if (!Test.Script.empty() && Out.keepsData())
      Test.In->appendScript({.Id = {}, .Events = {}, .Script = Test.Script},
                            Cells);
    if (Test.IsBlurred)
      Cells.push_back({"_blurred", true});
    if (Test.IsGuessed)
      Cells.push_back({"_guessed", true});
    Rows.row(Cells);
  }
}

static void reportChanges(const Cfg &New, ArrayRef<CodeChange> Changes,
                          Report &Out) {
  // A picture numbers the nodes of all functions in one row.
  std::vector<uint32_t> First{0};
  for (const CfgSymbol &Symbol : New.Symbols)
    First.push_back(First.back() +
                    (Symbol.isFunction() ? Symbol.Nodes.size() : 0));
  Table Rows = Out.table({.Name = "codeChanges", .DataOnly = true});
  StringTable Said;
  for (const CodeChange &Change : Changes) {
    if (Said.find(Change.What) != NoIndex)
      continue;
    Said.intern(Change.What);
    SmallVector<uint32_t, 1> Nodes;
    if (Change.After)
      Nodes.push_back(First[Change.After - New.Symbols.data()] +
                      Change.NewNode);
    Rows.row({{"change", Change.What, {&New, Nodes}}, {"_tone", "changed"}});
  }
}

namespace {
struct SelectPass {
  static constexpr StringLiteral Name = "select";
  static constexpr StringLiteral Summary =
      "choose the tests to run after the model or the code changed";
  static constexpr PassRole Role = PassRole::Compare;

  void options(OptionSet &Options) {
    Options.add("list", List,
                "the code's tests, one a line; those with no history are "
                "selected",
                "FILE");
    Options.add("closed", Code.IsClosed,
                "trust coverage to show all that code outside the graph, or a "
                "child process, uses");
  }

  bool readList(Session &S) {
    std::optional<Source> File = S.Sources.load(List, Content::Text, S.Diags);
    for (StringRef Line : llvm::split(File ? File->Text : "", '\n'))
      if (!Line.trim().empty())
        Code.Listed.push_back(Line.trim().str());
    return File.has_value();
  }

  PassResult run(Module &M, PassContext &Ctx) {
    std::optional<PassContext> Baseline = Ctx.baseline();
    if (!Baseline) {
      Ctx.diags().error(
          {}, "'select' needs the old version; give it with -baseline=OLD");
      return PassResult::failed();
    }
    if (!List.empty() && !readList(Ctx.session()))
      return PassResult::failed();
    std::vector<Cfg *> Old = Baseline->module().all<Cfg>(), New = M.all<Cfg>();
    bool HasHistory = !M.all<Coverage>().empty() ||
                      !Baseline->module().all<Coverage>().empty();
    if (Old.size() != New.size() || (HasHistory && New.empty())) {
      Ctx.diags().error({}, "'select' needs the code's graph in both versions: "
                            "give NEW.cfg and -baseline=OLD.cfg");
      return PassResult::failed();
    }

    Selector S(Ctx);
    bool HasModel = !Ctx.candidates(StringRef(Lts::Kind)).empty();
    bool HadModel = !Baseline->candidates(StringRef(Lts::Kind)).empty();
    bool HasOther = !New.empty() || (mappingOf(Baseline->module()).loc() &&
                                     !M.all<Suite>().empty());
    if (HadModel || !HasOther) {
      if (!S.compareModels(*Baseline))
        return PassResult::failed();
    } else {
      if (HasModel)
        Ctx.diags().warning({}, "the baseline holds no model, so the model is "
                                "taken to be unchanged");
      S.listSuites();
    }
    std::optional<std::vector<CodeChange>> Changes(std::in_place);
    if (!New.empty())
      Changes = addCodeSelection(*Old[0], *New[0], Code, S.Tests, Ctx);
    if (!Changes)
      return PassResult::failed();
    S.report();
    if (!New.empty())
      reportChanges(*New[0], *Changes, Ctx.report());
    return PassResult::changed();
  }

  std::string List;
  CodeOptions Code;
};
} // namespace

void registerSelect(Registry &R) { R.addPass<SelectPass>(); }
