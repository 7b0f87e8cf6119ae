// What a class file says about other classes.

#ifndef WRIGHT_LIB_FRONTEND_JAVA_REFERENCES_H
#define WRIGHT_LIB_FRONTEND_JAVA_REFERENCES_H

#include "ClassFile.h"

#include "wright/IR/Ord.h"

#include "llvm/ADT/SmallBitVector.h"

namespace wright::java {

struct Reference {
  /// The class, as the file names it.
  StringRef Target;
  Dependency Kind;
  /// The field or method of the target that is used, if any. A call that
  /// bypasses overriding starts with "super.".
  StringRef Used;
  /// The source line, or 0, and the referring field or method, if any.
  uint32_t Line;
  StringRef Within;
};

/// \p Name with dots for its slashes.
std::string dotted(StringRef Name);

/// Spells a method as "put(String,int[])". Where two of the program's methods
/// would then look alike, the parameters that differ get their packages.
class MethodSpeller {
public:
  /// Each class must be added before any method is spelled.
  void add(const ClassFile &Class);
  std::string spell(StringRef Name, StringRef Descriptor) const;
  /// The name that stands for \p Name, which may be "<init>", in \p Owner.
  static StringRef titleOf(StringRef Owner, StringRef Name);

private:
  struct Overloads {
    /// The first descriptor seen.
    StringRef Descriptor;
    /// The positions of the parameters in which another differs.
    llvm::SmallBitVector Unclear;
  };

  /// By their short spelling.
  llvm::StringMap<Overloads> Methods;
};

/// Visits every mention of a class in the declarations, generic signatures,
/// run-time annotations, code and constant pool of \p Class. \p Bodies has the
/// decoded code of each method.
void forEachReference(const ClassFile &Class, ArrayRef<Code> Bodies,
                      const MethodSpeller &Speller,
                      function_ref<void(const Reference &)> Visit);

} // namespace wright::java

#endif
