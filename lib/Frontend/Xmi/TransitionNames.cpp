// Some models have each label only as the name of its transition.

#include "../Uml/Notation.h"
#include "Import.h"

using namespace wright;
using namespace wright::xmi;

/// Brackets and a leading slash show that a name is a label. Where all names
/// are, any text on a branch of a choice is its guard.
static void useNamesOfBranches(Machine &M, bool NamesAreLabels) {
  for (auto [Transition, Name] : M.Branches) {
    Statechart::Transition Label, &T = M.Chart->Transitions[Transition];
    uml::parseTransitionLabel(Name, Label);
    if (!NamesAreLabels && !Label.Triggers.empty())
      continue;
    Statechart::VertexKind Source = M.Chart->Vertices[T.Source].What;
    if (T.Guard.empty() && (Source == Statechart::VertexKind::Choice ||
                            Source == Statechart::VertexKind::Junction))
      T.Guard = Label.Guard.empty()
                    ? Name.take_front(uml::findEffect(Name)).trim().str()
                    : Label.Guard;
    if (T.Effect.empty())
      T.Effect = std::move(Label.Effect);
  }
}

/// Warns, once for a machine, of transitions that have nothing but a name and
/// leave a state that has nothing to complete.
static void warnOfUnusedNames(const Machine &M, Diagnostics &Diags) {
  const Statechart &Chart = *M.Chart;
  std::vector<bool> HasContent(Chart.Vertices.size());
  for (const Statechart::Vertex &V : Chart.Vertices)
    if (V.Parent)
      HasContent[V.Parent.Index] = true;
  std::vector<Machine::Named> Bare;
  llvm::copy_if(M.Candidates, std::back_inserter(Bare), [&](const auto &N) {
    const Statechart::Transition &T = Chart.Transitions[N.Transition];
    const Statechart::Vertex &Source = Chart.Vertices[T.Source];
    return T.Guard.empty() && T.Effect.empty() && !HasContent[T.Source.Index] &&
           !Source.Submachine && Source.Activity.empty();
  });
  if (Bare.empty())
    return;
  Diags.warning(
      Chart.Transitions[Bare.front().Transition].Where,
      "transition '{}' has a name but no trigger, so it is automatic{}; "
      "-transition-names=always reads such names as events",
      Bare.front().Name,
      Bare.size() > 1 ? fmt::format(", like {} more", Bare.size() - 1) : "");
}

void xmi::useNames(Machine &M, const Model &From) {
  using Names = ReadingChoices::Names;
  Statechart &Chart = *M.Chart;
  if (From.Choices.TransitionNames == Names::Never)
    return;
  bool HasTriggers = llvm::any_of(
      Chart.Transitions, [](const auto &T) { return !T.Triggers.empty(); });
  useNamesOfBranches(M, From.Choices.TransitionNames == Names::Always ||
                            (!HasTriggers && !M.Candidates.empty()));
  if (M.Candidates.empty())
    return;
  if (From.Choices.TransitionNames == Names::Auto) {
    if (HasTriggers) {
      warnOfUnusedNames(M, From.Diags);
      return;
    }
    From.Diags.warning(
        Chart.Transitions[M.Candidates.front().Transition].Where,
        "state machine '{}' has no triggers, so the names of its "
        "transitions, such as '{}', serve as events; "
        "-transition-names=never turns this off",
        Chart.name(), M.Candidates.front().Name);
  }
  for (auto [Transition, Name] : M.Candidates) {
    Statechart::Transition Label, &T = Chart.Transitions[Transition];
    uml::parseTransitionLabel(Name, Label);
    T.Triggers = std::move(Label.Triggers);
    if (T.Guard.empty())
      T.Guard = std::move(Label.Guard);
    if (T.Effect.empty())
      T.Effect = std::move(Label.Effect);
  }
}
