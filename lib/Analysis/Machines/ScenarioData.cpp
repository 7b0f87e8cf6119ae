#include "ScenarioData.h"

#include "Chart/Names.h"
#include "Frontend/Data/Parser.h"
#include "Frontend/Uml/Notation.h"

using namespace wright;
using namespace wright::projection;
using data::ExprRef;
using data::Op;

namespace {
/// Gives the known variables, and one combination of answers for the rest.
struct KnownValues final : data::Scope {
  static constexpr unsigned MostAsked = 8;

  Datum read(const data::Expression &Leaf) override {
    return Leaf.Kind == Op::Name
               ? Variables.find(Leaf.Value).value_or(Datum::Unknown)
               : Datum::Unknown;
  }
  bool decide(const data::Expression & /*Condition*/,
              Datum /*Value*/) override {
    return Answers >> std::min(Asked++, MostAsked) & 1;
  }

  Datum Variables;
  unsigned Answers = 0, Asked = 0;
};

class DataBinder {
public:
  DataBinder(const Statechart &Chart, const LabelTable &Events,
             const Mapping &Map)
      : Chart(Chart), Events(Events), Names(Chart, &Map) {}

  void bind(BoundScenario &Bound) {
    Bound.IsScript = Chart.IsScript;
    for (Message &M : Bound.Messages)
      if (M.What == Message::Fate::Event || M.What == Message::Fate::Forbidden)
        bindArguments(M);
    for (const Scenario *Part : Bound.Parts)
      bindGuards(*Part, Bound);
  }

private:
  /// Parses \p Text, with the machine's enumeration literals as values.
  ExprRef parse(StringRef Text) {
    return data::rewrite(Parser.expression(Text), [&](const ExprRef &E) {
      return Names.is(chart::Name::Literal, *E)
                 ? data::leaf(Op::Literal, Names.find(*E)->asLiteral())
                 : nullptr;
    });
  }

  /// Unknown for an argument that is only a name, as in `enter(pin)`.
  Datum valueOf(StringRef Argument) {
    ExprRef Parsed = parse(Argument);
    KnownValues None;
    None.IsScript = Chart.IsScript;
    Datum Value = data::evaluate(*Parsed, None);
    return None.Asked || None.HasFailed ? Datum::Unknown : Value;
  }

  Datum dataOf(ArrayRef<StringRef> Arguments, LabelId Event) {
    auto Trigger = Chart.Events.find(Events[Event]);
    Datum Data;
    for (auto [I, Argument] : llvm::enumerate(Arguments)) {
      Datum Key;
      if (Trigger != Chart.Events.end() &&
          I < Trigger->second.Parameters.size())
        Key = Trigger->second.Parameters[I];
      // `pin = 7` and `pin: 7` say which it is.
      StringRef Text = Argument;
      if (size_t Mark = Text.find_first_of("=:\"'([");
          Mark != StringRef::npos && StringRef("=:").contains(Text[Mark])) {
        Key = Datum::string(Text.take_front(Mark).trim());
        Text = Text.substr(Mark + 1);
      }
      if (Datum Value = valueOf(Text.trim()); Key != Datum() && Value.isKnown())
        Data = Data.with(Key, Value);
    }
    return Data;
  }

  void bindArguments(Message &M) {
    StringRef Label = M.Text->Text;
    StringRef List =
        Label.substr(triggerName(Label).end() - Label.begin()).trim();
    if (!List.consume_front("(") || !List.contains(')'))
      return;
    std::vector<StringRef> Arguments;
    llvm::append_range(Arguments, uml::splitList(List.rsplit(')').first));
    for (LabelId Event : M.Labels)
      M.Data.push_back(dataOf(Arguments, Event));
    if (llvm::all_of(M.Data, [](Datum D) { return D == Datum(); }))
      M.Data.clear();
  }

  /// Null for a guard that is only a comment to this machine.
  ExprRef conditionOf(StringRef Guard) {
    ExprRef Parsed = Guard.empty() ? nullptr : parse(Guard);
    return Names.hasVariable(Parsed) ? Parsed : nullptr;
  }

  void bindGuards(const Scenario &Part, BoundScenario &Bound) {
    using Operator = Scenario::Operator;
    auto Add = [&](const Scenario::Item &At, ExprRef Condition) {
      Bound.Messages.push_back(
          {&Part, &At, Message::Fate::Guard, {Message::GuardLabel}});
      Bound.Messages.back().Condition = std::move(Condition);
      return uint32_t(Bound.Messages.size() - 1);
    };
    // For each open fragment, the items that open its operands.
    std::vector<std::vector<const Scenario::Item *>> Open;
    for (const Scenario::Item &Item : Part.Items) {
      if (Item.What == Scenario::ItemKind::Begin)
        Open.push_back({&Item});
      if (Item.What == Scenario::ItemKind::Next)
        Open.back().push_back(&Item);
      if (Item.What != Scenario::ItemKind::End)
        continue;
      std::vector<const Scenario::Item *> Heads = std::move(Open.back());
      Open.pop_back();
      Operator Kind = Heads.front()->Op;
      if (Kind == Operator::Par || Kind == Operator::Seq ||
          Kind == Operator::Critical)
        continue;
      ExprRef Any;
      for (auto [I, Head] : llvm::enumerate(Heads)) {
        ExprRef Own = conditionOf(Head->Text);
        if (!Own)
          continue;
        Bound.Entries[Head] = Add(*Head, Own);
        // Leaving later guards out of `else` only allows more.
        if (I < data::MaxExpressionDepth)
          Any = Any ? data::make(Op::Or, {Any, Own}) : Own;
      }
      const Scenario::Item &Last = *Heads.back();
      if (Any && Heads.size() > 1 &&
          (Last.Text.empty() ||
           StringRef(Last.Text).equals_insensitive("else")))
        Bound.Entries[&Last] = Add(Last, data::make(Op::Not, Any));
      if (Any && Heads.size() == 1)
        Bound.Bypasses[&Last] = Add(Last, data::make(Op::Not, Any));
    }
  }

  const Statechart &Chart;
  const LabelTable &Events;
  chart::Names Names;
  data::Parser Parser{false};
};
} // namespace

void projection::bindData(MutableArrayRef<BoundScenario> Scenarios,
                          const Statechart &Chart, const LabelTable &Events,
                          const Mapping &Map) {
  DataBinder Binder(Chart, Events, Map);
  for (BoundScenario &Bound : Scenarios)
    Binder.bind(Bound);
}

bool projection::mayHold(const data::Expression &Condition, Datum Variables,
                         bool IsScript) {
  for (unsigned Answers = 0, Most = 0; Answers < 1U << Most; ++Answers) {
    KnownValues In;
    In.Variables = Variables;
    In.IsScript = IsScript;
    In.Answers = Answers;
    if (data::holds(Condition, In) || In.HasFailed ||
        In.Asked > KnownValues::MostAsked)
      return true;
    Most = std::max(Most, In.Asked);
  }
  return false;
}
