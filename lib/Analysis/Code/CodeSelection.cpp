#include "CodeSelection.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

using namespace wright;

namespace {
class Search {
public:
  explicit Search(const CodeQuery &Query);

  void follow(const CodeChange &Change);
  void followChildProcesses(StringRef What);
  std::vector<std::string> Reasons;

private:
  /// What is known of one symbol, worked out as the search gets there.
  struct Facts {
    Digraph Predecessors;
    /// The tests whose programs may hold it.
    TestSet Holders;
    llvm::DenseMap<uint32_t, Evidence> About;
    /// The tests that, by coverage, left a node by none of its edges.
    llvm::DenseMap<uint32_t, TestSet> Stuck;
    /// The tests for which a node was searched already.
    llvm::DenseMap<uint32_t, TestSet> Searched;
  };
  struct Item {
    /// Node is NoIndex for a use by code outside the graph.
    uint32_t Symbol, Node;
    TestSet Tests;
    /// The first function on the way of which coverage says nothing.
    uint32_t Unmeasured = NoIndex;
  };

  std::vector<uint32_t> calledBy(uint32_t Symbol, bool Surely) const;
  void findUnseenStartup();
  Facts &factsOf(uint32_t Symbol);
  const Evidence &about(uint32_t Symbol, uint32_t Node);
  void crossEdge(Item At, uint32_t From);
  void visit(Item At);
  /// As a C++ constructor often is.
  bool isAliasOfFunction(const CfgSymbol &Symbol) const;
  void leave(Item At);
  void select(const TestSet &Tests, StringRef How, uint32_t Unmeasured);
  std::string nameOf(uint32_t Symbol) const {
    return Old.displayName(Old.Symbols[Symbol].Name);
  }

  const CodeQuery &Query;
  const Cfg &Old;
  Digraph Definitions;
  /// Maps each name to the places in Uses that refer to it.
  Digraph Users;
  std::vector<std::pair<uint32_t, uint32_t>> Uses;
  std::vector<std::unique_ptr<Facts>> Known;
  Evidence Nothing;
  /// The functions that may run at start or exit, and the tests whose history
  /// leaves that out.
  llvm::BitVector RunsUnseen;
  TestSet Blind;
  /// The tests that are not selected yet; that the graph does not declare; and
  /// that may run code outside the graph.
  TestSet Open, Undeclared, Outside;
  std::deque<Item> Work;
  const CodeChange *Current = nullptr;
};
} // namespace

Search::Search(const CodeQuery &Query)
    : Reasons(Query.Past.Recorded.size()), Query(Query), Old(Query.Old),
      Definitions(Old.definitions()), Known(Old.Symbols.size()),
      Nothing{TestSet(Reasons.size()), TestSet(Reasons.size())},
      Open(Query.Past.Recorded), Undeclared(Reasons.size(), true) {
  std::vector<Digraph::Edge> Refers;
  for (auto [Index, Symbol] : llvm::enumerate(Old.Symbols)) {
    for (auto [Position, Node] : llvm::enumerate(Symbol.Nodes)) {
      for (uint32_t Name : Node.Uses) {
        Refers.emplace_back(Name, Uses.size());
        Uses.emplace_back(Index, Symbol.isFunction() ? Position : 0);
      }
    }
  }
  Users = Digraph(Old.Names.size(), Refers);

  RunsUnseen.resize(Old.Symbols.size());
  if (!Query.Past.IsWhole)
    findUnseenStartup();

  // The graph holds a test if it declares it, or has a main that it may run.
  for (const auto &Entry : Query.Declared)
    for (uint32_t Test : Entry.getValue())
      Undeclared.reset(Test);
  Outside = Query.Past.IsWhole ? Nothing.Ran : Undeclared;
  if (uint32_t Main = Old.Names.find("main"); Main != NoIndex)
    for (uint32_t Symbol : Definitions[Main])
      Outside.reset(
          TestSet(factsOf(Symbol).Holders).reset(about(Symbol, 0).Skipped));
  Outside |= Query.Past.Strayed;
  if (Query.IsClosed)
    Outside.reset();
}

/// The symbols that \p Symbol may call or, with \p Surely, calls before its
/// first branch. A variable that is reached so is an alias or a list of
/// constructors. A use that is too far along to be marked counts as a call.
std::vector<uint32_t> Search::calledBy(uint32_t Symbol, bool Surely) const {
  const CfgSymbol &S = Old.Symbols[Symbol];
  std::vector<uint32_t> Callees;
  for (uint32_t At = 0, Steps = 0;
       At < S.Nodes.size() && Steps++ < S.Nodes.size();) {
    const CfgNode &Node = S.Nodes[At++];
    for (auto [I, Name] : llvm::enumerate(Node.Uses))
      if (Node.calls(I) || I >= CfgNode::MaxCalls || !S.isFunction())
        llvm::append_range(Callees, Definitions[Name]);
    if (Surely && S.isFunction()) {
      bool GoesOn = !Node.Next.empty() &&
                    Node.Next[0].Key == CfgEdge::Default &&
                    (Node.Next.size() == 1 || Node.Next[1].Key == "unwind");
      At = GoesOn ? Node.Next[0].To : NoIndex;
    }
  }
  return Callees;
}

/// Counters that are reset for each test miss static constructors, and those
/// that are written too soon miss destructors. It shows where a function that
/// must have run reads zero.
void Search::findUnseenStartup() {
  auto Close = [&](std::vector<uint32_t> Pending, bool Surely) {
    llvm::BitVector Found(Old.Symbols.size());
    while (!Pending.empty()) {
      uint32_t Symbol = Pending.back();
      Pending.pop_back();
      if (!Found[Symbol])
        llvm::append_range(Pending, calledBy(Symbol, Surely));
      Found.set(Symbol);
    }
    return Found;
  };
  std::vector<uint32_t> Lists, Missed;
  for (auto [Index, Symbol] : llvm::enumerate(Old.Symbols))
    if (Symbol.Startup && Old.Names[Symbol.Name].starts_with("llvm.global_"))
      Lists.push_back(Index);
  llvm::BitVector Sure = Close(Lists, true);
  Blind = Nothing.Skipped;
  for (unsigned Symbol : Sure.set_bits()) {
    TestSet Skipped = Query.Past.about(Symbol, 0).Skipped;
    Skipped &= Query.Past.holders(Old.Symbols[Symbol].Units);
    if (Skipped.anyCommon(Open))
      Missed.push_back(Symbol);
    Blind |= Skipped;
  }
  RunsUnseen = Close(Missed, false);
}

Search::Facts &Search::factsOf(uint32_t Symbol) {
  if (Known[Symbol])
    return *Known[Symbol];
  const CfgSymbol &S = Old.Symbols[Symbol];
  Facts &F = *(Known[Symbol] = std::make_unique<Facts>());
  std::vector<Digraph::Edge> Reversed;
  for (auto [From, Node] : llvm::enumerate(S.Nodes))
    for (const CfgEdge &Edge : Node.Next)
      Reversed.emplace_back(Edge.To, From);
  F.Predecessors = Digraph(S.Nodes.size(), Reversed);
  F.Holders = Query.Past.holders(S.Units);
  return F;
}

const Evidence &Search::about(uint32_t Symbol, uint32_t Node) {
  Facts &F = factsOf(Symbol);
  if (!Old.Symbols[Symbol].isFunction())
    return Nothing;
  auto [Entry, IsNew] = F.About.try_emplace(Node);
  if (IsNew) {
    Entry->second = Query.Past.about(Symbol, Node);
    if (RunsUnseen[Symbol])
      Entry->second.Skipped.reset(Blind);
  }
  return Entry->second;
}

void Search::select(const TestSet &Tests, StringRef How, uint32_t Unmeasured) {
  if (!Tests.anyCommon(Open))
    return;
  std::string Reason = fmt::format("{}, and {}", Current->What, How);
  if (Unmeasured != NoIndex)
    Reason += fmt::format("; there is no coverage of {} to rule it out",
                          nameOf(Unmeasured));
  for (unsigned Test : Tests.set_bits())
    if (Open[Test])
      Reasons[Test] = Reason;
  Open.reset(Tests);
}

/// Goes on at \p From with the tests that may have come from there to \p At.
void Search::crossEdge(Item At, uint32_t From) {
  TestSet Skipped = about(At.Symbol, At.Node).Skipped;
  ArrayRef<CfgEdge> Next = Old.Symbols[At.Symbol].Nodes[From].Next;
  if (Skipped.any()) {
    // A test that got to a branch went some way, whatever coverage says.
    auto [Stuck, IsNew] = factsOf(At.Symbol).Stuck.try_emplace(From, Skipped);
    for (const CfgEdge &Edge : IsNew ? Next : std::nullopt)
      Stuck->second &= about(At.Symbol, Edge.To).Skipped;
    At.Tests.reset(Skipped.reset(Stuck->second));
  }
  At.Node = From;
  Work.push_back(std::move(At));
}

void Search::visit(Item At) {
  Facts &F = factsOf(At.Symbol);
  TestSet &Searched = F.Searched[At.Node];
  At.Tests &= Open;
  At.Tests &= F.Holders;
  At.Tests.reset(Searched);
  if (At.Tests.none())
    return;
  Searched |= At.Tests;

  const CfgNode &Node = Old.Symbols[At.Symbol].Nodes[At.Node];
  TestSet Ran = about(At.Symbol, At.Node).Ran;
  Ran &= At.Tests;
  CodeLine Line = Node.Lines.empty() ? Node.At : Node.Lines.front();
  if (Ran.any())
    select(Ran,
           At.Node == 0 || !Line ? "the test entered " + nameOf(At.Symbol)
                                 : "the test ran " + Old.describe(Line),
           At.Unmeasured);
  At.Tests.reset(Ran);
  for (uint32_t From : F.Predecessors[At.Node])
    crossEdge(At, From);
  if (At.Node == 0 && At.Tests.reset(about(At.Symbol, 0).Skipped).any())
    leave(std::move(At));
}

bool Search::isAliasOfFunction(const CfgSymbol &Symbol) const {
  ArrayRef<uint32_t> Named = Symbol.Nodes.front().Uses;
  return !Symbol.At && Named.size() == 1 &&
         Old.Names[Symbol.Name].starts_with("_Z") &&
         llvm::any_of(Definitions[Named[0]], [&](uint32_t Target) {
           return Old.Symbols[Target].isFunction();
         });
}

/// Goes on with whatever can lead to the symbol, since its own coverage does
/// not tell.
void Search::leave(Item At) {
  const CfgSymbol &Symbol = Old.Symbols[At.Symbol];
  if (Symbol.Startup || Old.Names[Symbol.Name] == "main") {
    select(At.Tests, "that may run as the test's program starts or ends",
           NoIndex);
    return;
  }
  if (Symbol.isFunction() && At.Unmeasured == NoIndex)
    At.Unmeasured = At.Symbol;
  if (!Symbol.Tests.empty()) {
    TestSet Own = Undeclared;
    for (const std::string &Name : Symbol.Tests)
      for (uint32_t Test : Query.Declared.lookup(Name))
        Own.set(Test);
    select(Own &= At.Tests, "the test's own code may lead there",
           At.Unmeasured);
  }
  for (uint32_t Use : Users[Symbol.Name])
    Work.push_back(
        {Uses[Use].first, Uses[Use].second, At.Tests, At.Unmeasured});
  // A variable that nothing in the graph names is there for a library to read,
  // or for a look-up by name.
  bool IsForOthers = !Query.IsClosed && Users[Symbol.Name].empty() &&
                     Symbol.Is == CfgSymbol::Form::Variable &&
                     Symbol.Seen == CfgSymbol::Linkage::Exported &&
                     !isAliasOfFunction(Symbol);
  if (!IsForOthers)
    At.Tests &= Outside;
  // This comes last, so that a test gets a firm reason if there is one.
  if (Symbol.Seen != CfgSymbol::Linkage::Local && At.Tests.any())
    Work.push_back({At.Symbol, NoIndex, std::move(At.Tests)});
}

void Search::follow(const CodeChange &Change) {
  Current = &Change;
  Item Start{Change.Symbol, Change.To, Open};
  Start.Tests &= Query.Past.holders(Change.Scope.In);
  if (!Change.Scope.NotIn.empty())
    Start.Tests.reset(Query.Past.holders(Change.Scope.NotIn));
  if (Change.Symbol == NoIndex) {
    select(Start.Tests, "that affects the whole program", NoIndex);
    return;
  }
  if (!Old.Symbols[Change.Symbol].isFunction())
    Start.Node = 0;
  if (Change.OldCallee != NoIndex && !Definitions[Change.OldCallee].empty()) {
    TestSet Skipped = Open;
    for (uint32_t Callee : Definitions[Change.OldCallee])
      Skipped &= about(Callee, 0).Skipped;
    Start.Tests.reset(Skipped);
  }
  if (Change.From == NoIndex)
    Work.push_back(std::move(Start));
  else if (factsOf(Change.Symbol).Predecessors[Change.To].size() == 1 &&
           Change.To != 0)
    visit(std::move(Start));
  else
    crossEdge(std::move(Start), Change.From);

  std::vector<Item> Doubts;
  for (; !Work.empty(); Work.pop_front()) {
    if (Work.front().Node == NoIndex)
      Doubts.push_back(std::move(Work.front()));
    else
      visit(std::move(Work.front()));
  }
  for (const Item &Doubt : Doubts)
    select(Doubt.Tests,
           fmt::format("code of the test that is not in the graph may use {}",
                       nameOf(Doubt.Symbol)),
           NoIndex);
}

/// A child process that aborts, as in a death test, leaves no coverage. So any
/// change may affect a test that starts one.
void Search::followChildProcesses(StringRef What) {
  static constexpr StringRef Spawners[] = {
      "fork",         "vfork",  "popen",      "posix_spawn",
      "posix_spawnp", "system", "__gcov_fork"};
  for (auto [Name, Text] : llvm::enumerate(Old.Names.strings())) {
    if (!llvm::is_contained(Spawners, Text) &&
        !Text.starts_with("_ZN7testing8internal9DeathTest6Create"))
      continue;
    for (uint32_t Use : Users[Name])
      follow({.Symbol = Uses[Use].first,
              .To = Uses[Use].second,
              .What = fmt::format(
                  "{}, which a child process of {} may reach unseen", What,
                  nameOf(Uses[Use].first))});
  }
}

std::vector<std::string> wright::selectByCode(const CodeQuery &Query,
                                              ArrayRef<CodeChange> Changes) {
  Search S(Query);
  for (const CodeChange &Change : Changes)
    S.follow(Change);
  if (!Changes.empty() && !Query.IsClosed && !Query.Past.IsWhole)
    S.followChildProcesses(Changes.front().What);
  for (auto [Test, Reason] : llvm::enumerate(S.Reasons))
    if (!Query.Past.Recorded[Test])
      Reason = "its history is empty";
  return std::move(S.Reasons);
}
