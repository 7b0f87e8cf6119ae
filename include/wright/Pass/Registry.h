// Where passes, lowerings, readers and emitters are registered, by built-in
// code and by plugins alike. docs/writing-a-pass.md shows how.

#ifndef WRIGHT_PASS_REGISTRY_H
#define WRIGHT_PASS_REGISTRY_H

#include "wright/Pass/Options.h"
#include "wright/Pass/Pass.h"

#include "llvm/ADT/StringSet.h"

namespace wright {

/// A pass states its part with `static constexpr PassRole Role`.
enum class PassRole : uint8_t {
  /// Reports on the current module alone. This is the default.
  Report,
  /// Changes or adds units. Before a Compare it also runs on the baseline.
  Transform,
  /// Reads the baseline.
  Compare
};

/// A pass with its type erased.
class AnyPass {
public:
  virtual ~AnyPass() = default;
  virtual void options(OptionSet &Options) = 0;
  /// \p U is null for a module pass.
  virtual PassResult run(Unit *U, PassContext &Ctx) = 0;
};

struct PassInfo {
  StringRef Name, Summary;
  /// Empty for a module pass.
  std::vector<StringRef> Accepts;
  PassRole Role = PassRole::Report;
  /// Whether each unit gets a JSON entry of its own.
  bool EntryPerUnit = false;
  std::function<std::unique_ptr<AnyPass>()> Create;
  /// Whether it only lists or reshapes units, and so may run on one that is
  /// incomplete.
  bool AcceptsIncomplete = false;
};

struct LoweringInfo {
  StringRef From, To;
  /// Returns null after reporting an error or a limit.
  std::function<std::unique_ptr<Unit>(const Unit &, PassContext &)> Run;
};

struct ReaderInfo {
  /// What -x calls it.
  StringRef Name;
  /// In lower case, with the dot.
  std::vector<StringRef> Extensions;
  StringRef Summary;
  /// Gets all of a module's files of this kind at once, none of them empty
  /// unless AllowsEmpty.
  std::function<void(ArrayRef<Source>, Module &, Session &)> Read = {};
  Content Holds = Content::Text;
  /// Whether a folder given as input stands for this reader's files below it.
  bool ReadsFolders = false;
  bool AllowsEmpty = false;
  /// Whether its files usually lie among others that are no input.
  bool SharesFolders = false;
  /// If set, it runs once every input of every kind has been read.
  std::function<void(Module &, Session &)> Link = {};
  /// If set, it says whether a .json, .jsonl or .ndjson file is of this kind.
  /// It gets the names of the members near the start of the file's first value,
  /// two levels deep, as in "data" and "data.spans". A list stands for its
  /// items, and one that is the whole value also gives the name "[]".
  std::function<bool(const llvm::StringSet<> &Members)> Claims = {};
};

/// One output of a run. It receives the results as they are made.
class Emitter : public ResultSink {
public:
  /// Called once if the pipeline ran to its end. May write the module's IR.
  virtual void finish(PassContext & /*Ctx*/) {}
  /// Called instead if it stopped early, to leave a stream well-formed.
  virtual void abandon() {}
};

struct EmitterInfo {
  StringRef Name;
  /// The endings of -o that choose it, in lower case.
  std::vector<StringRef> Extensions;
  StringRef Summary;
  std::function<std::unique_ptr<Emitter>(raw_ostream &, Session &)> Create;
};

namespace detail {
template <typename Pass, typename Target>
Kinds<std::remove_const_t<Target>>
    acceptedBy(PassResult (Pass::*)(Target &, PassContext &));
template <typename Pass, typename Target>
Kinds<std::remove_const_t<Target>>
acceptedBy(PassResult (Pass::*)(Target &, PassContext &) const);

template <typename Target>
Kinds<std::remove_const_t<Target>> acceptedBy(PassResult (*)(Target &,
                                                             PassContext &));

template <typename Pass> auto accepted() {
  if constexpr (requires { typename Pass::Accepts; })
    return typename Pass::Accepts();
  else
    return decltype(acceptedBy(&Pass::run))();
}

template <typename Pass> class PassModel final : public AnyPass {
public:
  void options(OptionSet &Options) override {
    if constexpr (requires { P.options(Options); })
      P.options(Options);
  }
  PassResult run(Unit *U, PassContext &Ctx) override {
    return dispatch(U, Ctx, accepted<Pass>());
  }

private:
  template <typename T, typename... Rest>
  PassResult dispatch(Unit *U, PassContext &Ctx, Kinds<T, Rest...> /*Kinds*/) {
    if constexpr (std::is_same_v<T, Module>) {
      return P.run(Ctx.module(), Ctx);
    } else {
      if constexpr (sizeof...(Rest) > 0)
        if (U->kind() != T::Kind)
          return dispatch(U, Ctx, Kinds<Rest...>());
      return P.run(static_cast<T &>(*U), Ctx);
    }
  }

  Pass P;
};
} // namespace detail

class Registry {
public:
  /// A pass is a small value with a `Name`, a `Summary` and
  /// `PassResult run(T &, PassContext &)`, where T is a kind of unit or Module.
  /// It may also have `void options(OptionSet &)`, a `Role`, `EntryPerUnit`,
  /// `AcceptsIncomplete`, and `using Accepts = Kinds<A, B>` with a `run` for
  /// each.
  template <typename Pass> void addPass() {
    PassInfo Info;
    Info.Name = Pass::Name;
    Info.Summary = Pass::Summary;
    using Accepted = decltype(detail::accepted<Pass>());
    if constexpr (!std::is_same_v<Accepted, Kinds<Module>>)
      Info.Accepts = Accepted::names();
    if constexpr (requires { Pass::Role; })
      Info.Role = Pass::Role;
    if constexpr (requires { Pass::EntryPerUnit; })
      Info.EntryPerUnit = Pass::EntryPerUnit;
    if constexpr (requires { Pass::AcceptsIncomplete; })
      Info.AcceptsIncomplete = Pass::AcceptsIncomplete;
    Info.Create = [] { return std::make_unique<detail::PassModel<Pass>>(); };
    addPass(std::move(Info));
  }
  void addPass(PassInfo Info);

  /// The manager runs a lowering whenever a pass needs its result.
  template <typename From, typename To>
  void addLowering(std::unique_ptr<To> (*Lower)(const From &, PassContext &)) {
    Lowerings.push_back(
        {From::Kind, To::Kind, [Lower](const Unit &U, PassContext &Ctx) {
           return Lower(static_cast<const From &>(U), Ctx);
         }});
  }
  /// A pass that only asks for units of \p Kind, so that they are printed.
  void addLoweringPass(StringRef Name, StringRef Summary, StringRef Kind);

  void addReader(ReaderInfo Info);

  void addEmitter(EmitterInfo Info);
  /// A format that holds one unit, of one of the \p Accepted kinds.
  void addUnitEmitter(
      StringRef Name, std::vector<StringRef> Extensions, StringRef Summary,
      std::vector<StringRef> Accepted,
      std::function<void(Unit &, raw_ostream &, PassContext &)> Write);

  ArrayRef<PassInfo> passes() const { return Passes; }
  ArrayRef<LoweringInfo> lowerings() const { return Lowerings; }
  ArrayRef<ReaderInfo> readers() const { return Readers; }
  ArrayRef<EmitterInfo> emitters() const { return Emitters; }

  /// Each reports an unknown name, with the nearest known one, and returns
  /// null.
  const PassInfo *findPass(StringRef Name, Diagnostics &Diags) const;
  const ReaderInfo *findReader(StringRef Name, Diagnostics &Diags) const;
  const EmitterInfo *findEmitter(StringRef Name, Diagnostics &Diags) const;
  /// Null if nothing claims the file's extension.
  const ReaderInfo *readerFor(StringRef Path) const;
  const EmitterInfo *emitterFor(StringRef Path) const;

  /// A shortest chain of lowerings from kind \p From to one of \p Accepted.
  std::optional<std::vector<const LoweringInfo *>>
  route(StringRef From, ArrayRef<StringRef> Accepted) const;

  /// Loads a plugin and lets it register, or reports why it cannot.
  bool loadPlugin(StringRef Path, Diagnostics &Diags);
  /// What -print-passes shows.
  void describe(raw_ostream &OS) const;

private:
  std::vector<PassInfo> Passes;
  std::vector<LoweringInfo> Lowerings;
  std::vector<ReaderInfo> Readers;
  std::vector<EmitterInfo> Emitters;
  /// Names that were registered twice; the second was dropped.
  std::vector<std::string> Clashes;
};

} // namespace wright

#endif
