# LLVM IR as graphs, which wright-retest needs too.
file(GLOB sources CONFIGURE_DEPENDS Cfg/*.cpp)
add_library(WrightTranslate STATIC ${sources})
batch_by_folder(WrightTranslate ${sources})
target_include_directories(WrightTranslate PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_precompile_headers(WrightTranslate REUSE_FROM WrightSupport)
target_link_libraries(WrightTranslate PUBLIC WrightIR)

find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h
  HINTS ${LLVM_INSTALL_PREFIX}/include)
find_library(LIBCLANG_LIBRARY NAMES clang clang-${LLVM_VERSION_MAJOR}
  HINTS ${LLVM_LIBRARY_DIRS})
if(NOT LIBCLANG_INCLUDE_DIR OR NOT LIBCLANG_LIBRARY)
  message(STATUS "wright-extract needs libclang; leaving it out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp Classes/*.cpp)
add_executable(wright-extract ${sources})
batch_by_folder(wright-extract ${sources})
target_include_directories(wright-extract SYSTEM PRIVATE
  ${LIBCLANG_INCLUDE_DIR})
target_compile_definitions(wright-extract PRIVATE
  "WRIGHT_CLANG_RESOURCES=\"${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}\"")
target_precompile_headers(wright-extract REUSE_FROM WrightSupport)
# libclang brings the shared LLVM, and a process can hold only one. Coming
# first, it leaves nothing for the static Support library to supply.
target_link_libraries(wright-extract PRIVATE
  LLVM ${LIBCLANG_LIBRARY} WrightTranslate)
