// Turns the script of a machine's test into a player's steps.

#ifndef WRIGHT_LIB_EMIT_TESTCODE_SCRIPTWRITER_H
#define WRIGHT_LIB_EMIT_TESTCODE_SCRIPTWRITER_H

#include "Engine/Scripts.h"
#include "MachineNames.h"
#include "StepWriter.h"

namespace wright {

class ScriptWriter {
public:
  /// \p Model may be null. With \p HasOracle, the player holds what it observes
  /// to the model's events, and not to the script's outputs.
  ScriptWriter(const Suite &Tests, const Lts *Model, bool HasOracle,
               StepWriter &Out, Session &S);

  void write(const TestCase &Case);
  /// The code that sends an event, with the data that it names.
  const Snippet &senderOf(const Meaning &Is);
  const MachineNames &names() const { return Names; }

private:
  void findEarlyVariables(const Lts &Model);
  std::vector<ScriptStep> replay(const TestCase &Case);
  Snippet
  snippetFor(StringRef Code,
             ArrayRef<std::pair<StringRef, Snippet::Type>> Offered) const;
  bool canSet(StringRef Name) const;
  bool set(StringRef Verb, StringRef Name, Datum Value);
  bool isEarly(StringRef Name) const;
  void meetGuards(ArrayRef<Datum::Member> Lacking, bool IsRequired);
  void startUp(const ScriptStep &Next);
  void stimulate(const ScriptStep &Next, bool IsBeforeEvents);
  void send(const ScriptStep &Next, const Meaning &Is);
  void checkActions(const ScriptStep &Next, bool EndsNotes);
  void checkRest(const ScriptStep &Next);
  void locate(const ScriptStep &Next, StringRef Step, StringRef What);

  const Suite &Tests;
  StepWriter &Out;
  const Mapping &Map;
  const Harness &Around;
  Session &S;
  MachineNames Names;
  bool HasOracle;
  /// Holds a saved script to the model.
  std::optional<ScriptPlayer> Replayer;
  /// The variables whose first values decide how the machine starts.
  llvm::StringSet<> Early;
  llvm::StringSet<> Warned;
  std::map<const Meaning *, Snippet> Senders;

  const TestCase *Test = nullptr;
  /// The number of the latest event, whose notes are also those of the start-up
  /// and of the waits that follow it.
  uint32_t Number = 0;
  /// The outputs that are yet to be observed, and those that code has checked.
  std::vector<std::string> Due;
  llvm::StringSet<> Checked;
};

} // namespace wright

#endif
