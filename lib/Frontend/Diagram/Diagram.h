// PlantUML and Mermaid are read in three steps: a file is cut into diagrams,
// each loses the lines that only style it, and a reader for its kind turns the
// remaining statements into IR.

#ifndef WRIGHT_LIB_FRONTEND_DIAGRAM_DIAGRAM_H
#define WRIGHT_LIB_FRONTEND_DIAGRAM_DIAGRAM_H

#include "wright/IR/Module.h"
#include "wright/Support/Blanks.h"
#include "wright/Support/Session.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/StringSaver.h"

#include <deque>

namespace wright::diagram {

enum class Language : uint8_t { PlantUml, Mermaid };
enum class DiagramKind : uint8_t { States, Sequence, Classes, Other };

/// What is said of a line that only PlantUML's own preprocessor could settle,
/// unless the line proves to be decoration.
struct Doubt {
  Loc Where;
  std::string Why;
};

inline constexpr StringLiteral PreprocessFirst =
    "'plantuml -preproc FILE' writes the diagram with its directives carried "
    "out; read that with -x plantuml";

/// A line without blanks at either end, or a part of one.
struct Line {
  StringRef Text;
  /// As long as Text, unless the preprocessor has changed that.
  Loc Where;
  const Doubt *Unsure = nullptr;
  /// Whether blanks came before it, and whether it ends in a backslash that has
  /// more than blanks on the next line.
  bool IsIndented = false, Continues = false;

  /// \p Piece, which must point into Text, trimmed.
  Line slice(StringRef Piece) const;
  /// What follows the first \p Count bytes, trimmed.
  Line after(size_t Count) const { return slice(Text.substr(Count)); }
  /// The first word in lower case, if it could be a keyword; "" if what follows
  /// shows that it is a name, as in `note --> end`.
  std::string keyword() const;
  /// For "note", whether it is `end note`, `endnote`, `end rnote` or their
  /// like.
  bool ends(StringRef What) const;
  /// Whether \p Following starts with a class's members, which are free text.
  bool opensMembers(ArrayRef<Line> Following) const;
};

struct Diagram {
  Language Written;
  Loc Where;
  /// The name that its first line gives, its title, and the one of last resort.
  std::string Name = {}, Title = {}, Fallback = {};
  std::vector<Line> Lines = {};
  /// The ids of notes, whose links mean nothing.
  llvm::StringSet<> Notes = {};
  /// What stands between the parts of a nested name in PlantUML; may be empty.
  StringRef Separator = ".";
  std::deque<Doubt> Doubts = {};
  /// Lines that are not read, but tell what kind of diagram this is.
  std::vector<Line> Unread = {};
  std::vector<Omission> LeftOut = {};

  bool isMermaid() const { return Written == Language::Mermaid; }
  std::string unitName() const {
    return !Name.empty() ? Name : !Title.empty() ? Title : Fallback;
  }
  /// Notes that what \p Warning is about makes this diagram incomplete.
  void omit(const Diagnostic &Warning, StringRef Cure = "") {
    LeftOut.emplace_back(Warning, Cure);
  }
  /// Reports that \p Opener has no \p Closer. PlantUML itself puts up with
  /// that, and Mermaid does not.
  void reportUnclosed(Loc Opener, StringRef Closer, Diagnostics &Diags) const;
};

/// Any line ending will do. Blank lines are left out. \p Memory keeps the lines
/// in which tabs and non-breaking blanks became plain ones.
std::vector<Line> splitLines(const Source &File, llvm::StringSaver &Memory);
/// Drops the lines of \p Rest up to and including the first that \p Closes.
/// Without one, all that follows \p Opener would be lost, which is an error.
void skipBlock(ArrayRef<Line> &Rest, Loc Opener, StringRef Closer,
               Diagnostics &Diags, function_ref<bool(const Line &)> Closes);
/// The lines of \p Text as they are shown: without markup, with entities
/// replaced. Empty ones are left out.
SmallVector<std::string, 1> shownLines(StringRef Text, Language Written);
/// The same on one line.
std::string plainText(StringRef Text, Language Written);

/// Removes comments, and runs PlantUML's `!` directives. \p Memory keeps the
/// lines that they change.
void preprocessPlantUml(Diagram &D, llvm::StringSaver &Memory, Session &S);
/// Removes front matter, directives and lines that are comments.
void preprocessMermaid(Diagram &D);
/// Cuts Mermaid's lines into statements, without the comments after them.
void splitStatements(Diagram &D, DiagramKind Kind);
/// Removes notes, titles and styling.
void removeDecoration(Diagram &D, Diagnostics &Diags);

/// Each returns null if the diagram has nothing in it, read or left out.
std::unique_ptr<Unit> readStates(Diagram &D, Diagnostics &Diags);
std::unique_ptr<Unit> readSequence(Diagram &D, Diagnostics &Diags);
std::unique_ptr<Unit> readClasses(Diagram &D, Diagnostics &Diags);

} // namespace wright::diagram

#endif
