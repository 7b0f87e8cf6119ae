#include "Openings.h"

#include <thread>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

using namespace wright;
using namespace wright::retest;

Openings::Openings(ArrayRef<std::string> Folders)
    : Notices(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const std::string &Folder : Folders) {
    int Watch = inotify_add_watch(Notices, Folder.c_str(), IN_OPEN | IN_CLOSE);
    SawAll &= Watch >= 0 || errno == ENOENT || errno == EACCES;
    Watched[Watch] = Folder + "/";
  }
}

Openings::~Openings() { close(Notices); }

PathSet Openings::take() {
  PathSet Paths;
  alignas(inotify_event) char Buffer[1 << 16];
  for (ssize_t Size = 0; (Size = read(Notices, Buffer, sizeof Buffer)) > 0;) {
    for (ssize_t At = 0; At < Size;) {
      const auto *Event = reinterpret_cast<const inotify_event *>(Buffer + At);
      At += static_cast<ssize_t>(sizeof *Event + Event->len);
      SawAll &= !(Event->mask & IN_Q_OVERFLOW);
      // A folder's own watch tells of it, and so does its parent's.
      if (Event->len && (Event->mask & IN_ISDIR))
        continue;
      std::string Path = Watched[Event->wd] + (Event->len ? Event->name : "");
      if (Event->mask & IN_OPEN)
        Paths.insert(std::move(Path));
      else if (Event->mask & IN_CLOSE)
        WrittenFirst.try_emplace(std::move(Path), Event->mask & IN_CLOSE_WRITE);
    }
  }
  return Paths;
}

PathSet Openings::during(function_ref<void()> Work) {
  PathSet Paths;
  int Done = eventfd(0, EFD_CLOEXEC);
  // The kernel keeps only so many notices.
  std::thread Reader([&] {
    pollfd Both[] = {{Done, POLLIN, 0}, {Notices, POLLIN, 0}};
    while (Done >= 0 && !Both[0].revents) {
      poll(Both, 2, -1);
      Paths.merge(take());
    }
  });
  Work();
  eventfd_write(Done, 1);
  Reader.join();
  close(Done);
  Paths.merge(take());
  return Paths;
}
