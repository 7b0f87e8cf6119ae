// Gives the names in a chart's expressions their values, during one step.

#ifndef WRIGHT_LIB_CHART_STORE_H
#define WRIGHT_LIB_CHART_STORE_H

#include "Snapshot.h"
#include "wright/IR/StateMachine.h"

#include <map>

namespace wright::chart {

/// Stands in for a test, and answers with a solver's terms.
class Symbols {
public:
  virtual ~Symbols() = default;
  /// A term for an input, data or first value; Unknown if its type has none.
  virtual Datum termFor(const Name &Open) = 0;
  virtual Datum combine(data::Op Kind, Datum Left, Datum Right) = 0;
  /// The step holds only where \p Term is true, or is false.
  virtual void assume(Datum Term, bool Holds) = 0;
};

/// What nobody gave is asked of Decisions, so a step is run once for each value
/// that is worth trying, or else for each outcome of a condition.
class Store final : public data::Scope {
public:
  Store(const Hierarchy &Tree, Snapshot &Now, Decisions &Answers,
        const Stepping &How)
      : Tree(Tree), Now(Now), Answers(Answers), How(How) {
    IsScript = Tree.Chart.IsScript;
  }

  /// Forgets what the last step read.
  void reset();
  /// Gives the variables what they hold before the first action.
  void initialize();
  /// Returns false, for an error, if ECMAScript has no such location.
  bool assign(const data::Expression &Target, Datum Value);
  void forget(StringRef Target);
  /// Opaque conditions are asked afresh after an action.
  void afterAction();
  /// The data of the event at hand, all of it chosen now, to be read later.
  Datum takeData(ArrayRef<Datum> Parameters);

  /// The value of \p E if that needs nothing that is still open, else Unknown.
  Datum peek(const data::Expression &E);
  /// The same, for a value that goes nowhere. An error in it still counts.
  Datum glance(const data::Expression &E);
  std::optional<bool> peekTruth(const data::Expression &Condition);

  /// As data::holds(). Where only its truth counts, it rejects the runs that
  /// give it the same truth by other values.
  bool test(const data::Expression &Condition);

  /// A number below \p Count. The step is run once for each.
  uint32_t pickOne(uint32_t Count) { return Answers.decide(Count); }
  /// Whether the steps stand for all values that are not known.
  bool mayGuess() const { return How.Kind == Stepping::Open; }

  bool keepsAll() const { return How.Forgets == Stepping::Nothing; }

  Datum read(const data::Expression &Leaf) override;
  bool decide(const data::Expression &Condition, Datum Value) override;
  Datum combine(data::Op Kind, Datum Left, Datum Right) override;
  void divideBy(const data::Expression &Division, Datum Divisor) override;

  Symbols *Solver = nullptr;
  /// A guard that is being read though no active state has it.
  const data::Expression *Foreign = nullptr;
  /// Whether a number that grows large is taken as not known.
  bool Widens = false;
  /// What the step has read that was up to a test, as in Detail.
  Datum ReadData, ReadGiven, ReadFirst;
  /// How often it did, and how often the value was not known.
  unsigned NumOpenReads = 0, NumAssumed = 0;
  /// Whether any step has sent an event that is not known.
  bool LostEvents = false;
  /// Whether any step has tried only some of the values that a name can have.
  bool HasSampled = false;
  /// The divisions by zero.
  SmallVector<const data::Expression *, 0> Faults;

private:
  /// Forgets the other variables that may hold \p Part of \p Own, which changes
  /// in place. With Unknown, that is any part.
  void forgetSharers(const Name &Own, Datum Part);
  Datum readSystem(StringRef Key) const;
  Datum readOpen(const Name &Open, Datum Key, Datum &Known, Datum &Read);
  std::vector<data::ExprRef> comparandsNear(const Name &Open) const;
  SmallVector<Datum, 8> candidatesFor(const Name &Open);
  Datum choose(const Name &Open);
  /// A number that is the same for the values that no comparison tells apart.
  uint32_t classOf(const Name &Open, Datum Value);
  /// Whether its names are open, and stand nowhere else.
  bool isPrivate(const data::Expression &E);

  const Hierarchy &Tree;
  Snapshot &Now;
  Decisions &Answers;
  const Stepping &How;
  bool IsPeeking = false;
  /// How many values the step has chosen, and whether a late one stood for no
  /// class of its own.
  unsigned NumChosen = 0;
  bool HasVaried = false;
  std::map<std::pair<const Name *, Datum>, uint32_t> ClassOfValue;
  StringTable Classes;
  llvm::DenseMap<const data::Expression *, bool> IsPrivate;
};

/// SCXML's name for its own way of sending events.
inline constexpr StringLiteral ScxmlProcessor =
    "http://www.w3.org/TR/scxml/#SCXMLEventProcessor";
inline constexpr StringLiteral OwnAddress = "#_scxml_session";

} // namespace wright::chart

#endif
