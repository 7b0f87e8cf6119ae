#include "Antlr.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using antlr4::Token;
using antlr4::misc::IntervalSet;

namespace {
/// Unwinds the parser, whose own handlers do not know it.
struct Abandoned {};
/// Likewise, where the text nests past the limit.
struct TooDeep {
  const Token *Where;
};

/// Prediction runs ahead of the parser, and so of its limit on depth. Its cost
/// grows with a power of the depth, even where no bracket shows that depth.
class BoundedPrediction final : public antlr4::atn::ParserATNSimulator {
public:
  BoundedPrediction(antlr4::Parser &Parser, ParserATNSimulator &Usual)
      : ParserATNSimulator(&Parser, Usual.atn, Usual.decisionToDFA,
                           Usual.getSharedContextCache()) {
    setPredictionMode(Usual.getPredictionMode());
  }

private:
  /// Whether one call occurs in \p Stack more often than the limit allows.
  static bool isTooDeep(const antlr4::atn::PredictionContext *Stack) {
    llvm::SmallDenseMap<size_t, size_t, 32> Calls;
    for (; Stack && !Stack->isEmpty(); Stack = Stack->getParent(0).get())
      if (++Calls[Stack->getReturnState(0)] > SyntaxErrors::MaxNesting + 2)
        return true;
    return false;
  }

  antlr4::dfa::DFAState *computeTargetState(antlr4::dfa::DFA &Known,
                                            antlr4::dfa::DFAState *From,
                                            size_t Type) override {
    if (_input->index() - _startIndex > SyntaxErrors::MaxNesting)
      for (const auto &Config : From->configs->configs)
        if (isTooDeep(Config->context.get()))
          throw TooDeep{_input->LT(1)};
    return ParserATNSimulator::computeTargetState(Known, From, Type);
  }
};
} // namespace

std::unique_ptr<AntlrInput> AntlrInput::open(const Source &File,
                                             Diagnostics &Diags) {
  if (File.Text.size() > MaxBytes) {
    Diags.error(File.wholeFile(),
                "this text is larger than the limit of {} MiB", MaxBytes >> 20);
    return nullptr;
  }
  // The runtime would drop these without counting them.
  StringRef Text = File.Text;
  while (Text.consume_front("\xEF\xBB\xBF")) {
  }
  return std::unique_ptr<AntlrInput>(new AntlrInput(File.slice(Text)));
}

AntlrInput::AntlrInput(const Source &File)
    : File(File), Stream(File.Text.data(), File.Text.size()) {
  if (llvm::isASCII(File.Text))
    return;
  for (size_t I = 0; I < File.Text.size(); ++I)
    if ((File.Text[I] & 0xC0) != 0x80)
      Offsets.push_back(I);
}

size_t AntlrInput::byteOffset(size_t CodePoint) const {
  if (Offsets.empty())
    return std::min(CodePoint, File.Text.size());
  return CodePoint < Offsets.size() ? Offsets[CodePoint] : File.Text.size();
}

Loc AntlrInput::loc(const Token *Token) const {
  if (Token->getType() == Token::EOF)
    return File.locAt(File.Text.rtrim().size());
  size_t Begin = byteOffset(Token->getStartIndex());
  size_t End = byteOffset(Token->getStopIndex() + 1);
  return File.locAt(Begin, std::max(Begin, End) - Begin);
}

Loc AntlrInput::loc(antlr4::ParserRuleContext *Rule) const {
  Loc First = loc(Rule->start);
  if (!Rule->stop || Rule->stop->getTokenIndex() < Rule->start->getTokenIndex())
    return {First.File, First.Offset, 0};
  return First.through(std::max(First, loc(Rule->stop)));
}

SyntaxErrors::SyntaxErrors(antlr4::Parser &Parser, const AntlrInput &Input,
                           SyntaxTerms Terms, Diagnostics &Diags)
    : Parser(Parser), Input(Input), Terms(std::move(Terms)), Diags(Diags) {
  Parser.removeErrorListeners();
  Parser.addErrorListener(this);
  Parser.addParseListener(this);
}

bool SyntaxErrors::checkNesting(ArrayRef<size_t> Openers,
                                ArrayRef<size_t> Closers) {
  size_t Open = 0;
  auto &Stream =
      static_cast<antlr4::BufferedTokenStream &>(*Parser.getTokenStream());
  Stream.fill();
  for (const Token *Next : Stream.getTokens()) {
    if (Open && llvm::is_contained(Closers, Next->getType()))
      --Open;
    if (llvm::is_contained(Openers, Next->getType()) && ++Open > MaxNesting) {
      Diags.error(Input.loc(Next), "brackets nest deeper than the limit of {}",
                  MaxNesting);
      return false;
    }
  }
  return true;
}

void SyntaxErrors::enterEveryRule(antlr4::ParserRuleContext *Rule) {
  constexpr size_t RulesPerLevel = 12;
  if (++Depth > (MaxNesting + 2) * RulesPerLevel)
    throw TooDeep{Rule->start};
}

bool SyntaxErrors::guard(function_ref<void()> Parse) {
  Parser.setInterpreter(new BoundedPrediction(
      Parser, *Parser.getInterpreter<antlr4::atn::ParserATNSimulator>()));
  try {
    Parse();
    return true;
  } catch (const TooDeep &Stop) {
    Diags.error(Input.loc(Stop.Where), "this nests deeper than the limit of {}",
                MaxNesting);
    return false;
  } catch (const Abandoned &) {
    return false;
  }
}

std::string SyntaxErrors::describe(const Token *Token) const {
  if (Token->getType() == Token::EOF)
    return "the end of the file";
  StringRef Text = Input.text(Token);
  if (Text.trim(" \t").starts_with("\n") || Text.trim(" \t").starts_with("\r"))
    return "the end of the line";
  // A message cannot show it.
  if (Text.size() == 1 && !llvm::isPrint(Text.front()))
    return fmt::format("U+{:04X}", static_cast<unsigned char>(Text.front()));
  return fmt::format("'{}'", Text);
}

std::vector<std::string> SyntaxErrors::nameAll(IntervalSet Expected) const {
  const antlr4::atn::ATN &Atn = Parser.getATN();
  std::vector<std::string> Names;
  auto Add = [&](std::string Name) {
    if (!Name.empty() && !llvm::is_contained(Names, Name))
      Names.push_back(std::move(Name));
  };
  for (auto [Rule, Term] : Terms.Rules) {
    const IntervalSet &First = Atn.nextTokens(Atn.ruleToStartState[Rule]);
    if (First.subtract(Expected).isEmpty()) {
      Add(Term.str());
      Expected = Expected.subtract(First);
    }
  }
  for (ssize_t Type : Expected.toList()) {
    auto Known = llvm::find_if(Terms.Tokens, [&](const auto &Entry) {
      return Entry.first == static_cast<size_t>(Type);
    });
    if (Known != Terms.Tokens.end()) {
      Add(Known->second.str());
    } else if (Type > 0) {
      std::string Name = Parser.getVocabulary().getDisplayName(Type);
      Add(Name.front() == '\'' ? Name : "'" + StringRef(Name).lower() + "'");
    }
  }
  return Names;
}

Diagnostic &SyntaxErrors::report(const Token *Found,
                                 const IntervalSet &Expected) {
  constexpr size_t MaxListed = 6;
  std::vector<std::string> Names = nameAll(Expected);
  if (Names.empty() || Names.size() > MaxListed)
    return Diags.error(Input.loc(Found), "did not expect {} here",
                       describe(Found));
  return Diags.error(Input.loc(Found), "expected {}, but found {}",
                     listed(Names, "or"), describe(Found));
}

Diagnostic &SyntaxErrors::report(const antlr4::RecognitionException &Error) {
  // Prediction may have failed many tokens past its decision. What would have
  // done there is what its last surviving alternatives were waiting for.
  const auto *Stuck =
      dynamic_cast<const antlr4::NoViableAltException *>(&Error);
  if (!Stuck || !Stuck->getDeadEndConfigs())
    return report(Error.getOffendingToken(), Error.getExpectedTokens());
  IntervalSet Expected;
  for (const auto &Config : Stuck->getDeadEndConfigs()->configs)
    for (const auto &Transition : Config->state->transitions)
      Expected.addAll(Transition->label());
  return report(Error.getOffendingToken(), Expected);
}

void SyntaxErrors::syntaxError(antlr4::Recognizer *, Token *Found, size_t Line,
                               size_t, const std::string &,
                               std::exception_ptr Error) {
  if (Diags.hasTooManyErrors())
    throw Abandoned();
  // What else goes wrong on a line mostly comes of the parser's recovery.
  if (std::exchange(LastBadLine, Line) == Line)
    return;
  if (!Error) {
    report(Found, Parser.getExpectedTokens());
    return;
  }
  try {
    std::rethrow_exception(Error);
  } catch (const antlr4::NoViableAltException &Thrown) {
    report(Thrown);
  } catch (const antlr4::RecognitionException &) {
    report(Found, Parser.getExpectedTokens());
  }
}
