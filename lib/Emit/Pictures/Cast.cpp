#include "Cast.h"

#include "wright/IR/Fsm.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::pictures;
using Sort = Sequence::Sort;

/// Whether \p U has behaviour that events can refer to.
static bool isModel(const Unit &U) {
  return U.as<Architecture>() || U.as<Statechart>() || U.as<Fsm>() ||
         U.as<Lts>();
}

Cast::Cast(const Module &M, const Unit *About) {
  // A suite is named after its model. Failing that, a sole model must be it.
  const Unit *Model = About && isModel(*About) ? About : nullptr;

  if (!Model) {
    std::vector<const Unit *> All, Named;
    for (const std::vector<Unit *> &Lineage : M.lineages()) {
      auto Newest = llvm::find_if(llvm::reverse(Lineage),
                                  [](const Unit *U) { return isModel(*U); });
      if (Newest == Lineage.rend())
        continue;
      All.push_back(*Newest);
      if (About && (*Newest)->name() == About->name())
        Named.push_back(*Newest);
    }
    Model = !Named.empty() ? Named[0] : All.size() == 1 ? All[0] : nullptr;
  }
  if (Model || About)
    Name = (Model ? Model : About)->name();
  if (!Model)
    return;

  const auto *Behaviour = Model->as<Lts>();
  System = Behaviour ? Behaviour->System : Model->as<Architecture>();
  if (System) {
    Links.emplace(System->System);
    for (InstanceId Id : System->System.Instances.ids())
      Instances[System->System.Instances[Id].Name] = Id;
    return;
  }
  Machine = Model;
  if (const auto *Flat = Model->as<Fsm>())
    Graph = Flat->Graph.get();
  else if (Behaviour)
    Graph = Behaviour->Graph.get();
}

/// Where \p Table first mentions the event \p Label.
static Loc findMention(const Automaton *Table, StringRef Label) {
  if (Table)
    for (const Arc &A : Table->Arcs)
      if (Table->Labels[A.Label] == Label)
        return Table->info(Table->indexOf(A)).Where;
  return {};
}

const Cast::Part &Cast::partOf(StringRef Event) {
  auto [Entry, IsNew] = Parts.try_emplace(Event);
  Part &P = Entry->second;
  if (!IsNew)
    return P;
  // Nested instances have dots in their names, so the longest prefix wins.
  StringRef Owner = Entry->getKey();
  while (!P.Owner && Owner.contains('.')) {
    Owner = Owner.rsplit('.').first;
    P.Owner = Instances.lookup(Owner);
  }
  if (!P.Owner)
    return P;
  P.Label = Entry->getKey().drop_front(Owner.size() + 1);
  const ElementType &Type = *System->System.Instances[P.Owner].Type;
  for (const Network::Part &Own :
       Type.Body ? ArrayRef(Type.Body->Parts) : std::nullopt)
    P.Where = P.Where ? P.Where : findMention(Own.Table.get(), P.Label);
  auto [PortName, Bare] = P.Label.split('.');
  auto Port = Type.InterfaceByName.find(PortName);
  if (Bare.empty() || Port == Type.InterfaceByName.end())
    return P;
  const Interface &Side = Type.Interfaces[Port->second];
  P.Port = {P.Owner, Port->second};
  LabelId Id = Side.Protocol ? Side.Protocol->Labels.find(Bare) : NoIndex;
  P.Initiates = Id < Side.Initiates.size() && Side.Initiates[Id];
  if (!P.Where)
    P.Where = findMention(Side.Protocol.get(), Bare);
  return P;
}

void Cast::add(StringRef Event, StringRef Subject, Sequence &Out) {
  if (Event == "TICK") {
    Out.Steps.push_back({Sort::Note, "§ all end successfully"});
    return;
  }
  const Part &P = partOf(Event);
  if (!P.Owner) {
    // With no model, the name itself must say: instance.Port.event.
    StringRef Receiver = Machine || Subject.empty() ? StringRef(Name) : Subject;
    if (!System && !Event.contains(' ') && !Event.contains('(') &&
        (Event.count('.') >= 2 ||
         (Event.contains('.') &&
          llvm::is_contained(Out.Lifelines, Event.split('.').first))))
      std::tie(Receiver, Event) = Event.split('.');
    bool IsTrigger =
        Machine && (!Machine->as<Lts>() || Machine->as<Lts>()->Machine);
    Out.Steps.push_back({IsTrigger ? Sort::Call : Sort::Meeting, Event.str(),
                         Out.lifeline(Sequence::Environment),
                         Out.lifeline(Receiver)});
    return;
  }

  const Configuration &Config = System->System;
  StringRef Own = Config.Instances[P.Owner].Name;
  std::vector<StringRef> Peers;
  if (P.Port)
    for (Endpoint Peer : Links->peers(*P.Port))
      if (!llvm::is_contained(Peers, Config.Instances[Peer.Owner].Name))
        Peers.emplace_back(Config.Instances[Peer.Owner].Name);
  std::string Other = !P.Port         ? Own.str()
                      : Peers.empty() ? Sequence::Environment.str()
                                      : llvm::join(Peers, " or ");
  Out.Steps.push_back({Sort::Call, P.Label.str(),
                       Out.lifeline(P.Initiates ? Own : StringRef(Other)),
                       Out.lifeline(P.Initiates ? StringRef(Other) : Own),
                       P.Where});
}

Sequence Cast::draw(ArrayRef<StringRef> Events, StringRef Subject,
                    unsigned Limit) {
  Sequence Out;
  size_t Surplus = Limit && Events.size() > Limit ? Events.size() - Limit : 0;
  size_t Head = Surplus ? (Limit + 1) / 2 : Events.size();
  auto Add = [&](StringRef Event) {
    add(Event, Subject, Out);
    Out.Steps.back().Events = 1;
  };
  llvm::for_each(Events.take_front(Head), Add);
  if (Surplus)
    Out.Steps.emplace_back(Sequence::leftOut(Surplus)).Events = Surplus;
  llvm::for_each(Events.drop_front(Head + Surplus), Add);
  if (Out.Lifelines.empty())
    Out.lifeline(Subject.empty() ? StringRef(Name) : Subject);
  return Out;
}

const Unit *Cast::model() const {
  constexpr size_t MaxArcsFollowed = 100'000;
  if (System)
    return System;
  return Graph && Graph->numArcs() <= MaxArcsFollowed ? Machine : nullptr;
}

bool Cast::follow(ArrayRef<StringRef> Events, std::vector<uint32_t> &Nodes,
                  std::vector<uint32_t> &Edges) {
  if (!System)
    return replay(Events, Nodes, Edges);
  for (StringRef Event : Events) {
    const Part &P = partOf(Event);
    if (P.Owner)
      Nodes.push_back(P.Owner.Index);
    if (!P.Port)
      continue;
    for (uint32_t Edge : Links->attachmentsOf(Links->outermost(*P.Port))) {
      Edges.push_back(Edge);
      Nodes.push_back(System->System.Attachments[Edge].Role.Owner.Index);
    }
  }
  return true;
}

bool Cast::replay(ArrayRef<StringRef> Events, std::vector<uint32_t> &Nodes,
                  std::vector<uint32_t> &Edges) const {
  struct Visit {
    StateId State;
    uint32_t Done, Parent, Arc;
  };
  std::vector<Visit> Visits{{Graph->Initial, 0, NoIndex, NoIndex}};
  llvm::DenseSet<std::pair<StateId, uint32_t>> Seen{{Graph->Initial, 0}};
  size_t Best = 0, Work = MostArcsTried;
  for (uint32_t I = 0; I < Visits.size() && Work; ++I) {
    Visit Here = Visits[I];
    if (Here.Done > Visits[Best].Done)
      Best = I;
    if (Here.Done == Events.size())
      break;
    LabelId Wanted = Graph->Labels.find(Events[Here.Done]);
    Work -= std::min(Work, Graph->arcs(Here.State).size());
    for (const Arc &A : Graph->arcs(Here.State)) {
      uint32_t Done = Here.Done + (A.Label == Wanted);
      if ((A.Label == Wanted || A.Label == Tau) &&
          Seen.insert({A.Target, Done}).second)
        Visits.push_back({A.Target, Done, I, Graph->indexOf(A)});
    }
  }
  for (uint32_t I = Best; I != NoIndex; I = Visits[I].Parent) {
    Nodes.push_back(Visits[I].State);
    if (Visits[I].Arc != NoIndex)
      Edges.push_back(Visits[I].Arc);
  }
  std::reverse(Nodes.begin(), Nodes.end());
  std::reverse(Edges.begin(), Edges.end());
  return Work != 0;
}
