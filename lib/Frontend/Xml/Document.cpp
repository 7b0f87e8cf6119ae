#include "Frontend/Xml.h"

#include "llvm/Support/StringSaver.h"

using namespace wright;
using namespace wright::xml;

const Element *Element::child(StringRef Name) const {
  for (const Element &Child : children())
    if (Child.Name == Name)
      return &Child;
  return nullptr;
}

class Document::Builder final : public Handler {
public:
  explicit Builder(Document &Doc) : Doc(Doc), Names(Doc.Memory) {}

  bool start(const Tag &Opened) override {
    auto *E = new (Doc.Memory) Element;
    E->Name = keep(Opened.Name);
    E->Prefix = keep(Opened.Prefix);
    E->Namespace = keep(Opened.Namespace);
    E->Spelling = Opened.Spelling;
    E->Whole = Opened.Whole;
    MutableArrayRef<Attribute> Attributes =
        ArrayRef(Opened.Attributes).copy(Doc.Memory);
    for (Attribute &A : Attributes)
      A = {keep(A.Name), keep(A.Prefix), keep(A.Namespace),
           A.Value.copy(Doc.Memory)};
    E->Attributes = Attributes;
    if (!Open.empty()) {
      Frame &Outer = Open.back();
      E->Parent = Outer.Self;
      (Outer.LastChild ? Outer.LastChild->Next : Outer.Self->FirstChild) = E;
      Outer.LastChild = E;
    }
    Open.push_back({E, nullptr, Pending.size()});
    Doc.Elements.push_back(E);
    return true;
  }

  void end() override {
    Frame Done = Open.pop_back_val();
    Done.Self->Text =
        StringRef(Pending).substr(Done.TextStart).trim().copy(Doc.Memory);
    Pending.resize(Done.TextStart);
  }

  void text(StringRef Piece) override { Pending += Piece; }

private:
  struct Frame {
    Element *Self, *LastChild;
    size_t TextStart;
  };

  StringRef keep(StringRef Name) {
    return Name.empty() ? StringRef() : Names.save(Name);
  }

  Document &Doc;
  llvm::UniqueStringSaver Names;
  SmallVector<Frame> Open;
  /// The character data of the open elements, outermost first.
  std::string Pending;
};

std::optional<Document> Document::read(const Source &File, Session &S) {
  Document Doc;
  if (Builder Receiver(Doc); !parse(File, Receiver, S))
    return std::nullopt;
  return Doc;
}
