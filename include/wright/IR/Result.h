// Results are data: fields, table rows and a verdict, pushed into a sink.

#ifndef WRIGHT_IR_RESULT_H
#define WRIGHT_IR_RESULT_H

#include "wright/Support/Source.h"

#include <concepts>
#include <variant>

namespace wright {

class Unit;
struct Cell;

using Record = std::vector<Cell>;

/// What JSON can hold, and source locations.
class Value {
public:
  using List = std::vector<Value>;
  /// A list of strings that the value does not own; see borrow().
  using Words = ArrayRef<StringRef>;
  using Variant =
      std::variant<std::monostate, bool, int64_t, double, std::string, Loc,
                   StringRef, Words, List, Record>;

  Value();
  Value(bool Flag);
  template <std::integral T> Value(T Number);
  Value(double Number);
  Value(const char *Text);
  Value(StringRef Text);
  Value(std::string Text);
  /// Shown as file:line:col, or as null if it is nowhere.
  Value(Loc Where);
  Value(const std::vector<std::string> &Texts);
  Value(const std::vector<StringRef> &Texts);
  Value(List Items);
  Value(Record Cells);
  Value(const Value &);
  Value(Value &&) noexcept;
  Value &operator=(const Value &);
  Value &operator=(Value &&) noexcept;
  ~Value();

  /// These cost no copy. What they refer to must live until the row is written.
  static Value borrow(StringRef Text);
  static Value borrow(Words Texts);
  /// The same value, owning all that it holds, for a sink to keep.
  Value owned() const;
  /// The string, whether it is owned or borrowed.
  std::optional<StringRef> text() const;

  template <typename T> const T *get() const { return std::get_if<T>(&Data); }
  /// Whether this is null, false, or an empty string or list.
  bool isBlank() const;

private:
  Variant Data;
};

/// Elements of a unit, numbered as its draw() numbers them.
struct Highlight {
  const Unit *In = nullptr;
  ArrayRef<uint32_t> Nodes = {};
  ArrayRef<uint32_t> Edges = {};
};

struct Cell {
  /// One that starts with "_" is for layouts and pictures; JSON leaves it out.
  StringRef Name;
  Value Content;
  /// What a picture lights up for this cell.
  Highlight Points = {};
};

// Clang instantiates the variant here, so Cell must be complete by now.
template <std::integral T>
Value::Value(T Number) : Data(static_cast<int64_t>(Number)) {}

/// The cell called \p Name, or null.
const Cell *findCell(ArrayRef<Cell> Cells, StringRef Name);

/// A table's name in JSON, and how it reads as text. The strings must outlive
/// the pass.
struct TableInfo {
  StringRef Name;
  /// One row as text; if empty, each cell is shown as name=value.
  ///   {cell}          the value; a list is joined by blanks
  ///   {cell:, }       a list joined by what follows the colon
  ///   {cell|layout}   each record of a list, laid out in turn
  ///   {?cell|layout}  the layout, unless the cell is absent or blank
  StringRef Layout = "";
  /// A cell whose value heads each run of rows that share it.
  StringRef GroupBy = "";
  /// Whether text leaves the table out, because another says the same.
  bool DataOnly = false;
};

/// Ordered by severity.
enum class Verdict : uint8_t { Pass, Unknown, Fail };
StringRef verdictName(Verdict V);

/// Receives results as they are made. It must copy what it wants to keep.
class ResultSink {
public:
  virtual ~ResultSink();
  /// Starts an entry. \p SeveralUnits says that it joins several units'
  /// results.
  virtual void beginEntry(StringRef /*Pass*/, bool /*SeveralUnits*/) {}
  /// What follows is about this unit, or about the module if it is null.
  virtual void beginUnit(const Unit * /*About*/) {}
  virtual void sentence(StringRef /*Text*/) {}
  virtual void field(const Cell & /*Field*/, bool /*DataOnly*/) {}
  virtual void table(const TableInfo & /*Table*/) {}
  virtual void row(const TableInfo & /*Table*/, ArrayRef<Cell> /*Cells*/) {}
  virtual void verdict(Verdict /*Outcome*/) {}
  virtual void endEntry() {}
  /// Whether it has use for cells that no layout shows.
  virtual bool keepsData() const { return true; }
};

/// A table that a pass is filling.
class Table {
public:
  void row(ArrayRef<Cell> Cells) const;

private:
  friend class Report;
  Table(TableInfo Info, ArrayRef<ResultSink *> Sinks)
      : Info(Info), Sinks(Sinks) {}

  TableInfo Info;
  ArrayRef<ResultSink *> Sinks;
};

/// What a pass writes its results to. A pass that writes none gets no entry.
class Report {
public:
  explicit Report(std::vector<ResultSink *> Sinks = {})
      : Sinks(std::move(Sinks)) {}

  /// A line for people. JSON leaves it out, so give its facts as data() too.
  void say(StringRef Sentence);
  void field(StringRef Name, Value Content, Highlight Points = {});
  /// A field that text leaves out.
  void data(StringRef Name, Value Content, Highlight Points = {});
  /// Declares a table, which is then present even if it stays empty.
  Table table(TableInfo Info);
  /// A Fail makes the run exit 2.
  void verdict(Verdict Outcome);

  /// For the pass manager, which frames what each pass writes.
  void beginEntry(StringRef Pass, bool SeveralUnits);
  void beginUnit(const Unit *About);
  void endEntry();
  /// If not, a pass may spare itself the cells that its layouts leave out.
  bool keepsData() const {
    return llvm::any_of(Sinks,
                        [](const ResultSink *S) { return S->keepsData(); });
  }
  Verdict worstVerdict() const { return Worst; }

private:
  ArrayRef<ResultSink *> open();

  std::vector<ResultSink *> Sinks;
  StringRef PassName;
  const Unit *CurrentUnit = nullptr;
  bool Joined = false, EntryOpen = false, UnitOpen = false;
  Verdict Worst = Verdict::Pass;
};

} // namespace wright

#endif
