// The ids of an SCXML chart's states, which may be used before they are given.

#ifndef WRIGHT_LIB_FRONTEND_SCXML_STATEIDS_H
#define WRIGHT_LIB_FRONTEND_SCXML_STATEIDS_H

#include "Frontend/Xml.h"
#include "wright/IR/Statechart.h"
#include "wright/Support/StringTable.h"

namespace wright::scxml {

/// Calls \p Use for each blank-separated word of \p List.
void forEachWord(StringRef List, function_ref<void(StringRef)> Use);

class StateIds {
public:
  using VertexId = Statechart::VertexId;

  explicit StateIds(Session &S) : Sources(S.Sources), Diags(S.Diags) {}

  void define(const xml::Tag &Tag, StringRef Name, VertexId State,
              const Statechart &Chart);
  /// Appends a stand-in for each id in \p Attribute, which resolve() replaces.
  void refer(const xml::Tag &Tag, StringRef Attribute,
             SmallVectorImpl<VertexId> &Out);
  void reportUndefined(const Statechart &Chart);
  /// Needs every id to be defined. Reports the targets that are not allowed.
  void resolve(Statechart &Chart);

private:
  /// An id that a state has or that something refers to.
  struct Symbol {
    VertexId State = {};
    /// The tag that first named it, if that came before the state.
    Loc User = {};
  };

  uint32_t symbolFor(StringRef Name);
  void checkDefault(const Statechart &Chart, VertexId State,
                    ArrayRef<VertexId> Targets, Loc Where);

  const SourceManager &Sources;
  Diagnostics &Diags;
  StringTable Names;
  std::vector<Symbol> Symbols;
};

} // namespace wright::scxml

#endif
