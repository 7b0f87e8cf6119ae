#include "wright/IR/Statechart.h"

#include "Support/Namer.h"
#include "wright/IR/Picture.h"
#include "wright/Support/Graph.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using VertexKind = Statechart::VertexKind;

Statechart::Statechart(std::string Name, Loc Where, Semantics Rules)
    : Unit(Kind, std::move(Name), Where), Rules(Rules) {
  addVertex(VertexKind::State, {}, "", Where);
}

Statechart::VertexId Statechart::addVertex(VertexKind What, VertexId Parent,
                                           std::string Name, Loc Where) {
  return Vertices.add({What, Parent, std::move(Name), Where});
}

StringRef wright::kindName(VertexKind What) {
  static constexpr StringLiteral Names[] = {
      "state",   "parallel",     "region",     "final",    "initial",
      "history", "deep-history", "choice",     "junction", "fork",
      "join",    "entry-point",  "exit-point", "terminate"};
  return Names[static_cast<size_t>(What)];
}

std::string wright::describeActions(ArrayRef<Statechart::Action> Actions) {
  using Kind = Statechart::Action::Kind;
  std::string Text;
  StringRef Separator;
  for (const auto &[Detail, What, Does] : Actions) {
    if (What == Kind::Block ||
        (Does && Does->Kind == data::Statement::Declare && Detail.empty()))
      continue;
    if (What <= Kind::If)
      Text += Separator;
    Separator = What <= Kind::Post || What == Kind::EndIf ? "; " : " ";
    switch (What) {
    case Kind::Opaque:
      Text += Detail;
      break;
    case Kind::Raise:
      Text += "raise " + Detail;
      break;
    case Kind::Post:
      Text += "send " + Detail;
      break;
    case Kind::If:
      Text += "if (" + Detail + ") {";
      break;
    case Kind::ElseIf:
      Text += " } else if (" + Detail + ") {";
      break;
    case Kind::Else:
      Text += " } else {";
      break;
    case Kind::EndIf:
    case Kind::Block:
      Text += " }";
      break;
    }
  }
  return Text;
}

void Statechart::forEachAction(
    function_ref<void(const Action &, Loc)> Visit) const {
  for (const Vertex &V : Vertices)
    for (const Action &A : llvm::concat<const Action>(V.Entry, V.Exit))
      Visit(A, V.Where);
  for (const Transition &T : Transitions)
    for (const Action &A : T.Effect)
      Visit(A, T.Where);
}

void Statechart::forEachText(
    function_ref<void(StringRef, Loc, bool, bool)> Visit) const {
  for (const Transition &T : Transitions)
    if (!T.Guard.empty())
      Visit(T.Guard, T.Where, true, data::isUnderstood(T.Test));
  forEachAction([&](const Action &A, Loc Where) {
    if (A.Does && !A.Text.empty() && A.Text != "defer")
      Visit(A.Text, Where, A.Does->Kind == data::Statement::Test,
            A.Does->Kind != data::Statement::Output &&
                llvm::all_of(A.Does->expressions(), data::isUnderstood));
  });
}

std::vector<std::string> Statechart::uniqueNames() const {
  std::vector<std::string> Names(Vertices.size());
  Namer Given(Vertices.size());
  std::vector<VertexId> Later;
  for (VertexId V : llvm::drop_begin(Vertices.ids())) {
    const Vertex &X = Vertices[V];
    if (!X.Name.empty() && !X.isPseudostate() && Given.claim(X.Name))
      Names[V.Index] = X.Name;
    else
      Later.push_back(V);
  }
  for (VertexId V : Later) {
    const Vertex &X = Vertices[V];
    std::string Base = X.Name.empty() ? kindName(X.What).str() : X.Name;
    VertexId Scope = X.Parent;
    while (Scope != Root && Vertices[Scope].Name.empty())
      Scope = Vertices[Scope].Parent;
    if (Scope != Root && (X.Name.empty() || Given.isTaken(Base)))
      Base = fmt::format("{}.{}", Vertices[Scope].Name, Base);
    Names[V.Index] = Given.take(Base);
  }
  return Names;
}

/// "a, b [guard] / effect", with the parts that \p T has.
static std::string describeLabel(const Statechart::Transition &T,
                                 std::string (*Spell)(StringRef)) {
  SmallVector<std::string, 3> Parts;
  if (!T.Triggers.empty())
    Parts.push_back(llvm::join(llvm::map_to_vector(T.Triggers, Spell), ", "));
  if (!T.Guard.empty())
    Parts.push_back("[" + Spell(T.Guard) + "]");
  if (!T.Effect.empty())
    Parts.push_back("/ " + Spell(describeActions(T.Effect)));
  return llvm::join(Parts, " ");
}

static void printVertex(const Statechart::Vertex &V, StringRef Name,
                        raw_ostream &OS) {
  OS << kindName(V.What) << ' ' << quoteIfNeeded(Name);
  if (V.Submachine)
    OS << " : " << quoteIfNeeded(V.Submachine->name());
  if (!V.Entry.empty())
    OS << " entry/" << quoteIfNeeded(describeActions(V.Entry));
  if (!V.Activity.empty())
    OS << " do/" << quoteIfNeeded(V.Activity);
  if (!V.Exit.empty())
    OS << " exit/" << quoteIfNeeded(describeActions(V.Exit));
}

static Digraph findChildren(const Statechart &Chart) {
  std::vector<Digraph::Edge> Edges;
  for (auto V : llvm::drop_begin(Chart.Vertices.ids()))
    Edges.emplace_back(Chart.Vertices[V].Parent.Index, V.Index);
  return {Chart.Vertices.size(), Edges};
}

void Statechart::print(raw_ostream &OS) const {
  OS << "statechart " << quoteIfNeeded(name());
  if (!Owner.empty())
    OS << " of " << quoteIfNeeded(Owner);
  if (Vertices[Root].What == VertexKind::Parallel)
    OS << " parallel";
  std::vector<std::string> Names = uniqueNames();
  auto PrintStart = [&](VertexId V) {
    StringRef Separator = " initial=";
    for (VertexId Start : Vertices[V].StartsIn)
      OS << std::exchange(Separator, ",") << quoteIfNeeded(Names[Start.Index]);
  };
  PrintStart(Root);
  OS << (Rules == Semantics::Scxml ? " scxml {\n" : " {\n");

  Digraph Children = findChildren(*this);
  std::vector<ArrayRef<uint32_t>> Open{Children[0]};
  while (Open.size() > 1 || !Open.back().empty()) {
    if (Open.back().empty()) {
      Open.pop_back();
      OS.indent(2 * Open.size()) << "}\n";
      continue;
    }
    uint32_t V = Open.back().front();
    Open.back() = Open.back().drop_front();
    printVertex(Vertices[VertexId(V)], Names[V], OS.indent(2 * Open.size()));
    PrintStart(VertexId(V));
    OS << (Children[V].empty() ? "\n" : " {\n");
    if (!Children[V].empty())
      Open.push_back(Children[V]);
  }

  for (const Transition &T : Transitions) {
    OS << "  " << quoteIfNeeded(Names[T.Source.Index]);
    if (T.isInternal()) {
      OS << " internal";
    } else {
      OS << (T.What == TransitionKind::Local ? " local ->" : " ->");
      for (VertexId Target : T.Targets)
        OS << ' ' << quoteIfNeeded(Names[Target.Index]);
    }
    if (std::string Label = describeLabel(T, quoteIfNeeded); !Label.empty())
      OS << " : " << Label;
    OS << '\n';
  }
  OS << "}\n";
}

std::string Statechart::verify() const {
  for (VertexId V : llvm::drop_begin(Vertices.ids())) {
    VertexId Parent = Vertices[V].Parent;
    if (Parent >= V || Vertices[Parent].isPseudostate())
      return "a vertex does not lie in an earlier state";
  }
  auto IsEnd = [&](VertexId V) { return V != Root && Vertices.contains(V); };
  for (const Transition &T : Transitions)
    if (!IsEnd(T.Source) || !llvm::all_of(T.Targets, IsEnd))
      return "a transition does not join vertices below the root";
  return "";
}

Record Statechart::summarize() const {
  size_t States = 0, Pseudostates = 0;
  for (const Vertex &V : llvm::drop_begin(Vertices))
    if (V.What != VertexKind::Region)
      ++(V.isPseudostate() ? Pseudostates : States);
  Record Sizes{{"states", States},
               {"pseudostates", Pseudostates},
               {"transitions", Transitions.size()}};
  size_t All[2] = {}, Understood[2] = {};
  forEachText([&](StringRef, Loc, bool IsGuard, bool IsUnderstood) {
    ++All[IsGuard];
    Understood[IsGuard] += IsUnderstood;
  });
  if (All[0] + All[1])
    Sizes.insert(Sizes.end(), {{"guards", All[1]},
                               {"guardsUnderstood", Understood[1]},
                               {"actions", All[0]},
                               {"actionsUnderstood", Understood[0]}});
  return Sizes;
}

static Picture::Node drawVertex(const Statechart::Vertex &V) {
  using Shape = Picture::Shape;
  switch (V.What) {
  case VertexKind::Final:
    return {V.Name, Shape::DoubleCircle};
  case VertexKind::ShallowHistory:
    return {"H", Shape::Circle};
  case VertexKind::DeepHistory:
    return {"H*", Shape::Circle};
  case VertexKind::Terminate:
    return {"X", Shape::Circle};
  case VertexKind::Choice:
    return {V.Name, Shape::Diamond};
  case VertexKind::Fork:
  case VertexKind::Join:
    return {kindName(V.What).str(), Shape::Box};
  case VertexKind::Initial:
    return {"", Shape::Circle};
  default:
    return {V.Name, V.isPseudostate() ? Shape::Circle : Shape::Rounded};
  }
}

void Statechart::draw(Picture &Out) const {
  Digraph Children = findChildren(*this);
  std::vector<uint32_t> ClusterOf(Vertices.size(), NoIndex);
  for (VertexId V : llvm::drop_begin(Vertices.ids())) {
    const Vertex &X = Vertices[V];
    uint32_t &Cluster = ClusterOf[V.Index] = ClusterOf[X.Parent.Index];
    if (!Children[V.Index].empty()) {
      Out.Clusters.push_back({X.Name, Cluster});
      Cluster = Out.Clusters.size() - 1;
    }
    Out.Nodes.push_back(drawVertex(X));
    Out.Nodes.back().Cluster = Cluster;
    Out.Nodes.back().Where = X.Where;
  }
  for (const Vertex &V : Vertices)
    for (VertexId Start : V.StartsIn)
      Out.Nodes[Start.Index - 1].IsInitial = true;
  for (const Transition &T : Transitions) {
    std::string Label = describeLabel(T, [](StringRef S) { return S.str(); });
    for (VertexId To : T.isInternal() ? ArrayRef(T.Source) : T.Targets)
      Out.Edges.push_back(
          {T.Source.Index - 1, To.Index - 1, Label,
           T.isInternal() ? Picture::Line::Dashed : Picture::Line::Solid,
           T.Where});
  }
}
