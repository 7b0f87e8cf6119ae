// Reads JSON of any size in little memory. simdjson parses each value that is
// small, and the lists and objects around those are stepped through here.

#ifndef WRIGHT_LIB_FRONTEND_SPANS_JSONPIECES_H
#define WRIGHT_LIB_FRONTEND_SPANS_JSONPIECES_H

#include "wright/Support/Source.h"

#include <simdjson.h>

namespace wright::spans {

class JsonPieces {
public:
  static constexpr unsigned MaxDepth = 100;
  using Element = simdjson::dom::element;

  /// It is valid until the next one is read.
  struct Value {
    Element Parsed = {};
    /// For a list or object that is not parsed, '[' or '{'.
    char Opener = 0;
  };

  /// What is thrown, with the offset of the piece that holds the fault.
  struct Fault {
    size_t Piece;
    std::string Message;
  };

  /// From \p FineFrom on, pieces are as small as can be, to locate a fault.
  JsonPieces(const Source &File, const SourceManager &Sources, size_t FineFrom)
      : File(File), Sources(Sources), FineFrom(FineFrom) {}

  /// Visits the values that follow each other in the file.
  void forEachDocument(function_ref<void(Value)> Visit);

  static bool isList(Value V) {
    return V.Opener ? V.Opener == '[' : V.Parsed.is_array();
  }
  static bool isObject(Value V) {
    return V.Opener ? V.Opener == '{' : V.Parsed.is_object();
  }

  /// null counts as empty in both. \p What names the value in a message.
  void forEachItem(Value List, StringRef What, function_ref<void(Value)> Visit);
  void forEachMember(Value Object, StringRef What,
                     function_ref<void(StringRef, Value)> Visit);
  /// Parses a value whatever its size.
  Element whole(Value V);

  [[noreturn]] void fail(std::string Message) const {
    throw Fault{Piece, std::move(Message)};
  }

private:
  char peek();
  [[noreturn]] void expected(StringRef What);
  size_t findEnd(size_t Most) const;
  simdjson::error_code parse(size_t End, Element &Out);
  void visitNext(function_ref<void(Value)> Visit);
  void forEachEntry(char Closer, function_ref<void()> Visit);
  void skip(Value V);

  const Source &File;
  const SourceManager &Sources;
  size_t FineFrom;
  /// The next byte, the start of the newest value, and where memory was last
  /// given back.
  size_t At = 0, Piece = 0, Released = 0;
  unsigned Depth = 0;
  simdjson::dom::parser Parser;
};

} // namespace wright::spans

#endif
