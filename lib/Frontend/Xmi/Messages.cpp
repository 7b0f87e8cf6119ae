#include "Messages.h"

#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::xmi;
using MessageSort = Scenario::MessageSort;

const Element *xmi::actionOf(const Element &Message) {
  return Message.one(Message.is("Stimulus") ? "dispatchAction" : "action");
}

MessageSort xmi::sortOf(const Element &Message) {
  StringRef Sort = Message.get("messageSort");
  if (const Element *Action = actionOf(Message); Action && Sort.empty())
    Sort = Action->Type;
  return llvm::StringSwitch<MessageSort>(Sort)
      .StartsWithLower("reply", MessageSort::Reply)
      .StartsWithLower("return", MessageSort::Reply)
      .StartsWithLower("create", MessageSort::Create)
      .StartsWithLower("delete", MessageSort::Destroy)
      .StartsWithLower("destroy", MessageSort::Destroy)
      .Default(MessageSort::Call);
}

const Element *xmi::operationOf(const Element &Message) {
  SmallVector<const Element *, 4> Holders{actionOf(Message), &Message};
  for (StringRef Key : {"receiveEvent", "sendEvent"})
    if (const Element *End = Message.one(Key))
      Holders.push_back(End->one("event"));
  for (const Element *Holder : Holders)
    if (const Element *Subject = Holder ? subjectOf(*Holder) : nullptr)
      return Subject;
  return nullptr;
}

std::string xmi::labelOf(const Element &Message) {
  if (!hasDefaultName(Message))
    return Message.name().str();
  if (std::string Script = textOf(actionOf(Message)); !Script.empty())
    return Script;
  const Element *Signature = operationOf(Message);
  return (Signature ? *Signature : Message).name().str();
}

const Element *xmi::endOf(const Element &Message, bool Sending) {
  if (const Element *Direct = Message.one(Sending ? "sender" : "receiver"))
    return Direct;
  const Element *End = Message.one(Sending ? "sendEvent" : "receiveEvent");
  return End && !End->is("Lifeline") ? End->one("covered") : End;
}

const Element *xmi::occurrenceOf(const Element &Message) {
  for (StringRef Key : {"sendEvent", "receiveEvent"})
    if (const Element *End = Message.one(Key); End && End->Role == "fragment")
      return End;
  return nullptr;
}
