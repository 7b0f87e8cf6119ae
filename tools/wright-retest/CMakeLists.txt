# A pass plugin for Clang, which supplies LLVM. Clang has no sanitizer's runtime.
add_library(wright-recorder MODULE Recorder/Recorder.cpp)
set_target_properties(wright-recorder PROPERTIES PREFIX "" UNITY_BUILD OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/wright)
target_include_directories(wright-recorder SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(wright-recorder PRIVATE -fno-sanitize=all)
target_link_options(wright-recorder PRIVATE -fno-sanitize=all)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wright-retest ${sources})
batch_by_folder(wright-retest ${sources})
add_dependencies(wright-retest wright-recorder)
target_compile_definitions(wright-retest PRIVATE
  "WRIGHT_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\"")
target_precompile_headers(wright-retest REUSE_FROM WrightSupport)
# The shared LLVM comes first, as for wright-extract.
target_link_libraries(wright-retest PRIVATE
  LLVM WrightTranslate WrightAnalysis WrightFrontend)
