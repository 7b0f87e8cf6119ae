#include "Criteria.h"

#include "wright/Support/Text.h"

using namespace wright;

std::vector<StringRef> wright::criterionNames() {
  return {"transfer",    "sequencing", "attachment",  "direct", "indirect",
          "connected",   "bpath",      "cpath",       "ipath",  "possibly",
          "transitions", "faults",     "states",      "guards", "boundaries",
          "refusals",    "scenarios",  "requirements"};
}

std::string wright::purposeOf(const Obligation &O) {
  auto [First, Rest] = StringRef(O.Name).split(" -> ");
  auto [Middle, Last] = Rest.rsplit(" -> ");
  switch (O.Kind) {
  case Criterion::Transfer:
    return fmt::format("{} leads to {}", First, Rest);
  case Criterion::Sequencing:
    return fmt::format("{} follows {}", Rest, First);
  case Criterion::Attachment:
    return fmt::format("{} reaches {}", First, Rest);
  case Criterion::BPath:
    return "the path " + O.Name;
  case Criterion::Possibly:
    return "the property " + O.Name;
  case Criterion::Transitions:
  case Criterion::Faults:
    return O.Name;
  default:
    return fmt::format(
        "{} reaches {} through {}", First, Last,
        listed(llvm::map_to_vector(llvm::split(Middle, " -> "),
                                   [](StringRef Name) { return Name.str(); }),
               "and"));
  }
}

bool CriteriaBuilder::emit(Criterion Kind, std::string Name, Loc Where,
                           Monitor Pattern) {
  if (++Count > Limit && Kind >= Criterion::Indirect &&
      Kind != Criterion::Transitions) {
    if (!llvm::is_contained(Result.CutShort, Kind))
      Result.CutShort.push_back(Kind);
    return false;
  }
  Pattern.finish();
  Result.All.push_back({Kind, std::move(Name), Where, std::move(Pattern)});
  return true;
}

const SharedSyncs &CriteriaBuilder::interruptions(InstanceId I,
                                                  const Relation &R) {
  const bool IsAny = R.Kind == Relation::Sequencing;
  SharedSyncs &Known =
      Interruptions[{I.Index, IsAny ? NoIndex : R.To.Interface}];
  if (!Known) {
    const SyncSet &Own =
        IsAny ? Syncs.around(I) : Syncs.at({I, R.To.Interface});
    auto Either = std::make_shared<std::vector<uint32_t>>();
    std::set_union(Own.begin(), Own.end(), Syncs.incoming(I).begin(),
                   Syncs.incoming(I).end(), std::back_inserter(*Either));
    Known = std::move(Either);
  }
  return Known;
}

void CriteriaBuilder::addRelations(Criterion Kind, Relation::Form Form) {
  for (InstanceId I : Graph.System.Instances.ids()) {
    for (const Relation &R : Graph.relationsOf(I)) {
      if (R.Kind != Form)
        continue;
      Monitor M;
      StateId Waiting = M.addState();
      SyncSet First = Syncs.event(I, R.From), Second = Syncs.event(I, R.To);
      M.add(Monitor::Start, First, Monitor::Start);
      M.add(Monitor::Start, First, Waiting);
      M.add(Waiting, Second, Monitor::Matched);
      M.setStops(Waiting, interruptions(I, R));
      emit(Kind, Graph.nameOf(I, R.From) + " -> " + Graph.nameOf(I, R.To),
           R.Where, std::move(M));
    }
  }
}

/// An attachment has an obligation for each direction in which its role has
/// events.
void CriteriaBuilder::addAttachments() {
  const Configuration &System = Graph.System;
  for (const Attachment &Link : System.Attachments) {
    const Interface &Role = System.interface(Link.Role);
    for (bool ToConnector : {true, false}) {
      Monitor M;
      bool HasEvents = false;
      for (LabelId L = FirstEvent; L < Role.Protocol->Labels.size(); ++L) {
        if (Role.Initiates[L] != ToConnector)
          continue;
        HasEvents = true;
        M.add(Monitor::Start,
              intersect(Syncs.event(Link.Role, Role.Protocol->Labels[L]),
                        Syncs.at(Link.Port)),
              Monitor::Matched);
      }
      std::string Port = System.nameOf(Link.Port),
                  Other = System.nameOf(Link.Role);
      if (HasEvents)
        emit(Criterion::Attachment,
             ToConnector ? Port + " -> " + Other : Other + " -> " + Port,
             Link.Where, std::move(M));
    }
  }
}

bool CriteriaBuilder::add(Criterion Kind) {
  if (Kind == Criterion::Possibly)
    return true; // It needs the network; see addPossibly().
  Count = 0;
  if (Kind == Criterion::Transitions)
    addTransitions();
  if (Kind >= Criterion::Transitions)
    return true;
  if (Kind >= Criterion::BPath) {
    const auto *BG = Ctx.lower<BehaviorGraph>(A);
    if (BG && Kind == Criterion::BPath)
      addBPaths(*BG);
    else if (BG)
      addCrossings(Kind, *BG);
    return BG != nullptr;
  }
  if (Kind >= Criterion::Direct)
    addChains(Kind);
  else if (Kind == Criterion::Attachment)
    addAttachments();
  else
    addRelations(Kind, Kind == Criterion::Transfer ? Relation::Transfer
                                                   : Relation::Sequencing);
  return true;
}

std::optional<Obligations> wright::findObligations(const Lts &Model,
                                                   ArrayRef<Criterion> Criteria,
                                                   PassContext &Ctx,
                                                   uint64_t Limit) {
  const Architecture &A = *Model.System;
  // The ICG is a working view here, not what the pipeline leaves behind.
  Unit &Newest = Ctx.module().newestOf(A);
  const auto *Graph = Ctx.lower<Icg>(A);
  if (!Graph)
    return std::nullopt;
  CriteriaBuilder Builder(Model, *Graph, Ctx, Limit);
  for (size_t I = 0; I < criterionNames().size(); ++I) {
    auto Kind = Criterion(I);
    bool IsWanted = Criteria.empty() ? Kind < Criterion::BPath ||
                                           Kind == Criterion::Transitions
                                     : llvm::is_contained(Criteria, Kind);
    if (IsWanted && !Builder.add(Kind))
      return std::nullopt;
  }
  if ((Criteria.empty() || llvm::is_contained(Criteria, Criterion::Possibly)) &&
      !Builder.addPossibly(*Model.Net))
    return std::nullopt;
  Ctx.module().bringForward(Newest);
  return std::move(Builder.Result);
}
