// What SCXML's executable content does, as statements.

#ifndef WRIGHT_LIB_FRONTEND_SCXML_CONTENT_H
#define WRIGHT_LIB_FRONTEND_SCXML_CONTENT_H

#include "../Data/Parser.h"
#include "Frontend/Xml.h"

namespace wright::scxml {

/// Builds the statement of one element at a time, from its tag, the tags within
/// it and its text.
class ContentReader {
public:
  ContentReader(const Source &File, Session &S, bool IsScript)
      : File(File), S(S), Text(IsScript, !IsScript) {}

  /// \p IsOurs is false for an element of another namespace.
  void start(const xml::Tag &Tag, bool IsOurs);
  void startInner(const xml::Tag &Tag);
  void characters(StringRef Piece) { Characters += Piece; }
  /// Appends to \p Shown what the text of a file beside the chart adds to it.
  std::shared_ptr<data::Statement> finish(std::string &Shown);

  /// For `if`, `elseif` and `foreach`.
  std::shared_ptr<data::Statement> block(const xml::Tag &Tag);
  data::ExprRef expression(StringRef Code) { return Text.expression(Code); }
  /// A call may be to a function that a script defines, and so writes what the
  /// scripts do. Gives that to each action of \p Chart with such a call.
  void addCalls(Statechart &Chart) const;

private:
  /// The attribute \p Name as a string, or else `\p Name expr` as code.
  data::ExprRef either(const xml::Tag &Tag, StringRef Name);
  data::ExprRef optional(const xml::Tag &Tag, StringRef Name);
  void load(const xml::Tag &Tag);

  const Source &File;
  Session &S;
  data::Parser Text;
  data::Statement Open;
  std::string Element, Characters, Digest, Label;
  SmallVector<Datum> Names;
  SmallVector<data::ExprRef> Parameters;
  bool HasMarkup = false, HasContent = false;
  /// The text of all scripts.
  std::string Scripts;
};

} // namespace wright::scxml

#endif
