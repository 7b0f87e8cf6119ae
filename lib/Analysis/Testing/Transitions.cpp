// The transitions of each part as obligations.

#include "Criteria.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

static bool isEvent(const Automaton &Table, const Arc &A) {
  return A.Label >= FirstEvent &&
         Table.info(Table.indexOf(A)).Link == Branching::None;
}

/// The first arcs after \p From that are neither Tau nor Tick.
static SmallVector<const Arc *> firstSteps(const Automaton &Table,
                                           StateId From) {
  SmallVector<const Arc *> Found;
  llvm::SmallSetVector<StateId, 4> States;
  States.insert(From);
  for (size_t I = 0; I < States.size(); ++I) {
    for (const Arc &A : Table.arcs(States[I])) {
      if (A.Label == Tau)
        States.insert(A.Target);
      else if (A.Label != Tick)
        Found.push_back(&A);
    }
  }
  return Found;
}

Monitor wright::monitorFor(const FlatNetwork &Flat, uint32_t Index) {
  const uint32_t Part = Flat.PartOfState[Flat.Source[Index]];
  const Arc Own = Flat.own(Index);
  Monitor M;
  if (Own.Label != Tau && Flat.ArcsOf[Flat.Label[Index]].size() == 1) {
    M.add(Monitor::Start, Flat.SyncsOf[Flat.Label[Index]], Monitor::Matched);
  } else {
    M.Gate = {Part, Index - Flat.FirstArc[Part],
              Own.Label == Tau ? M.addState() : Monitor::Matched};
    // Only the part's next event shows which way it went.
    if (Own.Label == Tau)
      for (const Arc *Next :
           firstSteps(*Flat.Net.Parts[Part].Table, Own.Target))
        M.add(M.Gate->Opens, Flat.SyncsOf[Flat.labelOf({Part, Next->Label})],
              Monitor::Matched);
  }
  M.finish();
  return M;
}

std::vector<std::string> wright::describeStates(const Automaton &Table) {
  std::vector<std::string> Places(Table.numStates());
  Places[Table.Initial] = "at its start";
  std::vector<StateId> Work{Table.Initial};
  for (size_t I = 0; I < Work.size(); ++I) {
    for (const Arc &A : Table.arcs(Work[I])) {
      if (!Places[A.Target].empty())
        continue;
      Work.push_back(A.Target);
      if (!Table.StateInfos.empty() &&
          !Table.StateInfos[A.Target].Name.empty() &&
          Table.info(Table.indexOf(A)).Link == Branching::None)
        Places[A.Target] = "in " + Table.StateInfos[A.Target].Name;
      else if (isEvent(Table, A))
        Places[A.Target] = "after " + Table.Labels[A.Label].str();
      else
        Places[A.Target] = Places[Work[I]];
    }
  }
  return Places;
}

namespace {
/// An arc of a table that is an obligation, and what its part then does.
struct Deed {
  uint32_t Arc;
  std::string Text;
};
} // namespace

/// Those with an event, and the options of an internal choice that the event
/// after them does not give away.
static std::vector<Deed> findDeeds(const Automaton &Table) {
  std::vector<std::string> Places = describeStates(Table);
  std::vector<uint32_t> WaysIn(Table.numStates());
  ++WaysIn[Table.Initial];
  for (const Arc &A : Table.Arcs)
    ++WaysIn[A.Target];
  std::vector<Deed> Deeds;
  llvm::StringMap<unsigned> Uses;
  llvm::DenseSet<std::pair<LabelId, StateId>> Seen;
  for (StateId S = 0; S < Table.numStates(); ++S) {
    Seen.clear();
    for (const Arc &A : Table.arcs(S)) {
      const Arc *Shown = &A;
      if (A.Label == Tau && WaysIn[A.Target] > 1)
        if (auto Next = firstSteps(Table, A.Target); !Next.empty())
          Shown = Next.front();
      if (!isEvent(Table, *Shown) || Places[S].empty() ||
          !Seen.insert({A.Label, A.Target}).second)
        continue;
      std::string Text =
          fmt::format("{} {} {}", A.Label == Tau ? "chooses" : "does",
                      Table.Labels[Shown->Label], Places[S]);
      if (unsigned Count = ++Uses[Text]; Count > 1)
        Text += fmt::format(" ({})", Count);
      Deeds.push_back({Table.indexOf(A), std::move(Text)});
    }
  }
  return Deeds;
}

void CriteriaBuilder::addTransitions() {
  const FlatNetwork Flat(Net);
  llvm::DenseMap<const Automaton *, std::vector<Deed>> Known;
  for (auto [Part, P] : llvm::enumerate(Net.Parts)) {
    if (P.Owner == NoIndex)
      continue;
    auto [Entry, IsNew] = Known.try_emplace(P.Table.get());
    if (IsNew)
      Entry->second = findDeeds(*P.Table);
    for (const auto &[Own, Text] : Entry->second) {
      const uint32_t Arc = Flat.FirstArc[Part] + Own;
      if (!emit(Criterion::Transitions, P.Name + " " + Text,
                Flat.info(Arc).Where, monitorFor(Flat, Arc)))
        return;
      Result.All.back().Arc = Arc;
    }
  }
}
