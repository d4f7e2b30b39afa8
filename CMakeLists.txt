cmake_minimum_required(VERSION 3.25)
project(runner VERSION 0.1.1 LANGUAGES CXX)

option(RUNNER_TESTS "Build the tests" ON)
option(RUNNER_WERROR "Treat warnings as errors" OFF)
option(RUNNER_FUZZER "Build the libFuzzer program; needs RUNNER_SANITIZE=address" OFF)
set(RUNNER_SANITIZE "" CACHE STRING "Build with Clang's sanitizers: address or thread")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The build folder has the shape of an installation, so programs find their parts by relative paths in both.
set(RUNNER_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(RUNNER_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/runner)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${RUNNER_WERROR}>:-Werror>)
# GCC 12 sees an overlap in every `"text" + std::string` (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
add_link_options(LINKER:--as-needed)

if(RUNNER_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()
include(cmake/Sources.cmake)
find_package(fmt REQUIRED)
# Without this, fmt/core.h no longer declares fmt::format.
if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json REQUIRED)

add_subdirectory(lodchain)
# Another project that includes this one gets the library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

find_package(PkgConfig REQUIRED)
add_subdirectory(actions)
add_subdirectory(runner)
add_subdirectory(bench)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)
if(RUNNER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
