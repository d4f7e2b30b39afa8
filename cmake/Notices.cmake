# Installs the notices of other people's work that is compiled into the programs or ships beside them.
set(notices ${RUNNER_DOC_DIR}/notices)

# Each from the Debian package that provided it. Boost's licence asks for none with a program.
foreach(entry IN ITEMS CLI11:libcli11-dev DejaVu:fonts-dejavu-core Draco:libdraco-dev fast_float:libfast-float-dev
                       fmt:libfmt-dev Highway:libhwy-dev libdeflate:libdeflate-dev libjpeg-turbo:libturbojpeg0-dev
                       nlohmann-json:nlohmann-json3-dev oneTBB:libtbb-dev stb:libstb-dev utf8proc:libutf8proc-dev
                       libwebp:libwebp-dev xxHash:libxxhash-dev Zstandard:libzstd-dev)
  string(REGEX MATCH "(.+):(.+)" entry ${entry})
  set(notice /usr/share/doc/${CMAKE_MATCH_2}/copyright)
  if(EXISTS ${notice})
    file(REAL_PATH ${notice} notice)
    install(FILES ${notice} DESTINATION ${notices} RENAME ${CMAKE_MATCH_1}.txt)
  else()
    install(CODE "message(WARNING \"Found no notice for ${CMAKE_MATCH_1}; add it before you pass this build on.\")")
  endif()
endforeach()
# Debian's notices only point at this one.
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${notices} RENAME Apache-2.0.txt OPTIONAL)

# meshoptimizer's is the last comment of its header.
get_target_property(folders meshoptimizer::meshoptimizer INTERFACE_INCLUDE_DIRECTORIES)
find_file(header meshoptimizer.h PATHS ${meshoptimizer_SOURCE_DIR}/src ${folders} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(READ ${header} text)
string(FIND "${text}" "/**" start REVERSE)
string(SUBSTRING "${text}" ${start} -1 text)
file(WRITE ${PROJECT_BINARY_DIR}/package/meshoptimizer.txt "${text}")
install(FILES ${PROJECT_BINARY_DIR}/package/meshoptimizer.txt DESTINATION ${notices})
