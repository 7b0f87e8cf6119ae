// Places a sequence diagram once, and writes that as SVG or as pinned DOT.

#include "Labels.h"
#include "Sequence.h"

#include "Emit/XmlText.h"

#include "llvm/Support/Unicode.h"

using namespace wright;
using namespace wright::pictures;
using Sort = Sequence::Sort;

namespace {
/// Pixels, from the top left.
struct Scene {
  struct Line {
    int X1, Y1, X2, Y2;
    bool IsDashed = false, HasArrow = false, IsFaint = false;
  };
  struct Box {
    int X, Y, Width, Height;
    StringRef Fill;
  };
  /// One line, by its centre.
  struct Text {
    int X, Y;
    std::string Words;
  };

  int Width = 0, Height = 0;
  std::vector<Line> Lines;
  /// Boxes cover lines, and texts cover both.
  std::vector<Box> Boxes;
  std::vector<Text> Texts;
};

struct Label {
  static constexpr int LineHeight = 15;

  explicit Label(StringRef Text) : Lines(wrapLabel(Text)) {
    constexpr int ColumnWidth = 7;
    for (const std::string &Line : Lines) {
      int Columns = llvm::sys::unicode::columnWidthUTF8(Line);
      Width = std::max(Width, ColumnWidth * (Columns < 0
                                                 ? static_cast<int>(Line.size())
                                                 : Columns));
    }
  }
  int height() const { return LineHeight * static_cast<int>(Lines.size()); }

  std::vector<std::string> Lines;
  int Width = 0;
};

class Layout {
public:
  explicit Layout(const Sequence &S);

  Scene Out;

private:
  static constexpr int Pad = 8, Indent = 8, LoopWidth = 24;

  void placeLifelines(const Sequence &S);
  void write(const Label &L, int Centre, int Top);
  void message(const Sequence::Step &M);
  void fragment(const Sequence::Step &F);

  std::vector<int> X;
  /// The top of each open fragment.
  std::vector<int> Open;
  int Y = Pad;
};
} // namespace

/// What a fragment's corner says.
static std::string guardOf(const Sequence::Step &F) {
  return F.Text.empty() ? F.Operator.str()
                        : fmt::format("{} [{}]", F.Operator, F.Text);
}

void Layout::placeLifelines(const Sequence &S) {
  // For each lifeline, the room that it needs after those to its left. One more
  // stands for the right edge.
  size_t Count = S.Lifelines.size();
  std::vector<std::vector<std::pair<uint32_t, int>>> Needs(Count + 1);
  int Depth = 0, MaxDepth = 0, Widest = 0;
  for (const Sequence::Step &Step : S.Steps) {
    int Width = Label(Step.isMessage() ? Step.Text : guardOf(Step)).Width;
    auto [Left, Right] = std::minmax(Step.From, Step.To);
    if (!Step.isMessage())
      Widest = std::max(Widest, Width + 4 * Pad);
    else if (Left == Right)
      Needs[Left + 1].emplace_back(Left, Width + LoopWidth + 2 * Pad);
    else
      Needs[Right].emplace_back(Left, Width + 3 * Pad);
    Depth += int(Step.What == Sort::Begin) - int(Step.What == Sort::End);
    MaxDepth = std::max(MaxDepth, Depth);
  }
  int Margin = Pad + Indent * MaxDepth, Edge = Margin;
  for (size_t I = 0; I <= Count; ++I) {
    int Half = I < Count ? Label(S.Lifelines[I]).Width / 2 + Pad : 0;
    int At = Edge + Half;
    for (auto [Left, Room] : Needs[I])
      At = std::max(At, X[Left] + Room);
    X.push_back(At);
    Edge = At + Half + Pad;
  }
  int Used = X.back() + Margin - Pad;
  Out.Width = std::max(Used, Widest + 2 * Margin);
  for (int &At : X)
    At += (Out.Width - Used) / 2;
}

void Layout::write(const Label &L, int Centre, int Top) {
  for (const std::string &Line : L.Lines) {
    if (!Line.empty())
      Out.Texts.push_back({Centre, Top + Label::LineHeight / 2, Line});
    Top += Label::LineHeight;
  }
}

void Layout::message(const Sequence::Step &M) {
  Label L(M.Text);
  int From = X[M.From], To = X[M.To];
  bool IsDashed = M.What == Sort::Reply, HasArrow = M.What != Sort::Meeting;
  if (M.From != M.To) {
    write(L, (From + To) / 2, Y);
    Y += L.height() + 2;
    Out.Lines.push_back({From, Y, To, Y, IsDashed, HasArrow});
  } else {
    int Turn = From + LoopWidth, Top = Y + 4;
    write(L, Turn + Pad / 2 + L.Width / 2, Top);
    Y = Top + L.height();
    Out.Lines.push_back({From, Top, Turn, Top, IsDashed});
    Out.Lines.push_back({Turn, Top, Turn, Y, IsDashed});
    Out.Lines.push_back({Turn, Y, From, Y, IsDashed, HasArrow});
  }
  Y += Pad;
}

void Layout::fragment(const Sequence::Step &F) {
  Y += Pad / 2;
  if (F.What == Sort::Begin)
    Open.push_back(Y);
  int Left = Indent * static_cast<int>(Open.size()), Right = Out.Width - Left;
  Out.Lines.push_back({Left, Y, Right, Y, F.What == Sort::Next});
  if (F.What == Sort::End) {
    for (int Side : {Left, Right})
      Out.Lines.push_back({Side, Open.back(), Side, Y});
    Open.pop_back();
  } else if (Label L(guardOf(F)); L.Width) {
    Out.Boxes.push_back(
        {Left, Y, L.Width + 2 * Pad, L.height() + 4, "#f6f8fa"});
    write(L, Left + Pad + L.Width / 2, Y + 2);
    Y += L.height();
  }
  Y += Pad;
}

Layout::Layout(const Sequence &S) {
  placeLifelines(S);
  int HeadHeight = 0;
  for (auto [Name, At] : llvm::zip(S.Lifelines, X)) {
    Label L(Name);
    Out.Boxes.push_back({At - L.Width / 2 - Pad, Y, L.Width + 2 * Pad,
                         L.height() + Pad, "#d6e7ff"});
    write(L, At, Y + Pad / 2);
    HeadHeight = std::max(HeadHeight, L.height() + Pad);
    Out.Lines.push_back({At, Y + L.height() + Pad, At, 0, true, false, true});
  }
  Y += HeadHeight + Pad;
  for (const Sequence::Step &Step : S.Steps) {
    if (Step.isMessage()) {
      message(Step);
    } else if (Step.What == Sort::Note || Step.What == Sort::Heading) {
      Label L(Step.Text);
      bool IsNote = Step.What == Sort::Note;
      int Width = IsNote ? L.Width + 2 * Pad : Out.Width - 2 * Pad;
      Y += IsNote ? 2 : Pad;
      Out.Boxes.push_back({(Out.Width - Width) / 2, Y, Width, L.height() + Pad,
                           IsNote ? "#fff8c5" : "#eaeef2"});
      write(L, Out.Width / 2, Y + Pad / 2);
      Y += L.height() + 2 * Pad;
    } else {
      fragment(Step);
    }
  }
  for (size_t I = 0; I < S.Lifelines.size(); ++I)
    Out.Lines[I].Y2 = Y + Pad / 2;
  Out.Height = Y + 2 * Pad;
}

static StringRef colorOf(const Scene::Line &L) {
  return L.IsFaint ? "#b4bac2" : "#424a53";
}

Svg pictures::writeSvg(const Sequence &S) {
  Scene Placed = Layout(S).Out;
  std::string Text = fmt::format(
      R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(xmlns="http://www.w3.org/2000/svg" font-size="12" )"
      R"(font-family="Helvetica,Arial,sans-serif" text-anchor="middle">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="white"/>)"
      "\n",
      Placed.Width, Placed.Height);
  for (const Scene::Line &L : Placed.Lines) {
    Text += fmt::format("<path d=\"M{} {}L{} {}\" stroke=\"{}\"{}/>\n", L.X1,
                        L.Y1, L.X2, L.Y2, colorOf(L),
                        L.IsDashed ? R"( stroke-dasharray="5 3")" : "");
    if (L.HasArrow)
      Text += fmt::format("<path d=\"M{} {}l{} -4v8z\"/>\n", L.X2, L.Y2,
                          L.X1 < L.X2 ? -8 : 8);
  }
  for (const Scene::Box &B : Placed.Boxes)
    Text += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" )"
                        "fill=\"{}\" stroke=\"#8c959f\"/>\n",
                        B.X, B.Y, B.Width, B.Height, B.Fill);
  for (const Scene::Text &T : Placed.Texts)
    Text += fmt::format("<text x=\"{}\" y=\"{}\">{}</text>\n", T.X, T.Y + 4,
                        escapeXml(T.Words));
  return {Text + "</svg>\n", Placed.Width, Placed.Height};
}

void pictures::writeDot(const Sequence &S, raw_ostream &OS) {
  constexpr double PointsPerInch = 72;
  Scene Placed = Layout(S).Out;
  OS << "digraph " << quoteForDot(S.Name) << " {\n"
     << "  graph [layout=neato, inputscale=72, splines=false, pad=0.1, "
        "outputorder=edgesfirst];\n"
        "  node [shape=point, width=0, height=0, label=\"\", "
        "fontname=Helvetica, fontsize=12];\n"
        "  edge [arrowsize=0.7];\n";
  auto Pin = [&](double X, double Y) {
    return fmt::format("pos=\"{},{}!\"", X, Placed.Height - Y);
  };
  for (auto [I, L] : llvm::enumerate(Placed.Lines))
    OS << fmt::format("  a{0} [{1}]; b{0} [{2}]; a{0} -> b{0} [color=\"{3}\"{4}"
                      "{5}];\n",
                      I, Pin(L.X1, L.Y1), Pin(L.X2, L.Y2), colorOf(L),
                      L.IsDashed ? ", style=dashed" : "",
                      L.HasArrow ? "" : ", dir=none");
  for (auto [I, B] : llvm::enumerate(Placed.Boxes))
    OS << fmt::format("  box{} [shape=box, style=filled, color=\"#8c959f\", "
                      "fillcolor=\"{}\", width={:.3f}, height={:.3f}, "
                      "fixedsize=true, {}];\n",
                      I, B.Fill, B.Width / PointsPerInch,
                      B.Height / PointsPerInch,
                      Pin(B.X + B.Width / 2.0, B.Y + B.Height / 2.0));
  for (auto [I, T] : llvm::enumerate(Placed.Texts))
    OS << fmt::format("  text{} [shape=plain, label={}, {}];\n", I,
                      quoteForDot(T.Words), Pin(T.X, T.Y));
  OS << "}\n";
}
