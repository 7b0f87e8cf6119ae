#include "Vocabularies.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::projection;

static std::string quoteFirst(ArrayRef<StringRef> Names,
                              StringRef Conjunction) {
  constexpr size_t MaxListed = 30;
  return Names.empty() ? "none"
                       : listedInQuotes(llvm::to_vector_of<std::string>(Names),
                                        Conjunction, MaxListed);
}

/// Each two neighbouring bytes of the name, sorted.
static std::vector<uint16_t> letterPairsOf(StringRef Name) {
  std::string Key = looseKey(Name);
  std::vector<uint16_t> Pairs;
  for (size_t I = 1; I < Key.size(); ++I)
    Pairs.push_back(uint8_t(Key[I - 1]) << 8 | uint8_t(Key[I]));
  llvm::sort(Pairs);
  return Pairs;
}

/// Dice's coefficient, from 0 to 1. Unlike the edit distance, it finds `login`
/// in `user logs in`.
static double likenessOf(ArrayRef<uint16_t> A, ArrayRef<uint16_t> B) {
  std::vector<uint16_t> Shared;
  std::ranges::set_intersection(A, B, std::back_inserter(Shared));
  return Shared.empty()
             ? 0
             : 2.0 * double(Shared.size()) / double(A.size() + B.size());
}

void projection::noteRivals(const Message &M, const Alphabet &Names,
                            Diagnostic &Into) {
  std::vector<StringRef> Rivals;
  for (const auto &Alike : Names.matchLoosely(M.Text->Text, M.receiver()))
    Rivals.push_back(Names.events()[Alike.front()]);
  if (Rivals.size() > 1)
    Into.note(M.Text->Where, "'{}' could be {}, so it is taken for none",
              messageName(M.Text->Text), quoteFirst(Rivals, "or"));
}

void projection::noteVocabularies(const BoundScenario &Bound,
                                  const Alphabet &Names, StringRef Machine,
                                  Diagnostic &Into) {
  constexpr size_t MaxCompared = 200, MaxPairs = 5;
  constexpr double LeastLikeness = 0.3;
  llvm::SetVector<StringRef> Messages;
  std::vector<const Message *> Firsts;
  for (const Message &M : Bound.Messages)
    if (!M.Text->Text.empty() && Messages.insert(messageName(M.Text->Text)))
      Firsts.push_back(&M);
  Firsts.resize(std::min(Firsts.size(), MaxCompared));
  std::string Own =
      fmt::format("the messages of '{}' are {}", Bound.scenario().name(),
                  quoteFirst(Messages.getArrayRef(), "and"));
  if (llvm::none_of(Into.Notes,
                    [&](const Diagnostic &D) { return D.Message == Own; }))
    Into.addNote({}, Own);
  ArrayRef<StringRef> Triggers =
      Names.events().strings().drop_front(FirstEvent);
  if (Triggers.empty())
    Into.note({}, "no transition of '{}' has a trigger", Machine);
  else
    Into.note({}, "the triggers of '{}' are {}", Machine,
              quoteFirst(Triggers, "and"));

  struct Pair {
    const Message *From;
    StringRef To;
    double Likeness;
  };
  std::vector<Pair> Pairs;
  for (const Message *M : Firsts)
    Pairs.push_back({M, "", 0});
  std::vector<std::vector<uint16_t>> Letters;
  for (const Message *M : Firsts)
    Letters.push_back(letterPairsOf(messageName(M->Text->Text)));
  for (StringRef Trigger : Triggers) {
    StringRef Name = Names.isConfiguration() ? Trigger.rsplit('.').second
                                             : triggerName(Trigger);
    std::vector<uint16_t> Theirs = letterPairsOf(Name);
    for (auto [Best, Ours] : llvm::zip(Pairs, Letters)) {
      // A slip in a short name leaves few pairs of letters.
      StringRef Said = messageName(Best.From->Text->Text);
      bool IsSlip = closestName(Said, Name).has_value();
      // So does a long qualifier, as in `ClientConnection::start`.
      bool IsMember =
          Said.substr(Said.find_last_of(":.") + 1).equals_insensitive(Name);
      if (double Likeness = likenessOf(Ours, Theirs) + IsSlip + IsMember;
          Likeness > Best.Likeness)
        Best = {Best.From, Trigger, Likeness};
    }
  }
  llvm::erase_if(Pairs, [](const Pair &P) {
    return P.Likeness < LeastLikeness || !P.From->Labels.empty();
  });
  llvm::stable_sort(Pairs, [](const Pair &A, const Pair &B) {
    return A.Likeness > B.Likeness;
  });
  for (const Pair &P : ArrayRef(Pairs).take_front(MaxPairs))
    Into.note(P.From->Text->Where,
              "did you mean '{}'? It is the nearest trigger to '{}'", P.To,
              messageName(P.From->Text->Text));

  for (const Message *M : ArrayRef(Firsts).take_front(4 * MaxPairs)) {
    noteRivals(*M, Names, Into);
    if (auto Meant = Names.findMeantInstance(M->Text->Text, M->receiver()))
      Into.note(M->Text->Where, "there is no instance '{}'; did you mean '{}'?",
                M->receiver(), *Meant);
  }
  if (Pairs.empty())
    return;
  std::string Trigger, Text;
  appendJsonString(Trigger, Pairs.front().To);
  appendJsonString(Text, messageName(Pairs.front().From->Text->Text));
  Into.note({},
            "a -mapping file can name a message for a trigger: "
            "{{version: 1, events: {{{}: {{log: {}}}}}}}",
            Trigger, Text);
}
