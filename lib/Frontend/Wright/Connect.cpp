// `Connect a.P to b.Q by Call`, and `a.P as Environment`.

#include "Elaborator.h"

using namespace wright;

/// The ports that \p P names: several, if an index is a range.
bool Elaborator::findPorts(const Level &L, ast::Path P, ArrayRef<int64_t> Env,
                           std::vector<Endpoint> &Out) {
  for (Segment &S : P.Segments) {
    for (Expr &Index : S.Indices) {
      if (Index.Kind != Expr::Range)
        continue;
      std::optional<Calculator::List> Values = Calc.domain(Index, Env);
      return Values && spend(Values->size(), Index.Where) &&
             llvm::all_of(*Values, [&](int64_t Value) {
               Index = {Expr::Number, Index.Where, Value};
               return findPorts(L, P, Env, Out);
             });
    }
  }
  std::optional<Endpoint> Found = findEndpoint(L, P, Env);
  if (Found)
    Out.push_back(*Found);
  return Found.has_value();
}

void Elaborator::connect(Level &L, const ast::Link &Link,
                         ArrayRef<int64_t> Env) {
  Configuration &Config = L.Config;
  const ast::Instance &Decl = *Link.Connector;
  std::vector<Endpoint> Ports;
  bool IsSound = findPorts(L, Link.Left, Env, Ports);
  size_t NumSources = Ports.size();
  for (const ast::Path &Target : Link.Targets)
    IsSound &= findPorts(L, Target, Env, Ports);
  if (!IsSound || !Decl.Type || Ports.empty())
    return;
  for (Endpoint E : Ports) {
    if (Config.Instances[E.Owner].Type->IsConnector) {
      Diags.error(Link.Where, "'Connect' joins ports, and '{}' is a role",
                  Config.nameOf(E));
      return;
    }
  }
  ast::Instance Sized = Decl;
  if (Sized.Arguments.size() < Decl.Type->Parameters.size())
    Sized.Arguments = {{Expr::Number, Decl.TypeName.Where,
                        int64_t(Decl.Type->Interfaces.back().Dimensions.empty()
                                    ? NumSources
                                    : Ports.size() - NumSources)}};
  const ElementType *Type = typeOf(Sized, Env);
  if (!Type || !spend(Ports.size(), Link.Where))
    return;
  if (Type->Interfaces.size() != Ports.size()) {
    Diags
        .error(Link.Where, "'{}' has {}, but this connects {}", Type->Name,
               counted(Type->Interfaces.size(), "role"),
               counted(Ports.size(), "port"))
        .note(Type->Where, "'{}' is declared here", Type->Name);
    return;
  }

  auto Hyphenate = [&](Endpoint E) {
    return Config.Instances[E.Owner].Name + "-" + Config.interface(E).Name;
  };
  std::string Name = Hyphenate(Ports.front());
  if (Decl.Name.Where)
    Name =
        Calc.Values.withIndices(Decl.Name.Text, Env.drop_front(L.Env.size()));
  else if (L.Instances.contains(Name))
    Name += "-" + Hyphenate(Ports.back());
  auto [Entry, IsNew] = L.Instances.try_emplace(Name);
  if (!IsNew) {
    Diagnostic &D = Diags.error(
        Link.Where,
        "there is an instance '{}' already; name this one with 'by NAME : {}'",
        Name, Decl.TypeName.Text);
    if (Entry->second)
      D.note(Config.Instances[Entry->second].Where, "it is declared here");
    return;
  }
  Entry->second = Config.instantiate({Name, Link.Where, Type, L.Parent});
  for (auto [Role, Port] : llvm::enumerate(Ports))
    Config.Attachments.push_back(
        {Port, {Entry->second, uint32_t(Role)}, Link.Where});
}

void Elaborator::addExposed(Level &L) {
  for (const ast::Link &Link : L.Frame.Attachments) {
    if (!Link.isExposure())
      continue;
    auto Add = [&](ArrayRef<int64_t>, ArrayRef<int64_t> Env) {
      std::vector<Endpoint> Sides;
      findPorts(L, Link.Left, Env, Sides);
      for (Endpoint E : Sides)
        if (claim(L, E, Link.Where, Link.Where))
          L.Config.Exposed.push_back(E);
    };
    expand(Link.ForEach, Environment(L.Env), Add);
  }
}
