# What all of our code compiles with.
add_library(WrightHeaders INTERFACE)
target_include_directories(WrightHeaders INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_include_directories(WrightHeaders SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(WrightHeaders INTERFACE fmt::fmt Threads::Threads)
add_library(Wright::Plugin ALIAS WrightHeaders)

# Parsing these once halves the time of a first build.
set(WRIGHT_PRECOMPILED_HEADERS
  <algorithm> <deque> <functional> <map> <memory> <optional> <string> <variant>
  <vector> <fmt/format.h> <llvm/ADT/BitVector.h> <llvm/ADT/DenseMap.h>
  <llvm/ADT/DenseSet.h> <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringMap.h> <llvm/Support/raw_ostream.h>)

# batch_by_folder(TARGET SOURCE...) makes a unity build compile the sources of
# each folder as one. So no two files of a folder may define the same local name.
function(batch_by_folder target)
  set_property(TARGET ${target} PROPERTY UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder})
  endforeach()
endfunction()

# add_wright_library(FOLDER [LIBRARY...]) builds every source below lib/FOLDER
# as WrightFOLDER, which links the given libraries.
function(add_wright_library folder)
  set(target Wright${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/lib/${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  batch_by_folder(${target} ${sources})
  target_link_libraries(${target} PUBLIC WrightHeaders ${ARGN})
  # Headers that plugins do not get stand beside their sources.
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/lib)
  if(folder STREQUAL Support)
    target_precompile_headers(${target} PRIVATE ${WRIGHT_PRECOMPILED_HEADERS})
  else()
    target_precompile_headers(${target} REUSE_FROM WrightSupport)
  endif()
  set_property(GLOBAL APPEND PROPERTY WRIGHT_LIBRARIES ${target})
endfunction()

# embed_wright_text(TARGET FILE...) lets TARGET include each FILE, as a string
# literal, under its name with ".inc" added.
function(embed_wright_text target)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"text(@text@)text\"\n"
      @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE
    ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# defer_library(NAME LIBRARY HEADER PUBLIC|PRIVATE TARGET...) lets each TARGET
# call LIBRARY through DEFERRED(NAME, ...); see lib/Support/Deferred.h.
function(defer_library name library header scope)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES coin coin-or libxml2
    REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  # The name that a link would record stays valid as the library is updated.
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${name}_LIBRARY}
    OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" found "${headers}")
  cmake_path(REPLACE_FILENAME ${name}_LIBRARY ${CMAKE_MATCH_1} OUTPUT_VARIABLE file)
  foreach(target ${ARGN})
    target_include_directories(${target} SYSTEM ${scope} ${${name}_INCLUDE_DIR})
    target_compile_definitions(${target} ${scope} WRIGHT_${name}_LIBRARY="${file}")
  endforeach()
endfunction()
