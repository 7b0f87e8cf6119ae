// Drives libxml2's SAX2 interface, and turns its positions into Locs.

#include "Frontend/Xml.h"
#include "Support/Deferred.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>

using namespace wright;
using namespace wright::xml;

static constexpr size_t MaxFileSize = 1U << 30;
/// The most text that entities may expand to, in all.
static constexpr size_t MaxExpansion = 64U << 20;

static StringRef toText(const xmlChar *Text) {
  return reinterpret_cast<const char *>(Text);
}
static StringRef toText(const xmlChar *Text, size_t Size) {
  return {reinterpret_cast<const char *>(Text), Size};
}

const Attribute *Tag::find(StringRef Name, StringRef Prefix) const {
  for (const Attribute &A : Attributes)
    if (A.Name == Name && A.Prefix == Prefix)
      return &A;
  return nullptr;
}

/// The value of \p Name among the `name="value"` pairs of \p Text, as written.
static std::optional<StringRef> findWritten(StringRef Text, StringRef Name) {
  while (Text.contains('=')) {
    auto [Key, Rest] = Text.split('=');
    Rest = Rest.ltrim();
    if (Rest.empty())
      break;
    auto [Value, Others] = Rest.drop_front().split(Rest.front());
    if (Key.trim() == Name)
      return Value;
    Text = Others;
  }
  return std::nullopt;
}

Loc Tag::locOf(StringRef Name, StringRef Prefix) const {
  std::optional<StringRef> Value =
      findWritten(Spelling.drop_until(llvm::isSpace),
                  Prefix.empty() ? Name.str() : (Prefix + ":" + Name).str());
  if (!Value)
    return loc();
  return Source{Whole.File, "", Spelling, Whole.Offset}.loc(*Value);
}

/// Converts \p File from \p Encoding, or reports why it cannot.
static std::optional<Source> convert(const Source &File, StringRef Encoding,
                                     Loc Declared, Session &S) {
  xmlCharEncodingHandler *Codec =
      DEFERRED(XML, xmlFindCharEncodingHandler)(Encoding.str().c_str());
  if (!Codec) {
    S.Diags.error(Declared, "unknown encoding '{}'", Encoding);
    return std::nullopt;
  }
  xmlBuffer *In = DEFERRED(XML, xmlBufferCreate)(),
            *Out = DEFERRED(XML, xmlBufferCreate)();
  auto Free = llvm::make_scope_exit([&] {
    DEFERRED(XML, xmlBufferFree)(In);
    DEFERRED(XML, xmlBufferFree)(Out);
    DEFERRED(XML, xmlCharEncCloseFunc)(Codec);
  });
  DEFERRED(XML, xmlBufferAdd)(In, File.Text.bytes_begin(),
                              static_cast<int>(File.Text.size()));
  for (int Left = INT_MAX; DEFERRED(XML, xmlBufferLength)(In) &&
                           DEFERRED(XML, xmlBufferLength)(In) < Left;) {
    Left = DEFERRED(XML, xmlBufferLength)(In);
    DEFERRED(XML, xmlCharEncInFunc)(Codec, Out, In);
  }
  Source Copy =
      S.Sources.add(File.Path, toText(DEFERRED(XML, xmlBufferContent)(Out),
                                      DEFERRED(XML, xmlBufferLength)(Out)));
  if (DEFERRED(XML, xmlBufferLength)(In) == 0)
    return Copy;
  S.Diags.error(Copy.locAt(Copy.Text.size()),
                "byte 0x{:02X} is not {}, the encoding of this file",
                *DEFERRED(XML, xmlBufferContent)(In), Encoding);
  return std::nullopt;
}

/// \p File in UTF-8. libxml2 would convert as it goes, but its positions would
/// then point into no text that a diagnostic could show.
static std::optional<Source> decode(const Source &File, Session &S) {
  xmlCharEncoding Marked = DEFERRED(XML, xmlDetectCharEncoding)(
      File.Text.bytes_begin(),
      static_cast<int>(std::min<size_t>(File.Text.size(), 4)));
  if (Marked == XML_CHAR_ENCODING_UTF16LE)
    return convert(File, "UTF-16LE", File.wholeFile(), S);
  if (Marked == XML_CHAR_ENCODING_UTF16BE)
    return convert(File, "UTF-16BE", File.wholeFile(), S);
  StringRef Head = File.Text.ltrim();
  if (!Head.consume_front("<?xml"))
    return File;
  std::optional<StringRef> Encoding =
      findWritten(Head.split("?>").first, "encoding");
  // A declaration that reads as ASCII is not in UTF-16, whatever it says.
  if (!Encoding || Encoding->equals_insensitive("utf-8") ||
      Encoding->starts_with_insensitive("utf-16"))
    return File;
  return convert(File, *Encoding, File.loc(*Encoding), S);
}

namespace {
class Parser {
public:
  Parser(const Source &File, Handler &Receiver, Diagnostics &Diags)
      : File(File), Receiver(Receiver), Diags(Diags) {}

  bool run();

private:
  static Parser &of(void *Context) {
    return *static_cast<Parser *>(
        static_cast<xmlParserCtxt *>(Context)->_private);
  }
  static xmlSAXHandler callbacks();
  size_t offset() const;
  void stop();
  void fail(Loc Where, std::string Message);
  void start(Tag Opened, ArrayRef<const xmlChar *> Fields);
  void explain(const xmlError &Error);

  Source File;
  Handler &Receiver;
  Diagnostics &Diags;
  xmlParserCtxt *Context = nullptr;
  /// What libxml2 has yet to read.
  StringRef Unread = File.Text;
  std::vector<Attribute> Attributes;
  /// The name of each open element, with its `<`.
  std::vector<Loc> Open;
  size_t Expanded = 0;
  /// After some errors libxml2 goes on, with events that no longer pair up.
  bool Failed = false;
};
} // namespace

size_t Parser::offset() const {
  const xmlParserInput *In = Context->inputTab[0];
  return std::min<size_t>(In->consumed + (In->cur - In->base),
                          File.Text.size());
}

void Parser::stop() {
  Failed = true;
  DEFERRED(XML, xmlStopParser)(Context);
}

void Parser::fail(Loc Where, std::string Message) {
  if (!Failed)
    Diags.report(Severity::Error, Where, std::move(Message));
  stop();
}

void Parser::start(Tag Opened, ArrayRef<const xmlChar *> Fields) {
  if (Failed)
    return;
  Attributes.clear();
  for (; !Fields.empty(); Fields = Fields.drop_front(5))
    Attributes.push_back({toText(Fields[0]), toText(Fields[1]),
                          toText(Fields[2]),
                          toText(Fields[3], Fields[4] - Fields[3])});
  Opened.Attributes = Attributes;
  // The parser stands at the tag's end, and no value can hold a `<`.
  size_t Close = offset();
  Opened.Spelling = File.Text.slice(File.Text.rfind('<', Close),
                                    File.Text.find('>', Close) + 1);
  Opened.Whole = File.loc(Opened.Spelling);
  Open.push_back(Opened.loc());
  if (Open.size() > MaxDepth)
    fail(Opened.loc(),
         fmt::format("elements nest more than {} deep, which is the limit",
                     MaxDepth));
  else if (!Receiver.start(Opened))
    stop();
}

void Parser::explain(const xmlError &Error) {
  if (Error.level != XML_ERR_FATAL || std::exchange(Failed, true))
    return;
  size_t At = offset(), Bad = 0;
  if (!llvm::json::isUTF8(File.Text.take_front(At + 8), &Bad) && Bad <= At) {
    Diags.error(File.locAt(Bad, 1),
                "byte 0x{:02X} is not UTF-8; save the file as UTF-8, or "
                "declare its encoding",
                static_cast<unsigned char>(File.Text[Bad]));
    return;
  }
  StringRef Detail = StringRef(Error.message).split('\n').first.trim();
  bool Mismatch = Error.code == XML_ERR_TAG_NAME_MISMATCH;
  if (Error.code == XML_ERR_DOCUMENT_EMPTY) {
    Diags.error(File.locAt(At), "this is not XML: expected '<'");
  } else if (!Open.empty() && (Mismatch || At == File.Text.size())) {
    StringRef Name =
        File.Text.substr(Open.back().Offset - File.Base, Open.back().Length);
    Diags
        .error(File.locAt(Mismatch ? File.Text.rfind('<', At) : At),
               "{} '</{}>'", Mismatch ? "expected" : "the file ends without",
               Name.drop_front())
        .note(Open.back(), "the element starts here");
  } else if (Error.code == XML_ERR_NAME_REQUIRED && At > 0 &&
             File.Text[At - 1] == '&') {
    Diags.error(File.locAt(At - 1, 1), "write '&' as '&amp;' in XML");
  } else if (Error.code == XML_ERR_LT_IN_ATTRIBUTE) {
    Diags.error(File.locAt(At, 1),
                "this value lacks its closing quote, or '<' should be '&lt;'");
  } else {
    Diags.error(File.locAt(At), "malformed XML: {}", Detail);
  }
}

xmlSAXHandler Parser::callbacks() {
  xmlSAXHandler Calls = {};
  Calls.initialized = XML_SAX2_MAGIC;
  Calls.startElementNs = [](void *C, const xmlChar *Name, const xmlChar *Prefix,
                            const xmlChar *Uri, int, const xmlChar **,
                            int Count, int, const xmlChar **Fields) {
    of(C).start({toText(Name), toText(Prefix), toText(Uri), {}, {}, {}},
                ArrayRef(Fields, size_t(5) * Count));
  };
  Calls.endElementNs = [](void *C, const xmlChar *, const xmlChar *,
                          const xmlChar *) {
    if (of(C).Failed)
      return;
    of(C).Open.pop_back();
    of(C).Receiver.end();
  };
  Calls.characters = [](void *C, const xmlChar *Text, int Size) {
    if (!of(C).Failed)
      of(C).Receiver.text(toText(Text, Size));
  };
  Calls.ignorableWhitespace = Calls.cdataBlock = Calls.characters;
  Calls.serror = [](void *C, auto *Error) { of(C).explain(*Error); };

  // libxml2 keeps entities in a document, which stays empty otherwise.
  Calls.startDocument = DEFERRED(XML, xmlSAX2StartDocument);
  Calls.internalSubset = DEFERRED(XML, xmlSAX2InternalSubset);
  Calls.entityDecl = [](void *C, const xmlChar *Name, int Type, const xmlChar *,
                        const xmlChar *, xmlChar *Text) {
    Parser &P = of(C);
    if (Type == XML_INTERNAL_GENERAL_ENTITY &&
        toText(Text).find_first_of("<&") == StringRef::npos)
      DEFERRED(XML, xmlSAX2EntityDecl)(C, Name, Type, nullptr, nullptr, Text);
    else
      P.fail(P.File.locAt(P.offset()),
             fmt::format("entity '{}' is not plain text; entities that hold "
                         "markup or name other files are not read",
                         toText(Name)));
  };
  Calls.getEntity = [](void *C, const xmlChar *Name) -> xmlEntity * {
    Parser &P = of(C);
    xmlEntity *Found = DEFERRED(XML, xmlGetDocEntity)(P.Context->myDoc, Name);
    P.Expanded += Found ? Found->length : 0;
    if (!Found)
      P.fail(P.File.locAt(P.offset()),
             fmt::format("entity '&{};' is not defined", toText(Name)));
    else if (P.Expanded > MaxExpansion)
      P.fail(P.File.locAt(P.offset()),
             "entities expand to more than 64 MiB, which is the limit");
    return P.Failed ? nullptr : Found;
  };
  return Calls;
}

bool Parser::run() {
  xmlSAXHandler Calls = callbacks();
  auto Read = [](void *Self, char *Buffer, int Size) {
    StringRef &Rest = static_cast<Parser *>(Self)->Unread;
    StringRef Piece = Rest.take_front(Size);
    Rest = Rest.substr(Size);
    llvm::copy(Piece, Buffer);
    return static_cast<int>(Piece.size());
  };
  Context = DEFERRED(XML, xmlCreateIOParserCtxt)(&Calls, nullptr, Read, nullptr,
                                                 this, XML_CHAR_ENCODING_NONE);
  Context->_private = this;
  DEFERRED(XML, xmlCtxtUseOptions)(Context, XML_PARSE_NONET | XML_PARSE_NOENT |
                                                XML_PARSE_HUGE |
                                                XML_PARSE_IGNORE_ENC);
  if (DEFERRED(XML, xmlParseDocument)(Context) != 0 && !Failed)
    fail(File.wholeFile(), "malformed XML");
  DEFERRED(XML, xmlFreeDoc)(Context->myDoc);
  DEFERRED(XML, xmlFreeParserCtxt)(Context);
  return !Failed;
}

bool xml::parse(const Source &File, Handler &Receiver, Session &S) {
  if (File.Text.size() > MaxFileSize) {
    S.Diags.error(File.wholeFile(), "the limit on an XML file's size is 1 GiB");
    return false;
  }
  DEFERRED(XML, xmlInitParser)();
  // Converters have no parser to report to, and would print.
  DEFERRED(XML, xmlSetStructuredErrorFunc)(nullptr, [](void *, auto *) {});
  std::optional<Source> Decoded = decode(File, S);
  if (!Decoded)
    return false;
  StringRef Text = Decoded->Text;
  Text.consume_front("\xEF\xBB\xBF");
  return Parser(Decoded->slice(Text.ltrim()), Receiver, S.Diags).run();
}
