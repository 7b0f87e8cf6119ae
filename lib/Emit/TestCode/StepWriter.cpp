#include "StepWriter.h"

using namespace wright;

ArrayRef<StepNote> wright::notesOf(const TestCase &Test, uint32_t Step) {
  auto [Begin, End] = std::equal_range(
      Test.Notes.begin(), Test.Notes.end(), StepNote{Step, "", ""},
      [](const StepNote &A, const StepNote &B) { return A.Step < B.Step; });
  return ArrayRef(Test.Notes).slice(Begin - Test.Notes.begin(), End - Begin);
}

Lines StepWriter::take() {
  if (!Problem.empty())
    Steps = {makeLine("fail", std::exchange(Problem, ""))};
  return std::exchange(Steps, {});
}

void StepWriter::object(size_t Step, StringRef Why, Loc Entry) {
  if (!Problem.empty())
    return;
  Problem = fmt::format("step {}: {}", Step, Why);
  ProblemAt = Entry ? Entry : Map.loc();
}

Loc StepWriter::placeOf(const Meaning &Is) const {
  for (const MeaningTable *Table : {&Map.Events, &Map.Guards, &Map.Actions})
    for (const MeaningTable::Entry &E : Table->entries())
      if (&E.Is == &Is)
        return E.Where;
  return {};
}

void StepWriter::addCode(StringRef Verb, StringRef Name, const Snippet &Code,
                         ArrayRef<std::string> Fields) {
  std::string Key = fmt::format("{} {}", Verb, Name);
  add(Key, Fields);
  if (Code.Code.empty() || !Coded.insert(Key).second)
    return;
  auto [Known, IsNew] = Numbers.try_emplace(Code, Out.Code.size());
  if (IsNew)
    Out.Code.push_back(Code);
  Out.Model.push_back(makeLine("code " + Key, std::to_string(Known->second)));
}

void StepWriter::addArrangements(ArrayRef<StringRef> Events) {
  for (StringRef Event : Events)
    if (const std::string &Text = Map.Events[Event].Arrange[F]; !Text.empty())
      addCode("arrange", Event, {Text});
}

/// Whether the mapping says what \p Name is in this framework.
bool StepWriter::isMapped(const Meaning &Is, size_t Step, StringRef What,
                          StringRef Name) {
  if (!Problem.empty())
    return false;
  if (Is.Kind == Meaning::Unmapped)
    object(Step,
           fmt::format("the {} '{}' is not mapped; give it a meaning "
                       "under '{}s' in the file of -mapping",
                       What, Name, What),
           placeOf(Is));
  else if (Is.Kind == Meaning::Run && Is.Code[F].empty())
    object(Step,
           fmt::format("the {} '{}' is not mapped to any code for {}", What,
                       Name, frameworkName()),
           placeOf(Is));
  return Problem.empty();
}

void StepWriter::addNote(size_t Step, bool IsGuard, StringRef Text) {
  const Meaning &Is = (IsGuard ? Map.Guards : Map.Actions)[Text];
  if (isMapped(Is, Step, IsGuard ? "guard" : "action", Text) &&
      Is.Kind == Meaning::Run)
    addCode(IsGuard ? "given" : "then", Text, {Is.Code[F]});
}

const Meaning *StepWriter::meaningOf(size_t Step, StringRef Event) {
  const Meaning &Is = Map.Events[Event];
  if (Event == "TICK" &&
      (Is.Kind == Meaning::Unmapped || Is.Kind == Meaning::Ignore))
    return nullptr;
  if (Names.resolve(Event) == Alphabet::Skipped ||
      !isMapped(Is, Step, "event", Event))
    return nullptr;
  if (Is.Kind == Meaning::Expect && Out.Around.Observe.empty())
    object(Step, fmt::format("'{}' is expected, but the mapping has no "
                             "'observe' under '{}'",
                             Event, frameworkName()));
  return &Is;
}
