// Configurations: their instances and constraints.

#include "Elaborator.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

bool Elaborator::spend(uint64_t Amount, Loc Where) {
  if (Expansion.exhausted() || Diags.hasTooManyErrors())
    return false;
  if (!Expansion.spend(Amount))
    Diags.error(Where,
                "arrays and hierarchy expand past the limit of {} instances, "
                "ports and attachments",
                MaxExpansion);
  return !Expansion.exhausted();
}

void Elaborator::expand(
    ArrayRef<ast::Dimension> Dimensions, Environment Env,
    function_ref<void(ArrayRef<int64_t>, ArrayRef<int64_t>)> Visit,
    Environment Indices) {
  if (Dimensions.empty()) {
    Visit(Indices, Env);
    return;
  }
  const ast::Dimension &D = Dimensions.front();
  if (Indices.size() >= MaxSlots) {
    Diags.error(D.Domain.Where, "an array is limited to {} indices", MaxSlots);
    return;
  }
  auto Values = Calc.domain(D.Domain, Env);
  if (!Values || !spend(Values->size(), D.Domain.Where))
    return;
  // A grid that is too large is refused before any of it is made.
  uint64_t Cells = Values->size();
  for (const ast::Dimension &Next : Dimensions.drop_front()) {
    if (!Indices.empty() || !Cells || !isFixedBy(Next.Domain, Env.size()))
      break;
    auto More = Calc.domain(Next.Domain, Env);
    Cells *= More ? More->size() : 0;
    if (!More ||
        (Cells > Expansion.remaining() && !spend(Cells, Next.Domain.Where)))
      return;
  }
  bool IsNamed = !D.Variable.Text.empty();
  Env.resize(Env.size() + IsNamed);
  Indices.push_back(0);
  size_t ErrorsBefore = Diags.numErrors();
  for (int64_t Value : *Values) {
    Indices.back() = Value;
    if (IsNamed)
      Env.back() = Value;
    expand(Dimensions.drop_front(), Env, Visit, Indices);
    // The other values would only repeat the complaint.
    if (Diags.numErrors() != ErrorsBefore || Expansion.exhausted())
      return;
  }
}

void Elaborator::addInstances(Level &L) {
  llvm::StringMap<Loc> Seen;
  for (const ast::Instance &Decl : L.Frame.Instances) {
    size_t ErrorsBefore = Diags.numErrors();
    auto Add = [&](ArrayRef<int64_t> Indices, ArrayRef<int64_t> Env) {
      std::string Name = Calc.Values.withIndices(Decl.Name.Text, Indices);
      if (!declareOnce(Seen, {Name, Decl.Name.Where}, "instance", Diags))
        return;
      InstanceId &Id = L.Instances[Name];
      if (!Decl.Type)
        return;
      const ElementType *Type = typeOf(Decl, Env);
      if (Type && spend(Type->Interfaces.size() +
                            (Type->Nested ? Type->Nested->Instances.size() +
                                                Type->Nested->Attachments.size()
                                          : 0),
                        Decl.Name.Where))
        Id = L.Config.instantiate({Name, Decl.Name.Where, Type, L.Parent});
    };
    expand(Decl.Dimensions, Environment(L.Env), Add);
    L.IsPartial |=
        !Decl.Dimensions.empty() && Diags.numErrors() != ErrorsBefore;
  }
}

std::vector<ConstraintResult> Elaborator::fill(Level &L) {
  addInstances(L);
  addAttachments(L);
  addBindings(L);
  addExposed(L);
  std::vector<ConstraintResult> Results;
  std::vector<const ast::Frame *> Sources = L.Frame.Styles;
  Sources.push_back(&L.Frame);
  for (const ast::Frame *F : Sources) {
    for (const ast::Constraint &C : F->Constraints) {
      if (Diags.numErrors())
        return Results;
      Results.push_back({F->Name.Text.str(), L.Frame.Name.Text.str(), C.Text,
                         C.Predicate.Where, Verdict::Pass, ""});
      evaluateConstraint(C.Predicate, F == &L.Frame ? L.Env : std::nullopt,
                         Program.Values, L.Config, L.Parent, Results.back(),
                         Diags);
    }
  }
  return Results;
}

void Elaborator::collectTypes(Architecture &A) const {
  llvm::DenseSet<const ElementType *> Seen;
  for (const Instance &I : A.System.Instances) {
    if (Seen.insert(I.Type).second) {
      const TypeInfo &Info = *InfoOf.lookup(I.Type);
      A.Types.push_back(Info.Type);
      llvm::append_range(A.Constraints, Info.Constraints);
    }
  }
  // A waiver in another configuration is that one's alone.
  for (const ast::Frame &F : Program.Frames)
    if (F.Owner || F.Instances.empty() || F.Name.Where == A.loc())
      llvm::append_range(A.Waivers, F.Waivers);
}

std::unique_ptr<Architecture> Elaborator::configure(const ast::Frame &Frame) {
  auto A =
      std::make_unique<Architecture>(Frame.Name.Text.str(), Frame.Name.Where);
  Level L{Frame, A->System, {}, {}};
  A->Constraints = fill(L);
  A->Properties = propertiesOf(Frame);
  collectTypes(*A);
  return A;
}

std::unique_ptr<Architecture> Elaborator::standAlone(const ElementType &Type,
                                                     Identifier Name) {
  auto A = std::make_unique<Architecture>(Name.Text.str(), Name.Where);
  A->IsLoneType = true;
  // An interface type is wrapped in a component that adds no name.
  bool IsWrapper = !InfoOf.lookup(&Type)->Decl;
  A->System.instantiate({IsWrapper ? "" : Name.Text.str(), Name.Where, &Type});
  collectTypes(*A);
  return A;
}

std::vector<std::unique_ptr<Architecture>> Elaborator::run() {
  std::vector<std::unique_ptr<Architecture>> Units;
  llvm::DenseSet<uint32_t> FilesWithInstances, FilesWithElements;
  for (const ast::Frame &F : Program.Frames) {
    if (F.Name.Where.File == Program.StandardFile)
      continue;
    if (!F.Owner && F.Instances.empty() && !F.Properties.empty() &&
        !F.IsDamaged)
      Diags.error(F.Properties.front().Name.Where,
                  "a property is about instances, and there are none here; a "
                  ".scn file can hold properties of any model");
    if (!F.Elements.empty())
      FilesWithElements.insert(F.Name.Where.File);
    if (F.Owner || (F.Instances.empty() && F.Attachments.empty()))
      continue;
    FilesWithInstances.insert(F.Name.Where.File);
    Units.push_back(configure(F));
  }

  // Whatever is not in use is compiled all the same, to find its errors.
  bool HasConfiguration = !Units.empty();
  llvm::DenseSet<const void *> Used;
  for (const auto &[Key, Info] : Types)
    Used.insert(Key.first);
  for (const ast::Frame &F : Program.Frames) {
    uint32_t File = F.Name.Where.File;
    if (File == Program.StandardFile)
      continue;
    bool StandsAlone = !F.Owner && !FilesWithInstances.contains(File);
    for (const ast::Element &E : F.Elements)
      if (!Used.contains(&E) && (StandsAlone || E.Parameters.empty()))
        if (const ElementType *Type = loneType(E); Type && StandsAlone)
          Units.push_back(standAlone(*Type, E.Name));
    StandsAlone &= !HasConfiguration && FilesWithElements.empty();
    for (const ast::Process &P : F.Protocols)
      if (StandsAlone || P.Parameters.empty())
        if (const ElementType *Type = loneType(P); Type && StandsAlone)
          Units.push_back(standAlone(*Type, P.Name));
  }
  return Units;
}

std::vector<std::unique_ptr<Architecture>>
wright::elaborate(ast::Program &Program, Diagnostics &Diags) {
  return Elaborator(Program, Diags).run();
}

std::vector<Property> wright::elaborateProperties(ast::Program &Program,
                                                  Diagnostics &Diags) {
  Elaborator Expander(Program, Diags);
  std::vector<Property> All;
  llvm::StringMap<Loc> Seen;
  for (const ast::Frame &F : Program.Frames)
    for (Property &P : Expander.propertiesOf(F))
      if (declareOnce(Seen, {P.Name, P.Where}, "property", Diags))
        All.push_back(std::move(P));
  return All;
}
