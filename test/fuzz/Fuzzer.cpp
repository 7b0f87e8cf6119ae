// The libFuzzer targets. WRIGHT_FUZZ picks one: "passes" for the parser of
// -passes, "expression" for that of guards and actions, or readers by their -x
// names, with commas between. utils/fuzz builds and runs them.

#include "Driver/Driver.h"
#include "Frontend/Data/Parser.h"
#include "wright/Pass/PassManager.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/JSON.h"

using namespace wright;

static Registry Known;
static StringRef Target;
/// Empty when the target is one of the parsers.
static std::vector<const ReaderInfo *> Readers;

static void expect(bool Holds, const std::string &Otherwise) {
  if (Holds)
    return;
  llvm::errs() << "ERROR: " << Otherwise << '\n';
  abort();
}

/// What takes a unit of \p Kind through every lowering, under small limits.
static StringRef loweringOf(StringRef Kind) {
  return llvm::StringSwitch<StringRef>(Kind)
      .Case("architecture", "bg,icg,lts<limit=200>")
      .Case("statechart", "flatten<limit=2000>,lts<limit=200>")
      .Case("net", "lts<limit=200>,bpath<limit=20>")
      .Case("spans", "learn,conform<limit=2000;reduce=2000;coverage=false>")
      .Case("fsm", "lts<limit=200>")
      .Case("bg", "bpath<limit=20>")
      .Case("lts", "minimize<limit=200>")
      .Case("ord", "eord<limit=200>,order<limit=200>")
      .Default("summary");
}

static void checkUnits(const Module &M) {
  for (const Unit *U : M.units()) {
    std::string Problem = U->verify();
    expect(Problem.empty(), "broken " + U->kind().str() + ": " + Problem);
    U->print(llvm::nulls());
    U->summarize();
  }
}

static void lowerUnits(Module &M, Session &S) {
  std::vector<StringRef> Kinds;
  for (const Unit *U : M.units())
    if (!llvm::is_contained(Kinds, U->kind()))
      Kinds.push_back(U->kind());
  for (StringRef Kind : Kinds) {
    auto Steps = parsePipeline(loweringOf(Kind), Known, S.Diags);
    expect(Steps.has_value(), "no pipeline for " + Kind.str());
    Report Unheard;
    if (PassManager(Known, S, M).run(*Steps, Unheard))
      checkUnits(M);
  }
}

static void fuzzReader(const ReaderInfo &Reader, StringRef Bytes) {
  // The driver hands a reader neither of these.
  if (Bytes.ltrim().empty() && !Reader.AllowsEmpty)
    return;
  if (Reader.Holds == Content::Text &&
      (Bytes.contains('\0') || !llvm::json::isUTF8(Bytes)))
    return;

  Session S;
  Module M;
  // Some readers look at the extension, so inputs take each in turn.
  StringRef Extension =
      Reader.Extensions[Bytes.size() % Reader.Extensions.size()];
  Reader.Read(S.Sources.add("input" + Extension.str(), Bytes), M, S);
  for (Statechart *Chart : M.all<Statechart>())
    data::understand(*Chart);
  if (!S.Diags.numErrors()) {
    checkUnits(M);
    lowerUnits(M, S);
  }
  // The verifier's message has no place, unlike one that quotes the input.
  for (const Diagnostic &D : Diagnostics(S.Diags).take())
    expect(D.Where || !StringRef(D.Message).contains("' is broken after "),
           D.Message);
  S.Diags.flush(llvm::nulls());
}

namespace {
/// Gives each name a value that depends on its length.
struct AnyValues final : data::Scope {
  Datum read(const data::Expression &Leaf) override {
    const Datum Values[] = {
        Datum::Unknown,       Datum::integer(INT64_MIN),
        Datum::integer(-1),   Datum::boolean(true),
        Datum::string("a b"), Datum::list(Datum::integer(0)),
        Datum::Undefined};
    return Values[Leaf.Value.text().size() % std::size(Values)];
  }
  bool decide(const data::Expression & /*Condition*/,
              Datum /*Value*/) override {
    return true;
  }
};
} // namespace

static void fuzzExpression(StringRef Text, bool IsScript) {
  data::Parser Parser(IsScript);
  std::vector<data::ExprRef> All{Parser.expression(Text)};
  for (const Statechart::Action &A : Parser.actions(Text))
    if (A.Does)
      llvm::append_range(All, A.Does->expressions());
  llvm::erase(All, nullptr);
  for (const data::ExprRef &E : All) {
    AnyValues In;
    In.IsScript = IsScript;
    data::evaluate(*E, In);
    data::holds(*E, In);
    std::string Printed = data::print(*E);
    data::ExprRef Again = Parser.expression(Printed);
    if (E->Kind != data::Op::Invalid && data::isUnderstood(E) &&
        data::isUnderstood(Again))
      expect(data::print(*Again) == Printed,
             "this does not parse back to itself: " + Printed);
  }
}

/// Nothing if \p Text is no pipeline.
static std::optional<std::string> reprintPipeline(StringRef Text) {
  Session S;
  std::optional<Pipeline> Steps = parsePipeline(Text, Known, S.Diags);
  expect(Steps || S.Diags.numErrors(), "a pipeline was refused in silence");
  S.Diags.flush(llvm::nulls());
  if (!Steps)
    return std::nullopt;
  return llvm::join(llvm::map_range(*Steps, std::mem_fn(&PipelineStep::Text)),
                    ",");
}

extern "C" int LLVMFuzzerInitialize(int * /*Argc*/, char *** /*Argv*/) {
  registerBuiltins(Known);
  Target = getenv("WRIGHT_FUZZ");
  if (Target == "passes" || Target == "expression")
    return 0;
  Session S;
  for (StringRef Name : llvm::split(Target, ','))
    Readers.push_back(Known.findReader(Name, S.Diags));
  S.Diags.flush(llvm::errs(), "WRIGHT_FUZZ");
  if (S.Diags.numErrors())
    exit(1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Bytes = llvm::toStringRef(ArrayRef(Data, Size));
  for (const ReaderInfo *Reader : Readers)
    fuzzReader(*Reader, Bytes);
  if (Target == "expression" && llvm::json::isUTF8(Bytes))
    for (bool IsScript : {false, true})
      fuzzExpression(Bytes, IsScript);
  if (Target == "passes")
    if (std::optional<std::string> Printed = reprintPipeline(Bytes))
      expect(reprintPipeline(*Printed) == Printed,
             "this does not parse back to itself: " + *Printed);
  return 0;
}
