#include "JsonPieces.h"

#include "wright/Support/Text.h"

using namespace wright;
using namespace wright::spans;

/// The largest piece. Its parsed form stays in the processor's cache.
static constexpr size_t MostInPiece = 1 << 17;

char JsonPieces::peek() {
  At = std::min(File.Text.find_first_not_of(" \t\r\n", At), File.Text.size());
  return At < File.Text.size() ? File.Text[At] : '\0';
}

void JsonPieces::expected(StringRef What) {
  Piece = At;
  fail(At == File.Text.size()
           ? "this is not valid JSON: the file ends inside a value, so it may "
             "be cut short"
           : fmt::format("this is not valid JSON: expected {}", What));
}

/// The end of the list, object or string at hand, or 0 if it is further than
/// \p Most bytes. The loop has no branch that is often taken.
size_t JsonPieces::findEnd(size_t Most) const {
  static constexpr auto Nesting = [] {
    std::array<int8_t, 256> Change = {};
    Change['{'] = Change['['] = 1;
    Change['}'] = Change[']'] = -1;
    return Change;
  }();
  const unsigned char *Text = File.Text.bytes_begin();
  size_t Stop = At + std::min(Most, File.Text.size() - At);
  // Outside is all ones, or 0 in a string.
  int64_t Open = 0, Outside = -1;
  for (size_t I = At; I < Stop; ++I) {
    unsigned char C = Text[I];
    Outside ^= -int64_t(C == '"');
    Open += Nesting[C] & Outside;
    if (LLVM_UNLIKELY(C == '\\'))
      ++I;
    else if (LLVM_UNLIKELY(Open == 0) && Outside)
      return I + 1;
  }
  return 0;
}

simdjson::error_code JsonPieces::parse(size_t End, Element &Out) {
  constexpr size_t MostHeld = 4 << 20;
  if (At - Released > MostHeld) {
    Sources.release(File);
    Released = At;
  }
  // The parser reads a little past the end, so the last piece is copied.
  simdjson::error_code Error =
      Parser
          .parse(File.Text.data() + At, End - At,
                 File.Text.size() - End < simdjson::SIMDJSON_PADDING)
          .get(Out);
  if (!Error)
    At = End;
  return Error;
}

JsonPieces::Element JsonPieces::whole(Value V) {
  if (!V.Opener)
    return V.Parsed;
  size_t End = findEnd(SIZE_MAX), Begin = At;
  simdjson::error_code Error =
      End ? parse(End, V.Parsed) : simdjson::TAPE_ERROR;
  if (!Error)
    return V.Parsed;
  skip(V); // It finds the place of nearly every fault.
  Piece = Begin;
  fail(fmt::format("this is not valid JSON: {}",
                   simdjson::error_message(Error)));
}

void JsonPieces::skip(Value V) {
  if (V.Opener == '[')
    forEachItem(V, "", [](Value) {});
  else
    forEachMember(V, "", [](StringRef, Value) {});
}

void JsonPieces::visitNext(function_ref<void(Value)> Visit) {
  char First = peek();
  size_t Begin = Piece = At;
  Value V;
  if (First == '{' || First == '[') {
    size_t End = At < FineFrom ? findEnd(MostInPiece) : 0;
    if (!End || parse(End, V.Parsed))
      V.Opener = First;
  } else {
    size_t End = First == '"'
                     ? findEnd(SIZE_MAX)
                     : std::min(File.Text.find_first_of(",]} \t\r\n", At),
                                File.Text.size());
    if (!End && First == '"')
      At = File.Text.size();
    if (End <= At)
      expected("a value");
    if (simdjson::error_code Error = parse(End, V.Parsed))
      fail(fmt::format("this is not valid JSON: {}",
                       First == '"' ? simdjson::error_message(Error)
                                    : "expected a value"));
  }
  Visit(V);
  if (V.Opener && At == Begin)
    skip(V);
}

void JsonPieces::forEachDocument(function_ref<void(Value)> Visit) {
  while (peek(), At < File.Text.size()) {
    // Most often a line is a document, and a line's end is the quicker to find.
    size_t Length = At < FineFrom
                        ? File.Text.substr(At, MostInPiece * 8).find('\n')
                        : StringRef::npos;
    Piece = At;
    if (Value V; Length != StringRef::npos && !parse(At + Length, V.Parsed))
      Visit(V);
    else
      visitNext(Visit);
  }
}

void JsonPieces::forEachEntry(char Closer, function_ref<void()> Visit) {
  size_t Begin = At++;
  if (++Depth > MaxDepth)
    fail(fmt::format("this nests deeper than the limit of {}", MaxDepth));
  for (bool IsFirst = true; peek() != Closer; IsFirst = false) {
    if (!IsFirst && peek() != ',')
      expected(fmt::format("',' or '{}'", Closer));
    At += !IsFirst;
    Visit();
  }
  ++At;
  --Depth;
  Piece = Begin;
}

void JsonPieces::forEachItem(Value List, StringRef What,
                             function_ref<void(Value)> Visit) {
  if (List.Opener == '[')
    return forEachEntry(']', [&] { visitNext(Visit); });
  if (isList(List))
    for (Element Item : simdjson::dom::array(List.Parsed))
      Visit({Item});
  else if (List.Opener || !List.Parsed.is_null())
    fail(fmt::format("{} must be a list", What));
}

void JsonPieces::forEachMember(Value Object, StringRef What,
                               function_ref<void(StringRef, Value)> Visit) {
  if (Object.Opener == '{')
    return forEachEntry('}', [&] {
      if (peek() != '"')
        expected("a member's name");
      std::string Key;
      visitNext([&](Value Name) { Key = std::string_view(Name.Parsed); });
      if (peek() != ':')
        expected("':'");
      ++At;
      visitNext([&](Value V) { Visit(Key, V); });
    });
  if (isObject(Object))
    for (auto [Key, Member] : simdjson::dom::object(Object.Parsed))
      Visit(Key, {Member});
  else if (Object.Opener || !Object.Parsed.is_null())
    fail(fmt::format("{} must be an object", What));
}
