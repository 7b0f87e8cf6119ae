// Each form of property as one kind of monitor.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_OBSERVER_H
#define WRIGHT_LIB_ANALYSIS_CHECK_OBSERVER_H

#include "Engine/Monitor.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Property.h"
#include "wright/Pass/Pass.h"

namespace wright {

/// Watches a run, and is deterministic. To reach Matched is to break the claim,
/// or for `possibly` to meet it. It tells events apart only by their class.
struct Observer {
  static constexpr StateId Start = Monitor::Start, Matched = Monitor::Matched;
  /// For `leads to`: an A has had no B yet.
  static constexpr StateId Pending = 2;
  /// The bits of a class, but for `follows`. Class 0 changes no state.
  static constexpr uint32_t InA = 1, InB = 2, InC = 4;

  /// By label.
  std::vector<uint32_t> Classes;
  /// NoIndex where it can never match any more.
  std::function<StateId(StateId, uint32_t Class)> Next;
  /// Whether it also matches where it is Pending, and no B is possible without
  /// a further A.
  bool NeedsAnswer = false;

  uint32_t classOf(LabelId Label) const {
    return Label < Classes.size() ? Classes[Label] : 0;
  }
  StateId after(StateId From, LabelId Label) const {
    return classOf(Label) ? Next(From, Classes[Label]) : From;
  }
  /// The same for a search of \p Net, but for NeedsAnswer.
  Monitor monitor(const Network &Net) const;

  /// The observer of \p C on the events of \p Model. Nothing after reporting a
  /// glob that matches none of them.
  static std::optional<Observer> of(const Claim &C, const Lts &Model,
                                    Diagnostics &Diags);
};

/// Reports each glob of \p All that matches no event of \p Model, which is the
/// behaviour of \p U. A scenario file's property that fits only another model
/// of the run is dropped instead.
void keepThoseAbout(std::vector<const Property *> &All, const Lts &Model,
                    const Unit &U, PassContext &Ctx);

} // namespace wright

#endif
