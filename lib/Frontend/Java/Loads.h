// What classes reach by name at run time: other classes, services and
// resources.

#ifndef WRIGHT_LIB_FRONTEND_JAVA_LOADS_H
#define WRIGHT_LIB_FRONTEND_JAVA_LOADS_H

#include "ClassFile.h"

#include "wright/IR/Ord.h"

namespace wright::java {

class LoadFinder {
public:
  /// \p Graph has all its classes.
  explicit LoadFinder(Ord &Graph);

  /// All resources come before any class. \p Path is as in a jar.
  void addResource(StringRef Path, StringRef Bytes);
  /// \p Class is part of \p Owner. \p Bodies has the code of each method.
  void addClass(uint32_t Owner, const ClassFile &Class, ArrayRef<Code> Bodies);
  /// Drops what packaging adds to a jar, unless a class reads it.
  void finish();

private:
  /// Visits the classes whose full names are words of \p Text.
  void forEachNamed(StringRef Text, function_ref<void(uint32_t)> Visit) const;
  void addText(uint32_t Owner, StringRef Text);
  void addResourceUse(uint32_t Owner, const std::string &Path);
  /// \p Argument is the constant that is surely its only argument, or 0.
  void addCall(uint32_t Owner, const ClassFile &Class, uint32_t Method,
               uint32_t Argument);

  Ord &Graph;
  size_t LongestName = 0;
  /// The resources, by the last part of their paths.
  llvm::StringMap<std::vector<std::string>> ByFileName;
  std::set<std::string> Used;
};

} // namespace wright::java

#endif
