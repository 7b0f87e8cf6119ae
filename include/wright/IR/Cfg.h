// The control-flow graphs and initial data of a program. docs/formats/cfg.md
// describes the file that it prints as.

#ifndef WRIGHT_IR_CFG_H
#define WRIGHT_IR_CFG_H

#include "wright/IR/Module.h"
#include "wright/Support/Graph.h"
#include "wright/Support/StringTable.h"

#include "llvm/Support/Allocator.h"

#include <map>

namespace wright {

/// A line of one of Cfg::Files. The default is nowhere.
struct CodeLine {
  uint32_t File = 0, Line = 0;

  explicit operator bool() const { return Line != 0; }
  auto operator<=>(const CodeLine &) const = default;
};

struct CfgEdge {
  /// The key of the edge that is taken when no other key applies.
  static constexpr StringLiteral Default = "";

  /// Tells apart the edges that leave one node.
  StringRef Key;
  uint32_t To;

  bool operator==(const CfgEdge &) const = default;
};

/// A piece of straight-line code, or a part of a variable's initial value.
struct CfgNode {
  /// Nodes with the same label, values and uses do the same.
  StringRef Label;
  /// For messages only.
  CodeLine At = {};
  /// If there are any, a test that came here ran at least one of them.
  ArrayRef<CodeLine> Lines = {};
  /// The function's local values that it reads or writes, numbered in any way.
  ArrayRef<uint32_t> Values = {};
  /// The symbols that it calls or refers to, in Cfg::Names.
  ArrayRef<uint32_t> Uses = {};
  ArrayRef<CfgEdge> Next = {};
  /// The positions in Uses, as bits, of the functions that it is sure to run.
  uint32_t Calls = 0;

  static constexpr size_t MaxCalls = 32;
  bool calls(size_t Use) const { return Use < MaxCalls && (Calls >> Use & 1); }
};

struct CfgSymbol {
  /// A Table is a variable whose functions are only ever called: a vtable.
  enum class Form : uint8_t { Function, Variable, Table };
  /// Each user of an Inline symbol brings its own copy.
  enum class Linkage : uint8_t { Exported, Inline, Local };

  /// In Cfg::Names. Several symbols may share one, as each program's main does.
  uint32_t Name = 0;
  Form Is = Form::Function;
  Linkage Seen = Linkage::Exported;
  /// Whether it takes effect though nothing refers to it.
  bool Startup = false;
  CodeLine At = {};
  /// The line on which a function's body opens, or 0.
  uint32_t BodyLine = 0;
  /// The Cfg::Units that each hold a copy of it, ascending. Empty if unknown.
  SmallVector<uint32_t, 1> Units = {};
  /// The tests that this function is, or registers.
  std::vector<std::string> Tests = {};
  /// Never empty. A function starts at the first.
  std::vector<CfgNode> Nodes = {};

  bool isFunction() const { return Is == Form::Function; }
};

/// What the text of a source file shows, and its compiled form does not.
struct SourceNotes {
  /// Changes whenever the text does.
  std::string Hash;
  /// The first and last lines of each run of code that the graph's compiler
  /// left out, and another may not.
  std::vector<std::pair<uint32_t, uint32_t>> Absent = {};
};

class Cfg : public Unit {
public:
  static constexpr StringLiteral Kind = "cfg";
  static constexpr unsigned FormatVersion = 2;
  /// How the file spells each Form.
  static constexpr StringLiteral FormNames[] = {"function", "variable",
                                                "table"};

  explicit Cfg(std::string Name, Loc Where = {})
      : Unit(Kind, std::move(Name), Where) {}

  StringTable Files, Names;
  /// The translation units, by names that pair them between versions, and the
  /// source of each, in Files.
  StringTable Units;
  std::vector<uint32_t> UnitFiles;
  /// For those of Files whose text was read.
  std::map<uint32_t, SourceNotes> Notes;
  std::vector<CfgSymbol> Symbols;

  /// Returns the unit's number. A repeat changes nothing.
  uint32_t addUnit(StringRef Name, uint32_t File);

  /// Copies of what a node refers to, which live as long as this graph.
  StringRef keep(StringRef Text) { return Text.copy(Storage); }
  template <typename T> ArrayRef<T> keep(const SmallVectorImpl<T> &Items) {
    return Items.empty() ? ArrayRef<T>() : ArrayRef<T>(Items).copy(Storage);
  }

  /// Maps each name to the symbols that define it. O(symbols).
  Digraph definitions() const;
  /// The units that define `main`.
  llvm::BitVector programs() const;
  /// The name as a programmer would write it.
  std::string displayName(uint32_t Name) const;
  /// "file.cpp:12", without the folder.
  std::string describe(CodeLine Line) const;

  void print(raw_ostream &OS) const override;
  Record summarize() const override;
  void draw(Picture &Out) const override;

private:
  llvm::BumpPtrAllocator Storage;
};

} // namespace wright

#endif
