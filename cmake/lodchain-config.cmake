# Provides lodchain::lodchain from an installation, wherever that has been moved.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(TBB)

if(TARGET lodchain::lodchain)
  return()
endif()

get_filename_component(lodchain_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
file(GLOB lodchain_LINKED "${lodchain_PREFIX}/lib/runner/libmeshoptimizer.*")
list(APPEND lodchain_LINKED fmt::fmt TBB::tbb)
foreach(lodchain_codec IN ITEMS draco deflate stb turbojpeg webp zstd)
  find_library(lodchain_${lodchain_codec}_LIBRARY NAMES lib${lodchain_codec}.a ${lodchain_codec})
  if(NOT lodchain_${lodchain_codec}_LIBRARY)
    set(lodchain_FOUND FALSE)
    set(lodchain_NOT_FOUND_MESSAGE "It needs lib${lodchain_codec}: see ${lodchain_PREFIX}/share/doc/runner/docs/library.md")
    return()
  endif()
  list(APPEND lodchain_LINKED "${lodchain_${lodchain_codec}_LIBRARY}")
endforeach()
find_library(lodchain_sharpyuv_LIBRARY NAMES libsharpyuv.a sharpyuv)
if(lodchain_sharpyuv_LIBRARY)
  list(APPEND lodchain_LINKED "${lodchain_sharpyuv_LIBRARY}")
endif()
list(TRANSFORM lodchain_LINKED REPLACE "^(.+)$" "$<LINK_ONLY:\\1>")

add_library(lodchain::lodchain STATIC IMPORTED)
set_target_properties(lodchain::lodchain PROPERTIES
  IMPORTED_LOCATION "${lodchain_PREFIX}/lib/liblodchain.a"
  IMPORTED_LINK_INTERFACE_LANGUAGES CXX
  INTERFACE_INCLUDE_DIRECTORIES "${lodchain_PREFIX}/include"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  INTERFACE_LINK_LIBRARIES "${lodchain_LINKED}")
