// Traces as text. O(steps).

#include "Emit/Values.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;

static constexpr size_t MostOnOneLine = 12, MostUnfolded = 40;

/// In quotes if it could be taken for several.
static void appendEvent(std::string &Out, StringRef Event) {
  if (llvm::any_of(Event, [](char C) { return llvm::isSpace(C); }))
    appendJsonString(Out, Event);
  else
    Out += Event;
}

/// The instance of a configuration's event. Empty for any other.
static StringRef instanceOf(StringRef Event) {
  size_t Dot = Event.find('.');
  return Dot == StringRef::npos ? "" : Event.take_front(Dot);
}

/// The steps that are of an instance which \p About names, or among the last.
/// All, if it names none.
static llvm::BitVector findPertinent(ArrayRef<StringRef> Events,
                                     StringRef About) {
  constexpr size_t LastSteps = 4;
  SmallVector<StringRef> Words;
  llvm::SplitString(About, Words, " \n.,:/='\"");
  llvm::BitVector Pertinent(Events.size());
  for (auto [I, Event] : llvm::enumerate(Events))
    Pertinent[I] = instanceOf(Event).empty() ||
                   llvm::is_contained(Words, instanceOf(Event));
  return Pertinent.none()
             ? Pertinent.flip()
             : Pertinent.set(Events.size() - LastSteps, Events.size());
}

static std::string nameInstances(ArrayRef<StringRef> Events) {
  constexpr size_t MostNamed = 3;
  llvm::SmallSetVector<StringRef, 8> Instances;
  for (StringRef Event : Events)
    Instances.insert(instanceOf(Event));
  ArrayRef<StringRef> Named = Instances.getArrayRef().take_front(MostNamed);
  std::vector<std::string> Names(Named.begin(), Named.end());
  if (Instances.size() > MostNamed)
    Names.push_back(counted(Instances.size() - MostNamed, "other"));
  return listed(Names, "and");
}

void wright::appendSteps(std::string &Out, const Cell &Trace,
                         ArrayRef<Cell> Row, const SourceManager &Sources) {
  constexpr size_t FewestFolded = 4;
  std::vector<StringRef> Storage;
  const ArrayRef<StringRef> Events = wordsOf(Trace.Content, Storage);
  if (Events.size() <= MostOnOneLine) {
    for (const StringRef &Event : Events)
      appendEvent(Out.append(&Event != Events.begin(), ' '), Event);
    return;
  }

  llvm::BitVector Shown(Events.size(), true);
  if (Events.size() > MostUnfolded) {
    std::string About;
    for (const Cell &C : Row)
      if (&C != &Trace)
        appendText(About.append(" "), C.Content, Sources);
    Shown = findPertinent(Events, About);
  }
  StringRef Line = StringRef(Out).substr(Out.rfind('\n') + 1);
  const size_t Indent = Line.size() - Line.ltrim(' ').size() + 2;
  const size_t Width = Indent + std::to_string(Events.size()).size();
  Out.resize(StringRef(Out).rtrim(' ').size());
  for (size_t I = 0; I < Events.size();) {
    Out += '\n';
    if (size_t Count = Shown[I] ? 0 : Shown.find_next(I) - I;
        Count >= FewestFolded) {
      Out.append(Width + 1, ' ') += fmt::format(
          "... {} steps of {}", Count, nameInstances(Events.slice(I, Count)));
      I += Count;
      continue;
    }
    // Steps count from 0, as they do in notes and in failures.
    std::string Number = std::to_string(I);
    appendEvent(
        Out.append(Width - Number.size(), ' ').append(Number).append(" "),
        Events[I++]);
  }
}
