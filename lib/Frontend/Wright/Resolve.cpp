// Binds the names in processes, instances and attachments.

#include "Scopes.h"

using namespace wright;

namespace {
class Resolver {
public:
  Resolver(ast::Program &Program, Diagnostics &Diags)
      : Program(Program), Text(Program.Text), Diags(Diags),
        Names(Program, Diags) {}

  void run();

private:
  /// The process whose text is being resolved.
  struct Owner {
    ast::Process &Process;
    /// Null for an interface type.
    const ast::Element *Element;
    /// By name and number of arguments.
    std::map<std::pair<StringRef, size_t>, DefinitionId> Locals = {};

    bool isBody() const {
      return Element && Element->Body && &*Element->Body == &Process;
    }
  };

  Scope bindParameters(MutableArrayRef<ast::Parameter> Parameters,
                       const ast::Frame &In);
  void bindDimensions(MutableArrayRef<ast::Dimension> Dimensions, Scope &In);
  void resolveElement(ast::Element &E, const ast::Frame &In);
  void resolveConfiguration(ast::Frame &F, const Scope &In);
  void resolveProcess(ast::Process &P, const ast::Element *E, const Scope &In);
  void addCase(DefinitionId Id, ast::Local Case, Owner &Of, Scope In);
  void resolveProperties(ast::Frame &F);
  void resolveTerms(TermId Root, Owner &Of, const Scope &Outer);
  void resolveEvent(TermId Id, Owner &Of, const Scope &In);
  bool resolveCall(Term &T, Owner &Of, const Scope &In);
  bool resolveSelf(Term &T, Owner &Of);
  void reportUnknownProcess(const Term &T, const Owner &Of, const Scope &In);
  void endType();
  void computeUses();

  ast::Program &Program;
  Processes &Text;
  Diagnostics &Diags;
  Scopes Names;
  std::map<const ast::Element *, Scope> ElementScopes;
  llvm::StringMap<const ast::Process *> Interfaces;
  /// The current type's `V -> STOP`, and whether it has any other event V.
  std::vector<TermId> MaybeSuccess;
  bool HasEventV = false;
};
} // namespace

Scope Resolver::bindParameters(MutableArrayRef<ast::Parameter> Parameters,
                               const ast::Frame &In) {
  Scope S{&In};
  llvm::StringMap<Loc> Seen;
  for (ast::Parameter &P : Parameters) {
    for (std::optional<Expr> *Bound : {&P.Low, &P.High})
      if (*Bound)
        Names.resolveNumber(**Bound, S);
    declareOnce(Seen, P.Name, "parameter", Diags);
    Names.bind(S, P.Name, P.IsProcess);
  }
  return S;
}

void Resolver::bindDimensions(MutableArrayRef<ast::Dimension> Dimensions,
                              Scope &In) {
  for (ast::Dimension &D : Dimensions) {
    Names.resolveNumber(D.Domain, In);
    if (!D.Variable.Text.empty())
      Names.bind(In, D.Variable);
  }
}

void Resolver::resolveEvent(TermId Id, Owner &Of, const Scope &In) {
  Term &T = Text.Terms[Id];
  if (T.Path.back().Name.Text == "V") {
    if (T.Where.Length == 1 && Text.Terms[T.Operands[0]].Kind == Term::Stop)
      MaybeSuccess.push_back(Id);
    else
      HasEventV = true;
  }
  // A port may spell its events as its Computation does.
  if (!Of.isBody() && !In.TakesWords && T.Path.size() > 1 &&
      T.Path[0].Name.Text == Of.Process.Name.Text)
    T.Path.erase(T.Path.begin());
  const Segment &Head = T.Path.front();
  StringRef Name = Head.Name.Text;
  if (T.Path.size() == 1 && Name == "tau")
    Diags.error(T.Where, "'tau' is the name of the internal step; give this "
                         "event another");
  if (!Of.isBody() || T.Path.size() == 1)
    return;

  StringRef Word = Of.Element->IsConnector ? "role" : "port";
  if (const ast::Process *Interface = Interfaces.lookup(Name)) {
    if (Head.Indices.size() == Interface->Dimensions.size())
      return;
    Diags
        .error(Head.Name.Where, "{} '{}' takes {}, but is given {}", Word, Name,
               counted(Interface->Dimensions.size(), "index", "indices"),
               Head.Indices.size())
        .note(Interface->Name.Where, "'{}' is declared here", Name);
  } else if (!Of.Element->IsDamaged) {
    std::vector<StringRef> Known;
    for (const ast::Process &P : Of.Element->Interfaces)
      Known.push_back(P.Name.Text);
    Diags
        .error(Head.Name.Where, "'{}' has no {} '{}'", Of.Element->Name.Text,
               Word, Name)
        .suggest(Name, Known)
        .note(Of.Element->Name.Where, "'{}' is declared here",
              Of.Element->Name.Text);
  }
  T.Path = {{{"?", T.Where}}};
}

/// A process may name itself without its indices or arguments.
bool Resolver::resolveSelf(Term &T, Owner &Of) {
  Segment &Use = T.Path[0];
  StringRef Own = Of.Process.Name.Text;
  if (Of.isBody() ? !Use.Name.Text.equals_insensitive(Own)
                  : Use.Name.Text != Own)
    return false;
  auto IsOwnIndex = [](const Expr &Index, const ast::Dimension &D) {
    return Index.Kind == Expr::Name && Index.Text == D.Variable.Text;
  };
  if (std::equal(Use.Indices.begin(), Use.Indices.end(),
                 Of.Process.Dimensions.begin(), Of.Process.Dimensions.end(),
                 IsOwnIndex))
    Use.Indices.clear();
  if (!Use.Indices.empty())
    return false;
  for (size_t I = 0; I < Of.Process.Parameters.size() && I + 1 < MaxSlots; ++I)
    Use.Indices.push_back({Expr::Variable, T.Where, int64_t(I)});
  T.Callee = Of.Process.Resolved;
  return true;
}

bool Resolver::resolveCall(Term &T, Owner &Of, const Scope &In) {
  Segment &Use = T.Path[0];
  auto Local = Of.Locals.find({Use.Name.Text, Use.Indices.size()});
  if (Local != Of.Locals.end()) {
    T.Callee = Local->second;
    for (Expr &Index : Use.Indices)
      Names.resolveNumber(Index, In);
    return true;
  }
  if (uint32_t Slot = In.find(Use.Name.Text);
      Slot != NoIndex && In.Slots[Slot].IsProcess && Use.Indices.empty()) {
    T.Slot = Slot;
    return true;
  }
  // In `Port P = P`, the right side can only mean an interface type.
  const ast::Process *Protocol = Names.findProtocol(*In.Frame, Use.Name.Text);
  bool IsWhole = &T == &Text.Terms[Of.Process.Body];
  if (!(Protocol && IsWhole) && resolveSelf(T, Of))
    return true;
  if (!Protocol) {
    reportUnknownProcess(T, Of, In);
    return false;
  }
  T.Callee = Protocol->Resolved;
  return Names.resolveArguments(Use.Indices, Protocol->Parameters, Use.Name,
                                Protocol->Name.Where, In);
}

void Resolver::reportUnknownProcess(const Term &T, const Owner &Of,
                                    const Scope &In) {
  const Segment &Use = T.Path[0];
  StringRef Name = Use.Name.Text;
  if (Program.BeforeGaps.contains(Use.Name.Where))
    return;
  std::vector<StringRef> Known{Of.Process.Name.Text};
  for (const ast::Local &L : Of.Process.Locals) {
    Known.push_back(L.Name.Text);
    if (L.Name.Text == Name) {
      Diags
          .error(T.Where, "'{}' takes {}, but is given {}", Name,
                 counted(L.Patterns.size(), "index", "indices"),
                 Use.Indices.size())
          .note(L.Name.Where, "'{}' is defined here", Name);
      return;
    }
  }
  if (Name == Of.Process.Name.Text) {
    Diags.error(T.Where, "'{}' can name only itself here; drop the indices",
                Name);
    return;
  }
  llvm::append_range(Known, Names.protocolNames(*In.Frame));
  Known.insert(Known.end(), {"STOP", "SKIP", "TICK"});
  Diagnostic &D = Diags.error(Use.Name.Where, "unknown process '{}'", Name)
                      .suggest(Name, Known);
  if (!closestName(Name, Known))
    Names.suggestStandard(Name, D);
  auto NoteOthers = [&](const ast::Process &Other) {
    if (Other.Name.Text == Name)
      D.note(Other.Name.Where, "'{}' is declared here, as another process",
             Name);
    for (const ast::Local &L : Other.Locals)
      if (L.Name.Text == Name)
        D.note(L.Name.Where, "this definition is local to '{}'",
               Other.Name.Text);
  };
  if (Of.Element)
    llvm::for_each(Of.Element->Interfaces, NoteOthers);
  if (Of.Element && Of.Element->Body)
    NoteOthers(*Of.Element->Body);
  // By custom, only processes start with a capital.
  if (D.Notes.empty() && !StringRef(D.Message).contains(';') &&
      !llvm::isUpper(Name.front()))
    D.Message += fmt::format(
        "; if it is an event, a process must follow it, as in '{} -> TICK'",
        Name);
}

void Resolver::resolveTerms(TermId Root, Owner &Of, const Scope &Outer) {
  std::deque<Scope> Bound;
  std::vector<std::pair<TermId, const Scope *>> Work{{Root, &Outer}};
  while (!Work.empty()) {
    auto [Id, In] = Work.back();
    Work.pop_back();
    Term &T = Text.Terms[Id];
    if (Diags.hasTooManyErrors())
      return;
    if (T.Kind == Term::Prefix) {
      if (std::optional<Scope> Inner = Names.resolveData(T, *In))
        In = &Bound.emplace_back(std::move(*Inner));
      resolveEvent(Id, Of, *In);
    } else if (T.Kind == Term::Call) {
      if (!resolveCall(T, Of, *In))
        T = {Term::Stop, T.Where};
    } else if (T.Kind == Term::Guard || T.Kind == Term::Conditional ||
               T.Variable.Where) {
      Names.resolveNumber(T.Detail, *In);
    }
    if (T.Variable.Where) {
      Scope &Inner = Bound.emplace_back(*In);
      Names.bind(Inner, T.Variable);
      T.Slot = Inner.Slots.size() - 1;
      In = &Inner;
    }
    for (TermId Operand : T.Operands)
      Work.emplace_back(Operand, In);
  }
}

void Resolver::addCase(DefinitionId Id, ast::Local Case, Owner &Of, Scope In) {
  auto &[Name, Patterns, Body, Types] = Case;
  Definition &D = Text.Definitions[Id];
  auto CatchesAll = [&](const Definition::Case &C) {
    return !C.Condition &&
           llvm::all_of(llvm::enumerate(C.Patterns), [&](auto P) {
             return P.value().Kind == Expr::Variable &&
                    P.value().Value == int64_t(D.Captured + P.index());
           });
  };
  if (!D.Cases.empty() && CatchesAll(D.Cases.back()))
    Diags.error(Name.Where, "process '{}' is defined twice", Name.Text)
        .note(D.Cases.back().Where, "this definition covers every case");

  // A new name binds its argument; anything else is a value to compare it with.
  for (const Expr &P : Patterns) {
    bool Binds = P.Kind == Expr::Name && !Names.isValue(In, P.Text) &&
                 P.Text != "true" && P.Text != "false";
    Names.bind(In, {Binds ? P.Text : "", P.Where});
  }
  for (auto [I, P] : llvm::enumerate(Patterns)) {
    if (Types[I]) {
      Names.resolveNumber(*Types[I], In);
      D.Bounds.push_back(
          {uint32_t(D.Captured + I), {P.Text, P.Where}, *Types[I], {}, true});
    }
    Names.resolveNumber(P, In);
  }
  resolveTerms(Body, Of, In);

  Definition::Case C{std::move(Patterns), std::nullopt, Body, Name.Where};
  // A `when` after the whole body says whether the case applies.
  if (const Term &T = Text.Terms[Body];
      T.Kind == Term::Guard && Text.Terms[T.Operands[0]].Where < T.Where) {
    C.Condition = T.Detail;
    C.Body = T.Operands[0];
  }
  D.Cases.push_back(std::move(C));
}

void Resolver::resolveProcess(ast::Process &P, const ast::Element *E,
                              const Scope &In) {
  uint32_t Captured = In.Slots.size();
  if (!P.Resolved)
    P.Resolved = Text.Definitions.add({P.Name, Captured});
  Owner Of{P, E};
  for (const ast::Local &L : P.Locals) {
    DefinitionId &Id = Of.Locals[{L.Name.Text, L.Patterns.size()}];
    if (!Id)
      Id = Text.Definitions.add(
          {L.Name, Captured, std::vector<bool>(L.Patterns.size())});
    if (L.Name.Text == P.Name.Text && L.Patterns.empty() && !In.TakesWords)
      Diags.error(L.Name.Where, "process '{}' is defined twice", L.Name.Text)
          .note(P.Name.Where, "first defined here");
  }
  addCase(P.Resolved, {P.Name, {}, P.Body}, Of, In);
  for (ast::Local &L : P.Locals)
    addCase(Of.Locals[{L.Name.Text, L.Patterns.size()}], L, Of, In);
}

void Resolver::endType() {
  if (!std::exchange(HasEventV, false))
    for (TermId Id : MaybeSuccess)
      Text.Terms[Id] = {Term::Skip, Text.Terms[Id].Where};
  MaybeSuccess.clear();
}

void Resolver::resolveElement(ast::Element &E, const ast::Frame &In) {
  Scope Outer = bindParameters(E.Parameters, In);
  ElementScopes.emplace(&E, Outer);
  llvm::StringMap<Loc> Seen;
  Interfaces.clear();
  for (ast::Process &P : E.Interfaces) {
    if (declareOnce(Seen, P.Name, E.IsConnector ? "role" : "port", Diags))
      Interfaces[P.Name.Text] = &P;
    Scope Inner = Outer;
    bindDimensions(P.Dimensions, Inner);
    resolveProcess(P, &E, Inner);
  }
  if (E.Body)
    resolveProcess(*E.Body, &E, Outer);
  else if (!E.Nested && !E.IsDamaged)
    Diags.error(E.Name.Where, "{} '{}' has no {}",
                E.IsConnector ? "connector" : "component", E.Name.Text,
                E.IsConnector ? "Glue" : "Computation");
  // Events of both would be spelled `Name.x`.
  if (E.Nested)
    for (const ast::Instance &I : E.Nested->Instances)
      if (Interfaces.contains(I.Name.Text))
        declareOnce(Seen, I.Name, "the name", Diags);
  endType();
}

void Resolver::resolveConfiguration(ast::Frame &F, const Scope &In) {
  auto ResolveType = [&](ast::Instance &I, const Scope &Inner, bool MayCount) {
    const ast::Element *Type = Names.findElement(F, I.TypeName.Text);
    if (!Type) {
      if (!Diags.hasTooManyErrors())
        Names.reportUnknownType(F, I.TypeName);
      return;
    }
    if (I.IsConnector.value_or(Type->IsConnector) != Type->IsConnector)
      Diags
          .error(I.TypeName.Where, "'{}' is a {}", I.TypeName.Text,
                 Type->IsConnector ? "connector, not a component"
                                   : "component, not a connector")
          .note(Type->Name.Where, "'{}' is declared here", I.TypeName.Text);
    // `Connect` gives the size of an array of roles by its number of ports.
    bool IsCounted =
        MayCount && I.Arguments.empty() && Type->Parameters.size() == 1 &&
        !Type->Parameters[0].IsProcess &&
        llvm::count_if(Type->Interfaces, [](const ast::Process &P) {
          return !P.Dimensions.empty();
        }) == 1;
    if (IsCounted ||
        Names.resolveArguments(I.Arguments, Type->Parameters, I.TypeName,
                               Type->Name.Where, Inner))
      I.Type = MayCount && !Type->IsConnector ? nullptr : Type;
  };
  for (ast::Instance &I : F.Instances) {
    Scope Inner = In;
    bindDimensions(I.Dimensions, Inner);
    ResolveType(I, Inner, false);
  }
  for (ast::Link &L : llvm::concat<ast::Link>(F.Attachments, F.Bindings)) {
    Scope Inner = In;
    bindDimensions(L.ForEach, Inner);
    auto ResolvePath = [&](ast::Path &P) {
      for (Segment &S : P.Segments)
        for (Expr &Index : S.Indices)
          Names.resolveNumber(Index, Inner);
    };
    ResolvePath(L.Left);
    ResolvePath(L.Right);
    llvm::for_each(L.Targets, ResolvePath);
    if (L.Connector)
      ResolveType(*L.Connector, Inner, true);
  }
  for (ast::Constraint &C : F.Constraints)
    Names.resolvePredicate(C.Predicate, In);
}

void Resolver::resolveProperties(ast::Frame &F) {
  llvm::StringMap<Loc> Seen;
  for (ast::Property &P : F.Properties) {
    declareOnce(Seen, P.Name, "property", Diags);
    Scope In{&F, {}, true};
    bindDimensions(P.ForEach, In);
    for (std::vector<ast::Glob> &List : P.Lists)
      for (ast::Glob &G : List)
        for (Expr &Index : G.Indices)
          Names.resolveNumber(Index, In);
    if (P.Followed)
      resolveProcess(*P.Followed, nullptr, In);
    endType();
  }
}

static uint64_t usesOf(const Expr &E) {
  uint64_t Uses = E.Kind == Expr::Variable ? uint64_t(1) << E.Value : 0;
  for (const Expr &Operand : E.Operands)
    Uses |= usesOf(Operand);
  return E.Kind >= Expr::ForAll ? Uses & ~(uint64_t(1) << E.Value) : Uses;
}

void Resolver::computeUses() {
  for (TermId Id : Text.Terms.ids()) {
    Term &T = Text.Terms[Id];
    for (TermId Operand : T.Operands)
      T.Uses |= Text.Terms[Operand].Uses;
    uint64_t Own = T.Slot == NoIndex ? 0 : uint64_t(1) << T.Slot;
    for (const Field &F : T.Fields) {
      T.Uses |= usesOf(F.Value);
      Own |= F.Slot == NoIndex ? 0 : uint64_t(1) << F.Slot;
    }
    T.Uses = T.Kind == Term::Call ? Own : T.Uses & ~Own;
    if (T.Callee)
      T.Uses |= (uint64_t(1) << Text.Definitions[T.Callee].Captured) - 1;
    T.Uses |= usesOf(T.Detail);
    for (const Segment &S : T.Path)
      for (const Expr &Index : S.Indices)
        T.Uses |= usesOf(Index);
  }
}

void Resolver::run() {
  for (ast::Frame &F : Program.Frames) {
    for (ast::Constant &C : F.Constants)
      Names.resolveConstant(C, F);
  }
  for (ast::Frame &F : Program.Frames) {
    for (ast::Event &E : F.Events)
      for (Expr &Type : E.Types)
        Names.resolveNumber(Type, {&F});
    for (ast::Process &P : F.Protocols) {
      Definition D{P.Name};
      for (const ast::Parameter &Parameter : P.Parameters)
        D.TakesProcess.push_back(Parameter.IsProcess);
      P.Resolved = Text.Definitions.add(std::move(D));
    }
  }
  for (ast::Frame &F : Program.Frames) {
    for (ast::Process &P : F.Protocols) {
      resolveProcess(P, nullptr, bindParameters(P.Parameters, F));
      for (auto [Slot, Parameter] : llvm::enumerate(P.Parameters))
        if (Parameter.Low)
          Text.Definitions[P.Resolved].Bounds.push_back(
              {uint32_t(Slot), Parameter.Name, *Parameter.Low, Parameter.High,
               Parameter.IsType});
      endType();
    }
    for (ast::Element &E : F.Elements)
      resolveElement(E, F);
    Scope In = F.Owner ? ElementScopes.at(F.Owner) : Scope{&F};
    In.Frame = &F;
    resolveConfiguration(F, In);
    resolveProperties(F);
  }
  computeUses();
}

void wright::resolveNames(ast::Program &Program, Diagnostics &Diags) {
  Resolver(Program, Diags).run();
}
