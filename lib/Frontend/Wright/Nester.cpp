#include "Nester.h"

#include "Frontend/Words.h"

using namespace wright;
using antlr4::ParserRuleContext;
using antlr4::Token;

void Nester::open(ast::Frame::Form Kind, Identifier Name) {
  Frame = &Program.Frames.emplace_back(ast::Frame{Kind, Name, Frame});
  Element = nullptr;
}

void Nester::close() {
  Element = Frame->Owner;
  Frame = Frame->Parent;
}

/// `Style Standard` at the top level uses the built-in style, unless an `End`
/// of a style, or constraints, show that it opens one.
bool Nester::declaresStandard(Grammar::FrameContext *Tree) const {
  for (size_t I = Tree->stop->getTokenIndex() + 1;
       !Frame->Parent && I + 1 < Tokens.size(); ++I) {
    size_t Type = Tokens[I]->getType();
    if (Type == Grammar::END && (Tokens[I + 1]->getType() == Grammar::STYLE ||
                                 Input.text(Tokens[I + 1]) == "Standard"))
      return true;
    if (Tokens[I]->getLine() == Tokens[I - 1]->getLine())
      continue;
    if (llvm::is_contained({Grammar::STYLE, Grammar::CONFIGURATION,
                            Grammar::SYSTEM, Grammar::INSTANCES},
                           Type))
      return false;
    if (Type == Grammar::CONSTRAINTS)
      return true;
  }
  return false;
}

void Nester::add(Grammar::FrameContext *Tree) {
  Identifier Name = Build.name(Tree->name());
  bool IsStyle = Tree->keyword->getType() == Grammar::STYLE;
  bool IsDeclared = llvm::any_of(Program.Frames, [&](const ast::Frame &F) {
    return F.Kind == ast::Frame::Style && F.Name.Text == Name.Text &&
           F.Name.Where.File == Name.Where.File;
  });
  if (IsStyle && (Frame->Kind == ast::Frame::Configuration || IsDeclared ||
                  (Name.Text == "Standard" && !declaresStandard(Tree)))) {
    Frame->StyleNames.push_back(Name);
    return;
  }
  while (Frame->Parent)
    close();
  open(IsStyle ? ast::Frame::Style : ast::Frame::Configuration, Name);
}

void Nester::add(Grammar::FrameEndContext *Tree) {
  Identifier Name = Tree->name() ? Build.name(Tree->name()) : Identifier();
  for (StringRef Part : {"bindings", "instances", "attachments", "constraints",
                         "component", "connector", "properties"})
    if (Name.Text.equals_insensitive(Part))
      return;
  if (Name.Text.empty() && Current == Section::Bindings && !Frame->Owner)
    return;
  if (Tree->WORD())
    Name = {Input.text(Tree->WORD()->getSymbol()),
            Input.loc(Tree->WORD()->getSymbol())};
  else if (Tree->name() && Tree->name()->start->getType() != Grammar::WORD)
    Name = {};
  if (Element && Element->Name.Text == Name.Text &&
      Frame->Name.Text != Name.Text)
    return;
  if (!Frame->Parent)
    return;
  if (!Name.Text.empty() && Name.Text != Frame->Name.Text)
    Diags
        .error(Name.Where, "this ends '{}', not '{}'", Frame->Name.Text,
               Name.Text)
        .note(Frame->Name.Where, "'{}' starts here", Frame->Name.Text);
  Frame->End = Input.loc(Tree);
  close();
}

void Nester::add(Grammar::StructureContext *Tree) {
  Section Next = Section::Declarations;
  if (Tree->frame()) {
    add(Tree->frame());
  } else if (Tree->frameEnd()) {
    add(Tree->frameEnd());
  } else if (Token *Keyword = Tree->section()->keyword;
             Keyword->getType() == Grammar::BINDINGS) {
    Next = Section::Bindings;
    if (!Frame->Owner && !(Element && Element->Nested))
      Diags.error(Input.loc(Keyword),
                  "'Bindings' belongs to a nested configuration");
  } else {
    Element = nullptr;
    Next = Keyword->getType() == Grammar::INSTANCES     ? Section::Instances
           : Keyword->getType() == Grammar::ATTACHMENTS ? Section::Attachments
           : Keyword->getType() == Grammar::PROPERTIES  ? Section::Properties
                                                        : Section::Constraints;
    if (Next == Section::Properties &&
        (Frame->Owner || Frame->Kind == ast::Frame::Style))
      Diags.error(Input.loc(Keyword),
                  "'Properties' belongs to an outermost configuration");
  }
  Current = Next;
}

std::vector<ast::Parameter>
Nester::parameters(Grammar::ParametersContext *Tree) {
  std::vector<ast::Parameter> List;
  if (!Tree)
    return List;
  for (Grammar::ParameterContext *P : Tree->parameter()) {
    List.push_back({Build.name(P->word()), P->isProcess != nullptr});
    if (Grammar::BoundsContext *Bounds = P->bounds()) {
      List.back().IsType = !Bounds->DOTS();
      if (!Bounds->DOTS() && Bounds->start->getType() == Grammar::NUMBER) {
        Diags.error(Input.loc(Bounds),
                    "expected a range, such as '1..', or 'Process'");
        continue;
      }
      List.back().Low = Build.expr(Bounds->low);
      if (Bounds->high)
        List.back().High = Build.expr(Bounds->high);
    }
  }
  return List;
}

std::vector<ast::Dimension>
Nester::dimensions(Grammar::DimensionsContext *Tree) {
  std::vector<ast::Dimension> List;
  if (Tree)
    for (Grammar::DimensionContext *D : Tree->dimension())
      List.push_back({D->word() ? Build.name(D->word()) : Identifier(),
                      Build.expr(D->range())});
  return List;
}

/// Whether the error came before the clause's process, which leaves no use for
/// the clause. Its definitions are then dropped with it.
template <typename Context> bool Nester::isCutShort(Context *Tree) {
  if (!Tree->exception || Tree->process())
    return false;
  Process = &Discarded;
  return true;
}

void Nester::add(Grammar::ElementContext *Tree) {
  Current = Section::Declarations;
  if (!Tree->name() || Tree->name()->exception)
    return;
  Element = &Frame->Elements.emplace_back(
      ast::Element{Build.name(Tree->name()),
                   Tree->keyword->getType() == Grammar::CONNECTOR});
  if (!Tree->exception)
    Element->Parameters = parameters(Tree->parameters());
}

bool Nester::checkOwner(Token *Keyword, bool NeedsConnector) {
  Current = Section::Declarations;
  Process = &Discarded;
  StringRef Word = Input.text(Keyword);
  StringRef Wanted = NeedsConnector ? "connector" : "component";
  if (!Element) {
    if (!Frame->IsDamaged)
      Diags.error(Input.loc(Keyword), "'{}' must be inside a {}", Word, Wanted);
    return false;
  }
  if (Element->IsConnector != NeedsConnector) {
    bool IsBody = Keyword->getType() == Grammar::GLUE ||
                  Keyword->getType() == Grammar::COMPUTATION;
    Diags
        .error(Input.loc(Keyword), "'{}' belongs in a {}; did you mean '{}'?",
               Word, Wanted,
               NeedsConnector ? (IsBody ? "Computation" : "Port")
                              : (IsBody ? "Glue" : "Role"))
        .note(Element->Name.Where, "'{}' is a {}", Element->Name.Text,
              Element->IsConnector ? "connector" : "component");
  }
  return true;
}

void Nester::add(Grammar::InterfaceDeclContext *Tree) {
  if (isCutShort(Tree) ||
      !checkOwner(Tree->keyword, Tree->keyword->getType() == Grammar::ROLE))
    return;
  Process = &Element->Interfaces.emplace_back(
      ast::Process{Build.name(Tree->name()), Build.process(Tree->process())});
  Process->Dimensions = dimensions(Tree->dimensions());
}

void Nester::add(Grammar::BodyContext *Tree) {
  if (isCutShort(Tree) ||
      !checkOwner(Tree->keyword, Tree->keyword->getType() == Grammar::GLUE))
    return;
  Identifier Name{Tree->keyword->getType() == Grammar::GLUE ? "Glue"
                                                            : "Computation",
                  Input.loc(Tree->keyword)};
  ast::Element *Owner = Element;
  bool IsSecond = Owner->Body || Owner->Nested;
  if (IsSecond)
    Diags
        .error(Name.Where, "'{}' has a {} already", Owner->Name.Text, Name.Text)
        .note(Owner->Body ? Owner->Body->Name.Where : Owner->Nested->Name.Where,
              "the first is here");
  if (Tree->nested) {
    open(ast::Frame::Configuration,
         Tree->name() ? Build.name(Tree->name())
                      : Identifier{Owner->Name.Text, Name.Where});
    Frame->Owner = Owner;
    if (!IsSecond)
      Owner->Nested = Frame;
  } else if (!IsSecond) {
    Process = &Owner->Body.emplace(
        ast::Process{Name, Build.process(Tree->process())});
  }
}

void Nester::add(Grammar::ProtocolContext *Tree) {
  Current = Section::Declarations;
  if (isCutShort(Tree))
    return;
  Process = &Frame->Protocols.emplace_back(
      ast::Process{Build.name(Tree->name()), Build.process(Tree->process()),
                   parameters(Tree->parameters())});
}

void Nester::addLocal(Grammar::DefinitionContext *Tree) {
  ast::Local Local{
      Build.name(Tree->name()), {}, Build.process(Tree->process())};
  std::vector<Grammar::PatternContext *> Patterns = Tree->pattern();
  for (Grammar::PatternsContext *Group : Tree->patterns())
    llvm::append_range(Patterns, Group->pattern());
  for (Grammar::PatternContext *P : Patterns) {
    Local.Patterns.push_back(Build.expr(P->expr()));
    Local.Types.push_back(P->range() ? std::optional(Build.expr(P->range()))
                                     : std::nullopt);
  }
  if (Process)
    Process->Locals.push_back(std::move(Local));
}

bool Nester::dropLastGuard() {
  if (!Process)
    return false;
  TermId Last =
      Process->Locals.empty() ? Process->Body : Process->Locals.back().Body;
  if (!Last || Program.Text.Terms[Last].Kind != Term::Guard)
    return false;
  TermId Stop = Build.process(nullptr);
  Program.Text.Terms[Last].Operands[0] = Stop;
  return true;
}

template <typename Context> void Nester::addWithLets(Context *Tree) {
  add(Tree);
  if (Tree->process())
    for (Grammar::LetContext *Let : Tree->let())
      addLocal(Let->definition());
}

void Nester::add(Grammar::DefinitionContext *Tree) {
  if (Tree->exception && !Tree->process())
    return;
  auto [Name, Where] = Build.name(Tree->name());
  if (!SawWhere && !Frame->IsDamaged) {
    std::optional<StringRef> Keyword =
        Element ? closestName(Name, {"Computation", "Glue"}) : std::nullopt;
    if (Keyword)
      Diags.error(Where, "unknown keyword '{}'; did you mean '{}'?", Name,
                  *Keyword);
    else if (Process)
      Diags.error(Where, "expected 'where' before the definition of '{}'",
                  Name);
    else
      Diags.error(Where,
                  "'{0}' is defined outside any process; write 'Interface "
                  "Type {0} = ...' to share it",
                  Name);
    if (Keyword || !Process) {
      markDamaged();
      Process = &Discarded;
    }
  }
  SawWhere = true;
  addLocal(Tree);
}

void Nester::add(Grammar::InstancesContext *Tree) {
  Element = nullptr;
  ast::Instance Decl{{}, {}, Build.name(Tree->name()), {}, {}};
  if (Tree->keyword)
    Decl.IsConnector = Tree->keyword->getType() == Grammar::CONNECTOR;
  if (Tree->arguments())
    Build.appendExprs(Tree->arguments(), Decl.Arguments);
  for (Grammar::DeclaratorContext *D : Tree->declarator()) {
    Decl.Name = Build.name(D->name());
    Decl.Dimensions = dimensions(D->dimensions());
    Frame->Instances.push_back(Decl);
  }
}

ast::Path Nester::path(Grammar::PathContext *Tree) {
  ast::Path P{{}, {}, Input.loc(Tree)};
  for (auto [I, Child] : llvm::enumerate(Tree->children)) {
    if (I % 2)
      P.Separators += Child->getText();
    else
      P.Segments.push_back(
          Build.segment(static_cast<Grammar::SegmentContext *>(Child)));
  }
  return P;
}

std::vector<ast::Dimension>
Nester::forEach(ArrayRef<Grammar::ForEachContext *> List) {
  std::vector<ast::Dimension> All;
  for (Grammar::ForEachContext *Each : List)
    All.push_back({Build.name(Each->word()), Build.expr(Each->range())});
  return All;
}

void Nester::add(Grammar::ConnectionContext *Tree) {
  Element = nullptr;
  std::vector<Grammar::PathContext *> Paths = Tree->path();
  ast::Link L{
      forEach(Tree->forEach()),
      path(Paths[0]),
      {},
      Input.loc(Tree->CONNECT()->getSymbol()).through(Input.loc(Tree->type))};
  for (Grammar::PathContext *Target : llvm::drop_begin(Paths))
    L.Targets.push_back(path(Target));
  L.Connector = {Tree->instance ? Build.name(Tree->instance) : Identifier(),
                 {},
                 Build.name(Tree->type),
                 true,
                 {}};
  if (Tree->arguments())
    Build.appendExprs(Tree->arguments(), L.Connector->Arguments);
  Frame->Attachments.push_back(std::move(L));
}

/// An `Enum` or an `Event`.
void Nester::addData(ParserRuleContext *Clause) {
  if (auto *Enum = dynamic_cast<Grammar::EnumerationContext *>(Clause)) {
    Expr Literals{
        Expr::Set,
        Input.loc(Enum->LBRACE()->getSymbol()).through(Input.loc(Enum->stop))};
    for (Grammar::WordContext *Word : Enum->word())
      Literals.Operands.push_back(
          {Expr::Name, Input.loc(Word), 0, Input.text(Word)});
    Frame->Constants.push_back({Build.name(Enum->name()), Literals, true});
    return;
  }
  auto *Decl = static_cast<Grammar::EventDeclContext *>(Clause);
  std::vector<Expr> Types;
  for (Grammar::RangeContext *Type : Decl->range())
    Types.push_back(Build.expr(Type));
  for (Grammar::NameContext *Name : Decl->name())
    Frame->Events.push_back({Build.name(Name), Types});
}

template <typename Context> ast::Link Nester::link(Context *Tree) {
  ast::Link L{
      forEach(Tree->forEach()), path(Tree->path(0)), path(Tree->path(1)), {}};
  L.Where = L.Left.Where.through(L.Right.Where);
  return L;
}

void Nester::add(ParserRuleContext *Clause) {
  size_t Rule = Clause->getRuleIndex();
  if (Rule != Grammar::RuleDefinition && Rule != Grammar::RuleScopeMark) {
    for (Loc Brace : std::exchange(OpenBraces, {}))
      if (!Frame->IsDamaged)
        Diags.error(Brace, "this '{{' has no closing '}}'");
    Process = nullptr;
    SawWhere = false;
  }
  switch (Rule) {
  case Grammar::RuleElement:
    return add(static_cast<Grammar::ElementContext *>(Clause));
  case Grammar::RuleInterfaceDecl:
    return addWithLets(static_cast<Grammar::InterfaceDeclContext *>(Clause));
  case Grammar::RuleBody:
    return addWithLets(static_cast<Grammar::BodyContext *>(Clause));
  case Grammar::RuleProtocol:
    return addWithLets(static_cast<Grammar::ProtocolContext *>(Clause));
  case Grammar::RuleDefinition:
    return add(static_cast<Grammar::DefinitionContext *>(Clause));
  case Grammar::RuleProperty:
    return add(static_cast<Grammar::PropertyContext *>(Clause));
  default:
    break;
  }
  if (Clause->exception)
    return;

  if (auto *Structure = dynamic_cast<Grammar::StructureContext *>(Clause)) {
    add(Structure);
  } else if (auto *Decl = dynamic_cast<Grammar::InstancesContext *>(Clause)) {
    add(Decl);
  } else if (Rule == Grammar::RuleConnection) {
    add(static_cast<Grammar::ConnectionContext *>(Clause));
  } else if (Rule == Grammar::RuleWaiver) {
    add(static_cast<Grammar::WaiverContext *>(Clause));
  } else if (Rule == Grammar::RuleEnumeration ||
             Rule == Grammar::RuleEventDecl) {
    addData(Clause);
  } else if (auto *A = dynamic_cast<Grammar::AttachmentContext *>(Clause)) {
    Frame->Attachments.push_back(link(A));
    if (A->stray)
      Frame->Attachments.back().Stray = Input.loc(A->stray);
  } else if (auto *B = dynamic_cast<Grammar::BindingContext *>(Clause)) {
    ast::Frame *Nested = Element && Element->Nested ? Element->Nested : Frame;
    if (Nested->Owner)
      Nested->Bindings.push_back(link(B));
  } else if (auto *C = dynamic_cast<Grammar::ConstantContext *>(Clause)) {
    Frame->Constants.push_back({Build.name(C->name()), Build.expr(C->expr())});
  } else if (auto *P = dynamic_cast<Grammar::ConstraintContext *>(Clause)) {
    Frame->Constraints.push_back(
        {Build.expr(P->expr()), withSingleBlanks(Input.text(P->expr()))});
  } else if (size_t Mark = Clause->start->getType(); Mark == Grammar::WHERE) {
    if (!Process && !Frame->IsDamaged)
      Diags.error(Input.loc(Clause->start), "'where' must follow a process");
    SawWhere = true;
    if (Clause->stop->getType() == Grammar::LBRACE)
      OpenBraces.push_back(Input.loc(Clause->stop));
  } else if (Mark == Grammar::RBRACE) {
    if (!OpenBraces.empty())
      OpenBraces.pop_back();
    else if (!Frame->IsDamaged)
      Diags.error(Input.loc(Clause), "this '}}' closes nothing");
  }
}
