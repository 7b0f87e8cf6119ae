#include "ProcessTree.h"

using namespace wright;
using namespace wright::spans;

bool ProcessTree::mayBeEmpty() const {
  if (Is == Choice)
    return llvm::any_of(Children, std::mem_fn(&ProcessTree::mayBeEmpty));
  return Is != Use && Is != Fail &&
         llvm::all_of(Children, std::mem_fn(&ProcessTree::mayBeEmpty));
}

bool ProcessTree::mayFail() const {
  return Is == Fail || Ok.Fails || Err.Fails ||
         llvm::any_of(Children, std::mem_fn(&ProcessTree::mayFail));
}

bool ProcessTree::mayEnd() const {
  if (Is == Use)
    return Ok.GoesOn || Err.GoesOn;
  if (Is == Choice)
    return llvm::any_of(Children, std::mem_fn(&ProcessTree::mayEnd));
  return Is != Fail &&
         llvm::all_of(Children, std::mem_fn(&ProcessTree::mayEnd));
}

bool ProcessTree::isLike(const ProcessTree &Other) const {
  auto KeyOf = [](const ProcessTree &T) {
    return std::tuple(T.Is, T.Port, T.Rounds, !T.Ok.GoesOn, !T.Ok.Fails,
                      !T.Err.GoesOn, !T.Err.Fails, !T.Err.Retries);
  };
  return KeyOf(*this) == KeyOf(Other) &&
         std::ranges::equal(Children, Other.Children, &ProcessTree::isLike);
}

ProcessTree spans::combine(ProcessTree::Form Is, uint64_t Times,
                           std::vector<ProcessTree> Children) {
  ProcessTree Node{Is, Times};
  for (ProcessTree &Child : Children)
    if (Child.Is == Is)
      llvm::move(Child.Children, std::back_inserter(Node.Children));
    else if (Is == ProcessTree::Choice || Child.Is != ProcessTree::Skip)
      Node.Children.push_back(std::move(Child));
  if (Node.Children.size() > 1)
    return Node;
  return Node.Children.empty() ? ProcessTree{ProcessTree::Skip, Times}
                               : std::move(Node.Children.front());
}

ProcessTree spans::withoutEmptyRun(ProcessTree T, bool IsRepeated) {
  if (!T.mayBeEmpty())
    return T;
  // There is an option for each child that may be the first to act. Where the
  // next round can stand for what follows that child, it is left to.
  bool StandsAlone = T.Is == ProcessTree::Choice ||
                     (IsRepeated && T.Is == ProcessTree::Sequence);
  std::vector<ProcessTree> Options;
  for (auto [I, Child] : llvm::enumerate(T.Children)) {
    if (Child.Is == ProcessTree::Skip)
      continue;
    std::vector<ProcessTree> Parts{
        withoutEmptyRun(Child, IsRepeated && StandsAlone)};
    if (!StandsAlone)
      llvm::append_range(Parts, llvm::drop_begin(T.Children, I + 1));
    Options.push_back(combine(T.Is, T.Times, std::move(Parts)));
  }
  return combine(ProcessTree::Choice, T.Times, std::move(Options));
}
