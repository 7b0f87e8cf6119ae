// Learns a Wright configuration from spans; docs/learning.md describes it.

#include "Design.h"

#include "Spans/LearnedText.h"
#include "wright/IR/Architecture.h"
#include "wright/Pass/Registry.h"

using namespace wright;
using namespace wright::spans;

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
