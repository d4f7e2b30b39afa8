# The .deb and the .tar.gz that scripts/package makes.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME runner-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "action runner that cuts meshes into measured LOD chains")
set(CPACK_PACKAGE_DESCRIPTION "Runs the actions that a push to a Git project sets off, in a sandbox, and
pushes their results back. Its built-in step cuts a mesh into levels of
detail for Roblox and checks each level by rendering it.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_PACKAGE_CONTACT unspecified CACHE STRING "The .deb's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, git")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, git-lfs, openssh-client, slirp4netns")
# For programs that link lodchain.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libdeflate-dev, libdraco-dev, libfmt-dev, libstb-dev, libtbb-dev, libturbojpeg0-dev, libwebp-dev, libzstd-dev")
include(CPack)
