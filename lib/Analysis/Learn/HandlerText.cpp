// A part that cannot fail is a process that ends, and `;` follows it. Wright
// has no way to leave such a process early, so a part that can fail is written
// with what comes after it inside.

#include "HandlerText.h"

#include "wright/Support/Text.h"

using namespace wright;
using namespace wright::spans;

namespace {
class HandlerWriter {
public:
  HandlerWriter(const Design &D, const Design::Handler &H, Namer &Names)
      : D(D), H(H), Names(Names) {}

  std::vector<TextLine> run(StringRef Name, StringRef Home) {
    // The replies that it ends with, unless it gives up before.
    std::vector<std::string> Replies;
    bool MayFail = H.Body.mayFail();
    if (!H.Consumes && (H.Runs ? H.Failures < H.Runs : H.FailedCalls < H.Calls))
      Replies.push_back(fmt::format("_{}.ok", H.Port));
    if (!H.Consumes && !MayFail &&
        (H.Failures || H.FailedCalls || Replies.empty()))
      Replies.push_back(fmt::format("_{}.err", H.Port));
    Failure = fmt::format("_{}.err -> {}", H.Port, Home);
    std::vector<std::string> Endings;
    for (const std::string &Reply : Replies)
      Endings.push_back(fmt::format("{} -> {}", Reply, Home));
    std::string End = Endings.empty() ? Home.str() : anyOf(Endings);

    ArrayRef<ProcessTree> Parts = partsOf(H.Body), Late;
    while (!MayFail && !Replies.empty() && Late.size() < Parts.size() &&
           outlives(Parts[Parts.size() - Late.size() - 1]))
      Late = Parts.take_back(Late.size() + 1);
    Parts = Parts.drop_back(Late.size());

    std::string Request = fmt::format("{} = {}.{} ->", Name, H.Port,
                                      H.Consumes ? "receive" : "call");
    std::string Count =
        H.Runs ? tally(H.Runs, H.Failures) : tally(H.Calls, H.FailedCalls);
    if (H.Runs && !H.Failures && H.FailedCalls)
      Count += fmt::format("; callers saw {} fail", H.FailedCalls);
    if (Parts.empty() && Late.empty() && Request.size() + End.size() < Width)
      return {{0, Request + " " + End, Count}};

    Definitions.push_back({{0, Request, Count}});
    if (Late.empty()) {
      write(Parts, End, 2);
    } else {
      if (!Parts.empty()) {
        write(Parts, Done, 2);
        append(" ;");
      }
      Prefix = "(   ";
      write(Late, Done, 6);
      Prefix = "||| ";
      line(6, anyOf(Replies) + " ) ;", "it does not wait for those");
      line(2, Home.str());
    }
    std::vector<TextLine> All;
    for (std::vector<TextLine> &Lines : Definitions)
      llvm::move(Lines, std::back_inserter(All));
    return All;
  }

private:
  static constexpr StringLiteral Done = "TICK";
  /// What is longer takes two lines.
  static constexpr size_t Width = 84;

  static ArrayRef<ProcessTree> partsOf(const ProcessTree &T) {
    if (T.Is == ProcessTree::Sequence || T.Is == ProcessTree::Skip)
      return T.Children;
    return T;
  }

  /// Whether most uses in \p T ended after the reply.
  static bool outlives(const ProcessTree &T) {
    return T.Is == ProcessTree::Use ? T.Late * 2 > T.Times
                                    : llvm::all_of(T.Children, outlives);
  }

  static std::string tally(uint64_t Times, uint64_t Failures) {
    return Failures ? fmt::format("{}, {} failed", Times, Failures)
                    : std::to_string(Times);
  }

  static std::string anyOf(ArrayRef<std::string> Options) {
    return Options.size() == 1 ? Options.front()
                               : "(" + llvm::join(Options, " |~| ") + ")";
  }

  /// Prefix goes in the room before \p Indent.
  void line(size_t Indent, const std::string &Code, std::string Comment = "") {
    Definitions[Current].push_back(
        {Indent - Prefix.size(), Prefix + Code, std::move(Comment)});
    Prefix.clear();
  }
  void append(StringRef Code) { Definitions[Current].back().Code += Code; }

  /// Starts a definition, which \p Write fills, and returns its name.
  std::string define(StringRef Wanted,
                     function_ref<void(const std::string &)> Write) {
    std::string Name = Names.take(Wanted), Outer = std::exchange(Prefix, "");
    size_t Before = std::exchange(Current, Definitions.size());
    unsigned WereOpen = std::exchange(Open, 0);
    Definitions.push_back({{0, Name + " ="}});
    Write(Name);
    Prefix = Outer;
    Current = Before;
    Open = WereOpen;
    return Name;
  }

  StringRef firstPort(const ProcessTree &T) const {
    if (T.Is == ProcessTree::Use)
      return D.Outlets[T.Port].Name;
    return T.Children.empty() ? H.Port : firstPort(T.Children.front());
  }

  /// Writes \p Parts in a row, and then the process \p Next.
  void write(ArrayRef<ProcessTree> Parts, StringRef Next, size_t Indent) {
    for (; !Parts.empty() && !Parts.front().mayFail();
         Parts = Parts.drop_front()) {
      writePart(Parts.front(), Done, Indent);
      if (Parts.size() == 1 && Next == Done)
        return;
      append(" ;");
    }
    if (Parts.empty())
      return line(Indent, Next.str());
    const ProcessTree &First = Parts.front();
    ArrayRef<ProcessTree> Rest = Parts.drop_front();
    constexpr unsigned MostOpen = 12;
    if (failsAtOnce(First) && Open < MostOpen) {
      bool IsUse = First.Is == ProcessTree::Use;
      std::vector<ProcessTree> Inside =
          IsUse ? ArrayRef<ProcessTree>() : partsOf(First.Children.front());
      llvm::append_range(Inside, Rest);
      if (!Inside.empty()) {
        writeEarlyReturn(First, Indent);
        ++Open;
        write(Inside, Next, Indent + 4);
        --Open;
        return append(" )");
      }
    }
    if (Rest.empty() || !First.mayEnd())
      return writePart(First, Next, Indent);
    std::string Name = define(("After_" + firstPort(First)).str(),
                              [&](auto &) { write(Rest, Next, 2); });
    writePart(First, Name, Indent);
  }

  /// Whether \p T fails at once, or else goes on at one place only.
  static bool failsAtOnce(const ProcessTree &T) {
    if (T.Is == ProcessTree::Choice)
      return T.Children.size() == 2 && T.Children[1].Is == ProcessTree::Fail;
    return T.Is == ProcessTree::Use && !T.Err.GoesOn && !T.Err.Retries &&
           T.Err.Fails && !T.Ok.Fails;
  }

  /// Opens the choice that such a \p T is, up to where it goes on.
  void writeEarlyReturn(const ProcessTree &T, size_t Indent) {
    if (T.Is == ProcessTree::Choice) {
      Prefix += "(   ";
      line(Indent + 4, Failure,
           fmt::format("{} failed here", T.Children.back().Times));
      Prefix = "|~| ";
      return;
    }
    StringRef Port = D.Outlets[T.Port].Name;
    line(Indent, fmt::format("_{}.call ->", Port),
         tally(T.Times, T.Err.total()));
    line(Indent, fmt::format("(   {}.err -> {}", Port, Failure));
    line(Indent, fmt::format("[]  {}.ok ->", Port));
  }

  void writePart(const ProcessTree &T, StringRef Next, size_t Indent) {
    switch (T.Is) {
    case ProcessTree::Skip:
    case ProcessTree::Fail:
      return line(Indent, T.Is == ProcessTree::Fail ? Failure : Next.str(),
                  std::to_string(T.Times));
    case ProcessTree::Sequence:
      return write(T.Children, Next, Indent);
    case ProcessTree::Use:
      if (!T.Err.Retries)
        return writeUse(T, Next, "", Indent);
      return line(Indent,
                  define(("Retry_" + firstPort(T)).str(),
                         [&](auto &Name) { writeUse(T, Next, Name, 2); }),
                  std::to_string(T.Times - T.Err.Retries));
    case ProcessTree::Loop:
      return line(Indent,
                  define(("Each_" + firstPort(T)).str(),
                         [&](auto &Name) {
                           write(partsOf(T.Children[0]),
                                 anyOf({Name, Next.str()}), 2);
                         }),
                  std::to_string(T.Times));
    case ProcessTree::Repeat:
      line(Indent, fmt::format("(; round : 1..{} @ (", T.Rounds),
           std::to_string(T.Times));
      writePart(T.Children[0], Done, Indent + 2);
      return append("))");
    case ProcessTree::Choice:
    case ProcessTree::Parallel:
      for (const ProcessTree &Child : T.Children) {
        Prefix += &Child == T.Children.data()   ? "(   "
                  : T.Is == ProcessTree::Choice ? "|~| "
                                                : "||| ";
        if (Child.mayFail() || Child.Is == ProcessTree::Skip)
          writePart(Child, Next, Indent + 4);
        else
          write(partsOf(Child), Next, Indent + 4);
      }
      return append(" )");
    }
  }

  void writeUse(const ProcessTree &T, StringRef Next, StringRef Retry,
                size_t Indent) {
    auto After = [&](const std::string &Event,
                     const ProcessTree::Sequels &Seen) {
      std::vector<std::string> Options;
      for (auto [Times, Process] :
           {std::pair(Seen.Retries, Retry), std::pair(Seen.GoesOn, Next),
            std::pair(Seen.Fails, StringRef(Failure))})
        if (Times)
          Options.push_back(Process.str());
      return Options.size() == 1 && Options[0] == Done
                 ? Event
                 : Event + " -> " + anyOf(Options);
    };
    const Design::Outlet &Out = D.Outlets[T.Port];
    std::string Count = tally(T.Times, T.Err.total());
    if (Out.Is != Executions::Form::Call)
      return line(Indent,
                  After(Out.Is == Executions::Form::Send
                            ? fmt::format("_{}.send", Out.Name)
                            : fmt::format("_{}.{}", WorkPort, Out.Name),
                        T.Ok),
                  Count);
    // A caller must take both outcomes. One that was never seen is followed by
    // what followed the other, which a retry cannot be.
    ProcessTree::Sequels Ok =
        T.Ok.total() ? T.Ok : ProcessTree::Sequels{T.Err.GoesOn, T.Err.Fails};
    std::string Call = fmt::format("_{}.call ->", Out.Name),
                IfOk = After(Out.Name + ".ok", Ok),
                IfErr = After(Out.Name + ".err", T.Err.total() ? T.Err : T.Ok);
    std::string Both = fmt::format("({} [] {})", IfOk, IfErr);
    if (Call.size() + Both.size() < Width)
      return line(Indent, Call + " " + Both, Count);
    line(Indent, Call, Count);
    if (Both.size() < Width)
      return line(Indent + 2, Both);
    line(Indent + 2, "(  " + IfOk);
    line(Indent + 2, "[] " + IfErr + " )");
  }

  const Design &D;
  const Design::Handler &H;
  Namer &Names;
  std::string Failure, Prefix;
  std::deque<std::vector<TextLine>> Definitions;
  size_t Current = 0;
  /// The parentheses that this definition's end must close.
  unsigned Open = 0;
};
} // namespace

std::vector<TextLine> spans::writeHandler(const Design &D,
                                          const Design::Handler &H,
                                          StringRef Name, StringRef Home,
                                          Namer &Names) {
  return HandlerWriter(D, H, Names).run(Name, Home);
}
