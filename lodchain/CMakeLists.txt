add_library(lodchain INTERFACE)
