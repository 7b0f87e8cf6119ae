// What a pass sees while it runs, and what it says when it is done.

#ifndef WRIGHT_PASS_PASS_H
#define WRIGHT_PASS_PASS_H

#include "wright/IR/Module.h"
#include "wright/Support/Session.h"

namespace wright {

class PassManager;

/// The kinds of unit that a pass or emitter accepts.
template <typename... Units> struct Kinds {
  static std::vector<StringRef> names() { return {Units::Kind...}; }
};

class PassResult {
public:
  static PassResult unchanged() { return PassResult(Status::Unchanged); }
  /// The unit changed, so its analyses and lowerings are dropped. From a module
  /// pass, which calls PassContext::markTransformed itself, it only asks for
  /// the verifier.
  static PassResult changed() { return PassResult(Status::Changed); }
  /// Stops the pipeline. An error or a limit must have been reported.
  static PassResult failed() { return PassResult(Status::Failed); }

  /// Keeps a cached analysis despite the change.
  template <typename Analysis> PassResult &preserve() {
    Preserved.push_back(Analysis::Name);
    return *this;
  }
  bool isChanged() const { return State == Status::Changed; }
  bool isFailed() const { return State == Status::Failed; }
  ArrayRef<StringRef> preserved() const { return Preserved; }

private:
  enum class Status : uint8_t { Unchanged, Changed, Failed };
  explicit PassResult(Status State) : State(State) {}

  Status State;
  std::vector<StringRef> Preserved;
};

class PassContext {
public:
  PassContext(PassManager &Manager, Module &M, Report &Results, StringRef Who,
              bool IsLast = false)
      : Manager(Manager), M(M), Results(Results), Who(Who), IsLast(IsLast) {}

  Session &session() const;
  Diagnostics &diags() const { return session().Diags; }
  Module &module() const { return M; }
  Report &report() const { return Results; }
  /// The same context on the -baseline module, if there is one.
  std::optional<PassContext> baseline() const;
  /// Whether a later pass compares this module with another version.
  bool willBeCompared() const;
  /// The module of the inputs proper, even while a pass runs on the baseline.
  Module &currentModule() const;
  /// Whether no pass follows this one.
  bool isLast() const { return IsLast; }
  /// Adds to a counter of this pass, which -stats prints.
  void count(StringRef Name, uint64_t Amount = 1) const;

  /// The result of an analysis: a type with a `Name`, a `Result` and a static
  /// `Result run(const SomeUnit &, PassContext &)`. It is computed once, and
  /// kept until the unit changes.
  template <typename Analysis, typename UnitT>
  const typename Analysis::Result &get(const UnitT &U) {
    if (const auto *Known = cached<Analysis>(U))
      return *Known;
    return provide<Analysis>(U, Analysis::run(U, *this));
  }
  /// The result if it is known already, else null.
  template <typename Analysis>
  const typename Analysis::Result *cached(const Unit &U) const {
    return static_cast<const typename Analysis::Result *>(
        slot(U, Analysis::Name).get());
  }
  /// Sets the result that later passes get.
  template <typename Analysis>
  const typename Analysis::Result &provide(const Unit &U,
                                           typename Analysis::Result Result) {
    auto Kept = std::make_shared<typename Analysis::Result>(std::move(Result));
    slot(U, Analysis::Name) = Kept;
    return *Kept;
  }

  /// Whether this pass may go on with \p U. It may not if it judges, \p U is
  /// incomplete and -allow-incomplete is not given; the run then reports that
  /// and exits 1. require() and the like ask this of all that they return.
  bool mayUse(const Unit &U);

  /// For each lineage that -unit admits and that can give one of \p Accepted,
  /// that unit, lowered if need be. If there is none, or a lowering fails, it
  /// reports that and returns nothing.
  std::vector<Unit *> require(ArrayRef<StringRef> Accepted);
  template <typename T> std::vector<T *> require() {
    std::vector<T *> Typed;
    for (Unit *U : require(StringRef(T::Kind)))
      Typed.push_back(static_cast<T *>(U));
    return Typed;
  }
  /// Like require(), but a choice of units is an error that asks for -unit.
  Unit *requireOne(ArrayRef<StringRef> Accepted);
  /// The newest unit of each lineage that -unit admits and that can give one of
  /// \p Accepted, or of every such lineage if that is empty. Lowers nothing.
  std::vector<Unit *> candidates(ArrayRef<StringRef> Accepted = {}) const;
  /// The view of \p U's model that has an accepted kind, lowered if need be.
  /// Null if there is none, or after an error if a lowering fails.
  Unit *lower(const Unit &U, ArrayRef<StringRef> Accepted);
  template <typename T> T *lower(const Unit &U) {
    return static_cast<T *>(lower(U, StringRef(T::Kind)));
  }
  /// Pairs the units of the baseline (first) with those of this module: by
  /// name, or regardless of it if each has just one. A unit without a partner
  /// is paired with null. Returns nothing after an error.
  std::vector<std::pair<Unit *, Unit *>>
  pairWithBaseline(ArrayRef<StringRef> Accepted);
  /// For module passes: drops the analyses and lowerings of a unit that
  /// changed.
  void markTransformed(Unit &U, ArrayRef<StringRef> Preserved = {});

private:
  std::shared_ptr<void> &slot(const Unit &U, StringRef Analysis) const;
  std::vector<Unit *> findCandidates(ArrayRef<StringRef> Accepted);

  PassManager &Manager;
  Module &M;
  Report &Results;
  /// The pass or format, as messages name it.
  StringRef Who;
  bool IsLast;
};

} // namespace wright

#endif
