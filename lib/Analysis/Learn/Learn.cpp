// Learns a Wright configuration from spans; docs/learning.md describes it.

#include "Design.h"

#include "Spans/LearnedText.h"
#include "Spans/Naming.h"
#include "wright/IR/Architecture.h"
#include "wright/Pass/Registry.h"

#include <set>

using namespace wright;
using namespace wright::spans;

/// Warns of each key under `spans` that names nothing in \p Seen.
static void warnOfStrayTies(const Mapping &Map, const Executions &Seen,
                            Diagnostics &Diags) {
  std::set<std::pair<StringRef, StringRef>> Names;
  for (const Executions::Operation &Op : Seen.Operations)
    Names.insert({{Seen.Words[Op.Service], ""},
                  {Seen.Words[Op.Service], Seen.Words[Op.Name]}});
  for (const Executions::Activity &A : Seen.Activities)
    Names.emplace(Seen.Words[Seen.Operations[A.By].Service],
                  Seen.Words[A.Name.Operation]);
  for (const Mapping::SpanTie &Tie : Map.SpanTies) {
    // A glob that ignores is a precaution.
    if (Tie.Target == "ignore" && StringRef(Tie.Pattern).contains('*'))
      continue;
    if (llvm::any_of(Names, [&](const auto &Name) {
          return fitsTie(Tie, Name.first, Name.second);
        }))
      continue;
    std::vector<std::string> Keys;
    for (auto [Service, Operation] : Names)
      Keys.push_back(
          (Service + (Operation.empty() ? "" : "/") + Operation).str());
    Diags.warning(Tie.Where, "no span matches '{}'", Tie.Pattern)
        .suggest(Tie.Pattern, std::vector<StringRef>(Keys.begin(), Keys.end()));
  }
}

namespace {
struct LearnPass {
  static constexpr StringLiteral Name = "learn";
  static constexpr StringLiteral Summary =
      "write a Wright configuration that allows the given spans";
  static constexpr PassRole Role = PassRole::Transform;

  std::string Title = "Learned";

  void options(OptionSet &O) {
    O.add("name", Title, "the name of the configuration", "NAME");
  }

  PassResult run(Module &M, PassContext &Ctx) const {
    std::vector<Spans *> Inputs = M.all<Spans>();
    // A baseline may be the model that was learned before.
    if (Inputs.empty() && &M != &Ctx.currentModule())
      return PassResult::unchanged();
    if (Inputs.empty()) {
      Ctx.diags().error({}, "'learn' needs spans; give files of OTLP's, "
                            "Jaeger's or Zipkin's JSON");
      return PassResult::failed();
    }
    if (Title.empty() || !llvm::isAlpha(Title.front()) ||
        !llvm::all_of(Title, llvm::isAlnum)) {
      Ctx.diags().error(
          {}, "the name '{}' must be letters and digits, with a letter first",
          Title);
      return PassResult::failed();
    }
    Spans &Input = *Inputs.front();
    Executions Seen = findExecutions(Input, mappingOf(M));
    warnOfStrayTies(mappingOf(M), Seen, Ctx.diags());
    Design D = design(Seen);
    if (D.Handlers.empty()) {
      Ctx.diags().error(
          Input.loc(), "there is nothing to learn from: {}",
          Input.All.empty()
              ? "the input has no spans"
              : "each span is ignored, or lies under one that is missing");
      return PassResult::failed();
    }
    Ctx.count("spans", Input.All.size());
    LearnedText &Text = M.add(std::make_unique<LearnedText>(
        Title,
        Ctx.session().Sources.add("<learned>", writeDesign(D, Seen, Title))));
    Architecture *Compiled = Ctx.lower<Architecture>(Text);
    if (!Compiled)
      return PassResult::failed();
    Text.Compiled = Compiled;
    if (!Ctx.isLast()) {
      // Later passes get a configuration like one that was read from a file.
      M.remove(Text);
      M.add(std::make_unique<Architecture>(*Compiled));
      return PassResult::changed();
    }
    // The text is all that is left to print.
    M.remove(*Compiled);
    M.remove(Input);
    for (const Mapping *Map : M.all<Mapping>())
      M.remove(*Map);
    return PassResult::changed();
  }
};
} // namespace

void registerLearn(Registry &R) { R.addPass<LearnPass>(); }
