# What `cmake --install` and the packages hold. The folders are fixed, since programs find each other by relative paths.
include(CMakePackageConfigHelpers)
set(RUNNER_DOC_DIR share/doc/runner)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)

# Installs each program that `folder` builds into bin or lib/runner.
function(install_programs folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(output ${target} RUNTIME_OUTPUT_DIRECTORY)
    if(output STREQUAL RUNNER_BIN_DIR)
      install(TARGETS ${target} DESTINATION bin)
      set(run_path $ORIGIN/../lib/runner)
    elseif(output STREQUAL RUNNER_PRIVATE_DIR)
      install(TARGETS ${target} DESTINATION lib/runner)
      set(run_path $ORIGIN)
    else()
      continue()
    endif()
    # Relative in the build too: the sandbox shows it at another path. Besides, a run path that CMake rewrites on
    # installing is padded with an empty entry, which loads libraries from the current folder.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH ${run_path} BUILD_WITH_INSTALL_RPATH ON
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    install_programs(${child})
  endforeach()
endfunction()

install_programs(${PROJECT_SOURCE_DIR})
install(FILES $<TARGET_FILE:meshoptimizer::meshoptimizer> DESTINATION lib/runner)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
# Debian's zsh reads site-functions only under /usr/local.
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/zsh/site-functions/ DESTINATION share/zsh/vendor-completions)

# Laid out as in the source, so that the pages' links hold.
install(FILES README.md ARCHITECTURE.md CHANGELOG.md DESTINATION ${RUNNER_DOC_DIR})
install(DIRECTORY docs examples schemas DESTINATION ${RUNNER_DOC_DIR} PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)

install(TARGETS lodchain DESTINATION lib)
install(DIRECTORY lodchain DESTINATION include FILES_MATCHING PATTERN *.hpp)
set(version_file ${PROJECT_BINARY_DIR}/package/lodchain-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)
install(FILES cmake/lodchain-config.cmake ${version_file} DESTINATION lib/cmake/lodchain)
