#include "ClassFile.h"

#include "llvm/Support/ConvertUTF.h"

using namespace wright;
using namespace wright::java;

StringRef java::findAttribute(ArrayRef<Attribute> List, StringRef Name) {
  for (const Attribute &A : List)
    if (A.Name == Name)
      return A.Body;
  return "";
}

const Constant &ClassFile::constant(uint32_t Index) const {
  Damaged |= Index >= Pool.size();
  return Pool[Index < Pool.size() ? Index : 0];
}

StringRef ClassFile::text(uint32_t Index) const {
  const Constant &C = constant(Index);
  Damaged |= C.Kind != Tag::Utf8;
  return C.Text;
}

StringRef ClassFile::className(uint32_t Index) const {
  if (Index == 0)
    return "";
  Damaged |= constant(Index).Kind != Tag::Class;
  return text(constant(Index).First);
}

/// Modified UTF-8 writes NUL in two bytes, and each half of a surrogate pair in
/// three of its own.
static std::string fromModifiedUtf8(StringRef Bytes) {
  std::string Text;
  while (!Bytes.empty()) {
    auto Bits = [&](size_t At, unsigned Count) {
      return static_cast<unsigned char>(Bytes[At]) & ((1U << Count) - 1);
    };
    if (Bytes.consume_front("\xC0\x80")) {
      Text += '\0';
    } else if (Bytes.size() >= 6 && Bits(0, 8) == 0xED && Bits(3, 8) == 0xED &&
               Bits(1, 8) >> 4 == 0xA && Bits(4, 8) >> 4 == 0xB) {
      char Buffer[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *End = Buffer;
      llvm::ConvertCodePointToUTF8(0x10000 + (Bits(1, 4) << 16) +
                                       (Bits(2, 6) << 10) + (Bits(4, 4) << 6) +
                                       Bits(5, 6),
                                   End);
      Text.append(Buffer, End);
      Bytes = Bytes.drop_front(6);
    } else {
      Text += Bytes.front();
      Bytes = Bytes.drop_front();
    }
  }
  return Text;
}

void ClassFile::readPool(ByteReader &In) {
  uint32_t Count = In.u2();
  Pool.reserve(Count + 1);
  Pool.emplace_back();
  while (Pool.size() < Count && !Damaged) {
    Constant &C = Pool.emplace_back(Constant{static_cast<Tag>(In.u1())});
    switch (C.Kind) {
    case Tag::Utf8:
      C.Text = C.Bytes = In.take(In.u2());
      if (C.Bytes.contains('\xC0') || C.Bytes.contains('\xED'))
        C.Text = *Recoded.emplace_back(
            std::make_unique<std::string>(fromModifiedUtf8(C.Bytes)));
      break;
    case Tag::Integer:
    case Tag::Float:
      C.Bytes = In.take(4);
      break;
    case Tag::Long:
    case Tag::Double:
      C.Bytes = In.take(8);
      Pool.emplace_back(); // These take two places.
      break;
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType:
    case Tag::Module:
    case Tag::Package:
      C.First = In.u2();
      break;
    case Tag::MethodHandle:
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
    case Tag::NameAndType:
    case Tag::Dynamic:
    case Tag::InvokeDynamic:
      C.First = C.Kind == Tag::MethodHandle ? In.u1() : In.u2();
      C.Second = In.u2();
      break;
    default:
      Damaged = true;
    }
  }
}

Attributes ClassFile::readAttributes(ByteReader &In) const {
  Attributes List;
  for (uint32_t Left = In.u2(); In.more(Left);) {
    StringRef Title = text(In.u2());
    List.push_back({Title, In.take(In.u4())});
  }
  return List;
}

void ClassFile::readMembers(ByteReader &In,
                            std::vector<Member> &Members) const {
  for (uint32_t Left = In.u2(); In.more(Left);)
    Members.push_back({static_cast<uint16_t>(In.u2()), text(In.u2()),
                       text(In.u2()), readAttributes(In)});
}

ClassFile::ClassFile(StringRef Bytes) {
  ByteReader In = reader(Bytes);
  In.take(8); // The magic number and the version.
  readPool(In);
  Flags = In.u2();
  Name = className(In.u2());
  Damaged |= Name.empty();
  if (StringRef Super = className(In.u2()); !Super.empty())
    Supertypes.push_back(Super);
  for (uint32_t Left = In.u2(); In.more(Left);)
    Supertypes.push_back(className(In.u2()));
  readMembers(In, Fields);
  readMembers(In, Methods);
  Extras = readAttributes(In);

  ByteReader Table = reader(findAttribute(Extras, "BootstrapMethods"));
  for (uint32_t Left = Table.rest().empty() ? 0 : Table.u2();
       Table.more(Left);) {
    Bootstraps.emplace_back().push_back(Table.u2());
    for (uint32_t Arguments = Table.u2(); Table.more(Arguments);)
      Bootstraps.back().push_back(Table.u2());
  }
}

/// Reads the operands of a tableswitch or a lookupswitch.
static void decodeSwitch(ByteReader &In, bool IsTable, Instruction &I) {
  In.take(3 - I.Offset % 4);
  I.Targets.push_back(I.Offset + In.u4());
  uint32_t Left = In.u4();
  if (IsTable) {
    I.Numbers.push_back(Left);
    Left = In.u4() - Left + 1;
  }
  while (In.more(Left)) {
    if (!IsTable)
      I.Numbers.push_back(In.u4());
    I.Targets.push_back(I.Offset + In.u4());
  }
}

/// Returns false for an opcode that does not exist.
static bool decodeOperands(ByteReader &In, Instruction &I) {
  enum : uint8_t {
    BiPush = 16,
    SiPush = 17,
    Ldc2W = 20,
    ILoad = 21,
    ALoad = 25,
    IStore = 54,
    AStore = 58,
    IInc = 132,
    IfEq = 153,
    Ret = 169,
    TableSwitch = 170,
    LookupSwitch = 171,
    GetStatic = 178,
    InvokeInterface = 185,
    InvokeDynamic = 186,
    New = 187,
    NewArray = 188,
    ANewArray = 189,
    CheckCast = 192,
    InstanceOf = 193,
    Wide = 196,
    MultiANewArray = 197,
    IfNull = 198,
    IfNonNull = 199,
    GotoW = 200,
    JsrW = 201
  };
  auto Within = [&](uint8_t Low, uint8_t High) {
    return Low <= I.Op && I.Op <= High;
  };
  if (I.Op == Ldc) {
    I.Constant = In.u1();
    I.Op = LdcW;
  } else if (Within(LdcW, Ldc2W) || Within(GetStatic, New) ||
             I.Op == ANewArray || Within(CheckCast, InstanceOf) ||
             I.Op == MultiANewArray) {
    I.Constant = In.u2();
    if (Within(InvokeInterface, InvokeDynamic))
      In.take(2);
    if (I.Op == MultiANewArray)
      I.Numbers.push_back(In.u1());
  } else if (I.Op == BiPush || Within(ILoad, ALoad) || Within(IStore, AStore) ||
             I.Op == Ret || I.Op == NewArray) {
    I.Numbers.push_back(In.u1());
  } else if (I.Op == SiPush || I.Op == IInc) {
    I.Numbers.push_back(In.u2());
  } else if (Within(IfEq, Jsr) || Within(IfNull, IfNonNull)) {
    I.Targets.push_back(I.Offset + static_cast<int16_t>(In.u2()));
  } else if (Within(GotoW, JsrW)) {
    I.Targets.push_back(I.Offset + In.u4());
    I.Op = I.Op == GotoW ? Goto : Jsr;
  } else if (Within(TableSwitch, LookupSwitch)) {
    decodeSwitch(In, I.Op == TableSwitch, I);
  } else if (I.Op == Wide) {
    I.Numbers.push_back(In.u1());
    I.Numbers.push_back(I.Numbers.front() == IInc ? In.u4() : In.u2());
  }
  return I.Op <= JsrW;
}

Code ClassFile::decode(const Member &Method) const {
  Code Body;
  ByteReader In = reader(findAttribute(Method.Extras, "Code"));
  if (In.rest().empty())
    return Body;
  In.take(4); // The sizes of the stack and the locals.
  StringRef Bytes = In.take(In.u4());
  constexpr size_t MaxCodeBytes = 65535;
  Damaged |= Bytes.size() > MaxCodeBytes;
  Body.Instructions.reserve(std::min(Bytes.size(), MaxCodeBytes) / 2);
  for (ByteReader Ops = reader(Bytes); !Ops.rest().empty() && !Damaged;) {
    auto Offset = static_cast<uint32_t>(Bytes.size() - Ops.rest().size());
    Body.Instructions.push_back({Offset, static_cast<uint8_t>(Ops.u1())});
    if (!decodeOperands(Ops, Body.Instructions.back()))
      Damaged = true;
  }
  for (uint32_t Left = In.u2(); In.more(Left);)
    Body.Handlers.push_back({In.u2(), In.u2(), In.u2(), In.u2()});
  for (const Attribute &A : readAttributes(In)) {
    if (A.Name != "LineNumberTable")
      continue;
    ByteReader Table = reader(A.Body);
    for (uint32_t Left = Table.u2(); Table.more(Left);) {
      uint32_t Offset = Table.u2();
      Body.Lines.emplace_back(Offset, Table.u2());
    }
  }
  llvm::sort(Body.Lines);
  return Body;
}

uint32_t Code::lineAt(uint32_t Offset) const {
  auto After = llvm::upper_bound(Lines, std::pair(Offset, NoIndex));
  return After == Lines.begin() ? 0 : After[-1].second;
}

namespace {
class AnnotationWalker {
public:
  using Item = ClassFile::Item;
  AnnotationWalker(const ClassFile &Class, StringRef Body,
                   function_ref<void(Item, uint32_t)> Visit)
      : Class(Class), In(Class.reader(Body)), Visit(Visit) {}

  void parameters() {
    for (uint32_t Left = visit(Item::Number, In.u1()); In.more(Left);)
      annotations(/*OnTypes=*/false);
  }
  void annotations(bool OnTypes) {
    for (uint32_t Left = visit(Item::Number, In.u2()); In.more(Left);) {
      if (OnTypes)
        typeTarget();
      annotation(0);
    }
  }
  void value(unsigned Depth);

private:
  uint32_t visit(Item What, uint32_t Value) {
    Visit(What, Value);
    return Value;
  }
  void annotation(unsigned Depth) {
    visit(Item::Type, In.u2());
    for (uint32_t Left = visit(Item::Number, In.u2()); In.more(Left);) {
      visit(Item::Constant, In.u2());
      value(Depth + 1);
    }
  }
  /// Which type of a declaration is annotated, and the path into it.
  void typeTarget() {
    enum : uint8_t {
      Supertype = 0x10,
      ClassBound,
      MethodBound,
      Field,
      Result,
      Receiver,
      Parameter,
      Throws
    };
    uint32_t Target = visit(Item::Number, In.u1());
    if (Target < Supertype || Target == Parameter)
      visit(Item::Number, In.u1());
    else if (Target < Field || Target == Throws)
      visit(Item::Number, In.u2());
    for (uint32_t Left = visit(Item::Number, In.u1()); In.more(Left);)
      visit(Item::Number, In.u2());
  }

  const ClassFile &Class;
  ByteReader In;
  function_ref<void(Item, uint32_t)> Visit;
};
} // namespace

std::string ClassFile::describeDamage() const {
  if (!IsTooDeep)
    return "a damaged class file";
  return fmt::format("a class file whose annotations or constants nest deeper "
                     "than the limit of {}",
                     MaxDepth);
}

void AnnotationWalker::value(unsigned Depth) {
  Class.checkDepth(Depth);
  if (Class.Damaged)
    return;
  uint32_t Kind = visit(Item::Number, In.u1());
  if (Kind == '@') {
    annotation(Depth);
  } else if (Kind == '[') {
    for (uint32_t Left = visit(Item::Number, In.u2()); In.more(Left);)
      value(Depth + 1);
  } else {
    visit(Kind == 'c' || Kind == 'e' ? Item::Type : Item::Constant, In.u2());
    if (Kind == 'e')
      visit(Item::Constant, In.u2());
  }
}

bool ClassFile::walkAnnotations(
    const Attribute &A, function_ref<void(Item, uint32_t)> Visit) const {
  AnnotationWalker Walker(*this, A.Body, Visit);
  StringRef Title = A.Name;
  bool IsRuntime = Title.consume_front("RuntimeVisible") ||
                   Title.consume_front("RuntimeInvisible");
  if (Title == "AnnotationDefault")
    Walker.value(0);
  else if (IsRuntime && Title == "ParameterAnnotations")
    Walker.parameters();
  else if (IsRuntime && (Title == "Annotations" || Title == "TypeAnnotations"))
    Walker.annotations(Title == "TypeAnnotations");
  else
    return false;
  return true;
}
