// A graph as it is shown: with results on it, and cut down to a readable size.

#ifndef WRIGHT_LIB_EMIT_PICTURES_DRAWING_H
#define WRIGHT_LIB_EMIT_PICTURES_DRAWING_H

#include "Emit/Presenter.h"
#include "wright/IR/Picture.h"

namespace wright::pictures {

/// A unit's picture at one moment of the pipeline.
struct Figure {
  std::string Name, Kind;
  Picture Graph;
  /// Set if Graph is only the start of a state space.
  std::string Caveat;

  bool operator==(const Figure &) const = default;
};

/// Draws \p U. An LTS that is a network, or very large unless \p Numbered, is
/// explored only as far as it is shown, and numbered afresh.
Figure drawUnit(const Unit &U, const PictureOptions &Options, bool Numbered);

/// Something that results say about nodes and edges.
struct Mark {
  ArrayRef<uint32_t> Nodes, Edges;
  /// The word in the legend. If there is none, the elements are not coloured.
  StringRef Tone = "";
  /// The box to put the nodes in, if any.
  StringRef Group = "";
};

/// The tone of the one row that was chosen.
inline constexpr StringLiteral ChosenTone = "chosen";

struct Colors {
  StringRef Line, Fill, Name;
};
Colors colorsOf(StringRef Tone);
/// Whether lines of this tone are dashed, so that colour is not the only sign.
bool isDashed(StringRef Tone);

struct Drawing {
  struct Element {
    /// Its number in the figure; NoIndex for a box that sums up the rest.
    uint32_t Number;
    StringRef Tone = "";
    /// Whether it has neighbours that are left out.
    bool IsFrontier = false;
  };

  std::string Name, Kind;
  Picture Graph;
  std::vector<Element> Nodes, Edges;
  /// The legend, and what was left out.
  std::vector<std::string> Captions;
  /// Whether all that has no tone is greyed.
  bool Fades = false;
};

/// Keeps the nodes that \p Options allow, and twice as many edges: what has a
/// tone, then what else is marked, then what is nearest. O(figure + marks).
Drawing arrange(const Figure &Whole, ArrayRef<Mark> Marks,
                const PictureOptions &Options);

/// Nodes and edges get the ids \p Prefix + "n3" and \p Prefix + "e3", by their
/// numbers in the figure.
void writeDot(const Drawing &D, raw_ostream &OS, StringRef Prefix = "");
void writeMermaid(const Drawing &D, raw_ostream &OS);

} // namespace wright::pictures

#endif
