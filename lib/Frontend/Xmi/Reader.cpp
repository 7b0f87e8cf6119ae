// Opens XMI files and the archives that hold them, and joins those that refer
// to one another into one model.

#include "../Uml/Parts.h"
#include "Import.h"

#include "Frontend/Zip.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/Support/Path.h"

using namespace wright;
using namespace wright::xmi;

namespace {
/// What a model holds, for `summary`: the other units show only what is used.
class Inventory final : public Unit {
public:
  static constexpr StringLiteral Kind = "uml";

  explicit Inventory(const Model &Of)
      : Unit(Kind, Of.Name, Of.Where), Found(Of.Found) {}

  void print(raw_ostream &OS) const override {
    OS << "# UML model " << quoteIfNeeded(name()) << '\n';
  }
  Record summarize() const override {
    return {{"machines", Found.Machines},
            {"states", Found.States},
            {"finals", Found.Finals},
            {"pseudostates", Found.Pseudostates},
            {"transitions", Found.Transitions},
            {"interactions", Found.Interactions},
            {"lifelines", Found.Lifelines},
            {"messages", Found.Messages},
            {"fragments", Found.Fragments},
            {"classes", Found.Classes},
            {"assocClasses", Found.AssociationClasses},
            {"interfaces", Found.Interfaces},
            {"associations", Found.Associations},
            {"generalizations", Found.Generalizations},
            {"dependencies", Found.Dependencies}};
  }

private:
  Counts Found;
};

/// One file of the command line.
struct Input {
  Source File;
  std::vector<std::unique_ptr<Document>> Documents = {};
  /// ArgoUML's sequence diagrams.
  std::vector<Source> Diagrams = {};
};
} // namespace

void Model::index() {
  uint32_t Number = 0;
  for (const auto &Doc : Documents)
    for (Element *E : Doc->Elements)
      ByType[E->Type].emplace_back(Number++, E);
}

std::vector<Element *> Model::ofType(ArrayRef<StringRef> Metaclasses) const {
  std::vector<std::pair<uint32_t, Element *>> Matches;
  for (StringRef Metaclass : Metaclasses) {
    if (auto Known = ByType.find(Metaclass); Known != ByType.end()) {
      auto Added = Matches.insert(Matches.end(), Known->second.begin(),
                                  Known->second.end());
      std::inplace_merge(Matches.begin(), Added, Matches.end());
    }
  }
  auto Elements = llvm::make_second_range(Matches);
  return {Elements.begin(), Elements.end()};
}

static bool isModelMember(StringRef Name) {
  if (Name.starts_with("__MACOSX/"))
    return false;
  // The proxies in a MagicDraw archive are copies of other projects.
  if (Name.ends_with("uml_model.model") ||
      Name.ends_with("uml_model.shared_model"))
    return !Name.starts_with("proxy");
  return llvm::is_contained<StringRef>(
      {".xmi", ".uml", ".mdxml", ".xml"},
      llvm::sys::path::extension(Name).lower());
}

static void unpack(Input &In, Session &S) {
  size_t Errors = S.Diags.numErrors();
  forEachZipMember(
      In.File, S.Diags,
      [](StringRef Name) {
        return isModelMember(Name) || Name.ends_with(".pgml");
      },
      [&](StringRef Name, StringRef Bytes) {
        bool IsDiagram = Name.ends_with(".pgml");
        if (IsDiagram && !Bytes.contains("SequenceDiagram"))
          return;
        Source Member = S.Sources.add((In.File.Path + "!" + Name).str(), Bytes);
        if (IsDiagram)
          In.Diagrams.push_back(Member);
        else if (auto Doc = Document::read(Member, S))
          In.Documents.push_back(std::move(Doc));
      });
  if (In.Documents.empty() && S.Diags.numErrors() == Errors)
    S.Diags.error(In.File.wholeFile(), "this archive holds no XMI file");
}

/// Reads \p File, or hands it to the reader that its root tag calls for.
static Input open(const Source &File, const Registry &Known, Module &M,
                  Session &S) {
  Input In{File};
  if (looksLikeZip(File.Text)) {
    unpack(In, S);
  } else if (File.Text.ltrim().starts_with("@start")) {
    S.Diags.error(File.wholeFile(),
                  "this is PlantUML, not XMI; read it with -x plantuml");
  } else if (auto Doc = Document::read(File, S)) {
    if (Doc->RootTag != "scxml" && Doc->RootTag != "pnml")
      In.Documents.push_back(std::move(Doc));
    else if (const ReaderInfo *Other = Known.findReader(Doc->RootTag, S.Diags))
      Other->Read(File, M, S);
  }
  return In;
}

static void importModel(ArrayRef<Input *> Inputs, Module &M, Session &S) {
  const Source &First = Inputs.front()->File;
  Model Whole(First.stem(), First.wholeFile(), S);
  for (Input *In : Inputs)
    for (const Source &Diagram : In->Diagrams)
      readArgoDiagram(Diagram, *In->Documents.front(), Whole, S);
  for (Input *In : Inputs)
    for (auto &Doc : In->Documents)
      Whole.Documents.push_back(std::move(Doc));
  for (auto &Doc : Whole.Documents)
    for (const auto &Other : Whole.Documents)
      Doc->Linked.push_back(Other.get());
  for (auto &Doc : Whole.Documents)
    applyHabits(*Doc, Whole);
  Whole.index();

  importMachines(Whole, M);
  importInteractions(Whole, M);
  importClasses(Whole, M);
  const Counts &Found = Whole.Found;
  if (Found.Machines + Found.Interactions + Found.Classes + Found.Interfaces +
          Whole.ofType({"Stimulus", "Signal"}).size() !=
      0)
    M.add(std::make_unique<Inventory>(Whole));
  else if (Whole.ofType({"XMI", "Model", "Package", "Profile"}).empty())
    S.Diags.error(Whole.Where, "this is not XMI: its outermost tag is <{}>",
                  Whole.Documents.front()->RootTag);
  else
    S.Diags.error(Whole.Where,
                  "this file holds no UML state machine, interaction or class");
}

static void readXmi(ArrayRef<Source> Files, const Registry &Known, Module &M,
                    Session &S) {
  std::vector<Input> Inputs;
  for (const Source &File : Files)
    if (Input In = open(File, Known, M, S); !In.Documents.empty())
      Inputs.push_back(std::move(In));

  llvm::IntEqClasses Models(Inputs.size());
  for (auto [From, In] : llvm::enumerate(Inputs))
    for (auto [To, Other] : llvm::enumerate(Inputs))
      for (const auto &Doc : In.Documents)
        if (Doc->Wanted.contains(llvm::sys::path::filename(Other.File.Path)))
          Models.join(From, To);
  Models.compress();
  std::vector<std::vector<Input *>> Groups(Models.getNumClasses());
  for (auto [Number, In] : llvm::enumerate(Inputs))
    Groups[Models[Number]].push_back(&In);
  for (const std::vector<Input *> &Group : Groups)
    importModel(Group, M, S);
}

void registerXmiReader(Registry &R) {
  R.addReader(
      {.Name = "xmi",
       .Extensions = {".xmi", ".uml", ".xml", ".zargo", ".mdzip", ".mdxml"},
       .Summary = "UML state machines, interactions and classes",
       .Read = [&R](ArrayRef<Source> Files, Module &M,
                    Session &S) { readXmi(Files, R, M, S); },
       .Holds = Content::Bytes,
       .Link = uml::spreadOmissions});
}
