// Which tests apply to what, and how their findings read.

#include "Checks.h"
#include "DataChecks.h"
#include "Liveness.h"
#include "Observer.h"

#include "Engine/Bodies.h"
#include "Engine/Compose.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Progress.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace wright;

namespace {
enum class Test : uint8_t {
  PortComputation,
  ConnectorDeadlock,
  RoleDeadlock,
  SingleInitiator,
  InitiatorCommits,
  Compatibility,
  StyleConstraints,
  AttachmentCompleteness,
  Deadlock,
  Livelock,
  StuckPart,
  Property,
  DeadTransition,
  Overlap,
  Choice,
  Division
};
constexpr StringRef TestNames[] = {"port-computation",
                                   "connector-deadlock",
                                   "role-deadlock",
                                   "single-initiator",
                                   "initiator-commits",
                                   "compatibility",
                                   "style-constraints",
                                   "attachment-completeness",
                                   "deadlock",
                                   "livelock",
                                   "stuck",
                                   "property",
                                   "dead-transition",
                                   "overlap",
                                   "choice",
                                   "division"};
/// For each test, what to change if its finding says nothing better.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): the count is asserted.
constexpr StringRef UsualAdvice[] = {
    "make the Computation follow the port, or the port say what the "
    "Computation does",
    "let the Glue offer what the roles wait for here, and end when they do",
    "give the role a way on from here, or end it with TICK",
    "mark the event with '_' throughout the one process that starts it, and "
    "nowhere else",
    "join an event that it initiates to the other options with '|~|', or move "
    "it to a parallel branch",
    "make the port follow the role, or attach it to a role that allows what it "
    "does",
    "change the instances or attachments that it is false for, or use another "
    "style",
    "attach it, or write 'as Environment' after it if it is meant to face the "
    "outside",
    "let one of these parts offer what another waits for, or let all of them "
    "offer TICK",
    "put an event of a port or role on the cycle, or bound its rounds with an "
    "index",
    "let the part offer TICK here, or let its peers offer what it waits for",
    "change the part that lets this run happen, or weaken the property if the "
    "run is acceptable",
    "change its guard, or what leads to it, or take it out",
    "make the guards exclude each other, or turn one into 'else'",
    "add a way out with the guard 'else'",
    "guard the division, so that it is not made with this value"};
// NOLINTEND(bugprone-suspicious-missing-comma)
static_assert(std::size(UsualAdvice) == std::size(TestNames));

class Checker {
public:
  Checker(PassContext &Ctx, const CheckSettings &Settings,
          ArrayRef<Test> Chosen, ArrayRef<Waiver> Waivers)
      : Ctx(Ctx), Settings(Settings), Chosen(Chosen), Waivers(Waivers),
        Rows(Ctx.report().table(
            {"checks", "{_mark} {test}: {subject}{?reason|\n        {reason}}"
                       "{?_hasTrace|\n        {?trace|after: "
                       "{trace:\n}}{?_atStart|at the start}}"
                       "{parties|\n        {?at|{at}: }{name} {_does}}"
                       "{?advice|\n        fix: {advice}}"
                       "{?waiver|\n        waived: {waiver}}"})) {}

  void checkArchitecture(const Architecture &A) {
    for (auto [I, Type] : llvm::enumerate(A.Types)) {
      progress::reach("type", I + 1, A.Types.size());
      checkType(*Type);
    }
    if (wants(Test::Compatibility))
      checkAttachments(A.System);
    if (wants(Test::StyleConstraints))
      for (const ConstraintResult &C : A.Constraints)
        add(Test::StyleConstraints, C.Style + ": " + C.Text, C.Where,
            {C.Outcome, C.Reason});
    if (A.IsLoneType)
      return;
    if (wants(Test::AttachmentCompleteness))
      checkLooseEnds(A);

    std::optional<Verdict> Deadlock;
    if (begins(Test::Deadlock)) {
      Finding F = checkDeadlock(compose(A), Settings);
      add(Test::Deadlock, A.name(), A.loc(), F);
      Deadlock = F.Outcome;
    }
    if (begins(Test::Livelock))
      add(Test::Livelock, A.name(), A.loc(), checkLivelock(A, Settings));
    if (begins(Test::StuckPart))
      add(Test::StuckPart, A.name(), A.loc(),
          checkStuck(compose(A), Settings, Deadlock));
  }

  /// Lists the states only where a chart's shape or data does not decide.
  /// Returns false after a limit.
  bool checkBehaviour(Lts &U) {
    const StateMachine *Machine = U.Machine.get();
    bool IsWhole = Machine && !U.IsReduced && U.hidden().none(),
         IsAsDrawn = IsWhole && Machine->Chart && Machine->isAsDrawn();
    auto Add = [&](Test T, Finding F) {
      if (Machine)
        F.Advice = T == Test::Livelock
                       ? "give a transition of the loop a trigger, or a guard "
                         "that ends it"
                       : "add a way out of this state, or make it a final one";
      add(T, U.name(), U.loc(), F);
    };
    // With one part, `stuck` would only repeat the first test.
    for (Test T : {Test::Deadlock, Test::Livelock, Test::StuckPart}) {
      bool IsLivelock = T == Test::Livelock;
      if (T == Test::StuckPart ? !llvm::is_contained(Chosen, T) : !wants(T))
        continue;
      if (IsAsDrawn && (IsLivelock ? plainlyRests(*Machine->Chart)
                                   : plainlyGoesOn(*Machine))) {
        Add(T, {});
      } else if (IsLivelock && IsWhole && U.hasData()) {
        Add(T, checkLivelock(U.name(), *Machine, dataBudget(Settings)));
      } else if (!IsLivelock && U.hasData() && Machine->hasMemory()) {
        Add(T, DataChecks(U, *Machine, Settings)
                   .findFaults(MachineSpace::Probe::Standstill)[0]
                   .Result);
      } else if (const Automaton *Graph = explicitGraph(U, Ctx.session())) {
        Add(T, IsLivelock ? checkLivelock(U.name(), *Graph)
                          : checkDeadlock(U.name(), *Graph));
      } else {
        return false;
      }
    }
    return true;
  }

  void checkData(const Lts &Model) {
    using Probe = MachineSpace::Probe;
    auto AddAll = [&](Test T, ArrayRef<DataChecks::Row> Found) {
      for (const DataChecks::Row &Own : Found)
        add(T, Own.Subject, Own.Where, Own.Result);
    };
    if (wants(Test::DeadTransition))
      AddAll(Test::DeadTransition,
             DataChecks(Model, *Model.Machine, Settings).findDeadTransitions());
    for (auto [T, Kind] : {std::pair(Test::Overlap, Probe::Overlap),
                           {Test::Choice, Probe::DeadEnd},
                           {Test::Division, Probe::Division}})
      if (wants(T))
        AddAll(T, DataChecks(Model, *Model.Machine, Settings).findFaults(Kind));
  }

  void checkProperties(ArrayRef<const Property *> All, const Lts &Model) {
    for (auto [I, P] : llvm::enumerate(All)) {
      progress::reach("property", I + 1, All.size());
      add(Test::Property, P->Name, P->Where,
          Model.Machine && P->Claims.size() == 1 &&
                  P->Claims[0].Kind == Claim::Always
              ? DataChecks(Model, *Model.Machine, Settings)
                    .checkInvariant(P->Where)
              : checkProperty(*P, Model, Settings, Ctx.diags()));
    }
  }

  /// A waiver of a style or of a lone type may serve other models.
  void reportUnusedWaivers(const Architecture &A) const {
    for (const Waiver &W : Waivers)
      if ((W.Where > A.loc() || A.loc().Offset == NoIndex) &&
          W.Where.File == A.loc().File && !A.IsLoneType && !Used.contains(&W) &&
          wants(Test(llvm::find(TestNames, W.Test) - TestNames)))
        Ctx.diags().warning(W.Where,
                            "this waives nothing: no '{}' of '{}' fails",
                            W.Test, W.Subject);
  }

  void finish() {
    auto [Passed, Unknown, Failed] = Counts;
    size_t Total = Passed + Unknown + Failed + Waived;
    Ctx.report().say(
        fmt::format("{}: {} passed, {} failed, {} unknown{}",
                    counted(Total, "check"), Passed, Failed, Unknown,
                    Waived ? fmt::format(", {} waived", Waived) : ""));
    Ctx.count("checks", Total);
  }

private:
  bool wants(Test T) const {
    return Chosen.empty() || llvm::is_contained(Chosen, T);
  }

  /// The same for a test that may take long, which it shows on a terminal.
  bool begins(Test T) const {
    progress::reach(TestNames[static_cast<int>(T)]);
    return wants(T);
  }

  void add(Test T, StringRef Subject, Loc Where, const Finding &F) {
    static constexpr StringRef Marks[] = {"pass   ", "UNKNOWN", "FAIL   "};
    StringRef Name = TestNames[static_cast<int>(T)];
    Value::List Parties;
    for (const Standing &P : F.Parties)
      Parties.emplace_back(Record{{"name", P.Name},
                                  {"at", P.Where},
                                  {"waitingFor", P.WaitingFor},
                                  {"_does", P.describe()}});
    std::string Ending;
    for (const Standing &P : F.Parties)
      Ending += P.Name + " " + P.describe() + "\n";
    const Waiver *Excuse = nullptr;
    for (const Waiver &W : Waivers)
      if (F.Outcome != Verdict::Pass && W.Test == Name &&
          matchesGlob(W.Subject, Subject))
        Used.insert(Excuse = &W);
    if (F.Outcome != Verdict::Fail)
      Excuse = nullptr;
    Record Cells{
        {"test", Name},
        {"subject", Subject},
        {"verdict", Excuse ? "waived" : verdictName(F.Outcome)},
        {"trace", F.Trace},
        {"reason", F.Reason},
        {"at", Where},
        {"parties", std::move(Parties)},
        {"_note", T == Test::SingleInitiator ? "" : Ending},
        {"_mark", Excuse ? "waived " : Marks[static_cast<int>(F.Outcome)]},
        {"_hasTrace", !F.Parties.empty() && T != Test::SingleInitiator},
        {"_atStart", F.Trace.empty()}};
    if (Excuse)
      Cells.push_back({"waiver", Excuse->Reason});
    else if (F.Outcome == Verdict::Fail)
      Cells.push_back({"advice", F.Advice.empty()
                                     ? UsualAdvice[static_cast<int>(T)]
                                     : StringRef(F.Advice)});
    Rows.row(Cells);
    if (Excuse) {
      ++Waived;
      return Ctx.report().verdict(Verdict::Pass);
    }
    ++Counts[static_cast<int>(F.Outcome)];
    Ctx.report().verdict(F.Outcome);
    if (F.Outcome == Verdict::Unknown)
      Ctx.diags().report(
          Severity::Limit, {},
          fmt::format("{} of '{}' is unknown: {}", Name, Subject, F.Reason));
  }

  /// Ports of an array share a table, and so a finding.
  template <typename Fn>
  void forEachSide(const ElementType &Type, Test T, Fn Check) {
    llvm::DenseSet<const Automaton *> Seen;
    for (const Interface &Side : Type.Interfaces) {
      std::string Name = qualify(Type.Name, Side.Name);
      if (Seen.insert(Side.Protocol.get()).second)
        add(T, Name, Side.Where, Check(Name, *Side.Protocol));
    }
  }

  void checkType(const ElementType &Type) {
    if (!Type.IsConnector && wants(Test::PortComputation)) {
      std::vector<Finding> Findings =
          checkPorts(Type, *Insides.of(Type), Settings);
      for (auto [Port, F] : llvm::zip(Type.Interfaces, Findings))
        add(Test::PortComputation, qualify(Type.Name, Port.Name), Port.Where,
            F.Outcome == Verdict::Fail || Port.Reversal.empty()
                ? F
                : Finding::failure(Port.Reversal));
    }
    if (Type.IsConnector && wants(Test::ConnectorDeadlock)) {
      Network Net = compose(isolate(Type, ""), true);
      for (Network::Part &P : Net.Parts)
        if (!Type.Nested && P.Owner != NoIndex)
          P.Name.insert(0, "Glue");
      add(Test::ConnectorDeadlock, Type.Name, Type.Where,
          checkDeadlock(Net, Settings));
    }
    if (Type.IsConnector && wants(Test::RoleDeadlock))
      forEachSide(Type, Test::RoleDeadlock,
                  [](StringRef Name, const Automaton &Table) {
                    return checkDeadlock(Name, Table);
                  });
    if (!Type.MarksInitiation)
      return;
    if (Type.IsConnector && wants(Test::SingleInitiator))
      add(Test::SingleInitiator, Type.Name, Type.Where,
          checkSingleInitiator(Type, *Insides.of(Type)));
    if (wants(Test::InitiatorCommits)) {
      auto Check = [&](StringRef Name, const Automaton &Table) {
        return checkInitiatorCommits(Name, Table, Settings);
      };
      forEachSide(Type, Test::InitiatorCommits, Check);
      if (Type.Nested)
        return;
      std::string Name = qualify(Type.Name, Type.bodyWord());
      Finding F;
      if (Settings.Strict) {
        std::shared_ptr<const Automaton> Whole = bodyOf(Type, Ctx.diags());
        F = Whole ? Check(Name, *Whole)
                  : Finding{Verdict::Unknown,
                            "its branches have too many states together"};
      }
      // Each parallel branch is judged by itself.
      for (const Network::Part &P : Type.Body->Parts)
        if (!Settings.Strict && F.Outcome == Verdict::Pass)
          F = checkInitiatorCommits(P.Name.empty() ? Name : Name + "/" + P.Name,
                                    viewOf(P), Settings, Type.IsConnector);
      add(Test::InitiatorCommits, Name, Type.BodyWhere, F);
    }
  }

  void checkAttachments(const Configuration &System) {
    llvm::DenseSet<std::pair<const Interface *, const Interface *>> Seen;
    llvm::DenseMap<std::pair<const Automaton *, const Automaton *>, bool>
        Passes;
    for (const Attachment &A : System.Attachments) {
      const Interface &Port = System.interface(A.Port),
                      &Role = System.interface(A.Role);
      if (!Seen.insert({&Port, &Role}).second)
        continue;
      bool &Known = Passes[{Port.Protocol.get(), Role.Protocol.get()}];
      Finding F = Known ? Finding() : checkCompatibility(Port, Role, Settings);
      Known = F.Outcome == Verdict::Pass;
      add(Test::Compatibility,
          fmt::format("{}.{} as {}.{}",
                      System.Instances[A.Port.Owner].Type->Name, Port.Name,
                      System.Instances[A.Role.Owner].Type->Name, Role.Name),
          A.Where, F);
    }
  }

  void checkLooseEnds(const Architecture &A) {
    Topology Wiring(A.System);
    llvm::MapVector<const Interface *, std::pair<Endpoint, size_t>> Loose;
    std::set<Endpoint> Exposed(A.System.Exposed.begin(),
                               A.System.Exposed.end());
    for (Endpoint E : Wiring.endpoints())
      if (Wiring.outermost(E) == E && Wiring.attachmentsOf(E).empty() &&
          !Exposed.contains(E))
        ++Loose.insert({&A.System.interface(E), {E, 0}}).first->second.second;
    if (Loose.empty())
      add(Test::AttachmentCompleteness, A.name(), A.loc(), {});
    for (const auto &[Side, Uses] : Loose) {
      auto [First, Count] = Uses;
      const Instance &Owner = A.System.Instances[First.Owner];
      add(Test::AttachmentCompleteness,
          A.System.nameOf(First) +
              (Count > 1 ? fmt::format(" and {} more of {}.{}", Count - 1,
                                       Owner.Type->Name, Side->Name)
                         : ""),
          Owner.Where,
          checkUnattached(*Side, Owner.Type->IsConnector, Settings));
    }
  }

  PassContext &Ctx;
  const CheckSettings &Settings;
  ArrayRef<Test> Chosen;
  ArrayRef<Waiver> Waivers;
  llvm::DenseSet<const Waiver *> Used;
  Table Rows;
  Bodies Insides;
  size_t Counts[3] = {}, Waived = 0;
};

/// Checks each type, and each pair of a port and a role, once however many
/// instances it has. An architecture is checked as written, whatever earlier
/// passes hid or reduced.
struct CheckPass {
  static constexpr StringLiteral Name = "check";
  static constexpr StringLiteral Summary =
      "run Wright's consistency tests, look for deadlock, and decide "
      "properties";
  using Accepts = Kinds<Architecture, Lts>;

  std::vector<Test> Chosen;
  CheckSettings Settings;

  void options(OptionSet &O) {
    O.choices("test", Chosen, {std::begin(TestNames), std::end(TestNames)},
              "run only this test");
    O.add("limit", Settings.StateLimit, Settings.HasLimit,
          "the most states that one test may explore");
    O.add("strict", Settings.Strict,
          "fail a port while its component can stay busy at other ports");
  }

  PassResult run(Unit &U, PassContext &Ctx) {
    Settings.Threads = Ctx.session().Threads;
    if (Settings.StateLimit == 0)
      Settings.StateLimit = UINT64_MAX;
    const auto *A = U.root().as<Architecture>();
    if (!A && !Chosen.empty() && *llvm::max_element(Chosen) < Test::Deadlock) {
      Ctx.diags()
          .error(U.loc(), "the test '{}' needs a Wright architecture",
                 TestNames[static_cast<int>(Chosen.front())])
          .note({}, "'deadlock', 'livelock' and 'property' apply to '{}'",
                U.name());
      return PassResult::failed();
    }
    size_t ErrorsBefore = Ctx.diags().numErrors();
    ArrayRef<Waiver> Waivers = A ? ArrayRef(A->Waivers) : std::nullopt;
    for (const Waiver &W : Waivers)
      if (!llvm::is_contained(TestNames, W.Test))
        Ctx.diags()
            .error(W.Where, "there is no test '{}'", W.Test)
            .suggest(W.Test, TestNames);
    std::vector<const Property *> Properties;
    if (Chosen.empty() || llvm::is_contained(Chosen, Test::Property))
      Properties = propertiesOf(U, Ctx.module());
    if (llvm::is_contained(Chosen, Test::Property) && Properties.empty())
      Ctx.diags().warning(U.loc(), "'{}' has no property to check", U.name());
    Lts AsWritten(U.name().str(), U.loc());
    if (A && !Properties.empty())
      AsWritten.Net = compose(*A);
    const Lts &Model = A ? AsWritten : *U.as<Lts>();
    keepThoseAbout(Properties, Model, U, Ctx);
    if (Ctx.diags().numErrors() != ErrorsBefore)
      return PassResult::failed();

    Checker Checks(Ctx, Settings, Chosen, Waivers);
    if (A)
      Checks.checkArchitecture(*A);
    else if (!Checks.checkBehaviour(*U.as<Lts>()))
      return PassResult::failed();
    if (Model.hasData() ||
        (Model.Machine && llvm::is_contained(Chosen, Test::DeadTransition)))
      Checks.checkData(Model);
    Checks.checkProperties(Properties, Model);
    if (A)
      Checks.reportUnusedWaivers(*A);
    Checks.finish();
    return PassResult::unchanged();
  }
};
} // namespace

void registerCheck(Registry &R) { R.addPass<CheckPass>(); }
