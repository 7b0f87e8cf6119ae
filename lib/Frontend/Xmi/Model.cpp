#include "Model.h"

#include "Frontend/Xml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace wright;
using namespace wright::xmi;

void Element::set(StringRef Key, StringRef Value) {
  Value = Value.copy(In->Memory);
  for (Field &F : Fields) {
    if (F.Key == Key) {
      F.Value = Value;
      return;
    }
  }
  SmallVector<Field, 8> Longer(Fields.begin(), Fields.end());
  Longer.push_back({Key, Value});
  Fields = ArrayRef(Longer).copy(In->Memory);
}

Element *Element::child(StringRef Key) const {
  for (Element &Child : children())
    if (Child.Role == Key)
      return &Child;
  return nullptr;
}

Element *Element::enclosing(StringRef Metaclass) const {
  Element *Outer = Parent;
  while (Outer && !Outer->is(Metaclass))
    Outer = Outer->Parent;
  return Outer;
}

void Element::walk(function_ref<bool(Element &)> Visit) const {
  for (Element &Child : children())
    if (Visit(Child))
      Child.walk(Visit);
}

SmallVector<Element *, 2> Element::all(StringRef Key) const {
  SmallVector<Element *, 2> Found;
  for (const Field &F : Fields) {
    if (F.Key != Key)
      continue;
    // Some ids hold blanks, so the whole value has the first claim.
    if (Element *Whole = In->resolve(F.Value)) {
      Found.push_back(Whole);
      continue;
    }
    for (StringRef Word : llvm::split(F.Value, ' '))
      if (Element *Listed = In->resolve(Word.trim()))
        Found.push_back(Listed);
  }
  for (Element &Child : children())
    if (Child.Role == Key)
      Found.push_back(&Child);
  return Found;
}

Element *Element::one(StringRef Key) const {
  SmallVector<Element *, 2> Found = all(Key);
  return Found.empty() ? nullptr : Found.front();
}

Element &Document::add(Element *Parent, StringRef Type, StringRef Role,
                       Loc Where) {
  auto *E = new (Memory) Element;
  E->Type = Type;
  E->Role = Role;
  E->In = this;
  E->Parent = Parent;
  E->Where = Where;
  E->Position = Elements.size();
  if (Parent) {
    (Parent->Last ? Parent->Last->Next : Parent->First) = E;
    Parent->Last = E;
  }
  Elements.push_back(E);
  return *E;
}

void Document::define(StringRef Id, Element &E) {
  if (!Id.empty())
    Ids.try_emplace(llvm::CachedHashStringRef(Id), &E);
}

std::string xmi::fileOfHref(StringRef Href) {
  StringRef Name = llvm::sys::path::filename(Href.split('#').first);
  std::string Plain;
  while (!Name.empty()) {
    unsigned char Byte = Name.front();
    bool Escaped = Byte == '%' && Name.size() > 2 &&
                   !Name.substr(1, 2).getAsInteger(16, Byte);
    Plain += static_cast<char>(Byte);
    Name = Name.drop_front(Escaped ? 3 : 1);
  }
  return Plain;
}

Element *Document::resolve(StringRef Reference) const {
  if (Element *Local = Ids.lookup(llvm::CachedHashStringRef(Reference)))
    return Local;
  auto [Path, Fragment] = Reference.rsplit('#');
  if (Fragment.empty())
    return nullptr;
  // Eclipse may add "?Model/Class?" to say what the id stood for.
  llvm::CachedHashStringRef Id(Fragment.split('?').first);
  if (Path.empty())
    return Ids.lookup(Id);
  std::string Name = fileOfHref(Path);
  for (const Document *Other : Linked)
    if (llvm::sys::path::filename(Other->File.Path) == Name)
      return Other->Ids.lookup(Id);
  // The members of an archive go by names that only their tool knows.
  for (const Document *Other : Linked)
    if (Element *Found = Other == this ? nullptr : Other->Ids.lookup(Id))
      return Found;
  return nullptr;
}

/// The metaclass that XMI 2 may leave out for the elements of a feature.
static StringRef impliedType(StringRef Role) {
  return llvm::StringSwitch<StringRef>(Role)
      .Case("transition", "Transition")
      .Case("trigger", "Trigger")
      .Case("region", "Region")
      .Case("connectionPoint", "Pseudostate")
      .Case("connection", "ConnectionPointReference")
      .Case("lifeline", "Lifeline")
      .Case("message", "Message")
      .Case("operand", "InteractionOperand")
      .Cases("ownedAttribute", "ownedEnd", "Property")
      .Case("ownedPort", "Port")
      .Case("ownedOperation", "Operation")
      .Case("ownedParameter", "Parameter")
      .Case("generalization", "Generalization")
      .Case("interfaceRealization", "InterfaceRealization")
      .Case("nestedPackage", "Package")
      .Default("");
}

namespace {
/// The attributes that belong to XMI itself.
struct Bookkeeping {
  StringRef Id, Reference, Type, Value;
  /// Whether the tag applies a stereotype, whose name can be any metaclass's.
  bool IsStereotype = false;
};

class Builder final : public xml::Handler {
public:
  explicit Builder(Document &Doc) : Doc(Doc) {}

  bool start(const xml::Tag &Opened) override;
  void end() override;
  void text(StringRef Piece) override {
    if (Skipped == 0 && Open.back().TakesText)
      Text += Piece;
  }

private:
  struct Frame {
    /// Null if the tag is only the name of a feature of Owner.
    Element *Self;
    Element *Owner;
    StringRef Role;
    size_t FirstField;
    bool TakesText, InExtension;
  };

  StringRef keep(StringRef Name) { return Names.save(Name); }
  Bookkeeping readAttributes(const xml::Tag &Opened, bool InExtension);
  void addField(StringRef Key, StringRef Value) {
    Fields.push_back({keep(Key), Value.copy(Doc.Memory)});
  }
  void openElement(const xml::Tag &Opened, StringRef Type, StringRef Role,
                   StringRef Id, size_t FirstField);
  void openExtension(const xml::Tag &Opened, size_t FirstField);

  Document &Doc;
  llvm::UniqueStringSaver Names{Doc.Memory};
  std::vector<Frame> Open{{nullptr, nullptr, "", 0, false, false}};
  /// The fields of the open elements, outermost first.
  std::vector<Field> Fields;
  std::string Text;
  /// The depth within a subtree that is of no interest.
  unsigned Skipped = 0;
};
} // namespace

/// Appends the attributes that are features to Fields, and returns the others.
Bookkeeping Builder::readAttributes(const xml::Tag &Opened, bool InExtension) {
  Bookkeeping Own;
  for (const xml::Attribute &A : Opened.Attributes) {
    StringRef Name = A.Name;
    bool OfXmi = !A.Prefix.empty() || Name.consume_front("xmi.");
    if (OfXmi && Name == "id")
      Own.Id = A.Value;
    else if (OfXmi && Name == "type")
      Own.Type = A.Value.substr(A.Value.rfind(':') + 1);
    else if (!InExtension && (OfXmi ? Name == "idref" : Name == "href"))
      Own.Reference = A.Value;
    else if (!InExtension && OfXmi && Name == "value")
      Own.Value = A.Value;
    else if (InExtension || !OfXmi)
      addField(Name, A.Value);
    Own.IsStereotype |= Name.starts_with("base_");
  }
  return Own;
}

void Builder::openElement(const xml::Tag &Opened, StringRef Type,
                          StringRef Role, StringRef Id, size_t FirstField) {
  bool InExtension = Open.back().InExtension;
  Element &E = Doc.add(Open.back().Owner, keep(Type), keep(Role), Opened.loc());
  E.Id = Id.copy(Doc.Memory);
  // Extensions repeat the model, ids included.
  if (InExtension)
    Doc.Elements.pop_back();
  Open.push_back({&E, &E, "", FirstField, false, InExtension});
}

void Builder::openExtension(const xml::Tag &Opened, size_t FirstField) {
  openElement(Opened, "Extension", "Extension", "", FirstField);
  Doc.Extensions.push_back(Doc.Elements.back());
  Doc.Elements.pop_back();
  Open.back().InExtension = true;
}

bool Builder::start(const xml::Tag &Opened) {
  if (Skipped || Opened.Name == "eAnnotations") {
    ++Skipped;
    return true;
  }
  if (Open.size() == 1)
    Doc.RootTag = keep(Opened.Name);
  Open.back().TakesText = false;
  Frame Outer = Open.back();
  size_t FirstField = Fields.size();
  Bookkeeping Own = readAttributes(Opened, Outer.InExtension);
  // XMI 1.0 spells out `Foundation.Core.Class`, and XMI 1 `Class.feature`.
  StringRef Name = Opened.Name.substr(Opened.Name.rfind('.') + 1);
  bool IsFeature = !Name.empty() && !llvm::isUpper(Name.front());
  bool IsWrapper = IsFeature && Name.size() != Opened.Name.size();
  StringRef Role = IsFeature ? Name : Outer.Role;

  if (Outer.InExtension) {
    openElement(Opened, Name, Name, Own.Id, FirstField);
  } else if (Name == "Extension" ? Opened.Prefix.equals_insensitive("xmi")
                                 : Opened.Name.starts_with("XMI.extension")) {
    openExtension(Opened, FirstField);
  } else if (Own.IsStereotype || (!Own.Reference.empty() && Own.Id.empty())) {
    Fields.resize(FirstField);
    if (!Own.IsStereotype)
      addField(Role, Own.Reference);
    if (Own.Reference.contains('#'))
      Doc.Wanted.insert(fileOfHref(Own.Reference));
    Skipped = 1;
  } else if (IsWrapper || (IsFeature && Opened.Attributes.empty() &&
                           (Name == "body" || Name == "name" ||
                            Name == "value" || Name == "exporter"))) {
    Fields.resize(FirstField);
    if (!Own.Value.empty())
      addField(Name, Own.Value);
    Text.clear();
    Open.push_back({nullptr, Outer.Owner, keep(Name), 0, true, false});
  } else {
    StringRef Type = !Own.Type.empty() ? Own.Type
                     : IsFeature       ? impliedType(Name)
                                       : Name;
    openElement(Opened, Type, Role, Own.Id, FirstField);
  }
  return true;
}

void Builder::end() {
  if (Skipped) {
    --Skipped;
    return;
  }
  Frame Done = Open.back();
  Open.pop_back();
  if (Done.Self) {
    Done.Self->Fields =
        ArrayRef(Fields).drop_front(Done.FirstField).copy(Doc.Memory);
    Fields.resize(Done.FirstField);
  } else if (StringRef Value = StringRef(Text).trim();
             Done.TakesText && !Value.empty()) {
    addField(Done.Role, Value);
  }
}

std::unique_ptr<Document> Document::read(const Source &File, Session &S) {
  auto Doc = std::make_unique<Document>();
  Doc->File = File;
  if (Builder Receiver(*Doc); !xml::parse(File, Receiver, S))
    return nullptr;
  Doc->Ids.reserve(Doc->Elements.size());
  for (Element *E : Doc->Elements)
    Doc->define(E->Id, *E);
  for (const Element *E : ArrayRef(Doc->Elements).take_front(8))
    Doc->Exporter += E->get("exporter").lower();
  for (const Element *E : ArrayRef(Doc->Extensions).take_front(1))
    Doc->Exporter += E->get("extender").lower();
  return Doc;
}
