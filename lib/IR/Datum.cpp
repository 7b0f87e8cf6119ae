#include "wright/IR/Datum.h"

#include "IR/ShownCells.h"
#include "wright/Support/Numbering.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <deque>

using namespace wright;

namespace {
template <typename Item> struct DatumPool {
  TupleTable<int64_t> Numbers;
  std::deque<std::vector<Item>> Contents;

  int64_t intern(ArrayRef<int64_t> Words, ArrayRef<Item> Items) {
    uint32_t Number = Numbers.intern(Words);
    if (Number == Contents.size())
      Contents.push_back(Items.vec());
    return Number;
  }
};

struct DatumPools {
  StringTable Strings;
  DatumPool<Datum> Lists;
  DatumPool<Datum::Member> Objects;
};
} // namespace

static DatumPools &pools() {
  static DatumPools All;
  return All;
}

Datum Datum::string(StringRef Text) {
  return {String, pools().Strings.intern(Text)};
}

Datum Datum::list(ArrayRef<Datum> Items) {
  SmallVector<int64_t, 16> Words;
  for (Datum D : Items)
    Words.append({D.Kind, D.Number});
  return {List, pools().Lists.intern(Words, Items)};
}

Datum Datum::object(ArrayRef<Member> Unsorted) {
  SmallVector<Member, 8> Members(Unsorted);
  llvm::sort(Members, [](const Member &A, const Member &B) {
    return A.first.text() < B.first.text();
  });
  SmallVector<int64_t, 24> Words;
  for (auto [Name, D] : Members)
    Words.append({Name.Number, D.Kind, D.Number});
  return {Object, pools().Objects.intern(Words, Members)};
}

Datum Datum::guess(StringRef Text) {
  Text = Text.trim();
  if (Text == "true" || Text == "false")
    return boolean(Text == "true");
  if (int64_t Number = 0;
      !Text.getAsInteger(Text.contains_insensitive("0x") ? 0 : 10, Number))
    return integer(Number);
  if (Text.size() > 1 && Text.front() == Text.back() &&
      StringRef("\"'").contains(Text.front()))
    Text = Text.drop_front().drop_back();
  return string(Text);
}

StringRef Datum::text() const {
  return Kind == String ? pools().Strings[Number] : "";
}

ArrayRef<Datum> Datum::items() const {
  return Kind == List ? ArrayRef(pools().Lists.Contents[Number])
                      : ArrayRef<Datum>();
}

ArrayRef<Datum::Member> Datum::members() const {
  return Kind == Object ? ArrayRef(pools().Objects.Contents[Number])
                        : ArrayRef<Member>();
}

std::optional<Datum> Datum::find(Datum Name) const {
  for (const Member &M : members())
    if (M.first == Name)
      return M.second;
  return std::nullopt;
}

Datum Datum::with(Datum Name, Datum Content) const {
  SmallVector<Member, 8> All(members());
  llvm::erase_if(All, [&](const Member &M) { return M.first == Name; });
  All.emplace_back(Name, Content);
  return object(All);
}

std::string Datum::spell() const {
  std::string Text;
  switch (Kind) {
  case Undefined:
    return "undefined";
  case Null:
    return "null";
  case Boolean:
    return Number ? "true" : "false";
  case Integer:
    return std::to_string(Number);
  case String:
    appendJsonString(Text, text());
    return Text;
  case List:
    return "[" +
           llvm::join(
               llvm::map_to_vector(items(), [](Datum D) { return D.spell(); }),
               ", ") +
           "]";
  case Object:
    return "{" +
           llvm::join(llvm::map_to_vector(members(),
                                          [](const Member &M) {
                                            return M.first.spell() + ": " +
                                                   M.second.spell();
                                          }),
                      ", ") +
           "}";
  default:
    return "?";
  }
}

Value Datum::toValue() const {
  if (Kind == Boolean)
    return Number != 0;
  if (Kind == Integer)
    return Number;
  if (Kind == String)
    return Value::borrow(text());
  Value::List Items;
  for (Datum D : items())
    Items.push_back(D.toValue());
  Record Cells;
  if (llvm::any_of(members(), [](const Member &M) {
        return M.first.text().starts_with("_");
      }))
    Cells.push_back({VerbatimMark, true});
  for (const Member &M : members())
    Cells.push_back({M.first.text(), M.second.toValue()});
  return Kind == List     ? Value(std::move(Items))
         : Kind == Object ? Value(std::move(Cells))
                          : Value();
}

std::string wright::spellMembers(Datum Object) {
  return llvm::join(llvm::map_to_vector(Object.members(),
                                        [](const Datum::Member &M) {
                                          return fmt::format(
                                              "{}={}",
                                              quoteIfNeeded(M.first.text()),
                                              M.second.spell());
                                        }),
                    ", ");
}

std::optional<int64_t> wright::parseDuration(StringRef Text) {
  constexpr double Second = 1000, Minute = 60 * Second, Hour = 60 * Minute,
                   Longest = 1e15;
  Text = Text.trim();
  StringRef Digits =
      Text.take_while([](char C) { return llvm::isDigit(C) || C == '.'; });
  std::string Word = Text.drop_front(Digits.size()).trim().lower();
  double Count = 0,
         Unit = llvm::StringSwitch<double>(Word)
                    .Cases("ms", "msec", "millis", "millisecond",
                           "milliseconds", 1)
                    .Cases("s", "sec", "secs", "second", "seconds", Second)
                    .Cases("m", "min", "mins", "minute", "minutes", Minute)
                    .Cases("h", "hr", "hrs", "hour", "hours", Hour)
                    .Cases("d", "day", "days", 24 * Hour)
                    .Default(0);
  if (Digits.empty() || !llvm::to_float(Digits, Count) ||
      (Unit == 0 && (Count != 0 || !Word.empty())) || Count * Unit > Longest)
    return std::nullopt;
  return std::llround(Count * Unit);
}

std::string wright::spellDuration(int64_t Milliseconds) {
  return Milliseconds % 1000 ? fmt::format("{}ms", Milliseconds)
                             : fmt::format("{}s", Milliseconds / 1000);
}

std::optional<Datum> wright::parseMembers(StringRef Text) {
  Datum All;
  for (size_t Place = 0; !Text.empty(); ++Place) {
    size_t Mark = Text.find_first_of("=,\"'");
    bool IsNamed = Mark != StringRef::npos && Text[Mark] == '=';
    StringRef Name = Text.take_front(IsNamed ? Mark : 0).trim(),
              Rest = Text.drop_front(IsNamed ? Mark + 1 : 0).ltrim();
    if (IsNamed && Name.empty())
      return std::nullopt;
    bool IsQuoted = Rest.starts_with("\"") || Rest.starts_with("'");
    size_t End = Rest.find(',', IsQuoted ? Rest.find(Rest[0], 1) : 0);
    Datum Value = Datum::guess(Rest.take_front(End).trim());
    if (IsNamed || IsQuoted || Value.kind() != Datum::String ||
        (!Value.text().empty() && Value.text() == Value.text().upper()))
      All = All.with(
          Datum::string(IsNamed ? Name.str() : std::to_string(Place)), Value);
    Text = Rest.substr(End).drop_front(End != StringRef::npos);
  }
  return All;
}
