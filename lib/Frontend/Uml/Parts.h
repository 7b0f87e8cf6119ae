// Models that are made of others.

#ifndef WRIGHT_LIB_FRONTEND_UML_PARTS_H
#define WRIGHT_LIB_FRONTEND_UML_PARTS_H

#include "wright/IR/Module.h"
#include "wright/Support/Session.h"

namespace wright::uml {

/// Makes each statechart with an incomplete submachine, and each scenario that
/// refers to an incomplete one, incomplete too.
void spreadOmissions(Module &M, Session &S);

} // namespace wright::uml

#endif
