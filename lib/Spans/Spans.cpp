#include "Spans/Spans.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;
using namespace wright::spans;

std::string Spans::spellId(uint64_t Id) const {
  auto Odd = OddIds.find(Id);
  return Odd != OddIds.end() ? Odd->second : fmt::format("{:016x}", Id);
}

void Spans::print(raw_ostream &OS) const {
  static constexpr std::array<StringRef, 6> Kinds = {
      "span", "internal", "server", "client", "producer", "consumer"};
  OS << "spans {\n";
  for (const Span &S : All) {
    const SpanName &Name = Names[S.Name];
    OS << "  " << Kinds[static_cast<size_t>(S.Kind)] << ' '
       << quoteIfNeeded(TraceIds[S.Trace]) << ' '
       << quoteIfNeeded(spellId(S.Id)) << ' ' << Words[ServiceOf[S.Process]]
       << '/' << Words[Name.Operation];
    if (Name.Peer)
      OS << " to " << Words[Name.Peer];
    if (S.Parent)
      OS << " under " << quoteIfNeeded(spellId(S.Parent));
    OS << ' ' << S.Start << '+' << S.End - S.Start
       << (S.Failed ? " failed\n" : "\n");
  }
  OS << "}\n";
}

Record Spans::summarize() const {
  llvm::DenseSet<uint32_t> Services;
  for (const Span &S : All)
    Services.insert(ServiceOf[S.Process]);
  return {{"traces", TraceIds.size()},
          {"spans", All.size()},
          {"services", Services.size()}};
}
