# Every build has these libraries, so that they are linted; only a sanitized one compiles and links them.
set(reports ${PROJECT_BINARY_DIR}/reports)
set(log_write _ZN6runner7sandbox9LogFilter5writeESt17basic_string_viewIcSt11char_traitsIcEE)
foreach(name IN ITEMS defaults sandbox_reports tbb_order)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
endforeach()
target_include_directories(sandbox_reports PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(sandbox_reports PRIVATE REPORTS="${reports}" LOG_WRITE="${log_write}")
if(NOT RUNNER_SANITIZE)
  return()
endif()

foreach(program IN ITEMS runner confine)
  target_link_libraries(${program} PRIVATE defaults)
endforeach()
foreach(program IN ITEMS runner-project runner-ui runner_tests)
  target_link_libraries(${program} PRIVATE sandbox_reports)
  target_link_options(${program} PRIVATE LINKER:--wrap=${log_write})
endforeach()

if(RUNNER_SANITIZE STREQUAL thread)
  file(READ tbb_order.cpp source)
  string(REGEX MATCHALL "_ZN3tbb[A-Za-z0-9_]+" symbols "${source}")
  list(TRANSFORM symbols PREPEND LINKER:--wrap=)
  target_link_options(lodchain INTERFACE ${symbols})
  target_sources(lodchain PRIVATE tbb_order.cpp)
endif()

# The presets send each program's report to this folder, and any file there fails the run.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "@CMAKE_CURRENT_SOURCE_DIR@/reports clear @reports@")
set(CTEST_CUSTOM_POST_TEST "@CMAKE_CURRENT_SOURCE_DIR@/reports check @reports@")
]])
