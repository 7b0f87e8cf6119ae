// What `learn` makes.

#ifndef WRIGHT_LIB_SPANS_LEARNEDTEXT_H
#define WRIGHT_LIB_SPANS_LEARNEDTEXT_H

#include "wright/IR/Module.h"

namespace wright {

/// A model as text, since its comments and layout are part of the result. It is
/// compiled only if a later pass needs that.
class LearnedText : public Unit {
public:
  static constexpr StringLiteral Kind = "wright-text";

  LearnedText(std::string Name, const Source &File)
      : Unit(Kind, std::move(Name), File.wholeFile()), File(File) {}

  void print(raw_ostream &OS) const override { OS << File.Text; }
  Record summarize() const override {
    return {{"lines", File.Text.count('\n')}};
  }

  Source File;
};

} // namespace wright

#endif
