// Which classes a test runner would run.

#ifndef WRIGHT_LIB_FRONTEND_JAVA_TESTCLASSES_H
#define WRIGHT_LIB_FRONTEND_JAVA_TESTCLASSES_H

#include "Overrides.h"

namespace wright::java {

/// Marks each class of \p Graph that is a test, or has one nested in it.
/// O(size of the classes).
void addTests(ArrayRef<FoldedClass> Classes, Ord &Graph);

} // namespace wright::java

#endif
