// The class file format: chapter 4 of the Java Virtual Machine Specification.
// Nothing here trusts the file. A read past the end or a bad index gives zero
// or an empty text, and marks the class as damaged.

#ifndef WRIGHT_LIB_FRONTEND_JAVA_CLASSFILE_H
#define WRIGHT_LIB_FRONTEND_JAVA_CLASSFILE_H

#include "wright/Support/LLVM.h"

namespace wright::java {

/// Reads big-endian numbers from the front of some bytes.
class ByteReader {
public:
  ByteReader(StringRef Bytes, bool &Damaged) : Rest(Bytes), Damaged(&Damaged) {}

  StringRef take(uint64_t Size) {
    *Damaged |= Size > Rest.size();
    StringRef Front = Rest.take_front(Size);
    Rest = Rest.substr(Size);
    return Front;
  }
  uint32_t u1() { return number(1); }
  uint32_t u2() { return number(2); }
  uint32_t u4() { return number(4); }
  StringRef rest() const { return Rest; }
  /// Counts \p Left down, and says whether there is another item to read.
  bool more(uint32_t &Left) const { return !*Damaged && Left-- > 0; }

private:
  uint32_t number(size_t Size) {
    uint32_t Value = 0;
    for (unsigned char Byte : take(Size))
      Value = Value << 8 | Byte;
    return Value;
  }

  StringRef Rest;
  bool *Damaged;
};

enum class Tag : uint8_t {
  Unused = 0,
  Utf8 = 1,
  Integer = 3,
  Float,
  Long,
  Double,
  Class,
  String,
  Fieldref,
  Methodref,
  InterfaceMethodref,
  NameAndType,
  MethodHandle = 15,
  MethodType,
  Dynamic,
  InvokeDynamic,
  Module,
  Package
};

struct Constant {
  Tag Kind = Tag::Unused;
  /// The indices or small numbers that it holds, in the file's order.
  uint16_t First = 0, Second = 0;
  /// The bytes of a text or number.
  StringRef Bytes = {};
  /// A text in standard UTF-8.
  StringRef Text = {};
};

enum Access : uint16_t {
  Private = 0x2,
  Static = 0x8,
  Interface = 0x200,
  Abstract = 0x400
};

struct Attribute {
  StringRef Name, Body;
};
using Attributes = SmallVector<Attribute, 2>;

/// The body of the attribute called \p Name, or "".
StringRef findAttribute(ArrayRef<Attribute> List, StringRef Name);

/// A field or a method.
struct Member {
  uint16_t Flags;
  StringRef Name, Descriptor;
  Attributes Extras;
};

enum Opcode : uint8_t {
  Ldc = 18,
  LdcW = 19,
  Goto = 167,
  Jsr = 168,
  InvokeSpecial = 183
};

struct Instruction {
  uint32_t Offset;
  /// Forms that differ only in the width of an operand share an opcode.
  uint8_t Op;
  /// An index into the constant pool, or 0.
  uint16_t Constant = 0;
  /// The operands that are neither constants nor jumps.
  SmallVector<uint32_t, 2> Numbers = {};
  /// The offsets that it may jump to.
  SmallVector<uint32_t, 1> Targets = {};
};

struct Handler {
  uint32_t Start, End, Target, CatchType;
};

/// A method's Code attribute.
struct Code {
  std::vector<Instruction> Instructions;
  SmallVector<Handler> Handlers;
  /// Offsets, ascending, each with the source line that starts there.
  std::vector<std::pair<uint32_t, uint32_t>> Lines;

  /// 0 if it is not known.
  uint32_t lineAt(uint32_t Offset) const;
};

/// A parsed class. It points into the bytes that it was parsed from.
class ClassFile {
public:
  explicit ClassFile(StringRef Bytes);

  ByteReader reader(StringRef Bytes) const { return {Bytes, Damaged}; }
  const Constant &constant(uint32_t Index) const;
  StringRef text(uint32_t Index) const;
  /// The name in a Class constant, with slashes; "" for index 0.
  StringRef className(uint32_t Index) const;
  Attributes readAttributes(ByteReader &In) const;
  /// Empty for a method without code.
  Code decode(const Member &Method) const;

  /// Marks the class as damaged if annotations or constants nest \p Depth deep,
  /// and that is past the limit.
  void checkDepth(unsigned Depth) const {
    IsTooDeep |= Depth > MaxDepth;
    Damaged |= IsTooDeep;
  }
  /// What a damaged class is, for a message.
  std::string describeDamage() const;

  /// Calls \p Visit on each index into the pool and each number that the
  /// annotations in \p A hold, saying which it is. Returns false if \p A is no
  /// attribute of annotations.
  enum class Item : uint8_t { Number, Constant, Type };
  bool walkAnnotations(const Attribute &A,
                       function_ref<void(Item, uint32_t)> Visit) const;

  std::vector<Constant> Pool;
  uint16_t Flags = 0;
  StringRef Name;
  /// The superclass, if there is one, and then the interfaces.
  SmallVector<StringRef, 2> Supertypes;
  std::vector<Member> Fields, Methods;
  Attributes Extras;
  /// For each bootstrap method, its handle and then its arguments.
  std::vector<SmallVector<uint16_t, 4>> Bootstraps;
  /// Any later look-up may set this too.
  mutable bool Damaged = false;

private:
  static constexpr unsigned MaxDepth = 200;
  mutable bool IsTooDeep = false;
  /// The texts that differ from their bytes.
  std::vector<std::unique_ptr<std::string>> Recoded;

  void readPool(ByteReader &In);
  void readMembers(ByteReader &In, std::vector<Member> &Members) const;
};

/// A hash of all that can affect how the class behaves. It ignores debug
/// information, the order of the constant pool and the order of methods.
/// \p Bodies has the decoded code of each method.
uint64_t hashClass(const ClassFile &Class, ArrayRef<Code> Bodies);

} // namespace wright::java

#endif
