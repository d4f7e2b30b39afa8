#include "runner/workspace/workspace.hpp"

#include <algorithm>
#include <ranges>

#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::workspace {
namespace {

namespace fs = std::filesystem;
using actions::Kind;

constexpr std::uintmax_t largest_output = std::uintmax_t{2} << 30, largest_save = std::uintmax_t{16} << 30;
constexpr std::size_t most_outputs = 500'000;
constexpr std::size_t names_in_a_note = 8;

void add_note(std::vector<std::string>& notes, std::string_view heading, std::vector<ProjectPath> paths) {
  if (paths.empty()) return;
  std::ranges::sort(paths);
  std::string note(heading);
  for (const auto& path : paths | std::views::take(names_in_a_note)) {
    note += (&path == paths.data() ? ": " : ", ") + shown(path);
  }
  if (paths.size() > names_in_a_note) note += fmt::format(" and {} more", paths.size() - names_in_a_note);
  notes.push_back(std::move(note));
}

class Surveyor {
 public:
  Surveyor(const Workspace& workspace, const actions::Action& action, const InProject& in_project)
      : root_(workspace.folder()), given_(workspace.given()), action_(action), in_project_(in_project) {}

  Survey take() && {
    walk({});
    if (output_bytes_ > largest_save || survey_.differences.size() > most_outputs) {
      const auto limit = output_bytes_ > largest_save ? fmt::format("{} GB", largest_save >> 30)
                                                      : fmt::format("{} files", most_outputs);
      return {
          .faults = {fmt::format(
              "the outputs are over {}, the limit for one run; narrow `needs.write`, or `split` the action", limit)}};
    }
    for (const auto& [path, file] : given_) {
      if (!found_.contains(path) && !is_behind_a_fault(path)) survey_.differences.push_back({path, Kind::deleted});
    }
    std::ranges::sort(survey_.scratch);
    for (const auto& [path, cause] : faults_) survey_.faults.push_back(fmt::format("{} {}", shown(path), cause));
    add_note(survey_.notes, "Dropped as scratch, being outside `needs.write`", survey_.scratch);
    add_note(survey_.notes, "Links that were not followed", links_);
    add_note(survey_.notes, "No run may write these, whatever `needs.write` says", protected_);
    return std::move(survey_);
  }

 private:
  void walk(const ProjectPath& folder) {
    allow(folder, fs::perms::owner_all);
    // Listed first, so that a deep tree does not hold a descriptor for each level.
    std::vector<ProjectPath> paths;
    std::error_code failure;
    for (fs::directory_iterator entry(root_ / folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
      paths.push_back(folder / ProjectPath::of(entry->path().filename()));
    }
    if (failure) faults_[folder] = "cannot be listed: " + failure.message();
    for (const ProjectPath& path : paths) {
      const os::FileStatus status = os::status_of(root_ / path);
      if (status.stamp.empty()) {
        faults_[path] = "cannot be read";
      } else if (status.type == fs::file_type::directory) {
        visit_folder(path);
      } else if (status.type == fs::file_type::regular) {
        visit_file(path, status);
      } else {
        visit_special(path, status.type == fs::file_type::symlink);
      }
    }
  }

  void visit_folder(const ProjectPath& path) {
    const bool is_known = is_given_folder(path) || in_project_(path);
    if (!is_known && !action_.write.may_match_below(path)) return survey_.scratch.push_back(path);
    const auto differences = survey_.differences.size(), scratch = survey_.scratch.size();
    walk(path);
    if (!is_known && survey_.differences.size() == differences && survey_.scratch.size() > scratch) {
      survey_.scratch.resize(scratch);
      survey_.scratch.push_back(path);
    }
  }

  void visit_file(const ProjectPath& path, const os::FileStatus& status) {
    const auto given = given_.find(path);
    const bool is_given = given != given_.end();
    if (is_given) {
      found_.insert(given->first);
      if (given->second.stamp == status.stamp) return;
    } else if (!action_.may_write(path) && !in_project_(path)) {
      if (action_.write.matches(path)) protected_.push_back(path);
      return survey_.scratch.push_back(path);
    }
    allow(path, fs::perms::owner_read);
    if (is_given && given->second.size == status.size && given->second.executable == status.is_executable &&
        given->second.hash == std::hash<std::string_view>()(os::read_file(root_ / path))) {
      if (action_.may_write(path)) survey_.rewritten.push_back(path);
    } else if (status.size > largest_output) {
      faults_[path] = "is larger than 2 GB, the limit for an output; write it in parts";
    } else {
      output_bytes_ += status.size;
      survey_.differences.push_back(
          {path, is_given || in_project_(path) ? Kind::changed : Kind::added, status.is_executable});
    }
  }

  void visit_special(const ProjectPath& path, bool is_link) {
    // True of `out` for `out/*.txt`. Under `**` any name would do, and tools leave links of their own there.
    const bool is_named_folder =
        action_.write.may_match_below(path) && !action_.write.may_match_below(path.folder() / "\x01");
    if (given_.contains(path) || is_given_folder(path) || action_.may_write(path) || is_named_folder) {
      faults_[path] = is_link ? "is a link, and a run neither follows nor saves links"
                              : "is a pipe, a socket or a device, and a run saves only plain files";
      return;
    }
    if (is_link && action_.write.may_match_below(path)) links_.push_back(path);
    survey_.scratch.push_back(path);
  }

  bool is_given_folder(const ProjectPath& path) const {
    const auto first = given_.lower_bound(path / "");
    return first != given_.end() && first->first.is_within(path);
  }

  bool is_behind_a_fault(ProjectPath path) const {
    while (!path.empty() && !faults_.contains(path)) path = path.folder();
    return !path.empty();
  }

  // A step may have taken its own permissions away.
  void allow(const ProjectPath& path, fs::perms wanted) const {
    std::error_code ignored;
    if ((fs::status(root_ / path, ignored).permissions() & wanted) != wanted)
      fs::permissions(root_ / path, wanted, fs::perm_options::add, ignored);
  }

  const fs::path& root_;
  const Workspace::Files& given_;
  const actions::Action& action_;
  const InProject& in_project_;
  Survey survey_;
  std::uintmax_t output_bytes_ = 0;
  std::set<std::string_view> found_;
  std::map<ProjectPath, std::string> faults_;
  std::vector<ProjectPath> links_, protected_;
};

}  // namespace

void Survey::refuse_unwritable(const actions::Action& action) {
  for (const Difference& difference : differences) {
    if (action.may_write(difference.path)) continue;
    faults.push_back(
        fmt::format("a step {} {}, which {}", actions::name_of(difference.kind), shown(difference.path),
                    actions::is_protected(difference.path) ? "no run may write" : "is outside `needs.write`"));
  }
}

Workspace::Workspace(const fs::path& folder, Files given) : given_(std::move(given)) {
  fs::create_directories(folder);
  folder_ = fs::canonical(folder);
}

void Workspace::add(const ProjectPath& path, std::string_view bytes, bool executable, std::string version) {
  if (!path.is_safe()) throw Error(fmt::format("{} is not a path that a project's file may have", shown(path)));
  Given given{os::create_file(folder_, path.on_disk(), bytes, executable), bytes.size(), executable,
              std::hash<std::string_view>()(bytes), std::move(version)};
  const std::scoped_lock lock(mutex_);
  given_.insert_or_assign(path, std::move(given));
}

void Workspace::keep_only(const std::function<bool(const ProjectPath&, const Given&)>& is_wanted) {
  std::erase_if(given_, [&](const auto& file) {
    const auto& [path, given] = file;
    if (is_wanted(path, given) && os::status_of(folder_ / path).stamp == given.stamp) return false;
    os::remove_tree(folder_ / path);
    std::error_code holds_more;
    for (ProjectPath above = path.folder(); !above.empty() && fs::remove(folder_ / above, holds_more);)
      above = above.folder();
    return true;
  });
}

Survey Workspace::survey(const actions::Action& action, const InProject& in_project,
                         std::span<const steps::FileResult> results, const secrets::Mask& mask) const {
  Survey survey = Surveyor(*this, action, in_project).take();
  if (!action.has_script()) {
    std::set<ProjectPath> claimed, removed;
    for (const steps::FileResult& result : results) {
      if (!result.failure.empty()) continue;
      claimed.insert(result.outputs.begin(), result.outputs.end());
      removed.insert(result.removed.begin(), result.removed.end());
    }
    std::erase_if(survey.differences,
                  [&](const Difference& file) { return file.kind == Kind::deleted || !claimed.contains(file.path); });
    // A step can remove an earlier output without ever having had it.
    for (const ProjectPath& path : removed) {
      if (in_project(path) && !os::is_plain_file(folder_, path.on_disk()))
        survey.differences.push_back({path, Kind::deleted});
    }
  }
  std::ranges::sort(survey.differences, {}, &Difference::path);
  if (mask.empty()) return survey;
  for (std::string& note : survey.notes) note = mask.conceal(note);
  for (std::string& fault : survey.faults) fault = mask.conceal(fault);
  for (const Difference& difference : survey.differences) {
    if (difference.kind == Kind::deleted) continue;
    const auto in_path = mask.found_in(difference.path);
    if (const auto name = in_path ? in_path : mask.found_in(read(difference.path))) {
      throw Error(fmt::format("{}{} holds the secret {}, so nothing is saved", in_path ? "the path " : "",
                              shown(mask.conceal(difference.path)), *name),
                  "Keep secrets in files under $TMPDIR, or in none.");
    }
  }
  return survey;
}

std::string Workspace::read(const ProjectPath& path) const {
  if (!path.is_safe() || !os::is_plain_file(folder_, path.on_disk())) {
    throw Error(fmt::format("cannot read {}: it is missing, or is not a plain file", shown(path)));
  }
  return os::read_file(folder_ / path);
}

}  // namespace runner::workspace
