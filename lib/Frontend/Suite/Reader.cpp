// A saved suite; docs/formats/README.md describes it.

#include "Support/LooseJson.h"
#include "wright/IR/Suite.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <simdjson.h>

using namespace wright;
namespace lazy = simdjson::ondemand;

namespace {
/// simdjson parses each value as it is asked for, and throws where the text
/// stops being JSON. So every value is visited, the unknown ones too.
class SuiteReader {
public:
  static constexpr int MaxDepth = 100;

  SuiteReader(const Source &File, Diagnostics &Diags)
      : File(File), Diags(Diags), Padded(File.Text.data(), File.Text.size()) {}

  std::unique_ptr<Suite> read() {
    simdjson::error_code Error = Parser.iterate(Padded).get(Json);
    Loc Where = Error ? findBrokenString() : Loc();
    if (!Error) {
      try {
        return readSuite();
      } catch (const simdjson::simdjson_error &Thrown) {
        Error = Thrown.error();
        Where = Error == simdjson::INCOMPLETE_ARRAY_OR_OBJECT
                    ? File.locAt(File.Text.rtrim().size())
                    : here();
      }
    }
    if (Error == simdjson::DEPTH_ERROR)
      Diags.error(Where, "this nests deeper than the limit of {}", MaxDepth);
    else
      Diags.error(Where, "this is not valid JSON: {}",
                  simdjson::error_message(Error));
    return nullptr;
  }

private:
  using Type = lazy::json_type;

  Loc here() {
    const char *At = nullptr;
    return Json.current_location().get(At)
               ? File.locAt(File.Text.rtrim().size())
               : File.locAt(At - Padded.data(), 1);
  }

  /// The first string that its line does not close. simdjson finds that there
  /// is one before it parses anything, and does not say where.
  Loc findBrokenString() const {
    size_t Open = StringRef::npos;
    for (size_t I = 0; I < File.Text.size(); ++I) {
      unsigned char C = File.Text[I];
      if (Open != StringRef::npos && C < ' ')
        break;
      if (C == '"')
        Open = Open == StringRef::npos ? I : StringRef::npos;
      I += C == '\\';
    }
    return Open == StringRef::npos ? File.wholeFile() : File.locAt(Open, 1);
  }

  /// Appends \p V without blanks.
  void copy(lazy::value V, std::string &Out) {
    Type Is = V.type();
    if (Is == Type::string) {
      appendJsonString(Out, std::string_view(V));
    } else if (Is != Type::array && Is != Type::object) {
      Out += StringRef(V.raw_json_token()).rtrim();
      if (Is == Type::number)
        V.get_double().value();
      else if (Is == Type::boolean)
        V.get_bool().value();
      else if (!V.is_null())
        throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    } else if (V.current_depth() > MaxDepth) {
      throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    } else if (llvm::ListSeparator Comma(","); Is == Type::array) {
      Out += '[';
      for (lazy::value Item : V.get_array())
        copy(Item, Out += StringRef(Comma));
      Out += ']';
    } else {
      Out += '{';
      eachMember(V, [&](StringRef Key, lazy::value Member) {
        appendJsonString(Out += StringRef(Comma), Key);
        copy(Member, Out += ':');
      });
      Out += '}';
    }
  }

  /// Whether \p V has the type \p Wanted. If not, it is passed over.
  bool expect(lazy::value &V, Type Wanted) {
    if (V.type() == Wanted)
      return true;
    std::string Unused;
    copy(V, Unused);
    return false;
  }

  /// The string, or "" for anything else.
  StringRef text(lazy::value V) {
    return expect(V, Type::string) ? std::string_view(V) : "";
  }

  void eachMember(lazy::value V,
                  function_ref<void(StringRef, lazy::value)> Visit) {
    if (!expect(V, Type::object))
      return;
    for (lazy::field Member : V.get_object()) {
      std::string_view Key = Member.unescaped_key();
      Visit(Key, Member.value());
    }
  }

  /// Returns whether \p V is a list.
  template <typename Visitor> bool eachItem(lazy::value V, Visitor Visit) {
    if (!expect(V, Type::array))
      return false;
    for (lazy::value Item : V.get_array())
      Visit(Item);
    return true;
  }

  void keep(StringRef Key, lazy::value V, std::string &Extra) {
    appendJsonString(Extra += ", ", Key);
    copy(V, Extra += ": ");
  }

  std::unique_ptr<Suite> readSuite() {
    std::string Name, DerivedBy, Extra;
    std::vector<std::string> Criteria;

    Loc VersionAt;
    bool HasTests = false;
    if (Json.type() == Type::object) {
      eachMember(Json, [&](StringRef Key, lazy::value V) {
        if (Key == "version") {
          VersionAt = File.locAt(File.Text.take_front(here().Offset - File.Base)
                                     .rfind("\"version\""),
                                 9);
          if (V.type() == Type::number)
            Version = V.get_double().value();
          else if (double Quoted = 0; llvm::to_float(text(V), Quoted))
            Version = Quoted;
        } else if (Key == "name") {
          Name = text(V);
        } else if (Key == "derivedBy") {
          DerivedBy = text(V);
        } else if (Key == "criteria") {
          eachItem(V, [&](auto C) { Criteria.push_back(text(C).str()); });
        } else if (Key == "tests") {
          HasTests = eachItem(V, [&](auto Test) { readTest(Test); });
        } else {
          keep(Key, V, Extra);
        }
      });
      if (!Json.current_location().error())
        throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }
    if (!HasTests || !Version) {
      Diags.error(File.wholeFile(),
                  "this is not a suite: it has no \"version\" and "
                  "\"tests\"; -emit=suite writes one");
      return nullptr;
    }
    if (*Version != 1 && *Version != Suite::FormatVersion) {
      Diags.error(VersionAt,
                  "this suite has format version {}, and this "
                  "wrightc reads versions up to {}",
                  *Version, Suite::FormatVersion);
      return nullptr;
    }
    auto Result = std::make_unique<Suite>(Name.empty() ? File.stem() : Name,
                                          File.wholeFile());
    Result->IsSaved = true;
    Result->DerivedBy = std::move(DerivedBy);
    Result->Criteria = std::move(Criteria);
    Result->Extra = std::move(Extra);
    Result->Events = std::move(Events);
    for (auto [Index, Next] : llvm::enumerate(Tests)) {
      if (Next.Fault.empty() && Result->find(Next.Test.Id))
        Next.Fault = "has the same id as an earlier one";
      if (!Next.Fault.empty()) {
        Diags.error(Next.Where, "test {} of this suite {}", Index + 1,
                    Next.Fault);
        return nullptr;
      }
      Result->add(std::move(Next.Test));
    }
    return Result;
  }

  void readNote(lazy::value Fields, TestCase &Into) {
    auto &Note = Into.Notes.emplace_back();
    Note.Step = NoIndex;
    eachMember(Fields, [&](StringRef Key, lazy::value V) {
      if (Key == "step" && V.type() == Type::number) {
        double Step = V.get_double();
        if (Step >= 0 && Step < NoIndex && Step == std::floor(Step))
          Note.Step = static_cast<uint32_t>(Step);
      } else if (StringRef Text = text(V); Key == "guard") {
        Note.Guard = Text;
      } else if (Key == "action") {
        Note.Action = Text;
      }
    });
  }

  /// A number of a script, which an editor may have spelled as 2.0 or 2e3.
  int64_t readInteger(lazy::value V) {
    constexpr double MostExact = 0x1p53;
    StringRef Text = StringRef(V.raw_json_token()).rtrim();
    if (int64_t Whole = 0; !V.get_int64().get(Whole))
      return Whole;
    double Number = V.get_double();
    if (Number == std::floor(Number) && std::abs(Number) < MostExact)
      return static_cast<int64_t>(Number);
    Tests.back().Fault = "has a number in its \"script\" that is not a whole "
                         "one of at most 64 bits";
    Tests.back().Where = File.locAt(Text.data() - Padded.data(), Text.size());
    return 0;
  }

  Datum readDatum(lazy::value V) {
    if (V.current_depth() > MaxDepth)
      throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    SmallVector<Datum> Items;
    SmallVector<Datum::Member> Members;
    switch (V.type()) {
    case Type::string:
      return Datum::string(text(V));
    case Type::number:
      return Datum::integer(readInteger(V));
    case Type::boolean:
      return Datum::boolean(V.get_bool());
    case Type::array:
      eachItem(V, [&](lazy::value Item) { Items.push_back(readDatum(Item)); });
      return Datum::list(Items);
    case Type::object:
      eachMember(V, [&](StringRef Key, lazy::value Item) {
        Datum Name = Datum::string(Key);
        Members.emplace_back(Name, readDatum(Item));
      });
      return Datum::object(Members);
    default:
      text(V);
      return Datum::Null;
    }
  }

  ScriptStep readStep(lazy::value Fields) {
    Datum Read = readDatum(Fields);
    auto Get = [&](StringRef Key) {
      Datum Member = Read.find(Datum::string(Key)).value_or(Datum());
      bool IsEmpty = Member.kind() == Datum::Null ||
                     (Member.kind() >= Datum::List && Member.items().empty() &&
                      Member.members().empty());
      return IsEmpty ? Datum() : Member;
    };
    return {Get("event").kind() == Datum::String
                ? Events.intern(Get("event").text())
                : Tau,
            Get("ignored") == Datum::boolean(true),
            Get("wait").kind() == Datum::Integer ? Get("wait").number() : 0,
            Get("data"),
            Get("given"),
            Get("states"),
            Get("variables"),
            Get("outputs"),
            Get("assumes")};
  }

  void readTest(lazy::value Fields) {
    Entry &Next = Tests.emplace_back();
    Next.Where = here();
    TestCase &Test = Next.Test;
    bool HasEvents = false;
    eachMember(Fields, [&](StringRef Key, lazy::value V) {
      if (Key == "id") {
        Test.Id = text(V);
      } else if (Key == "name" && V.type() == Type::string) {
        Test.Name = text(V);
      } else if (Key == "events") {
        HasEvents = eachItem(V, [&](lazy::value Event) {
          bool IsName = expect(Event, Type::string);
          StringRef Name = IsName ? std::string_view(Event) : "tau";
          if (Name == "tau")
            Next.Fault = "has a step that is not the name of an event";
          Test.Events.push_back(Events.intern(Name));
        });
      } else if (Key == "script" && Version != 1) {
        eachItem(V, [&](lazy::value Item) {
          Test.Script.push_back(readStep(Item));
        });
      } else if (Key == "notes") {
        eachItem(V, [&](lazy::value Note) { readNote(Note, Test); });
      } else {
        keep(Key, V, Test.Extra);
      }
    });
    uint32_t Last = 0;
    for (const auto &Note : Test.Notes)
      if (Note.Step >= std::max<size_t>(Test.Events.size(), 1) ||
          Note.Step < std::exchange(Last, Note.Step))
        Next.Fault = "has a note that is out of order, or on no step";
    std::vector<LabelId> Sent;
    for (const ScriptStep &Own : Test.Script)
      if (Own.Event != Tau || Own.Wait < 0)
        Sent.push_back(Own.Event);
    if (!Test.Script.empty() &&
        (Sent != Test.Events || Test.Script[0].Event != Tau))
      Next.Fault = "has a \"script\" that is not a start-up and then its "
                   "\"events\"; delete the script, and select makes it anew";
    if (!HasEvents)
      Next.Fault = "has no list of \"events\"";
  }

  /// A test, which is judged once the version is known.
  struct Entry {
    TestCase Test;
    Loc Where;
    StringRef Fault;
  };

  const Source &File;
  Diagnostics &Diags;
  simdjson::padded_string Padded;
  lazy::parser Parser;
  lazy::document Json;
  LabelTable Events;
  std::optional<double> Version;
  std::vector<Entry> Tests;
};
} // namespace

static void readSuites(ArrayRef<Source> Files, Module &M, Session &S) {
  for (Source File : Files) {
    std::optional<std::string> Plain = withoutJsonExtras(File.Text);
    if (Plain)
      File.Text = *Plain;
    if (std::unique_ptr<Suite> Read = SuiteReader(File, S.Diags).read())
      M.add(std::move(Read));
  }
}

void registerSuiteReader(Registry &R) {
  R.addReader({.Name = "suite",
               .Extensions = {".suite", ".suite.json"},
               .Summary = "a saved test suite",
               .Read = readSuites,
               .Claims = [](const llvm::StringSet<> &Members) {
                 return Members.contains("tests.events") ||
                        (Members.contains("tests") &&
                         Members.contains("derivedBy"));
               }});
}
