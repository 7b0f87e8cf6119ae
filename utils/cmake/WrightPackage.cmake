# What `cmake --install` and CPack put on a machine, and the CMake package for
# plugins, which works from the build tree too.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(here ${CMAKE_CURRENT_LIST_DIR})
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Wright)
set(staged ${PROJECT_BINARY_DIR}/package)

# A plugin that was written for 0.1 still builds.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/WrightConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
configure_file(${here}/WrightPlugin.cmake WrightPlugin.cmake COPYONLY)
set(package_bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(package_includes
  "\"${PROJECT_SOURCE_DIR}/include\" \"${PROJECT_BINARY_DIR}/include\"")
configure_package_config_file(${here}/WrightConfig.cmake.in
  ${PROJECT_BINARY_DIR}/WrightConfig.cmake INSTALL_DESTINATION .
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# Finding fmt overwrites PACKAGE_PREFIX_DIR, so the file keeps it in wright_prefix.
set(package_bin "\${wright_prefix}/${CMAKE_INSTALL_BINDIR}")
set(package_includes "\"\${wright_prefix}/${CMAKE_INSTALL_INCLUDEDIR}\"")
configure_package_config_file(${here}/WrightConfig.cmake.in
  ${staged}/WrightConfig.cmake INSTALL_DESTINATION ${package_folder}
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)

configure_file(docs/wrightc.1.in ${staged}/wrightc.1 @ONLY)
file(ARCHIVE_CREATE OUTPUT ${staged}/wrightc.1.gz PATHS ${staged}/wrightc.1
  FORMAT raw COMPRESSION GZip)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/utils/update-checks
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/wright-update-checks SYMBOLIC)

set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/wrightc)
install(TARGETS wrightc)
if(TARGET wright-extract)
  set_property(TARGET wright-extract PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS wright-extract)
endif()
set_property(TARGET wright-retest PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS wright-retest)
# wright-retest looks for it there, on every system.
install(TARGETS wright-recorder DESTINATION lib/wright)
install(PROGRAMS utils/update-checks TYPE BIN RENAME wright-update-checks)
install(DIRECTORY include/wright ${PROJECT_BINARY_DIR}/include/wright
  TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(FILES ${staged}/WrightConfig.cmake ${here}/WrightPlugin.cmake
  ${PROJECT_BINARY_DIR}/WrightConfigVersion.cmake DESTINATION ${package_folder})
install(FILES ${staged}/wrightc.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR}
  PATTERN *.in EXCLUDE PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME wrightc)
set(CPACK_PACKAGE_CONTACT "The wrightc project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "compiles models of a system into plans for testing it")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "wrightc reads architectures, state machines, scenarios and class graphs, and
derives test paths, test suites, regression selections and integration orders.
The package includes the headers and CMake files for writing passes.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps adds the libraries that the programs link.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "coinor-libclp1, graphviz, libxml2, libz3-4, libzip4, python3")
set(llvm llvm-${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "clang-${LLVM_VERSION_MAJOR}, cmake, g++, libfmt-dev, ${llvm}-dev, ${llvm}-tools, ninja-build")
include(CPack)
