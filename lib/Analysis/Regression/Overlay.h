// Both versions of a model in one picture: the new one, and what it lacks.

#ifndef WRIGHT_LIB_ANALYSIS_REGRESSION_OVERLAY_H
#define WRIGHT_LIB_ANALYSIS_REGRESSION_OVERLAY_H

#include "wright/IR/Automaton.h"
#include "wright/IR/Module.h"
#include "wright/IR/Picture.h"

namespace wright {

/// The rows of `diff` point into it; it is in no module. The new version is
/// drawn only if a picture is asked for, so it must live until they are
/// written.
class Overlay final : public Unit {
public:
  static constexpr StringLiteral Kind = "diff";

  /// \p Base, if any, is the first part, and draws so many nodes and edges.
  explicit Overlay(StringRef Name, const Unit *Base = nullptr,
                   uint32_t NumNodes = 0, uint32_t NumEdges = 0)
      : Unit(Kind, Name.str(), {}), Base(Base), NumNodes(NumNodes),
        NumEdges(NumEdges) {}

  /// Starts a part. Its states and arcs are numbered from the pair returned.
  std::pair<uint32_t, uint32_t> addPart(StringRef Label, const Automaton &New);
  /// These add to the last part, and return the element's number.
  uint32_t addNode(Picture::Node Removed);
  uint32_t addEdge(Picture::Edge Removed);

  void print(raw_ostream & /*OS*/) const override {}
  void draw(Picture &Out) const override;

private:
  struct Part {
    std::string Label;
    const Automaton *Graph = nullptr;
    Picture Removed = {};
  };

  const Unit *Base;
  std::vector<Part> Parts{1};
  uint32_t NumNodes, NumEdges;
};

} // namespace wright

#endif
