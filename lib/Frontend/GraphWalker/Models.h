// GraphWalker's models, as their JSON has them.

#ifndef WRIGHT_LIB_FRONTEND_GRAPHWALKER_MODELS_H
#define WRIGHT_LIB_FRONTEND_GRAPHWALKER_MODELS_H

#include "wright/Support/Diagnostics.h"

namespace wright::graphwalker {

/// A model, a vertex or an edge.
struct Element {
  Loc Where;
  std::string Id, Name;
  std::vector<std::string> Actions, Requirements;
  bool IsBlocked = false;
  /// For a vertex.
  std::string SharedState;
  /// For an edge.
  std::string Source, Target, Guard;
};

struct Model : Element {
  std::string Start;
  std::vector<Element> Vertices, Edges;
  /// The ids of edges.
  std::vector<std::string> Path;
};

/// Appends the models of \p File. Returns false after an error.
bool readModels(const Source &File, std::vector<Model> &Into,
                Diagnostics &Diags);

/// Each model has variables of its own, and a script with `global.` in it has
/// those that all share. This puts them into one scope: a name that is assigned
/// in several gets that of its model before it.
void mergeScopes(ArrayRef<Model *> Models);

} // namespace wright::graphwalker

#endif
