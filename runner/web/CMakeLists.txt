pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page_files.cpp
                   COMMAND ${CMAKE_COMMAND} "-Dfiles=${page_files}" -Doutput=page_files.cpp
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   DEPENDS ${page_files} embed.cmake VERBATIM)

file(GLOB web_sources CONFIGURE_DEPENDS *.cpp)
add_executable(runner-ui ${web_sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(runner-ui PRIVATE runner_core PkgConfig::httplib PkgConfig::libcrypto)
set_target_properties(runner-ui PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RUNNER_PRIVATE_DIR})
