find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

# Debian keeps FileCheck with LLVM's other tools, and conda-forge apart from them.
find_path(WRIGHT_FILECHECK_DIR FileCheck
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
if(NOT WRIGHT_FILECHECK_DIR)
  set(WRIGHT_FILECHECK_DIR ${LLVM_TOOLS_BINARY_DIR})
endif()

# wrightc links LLVM's Support whole. One member of it wraps the Z3 solver,
# whose library would take a fifth of a small run to load, so use a copy
# without that member.
get_target_property(support LLVMSupport LOCATION)
get_target_property(needs LLVMSupport INTERFACE_LINK_LIBRARIES)
get_target_property(configs LLVMSupport IMPORTED_CONFIGURATIONS)
set(copy ${PROJECT_BINARY_DIR}/lib/libLLVMSupport.a)
if(${support} IS_NEWER_THAN ${copy})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  file(COPY_FILE ${support} ${copy})
  execute_process(COMMAND ${CMAKE_AR} ds ${copy} Z3Solver.cpp.o
    COMMAND_ERROR_IS_FATAL ANY)
endif()
list(FILTER needs EXCLUDE REGEX "z3")
set_property(TARGET LLVMSupport PROPERTY INTERFACE_LINK_LIBRARIES ${needs})
foreach(config ${configs})
  set_property(TARGET LLVMSupport PROPERTY IMPORTED_LOCATION_${config} ${copy})
endforeach()
