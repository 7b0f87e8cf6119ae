// OTLP JSON, Jaeger's JSON and Zipkin's version 2; docs/formats/spans.md says
// what is read of each. Members may come in any order, and unknown ones are
// passed over.

#include "JsonPieces.h"
#include "SpanBuilder.h"

#include "Frontend/Words.h"
#include "Support/LooseJson.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Blanks.h"

#include <charconv>

using namespace wright;
using namespace wright::spans;

namespace {
class SpanReader {
public:
  SpanReader(JsonPieces &Json, SpanBuilder &Builder)
      : Json(Json), Builder(Builder), All(Builder.Out.All) {}

  void read() {
    Json.forEachDocument([&](Value V) { readDocument(V); });
  }

private:
  using Value = JsonPieces::Value;
  using Element = JsonPieces::Element;
  using Object = simdjson::dom::object;
  using Array = simdjson::dom::array;

  void readDocument(Value V) {
    if (JsonPieces::isList(V))
      return Json.forEachItem(V, "", [&](Value Item) {
        JsonPieces::isList(Item) ? readDocument(Item) : readListed(Item);
      });
    if (!JsonPieces::isObject(V))
      Json.fail("expected OTLP's, Jaeger's or Zipkin's spans");
    if (!V.Opener && !V.Parsed["traceId"].error() && !V.Parsed["id"].error())
      return readZipkinSpan(V.Parsed);
    if (!readEnvelope(V))
      Json.fail("this holds no spans: it has no member 'resourceSpans', "
                "'batches', 'data' or 'spans'");
  }

  /// An item of a list that is the whole document.
  void readListed(Value Item) {
    Element Whole = Json.whole(Item);
    if (!Whole.is_object() || !Whole["traceId"].error() ||
        !Whole["id"].error() || !readEnvelope({Whole}))
      readZipkinSpan(Whole);
  }

  /// Reads what OTLP, Tempo and Jaeger put around spans. Says if it is that.
  bool readEnvelope(Value V) {
    bool IsKnown = false;
    size_t First = All.size();
    // A Jaeger trace's processes come after its spans.
    StringTable Used;
    llvm::StringMap<uint32_t> Processes;
    std::vector<uint32_t> Uses;
    Json.forEachMember(V, "a trace", [&](StringRef Key, Value Member) {
      if (Key == "resourceSpans" || Key == "resource_spans" ||
          Key == "batches") {
        Json.forEachItem(Member, "'resourceSpans'",
                         [&](Value Item) { readResource(Item); });
      } else if (Key == "data") {
        Json.forEachItem(Member, "'data'", [&](Value Trace) {
          if (!readEnvelope(Trace))
            Json.fail("this trace has no 'spans'");
        });
      } else if ((Key == "result" || Key == "trace") &&
                 JsonPieces::isObject(Member)) {
        IsKnown |= readEnvelope(Member);
        return;
      } else if (Key == "spans") {
        First = All.size();
        Uses.clear();
        Json.forEachItem(Member, "'spans'", [&](Value Item) {
          StringRef Process = readJaegerSpan(Json.whole(Item));
          Uses.push_back(Process.empty() ? NoIndex : Used.intern(Process));
        });
      } else if (Key == "processes") {
        Json.forEachMember(
            Member, "'processes'", [&](StringRef Id, Value Item) {
              Processes[Id] = readJaegerProcess(Json.whole(Item));
            });
      } else if (Key != "resourceMetrics" && Key != "resourceLogs") {
        return;
      }
      IsKnown = true;
    });
    for (auto [I, Use] : llvm::enumerate(Uses)) {
      if (Use == NoIndex)
        continue;
      auto Process = Processes.find(Used[Use]);
      if (Process == Processes.end())
        Json.fail(fmt::format("a span of this trace is in the process {}, "
                              "which 'processes' lacks",
                              quoteIfNeeded(Used[Use])));
      All[First + I].Process = Process->second;
    }
    // OTLP leaves out a list that is empty.
    return IsKnown ||
           (!V.Opener && V.Parsed.is_object() && Object(V.Parsed).size() == 0);
  }

  void readResource(Value V) {
    size_t First = All.size();
    uint32_t Process = 0;
    Json.forEachMember(
        V, "an item of 'resourceSpans'", [&](StringRef Key, Value Member) {
          if (Key == "resource") {
            RawSpan Raw;
            eachMember(Json.whole(Member), Key, [&](StringRef Name, Element E) {
              if (Name == "attributes")
                readAttributes(E, Name, Raw);
            });
            Process = Builder.processOf(Raw);
          } else if (Key == "scopeSpans" || Key == "scope_spans" ||
                     Key == "instrumentationLibrarySpans") {
            Json.forEachItem(Member, "'scopeSpans'", [&](Value Scope) {
              Json.forEachMember(Scope, "an item of 'scopeSpans'",
                                 [&](StringRef Name, Value List) {
                                   if (Name == "spans")
                                     Json.forEachItem(
                                         List, "'spans'", [&](Value Item) {
                                           readOtlpSpan(Json.whole(Item));
                                         });
                                 });
            });
          }
        });
    for (auto At = All.begin() + First; At != All.end(); ++At)
      At->Process = Process;
  }

  void readOtlpSpan(Element Whole) {
    RawSpan Raw;
    StringRef Status;
    std::optional<Element> Links;
    eachMember(Whole, "span", [&](StringRef Key, Element E) {
      if (Key == "traceId" || Key == "trace_id")
        Raw.Trace = text(E, Key);
      else if (Key == "spanId" || Key == "span_id")
        Raw.Id = text(E, Key);
      else if (Key == "parentSpanId" || Key == "parent_span_id")
        Raw.Parent = text(E, Key);
      else if (Key == "name")
        Raw.Name = text(E, Key);
      else if (Key == "kind")
        Raw.Kind = kind(E);
      else if (Key == "startTimeUnixNano" || Key == "start_time_unix_nano")
        Raw.Start = time(E, Key, 1);
      else if (Key == "endTimeUnixNano" || Key == "end_time_unix_nano")
        Raw.End = time(E, Key, 1);
      else if (Key == "attributes")
        readAttributes(E, Key, Raw);
      else if (Key == "links")
        Links = E;
      else if (Element Code; Key == "status" && !E["code"].get(Code))
        Status = scalar(Code);
    });
    if (Links)
      eachItem(*Links, "links", [&](Element Link) { follow(Link, Raw); });
    if (Status == "1" || Status == "STATUS_CODE_OK")
      Raw[Attribute::Status] = "OK";
    else if (Status == "2" || Status == "STATUS_CODE_ERROR")
      Raw[Attribute::Status] = "ERROR";
    add(Raw, 0, "traceId", "spanId");
  }

  /// A span without a parent follows from its first link within its trace.
  void follow(Element Link, RawSpan &Raw) {
    StringRef Trace, Id;
    eachMember(Link, "link", [&](StringRef Key, Element E) {
      if (Key == "traceId" || Key == "trace_id")
        Trace = text(E, Key);
      else if (Key == "spanId" || Key == "span_id")
        Id = text(E, Key);
    });
    if (Raw.Parent.ltrim('0').empty() && Trace == Raw.Trace)
      Raw.Parent = Id;
  }

  uint32_t readJaegerProcess(Element Whole) {
    RawSpan Raw;
    StringRef Service;
    eachMember(Whole, "process", [&](StringRef Key, Element E) {
      if (Key == "serviceName")
        Service = text(E, Key);
      else if (Key == "tags")
        readAttributes(E, Key, Raw);
    });
    Raw[Attribute::Service] = Service;
    return Builder.processOf(Raw);
  }

  /// Returns the id of its process, unless it holds that itself.
  StringRef readJaegerSpan(Element Whole) {
    RawSpan Raw;
    StringRef ProcessId;
    uint32_t Process = 0;
    uint64_t Duration = 0;
    std::optional<Element> References;
    eachMember(Whole, "span", [&](StringRef Key, Element E) {
      if (Key == "traceID")
        Raw.Trace = text(E, Key);
      else if (Key == "spanID")
        Raw.Id = text(E, Key);
      else if (Key == "parentSpanID")
        Raw.Parent = text(E, Key);
      else if (Key == "operationName")
        Raw.Name = text(E, Key);
      else if (Key == "references")
        References = E;
      else if (Key == "startTime")
        Raw.Start = time(E, Key, 1000);
      else if (Key == "duration")
        Duration = time(E, Key, 1000);
      else if (Key == "tags")
        readAttributes(E, Key, Raw);
      else if (Key == "processID")
        ProcessId = text(E, Key);
      else if (Key == "process" && !E.is_null())
        Process = readJaegerProcess(E);
    });
    // The parent is the first span of this trace that it is a child of, or else
    // that it follows from.
    bool IsChild = !Raw.Parent.ltrim('0').empty(), Follows = false;
    if (References)
      eachItem(*References, "references", [&](Element Reference) {
        StringRef Type, Trace = Raw.Trace, Id;
        eachMember(Reference, "reference", [&](StringRef Key, Element E) {
          if (Key == "refType" || Key == "traceID" || Key == "spanID")
            (Key == "refType"   ? Type
             : Key == "traceID" ? Trace
                                : Id) = text(E, Key);
        });
        if (IsChild || Trace.ltrim('0') != Raw.Trace.ltrim('0') ||
            (Follows && Type == "FOLLOWS_FROM"))
          return;
        Raw.Parent = Id;
        (Type == "FOLLOWS_FROM" ? Follows : IsChild) = true;
      });
    Raw.End = Raw.Start + Duration;
    Raw.Kind =
        spanKindNamed(Raw[Attribute::Kind]).value_or(SpanKind::Unspecified);
    add(Raw, Process, "traceID", "spanID");
    return Process ? "" : ProcessId;
  }

  void readZipkinSpan(Element Whole) {
    RawSpan Raw, Local;
    uint64_t Duration = 0;
    StringRef Remote;
    bool IsShared = false;
    eachMember(Whole, "span", [&](StringRef Key, Element E) {
      if (Key == "traceId") {
        Raw.Trace = text(E, Key);
      } else if (Key == "id") {
        Raw.Id = text(E, Key);
      } else if (Key == "parentId") {
        Raw.Parent = text(E, Key);
      } else if (Key == "name") {
        Raw.Name = text(E, Key);
      } else if (Key == "kind") {
        Raw.Kind = kind(E);
      } else if (Key == "timestamp") {
        Raw.Start = time(E, Key, 1000);
      } else if (Key == "duration") {
        Duration = time(E, Key, 1000);
      } else if (Key == "shared") {
        IsShared = scalar(E) == "true";
      } else if (Key == "localEndpoint" || Key == "remoteEndpoint") {
        bool IsLocal = Key == "localEndpoint";
        eachMember(E, Key, [&](StringRef Name, Element Part) {
          if (Name == "serviceName")
            (IsLocal ? Local[Attribute::Service] : Remote) = text(Part, Name);
          else if (IsLocal && (Name == "ipv4" || Name == "ipv6"))
            Local[Name == "ipv4" ? Attribute::Address : Attribute::Host] =
                text(Part, Name);
        });
      } else if (Key == "tags") {
        eachMember(E, Key, [&](StringRef Name, Element Tag) {
          if (Attribute A = attributeNamed(Name); A != Attribute::None)
            Raw[A] = scalar(Tag);
        });
      } else if (Key == "binaryAnnotations") {
        Json.fail(
            "this span is in version 1 of Zipkin's format; export version 2");
      }
    });
    if (!Remote.empty())
      Raw[Attribute::PeerService] = Remote;
    if (IsShared && Raw.Kind == SpanKind::Unspecified)
      Raw.Kind = SpanKind::Server;
    Raw.End = Raw.Start + Duration;
    add(Raw, Builder.processOf(Local), "traceId", "id");
  }

  void add(const RawSpan &Raw, uint32_t Process, StringRef TraceKey,
           StringRef IdKey) {
    if (Raw.Trace.empty() || Raw.Id.empty())
      Json.fail(fmt::format("this span has no '{}'",
                            Raw.Trace.empty() ? TraceKey : IdKey));
    Builder.add(Raw, Process);
    NumNumbers = 0;
  }

  /// OTLP's attributes and Jaeger's tags. OTLP wraps each value in an object.
  void readAttributes(Element List, StringRef What, RawSpan &Raw) {
    eachItem(List, What, [&](Element Item) {
      std::string_view Key;
      Element Content;
      if (Item["key"].get(Key))
        return;
      Attribute A = attributeNamed(Key);
      if (A == Attribute::None || Item["value"].get(Content))
        return;
      if (Object Wrapper; !Content.get(Wrapper) && Wrapper.size())
        Content = Wrapper.begin().value();
      Raw[A] = scalar(Content);
    });
  }

  template <typename Visitor>
  void eachMember(Element E, StringRef What, Visitor Visit) {
    if (Object Members; !E.get(Members))
      for (auto [Key, Member] : Members)
        Visit(Key, Member);
    else if (!E.is_null())
      Json.fail(fmt::format("this {} is not an object", What));
  }

  template <typename Visitor>
  void eachItem(Element E, StringRef What, Visitor Visit) {
    if (Array Items; !E.get(Items))
      for (Element Item : Items)
        Visit(Item);
    else if (!E.is_null())
      Json.fail(fmt::format("'{}' must be a list", What));
  }

  StringRef text(Element E, StringRef Key) {
    std::string_view Text;
    if (E.get(Text) && !E.is_null())
      Json.fail(fmt::format("'{}' must be a string", Key));
    return trimBlanks(Text);
  }

  /// A string, whole number or boolean as text, which lasts for this span.
  StringRef scalar(Element E) {
    if (std::string_view Text; !E.get(Text))
      return Text;
    if (bool Flag = false; !E.get(Flag))
      return Flag ? "true" : "false";
    if (double Number = 0; !E.get(Number) && std::abs(Number) < 1e15) {
      auto &Digits = Numbers[NumNumbers++ % Numbers.size()];
      return {
          Digits.data(),
          size_t(
              std::to_chars(Digits.begin(), Digits.end(), int64_t(Number)).ptr -
              Digits.data())};
    }
    return {};
  }

  SpanKind kind(Element E) {
    uint64_t Number = 0;
    StringRef Name = E.get(Number) ? scalar(E) : "";
    if (Name.empty() || !Name.getAsInteger(10, Number))
      return Number <= uint64_t(SpanKind::Consumer) ? SpanKind(Number)
                                                    : SpanKind::Unspecified;
    if (std::optional<SpanKind> Kind = spanKindNamed(Name))
      return *Kind;
    Json.fail(fmt::format("{} is no kind of span", quoteIfNeeded(Name)));
  }

  /// In nanoseconds, from a number of \p Unit or its digits.
  uint64_t time(Element E, StringRef Key, uint64_t Unit) {
    uint64_t Number = 0;
    if (std::string_view Text; !E.get(Text)) {
      // Nineteen digits cannot overflow, and last until the year 2286.
      bool IsNumber = !Text.empty() && Text.size() <= 19;
      for (char C : Text) {
        IsNumber &= llvm::isDigit(C);
        Number = Number * 10 + (C - '0');
      }
      if (IsNumber)
        return Number * Unit;
    } else if (!E.get(Number) || E.is_null()) {
      return Number * Unit;
    } else if (double Real = 0; !E.get(Real) && Real * Unit < 1e19) {
      // A clock that is set back gives a negative duration.
      return Real > 0 ? uint64_t(Real * Unit) : 0;
    }
    Json.fail(fmt::format("'{}' must be a number of {}seconds", Key,
                          Unit == 1 ? "nano" : "micro"));
  }

  JsonPieces &Json;
  SpanBuilder &Builder;
  std::deque<Span> &All;
  std::array<std::array<char, 24>, 64> Numbers = {};
  size_t NumNumbers = 0;
};
} // namespace

static void readSpanFile(Source File, SpanBuilder &Builder, Session &S) {
  size_t Before = Builder.Out.All.size();
  auto Read = [&](size_t FineFrom) -> std::optional<JsonPieces::Fault> {
    Builder.Out.All.resize(Before);
    JsonPieces Json(File, S.Sources, FineFrom);
    try {
      SpanReader(Json, Builder).read();
      return std::nullopt;
    } catch (const JsonPieces::Fault &Found) {
      return Found;
    }
  };
  std::optional<JsonPieces::Fault> Found = Read(SIZE_MAX);
  // Exports are large and strict, so only a fault makes it worth looking.
  std::optional<std::string> Plain =
      Found ? withoutJsonExtras(File.Text) : std::nullopt;
  if (Plain) {
    File.Text = *Plain;
    Found = Read(SIZE_MAX);
  }
  if (Found) {
    // Parsed values have no places, so a second reading finds the very one.
    if (auto Finer = Read(Found->Piece);
        Finer && Finer->Message == Found->Message)
      Found = Finer;
    S.Diags.error(File.locAt(std::min(Found->Piece, File.Text.rtrim().size())),
                  "{}", Found->Message);
  }
  S.Sources.release(File);
}

static void readSpans(ArrayRef<Source> Files, Module &M, Session &S) {
  SpanBuilder Builder(
      M.add(std::make_unique<Spans>(Files.front().wholeFile())));
  for (const Source &File : Files)
    if (std::optional<Source> Text = asUtf8(File, S.Diags))
      readSpanFile(*Text, Builder, S);
}

static bool claimsSpans(const llvm::StringSet<> &Members) {
  auto Has = [&](StringRef Name) { return Members.contains(Name); };
  // A log's entries may have a "traceId" too, or their "data" one.
  return llvm::any_of(
             std::initializer_list<StringRef>{
                 "resourceSpans", "resource_spans", "resourceMetrics",
                 "resourceLogs", "batches.scopeSpans",
                 "batches.instrumentationLibrarySpans", "result.resourceSpans",
                 "trace.resourceSpans", "spans.spanID"},
             Has) ||
         (Has("data.spans") &&
          (Has("data.traceID") || Has("data.processes"))) ||
         (Has("data") && Has("total") && Has("errors") &&
          Members.size() <= 5) ||
         (Has("traceId") && Has("id") && (Has("[]") || Has("localEndpoint"))) ||
         (Has("[]") && Members.size() == 1);
}

void registerSpanReader(Registry &R) {
  R.addReader(
      {.Name = "spans",
       .Extensions = {".spans"},
       .Summary = "distributed traces, in OTLP's, Jaeger's or Zipkin's JSON",
       .Read = readSpans,
       .Holds = Content::Bytes,
       .ReadsFolders = true,
       .AllowsEmpty = true,
       .Claims = claimsSpans});
}
