// Architecture -> interface connectivity graph.

#include "wright/IR/Icg.h"
#include "wright/Lowering/Subnets.h"
#include "wright/Pass/Registry.h"

using namespace wright;

static std::unique_ptr<Icg> lowerToIcg(const Architecture &A,
                                       PassContext &Ctx) {
  auto Graph = std::make_unique<Icg>(A);
  for (const auto &Type : A.Types) {
    const Causes::OfType *Inside = Ctx.get<Causes>(A)->of(*Type, true);
    auto EndOf = [&](LabelId Label) {
      auto [Interface, Event] = Type->splitLabel(Inside->Body->Events[Label]);
      return Relation::End{Interface, Event.str()};
    };
    std::vector<Relation> &Own = Graph->Relations[Type.get()];
    for (const EventPair &P : Inside->Transfers)
      Own.push_back({Relation::Transfer, EndOf(P.From), EndOf(P.To), P.Where});
    for (const EventPair &P : Inside->Successions)
      Own.push_back(
          {Relation::Sequencing, EndOf(P.From), EndOf(P.To), P.Where});
  }
  return Graph;
}

void registerToIcg(Registry &R) {
  R.addLowering(lowerToIcg);
  R.addLoweringPass("icg", "lower to the interface connectivity graph",
                    Icg::Kind);
}
