if(WRIGHT_SANITIZE MATCHES fuzzer)
  add_executable(wright-fuzz fuzz/Fuzzer.cpp)
  target_link_libraries(wright-fuzz PRIVATE WrightDriver)
  target_link_options(wright-fuzz PRIVATE -fsanitize=fuzzer)
endif()

find_package(Python3 COMPONENTS Interpreter)
find_package(GTest)
find_file(WRIGHT_LIT NAMES lit.py lit PATH_SUFFIXES bin
  HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit
  DOC "LLVM's test runner")
if(NOT Python3_FOUND OR NOT GTest_FOUND OR NOT WRIGHT_LIT)
  message(STATUS "The tests need Python, GoogleTest and lit; leaving them out")
  return()
endif()

# Property tests. lit runs them too, as a suite of their own.
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(wright-unit-tests EXCLUDE_FROM_ALL ${unit_sources})
batch_by_folder(wright-unit-tests ${unit_sources})
target_link_libraries(wright-unit-tests PRIVATE WrightDriver GTest::gtest_main)
target_precompile_headers(wright-unit-tests PRIVATE
  ${WRIGHT_PRECOMPILED_HEADERS} <gtest/gtest.h> <random>)
target_compile_options(wright-unit-tests PRIVATE -O1)
set_target_properties(wright-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

# Each test/Plugins/NAME.cpp is a plugin, which tests load as %plugins/NAME.so.
add_custom_target(wright-test-plugins)
file(GLOB plugin_sources CONFIGURE_DEPENDS Plugins/*.cpp)
foreach(source ${plugin_sources})
  cmake_path(GET source STEM name)
  add_wright_plugin(${name} EXCLUDE_FROM_ALL ${source})
  add_dependencies(wright-test-plugins ${name})
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/bin/wright-lit CONTENT
  "#!/bin/sh\nexec '${Python3_EXECUTABLE}' '${WRIGHT_LIT}' \"$@\"\n")
file(CHMOD ${PROJECT_BINARY_DIR}/bin/wright-lit PERMISSIONS OWNER_READ
  OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

add_custom_target(test-depends)
add_dependencies(test-depends wrightc wright-retest wright-unit-tests
  wright-test-plugins)
if(TARGET wright-extract)
  add_dependencies(test-depends wright-extract)
endif()
add_custom_target(check
  COMMAND ${PROJECT_BINARY_DIR}/bin/wright-lit -sv ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check test-depends)
