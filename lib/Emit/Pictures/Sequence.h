// Sequence diagrams: of scenarios, and of lists of events such as tests.

#ifndef WRIGHT_LIB_EMIT_PICTURES_SEQUENCE_H
#define WRIGHT_LIB_EMIT_PICTURES_SEQUENCE_H

#include "Graphviz.h"

#include "wright/IR/Architecture.h"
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

/// Knows who takes part in the events of one model.
class Cast {
public:
  /// Finds the model that results about \p About, or about the whole module if
  /// that is null, speak of. There may be none.
  Cast(const Module &M, const Unit *About);

  /// Of more than \p Limit events it draws the first and the last. \p Subject
  /// names the lifeline for events that belong to no instance.
  Sequence draw(ArrayRef<StringRef> Events, StringRef Subject, unsigned Limit);

  /// The unit on whose picture follow() finds events, or null.
  const Unit *model() const;
  /// The nodes and edges that \p Events pass. In a machine that is one run with
  /// the longest prefix of them. The work is bounded.
  void follow(ArrayRef<StringRef> Events, std::vector<uint32_t> &Nodes,
              std::vector<uint32_t> &Edges);

private:
  /// An event of an instance of the architecture.
  struct Part {
    InstanceId Owner = {};
    /// None for an internal event.
    std::optional<Endpoint> Port = {};
    StringRef Label = "";
    bool Initiates = false;
    Loc Where = {};
  };
  const Part &partOf(StringRef Event);
  void add(StringRef Event, StringRef Subject, Sequence &Out);
  void replay(ArrayRef<StringRef> Events, std::vector<uint32_t> &Nodes,
              std::vector<uint32_t> &Edges) const;

  const Architecture *System = nullptr;
  std::optional<Topology> Links;
  llvm::StringMap<InstanceId> Instances;
  llvm::StringMap<Part> Parts;
  const Unit *Machine = nullptr;
  const Automaton *Graph = nullptr;
  std::string Name = "system";
};

Svg writeSvg(const Sequence &S);
/// Every node is pinned, so Graphviz draws it as writeSvg() does.
void writeDot(const Sequence &S, raw_ostream &OS);
void writeMermaid(const Sequence &S, raw_ostream &OS);

} // namespace wright::pictures

#endif
