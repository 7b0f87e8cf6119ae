// Puts a list of events, such as a test, on the lifelines and the picture of
// its model.

#ifndef WRIGHT_LIB_EMIT_PICTURES_CAST_H
#define WRIGHT_LIB_EMIT_PICTURES_CAST_H

#include "Sequence.h"

#include "wright/IR/Architecture.h"

namespace wright::pictures {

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
  /// the longest prefix of them. Returns false if the search for that stopped
  /// at MostArcsTried.
  bool follow(ArrayRef<StringRef> Events, std::vector<uint32_t> &Nodes,
              std::vector<uint32_t> &Edges);

  static constexpr size_t MostArcsTried = 50'000;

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
  bool replay(ArrayRef<StringRef> Events, std::vector<uint32_t> &Nodes,
              std::vector<uint32_t> &Edges) const;

  const Architecture *System = nullptr;
  std::optional<Topology> Links;
  llvm::StringMap<InstanceId> Instances;
  llvm::StringMap<Part> Parts;
  const Unit *Machine = nullptr;
  const Automaton *Graph = nullptr;
  std::string Name = "system";
};

} // namespace wright::pictures

#endif
