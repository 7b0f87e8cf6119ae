#include "Sequence.h"

using namespace wright;
using namespace wright::pictures;
using Sort = Sequence::Sort;

uint32_t Sequence::lifeline(StringRef Label) {
  auto Found = llvm::find(Lifelines, Label);
  if (Found != Lifelines.end())
    return Found - Lifelines.begin();
  Lifelines.push_back(Label.str());
  return Lifelines.size() - 1;
}

void Sequence::append(const Sequence &Other) {
  Steps.push_back({Sort::Heading, Other.Name});
  for (Step Next : Other.Steps) {
    if (Next.isMessage()) {
      Next.From = lifeline(Other.Lifelines[Next.From]);
      Next.To = lifeline(Other.Lifelines[Next.To]);
    }
    Steps.push_back(std::move(Next));
  }
}

Sequence::Step Sequence::leftOut(size_t Count) {
  return {Sort::Note,
          fmt::format("Summarised: {} left out here.\n-picture-limit=N draws "
                      "more.",
                      counted(Count, "step"))};
}

static Sequence::Step openFragment(const Scenario::Item &I) {
  static constexpr StringLiteral Operators[] = {
      "seq", "alt", "opt", "loop", "par", "break", "critical", "neg"};
  std::string Text = I.Text;
  if (I.Op == Scenario::Operator::Loop &&
      (I.Min != 0 || I.Max != Scenario::Unbounded))
    Text =
        fmt::format("({}, {}){}{}", I.Min,
                    I.Max == Scenario::Unbounded ? "*" : std::to_string(I.Max),
                    Text.empty() ? "" : " ", Text);
  return {Sort::Begin, Text, 0, 0, I.Where, Operators[static_cast<int>(I.Op)]};
}

Sequence pictures::drawScenario(const Scenario &S, unsigned Limit) {
  Sequence Out{S.name().str(), {}, {}};
  ArrayRef<Scenario::Item> Items = S.Items;
  if (Limit)
    Items = Items.take_front(Limit);

  // Lifelines keep their order, and two may have the same label.
  std::vector<uint32_t> Numbers(S.Lifelines.size(), NoIndex);
  auto NumberOf = [&](Scenario::LifelineId Id) {
    if (!Id)
      return Out.lifeline(Sequence::Environment);
    if (Numbers[Id.Index] == NoIndex) {
      const Scenario::Lifeline &L = S.Lifelines[Id];
      Numbers[Id.Index] = Out.Lifelines.size();
      Out.Lifelines.push_back(L.Class.empty() ? L.Name
                                              : L.Name + ": " + L.Class);
    }
    return Numbers[Id.Index];
  };
  if (!Limit || S.Lifelines.size() <= Limit)
    for (Scenario::LifelineId Id : S.Lifelines.ids())
      NumberOf(Id);

  size_t Depth = 0;
  for (const Scenario::Item &I : Items) {
    switch (I.What) {
    case Scenario::ItemKind::Message:
      Out.Steps.push_back(
          {I.Sort == Scenario::MessageSort::Reply ? Sort::Reply : Sort::Call,
           I.Text + (I.Repeats ? "*" : ""), NumberOf(I.From), NumberOf(I.To),
           I.Where});
      break;
    case Scenario::ItemKind::Ref:
      Out.Steps.push_back({Sort::Note, "ref " + I.Text, 0, 0, I.Where});
      break;
    case Scenario::ItemKind::Begin:
      Out.Steps.push_back(openFragment(I));
      ++Depth;
      break;
    case Scenario::ItemKind::Next:
      Out.Steps.push_back({Sort::Next, I.Text, 0, 0, I.Where});
      break;
    case Scenario::ItemKind::End:
      Out.Steps.push_back({Sort::End});
      --Depth;
      break;
    }
  }
  Out.Steps.insert(Out.Steps.end(), Depth, {Sort::End});
  if (Items.size() < S.Items.size())
    Out.Steps.push_back(Sequence::leftOut(S.Items.size() - Items.size()));
  return Out;
}
