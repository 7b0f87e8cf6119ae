// What other readers need of Wright's.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_READER_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_READER_H

#include "wright/IR/Property.h"
#include "wright/Support/Session.h"

namespace wright {

/// Each of \p Pieces is "Name: claim", as in a Properties section.
std::vector<Property> readProperties(ArrayRef<Source> Pieces, Session &S);

} // namespace wright

#endif
