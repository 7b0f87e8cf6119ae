#include "wright/IR/Lts.h"

#include "wright/IR/Picture.h"
#include "wright/IR/Statechart.h"
#include "wright/Support/Text.h"

using namespace wright;

llvm::BitVector Lts::hidden() const {
  llvm::BitVector All = Net ? Net->Hidden : Hidden;
  All.resize(labels().size());
  return All;
}

void Lts::hide(const llvm::BitVector &More) {
  Hidden |= More;
  if (Net)
    Net->Hidden |= More;
}

void Lts::print(raw_ostream &OS) const {
  OS << "lts " << quoteIfNeeded(name()) << " {\n";
  if (Graph) {
    Graph->print(OS);
  } else if (Net) {
    for (const Network::Part &P : Net->Parts)
      OS << "  part " << P.Name << " : "
         << counted(P.Table->numStates(), "state") << '\n';
    for (const Network::Sync &S : Net->Syncs) {
      OS << (Net->isSilent(S) ? "  hidden " : "  event ")
         << Net->Events[S.Event];
      StringRef Separator = " = ";
      for (auto [Part, Label] : S.Parties)
        OS << std::exchange(Separator, " | ") << Net->Parts[Part].Name << ':'
           << Net->Parts[Part].Table->Labels[Label];
      OS << '\n';
    }
  } else {
    OS << "  machine, stepped on demand\n";
  }
  OS << "}\n";
}

std::string Lts::verify() const {
  if (Graph)
    return Graph->verify();
  return Net ? Net->verify() : Machine ? "" : "it has no behaviour";
}

Record Lts::summarize() const {
  Record Sizes;
  if (Graph)
    Sizes = {{"states", Graph->numStates()}, {"transitions", Graph->numArcs()}};
  if (Net && !IsReduced)
    Sizes.push_back({"parts", Net->Parts.size()});
  return Sizes;
}

void Lts::draw(Picture &Out) const {
  if (Graph)
    Graph->draw(Out);
  else if (Machine && Machine->Chart)
    Machine->Chart->draw(Out);
}
