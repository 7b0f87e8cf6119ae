#include "wright/IR/Architecture.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Text.h"

using namespace wright;

std::string wright::qualify(StringRef Outer, StringRef Inner) {
  if (Outer.empty() || Inner.empty())
    return (Outer.empty() ? Inner : Outer).str();
  std::string Name;
  Name.reserve(Outer.size() + 1 + Inner.size());
  return Name.append(Outer).append(1, '.').append(Inner);
}

ElementType::Event ElementType::splitLabel(StringRef Label) const {
  auto [Head, Rest] = Label.split('.');
  auto Found = InterfaceByName.find(Head);
  if (Rest.empty() || Found == InterfaceByName.end())
    return {NoIndex, Label};
  return {Found->second, Rest};
}

InstanceId Configuration::instantiate(Instance New) {
  if (!New.Type->Nested)
    return Instances.add(std::move(New));
  InstanceId Outer = Instances.add(New);
  const Configuration &Nested = *New.Type->Nested;
  auto Shift = [&](InstanceId I) { return InstanceId(I.Index + Outer.Index); };
  auto Move = [&](Endpoint E) { return Endpoint{Shift(E.Owner), E.Interface}; };
  for (const Instance &Inner : llvm::drop_begin(Nested.Instances))
    Instances.add({qualify(New.Name, Inner.Name), Inner.Where, Inner.Type,
                   Shift(Inner.Parent)});
  for (const Attachment &A : Nested.Attachments)
    Attachments.push_back({Move(A.Port), Move(A.Role), A.Where});
  for (const Binding &B : Nested.Bindings)
    Bindings.push_back({Move(B.Outer), Move(B.Inner), B.Where});
  for (Endpoint E : Nested.Exposed)
    Exposed.push_back(Move(E));
  return Outer;
}

void Configuration::printLinks(raw_ostream &OS) const {
  for (const Attachment &A : Attachments)
    OS << "  attach " << nameOf(A.Port) << " as " << nameOf(A.Role) << '\n';
  for (const Binding &B : Bindings)
    OS << "  bind " << nameOf(B.Inner) << " = " << nameOf(B.Outer) << '\n';
  for (Endpoint E : Exposed)
    OS << "  attach " << nameOf(E) << " as Environment\n";
}

Topology::Topology(const Configuration &Config) : Config(Config) {
  for (InstanceId I : Config.Instances.ids()) {
    FirstOf.push_back(Endpoints.size());
    for (uint32_t N = 0; N < Config.Instances[I].Type->Interfaces.size(); ++N)
      Endpoints.push_back({I, N});
  }
  std::vector<Digraph::Edge> Edges;
  for (auto [I, A] : llvm::enumerate(Config.Attachments)) {
    Edges.emplace_back(indexOf(A.Port), I);
    Edges.emplace_back(indexOf(A.Role), I);
  }
  Attached = Digraph(Endpoints.size(), Edges);
  Edges.clear();
  Above.assign(Endpoints.size(), NoIndex);
  for (const Binding &B : Config.Bindings) {
    Edges.emplace_back(indexOf(B.Outer), indexOf(B.Inner));
    Above[indexOf(B.Inner)] = indexOf(B.Outer);
  }
  Below = Digraph(Endpoints.size(), Edges);
}

std::optional<Endpoint> Topology::above(Endpoint E) const {
  uint32_t Index = Above[indexOf(E)];
  return Index == NoIndex ? std::nullopt : std::optional(Endpoints[Index]);
}

Endpoint Topology::outermost(Endpoint E) const {
  while (std::optional<Endpoint> Outer = above(E))
    E = *Outer;
  return E;
}

SmallVector<Endpoint, 1> Topology::innermost(Endpoint E) const {
  if (!Config.Instances[E.Owner].Type->Nested)
    return {E};
  SmallVector<Endpoint, 1> Leaves;
  for (uint32_t Inner : Below[indexOf(E)])
    llvm::append_range(Leaves, innermost(Endpoints[Inner]));
  return Leaves;
}

SmallVector<Endpoint, 2> Topology::peers(Endpoint E) const {
  E = outermost(E);
  SmallVector<Endpoint, 2> Peers;
  for (uint32_t I : attachmentsOf(E)) {
    const Attachment &A = Config.Attachments[I];
    Peers.push_back(A.Port == E ? A.Role : A.Port);
  }
  return Peers;
}

/// Prints a table with its events spelled as in Wright. \p Initiates says which
/// to mark; without it, the text's own marks are shown.
static void printTable(raw_ostream &OS, const Automaton &Table,
                       const llvm::BitVector *Initiates) {
  static constexpr StringLiteral Flows[] = {"", "?", "!"};
  for (StateId S = 0; S < Table.numStates(); ++S) {
    for (const Arc &A : Table.arcs(S)) {
      ArcInfo Info = Table.info(Table.indexOf(A));
      bool Marked = Initiates ? (*Initiates)[A.Label] : Info.Marked;
      OS << "      " << S << " -> " << A.Target << " : " << (Marked ? "_" : "")
         << Table.Labels[A.Label] << Flows[static_cast<int>(Info.Flow)] << '\n';
    }
  }
}

void Architecture::print(raw_ostream &OS) const {
  OS << "architecture " << quoteIfNeeded(name()) << " {\n";
  for (const auto &Type : Types) {
    OS << "  " << Type->elementWord() << ' ' << Type->Name << '\n';
    for (const Interface &I : Type->Interfaces) {
      OS << "    " << Type->interfaceWord() << ' ' << I.Name << '\n';
      printTable(OS, *I.Protocol, &I.Initiates);
    }
    OS << "    " << Type->bodyWord().lower()
       << (Type->Nested ? " nested\n" : "\n");
    for (const Network::Part &P :
         Type->Body ? ArrayRef(Type->Body->Parts) : std::nullopt) {
      if (P.Parent != NoIndex)
        OS << "    branch " << P.Name << '\n';
      printTable(OS, *P.Table, nullptr);
    }
  }
  if (!IsLoneType)
    for (const Instance &I : System.Instances)
      OS << "  instance " << I.Name << " : " << I.Type->Name << '\n';
  System.printLinks(OS);
  for (const Property &P : Properties)
    OS << "  property " << P.Name << ": " << P.Text << '\n';
  for (const Waiver &W : Waivers)
    OS << "  waive " << W.Test << " for " << quoteIfNeeded(W.Subject) << '\n';
  OS << "}\n";
}

std::string Architecture::verify() const {
  for (const auto &Type : Types) {
    if (!Type->Body && !Type->Nested)
      return fmt::format("type '{}' has no behaviour", Type->Name);
    for (const Interface &I : Type->Interfaces)
      if (!I.Protocol || I.Initiates.size() != I.Protocol->Labels.size())
        return fmt::format("'{}.{}' has no protocol", Type->Name, I.Name);
  }
  auto Exists = [&](Endpoint E) {
    return System.Instances.contains(E.Owner) &&
           E.Interface < System.Instances[E.Owner].Type->Interfaces.size();
  };
  for (const Attachment &A : System.Attachments)
    if (!Exists(A.Port) || !Exists(A.Role) ||
        System.Instances[A.Port.Owner].Type->IsConnector ||
        !System.Instances[A.Role.Owner].Type->IsConnector)
      return "an attachment does not join a port to a role";
  for (const Binding &B : System.Bindings)
    if (!Exists(B.Outer) || !Exists(B.Inner) ||
        System.Instances[B.Inner.Owner].Parent != B.Outer.Owner)
      return "a binding does not join an instance to its parent";
  return "";
}

Record Architecture::summarize() const {
  size_t Connectors = llvm::count_if(
      System.Instances, [](const Instance &I) { return I.Type->IsConnector; });
  return {{"types", Types.size()},
          {"instances", System.Instances.size()},
          {"components", System.Instances.size() - Connectors},
          {"connectors", Connectors},
          {"attachments", System.Attachments.size()}};
}

void Architecture::draw(Picture &Out) const {
  std::vector<uint32_t> Inside;
  for (const Instance &I : System.Instances) {
    uint32_t Cluster = I.Parent ? Inside[I.Parent.Index] : NoIndex;
    if (I.Type->Nested) {
      Out.Clusters.push_back({I.Name, Cluster});
      Cluster = Out.Clusters.size() - 1;
    }
    Inside.push_back(Cluster);
    Out.Nodes.push_back(
        {IsLoneType && !I.Parent ? I.Type->Name : I.Name + " : " + I.Type->Name,
         I.Type->IsConnector ? Picture::Shape::Rounded : Picture::Shape::Box,
         Cluster, false, I.Where});
  }
  auto Join = [&](Endpoint From, StringRef Word, Endpoint To,
                  Picture::Line Style, Loc Where) {
    Out.Edges.push_back({From.Owner.Index, To.Owner.Index,
                         fmt::format("{} {} {}", System.interface(From).Name,
                                     Word, System.interface(To).Name),
                         Style, Where});
  };
  for (const Attachment &A : System.Attachments)
    Join(A.Port, "as", A.Role, Picture::Line::Solid, A.Where);
  for (const Binding &B : System.Bindings)
    Join(B.Inner, "=", B.Outer, Picture::Line::Dashed, B.Where);
}
