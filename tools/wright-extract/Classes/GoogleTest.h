// Recognises what GoogleTest's macros expand to.

#ifndef WRIGHT_TOOLS_WRIGHT_EXTRACT_CLASSES_GOOGLETEST_H
#define WRIGHT_TOOLS_WRIGHT_EXTRACT_CLASSES_GOOGLETEST_H

#include "Clang.h"
#include "Facts.h"

namespace wright::extract {

/// The tests that the definition \p Class is, as patterns for --gtest_filter.
std::vector<std::string> testsOf(CXCursor Class);

/// If \p Declaration gives the values or the types for the tests of a fixture,
/// returns a text that ends in the fixture's name; else "".
std::string fixtureFedBy(CXCursor Declaration);
/// Makes the entity \p Key, for which that gave \p Fed, part of the fixture.
void attachToFixtures(StringRef Fed, const std::string &Key, Facts &All);

} // namespace wright::extract

#endif
