// The values that an event carries, held to its declaration.

#include "Scopes.h"

using namespace wright;

/// The `?x` and `!x` of an event with no declaration only give its direction.
void Scopes::checkAbstractData(const Term &T, const Scope &In) {
  Identifier Event{T.Path.back().Name.Text, T.Where};
  for (const Field &F : T.Fields) {
    const Expr &Value = F.Value;
    bool IsName = Value.Kind == Expr::Name && Value.Where;
    bool IsLiteral = IsName && isLiteral(In, Value.Text);
    if (IsLiteral ||
        (F.Flow == Direction::Input && Value.Kind == Expr::Number)) {
      std::string Type =
          fmt::format("0..{}", std::max<int64_t>(Value.Value, 1));
      for (const ast::Frame *Around :
           llvm::reverse(Frames.at(In.Frame).Visible))
        for (const ast::Constant &C : Around->Constants)
          for (const Expr &Literal : C.Value.Operands)
            if (C.IsEnum && Literal.Text == Value.Text)
              Type = C.Name.Text;
      Diags.error(Value.Where,
                  "'{0}' carries no value, so '{1}' would be ignored; declare "
                  "it, as in 'Event {0} : {2}'",
                  Event.Text, Value.Text, Type);
    } else if (IsName && F.Flow == Direction::Input) {
      Unbound[Value.Text] = Event;
      if (&F == T.Fields.data() && In.find(Value.Text) != NoIndex)
        Diags
            .warning(Value.Where, "an input does not change the index '{}'",
                     Value.Text)
            .note(T.Where, "to receive a value, declare it: 'Event {} : 0..N'",
                  Event.Text);
    }
  }
}

std::optional<Scope> Scopes::resolveData(Term &T, const Scope &In) {
  for (Segment &S : T.Path)
    for (Expr &Index : S.Indices)
      resolveNumber(Index, In);
  Segment &Last = T.Path.back();
  const ast::Event *Decl = findEvent(*In.Frame, Last.Name.Text);
  if (!Decl) {
    checkAbstractData(T, In);
    T.Fields.clear();
    return std::nullopt;
  }
  size_t NumIndices = Last.Indices.size();
  if (NumIndices + T.Fields.size() != Decl->Types.size()) {
    Diags
        .error(T.Where, "event '{}' carries {}, but is given {}",
               Last.Name.Text, counted(Decl->Types.size(), "value"),
               NumIndices + T.Fields.size())
        .note(Decl->Name.Where, "'{}' is declared here", Last.Name.Text);
    T.Fields.clear();
    return std::nullopt;
  }

  Scope Inner = In;
  for (Field &F : T.Fields) {
    StringRef Name = F.Value.Text;
    bool IsConstant = Name == "true" || Name == "false" ||
                      isLiteral(Inner, Name) ||
                      (isValue(Inner, Name) && Inner.find(Name) == NoIndex);
    if (F.Flow == Direction::Input && F.Value.Kind == Expr::Name &&
        !IsConstant) {
      bind(Inner, {Name, F.Value.Where});
      F.Slot = Inner.Slots.size() - 1;
    } else if (!F.Value.Where) {
      Diags.error(T.Where, "expected the value that '{}' sends after '!'",
                  Last.Name.Text);
    } else {
      resolveNumber(F.Value, Inner);
    }
  }
  for (Expr &Index : llvm::reverse(Last.Indices))
    T.Fields.insert(T.Fields.begin(), {Direction::None, std::move(Index)});
  Last.Indices.clear();
  for (auto [F, Type] : llvm::zip(T.Fields, Decl->Types))
    F.Type = Type;
  return Inner.Slots.size() > In.Slots.size() ? std::optional(std::move(Inner))
                                              : std::nullopt;
}
