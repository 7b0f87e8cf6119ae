#include "Scopes.h"

using namespace wright;

bool wright::declareOnce(llvm::StringMap<Loc> &Seen, Identifier Name,
                         StringRef What, Diagnostics &Diags) {
  auto [Earlier, IsNew] = Seen.try_emplace(Name.Text, Name.Where);
  if (!IsNew)
    Diags.error(Name.Where, "{} '{}' is declared twice", What, Name.Text)
        .note(Earlier->second, "first declared here");
  return IsNew;
}

uint32_t Scope::find(StringRef Name) const {
  for (size_t I = Slots.size(); I-- > 0;)
    if (Slots[I].Name == Name)
      return I;
  return NoIndex;
}

Scopes::Scopes(ast::Program &Program, Diagnostics &Diags)
    : Program(Program), Diags(Diags), Calc(Program.Values, Diags) {
  llvm::StringMap<ast::Frame *> Styles;
  llvm::StringMap<Loc> StyleNames;
  for (ast::Frame &F : Program.Frames) {
    Declarations &Own = Frames[&F];
    llvm::StringMap<Loc> Types, Protocols, Constants, Events;
    for (const ast::Element &E : F.Elements) {
      if (declareOnce(Types, E.Name, "type", Diags))
        Own.Elements[E.Name.Text] = &E;
      Declared.insert(E.Name.Text);
      for (const ast::Process &Interface : E.Interfaces)
        Declared.insert(Interface.Name.Text);
    }
    for (const ast::Process &P : F.Protocols) {
      if (declareOnce(Protocols, P.Name, "interface type", Diags))
        Own.Protocols[P.Name.Text] = &P;
      Declared.insert(P.Name.Text);
    }
    for (const ast::Constant &C : F.Constants)
      declareOnce(Constants, C.Name, C.IsEnum ? "enumeration" : "constant",
                  Diags);
    for (const ast::Constant &C : F.Constants) {
      if (!C.IsEnum)
        continue;
      // Two enumerations may share a literal.
      llvm::StringMap<Loc> Literals;
      std::vector<int64_t> All;
      for (const Expr &Word : C.Value.Operands) {
        declareOnce(Constants.contains(Word.Text) ? Constants : Literals,
                    {Word.Text, Word.Where}, "the name", Diags);
        Own.Constants[Word.Text] =
            All.emplace_back(Program.Values.literal(Word.Text));
      }
      Own.Constants[C.Name.Text] = Program.Values.set(std::move(All));
    }
    for (const ast::Event &E : F.Events)
      if (declareOnce(Events, E.Name, "event", Diags))
        Own.Events[E.Name.Text] = &E;
    for (const ast::Instance &I : F.Instances)
      Declared.insert(I.Name.Text);
    if (F.Kind == ast::Frame::Style &&
        declareOnce(StyleNames, F.Name, "style", Diags))
      Styles[F.Name.Text] = &F;
  }

  std::vector<const ast::Frame *> Files;
  for (ast::Frame &F : Program.Frames) {
    if (!F.Parent)
      Files.push_back(&F);
    // Instances with no frame around them follow their file's styles.
    if (F.Kind == ast::Frame::Style && !F.Parent->Instances.empty())
      F.Parent->StyleNames.push_back(F.Name);
  }
  for (ast::Frame &F : Program.Frames)
    linkStyles(F, Styles);
  for (auto &[F, Own] : Frames) {
    for (const ast::Frame *Around = F; Around; Around = Around->Parent) {
      Own.Visible.push_back(Around);
      llvm::append_range(Own.Visible, Around->Styles);
    }
    if (F->Name.Where.File != Program.StandardFile)
      llvm::append_range(Own.Visible, Files);
  }
}

void Scopes::linkStyles(ast::Frame &F,
                        const llvm::StringMap<ast::Frame *> &Styles) {
  std::vector<Identifier> Work = F.StyleNames;
  for (size_t I = 0; I < Work.size(); ++I) {
    const ast::Frame *Style = Styles.lookup(Work[I].Text);
    if (!Style) {
      std::vector<StringRef> Known;
      llvm::append_range(Known, Styles.keys());
      Known.emplace_back("Standard");
      llvm::sort(Known);
      Diags.error(Work[I].Where, "unknown style '{}'", Work[I].Text)
          .suggest(Work[I].Text, Known);
      F.IsDamaged = true;
    } else if (Style != &F && !llvm::is_contained(F.Styles, Style)) {
      F.Styles.push_back(Style);
      llvm::append_range(Work, Style->StyleNames);
    }
  }
}

template <typename T>
const T *Scopes::find(const ast::Frame &From,
                      llvm::StringMap<T> Declarations::*Table,
                      StringRef Name) const {
  for (const ast::Frame *F : Frames.at(&From).Visible) {
    const llvm::StringMap<T> &Own = Frames.at(F).*Table;
    if (auto Found = Own.find(Name); Found != Own.end())
      return &Found->second;
  }
  return nullptr;
}

const ast::Element *Scopes::findElement(const ast::Frame &From,
                                        StringRef Name) const {
  const auto *Found = find(From, &Declarations::Elements, Name);
  return Found ? *Found : nullptr;
}

const ast::Process *Scopes::findProtocol(const ast::Frame &From,
                                         StringRef Name) const {
  const auto *Found = find(From, &Declarations::Protocols, Name);
  return Found ? *Found : nullptr;
}

const ast::Event *Scopes::findEvent(const ast::Frame &From,
                                    StringRef Name) const {
  const auto *Found = find(From, &Declarations::Events, Name);
  return Found ? *Found : nullptr;
}

std::vector<StringRef> Scopes::protocolNames(const ast::Frame &From) const {
  std::vector<StringRef> Names;
  for (const ast::Frame *F : Frames.at(&From).Visible)
    for (const ast::Process &P : F->Protocols)
      Names.push_back(P.Name.Text);
  return Names;
}

void Scopes::reportUnknownType(const ast::Frame &From, Identifier Name) const {
  std::vector<StringRef> Known;
  for (const ast::Frame *F : Frames.at(&From).Visible) {
    if (F->IsDamaged)
      return;
    for (const ast::Element &E : F->Elements)
      Known.push_back(E.Name.Text);
  }
  Diagnostic &D =
      Diags
          .error(Name.Where, "unknown component or connector type '{}'",
                 Name.Text)
          .suggest(Name.Text, Known);
  for (const ast::Frame &F : Program.Frames)
    if (const ast::Element *E = Frames.at(&F).Elements.lookup(Name.Text);
        E && F.Kind == ast::Frame::Style)
      D.note(E->Name.Where, "it is declared in a style; add 'Style {}'",
             F.Name.Text);
  suggestStandard(Name.Text, D);
}

void Scopes::suggestStandard(StringRef Name, Diagnostic &D) const {
  static constexpr StringRef Stock[] = {
      "Call",   "TimedCall",   "Queue",  "Topic",    "Lossy",
      "Caller", "TimedCaller", "Callee", "Producer", "Consumer"};
  if (!Program.StandardFile && llvm::is_contained(Stock, Name))
    D.Message = D.Message.substr(0, D.Message.find(';')) +
                "; it is in the built-in style, so add 'Style Standard'";
}

void Scopes::bind(Scope &In, Identifier Name, bool IsProcess) const {
  if (In.Slots.size() + 1 < MaxSlots)
    In.Slots.push_back({Name.Text, IsProcess});
  else if (!std::exchange(Program.IsPastLimit, true))
    Diags.error(Name.Where, "more than the limit of {} variables are in scope",
                MaxSlots - 1);
}

bool Scopes::isValue(const Scope &In, StringRef Name) const {
  return In.find(Name) != NoIndex ||
         find(*In.Frame, &Declarations::Constants, Name);
}

bool Scopes::isLiteral(const Scope &In, StringRef Name) const {
  const auto *Constant = find(*In.Frame, &Declarations::Constants, Name);
  return In.find(Name) == NoIndex && Constant && *Constant &&
         Program.Values.formOf(**Constant) == ValueTable::Literal;
}

/// Resolves a name as a variable, a constant or a truth value, if it is one.
bool Scopes::resolveValue(Expr &E, const Scope &In) {
  if (uint32_t Slot = In.find(E.Text); Slot != NoIndex) {
    if (In.Slots[Slot].IsProcess)
      Diags.error(E.Where, "'{}' is a process, not a number", E.Text);
    else
      E = {Expr::Variable, E.Where, Slot, E.Text};
    return true;
  }
  if (const auto *Constant =
          find(*In.Frame, &Declarations::Constants, E.Text)) {
    if (*Constant)
      E = {Expr::Number, E.Where, **Constant, E.Text};
    return true;
  }
  return false;
}

void Scopes::resolveFunction(Expr &E) {
  static constexpr StringRef Known[] = {"head", "tail", "min",
                                        "max",  "Set",  "Seq"};
  size_t Wanted = E.Text == "Seq" ? 2 : 1;
  if (!llvm::is_contained(Known, E.Text))
    Diags.error(E.Where, "unknown function '{}'", E.Text)
        .suggest(E.Text, Known);
  else if (E.Operands.size() != Wanted)
    Diags.error(E.Where, "'{}' takes {}", E.Text,
                Wanted == 2 ? "a type and the greatest length" : "1 argument");
  else
    return;
  E = {Expr::Name, E.Where};
}

void Scopes::resolveNumber(Expr &E, const Scope &In) {
  if (E.Kind == Expr::Subscript || E.Kind == Expr::Tuple) {
    Diags.error(E.Where, "expected a number here");
    E = {Expr::Name, E.Where};
  } else if (E.Kind >= Expr::ForAll) {
    resolveNumber(E.Operands[0], In);
    Scope Inner = In;
    bind(Inner, {E.Text, E.Where});
    E.Value = static_cast<int64_t>(Inner.Slots.size()) - 1;
    resolveNumber(E.Operands[1], Inner);
  } else if (E.Kind != Expr::Name) {
    if (E.Kind == Expr::Apply)
      resolveFunction(E);
    for (Expr &Operand : E.Operands)
      resolveNumber(Operand, In);
  } else if (E.Text == "Bool" && !isValue(In, E.Text)) {
    E = {Expr::Range, E.Where, 0, E.Text, {{}, {Expr::Number, {}, 1}}};
  } else if (In.TakesWords && !E.Text.empty() && !isValue(In, E.Text)) {
    E = {Expr::Number, E.Where, Program.Values.literal(E.Text)};
  } else if (E.Text == "true" || E.Text == "false") {
    E = {Expr::Number, E.Where, E.Text == "true"};
  } else if (!E.Text.empty() && !resolveValue(E, In)) {
    std::vector<StringRef> Known;
    for (const Scope::Variable &V : In.Slots)
      Known.push_back(V.Name);
    for (const ast::Frame *F : Frames.at(In.Frame).Visible)
      for (const ast::Constant &C : F->Constants)
        Known.push_back(C.Name.Text);
    if (llvm::is_contained(Known, E.Text)) {
      Diags.error(E.Where, "constant '{}' is used before its definition",
                  E.Text);
      return;
    }
    for (const ast::Frame *F : Frames.at(In.Frame).Visible)
      for (const ast::Constant &C : F->Constants)
        for (const Expr &Literal : C.Value.Operands)
          if (C.IsEnum)
            Known.push_back(Literal.Text);
    Known.emplace_back("Bool");
    Diagnostic &D = Diags.error(E.Where, "unknown variable '{}'", E.Text);
    if (auto Event = Unbound.find(E.Text); Event != Unbound.end())
      D.note(Event->second.Where,
             "only a declared event binds a value; add 'Event {} : TYPE'",
             Event->second.Text);
    else
      D.suggest(E.Text, Known);
  }
}

void Scopes::resolveConstant(ast::Constant &C, const ast::Frame &In) {
  if (C.IsEnum)
    return;
  resolveNumber(C.Value, {&In});
  Frames[&In].Constants.try_emplace(C.Name.Text, Calc.evaluate(C.Value, {}));
}

void Scopes::resolveProcess(Expr &E, const Scope &In) {
  // A hyphenated name was parsed as a subtraction.
  if (E.Kind == Expr::Subtract)
    E = {Expr::Name, E.Where, 0, E.Text};
  Identifier Use{E.Text, E.Where};
  if (uint32_t Slot = In.find(E.Text);
      E.Kind == Expr::Name && Slot != NoIndex && In.Slots[Slot].IsProcess) {
    E = {Expr::Variable, E.Where, Slot};
    return;
  }
  const ast::Process *Protocol = findProtocol(*In.Frame, E.Text);
  if (!Protocol)
    Diags.error(E.Where, "expected the name of an interface type")
        .suggest(E.Text, protocolNames(*In.Frame));
  if (Protocol && resolveArguments(E.Operands, Protocol->Parameters, Use,
                                   Protocol->Name.Where, In)) {
    E.Kind = Expr::Apply;
    E.Value = Protocol->Resolved.Index;
  } else {
    E = {Expr::Name, E.Where};
  }
}

bool Scopes::resolveArguments(MutableArrayRef<Expr> Arguments,
                              ArrayRef<ast::Parameter> Parameters,
                              Identifier Use, Loc Declared, const Scope &In) {
  if (Arguments.size() != Parameters.size()) {
    Diags
        .error(Use.Where, "'{}' takes {}, but is given {}", Use.Text,
               counted(Parameters.size(), "argument"), Arguments.size())
        .note(Declared, "'{}' is declared here", Use.Text);
    return false;
  }
  for (auto [Argument, Parameter] : llvm::zip(Arguments, Parameters)) {
    if (Parameter.IsProcess)
      resolveProcess(Argument, In);
    else
      resolveNumber(Argument, In);
  }
  return true;
}

void Scopes::resolvePredicate(Expr &E, const Scope &In) {
  if (E.Kind == Expr::Subtract && Declared.contains(E.Text))
    E = {Expr::Name, E.Where, 0, E.Text};
  if (E.Kind >= Expr::Sequence && E.Kind <= Expr::Conditional) {
    Diags.error(E.Where, "a constraint has no sequences and no 'if'");
    return;
  }
  if (E.Kind >= Expr::ForAll) {
    resolvePredicate(E.Operands[0], In);
    Scope Inner = In;
    bind(Inner, {E.Text, E.Where});
    E.Value = static_cast<int64_t>(Inner.Slots.size()) - 1;
    resolvePredicate(E.Operands[1], Inner);
    return;
  }
  for (Expr &Operand : E.Operands)
    resolvePredicate(Operand, In);
  bool IsName = E.Kind == Expr::Name || E.Kind == Expr::Subscript;
  if ((!IsName && E.Kind != Expr::Apply) || E.Text.empty() ||
      (E.Kind == Expr::Name && resolveValue(E, In)) ||
      (IsName && Declared.contains(E.Text.split('[').first)))
    return;
  std::vector<StringRef> Known = constraintBuiltins();
  for (StringRef Builtin : Known) {
    if (Builtin.equals_insensitive(E.Text)) {
      E.Text = Builtin;
      return;
    }
  }
  if (IsName) {
    llvm::append_range(Known, Declared.keys());
    for (const Scope::Variable &V : In.Slots)
      Known.push_back(V.Name);
    llvm::sort(Known);
  }
  Diags.error(E.Where, "unknown {} '{}'", IsName ? "name" : "function", E.Text)
      .suggest(E.Text, Known);
}
