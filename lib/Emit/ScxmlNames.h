// The names that SCXML allows, for flat machines and charts alike.

#ifndef WRIGHT_LIB_EMIT_SCXMLNAMES_H
#define WRIGHT_LIB_EMIT_SCXMLNAMES_H

#include "wright/Support/LLVM.h"

namespace wright {

/// \p Text as an XML name without colons.
std::string toStateId(StringRef Text);
/// A trigger without its parameters, as an event's name. That may start with a
/// digit, but has something on both sides of each dot.
std::string toEventName(StringRef Trigger);
/// \p Text as the name of a document, of which SCION makes an identifier.
std::string toDocumentName(StringRef Text);

/// Makes \p Wanted distinct. Those that equal their \p Originals go first.
void makeDistinct(MutableArrayRef<std::string> Wanted,
                  function_ref<StringRef(size_t)> Originals,
                  StringRef Reserved = "");

} // namespace wright

#endif
