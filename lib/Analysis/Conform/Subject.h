// The model that traces are held to.

#ifndef WRIGHT_LIB_ANALYSIS_CONFORM_SUBJECT_H
#define WRIGHT_LIB_ANALYSIS_CONFORM_SUBJECT_H

#include "Engine/Replay.h"
#include "wright/IR/Mapping.h"

namespace wright {

class Subject {
public:
  /// What a name in a log stands for, if it is no event.
  static constexpr LabelId Unknown = NoIndex, Skipped = Tau;

  Subject(const Lts &Model, const Mapping &Map, Replayer::Limits Bounds);

  Replayer &replayer() { return *Player; }
  const LabelTable &events() const { return Events; }
  /// The events that logs do not show. It has a bit for each of events().
  const llvm::BitVector &hidden() const { return Hidden; }
  /// An extra event that each party allows where it may leave things: at its
  /// start, where it can end, or with nothing to initiate. NoIndex if the model
  /// has no parties.
  LabelId rest() const { return Rest; }
  /// The graph that is replayed, unless a network is.
  const Automaton *graph() const { return Graph.get(); }

  /// An event, Skipped or Unknown.
  LabelId resolve(StringRef Logged) {
    auto Found = Names.find(Logged);
    return Found != Names.end() ? Found->second : resolveOther(Logged);
  }

private:
  void learnNames();
  LabelId resolveOther(StringRef Logged);

  const Lts &Model;
  const Mapping &Map;
  LabelTable Events;
  llvm::BitVector Hidden;
  LabelId Rest = NoIndex;
  std::shared_ptr<const Automaton> Graph;
  std::optional<Replayer> Player;
  llvm::StringMap<LabelId> Names;
};

} // namespace wright

#endif
