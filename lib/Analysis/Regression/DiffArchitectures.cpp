// What changed in a configuration's topology, and in the text of its types.

#include "Differ.h"

#include "Engine/Compose.h"
#include "Engine/GoalSearch.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

#include <fmt/ranges.h>
#include <set>

using namespace wright;

namespace {
/// One version of a configuration, in which an element's trace can be played.
class System {
public:
  explicit System(const Architecture &A) : A(A) {}

  /// A shortest run in which one part of an instance's body, or with NoIndex
  /// all of it, takes just \p Events, as far as its own events go.
  Differ::SystemRun play(InstanceId Id, uint32_t Branch,
                         const LabelTable &Labels, ArrayRef<LabelId> Events) {
    constexpr uint64_t MaxStates = 20'000;
    if (!Search) {
      Net = compose(A);
      Search = std::make_unique<GoalSearch>(Net);
    }
    uint32_t First =
        llvm::find_if(Net.Parts, [&](auto &P) { return P.Owner == Id.Index; }) -
        Net.Parts.begin();
    if (First == Net.Parts.size())
      return {};
    std::vector<std::pair<uint32_t, LabelId>> Own{{Net.Syncs.size(), Tick}};
    for (auto [I, S] : llvm::enumerate(Net.Syncs))
      for (auto [Part, Label] : S.Parties)
        if (Branch == NoIndex ? Net.Parts[Part].Owner == Id.Index
                              : Part == First + Branch)
          if (LabelId Event = Labels.find(Net.Parts[Part].Table->Labels[Label]);
              Event != NoIndex)
            Own.emplace_back(I, Event);
    // A branch ends by finishing, which need not end the system.
    if (Branch != NoIndex && !Events.empty() && Events.back() == Tick &&
        Net.Parts[First + Branch].Parent != NoIndex)
      return {};
    GoalSearch::Answer Found =
        Search->findShortest(Monitor::ofTrace(Events, Own), MaxStates);
    if (Found.Kind != GoalSearch::Answer::Found)
      return {.IsCutShort = Found.Kind == GoalSearch::Answer::Unknown};
    std::vector<std::string> Names;
    for (uint32_t Sync : Found.Run)
      if (Net.eventOf(Sync) != Tau)
        Names.push_back(Net.Events[Net.eventOf(Sync)].str());
    return {std::move(Names)};
  }

  const Architecture &A;

private:
  Network Net;
  std::unique_ptr<GoalSearch> Search;
};

class SystemDiffer {
public:
  SystemDiffer(const Architecture &Old, const Architecture &New, Differ &Out)
      : Systems{System(Old), System(New)}, Out(Out) {}

  bool run();

private:
  using Sort = Differ::Sort;
  /// An instance in each version.
  using Pair = std::array<InstanceId, 2>;

  void compareProcesses(StringRef Subject,
                        std::array<const Automaton *, 2> Graphs,
                        Pair Owners = {},
                        std::array<uint32_t, 2> Branches = {NoIndex, NoIndex});
  void compareBranches(StringRef Subject, std::array<const Network *, 2> Bodies,
                       Pair Owners);
  bool compareTypes(StringRef Subject, Pair Owners);
  /// \p NodeOf has the overlay's node for each old instance.
  void compareLinks(const Configuration &Old, const Configuration &New,
                    ArrayRef<uint32_t> NodeOf);

  System Systems[2];
  Differ &Out;
};
} // namespace

void SystemDiffer::compareProcesses(StringRef Subject,
                                    std::array<const Automaton *, 2> Graphs,
                                    Pair Owners,
                                    std::array<uint32_t, 2> Branches) {
  Difference Found(*Graphs[0], *Graphs[1]);
  Out.addChanges(Subject, *Graphs[0], *Graphs[1], Found,
                 [&](bool IsNew, ArrayRef<LabelId> Events) {
                   return Owners[IsNew] ? Systems[IsNew].play(
                                              Owners[IsNew], Branches[IsNew],
                                              Graphs[IsNew]->Labels, Events)
                                        : Differ::SystemRun();
                 });
}

/// For each part of \p Body, a text that says with whom it takes which steps.
static std::vector<std::string> describeLinks(const Network &Body,
                                              ArrayRef<uint32_t> Number) {
  std::vector<std::string> Links;
  for (const Network::Sync &S : Body.Syncs) {
    SmallVector<uint32_t> Parts;
    for (Network::Party P : S.Parties)
      Parts.push_back(Number[P.Part]);
    llvm::sort(Parts);
    if (Parts.size() > 1)
      Links.push_back(fmt::format("{}", fmt::join(Parts, " ")));
  }
  sortUnique(Links);
  return Links;
}

/// Branches are paired by name, and else in order. Those that one text gave
/// differ alike, so only the first of them is listed.
void SystemDiffer::compareBranches(StringRef Subject,
                                   std::array<const Network *, 2> Bodies,
                                   Pair Owners) {
  ArrayRef<Network::Part> Old = Bodies[0]->Parts, New = Bodies[1]->Parts;
  std::vector<uint32_t> Was(New.size(), NoIndex);
  llvm::BitVector Left(Old.size(), true);
  for (bool ByName : {true, false}) {
    for (auto [P, Partner] : llvm::zip(New, Was)) {
      for (uint32_t I : Left.set_bits()) {
        if (Partner == NoIndex && (!ByName || Old[I].Name == P.Name)) {
          Left.reset(Partner = I);
          break;
        }
      }
    }
  }
  auto NameOf = [&](const Network::Part &P) {
    return P.Name.empty() ? Subject.str()
                          : fmt::format("{}/{}", Subject, P.Name);
  };
  size_t Before = Out.NumChanges;
  std::set<std::pair<Loc, Loc>> Listed;
  for (auto [I, P] : llvm::enumerate(New)) {
    if (Was[I] == NoIndex) {
      Out.add(Differ::Added, "branch", NameOf(P), P.Where);
    } else if (size_t SoFar = Out.NumChanges;
               I == 0 || !Listed.contains({Old[Was[I]].Where, P.Where})) {
      compareProcesses(NameOf(P),
                       {&Out.keep(viewOf(Old[Was[I]])), &Out.keep(viewOf(P))},
                       Owners, {Was[I], uint32_t(I)});
      if (I && Out.NumChanges > SoFar)
        Listed.insert({Old[Was[I]].Where, P.Where});
    }
  }
  for (uint32_t I : Left.set_bits())
    Out.add(Differ::Removed, "branch", NameOf(Old[I]), Old[I].Where);
  if (Out.NumChanges == Before &&
      describeLinks(*Bodies[0],
                    llvm::to_vector(llvm::seq<uint32_t>(Old.size()))) !=
          describeLinks(*Bodies[1], Was))
    Out.add(Differ::Changed, "branches", Subject, New.front().Where,
            {{"_arc", "they start, meet or finish differently"}});
}

bool SystemDiffer::compareTypes(StringRef Subject, Pair Owners) {
  const ElementType *Types[2];
  for (size_t I : {0, 1})
    Types[I] = Systems[I].A.System.Instances[Owners[I]].Type;
  for (bool IsNew : {false, true}) {
    for (const Interface &Side : Types[IsNew]->Interfaces) {
      std::string Name = qualify(Subject, Side.Name);
      auto Other = Types[!IsNew]->InterfaceByName.find(Side.Name);
      if (Other == Types[!IsNew]->InterfaceByName.end()) {
        Out.add(Sort(IsNew), Types[IsNew]->interfaceWord(), Name, Side.Where);
      } else if (const Automaton &Was =
                     *Types[!IsNew]->Interfaces[Other->second].Protocol;
                 IsNew && !Difference(Was, *Side.Protocol).changes().empty()) {
        Out.add(Differ::Changed, Types[IsNew]->interfaceWord(), Name,
                Side.Where);
        compareProcesses(Name, {&Was, Side.Protocol.get()});
      }
    }
  }
  if (Types[0]->Nested &&
      Types[1]->Nested) // Their instances are compared in turn.
    return true;
  std::string Name = qualify(Subject, Types[1]->bodyWord());
  if (Types[0]->Body && Types[1]->Body) {
    // Where the product is small, it tells whether the branches' changes show.
    constexpr uint64_t Small = 2000;
    size_t Sizes[] = {Types[0]->Body->Parts.size(),
                      Types[1]->Body->Parts.size()};
    auto Old = productOf(*Types[0], Small),
         New = Old ? productOf(*Types[1], Small) : nullptr;
    if (!New || (Sizes[0] > 1 && Sizes[1] > 1)) {
      size_t Before = Out.NumChanges;
      if (New && Difference(*Old, *New).changes().empty())
        return true;
      compareBranches(Name, {Types[0]->Body.get(), Types[1]->Body.get()},
                      Owners);
      if (!New || Out.NumChanges > Before)
        return true;
    }
  }
  auto Old = bodyOf(*Types[0], Out.Ctx.diags()),
       New = bodyOf(*Types[1], Out.Ctx.diags());
  if (Old && New)
    compareProcesses(Name, {Old.get(), New.get()}, Owners);
  return Old && New;
}

void SystemDiffer::compareLinks(const Configuration &Old,
                                const Configuration &New,
                                ArrayRef<uint32_t> NodeOf) {
  struct Named {
    StringRef Kind;
    std::string Name;
    Loc Where;
    InstanceId From, To;
  };
  std::vector<Named> Links[2];
  llvm::StringSet<> Names[2];
  for (bool IsNew : {false, true}) {
    const Configuration &C = IsNew ? New : Old;
    for (const Attachment &A : C.Attachments)
      Links[IsNew].push_back({"attachment",
                              C.nameOf(A.Port) + " as " + C.nameOf(A.Role),
                              A.Where, A.Port.Owner, A.Role.Owner});
    for (const Binding &B : C.Bindings)
      Links[IsNew].push_back({"binding",
                              C.nameOf(B.Inner) + " = " + C.nameOf(B.Outer),
                              B.Where, B.Inner.Owner, B.Outer.Owner});
    for (const Named &L : Links[IsNew])
      Names[IsNew].insert(L.Name);
  }
  for (const Named &L : Links[0])
    if (!Names[1].contains(L.Name))
      Out.add(Differ::Removed, L.Kind, L.Name, L.Where).Edge =
          Out.Both->addEdge({NodeOf[L.From.Index], NodeOf[L.To.Index], L.Name,
                             Picture::Line::Solid, L.Where});
  for (auto [I, L] : llvm::enumerate(Links[1]))
    if (!Names[0].contains(L.Name))
      Out.add(Differ::Added, L.Kind, L.Name, L.Where).Edge = I;
}

bool SystemDiffer::run() {
  const Architecture &Old = Systems[0].A, &New = Systems[1].A;
  Out.Both.emplace(New.name(), &New, New.System.Instances.size(),
                   New.System.Attachments.size() + New.System.Bindings.size());
  std::vector<uint32_t> NodeOf(Old.System.Instances.size());
  llvm::StringMap<InstanceId> Before;
  for (InstanceId Id : Old.System.Instances.ids())
    Before[Old.System.Instances[Id].Name] = Id;
  // Instances that went from one type to another are compared once.
  llvm::MapVector<std::pair<const ElementType *, const ElementType *>,
                  SmallVector<std::pair<InstanceId, InstanceId>, 1>>
      Groups;
  for (InstanceId Id : New.System.Instances.ids()) {
    const Instance &I = New.System.Instances[Id];
    if (InstanceId Was = std::exchange(Before[I.Name], {})) {
      Groups[{Old.System.Instances[Was].Type, I.Type}].emplace_back(Was, Id);
      NodeOf[Was.Index] = Id.Index;
    } else {
      Out.add(Differ::Added, "instance", I.Name, I.Where).Node = Id.Index;
    }
  }
  for (const Instance &I : Old.System.Instances) {
    if (InstanceId Was = Before[I.Name]) {
      NodeOf[Was.Index] = Out.Both->addNode(
          {I.Name + " : " + I.Type->Name, Picture::Shape::Box});
      Out.add(Differ::Removed, "instance", I.Name, I.Where).Node =
          NodeOf[Was.Index];
    }
  }
  compareLinks(Old.System, New.System, NodeOf);

  for (const auto &[Types, Members] : Groups) {
    auto [Was, Is] = Members.front();
    size_t ChangesBefore = Out.NumChanges;
    if (!compareTypes(Members.size() > 1 ? Types.second->Name
                                         : New.System.Instances[Is].Name,
                      {Was, Is}))
      return false;
    if (Out.NumChanges == ChangesBefore &&
        Types.first->IsConnector == Types.second->IsConnector)
      continue;
    std::string Retyped =
        Types.first->Name == Types.second->Name
            ? ""
            : Types.first->Name + " became " + Types.second->Name;
    for (const auto &Member : Members) {
      const Instance &I = New.System.Instances[Member.second];
      Out.add(Differ::Changed, "instance", I.Name, I.Where,
              {{"type", Types.second->Name}, {"_arc", Retyped}})
          .Node = Member.second.Index;
    }
  }
  Out.flush();
  return true;
}

bool wright::compareArchitectures(const Architecture &Old,
                                  const Architecture &New, Differ &Out) {
  return SystemDiffer(Old, New, Out).run();
}
