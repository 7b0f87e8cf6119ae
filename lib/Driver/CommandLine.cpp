#include "Driver/Driver.h"
#include "wright/Pass/Pipeline.h"
#include "wright/Support/Machine.h"
#include "wright/Support/OutputFile.h"
#include "wright/Version.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace wright;
namespace cl = llvm::cl;

static std::string quoteForShell(StringRef Word) {
  auto IsPlain = [](char C) {
    return llvm::isAlnum(C) || StringRef("_-+=/.,:@%").contains(C);
  };
  if (!Word.empty() && llvm::all_of(Word, IsPlain))
    return Word.str();
  StringRef Option = Word.take_front(Word.find('=') + 1);
  if (!Word.starts_with("-") || !llvm::all_of(Option, IsPlain))
    Option = "";
  return fmt::format(
      "{}'{}'", Option,
      llvm::join(llvm::split(Word.substr(Option.size()), '\''), R"('\'')"));
}

/// Leaves out -j, -o and -emit, so that a report does not depend on them.
static std::string describeCommand(ArrayRef<char *> Arguments) {
  std::string Command = "wrightc";
  for (size_t I = 1; I < Arguments.size(); ++I) {
    StringRef Word = Arguments[I];
    StringRef Name = Word.ltrim('-').split('=').first;
    if (Word.starts_with("-") &&
        (Name == "o" || Name == "emit" || Name.rtrim("0123456789") == "j"))
      I += !Word.contains('=') && !llvm::isDigit(Word.back());
    else
      Command += " " + quoteForShell(Word);
  }
  return Command;
}

namespace {
struct CommandLine {
  using Order = ReadingChoices::Order;
  using Names = ReadingChoices::Names;

  cl::OptionCategory Ours{"Options"};
  cl::cat Shown{Ours};

  cl::list<std::string> Inputs{cl::Positional, cl::desc("INPUT..."), Shown};
  cl::opt<std::string> Passes{"passes", cl::value_desc("pipeline"), Shown,
                              cl::desc("What to run: a,b<flag;key=value>")};
  cl::list<std::string> Emits{
      "emit", cl::value_desc("format[:file]"), Shown,
      cl::desc("What to write; text by default. May repeat")};
  cl::opt<std::string> Output{
      "o", cl::value_desc("file"), Shown,
      cl::desc("Where to write; its extension can choose the format")};
  cl::opt<std::string> Show{
      "show", cl::value_desc("row"), Shown,
      cl::desc("The path or test to draw: its number, or its id")};
  cl::opt<unsigned> PictureLimit{
      "picture-limit", cl::value_desc("N"), Shown,
      cl::desc("Summarise a picture past N nodes; 200 by default")};
  cl::list<std::string> InputKinds{
      "x", cl::value_desc("kind"), Shown,
      cl::desc("Read the inputs after it as this kind")};
  cl::opt<Order> MessageOrder{
      "message-order", Shown, cl::desc("What orders UML 2 messages"),
      cl::values(
          clEnumValN(Order::Auto, "auto", "as suits the tool (the default)"),
          clEnumValN(Order::Fragments, "fragments", "the list of fragments"),
          clEnumValN(Order::Messages, "messages", "the list of messages"))};
  cl::opt<Names> TransitionNames{
      "transition-names", Shown,
      cl::desc("Take a UML transition's name for its missing trigger"),
      cl::values(clEnumValN(Names::Auto, "auto",
                            "in machines with no trigger (the default)"),
                 clEnumValN(Names::Always, "always", "in every machine"),
                 clEnumValN(Names::Never, "never", "in none"))};
  cl::opt<bool> AllowIncomplete{
      "allow-incomplete", Shown,
      cl::desc("Judge a model even if a part of it could not be read")};
  cl::list<std::string> Units{"unit", cl::value_desc("name"), Shown,
                              cl::desc("Work on this unit only. May repeat")};
  cl::list<std::string> Baselines{
      "baseline", cl::value_desc("file"), Shown,
      cl::desc("The old version, to compare with. May repeat")};
  cl::opt<std::string> Suite{"suite", cl::value_desc("file"), Shown,
                             cl::desc("A saved test suite")};
  cl::opt<std::string> Mapping{"mapping", cl::value_desc("file"), Shown,
                               cl::desc("How events map to code")};
  cl::opt<unsigned> Threads{"j", cl::Prefix, cl::value_desc("N"), Shown,
                            cl::desc("Threads; one for each core by default")};
  cl::list<std::string> Plugins{"load-pass-plugin", cl::value_desc("file"),
                                Shown, cl::desc("Load a plugin. May repeat")};
  cl::opt<bool> PrintPasses{
      "print-passes", Shown,
      cl::desc("Describe every pass, parameter, input and output")};
  cl::opt<bool> PrintPipeline{"print-pipeline-passes", Shown,
                              cl::desc("Print the pipeline as it was parsed")};
  cl::list<std::string> PrintAfter{"print-after", cl::CommaSeparated,
                                   cl::value_desc("pass"), Shown,
                                   cl::desc("Print the IR after this pass")};
  cl::opt<bool> PrintAfterAll{"print-after-all", Shown,
                              cl::desc("Print the IR after every pass")};
  cl::opt<bool> TimePasses{"time-passes", Shown,
                           cl::desc("Print the time that each stage took")};
  cl::opt<bool> SplitInputFile{
      "split-input-file", Shown,
      cl::desc("Run on each piece between '// -----' lines")};
  cl::opt<bool> VerifyDiagnostics{
      "verify-diagnostics", Shown,
      cl::desc("Check diagnostics against 'expected-error {{...}}' comments")};

  cl::extrahelp Examples{R"(
Examples:
  wrightc shop.wrt -passes=check
  wrightc shop.wrt -passes=bpath,cpath -emit=json
  wrightc shop.wrt -passes='bpath<count;visits=3>'
  wrightc shop.wrt -passes=cover -o report.html
  wrightc mail.xmi login.scn -passes=project -o kept.svg
  wrightc app.jar -passes=eord,order,levels
)"};

  Invocation invocation(ArrayRef<char *> Arguments) {
    Invocation Job;
    Job.Command = describeCommand(Arguments);
    Job.Inputs = Inputs;
    Job.Baselines = Baselines;
    for (unsigned I = 0; I < InputKinds.size(); ++I) {
      unsigned Before = 0;
      while (Before < Inputs.size() &&
             Inputs.getPosition(Before) < InputKinds.getPosition(I))
        ++Before;
      Job.InputKinds.emplace_back(Before, InputKinds[I]);
    }
    Job.Reading = {MessageOrder, TransitionNames};
    Job.AllowIncomplete = AllowIncomplete;
    Job.Suite = Suite;
    Job.Mapping = Mapping;
    Job.Passes = Passes;
    Job.Units = Units;
    Job.Emits = Emits;
    Job.Output = Output;
    Job.Show = Show;
    if (PictureLimit.getNumOccurrences())
      Job.PictureLimit = PictureLimit;
    Job.PrintAfter = PrintAfter;
    Job.PrintAfterAll = PrintAfterAll;
    Job.TimePasses = TimePasses;
    Job.Stats = llvm::AreStatisticsEnabled();
    Job.SplitInputFile = SplitInputFile;
    Job.VerifyDiagnostics = VerifyDiagnostics;
    Job.Threads = Threads;
    return Job;
  }
};
} // namespace

static void printPipeline(StringRef Text, const Registry &Known,
                          Diagnostics &Diags) {
  std::optional<Pipeline> Steps = parsePipeline(Text, Known, Diags);
  if (!Steps)
    return;
  llvm::ListSeparator Comma(",");
  for (const PipelineStep &Step : *Steps)
    llvm::outs() << Comma << Step.Text;
  llvm::outs() << '\n';
}

int wright::wrightcMain(int Argc, char **Argv, Registry &Known) {
  llvm::InitLLVM Signals(Argc, Argv);
  llvm::setBugReportMsg("wrightc crashed. This is a bug; please report it with "
                        "the input and this trace.\n");
  OutputFile::prepareProcess();
  std::set_new_handler(exitOutOfMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitOutOfMemory(); });
  CommandLine Flags;
  cl::HideUnrelatedOptions(Flags.Ours);
  // LLVM's Support library owns -stats.
  if (cl::Option *Stats = cl::getRegisteredOptions().lookup("stats")) {
    Stats->setDescription("Print each pass's counters");
    Stats->addCategory(Flags.Ours);
    Stats->setHiddenFlag(cl::NotHidden);
  }
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "wrightc " WRIGHT_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      Argc, Argv, "compiles models of a system into plans for testing it\n");

  Session S;
  for (const cl::Option *Once :
       {&Flags.Passes, &Flags.Output, &Flags.Suite, &Flags.Mapping})
    if (Once->getNumOccurrences() > 1)
      S.Diags.error({}, "-{} is given more than once, and a run takes one",
                    Once->ArgStr);
  for (const std::string &Plugin : Flags.Plugins)
    Known.loadPlugin(Plugin, S.Diags);
  if (!S.Diags.numErrors()) {
    if (Flags.PrintPasses)
      Known.describe(llvm::outs());
    else if (Flags.PrintPipeline)
      printPipeline(Flags.Passes, Known, S.Diags);
    else
      return static_cast<int>(
          run(Flags.invocation(ArrayRef(Argv, Argc)), Known));
  }
  S.Diags.flush(llvm::errs());
  return S.Diags.numErrors() ? static_cast<int>(ExitCode::BadInput) : 0;
}
