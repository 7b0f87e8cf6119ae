// The declarations of a Wright file. Its processes are in IR/Process.h.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_AST_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_AST_H

#include "Engine/Values.h"
#include "wright/IR/Process.h"
#include "wright/IR/Property.h"

#include <deque>
#include <map>
#include <set>

namespace wright::ast {

struct Parameter {
  Identifier Name;
  bool IsProcess = false;
  std::optional<Expr> Low = {}, High = {};
  /// Whether Low is a type, and not the start of a range.
  bool IsType = false;
};

/// `i : 1..n`. In an array, the variable may be left out.
struct Dimension {
  Identifier Variable;
  Expr Domain;
};

/// One case of a definition in a `where`.
struct Local {
  Identifier Name;
  std::vector<Expr> Patterns;
  TermId Body;
  /// One for each pattern.
  std::vector<std::optional<Expr>> Types = {};
};

/// A port, role, Computation, Glue or interface type, with its `where`.
struct Process {
  Identifier Name;
  TermId Body;
  std::vector<Parameter> Parameters = {};
  std::vector<Dimension> Dimensions = {};
  std::vector<Local> Locals = {};
  /// Set by the semantic pass.
  DefinitionId Resolved = {};
};

struct Frame;

struct Element {
  Identifier Name;
  bool IsConnector = false;
  std::vector<Parameter> Parameters = {};
  std::deque<Process> Interfaces = {};
  std::optional<Process> Body = {};
  Frame *Nested = nullptr;
  /// Whether a syntax error may have swallowed one of its members.
  bool IsDamaged = false;
};

struct Instance {
  Identifier Name;
  std::vector<Dimension> Dimensions;
  Identifier TypeName;
  /// Set where the text says "Component" or "Connector" before the type.
  std::optional<bool> IsConnector;
  std::vector<Expr> Arguments;
  /// Set by the semantic pass; null after an error.
  const Element *Type = nullptr;
};

/// `c.Port` or `c-Port`, which only the declared names can split.
struct Path {
  std::vector<Segment> Segments;
  /// The '.' or '-' before each segment but the first.
  std::string Separators;
  Loc Where;
};

/// An attachment, a binding or a `Connect`.
struct Link {
  std::vector<Dimension> ForEach;
  Path Left, Right;
  Loc Where;
  /// A word that has no business between Left and "as".
  Loc Stray = {};
  /// A `Connect` has these in place of Right. Its connector may have no name.
  std::vector<Path> Targets = {};
  std::optional<Instance> Connector = {};

  /// Whether it is `a.P as Environment`.
  bool isExposure() const {
    return Right.Segments.size() == 1 && Right.Segments[0].Indices.empty() &&
           Right.Segments[0].Name.Text.equals_insensitive("Environment");
  }
};

struct Constant {
  Identifier Name;
  Expr Value;
  /// Value is then the set of its literals.
  bool IsEnum = false;
};

struct Event {
  Identifier Name;
  std::vector<Expr> Types;
};

/// Its text, with the value of an index between each two pieces.
struct Glob {
  std::vector<std::string> Pieces;
  std::vector<Expr> Indices;
  Loc Where;
};

struct Property {
  Identifier Name;
  std::vector<Dimension> ForEach;
  Claim::Form Kind = Claim::Never;
  /// That of the form, after any `forall`.
  Loc Where;
  std::string Text;
  std::array<std::vector<Glob>, 3> Lists;
  std::optional<Process> Followed;
  Identifier Expression;
};

struct Constraint {
  Expr Predicate;
  std::string Text;
};

/// A file's top level, a style, or a configuration.
struct Frame {
  enum Form : uint8_t { File, Style, Configuration };

  Form Kind = File;
  Identifier Name = {};
  Frame *Parent = nullptr;
  /// The type whose body this is, if it is nested.
  Element *Owner = nullptr;

  std::vector<Identifier> StyleNames = {};
  std::vector<Constant> Constants = {};
  std::deque<Process> Protocols = {};
  std::deque<Element> Elements = {};
  std::vector<Instance> Instances = {};
  std::vector<Link> Attachments = {}, Bindings = {};
  std::vector<Constraint> Constraints = {};
  std::vector<Event> Events = {};
  std::deque<Property> Properties = {};
  std::vector<Waiver> Waivers = {};
  /// Its `End`, if it has one.
  Loc End = {};
  /// Whether a syntax error may have swallowed a declaration.
  bool IsDamaged = false;

  /// Set by the semantic pass: the styles that it uses, directly or not.
  std::vector<const Frame *> Styles = {};
};

/// All Wright files of one module.
struct Program {
  Processes Text;
  /// In source order, so a frame follows its parent.
  std::deque<Frame> Frames;
  /// Holds the names that are not spelled so in the source.
  StringTable Strings;
  /// The tokens just before a missing operator. If one names no process, it is
  /// an event.
  std::set<Loc> BeforeGaps;
  ValueTable Values;
  std::vector<Loc> Comments;
  /// The file that holds the built-in style, if that is in use.
  uint32_t StandardFile = 0;
  /// Whether some variable has no slot, so that nothing can be evaluated.
  bool IsPastLimit = false;
};

} // namespace wright::ast

#endif
