# What the presets asan, tsan and fuzz add to every target. docs/testing.md describes them.
if(RUNNER_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # With libFuzzer's counters in both, a compiler cache serves asan and fuzz from one compilation.
  add_compile_options(-fno-sanitize-recover=all -fsanitize=fuzzer-no-link
                      -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/sanitizers/unguided.txt)
elseif(RUNNER_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
else()
  message(FATAL_ERROR "RUNNER_SANITIZE is `address` or `thread`, not `${RUNNER_SANITIZE}`")
endif()
# Clang finds deprecations inside libstdc++ 12 itself.
add_compile_options(${sanitizers} -Wno-deprecated-declarations)
add_link_options(${sanitizers})
# Under a sanitizer, Highway's headers check their arguments and report through its library.
link_libraries(hwy)
