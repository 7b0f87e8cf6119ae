#include "Spans/Naming.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace wright;
using namespace wright::spans;

/// A subset of the letters of Wright's grammar: no signs and no emoji.
static bool isLetter(llvm::UTF32 C) {
  auto In = [C](llvm::UTF32 Low, llvm::UTF32 High) {
    return Low <= C && C <= High;
  };
  if (C < 0x80)
    return llvm::isAlnum(static_cast<char>(C));
  return (In(0xC0, 0x1FFF) && C != 0xD7 && C != 0xF7 && C != 0x3A0) ||
         In(0x3040, 0xD7FF) || In(0x20000, 0x2FFFF);
}

/// The runs of letters and digits.
static SmallVector<StringRef, 8> wordsOf(StringRef Text) {
  SmallVector<StringRef, 8> Words;
  const auto *At = Text.bytes_begin(), *End = Text.bytes_end();
  size_t Begin = 0;
  while (At != End) {
    const auto *Here = At;
    llvm::UTF32 C = 0;
    if (llvm::convertUTF8Sequence(&At, End, &C, llvm::strictConversion))
      At = Here + 1;
    if (isLetter(C))
      continue;
    if (size_t Stop = Here - Text.bytes_begin(); Stop > Begin)
      Words.push_back(Text.slice(Begin, Stop));
    Begin = At - Text.bytes_begin();
  }
  if (Begin < Text.size())
    Words.push_back(Text.substr(Begin));
  return Words;
}

static bool isOneOf(StringRef Word, StringRef List) {
  return llvm::any_of(llvm::split(List, ' '), [&](StringRef Item) {
    return Word.equals_insensitive(Item);
  });
}

static bool isVerb(StringRef Word) {
  return isOneOf(Word, "get post put delete patch head options");
}

static bool isVague(StringRef Name) {
  return llvm::all_of(wordsOf(Name), [](StringRef Word) {
    return isVerb(Word) ||
           isOneOf(Word,
                   "grpc rpc http https client server request call unary "
                   "ingress egress unknown fetch connect dns lookup tcp tls");
  });
}

/// Whether a word is a value, such as 42, 5f3a9c01 or OLJCESPC7Z.
static bool isValue(StringRef Word) {
  size_t Digits = llvm::count_if(Word, llvm::isDigit);
  bool IsHex = llvm::all_of(Word, llvm::isHexDigit);
  if (Digits == Word.size() || Digits >= 4 || (IsHex && Word.size() >= 12))
    return true;
  return Digits && Word.size() >= 6 &&
         (IsHex || (Word.size() >= 8 &&
                    (Digits >= 3 || llvm::none_of(Word, llvm::isLower))));
}

/// Whether all of a path's segment is a value, or stands for one.
static bool isPlaceholder(StringRef Segment) {
  auto IsUuid = Segment.size() == 36 && Segment.count('-') == 4 &&
                llvm::all_of(Segment, [](char C) {
                  return C == '-' || llvm::isHexDigit(C);
                });
  return IsUuid || Segment.contains('@') || Segment.contains("%40") ||
         (!Segment.empty() && StringRef("{[<:").contains(Segment.front()));
}

static bool isKeyword(StringRef Name) {
  return isOneOf(
      Name, "tick stop skip tau v and as attachments bindings by component "
            "computation configuration connect connector const constraints "
            "else end enum environment event exists forall glue if implies in "
            "instances inter interface let mod not or port process properties "
            "role style subset system then type union waive when where work");
}

/// Makes \p Words a name that Wright reads as one, wherever it stands.
static std::string identifier(ArrayRef<StringRef> Words, StringRef Prefix) {
  std::string Name = llvm::join(Words, "_");
  if (Name.empty() || llvm::isDigit(Name.front()))
    return Prefix.str() + (Name.empty() ? "" : "_") + Name;
  if (isKeyword(Name))
    return Name + "_" + Prefix.str();
  return Name;
}

/// The words of \p Text, with "id" in place of each value.
static void addWords(StringRef Text, SmallVectorImpl<StringRef> &Words) {
  while (!Text.empty()) {
    StringRef Segment = Text.take_front(Text.find_first_of("/ "));
    Text = Text.substr(Segment.size() + 1);
    SmallVector<StringRef, 8> Own = wordsOf(Segment);
    if (isPlaceholder(Segment))
      Own = {"0"};
    // The short groups of a UUID may look like words.
    bool FollowsValue = false;
    for (StringRef Word : Own) {
      bool IsValue = isValue(Word) || (FollowsValue && Word.size() == 4 &&
                                       llvm::all_of(Word, llvm::isHexDigit));
      if (!IsValue || !FollowsValue)
        Words.push_back(IsValue ? "id" : Word);
      FollowsValue = IsValue;
    }
  }
}

/// Splits "/package.Interface/Method", in its usual spellings.
static std::optional<OperationName> splitRpc(StringRef Name, bool IsHttp) {
  Name.consume_front("/");
  auto [Interface, Method] = Name.split('/');
  if (Method.empty() &&
      (Name.consume_front("Sent.") || Name.consume_front("Recv.")))
    std::tie(Interface, Method) = Name.rsplit('.');
  auto IsName = [](StringRef Text, char Also) {
    return !Text.empty() && llvm::isAlpha(Text.front()) &&
           llvm::all_of(Text, [&](char C) {
             return llvm::isAlnum(C) || C == '_' || C == Also;
           });
  };
  if (!IsName(Interface, '.') || !IsName(Method, '_') || isValue(Method))
    return std::nullopt;
  bool HasPackage = Interface.contains('.'),
       IsCapital = llvm::isUpper(Method.front());
  if (IsHttp ? !HasPackage || !IsCapital
             : !HasPackage && !(IsCapital && llvm::isUpper(Interface.front())))
    return std::nullopt;
  return OperationName{
      identifier(wordsOf(Method), "op"),
      identifier(wordsOf(Interface.substr(Interface.rfind('.') + 1)), "api")};
}

/// What follows the scheme and host, if \p Text starts with them.
static StringRef pathOf(StringRef Text) {
  if (size_t Scheme = Text.find("://");
      Scheme != StringRef::npos && !Text.take_front(Scheme).contains(' '))
    Text = Text.substr(Scheme + 3);
  else if (auto [Host, Port] = Text.split('/').first.split(':');
           Host.contains(' ') || Port.empty() ||
           !llvm::all_of(Port, llvm::isDigit))
    return Text;
  return Text.contains('/') ? Text.substr(Text.find('/')) : "/";
}

static OperationName nameText(StringRef Text, StringRef Verb) {
  Text = Text.trim();
  if (Text.starts_with_insensitive("http "))
    Text = Text.substr(5).ltrim();
  if (auto [First, Rest] = Text.split(' ');
      isVerb(First) && (Rest.empty() || Rest.contains('/'))) {
    Verb = First;
    Text = Rest.ltrim();
  }
  // A query string, and the literals of a statement, are data.
  Text = pathOf(Text.take_front(Text.find_first_of("?'\"=#")));
  if (std::optional<OperationName> Rpc = splitRpc(Text, !Verb.empty()))
    return *Rpc;

  constexpr size_t MostWords = 6, MostInPath = 12;
  bool IsPath = Text.starts_with("/");
  std::string Upper = Verb.upper();
  SmallVector<StringRef, 8> Words;
  if (isVerb(Verb) && (IsPath || Text.empty()))
    Words.push_back(Upper);
  size_t Before = Words.size();
  addWords(Text, Words);
  if (IsPath && Words.size() == Before)
    Words.push_back(Text.contains('*') ? "any" : "root");
  Words.truncate(std::min(Words.size(), IsPath ? MostInPath : MostWords));
  return {identifier(Words, "op"), "", !IsPath && isVague(Text)};
}

OperationName spans::nameOperation(const NameParts &Parts) {
  if (!Parts.Destination.empty()) {
    SmallVector<StringRef, 8> Words;
    addWords(Parts.Destination, Words);
    return {identifier(Words, "topic"), ""};
  }
  OperationName Own = nameText(Parts.Name, Parts.HttpMethod);
  if (!Parts.RpcMethod.empty()) {
    std::optional<OperationName> Rpc = splitRpc(Parts.RpcMethod, false);
    if (!Rpc)
      Rpc = splitRpc(("a." + Parts.RpcInterface + "/" + Parts.RpcMethod).str(),
                     false);
    if (!Rpc || (Parts.RpcInterface.empty() && !Parts.RpcMethod.contains('/')))
      Rpc = nameText(Parts.RpcMethod, "");
    if (Own.IsVague ||
        (Own.Operation == Rpc->Operation && Own.Interface.empty()))
      return *Rpc;
  }
  if (Own.IsVague && !Parts.Route.empty())
    return nameText(
        (Parts.Route.starts_with("/") ? "" : "/") + Parts.Route.str(),
        Parts.HttpMethod.empty() ? Own.Operation : Parts.HttpMethod);
  if (Own.IsVague && !Parts.Statement.empty())
    return nameText(Parts.Statement, "");
  return Own;
}

std::string spans::nameService(StringRef Name) {
  return identifier(wordsOf(Name.empty() ? "unknown" : Name.lower()),
                    "service");
}

std::string spans::nameHost(StringRef Address) {
  if (size_t Scheme = Address.find("://"); Scheme != StringRef::npos)
    Address = Address.substr(Scheme + 3);
  Address = Address.take_front(Address.find_first_of("/?#"));
  Address = Address.substr(Address.rfind('@') + 1);
  if (Address.count(':') > 1)
    return "";
  Address = Address.split(':').first;
  if (Address.contains(".svc.") || Address.ends_with(".svc"))
    Address = Address.split('.').first;
  SmallVector<StringRef, 8> Words = wordsOf(Address);
  llvm::erase_if(Words, isValue);
  return Words.empty() || Address == "localhost"
             ? ""
             : nameService(llvm::join(Words, "_"));
}

std::string spans::looseName(StringRef Name) {
  if (auto [Stem, Added] = Name.rsplit('_');
      isOneOf(Added, "op service topic") && isKeyword(Stem))
    Name = Stem;
  std::string Loose;
  for (char C : Name)
    if (llvm::isAlnum(C) || !llvm::isASCII(C) || C == '*' || C == '?')
      Loose += llvm::toLower(C);
  return Loose;
}

static bool isGlob(StringRef Text) {
  return Text.find_first_of("*?") != StringRef::npos;
}

bool spans::fitsTie(const Mapping::SpanTie &Tie, StringRef Service,
                    StringRef Operation) {
  auto Fits = [&](StringRef Pattern, StringRef Named, StringRef Name) {
    return matchesGlob(looseName(Pattern), looseName(Name)) ||
           (!isGlob(Pattern) && Named == Name);
  };
  auto [Who, What] = StringRef(Tie.Pattern).split('/');
  return What.empty() == Operation.empty() &&
         Fits(Who, nameService(Who), Service) &&
         Fits(What, nameOperation({What}).Operation, Operation);
}

const Mapping::SpanTie *spans::findTie(const Mapping &Map, StringRef Service,
                                       StringRef Operation) {
  const Mapping::SpanTie *First = nullptr;
  for (const Mapping::SpanTie &Tie : Map.SpanTies) {
    if (!fitsTie(Tie, Service, Operation))
      continue;
    if (!isGlob(Tie.Pattern))
      return &Tie;
    First = First ? First : &Tie;
  }
  return First;
}
