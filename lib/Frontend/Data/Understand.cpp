// Parses the guards, actions and triggers that a reader left as text.

#include "Parser.h"

#include "../Uml/Notation.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::data;

static void understandActions(Statechart::Actions &List, Parser &Text) {
  if (llvm::all_of(
          List, [](const Statechart::Action &A) { return A.Does != nullptr; }))
    return;
  for (Statechart::Action &A : std::exchange(List, {})) {
    if (!A.Does && A.What == Statechart::Action::Kind::Opaque) {
      llvm::append_range(List, Text.actions(A.Text));
      continue;
    }
    if (!A.Does && (A.What == Statechart::Action::Kind::If ||
                    A.What == Statechart::Action::Kind::ElseIf))
      A.Does = std::make_shared<Statement>(
          Statement{Statement::Test, nullptr, Text.expression(A.Text)});
    List.push_back(std::move(A));
  }
}

/// What follows `after` or `when`, without its brackets.
static std::optional<StringRef> argumentOf(StringRef Trigger, StringRef Word) {
  if (!Trigger.consume_front_insensitive(Word) || Trigger.empty() ||
      (Trigger[0] != '(' && Trigger[0] != ' '))
    return std::nullopt;
  Trigger = Trigger.trim();
  return Trigger.starts_with("(") && Trigger.ends_with(")")
             ? Trigger.drop_front().drop_back()
             : Trigger;
}

static void understandTrigger(StringRef Trigger, Parser &Text,
                              Statechart &Chart) {
  if (Trigger.find_first_of("( ") == StringRef::npos ||
      Chart.Events.contains(Trigger))
    return;
  Statechart::Event Meaning;
  if (std::optional<StringRef> Time = argumentOf(Trigger, "after")) {
    Meaning.Delay = parseDuration(*Time);
  } else if (std::optional<StringRef> Condition = argumentOf(Trigger, "when")) {
    if (ExprRef Parsed = Text.expression(*Condition); isUnderstood(Parsed))
      Meaning.Change = Parsed;
  } else if (Trigger.ends_with(")") && !argumentOf(Trigger, "at")) {
    // `pin`, `pin: int` and `int pin` all name `pin`.
    for (StringRef Parameter :
         uml::splitList(Trigger.split('(').second.drop_back())) {
      Parameter = Parameter.split(':').first.trim();
      if (ExprRef Name =
              Text.expression(Parameter.substr(Parameter.rfind(' ') + 1));
          Name->Kind == Op::Name)
        Meaning.Parameters.push_back(Name->Value);
    }
  }
  if (Meaning.Delay || Meaning.Change || !Meaning.Parameters.empty())
    Chart.Events[Trigger] = std::move(Meaning);
}

void data::understand(Statechart &Chart,
                      ArrayRef<const Property *> Properties) {
  bool IsUml = Chart.Rules == Statechart::Semantics::Uml;
  Parser Text(Chart.IsScript, !Chart.IsScript && !IsUml);
  for (const Property *P : Properties)
    if (P->Claims.size() == 1 && P->Claims[0].Kind == Claim::Always)
      if (ExprRef Test = Text.expression(P->Claims[0].Expression.Spelling);
          isUnderstood(Test))
        Chart.Invariants.emplace_back(Test, P->Where);
  for (Statechart::Vertex &V : Chart.Vertices) {
    understandActions(V.Entry, Text);
    understandActions(V.Exit, Text);
    if (!V.Activity.empty() && !V.Background)
      V.Background = std::make_shared<Statement>(
          Statement{.Writes = Parser::findWrites(V.Activity)});
  }
  for (Statechart::Transition &T : Chart.Transitions) {
    if (!T.Guard.empty() && !T.Test && !(IsUml && T.isElse()))
      T.Test = Text.expression(T.Guard);
    understandActions(T.Effect, Text);
    for (StringRef Trigger :
         IsUml ? ArrayRef(T.Triggers) : ArrayRef<std::string>())
      understandTrigger(Trigger, Text, Chart);
  }
}
