add_executable(bench-surface EXCLUDE_FROM_ALL surface.cpp)
target_link_libraries(bench-surface PRIVATE lodchain)
