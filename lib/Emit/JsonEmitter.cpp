// -emit=json. An entry's first table streams; the rest follows when it ends.

#include "Emit/Values.h"
#include "wright/Pass/Registry.h"

using namespace wright;

/// Joins one field's values over several units: counts add up, flags hold if
/// they hold for all, lists are joined, and anything else keeps its first
/// value.
static void join(Value &Total, const Value &Next) {
  if (const auto *A = Total.get<int64_t>(), *B = Next.get<int64_t>(); A && B) {
    int64_t Sum = 0;
    Total = __builtin_add_overflow(*A, *B, &Sum)
                ? Value(static_cast<double>(*A) + static_cast<double>(*B))
                : Value(Sum);
  } else if (Total.get<bool>() && Next.get<bool>()) {
    Total = !Total.isBlank() && !Next.isBlank();
  } else if (Total.get<Value::List>() && Next.get<Value::List>()) {
    Value::List Items = *Total.get<Value::List>();
    llvm::append_range(Items, *Next.get<Value::List>());
    Total = std::move(Items);
  }
}

namespace {
class JsonEmitter final : public Emitter {
public:
  JsonEmitter(raw_ostream &OS, Session &S) : OS(OS), Sources(S.Sources) {}

  void beginEntry(StringRef Pass, bool SeveralUnits) override {
    OS << (std::exchange(Started, true) ? "," : Opening) << "\n {";
    Line.clear();
    appendJsonMembers(Line, Cell{"pass", Pass}, Sources);
    OS << Line;
    Joined = SeveralUnits;
  }

  void beginUnit(const Unit *About) override {
    Current = About;
    endUnitFields();
    if (About && !Joined)
      field({"unit", About->name()}, true);
  }

  void field(const Cell &Field, bool /*DataOnly*/) override {
    if (Field.Name.starts_with("_"))
      return;
    Value Owned = Field.Content.owned();
    if (Joined && Current) {
      if (UnitFields.empty())
        appendJsonMembers(UnitFields, Cell{"unit", Current->name()}, Sources);
      UnitFields += ", ";
      appendJsonMembers(UnitFields, Field, Sources);
    }
    auto [Entry, IsNew] = FieldIndex.try_emplace(Field.Name, Fields.size());
    if (IsNew)
      Fields.push_back({Entry->getKey(), std::move(Owned)});
    else if (Joined)
      join(Fields[Entry->second].Content, Owned);
    else
      Fields[Entry->second].Content = std::move(Owned);
  }

  void table(const TableInfo &Table) override { rowsOf(Table.Name); }

  void row(const TableInfo &Table, ArrayRef<Cell> Cells) override {
    Rows &R = rowsOf(Table.Name);
    R.Text += std::exchange(R.Any, true) ? ",\n  {" : "\n  {";
    appendJsonMembers(R.Text, Cells, Sources);
    if (Joined && Current && !findCell(Cells, "unit")) {
      R.Text += R.Text.back() == '{' ? "\"unit\": " : ", \"unit\": ";
      appendJsonString(R.Text, Current->name());
    }
    R.Text += '}';
    if (&R == Tables.data()) {
      OS << R.Text;
      R.Text.clear();
    }
  }

  void verdict(Verdict Outcome) override {
    Worst = std::max(Worst.value_or(Outcome), Outcome);
  }

  void endEntry() override {
    endUnitFields();
    if (!PerUnit.empty())
      rowsOf("perUnit").Text += PerUnit;
    for (const Rows &R : Tables)
      OS << R.Text << ']';
    if (Worst && !FieldIndex.contains("verdict"))
      Fields.push_back({"verdict", verdictName(*Worst)});
    Line.clear();
    appendJsonMembers(Line, Fields, Sources);
    OS << (Line.empty() ? "" : ",\n  ") << Line << '}';
    Tables.clear();
    Fields.clear();
    FieldIndex.clear();
    PerUnit.clear();
    Worst.reset();
  }

  void finish(PassContext & /*Ctx*/) override {
    OS << (Started ? "" : Opening) << "]}\n";
  }

  void abandon() override {
    if (Started)
      OS << "], \"complete\": false}\n";
  }

private:
  static constexpr StringLiteral Opening = R"({"version": 1, "results": [)";

  struct Rows {
    std::string Name;
    /// What is still to be written.
    std::string Text;
    bool Any = false;
  };

  Rows &rowsOf(StringRef Name) {
    for (Rows &R : Tables)
      if (R.Name == Name)
        return R;
    Tables.push_back({Name.str(), ",\n  "});
    appendJsonString(Tables.back().Text, Name);
    Tables.back().Text += ": [";
    return Tables.back();
  }

  void endUnitFields() {
    if (!UnitFields.empty())
      PerUnit += (PerUnit.empty() ? "\n  {" : ",\n  {") + UnitFields + "}";
    UnitFields.clear();
  }

  raw_ostream &OS;
  const SourceManager &Sources;
  bool Started = false, Joined = false;
  const Unit *Current = nullptr;
  std::vector<Rows> Tables;
  Record Fields;
  llvm::StringMap<size_t> FieldIndex;
  std::string Line, UnitFields, PerUnit;
  std::optional<Verdict> Worst;
};
} // namespace

void registerJsonEmitter(Registry &R) {
  R.addEmitter({"json",
                {".json"},
                "the results, for programs",
                [](raw_ostream &OS, Session &S) {
                  return std::make_unique<JsonEmitter>(OS, S);
                }});
}
