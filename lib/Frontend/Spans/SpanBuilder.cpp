// The attributes are those of OpenTelemetry's semantic conventions, old and
// new, and their like in OpenTracing and Zipkin.

#include "SpanBuilder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::spans;

Attribute spans::attributeNamed(StringRef Key) {
  using enum Attribute;
  return llvm::StringSwitch<Attribute>(Key)
      .Cases("rpc.method", "grpc.method", "grpc.method.path", RpcMethod)
      .Case("rpc.service", RpcInterface)
      .Cases("http.method", "http.request.method", HttpMethod)
      .Cases("http.route", "url.template", Route)
      .Cases("messaging.destination.name", "messaging.destination",
             "message_bus.destination", "kafka.topic", Destination)
      .Cases("db.operation", "db.operation.name", Statement)
      .Case("peer.service", PeerService)
      .Cases("server.address", "net.peer.name", "peer.hostname", PeerHost)
      .Cases("url.full", "http.url", Url)
      .Cases("db.system", "db.system.name", "db.type", Database)
      .Case("span.kind", Kind)
      .Case("error", Error)
      .Case("otel.status_code", Status)
      .Cases("http.status_code", "http.response.status_code", HttpStatus)
      .Cases("rpc.grpc.status_code", "grpc.code", RpcStatus)
      .Case("service.name", Service)
      .Cases("service.instance.id", "client-uuid", Instance)
      .Cases("host.name", "hostname", Host)
      .Case("k8s.pod.name", Pod)
      .Case("ip", Address)
      .Case("process.pid", Pid)
      .Default(None);
}

std::optional<SpanKind> spans::spanKindNamed(StringRef Name) {
  Name.consume_front("SPAN_KIND_");
  return llvm::StringSwitch<std::optional<SpanKind>>(Name)
      .CaseLower("server", SpanKind::Server)
      .CaseLower("client", SpanKind::Client)
      .CaseLower("internal", SpanKind::Internal)
      .CaseLower("producer", SpanKind::Producer)
      .CaseLower("consumer", SpanKind::Consumer)
      .CasesLower("unspecified", "", SpanKind::Unspecified)
      .Default(std::nullopt);
}

static bool hasFailed(const RawSpan &Raw) {
  if (StringRef Status = Raw[Attribute::Status];
      Status == "OK" || Status == "ERROR")
    return Status == "ERROR";
  // Zipkin marks an error by the tag alone, which may be empty.
  if (StringRef Error = Raw[Attribute::Error];
      Error.data() && !Error.equals_insensitive("false"))
    return true;
  // A request that a server rightly refuses fails only for the client.
  bool IsClient = Raw.Kind == SpanKind::Client;
  if (StringRef Http = Raw[Attribute::HttpStatus];
      Http.size() == 3 && (Http[0] == '5' || (Http[0] == '4' && IsClient)))
    return true;
  StringRef Rpc = Raw[Attribute::RpcStatus];
  if (Rpc.empty() || Rpc == "0" || Rpc.equals_insensitive("ok"))
    return false;
  return IsClient ||
         llvm::is_contained<StringRef>({"2", "4", "12", "13", "14", "15"}, Rpc);
}

/// The hexadecimal digits of an id that Tempo gives in base 64, or else \p
/// Text.
static StringRef withoutBase64(StringRef Text, std::string &Storage) {
  std::vector<char> Bytes;
  if (!Text.ends_with("=") ||
      llvm::errorToBool(llvm::decodeBase64(Text, Bytes)))
    return Text;
  return Storage = llvm::toHex(StringRef(Bytes.data(), Bytes.size()), true);
}

SpanBuilder::SpanBuilder(Spans &Out) : Out(Out) {
  nameOf({});
  processOf({});
}

uint64_t SpanBuilder::idOf(StringRef Text) {
  std::string Storage;
  Text = withoutBase64(Text, Storage);
  uint64_t Id = 0;
  unsigned Digits = 0;
  for (char C : Text) {
    unsigned Digit = llvm::hexDigitValue(C);
    Digits |= Digit;
    Id = Id << 4 | Digit;
  }
  if (Digits < 16 && Text.size() <= 16)
    return Id;
  Id = llvm::xxh3_64bits(Text);
  Out.OddIds.try_emplace(Id, Text);
  return Id;
}

uint32_t SpanBuilder::traceOf(StringRef Text) {
  if (Text == LastTraceText)
    return LastTrace;
  LastTraceText = Text;
  std::string Storage;
  Text = withoutBase64(Text, Storage);
  // Jaeger leaves out the zeros in front, and OTLP allows either case.
  Key.clear();
  for (char C : Text.ltrim('0'))
    Key += 'A' <= C && C <= 'F' ? llvm::toLower(C) : C;
  auto [At, IsNew] = Traces.try_emplace(Key, Out.TraceIds.size());
  if (IsNew)
    Out.TraceIds.push_back(Text.str());
  return LastTrace = At->second;
}

uint32_t SpanBuilder::nameOf(const RawSpan &Raw) {
  using enum Attribute;
  bool IsMessage =
      Raw.Kind == SpanKind::Producer || Raw.Kind == SpanKind::Consumer;
  NameParts Parts{Raw.Name,          Raw[RpcMethod],
                  Raw[RpcInterface], Raw[HttpMethod],
                  Raw[Route],        IsMessage ? Raw[Destination] : "",
                  Raw[Statement]};
  std::array<StringRef, 4> Peers;
  if (Raw.Kind == SpanKind::Client) {
    StringRef Address = Raw[Url].split("://").second;
    Peers = {Raw[PeerService], Raw[PeerHost],
             Address.take_front(Address.find('/')), Raw[Database]};
  }
  Key.clear();
  for (StringRef Text :
       {Parts.Name, Parts.RpcMethod, Parts.RpcInterface, Parts.HttpMethod,
        Parts.Route, Parts.Destination, Parts.Statement, Peers[0], Peers[1],
        Peers[2], Peers[3]}) {
    if (!Text.empty())
      Key += Text;
    Key += '\0';
  }
  // Names with ids in them never repeat.
  constexpr size_t MostSpellings = 50'000;
  if (Spellings.size() > MostSpellings)
    Spellings.clear();
  auto [Spelling, IsNew] = Spellings.try_emplace(Key);
  if (!IsNew)
    return Spelling->second;

  OperationName Named = nameOperation(Parts);
  std::string Peer;
  if (StringRef Given = Peers[0].split(':').first;
      llvm::any_of(Given, llvm::isAlpha))
    Peer = nameService(Given);
  for (StringRef Address : llvm::drop_begin(Peers))
    if (Peer.empty())
      Peer = nameHost(Address);
  SpanName Name{Out.Words.intern(Named.Operation),
                Out.Words.intern(Named.Interface), Out.Words.intern(Peer),
                Named.IsVague, !Parts.Destination.empty()};
  auto Known = Names.try_emplace({Name.Operation, Name.Interface, Name.Peer,
                                  Name.IsVague * 2U + Name.IsDestination},
                                 Out.Names.size());
  if (Known.second)
    Out.Names.push_back(Name);
  return Spelling->second = Known.first->second;
}

uint32_t SpanBuilder::processOf(const RawSpan &Raw) {
  Key.clear();
  for (StringRef Text :
       ArrayRef(Raw.Attributes)
           .drop_front(static_cast<size_t>(Attribute::Service))) {
    if (!Text.empty())
      Key += Text;
    Key += '\0';
  }
  auto [At, IsNew] = Processes.try_emplace(Key, Out.ServiceOf.size());
  if (IsNew)
    Out.ServiceOf.push_back(
        Out.Words.intern(nameService(Raw[Attribute::Service])));
  return At->second;
}

void SpanBuilder::add(const RawSpan &Raw, uint32_t Process) {
  uint64_t Id = idOf(Raw.Id), Parent = idOf(Raw.Parent);
  Out.All.push_back({Id, Parent == Id ? 0 : Parent, Raw.Start,
                     std::max(Raw.Start, Raw.End), traceOf(Raw.Trace),
                     nameOf(Raw), Process, Raw.Kind, hasFailed(Raw)});
}
