// Joins each event of a port with that of each role that it is attached to.

#include "Engine/Compose.h"

#include "Engine/ProcessCompiler.h"
#include "wright/Engine/Explore.h"

using namespace wright;

namespace {
class Composer {
public:
  Composer(const Configuration &Config, BodyChoice BodyFor)
      : Config(Config), Wiring(Config), BodyFor(BodyFor) {}

  Network run(bool PlayRoles) {
    for (InstanceId Id : Config.Instances.ids())
      addParts(Id);
    if (PlayRoles) {
      const Instance &Connector = *Config.Instances.begin();
      FirstRole = Net.Parts.size();
      for (const Interface &Role : Connector.Type->Interfaces)
        Net.Parts.push_back(
            {qualify(Connector.Name, Role.Name), Role.Protocol, Role.Where});
    }
    for (InstanceId Id : Config.Instances.ids()) {
      const Network *Body = Placed[Id.Index].Body;
      if (!Body)
        continue;
      for (LabelId L = FirstEvent; L < Body->Events.size(); ++L)
        addEvent(Id, L);
      for (Parties &Own : waysOf(Id, Tau))
        Net.Syncs.push_back({Tau, std::move(Own)});
    }
    Net.Hidden.resize(Net.Events.size());
    return std::move(Net);
  }

private:
  using Parties = SmallVector<Network::Party, 2>;
  using Ways = SmallVector<Parties, 1>;

  void addParts(InstanceId Id) {
    const Instance &I = Config.Instances[Id];
    uint32_t First = Net.Parts.size();
    const Network *Body = I.Type->Nested ? nullptr
                          : BodyFor      ? &BodyFor(*I.Type)
                                         : I.Type->Body.get();
    Placed.push_back({Body, First});
    if (!Body)
      return;
    if (!SyncsOf.contains(Body))
      SyncsOf[Body] = Body->syncsByEvent();
    for (const Network::Part &P : Body->Parts)
      if (P.Parent == NoIndex)
        Net.Parts.push_back({I.Name, P.Table, I.Where, Id.Index});
      else
        Net.Parts.push_back({I.Name + "/" + P.Name, P.Table, P.Where, Id.Index,
                             First + P.Parent});
  }

  /// How the parts of an instance do one of its body's events.
  Ways waysOf(InstanceId Id, LabelId Event) {
    auto [Body, First] = Placed[Id.Index];
    Ways All;
    if (Event != NoIndex)
      for (uint32_t Sync : SyncsOf[Body][Event])
        for (Network::Party &P : All.emplace_back(Body->Syncs[Sync].Parties))
          P.Part += First;
    return All;
  }

  void addSyncs(StringRef Name, const Ways &Own, const Ways &Others = {{}}) {
    LabelId Event = Net.Events.intern(Name);
    for (const Parties &First : Own) {
      for (const Parties &Second : Others) {
        Net.Syncs.push_back({Event, First});
        llvm::append_range(Net.Syncs.back().Parties, Second);
      }
    }
  }

  /// An event of an attached pair is added from the side of its port.
  void addEvent(InstanceId Id, LabelId Label) {
    const Instance &I = Config.Instances[Id];
    Ways Own = waysOf(Id, Label);
    auto [Index, Event] =
        I.Type->splitLabel(Placed[Id.Index].Body->Events[Label]);
    if (Index == NoIndex)
      return addSyncs(qualify(I.Name, Event), Own);

    Endpoint Outer = Wiring.outermost({Id, Index});
    std::string Name = qualify(Config.nameOf(Outer), Event);
    if (FirstRole != NoIndex && Outer.Owner.Index == 0) {
      LabelId Played = Config.interface(Outer).Protocol->Labels.find(Event);
      if (Played != NoIndex)
        addSyncs(Name, {Parties{{FirstRole + Outer.Interface, Played}}}, Own);
      return;
    }
    SmallVector<Endpoint, 2> Roles = Wiring.peers(Outer);
    if (Roles.empty())
      return addSyncs(Name, Own);
    if (Config.Instances[Outer.Owner].Type->IsConnector)
      return;
    Ways Others;
    for (Endpoint Role : Roles)
      for (Endpoint Leaf : Wiring.innermost(Role))
        llvm::append_range(
            Others, waysOf(Leaf.Owner,
                           Placed[Leaf.Owner.Index].Body->Events.find(
                               qualify(Config.interface(Leaf).Name, Event))));
    addSyncs(Name, Own, Others); // It is known even if no Glue ever allows it.
  }

  struct Placement {
    const Network *Body;
    uint32_t FirstPart;
  };

  const Configuration &Config;
  Topology Wiring;
  BodyChoice BodyFor;
  Network Net;
  std::vector<Placement> Placed;
  llvm::DenseMap<const Network *, Digraph> SyncsOf;
  uint32_t FirstRole = NoIndex;
};
} // namespace

Network wright::compose(const Configuration &Config, bool PlayRoles,
                        BodyChoice BodyFor) {
  return Composer(Config, BodyFor).run(PlayRoles);
}

Network wright::compose(const Architecture &A) {
  return compose(A.System,
                 A.IsLoneType && A.System.Instances.begin()->Type->IsConnector);
}

Configuration wright::isolate(const ElementType &Type, StringRef Name) {
  Configuration Alone;
  Alone.instantiate({Name.str(), Type.Where, &Type});
  return Alone;
}

std::shared_ptr<const Automaton> wright::productOf(const ElementType &Type,
                                                   uint64_t StateLimit) {
  if (Type.Body && Type.Body->Parts.size() == 1)
    return Type.Body->Parts.front().Table;
  if (Type.Product)
    return Type.Product;
  Network Inside = Type.Body ? *Type.Body : compose(*Type.Nested);
  NetworkSpace Space(Inside);
  Budget States(StateLimit, "", "");
  if (std::optional<Automaton> Table = materialize(Space, States, true))
    Type.Product = std::make_shared<Automaton>(std::move(*Table));
  return Type.Product;
}

std::shared_ptr<const Automaton> wright::bodyOf(const ElementType &Type,
                                                Diagnostics &Diags) {
  auto Table = productOf(Type, ProcessCompiler::MaxStates);
  if (!Table)
    Budget(ProcessCompiler::MaxStates, "states",
           Type.Nested ? "a smaller nested configuration"
                       : "fewer parallel branches")
        .report(Diags, fmt::format("composing the inside of '{}'", Type.Name),
                Type.BodyWhere);
  return Table;
}

Automaton wright::viewOf(const Network::Part &P) {
  const Automaton &Table = *P.Table;
  Automaton View{{}, Table.Initial, {0}, {}, {}, Table.StateInfos, Table.Texts};
  for (StateId S = 0; S < Table.numStates(); ++S) {
    for (const Arc &A : Table.arcs(S)) {
      ArcInfo Info = Table.info(Table.indexOf(A));
      View.Arcs.push_back({Info.Link == Branching::None
                               ? View.Labels.intern(Table.Labels[A.Label])
                               : Tau,
                           A.Target});
      View.ArcInfos.push_back(Info);
    }
    View.endState();
  }
  return View;
}
