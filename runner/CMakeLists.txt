find_package(CLI11 REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS filesystem)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(libcrypto REQUIRED IMPORTED_TARGET libcrypto)

sources_under(os_sources os)
add_library(runner_os STATIC ${os_sources})
target_include_directories(runner_os PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(runner_os PUBLIC fmt::fmt PRIVATE Boost::filesystem)

sources_under(worker_sources worker)
add_library(runner_worker STATIC ${worker_sources})
target_link_libraries(runner_worker PUBLIC runner_os actions nlohmann_json::nlohmann_json)

# Shared, since its licence (LGPL) asks that users can replace it.
pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp>=2.5)
sources_under(confine_sources confine)
add_executable(confine ${confine_sources})
target_link_libraries(confine PRIVATE runner_worker PkgConfig::libseccomp)
set_target_properties(confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_PRIVATE_DIR})

# The page reads an action's settings with it too.
add_library(runner_lod_options STATIC cli/lod_options.cpp)
target_link_libraries(runner_lod_options PUBLIC runner_os actions lodchain PRIVATE CLI11::CLI11)

file(GLOB lod_sources CONFIGURE_DEPENDS cli/lod*.cpp)
list(FILTER lod_sources EXCLUDE REGEX "/lod_options\\.cpp$")
add_executable(runner main.cpp ${lod_sources})
target_link_libraries(runner PRIVATE runner_lod_options runner_worker lodchain)
set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_BIN_DIR})

sources_under(core_sources ci git ledger machine project sandbox scheduling secrets workspace)
add_library(runner_core STATIC ${core_sources} os/installation.cpp)
target_link_libraries(runner_core PUBLIC runner_worker PRIVATE PkgConfig::libgit2 PkgConfig::libcrypto ${deflate_archive})

# `init --ci` writes the examples that the tests run.
foreach(host IN ITEMS github gitea gitlab)
  set(example ${PROJECT_SOURCE_DIR}/examples/${host}/runner.yml)
  file(READ ${example} ${host}_example)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example})
endforeach()
configure_file(ci/workflow_examples.hpp.in generated/workflow_examples.hpp @ONLY)
set_source_files_properties(ci/workflow.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

sources_under(cli_sources cli)
list(FILTER cli_sources EXCLUDE REGEX "/lod[^/]*\\.cpp$")
add_executable(runner-project ${cli_sources})
target_link_libraries(runner-project PRIVATE runner_core CLI11::CLI11)
target_compile_definitions(runner-project PRIVATE RUNNER_VERSION="${PROJECT_VERSION}")
set_target_properties(runner-project PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_PRIVATE_DIR})
add_dependencies(runner-project confine)

add_subdirectory(web)
