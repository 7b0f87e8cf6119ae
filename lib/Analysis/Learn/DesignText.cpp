// Writes a design as a configuration of the standard style.

#include "HandlerText.h"

#include "wright/Support/Text.h"

using namespace wright;
using namespace wright::spans;

/// "cart_service" becomes "CartService".
static std::string typeNameOf(StringRef Service) {
  std::string Name;
  for (StringRef Word : llvm::split(Service, '_')) {
    bool IsService = Word.consume_back("service");
    Name += Word.take_front().upper() + Word.substr(1).str() +
            (IsService ? "Service" : "");
  }
  bool IsTaken = llvm::is_contained<StringRef>(
      {"Call", "Caller", "Callee", "TimedCall", "TimedCaller", "Producer",
       "Consumer", "Queue", "Topic", "Lossy", "Standard", "Bool"},
      Name);
  return IsTaken || Name.starts_with(PatchyType) || Name == Service
             ? Name + "Service"
             : Name;
}

namespace {
class DesignWriter {
public:
  explicit DesignWriter(const Design &D)
      : D(D), HandlersOf(D.Components.size()), OutletsOf(D.Components.size()) {
    for (const Design::Handler &H : D.Handlers)
      HandlersOf[H.Component].push_back(&H);
    for (const Design::Outlet &Out : D.Outlets)
      OutletsOf[Out.Component].push_back(&Out);
  }

  std::string run(const Executions &Seen, StringRef Name) {
    size_t Incomplete =
        llvm::count_if(Seen.Traces, std::mem_fn(&Executions::Tree::HasOrphans));
    Text = fmt::format(
        "// Learned from {}{}.\n"
        "// A number says how often its line was seen.\n"
        "Configuration {}\n  Style Standard\n",
        counted(Seen.Traces.size(), "trace"),
        Incomplete ? fmt::format(", {} with spans missing", Incomplete) : "",
        Name);
    for (bool Consumes : {false, true})
      if (llvm::any_of(D.Handlers, [&](const Design::Handler &H) {
            return H.IsPatchy && H.Consumes == Consumes;
          }))
        add({{2, "// Where a trace has orphans, `conform` misses no call under "
                 "such a port."},
             {2, fmt::format("Interface Type {0}{1} = {1}", PatchyType,
                             Consumes ? "Consumer" : "Callee")}});
    Namer Types;
    Types.take(Name);
    std::vector<TextLine> Instances{{2, "Instances"}};
    for (auto [I, Service] : llvm::enumerate(D.Components)) {
      std::string Type = Types.take(typeNameOf(Service));
      writeComponent(I, Type);
      Instances.push_back({4, Service + " : " + Type});
    }
    add(Instances);
    writeAttachments();
    return Text + "End Configuration\n";
  }

private:
  using Form = Executions::Form;

  /// Comments start at a fixed column, so that a change stays on its line.
  void add(ArrayRef<TextLine> Lines) {
    constexpr size_t CommentColumn = 72;
    Text += '\n';
    for (const TextLine &L : Lines) {
      size_t Width = L.Indent + L.Code.size();
      Text += std::string(L.Indent, ' ') + L.Code;
      if (!L.Comment.empty())
        Text += std::string(std::max(CommentColumn, Width + 2) - Width, ' ') +
                "// " + L.Comment;
      Text += '\n';
    }
  }

  void writeComponent(uint32_t Index, StringRef Type) {
    bool IsSeen = llvm::any_of(
        HandlersOf[Index], [](const Design::Handler *H) { return H->Runs; });
    std::vector<TextLine> Lines{{2, "Component " + Type.str(),
                                 IsSeen ? "" : "known only from its callers"}};
    Namer Names;
    std::map<uint32_t, std::vector<const Design::Handler *>> Lanes;
    for (const Design::Handler *H : HandlersOf[Index]) {
      Lines.push_back({4, fmt::format("Port {} = {}{}", H->Port,
                                      H->IsPatchy ? PatchyType : "",
                                      H->Consumes ? "Consumer" : "Callee")});
      Names.take(H->Port);
      Lanes[H->Lane].push_back(H);
    }
    std::vector<std::string> Steps;
    for (const Design::Outlet *Out : OutletsOf[Index]) {
      Names.take(Out->Name);
      if (Out->Is == Form::Step)
        Steps.push_back(fmt::format("_{} -> {}", Out->Name, WorkPort));
      else
        Lines.push_back(
            {4, fmt::format("Port {} = {}", Out->Name,
                            Out->Is == Form::Call ? "Caller" : "Producer")});
    }
    if (!Steps.empty()) {
      Steps.emplace_back("TICK");
      addList(Lines, 4, fmt::format("Port {} =", WorkPort), Steps, "|~|");
    }

    std::vector<TextLine> Definitions;
    std::vector<std::string> Homes;
    for (const auto &[Lane, Handlers] : Lanes) {
      Homes.push_back(Lanes.size() == 1 ? "Computation"
                                        : Names.take(fmt::format(
                                              "Lane{}", Homes.size() + 1)));
      std::vector<std::string> Options;
      for (const Design::Handler *H : Handlers)
        Options.push_back(Names.take("On_" + H->Port));
      Options.emplace_back("TICK");
      addList(Lanes.size() == 1 ? Lines : Definitions,
              Lanes.size() == 1 ? 4 : 0, Homes.back() + " =", Options, "[]");
      for (auto [H, Name] : llvm::zip(Handlers, Options))
        llvm::append_range(Definitions,
                           writeHandler(D, *H, Name, Homes.back(), Names));
    }
    if (Lanes.size() > 1) {
      addList(Lines, 4, "Computation =", Homes, "|||");
      Lines.back().Comment =
          "it is called while it waits for a call of its own";
    }
    Lines.push_back({4, "where"});
    for (TextLine &L : Definitions)
      Lines.push_back({L.Indent + 6, std::move(L.Code), std::move(L.Comment)});
    add(Lines);
  }

  static void addList(std::vector<TextLine> &Lines, size_t Indent,
                      const std::string &Head, ArrayRef<std::string> Items,
                      StringRef Operator) {
    constexpr size_t Width = 88;
    Lines.push_back({Indent, Head + " " + Items.front()});
    for (const std::string &Item : Items.drop_front()) {
      std::string More = fmt::format("{} {}", Operator, Item);
      if (Lines.back().Indent + Lines.back().Code.size() + More.size() < Width)
        Lines.back().Code += " " + More;
      else
        Lines.push_back({Indent + 2, More});
    }
  }

  std::string portsOf(ArrayRef<uint32_t> Handlers) const {
    return llvm::join(
        llvm::map_range(Handlers,
                        [&](uint32_t H) {
                          return D.Components[D.Handlers[H].Component] + "." +
                                 D.Handlers[H].Port;
                        }),
        ", ");
  }

  void writeAttachments() {
    std::vector<TextLine> Lines{{2, "Attachments"}};
    for (auto [I, Service] : llvm::enumerate(D.Components)) {
      auto Expose = [&, &Service = Service](StringRef Port,
                                            std::string Why = "") {
        Lines.push_back({4, fmt::format("{}.{} as Environment", Service, Port),
                         std::move(Why)});
      };
      for (const Design::Handler *H : HandlersOf[I])
        if (!H->IsConnected)
          Expose(H->Port, H->Roots || H->Calls
                              ? ""
                              : "the spans of its callers are missing");
      for (const Design::Outlet *Out : OutletsOf[I]) {
        if (Out->Is == Form::Step)
          continue;
        std::string Comment = std::to_string(Out->Uses);
        if (!Out->Circling.empty())
          Comment += "; it reaches " + portsOf(Out->Circling) +
                     ", which closes a circle";
        if (Out->Targets.empty())
          Expose(Out->Name, Comment);
        else
          Lines.push_back(
              {4,
               fmt::format("Connect {}.{} to {} by {}", Service, Out->Name,
                           portsOf(Out->Targets),
                           Out->Is == Form::Call ? "Call"
                           : Out->Targets.size() == 1
                               ? "Queue(1)"
                               : fmt::format("Topic({})", Out->Targets.size())),
               Comment});
      }
      if (!OutletsOf[I].empty() && OutletsOf[I].back()->Is == Form::Step)
        Expose(WorkPort);
    }
    add(Lines);
  }

  const Design &D;
  std::vector<std::vector<const Design::Handler *>> HandlersOf;
  std::vector<std::vector<const Design::Outlet *>> OutletsOf;
  std::string Text;
};
} // namespace

std::string spans::writeDesign(const Design &D, const Executions &Seen,
                               StringRef Name) {
  return DesignWriter(D).run(Seen, Name);
}
