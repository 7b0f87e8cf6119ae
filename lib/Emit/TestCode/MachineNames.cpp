#include "MachineNames.h"

#include "Chart/Names.h"
#include "wright/Engine/Explore.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

static Snippet::Type typeOfValue(Datum Value) {
  if (Value.kind() == Datum::Integer)
    return llvm::isInt<32>(Value.number()) ? Snippet::Int : Snippet::Long;
  return Value.kind() == Datum::Boolean  ? Snippet::Boolean
         : Value.kind() == Datum::String ? Snippet::Text
                                         : Snippet::Any;
}

void MachineNames::add(StringRef Name, Entry::Role Is, Datum Value) {
  Entry &E = All.insert({Name, {Is}}).first->second;
  if (Is == Entry::Data)
    E.Is = Is;
  auto IsNumber = [](Snippet::Type T) {
    return T == Snippet::Int || T == Snippet::Long;
  };
  Snippet::Type New = typeOfValue(Value);
  if (!std::exchange(E.HasValues, true))
    E.Holds = New;
  else if (E.Holds != New)
    E.Holds = IsNumber(E.Holds) && IsNumber(New) ? Snippet::Long : Snippet::Any;
}

void MachineNames::add(const Statechart &Chart) {
  using chart::Name;
  // In the order of Name's enumerators.
  static constexpr Snippet::Type Types[] = {Snippet::Int, Snippet::Boolean,
                                            Snippet::Int, Snippet::Text,
                                            Snippet::Any};
  static constexpr Entry::Role Roles[] = {Entry::Variable, Entry::Input,
                                          Entry::Data};
  for (chart::Names Used(Chart, &Map); const Name &N : Used.all()) {
    bool IsFlag =
        N.Holds == Name::Unused && N.IsRelevant && N.Comparands.empty();
    if (N.Is != Name::Literal)
      All.insert({N.Key.text(),
                  {Roles[N.Is], IsFlag ? Snippet::Boolean : Types[N.Holds]}});
  }
  auto AddOpaque = [&](const data::Expression &E) {
    if (E.Kind == data::Op::Opaque)
      All.insert({Datum::string(data::print(E)).text(),
                  {Entry::Input, Snippet::Boolean}});
    return false;
  };
  for (const Statechart::Transition &T : Chart.Transitions)
    data::contains(T.Test, AddOpaque);
  Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
    using data::Statement;
    if (A.Does && A.Does->Kind == Statement::Test)
      data::contains(A.Does->Value, AddOpaque);
    if (A.Does && !A.Text.empty() && A.Text != "defer" &&
        (A.Does->Kind == Statement::Output || A.Does->Kind == Statement::Log))
      Outputs.intern(A.Text);
    else if (A.Does)
      Computed.insert(describeActions(A));
  });
  for (const auto &Known : Chart.Events)
    Events[Known.first()] = Known.second;
}

bool MachineNames::add(const Lts &Model) {
  const Unit *Drawn = Model.Machine ? openMachine(Model)->drawnIn() : nullptr;
  llvm::SetVector<const Statechart *> Charts;
  if (Drawn && Drawn->as<Statechart>())
    Charts.insert(Drawn->as<Statechart>());
  for (size_t I = 0; I < Charts.size(); ++I) {
    add(*Charts[I]);
    for (const Statechart::Vertex &V : Charts[I]->Vertices)
      if (V.Submachine)
        Charts.insert(V.Submachine);
  }
  for (const VariableMeaning &V : Map.Variables) {
    const Entry *Known = find(V.Name);
    for (Datum Value : Known ? ArrayRef(V.Values) : ArrayRef<Datum>())
      add(V.Name, Known->Is, Value);
    if (Known && V.Range)
      for (int64_t End : {V.Range->first, V.Range->second})
        add(V.Name, Known->Is, Datum::integer(End));
  }
  return !Charts.empty();
}

void MachineNames::add(const Suite &Tests) {
  for (const TestCase &Test : Tests.tests()) {
    for (const ScriptStep &Next : Test.Script) {
      for (auto [Key, Value] : Next.Variables.members())
        if (!find(Key.text()))
          All.insert({Key.text(), {Entry::Variable, typeOfValue(Value)}});
      for (auto [Key, Value] : Next.Given.members())
        add(Key.text(), Entry::Input, Value);
      for (auto [Key, Value] : Next.Data.members())
        add(Key.text(), Entry::Data, Value);
      for (Datum Output : Next.Outputs.items())
        Outputs.intern(Output.text());
    }
  }
}

const MachineNames::Entry *MachineNames::find(StringRef Name) const {
  const auto *Found = All.find(Name);
  return Found == All.end() ? nullptr : &Found->second;
}

ArrayRef<Datum> MachineNames::parametersOf(StringRef Event) const {
  auto Found = Events.find(Event);
  if (Found == Events.end())
    return {};
  return Found->second.Parameters;
}

bool MachineNames::isTimer(StringRef Event) const {
  auto Found = Events.find(Event);
  return Found != Events.end() && Found->second.Delay;
}

Datum MachineNames::anyValueOf(StringRef Name) const {
  const VariableMeaning *Mapped = Map.variable(Name);
  if (Mapped && !Mapped->Values.empty())
    return Mapped->Values.front();
  if (Mapped && Mapped->Range)
    return Datum::integer(
        std::clamp<int64_t>(1, Mapped->Range->first, Mapped->Range->second));
  const Entry *Known = find(Name);
  Snippet::Type Holds = Known ? Known->Holds : Snippet::Int;
  return Holds == Snippet::Boolean ? Datum::boolean(false)
         : Holds == Snippet::Text  ? Datum::string("other")
         : Holds == Snippet::Any   ? Datum(Datum::Null)
                                   : Datum::integer(1);
}
