#include "Naive.h"

#include "Driver/Driver.h"

using namespace wright;
using namespace naive;

static Automaton fromArcs(const LabelTable &Labels,
                          const std::vector<std::vector<Arc>> &Arcs) {
  Automaton A;
  A.Labels = Labels;
  for (const std::vector<Arc> &Own : Arcs) {
    llvm::append_range(A.Arcs, Own);
    A.endState();
  }
  return A;
}

Automaton naive::randomAutomaton(Random &R, unsigned MaxStates,
                                 unsigned NumEvents, bool HasTau) {
  LabelTable Labels;
  for (unsigned I = 0; I < NumEvents; ++I)
    Labels.intern(std::string(1, char('a' + I)));
  std::vector<std::vector<Arc>> Arcs(1 + R() % MaxStates);
  unsigned TauShare = HasTau ? R() % 6 : 0;
  for (std::vector<Arc> &Own : Arcs)
    for (unsigned Count = R() % 8 ? 1 + R() % 3 : 0; Count > 0; --Count)
      Own.push_back(
          {R() % 8 < TauShare ? Tau : LabelId(FirstEvent + R() % NumEvents),
           StateId(R() % Arcs.size())});
  return fromArcs(Labels, Arcs);
}

Network naive::randomNetwork(Random &R, unsigned MaxParts, bool HidesSome) {
  constexpr unsigned NumEvents = 3;
  Network Net;
  for (unsigned Count = 1 + R() % MaxParts; Count > 0; --Count) {
    Automaton Plain = randomAutomaton(R, 4, NumEvents, R() % 2);
    std::vector<std::vector<Arc>> Arcs(Plain.numStates() + 1);
    for (StateId S = 0; S < Plain.numStates(); ++S) {
      Arcs[S] = Plain.arcs(S);
      if (R() % 2)
        Arcs[S].push_back({Tick, Plain.numStates()});
    }
    Net.Parts.push_back(
        {"p" + std::to_string(Count),
         std::make_shared<Automaton>(fromArcs(Plain.Labels, Arcs))});
  }
  size_t NumSyncs = 3 * Net.Parts.size();
  for (size_t I = 0; I < NumSyncs; ++I) {
    Network::Sync S{
        Net.Events.intern("e" + std::to_string(R() % (2 * NumSyncs))), {}};
    std::set<uint32_t> Parts;
    for (unsigned Count = 1 + R() % 2 + (R() % 8 == 0); Count > 0; --Count)
      Parts.insert(R() % Net.Parts.size());
    for (uint32_t Part : Parts)
      S.Parties.push_back({Part, LabelId(FirstEvent + R() % NumEvents)});
    Net.Syncs.push_back(S);
  }
  for (LabelId Event = 0; Event < Net.Events.size(); ++Event)
    Net.Hidden.push_back(HidesSome && Event >= FirstEvent && R() % 2);
  return Net;
}

RandomSystem::RandomSystem(Random &R) : NumComponents(2 + R() % 2) {
  Bodies.resize(NumComponents + 1 + R() % 2);
  for (Process &Body : Bodies) {
    Body.resize(1 + R() % 3);
    for (State &S : Body) {
      S = {{}, R() % 5 == 0, R() % 3 == 0};
      for (unsigned Count = 1 + R() % 3; Count > 0; --Count)
        S.Options.push_back({unsigned(R() % 9 / 4), unsigned(R() % 2),
                             unsigned(R() % Body.size())});
    }
  }
  for (unsigned Connector = NumComponents; Connector < Bodies.size();
       ++Connector)
    for (unsigned Role : {0, 1})
      Attachments.insert({unsigned(R() % NumComponents),
                          R() % 6 ? Role : 1 - Role, Connector, Role});
}

void RandomSystem::addForks(Random &R) {
  for (Process &Body : Bodies)
    for (State &S : Body)
      for (Option &O : S.Options)
        if (R() % 4 == 0)
          O.Branches = {{unsigned(R() % 3), unsigned(R() % 3)}};
}

void RandomSystem::mutate(Random &R) {
  Process &Body = Bodies[R() % Bodies.size()];
  State &S = Body[R() % Body.size()];
  Option &O = S.Options[R() % S.Options.size()];
  switch (R() % 7) {
  case 0:
    O.Event = 1 - O.Event;
    break;
  case 1:
    O.Target = (O.Target + 1) % Body.size();
    break;
  case 2:
    S.Options.push_back(
        {unsigned(R() % 3), unsigned(R() % 2), unsigned(R() % Body.size())});
    break;
  case 3:
    O = S.Options.back();
    S.Options.resize(std::max<size_t>(1, S.Options.size() - 1));
    break;
  case 4:
    S.IsInternal = !S.IsInternal;
    break;
  case 5:
    S.CanEnd = !S.CanEnd;
    break;
  default:
    Attachments.erase(std::next(Attachments.begin(), R() % Attachments.size()));
  }
}

std::string RandomSystem::text() const {
  auto Spell = [](unsigned Side, unsigned Event) {
    return (Side == 2 ? "" : fmt::format("S{}.", Side)) + "xy"[Event];
  };
  std::string Text = "Type Loud = _x -> Loud [] _y -> Loud [] TICK\n"
                     "Type Quiet = x -> Quiet [] y -> Quiet [] TICK\n";
  for (size_t I = 0; I < Bodies.size(); ++I) {
    bool IsComponent = I < NumComponents;
    Text += fmt::format(
        "{0} T{1}\n{2} S0 = Loud\n{2} S1 = Quiet\n{3} = Q0 where\n",
        IsComponent ? "Component" : "Connector", I,
        IsComponent ? "Port" : "Role", IsComponent ? "Computation" : "Glue");
    for (auto [Number, S] : llvm::enumerate(Bodies[I])) {
      Text += fmt::format("Q{} = {}", Number, S.CanEnd ? "TICK [] (" : "(");
      for (const Option &O : S.Options) {
        std::string Next = fmt::format("Q{}", O.Target);
        if (O.Branches)
          Next = fmt::format("(({} -> TICK ||| {} -> TICK) ; {})",
                             Spell((*O.Branches)[0], O.Event),
                             Spell((*O.Branches)[1], 1 - O.Event), Next);
        Text += fmt::format("{}{} -> {}",
                            &O == S.Options.data() ? ""
                            : S.IsInternal         ? " |~| "
                                                   : " [] ",
                            Spell(O.Side, O.Event), Next);
      }
      Text += ")\n";
    }
  }
  Text += "Instances\n";
  for (size_t I = 0; I < Bodies.size(); ++I)
    Text += fmt::format("n{0} : T{0}\n", I);
  Text += "Attachments\n";
  for (auto [Component, Port, Connector, Role] : Attachments)
    Text +=
        fmt::format("n{}.S{} as n{}.S{}\n", Component, Port, Connector, Role);
  return Text;
}

Automaton naive::product(const Network &Net, std::vector<uint32_t> *Syncs) {
  using Tuple = std::vector<StateId>;
  std::vector<Tuple> States(1);
  for (const Network::Part &P : Net.Parts)
    States[0].push_back(P.Table->Initial);
  std::map<Tuple, StateId> Numbers{{States[0], 0}};
  std::vector<std::vector<Arc>> Arcs;
  for (size_t I = 0; I < States.size(); ++I) {
    std::set<std::pair<Arc, uint32_t>> Own;
    auto Fire = [&](LabelId Label, ArrayRef<Network::Party> Parties,
                    uint32_t Sync) {
      std::vector<Tuple> Ways{States[I]};
      for (Network::Party P : Parties)
        for (const Tuple &Way : std::exchange(Ways, {}))
          for (const Arc &A : Net.Parts[P.Part].Table->arcs(Way[P.Part]))
            if (A.Label == P.Label)
              Ways.emplace_back(Way)[P.Part] = A.Target;
      for (Tuple &Way : Ways) {
        if (Label == Tick)
          Way.clear();
        if (Numbers.emplace(Way, States.size()).second)
          States.push_back(Way);
        Own.insert({{Label, Numbers[Way]}, Syncs ? Sync : 0});
      }
    };
    if (!States[I].empty()) {
      std::vector<Network::Party> Everyone;
      for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
        Fire(Tau, Network::Party{Part, Tau}, NoIndex);
        Everyone.push_back({Part, Tick});
      }
      Fire(Tick, Everyone, Net.Syncs.size());
      for (auto [Index, S] : llvm::enumerate(Net.Syncs))
        Fire(Net.visibleLabel(S), S.Parties, Index);
    }
    Arcs.emplace_back();
    for (auto [A, Sync] : Own) {
      Arcs.back().push_back(A);
      if (Syncs)
        Syncs->push_back(Sync);
    }
  }
  return fromArcs(Net.Events, Arcs);
}

StateSet naive::closure(const Automaton &A, StateSet States) {
  for (std::vector<StateId> Work(States.begin(), States.end());
       !Work.empty();) {
    StateId S = Work.back();
    Work.pop_back();
    for (const Arc &Next : A.arcs(S))
      if (Next.Label == Tau && States.insert(Next.Target).second)
        Work.push_back(Next.Target);
  }
  return States;
}

StateSet naive::after(const Automaton &A, const StateSet &States,
                      StringRef Event) {
  StateSet Next;
  for (StateId S : States)
    for (const Arc &Step : A.arcs(S))
      if (A.Labels[Step.Label] == Event)
        Next.insert(Step.Target);
  return closure(A, Next);
}

StateSet naive::after(const Automaton &A, const Trace &Events) {
  StateSet States = closure(A, {A.Initial});
  for (const std::string &Event : Events)
    States = after(A, States, Event);
  return States;
}

Observation naive::observe(const Automaton &A, const StateSet &States) {
  Observation Seen;
  std::set<std::set<std::string>> All;
  for (StateId S : States) {
    std::set<std::string> Offered;
    for (const Arc &Step : A.arcs(S))
      Offered.insert(A.Labels[Step.Label].str());
    if (Offered.erase("tau"))
      Seen.Diverges = Seen.Diverges || after(A, StateSet{S}, "tau").contains(S);
    else
      All.insert(Offered);
    Seen.Possible.merge(Offered);
  }
  for (const auto &Set : All)
    if (llvm::count_if(All, [&](const auto &Other) {
          return std::includes(Set.begin(), Set.end(), Other.begin(),
                               Other.end());
        }) == 1)
      Seen.Acceptances.insert(Set);
  return Seen;
}

/// Whether each state of \p A is related to each of \p B.
static std::vector<std::vector<bool>>
relate(const Automaton &A, const Automaton &B, naive::Relation Kind) {
  const Automaton *Sides[] = {&A, &B};
  std::vector<StateSet> Silent[2];
  for (int Side : {0, 1})
    for (StateId S = 0; S < Sides[Side]->numStates(); ++S)
      Silent[Side].push_back(Kind == naive::Relation::Strong
                                 ? StateSet{S}
                                 : closure(*Sides[Side], {S}));
  std::vector Related(A.numStates(), std::vector(B.numStates(), true));
  auto Answers = [&](int Side, StateId S, StateId T) {
    const Automaton &Own = *Sides[Side], &Other = *Sides[!Side];
    auto Holds = [&](StateId X, StateId Y) -> bool {
      return Side ? Related[Y][X] : Related[X][Y];
    };
    auto Spins = [&](int In, StateId X) {
      return llvm::any_of(Sides[In]->arcs(X), [&](Arc Step) {
        return Step.Label == Tau && Silent[In][Step.Target].contains(X);
      });
    };
    auto Somewhere = [&](auto Does) {
      return llvm::any_of(Silent[!Side][T],
                          [&](StateId U) { return Holds(S, U) && Does(U); });
    };
    if (Kind == naive::Relation::Divergent && Spins(Side, S) &&
        !Somewhere([&](StateId U) { return Spins(!Side, U); }))
      return false;
    return llvm::all_of(Own.arcs(S), [&](Arc Step) {
      if (Kind != naive::Relation::Strong && Step.Label == Tau &&
          Holds(Step.Target, T))
        return true;
      return Somewhere([&](StateId U) {
        return llvm::any_of(Other.arcs(U), [&](Arc Reply) {
          return Holds(Step.Target, Reply.Target) &&
                 Own.Labels[Step.Label] == Other.Labels[Reply.Label];
        });
      });
    });
  };
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (StateId S = 0; S < A.numStates(); ++S) {
      for (StateId T = 0; T < B.numStates(); ++T) {
        if (Related[S][T] && !(Answers(0, S, T) && Answers(1, T, S))) {
          Related[S][T] = false;
          Changed = true;
        }
      }
    }
  }
  return Related;
}

bool naive::areBisimilar(const Automaton &A, const Automaton &B,
                         Relation Kind) {
  return relate(A, B, Kind)[A.Initial][B.Initial];
}

size_t naive::countClasses(const Automaton &A, Relation Kind) {
  std::vector<std::vector<bool>> Related = relate(A, A, Kind);
  std::set<std::vector<bool>> Classes;
  llvm::BitVector Reached = findReachable(A.shape(), A.Initial);
  for (StateId S : Reached.set_bits())
    Classes.insert(Related[S]);
  return Classes.size();
}

static const Registry &builtins() {
  static const Registry Known = [] {
    Registry R;
    registerBuiltins(R);
    return R;
  }();
  return Known;
}

Compiler::Compiler(StringRef Text, StringRef BaselineText, StringRef Extension)
    : Manager(builtins(), S, Current) {
  const ReaderInfo *Reader = builtins().readerFor(Extension);
  const std::string Name = "test" + Extension.str();
  Reader->Read(S.Sources.add(Name, Text), Current, S);
  if (!BaselineText.empty()) {
    Reader->Read(S.Sources.add(Name, BaselineText), Baseline, S);
    Manager.Baseline = &Baseline;
  }
}
