// Runs a pipeline over a module. It knows no particular pass.

#ifndef WRIGHT_PASS_PASSMANAGER_H
#define WRIGHT_PASS_PASSMANAGER_H

#include "wright/Pass/Pipeline.h"

#include <map>

namespace wright {

/// Lets timing and printing hook in from outside.
class PassObserver {
public:
  virtual ~PassObserver() = default;
  /// Brackets each pass, and each lowering; a lowering may nest in a pass.
  virtual void begin(StringRef /*Activity*/) {}
  virtual void end() {}
  /// \p Touched are the units that the pass ran on.
  virtual void afterPass(StringRef /*Pass*/, ArrayRef<Unit *> /*Touched*/) {}
  virtual void count(StringRef /*Pass*/, StringRef /*Name*/,
                     uint64_t /*Amount*/) {}
};

class PassManager {
public:
  PassManager(const Registry &Known, Session &S, Module &Current)
      : Known(Known), S(S), Current(Current) {}

  /// The old version, for the passes that compare.
  Module *Baseline = nullptr;
  bool WillCompare = false;
  /// Globs or names of the units to run on; all if empty.
  std::vector<std::string> UnitFilter;
  PassObserver *Observer = &Nobody;
  /// Whether passes that judge run on incomplete units too.
  bool AllowIncomplete = false;

  /// Returns whether the pipeline ran to its end.
  bool run(Pipeline &Steps, Report &Results);

  /// Runs \p Work, which is held to complete units if it \p Judges. Returns the
  /// incomplete units that it asked for.
  std::vector<const Unit *> gate(bool Judges, function_ref<void()> Work);
  /// Reports each incomplete unit that was asked for. It comes last, so that
  /// its errors stop nothing that concerns other units.
  void reportIncomplete();

private:
  friend class PassContext;

  bool runStep(PipelineStep &Step, Module &M, Report &Results, bool IsLast);
  bool runPass(PipelineStep &Step, Module &M, Report &Results, bool IsLast);
  void markIncomplete(ArrayRef<const Unit *> Units, Report &Results) const;
  bool verify(const Unit &U, StringRef After);
  bool admits(const Unit &U) const;
  /// The unit of \p U's lineage to lower from, if it can reach \p Accepted.
  Unit *startingPoint(const Module &M, const Unit &U,
                      ArrayRef<StringRef> Accepted) const;

  const Registry &Known;
  Session &S;
  Module &Current;
  PassObserver Nobody;
  /// The incomplete roots that the work in gate() asked for; null if it does
  /// not judge.
  std::vector<const Unit *> *Gated = nullptr;
  /// All such roots so far, each with the first pass or format that asked.
  std::vector<std::pair<const Unit *, std::string>> Incomplete;
  std::map<const Unit *, llvm::StringMap<std::shared_ptr<void>>> Analyses;
};

} // namespace wright

#endif
