// The copy of a handler that one request is held to.

#ifndef WRIGHT_LIB_ANALYSIS_DRIFT_HANDLERCOPY_H
#define WRIGHT_LIB_ANALYSIS_DRIFT_HANDLERCOPY_H

#include "Ties.h"

#include "Engine/Follower.h"
#include "Spans/Shapes.h"

namespace wright::spans {

/// What one component can do from a request, wherever it takes that, until it
/// is ready for another. Its peers and its other branches are left out.
class HandlerCopy {
public:
  /// What the copy says of one shape.
  struct Ruling {
    Verdict Outcome = Verdict::Pass;
    /// An event of the model, and the use of a burst that it starts or ends.
    struct Move {
      LabelId Event;
      uint32_t Burst = NoIndex, Use = 0;
      bool Starts = false;
    };
    /// An order that the model allows; if there is none, the longest start of
    /// one, and then the move that is refused. Event is Tick for the end.
    std::vector<Move> Order = {};
    std::vector<StringRef> Expected = {};
    Loc Where = {};
  };

  /// \p Entry is where the request comes.
  HandlerCopy(const Lts &Model, const Alphabet &Names, const PortTie &Entry,
              Follower::Limits Bounds);
  ~HandlerCopy();

  bool has(LabelId Event) const { return Own.contains(Event); }
  const PortTie &entry() const { return Entry; }
  bool isPatchy() const { return IsPatchy; }
  /// Where the text takes the request.
  Loc loc() const { return Where; }

  /// The ports of \p S are places in \p Ports. With gaps in \p S, any use of a
  /// port may have happened unseen.
  Ruling judge(const RunShape &S, ArrayRef<PortTie> Ports);

private:
  struct Player;

  void cutOut(const Lts &Model, uint32_t Part, LabelId Request);
  Player &playerFor(bool HasGaps);

  const Alphabet &Names;
  PortTie Entry;
  Follower::Limits Bounds;
  Loc Where;
  bool IsPatchy;
  Network Net;
  /// The label in Net of each event of the model, and the other way round.
  llvm::DenseMap<LabelId, LabelId> Own;
  std::vector<LabelId> Global{Tau, Tick};
  /// The event that the copy offers once it is done.
  LabelId Done = NoIndex;
  /// The events at the ports that it uses.
  llvm::BitVector Uses;
  std::array<std::unique_ptr<Player>, 2> Players;
};

} // namespace wright::spans

#endif
