// Typed 32-bit ids, so that a place cannot pass for a transition.

#ifndef WRIGHT_SUPPORT_ID_H
#define WRIGHT_SUPPORT_ID_H

#include "wright/Support/LLVM.h"

#include "llvm/ADT/Sequence.h"

#include <compare>

namespace wright {

template <typename Entity> struct Id {
  uint32_t Index = NoIndex;

  constexpr Id() = default;
  constexpr explicit Id(size_t Index) : Index(static_cast<uint32_t>(Index)) {}
  constexpr explicit operator bool() const { return Index != NoIndex; }
  auto operator<=>(const Id &) const = default;
};

/// A vector of entities that is indexed by their ids alone.
template <typename Entity> class IdVector {
public:
  Id<Entity> add(Entity Item) {
    Items.push_back(std::move(Item));
    return Id<Entity>(Items.size() - 1);
  }
  void reserve(size_t Count) { Items.reserve(Count); }
  Entity &operator[](Id<Entity> I) { return Items[I.Index]; }
  const Entity &operator[](Id<Entity> I) const { return Items[I.Index]; }
  bool contains(Id<Entity> I) const { return I.Index < Items.size(); }
  size_t size() const { return Items.size(); }
  bool empty() const { return Items.empty(); }
  auto begin() const { return Items.begin(); }
  auto end() const { return Items.end(); }
  auto begin() { return Items.begin(); }
  auto end() { return Items.end(); }
  auto ids() const {
    return llvm::map_range(llvm::seq<size_t>(0, Items.size()),
                           [](size_t I) { return Id<Entity>(I); });
  }

private:
  std::vector<Entity> Items;
};

} // namespace wright

#endif
