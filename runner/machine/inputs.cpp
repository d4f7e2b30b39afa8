#include "runner/machine/inputs.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <strings.h>

#include "lodchain/files.hpp"
#include "runner/git/parallel.hpp"
#include "runner/os/shown.hpp"
#include "runner/scheduling/action_source.hpp"

namespace runner::machine {
namespace {

// "props/hero." for props/hero.obj.
std::string prefix_of(const std::string& mesh) {
  return std::filesystem::path(mesh).replace_extension().string() + '.';
}

// As in "lod2.obj".
bool is_level_ending(const std::string& ending) {
  const auto dot = ending.find_first_not_of("0123456789", 3);
  return strncasecmp(ending.c_str(), "lod", 3) == 0 && dot > 3 && dot != std::string::npos && dot == ending.rfind('.');
}

}  // namespace

Inputs::Inputs(git::Repository& repository, git::Lfs& lfs, const ledger::Run& run, const actions::Action& action)
    : repository_(repository), lfs_(lfs), run_(run), action_(action) {
  const auto enter = [&](std::string_view folder) {
    return action.read.may_match_below(folder) || scheduling::leads_to_actions(folder);
  };
  for (const auto& [path, none, entry] : repository.changes({}, run.commit, enter)) {
    if (!action.may_read(path) && !path.starts_with(scheduling::path_of_action(""))) continue;
    if (entry.mode == git::Mode::link) {
      links_.push_back(path);
      continue;
    }
    entries_[path] = entry;
    if (repository.blob_size(entry.id) > git::LfsPointer::kLongest) continue;
    const std::string blob = repository.blob(entry.id);
    if (!git::LfsPointer::begins(blob) || !git::is_in_lfs(repository, run.commit, path)) continue;
    const auto pointer = git::LfsPointer::parse(blob);
    if (!pointer) {
      throw Error(fmt::format("{} is a Git LFS pointer that is damaged or uses an extension", os::shown(path)));
    }
    withheld_[path] = *pointer;
  }
}

Inputs::Failures Inputs::download(const git::Id& ledger_commit) {
  if (withheld_.empty()) return {};
  if (!action_.has_only_built_in_steps()) {
    fetch(withheld_);
    if (!unavailable_.empty()) throw Error(unavailable_.begin()->second);
    return {};
  }
  const ledger::Ledger ledger(repository_, ledger_commit);
  Needs certain;
  Needs likely;
  for (const ledger::DueFile& file : run_.files) {
    certain[file.path] = {file.path};
    for (const std::string& level : withheld_levels_of(file.path)) {
      if (was_made_by_action(ledger, level)) {
        own_levels_.insert(level);
        withheld_.erase(level);
      } else {
        certain[file.path].push_back(level);
      }
    }
    if (file.kind != actions::Kind::deleted) likely[file.path] = likely_side_files(ledger, file.path);
  }
  git::Lfs::Files files = withheld_among(certain);
  files.merge(withheld_among(likely));
  fetch(std::move(files));
  return download(certain);
}

Inputs::Failures Inputs::download(const Needs& needs) {
  fetch(withheld_among(needs));
  Failures failures;
  for (const auto& [mesh, paths] : needs) {
    for (const std::string& path : paths) {
      if (unavailable_.contains(path)) failures.emplace(mesh, unavailable_.at(path));
    }
  }
  return failures;
}

bool Inputs::withholds(const Needs& needs) const {
  return !withheld_among(needs).empty();
}

void Inputs::fill(workspace::Workspace& workspace) const {
  const std::vector<std::pair<std::string, git::Entry>> files(entries_.begin(), entries_.end());
  git::in_parallel(repository_, files, [&](const git::Repository& repository, const auto& file) {
    const auto& [path, entry] = file;
    const std::string bytes = own_levels_.contains(path)   ? std::string(lodchain::stand_in_for_level)
                              : downloaded_.contains(path) ? lfs_.read(path, downloaded_.at(path))
                                                           : repository.blob(entry.id);
    workspace.add(path, bytes, entry.mode == git::Mode::executable);
  });
}

std::vector<std::string> Inputs::withheld_levels_of(const std::string& mesh) const {
  const std::string prefix = prefix_of(mesh);
  std::vector<std::string> levels;
  for (auto file = withheld_.lower_bound(prefix); file != withheld_.end() && file->first.starts_with(prefix); ++file) {
    if (is_level_ending(file->first.substr(prefix.size()))) levels.push_back(file->first);
  }
  return levels;
}

std::vector<std::string> Inputs::likely_side_files(const ledger::Ledger& ledger, const std::string& mesh) const {
  const auto& taken = ledger.history(mesh).taken;
  if (const ledger::Run* last = taken.empty() ? nullptr : ledger.run(taken.back().run)) {
    const auto file = std::ranges::find(last->files, mesh, &ledger::DueFile::path);
    if (file != last->files.end()) return file->side_files;
  }
  return {prefix_of(mesh) + "mtl", prefix_of(mesh) + "bin"};
}

bool Inputs::was_made_by_action(const ledger::Ledger& ledger, const std::string& level) const {
  const int number = ledger.writer_of(level, {}, entries_.at(level).id);
  const ledger::Run* writer = number == 0 ? nullptr : ledger.run(number);
  return writer != nullptr && writer->action_file == run_.action_file && !writer->settings.empty();
}

// Asks for no file twice.
void Inputs::fetch(git::Lfs::Files untried) {
  std::erase_if(untried, [&](const auto& file) { return unavailable_.contains(file.first); });
  unavailable_.merge(lfs_.download(untried));
  for (const auto& [path, pointer] : untried) {
    if (!unavailable_.contains(path)) downloaded_.insert(withheld_.extract(path));
  }
}

git::Lfs::Files Inputs::withheld_among(const Needs& needs) const {
  git::Lfs::Files files;
  for (const auto& [mesh, paths] : needs) {
    for (const std::string& path : paths) {
      if (const auto file = withheld_.find(path); file != withheld_.end()) files.insert(*file);
    }
  }
  return files;
}

}  // namespace runner::machine
