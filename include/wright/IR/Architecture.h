// A Wright configuration with its parameters, arrays and hierarchy expanded,
// and its processes compiled to tables.

#ifndef WRIGHT_IR_ARCHITECTURE_H
#define WRIGHT_IR_ARCHITECTURE_H

#include "wright/IR/Module.h"
#include "wright/IR/Network.h"
#include "wright/IR/Property.h"
#include "wright/Support/Id.h"

namespace wright {

/// "a.b", or whichever of the two is not empty.
std::string qualify(StringRef Outer, StringRef Inner);

/// A port or a role.
struct Interface {
  /// With its indices, as in "Out[2]".
  std::string Name;
  Loc Where;
  /// The interface type that it is declared as, if any.
  std::string TypeName;
  std::shared_ptr<const Automaton> Protocol;
  /// For each label of Protocol, whether this side initiates it.
  llvm::BitVector Initiates;
  /// Says which event the Computation sends though this port receives it, or
  /// the other way round. Empty if there is none.
  std::string Reversal = {};
};

struct Configuration;

/// A component or connector type, applied to its arguments.
struct ElementType {
  /// An event of the body. Interface is NoIndex for an internal one.
  struct Event {
    uint32_t Interface;
    StringRef Name;
  };

  /// With its arguments, as in "Split(3)".
  std::string Name;
  Loc Where;
  bool IsConnector = false;
  std::vector<Interface> Interfaces;
  llvm::StringMap<uint32_t> InterfaceByName;
  /// Whether the text marks any event of this type as initiated.
  bool MarksInitiation = false;

  /// The Computation or Glue, with events "Port.event" and "internal", and a
  /// part for each parallel branch. Null if it is a nested configuration.
  std::shared_ptr<const Network> Body;
  Loc BodyWhere;
  /// Either of those as one table, once bodyOf() has made it.
  mutable std::shared_ptr<const Automaton> Product;
  /// Its first instance has no name and stands for this type itself.
  std::shared_ptr<const Configuration> Nested;

  Event splitLabel(StringRef Label) const;
  StringRef elementWord() const {
    return IsConnector ? "connector" : "component";
  }
  StringRef interfaceWord() const { return IsConnector ? "role" : "port"; }
  StringRef bodyWord() const { return IsConnector ? "Glue" : "Computation"; }
};

struct Instance;
using InstanceId = Id<Instance>;

struct Instance {
  /// Within a nested configuration, "outer.inner".
  std::string Name;
  Loc Where;
  const ElementType *Type;
  InstanceId Parent = {};
};

/// A port or role of an instance.
struct Endpoint {
  InstanceId Owner;
  uint32_t Interface;

  auto operator<=>(const Endpoint &) const = default;
};

struct Attachment {
  Endpoint Port, Role;
  Loc Where;
};

/// Lets an endpoint of a nested configuration serve as one of its parent.
struct Binding {
  Endpoint Outer, Inner;
  Loc Where;
};

/// All levels of a hierarchy, side by side.
struct Configuration {
  IdVector<Instance> Instances;
  std::vector<Attachment> Attachments;
  std::vector<Binding> Bindings;
  /// The ports and roles that are meant to face the outside.
  std::vector<Endpoint> Exposed;

  const Interface &interface(Endpoint E) const {
    return Instances[E.Owner].Type->Interfaces[E.Interface];
  }
  /// "instance.Port".
  std::string nameOf(Endpoint E) const {
    return qualify(Instances[E.Owner].Name, interface(E).Name);
  }
  /// Adds an instance, and all that is nested in it.
  InstanceId instantiate(Instance New);
  /// A line for each attachment and binding.
  void printLinks(raw_ostream &OS) const;
};

/// Attachments and bindings, looked up by endpoint.
class Topology {
public:
  explicit Topology(const Configuration &Config);

  /// Numbers the endpoints densely, in order.
  uint32_t indexOf(Endpoint E) const {
    return FirstOf[E.Owner.Index] + E.Interface;
  }
  ArrayRef<Endpoint> endpoints() const { return Endpoints; }
  /// The indices of the attachments that name \p E itself.
  ArrayRef<uint32_t> attachmentsOf(Endpoint E) const {
    return Attached[indexOf(E)];
  }
  /// What \p E is bound to, one level up.
  std::optional<Endpoint> above(Endpoint E) const;
  /// What \p E serves as at the highest level; \p E if it is not bound.
  Endpoint outermost(Endpoint E) const;
  /// The endpoints with behaviour of their own that serve as \p E.
  SmallVector<Endpoint, 1> innermost(Endpoint E) const;
  /// What \p E, or what it serves as, is attached to.
  SmallVector<Endpoint, 2> peers(Endpoint E) const;

private:
  const Configuration &Config;
  std::vector<uint32_t> FirstOf, Above;
  std::vector<Endpoint> Endpoints;
  Digraph Attached, Below;
};

/// A style's constraint, evaluated on one configuration.
struct ConstraintResult {
  /// The style or configuration that states it, and the one that it is about.
  std::string Style, Subject;
  std::string Text;
  Loc Where;
  Verdict Outcome;
  /// The values for which it fails, or the limit that it reached.
  std::string Reason;
};

class Architecture : public Unit {
public:
  static constexpr StringLiteral Kind = "architecture";

  Architecture(std::string Name, Loc Where)
      : Unit(Kind, std::move(Name), Where) {}

  Configuration System;
  /// Each type that System uses, once, in order of first use.
  std::vector<std::shared_ptr<const ElementType>> Types;
  std::vector<ConstraintResult> Constraints;
  std::vector<Property> Properties;
  std::vector<Waiver> Waivers;
  /// The Wright text that it was read from, which -emit=wright prints from.
  std::vector<Source> Files;
  /// Whether this is one type on its own, from a file with no instances. Its
  /// one instance has the type's name, and a connector's roles play themselves.
  bool IsLoneType = false;

  void print(raw_ostream &OS) const override;
  std::string verify() const override;
  Record summarize() const override;
  /// Node N is instance N, and edge N is attachment N.
  void draw(Picture &Out) const override;
};

} // namespace wright

#endif
