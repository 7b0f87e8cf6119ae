#include "wright/IR/Module.h"

#include "wright/Support/Diagnostics.h"

using namespace wright;

Omission::Omission(const Diagnostic &Warning, StringRef Cure)
    : Where(Warning.Where), Why(Warning.Message), Cure(Cure) {}

Unit::~Unit() = default;

const Unit &Unit::root() const {
  const Unit *U = this;
  while (U->LoweredFrom)
    U = U->LoweredFrom;
  return *U;
}

Module::Module() = default;
Module::~Module() = default;

static std::string keyOf(const Unit &U) {
  return fmt::format("{} {}", U.kind(), U.name());
}

Unit &Module::insert(std::unique_ptr<Unit> U, const Unit *From) {
  U->LoweredFrom = From;
  U->Transformed = false;
  U->Lineage = From ? From->Lineage : Lineages.size();
  if (!From) {
    Lineages.emplace_back();
    for (unsigned Uses = 0; (Uses = ++Names[keyOf(*U)]) > 1;)
      U->Name += fmt::format("#{}", Uses);
  }
  Lineages[U->Lineage].push_back(U.get());
  Owned.push_back(std::move(U));
  return *Owned.back();
}

void Module::removeLoweredFrom(const Unit &U) {
  llvm::erase_if(Lineages[U.Lineage], [&](const Unit *Other) {
    while (Other && Other->LoweredFrom != &U)
      Other = Other->LoweredFrom;
    return Other != nullptr;
  });
}

void Module::remove(const Unit &U) {
  removeLoweredFrom(U);
  llvm::erase(Lineages[U.Lineage], &U);
  if (!U.LoweredFrom)
    Names.erase(keyOf(U));
}

void Module::bringForward(Unit &U) {
  std::vector<Unit *> &Lineage = Lineages[U.Lineage];
  if (auto It = llvm::find(Lineage, &U); It != Lineage.end())
    std::rotate(It, It + 1, Lineage.end());
}

void Module::markTransformed(Unit &U) {
  removeLoweredFrom(U);
  bringForward(U);
  U.Transformed = true;
}

std::vector<std::vector<Unit *>> Module::lineages() const {
  std::vector<std::vector<Unit *>> Live = Lineages;
  llvm::erase_if(Live, [](const auto &Lineage) { return Lineage.empty(); });
  return Live;
}

const Unit *Module::findRoot(StringRef Kind, StringRef Name) const {
  if (!Names.contains(fmt::format("{} {}", Kind, Name)))
    return nullptr;
  for (const Unit *U : units())
    if (!U->source() && U->kind() == Kind && U->name() == Name)
      return U;
  return nullptr;
}

std::vector<Unit *> Module::units() const {
  std::vector<Unit *> All;
  for (const std::vector<Unit *> &Lineage : Lineages)
    llvm::append_range(All, Lineage);
  return All;
}
