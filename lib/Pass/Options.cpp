#include "wright/Pass/Options.h"

#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace wright;

template <typename T> static std::string showDefault(T Number) {
  bool IsUnset = Number == 0 || Number == std::numeric_limits<T>::max();
  return IsUnset ? "" : fmt::format("{}", Number);
}

void OptionSet::add(StringRef Name, bool &Flag, StringRef Help) {
  Options.push_back({Name, Help, "", "", [&Flag](StringRef Text) {
                       Flag = Text == "true" || Text == "1";
                       return Flag || Text == "false" || Text == "0";
                     }});
}

void OptionSet::add(StringRef Name, unsigned &Number, StringRef Help) {
  Options.push_back(
      {Name, Help, "N", showDefault(Number),
       [&Number](StringRef Text) { return !Text.getAsInteger(10, Number); }});
}

void OptionSet::add(StringRef Name, uint64_t &Number, StringRef Help) {
  Options.push_back(
      {Name, Help, "N", showDefault(Number),
       [&Number](StringRef Text) { return !Text.getAsInteger(10, Number); }});
}

void OptionSet::add(StringRef Name, uint64_t &Number, bool &IsGiven,
                    StringRef Help) {
  add(Name, Number, Help);
  Options.back().Parse = [&IsGiven, Parse = Options.back().Parse](
                             StringRef Text) { return IsGiven = Parse(Text); };
}

void OptionSet::add(StringRef Name, double &Number, StringRef Help) {
  Options.push_back(
      {Name, Help, "NUMBER", showDefault(Number), [&Number](StringRef Text) {
         return !Text.getAsDouble(Number) && std::isfinite(Number) &&
                Number >= 0;
       }});
}

void OptionSet::add(StringRef Name, std::string &Text, StringRef Help,
                    StringRef Meta) {
  Options.push_back({Name, Help, Meta.str(), Text, [&Text](StringRef Given) {
                       Text = Given.str();
                       return true;
                     }});
}

void OptionSet::add(StringRef Name, std::vector<std::string> &Texts,
                    StringRef Help, StringRef Meta) {
  Options.push_back({Name, Help, Meta.str(), "", [&Texts](StringRef Given) {
                       Texts.push_back(Given.str());
                       return true;
                     }});
  Options.back().Repeats = true;
}

void OptionSet::addChoice(StringRef Name, size_t Default,
                          std::vector<StringRef> Values, StringRef Help,
                          bool Repeats, std::function<void(size_t)> Assign) {
  auto Parse = [Values, Assign = std::move(Assign)](StringRef Text) {
    size_t I = llvm::find(Values, Text) - Values.begin();
    if (I < Values.size())
      Assign(I);
    return I < Values.size();
  };
  std::string Shown = Default < Values.size() ? Values[Default].str() : "";
  Options.push_back({Name, Help, llvm::join(Values, "|"), Shown, Parse,
                     std::move(Values), Repeats});
}

bool OptionSet::set(StringRef Pass, StringRef Key,
                    std::optional<StringRef> Text, Diagnostics &Diags) {
  auto O = llvm::find_if(Options, [&](auto &O) { return O.Name == Key; });
  // A word alone is a flag or a value, also if a parameter is called the same.
  if (!Text && (O == Options.end() || !O->Meta.empty())) {
    auto Taker = llvm::find_if(
        Options, [&](auto &O) { return llvm::is_contained(O.Values, Key); });
    if (Taker != Options.end()) {
      O = Taker;
      Text = Key;
    }
  }
  if (O == Options.end()) {
    std::vector<StringRef> Known;
    for (const Option &Other : Options) {
      Known.push_back(Other.Name);
      llvm::append_range(Known, Other.Values);
    }
    Diags.error({}, "pass '{}' has no parameter '{}'", Pass, Key)
        .suggest(Key, Known);
    return false;
  }
  if (!Text && !O->Meta.empty()) {
    Diags.error({}, "parameter '{0}' of '{1}' needs a value, as in {0}={2}",
                O->Name, Pass, O->Meta);
    return false;
  }
  if (std::exchange(O->Given, true) && !O->Repeats) {
    Diags.error({}, "parameter '{}' of '{}' is given twice", O->Name, Pass);
    return false;
  }
  StringRef Given = Text.value_or("true");
  if (O->Parse(Given))
    return true;
  StringRef Wanted = O->Meta.empty()       ? "true or false"
                     : O->Meta == "N"      ? "a whole number"
                     : O->Meta == "NUMBER" ? "a number, 0 or more"
                                           : StringRef(O->Meta);
  Diags
      .error({}, "parameter '{}' of '{}' takes {}, not '{}'", O->Name, Pass,
             Wanted, Given)
      .suggest(Given, O->Values);
  return false;
}

void OptionSet::describe(raw_ostream &OS) const {
  for (const Option &O : Options) {
    std::string Usage = O.Name.str() + (O.Meta.empty() ? "" : "=" + O.Meta);
    OS << fmt::format("      {:<20} {}", Usage, O.Help);
    if (O.Repeats)
      OS << " (may repeat)";
    if (!O.Default.empty())
      OS << " (default " << O.Default << ')';
    OS << '\n';
  }
}
