// A suite as text that the player in each generated file reads.
//
// A line is a key, and then fields, each after a tab. In both, "%t", "%n",
// "%z" and "%p" stand for a tab, a line feed, a NUL and a percent sign. The
// steps of a test:
//
//   arrange EVENT, given GUARD, send EVENT, then ACTION     run their code
//   expect EVENT                  waits for an observation
//   state <name>...               the machine is in one of these
//   fail <why>, skip <why>        ends the test at once
//
// A machine's script has these too. A value is JSON, except that a string has
// no escapes. The fields of a step with code are names and their values.
//
//   at <step> <what> <line>       says where the steps that follow come from
//   early NAME, set NAME          give a value, before and after the setup
//   wait DURATION                 advances the clock
//   try EVENT, refuse EVENT       send what must be ignored, or rejected
//   outputs <name>...             just these were observed since the last time
//   states <name>...              the machine is in all of these
//   check NAME <value>            the variable has this value
//
// The model, as deterministic parts whose nodes are numbered apart:
//
//   start <node>...               where each part starts; if there are none,
//                                 only `outputs` holds the observations
//   event EVENT <part>...         the parts that must allow it
//   arc NODE EVENT <node>
//   offer NODE <event>...         observations that it may settle on; if there
//                                 is no such line, it may settle on none
//   observations <event>...
//   name NAME <event>             without a field, it is passed over
//   ignore <glob>...              other names that are passed over
//   line EVENT <place>            where the model has it
//   code STEP <number>

#ifndef WRIGHT_LIB_EMIT_TESTCODE_PLAN_H
#define WRIGHT_LIB_EMIT_TESTCODE_PLAN_H

#include "Engine/Oracle.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Mapping.h"
#include "wright/IR/Suite.h"
#include "wright/Pass/Pass.h"

namespace wright {

using Lines = std::vector<std::string>;

std::string makeLine(StringRef Key, ArrayRef<std::string> Fields = {});

/// Appends the lines that describe the model. \p Allowed may be null.
void writeModel(const Oracle *Allowed, const Alphabet &Names,
                const Mapping &Map, Lines &Out);

/// Appends a `line` for each event of \p Net that is not \p Hidden.
void writePlaces(const Network &Net, const llvm::BitVector &Hidden,
                 const SourceManager &Sources, Lines &Out);
/// "file:line" without the folder, or "" for nowhere.
std::string spellPlace(Loc Where, const SourceManager &Sources);

/// A piece of the mapping's code, and the values that it gets by name.
struct Snippet {
  /// Any is for lists, objects and mixed values, and All for all the values.
  enum Type : uint8_t { Boolean, Int, Long, Text, Any, All };

  std::string Code;
  std::vector<std::pair<std::string, Type>> Locals = {};
  bool IsExpression = false;

  auto operator<=>(const Snippet &) const = default;
};

struct TestPlan {
  struct Test {
    std::string Function;
    Lines Steps;
    /// What it is for, on one line. May be empty.
    std::string Name = {};
  };

  std::string ClassName;
  Harness Around;
  Lines Model;
  /// What `code` lines refer to.
  std::vector<Snippet> Code;
  std::vector<Test> Tests;
};

/// Nothing after an error or a limit.
std::optional<TestPlan> makePlan(const Suite &Tests, Framework F,
                                 PassContext &Ctx);

} // namespace wright

#endif
