// What `learn` makes.

#ifndef WRIGHT_LIB_SPANS_LEARNEDTEXT_H
#define WRIGHT_LIB_SPANS_LEARNEDTEXT_H

#include "wright/IR/Module.h"

namespace wright {

/// A model as text, since its comments and layout are part of the result.
class LearnedText : public Unit {
public:
  static constexpr StringLiteral Kind = "wright-text";

  LearnedText(std::string Name, const Source &File)
      : Unit(Kind, std::move(Name), File.wholeFile()), File(File) {}

  void print(raw_ostream &OS) const override { OS << File.Text; }
  void draw(Picture &Out) const override { Compiled->draw(Out); }

  Source File;
  const Unit *Compiled = nullptr;
};

} // namespace wright

#endif
