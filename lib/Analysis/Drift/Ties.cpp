#include "Ties.h"

#include "Engine/Subsets.h"
#include "Spans/Naming.h"

using namespace wright;
using namespace wright::spans;

/// The events that a protocol may start with, or that may follow \p After.
static SmallVector<LabelId> nextEvents(const Automaton &Protocol,
                                       LabelId After = NoIndex) {
  Subsets Nodes(Protocol);
  std::vector<uint32_t> From;
  if (After == NoIndex)
    From.push_back(0);
  for (const Arc &A : Protocol.Arcs)
    if (A.Label == After)
      From.push_back(Nodes.nodeOf(A.Target));
  SmallVector<LabelId> Events;
  for (uint32_t Node : From)
    for (const Arc &A : Nodes.arcs(Node))
      if (A.Label >= FirstEvent && !llvm::is_contained(Events, A.Label))
        Events.push_back(A.Label);
  return Events;
}

bool spans::isServing(const Interface &Port) {
  return llvm::none_of(nextEvents(*Port.Protocol),
                       [&](LabelId E) { return Port.Initiates[E]; });
}

Ties::Ties(const Lts &Model, const Executions &Seen, const Mapping &Map)
    : Model(Model), Config(Model.System->System), Wiring(Config), Seen(Seen),
      Map(Map), Links(Config.Instances.size()) {
  for (InstanceId Id : Config.Instances.ids()) {
    const Instance &I = Config.Instances[Id];
    if (I.Type->IsConnector)
      continue;
    Exact.try_emplace(I.Name, Id);
    Loose.try_emplace(looseName(I.Name), Id);
    for (uint32_t Port = 0; Port < I.Type->Interfaces.size(); ++Port)
      for (Endpoint Role : Wiring.peers({Id, Port}))
        for (uint32_t Other = 0;
             Other < Config.Instances[Role.Owner].Type->Interfaces.size();
             ++Other)
          if (Other != Role.Interface)
            for (Endpoint Far : Wiring.peers({Role.Owner, Other}))
              Links[Id.Index].push_back({{Id, Port}, Far, Role.Owner.Index});
  }
}

std::optional<Endpoint> Ties::findNamed(StringRef Name) const {
  auto [Owner, Port] = Name.rsplit('.');
  auto Found = Exact.find(Owner);
  if (Found == Exact.end())
    return std::nullopt;
  const auto &Ports = Config.Instances[Found->second].Type->InterfaceByName;
  auto Index = Ports.find(Port);
  return Index == Ports.end()
             ? std::nullopt
             : std::optional(Endpoint{Found->second, Index->second});
}

bool Ties::checkMapping(Diagnostics &Diags) const {
  size_t Before = Diags.numErrors();
  for (const Mapping::SpanTie &Tie : Map.SpanTies) {
    bool IsPort = StringRef(Tie.Pattern).contains('/');
    std::optional<Endpoint> Port = findNamed(Tie.Target);
    if (Tie.Target == "ignore" || (!IsPort && Exact.contains(Tie.Target)))
      continue;
    if (!IsPort || !Port) {
      std::vector<std::string> Known;
      for (Endpoint E : Wiring.endpoints())
        if (!Config.Instances[E.Owner].Type->IsConnector)
          Known.push_back(IsPort ? Config.nameOf(E)
                                 : Config.Instances[E.Owner].Name);
      Diags
          .error(Tie.Where, "the model has no {} '{}'",
                 IsPort ? "port" : "component", Tie.Target)
          .suggest(Tie.Target,
                   std::vector<StringRef>(Known.begin(), Known.end()));
      continue;
    }
    const LabelTable &Events = Config.interface(*Port).Protocol->Labels;
    for (StringRef Event : {Tie.Call, Tie.Ok, Tie.Err})
      if (!Event.empty() && Events.find(Event) == NoIndex)
        Diags.error(Tie.Where, "'{}' has no event '{}'", Tie.Target, Event)
            .suggest(Event, Events.strings());
  }
  return Diags.numErrors() == Before;
}

std::optional<InstanceId> Ties::instanceOf(StringRef Service) const {
  const Mapping::SpanTie *Tie = findTie(Map, Service, "");
  if (auto Found = Exact.find(Tie ? StringRef(Tie->Target) : Service);
      Found != Exact.end())
    return Found->second;
  auto Found = Loose.find(looseName(Service));
  return Found == Loose.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<Endpoint> Ties::findPort(InstanceId Owner,
                                       ArrayRef<std::string> Names,
                                       bool Serves) const {
  ArrayRef<Interface> Ports = Config.Instances[Owner].Type->Interfaces;
  for (bool IsExact : {true, false})
    for (const std::string &Name : Names)
      for (auto [I, Port] : llvm::enumerate(Ports))
        if ((IsExact ? Port.Name == Name
                     : looseName(Port.Name) == looseName(Name)) &&
            isServing(Port) == Serves)
          return Endpoint{Owner, uint32_t(I)};
  return std::nullopt;
}

/// An event is the one that the mapping names, or has the standard name, or is
/// the only one that fits.
PortTie Ties::tieAt(Endpoint Port, const Mapping::SpanTie *Given) const {
  const Interface &Side = Config.interface(Port);
  const Automaton &Protocol = *Side.Protocol;
  auto Named = [&](const std::string Mapping::SpanTie::*Field,
                   StringRef Standard) {
    LabelId Label = Given && !(Given->*Field).empty()
                        ? Protocol.Labels.find(Given->*Field)
                        : NoIndex;
    return Label != NoIndex ? Label : Protocol.Labels.find(Standard);
  };
  LabelId Call = Named(&Mapping::SpanTie::Call, "call"),
          Ok = Named(&Mapping::SpanTie::Ok, "ok"),
          Err = Named(&Mapping::SpanTie::Err, "err");
  if (SmallVector<LabelId> First = nextEvents(Protocol);
      Call == NoIndex && First.size() == 1)
    Call = First.front();
  if (Call != NoIndex && Ok == NoIndex) {
    SmallVector<LabelId> Replies = nextEvents(Protocol, Call);
    llvm::erase_if(Replies, [&](LabelId E) {
      return E == Err || Side.Initiates[E] == Side.Initiates[Call];
    });
    if (Replies.size() > 1)
      Call = NoIndex;
    else if (!Replies.empty())
      Ok = Replies.front();
  }
  auto Global = [&](LabelId Own) {
    return Own == NoIndex ? NoIndex
                          : Model.labels().find(
                                qualify(Config.nameOf(Wiring.outermost(Port)),
                                        Protocol.Labels[Own]));
  };
  return {Port, Global(Call), Global(Ok), Global(Err)};
}

PortTie Ties::tieAcross(const Link &L, const Mapping::SpanTie *Given) const {
  PortTie Near = tieAt(L.Near, Given), Far = tieAt(L.Far, Given);
  return {L.Near,      Near.Call, Near.Ok, Near.Err,
          L.Connector, Far.Call,  Far.Ok,  Far.Err};
}

/// Across the first link of \p Port, if it has any.
PortTie Ties::tieFrom(Endpoint Port, const Mapping::SpanTie *Given) const {
  for (const Link &L : Links[Port.Owner.Index])
    if (L.Near == Port)
      return tieAcross(L, Given);
  return tieAt(Port, Given);
}

const Mapping::SpanTie *Ties::entryFor(uint32_t Operation) const {
  const Executions::Operation &Op = Seen.Operations[Operation];
  return findTie(Map, Seen.Words[Op.Service], Seen.Words[Op.Name]);
}

std::optional<PortTie> Ties::served(uint32_t Operation) const {
  const Executions::Operation &Op = Seen.Operations[Operation];
  const Mapping::SpanTie *Given = entryFor(Operation);
  std::optional<Endpoint> Port;
  if (Given) {
    Port = findNamed(Given->Target);
  } else if (std::optional<InstanceId> Owner =
                 instanceOf(Seen.Words[Op.Service])) {
    std::vector<std::string> Names{Seen.Words[Op.Name].str()};
    if (Op.Consumes)
      Names.insert(Names.begin(), Names.back() + "_in");
    if (Op.Interface)
      Names.insert(Names.begin(),
                   Seen.Words[Op.Interface].str() + "_" + Names.back());
    Port = findPort(*Owner, Names, true);
  }
  return Port ? std::optional(tieAt(*Port, Given)) : std::nullopt;
}

/// `learn` numbers the ports that would have one name.
std::vector<PortTie> Ties::portsNamed(InstanceId Own,
                                      ArrayRef<std::string> Names,
                                      bool MustBeOpen) const {
  std::vector<PortTie> Found;
  for (auto [I, Port] :
       llvm::enumerate(Config.Instances[Own].Type->Interfaces)) {
    auto [Stem, Number] = StringRef(Port.Name).rsplit('_');
    if (Number.empty() || !llvm::all_of(Number, llvm::isDigit))
      Stem = Port.Name;
    auto Fits = [&, Stem = Stem, &Port = Port](StringRef Name) {
      return looseName(Name) == looseName(Stem) || Name == Port.Name;
    };
    if (llvm::none_of(Names, Fits) || isServing(Port))
      continue;
    PortTie Tie = tieFrom({Own, uint32_t(I)}, nullptr);
    if (!MustBeOpen || Tie.Connector == NoIndex)
      Found.push_back(Tie);
  }
  // An exact name comes before one that differs in case.
  llvm::stable_sort(Found, [&](const PortTie &A, const PortTie &B) {
    return llvm::is_contained(Names, Config.interface(A.Port).Name) >
           llvm::is_contained(Names, Config.interface(B.Port).Name);
  });
  return Found;
}

std::vector<std::vector<PortTie>>
Ties::used(InstanceId Own, const Executions::Activity &A) const {
  std::string Name = Seen.Words[A.Name.Operation].str();
  const Mapping::SpanTie *Given =
      A.Callee != NoIndex
          ? entryFor(A.Callee)
          : findTie(Map, Seen.Words[Seen.Operations[A.By].Service], Name);
  if (std::optional<Endpoint> Port =
          Given ? findNamed(Given->Target) : std::nullopt;
      Port && Port->Owner == Own && !isServing(Config.interface(*Port)))
    return {{tieFrom(*Port, Given)}};
  if (A.Is == Executions::Form::Step) {
    std::optional<Endpoint> Work = findPort(Own, WorkPort.str(), false);
    if (!Work)
      return {};
    return {
        {{*Work, Model.labels().find(qualify(Config.nameOf(*Work), Name))}}};
  }

  std::vector<std::vector<PortTie>> Lists;
  auto Toward = [&](ArrayRef<uint32_t> Operations) {
    std::vector<PortTie> &Found = Lists.emplace_back();
    for (uint32_t Op : Operations)
      if (std::optional<PortTie> Far = served(Op))
        for (const Link &L : Links[Own.Index])
          if (Wiring.outermost(L.Far) == Wiring.outermost(Far->Port))
            Found.push_back(tieAcross(L, entryFor(Op)));
  };
  if (A.Is == Executions::Form::Send) {
    Lists.push_back(portsNamed(Own, {Name, Name + "_out"}, false));
    Toward(A.Consumers);
    return Lists;
  }
  if (A.Callee != NoIndex) {
    Toward(A.Callee);
    const Executions::Operation &Op = Seen.Operations[A.Callee];
    std::string Service = Seen.Words[Op.Service].str() + "_",
                Called = Seen.Words[Op.Name].str();
    Lists.push_back(portsNamed(
        Own,
        {Service + Called,
         Service + Seen.Words[Op.Interface].str() + "_" + Called, Called},
        true));
  }
  // Without the server's span, the method's name may still tell the callee.
  if ((A.IsOneSided || A.Callee == NoIndex) && !A.Name.IsVague &&
      (A.Name.Interface || !A.Name.Peer ||
       A.Name.Peer == Seen.Operations[A.By].Service)) {
    std::vector<PortTie> &Found = Lists.emplace_back();
    std::string Long = looseName(Seen.Words[A.Name.Interface].str() + Name);
    for (const Link &L : Links[Own.Index])
      if (std::string Far = looseName(Config.interface(L.Far).Name);
          (Far == looseName(Name) || Far == Long) &&
          isServing(Config.interface(L.Far)))
        Found.push_back(tieAcross(L, nullptr));
  }
  return Lists;
}

bool Ties::calls(InstanceId Own, StringRef Service) const {
  std::optional<InstanceId> Far = instanceOf(Service);
  return Far && llvm::any_of(Links[Own.Index], [&](const Link &L) {
           return L.Far.Owner == *Far && !isServing(Config.interface(L.Near));
         });
}

bool Ties::hasInternal(InstanceId Own, StringRef Name) const {
  const ElementType &Type = *Config.Instances[Own].Type;
  return Type.Body &&
         llvm::any_of(Type.Body->Events.strings(), [&](StringRef Event) {
           return Type.splitLabel(Event).Interface == NoIndex &&
                  looseName(Event) == looseName(Name);
         });
}
