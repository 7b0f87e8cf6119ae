// Makes the script of a machine's run, and plays a script on a machine.

#ifndef WRIGHT_LIB_ENGINE_SCRIPTS_H
#define WRIGHT_LIB_ENGINE_SCRIPTS_H

#include "Engine/Ways.h"
#include "wright/IR/StateMachine.h"
#include "wright/IR/Suite.h"

namespace wright {

/// Whether \p Taken, out of \p From, is the first step of an entry of a script.
bool startsEntry(const MachineSpace &Space, StateId From, const Step &Taken);

/// What a test does and finds along \p Steps, a run of \p Space from its
/// initial state to one of rest. Its events become labels of \p In. It may also
/// start at rest, in \p From.
std::vector<ScriptStep> scriptOf(const StateMachine &Machine,
                                 const MachineSpace &Space,
                                 ArrayRef<Step> Steps, Suite &In,
                                 StateId From = NoIndex);

/// Adds the fewest automatic steps that bring a run to rest. Returns false if
/// none do.
bool runToRest(MachineSpace &Space, std::vector<Step> &Steps);

/// Plays scripts in virtual time. An event that no state handles is ignored.
class ScriptPlayer {
public:
  struct Played {
    /// One run, as like the script as any, and what it finds.
    std::vector<Step> Steps;
    std::vector<ScriptStep> Script;
    /// The further steps of other runs that a test cannot tell from it.
    std::vector<Step> Others;
    /// The first step at which no run finds what the script says, or NoIndex.
    size_t Difference = NoIndex;
    /// Whether some run finds something else, or the script leaves a value
    /// open. With a Judge, not all runs may have been tried.
    bool IsOpen = false;
    /// Whether the machine did not come to rest. Script is short then.
    bool IsEndless = false;
    /// The first step after which more than MostSteps followed, or NoIndex.
    /// Runs may be missing from there on.
    size_t CutShort = NoIndex;
  };
  /// The most automatic steps that are followed after one step of a script.
  static constexpr size_t MostSteps = 100'000;
  /// Whether a test that expects the first is content with the second.
  using Judge = function_ref<bool(const ScriptStep &, const ScriptStep &)>;

  /// \p Machine must outlive it.
  explicit ScriptPlayer(const StateMachine &Machine, bool Probes = false);

  /// \p Events names those of \p Script. By default all that it finds counts.
  /// With \p Stops, it ends at the first difference. It may also start at rest,
  /// in \p From.
  Played play(ArrayRef<ScriptStep> Script, const LabelTable &Events,
              Judge Accepts = nullptr, bool Stops = false,
              StateId From = NoIndex);
  /// The states of rest that one step leads to from \p From, each with the way
  /// there and what a test then finds.
  struct Outcome {
    StateId From, To;
    std::vector<Step> Steps;
    ScriptStep Found;
  };
  std::vector<Outcome> step(ArrayRef<StateId> From, const ScriptStep &Next,
                            const LabelTable &Events);
  MachineSpace &space() const { return *Space; }

private:
  /// Follows at most \p MostStates after each step. Nothing if the others might
  /// change the answer.
  std::optional<Played> playWithin(size_t MostStates,
                                   ArrayRef<ScriptStep> Script,
                                   const LabelTable &Events, Judge Accepts,
                                   bool Stops, StateId From);

  const StateMachine &Machine;
  std::unique_ptr<MachineSpace> Space;
  Ways Walk;
  /// Whether the last step() reached MostSteps.
  bool IsCutShort = false;
};

} // namespace wright

#endif
