// A module holds named units, each of some kind of IR.

#ifndef WRIGHT_IR_MODULE_H
#define WRIGHT_IR_MODULE_H

#include "wright/IR/Result.h"

#include "llvm/ADT/StringMap.h"

namespace wright {

struct Diagnostic;
struct Picture;

/// Something that a reader left out of a unit, and that may carry behaviour or
/// a dependency.
struct Omission {
  /// \p Warning is what the reader said of it.
  Omission(const Diagnostic &Warning, StringRef Cure = "");

  Loc Where;
  std::string Why;
  /// What would get it read, if the reader knows.
  std::string Cure;
};

/// The base of every IR. A subclass has a `static constexpr StringLiteral Kind`
/// that it passes on. Kinds are compared by name, so plugins can add their own.
class Unit {
public:
  virtual ~Unit();

  StringRef kind() const { return KindName; }
  StringRef name() const { return Name; }
  Loc loc() const { return Where; }
  /// The unit that this one was lowered from, or null.
  const Unit *source() const { return LoweredFrom; }
  /// The unit that was read, at the start of this one's chain of lowerings.
  const Unit &root() const;
  /// Whether a pass has changed this unit since it was read or lowered.
  bool isTransformed() const { return Transformed; }

  /// What was left out when this unit's model was read. With any, the unit is
  /// incomplete, and passes that judge it do not run.
  ArrayRef<Omission> omissions() const { return root().Omissions; }
  void omit(Omission LeftOut) { Omissions.push_back(std::move(LeftOut)); }

  template <typename T> T *as() {
    return kind() == T::Kind ? static_cast<T *>(this) : nullptr;
  }
  template <typename T> const T *as() const {
    return kind() == T::Kind ? static_cast<const T *>(this) : nullptr;
  }

  /// Prints stable text for FileCheck.
  virtual void print(raw_ostream &OS) const = 0;
  /// Describes a broken invariant, or returns "". Must be cheap: it runs after
  /// every change.
  virtual std::string verify() const { return ""; }
  /// The sizes that `summary` reports.
  virtual Record summarize() const { return {}; }
  /// Adds this unit to an empty picture. Some kinds have none.
  virtual void draw(Picture & /*Out*/) const {}

protected:
  Unit(StringRef Kind, std::string Name, Loc Where)
      : KindName(Kind), Name(std::move(Name)), Where(Where) {}
  Unit(const Unit &) = default;
  Unit(Unit &&) = default;

private:
  friend class Module;

  StringRef KindName;
  std::string Name;
  Loc Where;
  const Unit *LoweredFrom = nullptr;
  size_t Lineage = 0;
  bool Transformed = false;
  std::vector<Omission> Omissions;
};

/// A unit that was read, and all that were lowered from it, form a lineage:
/// several views of one model.
class Module {
public:
  Module();
  ~Module();

  /// Starts a lineage. A name that is taken within the kind gets "#2" and so
  /// on.
  template <typename T> T &add(std::unique_ptr<T> U) {
    return static_cast<T &>(insert(std::move(U), nullptr));
  }
  /// Adds \p U to the lineage of \p From.
  template <typename T> T &addLowered(const Unit &From, std::unique_ptr<T> U) {
    return static_cast<T &>(insert(std::move(U), &From));
  }
  /// Removes \p U and all that was lowered from it. Their memory stays valid.
  void remove(const Unit &U);
  /// Removes every view of \p U's model.
  void removeLineage(const Unit &U) { remove(U.root()); }
  /// Makes \p U the newest of its lineage, as if it had just been lowered.
  void bringForward(Unit &U);
  /// Records that \p U changed: it is now the newest of its lineage, and what
  /// was lowered from it is removed.
  void markTransformed(Unit &U);

  /// Each lineage in input order, its units from oldest to newest.
  std::vector<std::vector<Unit *>> lineages() const;
  ArrayRef<Unit *> lineageOf(const Unit &U) const {
    return Lineages[U.Lineage];
  }
  /// The view of \p U's model that the pipeline would print.
  Unit &newestOf(const Unit &U) const { return *lineageOf(U).back(); }
  /// Every unit, lineage by lineage.
  std::vector<Unit *> units() const;
  /// The units that are of kind T already; nothing is lowered.
  template <typename T> std::vector<T *> all() const {
    std::vector<T *> Found;
    for (Unit *U : units())
      if (T *Match = U->as<T>())
        Found.push_back(Match);
    return Found;
  }
  /// The unit of this kind and name that starts a lineage, or null.
  const Unit *findRoot(StringRef Kind, StringRef Name) const;
  bool empty() const { return Names.empty(); }

private:
  Unit &insert(std::unique_ptr<Unit> U, const Unit *From);
  void removeLoweredFrom(const Unit &U);

  std::vector<std::unique_ptr<Unit>> Owned;
  std::vector<std::vector<Unit *>> Lineages;
  /// For each kind and name of a root, how many roots asked for it.
  llvm::StringMap<unsigned> Names;
};

} // namespace wright

#endif
