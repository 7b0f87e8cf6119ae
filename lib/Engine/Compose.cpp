#include "Engine/Compose.h"

#include "Engine/ProcessCompiler.h"
#include "wright/Engine/Explore.h"

using namespace wright;

namespace {
class Composer {
public:
  explicit Composer(const Configuration &Config)
      : Config(Config), Wiring(Config) {}

  Composition run(bool PlayRoles) {
    for (const Instance &I : Config.Instances) {
      Result.PartOf.push_back(I.Type->Nested ? NoIndex : Net.Parts.size());
      if (!I.Type->Nested)
        Net.Parts.push_back(
            {I.Name, I.Type->Body, I.Where, I.Type->IsConnector});
    }
    if (PlayRoles) {
      const Instance &Connector = *Config.Instances.begin();
      FirstRole = Net.Parts.size();
      for (const Interface &Role : Connector.Type->Interfaces)
        Net.Parts.push_back(
            {qualify(Connector.Name, Role.Name), Role.Protocol, Role.Where});
    }
    for (InstanceId Id : Config.Instances.ids())
      if (uint32_t Part = Result.PartOf[Id.Index]; Part != NoIndex)
        for (LabelId L = FirstEvent; L < Net.Parts[Part].Table->Labels.size();
             ++L)
          addEvent(Id, {Part, L});
    Net.Hidden.resize(Net.Events.size());
    return std::move(Result);
  }

private:
  void addSync(StringRef Name, SmallVector<Network::Party, 2> Parties) {
    Net.Syncs.push_back({Net.Events.intern(Name), std::move(Parties)});
  }

  /// An event of an attached pair is added from the side of its port.
  void addEvent(InstanceId Id, Network::Party Own) {
    const Instance &I = Config.Instances[Id];
    auto [Index, Event] = I.Type->splitLabel(I.Type->Body->Labels[Own.Label]);
    if (Index == NoIndex)
      return addSync(qualify(I.Name, Event), {Own});

    Endpoint Outer = Wiring.outermost({Id, Index});
    std::string Name = qualify(Config.nameOf(Outer), Event);
    if (FirstRole != NoIndex && Outer.Owner.Index == 0) {
      LabelId Label = Config.interface(Outer).Protocol->Labels.find(Event);
      if (Label != NoIndex)
        addSync(Name, {{FirstRole + Outer.Interface, Label}, Own});
      return;
    }
    SmallVector<Endpoint, 2> Roles = Wiring.peers(Outer);
    if (Roles.empty())
      return addSync(Name, {Own});
    if (Config.Instances[Outer.Owner].Type->IsConnector)
      return;
    Net.Events.intern(Name); // It is known even if no Glue ever allows it.
    for (Endpoint Role : Roles) {
      for (Endpoint Leaf : Wiring.innermost(Role)) {
        uint32_t Part = Result.PartOf[Leaf.Owner.Index];
        LabelId Label = Net.Parts[Part].Table->Labels.find(
            qualify(Config.interface(Leaf).Name, Event));
        if (Label != NoIndex)
          addSync(Name, {Own, {Part, Label}});
      }
    }
  }

  const Configuration &Config;
  Topology Wiring;
  Composition Result;
  Network &Net = Result.Net;
  uint32_t FirstRole = NoIndex;
};
} // namespace

Composition wright::compose(const Configuration &Config, bool PlayRoles) {
  return Composer(Config).run(PlayRoles);
}

Composition wright::compose(const Architecture &A) {
  return compose(A.System,
                 A.IsLoneType && A.System.Instances.begin()->Type->IsConnector);
}

Configuration wright::isolate(const ElementType &Type, StringRef Name) {
  Configuration Alone;
  Alone.instantiate({Name.str(), Type.Where, &Type});
  return Alone;
}

std::shared_ptr<const Automaton> wright::bodyOf(const ElementType &Type,
                                                Diagnostics &Diags) {
  if (Type.Body)
    return Type.Body;
  Network Inside = compose(*Type.Nested).Net;
  NetworkSpace Space(Inside);
  Budget States(ProcessCompiler::MaxStates, "states",
                "a smaller nested configuration");
  if (std::optional<Automaton> Table = materialize(Space, States, true))
    Type.Body = std::make_shared<Automaton>(std::move(*Table));
  else
    States.report(Diags, fmt::format("composing the inside of '{}'", Type.Name),
                  Type.BodyWhere);
  return Type.Body;
}
