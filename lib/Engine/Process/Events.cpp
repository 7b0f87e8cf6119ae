// The steps of a prefix: one, or one for each value that it may receive.

#include "Semantics.h"

using namespace wright;

void ProcessCompiler::Semantics::prefixMoves(const Term &T, Environment Env,
                                             std::vector<Move> &Out) {
  std::string Event;
  for (const Segment &S : T.Path) {
    std::optional<std::string> Part = Calc.evaluate(S, Env);
    Failed |= !Part;
    Event += (Event.empty() ? "" : ".") + Part.value_or("");
  }
  auto Fill = [&](auto &Self, ArrayRef<Field> Rest,
                  const std::string &SoFar) -> void {
    if (Rest.empty()) {
      Out.push_back({Labels.intern(SoFar),
                     instantiate(T.Operands[0], Env),
                     {.Where = T.Where, .Flow = T.Flow, .Marked = T.Marked}});
      return;
    }
    const Field &F = Rest.front();
    auto Take = [&](int64_t Value) {
      Self(Self, Rest.drop_front(),
           SoFar + (&F == T.Fields.data() ? "[" : ",") +
               Calc.spell(Value, F.Type) + (Rest.size() == 1 ? "]" : ""));
    };
    if (F.Slot == NoIndex) {
      std::optional<int64_t> Value = Calc.evaluate(F.Value, Env);
      if (Value && Calc.checkType(*Value, F.Type, {}, F.Value.Where, "event",
                                  T.Path.back().Name))
        Take(*Value);
      else
        fail();
      return;
    }
    std::optional<Calculator::List> Values = Calc.domain(F.Type, {});
    Failed |= !Values;
    for (size_t I = 0; spend() && I < Values->size(); ++I) {
      Env.resize(std::max<size_t>(Env.size(), F.Slot + 1));
      Env[F.Slot] = (*Values)[I];
      Take(Env[F.Slot]);
    }
  };
  Fill(Fill, T.Fields, Event);
}
