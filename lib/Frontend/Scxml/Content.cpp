#include "Content.h"
#include "FlatMachine.h"

#include "Frontend/Words.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::data;
using namespace wright::scxml;

ExprRef ContentReader::optional(const xml::Tag &Tag, StringRef Name) {
  return Tag.find(Name) ? Text.expression(Tag.get(Name)) : nullptr;
}

ExprRef ContentReader::either(const xml::Tag &Tag, StringRef Name) {
  return Tag.find(Name) ? leaf(Op::Literal, Datum::string(Tag.get(Name).trim()))
                        : optional(Tag, Name.str() + "expr");
}

/// Reads the file that `src` names, if it lies in the chart's folder or below.
void ContentReader::load(const xml::Tag &Tag) {
  StringRef Name = Tag.get("src");
  Name.consume_front("file:");
  llvm::SmallString<128> Path = llvm::sys::path::parent_path(File.Path), Folder,
                         Real;
  bool IsBeside = !llvm::sys::fs::real_path(
      Path.empty() ? StringRef(".") : Path.str(), Folder);
  llvm::sys::path::append(Path, Name);
  IsBeside &= !llvm::sys::fs::real_path(Path, Real) &&
              Real.starts_with((Folder + "/").str()) &&
              llvm::sys::fs::is_regular_file(Real);
  std::optional<Source> Loaded =
      IsBeside ? S.Sources.load(Path, Content::Bytes, S.Diags) : std::nullopt;
  if (Loaded)
    Loaded = asUtf8(*Loaded, S.Diags);
  HasMarkup = !Loaded;
  if (!Loaded)
    return;
  Characters = Loaded->Text.str();
  Digest = fmt::format(" #{:08x}", llvm::xxh3_64bits(Characters) >> 32);
}

void ContentReader::start(const xml::Tag &Tag, bool IsOurs) {
  Open = {};
  Element = IsOurs ? Tag.Name : "";
  Characters.clear();
  Digest.clear();
  Names.clear();
  Parameters.clear();
  HasMarkup = HasContent = false;
  // Apache Commons has spelled its namespace with both http and https.
  if (Tag.Name == "var" &&
      Tag.Namespace.ends_with("://commons.apache.org/scxml"))
    Open = {Statement::Declare, optional(Tag, "name"), optional(Tag, "expr")};
  else if (Element == "data")
    Open = {Statement::Declare,
            leaf(Op::Name, Datum::string(Tag.get("id").trim())),
            optional(Tag, "expr")};
  else if (Element == "assign")
    Open = {
        Statement::Assign,
        Text.expression(Tag.get(Tag.find("location") ? "location" : "name")),
        optional(Tag, "expr")};
  else if (Element == "log")
    Open = {Statement::Log, nullptr, optional(Tag, "expr")};
  else if (Element == "cancel")
    Open = {Statement::Cancel, nullptr, either(Tag, "sendid")};
  else if (Element == "donedata")
    Open.Kind = Statement::Result;
  else if (Element == "raise")
    Open = {Statement::Raise, nullptr, either(Tag, "event")};
  else if (Element == "send")
    Open = {Statement::Send,      either(Tag, "target"),
            either(Tag, "event"), optional(Tag, "idlocation"),
            either(Tag, "delay"), either(Tag, "type"),
            either(Tag, "id")};
  else if (Tag.find("idlocation"))
    Open.Writes.push_back(Tag.get("idlocation").trim().str());
  // What we wrote ourselves for an input, or for an opaque action.
  if (findOurs(Tag, "input"))
    Open = {Statement::Result};
  Label = findOurs(Tag, "output") ? Tag.get("label").str() : "";
  if (!Label.empty()) {
    Open = {};
    for (StringRef Written : llvm::split(*findOurs(Tag, "output"), ' '))
      if (!Written.empty())
        Open.Writes.push_back(Written.str());
  }
  SmallVector<StringRef> Listed;
  llvm::SplitString(Tag.get("namelist"), Listed);
  for (StringRef Name : Listed) {
    Names.push_back(Datum::string(Name));
    Parameters.push_back(Text.expression(Name));
  }
  if (Tag.find("src") && (Element == "script" || Element == "data"))
    load(Tag);
}

void ContentReader::startInner(const xml::Tag &Tag) {
  if (Element == "invoke") {
    // What <finalize> assigns.
    if (Tag.Name == "assign")
      Open.Writes.push_back(Tag.get("location").trim().str());
  } else if (Tag.Name == "param") {
    Names.push_back(Datum::string(Tag.get("name")));
    Parameters.push_back(
        Text.expression(Tag.get(Tag.find("expr") ? "expr" : "location")));
  } else if (Tag.Name == "content") {
    HasContent = true;
    Open.Data = optional(Tag, "expr");
  } else {
    HasMarkup = true;
  }
}

std::shared_ptr<Statement> ContentReader::finish(std::string &Shown) {
  Shown = Label.empty() ? Shown + Digest : Label;
  auto Inline = [&] {
    if (HasMarkup)
      return leaf(Op::Opaque, Datum::string(Shown));
    std::string Words = withSingleBlanks(Characters);
    if (Words.empty())
      return leaf(Op::Literal, {});
    // JSON is its value, and any other text a string.
    ExprRef Parsed = Text.expression(Characters);
    if (llvm::isDigit(Words[0]) ? !StringRef(Words).contains(' ')
                                : StringRef("[{\"-").contains(Words[0]) ||
                                      Parsed->Kind == Op::Literal)
      return Parsed->Kind == Op::Invalid ? leaf(Op::Opaque, Parsed->Value)
                                         : Parsed;
    return leaf(Op::Literal, Datum::string(Words));
  };
  if (Element == "script") {
    // A script that only assigns one value is that assignment.
    if (const Statechart::Actions &Own = Text.actions(Characters);
        Own.size() == 1 && Own[0].Does->Kind != Statement::Output &&
        Digest.empty())
      Open = {Statement::Declare, Own[0].Does->Target, Own[0].Does->Value};
    else
      Open.Writes = Parser::findWrites(Characters);
    Scripts += Characters + "\n";
  }
  if ((Open.Kind == Statement::Assign || Open.Kind == Statement::Declare) &&
      !Open.Value)
    Open.Value = Inline();
  if (HasContent && !Open.Data)
    Open.Data = Inline();
  else if (!Names.empty())
    Open.Data = make(Op::Object, Parameters, Datum::list(Names));
  // An opaque value may change variables, as `list.pop()` and `n++` do. Within
  // one, `&` passes no reference.
  auto AddWrites = [&](const Expression &E) {
    std::string Code =
        E.Kind == Op::Opaque && !HasMarkup ? E.Value.text().str() : "";
    std::ranges::replace(Code, '&', '|');
    llvm::append_range(Open.Writes, Parser::findWrites(Code));
    return false;
  };
  for (const ExprRef &E : std::as_const(Open).expressions())
    contains(E, AddWrites);
  if (Open.Kind == Statement::Declare && !Open.Target)
    Open = {};
  return std::make_shared<Statement>(std::move(Open));
}

std::shared_ptr<Statement> ContentReader::block(const xml::Tag &Tag) {
  if (Tag.Name != "foreach")
    return std::make_shared<Statement>(
        Statement{Statement::Test, nullptr, Text.expression(Tag.get("cond"))});
  return std::make_shared<Statement>(
      Statement{Statement::Foreach, Text.expression(Tag.get("item")),
                Text.expression(Tag.get("array")), optional(Tag, "index")});
}

void ContentReader::addCalls(Statechart &Chart) const {
  if (!StringRef(Scripts).contains("function") &&
      !StringRef(Scripts).contains("=>"))
    return;
  std::vector<std::string> Writes = Parser::findWrites(Scripts);
  auto Add = [&](Statechart::Actions &List) {
    for (Statechart::Action &A : List) {
      if (!A.Does || !StringRef(A.Text).contains('(') ||
          (A.Does->Kind != Statement::Output &&
           llvm::all_of(A.Does->expressions(), isUnderstood)))
        continue;
      auto Copy = std::make_shared<Statement>(*A.Does);
      llvm::append_range(Copy->Writes, Writes);
      A.Does = Copy;
    }
  };
  for (Statechart::Vertex &V : Chart.Vertices) {
    Add(V.Entry);
    Add(V.Exit);
  }
  for (Statechart::Transition &T : Chart.Transitions)
    Add(T.Effect);
}
