// Attachments and bindings.

#include "Elaborator.h"

using namespace wright;

std::optional<std::string> Elaborator::spell(const ast::Path &P,
                                             ArrayRef<int64_t> Env) {
  std::string Text;
  for (auto [I, S] : llvm::enumerate(P.Segments)) {
    std::optional<std::string> Part = Calc.evaluate(S, Env);
    if (!Part)
      return Part;
    if (I > 0)
      Text += P.Separators[I - 1];
    Text += *Part;
  }
  return Text;
}

/// Each way to read \p Text as an instance and a port: at its dot, or else at
/// any hyphen.
static SmallVector<std::pair<StringRef, StringRef>, 2> splits(StringRef Text) {
  if (Text.contains('.'))
    return {Text.split('.')};
  SmallVector<std::pair<StringRef, StringRef>, 2> All;
  for (size_t I = 0; (I = Text.find('-', I + 1)) != StringRef::npos;)
    All.emplace_back(Text.take_front(I), Text.drop_front(I + 1));
  return All;
}

/// Says which indices an array has, given its members' names in order.
static std::string describeArray(ArrayRef<StringRef> Names, StringRef Member) {
  StringRef Base = Member.split('[').first;
  std::vector<StringRef> Own;
  for (StringRef Name : Names)
    if (Name.split('[').first == Base)
      Own.push_back(Name);
  if (Own.empty())
    return "";
  if (Own.size() == 1)
    return fmt::format("; there is only '{}'", Own.front());
  return fmt::format("; the array runs from '{}' to '{}'", Own.front(),
                     Own.back());
}

void Elaborator::reportUnknownInterface(const ElementType &Type, StringRef Name,
                                        Loc Where) {
  constexpr size_t MaxListed = 8;
  if (InfoOf.lookup(&Type)->Decl->IsDamaged)
    return;
  std::vector<StringRef> Known;
  std::vector<std::string> Quoted;
  for (const Interface &I : Type.Interfaces) {
    Known.push_back(I.Name);
    Quoted.push_back("'" + I.Name + "'");
  }
  std::string Array = describeArray(Known, Name);
  Diagnostic &D = Diags.error(Where, "'{}' has no {} '{}'{}", Type.Name,
                              Type.interfaceWord(), Name, Array);
  if (Array.empty()) {
    auto Starts = [&](StringRef K) { return K.starts_with_insensitive(Name); };
    if (!closestName(Name, Known) && llvm::count_if(Known, Starts) == 1)
      D.Message +=
          fmt::format("; did you mean '{}'?", *llvm::find_if(Known, Starts));
    D.suggest(Name, Known);
  }
  if (Known.empty() || Known.size() > MaxListed)
    D.note(Type.Where, "'{}' is declared here", Type.Name);
  else
    D.note(Type.Where, "'{}' has {}", Type.Name, listed(Quoted, "and"));
}

void Elaborator::reportUnknownEndpoint(const Level &L, StringRef Text,
                                       Loc Where, Loc Stray) {
  if (auto Whole = L.Instances.find(Text); Whole != L.Instances.end()) {
    if (!Whole->second)
      return;
    const ElementType &Type = *L.Config.Instances[Whole->second].Type;
    Diagnostic &D = Diags.error(Stray ? Where.through(Stray) : Where,
                                "expected a {} of '{}', joined to it by '.'",
                                Type.interfaceWord(), Text);
    if (!Type.Interfaces.empty())
      D.Message += fmt::format(Type.Interfaces.size() == 1
                                   ? fmt::runtime("; did you mean '{}.{}'?")
                                   : fmt::runtime(", such as '{}.{}'"),
                               Text, Type.Interfaces.front().Name);
    return;
  }
  auto Splits = splits(Text);
  for (auto [Owner, Side] : llvm::reverse(Splits)) {
    if (auto Found = L.Instances.find(Owner); Found != L.Instances.end()) {
      if (Found->second)
        reportUnknownInterface(*L.Config.Instances[Found->second].Type, Side,
                               Where);
      return;
    }
  }
  if (L.Frame.IsDamaged || L.IsPartial)
    return;
  StringRef Owner = Splits.empty() ? Text : Splits.back().first;
  std::vector<StringRef> Known;
  for (const Instance &I : L.Config.Instances)
    if (I.Parent == L.Parent)
      Known.push_back(I.Name);
  std::string Array = describeArray(Known, Owner);
  Diagnostic &D = Diags.error(Where, "unknown instance '{}'{}", Owner, Array);
  if (Array.empty())
    D.suggest(Owner, Known);
}

std::optional<Endpoint> Elaborator::findEndpoint(const Level &L,
                                                 const ast::Path &P,
                                                 ArrayRef<int64_t> Env,
                                                 Loc Stray) {
  std::optional<std::string> Text = spell(P, Env);
  if (!Text || Diags.hasTooManyErrors())
    return std::nullopt;
  SmallVector<Endpoint, 2> Found;
  for (auto [Owner, Side] : splits(*Text)) {
    if (InstanceId Id = L.Instances.lookup(Owner)) {
      const auto &Sides = L.Config.Instances[Id].Type->InterfaceByName;
      if (auto Entry = Sides.find(Side); Entry != Sides.end())
        Found.push_back({Id, Entry->second});
    }
  }
  if (Found.empty())
    reportUnknownEndpoint(L, *Text, P.Where, Stray);
  else if (Found.size() > 1)
    Diags.error(P.Where, "'{}' is ambiguous; write '{}' or '{}'", *Text,
                L.Config.nameOf(Found[0]), L.Config.nameOf(Found[1]));
  else if (Stray)
    Diags.error(Stray, "expected 'as' here");
  else
    return Found.front();
  return std::nullopt;
}

void Elaborator::addAttachments(Level &L) {
  Configuration &Config = L.Config;
  auto IsRole = [&](Endpoint E) {
    return Config.Instances[E.Owner].Type->IsConnector;
  };
  auto Key = [](Endpoint E) {
    return uint64_t(E.Owner.Index) << 32 | E.Interface;
  };
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, Loc> Seen;
  for (const ast::Link &Link : L.Frame.Attachments) {
    if (Link.isExposure())
      continue;
    auto Add = [&](ArrayRef<int64_t>, ArrayRef<int64_t> Env) {
      if (Link.Connector)
        return connect(L, Link, Env);
      std::optional<Endpoint> Port =
          findEndpoint(L, Link.Left, Env, Link.Stray);
      std::optional<Endpoint> Role = findEndpoint(L, Link.Right, Env);
      if (!Port || !Role)
        return;
      if (IsRole(*Port) && !IsRole(*Role)) {
        Diags.error(Link.Where,
                    "the port comes first; did you mean '{} as {}'?",
                    Config.nameOf(*Role), Config.nameOf(*Port));
      } else if (IsRole(*Port) == IsRole(*Role)) {
        Diags.error(Link.Where,
                    "an attachment joins a port to a role, but '{}' and '{}' "
                    "are both {}",
                    Config.nameOf(*Port), Config.nameOf(*Role),
                    IsRole(*Port) ? "roles" : "ports");
      } else if (auto [Earlier, IsNew] =
                     Seen.try_emplace({Key(*Port), Key(*Role)}, Link.Where);
                 !IsNew) {
        Diags
            .warning(Link.Where, "'{}' is attached to '{}' twice",
                     Config.nameOf(*Port), Config.nameOf(*Role))
            .note(Earlier->second, "first attached here");
      } else {
        Config.Attachments.push_back({*Port, *Role, Link.Where});
      }
    };
    expand(Link.ForEach, Environment(L.Env), Add);
  }
}

/// Gives \p Side to the binding or exposure at \p Link, or else reports at
/// \p Mention that it is not free. All attachments must have been made.
bool Elaborator::claim(Level &L, Endpoint Side, Loc Link, Loc Mention) {
  if (L.Taken.empty())
    for (const Attachment &A : L.Config.Attachments)
      L.Taken.insert({{A.Port, A.Where}, {A.Role, A.Where}});
  auto [Earlier, IsNew] = L.Taken.emplace(Side, Link);
  if (!IsNew)
    Diags
        .error(Mention, "'{}' is attached or bound already",
               L.Config.nameOf(Side))
        .note(Earlier->second, "that is here");
  return IsNew;
}

void Elaborator::addBindings(Level &L) {
  if (L.Frame.Bindings.empty())
    return;
  Configuration &Config = L.Config;
  const ElementType &Type = *Config.Instances[L.Parent].Type;
  for (const ast::Link &Link : L.Frame.Bindings) {
    auto Add = [&](ArrayRef<int64_t>, ArrayRef<int64_t> Env) {
      const ast::Path *Inner = &Link.Left, *Outer = &Link.Right;
      std::optional<std::string> Name = spell(*Outer, Env);
      if (Name && !Type.InterfaceByName.contains(*Name) &&
          Inner->Segments.size() == 1 &&
          (Outer->Segments.size() > 1 ||
           Type.InterfaceByName.contains(spell(*Inner, Env).value_or("")))) {
        std::swap(Inner, Outer);
        Name = spell(*Outer, Env);
      }
      std::optional<Endpoint> Side = findEndpoint(L, *Inner, Env);
      if (Name && !Type.InterfaceByName.contains(*Name))
        reportUnknownInterface(Type, *Name, Outer->Where);
      else if (Name && Side && claim(L, *Side, Link.Where, Inner->Where))
        Config.Bindings.push_back(
            {{L.Parent, Type.InterfaceByName.lookup(*Name)},
             *Side,
             Link.Where});
    };
    expand(Link.ForEach, Environment(L.Env), Add);
  }
}
