// Writes a drawing as Graphviz source.

#include "Drawing.h"
#include "Labels.h"

#include "wright/Support/Graph.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::pictures;

static constexpr StringLiteral Faded =
    R"(, color="#b4bac2", fontcolor="#7d8590")";

static void writeNode(const Drawing &D, uint32_t Index, StringRef Prefix,
                      raw_ostream &OS) {
  static constexpr StringRef Shapes[] = {"box", "box", "circle", "doublecircle",
                                         "diamond"};
  const Picture::Node &N = D.Graph.Nodes[Index];
  const Drawing::Element &Look = D.Nodes[Index];
  // A circle around a long name would be huge.
  bool IsRound = N.Form == Picture::Shape::Circle ||
                 N.Form == Picture::Shape::DoubleCircle;
  bool IsOval = IsRound && StringRef(N.Label).split('\n').first.size() > 5;
  OS << "  n" << Index << " [label=" << quoteForDot(N.Label)
     << ", shape=" << (IsOval ? "ellipse" : Shapes[static_cast<int>(N.Form)]);
  if (IsOval && N.Form == Picture::Shape::DoubleCircle)
    OS << ", peripheries=2";
  if (IsRound)
    OS << ", margin=0.01";
  if (IsRound && N.Label.empty())
    OS << ", width=0.14, height=0.14, fillcolor=black";
  OS << ", style=\"filled"
     << (N.Form == Picture::Shape::Rounded ? ",rounded" : "")
     << (Look.IsFrontier || isDashed(Look.Tone) ? ",dashed" : "") << '"';
  if (!Look.Tone.empty())
    OS << fmt::format(R"(, color="{}", fillcolor="{}", penwidth=2)",
                      colorsOf(Look.Tone).Line, colorsOf(Look.Tone).Fill);
  else if (D.Fades)
    OS << Faded;
  if (Look.Number != NoIndex)
    OS << ", id=\"" << Prefix << 'n' << Look.Number << '"';
  OS << "];\n";
  if (N.IsInitial)
    OS << fmt::format(
        "  start{0} [shape=point, width=0.08, fillcolor=black, "
        "id=\"{1}s{0}\"];\n  start{0} -> n{0} [id=\"{1}t{0}\"];\n",
        Index, Prefix);
}

static void writeEdge(const Drawing &D, uint32_t Index, StringRef Prefix,
                      raw_ostream &OS) {
  static constexpr StringRef Lines[] = {"solid", "dashed", "bold"};
  const Picture::Edge &E = D.Graph.Edges[Index];
  const Drawing::Element &Look = D.Edges[Index];
  // Cuts run against the order of the waves, which Graphviz keeps only if they
  // are given backwards.
  bool IsBackwards = Look.Tone == "cut" && !D.Graph.Clusters.empty();
  OS << "  n" << (IsBackwards ? E.To : E.From) << " -> n"
     << (IsBackwards ? E.From : E.To)
     << (IsBackwards ? " [dir=back, style=" : " [style=")
     << (isDashed(Look.Tone) ? "dashed" : Lines[static_cast<int>(E.Style)]);
  // What merely links one cluster to the next must not pull it out of shape.
  bool IsLoose = E.Style == Picture::Line::Dashed &&
                 D.Graph.Nodes[E.From].Cluster == NoIndex &&
                 D.Graph.Nodes[E.To].Cluster != NoIndex;

  if (IsLoose)
    OS << ", constraint=false";
  // Graphviz often fails to make room for the label of a loose edge.
  if (!E.Label.empty())
    OS << (IsLoose ? ", xlabel=" : ", label=") << quoteForDot(E.Label);
  if (!Look.Tone.empty())
    OS << fmt::format(R"(, color="{0}", fontcolor="{0}", penwidth=2.2)",
                      colorsOf(Look.Tone).Line);
  else if (D.Fades)
    OS << Faded;
  OS << ", id=\"" << Prefix << 'e' << Look.Number << "\"];\n";
}

/// From the top down, long labels and many clusters make a very wide picture.
static bool readsBetterSideways(const Picture &P) {
  constexpr size_t FewNodes = 8, LongLabel = 12, FewClusters = 4;
  auto AreLong = [&](const auto &Elements) {
    size_t Length = 0;
    for (const auto &Element : Elements)
      Length += Element.Label.size();
    return Length > LongLabel * Elements.size();
  };
  size_t Starts =
      llvm::count_if(P.Nodes, [](const auto &N) { return N.IsInitial; });
  return P.Nodes.size() > FewNodes &&
         (AreLong(P.Nodes) || AreLong(P.Edges) ||
          std::min(Starts, P.Clusters.size()) > FewClusters);
}

void pictures::writeDot(const Drawing &D, raw_ostream &OS, StringRef Prefix) {
  const Picture &P = D.Graph;
  // Scope 0 is the graph, and scope N + 1 is cluster N.
  std::vector<Digraph::Edge> NodeScopes, ClusterScopes;
  for (auto [I, N] : llvm::enumerate(P.Nodes))
    NodeScopes.emplace_back(N.Cluster + 1, I);
  for (auto [I, C] : llvm::enumerate(P.Clusters))
    ClusterScopes.emplace_back(C.Parent + 1, I + 1);
  Digraph Nodes(P.Clusters.size() + 1, NodeScopes);
  Digraph Clusters(P.Clusters.size() + 1, ClusterScopes);

  OS << "digraph " << quoteForDot(D.Name) << " {\n"
     << "  graph [fontname=Helvetica, fontsize=12, nodesep=0.3, ranksep=0.28, "
        "pad=0.1, newrank=true, id=\""
     << Prefix << "g\"];\n"
     << "  node [fontname=Helvetica, fontsize=12, height=0.3, width=0.4, "
        "margin=\"0.1,0.04\", color=\"#424a53\", fillcolor=white];\n"
        "  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7, "
        "color=\"#57606a\"];\n";
  // Graphviz's full effort takes minutes on a large tangle, and gains little.
  constexpr size_t MaxEdgesPolished = 100;
  if (P.Edges.size() > MaxEdgesPolished)
    OS << "  graph [nslimit=1, nslimit1=1, mclimit=0.2];\n";
  if (P.Edges.size() > 2 * MaxEdgesPolished)
    OS << "  splines=line;\n";
  if (readsBetterSideways(P))
    OS << "  rankdir=LR;\n";
  if (!D.Captions.empty())
    OS << "  label=" << quoteForDot(llvm::join(D.Captions, "\n")) << ";\n";

  std::vector<uint32_t> Work{0};
  while (!Work.empty()) {
    uint32_t Scope = Work.back();
    Work.pop_back();
    if (Scope == NoIndex) {
      OS << "  }\n";
      continue;
    }
    if (Scope) {
      OS << fmt::format("  subgraph cluster_{0} {{ label={1}; id=\"{2}c{0}\"; "
                        "style=\"rounded,filled\"; color=\"#c4cbd4\"; "
                        "fillcolor=\"#f6f8fa\"; labeljust=l;\n",
                        Scope - 1, quoteForDot(P.Clusters[Scope - 1].Label),
                        Prefix);
      Work.push_back(NoIndex);
    }
    for (uint32_t I : Nodes[Scope])
      writeNode(D, I, Prefix, OS);
    llvm::append_range(Work, llvm::reverse(Clusters[Scope]));
  }
  for (uint32_t I = 0; I < P.Edges.size(); ++I)
    writeEdge(D, I, Prefix, OS);
  OS << "}\n";
}
