#include "wright/IR/Property.h"

#include "wright/IR/Architecture.h"

using namespace wright;

void PropertyList::print(raw_ostream &OS) const {
  for (const Property &P : Properties)
    OS << "property " << P.Name << ": " << P.Text << '\n';
}

Record PropertyList::summarize() const {
  return {{"properties", Properties.size()}};
}

std::vector<const Property *> wright::propertiesOf(const Unit &Model,
                                                   const Module &M) {
  std::vector<const Property *> All;
  if (const auto *A = Model.root().as<Architecture>())
    llvm::append_range(All, llvm::make_pointer_range(A->Properties));
  for (const PropertyList *List : M.all<PropertyList>())
    llvm::append_range(All, llvm::make_pointer_range(List->Properties));
  return All;
}
