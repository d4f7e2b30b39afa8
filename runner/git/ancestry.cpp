// The part of Repository that tells whether one commit is behind another. libgit2 reads every commit on the way anew
// for each such question, and a plan asks one for each file on each branch.
#include <cstdint>
#include <queue>
#include <unordered_map>

#include "runner/git/libgit2.hpp"
#include "runner/git/repository.hpp"

namespace runner::git {
namespace {

class Ancestry {
 public:
  // Walks down from both, newest first, until all that is left lies behind `ancestor`. Wrong clocks only cost time.
  bool is_behind(git_repository* repository, const Id& ancestor, const Id& commit) {
    if (nodes_.size() > most_commits) nodes_.clear();
    repository_ = repository;
    queue_ = {};
    hopeful_ = 0;
    ++walk_;
    Node& goal = node_of(ancestor);
    reach(goal, Side::ancestor);
    reach(node_of(commit), Side::commit);
    while (hopeful_ > 0) {
      Node& node = *queue_.top().second;
      queue_.pop();
      node.is_queued = false;
      if (node.side == Side::commit) --hopeful_;
      for (Node* parent : node.parents) {
        if (parent == &goal) return true;
        reach(*parent, node.side);
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t most_commits = 50'000;

  enum class Side { commit, ancestor };

  struct Node {
    const Id* id = nullptr;
    bool is_read = false;
    std::int64_t time = 0;
    std::vector<Node*> parents;
    std::uint64_t walk = 0;  // The last that reached it, to which the rest belongs.
    Side side = Side::commit;
    bool is_queued = false;
  };

  Node& node_of(const Id& id) {
    auto& [key, node] = *nodes_.try_emplace(id).first;
    node.id = &key;
    return node;
  }

  void read(Node& node) {
    const CommitHandle commit = find_commit(repository_, *node.id);
    const git_commit* found = commit.get();
    node.is_read = true;
    node.time = git_commit_time(found);
    for (unsigned i = 0; i < git_commit_parentcount(found); ++i)
      node.parents.push_back(&node_of(to_id(*git_commit_parent_id(found, i))));
  }

  void reach(Node& node, Side side) {
    if (node.walk == walk_) {
      if (side == Side::commit || node.side == Side::ancestor) return;
      node.side = Side::ancestor;
      if (node.is_queued) {
        --hopeful_;
        return;
      }
    }
    if (!node.is_read) read(node);
    node.walk = walk_;
    node.side = side;
    node.is_queued = true;
    if (side == Side::commit) ++hopeful_;
    queue_.emplace(node.time, &node);
  }

  git_repository* repository_ = nullptr;
  std::unordered_map<Id, Node> nodes_;
  std::priority_queue<std::pair<std::int64_t, Node*>> queue_;
  std::size_t hopeful_ = 0;  // Queued commits that may still lead to the ancestor.
  std::uint64_t walk_ = 0;
};

}  // namespace

bool Repository::is_behind(const Id& ancestor, const Id& commit) const {
  if (!has_commit(ancestor) || !has_commit(commit)) return false;
  // A commit's name fixes its parents, so what is known holds for every repository.
  thread_local Ancestry ancestry;
  return ancestor == commit || ancestry.is_behind(handle_, ancestor, commit);
}

}  // namespace runner::git
