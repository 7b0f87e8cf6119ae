// Each slip changes one arc, and adds at most one state.

#include "Slips.h"

using namespace wright;

std::pair<Arc, Arc> Slip::arcsIn(const Automaton &Table) const {
  const wright::Arc Right = Table.Arcs[Arc];
  const StateId Between = Table.numStates();
  wright::Arc First{Right.Label, Between}, Second = Right;
  if (Kind == Dropped) {
    First = {Tau, Right.Target};
  } else if (Kind == Misdirected) {
    First.Target = Target;
  } else if (Kind == Swapped) {
    wright::Arc Next = Table.arcs(Right.Target).front();
    First.Label = Next.Label;
    Second.Target = Next.Target;
  }
  return {First, Second};
}

Automaton Slip::applyTo(const Automaton &Table) const {
  const std::pair Changed = arcsIn(Table);
  Automaton Wrong = Table.extended(
      [&](StateId S, std::vector<wright::Arc> &Arcs) {
        if (S == Table.numStates())
          Arcs.push_back(Changed.second);
      },
      1);
  Wrong.Arcs[Arc] = Changed.first;
  return Wrong;
}

/// Where an arc of \p From might lead by mistake: where another option does,
/// or else back to the start, or to \p From.
static StateId findWrongTarget(const Network::Part &P, StateId From,
                               const Arc &Right) {
  for (const Arc &Other : P.Table->arcs(From))
    if (Other.Label >= FirstEvent && Other.Target != Right.Target)
      return Other.Target;
  if (P.Parent == NoIndex && Right.Target != P.Table->Initial)
    return P.Table->Initial;
  return From == Right.Target ? NoIndex : From;
}

std::vector<Slip> wright::listSlips(const Network &Net,
                                    std::vector<Fault> &Described) {
  static constexpr StringRef Kinds[] = {"dropped event", "repeated event",
                                        "swapped events", "wrong continuation"};
  std::vector<Slip> Slips;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    const Network::Part &P = Net.Parts[Part];
    const Automaton &Table = *P.Table;
    auto IsEvent = [&](const Arc &A) {
      return A.Label >= FirstEvent &&
             Table.info(Table.indexOf(A)).Link == Branching::None;
    };
    std::vector<std::string> Places = describeStates(Table);
    for (StateId S = 0; P.Owner != NoIndex && S < Table.numStates(); ++S) {
      for (const Arc &A : Table.arcs(S)) {
        if (!IsEvent(A) || Places[S].empty())
          continue;
        auto Add = [&](Slip::Form Kind, StringRef Deed,
                       StateId Target = NoIndex) {
          Slips.push_back({Kind, Part, Table.indexOf(A), S, Target});
          Described.push_back(
              {Kinds[Kind], fmt::format("{}, {}, {}", P.Name, Places[S], Deed),
               Table.info(Table.indexOf(A)).Where});
        };
        StringRef Event = Table.Labels[A.Label];
        Add(Slip::Dropped, fmt::format("leaves out {}", Event));
        Add(Slip::Repeated, fmt::format("does {} twice", Event));
        if (ArrayRef<Arc> Next = Table.arcs(A.Target);
            Next.size() == 1 && IsEvent(Next[0]) && Next[0].Label != A.Label)
          Add(Slip::Swapped, fmt::format("does {} before {}",
                                         Table.Labels[Next[0].Label], Event));
        if (StateId Target = findWrongTarget(P, S, A); Target != NoIndex)
          Add(Slip::Misdirected,
              fmt::format("does {} and goes on as {}", Event, Places[Target]),
              Target);
      }
    }
  }
  return Slips;
}
