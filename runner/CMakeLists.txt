find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem)
# Until 1.86, os/posix_process.cpp compiles Boost.Process itself.
if(Boost_VERSION VERSION_GREATER_EQUAL 1.86)
  find_package(Boost CONFIG REQUIRED COMPONENTS process)
endif()
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(libcrypto REQUIRED IMPORTED_TARGET libcrypto)

sources_under(os_sources os)
add_library(runner_os STATIC ${os_sources} text.cpp)
target_include_directories(runner_os PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(runner_os PUBLIC fmt::fmt PRIVATE Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process>)

# What runs inside the sandbox, and needs none of Git's libraries.
sources_under(step_sources steps worker)
add_library(runner_steps STATIC ${step_sources} sandbox/linux/init.cpp)
target_link_libraries(runner_steps PUBLIC runner_os actions lodchain nlohmann_json::nlohmann_json)
target_compile_definitions(runner_steps PRIVATE RUNNER_SANITIZED=$<IF:$<BOOL:${RUNNER_SANITIZE}>,true,false>)

# Shared, since its licence (LGPL) asks that users can replace it.
pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp>=2.5)
sources_under(confine_sources sandbox/linux/confine)
add_executable(confine ${confine_sources})
target_link_libraries(confine PRIVATE runner_steps PkgConfig::libseccomp)
set_target_properties(confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_PRIVATE_DIR})

# Both programs explain their commands, and the manual covers `lod` too.
sources_under(manual_sources manual)
add_library(runner_lod STATIC ${manual_sources} cli/lod.cpp)
target_link_libraries(runner_lod PUBLIC runner_steps PRIVATE CLI11::CLI11)

add_executable(runner main.cpp)
target_link_libraries(runner PRIVATE runner_lod)
set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_BIN_DIR})

sources_under(core_sources ci doctor git hub ledger machine project sandbox scheduling secrets trust workspace)
list(FILTER core_sources EXCLUDE REGEX "/sandbox/linux/(confine/|init\\.cpp$)")
add_library(runner_core STATIC ${core_sources})
target_link_libraries(runner_core PUBLIC runner_steps PRIVATE PkgConfig::libgit2 PkgConfig::libcrypto ${deflate_archive} ZLIB::ZLIB)

# `init --ci` writes the examples that the tests run.
foreach(host IN ITEMS github gitea gitlab)
  set(example ${PROJECT_SOURCE_DIR}/examples/${host}/runner.yml)
  file(READ ${example} ${host}_example)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example})
endforeach()
configure_file(ci/workflow_examples.hpp.in generated/workflow_examples.hpp @ONLY)
set_source_files_properties(ci/workflow.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/lod\\.cpp$")
add_executable(runner-project ${cli_sources})
target_link_libraries(runner-project PRIVATE runner_core runner_lod CLI11::CLI11)
target_compile_definitions(runner-project PRIVATE RUNNER_VERSION="${PROJECT_VERSION}")
set_target_properties(runner-project PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_PRIVATE_DIR})
add_dependencies(runner-project confine)

# `init` writes the schema for editors.
set(schema ${PROJECT_SOURCE_DIR}/schemas/action.schema.json)
file(READ ${schema} action_schema)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
configure_file(project/action_schema.hpp.in generated/action_schema.hpp @ONLY)
set_source_files_properties(project/action_files.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Keeps what `runner ARGN` prints as share/PATH in the build folder.
function(add_shared_file path)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET file PARENT_PATH folder)
  add_custom_command(TARGET runner-project POST_BUILD BYPRODUCTS ${file}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
                     COMMAND runner-project ${ARGN} > ${file} VERBATIM)
endfunction()
add_shared_file(bash-completion/completions/runner completion bash)
add_shared_file(zsh/site-functions/_runner completion zsh)
add_shared_file(fish/vendor_completions.d/runner.fish completion fish)
add_shared_file(man/man1/runner.1 manual --format man)

add_subdirectory(web)
