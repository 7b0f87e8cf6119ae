// The names that PlantUML's directives define, and their replacement in text.

#ifndef WRIGHT_LIB_FRONTEND_DIAGRAM_DEFINITIONS_H
#define WRIGHT_LIB_FRONTEND_DIAGRAM_DEFINITIONS_H

#include "Diagram.h"

#include "Frontend/Words.h"

namespace wright::diagram {

struct Definition {
  enum class Kind : uint8_t {
    /// Body is what it stands for.
    Text,
    /// Only an evaluator could tell; Body is the best guess, if there is one.
    Unknown,
    /// A procedure that only styles or annotates.
    Decoration
  };

  Kind What = Kind::Text;
  std::optional<StringRef> Body = {};
  /// For a macro, each `name` or `name=default`.
  SmallVector<StringRef, 2> Parameters = {};
};

class Definitions {
public:
  /// The most text that substitutions may add to one diagram.
  static constexpr size_t MaxExpansion = 16U << 20;
  static constexpr unsigned MaxDepth = 50;

  Definitions(llvm::StringSaver &Memory, Diagnostics &Diags)
      : Memory(Memory), Diags(Diags) {}

  /// \p L with what is known put in. \p Unknown gets the first name that is
  /// not.
  Line expand(const Line &L, StringRef &Unknown);
  /// The value of strings, numbers and known names that are joined by `+`.
  std::optional<StringRef> evaluate(StringRef Expression);

  llvm::StringMap<Definition> Values;
  /// What is called with arguments. A macro may have one for each number.
  llvm::StringMap<SmallVector<Definition, 1>> Calls;

private:
  void expandInto(std::string &Out, StringRef Text, unsigned Depth);
  bool call(std::string &Out, StringRef Name, StringRef &Rest, unsigned Depth);
  void doubt(StringRef Before, StringRef Name);

  llvm::StringSaver &Memory;
  Diagnostics &Diags;
  size_t Expanded = 0;
  bool IsTooDeep = false;
  StringRef FirstUnknown;
};

} // namespace wright::diagram

#endif
