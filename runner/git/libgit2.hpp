// Ownership and errors for libgit2's C interface. Only this folder's source files include it.
#pragma once

// Ownership and errors for libgit2's C interface. Only this folder's source files include it.

#include <memory>
#include <string_view>

#include <fmt/core.h>
#include <git2.h>

#include "runner/git/repository.hpp"
#include "runner/os/os.hpp"

namespace runner::git {

template <auto Free>
struct Freer {
  void operator()(auto* object) const { Free(object); }
};
template <typename T, auto Free>
using Owned = std::unique_ptr<T, Freer<Free>>;

using BlobHandle = Owned<git_blob, git_blob_free>;
using CommitHandle = Owned<git_commit, git_commit_free>;
using TreeHandle = Owned<git_tree, git_tree_free>;

inline int check(int status, std::string_view doing) {
  if (status >= 0) return status;
  const git_error* error = git_error_last();
  const auto words = fmt::format("cannot {}: {}", doing, error != nullptr ? error->message : "an object is damaged");
  const int kind = error != nullptr ? error->klass : GIT_ERROR_NONE;
  const bool is_about_request = kind == GIT_ERROR_INVALID || kind == GIT_ERROR_TREE || kind == GIT_ERROR_NOMEMORY;
  if (is_about_request || os::tells_of_full_disk(words)) throw Error(words);
  throw Damage(words);
}

// Calls a libgit2 function whose first parameter receives a new object.
template <typename Handle>
Handle acquire(std::string_view doing, auto function, auto... arguments) {
  typename Handle::pointer object = nullptr;
  check(function(&object, arguments...), doing);
  return Handle(object);
}

inline git_oid to_oid(const Id& id) {
  git_oid oid;
  check(git_oid_fromstr(&oid, id.c_str()), "read an object's name");
  return oid;
}

inline Id to_id(const git_oid& oid) {
  Id id(GIT_OID_HEXSZ, '\0');
  git_oid_fmt(id.data(), &oid);
  return id;
}

inline CommitHandle find_commit(git_repository* repository, const Id& id) {
  const git_oid oid = to_oid(id);
  return acquire<CommitHandle>("read a commit", git_commit_lookup, repository, &oid);
}

// Null for no commit.
inline TreeHandle tree_of(git_repository* repository, const Id& commit) {
  if (commit.empty()) return nullptr;
  return acquire<TreeHandle>("read a folder", git_commit_tree, find_commit(repository, commit).get());
}

}  // namespace runner::git
