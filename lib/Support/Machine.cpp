#include "wright/Support/Machine.h"

#include "wright/Support/Budget.h"
#include "wright/Support/Text.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <sys/mman.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace wright;

struct Team::State {
  std::vector<std::thread> Threads;
  function_ref<void(size_t, unsigned)> Body;
  /// The number of the loop, and in the low half the indices still unclaimed.
  std::atomic<uint64_t> Tickets = 0;
  std::atomic<uint32_t> Unfinished = 0;
  std::atomic<bool> Closing = false;

  template <typename T> static void await(const std::atomic<T> &Word, T Old) {
    constexpr double SpinSeconds = 200e-6;
    for (double End = secondsNow() + SpinSeconds; secondsNow() < End;)
      if (Word.load() != Old)
        return;
    Word.wait(Old);
  }

  /// Returns the ticket that showed no work left. A thread that is slow to wake
  /// claims nothing, so nobody waits for it.
  uint64_t work(unsigned Worker) {
    uint64_t Ticket = Tickets.load();
    while (uint32_t(Ticket)) {
      if (!Tickets.compare_exchange_weak(Ticket, Ticket - 1))
        continue;
      Body(uint32_t(Ticket) - 1, Worker);
      if (--Unfinished == 0)
        Unfinished.notify_one();
      Ticket = Tickets.load();
    }
    return Ticket;
  }

  void announce(size_t Count) {
    Tickets = ((Tickets >> 32) + 1) << 32 | Count;
    Tickets.notify_all();
  }
};

Team::Team(unsigned Size) : Size(Size), Shared(std::make_unique<State>()) {
  for (unsigned Worker = 1; Worker < Size; ++Worker) {
    Shared->Threads.emplace_back([S = Shared.get(), Worker] {
      for (uint64_t Seen = S->work(Worker); !S->Closing; Seen = S->work(Worker))
        State::await(S->Tickets, Seen);
    });
  }
}

Team::~Team() {
  Shared->Closing = true;
  Shared->announce(0);
  for (std::thread &T : Shared->Threads)
    T.join();
}

void Team::forEach(size_t Count, function_ref<void(size_t, unsigned)> Body) {
  Shared->Body = Body;
  Shared->Unfinished = Count;
  Shared->announce(Count);
  Shared->work(0);
  while (uint32_t Left = Shared->Unfinished)
    State::await(Shared->Unfinished, Left);
}

static constexpr size_t MinMappedBytes = 8 << 10;

ZeroedWords::ZeroedWords(size_t Count) : Bytes(Count * sizeof(uint64_t)) {
  if (Bytes < MinMappedBytes) {
    Words = new uint64_t[Count]();
    return;
  }
  void *Mapped = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (Mapped == MAP_FAILED)
    exitOutOfMemory();
  Words = static_cast<uint64_t *>(Mapped);
}

ZeroedWords::~ZeroedWords() {
  if (Bytes < MinMappedBytes)
    delete[] Words;
  else
    munmap(Words, Bytes);
}

uint64_t wright::memoryLimit() {
  static const uint64_t Limit = [] {
    uint64_t Bytes = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    for (auto Resource : {RLIMIT_AS, RLIMIT_DATA})
      if (rlimit Cap; getrlimit(Resource, &Cap) == 0)
        Bytes = std::min<uint64_t>(Bytes, Cap.rlim_cur);
    uint64_t Container = 0;
    if (auto File =
            llvm::MemoryBuffer::getFileAsStream("/sys/fs/cgroup/memory.max");
        File && !(*File)->getBuffer().trim().getAsInteger(10, Container))
      Bytes = std::min(Bytes, Container);
    return Bytes / 4 * 3;
  }();
  return Limit;
}

void wright::exitOutOfMemory() {
  constexpr StringLiteral Message =
      "wrightc: limit: out of memory; this needs a larger machine, or a higher "
      "memory limit\n";
  std::ignore = write(STDERR_FILENO, Message.data(), Message.size());
  llvm::sys::RunInterruptHandlers();
  _exit(3);
}
