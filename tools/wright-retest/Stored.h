// The files of the state folder. Each is whole, undamaged and of this version,
// or else it does not load. A structure lists what it stores in fields().

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_STORED_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_STORED_H

#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstring>
#include <map>
#include <set>

namespace wright::retest {

/// Turns values into bytes, in this machine's order.
class Packer {
public:
  template <typename... Ts> void operator()(Ts &...Items) { (add(Items), ...); }
  std::string Bytes;

private:
  template <typename T> void add(const T &Item) {
    if constexpr (std::is_scalar_v<T>) {
      Bytes.append(reinterpret_cast<const char *>(&Item), sizeof Item);
    } else if constexpr (std::is_same_v<T, std::string>) {
      add(Item.size());
      Bytes += Item;
    } else if constexpr (std::is_same_v<T, llvm::BitVector>) {
      add(size_t(Item.size()));
      for (uintptr_t Word : Item.empty() ? std::nullopt : Item.getData())
        add(Word);
    } else if constexpr (requires { Item.first; }) {
      add(Item.first);
      add(Item.second);
    } else if constexpr (requires { Item.begin(); }) {
      add(Item.size());
      for (const auto &Part : Item)
        add(Part);
    } else {
      const_cast<T &>(Item).fields(*this);
    }
  }
};

/// Reads what a Packer wrote. The bytes must have passed their checksum.
class Unpacker {
public:
  explicit Unpacker(StringRef Bytes) : Rest(Bytes) {}
  template <typename... Ts> void operator()(Ts &...Items) {
    (take(Items), ...);
  }

private:
  template <typename T> T next() {
    T Item{};
    take(Item);
    return Item;
  }
  template <typename T> void take(T &Item) {
    if constexpr (std::is_scalar_v<T>) {
      std::memcpy(&Item, Rest.begin(), sizeof Item);
      Rest = Rest.drop_front(sizeof Item);
    } else if constexpr (std::is_same_v<T, std::string>) {
      auto Size = next<size_t>();
      Item = Rest.take_front(Size);
      Rest = Rest.drop_front(Size);
    } else if constexpr (std::is_same_v<T, llvm::BitVector>) {
      Item.resize(next<size_t>());
      for (size_t At = 0; At < Item.size(); At += 8 * sizeof(uintptr_t))
        for (auto Word = next<uintptr_t>(); Word; Word &= Word - 1)
          Item.set(At + llvm::countr_zero(Word));
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto Left = next<size_t>(); Left; --Left)
        take(Item[next<typename T::key_type>()]);
    } else if constexpr (requires { Item.begin(); }) {
      Item.clear();
      for (auto Left = next<size_t>(); Left; --Left)
        Item.insert(Item.end(), next<typename T::value_type>());
    } else {
      Item.fields(*this);
    }
  }

  StringRef Rest;
};

/// Empty if \p Path cannot be read.
std::string readFile(const llvm::Twine &Path);
/// Replaces the file whole, or reports why it cannot.
bool writeFile(StringRef Path, StringRef Bytes, Diagnostics &Diags);
/// Removes a file or a whole folder if it is there, or reports why it cannot.
void removePath(StringRef Path, Diagnostics &Diags);
/// \p Bytes after a line with our version and their checksum.
std::string seal(StringRef Bytes);
/// What was sealed, or nothing if that line does not fit.
std::optional<StringRef> unseal(StringRef Sealed);

template <typename T>
bool save(StringRef Path, const T &Item, Diagnostics &Diags) {
  Packer Out;
  Out(Item);
  return writeFile(Path, seal(Out.Bytes), Diags);
}

template <typename T> std::optional<T> load(StringRef Path) {
  std::string Sealed = readFile(Path);
  std::optional<StringRef> Bytes = unseal(Sealed);
  if (!Bytes)
    return std::nullopt;
  T Item;
  Unpacker{*Bytes}(Item);
  return Item;
}

} // namespace wright::retest

#endif
