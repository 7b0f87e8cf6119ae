// Each index into the constant pool is replaced by a hash of what it names,
// and each code offset by the number of its instruction, since a constant's
// place decides how wide the instruction that loads it is.

#include "ClassFile.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::java;

namespace {
/// A sequence of numbers and texts to hash, the same on every machine.
class Digest {
public:
  Digest &operator<<(uint64_t Number) {
    Words.push_back(
        llvm::support::endian::byte_swap(Number, llvm::endianness::little));
    return *this;
  }
  Digest &operator<<(StringRef Text) {
    return *this << llvm::xxh3_64bits(Text);
  }
  uint64_t finish() const {
    return llvm::xxh3_64bits(
        ArrayRef(reinterpret_cast<const uint8_t *>(Words.data()),
                 Words.size() * sizeof(uint64_t)));
  }

private:
  SmallVector<uint64_t, 16> Words;
};

class Hasher {
public:
  explicit Hasher(const ClassFile &Class)
      : Class(Class), Known(Class.Pool.size()) {}

  uint64_t member(const Member &M, const Code &Body);
  uint64_t attributes(ArrayRef<Attribute> List, bool AllowsRecord);

private:
  uint64_t constant(uint32_t Index, unsigned Depth = 0);
  void attribute(const Attribute &A, bool AllowsRecord, Digest &D);

  const ClassFile &Class;
  std::vector<std::optional<uint64_t>> Known;
};
} // namespace

uint64_t Hasher::constant(uint32_t Index, unsigned Depth) {
  const Constant &C = Class.constant(Index);
  // Only dynamic constants nest deeper than four.
  Class.checkDepth(Depth);
  if (Class.Damaged || C.Kind == Tag::Unused)
    return 0;
  if (Known[Index].has_value())
    return Known[Index].value_or(0);
  Digest D;
  D << static_cast<uint64_t>(C.Kind) << C.Bytes
    << constant(C.Second, Depth + 1);
  if (C.Kind == Tag::MethodHandle) {
    D << C.First;
  } else if (C.Kind != Tag::Dynamic && C.Kind != Tag::InvokeDynamic) {
    D << constant(C.First, Depth + 1);
  } else if (C.First < Class.Bootstraps.size()) {
    for (uint16_t Part : Class.Bootstraps[C.First])
      D << constant(Part, Depth + 1);
  } else {
    Class.Damaged = true;
  }
  return Known[Index].emplace(D.finish());
}

void Hasher::attribute(const Attribute &A, bool AllowsRecord, Digest &D) {
  static constexpr StringRef OnlyConstants[] = {"ConstantValue", "Signature",
                                                "EnclosingMethod", "NestHost"};
  ByteReader In = Class.reader(A.Body);
  auto Visit = [&](ClassFile::Item What, uint32_t Value) {
    D << (What == ClassFile::Item::Number ? Value : constant(Value));
  };
  if (llvm::is_contained(OnlyConstants, A.Name)) {
    while (!In.rest().empty())
      D << constant(In.u2());
  } else if (A.Name == "Exceptions" || A.Name == "PermittedSubclasses") {
    for (uint32_t Left = In.u2(); In.more(Left);)
      D << constant(In.u2());
  } else if (A.Name == "MethodParameters") {
    for (uint32_t Left = In.u1(); In.more(Left);)
      D << constant(In.u2()) << In.u2();
  } else if (A.Name == "InnerClasses") {
    // The other entries only describe classes that this one mentions.
    for (uint32_t Left = In.u2(); In.more(Left);) {
      StringRef Inner = Class.className(In.u2()), Rest = In.take(6);
      if (Inner == Class.Name)
        D << Rest.take_back(2);
    }
  } else if (A.Name == "Record" && AllowsRecord) {
    for (uint32_t Left = In.u2(); In.more(Left);)
      D << constant(In.u2()) << constant(In.u2())
        << attributes(Class.readAttributes(In), /*AllowsRecord=*/false);
  } else if (!Class.walkAnnotations(A, Visit)) {
    // What we cannot read may matter, so any change to it counts.
    D << A.Body;
  }
}

uint64_t Hasher::attributes(ArrayRef<Attribute> List, bool AllowsRecord) {
  static constexpr StringRef Skipped[] = {"Code", "SourceFile",
                                          "SourceDebugExtension",
                                          "BootstrapMethods", "NestMembers"};
  uint64_t Sum = 0;
  for (const Attribute &A : List) {
    if (llvm::is_contained(Skipped, A.Name))
      continue;
    Digest D;
    attribute(A, AllowsRecord, D);
    if (A.Name != "InnerClasses" || D.finish() != Digest().finish())
      Sum += (D << A.Name).finish();
  }
  return Sum;
}

uint64_t Hasher::member(const Member &M, const Code &Body) {
  auto NumberOf = [&](uint32_t Offset) -> uint64_t {
    return llvm::partition_point(
               Body.Instructions,
               [&](const Instruction &I) { return I.Offset < Offset; }) -
           Body.Instructions.begin();
  };
  Digest D;
  D << M.Flags << M.Name << M.Descriptor
    << attributes(M.Extras, /*AllowsRecord=*/false);
  for (const Instruction &I : Body.Instructions) {
    D << (I.Op | I.Targets.size() << 8);
    if (I.Constant)
      D << constant(I.Constant);
    for (uint32_t Number : I.Numbers)
      D << Number;
    for (uint32_t Target : I.Targets)
      D << NumberOf(Target);
  }
  for (const Handler &H : Body.Handlers)
    D << NumberOf(H.Start) << NumberOf(H.End) << NumberOf(H.Target)
      << constant(H.CatchType);
  return D.finish();
}

uint64_t java::hashClass(const ClassFile &Class, ArrayRef<Code> Bodies) {
  Hasher Parts(Class);
  Digest D;
  D << Class.Flags << Class.Name
    << Parts.attributes(Class.Extras, /*AllowsRecord=*/true);
  for (StringRef Supertype : Class.Supertypes)
    D << Supertype;
  for (const Member &Field : Class.Fields)
    D << Parts.member(Field, {});
  uint64_t Methods = 0;
  for (auto [Method, Body] : llvm::zip(Class.Methods, Bodies))
    Methods += Parts.member(Method, Body);
  return (D << Methods).finish();
}
