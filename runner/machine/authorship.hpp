#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/git/repository.hpp"
#include "runner/project/project.hpp"

namespace runner::machine {

// Which saves a clone made or pushed, by its reflogs. They are read once, when first needed.
class Authorship {
 public:
  Authorship(const project::Project& project, std::string remote, const git::Repository& repository);

  bool made_or_pushed(const std::string& branch, const git::Id& commit);

 private:
  // One entry of a remote-tracking ref's log.
  struct Move {
    git::Id to;
    std::int64_t time = 0;
    bool pushed = false;
  };

  void read_reflogs();
  bool pushed(const std::vector<Move>& moves, const git::Id& commit) const;

  const project::Project& project_;
  std::string remote_;
  const git::Repository& repository_;
  bool read_ = false;
  std::set<git::Id> made_;
  std::vector<Move> received_;
  std::map<std::string, std::vector<Move>> moves_;  // By branch, newest first.
  std::map<std::pair<std::string, git::Id>, bool> answers_;
};

}  // namespace runner::machine
