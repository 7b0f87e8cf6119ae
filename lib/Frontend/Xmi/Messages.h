// What UML 1 and UML 2 say of a message, and the order in which messages come.

#ifndef WRIGHT_LIB_FRONTEND_XMI_MESSAGES_H
#define WRIGHT_LIB_FRONTEND_XMI_MESSAGES_H

#include "Import.h"

#include "wright/IR/Scenario.h"

namespace wright::xmi {

/// The action that UML 1 gives \p Message, or null.
const Element *actionOf(const Element &Message);
Scenario::MessageSort sortOf(const Element &Message);
/// The operation or signal that the message is linked to, or null.
const Element *operationOf(const Element &Message);
std::string labelOf(const Element &Message);
/// The lifeline, role or instance at one end of \p Message; null at a gate.
const Element *endOf(const Element &Message, bool Sending);
/// The fragment that stands for \p Message in the list of fragments, or null.
const Element *occurrenceOf(const Element &Message);

/// The messages of the interaction called \p Name, as they are drawn. Warns
/// where the order is a guess, and of each message that it leaves out.
std::vector<Element *> orderMessages(const Element &Interaction, StringRef Name,
                                     ArrayRef<Element *> Messages, Model &From);

} // namespace wright::xmi

#endif
