// Aldebaran files: `des (initial, transitions, states)`, then one
// `(from, label, to)` on each line.

#include "Frontend/Words.h"
#include "wright/IR/Lts.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Blanks.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

namespace {
class AutReader {
public:
  AutReader(const Source &File, Session &S)
      : File(File), S(S), Rest(File.Text) {}

  std::shared_ptr<Automaton> read() {
    size_t ErrorsBefore = S.Diags.numErrors();
    if (!readHeader())
      return nullptr;
    size_t Expected = std::min<size_t>(Promised, Rest.size() / ShortestLine);
    Graph->Arcs.reserve(Expected);
    Sources.reserve(Expected);
    size_t Released = Rest.size();
    while (nextLine() && !S.Diags.hasTooManyErrors()) {
      readTransition();
      if (Released - Rest.size() > ReleaseBytes) {
        S.Sources.release(File);
        Released = Rest.size();
      }
    }
    if (S.Diags.numErrors() == ErrorsBefore)
      checkCount();
    if (S.Diags.numErrors() != ErrorsBefore)
      return nullptr;
    if (Sources.size() > MaxLocated || Promised > MaxLocated)
      Graph->ArcInfos = {};
    Graph->groupArcs(NumStates, Sources);
    return Graph;
  }

private:
  static constexpr size_t ShortestLine = 7, ReleaseBytes = 8 << 20;
  /// In a larger file, transitions do not remember their lines.
  static constexpr size_t MaxLocated = 500'000;
  /// How many more states than bytes a file may have.
  static constexpr size_t MaxIsolated = 10'000'000;

  bool nextLine() {
    for (Line = {}; Line.empty() && !Rest.empty();) {
      size_t End = Rest.find(LineEnd);
      Line = trimBlanks(Rest.take_front(End));
      Rest = Rest.drop_front(std::min(End, Rest.size() - 1) + 1);
    }
    return !Line.empty();
  }

  bool complain(StringRef Piece, StringRef Wanted) {
    if (Piece.contains('/') &&
        Piece.find_first_not_of("0123456789/ \t") == StringRef::npos)
      S.Diags.error(File.loc(Piece), "this is a probability distribution; "
                                     "probabilistic systems are not supported");
    else
      S.Diags.error(File.loc(Piece), "expected {}", Wanted);
    return false;
  }

  bool readNumber(StringRef Piece, uint64_t &Number, StringRef Wanted) {
    Piece = trimBlanks(Piece);
    Number = 0;
    for (char C : Piece) {
      if (!llvm::isDigit(C) || Number > UINT32_MAX)
        return complain(Piece, Wanted);
      Number = Number * 10 + (C - '0');
    }
    return !Piece.empty() || complain(Piece, Wanted);
  }

  bool readState(StringRef Piece, StateId &State) {
    uint64_t Number = 0;
    if (!readNumber(Piece, Number, "the number of a state"))
      return false;
    State = Number;
    if (Number < NumStates)
      return true;
    S.Diags.error(File.loc(trimBlanks(Piece)), "there is no state {}", Number)
        .note(Header, "the header gives {}, numbered from 0",
              counted(NumStates, "state"));
    return false;
  }

  /// Splits `(a, b, c)` at its first and last comma.
  bool split(StringRef Text, StringRef (&Parts)[3], StringRef Wanted) {
    size_t First = Text.find(','), Last = Text.rfind(',');
    if (First == Last || Text.front() != '(' || Text.back() != ')')
      return complain(Line, Wanted);
    Parts[0] = Text.slice(1, First);
    Parts[1] = Text.slice(First + 1, Last);
    Parts[2] = Text.slice(Last + 1, Text.size() - 1);
    return true;
  }

  bool readHeader() {
    constexpr StringLiteral Wanted =
        "the header 'des (initial, transitions, states)'";
    if (StringRef Start = Rest.take_front(4096);
        !Start.contains('\n') && Start.contains('\r'))
      LineEnd = '\r';
    if (!nextLine())
      return complain(Rest, Wanted);
    Header = File.loc(Line);
    StringRef Text = Line, Parts[3];
    if (!Text.consume_front_insensitive("des"))
      return complain(Line, Wanted);
    if (!split(trimBlanks(Text), Parts, Wanted) ||
        !readNumber(Parts[1], Promised, "the number of transitions") ||
        !readNumber(Parts[2], NumStates, "the number of states"))
      return false;
    if (NumStates <=
        std::min<size_t>(File.Text.size() + MaxIsolated, INT32_MAX))
      return readState(Parts[0], Graph->Initial);
    S.Diags.error(Header,
                  "this file cannot use {} states; the limit is {} more "
                  "than it has bytes",
                  NumStates, MaxIsolated);
    return false;
  }

  /// Splits a line that has no blanks around its numbers, as tools write it,
  /// in one pass from each end. Returns false for any other line.
  bool splitBare(StateId &From, StringRef &Label, StateId &To) const {
    constexpr ptrdiff_t MaxDigits = 9;
    if (Line.front() != '(' || Line.back() != ')')
      return false;
    const char *First = Line.begin() + 1, *Last = Line.end() - 2;
    for (From = 0; llvm::isDigit(*First); ++First)
      From = From * 10 + (*First - '0');
    To = 0;
    for (StateId Weight = 1; llvm::isDigit(*Last); --Last, Weight *= 10)
      To += Weight * (*Last - '0');
    auto [Least, Most] =
        std::minmax({First - Line.begin() - 1, Line.end() - 2 - Last});
    if (*First != ',' || *Last != ',' || First == Last || Least == 0 ||
        Most > MaxDigits)
      return false;
    Label = StringRef(First + 1, Last - First - 1);
    return std::max(From, To) < NumStates;
  }

  LabelId readLabel(StringRef Piece) {
    StringRef Label = trimBlanks(Piece);
    if (Label.size() >= 2 && Label.front() == '"' && Label.back() == '"')
      Label = Label.drop_front().drop_back();
    else if (Label.empty())
      complain(Piece, "a label");
    return Label == "i" ? Tau : Graph->Labels.intern(Label);
  }

  void readTransition() {
    StringRef Parts[3];
    StateId From = 0, To = 0;
    if (!splitBare(From, Parts[1], To) &&
        (!split(Line, Parts, "a transition '(from, label, to)'") ||
         !readState(Parts[0], From) || !readState(Parts[2], To)))
      return;
    Sources.push_back(From);
    Graph->Arcs.push_back({readLabel(Parts[1]), To});
    if (Promised <= MaxLocated && Sources.size() <= MaxLocated)
      Graph->ArcInfos.push_back({File.loc(Line)});
  }

  void checkCount() {
    if (Sources.size() < Promised)
      S.Diags.error(Header,
                    "the header gives {}, but the file has only {}; is "
                    "it cut short?",
                    counted(Promised, "transition"), Sources.size());
    else if (Sources.size() > Promised)
      S.Diags.warning(Header,
                      "the header gives {}, but the file has {}; all are read",
                      counted(Promised, "transition"), Sources.size());
  }

  const Source &File;
  Session &S;
  StringRef Rest, Line;
  char LineEnd = '\n';
  Loc Header;
  uint64_t Promised = 0, NumStates = 0;
  std::shared_ptr<Automaton> Graph = std::make_shared<Automaton>();
  std::vector<StateId> Sources;
};
} // namespace

static void readAut(ArrayRef<Source> Files, Module &M, Session &S) {
  for (const Source &File : Files) {
    std::optional<Source> Text = asUtf8(File, S.Diags);
    if (auto Graph = Text ? AutReader(*Text, S).read() : nullptr)
      M.add(std::make_unique<Lts>(File.stem(), File.wholeFile())).Graph = Graph;
    S.Sources.release(File);
  }
}

void registerAutReader(Registry &R) {
  R.addReader({"aut",
               {".aut"},
               "a transition system, in Aldebaran format",
               readAut,
               Content::Bytes});
}
