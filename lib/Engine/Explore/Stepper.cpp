// Fires synchronisations: one party leads, and the others are looked up.

#include "Stepper.h"

using namespace wright;

void StepBuffer::grow(size_t Needed, size_t Width) {
  Headers.resize(Needed + Needed / 4 + 16);
  Words.resize(Headers.size() * Width);
}

ArrayRef<Arc> Stepper::Table::arcs(StateId S, LabelId Label) const {
  auto [Begin, End] = std::equal_range(
      Arcs.data() + First[S], Arcs.data() + First[S + 1], Arc{Label, 0},
      [](Arc A, Arc B) { return A.Label < B.Label; });
  return {Begin, End};
}

/// Null if some state has two arcs with \p Label, or columns would take too
/// much.
const StateId *Stepper::Table::column(LabelId Label) {
  size_t NumStates = First.size() - 1;
  if (NumStates * NumLabels > 16 * Arcs.size() + 4096)
    return nullptr;
  auto [Entry, IsNew] = Columns.try_emplace(Label);
  std::vector<StateId> &Targets = Entry->second;
  for (StateId S = 0; IsNew && S < NumStates; ++S) {
    ArrayRef<Arc> Found = arcs(S, Label);
    if (Found.size() > 1) {
      Targets.clear();
      break;
    }
    Targets.push_back(Found.empty() ? NoIndex : Found.front().Target);
  }
  return Targets.empty() ? nullptr : Targets.data();
}

Stepper::Table &Stepper::prepare(const Automaton &Source) {
  std::unique_ptr<Table> &T = Prepared[&Source];
  if (T)
    return *T;
  T = std::make_unique<Table>();
  T->NumLabels = Source.Labels.size();
  T->First.push_back(0);
  StateId Highest = Source.Initial;
  for (StateId S = 0; S < Source.numStates(); ++S) {
    for (Arc A : Source.arcs(S)) {
      // No part needs a number for having succeeded.
      T->Arcs.push_back({A.Label, A.Label == Tick ? 0 : A.Target});
      Highest = std::max(Highest, T->Arcs.back().Target);
    }
    auto Own = T->Arcs.begin() + T->First.back();
    std::sort(Own, T->Arcs.end());
    T->Arcs.erase(std::unique(Own, T->Arcs.end()), T->Arcs.end());
    T->First.push_back(T->Arcs.size());
  }
  T->Bits = llvm::bit_width(Highest);
  return *T;
}

/// Gives each part a field, none of which spans two words.
void Stepper::layOut(const Network &Net) {
  Initial = {1};
  uint32_t Used = 1;
  for (const Network::Part &P : Net.Parts) {
    Table &T = prepare(*P.Table);
    if (Used + T.Bits > 64) {
      Initial.push_back(0);
      Used = 0;
    }
    Tables.push_back(&T);
    Fields.push_back({uint32_t(Initial.size() - 1), T.Bits ? Used : 0,
                      (uint64_t(1) << T.Bits) - 1});
    Fields.back().set(Initial.data(), P.Table->Initial);
    Used += T.Bits;
  }
}

void Stepper::addRules(const Network &Net) {
  // The party with the fewest arcs in a state leads, and the others are asked.
  auto FanOut = [&](Network::Party P) {
    return double(Tables[P.Part]->Arcs.size()) /
           double(Tables[P.Part]->First.size());
  };
  std::vector<uint32_t> FirstLabel{0};
  for (const Table *T : Tables)
    FirstLabel.push_back(FirstLabel.back() + T->NumLabels);
  std::vector<Digraph::Edge> Led;
  Followers.resize(Net.Syncs.size());
  for (auto [I, S] : llvm::enumerate(Net.Syncs)) {
    if (S.Parties.empty()) // As in a network that was cut down to some parts.
      continue;
    const Network::Party *Lead = llvm::min_element(
        S.Parties, [&](auto A, auto B) { return FanOut(A) < FanOut(B); });
    Led.emplace_back(FirstLabel[Lead->Part] + Lead->Label, I);
    for (const Network::Party &P : S.Parties)
      if (&P != Lead)
        Followers[I].push_back(P);
  }
  Digraph SyncsOf(FirstLabel.back(), Led);

  std::vector<uint32_t> Uses(Net.Events.size());
  for (uint32_t Part = 0; Part < Tables.size(); ++Part) {
    for (LabelId Label = 0; Label < Tables[Part]->NumLabels; ++Label) {
      RuleStarts.push_back(Rules.size());
      if (Label == Tau && llvm::any_of(Tables[Part]->Arcs,
                                       [](Arc A) { return A.Label == Tau; }))
        Rules.push_back(
            {{Tau, uint32_t(Net.Syncs.size() + Part)}, nullptr, {}, {}});
      for (uint32_t I : SyncsOf[FirstLabel[Part] + Label]) {
        Rule R{{Net.visibleLabel(Net.Syncs[I]), I}, nullptr, {}, Followers[I]};
        if (R.Others.size() == 1)
          R.Column = Tables[R.Others[0].Part]->column(R.Others[0].Label);
        if (R.Column)
          R.Partner = Fields[std::exchange(R.Others, {})[0].Part];
        Rules.push_back(R);
      }
    }
  }
  RuleStarts.push_back(Rules.size());
  for (const Rule &R : Rules)
    ++Uses[R.Step.Label];
  for (uint32_t Count : Uses)
    IsShared.push_back(Count > 1);
  CanRepeat = llvm::is_contained(IsShared, 1);

  for (uint32_t Part = 0; Part < Tables.size(); ++Part)
    if (RuleStarts[FirstLabel[Part]] != RuleStarts[FirstLabel[Part + 1]])
      Leaders.push_back({Fields[Part], Tables[Part]->First.data(),
                         Tables[Part]->Arcs.data(),
                         &RuleStarts[FirstLabel[Part]]});
}

Stepper::Stepper(const Network &Net) {
  layOut(Net);
  addRules(Net);
  for (const auto &Entry : Prepared)
    CanTick &=
        llvm::any_of(Entry.second->Arcs, [](Arc A) { return A.Label == Tick; });
}

void Stepper::tabulate() {
  constexpr size_t MaxFirings = 1024;
  if (width() > 2 || Rules.size() > 2 * MaxFirings)
    return;
  struct Pattern {
    Firing Effect;
    uint64_t Mask[2], Value[2];
  };
  auto With = [](Pattern P, Field Own, StateId From, StateId To) {
    P.Mask[Own.Word] |= Own.Mask << Own.Shift;
    P.Value[Own.Word] |= uint64_t(From) << Own.Shift;
    P.Effect.Flip[Own.Word] |= uint64_t(From ^ To) << Own.Shift;
    return P;
  };
  // A state that does not fit its field is never reached.
  auto CountStates = [&](uint32_t Part) {
    return std::min<size_t>(Tables[Part]->First.size() - 1,
                            Fields[Part].Mask + 1);
  };
  std::vector<Pattern> All;
  auto Add = [&](const Pattern &Led, ArrayRef<Network::Party> Others) {
    std::vector<Pattern> Ways{Led};
    for (auto [Part, Label] : Others) {
      std::vector<Pattern> SoFar = std::exchange(Ways, {});
      for (StateId S = 0; S < CountStates(Part); ++S)
        for (Arc A : Tables[Part]->arcs(S, Label))
          for (size_t I = 0; I < SoFar.size() && Ways.size() <= MaxFirings; ++I)
            Ways.push_back(With(SoFar[I], Fields[Part], S, A.Target));
    }
    llvm::append_range(All, Ways);
    return All.size() <= MaxFirings;
  };
  const uint32_t *RulesOf = RuleStarts.data();
  for (uint32_t Part = 0; Part < Tables.size();
       RulesOf += Tables[Part++]->NumLabels) {
    const Table &T = *Tables[Part];
    for (StateId S = 0; S < CountStates(Part); ++S) {
      for (Arc A :
           ArrayRef(T.Arcs).slice(T.First[S], T.First[S + 1] - T.First[S])) {
        for (uint32_t I = RulesOf[A.Label]; I < RulesOf[A.Label + 1]; ++I) {
          StepBuffer::Header Step = Rules[I].Step;
          if (!Add(With({{{}, Step}, {}, {}}, Fields[Part], S, A.Target),
                   A.Label == Tau ? ArrayRef<Network::Party>()
                                  : ArrayRef(Followers[Step.Cause])))
            return;
        }
      }
    }
  }

  BytesOfWord[0] = 1;
  for (const Field &Own : Fields)
    BytesOfWord[Own.Word] =
        std::max<uint32_t>(BytesOfWord[Own.Word],
                           (llvm::bit_width(Own.Mask << Own.Shift) + 7) / 8);
  const size_t NumBytes = BytesOfWord[0] + BytesOfWord[1];
  Allowed.resize((All.size() + 63) / 64 * NumBytes * 256);
  for (auto [I, P] : llvm::enumerate(All)) {
    Firings.push_back(P.Effect);
    uint64_t *Entry = &Allowed[I / 64 * NumBytes * 256];
    for (size_t W = 0; W < 2; ++W)
      for (size_t Shift = 0; Shift < size_t(8) * BytesOfWord[W]; Shift += 8)
        for (uint64_t Byte = 0; Byte < 256; ++Byte)
          *Entry++ |= uint64_t((Byte & P.Mask[W] >> Shift) ==
                               (P.Value[W] >> Shift & 255))
                      << I % 64;
  }
}

/// Replaces the step at \p First, the last, by each way for the others to join
/// it.
void Stepper::join(size_t First, ArrayRef<Network::Party> Others,
                   StepBuffer &Out) const {
  const size_t Width = width();
  for (auto [Part, Label] : Others) {
    const Field &Theirs = Fields[Part];
    ArrayRef<Arc> Ways =
        Tables[Part]->arcs(Theirs.get(&Out.Words[First * Width]), Label);
    if (Ways.empty()) {
      Out.Size = First;
      return;
    }
    size_t Count = Out.Size - First;
    Out.reserve(Count * (Ways.size() - 1), Width);
    for (size_t I = Count * Ways.size(); I-- > 0;) {
      uint64_t *Target = &Out.Words[(First + I) * Width];
      if (I >= Count) {
        copyState<0>(&Out.Words[(First + I % Count) * Width], Target, Width);
        Out.Headers[First + I] = Out.Headers[First];
      }
      Theirs.set(Target, Ways[I / Count].Target);
    }
    Out.Size = First + Count * Ways.size();
  }
}

void Stepper::addSteps(const uint64_t *State, StepBuffer::Header Step,
                       ArrayRef<Network::Party> Parties,
                       StepBuffer &Out) const {
  Out.reserve(1, width());
  copyState<0>(State, &Out.Words[Out.Size * width()], width());
  Out.Headers[Out.Size] = Step;
  join(Out.Size++, Parties, Out);
}

void Stepper::addTick(const uint64_t *State, StepBuffer &Out) const {
  for (auto [T, Own] : llvm::zip(Tables, Fields))
    if (T->arcs(Own.get(State), Tick).empty())
      return;
  Out.reserve(1, width());
  uint64_t *Target = &Out.Words[Out.Size * width()];
  std::fill_n(Target, width(), 0);
  Target[0] = Succeeded;
  Out.Headers[Out.Size++] = {Tick, NoIndex};
}
