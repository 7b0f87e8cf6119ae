#include "Logs/Log.h"

#include "Support/LooseJson.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <chrono>
#include <cmath>
#include <simdjson.h>

using namespace wright;
namespace dom = simdjson::dom;

/// Takes exactly \p Digits digits.
static bool takeNumber(StringRef &Text, size_t Digits, int &Number) {
  Number = 0;
  for (; Digits; --Digits, Text = Text.drop_front()) {
    if (Text.empty() || !llvm::isDigit(Text.front()))
      return false;
    Number = Number * 10 + (Text.front() - '0');
  }
  return true;
}

static long double takeFraction(StringRef &Text) {
  constexpr uint64_t Finest = 1'000'000'000'000'000'000;
  uint64_t Digits = 0, Scale = 1;
  if (Text.consume_front(".") || Text.consume_front(",")) {
    for (int Digit = 0; takeNumber(Text, 1, Digit);) {
      if (Scale < Finest) {
        Digits = Digits * 10 + Digit;
        Scale *= 10;
      }
    }
  }
  return static_cast<long double>(Digits) / Scale;
}

/// Seconds since 1970 for "2027-01-31T12:00:00.25+01:00", where the zone is
/// optional and a blank may stand for the T.
static std::optional<long double> parseTimestamp(StringRef Text) {
  int Year = 0, Month = 0, Day = 0, Hour = 0, Minute = 0, Second = 0;
  auto Take = [&](StringRef Separators, int &Number) {
    if (Text.empty() || !Separators.contains(Text.front()))
      return false;
    Text = Text.drop_front();
    return takeNumber(Text, 2, Number);
  };
  if (!takeNumber(Text, 4, Year) || !Take("-/", Month) || !Take("-/", Day) ||
      !Take("Tt ", Hour) || !Take(":", Minute) || !Take(":", Second))
    return std::nullopt;
  long double Fraction = takeFraction(Text);

  Text.consume_front(" ");
  int Sign = Text.starts_with("-") ? -1 : 1, Hours = 0, Minutes = 0;
  if (Text.starts_with("+") || Sign < 0) {
    if (!Take("+-", Hours))
      return std::nullopt;
    if (!Text.empty() &&
        (Text.consume_front(":"), !takeNumber(Text, 2, Minutes)))
      return std::nullopt;
  } else if (!Text.consume_front_insensitive("Z")) {
    Text.consume_front("UTC");
  }
  std::chrono::year_month_day Date = std::chrono::year(Year) / Month / Day;
  if (!Text.empty() || !Date.ok())
    return std::nullopt;
  int64_t Days = std::chrono::sys_days(Date).time_since_epoch().count();
  int64_t AllMinutes = (Days * 24 + Hour - int64_t(Sign) * Hours) * 60 +
                       Minute - int64_t(Sign) * Minutes;
  return static_cast<long double>(AllMinutes * 60 + Second) + Fraction;
}

/// The member called \p Path, or else the one that its dots lead to.
static std::optional<dom::element> findField(dom::element In, StringRef Path) {
  for (dom::element Found; !Path.empty(); In = Found) {
    if (!In.at_key(Path).get(Found))
      return Found.is_null() ? std::nullopt : std::optional(Found);
    auto [First, Rest] = Path.split('.');
    if (In.at_key(First).get(Found))
      break;
    Path = Rest;
  }
  return std::nullopt;
}

/// With \p KeepsApart, a text that holds the dot is quoted.
static void joinFields(dom::element Entry, ArrayRef<std::string> Paths,
                       bool KeepsApart, std::string &Out) {
  Out.clear();
  for (const std::string &Path : Paths) {
    std::optional<dom::element> Field = findField(Entry, Path);
    if (!Field)
      continue;
    if (!Out.empty())
      Out += '.';
    std::string_view Text;
    bool IsText = !Field->get(Text);
    if (IsText && KeepsApart &&
        Text.find_first_of(".\"") != std::string_view::npos)
      appendJsonString(Out, Text);
    else if (IsText)
      Out += Text;
    else if (int64_t Number = 0; !Field->get(Number))
      Out += std::to_string(Number);
    else if (double Real = 0;
             !Field->get(Real) && Field->type() == dom::element_type::DOUBLE)
      Out += fmt::format("{}", Real); // So that 12.0 is the key 12.
    else
      Out += simdjson::minify(*Field);
  }
}

/// \p Number as \p Line spells it after the last name of \p Path. A double has
/// too few digits for the nanoseconds of a date.
static long double refine(double Number, StringRef Line, StringRef Path) {
  StringRef Name = Path.substr(Path.rfind('.') + 1);
  constexpr double Slack = 1e-15;
  for (size_t At = Line.find(Name); At != StringRef::npos;
       At = Line.find(Name, At + 1)) {
    StringRef Text = Line.drop_front(At + Name.size());
    uint64_t Whole = 0;
    auto Take = [&](StringRef Sign) {
      bool IsThere = Text.consume_front(Sign);
      Text = Text.ltrim();
      return IsThere;
    };
    if (!Take("\"") || !Take(":") || Text.consumeInteger(10, Whole))
      continue;
    long double Exact =
        Whole + (Text.starts_with(".") ? takeFraction(Text) : 0);
    if (int Power = 0; Text.consume_front_insensitive("e") &&
                       !Text.ltrim('+').consumeInteger(10, Power))
      Exact *= std::pow(10.0L, Power);
    if (std::abs(Exact - Number) <= Number * Slack)
      return Exact;
  }
  return Number;
}

static std::optional<long double> readTime(dom::element Field, StringRef Line,
                                           StringRef Path, bool &IsDate) {
  if (int64_t Number = 0; !Field.get(Number))
    return Number;
  if (uint64_t Number = 0; !Field.get(Number))
    return Number;
  if (double Number = 0; !Field.get(Number))
    return refine(Number, Line, Path);
  std::string_view View;
  if (Field.get(View))
    return std::nullopt;
  StringRef Text = View;
  if (std::optional<long double> Date = parseTimestamp(Text)) {
    IsDate = true;
    return Date;
  }
  uint64_t Whole = 0;
  if (Text.consumeInteger(10, Whole))
    return std::nullopt;
  long double Time = Whole + takeFraction(Text);
  return Text.empty() ? std::optional(Time) : std::nullopt;
}

/// JSON allows numbers of any size and halves of surrogate pairs, and simdjson
/// does not. Python also writes `NaN` and `Infinity`. This turns them all into
/// the text that spells them.
static std::string withinRange(StringRef Line) {
  constexpr size_t MostDigits = 18;
  std::string Out;
  for (bool InString = false; !Line.empty();) {
    StringRef Piece = Line.take_front(Line.front() == '\\' ? 2 : 1);
    InString ^= Piece == "\"";
    if (!InString && (llvm::isDigit(Line.front()) || Line.front() == '-'))
      Piece = Line.take_front(Line.find_first_not_of("0123456789+-.eE"));
    for (StringRef Word : {"NaN", "Infinity", "-Infinity"})
      if (!InString && Line.starts_with(Word))
        Piece = Word;
    double Real = 0;
    if (!InString && llvm::to_float(Piece, Real) &&
        (!std::isfinite(Real) ||
         (Piece.size() > MostDigits && !Piece.contains('.'))))
      Out += fmt::format("\"{}\"", Piece);
    else if (Piece == "\\u" && Line.substr(2, 2).lower() >= "d8" &&
             Line.substr(2, 2).lower() <= "df")
      Out += "\\\\u";
    else
      Out += Piece;
    Line = Line.drop_front(Piece.size());
  }
  return Out;
}

static Datum toDatum(dom::element Field) {
  if (bool Flag = false; !Field.get(Flag))
    return Datum::boolean(Flag);
  if (int64_t Number = 0; !Field.get(Number))
    return Datum::integer(Number);
  if (std::string_view Text; !Field.get(Text))
    return Datum::string(Text);
  SmallVector<Datum> Items;
  SmallVector<Datum::Member> Members;
  if (dom::array List; !Field.get(List)) {
    for (dom::element Item : List)
      Items.push_back(toDatum(Item));
    return Datum::list(Items);
  }
  if (dom::object Object; !Field.get(Object)) {
    for (auto [Key, Content] : Object)
      Members.emplace_back(Datum::string(Key), toDatum(Content));
    return Datum::object(Members);
  }
  return Field.is_null() ? Datum::Null : Datum::Unknown;
}

struct LogReader::Json {
  dom::parser Parser;
  /// For the lines so near a file's end that the parser would read past it.
  std::string Padded;
};

LogReader::LogReader(const LogFields &Fields, Session &S)
    : Fields(Fields), S(S), Parser(std::make_unique<Json>()) {}

LogReader::~LogReader() = default;

void LogReader::reject(const LogCursor &At, StringRef Why) {
  if (!std::exchange(Failed, true))
    S.Diags.error(At.loc(), "{}", Why);
}

bool LogReader::readJson(LogCursor &At) {
  const char *Start = At.Text.data();
  if (size_t(At.In->File.Text.end() - At.Text.end()) <
      simdjson::SIMDJSON_PADDING) {
    Parser->Padded.assign(At.Text).append(simdjson::SIMDJSON_PADDING, ' ');
    Start = Parser->Padded.data();
  }
  dom::element Entry;
  simdjson::error_code Error =
      Parser->Parser.parse(Start, At.Text.size(), false).get(Entry);
  if (Error) // Versions of simdjson differ in what they call a huge number.
    Error = Parser->Parser
                .parse(withinRange(
                    withoutJsonExtras(At.Text).value_or(At.Text.str())))
                .get(Entry);
  if (Error)
    reject(At, fmt::format("this line is not valid JSON: {}",
                           simdjson::error_message(Error)));
  else if (!Entry.is_object())
    reject(At, "this line is not a JSON object");
  if (Failed)
    return false;

  joinFields(Entry, Fields.Event, false, At.Event);
  joinFields(Entry, Fields.Key, Fields.Key.size() > 1, At.Key);
  At.Data = {};
  for (Datum Name : Fields.Data) {
    std::optional<dom::element> Field =
        findField(Entry, "data." + Name.text().str());
    if (!Field)
      Field = findField(Entry, Name.text());
    if (Field)
      At.Data = At.Data.with(Name, toDatum(*Field));
  }
  std::optional<dom::element> Stamp = findField(Entry, Fields.Time);
  At.HasTime = Stamp.has_value();
  if (!Stamp)
    return true;
  bool IsDate = false;
  std::optional<long double> Time =
      readTime(*Stamp, At.Text, Fields.Time, IsDate);
  if (!Time)
    reject(At, fmt::format("'{}' is neither a number nor a time such as "
                           "2027-01-31T12:00:00.25Z",
                           Fields.Time));
  else if (std::exchange(UsesDates, IsDate) == !IsDate)
    reject(At, fmt::format("'{}' is a date in some entries and a number in "
                           "others, so they cannot be put in order",
                           Fields.Time));
  At.Time = Time.value_or(0);
  return !Failed;
}

bool LogReader::advance(LogCursor &At) {
  constexpr unsigned ReleaseShift = 21;
  const Source &File = At.In->File;
  auto Stretch = [&] {
    return (File.Text.end() - At.Rest.data()) >> ReleaseShift;
  };
  while (!Failed && !At.Rest.empty()) {
    auto Before = Stretch();
    At.Text = At.In->takeLine(At.Rest);
    ++At.Line;
    if (Stretch() != Before || At.Rest.empty())
      S.Sources.release(File);
    if (At.Text.empty())
      continue;
    if (At.In->Layout == Trace::Format::JsonLines)
      return readJson(At);
    At.Event = At.Text;
    if (!Fields.Data.empty())
      At.Data = parseMembers(At.Text.split('(').second.rsplit(')').first)
                    .value_or(Datum());
    return true;
  }
  return false;
}
