#include "wright/IR/Scenario.h"

#include "wright/IR/MessageKey.h"
#include "wright/IR/Picture.h"
#include "wright/Support/Blanks.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

/// Drops `1:`, `3. `, `1.2a:` or `4) `, and with \p Bare also `2.1 `, unless
/// nothing would be left.
static StringRef dropSequenceNumber(StringRef Label, bool Bare = true) {
  if (Label.empty() || !llvm::isDigit(Label.front()))
    return Label;
  StringRef Rest = Label.ltrim("0123456789.");
  bool EndsInDot = Label[Label.size() - Rest.size() - 1] == '.';
  if (Rest.size() > 1 && llvm::isLower(Rest[0]) && Rest[1] == ':')
    Rest = Rest.drop_front();
  StringRef Name = trimBlanks(Rest);
  bool Ends = Name.consume_front(":") || Name.consume_front(")") ||
              Name.consume_front("\uFF1A") || Name.consume_front("\u3001") ||
              (Bare && Name.size() != Rest.size()) || EndsInDot;
  Name = trimBlanks(Name);
  return Ends && !Name.empty() ? Name : Label;
}

/// Whether \p Text starts with `after(`, `at(` or `when(`.
static bool isTimeOrChange(StringRef Text) {
  auto [Word, Argument] = Text.split('(');
  Word = Word.rtrim();
  return !Argument.empty() &&
         (Word.equals_insensitive("after") || Word.equals_insensitive("at") ||
          Word.equals_insensitive("when"));
}

static std::string keyOf(StringRef Name) {
  if (!isTimeOrChange(Name))
    return Name.str();
  std::string Key = Name.split('(').first.rtrim().lower();
  for (StringRef Rest = Name.substr(Name.find('(')); !Rest.empty();)
    if (!consumeBlank(Rest)) {
      Key += Rest.front();
      Rest = Rest.drop_front();
    }
  return Key;
}

static StringRef nameIn(StringRef Label, bool DropsBareNumber) {
  Label = trimBlanks(Label);
  StringRef Name = dropSequenceNumber(Label, DropsBareNumber);
  if (Name.starts_with("[") && Name.contains(']'))
    Name = trimBlanks(Name.split(']').second).ltrim(':');
  if (isTimeOrChange(trimBlanks(Name)))
    return trimBlanks(Name.take_front(Name.rfind(')') == StringRef::npos
                                          ? Name.size()
                                          : Name.rfind(')') + 1));
  Name = Name.take_front(std::min(Name.find('('), Name.find("\xEF\xBC\x88")));
  auto [Variable, Call] = Name.split('=');
  if (!Call.empty() && Call.front() != '=' &&
      Variable.rtrim(": ").find_first_of(" <>!") == StringRef::npos &&
      (Name.end() != Label.end() || Variable.ends_with(":")))
    Name = Call;
  Name = trimBlanks(Name);
  return Name.empty() ? Label : Name;
}

StringRef wright::messageName(StringRef Label) { return nameIn(Label, true); }

StringRef wright::triggerName(StringRef Label) { return nameIn(Label, false); }

std::string wright::messageKey(StringRef Label) {
  return keyOf(messageName(Label));
}

std::string wright::triggerKey(StringRef Label) {
  return keyOf(triggerName(Label));
}

bool Scenario::Item::isAutomatic() const { return messageName(Text) == "#"; }

/// A star is text after a blank, a slash or a star, as in `SELECT *`.
static bool endsInRepeatMark(StringRef Text) {
  return Text.consume_back("*") && !Text.empty() && !Text.ends_with("*") &&
         !Text.ends_with("/") && !consumeLastBlank(Text);
}

Scenario::Item &Scenario::addMessage(LifelineId From, LifelineId To,
                                     StringRef Label, Loc Where,
                                     MessageSort Sort) {
  Label = trimBlanks(Label);
  std::string Text = Label.str();
  // The paper writes the star after the name, and UML before it.
  bool Repeats = Label.size() > 1;
  StringRef Unnumbered = dropSequenceNumber(Label), Name = messageName(Label);
  if (endsInRepeatMark(Label))
    Text.pop_back();
  else if (Repeats && Unnumbered.starts_with("*") &&
           !Unnumbered.starts_with("**"))
    Text.erase(Unnumbered.begin() - Label.begin(), 1);
  else if (endsInRepeatMark(Name))
    Text.erase(Name.end() - Label.begin() - 1, 1);
  else
    Repeats = false;
  return Items.emplace_back(Item{ItemKind::Message, Where,
                                 trimBlanks(Text).str(), From, To, Sort,
                                 Repeats});
}

Scenario::Item &Scenario::addRef(StringRef Name, Loc Where) {
  return Items.emplace_back(Item{ItemKind::Ref, Where, Name.str()});
}

Scenario::Item &Scenario::begin(Operator Op, Loc Where, StringRef Guard) {
  Items.push_back({ItemKind::Begin, Where, Guard.str()});
  Items.back().Op = Op;
  return Items.back();
}

void Scenario::next(Loc Where, StringRef Guard) {
  Items.push_back({ItemKind::Next, Where, Guard.str()});
}

void Scenario::end() { Items.push_back({ItemKind::End}); }

/// \p Text as one name of the scenario language.
static std::string spell(StringRef Text) {
  auto IsLetter = [](char C) {
    return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C);
  };
  if (!Text.empty() && llvm::all_of(Text, IsLetter))
    return Text.str();
  return jsonString(Text);
}

static std::string spellGuard(StringRef Guard) {
  if (Guard.empty())
    return "";
  bool Plain = Guard.find_first_of("[]\"\r\n") == StringRef::npos;
  return fmt::format(" [{}]", Plain ? Guard.str() : spell(Guard));
}

std::string Scenario::describe(const Item &Message) const {
  auto End = [&](LifelineId L) {
    return L ? spell(Lifelines[L].label()) : "?";
  };
  StringRef Mark = Message.Sort == MessageSort::Create    ? "create "
                   : Message.Sort == MessageSort::Destroy ? "destroy "
                                                          : "";
  return fmt::format(
      "{}{} {} {} : {}{}", Mark, End(Message.From),
      Message.Sort == MessageSort::Reply ? "-->" : "->", End(Message.To),
      Message.Text == "#" || Message.Text == "\"#\"" ? Message.Text
                                                     : spell(Message.Text),
      Message.Repeats ? "*" : "");
}

static std::string spellOperator(const Scenario::Item &Begin) {
  static constexpr StringLiteral Names[] = {"seq", "alt",   "opt",      "loop",
                                            "par", "break", "critical", "neg"};
  std::string Text = Names[static_cast<size_t>(Begin.Op)].str();
  if (Begin.Op != Scenario::Operator::Loop)
    return Text;
  if (Begin.Max != Scenario::Unbounded)
    return fmt::format("loop({}, {})", Begin.Min, Begin.Max);
  return Begin.Min ? fmt::format("loop({}, *)", Begin.Min) : Text;
}

void Scenario::print(raw_ostream &OS) const {
  OS << "scenario " << spell(name()) << " {\n";
  for (const Lifeline &L : Lifelines)
    if (!L.Class.empty())
      OS << "  lifeline " << spell(L.label()) << " : " << spell(L.Class)
         << '\n';
  std::vector<Operator> Open;
  for (const Item &I : Items) {
    bool Closes = I.What == ItemKind::Next || I.What == ItemKind::End;
    OS.indent(2 * (Open.size() + (Closes ? 0 : 1)));
    switch (I.What) {
    case ItemKind::Message:
      OS << describe(I) << '\n';
      break;
    case ItemKind::Ref:
      OS << "ref " << spell(I.Text) << '\n';
      break;
    case ItemKind::Begin:
      OS << spellOperator(I) << spellGuard(I.Text) << " {\n";
      Open.push_back(I.Op);
      break;
    case ItemKind::Next:
      OS << (Open.back() == Operator::Alt ? "} else" : "} and")
         << spellGuard(I.Text) << " {\n";
      break;
    case ItemKind::End:
      OS << "}\n";
      Open.pop_back();
      break;
    }
  }
  OS << "}\n";
}

std::string Scenario::verify() const {
  unsigned Depth = 0;
  for (const Item &I : Items) {
    if ((I.From && !Lifelines.contains(I.From)) ||
        (I.To && !Lifelines.contains(I.To)))
      return "a message ends at no lifeline";
    if (I.What == ItemKind::Begin && ++Depth > MaxDepth)
      return fmt::format("fragments nest more than {} deep", MaxDepth);
    if (I.Min > I.Max)
      return "a loop's bounds are the wrong way round";
    if ((I.What == ItemKind::Next || I.What == ItemKind::End) && Depth == 0)
      return "an operand lies outside any fragment";
    if (I.What == ItemKind::End)
      --Depth;
  }
  return Depth ? "a fragment does not end" : "";
}

Record Scenario::summarize() const {
  auto Count = [&](ItemKind What) {
    return llvm::count_if(Items, [&](const Item &I) { return I.What == What; });
  };
  return {{"lifelines", Lifelines.size()},
          {"messages", Count(ItemKind::Message)},
          {"fragments", Count(ItemKind::Begin)}};
}

void Scenario::draw(Picture &Out) const {
  for (const Lifeline &L : Lifelines)
    Out.Nodes.push_back({L.Class.empty() ? L.Name : L.Name + ": " + L.Class,
                         Picture::Shape::Box, NoIndex, false, L.Where});
  auto NodeOf = [&](LifelineId L) -> uint32_t {
    if (!L && Out.Nodes.size() == Lifelines.size())
      Out.Nodes.push_back({"?", Picture::Shape::Circle});
    return L ? L.Index : Lifelines.size();
  };
  for (const Item &I : Items)
    if (I.What == ItemKind::Message)
      Out.Edges.push_back({NodeOf(I.From), NodeOf(I.To),
                           fmt::format("{}: {}{}", Out.Edges.size() + 1, I.Text,
                                       I.Repeats ? "*" : ""),
                           I.Sort == MessageSort::Reply ? Picture::Line::Dashed
                                                        : Picture::Line::Solid,
                           I.Where});
}
