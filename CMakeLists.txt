cmake_minimum_required(VERSION 3.24)
project(Wright VERSION 0.2.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(WRIGHT_SANITIZE "" CACHE STRING
  "Sanitizers to build with, such as address,undefined")
option(CMAKE_UNITY_BUILD
  "Compile each folder as one: quicker to build, slower to rebuild" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra)
# Clang warns of a deprecated call inside libstdc++ 12's own stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# GCC 13 guesses that any reference from a call with a temporary argument dangles.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER 13)
  add_compile_options(-Wno-dangling-reference)
endif()
if(WRIGHT_SANITIZE)
  add_compile_options(-fsanitize=${WRIGHT_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WRIGHT_SANITIZE})
endif()
if(WRIGHT_SANITIZE MATCHES fuzzer)
  add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/utils/cmake)
include(WrightLLVM)
include(WrightLibrary)
include(WrightGrammar)
include(WrightPlugin)

configure_file(include/wright/Version.h.in include/wright/Version.h @ONLY)

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(test)
include(WrightPackage)
