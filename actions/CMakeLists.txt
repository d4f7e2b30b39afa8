find_package(yaml-cpp REQUIRED)

sources_under(sources .)
add_library(actions STATIC ${sources})
target_include_directories(actions PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(actions PUBLIC fmt::fmt PRIVATE yaml-cpp)
