#include "runner/machine/inputs.hpp"

#include <algorithm>

#include "runner/git/actions.hpp"
#include "runner/text.hpp"

namespace runner::machine {
namespace {

using Status = worker::Reply::Status;

// A blob that looks like a pointer is one only while `.gitattributes` says so.
enum class Stored { plainly, as_pointer, in_lfs };

// Names what a workspace holds for an entry.
std::string version_of(const git::Entry& entry, Stored stored) {
  return fmt::format("{} {} {}", entry.id, static_cast<int>(entry.mode), static_cast<int>(stored));
}

}  // namespace

Inputs::Inputs(git::Repository& repository, hub::Lfs& lfs, const ledger::Ledger& ledger, git::Id commit,
               const actions::Action& action, workspace::Workspace& workspace,
               std::function<void(std::string_view)> note)
    : repository_(repository),
      lfs_(lfs),
      ledger_(ledger),
      commit_(std::move(commit)),
      files_(repository, commit_),
      action_(action),
      workspace_(workspace),
      note_(std::move(note)) {}

void Inputs::give_all() {
  const auto enter = [&](std::string_view folder) {
    return action_.read.may_match_below(folder) || git::leads_to_actions(folder);
  };
  std::map<ProjectPath, git::Entry> wanted;
  for (const auto& [path, none, entry] : repository_.changes({}, commit_, enter)) {
    if (is_readable(path, entry)) wanted.emplace_hint(wanted.end(), path, entry);
  }
  workspace_.keep_only([&](const ProjectPath& path, const workspace::Workspace::Given& given) {
    const auto file = wanted.find(path);
    return file != wanted.end() &&
           (given.version == version_of(file->second, Stored::plainly) ||
            given.version == version_of(file->second, hub::is_in_lfs(repository_, commit_, path) ? Stored::in_lfs
                                                                                                 : Stored::as_pointer));
  });
  std::vector<ProjectPath> lacking;
  for (const auto& [path, entry] : wanted) {
    if (!workspace_.given().contains(path)) lacking.push_back(path);
  }
  add(lacking);
  download();
  if (!unavailable_.empty()) throw Error(unavailable_.begin()->second);
  bytes_ = 0;
}

void Inputs::give(const std::vector<ProjectPath>& paths) {
  std::vector<ProjectPath> readable;
  std::ranges::copy_if(paths, std::back_inserter(readable),
                       [&](const ProjectPath& path) { return is_readable(path, files_.at(path)); });
  add(readable);
  download();
  bytes_ = 0;
}

worker::Reply Inputs::answer(const worker::Query& query) {
  worker::Reply reply;
  if (query.kind == worker::Query::Kind::download) {
    download();
  } else if (query.kind == worker::Query::Kind::listing) {
    for (const ProjectPath& path : files_.starting_with(query.path)) {
      const git::Entry entry = files_.at(path);
      if (is_readable(path, entry))
        reply.entries.push_back({path, ledger_.writer_of(path, {}, entry.id) != 0, workspace_.given().contains(path)});
    }
  } else if (const ProjectPath asked(query.path); asked.is_safe()) {
    const ProjectPath path = files_.spelled(asked);
    const git::Entry entry = files_.at(path);
    if (entry.is_file() && !action_.may_read(path)) return outside_read(path);
    if (!is_readable(path, entry)) return reply;
    if (!workspace_.given().contains(path) && !promised_.contains(path) && !unavailable_.contains(path)) add({path});
    if (unavailable_.contains(path)) return {Status::failed, path, unavailable_.at(path)};
    reply = {promised_.contains(path) ? Status::later : Status::given, path};
  }
  reply.bytes = std::exchange(bytes_, 0);
  return reply;
}

bool Inputs::is_readable(const ProjectPath& path, const git::Entry& entry) {
  if (!entry.is_file() || !action_.may_read(path)) return false;
  if (entry.mode == git::Mode::link && links_.insert(path).second)
    note_(fmt::format("{}: a link, which the steps do not get", path));
  return entry.mode != git::Mode::link;
}

// Those that are in Git LFS are only promised.
void Inputs::add(const std::vector<ProjectPath>& paths) {
  std::mutex mutex;
  git::in_parallel(repository_, paths, [&](const git::Repository& repository, const ProjectPath& path) {
    const git::Entry entry = repository.entry(commit_, path);
    const std::string blob = repository.blob(entry.id);
    const bool looks_like_pointer = git::LfsPointer::begins(blob),
               is_in_lfs = looks_like_pointer && hub::is_in_lfs(repository, commit_, path);
    if (!is_in_lfs)
      workspace_.add(path, blob, entry.mode == git::Mode::executable,
                     version_of(entry, looks_like_pointer ? Stored::as_pointer : Stored::plainly));
    const std::scoped_lock lock(mutex);
    bytes_ += blob.size();
    if (!is_in_lfs) return;
    if (const auto pointer = git::LfsPointer::parse(blob)) {
      promised_[path] = *pointer;
    } else {
      unavailable_[path] = fmt::format("{} is a Git LFS pointer that is damaged or uses an extension", shown(path));
    }
  });
}

void Inputs::download() {
  if (promised_.empty()) return;
  unavailable_.merge(lfs_.download(promised_));
  std::vector<ProjectPath> paths;
  for (const auto& [path, pointer] : promised_) {
    if (!unavailable_.contains(path)) paths.push_back(path);
    bytes_ += pointer.size;
  }
  git::in_parallel(repository_, paths, [&](const git::Repository& repository, const ProjectPath& path) {
    const git::Entry entry = repository.entry(commit_, path);
    workspace_.add(path, lfs_.read(path, promised_.at(path)), entry.mode == git::Mode::executable,
                   version_of(entry, Stored::in_lfs));
  });
  promised_.clear();
}

worker::Reply outside_read(const ProjectPath& path) {
  // For the files of its kind in its folder, so that one pattern serves for all of a mesh's textures.
  std::string pattern;
  const ProjectPath folder = path.folder() / "";
  for (const char letter : folder.str()) {
    pattern += std::string_view("[*?{},").contains(letter) ? fmt::format("[{}]", letter) : std::string(1, letter);
  }
  return {Status::failed, path,
          fmt::format("{} is in the project, but outside `needs.read`: add `\"{}*{}\"` there", shown(path), pattern,
                      path.on_disk().extension().string())};
}

}  // namespace runner::machine
