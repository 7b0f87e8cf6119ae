// Interning and spelling of values.

#include "Engine/Values.h"

using namespace wright;

int64_t ValueTable::add(Form Kind, ArrayRef<int64_t> Items) {
  SmallVector<int64_t, 16> Words{Kind};
  llvm::append_range(Words, Items);
  uint32_t Known = Entries.size(), Index = Entries.intern(Words);
  if (Index == Known)
    NumItems += Items.size();
  return int64_t(First + Index);
}

int64_t ValueTable::literal(StringRef Name) {
  return add(Literal, int64_t(Names.intern(Name)));
}

int64_t ValueTable::set(std::vector<int64_t> Items) {
  sortUnique(Items);
  return add(Set, Items);
}

std::string ValueTable::spell(int64_t Value) const {
  constexpr size_t MaxDepth = 20;
  std::string Text;
  auto Append = [&](auto &Self, int64_t V, size_t Depth) -> void {
    Form Kind = formOf(V);
    if (Kind == Number) {
      Text += std::to_string(V);
    } else if (Kind == Literal) {
      Text += Names[items(V)[0]];
    } else if (Depth == MaxDepth) {
      Text += "#" + std::to_string(indexOf(V));
    } else {
      Text += Kind == Set ? '{' : '<';
      for (auto [I, Item] : llvm::enumerate(items(V))) {
        Text += I ? "," : "";
        Self(Self, Item, Depth + 1);
      }
      Text += Kind == Set ? '}' : '>';
    }
  };
  Append(Append, Value, 0);
  return Text;
}

std::string ValueTable::withIndices(StringRef Name,
                                    ArrayRef<int64_t> Indices) const {
  std::string Text = Name.str();
  for (const int64_t &Index : Indices)
    Text += (&Index == Indices.data() ? '[' : ',') + spell(Index);
  return Indices.empty() ? Text : Text + ']';
}
