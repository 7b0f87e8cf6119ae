// Sequence diagrams: of scenarios, and of lists of events such as tests.

#ifndef WRIGHT_LIB_EMIT_PICTURES_SEQUENCE_H
#define WRIGHT_LIB_EMIT_PICTURES_SEQUENCE_H

#include "Graphviz.h"

#include "wright/IR/Scenario.h"

namespace wright::pictures {

struct Sequence {
  enum class Sort : uint8_t {
    Call,
    Reply,
    /// An event of two parties, of which neither is known to initiate it.
    Meeting,
    /// These two span all lifelines.
    Note,
    Heading,
    /// These bracket the operands of a fragment.
    Begin,
    Next,
    End
  };
  struct Step {
    Sort What;
    std::string Text = {};
    uint32_t From = 0, To = 0;
    Loc Where = {};
    /// For Begin: "alt", "loop" and so on.
    StringRef Operator = "";
    /// How many events of a test it stands for.
    uint32_t Events = 0;

    bool isMessage() const { return What <= Sort::Meeting; }
  };

  static constexpr StringLiteral Environment = "(environment)";
  /// The note that stands for \p Count steps.
  static Step leftOut(size_t Count);

  /// The lifeline of this name, which is added if it is new.
  uint32_t lifeline(StringRef Label);
  /// Adds \p Other under its name as a heading.
  void append(const Sequence &Other);

  std::string Name;
  std::vector<std::string> Lifelines;
  std::vector<Step> Steps;
};

/// Draws at most \p Limit items, and says if there are more.
Sequence drawScenario(const Scenario &S, unsigned Limit);

Svg writeSvg(const Sequence &S);
/// Every node is pinned, so Graphviz draws it as writeSvg() does.
void writeDot(const Sequence &S, raw_ostream &OS);
void writeMermaid(const Sequence &S, raw_ostream &OS);

} // namespace wright::pictures

#endif
