#include "runner/machine/readable.hpp"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "lodchain/text.hpp"
#include "runner/scheduling/action_source.hpp"

namespace runner::machine {
namespace {

namespace fs = std::filesystem;
using lodchain::lower_case;

}  // namespace

Readable::Readable(const git::Repository& repository, git::Id commit, const actions::Action& action)
    : repository_(repository), commit_(std::move(commit)), action_(action) {}

Readable::Files Readable::all() {
  const auto enter = [&](std::string_view folder) {
    return action_.read.may_match_below(folder) || scheduling::leads_to_actions(folder);
  };
  Files files;
  for (const auto& [path, none, entry] : repository_.changes({}, commit_, enter)) add(files, path, entry);
  return files;
}

Readable::Files Readable::action_files() {
  Files files;
  add_all_at(files, std::string(actions::actions_folder));
  return files;
}

Readable::Files Readable::named(const fs::path& path) {
  std::vector<fs::path> spellings(1);
  for (const fs::path& part : path.lexically_normal()) {
    for (const fs::path& folder : std::exchange(spellings, {})) {
      for (auto [name, end] = names_in(folder).equal_range(lower_case(part.native())); name != end; ++name) {
        spellings.push_back(folder / name->second);
      }
    }
  }
  Files files;
  for (const fs::path& spelling : spellings) {
    if (!spelling.empty()) add(files, spelling, repository_.entry(commit_, spelling));
  }
  return files;
}

std::string Readable::spelled(const fs::path& path) {
  fs::path result;
  for (const fs::path& part : path) {
    const auto [first, end] = names_in(result).equal_range(lower_case(part.native()));
    const bool is_exact = std::any_of(first, end, [&](const auto& name) { return name.second == part.native(); });
    result /= first == end || is_exact ? part.native() : first->second;
  }
  return result;
}

Readable::Files Readable::starting_with(const std::string& prefix) {
  const fs::path folder = fs::path(prefix).parent_path();
  const std::string start = fs::path(prefix).filename();
  const std::string key = lower_case(start);
  const Names& names = names_in(folder);
  Files files;
  for (auto name = names.lower_bound(key); name != names.end() && name->first.starts_with(key); ++name) {
    if (name->second.starts_with(start)) add_all_at(files, folder / name->second);
  }
  return files;
}

const Readable::Names& Readable::names_in(const std::string& folder) {
  const auto [known, is_new] = folders_.try_emplace(folder);
  if (is_new) {
    for (const std::string& name : repository_.names(commit_, folder))
      known->second.emplace_hint(known->second.end(), lower_case(name), name);
  }
  return known->second;
}

void Readable::add(Files& files, const std::string& path, const git::Entry& entry) {
  if (!entry.is_file() || (!action_.may_read(path) && !path.starts_with(scheduling::path_of_action("")))) return;
  if (entry.mode == git::Mode::link) {
    links_.insert(path);
  } else {
    files.emplace_hint(files.end(), path, entry);
  }
}

void Readable::add_all_at(Files& files, const std::string& path) {
  const git::Entry entry = repository_.entry(commit_, path);
  if (entry.mode != git::Mode::folder) return add(files, path, entry);
  for (const std::string& name : repository_.names(commit_, path)) add_all_at(files, fs::path(path) / name);
}

}  // namespace runner::machine
