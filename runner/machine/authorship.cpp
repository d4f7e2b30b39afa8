#include <algorithm>

#include "runner/machine/client.hpp"

namespace runner::machine {
namespace {

// How far another computer's clock may run ahead of ours.
constexpr std::int64_t clock_slack = 2L * 24 * 3600;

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

Authorship::Authorship(const project::Project& project, std::string remote, const git::Repository& repository)
    : project_(project), remote_(std::move(remote)), repository_(repository) {}

void Authorship::read_reflogs() {
  read_ = true;
  const std::string tracking = fmt::format("refs/remotes/{}/", remote_);
  project::read_reflogs(project_, [&](const project::ReflogEntry& entry) {
    const Move move{git::Id(entry.commit), entry.time, entry.message == "update by push"};
    const bool is_tracking = entry.ref.starts_with(tracking);
    if (is_tracking) moves_[std::string(entry.ref.substr(tracking.size()))].push_back(move);
    if ((is_tracking && !move.pushed) || entry.message.starts_with("clone: ")) received_.push_back(move);
    if (!is_tracking && project::tells_of_new_commit(entry.message)) made_.insert(move.to);
  });
}

bool Authorship::pushed(const std::vector<Move>& moves, const git::Id& commit) const {
  const std::int64_t earliest = repository_.facts(commit).time - clock_slack;
  for (auto move = moves.begin(); move != moves.end() && move->time >= earliest; ++move) {
    if (!move->pushed || !repository_.is_behind(commit, move->to)) continue;
    // A rewind or a new branch sends no commit, yet sets files off in the name of its tip.
    if (move->to == commit) return true;
    const auto brought_it = [&](const Move& earlier) {
      return earlier.time <= move->time && repository_.is_behind(commit, earlier.to);
    };
    // Git logs no move for the branches that a clone starts with.
    if (move + 1 != moves.end() ? !brought_it(move[1]) : std::ranges::none_of(received_, brought_it)) return true;
  }
  return false;
}

bool Authorship::made_or_pushed(const std::string& branch, const git::Id& commit) {
  const auto [answer, is_new] = answers_.try_emplace({branch, commit});
  if (is_new && repository_.has_commit(commit)) {
    if (!read_) read_reflogs();
    answer->second = made_.contains(commit) || pushed(moves_[branch], commit);
  }
  return answer->second;
}

}  // namespace

scheduling::IsMaker Client::maker_test() {
  return [this, authorship = std::make_shared<Authorship>(project_, hub_.settings().remote, hub_.repository())](
             const std::string& branch, const ledger::DueFile& file) {
    return file.maker == identity_.id || authorship->made_or_pushed(branch, file.cause);
  };
}

}  // namespace runner::machine
