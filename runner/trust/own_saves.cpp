#include "runner/trust/own_saves.hpp"

#include <algorithm>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "actions/action.hpp"
#include "runner/project/project.hpp"

namespace runner::trust {
namespace {

// Picks the owner's edits out of one ref's log, newest entry first. A commit in the middle of a rebase is none: after a
// conflict, it holds all that the commit being copied had changed. Either end of a rebase may be missing from the log,
// since it can be unfinished, and Git expires its start first.
class EditFinder {
 public:
  void read(const project::ReflogEntry& entry) {
    if (std::exchange(follows_amendment_, false)) edits_.back() += fmt::format(" {}", entry.commit);
    const std::string_view command = entry.message.substr(0, entry.message.find(": "));
    const bool ends_rebase =
        entry.ref.ends_with("HEAD") && (command.ends_with("(finish)") || command.ends_with("(abort)"));
    if (command.ends_with("(start)")) {
      edits_.resize(certain_);
      is_in_rebase_ = false;
    } else if (ends_rebase || command == "checkout") {
      certain_ = edits_.size();
      is_in_rebase_ = ends_rebase;
    } else if (!is_in_rebase_) {
      follows_amendment_ = command == "commit (amend)";
      if (follows_amendment_ || command == "commit" || command == "commit (initial)" || command == "revert") {
        edits_.emplace_back(entry.commit);
      }
    }
  }

  // Without an amendment whose original is no longer in the log.
  std::span<const std::string> edits() const { return {edits_.data(), edits_.size() - (follows_amendment_ ? 1 : 0)}; }

 private:
  std::vector<std::string> edits_;
  std::size_t certain_ = 0;  // So many are newer than any rebase that is yet to be read.
  bool is_in_rebase_ = false;
  bool follows_amendment_ = false;
};

}  // namespace

OwnSaves::OwnSaves(const project::Project& project) : project_(project) {
  std::map<std::string, EditFinder> finders;  // By ref.
  project::read_reflogs(project, [&](const project::ReflogEntry& entry) {
    if (entry.ref.starts_with("refs/remotes/")) return;
    if (project::tells_of_new_commit(entry.message)) made_.emplace(entry.commit);
    finders[std::string(entry.ref)].read(entry);
  });
  for (const auto& [ref, finder] : finders) edits_.insert(finder.edits().begin(), finder.edits().end());
}

bool OwnSaves::wrote(const std::string& path, const git::Entry& entry) {
  if (!written_) written_ = read_edits();
  const auto [first, end] = written_->equal_range(path);
  return std::any_of(first, end, [&](const auto& file) { return file.second == entry; });
}

// From the clone, since the hub lacks the commits that were rebased or amended.
std::multimap<std::string, git::Entry> OwnSaves::read_edits() const {
  const auto fields =
      project::fields_of(project_
                             .try_git({"diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--no-renames",
                                       "--no-abbrev", "--", std::string(actions::actions_folder)},
                                      fmt::format("{}\n", fmt::join(edits_, "\n")))
                             .output);
  std::multimap<std::string, git::Entry> written;
  // Pairs of ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS" and a path.
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    std::string skipped, id;
    std::uint32_t mode = 0;
    std::istringstream(fields[at]) >> skipped >> std::oct >> mode >> skipped >> id;
    written.emplace(fields[at + 1], mode == 0 ? git::Entry() : git::Entry{id, static_cast<git::Mode>(mode)});
  }
  return written;
}

}  // namespace runner::trust
