// Properties and waivers, from their clauses to the IR.

#include "Elaborator.h"
#include "Nester.h"

#include "Frontend/Words.h"

using namespace wright;

ast::Glob Nester::glob(Grammar::GlobContext *Tree) {
  ast::Glob G{{{}}, {}, Input.loc(Tree)};
  if (Tree->STRING()) {
    G.Pieces[0] = Input.text(Tree).drop_front().drop_back().str();
    return G;
  }
  for (Grammar::GlobPieceContext *Piece : Tree->globPiece()) {
    if (!Piece->LBRACKET()) {
      G.Pieces.back() += Input.text(Piece);
      continue;
    }
    for (auto [I, Index] : llvm::enumerate(Piece->globIndex())) {
      G.Pieces.back() += I ? ',' : '[';
      if (StringRef Text = Input.text(Index);
          !Index->expr() || Text == "true" || Text == "false") {
        G.Pieces.back() += Text;
      } else {
        G.Indices.push_back(Build.expr(Index->expr()));
        G.Pieces.emplace_back();
      }
    }
    G.Pieces.back() += ']';
  }
  return G;
}

void Nester::add(Grammar::PropertyContext *Tree) {
  Process = &Discarded;
  if (Tree->exception)
    return;
  Grammar::ClaimContext *Form = Tree->claim();
  ast::Property &P = Frame->Properties.emplace_back();
  P.Name = Build.name(Tree->name());
  P.ForEach = forEach(Tree->forEach());
  P.Where = Input.loc(Form);
  P.Text = withSingleBlanks(Input.text(
      P.ForEach.empty() ? P.Where
                        : Input.loc(Tree->forEach(0)).through(P.Where)));
  P.Kind = Form->AFTER()      ? Claim::NeverAfter
           : Form->WITH()     ? Claim::NeverWith
           : Form->NEVER()    ? Claim::Never
           : Form->EACH()     ? Claim::PrecedesEach
           : Form->PRECEDES() ? Claim::Precedes
           : Form->LEADS()    ? Claim::LeadsTo
           : Form->POSSIBLY() ? Claim::Possibly
           : Form->FOLLOWS()  ? Claim::Follows
                              : Claim::Always;
  for (auto [Tree, List] : llvm::zip(Form->events(), P.Lists))
    for (Grammar::GlobContext *G : Tree->glob())
      List.push_back(glob(G));
  if (P.Kind == Claim::Follows)
    Process = &P.Followed.emplace(
        ast::Process{P.Name, Build.process(Form->process())});
  if (P.Kind == Claim::Always) {
    Loc Where = Input.loc(Form->VERBATIM(0)->getSymbol())
                    .through(Input.loc(Form->stop));
    P.Expression = {Input.text(Where), Where};
  }
}

void Nester::add(Grammar::WaiverContext *Tree) {
  StringRef Reason = Input.text(Tree->reason).drop_front().drop_back().trim();
  if (Reason.empty())
    Diags.error(Input.loc(Tree->reason), "say why this finding is accepted");
  StringRef Subject = Tree->glob() ? Input.text(Tree->glob()) : "*";
  Frame->Waivers.push_back({Build.name(Tree->name()).Text.lower(),
                            Subject.trim('"').str(), Reason.str(),
                            Input.loc(Tree)});
}

std::vector<Property> Elaborator::propertiesOf(const ast::Frame &Frame) {
  std::vector<Property> All;
  for (const ast::Property &P : Frame.Properties) {
    All.push_back({P.Name.Text.str(), P.Name.Where, P.Text});
    expand(P.ForEach, {}, [&](ArrayRef<int64_t> Values, ArrayRef<int64_t> Env) {
      Claim &C = All.back().Claims.emplace_back(Claim{P.Kind});
      for (auto [D, Value] : llvm::zip(P.ForEach, Values))
        C.Given += fmt::format("{}{} = {}", C.Given.empty() ? "" : " and ",
                               D.Variable.Text, Calc.spell(Value, D.Domain));
      auto Spell = [&](const Expr &Index) {
        std::optional<int64_t> Value = Calc.evaluate(Index, Env);
        return Calc.spell(Value.value_or(0),
                          Index.Kind == Expr::Variable &&
                                  size_t(Index.Value) < P.ForEach.size()
                              ? P.ForEach[Index.Value].Domain
                              : Expr());
      };
      for (auto [Globs, List] :
           llvm::zip(P.Lists, std::array{&C.A, &C.B, &C.C})) {
        for (const ast::Glob &G : Globs) {
          List->push_back({G.Pieces[0], G.Where});
          for (auto [I, Index] : llvm::enumerate(G.Indices))
            List->back().Spelling += Spell(Index) + G.Pieces[I + 1];
        }
      }
      if (P.Followed)
        C.Process = Compiler.compile(P.Followed->Resolved, Env);
      C.Expression = {P.Expression.Text.str(), P.Expression.Where};
    });
  }
  return All;
}
