#include "JsonPieces.h"

#include "wright/Support/Text.h"

#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

using namespace wright;
using namespace wright::spans;

/// Values and lines up to these sizes are parsed whole.
static constexpr size_t MostInPiece = 1 << 15, LongestLine = 1 << 20;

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

namespace {
/// A bit for each of 64 bytes that is one of these.
struct Marks {
  uint64_t Quotes = 0, Openers = 0, Closers = 0, Backslashes = 0;
};
} // namespace

static Marks findMarks(const char *Block) {
  Marks Found;
#ifdef __SSE2__
  for (unsigned I = 0; I < 64; I += 16) {
    __m128i Bytes =
        _mm_loadu_si128(reinterpret_cast<const __m128i *>(Block + I));
    // This makes each bracket a brace.
    __m128i Folded = _mm_or_si128(Bytes, _mm_set1_epi8(0x20));
    auto Where = [I](__m128i In, char C) {
      return uint64_t(_mm_movemask_epi8(_mm_cmpeq_epi8(In, _mm_set1_epi8(C))))
             << I;
    };
    Found.Quotes |= Where(Bytes, '"');
    Found.Backslashes |= Where(Bytes, '\\');
    Found.Openers |= Where(Folded, '{');
    Found.Closers |= Where(Folded, '}');
  }
#else
  for (unsigned I = 0; I < 64; ++I) {
    Found.Quotes |= uint64_t(Block[I] == '"') << I;
    Found.Backslashes |= uint64_t(Block[I] == '\\') << I;
    Found.Openers |= uint64_t((Block[I] | 0x20) == '{') << I;
    Found.Closers |= uint64_t((Block[I] | 0x20) == '}') << I;
  }
#endif
  return Found;
}

/// The end of the list, object or string at hand, or 0 if it is further than
/// about \p Most bytes. As in simdjson, the bytes inside strings are those
/// after an odd number of quotes.
size_t JsonPieces::findEnd(size_t Most) const {
  StringRef Text = File.Text;
  bool IsString = Text[At] == '"';
  uint64_t WasInside = 0, NextIsEscaped = 0;
  int64_t Open = 0;
  for (size_t I = At; I < Text.size() && I - At < Most; I += 64) {
    const char *Block = Text.data() + I;
    std::array<char, 64> Last;
    if (Text.size() - I < 64) {
      Last.fill(' ');
      llvm::copy(Text.substr(I), Last.begin());
      Block = Last.data();
    }
    Marks Found = findMarks(Block);
    uint64_t Escaped = std::exchange(NextIsEscaped, 0);
    for (uint64_t Rest = Found.Backslashes & ~Escaped; Rest;) {
      uint64_t First = Rest & -Rest;
      Escaped |= First << 1;
      NextIsEscaped = First >> 63;
      Rest &= ~(First | First << 1);
    }
    uint64_t Inside = Found.Quotes & ~Escaped;
#pragma GCC unroll 6
    for (unsigned Shift = 1; Shift < 64; Shift *= 2)
      Inside ^= Inside << Shift;
    Inside ^= WasInside;
    WasInside = -(Inside >> 63);
    if (IsString && ~Inside)
      return I + std::countr_one(Inside) + 1;
    for (uint64_t Rest = (Found.Openers | Found.Closers) & ~Inside; Rest;
         Rest &= Rest - 1) {
      unsigned Bit = std::countr_zero(Rest);
      Open += int64_t(Found.Openers >> Bit & 1) * 2 - 1;
      if (Open == 0)
        return I + Bit + 1;
    }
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
  for (bool AreLines = true; peek(), At < File.Text.size();) {
    // Most often a line is a document, and a line's end is the quicker to find.
    size_t Length = At < FineFrom && AreLines
                        ? File.Text.substr(At, LongestLine).find('\n')
                        : StringRef::npos;
    Piece = At;
    Value V;
    size_t Begin = At;
    if (Length != StringRef::npos && !parse(At + Length, V.Parsed)) {
      Visit(V);
      continue;
    }
    visitNext(Visit);
    // Many short documents on one line must not each search all of it.
    AreLines =
        At - Begin > MostInPiece || File.Text.substr(At, 2).contains('\n');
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
