// The values that state machines compute with.

#ifndef WRIGHT_IR_DATUM_H
#define WRIGHT_IR_DATUM_H

#include "wright/IR/Result.h"

namespace wright {

/// Two words that compare and hash as they are: equal strings, lists and
/// objects are one entry of a pool that lives as long as the program. Making
/// those is not for several threads.
class Datum {
public:
  enum Form : uint8_t {
    Undefined,
    Null,
    Boolean,
    Integer,
    String,
    List,
    Object,
    /// A value that opaque text has made, or that nobody gave.
    Unknown,
    /// A variable's first value, before a test has given it.
    Unset,
    /// A solver's term for a boolean, an integer or a string.
    BooleanTerm,
    IntegerTerm,
    StringTerm
  };
  /// A member of an object. The name is a string.
  using Member = std::pair<Datum, Datum>;

  constexpr Datum(Form Kind = Undefined, int64_t Number = 0)
      : Kind(Kind), Number(Number) {}
  static Datum boolean(bool Flag) { return {Boolean, Flag}; }
  static Datum integer(int64_t Value) { return {Integer, Value}; }
  static Datum string(StringRef Text);
  static Datum list(ArrayRef<Datum> Items);
  static Datum object(ArrayRef<Member> Members);
  /// `true`, `12` or `"a b"` as that, and any other text as a string.
  static Datum guess(StringRef Text);

  Form kind() const { return Kind; }
  int64_t number() const { return Number; }
  bool isKnown() const { return Kind < Unknown; }
  bool isTerm() const { return Kind >= BooleanTerm; }
  /// These are empty for a value of another kind.
  StringRef text() const;
  ArrayRef<Datum> items() const;
  /// In order of name.
  ArrayRef<Member> members() const;
  /// Nothing if it has no such member.
  std::optional<Datum> find(Datum Name) const;
  /// This object, or none, with one member set.
  Datum with(Datum Name, Datum Content) const;

  /// As JSON and ECMAScript spell it; "?" if it is not known.
  std::string spell() const;
  Value toValue() const;

  auto operator<=>(const Datum &) const = default;

private:
  Form Kind;
  int64_t Number;
};

/// "a=1, b=true" for an object.
std::string spellMembers(Datum Object);
/// The object for "a=1, b=true". A value without a name has its place as one,
/// unless it is a word that may be a parameter's. Nothing if a name is empty.
std::optional<Datum> parseMembers(StringRef Text);

/// The milliseconds of "5s", "1.5 min" or "200ms".
std::optional<int64_t> parseDuration(StringRef Text);
std::string spellDuration(int64_t Milliseconds);

} // namespace wright

#endif
