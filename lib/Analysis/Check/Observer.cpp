#include "Observer.h"

#include "Chart/Names.h"
#include "Engine/Subsets.h"
#include "wright/IR/Alphabet.h"
#include "wright/IR/Architecture.h"

using namespace wright;

/// Replaces each index with `*`, as in "rm[*].T.no".
static std::string withAnyIndex(StringRef Event) {
  std::string Text;
  for (; Event.contains('['); Event = Event.split(']').second)
    Text += Event.split('[').first.str() + "[*]";
  return Text + Event.str();
}

static void reportNoEvent(const Claim::Text &Glob, const Lts &Model,
                          Diagnostics &Diags) {
  // A slip in a glob is nearest to a name with the same wildcards.
  StringRef Text = Glob.Spelling;
  size_t Dots = Text.count('.');
  std::vector<std::string> Shapes;
  std::optional<StringRef> Longer;
  for (StringRef Event : Model.labels().strings().drop_front(FirstEvent)) {
    Shapes.push_back(Text.contains("[*]") || !Text.contains('[')
                         ? withAnyIndex(Event)
                         : Event.str());
    if (!Longer && matchesGlob("*." + Glob.Spelling, Event))
      Longer = Event;
    StringRef Head = Event;
    for (size_t I = 0; I < Dots; ++I)
      Head = Head.rsplit('.').first;
    if (Text.starts_with("*."))
      Shapes.push_back("*" + Event.drop_front(Head.size()).str());
  }
  Diagnostic &D = Diags.error(Glob.Where, "'{}' matches no event of '{}'", Text,
                              Model.name());
  if (Longer)
    D.Message += fmt::format("; did you mean '{}'?", *Longer);
  else
    D.suggest(Text, std::vector<StringRef>(Shapes.begin(), Shapes.end()));
  if (Model.Machine)
    D.note({}, "a machine's events are its triggers, and not its actions");
}

/// A name also stands for the event with any values, and TICK only for itself.
static std::vector<LabelId> findEvents(const Claim::Text &Glob,
                                       const Lts &Model, Diagnostics &Diags) {
  if (Glob.Spelling == "TICK")
    return {Tick};
  const LabelTable &Labels = Model.labels();
  std::vector<LabelId> Found;
  for (LabelId L = FirstEvent; L < Labels.size(); ++L)
    if (matchesGlob(Glob.Spelling, Labels[L]) ||
        (Labels[L].ends_with("]") &&
         matchesGlob(Glob.Spelling, Labels[L].rsplit('[').first)))
      Found.push_back(L);
  if (Found.empty() && Model.Machine) {
    Alphabet Names(Model);
    if (LabelId L = Names.resolve(Glob.Spelling);
        L != Alphabet::Unknown && L != Alphabet::Skipped)
      llvm::append_range(Found, Names.membersOf(L));
  }
  if (Found.empty()) {
    reportNoEvent(Glob, Model, Diags);
    return Found;
  }
  llvm::BitVector Hidden = Model.hidden();
  if (std::erase_if(Found,
                    [&](LabelId L) { return L < Hidden.size() && Hidden[L]; }))
    Diags.error(Glob.Where, "'{}' matches an event that an earlier pass hid",
                Glob.Spelling);
  return Found;
}

/// An event in several lists is neither before nor after itself.
static StateId stepOf(Claim::Form Kind, StateId From, uint32_t Class) {
  constexpr StateId Start = Observer::Start, Matched = Observer::Matched,
                    Armed = Observer::Pending, SawB = 3;
  bool A = Class & Observer::InA, B = Class & Observer::InB,
       C = Class & Observer::InC;
  switch (Kind) {
  case Claim::NeverAfter:
    if (From == Armed && A && !C)
      return Matched;
    return B ? Armed : C ? Start : From;
  case Claim::NeverWith:
    A |= From == Armed;
    B |= From == SawB;
    return A && B ? Matched : A ? Armed : B ? SawB : From;
  case Claim::Precedes:
    return A ? NoIndex : Matched;
  case Claim::PrecedesEach:
    return !B ? Armed : From == Armed ? Start : Matched;
  case Claim::LeadsTo:
    // The end has class C, unless it is named.
    if (C)
      return A || (From == Armed && !B) ? Matched : NoIndex;
    return A ? Armed : Start;
  default:
    return A ? Matched : NoIndex;
  }
}

/// Its states are Matched, and one more than each node of the subsets but 0.
static void follow(Observer &O, const Claim &C, const Lts &Model,
                   Diagnostics &Diags) {
  llvm::BitVector Seen(C.Process->Labels.size());
  for (auto [A, Info] : llvm::zip(C.Process->Arcs, C.Process->ArcInfos)) {
    if (A.Label < FirstEvent || Seen[A.Label])
      continue;
    Seen.set(A.Label);
    StringRef Name = C.Process->Labels[A.Label];
    for (LabelId L : findEvents({Name.str(), Info.Where}, Model, Diags))
      if (LabelId Other = std::exchange(O.Classes[L], A.Label))
        Diags.error(Info.Where, "'{}' and '{}' both stand for '{}'", Name,
                    C.Process->Labels[Other], Model.labels()[L]);
  }
  O.Next = [Table = C.Process, Normal = std::make_shared<Subsets>(*C.Process)](
               StateId From, uint32_t Class) -> StateId {
    uint32_t Node = Normal->after(From ? From - 1 : 0, Class);
    return Node == NoIndex ? Observer::Matched : Node ? Node + 1 : 0;
  };
}

std::optional<Observer> Observer::of(const Claim &C, const Lts &Model,
                                     Diagnostics &Diags) {
  size_t ErrorsBefore = Diags.numErrors();
  Observer O{std::vector<uint32_t>(Model.labels().size()),
             [Kind = C.Kind](StateId From, uint32_t Class) {
               return stepOf(Kind, From, Class);
             },
             C.Kind == Claim::LeadsTo};
  for (auto [List, Bit] : {std::pair{&C.A, InA}, {&C.B, InB}, {&C.C, InC}})
    for (const Claim::Text &Glob : *List)
      for (LabelId L : findEvents(Glob, Model, Diags))
        O.Classes[L] |= Bit;
  if (O.NeedsAnswer)
    O.Classes[Tick] |= InC;
  if (C.Process)
    follow(O, C, Model, Diags);
  return Diags.numErrors() == ErrorsBefore ? std::optional(std::move(O))
                                           : std::nullopt;
}

/// Returns false after reporting why \p P, an `always`, is not about \p Model.
static bool fitsInvariant(const Property &P, const Claim::Text &Written,
                          const Lts &Model, Diagnostics &Diags) {
  if (!Model.Machine) {
    Diags.error(Written.Where,
                "'always' is about the variables of a state machine, and "
                "'{}' is none",
                Model.name());
    return false;
  }
  if (!Model.Machine->Chart)
    return true;
  Statechart Bare = *Model.Machine->Chart;
  data::ExprRef Test;
  for (const auto &[Own, Where] : std::exchange(Bare.Invariants, {}))
    Test = Where == P.Where ? Own : Test;
  const chart::Names Known(Bare, nullptr), All(*Model.Machine->Chart, nullptr);
  return !data::contains(Test, [&](const data::Expression &E) {
    if (!All.is(chart::Name::Input, E) || Known.find(E))
      return false;
    StringRef Name = E.Value.text();
    Diagnostic &D = Diags.error(Written.Where, "'{}' has no variable '{}'",
                                Model.name(), Name);
    if (llvm::is_contained(Bare.uniqueNames(), Name))
      D.note({}, "write In('{}') for a state", Name);
    else
      D.suggest(Name, llvm::map_to_vector(
                          Known.all(), [](auto &N) { return N.Key.text(); }));
    return true;
  });
}

void wright::keepThoseAbout(std::vector<const Property *> &All,
                            const Lts &Model, const Unit &U, PassContext &Ctx) {
  auto Fits = [](const Property &P, const Lts &L, Diagnostics &Diags) {
    return llvm::all_of(P.Claims, [&](const Claim &C) {
      return (C.Kind != Claim::Always ||
              fitsInvariant(P, C.Expression, L, Diags)) &&
             Observer::of(C, L, Diags);
    });
  };
  const auto *Owner = U.root().as<Architecture>();
  std::erase_if(All, [&](const Property *P) {
    Diagnostics Unheard(Ctx.session().Sources);
    if (Fits(*P, Model, Unheard))
      return false;
    if (!Owner || llvm::none_of(Owner->Properties,
                                [&](const Property &Own) { return &Own == P; }))
      for (const Unit *Other : Ctx.candidates({Lts::Kind}))
        if (const Lts *L =
                &Other->root() == &U.root() ? nullptr : Ctx.lower<Lts>(*Other);
            L && Fits(*P, *L, Unheard))
          return true;
    return !Fits(*P, Model, Ctx.diags());
  });
}

Monitor Observer::monitor(const Network &Net) const {
  Monitor M;
  std::vector<StateId> Work{Start};
  llvm::DenseSet<StateId> Seen{Start, Matched};
  for (size_t I = 0; I < Work.size(); ++I) {
    for (uint32_t Sync = 0; Sync <= Net.Syncs.size(); ++Sync) {
      StateId To = after(Work[I], Net.eventOf(Sync));
      if (To != NoIndex && Seen.insert(To).second) {
        M.States.resize(std::max<size_t>(M.States.size(), To + 1));
        Work.push_back(To);
      }
      if (To != Work[I])
        M.add(Work[I], Sync, To);
    }
  }
  M.finish();
  return M;
}
