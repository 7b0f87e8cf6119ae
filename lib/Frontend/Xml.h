// The one XML parser: a stream of located tags, and a light tree built on it.

#ifndef WRIGHT_LIB_FRONTEND_XML_H
#define WRIGHT_LIB_FRONTEND_XML_H

#include "wright/Support/Session.h"

#include "llvm/ADT/iterator.h"
#include "llvm/Support/Allocator.h"

namespace wright::xml {

/// The deepest nesting of elements, so a reader may recurse on it.
inline constexpr unsigned MaxDepth = 1000;

struct Attribute {
  /// `xmi:id` has the prefix "xmi" and the name "id"; `xmi.id` has no prefix.
  StringRef Name, Prefix, Namespace, Value;
};

/// A start tag. All text is UTF-8, with references replaced.
struct Tag {
  StringRef Name, Prefix, Namespace;
  ArrayRef<Attribute> Attributes;
  /// The tag as written, from `<` to `>`, and where that is.
  StringRef Spelling;
  Loc Whole;

  /// The attribute that is written `Name` or `Prefix:Name`, or null.
  const Attribute *find(StringRef Name, StringRef Prefix = "") const;
  /// Its value, or "".
  StringRef get(StringRef Name, StringRef Prefix = "") const {
    const Attribute *Found = find(Name, Prefix);
    return Found ? Found->Value : StringRef();
  }
  /// Where `<name` is.
  Loc loc() const {
    size_t Length = 1 + Name.size() + (Prefix.empty() ? 0 : Prefix.size() + 1);
    return {Whole.File, Whole.Offset, static_cast<uint32_t>(Length)};
  }
  /// Where an attribute's value is, or loc() if there is none. O(tag).
  Loc locOf(StringRef Name, StringRef Prefix = "") const;
};

/// What it is given lasts only for the call, except Tag::Spelling.
class Handler {
public:
  virtual ~Handler() = default;
  /// Returning false ends the parse, and must follow an error.
  virtual bool start(const Tag &Opened) = 0;
  virtual void end() = 0;
  /// Character data, in pieces of any size.
  virtual void text(StringRef /*Piece*/) {}
};

/// Parses \p File, which was loaded as Content::Bytes, in the encoding that it
/// declares. Locations point into a UTF-8 copy if that is another. Nothing else
/// is ever loaded: DTDs are ignored, and an entity must be plain text. Returns
/// false after reporting the first error.
bool parse(const Source &File, Handler &Receiver, Session &S);

struct Element : Tag {
  /// The character data directly inside, without blanks at either end.
  StringRef Text;
  const Element *Parent = nullptr, *FirstChild = nullptr, *Next = nullptr;

  struct Iterator
      : llvm::iterator_facade_base<Iterator, std::forward_iterator_tag,
                                   const Element> {
    const Element *At = nullptr;

    const Element &operator*() const { return *At; }
    bool operator==(const Iterator &Other) const { return At == Other.At; }
    using iterator_facade_base::operator++;
    Iterator &operator++() {
      At = At->Next;
      return *this;
    }
  };
  llvm::iterator_range<Iterator> children() const {
    return {Iterator{{}, FirstChild}, Iterator{}};
  }
  /// The first child with this name, whatever its prefix, or null.
  const Element *child(StringRef Name) const;
};

/// A whole file, for readers that follow references. It owns all of its text.
class Document {
public:
  /// Returns nothing after an error.
  static std::optional<Document> read(const Source &File, Session &S);

  const Element &root() const { return *Elements.front(); }
  /// Every element, in document order.
  ArrayRef<const Element *> elements() const { return Elements; }

private:
  class Builder;

  llvm::BumpPtrAllocator Memory;
  std::vector<const Element *> Elements;
};

} // namespace wright::xml

#endif
