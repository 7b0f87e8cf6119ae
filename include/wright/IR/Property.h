// What must hold of a model, and the findings that its author accepts.

#ifndef WRIGHT_IR_PROPERTY_H
#define WRIGHT_IR_PROPERTY_H

#include "wright/IR/Automaton.h"
#include "wright/IR/Module.h"

namespace wright {

/// One claim about runs; docs/properties.md gives the meaning of each form.
struct Claim {
  enum Form : uint8_t {
    Never,        ///< never A
    NeverAfter,   ///< never A after B, perhaps until C
    NeverWith,    ///< never A with B
    Precedes,     ///< A precedes B
    PrecedesEach, ///< A precedes each B
    LeadsTo,      ///< A leads to B
    Possibly,     ///< possibly A, perhaps without B
    Follows,      ///< follows Process
    Always        ///< always Expression
  };
  struct Text {
    std::string Spelling;
    Loc Where = {};
  };

  Form Kind = Never;
  /// Globs over events.
  std::vector<Text> A = {}, B = {}, C = {};
  std::shared_ptr<const Automaton> Process = nullptr;
  Text Expression = {};
  /// The values of the property's `forall`, as in "i = 2".
  std::string Given = {};
};

/// It holds if each of its claims does: one for each value of its `forall`.
struct Property {
  std::string Name;
  Loc Where;
  /// What follows its name, on one line.
  std::string Text;
  std::vector<Claim> Claims = {};
};

/// Accepts the failures of one test of `check` whose subject matches a glob.
struct Waiver {
  std::string Test, Subject, Reason;
  Loc Where;
};

/// The properties of a scenario file, which are about every model of the run.
class PropertyList : public Unit {
public:
  static constexpr StringLiteral Kind = "properties";

  PropertyList(std::string Name, Loc Where)
      : Unit(Kind, std::move(Name), Where) {}

  std::vector<Property> Properties;

  void print(raw_ostream &OS) const override;
  Record summarize() const override;
};

/// Those of \p Model itself, then those of each list in \p M.
std::vector<const Property *> propertiesOf(const Unit &Model, const Module &M);

} // namespace wright

#endif
