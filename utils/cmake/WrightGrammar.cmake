find_program(ANTLR4_EXECUTABLE antlr4 REQUIRED)
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime
  REQUIRED)
# The static runtime starts sooner, and its many dynamic casts are quicker.
find_library(ANTLR4_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)

# ANTLR 4.10 changed the code that it generates, and its runtime gained Version.h.
# Some systems have the tool from before that, and the runtime from after it.
execute_process(COMMAND ${ANTLR4_EXECUTABLE} OUTPUT_VARIABLE banner)
if(NOT banner MATCHES "Version ([0-9.]+)")
  message(FATAL_ERROR "${ANTLR4_EXECUTABLE} does not run; it needs Java")
elseif((CMAKE_MATCH_1 VERSION_LESS 4.10 AND EXISTS ${ANTLR4_INCLUDE_DIR}/Version.h) OR
    (NOT CMAKE_MATCH_1 VERSION_LESS 4.10 AND NOT EXISTS ${ANTLR4_INCLUDE_DIR}/Version.h))
  message(FATAL_ERROR "The ANTLR tool is version ${CMAKE_MATCH_1}, and its code "
    "does not compile with the runtime in ${ANTLR4_INCLUDE_DIR}")
endif()

# add_wright_grammar(TARGET NAME) generates NAMELexer and NAMEParser from
# grammar/NAME.g4, in namespace wright::grammar, and builds them into TARGET.
function(add_wright_grammar target name)
  set(folder ${PROJECT_BINARY_DIR}/grammar)
  set(grammar ${PROJECT_SOURCE_DIR}/grammar/${name}.g4)
  set(sources ${folder}/${name}Lexer.cpp ${folder}/${name}Parser.cpp)
  set(lazy ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LazyGrammar.cmake)
  add_custom_command(
    OUTPUT ${sources} ${folder}/${name}Lexer.h ${folder}/${name}Parser.h
    COMMAND ${ANTLR4_EXECUTABLE} -Dlanguage=Cpp -encoding UTF-8 -no-listener
      -Werror -package wright::grammar -o ${folder} ${name}.g4
    COMMAND ${CMAKE_COMMAND} -DSTEM=${folder}/${name} -P ${lazy}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/grammar
    DEPENDS ${grammar} ${lazy})
  # One file for both, since most of their cost is the runtime's headers.
  set(both ${folder}/${name}.cpp)
  file(CONFIGURE OUTPUT ${both} CONTENT
    "#include \"${name}Lexer.cpp\"\n#include \"${name}Parser.cpp\"\n")
  set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
  # The tool writes u8 literals where the runtime takes char.
  set_source_files_properties(${both} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-fno-char8_t;-w;-O1")
  target_sources(${target} PRIVATE ${sources} ${both})
  target_include_directories(${target} SYSTEM PRIVATE
    ${folder} ${ANTLR4_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${ANTLR4_LIBRARY})
endfunction()
