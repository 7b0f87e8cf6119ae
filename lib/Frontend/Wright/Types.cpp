// Component and connector types, applied to their arguments.

#include "Elaborator.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

static bool hasMarks(const Automaton &Table) {
  return llvm::any_of(Table.ArcInfos,
                      [](const ArcInfo &I) { return I.Marked; });
}

/// The events that a branch of an internal choice leaves as the only new offer.
static void addPicked(const Automaton &Table, llvm::BitVector &Picked) {
  llvm::BitVector Offered(Table.Labels.size());
  for (StateId S = 0; S < Table.numStates(); ++S) {
    ArrayRef<Arc> Arcs = Table.arcs(S);
    if (llvm::count_if(Arcs, [](Arc A) { return A.Label == Tau; }) < 2)
      continue;
    for (const Arc &A : Arcs)
      Offered.set(A.Label);
    for (const Arc &Choice : Arcs) {
      if (Choice.Label != Tau)
        continue;
      StateId Branch = Choice.Target;
      while (Table.arcs(Branch).size() == 1 &&
             Table.arcs(Branch)[0].Label == Tau)
        Branch = Table.arcs(Branch)[0].Target;
      SmallVector<LabelId, 2> New;
      for (const Arc &A : Table.arcs(Branch))
        if (!Offered[A.Label] && New.size() < 2 &&
            !llvm::is_contained(New, A.Label))
          New.push_back(A.Label);
      if (New.size() == 1 && New[0] != Tick)
        Picked.set(New[0]);
    }
    for (const Arc &A : Arcs)
      Offered.reset(A.Label);
  }
}

static void findInitiators(ElementType &Type) {
  Type.MarksInitiation =
      Type.Body && llvm::any_of(Type.Body->Parts,
                                [](auto &P) { return hasMarks(*P.Table); });
  llvm::DenseMap<const Automaton *, llvm::BitVector> ByTable;
  for (const Interface &I : Type.Interfaces)
    if (I.Protocol && ByTable.try_emplace(I.Protocol.get()).second)
      Type.MarksInitiation |= hasMarks(*I.Protocol);
  for (Interface &I : Type.Interfaces) {
    if (!I.Protocol)
      continue;
    const Automaton &Table = *I.Protocol;
    llvm::BitVector &Initiates = ByTable[&Table];
    if (Initiates.empty()) {
      Initiates.resize(Table.Labels.size());
      for (auto [A, Info] : llvm::zip(Table.Arcs, Table.ArcInfos))
        if (Type.MarksInitiation ? Info.Marked : Info.Flow == Direction::Output)
          Initiates.set(A.Label);
      if (!Type.MarksInitiation)
        addPicked(Table, Initiates);
    }
    I.Initiates = Initiates;
  }
}

void Elaborator::addInterfaces(const ast::Process &Decl, ArrayRef<int64_t> Args,
                               ElementType &Type) {
  const Term &Body = Program.Text.Terms[Decl.Body];
  std::string TypeName;
  if (Body.Kind == Term::Call && Decl.Locals.empty())
    TypeName = Body.Callee ? Body.Path[0].Name.Text.str()
                           : Compiler.describeProcess(Args[Body.Slot]);
  expand(Decl.Dimensions, Environment(Args),
         [&](ArrayRef<int64_t> Indices, ArrayRef<int64_t> Env) {
           std::string Name = Calc.Values.withIndices(Decl.Name.Text, Indices);
           if (Type.InterfaceByName.try_emplace(Name, Type.Interfaces.size())
                   .second)
             Type.Interfaces.push_back({Name,
                                        Decl.Name.Where,
                                        TypeName,
                                        Compiler.compile(Decl.Resolved, Env),
                                        {}});
         });
}

/// Warns of an internal event that a port or role waits for in vain.
static void checkBareEvents(const ElementType &Type, Diagnostics &Diags) {
  const Network &Body = *Type.Body;
  llvm::StringMap<Loc> Bare;
  Body.forEachUse([&](StringRef Label, const ArcInfo &Info) {
    if (!Label.contains('.'))
      Bare.try_emplace(Label, Info.Where);
  });
  for (const Interface &Side : Type.Interfaces) {
    if (Bare.empty() || !Side.Protocol)
      continue;
    for (StringRef Event : Side.Protocol->Labels.strings()) {
      std::string Meant = qualify(Side.Name, Event);
      for (const std::string &Written :
           {Event.str(), (Side.Name + "-" + Event).str()}) {
        auto Use = Bare.find(Written);
        if (Use == Bare.end() || Body.Events.find(Meant) != NoIndex)
          continue;
        Diags
            .warning(Use->second,
                     "'{}' is an internal event; did you mean '{}'?", Written,
                     Meant)
            .note(Side.Where, "'{}' is declared here", Side.Name);
        Bare.erase(Use);
      }
    }
  }
}

/// Compares each event of a Computation or Glue with its port or role.
void Elaborator::checkBodyEvents(ElementType &Type, const ast::Element &Decl) {
  bool HadErrors = Diags.numErrors();
  if (!HadErrors)
    checkBareEvents(Type, Diags);
  llvm::DenseMap<const Automaton *, std::vector<SmallVector<ArcInfo, 1>>> Uses;
  llvm::DenseSet<uint32_t> Reported;
  std::vector<std::pair<StringRef, ArcInfo>> Written;
  Type.Body->forEachUse([&](StringRef Label, const ArcInfo &Info) {
    if (Label.contains('.'))
      Written.emplace_back(Label, Info);
  });
  for (const auto &[Label, Info] : Written) {
    if (Reported.contains(Info.Where.Offset))
      continue;
    auto [Index, Event] = Type.splitLabel(Label);
    if (Index == NoIndex) {
      Reported.insert(Info.Where.Offset);
      reportUnknownInterface(Type, Label.split('.').first, Info.Where);
      continue;
    }
    Interface &Side = Type.Interfaces[Index];
    const Automaton *Protocol = Side.Protocol.get();
    if (!Protocol)
      continue;
    LabelId Own = Protocol->Labels.find(Event);
    if (Own == NoIndex) {
      if (!HadErrors && Reported.insert(Info.Where.Offset).second)
        Diags
            .warning(Info.Where, "{} '{}' has no event '{}'",
                     Type.interfaceWord(), Side.Name, Event)
            .suggest(Event, Protocol->Labels.strings().drop_front(FirstEvent))
            .note(Side.Where, "'{}' is declared here", Side.Name);
      continue;
    }
    // A Glue may show data from its own side or from the role's.
    if (Decl.IsConnector || Info.Flow == Direction::None)
      continue;
    auto &ByFlow = Uses[Protocol];
    if (ByFlow.empty()) {
      ByFlow.resize(Protocol->Labels.size());
      for (auto [B, Use] : llvm::zip(Protocol->Arcs, Protocol->ArcInfos))
        if (Use.Flow != Direction::None &&
            (ByFlow[B.Label].empty() || ByFlow[B.Label][0].Flow != Use.Flow))
          ByFlow[B.Label].push_back(Use);
    }
    if (ByFlow[Own].size() != 1 || ByFlow[Own][0].Flow == Info.Flow)
      continue;
    bool Sends = Info.Flow == Direction::Output;
    Reported.insert(Info.Where.Offset);
    Side.Reversal = fmt::format("the Computation {} '{}', which port {} {}",
                                Sends ? "sends" : "receives", Label, Side.Name,
                                Sends ? "receives" : "sends");
    Diags
        .warning(Info.Where,
                 "'{}' is {} here, but its port {} it; did you mean '{}'?",
                 Label, Sends ? "sent" : "received",
                 Sends ? "receives" : "sends", Sends ? '?' : '!')
        .note(ByFlow[Own][0].Where, "port '{}' has it here", Side.Name);
  }
}

const ElementType *Elaborator::typeOf(const ast::Element &Decl,
                                      ArrayRef<int64_t> Args, Loc Use) {
  auto [Entry, IsNew] = Types.try_emplace({&Decl, Environment(Args)});
  TypeInfo &Info = Entry->second;
  if (!IsNew && Info.IsComplete)
    return Info.Type.get();
  if (!IsNew || Hierarchy >= MaxHierarchy) {
    Diags
        .error(Use, "'{}' contains itself{}", Decl.Name.Text,
               IsNew ? fmt::format(", or nests past the limit of {} levels",
                                   MaxHierarchy)
                     : "")
        .note(Decl.Name.Where, "'{}' is declared here", Decl.Name.Text);
    Info.IsComplete = IsNew;
    return nullptr;
  }

  Info = {std::make_shared<ElementType>(), &Decl};
  ElementType &Type = *Info.Type;
  InfoOf[&Type] = &Info;
  std::vector<std::string> Shown;
  for (auto [Value, P] : llvm::zip(Args, Decl.Parameters))
    Shown.push_back(
        P.IsProcess ? Compiler.describeProcess(Value)
                    : Calc.spell(Value, P.IsType && P.Low ? *P.Low : Expr()));
  Type.Name = Decl.Name.Text.str() +
              (Shown.empty() ? "" : "(" + llvm::join(Shown, ",") + ")");
  Type.Where = Decl.Name.Where;
  Type.IsConnector = Decl.IsConnector;
  for (const ast::Process &Side : Decl.Interfaces)
    addInterfaces(Side, Args, Type);

  if (Decl.Nested) {
    auto Nested = std::make_shared<Configuration>();
    Level L{*Decl.Nested, *Nested,
            Nested->Instances.add({"", Type.Where, &Type}), Args};
    ++Hierarchy;
    Info.Constraints = fill(L);
    --Hierarchy;
    Type.Nested = std::move(Nested);
    Type.BodyWhere = Decl.Nested->Name.Where;
  } else if (Decl.Body) {
    Type.Body = Compiler.compileInParts(Decl.Body->Resolved, Args);
    Type.BodyWhere = Decl.Body->Name.Where;
    if (Type.Body)
      checkBodyEvents(Type, Decl);
  }
  findInitiators(Type);
  Info.IsComplete = true;
  return &Type;
}

const ElementType *Elaborator::typeOf(const ast::Instance &Decl,
                                      ArrayRef<int64_t> Env) {
  Environment Args;
  for (auto [Argument, P] : llvm::zip(Decl.Arguments, Decl.Type->Parameters)) {
    auto Value = Compiler.evaluateArgument(Argument, P.IsProcess, Env);
    if (!Value)
      return nullptr;
    Args.push_back(*Value);
    if (P.Low && !Calc.checkBound({uint32_t(Args.size() - 1), P.Name, *P.Low,
                                   P.High, P.IsType},
                                  Args, Argument.Where))
      return nullptr;
  }
  return typeOf(*Decl.Type, Args, Decl.TypeName.Where);
}

/// The first of a type, or else the values nearest to 2, the least at which an
/// array shows its nature.
std::optional<Environment>
Elaborator::sampleArguments(Identifier Name, ArrayRef<ast::Parameter> List) {
  Environment Args;
  for (const ast::Parameter &P : List) {
    if (P.IsProcess) {
      Diags.warning(Name.Where,
                    "'{}' takes a process, so it is analysed only where it has "
                    "an instance",
                    Name.Text);
      return std::nullopt;
    }
    if (P.IsType && P.Low) {
      std::optional<Calculator::List> Values = Calc.domain(*P.Low, Args);
      if (!Values || Values->empty())
        return std::nullopt;
      Args.push_back(Values->front());
      continue;
    }
    int64_t Value = 2;
    if (P.High)
      Value = std::min(Value, Calc.evaluate(*P.High, Args).value_or(Value));
    if (P.Low)
      Value = std::max(Value, Calc.evaluate(*P.Low, Args).value_or(Value));
    Args.push_back(Value);
  }
  return Args;
}

const ElementType *Elaborator::loneType(const ast::Element &Decl) {
  std::optional<Environment> Args = sampleArguments(Decl.Name, Decl.Parameters);
  return Args ? typeOf(Decl, *Args, Decl.Name.Where) : nullptr;
}

/// A component whose one port is the protocol, and that does just that.
const ElementType *Elaborator::loneType(const ast::Process &Protocol) {
  auto Args = sampleArguments(Protocol.Name, Protocol.Parameters);
  auto Table = Args ? Compiler.compile(Protocol.Resolved, *Args) : nullptr;
  if (!Table)
    return nullptr;
  TypeInfo &Info = Types[{&Protocol, {}}];
  Info = {std::make_shared<ElementType>(), nullptr};
  ElementType &Type = *Info.Type;
  InfoOf[&Type] = &Info;
  Type.Name = Protocol.Name.Text.str();
  Type.Where = Type.BodyWhere = Protocol.Name.Where;
  Type.Interfaces.push_back({Type.Name, Type.Where, Type.Name, Table, {}});
  Type.InterfaceByName[Type.Name] = 0;
  auto Body = std::make_shared<Automaton>(*Table);
  Body->Labels = LabelTable();
  for (StringRef Event : Table->Labels.strings().drop_front(FirstEvent))
    Body->Labels.intern(qualify(Type.Name, Event));
  Type.Body = std::make_shared<Network>(Network::of(Body));
  findInitiators(Type);
  return &Type;
}
