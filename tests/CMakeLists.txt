find_package(GTest REQUIRED)
include(GoogleTest)

sources_under(support_sources support)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC runner_os GTest::gmock_main nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC RUNNER_PROGRAM="${RUNNER_BIN_DIR}/runner"
                                               SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# Test code is compiled far more often than it is hot.
target_compile_options(test_support PUBLIC -O0)

# One program for each folder of tests.
function(add_tests folder)
  sources_under(sources ${folder})
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120 LABELS ${folder})
endfunction()

# A library for LD_PRELOAD. It also enters programs that have no sanitizer's runtime.
function(add_preload name tests)
  add_library(${name} MODULE ${name}/${name}.cpp)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_OPTIONS "")
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  add_dependencies(${tests} ${name})
endfunction()

add_tests(actions runner_steps)
add_tests(lodchain lodchain meshoptimizer::meshoptimizer)
add_tests(runner runner_core)
add_tests(e2e)
add_preload(old_kernel e2e_tests)
add_tests(recovery)
add_preload(crash recovery_tests)
add_tests(slow)
add_subdirectory(fuzz)
add_subdirectory(sanitizers)
add_test(NAME Schemas.JudgeTheirSamples COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/schemas/check_samples.py)

file(GLOB web_tests CONFIGURE_DEPENDS web/*.test.mjs)
foreach(script IN LISTS web_tests)
  cmake_path(GET script STEM name)
  add_test(NAME Web.${name} COMMAND node --test ${script})
  set_tests_properties(Web.${name} PROPERTIES TIMEOUT 120 LABELS web ENVIRONMENT RUNNER_PROGRAM=${RUNNER_BIN_DIR}/runner)
endforeach()
