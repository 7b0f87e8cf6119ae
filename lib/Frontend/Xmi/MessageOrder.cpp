// The order of an interaction's messages, which each tool records its own way.

#include "Messages.h"

#include "llvm/ADT/DenseSet.h"

#include <queue>

using namespace wright;
using namespace wright::xmi;

/// Puts each message after its predecessors and its activator, and otherwise
/// keeps the order of the file. What a message activates comes before what
/// follows it. Messages on a cycle of links come last. O(n log n).
static std::vector<Element *> followLinks(ArrayRef<Element *> Messages) {
  llvm::DenseMap<const Element *, uint32_t> Numbers;
  for (Element *Message : Messages)
    Numbers.try_emplace(Message, Numbers.size());
  std::vector<SmallVector<uint32_t, 1>> Followers(Messages.size());
  std::vector<uint32_t> Waiting(Messages.size());
  std::vector<int> Depth(Messages.size());
  for (auto [Number, Message] : llvm::enumerate(Messages)) {
    for (StringRef Key : {"predecessor", "activator"}) {
      for (const Element *Earlier : Message->all(Key)) {
        if (auto Known = Numbers.find(Earlier); Known != Numbers.end()) {
          Followers[Known->second].push_back(Number);
          ++Waiting[Number];
        }
      }
    }
  }

  // The deepest first, then the earliest in the file.
  using Entry = std::pair<int, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> Ready;
  for (uint32_t N = 0; N < Messages.size(); ++N)
    if (Waiting[N] == 0)
      Ready.emplace(0, N);
  std::vector<Element *> Order;
  while (!Ready.empty()) {
    uint32_t N = Ready.top().second;
    Ready.pop();
    Order.push_back(Messages[N]);
    for (uint32_t Next : Followers[N]) {
      bool Activates = Messages[Next]->one("activator") == Messages[N];
      Depth[Next] = std::max(Depth[Next], Depth[N] + (Activates ? 1 : 0));
      if (--Waiting[Next] == 0)
        Ready.emplace(-Depth[Next], Next);
    }
  }
  for (uint32_t N = 0; N < Messages.size(); ++N)
    if (Waiting[N] != 0)
      Order.push_back(Messages[N]);
  return Order;
}

/// Sorts the messages that have a rank among the places that they take.
static std::vector<Element *>
sortByRank(ArrayRef<Element *> Messages,
           function_ref<Rank(const Element &)> RankOf) {
  std::vector<std::pair<Rank, Element *>> Ranked;
  std::vector<size_t> Slots;
  for (auto [Slot, Message] : llvm::enumerate(Messages)) {
    if (Rank R = RankOf(*Message); !R.empty()) {
      Ranked.emplace_back(std::move(R), Message);
      Slots.push_back(Slot);
    }
  }
  llvm::stable_sort(Ranked, llvm::less_first());
  std::vector<Element *> Order = Messages;
  for (auto [Slot, Entry] : llvm::zip(Slots, Ranked))
    Order[Slot] = Entry.second;
  return Order;
}

/// The order where no list of fragments gives it.
static std::vector<Element *> orderAsDrawn(const Element &Interaction,
                                           StringRef Name,
                                           ArrayRef<Element *> Messages,
                                           Model &From) {
  auto IsRanked = [&](const Element *M) { return From.Ranks.contains(M); };
  if (llvm::any_of(Messages, IsRanked)) {
    std::vector<Element *> Order = sortByRank(
        Messages, [&](const Element &M) { return From.Ranks.lookup(&M); });
    StringRef Diagram = Interaction.get(DiagramName);
    llvm::erase_if(Order, [&](const Element *M) {
      if (Diagram.empty() || IsRanked(M))
        return false;
      From.Diags.warning(M->Where,
                         "message '{}' is left out: diagram '{}' does not show "
                         "it",
                         M->name(), Diagram);
      return true;
    });
    return Order;
  }

  std::vector<Element *> Order = followLinks(Messages);
  auto NumberOf = [](const Element &M) {
    // A name such as `3DSecure` starts with no number.
    return messageName(M.name()).begin() == M.name().begin()
               ? Rank()
               : parseRank(M.name());
  };
  bool IsNumbered = llvm::count_if(Messages, [&](const Element *M) {
                      return !NumberOf(*M).empty();
                    }) > 1;
  if (IsNumbered)
    Order = sortByRank(Order, NumberOf);
  // A chain of predecessors leaves no doubt, unless ArgoUML wrote it.
  bool IsArgoUml = StringRef(Interaction.In->Exporter).contains("argouml");
  bool IsStated = !IsArgoUml;
  for (size_t I = 1; I < Order.size(); ++I)
    IsStated &= Order[I]->one("predecessor") == Order[I - 1];
  if (Messages.size() > 1 && !IsStated)
    From.Diags.warning(
        Interaction.Where,
        "no sequence diagram of '{}' is in the inputs, so its messages are in "
        "the order of {}{}",
        Name, IsNumbered ? "their numbers" : "their links, then of the file",
        IsArgoUml && !Interaction.In->File.Path.contains('!')
            ? "; the .zargo file has the drawn order"
            : "");
  return Order;
}

/// Sorts \p Messages by the places that \p EndOf gives them in the list of
/// fragments. A message between gates keeps to the one before it.
static std::vector<Element *>
sortByFragments(ArrayRef<Element *> Messages,
                const Element *(*EndOf)(const Element &)) {
  std::vector<std::pair<uint32_t, Element *>> Timed;
  for (Element *Message : Messages) {
    const Element *End = EndOf(*Message);
    uint32_t Before = Timed.empty() ? 0 : Timed.back().first;
    Timed.emplace_back(End ? End->Position : Before, Message);
  }
  llvm::stable_sort(Timed, llvm::less_first());
  std::vector<Element *> Order;
  llvm::append_range(Order, llvm::make_second_range(Timed));
  return Order;
}

static const Element *arrivalOf(const Element &Message) {
  const Element *End = Message.one("receiveEvent");
  return End && End->Role == "fragment" ? End : occurrenceOf(Message);
}

/// \p Sent, or the order of arrival if a message overtakes another on the way
/// to one lifeline.
static std::vector<Element *> heedOvertaking(ArrayRef<Element *> Sent) {
  llvm::DenseMap<const Element *, uint32_t> Latest;
  for (const Element *Message : Sent) {
    const Element *To = endOf(*Message, false), *End = arrivalOf(*Message);
    if (To && End && std::exchange(Latest[To], End->Position) > End->Position)
      return sortByFragments(Sent, arrivalOf);
  }
  return Sent;
}

/// How many replies answer no earlier call.
static size_t countEarlyReplies(ArrayRef<Element *> Order) {
  llvm::DenseSet<std::pair<const Element *, const Element *>> Calls;
  size_t Early = 0;
  for (const Element *Message : Order) {
    const Element *From = endOf(*Message, true), *To = endOf(*Message, false);
    if (sortOf(*Message) != Scenario::MessageSort::Reply)
      Calls.insert({From, To});
    else if (!Calls.contains({To, From}))
      ++Early;
  }
  return Early;
}

std::vector<Element *> xmi::orderMessages(const Element &Interaction,
                                          StringRef Name,
                                          ArrayRef<Element *> Messages,
                                          Model &From) {
  using Order = ReadingChoices::Order;
  Order Choice = From.Choices.MessageOrder;
  bool IsInferred = Interaction.flag(RanksAreInferred);
  auto IsRanked = [&](const Element *M) {
    return !IsInferred && From.Ranks.contains(M);
  };
  if (llvm::none_of(Messages, [](Element *M) { return occurrenceOf(*M); }) ||
      (Choice == Order::Auto && llvm::any_of(Messages, IsRanked)))
    return orderAsDrawn(Interaction, Name, Messages, From);

  std::vector<Element *> ByFragments = sortByFragments(Messages, occurrenceOf);
  if (Choice != Order::Auto)
    return Choice == Order::Messages ? Messages.vec()
                                     : heedOvertaking(ByFragments);

  std::vector<Element *> Best = ByFragments;
  StringRef Used = "fragments";
  if (IsInferred) {
    Best = orderAsDrawn(Interaction, Name, Messages, From);
    Used = "activations";
  } else if (countEarlyReplies(Best) > 0 && countEarlyReplies(Messages) == 0) {
    Best = Messages;
    Used = "messages";
  }
  if (ArrayRef(ByFragments) != Messages || Best != ByFragments)
    From.Diags.warning(
        Interaction.Where,
        "the lists in '{}' disagree on the order of its messages; "
        "that of the {} is used, unless -message-order chooses",
        Name, Used);
  return Used == "fragments" ? heedOvertaking(Best) : Best;
}
