#include "Languages.h"

using namespace wright;

static constexpr StringLiteral Includes = R"(
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

)";

static constexpr StringLiteral CppPlayer = R"cpp(
using Fields = std::vector<std::string>;
using Values = std::map<std::string, std::string>;
struct Line {
  std::string key;
  Fields fields;

  std::string verb() const { return key.substr(0, key.find(' ')); }
  std::string name() const { return key.substr(key.find(' ') + 1); }
};

inline std::vector<Line> parse(const char *text) {
  std::vector<Line> lines;
  for (Fields fields(1); *text; ++text) {
    if (*text == '\n') {
      lines.push_back({fields[0], Fields(fields.begin() + 1, fields.end())});
      fields.assign(1, "");
    } else if (*text == '\t') {
      fields.emplace_back();
    } else if (*text == '%') {
      ++text;
      fields.back() += *text == 't' ? '\t' : *text == 'n' ? '\n' : *text == 'z' ? '\0' : '%';
    } else {
      fields.back() += *text;
    }
  }
  return lines;
}

inline const std::vector<Fields> &rows(std::string_view key) {
  static const std::vector<Fields> none;
  static const auto all = [] {
    std::unordered_map<std::string, std::vector<Fields>> byKey;
    for (const Line &line : parse(model()))
      byKey[line.key].push_back(line.fields);
    return byKey;
  }();
  auto found = all.find(std::string(key));
  return found == all.end() ? none : found->second;
}

inline const Fields *row(const std::string &key) {
  const std::vector<Fields> &found = rows(key);
  return found.empty() ? nullptr : &found[0];
}

inline bool has(const Fields &fields, const std::string &text) {
  return std::find(fields.begin(), fields.end(), text) != fields.end();
}

inline std::string either(const Fields &names, const std::string &joint = " or ") {
  std::string text;
  for (const std::string &name : names)
    text += (text.empty() ? "'" : joint + "'") + name + "'";
  return text.empty() ? "nothing" : text;
}

inline bool matches(std::string_view glob, std::string_view text) {
  size_t g = 0, t = 0, star = glob.npos, mark = 0;
  while (t < text.size()) {
    if (g < glob.size() && glob[g] == '*') {
      star = g++;
      mark = t;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == text[t])) {
      ++t;
      if (glob[g++] == '?')
        while (t < text.size() && (text[t] & 0xC0) == 0x80)
          ++t;
    } else if (star != glob.npos) {
      g = star + 1;
      t = ++mark;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == glob.npos;
}

// Where the model's parts stand after an event; empty if it cannot be.
inline Fields after(Fields nodes, const std::string &event) {
  const Fields *parties = row("event " + event);
  if (!parties)
    return {};
  for (const std::string &part : *parties) {
    std::string &node = nodes[std::stoul(part)];
    const Fields *arc = row("arc " + node + " " + event);
    if (!arc)
      return {};
    node = arc->front();
  }
  return nodes;
}

[[maybe_unused]] inline std::string text(const char *value) {
  return value ? value : "";
}
template <typename T> std::string text(const T &value);
template <typename T> std::string text(const std::optional<T> &value) {
  return value ? text(*value) : "";
}
template <typename T> std::string text(const T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    auto whole = static_cast<long long>(value);
    return static_cast<T>(whole) == value ? std::to_string(whole) : testing::PrintToString(value);
  } else if constexpr (std::is_constructible_v<std::string, T>) {
    return std::string(value);
  } else {
    std::string items;
    for (const auto &item : value)
      items += "," + text(item);
    return "[" + items.erase(0, 1) + "]";
  }
}

inline std::string unquoted(const std::string &value) {
  return value[0] == '"' ? value.substr(1, value.size() - 2) : value;
}

[[maybe_unused]] inline std::string valueOf(const Values &values, const char *name,
                                            const char *otherwise) {
  return values.count(name) ? values.at(name) : otherwise;
}

inline std::string without(std::string text, std::string_view characters) {
  auto isOne = [&](char c) { return characters.find(c) != characters.npos; };
  text.erase(std::remove_if(text.begin(), text.end(), isOne), text.end());
  return text;
}

class Fixture : public ::testing::Test {
public:
  static inline int passedTests = 0, inconclusiveTests = 0;

  static void TearDownTestSuite() {
    if (inconclusiveTests && !passedTests)
      ADD_FAILURE() << "no test passed: inconclusive tests show nothing";
  }

  virtual void setUpSystem() {}
  virtual void runCode(int code, const std::string &event, const Values &values) = 0;
  virtual std::string readVariable(int code) = 0;
  // Nothing if the mapping observes nothing; "" if the system is quiet.
  virtual std::optional<std::string> nextObservation() { return std::nullopt; }
  virtual std::string observedState() { return ""; }
};

// Plays a test's steps, and holds what it observes to the model.
class Player {
public:
  Player(Fixture &fixture, const char *script) : system(fixture), pending(parse(script)) {
    std::reverse(pending.begin(), pending.end());
  }

  void play(const char *name = nullptr) {
    if (name) {
      std::cout << "[   NAME   ] " << name << std::endl;
      Fixture::RecordProperty("title", name);
    }
    for (; !pending.empty() && pending.back().verb() == "early"; pending.pop_back())
      run(pending.back());
    system.setUpSystem();
    bool quiet = false, observes = !nodes.empty();
    while (goesOn()) {
      std::string verb = pending.empty() ? "" : pending.back().verb();
      bool listens = !has({"arrange", "given", "set", "at", "fail", "skip"}, verb);
      if (observes && listens && !quiet && idle < patience) {
        std::optional<std::string> seen = system.nextObservation();
        observes = seen.has_value();
        quiet = seen && seen->empty();
        if (seen && !quiet)
          accept(*seen);
      } else if (verb == "expect" || pending.empty()) {
        return finish(quiet);
      } else {
        Line step = pending.back();
        pending.pop_back();
        perform(step);
        quiet = quiet && has({"then", "state", "states", "check"}, verb);
        idle = 0;
      }
    }
  }

private:
  static bool goesOn() { return !Fixture::HasFailure() && !Fixture::IsSkipped(); }

  std::string story() const {
    std::string last;
    for (size_t i = std::max<size_t>(history.size(), 12) - 12; i < history.size(); ++i)
      last += (last.empty() ? "\nafter: " : ", ") + history[i];
    return last;
  }

  std::string explain(const std::string &why) const {
    std::string planned = "step " + std::to_string(history.size());
    if (const Fields *line = pending.empty() ? nullptr : row("line " + pending.back().name()))
      planned += ", " + pending.back().name() + ", " + line->front();
    return (place.empty() ? planned : place) + ": " + why + story();
  }

  void fail(const std::string &why) const { ADD_FAILURE() << explain(why); }

  static bool isIgnored(const std::string &name) {
    const Fields &globs = rows("ignore").at(0);
    return std::any_of(globs.begin(), globs.end(), [&](auto &glob) { return matches(glob, name); });
  }

  void giveUp(const std::string &why) const {
    ++Fixture::inconclusiveTests;
    GTEST_SKIP() << "inconclusive: " << why << story();
  }

  std::string allowed() const {
    Fields events;
    for (const std::string &event : rows("observations").at(0))
      if (!after(nodes, event).empty())
        events.push_back(event);
    return either(events);
  }

  bool isRun(size_t without) const {
    Fields at = nodes;
    for (size_t i = pending.size(); i-- > 0 && !at.empty();)
      if (i != without && (pending[i].verb() == "send" || pending[i].verb() == "expect"))
        at = after(std::move(at), pending[i].name());
    return !at.empty();
  }

  // Whether `holds` is true of whatever a part may settle on.
  template <typename Test> bool always(size_t part, Test holds) const {
    const std::vector<Fields> &offers = rows("offer " + nodes[part]);
    return !offers.empty() && std::all_of(offers.begin(), offers.end(), holds);
  }

  bool mustSpeak() const {
    for (size_t part = 0; part < nodes.size(); ++part) {
      auto isSure = [&](const std::string &event) {
        for (const std::string &other : rows("event " + event).at(0))
          if (std::stoul(other) != part &&
              !always(std::stoul(other), [&](const Fields &offer) { return has(offer, event); }))
            return false;
        return true;
      };
      if (always(part, [&](const Fields &offer) {
            return std::any_of(offer.begin(), offer.end(), isSure);
          }))
        return true;
    }
    return false;
  }

  void accept(const std::string &name) {
    ++idle;
    const Fields *known = row("name " + name);
    if (!known && !isIgnored(name))
      return fail("observed '" + name + "', which is no event of the model");
    if (!known || known->empty())
      return;
    const std::string &event = known->front();
    Fields next = after(nodes, event);
    if (next.empty())
      return fail("observed '" + event + "', but the model allows " + allowed());
    nodes = next;
    size_t end = pending.size();
    while (end > 0 && pending[end - 1].key != "expect " + event)
      --end;
    if (end > 0 && (end == pending.size() || isRun(end - 1))) {
      pending.erase(pending.begin() + static_cast<std::ptrdiff_t>(end - 1));
      idle = 0;
    } else if (!isRun(pending.size())) {
      giveUp("the model allows '" + event + "', but the test planned otherwise");
    }
    history.push_back(event);
  }

  void run(const Line &step) {
    const Fields *code = row("code " + step.key);
    if (!code)
      return;
    Values values;
    for (size_t i = 1; i < step.fields.size(); i += 2)
      values[step.fields[i - 1]] = unquoted(step.fields[i]);
    SCOPED_TRACE((place.empty() ? "" : place + ": ") + step.key + story());
    bool mustThrow = step.verb() == "refuse";
#if GTEST_HAS_EXCEPTIONS
    try {
      system.runCode(std::stoi(code->front()), step.name(), values);
    } catch (const std::exception &error) {
      if (!mustThrow && place.empty())
        throw;
      if (!mustThrow)
        fail("'" + step.key + "' raised " + error.what());
      return;
    } catch (...) {
      if (!mustThrow)
        throw;
      return;
    }
#else
    system.runCode(std::stoi(code->front()), step.name(), values);
#endif
    if (mustThrow)
      fail("'" + step.name() + "' was accepted, but should be rejected");
  }

  void checkOutputs(Fields due) {
    for (size_t left = patience + due.size(); left > 0; --left) {
      std::string seen = system.nextObservation().value_or("");
      const Fields *known = row("name " + seen);
      if (seen.empty())
        break;
      if (!due.empty() && (seen == due[0] || seen == due[0].substr(0, due[0].find('(')) ||
                           due[0] == seen.substr(0, seen.find('(')) + "(...)"))
        due.erase(due.begin());
      else if (!(known && known->empty()) && !isIgnored(seen))
        return fail("observed '" + seen + "', but the model gives " + either(due, ", "));
    }
    if (!due.empty())
      fail("observed nothing, but the model gives " + either(due, ", "));
  }

  void checkStates(const Fields &due) {
    std::string state = system.observedState(), whole;
    for (const std::string &name : due)
      whole += (whole.empty() ? "" : "+") + name;
    Fields parts(1), wanted;
    for (char c : without(state.substr(0, state.find('@')), "[] "))
      c == '+' || c == ',' ? parts.emplace_back() : parts.back() += c;
    for (const std::string &name : due)
      wanted.push_back(without(name, "[] "));
    if (state != whole &&
        !std::is_permutation(parts.begin(), parts.end(), wanted.begin(), wanted.end()))
      fail("the state is '" + state + "', but should be '" + whole + "'");
  }

  void check(const Line &step) {
    std::string seen = system.readVariable(std::stoi(row("code " + step.key)->front()));
    const std::string &due = step.fields[0];
    if (due[0] == '[' || due[0] == '{' ? without(seen, " \"") != without(due, " \"")
                                       : seen != unquoted(due))
      fail("'" + step.name() + "' is " + seen + ", but should be " + due);
  }

  void perform(const Line &step) {
    if (step.key == "fail") {
      ADD_FAILURE() << step.fields[0];
    } else if (step.key == "at") {
      place.clear();
      for (const std::string &field : step.fields)
        place += (place.empty() || field.empty() ? "" : ", ") + field;
      if (!step.fields[1].empty() && nodes.empty())
        history.push_back(step.fields[1]);
    } else if (step.key == "outputs") {
      checkOutputs(step.fields);
    } else if (step.key == "states") {
      checkStates(step.fields);
    } else if (step.verb() == "check") {
      check(step);
    } else if (step.key == "skip") {
      giveUp(step.fields[0]);
    } else if (step.key == "state") {
      if (std::string state = system.observedState(); !has(step.fields, state))
        fail("the state is '" + state + "', but should be " + either(step.fields));
    } else {
      if (step.verb() == "send" && !nodes.empty()) {
        nodes = after(nodes, step.name());
        history.push_back(step.name());
      }
      run(step);
    }
  }

  void finish(bool quiet) const {
    if (quiet && mustSpeak())
      fail("observed nothing, but the model requires " + allowed());
    else if (!pending.empty())
      giveUp("'" + pending.back().name() + "' did not come, which the model allows");
    else
      ++Fixture::passedTests;
  }

  static constexpr int patience = 10000;
  Fixture &system;
  std::vector<Line> pending;
  Fields nodes = rows("start").at(0), history;
  std::string place;
  int idle = 0;
};
} // namespace wrightc
)cpp";

static void writeOverride(raw_ostream &OS, StringRef Heading, StringRef Body) {
  if (Body.empty())
    return;
  OS << "\n  " << Heading << " override {\n";
  writeCode(OS, Body, 4);
  OS << "  }\n";
}

static std::string returnText(StringRef Value) {
  return Value.empty() ? ""
                       : fmt::format("return wrightc::text(\n    {}\n);",
                                     Value.rtrim(';'));
}

static std::string declareInCpp(StringRef Name, Snippet::Type Type) {
  static constexpr StringRef Forms[] = {
      R"(bool {0} = wrightc::valueOf(wrightcValues, "{0}", "") == "true")",
      R"(int {0} = std::stoi(wrightc::valueOf(wrightcValues, "{0}", "0")))",
      R"(long long {0} = std::stoll(wrightc::valueOf(wrightcValues, "{0}", "0")))",
      R"(std::string {0} = wrightc::valueOf(wrightcValues, "{0}", ""))",
      R"(std::string {0} = wrightc::valueOf(wrightcValues, "{0}", "null"))",
      "wrightc::Values {0} = wrightcValues"};
  return fmt::format(fmt::runtime(std::string_view(Forms[Type])), Name);
}

static void writeCases(raw_ostream &OS, ArrayRef<Snippet> Code,
                       bool OfExpressions) {
  OS << " override {\n    switch (wrightcCode) {\n";
  for (auto [I, S] : llvm::enumerate(Code)) {
    if (S.IsExpression != OfExpressions)
      continue;
    OS << "    case " << I << ": {\n";
    for (const auto &[Name, Type] : S.Locals)
      OS << "      [[maybe_unused]] " << declareInCpp(Name, Type) << ";\n";
    writeCode(OS, OfExpressions ? returnText(S.Code) : S.Code, 6);
    OS << "    } break;\n";
  }
  OS << "    default:\n      return" << (OfExpressions ? " \"\"" : "")
     << ";\n    }\n  }\n";
}

void wright::writeGTest(const TestPlan &S, raw_ostream &OS) {
  OS << "// " << GeneratedNotice << '\n' << Includes;
  writeCode(OS, S.Around.Preamble, 0);
  OS << "\nnamespace {\nnamespace wrightc {\ninline const char *model() {\n"
        "  return";
  writeLiterals(OS, S.Model, Framework::GTest, 6);
  OS << ";\n}\n" << CppPlayer;

  OS << "\nclass " << S.ClassName << " : public wrightc::Fixture {\npublic:\n";
  writeCode(OS, S.Around.Members, 2);
  writeOverride(OS, "void setUpSystem()", S.Around.Setup);
  writeOverride(OS, "void TearDown()", S.Around.Teardown);
  writeOverride(OS, "std::optional<std::string> nextObservation()",
                returnText(S.Around.Observe));
  writeOverride(OS, "std::string observedState()", returnText(S.Around.State));
  OS << "\n  void runCode(int wrightcCode, [[maybe_unused]] const std::string "
        "&event,\n               [[maybe_unused]] const wrightc::Values "
        "&wrightcValues)";
  writeCases(OS, S.Code, false);
  OS << "\n  std::string readVariable(int wrightcCode)";
  writeCases(OS, S.Code, true);
  OS << "};\n";

  for (const TestPlan::Test &Test : S.Tests) {
    OS << "\nTEST_F(" << S.ClassName << ", " << Test.Function
       << ") {\n  wrightc::Player(*this,";
    writeLiterals(OS, Test.Steps, Framework::GTest, 6);
    OS << ").play(";
    if (!Test.Name.empty())
      writeLiteral(OS, Test.Name, Framework::GTest);
    OS << ");\n}\n";
  }
  OS << "} // namespace\n";
}
