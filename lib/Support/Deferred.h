// Calls into C libraries that are loaded on first use. Together they take
// longer to load than most runs do, and few runs need any.

#ifndef WRIGHT_LIB_SUPPORT_DEFERRED_H
#define WRIGHT_LIB_SUPPORT_DEFERRED_H

namespace wright {

/// A function of the shared library \p File, which stays loaded. It is null if
/// either is missing, and with \p IsNeeded that ends the run with an error.
void *findFunction(const char *File, const char *Name, bool IsNeeded = true);

} // namespace wright

/// A function of a library that defer_library() names, as in
/// `DEFERRED(ZIP, zip_strerror)(Archive)`.
#define DEFERRED(Library, Name)                                                \
  ([] {                                                                        \
    static auto *const Function = reinterpret_cast<decltype(&(Name))>(         \
        ::wright::findFunction(WRIGHT_##Library##_LIBRARY, #Name));            \
    return Function;                                                           \
  }())

#endif
