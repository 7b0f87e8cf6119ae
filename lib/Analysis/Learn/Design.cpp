// No learned model may deadlock. So connections that close a circle of
// operations are left open, and handlers share a lane only while the lanes wait
// for each other in no circle.

#include "Design.h"

#include "wright/Support/Text.h"

#include <deque>
#include <set>

using namespace wright;
using namespace wright::spans;

namespace {
class Designer {
public:
  explicit Designer(const Executions &Seen) : Seen(Seen) {}

  Design run() {
    addHandlers();
    findTargets();
    chooseLanes();
    addOutlets();
    mineHandlers();
    return std::move(D);
  }

private:
  using Form = Executions::Form;
  using Activity = Executions::Activity;

  /// The handler that has an activity, unless the mapping ignores either.
  uint32_t ownerOf(const Activity &A) const {
    return A.IsIgnored ? NoIndex : HandlerOf[A.By];
  }

  void addHandlers() {
    // Two interfaces of a service may each have a method of one name.
    std::map<std::pair<uint32_t, uint32_t>, std::set<uint32_t>> Interfaces;
    for (const Executions::Operation &Op : Seen.Operations)
      if (Op.Interface)
        Interfaces[{Op.Service, Op.Name}].insert(Op.Interface);
    std::map<std::tuple<StringRef, std::string, bool>, std::vector<uint32_t>>
        Sorted;
    for (auto [I, Op] : llvm::enumerate(Seen.Operations)) {
      std::string Name = Seen.Words[Op.Name].str();
      if (Op.Interface && Interfaces[{Op.Service, Op.Name}].size() > 1)
        Name = fmt::format("{}_{}", Seen.Words[Op.Interface], Name);
      if (!Op.IsIgnored)
        Sorted[{Seen.Words[Op.Service], Name, Op.Consumes}].push_back(I);
    }
    HandlerOf.assign(Seen.Operations.size(), NoIndex);
    for (const auto &[Key, Operations] : Sorted) {
      const auto &[Service, Name, Consumes] = Key;
      if (D.Components.empty() || D.Components.back() != Service) {
        D.Components.push_back(Service.str());
        PortNames.emplace_back();
      }
      for (uint32_t Op : Operations)
        HandlerOf[Op] = D.Handlers.size();
      D.Handlers.push_back(
          {uint32_t(D.Components.size() - 1),
           PortNames.back().take(PortNames.back().isTaken(Name) ? Name + "_in"
                                                                : Name),
           Consumes});
    }
  }

  /// A message reaches all that got one of its name from that service. One that
  /// starts a trace of its own is known by its destination alone.
  void findTargets() {
    std::map<std::pair<uint32_t, uint32_t>, std::set<uint32_t>> Receivers;
    std::multimap<uint32_t, uint32_t> Listeners;
    for (auto [Op, Handler] : llvm::zip(Seen.Operations, HandlerOf))
      if (Op.Consumes && Op.IsDestination && Handler != NoIndex)
        Listeners.emplace(Op.Name, Handler);
    auto ReceiversOf = [&](const Activity &A) -> std::set<uint32_t> & {
      return Receivers[{Seen.Operations[A.By].Service, A.Name.Operation}];
    };
    for (const Activity &A : Seen.Activities) {
      if (A.Is != Form::Send)
        continue;
      for (uint32_t Op : A.Consumers)
        if (HandlerOf[Op] != NoIndex)
          ReceiversOf(A).insert(HandlerOf[Op]);
      for (auto [Name, Handler] :
           llvm::make_range(Listeners.equal_range(A.Name.Operation)))
        ReceiversOf(A).insert(Handler);
    }
    Reaches.resize(D.Handlers.size());
    for (const Activity &A : Seen.Activities) {
      std::vector<uint32_t> &Own = TargetsOf.emplace_back();
      if (ownerOf(A) == NoIndex)
        continue;
      if (A.Is == Form::Send)
        llvm::append_range(Own, ReceiversOf(A));
      else if (A.Callee != NoIndex)
        Own.push_back(HandlerOf[A.Callee]);
      Reaches[ownerOf(A)].insert(Own.begin(), Own.end());
    }
  }

  /// Depth first, from the handlers that requests enter by. Each gets its lane
  /// once all that it calls have theirs.
  void chooseLanes() {
    std::vector<std::pair<int, uint32_t>> Starts;
    for (uint32_t H = 0; H < D.Handlers.size(); ++H)
      Starts.emplace_back(0, H);
    for (const Executions::Execution &E : Seen.All)
      if (E.IsRoot && HandlerOf[E.Operation] != NoIndex)
        Starts[HandlerOf[E.Operation]].first = -1;
    for (const std::set<uint32_t> &Targets : Reaches)
      for (uint32_t Target : Targets)
        Starts[Target].first |= 1;
    llvm::sort(Starts);

    enum State : uint8_t { New, Open, Done };
    std::vector<State> States(D.Handlers.size(), New);
    std::vector<std::pair<uint32_t, std::set<uint32_t>::iterator>> Stack;
    LanesOf.resize(D.Components.size());
    auto Enter = [&](uint32_t H) {
      if (States[H] == New) {
        States[H] = Open;
        Stack.emplace_back(H, Reaches[H].begin());
      }
    };
    for (auto [Rank, Start] : Starts) {
      for (Enter(Start); !Stack.empty();) {
        auto &[H, Next] = Stack.back();
        if (Next == Reaches[H].end()) {
          States[H] = Done;
          joinLane(H);
          Stack.pop_back();
        } else if (States[*Next] == Open) {
          Next = Reaches[H].erase(Next);
        } else {
          Enter(*Next++);
        }
      }
    }
  }

  void joinLane(uint32_t H) {
    std::set<uint32_t> Direct;
    for (uint32_t Target : Reaches[H])
      Direct.insert(D.Handlers[Target].Lane);
    std::set<uint32_t> Awaited = Direct;
    std::vector<uint32_t> &Own = LanesOf[D.Handlers[H].Component];
    for (std::vector<uint32_t> Work(Direct.begin(), Direct.end());
         !Own.empty() && !Work.empty();) {
      uint32_t Lane = Work.back();
      Work.pop_back();
      for (uint32_t Next : WaitsFor[Lane])
        if (Awaited.insert(Next).second)
          Work.push_back(Next);
    }
    auto Free = llvm::find_if(
        Own, [&](uint32_t Lane) { return !Awaited.contains(Lane); });
    if (Free == Own.end()) {
      Free = Own.insert(Free, WaitsFor.size());
      WaitsFor.emplace_back();
    }
    D.Handlers[H].Lane = *Free;
    WaitsFor[*Free].merge(Direct);
  }

  void addOutlets() {
    // A component, a form and a name; the callee, the lane, and whom it
    // reaches.
    using Key = std::tuple<uint32_t, Form, StringRef, uint32_t, uint32_t,
                           std::vector<uint32_t>>;
    std::map<Key, std::vector<uint32_t>> Sorted;
    OutletOf.assign(Seen.Activities.size(), Shapes::Skip);
    for (auto [I, A] : llvm::enumerate(Seen.Activities)) {
      uint32_t H = ownerOf(A);
      if (H == NoIndex)
        continue;
      if (A.Is == Form::Call && A.Callee == NoIndex) {
        OutletOf[I] = Shapes::Gap;
        continue;
      }
      std::vector<uint32_t> Connected;
      llvm::copy_if(TargetsOf[I], std::back_inserter(Connected),
                    [&](uint32_t T) { return Reaches[H].contains(T); });
      uint32_t Callee = A.Is == Form::Call ? TargetsOf[I].front() : NoIndex;
      Sorted[{D.Handlers[H].Component, A.Is,
              Callee == NoIndex ? Seen.Words[A.Name.Operation]
                                : D.Handlers[Callee].Port,
              Callee, A.Is == Form::Step ? 0 : D.Handlers[H].Lane, Connected}]
          .push_back(I);
    }
    std::map<std::pair<uint32_t, StringRef>, unsigned> Wanted;
    for (const auto &[Key, Activities] : Sorted)
      Wanted[{std::get<0>(Key), std::get<2>(Key)}] +=
          std::get<1>(Key) == Form::Call;
    for (const auto &[Key, Activities] : Sorted) {
      const auto &[Component, Is, Name, Callee, Lane, Connected] = Key;
      Design::Outlet Out{Component, Is, Name.str(), Connected};
      std::ranges::set_difference(TargetsOf[Activities.front()], Connected,
                                  std::back_inserter(Out.Circling));
      bool IsTaken = PortNames[Component].isTaken(Name);
      // `conform` knows a call that is not connected by its port's name.
      if (Is == Form::Call && (IsTaken || Connected.empty() ||
                               Wanted[{Component, Name}] > 1 || isVerb(Name)))
        Out.Name = fmt::format(
            "{}_{}", D.Components[D.Handlers[Callee].Component], Name);
      else if (Is == Form::Send && IsTaken)
        Out.Name += "_out";
      if (Is != Form::Step)
        Out.Name = PortNames[Component].take(Out.Name);
      for (uint32_t Target : Connected)
        D.Handlers[Target].IsConnected = true;
      for (uint32_t A : Activities)
        OutletOf[A] = D.Outlets.size();
      D.Outlets.push_back(std::move(Out));
    }
  }

  /// A name such as "GET" or "commit" says too little without its service.
  static bool isVerb(StringRef Name) {
    return !Name.contains('_') &&
           (Name == Name.upper() || Name == Name.lower());
  }

  void mineHandlers() {
    Shapes Distinct(Seen, OutletOf);
    std::vector<uint64_t> Counts;
    for (const Executions::Execution &E : Seen.All) {
      if (E.Operation == NoIndex || HandlerOf[E.Operation] == NoIndex)
        continue;
      Design::Handler &H = D.Handlers[HandlerOf[E.Operation]];
      ++H.Runs;
      H.Failures += E.Failed && !H.Consumes;
      H.Roots += E.IsRoot;
      for (const Executions::Action &A : Seen.actionsOf(E)) {
        if (OutletOf[A.Activity] >= Shapes::Gap)
          continue;
        ++D.Outlets[OutletOf[A.Activity]].Uses;
        if (Seen.Activities[A.Activity].Is == Form::Call) {
          Design::Handler &Callee = D.Handlers[TargetsOf[A.Activity].front()];
          ++Callee.Calls;
          Callee.FailedCalls += A.Failed;
        }
      }
      uint32_t Number =
          Distinct.numberOf(E, HandlerOf[E.Operation] * 2 + E.IsInIncomplete);
      Counts.resize(Distinct.size());
      ++Counts[Number];
    }
    // For each handler, those of the complete traces and those of the others.
    std::vector<std::vector<Observation>> Logs(D.Handlers.size() * 2);
    for (auto [Number, Count] : llvm::enumerate(Counts)) {
      const RunShape &S = Distinct[Number];
      const Design::Handler &H = D.Handlers[S.Handler / 2];
      // A handler that always fails does so at its end.
      Logs[S.Handler].push_back({S.Bursts, Count, S.Reply,
                                 S.Failed && H.Failures && H.Failures < H.Runs,
                                 S.HasGaps});
    }
    for (auto [I, H] : llvm::enumerate(D.Handlers))
      mineHandler(H, std::move(Logs[I * 2]), Logs[I * 2 + 1]);
  }

  /// A trace that has lost one span may have lost others without a sign. What
  /// only such traces lack is no option, if enough complete ones have it.
  static void mineHandler(Design::Handler &H, std::vector<Observation> Log,
                          ArrayRef<Observation> Doubtful) {
    constexpr uint64_t FewestWitnesses = 10;
    uint64_t Witnesses = 0;
    for (const Observation &O : Log)
      Witnesses += O.HasGaps ? 0 : O.Count;
    llvm::append_range(Log, Doubtful);
    H.Body = mine(Log);
    if (Doubtful.empty() || Witnesses < FewestWitnesses)
      return;
    for (Observation &O : MutableArrayRef(Log).take_back(Doubtful.size()))
      O.HasGaps = true;
    ProcessTree Wary = mine(std::move(Log));
    H.IsPatchy = !Wary.isLike(H.Body);
    if (H.IsPatchy)
      H.Body = std::move(Wary);
  }

  const Executions &Seen;
  Design D;
  /// By operation, and by activity.
  std::vector<uint32_t> HandlerOf, OutletOf;
  std::vector<std::vector<uint32_t>> TargetsOf;
  /// By handler: those that it is connected to.
  std::vector<std::set<uint32_t>> Reaches;
  /// By component.
  std::deque<Namer> PortNames;
  std::vector<std::vector<uint32_t>> LanesOf;
  /// By lane.
  std::vector<std::set<uint32_t>> WaitsFor;
};
} // namespace

Design spans::design(const Executions &Seen) { return Designer(Seen).run(); }
