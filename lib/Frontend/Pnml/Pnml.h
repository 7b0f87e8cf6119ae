// A PNML net is read as a PetriNet. One that wrightc wrote, or that has the
// shape of one, is also a Behavior Graph.

#ifndef WRIGHT_LIB_FRONTEND_PNML_PNML_H
#define WRIGHT_LIB_FRONTEND_PNML_PNML_H

#include "wright/IR/BehaviorGraph.h"
#include "wright/IR/PetriNet.h"
#include "wright/Support/Diagnostics.h"

namespace wright::pnml {

/// A net, with what a Behavior Graph needs besides.
class FileNet final : public PetriNet {
public:
  using PetriNet::PetriNet;

  struct PlaceDetails {
    /// The page that it lies on.
    uint32_t Page = 0;
    /// The rest is from our own <toolspecific>.
    bool IsOurs = false, IsConnecting = false, IsEnd = false;
    std::optional<ChoiceKind> Choice = {};
  };

  std::vector<std::string> PageNames;
  std::vector<PlaceDetails> Details;
  /// For each transition, the event that our <toolspecific> gives it.
  std::vector<std::optional<std::string>> Events;
};

/// Each marked place starts a subnet: the places that it reaches. Returns null
/// after saying why \p Net is no Behavior Graph.
std::unique_ptr<BehaviorGraph> findSubnets(const FileNet &Net,
                                           Diagnostics &Diags);

} // namespace wright::pnml

#endif
