// A hidden choice, such as which worker gets a job, may show only many events
// later. When a guess turns out wrong, the last events are planned again. First
// each is sought by itself, with the events that need no earlier one coming
// just in time; that tells which hidden steps the trace calls for. Then the
// events are followed in their real order, and each such step is taken as soon
// as it can be. What is found is a run; what is not found proves nothing.

#include "HiddenSearch.h"

using namespace wright;

static constexpr size_t MostRevised = 512;

void HiddenSearch::remember(Past &Recent, ArrayRef<uint64_t> From,
                            LabelId Event) const {
  const size_t Width = Space.pack(Space.initial()).size();
  if (Recent.Events.size() == 2 * MostRevised) {
    Recent.Events.erase(Recent.Events.begin(),
                        Recent.Events.begin() + MostRevised);
    Recent.States.erase(Recent.States.begin(),
                        Recent.States.begin() + MostRevised * Width);
  }
  Recent.Events.push_back(Event);
  llvm::append_range(Recent.States, From.take_front(Width));
}

std::optional<std::vector<uint32_t>>
HiddenSearch::findDemands(ArrayRef<uint64_t> From, ArrayRef<LabelId> Events,
                          Budget &Work) {
  std::vector<uint32_t> Demands;
  std::vector<uint64_t> At = From;
  for (LabelId Event : Events) {
    if (Sources[Event])
      continue;
    // What is under way already comes before anything new.
    Result Next = run(At, Event, ShortestWays, Work);
    if (Next.States.empty()) {
      TakesSources = true;
      Next = run(At, Event, ShortestWays, Work);
      TakesSources = false;
    }
    if (Next.States.empty())
      return std::nullopt;
    const size_t Known = Demands.size();
    for (uint32_t I = Reached; Trail[I].first != NoIndex; I = Trail[I].first)
      if (!Sources[Net.eventOf(Trail[I].second)])
        Demands.push_back(Trail[I].second);
    std::reverse(Demands.begin() + Known, Demands.end());
    At = ArrayRef(Next.States).take_front(From.size());
  }
  return Demands;
}

std::vector<uint64_t> HiddenSearch::serve(ArrayRef<uint64_t> From,
                                          std::vector<uint32_t> &Demands,
                                          Budget &Work) {
  constexpr size_t Horizon = 256;
  StateId At = Space.unpack(From);
  for (size_t I = 0; I < std::min(Demands.size(), Horizon);) {
    Steps.clear();
    Space.appendSteps(At, Demands[I++], Steps);
    if (Steps.empty())
      continue;
    At = Steps.front().Target;
    Demands.erase(Demands.begin() + (std::exchange(I, 0) - 1));
    Work.spend();
  }
  return Space.pack(At);
}

std::vector<uint64_t> HiddenSearch::revise(Past &Recent, LabelId Event,
                                           Budget &Work) {
  const std::vector<uint64_t> Start = initial();
  const size_t Width = Start.size(), Known = Recent.Events.size();
  if (Sources.empty()) {
    Sources.resize(Net.Events.size());
    for (LabelId Own = FirstEvent; Own < Net.Events.size(); ++Own) {
      Budget Share = Work.share(Work.limit() / Net.Events.size());
      Sources[Own] = !Net.Hidden[Own] && Own != Ending.Rest &&
                     !run(Start, Own, AnyWay, Share).States.empty();
    }
  }
  for (size_t Back = 0; Back < Known && !Work.exhausted();) {
    Back = std::min(Known, 2 * Back + 2);
    std::vector<LabelId> Events = ArrayRef(Recent.Events).take_back(Back);
    Events.push_back(Event);
    std::vector<uint64_t>
        At = ArrayRef(Recent.States).take_back(Back * Width).take_front(Width),
        Way;
    std::optional<std::vector<uint32_t>> Demands =
        findDemands(At, Events, Work);
    for (size_t I = 0; Demands && I <= Back; ++I) {
      std::vector<uint64_t> Served = serve(At, *Demands, Work);
      Result Next = run(Served, Events[I], ShortestWays, Work);
      if (Next.States.empty())
        break;
      if (I == Back) {
        llvm::copy(Way, Recent.States.end() - Way.size());
        return Served;
      }
      llvm::append_range(Way, At);
      At = ArrayRef(Next.States).take_front(Width);
    }
  }
  return {};
}
