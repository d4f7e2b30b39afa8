#pragma once

#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "runner/git/repository.hpp"

namespace runner::git {

// What people do with Git, on whole files and without a process.
class ToyHistory {
 public:
  using Files = std::map<ProjectPath, Id>;

  // `keeps_ours` settles each conflict of two edits. A file that one side deleted and the other edited stays.
  ToyHistory(Repository& repository, std::function<bool()> keeps_ours)
      : repository_(repository), keeps_ours_(std::move(keeps_ours)) {}

  Files files(const Id& commit) const {
    Files found;
    for (const Change& file : repository_.changes({}, commit, [](auto) { return true; }))
      found[file.path] = file.after.id;
    return found;
  }

  Id commit(const Files& files, const std::vector<Id>& parents) {
    const Person person{"tester", "tester@example.com"};
    NewCommit commit{.parents = parents, .message = std::to_string(++commits_), .author = person, .committer = person};
    for (const auto& [path, blob] : files) commit.edits.push_back({path, {blob, Mode::file}});
    return repository_.write_commit(commit);
  }

  Id merge(const Id& ours, const Id& theirs, bool squashes) {
    if (repository_.is_behind(theirs, ours)) return ours;
    if (!squashes && repository_.is_behind(ours, theirs)) return theirs;
    const Files merged = join(repository_.merge_base(ours, theirs), ours, theirs);
    return commit(merged, squashes ? std::vector{ours} : std::vector{ours, theirs});
  }

  Id rebase(const Id& head, Id onto) {
    if (repository_.is_behind(onto, head)) return head;
    const std::vector<Id> commits = repository_.commits_between(onto, head);
    for (const Id& old : commits | std::views::reverse) {
      const std::vector<Id> parents = repository_.facts(old).parents;
      if (parents.size() == 1) onto = commit(join(parents[0], onto, old), {onto});
    }
    return onto;
  }

 private:
  Files join(const Id& base, const Id& ours, const Id& theirs) const {
    Files joined = files(ours);
    for (const auto& [path, before, after] : repository_.changes(base, theirs, [](auto) { return true; })) {
      Id& blob = joined[path];
      if (blob == before.id || blob.empty() || (after.is_file() && !keeps_ours_())) blob = after.id;
    }
    std::erase_if(joined, [](const auto& file) { return file.second.empty(); });
    return joined;
  }

  Repository& repository_;
  std::function<bool()> keeps_ours_;
  int commits_ = 0;
};

}  // namespace runner::git
