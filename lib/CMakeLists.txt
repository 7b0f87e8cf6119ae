# A library may include only those that it links here, directly or not.
# test/Layering holds every #include to that.
add_wright_library(Support LLVMSupport)
add_wright_library(IR WrightSupport)
add_wright_library(Solver WrightIR)
add_wright_library(Engine WrightSolver)
add_wright_library(Ordering WrightIR)
add_wright_library(Pass WrightIR)
add_wright_library(Logs WrightIR)
add_wright_library(Spans WrightIR)
add_wright_library(Chart WrightEngine)
add_wright_library(Frontend WrightEngine WrightPass WrightSpans)
add_wright_library(Emit WrightChart WrightPass)
add_wright_library(Lowering WrightChart WrightPass)
add_wright_library(Transforms WrightEngine WrightPass)
add_wright_library(Analysis WrightFrontend WrightLowering WrightOrdering
  WrightLogs WrightSpans)
add_wright_library(Driver WrightFrontend WrightEmit WrightTransforms
  WrightAnalysis)

pkg_check_modules(LibZip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(LibYaml REQUIRED IMPORTED_TARGET yaml-0.1)
target_link_libraries(WrightFrontend PRIVATE PkgConfig::LibZip PkgConfig::LibYaml)

# Z3 is loaded at run time, from the file that a link would use.
find_path(Z3_INCLUDE_DIR z3.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
file(REAL_PATH ${Z3_LIBRARY} z3_file)
target_include_directories(WrightSolver SYSTEM PUBLIC ${Z3_INCLUDE_DIR})
set_property(SOURCE Solver/Z3.cpp PROPERTY COMPILE_DEFINITIONS
  WRIGHT_Z3_LIBRARY="${z3_file}")

find_package(LibXml2 REQUIRED)
target_link_libraries(WrightFrontend PRIVATE LibXml2::LibXml2)
target_link_libraries(WrightEmit PRIVATE LibXml2::LibXml2)
embed_wright_text(WrightEmit Emit/Html/report.css Emit/Html/results.js
  Emit/Html/pictures.js Emit/Html/detail.js Emit/Html/list.js)
add_wright_grammar(WrightFrontend Wright)
embed_wright_text(WrightFrontend Frontend/Wright/Standard.wrt)
pkg_check_modules(Clp REQUIRED IMPORTED_TARGET clp coinutils)
target_link_libraries(WrightOrdering PRIVATE PkgConfig::Clp)
target_link_libraries(WrightLowering PRIVATE PkgConfig::Clp)
add_wright_grammar(WrightFrontend Diagram)
add_wright_grammar(WrightFrontend Scenario)
add_wright_grammar(WrightFrontend Expression)
find_package(simdjson REQUIRED)
target_link_libraries(WrightFrontend PRIVATE simdjson::simdjson)
target_link_libraries(WrightLogs PRIVATE simdjson::simdjson)
