// A suite as text that the player in each generated file reads.
//
// A line is a key, and then fields, each after a tab. In both, "%t", "%n" and
// "%p" stand for a tab, a line feed and a percent sign. The steps of a test:
//
//   arrange EVENT, given GUARD, send EVENT, then ACTION     run their code
//   expect EVENT                  waits for an observation
//   state <name>...               the machine is in one of these
//   fail <why>, skip <why>        ends the test at once
//
// The model, as deterministic parts whose nodes are numbered apart:
//
//   start <node>...               where each part starts
//   event EVENT <part>...         the parts that must allow it
//   arc NODE EVENT <node>
//   offer NODE <event>...         observations that it may settle on; if there
//                                 is no such line, it may settle on none
//   observations <event>...
//   name NAME <event>             without a field, it is passed over
//   ignore <glob>...              other names that are passed over
//   code STEP <number>

#ifndef WRIGHT_LIB_EMIT_TESTCODE_SCRIPT_H
#define WRIGHT_LIB_EMIT_TESTCODE_SCRIPT_H

#include "Engine/Oracle.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Mapping.h"
#include "wright/IR/Suite.h"
#include "wright/Pass/Pass.h"

namespace wright {

using Lines = std::vector<std::string>;

std::string makeLine(StringRef Key, ArrayRef<std::string> Fields = {});

/// Appends the lines that describe the model.
void writeModel(const Oracle &Allowed, const Alphabet &Names,
                const Mapping &Map, Lines &Out);

struct TestPlan {
  struct Test {
    std::string Function;
    Lines Steps;
  };

  std::string ClassName;
  Harness Around;
  Lines Model;
  /// What `code` lines refer to.
  std::vector<std::string> Code;
  std::vector<Test> Tests;
};

/// Nothing after an error or a limit.
std::optional<TestPlan> makePlan(const Suite &Tests, Framework F,
                                 PassContext &Ctx);

} // namespace wright

#endif
