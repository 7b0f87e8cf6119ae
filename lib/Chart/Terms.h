// The values of a chart as Z3's terms.

#ifndef WRIGHT_LIB_CHART_TERMS_H
#define WRIGHT_LIB_CHART_TERMS_H

#include "Solver/Z3.h"
#include "Store.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

namespace wright::chart {

/// A string is the number that it has in the pool of values.
class Terms final : public Symbols {
public:
  Terms(Z3_context Context, bool IsScript) : C(Context), IsScript(IsScript) {}

  Datum termFor(const Name &Open) override;
  Datum combine(data::Op Kind, Datum Left, Datum Right) override;
  void assume(Datum Term, bool Holds) override;

  /// The term that stands for the value in \p Slot before a step.
  Datum before(uint32_t Slot, Datum::Form Kind);
  /// \p Value must be a term, a boolean, an integer or a string.
  Z3_ast astOf(Datum Value);
  Z3_ast fresh(Z3_ast Like) const {
    return Z3_CALL(mk_fresh_const)(C, "v", Z3_CALL(get_sort)(C, Like));
  }
  Z3_ast allOf(ArrayRef<Z3_ast> Parts) const {
    return Z3_CALL(mk_and)(C, Parts.size(), Parts.data());
  }
  Z3_ast anyOf(ArrayRef<Z3_ast> Parts) const {
    return Z3_CALL(mk_or)(C, Parts.size(), Parts.data());
  }
  /// What \p Term, of the kind \p Kind, is in \p Model.
  Datum valueOf(Z3_model Model, Z3_ast Term, Datum::Form Kind) const;

  /// What the step at hand has assumed, and the names that it left open.
  SmallVector<Z3_ast> Assumed;
  llvm::SmallMapVector<const Name *, Datum, 4> Opened;

private:
  Datum wrap(Datum::Form Kind, Z3_ast Term);
  Datum constant(const std::string &Spelling, Datum::Form Kind);

  Z3_context C;
  bool IsScript;
  std::vector<Z3_ast> Asts;
  llvm::DenseMap<Z3_ast, int64_t> Numbers;
  llvm::DenseSet<int64_t> Strings;
};

/// The kind of term that can stand for \p Value, or Unknown.
Datum::Form termKindOf(Datum Value);

} // namespace wright::chart

#endif
