#include "Process.h"
#include "Stored.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace wright;
using namespace wright::retest;

void retest::announce(const llvm::Twine &Step) {
  llvm::outs().flush();
  llvm::errs() << "wright-retest: " << Step << '\n';
}

/// Starts \p Words with the given streams, or reports why not and returns 0.
static pid_t spawn(const Command &Words, int Out, int Errors, Project &P) {
  std::vector<char *> Arguments;
  for (const std::string &Word : Words)
    Arguments.push_back(const_cast<char *>(Word.c_str()));
  Arguments.push_back(nullptr);
  posix_spawn_file_actions_t Streams;
  posix_spawn_file_actions_init(&Streams);
  posix_spawn_file_actions_adddup2(&Streams, Out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Streams, Errors, STDERR_FILENO);
  llvm::outs().flush();
  pid_t Child = 0;
  int Error = posix_spawnp(&Child, Arguments[0], &Streams, nullptr,
                           Arguments.data(), environ);
  posix_spawn_file_actions_destroy(&Streams);
  if (Error)
    P.S.Diags.error({}, "cannot run '{}': {}", Words[0], std::strerror(Error));
  return Error ? 0 : Child;
}

static int await(pid_t Child) {
  int Status = 0;
  if (!Child || llvm::sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0) < 0)
    return -1;
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : -1;
}

bool retest::runAloud(const Command &Words, Project &P) {
  return await(spawn(Words, STDERR_FILENO, STDERR_FILENO, P)) == 0;
}

std::optional<std::string> retest::runQuietly(const Command &Words,
                                              Project &P) {
  constexpr int Fresh = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
  std::string OutPath = P.inState("stdout"), ErrorPath = P.inState("stderr");
  int Out = open(OutPath.c_str(), Fresh, 0666);
  int Errors = open(ErrorPath.c_str(), Fresh, 0666);
  auto Tidy = llvm::make_scope_exit([&] {
    close(Out);
    close(Errors);
    unlink(OutPath.c_str());
    unlink(ErrorPath.c_str());
  });
  pid_t Child = spawn(Words, Out, Errors, P);
  if (await(Child) == 0)
    return readFile(OutPath);
  llvm::errs() << readFile(OutPath) << readFile(ErrorPath);
  if (Child)
    P.S.Diags.error({}, "{} failed", Words[0]);
  return std::nullopt;
}

int retest::runPiped(const Command &Words, Project &P,
                     function_ref<void(int)> Meanwhile) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0) {
    P.S.Diags.error({}, "cannot run '{}': {}", Words[0], std::strerror(errno));
    return -1;
  }
  // Each write is a packet, and the pipe has room for one.
  fcntl(Ends[1], F_SETFL, O_DIRECT);
  fcntl(Ends[1], F_SETPIPE_SZ, 1);
  pid_t Child = spawn(Words, Ends[1], STDERR_FILENO, P);
  close(Ends[1]);
  fcntl(Ends[0], F_SETFL, O_NONBLOCK);
  Meanwhile(Ends[0]);
  close(Ends[0]);
  return await(Child);
}
