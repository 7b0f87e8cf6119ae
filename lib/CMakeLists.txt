# A library may include only those that it links here, directly or not.
# test/Layering holds every #include to that.
add_wright_library(Support LLVMSupport)
add_wright_library(IR WrightSupport)
add_wright_library(Solver WrightIR)
add_wright_library(Engine WrightSolver)
add_wright_library(Ordering WrightSolver)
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

pkg_check_modules(LibYaml REQUIRED IMPORTED_TARGET yaml-0.1)
target_link_libraries(WrightFrontend PRIVATE PkgConfig::LibYaml)

defer_library(Z3 z3 z3.h PUBLIC WrightSolver)
defer_library(CLP Clp Clp_C_Interface.h PUBLIC WrightSolver)
defer_library(ZIP zip zip.h PRIVATE WrightFrontend)
defer_library(XML xml2 libxml/parser.h PRIVATE WrightFrontend WrightEmit)

embed_wright_text(WrightEmit Emit/Html/report.css Emit/Html/results.js
  Emit/Html/pictures.js Emit/Html/detail.js Emit/Html/list.js)
add_wright_grammar(WrightFrontend Wright)
embed_wright_text(WrightFrontend Frontend/Wright/Standard.wrt)
add_wright_grammar(WrightFrontend Diagram)
add_wright_grammar(WrightFrontend Scenario)
add_wright_grammar(WrightFrontend Expression)
find_package(simdjson REQUIRED)
target_link_libraries(WrightFrontend PRIVATE simdjson::simdjson)
target_link_libraries(WrightLogs PRIVATE simdjson::simdjson)
