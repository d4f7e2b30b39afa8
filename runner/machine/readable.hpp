#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "actions/action.hpp"
#include "runner/git/repository.hpp"

namespace runner::machine {

// Finds the files of a commit that an action's steps may have. Only `all` costs more in a larger project.
class Readable {
 public:
  using Files = std::map<std::string, git::Entry>;

  Readable(const git::Repository& repository, git::Id commit, const actions::Action& action);

  Files all();
  Files action_files();
  // In any letter case.
  Files named(const std::filesystem::path& path);
  Files starting_with(const std::string& prefix);
  // With the commit's letter case, as far as it has the path.
  std::string spelled(const std::filesystem::path& path);

  // Those that were met so far. They are never among the files.
  const std::set<std::string>& links() const { return links_; }

 private:
  using Names = std::multimap<std::string, std::string>;  // By their lower case.

  const Names& names_in(const std::string& folder);
  void add(Files& files, const std::string& path, const git::Entry& entry);
  void add_all_at(Files& files, const std::string& path);

  const git::Repository& repository_;
  git::Id commit_;
  const actions::Action& action_;
  std::map<std::string, Names> folders_;
  std::set<std::string> links_;
};

}  // namespace runner::machine
