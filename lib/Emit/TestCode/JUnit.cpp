#include "Languages.h"

using namespace wright;

static constexpr StringLiteral Imports = R"(
import java.util.*;
import org.junit.jupiter.api.*;

)";

static constexpr StringLiteral JavaPlayer = R"java(
  private static final Map<String, List<List<String>>> WRIGHTC_ROWS = new HashMap<>();
  private static int wrightcPassed, wrightcInconclusive;

  static {
    for (List<String> line : wrightcLines(wrightcModel()))
      WRIGHTC_ROWS.computeIfAbsent(line.get(0), key -> new ArrayList<>())
          .add(line.subList(1, line.size()));
  }

  private static List<List<String>> wrightcLines(String... text) {
    List<List<String>> lines = new ArrayList<>();
    for (String line : String.join("", text).split("\n")) {
      List<String> fields = new ArrayList<>();
      for (String field : line.split("\t", -1))
        fields.add(field.replace("%t", "\t").replace("%n", "\n").replace("%z", "\0")
            .replace("%p", "%"));
      lines.add(fields);
    }
    return lines;
  }

  @AfterAll
  static void somethingPasses() {
    if (wrightcInconclusive > 0 && wrightcPassed == 0)
      Assertions.fail("no test passed: inconclusive tests show nothing");
  }

  /** Plays a test's steps, and holds what it observes to the model. */
  private final class WrightcPlayer {
    private static final int PATIENCE = 10000;
    private final List<List<String>> pending;
    private final List<String> history = new ArrayList<>();
    private List<String> nodes = row("start");
    private String place;
    private int idle;

    WrightcPlayer(String... script) {
      pending = wrightcLines(script);
      Collections.reverse(pending);
    }

    void play() throws Exception {
      while (!pending.isEmpty() && verb(pending.size() - 1).equals("early"))
        run(name(pending.size() - 1), pending.remove(pending.size() - 1));
      wrightcSetUp();
      boolean quiet = false, observes = WRIGHTC_OBSERVES && !nodes.isEmpty();
      while (true) {
        String verb = pending.isEmpty() ? "" : verb(pending.size() - 1);
        boolean listens =
            !Arrays.asList("arrange", "given", "set", "at", "fail", "skip").contains(verb);
        if (observes && listens && !quiet && idle < PATIENCE) {
          String seen = text(wrightcObserve());
          quiet = seen.isEmpty();
          if (!quiet)
            accept(seen);
        } else if (verb.equals("expect") || pending.isEmpty()) {
          break;
        } else {
          perform(verb, name(pending.size() - 1), pending.remove(pending.size() - 1));
          quiet = quiet && Arrays.asList("then", "state", "states", "check").contains(verb);
          idle = 0;
        }
      }
      if (quiet && mustSpeak())
        fail("observed nothing, but the model requires " + allowed());
      if (!pending.isEmpty())
        giveUp("'" + name(pending.size() - 1) + "' did not come, which the model allows");
      ++wrightcPassed;
    }

    private List<String> row(String key) {
      return WRIGHTC_ROWS.containsKey(key) ? WRIGHTC_ROWS.get(key).get(0) : null;
    }

    private String verb(int index) {
      return pending.get(index).get(0).split(" ", 2)[0];
    }

    private String name(int index) {
      String key = pending.get(index).get(0);
      return key.substring(key.indexOf(' ') + 1);
    }

    private String text(Object value) {
      Object held = value instanceof Optional ? ((Optional<?>) value).orElse(null) : value;
      if (held instanceof Number && ((Number) held).doubleValue() == ((Number) held).longValue())
        return Long.toString(((Number) held).longValue());
      if (held != null && held.getClass().isArray())
        return Arrays.deepToString(new Object[] {held}).replaceAll("^.|.$", "");
      return held == null ? "" : held.toString();
    }

    private String either(List<String> names) {
      return names.isEmpty() ? "nothing" : "'" + String.join("' or '", names) + "'";
    }

    private String story() {
      List<String> last = history.subList(Math.max(history.size() - 12, 0), history.size());
      return last.isEmpty() ? "" : "\nafter: " + String.join(", ", last);
    }

    private String explain(String why) {
      String planned = "step " + history.size();
      String event = pending.isEmpty() ? "" : name(pending.size() - 1);
      if (row("line " + event) != null)
        planned += ", " + event + ", " + row("line " + event).get(0);
      return (place == null ? planned : place) + ": " + why + story();
    }

    private void fail(String why) {
      Assertions.fail(explain(why));
    }

    private void giveUp(String why) {
      ++wrightcInconclusive;
      Assumptions.assumeTrue(false, "inconclusive: " + why + story());
    }

    /** Where the model's parts stand after an event; null if it cannot be. */
    private List<String> after(List<String> from, String event) {
      if (row("event " + event) == null)
        return null;
      List<String> next = new ArrayList<>(from);
      for (String part : row("event " + event)) {
        List<String> arc = row("arc " + from.get(Integer.parseInt(part)) + " " + event);
        if (arc == null)
          return null;
        next.set(Integer.parseInt(part), arc.get(0));
      }
      return next;
    }

    private String allowed() {
      List<String> events = new ArrayList<>(row("observations"));
      events.removeIf(event -> after(nodes, event) == null);
      return either(events);
    }

    private boolean isRun(int without) {
      List<String> at = nodes;
      for (int i = pending.size() - 1; i >= 0 && at != null; --i)
        if (i != without && (verb(i).equals("send") || verb(i).equals("expect")))
          at = after(at, name(i));
      return at != null;
    }

    /** Whether a test holds for whatever a part may settle on. */
    private boolean always(int part, java.util.function.Predicate<List<String>> holds) {
      List<List<String>> offers = WRIGHTC_ROWS.get("offer " + nodes.get(part));
      return offers != null && offers.stream().allMatch(holds);
    }

    private boolean isSure(String event, int part) {
      return row("event " + event).stream().mapToInt(Integer::parseInt)
          .allMatch(other -> other == part || always(other, offer -> offer.contains(event)));
    }

    private boolean mustSpeak() {
      return java.util.stream.IntStream.range(0, nodes.size()).anyMatch(
          part -> always(part, offer -> offer.stream().anyMatch(event -> isSure(event, part))));
    }

    private boolean matches(String glob, String name) {
      StringBuilder pattern = new StringBuilder("(?s)");
      glob.codePoints().forEach(c -> pattern.append(
          c == '*' ? ".*" : c == '?' ? "." : "\\x{" + Integer.toHexString(c) + "}"));
      return name.matches(pattern.toString());
    }

    private boolean isIgnored(String name) {
      return row("ignore").stream().anyMatch(glob -> matches(glob, name));
    }

    private void accept(String name) {
      ++idle;
      List<String> known = row("name " + name);
      if (known == null && !isIgnored(name))
        fail("observed '" + name + "', which is no event of the model");
      if (known == null || known.isEmpty())
        return;
      String event = known.get(0);
      List<String> next = after(nodes, event);
      if (next == null)
        fail("observed '" + event + "', but the model allows " + allowed());
      nodes = next;
      int index = pending.size() - 1;
      while (index >= 0 && !pending.get(index).get(0).equals("expect " + event))
        --index;
      if (index >= 0 && (index == pending.size() - 1 || isRun(index))) {
        pending.remove(index);
        idle = 0;
      } else if (!isRun(-1)) {
        giveUp("the model allows '" + event + "', but the test planned otherwise");
      }
      history.add(event);
    }

    private Object value(String text) {
      if (text.startsWith("\""))
        return text.substring(1, text.length() - 1);
      if (text.equals("true") || text.equals("false"))
        return Boolean.valueOf(text);
      if (!text.matches("-?\\d+"))
        return text.equals("null") ? null : text;
      long number = Long.parseLong(text);
      return number == (int) number ? (Object) (int) number : (Object) number;
    }

    private void run(String name, List<String> step) throws Exception {
      List<String> code = row("code " + step.get(0));
      Map<String, Object> values = new LinkedHashMap<>();
      for (int i = 2; i < step.size(); i += 2)
        values.put(step.get(i - 1), value(step.get(i)));
      boolean mustThrow = step.get(0).startsWith("refuse ");
      try {
        if (code != null)
          wrightcRun(Integer.parseInt(code.get(0)), name, values);
      } catch (Exception | AssertionError error) {
        if (mustThrow)
          return;
        if (place == null || error instanceof org.opentest4j.TestAbortedException)
          throw error;
        Assertions.fail(explain("'" + step.get(0) + "' raised " + error), error);
      }
      if (mustThrow)
        fail("'" + name + "' was accepted, but should be rejected");
    }

    private void checkOutputs(List<String> due) throws Exception {
      for (int left = PATIENCE + due.size(); left > 0; --left) {
        String seen = text(wrightcObserve());
        if (seen.isEmpty())
          break;
        if (!due.isEmpty() && (seen.equals(due.get(0)) || due.get(0).startsWith(seen + "(") ||
                               due.get(0).equals(seen.split("[(]", 2)[0] + "(...)")))
          due = due.subList(1, due.size());
        else if (!Collections.emptyList().equals(row("name " + seen)) && !isIgnored(seen))
          fail("observed '" + seen + "', but the model gives " + all(due));
      }
      if (!due.isEmpty())
        fail("observed nothing, but the model gives " + all(due));
    }

    private String all(List<String> names) {
      return names.isEmpty() ? "nothing" : "'" + String.join("', '", names) + "'";
    }

    private void checkStates(List<String> due) throws Exception {
      String state = text(wrightcState()), whole = String.join("+", due);
      Set<String> parts = new HashSet<>();
      for (String part : state.replaceAll("@.*|^\\[|\\]$", "").split("[+,]"))
        parts.add(part.trim());
      if (!state.equals(whole) && !parts.equals(new HashSet<>(due)))
        fail("the state is '" + state + "', but should be '" + whole + "'");
    }

    private void check(String name, String due) throws Exception {
      String seen = text(wrightcRun(Integer.parseInt(row("code check " + name).get(0)), name, null));
      if (due.startsWith("[") || due.startsWith("{")
              ? !seen.replaceAll("[ \"]", "").equals(due.replaceAll("[ \"]", ""))
              : !seen.equals(text(value(due))))
        fail("'" + name + "' is " + seen + ", but should be " + due);
    }

    private void perform(String verb, String name, List<String> step) throws Exception {
      List<String> fields = step.subList(1, step.size());
      if (verb.equals("fail")) {
        Assertions.fail(fields.get(0));
      } else if (verb.equals("at")) {
        place = fields.get(0);
        for (String field : fields.subList(1, fields.size()))
          place += field.isEmpty() ? "" : ", " + field;
        if (!fields.get(1).isEmpty() && nodes.isEmpty())
          history.add(fields.get(1));
      } else if (verb.equals("outputs")) {
        checkOutputs(fields);
      } else if (verb.equals("states")) {
        checkStates(fields);
      } else if (verb.equals("check")) {
        check(name, fields.get(0));
      } else if (verb.equals("skip")) {
        giveUp(fields.get(0));
      } else if (verb.equals("state")) {
        String state = text(wrightcState());
        if (!fields.contains(state))
          fail("the state is '" + state + "', but should be " + either(fields));
      } else {
        if (verb.equals("send") && !nodes.isEmpty()) {
          nodes = after(nodes, name);
          history.add(name);
        }
        run(name, step);
      }
    }
  }
}
)java";

static void writeMethod(raw_ostream &OS, StringRef Heading, StringRef Body) {
  if (Body.empty())
    return;
  OS << "\n  " << Heading << " throws Exception {\n";
  writeCode(OS, Body, 4);
  OS << "  }\n";
}

static std::string returnObject(StringRef Value) {
  return Value.empty() ? "return null;"
                       : fmt::format("return (\n    {}\n);", Value.rtrim(';'));
}

static std::string declareInJava(StringRef Name, Snippet::Type Type) {
  static constexpr StringRef Forms[] = {
      R"(boolean {0} = Boolean.TRUE.equals(wrightcValues.get("{0}"));)",
      R"(int {0} = (Integer) wrightcValues.getOrDefault("{0}", 0);)",
      R"(long {0} = ((Number) wrightcValues.getOrDefault("{0}", 0)).longValue();)",
      R"(String {0} = (String) wrightcValues.getOrDefault("{0}", "");)",
      R"(Object {0} = wrightcValues.get("{0}");)",
      "Map<String, Object> {0} = wrightcValues;"};
  return fmt::format(fmt::runtime(std::string_view(Forms[Type])), Name) + "\n";
}

static void writeJavaSnippets(raw_ostream &OS, ArrayRef<Snippet> Code) {
  static constexpr StringLiteral Parameters =
      "String event, Map<String, Object> wrightcValues";
  std::string Dispatch = "switch (code) {\n";
  for (auto [I, S] : llvm::enumerate(Code)) {
    std::string Body;
    for (const auto &[Name, Type] : S.Locals)
      Body += declareInJava(Name, Type);
    writeMethod(OS,
                fmt::format("private {} wrightcCode{}({})",
                            S.IsExpression ? "Object" : "void", I,
                            StringRef(Parameters)),
                S.IsExpression ? returnObject(S.Code) : Body + S.Code);
    Dispatch += fmt::format(
        "  case {0}: {1}wrightcCode{0}(event, wrightcValues);{2}\n", I,
        S.IsExpression ? "return " : "", S.IsExpression ? "" : " break;");
  }
  writeMethod(OS,
              fmt::format("private Object wrightcRun(int code, {})",
                          StringRef(Parameters)),
              Dispatch + "  default: break;\n}\nreturn null;");
}

void wright::writeJUnit(const TestPlan &S, raw_ostream &OS) {
  OS << "// " << GeneratedNotice << '\n';
  if (!S.Around.Package.empty())
    OS << "\npackage " << S.Around.Package << ";\n";
  OS << Imports;
  writeCode(OS, S.Around.Preamble, 0);
  OS << "\nclass " << S.ClassName << " {\n";
  writeCode(OS, S.Around.Members, 2);
  writeMethod(OS, "private void wrightcSetUp()",
              S.Around.Setup.empty() ? "return;" : S.Around.Setup);
  writeMethod(OS, "@AfterEach\n  void wrightcTearDown()", S.Around.Teardown);
  writeMethod(OS, "private Object wrightcObserve()",
              returnObject(S.Around.Observe));
  writeMethod(OS, "private Object wrightcState()",
              returnObject(S.Around.State));
  writeJavaSnippets(OS, S.Code);

  for (const TestPlan::Test &Test : S.Tests) {
    OS << "\n  @Test\n";
    if (!Test.Name.empty()) {
      writeLiteral(OS << "  @DisplayName(", Test.Function + ": " + Test.Name,
                   Framework::JUnit);
      OS << ")\n";
    }
    OS << "  void " << Test.Function
       << "() throws Exception {\n    new WrightcPlayer(";
    writeLiterals(OS, Test.Steps, Framework::JUnit, 8);
    OS << ").play();\n  }\n";
  }
  OS << "\n  private static final boolean WRIGHTC_OBSERVES = "
     << (S.Around.Observe.empty() ? "false" : "true")
     << ";\n\n  private static String[] wrightcModel() {\n"
        "    return new String[] {";
  writeLiterals(OS, S.Model, Framework::JUnit, 8);
  OS << "};\n  }\n" << JavaPlayer;
}
