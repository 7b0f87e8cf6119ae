// Sequence diagrams, to scenarios.

#include "../Uml/Notation.h"
#include "Parse.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::diagram;
using Form = StatementParser::Form;
using LifelineId = Scenario::LifelineId;
using MessageSort = Scenario::MessageSort;
using Operator = Scenario::Operator;

namespace {
class SequenceReader {
public:
  SequenceReader(Diagram &D, Diagnostics &Diags)
      : D(D), Diags(Diags), Parser(D, Diags) {}

  std::unique_ptr<Scenario> run();

private:
  struct Frame {
    /// The item that begins it; NoIndex for a box, which only draws.
    uint32_t Begin;
    Loc Opener;
  };
  struct Call {
    LifelineId From, To;
  };

  LifelineId lifeline(const Name &N);
  bool isParticipantWord(StringRef Word) const;
  LifelineId declare(const Line &L);
  bool readFrame(const Line &L, StringRef Word, const Line &Tail);
  bool open(uint32_t Begin, const Line &L);
  void begin(Operator Op, const Line &L, StringRef Guard);
  void beginGroup(const Line &L, StringRef Title);
  bool readActivation(const Line &L, StringRef Word, const Line &Tail);
  void deactivate(LifelineId Callee);
  void readReference(const Line &L);
  void readMessage(const Line &L);
  void addMessage(Call Ends, const Statement &S, Loc Where);

  Diagram &D;
  Diagnostics &Diags;
  StatementParser Parser;
  std::unique_ptr<Scenario> Out =
      std::make_unique<Scenario>(D.unitName(), D.Where);
  /// The lines after the one in hand.
  ArrayRef<Line> Rest = D.Lines;
  llvm::StringMap<LifelineId> Ids;
  llvm::StringSet<> Aliased;
  std::vector<Frame> Open;
  /// The calls that a `return` would answer, innermost last.
  std::vector<Call> Active;
  Call Latest;
  /// Each sender and receiver of a solid arrow so far.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Called;
  LifelineId BeingCreated;
  bool ActivatesAll = false;
};
} // namespace

LifelineId SequenceReader::lifeline(const Name &N) {
  if (N.empty())
    return {};
  LifelineId &Known = Ids[N.Id];
  // PlantUML keeps the first text that a participant is given.
  bool Renames =
      !N.Shown.empty() && (Aliased.insert(N.Id).second || D.isMermaid());
  if (Known && !Renames)
    return Known;
  std::string Shown = plainText(N.Shown, D.Written);
  Scenario::Lifeline Line = uml::parseLifeline(
      Shown.empty() ? plainText(N.Id, D.Written) : Shown, N.Where);
  if (Known)
    Out->Lifelines[Known] = std::move(Line);
  else
    Known = Out->Lifelines.add(std::move(Line));
  return Known;
}

bool SequenceReader::isParticipantWord(StringRef Word) const {
  return Word == "participant" || Word == "actor" ||
         (!D.isMermaid() &&
          llvm::is_contained<StringRef>({"boundary", "control", "entity",
                                         "database", "collections", "queue"},
                                        Word));
}

LifelineId SequenceReader::declare(const Line &L) {
  std::optional<Statement> S = Parser.parse(L, Form::Participant);
  if (S && S->OpensText)
    skipBlock(Rest, L.Where, "]", Diags,
              [](const Line &Inner) { return Inner.Text == "]"; });
  return S ? lifeline(S->Left) : LifelineId();
}

/// The text of a frame's header, without the colours before it.
static std::string guardOf(Line Tail, Language Written) {
  while (Written == Language::PlantUml && Tail.Text.starts_with("#"))
    Tail = Tail.after(std::min(Tail.Text.find(' '), Tail.Text.size()));
  return uml::stripBrackets(plainText(Tail.Text, Written)).str();
}

/// Gives \p Loop its bounds if \p Text is like `3 times`, `1..3` or `(1, *)`.
static void readLoopBounds(StringRef Text, Scenario::Item &Loop) {
  bool SaysTimes = Text.consume_back_insensitive(" times");
  if (Text.starts_with("(") && Text.consume_back(")"))
    Text = Text.drop_front();
  // The comma of `1,500 times` groups digits.
  StringRef Mark = Text.contains("..") ? ".." : SaysTimes ? ", " : ",";
  auto [Least, Most] = Text.split(Mark);
  Most = Text.contains(Mark) ? Most.trim() : Least.trim();
  uint32_t Min = 0, Max = Scenario::Unbounded;
  if (Least.trim().getAsInteger(10, Min) ||
      (Most != "*" && Most.getAsInteger(10, Max)) || Min > Max)
    return;
  Loop.Min = Min;
  Loop.Max = Max;
  Loop.Text.clear();
}

/// Returns false after reporting the limit, which ends the reading.
bool SequenceReader::open(uint32_t Begin, const Line &L) {
  if (Open.size() < Scenario::MaxDepth) {
    Open.push_back({Begin, L.Where});
    return true;
  }
  Diags.error(L.Where, "fragments nest more than {} deep, which is the limit",
              Scenario::MaxDepth);
  Rest = {};
  return false;
}

void SequenceReader::begin(Operator Op, const Line &L, StringRef Guard) {
  if (!open(Out->Items.size(), L))
    return;
  // A group's title is no condition.
  bool HasGuard = Op != Operator::Seq && Op != Operator::Par;
  Scenario::Item &Begin = Out->begin(Op, L.Where, HasGuard ? Guard : "");
  if (Op == Operator::Loop)
    readLoopBounds(Guard, Begin);
}

/// `group loop [3 times]` is drawn just as `loop 3 times` is.
void SequenceReader::beginGroup(const Line &L, StringRef Title) {
  StringRef Word = Title.take_while(llvm::isAlpha);
  StringRef Detail = Title.drop_front(Word.size()).ltrim(" :");
  std::optional<Operator> Op = uml::parseOperator(Word);
  // A title such as `Break time` or `Opt in` is prose.
  if (Op && (Detail.empty() || Detail.starts_with("[") || Op == Operator::Loop))
    begin(*Op, L, uml::stripBrackets(Detail));
  else
    begin(Operator::Seq, L, "");
}

bool SequenceReader::readFrame(const Line &L, StringRef Word,
                               const Line &Tail) {
  if (Word == "box" || Word == "rect") {
    open(NoIndex, L);
  } else if (Word == "group" || Word == "partition") {
    beginGroup(L, guardOf(Tail, D.Written));
  } else if (Word == "par_over" || Word == "par2") {
    begin(Operator::Par, L, "");
  } else if (std::optional<Operator> Op = uml::parseOperator(Word)) {
    begin(*Op, L, guardOf(Tail, D.Written));
  } else if (Word == "else" || Word == "also" ||
             (D.isMermaid() && (Word == "and" || Word == "option"))) {
    if (Open.empty() || Open.back().Begin == NoIndex) {
      Diags.error(L.Where, "this '{}' lies in no fragment", Word);
      return true;
    }
    // Any frame may be divided, and its parts are then alternatives.
    Scenario::Item &Begin = Out->Items[Open.back().Begin];
    bool IsPar = Begin.Op == Operator::Par;
    if (Begin.Op == Operator::Loop || Begin.Op == Operator::Break)
      D.omit(Diags.warning(
          L.Where, "this '{}' is left out: it divides no choice", Word));
    else {
      Begin.Op = IsPar ? Operator::Par : Operator::Alt;
      Out->next(L.Where, IsPar ? "" : guardOf(Tail, D.Written));
    }
  } else if (Word == "end" || Word == "endbox") {
    if (Open.empty()) {
      Diags.error(L.Where, "this 'end' closes nothing");
      return true;
    }
    if (Open.back().Begin != NoIndex)
      Out->end();
    Open.pop_back();
  } else {
    return false;
  }
  return true;
}

void SequenceReader::deactivate(LifelineId Callee) {
  // Activations nest, so one that is not near the end was never recorded.
  auto Recent =
      llvm::reverse(MutableArrayRef(Active).take_back(Scenario::MaxDepth));
  auto Found = llvm::find_if(Recent, [&](Call C) { return C.To == Callee; });
  if (Found != Recent.end())
    Active.erase(Active.begin() + (&*Found - Active.data()));
}

/// Activations matter only because they say whom a `return` answers.
bool SequenceReader::readActivation(const Line &L, StringRef Word,
                                    const Line &Tail) {
  if (Word == "return" && !D.isMermaid()) {
    Call Answered = Active.empty() ? Latest : Active.back();
    if (!Answered.From && !Answered.To)
      D.omit(Diags.warning(L.Where,
                           "this 'return' is left out: it answers no call"));
    else
      Out->addMessage(Answered.To, Answered.From, guardOf(Tail, D.Written),
                      L.Where, MessageSort::Reply);
    deactivate(Answered.To);
    return true;
  }
  // `b++` and `b--` stand for `activate b` and `deactivate b`.
  StringRef Short = L.Text.split('#').first.rtrim();
  if (bool Starts = Short.consume_back("++");
      !D.isMermaid() && (Starts || Short.consume_back("--")) &&
      Ids.contains(Short.rtrim()))
    return readActivation(L.slice(Short), Starts ? "activate" : "deactivate",
                          L.slice(Short));
  if (Word == "autoactivate") {
    ActivatesAll = Tail.Text != "off";
    return true;
  }
  if (Word != "activate" && Word != "deactivate" && Word != "destroy")
    return false;
  LifelineId Subject = Tail.Text.empty() ? Latest.To : declare(Tail);
  if (Word != "activate")
    deactivate(Subject);
  else if (Subject == Latest.To && !ActivatesAll)
    Active.push_back(Latest);
  return true;
}

/// `ref over A, B : name`, or the name on lines of its own before `end ref`.
void SequenceReader::readReference(const Line &L) {
  size_t Colon = uml::findOutside(L.Text, ":");
  std::string Name = L.Text.substr(Colon).substr(1).str();
  auto Closes = [](const Line &End) {
    return End.Text == "end" || End.ends("ref");
  };
  if (Colon == StringRef::npos) {
    for (const Line &Inner : Rest.take_until(Closes))
      Name += " " + Inner.Text.str();
    skipBlock(Rest, L.Where, "end ref", Diags, Closes);
  }
  Out->addRef(plainText(Name, D.Written), L.Where).MayBeProse = true;
}

void SequenceReader::addMessage(Call Ends, const Statement &S, Loc Where) {
  StringRef Arrow = S.Arrow, Marks = S.Marks, Text = S.Label.Text;
  if (!Text.consume_front("wrap:"))
    Text.consume_front("nowrap:");
  std::string Label = plainText(Text, D.Written);
  // A dashed arrow is also drawn for messages that answer nothing.
  bool IsDashed = Arrow.contains("--");
  MessageSort Sort = MessageSort::Call;
  if (Marks.contains("**") || (Ends.To && Ends.To == BeingCreated)) {
    Sort = MessageSort::Create;
    BeingCreated = {};
  } else if (IsDashed &&
             (Label.empty() ||
              Called.contains({Ends.To.Index + 1, Ends.From.Index + 1}))) {
    Sort = MessageSort::Reply;
  } else if (Marks.contains("!!")) {
    Sort = MessageSort::Destroy;
  }
  Out->addMessage(Ends.From, Ends.To, Label, Where, Sort);

  if (!IsDashed)
    Called.insert({Ends.From.Index + 1, Ends.To.Index + 1});
  if (Marks.contains("--") || (ActivatesAll && IsDashed))
    deactivate(Ends.From);
  if (Marks.contains("++") || (ActivatesAll && !IsDashed))
    Active.push_back(Ends);
  Latest = Ends;
}

void SequenceReader::readMessage(const Line &L) {
  std::optional<Statement> S = Parser.parse(L, Form::Message);
  if (!S || S->IsHidden)
    return;
  StringRef Arrow = S->Arrow;
  StringRef Before = Arrow.take_front(Arrow.find('-'));
  StringRef After = Arrow.drop_front(Before.size()).ltrim('-');
  // A cross is a head too, unless the other end has a real one.
  bool GoesLeft = Before.find_first_of("</\\") != StringRef::npos;
  bool GoesRight = After.find_first_of(">/\\)") != StringRef::npos ||
                   (!GoesLeft && After.contains_insensitive('x'));
  GoesLeft |= !GoesRight && Before.contains_insensitive('x');
  if ((!GoesLeft && !GoesRight) || (S->Left.empty() && S->Right.empty()) ||
      StringRef(S->Marks).find_first_not_of("+-*! ") != StringRef::npos) {
    D.omit(Diags.warning(L.Where,
                         "this line is left out: a message is written like "
                         "'a -> b : text'"));
    return;
  }
  if (GoesLeft && GoesRight && S->Left.Id != S->Right.Id)
    Diags.warning(L.Where, "an arrow with two heads is read as one message, "
                           "from left to right");
  Call Ends{lifeline(S->Left), lifeline(S->Right)};
  if (!GoesRight)
    std::swap(Ends.From, Ends.To);
  // In PlantUML, a cross says that the message is lost.
  if (!D.isMermaid() && Ends.From &&
      (GoesRight ? After : Before).contains_insensitive('x'))
    Ends.To = {};
  addMessage(Ends, *S, L.Where);
  for (const Name &Receiver : S->Others)
    addMessage({Ends.From, lifeline(Receiver)}, *S, L.Where);
}

/// Whether \p Text is a divider, a delay, a gap or a measure of time.
static bool isSpacer(StringRef Text) {
  return Text.starts_with("==") || Text.starts_with("...") ||
         Text.starts_with("\xE2\x80\xA6") || Text.starts_with("||") ||
         (Text.starts_with("{") && Text.contains("<->") && Text.count('{') > 1);
}

std::unique_ptr<Scenario> SequenceReader::run() {
  while (!Rest.empty()) {
    Line L = Rest.front();
    Rest = Rest.drop_front();
    if (isSpacer(L.Text))
      continue;
    // An anchor names a message for a measure of time.
    if (L.Text.starts_with("{") && L.Text.contains("} "))
      L = L.after(L.Text.find('}') + 1);
    std::string Word = L.keyword();
    Line Tail = L.after(Word.size());
    if (isParticipantWord(Word)) {
      declare(Tail);
    } else if (Word == "create") {
      std::string Kind = Tail.keyword();
      bool HasKind = isParticipantWord(Kind) && Kind.size() < Tail.Text.size();
      BeingCreated = declare(HasKind ? Tail.after(Kind.size()) : Tail);
    } else if (Word == "ref" && !D.isMermaid()) {
      readReference(L);
    } else if (!readFrame(L, Word, Tail) && !readActivation(L, Word, Tail)) {
      readMessage(L);
    }
  }
  if (!Open.empty() && Open.size() < Scenario::MaxDepth)
    D.reportUnclosed(Open.back().Opener, "end", Diags);
  for (const Frame &F : Open)
    if (F.Begin != NoIndex)
      Out->end();
  std::vector<StringRef> IdOf(Out->Lifelines.size());
  for (const auto &Known : Ids)
    IdOf[Known.getValue().Index] = Known.getKey();
  uml::renameNamesakes(
      *Out, [&](LifelineId L) { return plainText(IdOf[L.Index], D.Written); });
  // What PlantUML's macros alone draw is mostly of another kind.
  bool IsEmpty = Out->Items.empty() &&
                 (D.LeftOut.empty() || (!D.isMermaid() && D.Unread.empty() &&
                                        Out->Lifelines.empty()));
  return IsEmpty ? nullptr : std::move(Out);
}

std::unique_ptr<Unit> diagram::readSequence(Diagram &D, Diagnostics &Diags) {
  return SequenceReader(D, Diags).run();
}
