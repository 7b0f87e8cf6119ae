#include "Pnml.h"

using namespace wright;
using namespace wright::pnml;

namespace {
class SubnetFinder {
public:
  SubnetFinder(const FileNet &Net, Diagnostics &Diags)
      : Net(Net), Diags(Diags), Places(Net.Places.size()),
        Transitions(Net.Transitions.size()) {}

  std::unique_ptr<BehaviorGraph> run() {
    if (!joinNodes() || !followTokens())
      return nullptr;
    addSubnets();
    for (uint32_t P = 0; P < Places.size(); ++P)
      if (Net.Details[P].IsConnecting && !addLink(P))
        return nullptr;
    for (auto [N, P, Details] : llvm::zip(Places, Net.Places, Net.Details))
      if (N.Owner == NoIndex && !Details.IsConnecting)
        Diags.warning(P.Where, "no token reaches '{}', so it is left out",
                      P.Name);
    for (auto [N, T] : llvm::zip(Transitions, Net.Transitions))
      if (N.Owner == NoIndex)
        Diags.warning(T.Where, "no token reaches '{}', so it is left out",
                      T.Name);
    return std::move(BG);
  }

private:
  struct Node {
    /// A transition's lists leave out connecting places.
    SmallVector<uint32_t, 2> In = {}, Out = {};
    /// Its subnet, and its number there.
    uint32_t Owner = NoIndex, Number = 0;
  };

  bool refuse(Loc Where, const std::string &Why) {
    Diags.error(Where, "'{}' is no Behavior Graph: {}", Net.name(), Why)
        .note({}, "'lts', 'check', 'atc' and 'conform' take any bounded net");
    return false;
  }

  bool joinNodes() {
    for (auto [I, T] : llvm::enumerate(Net.Transitions)) {
      for (const PetriNet::Effect &E : T.Effects) {
        if (!E.isPlain() || E.Takes > 1 || E.Gives > 1)
          return refuse(T.Where,
                        fmt::format("transition '{}' has {}", T.Name,
                                    E.Resets      ? "a reset arc"
                                    : E.isPlain() ? "an arc with a weight"
                                                  : "an inhibitor arc"));
        bool IsOwn = !Net.Details[E.Place].IsConnecting;
        if (E.Takes)
          Places[E.Place].Out.push_back(I);
        if (E.Gives)
          Places[E.Place].In.push_back(I);
        if (E.Takes && IsOwn)
          Transitions[I].In.push_back(E.Place);
        if (E.Gives && IsOwn)
          Transitions[I].Out.push_back(E.Place);
      }
      if (Transitions[I].In.empty() && !Transitions[I].Out.empty())
        return hasOne(I, 0, "input");
    }
    return true;
  }

  bool hasOne(uint32_t T, size_t Count, StringRef Side) {
    return Count == 1 ||
           refuse(Net.Transitions[T].Where,
                  fmt::format("transition '{}' has {} {} places, and not one",
                              Net.Transitions[T].Name, Count, Side));
  }

  bool followTokens() {
    for (auto [Start, Marked] : llvm::enumerate(Net.Places)) {
      if (Marked.Tokens == 0)
        continue;
      if (Marked.Tokens > 1 || Places[Start].Owner != NoIndex)
        return refuse(Marked.Where, "a subnet holds more than one token");
      Places[Start].Owner = Starts.size();
      for (std::vector<uint32_t> Work(1, Start); !Work.empty();) {
        uint32_t P = Work.back();
        Work.pop_back();
        for (uint32_t T : Places[P].Out) {
          Node &Via = Transitions[T];
          if (!hasOne(T, Via.Out.size(), "output") ||
              !hasOne(T, Via.In.size(), "input"))
            return false;
          Via.Owner = Starts.size();
          uint32_t Next = Via.Out.front();
          if (Places[Next].Owner == NoIndex)
            Work.push_back(Next);
          else if (Places[Next].Owner != Starts.size())
            return refuse(Net.Places[Next].Where,
                          "two tokens can reach this place");
          Places[Next].Owner = Starts.size();
        }
      }
      Starts.push_back(Start);
    }
    return !Starts.empty() || Places.empty() ||
           refuse(Net.loc(), "no place has a token to start with");
  }

  /// Without any final marking, a place with no way out is an end.
  bool isEnd(uint32_t P) const {
    if (Net.Details[P].IsOurs)
      return Places[P].Out.empty() && Net.Details[P].IsEnd;
    return HasEnds ? llvm::any_of(Net.Finals,
                                  [&](const auto &End) { return End[P]; })
                   : Places[P].Out.empty();
  }

  void addSubnets() {
    std::vector<Shape> Shapes(Starts.size());
    std::vector<std::string> Names;
    std::vector<unsigned> OnPage(Net.PageNames.size());
    for (uint32_t Start : Starts)
      ++OnPage[Net.Details[Start].Page];
    for (uint32_t Start : Starts) {
      uint32_t Page = Net.Details[Start].Page;
      Names.push_back(OnPage[Page] == 1 ? Net.PageNames[Page]
                                        : Net.Places[Start].Name);
    }
    auto ShortName = [&](StringRef Name, const Node &N) {
      Name.consume_front(Names[N.Owner] + ".");
      return Name.str();
    };
    auto AddPlace = [&](uint32_t P) {
      Node &N = Places[P];
      ChoiceKind Choice = Net.Details[P].Choice.value_or(
          N.Out.size() > 1 ? ChoiceKind::External : ChoiceKind::None);
      N.Number = Shapes[N.Owner]
                     .Places
                     .add({ShortName(Net.Places[P].Name, N), Choice,
                           N.Out.empty() && isEnd(P), Net.Places[P].Where})
                     .Index;
    };
    llvm::for_each(Starts, AddPlace);
    for (uint32_t P = 0; P < Places.size(); ++P)
      if (Places[P].Owner != NoIndex && P != Starts[Places[P].Owner])
        AddPlace(P);

    // A name that occurs again in its subnet gets a number.
    llvm::StringMap<std::pair<unsigned, unsigned>> Uses;
    auto UsesOf = [&](const Node &N, StringRef Name) -> auto & {
      return Uses[fmt::format("{} {}", N.Owner, Name)];
    };
    for (auto [N, T] : llvm::zip(Transitions, Net.Transitions))
      ++UsesOf(N, T.Name).first;
    for (auto [N, T, Given] :
         llvm::zip(Transitions, Net.Transitions, Net.Events)) {
      if (N.Owner == NoIndex)
        continue;
      std::string Name = ShortName(T.Name, N);
      std::string Event = Given.value_or(T.IsInvisible ? "" : Name);
      if (auto &[All, Seen] = UsesOf(N, T.Name); All > 1)
        Name += fmt::format("#{}", ++Seen);
      N.Number = Shapes[N.Owner]
                     .Transitions
                     .add({Name, Event, PlaceId(Places[N.In.front()].Number),
                           PlaceId(Places[N.Out.front()].Number), T.Where})
                     .Index;
    }
    // An end has no way out, so a final place that has one leads to an end.
    for (auto [P, N] : llvm::enumerate(Places)) {
      if (N.Owner == NoIndex || N.Out.empty() || !isEnd(P))
        continue;
      Shape &Own = Shapes[N.Owner];
      Place &Final = Own.Places[PlaceId(N.Number)];
      Final.Choice = ChoiceKind::External;
      std::string Name = Final.Name;
      Loc Where = Final.Where;
      PlaceId End =
          Own.Places.add({Name + ".end", ChoiceKind::None, true, Where});
      Own.Transitions.add(
          {Name + ".TICK", "TICK", PlaceId(N.Number), End, Where});
    }
    for (auto [Name, Own] : llvm::zip(Names, Shapes))
      BG->addSubnet(Name, std::make_shared<Shape>(std::move(Own)));
  }

  bool addLink(uint32_t P) {
    Link L{Net.Places[P].Name, {}, {}, Net.Places[P].Where};
    for (auto [Side, Ends] : {std::pair(&L.From, &Places[P].In),
                              std::pair(&L.To, &Places[P].Out)}) {
      Side->In = Id<Subnet>(Ends->empty() ? NoIndex
                                          : Transitions[Ends->front()].Owner);
      for (uint32_t T : *Ends) {
        Side->Transitions.emplace_back(Transitions[T].Number);
        if (Transitions[T].Owner != Side->In.Index)
          Side->In = {};
      }
    }
    if (!L.From.In || !L.To.In)
      return refuse(
          L.Where,
          fmt::format("connecting place '{}' must lead from one subnet to one",
                      L.Name));
    BG->Links.add(std::move(L));
    return true;
  }

  const FileNet &Net;
  Diagnostics &Diags;
  std::unique_ptr<BehaviorGraph> BG =
      std::make_unique<BehaviorGraph>(Net.name().str(), Net.loc());
  std::vector<Node> Places, Transitions;
  std::vector<uint32_t> Starts;
  bool HasEnds = llvm::any_of(Net.Finals, [](const PetriNet::Marking &End) {
    return llvm::any_of(End, [](uint32_t Count) { return Count; });
  });
};
} // namespace

std::unique_ptr<BehaviorGraph> pnml::findSubnets(const FileNet &Net,
                                                 Diagnostics &Diags) {
  return SubnetFinder(Net, Diags).run();
}
