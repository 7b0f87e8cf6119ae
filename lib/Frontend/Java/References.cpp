#include "References.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::java;

static StringRef simpleName(StringRef Name) {
  Name = Name.substr(Name.rfind('/') + 1);
  size_t Dollar = Name.drop_back(!Name.empty()).rfind('$');
  return Name.substr(Dollar + 1);
}

std::string java::dotted(StringRef Name) {
  std::string Text = Name.str();
  std::ranges::replace(Text, '/', '.');
  return Text;
}

static SmallVector<StringRef> parametersOf(StringRef Descriptor) {
  SmallVector<StringRef> Types;
  for (StringRef Rest = Descriptor.substr(1).split(')').first; !Rest.empty();) {
    size_t Last = std::min(Rest.find_first_not_of('['), Rest.size() - 1);
    if (Rest[Last] == 'L')
      Last = std::min(Rest.find(';'), Rest.size() - 1);
    Types.push_back(Rest.take_front(Last + 1));
    Rest = Rest.drop_front(Last + 1);
  }
  return Types;
}

static std::string spellMethod(StringRef Name, StringRef Descriptor,
                               const llvm::SmallBitVector &Qualified = {}) {
  std::string Text = Name.str() + "(";
  for (auto [I, Type] : llvm::enumerate(parametersOf(Descriptor))) {
    StringRef Element = Type.ltrim('[');
    size_t Dimensions = Type.size() - Element.size();
    if (I)
      Text += ',';
    if (!Element.consume_front("L"))
      Text += llvm::StringSwitch<StringRef>(Element)
                  .Case("I", "int")
                  .Case("Z", "boolean")
                  .Case("J", "long")
                  .Case("B", "byte")
                  .Case("C", "char")
                  .Case("D", "double")
                  .Case("F", "float")
                  .Default("short");
    else if (I < Qualified.size() && Qualified[I])
      Text += dotted(Element.rtrim(';'));
    else
      Text += simpleName(Element.rtrim(';'));
    while (Dimensions-- > 0)
      Text += "[]";
  }
  return Text + ")";
}

StringRef MethodSpeller::titleOf(StringRef Owner, StringRef Name) {
  return Name == "<init>" ? simpleName(Owner) : Name;
}

void MethodSpeller::add(const ClassFile &Class) {
  for (const Member &M : Class.Methods) {
    Overloads &Known =
        Methods
            .try_emplace(spellMethod(titleOf(Class.Name, M.Name), M.Descriptor),
                         Overloads{M.Descriptor, {}})
            .first->second;
    if (Known.Descriptor == M.Descriptor)
      continue;
    SmallVector<StringRef> First = parametersOf(Known.Descriptor),
                           Own = parametersOf(M.Descriptor);
    Known.Unclear.resize(First.size());
    for (size_t I = 0; I < std::min(First.size(), Own.size()); ++I)
      if (First[I] != Own[I])
        Known.Unclear.set(I);
  }
}

std::string MethodSpeller::spell(StringRef Name, StringRef Descriptor) const {
  std::string Short = spellMethod(Name, Descriptor);
  auto Known = Methods.find(Short);
  return Known == Methods.end() || Known->second.Unclear.none()
             ? Short
             : spellMethod(Name, Descriptor, Known->second.Unclear);
}

/// Visits the classes in a descriptor or a generic signature. For
/// `Outer<T>.Inner` that is the outer class, into which the inner one folds.
static void forEachType(StringRef Text, function_ref<void(StringRef)> Visit) {
  // Within the leading <...>, a parameter's name comes before each first bound.
  bool InParameters = Text.consume_front("<"), ExpectsName = InParameters;
  size_t Depth = 0;
  while (!Text.empty()) {
    if (ExpectsName && Text.front() != ':' && Text.front() != '>')
      Text = Text.substr(Text.find(':'));
    ExpectsName = false;
    char C = Text.empty() ? ';' : Text.front();
    Text = Text.substr(1);
    if (C == 'L' || C == 'T' || C == '.') {
      StringRef Name = Text.take_front(Text.find_first_of(";<."));
      Text = Text.drop_front(Name.size());
      if (C == 'L')
        Visit(Name);
    } else if (C == '<') {
      ++Depth;
    } else if (C == '>' && Depth > 0) {
      --Depth;
    } else if (C == '>') {
      InParameters = false;
    } else if (C == ';') {
      ExpectsName = InParameters && Depth == 0;
    }
  }
}

namespace {
class ReferenceFinder {
public:
  ReferenceFinder(const ClassFile &Class, const MethodSpeller &Speller,
                  function_ref<void(const Reference &)> Visit)
      : Class(Class), Speller(Speller), Visit(Visit),
        Spelled(Class.Pool.size()), Seen(Class.Pool.size()) {}

  void run(ArrayRef<Code> Bodies);

private:
  void mention(StringRef Target, Dependency Kind = Dependency::Association,
               StringRef Used = "");
  void mentionTypes(StringRef Text, Dependency Kind = Dependency::Association) {
    forEachType(Text, [&](StringRef Target) { mention(Target, Kind); });
  }
  void mentionAttributes(ArrayRef<Attribute> List);
  void mentionMember(uint32_t Index, bool IsSpecial);
  void skipPermitted();
  void mentionConstant(uint32_t Index, bool IsSpecial = false);

  const ClassFile &Class;
  const MethodSpeller &Speller;
  function_ref<void(const Reference &)> Visit;
  /// How each method in the pool is spelled, once it has been.
  std::vector<std::string> Spelled;
  llvm::BitVector Seen;
  uint32_t Line = 0;
  StringRef Within;
};
} // namespace

void ReferenceFinder::mention(StringRef Target, Dependency Kind,
                              StringRef Used) {
  if (Target.starts_with("["))
    mentionTypes(Target);
  else if (!Target.empty() && Target != Class.Name)
    Visit({Target, Kind, Used, Line, Within});
}

void ReferenceFinder::mentionAttributes(ArrayRef<Attribute> List) {
  for (const Attribute &A : List) {
    ByteReader In = Class.reader(A.Body);
    if (A.Name == "Signature") {
      mentionTypes(Class.text(In.u2()));
    } else if (A.Name == "Exceptions") {
      for (uint32_t Left = In.u2(); In.more(Left);)
        mentionConstant(In.u2());
    } else if (!A.Name.starts_with("RuntimeInvisible")) {
      Class.walkAnnotations(A, [&](ClassFile::Item What, uint32_t Value) {
        if (What == ClassFile::Item::Type)
          mentionTypes(Class.text(Value));
      });
    }
  }
}

void ReferenceFinder::mentionMember(uint32_t Index, bool IsSpecial) {
  const Constant &C = Class.constant(Index);
  StringRef Owner = Class.className(C.First);
  StringRef Name = Class.text(Class.constant(C.Second).First);
  StringRef Descriptor = Class.text(Class.constant(C.Second).Second);
  if (Class.Damaged)
    return;
  Seen.set(C.First).set(C.Second);
  bool IsConstructor = Name == "<init>";
  if (Spelled[Index].empty())
    Spelled[Index] =
        C.Kind == Tag::Fieldref
            ? Name.str()
            : Speller.spell(MethodSpeller::titleOf(Owner, Name), Descriptor);
  if (IsSpecial && !IsConstructor)
    mention(Owner, Dependency::Association, "super." + Spelled[Index]);
  else
    mention(Owner, Dependency::Association, Spelled[Index]);
  mentionTypes(Descriptor);
}

void ReferenceFinder::mentionConstant(uint32_t Index, bool IsSpecial) {
  SmallVector<uint32_t, 8> Pending{Index};
  while (!Pending.empty() && !Class.Damaged) {
    uint32_t Next = Pending.pop_back_val();
    const Constant &C = Class.constant(Next);
    if (Class.Damaged)
      return;
    bool IsFirst = !Seen[Next];
    Seen.set(Next);
    switch (C.Kind) {
    case Tag::Class:
      mention(Class.className(Next));
      break;
    case Tag::MethodHandle:
      if (Class.constant(C.Second).Kind != Tag::MethodHandle)
        Pending.push_back(C.Second);
      break;
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
      mentionMember(Next, IsSpecial);
      break;
    case Tag::NameAndType:
    case Tag::MethodType:
      mentionTypes(Class.text(C.Kind == Tag::MethodType ? C.First : C.Second));
      break;
    case Tag::Dynamic:
    case Tag::InvokeDynamic:
      // These may refer to each other, so each is opened once.
      if (IsFirst && C.First < Class.Bootstraps.size()) {
        Pending.push_back(C.Second);
        llvm::append_range(Pending, Class.Bootstraps[C.First]);
      }
      break;
    default:
      break;
    }
  }
}

/// A sealed class needs none of its subclasses, nor the classes that those are
/// nested in.
void ReferenceFinder::skipPermitted() {
  ByteReader In =
      Class.reader(findAttribute(Class.Extras, "PermittedSubclasses"));
  llvm::StringSet<> Names;
  for (uint32_t Left = In.rest().empty() ? 0 : In.u2(); In.more(Left);)
    for (StringRef Name = Class.className(In.u2()); Names.insert(Name).second;)
      Name = Name.rsplit('$').first;
  for (uint32_t Index = 1; !Names.empty() && Index < Class.Pool.size(); ++Index)
    if (Class.Pool[Index].Kind == Tag::Class &&
        Names.contains(Class.className(Index)))
      Seen.set(Index);
}

void ReferenceFinder::run(ArrayRef<Code> Bodies) {
  for (StringRef Supertype : Class.Supertypes)
    mention(Supertype, Dependency::Inheritance);
  mentionAttributes(Class.Extras);
  for (const Member &Field : Class.Fields) {
    Within = Field.Name;
    mentionTypes(Field.Descriptor, Field.Flags & Static
                                       ? Dependency::Association
                                       : Dependency::Aggregation);
    mentionAttributes(Field.Extras);
  }
  for (auto [Method, Body] : llvm::zip(Class.Methods, Bodies)) {
    Within = Method.Name;
    Line = Body.lineAt(0);
    mentionTypes(Method.Descriptor);
    mentionAttributes(Method.Extras);
    for (const Instruction &I : Body.Instructions) {
      if (I.Constant) {
        Line = Body.lineAt(I.Offset);
        mentionConstant(I.Constant, I.Op == InvokeSpecial);
      }
    }
    for (const Handler &H : Body.Handlers) {
      Line = Body.lineAt(H.Target);
      mentionConstant(H.CatchType);
    }
  }
  // What is left in the pool: the owners of inlined constants, for example.
  Line = 0;
  Within = "";
  skipPermitted();
  for (uint32_t Index = 1; Index < Class.Pool.size(); ++Index)
    if (!Seen[Index] && (Class.Pool[Index].Kind == Tag::Class ||
                         Class.Pool[Index].Kind == Tag::NameAndType))
      mentionConstant(Index);
}

void java::forEachReference(const ClassFile &Class, ArrayRef<Code> Bodies,
                            const MethodSpeller &Speller,
                            function_ref<void(const Reference &)> Visit) {
  ReferenceFinder(Class, Speller, Visit).run(Bodies);
}
