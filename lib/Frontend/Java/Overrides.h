// Which classes may answer a call to which.

#ifndef WRIGHT_LIB_FRONTEND_JAVA_OVERRIDES_H
#define WRIGHT_LIB_FRONTEND_JAVA_OVERRIDES_H

#include "References.h"

namespace wright::java {

struct FoldedClass {
  const ClassFile *File;
  /// The class of the ORD that it is part of.
  uint32_t Owner;
  bool IsNested;
};

/// Lists in \p Graph, which has its edges, what each class declares and
/// overrides, and which ancestors may call it.
void addOverrides(ArrayRef<FoldedClass> Classes, const MethodSpeller &Speller,
                  Ord &Graph);

} // namespace wright::java

#endif
