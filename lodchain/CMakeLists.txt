include(${PROJECT_SOURCE_DIR}/cmake/Meshoptimizer.cmake)
find_package(FastFloat REQUIRED)
find_package(TBB REQUIRED)
# Highway and xxHash are used as headers only; simd/dispatch.hpp says why.
find_path(HIGHWAY_HEADERS hwy/highway.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)

sources_under(sources .)
add_library(lodchain STATIC ${sources})
add_library(lodchain::lodchain ALIAS lodchain)
target_compile_features(lodchain INTERFACE cxx_std_20)
# Our own programs and tests also use fmt, oneTBB and Highway; another project inherits none of their flags.
set(ours PRIVATE)
if(PROJECT_IS_TOP_LEVEL)
  set(ours PUBLIC)
endif()
target_include_directories(lodchain PUBLIC ${PROJECT_SOURCE_DIR} ${ours} ${HIGHWAY_HEADERS} PRIVATE ${XXHASH_HEADERS})
# cmake/lodchain-config.cmake names what is linked again, for the installed library.
target_link_libraries(lodchain ${ours} fmt::fmt TBB::tbb PRIVATE meshoptimizer::meshoptimizer FastFloat::fast_float)
target_compile_definitions(lodchain ${ours} "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
# A fused multiply-add rounds differently, and levels must not depend on the instruction set.
target_compile_options(lodchain PRIVATE -ffp-contract=off -fno-math-errno)
# At -O2, position-independent code would call small functions that belong inside their loops.
target_compile_options(lodchain PRIVATE -fno-semantic-interposition)
# Linked statically, since loading the shared library would slow every start.
find_library(DRACO_ARCHIVE libdraco.a REQUIRED)
target_link_libraries(lodchain PRIVATE ${DRACO_ARCHIVE} nlohmann_json::nlohmann_json)

# Archives, since every shared library adds to each start.
foreach(codec IN ITEMS deflate stb turbojpeg webp zstd)
  find_library(${codec}_archive NAMES lib${codec}.a ${codec} REQUIRED)
  target_link_libraries(lodchain PRIVATE ${${codec}_archive})
endforeach()
# A part of libwebp, from its version 1.3.
find_library(sharpyuv_archive NAMES libsharpyuv.a sharpyuv)
if(sharpyuv_archive)
  target_link_libraries(lodchain PRIVATE ${sharpyuv_archive})
endif()
# These gain a tenth from unrolling and the vectoriser.
file(GLOB_RECURSE hot_sources bake/*.cpp cut/*.cpp fit/*.cpp solid/*.cpp triangle_tree.cpp measure/*.cpp formats/obj/*.cpp)
list(FILTER hot_sources EXCLUDE REGEX "/(convert|library_writer|mtl)\\.cpp$")
set_source_files_properties(${hot_sources} image/png.cpp image/resize.cpp image/shrinker.cpp show/portrait.cpp
                            PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Debug>,-O1,-O3>)

find_file(SHEET_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF REQUIRED)
set_source_files_properties(show/canvas.cpp PROPERTIES COMPILE_DEFINITIONS SHEET_FONT="${SHEET_FONT}")

# As one unit, these compile nlohmann/json's templates once. clang-tidy takes a neighbour's flags for them.
file(GLOB json_users formats/gltf/*.cpp)
list(FILTER json_users EXCLUDE REGEX "/(container|packer|primitive_write)\\.cpp$")
set_source_files_properties(${json_users} PROPERTIES UNITY_GROUP gltf)
file(GLOB fbx_sources fbx_to_glb/*.cpp)
list(FILTER fbx_sources INCLUDE REGEX "/(convert|extras|glb|materials|primitive|shading|takes|textures)\\.cpp$")
set_source_files_properties(${fbx_sources} PROPERTIES UNITY_GROUP fbx)
set_target_properties(lodchain PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
