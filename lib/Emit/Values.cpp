#include "Emit/Values.h"

#include "IR/ShownCells.h"
#include "wright/Support/Text.h"

#include <cmath>

using namespace wright;

StringRef wright::textOf(ArrayRef<Cell> Cells, StringRef Name) {
  const Cell *Found = findCell(Cells, Name);
  return Found ? Found->Content.text().value_or("") : "";
}

ArrayRef<StringRef> wright::wordsOf(const Value &List,
                                    std::vector<StringRef> &Storage) {
  if (const auto *Borrowed = List.get<Value::Words>())
    return *Borrowed;
  if (const auto *Items = List.get<Value::List>())
    for (const Value &Item : *Items)
      Storage.push_back(Item.text().value_or("?"));
  return Storage;
}

/// Joins with one allocation, since a run may print millions of long paths.
static void appendJoined(std::string &Out, Value::Words Texts,
                         StringRef Separator) {
  if (Texts.empty())
    return;
  size_t Size = Separator.size() * (Texts.size() - 1);
  for (StringRef Text : Texts)
    Size += Text.size();
  Out.resize(Out.size() + Size);
  char *Next = llvm::copy(Texts.front(), &Out[Out.size() - Size]);
  for (StringRef Text : Texts.drop_front()) {
    for (char C : Separator)
      *Next++ = C;
    Next = llvm::copy(Text, Next);
  }
}

void wright::appendText(std::string &Out, const Value &V,
                        const SourceManager &Sources, StringRef Separator) {
  if (std::optional<StringRef> Text = V.text()) {
    if (Text->contains('\n') || Text->contains('\r'))
      appendJsonString(Out, *Text);
    else
      Out += *Text;
  } else if (const auto *Texts = V.get<Value::Words>()) {
    appendJoined(Out, *Texts, Separator);
  } else if (const auto *Items = V.get<Value::List>()) {
    for (const Value &Item : *Items) {
      if (&Item != Items->data())
        Out += Separator;
      appendText(Out, Item, Sources);
    }
  } else if (const auto *Cells = V.get<Record>()) {
    appendLaidOut(Out, "", *Cells, Sources);
  } else if (const auto *Flag = V.get<bool>()) {
    Out += *Flag ? "yes" : "no";
  } else if (const auto *Where = V.get<Loc>()) {
    Out += Sources.describe(*Where);
  } else if (!V.get<std::monostate>()) {
    appendJson(Out, V, Sources);
  }
}

/// Appends one `{...}` of a layout, given what is between the braces.
static void appendPlaceholder(std::string &Out, StringRef Inside,
                              ArrayRef<Cell> Cells,
                              const SourceManager &Sources) {
  bool IsCondition = Inside.consume_front("?");
  StringRef Name =
      Inside.take_until([](char C) { return C == ':' || C == '|'; });
  StringRef Rest = Inside.drop_front(Name.size());
  const Cell *Found = findCell(Cells, Name);
  if (!Found)
    return;
  const Value &V = Found->Content;
  if (Rest == ":\n") {
    appendSteps(Out, *Found, Cells, Sources);
  } else if (!Rest.consume_front("|")) {
    appendText(Out, V, Sources, Rest.empty() ? " " : Rest.drop_front());
  } else if (IsCondition) {
    if (!V.isBlank())
      appendLaidOut(Out, Rest, Cells, Sources);
  } else if (const auto *Items = V.get<Value::List>()) {
    for (const Value &Item : *Items)
      if (const auto *Nested = Item.get<Record>())
        appendLaidOut(Out, Rest, *Nested, Sources);
  }
}

void wright::appendLaidOut(std::string &Out, StringRef Layout,
                           ArrayRef<Cell> Cells, const SourceManager &Sources) {
  if (Layout.empty()) {
    for (const Cell &C : Cells) {
      Out += fmt::format("{}{}=", &C == Cells.data() ? "" : " ", C.Name);
      appendText(Out, C.Content, Sources, ",");
    }
    return;
  }
  size_t Depth = 0, Start = 0;
  for (size_t I = 0; I < Layout.size(); ++I) {
    if (Layout[I] == '{') {
      if (Depth++ == 0)
        Start = I + 1;
    } else if (Depth == 0) {
      Out += Layout[I];
    } else if (Layout[I] == '}' && --Depth == 0) {
      appendPlaceholder(Out, Layout.slice(Start, I), Cells, Sources);
    }
  }
}

template <typename Range, typename Fn>
static void appendJsonList(std::string &Out, const Range &Items, Fn Append) {
  Out += '[';
  for (const auto &Item : Items) {
    if (&Item != Items.data())
      Out += ", ";
    Append(Item);
  }
  Out += ']';
}

void wright::appendJson(std::string &Out, const Value &V,
                        const SourceManager &Sources) {
  if (std::optional<StringRef> Text = V.text()) {
    appendJsonString(Out, *Text);
  } else if (const auto *Number = V.get<int64_t>()) {
    Out += std::to_string(*Number);
  } else if (const auto *Texts = V.get<Value::Words>()) {
    appendJsonList(Out, *Texts, [&](StringRef T) { appendJsonString(Out, T); });
  } else if (const auto *Items = V.get<Value::List>()) {
    appendJsonList(Out, *Items,
                   [&](const Value &Item) { appendJson(Out, Item, Sources); });
  } else if (const auto *Cells = V.get<Record>()) {
    Out += '{';
    appendJsonMembers(Out, *Cells, Sources);
    Out += '}';
  } else if (const auto *Flag = V.get<bool>()) {
    Out += *Flag ? "true" : "false";
  } else if (const auto *Where = V.get<Loc>()) {
    appendJsonString(Out, Sources.describe(*Where));
  } else if (const auto *Real = V.get<double>(); Real && std::isfinite(*Real)) {
    Out += fmt::format("{}", *Real);
  } else {
    Out += "null";
  }
}

void wright::appendJsonMembers(std::string &Out, ArrayRef<Cell> Cells,
                               const SourceManager &Sources) {
  StringRef Separator = "";
  forEachShown(Cells, [&](const Cell &C) {
    Out += std::exchange(Separator, ", ");
    appendJsonString(Out, C.Name);
    Out += ": ";
    appendJson(Out, C.Content, Sources);
  });
}
