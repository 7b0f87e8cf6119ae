// Keeps users' text as text in the XML and HTML that we write.

#ifndef WRIGHT_LIB_EMIT_XMLTEXT_H
#define WRIGHT_LIB_EMIT_XMLTEXT_H

#include "wright/Support/LLVM.h"

namespace wright {

/// Appends \p Text for use as character data or in a quoted attribute value. It
/// reads back the same, line ends and tabs included, except that what XML 1.0
/// cannot hold becomes U+FFFD.
void appendXmlText(std::string &Out, StringRef Text);
std::string escapeXml(StringRef Text);
/// Appends ` Name="Value"`.
void appendXmlAttribute(std::string &Out, StringRef Name, StringRef Value);

} // namespace wright

#endif
