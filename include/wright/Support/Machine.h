// What long computations need from the machine: threads and memory.

#ifndef WRIGHT_SUPPORT_MACHINE_H
#define WRIGHT_SUPPORT_MACHINE_H

#include "wright/Support/LLVM.h"

namespace wright {

/// Threads for many short parallel loops in a row. Between loops they spin
/// briefly before they sleep, since waking one can take longer than a loop.
class Team {
public:
  /// The caller counts as one.
  explicit Team(unsigned Size);
  ~Team();

  unsigned size() const { return Size; }
  /// Calls \p Body with each index below \p Count, and a worker below size().
  void forEach(size_t Count, function_ref<void(size_t, unsigned)> Body);

private:
  struct State;
  unsigned Size;
  std::unique_ptr<State> Shared;
};

/// An array of zeros that goes back to the system, not the heap, when it is
/// large. Tables that keep growing would otherwise leave the heap full of
/// holes.
class ZeroedWords {
public:
  ZeroedWords() = default;
  explicit ZeroedWords(size_t Count);
  ZeroedWords(ZeroedWords &&Other) noexcept { *this = std::move(Other); }
  ZeroedWords &operator=(ZeroedWords &&Other) noexcept {
    std::swap(Words, Other.Words);
    std::swap(Bytes, Other.Bytes);
    return *this;
  }
  ~ZeroedWords();

  uint64_t *data() const { return Words; }

private:
  uint64_t *Words = nullptr;
  size_t Bytes = 0;
};

/// The bytes that a search may fill: most of what the machine, the container
/// and the process's limits allow.
uint64_t memoryLimit();

/// Ends the process with exit 3 and a message, leaving output files as they
/// were.
[[noreturn]] void exitOutOfMemory();

} // namespace wright

#endif
