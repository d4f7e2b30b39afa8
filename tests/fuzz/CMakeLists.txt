# Every build compiles the entry points, so that they are linted; only the preset `fuzz` links libFuzzer.
sources_under(sources .)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(fuzz_targets STATIC ${sources})
target_link_libraries(fuzz_targets PUBLIC test_support lodchain runner_core)

add_executable(fuzz_tests replay_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets)
gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120 LABELS fuzz)

if(RUNNER_FUZZER)
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
