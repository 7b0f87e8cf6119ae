// The parameters of one pass instance, as in `bpath<count;visits=3>`.

#ifndef WRIGHT_PASS_OPTIONS_H
#define WRIGHT_PASS_OPTIONS_H

#include "wright/Support/LLVM.h"

#include <functional>

namespace wright {

class Diagnostics;

/// A pass binds its members here, and their values at that time are the
/// defaults. The same list parses, prints and documents the parameters.
class OptionSet {
public:
  /// `name` sets it, and so do `name=true` and `name=false`.
  void add(StringRef Name, bool &Flag, StringRef Help);
  void add(StringRef Name, unsigned &Number, StringRef Help);
  void add(StringRef Name, uint64_t &Number, StringRef Help);
  /// Also sets \p IsGiven, for a number whose default depends on the input.
  void add(StringRef Name, uint64_t &Number, bool &IsGiven, StringRef Help);
  void add(StringRef Name, double &Number, StringRef Help);
  /// \p Meta is the placeholder that help shows, such as "NAME" or "GLOB".
  void add(StringRef Name, std::string &Text, StringRef Help,
           StringRef Meta = "NAME");
  /// The key may repeat.
  void add(StringRef Name, std::vector<std::string> &Texts, StringRef Help,
           StringRef Meta = "GLOB");
  /// The key may repeat. \p Parse hears of each in turn, and may refuse it.
  void each(StringRef Name, std::function<bool(StringRef)> Parse,
            StringRef Help, StringRef Meta) {
    Options.push_back({Name, Help, Meta.str(), "", std::move(Parse), {}, true});
  }
  /// One of \p Values, which name the enumerators 0, 1 and so on. A value may
  /// also stand alone, as in `minimize<strong>`.
  template <typename Enum>
  void choice(StringRef Name, Enum &Chosen, std::vector<StringRef> Values,
              StringRef Help) {
    addChoice(Name, static_cast<size_t>(Chosen), std::move(Values), Help, false,
              [&Chosen](size_t I) { Chosen = static_cast<Enum>(I); });
  }
  /// Like choice(), but the key may repeat.
  template <typename Enum>
  void choices(StringRef Name, std::vector<Enum> &Chosen,
               const std::vector<StringRef> &Values, StringRef Help) {
    addChoice(Name, Values.size(), Values, Help, true,
              [&Chosen](size_t I) { Chosen.push_back(static_cast<Enum>(I)); });
  }

  /// Applies one `key` or `key=value` of pass \p Pass, or reports why not.
  bool set(StringRef Pass, StringRef Key, std::optional<StringRef> Text,
           Diagnostics &Diags);
  /// A line of help for each parameter.
  void describe(raw_ostream &OS) const;

private:
  struct Option {
    StringRef Name, Help;
    /// What a value looks like; empty for a flag.
    std::string Meta;
    std::string Default;
    std::function<bool(StringRef)> Parse;
    std::vector<StringRef> Values = {};
    bool Repeats = false, Given = false;
  };

  void addChoice(StringRef Name, size_t Default, std::vector<StringRef> Values,
                 StringRef Help, bool Repeats,
                 std::function<void(size_t)> Assign);

  std::vector<Option> Options;
};

} // namespace wright

#endif
