// Follows a test through two versions at once.

#ifndef WRIGHT_LIB_ENGINE_INSTEP_H
#define WRIGHT_LIB_ENGINE_INSTEP_H

#include "Engine/Version.h"

namespace wright {

class InStep {
public:
  struct Outcome {
    enum Form : uint8_t {
      /// It is a run of both, and nothing differs on the way.
      Same,
      /// After Steps events, the versions differ, or may.
      Differs,
      /// Neither can do the event after Steps events.
      Stuck
    };

    Form Kind;
    size_t Steps = 0;
    std::string Reason = {};
    /// If it is the same, and runs were asked for: each way to make it, as
    /// moves.
    std::vector<std::vector<uint32_t>> Runs = {};
  };

  /// With one version twice, it only replays.
  InStep(Version &Old, Version &New, Vocabulary &Words);

  /// \p Events are numbers in the Vocabulary.
  Outcome follow(ArrayRef<uint32_t> Events, bool KeepRuns = false);

private:
  /// One choice of moves for the events so far, made alike in both versions.
  struct Thread {
    Version::Position At[2];
    /// How many more automatic moves it may take at once, before the next
    /// event.
    unsigned Hasty = 0;
    /// As for Version::findAutomatic().
    SmallVector<uint32_t, 2> Due[2] = {};
    /// The names of the parts whose own offers differ, in order.
    SmallVector<uint32_t, 2> Unlike = {};
    std::vector<uint32_t> Run = {};
    /// A hash of the moves of Run that have an event.
    size_t Choices = 0;
  };

  /// With one version twice, a thread has only the new one's position.
  bool isReplay() const { return Versions[0] == Versions[1]; }
  void compareAlone(Thread &T, uint32_t Name);
  std::string compareTogether(const Thread &T);
  std::string compareRegion(const Thread &T, ArrayRef<uint32_t> Names,
                            bool IsWhole);
  std::string advance(Thread &T, uint32_t Event, bool KeepRuns,
                      std::vector<Thread> &Into);
  void take(Thread &T, uint32_t OldMove, uint32_t NewMove, bool KeepRuns);

  Version *Versions[2];
  Vocabulary &Words;
  Thread Start;
  /// What compareRegion() found, by the region's names and nodes.
  llvm::StringMap<std::string> Compared;
  std::vector<Thread> Threads, Next;
};

} // namespace wright

#endif
