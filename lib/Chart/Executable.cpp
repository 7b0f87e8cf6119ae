// The flat machine settles all that UML and SCXML do differently, so only the
// expressions have to be put into ECMAScript's terms.

#include "Executable.h"

using namespace wright;
using namespace wright::chart;
using namespace wright::data;

/// A dotted name is one variable here, and would be a member there. Its dots
/// become underscores, unless that could be another's name.
static Datum plainName(Datum Name, const Names &Variables) {
  auto With = [&](char Sign) {
    std::string Plain = Name.text().str();
    std::ranges::replace(Plain, '.', Sign);
    return Datum::string(Plain);
  };
  return With(Name.text().contains('_') || Variables.find(With('_')) ? '$'
                                                                     : '_');
}

static ExprRef translate(const ExprRef &Root, const Names &Variables) {
  return !Root ? Root : rewrite(Root, [&](const ExprRef &E) -> ExprRef {
    if (E->Kind == Op::Divide) {
      ExprRef A = translate(E->Operands[0], Variables),
              B = translate(E->Operands[1], Variables);
      return make(Op::Divide,
                  {make(Op::Subtract, {A, make(Op::Modulo, {A, B})}), B});
    }
    const Name *Own = E->Kind == Op::Name ? Variables.find(*E) : nullptr;
    if (!Own)
      return nullptr;
    if (Own->Is == Name::Literal)
      return leaf(Op::Literal, Own->asLiteral());
    return Own->Is == Name::Data
               ? leaf(Op::Field, Own->Key)
               : leaf(Op::Name, plainName(Own->Key, Variables));
  });
}

static std::unique_ptr<Statechart> flattenChart(Hierarchy &Tree,
                                                const LabelTable &Events,
                                                const Restriction *Kept,
                                                Diagnostics &Diags) {
  std::vector<Statechart::Transition> Arcs;
  Fsm Flat("", {});
  if (!ChartSpace(Tree, Events, {}, Diags, {Stepping::Control},
                  StateMachine::DefaultFlattenLimit, Kept, &Arcs)
           .listInto(Flat))
    return nullptr;
  auto Result = std::make_unique<Statechart>(
      Tree.Chart.name().str(), Tree.Chart.loc(), Statechart::Semantics::Scxml);
  for (StateId S = 0; S < Flat.Graph->numStates(); ++S)
    Result->addVertex(Flat.Graph->isFinal(S) ? VertexKind::Final
                                             : VertexKind::State,
                      Statechart::Root, Flat.Graph->stateName(S), {});
  for (const Name &Own : Tree.Variables.all())
    if (Own.Is == Name::Variable)
      Result->Vertices[Statechart::Root].Entry.push_back(
          {"",
           {},
           std::make_shared<Statement>(Statement{
               Statement::Declare,
               leaf(Op::Name, plainName(Own.Key, Tree.Variables)),
               leaf(Op::Literal,
                    Own.Holds == Name::Boolean  ? Datum::boolean(false)
                    : Own.Holds == Name::String ? Datum::string("")
                                                : Datum::integer(0))})});
  for (Statechart::Transition &T : Arcs) {
    auto Meaning = T.Triggers.empty() ? Tree.Chart.Events.end()
                                      : Tree.Chart.Events.find(T.Triggers[0]);
    if (Meaning != Tree.Chart.Events.end() && Meaning->second.Change &&
        Tree.IsOwn[Events.find(T.Triggers[0])]) {
      T.Test = T.Test ? make(Op::And, {Meaning->second.Change, T.Test})
                      : Meaning->second.Change;
      T.Triggers.clear();
    }
    T.Test = translate(T.Test, Tree.Variables);
    for (Statechart::Action &A : T.Effect) {
      auto Copy = std::make_shared<Statement>(A.Does ? *A.Does : Statement());
      for (ExprRef *E : Copy->expressions())
        *E = translate(*E, Tree.Variables);
      Copy->Kind =
          Copy->Kind == Statement::Declare ? Statement::Assign : Copy->Kind;
      A.Does = Copy;
    }
    Result->Transitions.add(std::move(T));
  }
  return Result;
}

std::unique_ptr<Statechart> chart::makeExecutable(Hierarchy &Tree,
                                                  const LabelTable &Events,
                                                  const Restriction *Kept,
                                                  std::vector<Datum> &Inputs,
                                                  Diagnostics &Diags) {
  bool Compares =
      llvm::any_of(Tree.Chart.Transitions, [](const Statechart::Transition &T) {
        return contains(T.Test, [](const Expression &E) {
          return E.isComparison() && llvm::all_of(E.Operands, isUnderstood);
        });
      });
  auto IsOpaque = [](const auto &S) {
    return S && S->Kind == Statement::Output;
  };
  bool RunsCode =
      !Tree.isUml() &&
      (llvm::any_of(Tree.Chart.Vertices,
                    [&](auto &V) { return IsOpaque(V.Background); }) ||
       llvm::any_of(Tree.Chart.Vertices[Statechart::Root].Entry,
                    [&](auto &A) { return IsOpaque(A.Does); }));
  if ((!Tree.HasMemory && !Compares) || RunsCode)
    return nullptr;
  for (const Name &Own : Tree.Variables.all())
    if (Own.Is == Name::Input && !Own.IsAssignable)
      Inputs.push_back(
          Tree.Chart.IsScript ? Own.Key : plainName(Own.Key, Tree.Variables));
  if (Tree.isUml())
    return flattenChart(Tree, Events, Kept, Diags);
  auto Result = std::make_unique<Statechart>(Tree.Chart);
  for (auto Id : Result->Transitions.ids())
    if (Statechart::Transition &T = Result->Transitions[Id];
        Kept && !Kept->Items[Id.Index] &&
        !Result->Vertices[T.Source].isPseudostate())
      T.Source = Statechart::Root;
  return Result;
}
