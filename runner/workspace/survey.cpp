#include <algorithm>
#include <cstring>
#include <ranges>

#include <fmt/format.h>

#include "runner/os/files.hpp"
#include "runner/os/shown.hpp"
#include "runner/workspace/given.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;
using actions::Kind;

constexpr off_t largest_output = off_t{2} << 30;
constexpr off_t largest_save = off_t{16} << 30;
constexpr std::size_t most_outputs = 500'000;
constexpr std::size_t names_in_a_note = 8;

bool is_executable(const struct stat& status) {
  return (status.st_mode & S_IXUSR) != 0;
}

void add_note(std::vector<std::string>& notes, std::string_view heading, std::vector<std::string> paths) {
  if (paths.empty()) return;
  std::ranges::sort(paths);
  std::string note(heading);
  for (const auto& path : paths | std::views::take(names_in_a_note)) {
    note += (&path == paths.data() ? ": " : ", ") + os::shown(path);
  }
  if (paths.size() > names_in_a_note) note += fmt::format(" and {} more", paths.size() - names_in_a_note);
  notes.push_back(std::move(note));
}

class Surveyor {
 public:
  Surveyor(const fs::path& root, const Given& given, const actions::Action& action, const InProject& in_project)
      : root_(root), given_(given), action_(action), in_project_(in_project) {}

  Survey take() && {
    if (struct stat status{}; lstat(root_.c_str(), &status) == 0) allow("", status, S_IRWXU);
    walk("");
    if (output_bytes_ > largest_save || survey_.differences.size() > most_outputs) return refusal();
    for (const auto& [path, file] : given_.files) {
      if (!found_.contains(path) && !is_behind_a_fault(path)) survey_.differences.push_back({path, Kind::deleted});
    }
    std::ranges::sort(survey_.differences, {}, &Difference::path);
    std::ranges::sort(survey_.scratch);
    for (const auto& [path, cause] : faults_) survey_.faults.push_back(fmt::format("{} {}", os::shown(path), cause));
    add_note(survey_.notes, "Dropped as scratch, being outside `needs.write`", survey_.scratch);
    add_note(survey_.notes, "Links that were not followed", links_);
    add_note(survey_.notes, "No run may write these, whatever `needs.write` says", protected_);
    return std::move(survey_);
  }

 private:
  Survey refusal() const {
    const auto limit =
        output_bytes_ > largest_save ? fmt::format("{} GB", largest_save >> 30) : fmt::format("{} files", most_outputs);
    Survey survey;
    survey.faults = {fmt::format(
        "the outputs are over {}, the limit for one run; narrow `needs.write`, or `split` the action", limit)};
    return survey;
  }

  void walk(const std::string& folder) {
    // Listed first, so that a deep tree does not hold a descriptor for each level.
    std::vector<std::string> paths;
    std::error_code failure;
    for (fs::directory_iterator entry(root_ / folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
      paths.push_back(fs::path(folder) / entry->path().filename());
    }
    if (failure) faults_[folder] = "cannot be listed: " + failure.message();
    for (const auto& path : paths) visit(path);
  }

  void visit(const std::string& path) {
    struct stat status{};
    if (lstat((root_ / path).c_str(), &status) != 0) {
      faults_[path] = fmt::format("cannot be read: {}", std::strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
      visit_folder(path, status);
    } else if (S_ISREG(status.st_mode)) {
      visit_file(path, status);
    } else {
      visit_special(path, S_ISLNK(status.st_mode));
    }
  }

  void visit_folder(const std::string& path, const struct stat& status) {
    const bool is_known = given_.folders.contains(path) || is_in_project(path);
    if (!is_known && !action_.write.may_match_below(path)) return survey_.scratch.push_back(path);
    allow(path, status, S_IRWXU);
    const auto differences = survey_.differences.size();
    const auto scratch = survey_.scratch.size();
    walk(path);
    if (!is_known && survey_.differences.size() == differences && survey_.scratch.size() > scratch) {
      survey_.scratch.resize(scratch);
      survey_.scratch.push_back(path);
    }
  }

  void visit_file(const std::string& path, const struct stat& status) {
    const auto given = given_.files.find(path);
    const bool is_given = given != given_.files.end();
    if (is_given) {
      found_.insert(given->first);
      if (is_unchanged(path, given->second, status)) return;
    } else if (!action_.may_write(path) && !is_in_project(path)) {
      if (action_.write.matches(path)) protected_.push_back(path);
      return survey_.scratch.push_back(path);
    }
    if (status.st_size > largest_output) {
      faults_[path] = "is larger than 2 GB, the limit for an output; write it in parts";
      return;
    }
    output_bytes_ += status.st_size;
    allow(path, status, S_IRUSR);
    const Kind kind = is_given || is_in_project(path) ? Kind::changed : Kind::added;
    survey_.differences.push_back({path, kind, is_executable(status)});
  }

  void visit_special(const std::string& path, bool is_link) {
    if (given_.files.contains(path) || given_.folders.contains(path) || action_.may_write(path) ||
        is_named_output_folder(path)) {
      faults_[path] = is_link ? "is a link, and a run neither follows nor saves links"
                              : "is a pipe, a socket or a device, and a run saves only plain files";
      return;
    }
    if (is_link && action_.write.may_match_below(path)) links_.push_back(path);
    survey_.scratch.push_back(path);
  }

  // True of `out` for `out/*.txt`. Under `**` any name would do, and tools leave links of their own there.
  bool is_named_output_folder(const std::string& path) const {
    return action_.write.may_match_below(path) &&
           !action_.write.may_match_below(fs::path(path).replace_filename("\x01").native());
  }

  bool is_unchanged(const std::string& path, const Given::File& given, const struct stat& now) const {
    if (is_untouched(given.status, now)) return true;
    if (given.status.st_size != now.st_size || is_executable(given.status) != is_executable(now)) return false;
    allow(path, now, S_IRUSR);
    return std::hash<std::string_view>()(os::read_file(root_ / path)) == given.hash;
  }

  bool is_behind_a_fault(fs::path path) const {
    while (!path.empty() && !faults_.contains(path)) path = path.parent_path();
    return !path.empty();
  }

  bool is_in_project(std::string_view path) const { return in_project_ && in_project_(path); }

  // A step may have taken its own permissions away.
  void allow(const std::string& path, const struct stat& status, mode_t wanted) const {
    if ((status.st_mode & wanted) != wanted) chmod((root_ / path).c_str(), status.st_mode | wanted);
  }

  const fs::path& root_;
  const Given& given_;
  const actions::Action& action_;
  const InProject& in_project_;
  Survey survey_;
  off_t output_bytes_ = 0;
  std::set<std::string_view> found_;
  std::map<std::string, std::string> faults_;
  std::vector<std::string> links_;
  std::vector<std::string> protected_;
};

}  // namespace

Survey compare(const fs::path& root, const Given& given, const actions::Action& action, const InProject& in_project) {
  return Surveyor(root, given, action, in_project).take();
}

}  // namespace runner::workspace
