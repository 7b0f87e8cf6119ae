# cmake -DSTEM=FOLDER/NAME -P LazyGrammar.cmake
#
# Before version 4.10, ANTLR's code loads and verifies its tables when the program
# starts, which is a third of a short run. This makes it load them on first use, as
# later versions do. The tables come straight from the tool, so they need no check.
foreach(file ${STEM}Lexer.cpp ${STEM}Parser.cpp)
  file(READ ${file} text)
  string(REGEX REPLACE "\n[A-Za-z]+::Initializer [A-Za-z]+::_init;" "" lazy "${text}")
  if(NOT lazy STREQUAL text)
    string(REPLACE "  _interpreter = new" "  static Initializer once;\n  _interpreter = new"
      lazy "${lazy}")
    string(REPLACE "atn::ATNDeserializer deserializer;"
      "atn::ATNDeserializationOptions options;
  options.setVerifyATN(false);
  atn::ATNDeserializer deserializer(options);" lazy "${lazy}")
    file(WRITE ${file} "${lazy}")
  endif()
endforeach()
