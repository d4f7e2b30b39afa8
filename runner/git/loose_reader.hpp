#pragma once

#include <filesystem>

struct git_repository;

namespace runner::git {

// libgit2 1.5 never returns from reading a loose object that is cut short. This puts a reader before its own, for the
// objects of the repository in `folder`, which calls that an error.
void guard_loose_objects(git_repository* repository, const std::filesystem::path& folder);

}  // namespace runner::git
