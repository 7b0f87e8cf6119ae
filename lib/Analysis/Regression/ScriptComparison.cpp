// Plays each script on both versions.

#include "Analysis/Regression/ScriptComparison.h"

#include "Engine/TestRuns.h"
#include "wright/Support/Text.h"

using namespace wright;

std::string ScriptComparison::placeOf(const TestCase &Test, size_t Step) const {
  const ScriptStep &Own = Test.Script[Step];
  auto Sent =
      llvm::count_if(ArrayRef(Test.Script).take_front(Step),
                     [](const ScriptStep &S) { return S.Event != Tau; });
  if (Own.Event != Tau)
    return fmt::format("at step {} ({})", Sent, In.Events[Own.Event]);
  return (Sent ? fmt::format("after step {}", Sent - 1) : "at the start") +
         (Own.Wait ? " (wait " + spellDuration(Own.Wait) + ")" : "");
}

/// An object of variables, or a list of names.
static std::string spellFound(Datum Found) {
  if (Found.kind() != Datum::List)
    return Found == Datum() ? "none" : spellMembers(Found);
  return listedInQuotes(
      llvm::map_to_vector(Found.items(),
                          [](Datum D) { return D.text().str(); }),
      "and");
}

static std::string describeChange(const ScriptStep &Old,
                                  const ScriptStep &New) {
  for (auto [What, Part] : {std::pair("states", &ScriptStep::States),
                            {"variables", &ScriptStep::Variables},
                            {"outputs", &ScriptStep::Outputs}})
    if (Old.*Part != New.*Part)
      return fmt::format("the {} are {}, and were {}", What,
                         spellFound(New.*Part), spellFound(Old.*Part));
  return "";
}

/// For each step of a script, the guards that decided it and the actions it
/// ran.
static std::vector<std::string> textsOf(const MachineSpace &Space,
                                        ArrayRef<Step> Steps) {
  std::vector<std::string> Texts(1);
  StateId At = Space.initial();
  for (const Step &Taken : Steps) {
    if (Space.hasData() ? Space.isAtRest(At) : Taken.Label != Tau)
      Texts.emplace_back();
    for (StringRef Text : {Space.guardOf(Taken), Space.actionOf(Taken)})
      if (!Text.empty())
        Texts.back() += withoutSpareBlanks(Text) + "\n";
    At = Taken.Target;
  }
  return Texts;
}

ModelSelection::Entry ScriptComparison::classify(const TestCase &Test,
                                                 bool StartsAlike) {
  ScriptPlayer::Played Before = Was.play(Test.Script, In.Events),
                       After = Is.play(Test.Script, In.Events);
  ModelSelection::Entry Judged{Test, TestStatus::Retest, ""};
  if (After.CutShort != NoIndex) {
    Judged.Reason =
        fmt::format("{}, the new version goes on past the limit of {} steps",
                    placeOf(Test, After.CutShort), ScriptPlayer::MostSteps);
    return Judged;
  }
  for (auto [I, Old] : llvm::enumerate(Test.Script)) {
    if (I < After.Script.size() &&
        (!After.Script[I].IsIgnored || Old.IsIgnored))
      continue;
    Judged.Status = TestStatus::Obsolete;
    Judged.Reason =
        placeOf(Test, I) + (I < After.Script.size()
                                ? ", the new version does not handle the event"
                                : ", the new version cannot go on");
    return Judged;
  }
  std::vector<std::string> Old = textsOf(Was.space(), Before.Steps),
                           New = textsOf(Is.space(), After.Steps);
  Old.resize(Test.Script.size());
  New.resize(Test.Script.size());
  size_t Changed = std::ranges::mismatch(Old, New).in1 - Old.begin();
  if (size_t I = After.Difference; I != NoIndex && I <= Changed)
    Judged.Reason = placeOf(Test, I) + ", " +
                    describeChange(Test.Script[I], After.Script[I]);
  else if (!StartsAlike)
    Judged.Reason =
        "at the start, the machine's data or start-up actions changed";
  else if (Changed < Old.size())
    Judged.Reason = placeOf(Test, Changed) + ", the guards or actions changed";
  else if (After.IsOpen && !Before.IsOpen)
    Judged.Reason = "the new version can also go another way";
  else
    return {Test, TestStatus::Unaffected, ""};
  // What the test gave stays, with whatever more the new version reads.
  for (auto [Own, Found] : llvm::zip(Judged.Test.Script, After.Script)) {
    for (auto Part : {&ScriptStep::Data, &ScriptStep::Given})
      for (auto [Key, Content] : (Own.*Part).members())
        Found.*Part = (Found.*Part).with(Key, Content);
    Own = Found;
  }
  Judged.Test.Notes = testOf(Is.space(), After.Steps, In).Notes;
  return Judged;
}

void ScriptComparison::refresh(ModelSelection::Entry &Judged,
                               bool ChecksStates) {
  if (Judged.Test.Script.empty())
    return;
  ScriptPlayer::Played After = Is.play(Judged.Test.Script, In.Events);
  if (size_t I = After.Difference; I < After.Script.size() && ChecksStates &&
                                   Judged.Status == TestStatus::Unaffected) {
    Judged.Status = TestStatus::Retest;
    Judged.Reason = placeOf(Judged.Test, I) + ", " +
                    describeChange(Judged.Test.Script[I], After.Script[I]);
  }
  Judged.Test.Script =
      After.IsEndless ? std::vector<ScriptStep>() : std::move(After.Script);
}
