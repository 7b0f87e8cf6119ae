#include "Emit/ScxmlNames.h"

#include "Support/Deferred.h"
#include "Support/Namer.h"
#include "wright/IR/Scenario.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <libxml/chvalid.h>

using namespace wright;

static std::string toNameCharacters(StringRef Text) {
  std::string Name;
  bool Gap = false;
  while (!Text.empty()) {
    llvm::UTF32 C = 0;
    const llvm::UTF8 *At = Text.bytes_begin();
    if (llvm::isASCII(Text[0]))
      C = *At++;
    else if (llvm::convertUTF8Sequence(&At, Text.bytes_end(), &C,
                                       llvm::strictConversion) !=
             llvm::conversionOK)
      ++At;
    StringRef Char = Text.take_front(At - Text.bytes_begin());
    Text = Text.drop_front(Char.size());
    bool Inner = !Name.empty() && Name.back() != '.' && !Text.empty();
    bool IsLetter = C < 0x100 ? xmlIsBaseChar_ch(C)
                              : xmlIsIdeographicQ(C) ||
                                    DEFERRED(XML, xmlCharInRange)(
                                        C, DEFERRED(XML, xmlIsBaseCharGroup));
    if (!IsLetter && !xmlIsDigit_ch(C) && C != '_' && C != '-' &&
        (C != '.' || !Inner)) {
      Gap = !Name.empty();
      continue;
    }
    if (std::exchange(Gap, false))
      Name += '_';
    Name += Char;
  }
  if (Name.empty() || Name.back() == '.')
    Name += '_';
  return Name;
}

std::string wright::toStateId(StringRef Text) {
  std::string Name = toNameCharacters(Text);
  return llvm::isDigit(Name[0]) || Name[0] == '-' ? "_" + Name : Name;
}

std::string wright::toEventName(StringRef Trigger) {
  return toNameCharacters(Trigger.ends_with(")") ? triggerName(Trigger)
                                                 : Trigger);
}

std::string wright::toDocumentName(StringRef Text) {
  std::string Name = toStateId(Text);
  std::ranges::replace_if(
      Name, [](char C) { return C == '-' || C == '.'; }, '_');
  return Name;
}

void wright::makeDistinct(MutableArrayRef<std::string> Wanted,
                          function_ref<StringRef(size_t)> Originals,
                          StringRef Reserved) {
  Namer Given(Wanted.size() + 1);
  Given.claim(Reserved);
  std::vector<size_t> Later;
  for (auto [I, Name] : llvm::enumerate(Wanted))
    if (Name != Originals(I) || !Given.claim(Name))
      Later.push_back(I);
  for (size_t I : Later)
    Wanted[I] = Given.take(Wanted[I]);
}
