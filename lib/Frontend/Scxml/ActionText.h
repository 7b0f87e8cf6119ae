// Elements that are shown and not run, as lines of text.

#ifndef WRIGHT_LIB_FRONTEND_SCXML_ACTIONTEXT_H
#define WRIGHT_LIB_FRONTEND_SCXML_ACTIONTEXT_H

#include "Frontend/Xml.h"

namespace wright::scxml {

/// \p Text on one line, with single blanks outside its string literals.
/// With \p IsCode, a line break that could end a statement stays, as `\n`.
std::string squeezed(StringRef Text, bool IsCode = false);

/// " name=value" for each attribute that is not among \p Except, by name.
std::string describeAttributes(const xml::Tag &Tag, ArrayRef<StringRef> Except);

/// The name and all attributes of \p Tag, whatever their order and layout.
std::string describeAction(const xml::Tag &Tag);

} // namespace wright::scxml

#endif
