cmake_minimum_required(VERSION 3.25)
project(cut LANGUAGES CXX)

set(RUNNER_SOURCE "" CACHE STRING "The Git URL of runner's source; empty for the installed library")
set(RUNNER_SOURCE_REF main CACHE STRING "The branch, tag or commit to take from there")

if(RUNNER_SOURCE)
  include(FetchContent)
  FetchContent_Declare(lodchain GIT_REPOSITORY ${RUNNER_SOURCE} GIT_TAG ${RUNNER_SOURCE_REF})
  FetchContent_MakeAvailable(lodchain)
else()
  find_package(lodchain 0.1 REQUIRED)
endif()

add_executable(cut cut.cpp)
target_link_libraries(cut PRIVATE lodchain::lodchain)
