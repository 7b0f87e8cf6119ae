// Prints declarations in the order of their source, in one spelling and layout,
// with their comments.

#include "Parse.h"

#include "Frontend/Words.h"

using namespace wright;

namespace {
class Printer {
public:
  Printer(const ast::Program &Program, const SourceManager &Sources, Loc Chosen)
      : Program(Program), Terms(Program.Text.Terms), Sources(Sources),
        Chosen(Chosen) {}

  std::string run() {
    // Instances with no frame of their own would take in what follows them.
    for (bool IsLast : {false, true})
      for (const ast::Frame &F : Program.Frames)
        if (!F.Parent && (F.Name.Where == Chosen) == IsLast)
          frame(F, 0);
    return StringRef(Out).trim().str() + "\n";
  }

private:
  static constexpr size_t Width = 100;

  void comments(Loc Before, size_t Indent, bool OnlyTrailing = false);
  void line(size_t Indent, const std::string &Text, Loc Where = {});
  void blankLine(Loc Next);
  std::string expr(const Expr &E) const;
  template <typename List> std::string exprs(const List &All) const {
    return llvm::join(
        llvm::map_range(All, [&](const Expr &E) { return expr(E); }), ", ");
  }
  std::string indices(ArrayRef<Expr> All) const {
    return All.empty() ? "" : "[" + exprs(All) + "]";
  }
  std::string parameters(ArrayRef<ast::Parameter> List) const;
  std::string dimensions(ArrayRef<ast::Dimension> List) const;
  std::string forEach(ArrayRef<ast::Dimension> List) const;
  std::string path(const ast::Path &P) const;
  std::string event(const Term &T) const;
  std::string term(TermId Id, int Above) const;
  bool isTrailingGuard(const Term &T) const {
    return T.Kind == Term::Guard && Terms[T.Operands[0]].Where < T.Where;
  }
  void equation(size_t Indent, const std::string &Head, TermId Body, Loc Where);
  void process(size_t Indent, const std::string &Head, const ast::Process &P);
  void element(const ast::Element &E, size_t Indent);
  std::string typeOf(const ast::Instance &I) const;
  void links(const ast::Frame &F, size_t Indent);
  void frame(const ast::Frame &F, size_t Indent);

  const ast::Program &Program;
  const IdVector<Term> &Terms;
  const SourceManager &Sources;
  Loc Chosen;
  std::string Out;
  /// The end of the last comment that was printed or passed over.
  Loc Done;
};

/// How tightly operators bind.
enum Level : uint8_t {
  Whole,
  InParallel,
  InInternal,
  InExternal,
  InSequence,
  InPrefix
};

constexpr std::pair<StringLiteral, Level> operatorOf(Term::Form Kind) {
  switch (Kind) {
  case Term::Sequence:
    return {";", InSequence};
  case Term::External:
    return {"[]", InExternal};
  case Term::Internal:
    return {"|~|", InInternal};
  case Term::Parallel:
    return {"||", InParallel};
  case Term::Interleave:
    return {"|||", InParallel};
  default:
    return {"", InPrefix};
  }
}
} // namespace

/// One that followed code on its line stays on the last line printed.
void Printer::comments(Loc Before, size_t Indent, bool OnlyTrailing) {
  if (Done.File != Before.File)
    Done = {Before.File};
  bool HasRoom = !StringRef(Out).ends_with("\n") &&
                 !StringRef(Out).rsplit('\n').second.contains("//");
  for (auto It = llvm::lower_bound(Program.Comments, Done);
       It != Program.Comments.end() && *It < Before; ++It) {
    Position At = Sources.position(*It);
    bool Trails = !At.LineText.take_front(At.ByteInLine).trim().empty();
    if (OnlyTrailing && !Trails)
      return;
    Out += Trails && HasRoom ? " " : "\n" + std::string(Indent, ' ');
    Out += Sources.spelling(*It).rtrim();
    HasRoom = false;
    Done = {It->File, It->Offset + It->Length};
  }
}

void Printer::line(size_t Indent, const std::string &Text, Loc Where) {
  if (Where && Where.Offset != NoIndex)
    comments(Where, Indent);
  Out += "\n" + std::string(Indent, ' ') + Text;
}

void Printer::blankLine(Loc Next) {
  comments(Next, 0, true);
  if (!StringRef(Out).ends_with("\n"))
    Out += '\n';
}

/// As it was written, on one line.
std::string Printer::expr(const Expr &E) const {
  std::string Text;
  uint32_t From = E.Where.Offset, End = From + E.Where.Length;
  for (auto It = llvm::lower_bound(Program.Comments, E.Where);
       It != Program.Comments.end() && *It < Loc{E.Where.File, End}; ++It) {
    Text +=
        Sources.spelling({E.Where.File, From, It->Offset - From}).str() + " ";
    From = It->Offset + It->Length;
  }
  Text += Sources.spelling({E.Where.File, From, End - From});
  return withSingleBlanks(Text);
}

std::string Printer::parameters(ArrayRef<ast::Parameter> List) const {
  std::string Text;
  for (const ast::Parameter &P : List) {
    Text += (Text.empty() ? "(" : ", ") + P.Name.Text.str();
    if (P.IsProcess)
      Text += " : Process";
    else if (P.Low)
      Text += " : " + expr(*P.Low) + (P.IsType ? "" : "..") +
              (P.High ? expr(*P.High) : "");
  }
  return Text.empty() ? Text : Text + ")";
}

std::string Printer::dimensions(ArrayRef<ast::Dimension> List) const {
  std::string Text;
  for (const auto &[Variable, Domain] : List)
    Text += (Text.empty() ? "[" : ", ") +
            (Variable.Where ? Variable.Text.str() + " : " : "") + expr(Domain);
  return Text.empty() ? Text : Text + "]";
}

std::string Printer::forEach(ArrayRef<ast::Dimension> List) const {
  std::string Text;
  for (const auto &[Variable, Domain] : List)
    Text += fmt::format("forall {} : {} @ ", Variable.Text, expr(Domain));
  return Text;
}

std::string Printer::path(const ast::Path &P) const {
  std::string Text;
  for (auto [I, S] : llvm::enumerate(P.Segments))
    Text += P.Separators.substr(I - !!I, !!I) + S.Name.Text.str() +
            indices(S.Indices);
  return Text;
}

std::string Printer::event(const Term &T) const {
  std::string Text = T.Marked ? "_" : "";
  for (const Segment &S : T.Path)
    Text += (&S == T.Path.data() ? "" : ".") + S.Name.Text.str() +
            indices(S.Indices);
  for (const Field &F : T.Fields)
    Text += (F.Flow == Direction::Input ? "?" : "!") +
            (F.Value.Where ? expr(F.Value) : "");
  return Text;
}

/// In brackets, unless it binds more tightly than \p Above.
std::string Printer::term(TermId Id, int Above) const {
  std::string Text;
  for (; Terms[Id].Kind == Term::Prefix; Id = Terms[Id].Operands[0]) {
    Text += event(Terms[Id]) + " -> ";
    Above = InSequence;
  }
  const Term &T = Terms[Id];
  auto [Sign, Own] = operatorOf(T.Kind);
  auto Bracket = [&](const std::string &Inner, bool IsNeeded) {
    return Text + (IsNeeded ? "(" + Inner + ")" : Inner);
  };
  switch (T.Kind) {
  case Term::Stop:
    return Text + "STOP";
  case Term::Skip:
    return Text + "TICK";
  case Term::Call:
    return Text + event(T);
  case Term::Guard:
    return Bracket(fmt::format("when ({}) {}", expr(T.Detail),
                               term(T.Operands[0], InExternal)),
                   Above >= InSequence);
  case Term::Conditional:
    return Text + fmt::format("if {} then {} else {}", expr(T.Detail),
                              term(T.Operands[0], InSequence),
                              term(T.Operands[1], InSequence));
  default:
    break;
  }
  if (T.Variable.Where)
    return Bracket(fmt::format("{} {} : {} @ {}", Sign, T.Variable.Text,
                               expr(T.Detail), term(T.Operands[0], Own)),
                   Above > Whole);
  std::vector<std::string> Operands;
  for (TermId Operand : T.Operands)
    Operands.push_back(term(Operand, Own));
  return Bracket(llvm::join(Operands, (" " + Sign + " ").str()), Above >= Own);
}

/// One that is long, or has comments, gets a line for each operand.
void Printer::equation(size_t Indent, const std::string &Head, TermId Body,
                       Loc Where) {
  std::string Guard;
  if (isTrailingGuard(Terms[Body])) {
    Guard = " when " + expr(Terms[Body].Detail);
    Body = Terms[Body].Operands[0];
  }
  const Term &T = Terms[Body];
  auto [Sign, Own] = operatorOf(T.Kind);
  std::string Text = Head + " " + term(Body, Whole) + Guard;
  auto Comment = llvm::lower_bound(Program.Comments, T.Where);
  bool HasComment =
      Comment != Program.Comments.end() &&
      *Comment < Loc{T.Where.File, T.Where.Offset + T.Where.Length};
  if (Sign.empty() || T.Variable.Where ||
      (Indent + Text.size() <= Width && !HasComment))
    return line(Indent, Text, Where);
  line(Indent, Head + " " + term(T.Operands[0], Own), Where);
  for (TermId Operand : llvm::drop_begin(T.Operands))
    line(Indent + Head.size() - Sign.size(),
         Sign.str() + " " + term(Operand, Own), Terms[Operand].Where);
  Out += Guard;
}

void Printer::process(size_t Indent, const std::string &Head,
                      const ast::Process &P) {
  equation(Indent, Head, P.Body, P.Name.Where);
  for (const ast::Local &L : P.Locals) {
    std::string Name = L.Name.Text.str();
    for (auto [I, Pattern] : llvm::enumerate(L.Patterns))
      Name += (I ? ", " : "[") + expr(Pattern) +
              (L.Types[I] ? " : " + expr(*L.Types[I]) : "");
    Name += L.Patterns.empty() ? " =" : "] =";
    if (&L == P.Locals.data())
      equation(Indent + 2, "where " + Name, L.Body, L.Name.Where);
    else
      equation(Indent + 8, Name, L.Body, L.Name.Where);
  }
}

void Printer::element(const ast::Element &E, size_t Indent) {
  blankLine(E.Name.Where);
  line(Indent,
       (E.IsConnector ? "Connector " : "Component ") + E.Name.Text.str() +
           parameters(E.Parameters),
       E.Name.Where);
  for (const ast::Process &P : E.Interfaces)
    process(Indent + 2,
            fmt::format("{} {}{} =", E.IsConnector ? "Role" : "Port",
                        P.Name.Text, dimensions(P.Dimensions)),
            P);
  std::string Word = E.IsConnector ? "Glue" : "Computation";
  if (E.Body)
    return process(Indent + 2, Word + " =", *E.Body);
  line(Indent + 2, Word);
  frame(*E.Nested, Indent + 4);
  if (E.Nested->Bindings.empty())
    return;
  line(Indent + 4, "Bindings");
  for (const ast::Link &L : E.Nested->Bindings)
    line(Indent + 6, forEach(L.ForEach) + path(L.Left) + " = " + path(L.Right),
         L.Where);
  line(Indent + 4, "End Bindings");
}

std::string Printer::typeOf(const ast::Instance &I) const {
  return (I.Name.Where ? I.Name.Text.str() + dimensions(I.Dimensions) + " : "
                       : "") +
         I.TypeName.Text.str() +
         (I.Arguments.empty() ? "" : "(" + exprs(I.Arguments) + ")");
}

/// The sections that follow the declarations.
void Printer::links(const ast::Frame &F, size_t Indent) {
  auto Section = [&](const char *Name, Loc First) {
    blankLine(First);
    line(Indent, Name);
  };
  for (const ast::Instance &I : F.Instances) {
    if (&I == F.Instances.data())
      Section("Instances", I.Name.Where);
    line(Indent + 2, typeOf(I), I.Name.Where);
  }
  for (const ast::Link &L : F.Attachments) {
    if (&L == F.Attachments.data())
      Section("Attachments", L.Where);
    std::vector<std::string> Targets;
    for (const ast::Path &P : L.Targets)
      Targets.push_back(path(P));
    line(Indent + 2,
         forEach(L.ForEach) +
             (L.Connector
                  ? fmt::format("Connect {} to {} by {}", path(L.Left),
                                llvm::join(Targets, ", "), typeOf(*L.Connector))
                  : path(L.Left) + " as " + path(L.Right)),
         L.Where);
  }
  for (const ast::Property &P : F.Properties) {
    if (&P == &F.Properties.front())
      Section("Properties", P.Name.Where);
    std::string Head = P.Name.Text.str() + ": " + forEach(P.ForEach);
    if (P.Followed)
      process(Indent + 2, Head + "follows", *P.Followed);
    else
      line(Indent + 2, Head + expr({Expr::Name, P.Where}), P.Name.Where);
  }
  for (const Waiver &W : F.Waivers)
    line(Indent,
         fmt::format(R"(Waive {} for "{}" because "{}")", W.Test, W.Subject,
                     W.Reason),
         W.Where);
  for (const ast::Constraint &C : F.Constraints) {
    if (&C == F.Constraints.data())
      Section("Constraints", C.Predicate.Where);
    line(Indent + 2, expr(C.Predicate) + ";", C.Predicate.Where);
  }
}

void Printer::frame(const ast::Frame &F, size_t Indent) {
  const char *Word = F.Kind == ast::Frame::Style ? "Style" : "Configuration";
  bool IsOther = !F.Owner && !F.Instances.empty() && F.Name.Where != Chosen;
  if (IsOther && F.Kind == ast::Frame::Configuration)
    return;
  size_t Inner = F.Parent ? Indent + 2 : Indent;
  if (F.Parent) {
    if (!F.Owner)
      blankLine(F.Name.Where);
    line(Indent, fmt::format("{} {}", Word, F.Name.Text), F.Name.Where);
  }
  std::map<Loc, std::function<void()>> Declarations;
  for (const Identifier &Name : F.StyleNames)
    Declarations[Name.Where] = [&] {
      line(Inner, "Style " + Name.Text.str(), Name.Where);
    };
  for (const ast::Constant &C : F.Constants)
    Declarations[C.Name.Where] = [&] {
      line(Inner,
           fmt::format("{} {} = {}", C.IsEnum ? "Enum" : "Const", C.Name.Text,
                       expr(C.Value)),
           C.Name.Where);
    };
  for (const ast::Event &E : F.Events)
    Declarations[E.Name.Where] = [&] {
      line(Inner, fmt::format("Event {} : {}", E.Name.Text, exprs(E.Types)),
           E.Name.Where);
    };
  for (const ast::Process &P : F.Protocols)
    Declarations[P.Name.Where] = [&] {
      process(Inner,
              fmt::format("Interface Type {}{} =", P.Name.Text,
                          parameters(P.Parameters)),
              P);
    };
  for (const ast::Element &E : F.Elements)
    Declarations[E.Name.Where] = [&] { element(E, Inner); };
  for (const ast::Frame &Child : Program.Frames)
    if (Child.Parent == &F && !Child.Owner)
      Declarations[Child.Name.Where] = [&] { frame(Child, Inner); };
  for (auto &[Where, Print] : Declarations)
    Print();
  if (!IsOther)
    links(F, Inner);
  if (F.Parent) {
    if (F.End)
      comments(F.End, Inner);
    line(Indent, fmt::format("End {}", Word));
  }
}

void wright::printWright(const ast::Program &Program,
                         const SourceManager &Sources, Loc Chosen,
                         raw_ostream &OS) {
  OS << Printer(Program, Sources, Chosen).run();
}
