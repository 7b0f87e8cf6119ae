// From XMI elements to IR. A tool's habits first rewrite its files as plain UML
// and note what its diagrams show; the importers then know no tool.

#ifndef WRIGHT_LIB_FRONTEND_XMI_IMPORT_H
#define WRIGHT_LIB_FRONTEND_XMI_IMPORT_H

#include "Model.h"

#include "wright/IR/Module.h"
#include "wright/IR/Statechart.h"

namespace wright::xmi {

/// A rectangle on a diagram; y grows downwards.
struct Box {
  double Left = 0, Top = 0, Right = 0, Bottom = 0;
};

/// Sorts as `1 < 1.2 < 1.10 < 2` does.
using Rank = SmallVector<double, 1>;

/// How many elements of each sort the files hold, used or not.
struct Counts {
  size_t Machines = 0, States = 0, Finals = 0, Pseudostates = 0;
  size_t Transitions = 0;
  size_t Interactions = 0, Lifelines = 0, Messages = 0, Fragments = 0;
  size_t Classes = 0, AssociationClasses = 0, Interfaces = 0;
  size_t Associations = 0, Generalizations = 0, Dependencies = 0;
};

/// Documents that refer to one another, and so make one model.
struct Model {
  Model(std::string Name, Loc Where, Session &S)
      : Name(std::move(Name)), Where(Where), Diags(S.Diags),
        Choices(S.Reading) {}

  std::string Name;
  Loc Where;
  Diagnostics &Diags;
  ReadingChoices Choices;
  std::vector<std::unique_ptr<Document>> Documents;
  Counts Found;

  /// The order in which a diagram shows messages, if the tool records it.
  llvm::DenseMap<const Element *, Rank> Ranks;
  /// Where messages, combined fragments and operands are drawn, if that alone
  /// says which lies in which.
  llvm::DenseMap<const Element *, Box> Boxes;

  /// Many triggers share one event.
  llvm::DenseMap<const Element *, std::string> EventNames;
  /// The signals that directly specialise each; see addTriggers().
  std::optional<
      llvm::DenseMap<const Element *, SmallVector<const Element *, 2>>>
      SubSignals;

  /// Sorts the elements by metaclass, once the habits have added theirs.
  void index();
  /// The elements of all documents, in order, of any of these metaclasses.
  std::vector<Element *> ofType(ArrayRef<StringRef> Metaclasses) const;

private:
  /// Each element with its number in the whole model.
  llvm::StringMap<std::vector<std::pair<uint32_t, Element *>>> ByType;
};

// The fields that habits add. No XML name starts with "@".

/// Set on an element that the tool made up, and that is no part of the model.
inline constexpr StringLiteral Dummy = "@dummy";
/// Set on an interaction whose ranks come from its activations.
inline constexpr StringLiteral RanksAreInferred = "@inferred";
/// Set on an interaction whose diagram shows just the messages with a rank.
inline constexpr StringLiteral DiagramName = "@diagram";
/// A transition's whole label, or each line inside a state's box.
inline constexpr StringLiteral Caption = "@caption";

void applyHabits(Document &Doc, Model &Into);
/// Turns the diagrams of Umbrello into the elements that they show.
void applyUmbrelloHabits(Document &Doc, Model &Into);
/// Takes the order of messages from one of ArgoUML's `.pgml` diagrams.
void readArgoDiagram(const Source &Pgml, const Document &Doc, Model &Into,
                     Session &S);

void importMachines(Model &From, Module &Into);
void importInteractions(Model &From, Module &Into);
void importClasses(Model &From, Module &Into);

/// The number at the start of \p Text, such as `2.1`; empty if it has none.
Rank parseRank(StringRef Text);
/// A coordinate, with a decimal point or comma; 0 if \p Text is none.
double parseCoordinate(StringRef Text);

/// The behaviours that \p E holds as \p Key, such as `entry`.
Statechart::Actions actionsOf(const Element &E, StringRef Key);
/// `name = value` for each attribute that has one. An owner may be null.
Statechart::Actions initialValuesOf(ArrayRef<const Element *> Owners);
/// Adds the names of the events that \p E holds as \p Key, such as `trigger`.
/// A signal brings those that specialise it.
void addTriggers(const Element &E, StringRef Key, Statechart::Transition &Into,
                 Model &From);

/// A chart, with its transitions that have no trigger but may have their label
/// for a name.
struct Machine {
  struct Named {
    Id<Statechart::Transition> Transition;
    StringRef Name;
  };

  std::unique_ptr<Statechart> Chart;
  /// Those that leave a state, and those that leave a pseudostate, whose name
  /// may be a guard or an effect.
  std::vector<Named> Candidates = {}, Branches = {};
};

/// Reads those names as labels, as far as `-transition-names` says.
void useNames(Machine &M, const Model &From);

/// Whether \p E has no name, or one that a tool made up, such as `Transition3`.
bool hasDefaultName(const Element &E);
/// What a constraint, value, behaviour or action says; "" for null.
std::string textOf(const Element *E);
/// The operation or signal behind an event, action or message; or null.
const Element *subjectOf(const Element &E);

} // namespace wright::xmi

#endif
