// -emit=aut: a transition system in Aldebaran format.

#include "wright/Engine/Explore.h"
#include "wright/Pass/Registry.h"

#include <charconv>

using namespace wright;

/// The format has no escapes: a label ends at its line's last comma.
static std::string spell(StringRef Label, Diagnostics &Diags) {
  std::string Text = Label.str();
  llvm::for_each(Text, [](char &C) { C = C == '\n' || C == '\r' ? ' ' : C; });
  if (Text == "i")
    Text += ' ';
  if (Text != Label)
    Diags.warning(
        {}, "an .aut file cannot hold the event {}; it is written as \"{}\"",
        quoteIfNeeded(Label), Text);
  return ",\"" + Text + "\",";
}

static void writeAut(Unit &U, raw_ostream &OS, PassContext &Ctx) {
  constexpr size_t MaxDigits = 10;
  const Automaton *Graph = explicitGraph(static_cast<Lts &>(U), Ctx.session());
  if (!Graph)
    return;
  // The format has no final states, and a run that just stops is a deadlock.
  std::optional<Automaton> Ended;
  if (llvm::any_of(Graph->StateInfos,
                   [](const StateInfo &S) { return S.Final; }))
    Graph = &Ended.emplace(Graph->withTicks());
  OS << fmt::format("des ({},{},{})\n", Graph->Initial, Graph->numArcs(),
                    Graph->numStates());
  std::vector<std::string> Labels(Graph->Labels.size());
  char From[MaxDigits + 1] = "(", To[MaxDigits + 2];
  for (StateId S = 0; S < Graph->numStates(); ++S) {
    size_t FromSize = std::to_chars(From + 1, std::end(From), S).ptr - From;
    for (const Arc &A : Graph->arcs(S)) {
      if (Labels[A.Label].empty())
        Labels[A.Label] = spell(Graph->Labels[A.Label], Ctx.diags());
      char *End = std::copy_n(")\n", 2,
                              std::to_chars(To, To + MaxDigits, A.Target).ptr);
      OS << StringRef(From, FromSize) << StringRef(Labels[A.Label])
         << StringRef(To, End - To);
    }
  }
}

void registerAutEmitter(Registry &R) {
  R.addUnitEmitter("aut", {".aut"}, "a transition system, in Aldebaran format",
                   {Lts::Kind}, writeAut);
}
