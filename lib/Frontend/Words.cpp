#include "Frontend/Words.h"

#include "llvm/Support/JSON.h"

using namespace wright;

std::optional<Source> wright::asUtf8(const Source &File, Diagnostics &Diags) {
  StringRef Text = File.Text;
  if (Text.starts_with("\xFF\xFE") || Text.starts_with("\xFE\xFF")) {
    Diags.error(File.wholeFile(), "this file is UTF-16; save it as UTF-8");
    return std::nullopt;
  }
  Text.consume_front("\uFEFF");
  return File.slice(Text);
}

std::optional<std::string> wright::parseJsonString(StringRef Quoted) {
  return llvm::expectedToStdOptional(llvm::json::parse<std::string>(Quoted));
}

std::string wright::withSingleBlanks(StringRef Text) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words);
  return llvm::join(Words, " ");
}
