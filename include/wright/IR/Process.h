// CSP terms. The Wright front end builds and resolves them, and the engine
// compiles them to tables.

#ifndef WRIGHT_IR_PROCESS_H
#define WRIGHT_IR_PROCESS_H

#include "wright/IR/Automaton.h"
#include "wright/Support/Id.h"

namespace wright {

struct Identifier {
  StringRef Text;
  Loc Where;
};

/// In a process, a truth value is 0 or 1.
struct Expr {
  // clang-format off
  enum Form : uint8_t {
    /// Value is a constant's value, or the variable's slot.
    Number, Variable,
    /// Not resolved. In a constraint, it names an instance, port or type.
    Name,
    Negate, Not, Add, Subtract, Multiply, Divide, Modulo,
    Equal, Unequal, Less, LessEqual, Greater, GreaterEqual, And, Or, Implies,
    /// The domains of indices and quantifiers.
    Range, Set,
    /// Text(Operands...), Text[Operands...] and (Operands...).
    Apply, Subscript, Tuple,
    Count, Member, Subset, Union, Intersection,
    /// `<a, b>`, `s ^ t` and `if c then a else b`.
    Sequence, Concatenate, Conditional,
    /// Text, in slot Value, ranges over Operands[0], and Operands[1] is the predicate.
    ForAll, Exists, Select
  };
  // clang-format on

  Form Kind = Number;
  Loc Where = {};
  int64_t Value = 0;
  StringRef Text = {};
  std::vector<Expr> Operands = {};
};

/// One part of a dotted name, as `Out[i]` is of `Out[i].write`.
struct Segment {
  Identifier Name;
  std::vector<Expr> Indices = {};
};

/// What follows one `?` or `!` of an event.
struct Field {
  Direction Flow = Direction::None;
  /// It is nowhere if nothing follows the sign.
  Expr Value = {};
  Expr Type = {};
  /// The variable that receives the value, if there is one.
  uint32_t Slot = NoIndex;
};

struct Term;
struct Definition;
using TermId = Id<Term>;
using DefinitionId = Id<Definition>;

/// The values of the variables in scope, by slot: first those of the enclosing
/// type, then the definition's own, then those of quantifiers.
using Environment = SmallVector<int64_t, 8>;
inline constexpr unsigned MaxSlots = 64;

struct Term {
  enum Form : uint8_t {
    /// Also stands for anything that was in error.
    Stop,
    Skip,
    /// The event Path, then Operands[0].
    Prefix,
    /// The process Path[0], with its indices as arguments.
    Call,
    /// Operands[0] if Condition holds. Otherwise it is no option of a choice.
    Guard,
    /// Operands[0] if Detail holds, else Operands[1].
    Conditional,
    /// These join Operands or, if they have a Variable, the copies of
    /// Operands[0] for each value in Domain.
    Sequence,
    External,
    Internal,
    Parallel,
    Interleave
  };

  Form Kind = Stop;
  Loc Where = {};
  SmallVector<TermId, 2> Operands = {};

  std::vector<Segment> Path = {};
  /// Once names are resolved, only a declared event has any.
  std::vector<Field> Fields = {};
  Direction Flow = Direction::None;
  bool Marked = false;
  /// Invalid where the process is a parameter: Slot then holds its number.
  DefinitionId Callee = {};

  Identifier Variable = {};
  uint32_t Slot = NoIndex;
  /// A condition, or a quantifier's domain.
  Expr Detail = {};

  /// The slots that the term depends on, as bits.
  uint64_t Uses = 0;
};

/// The values that a parameter may take.
struct Bound {
  uint32_t Slot;
  Identifier Parameter;
  Expr Low;
  std::optional<Expr> High;
  /// Whether Low is a type, and not the start of a range.
  bool IsType = false;
};

/// A named process. The first of its cases that applies gives its body.
struct Definition {
  struct Case {
    /// For each argument: the variable that it binds, or a value to equal.
    std::vector<Expr> Patterns;
    std::optional<Expr> Condition;
    TermId Body;
    Loc Where;
  };

  Identifier Name;
  /// How many leading slots it shares with its callers.
  uint32_t Captured = 0;
  /// For each argument, whether it is a process.
  std::vector<bool> TakesProcess = {};
  std::vector<Bound> Bounds = {};
  std::vector<Case> Cases = {};
};

/// A term's operands always precede it.
struct Processes {
  IdVector<Term> Terms;
  IdVector<Definition> Definitions;
};

} // namespace wright

#endif
