#include "runner/hub/mirror.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::hub {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Written last and removed first, so a mirror that has it was laid out whole.
constexpr const char* edition_file = "edition";
// Where the fault is the hub's, fetching it over and over must not fill the machine's day.
constexpr int rest_per_refill = 10;
constexpr auto cheap_refill = 5s;

// A CI job has a token of its own in the URL. An SSH user can stand for another repository, and stays.
std::string without_credentials(std::string url) {
  if (!url.starts_with("http://") && !url.starts_with("https://")) return url;
  const auto host = url.find("://") + 3;
  const auto at = url.rfind('@', url.find('/', host));
  return at == std::string::npos ? url : url.erase(host, at + 1 - host);
}

std::string name_for(const HubSettings& hub) {
  return fmt::format("hub-{:016x}.git", stable_hash(without_credentials(hub.url)));
}

void restore(const fs::path& file, std::string_view text) {
  if (os::try_read_file(file) == text) return;
  if (fs::is_directory(file)) os::remove_tree(file);
  os::write_file(file, text);
}

bool is_half_written(const fs::path& file) {
  const std::string name = file.filename();
  return name.starts_with("tmp_") || name.starts_with(".tmp-") || name.ends_with(".tmp") || name.ends_with(".keep") ||
         name == "packed-refs.new" || (name.ends_with(".pack") && !fs::exists(fs::path(file).replace_extension("idx")));
}

// Refs move only under the folder's lock, which the caller holds.
bool remove_locks(const fs::path& folder, bool descends) {
  bool found = false;
  for (const fs::path& entry : os::entries_of(folder)) {
    if (entry.extension() == ".lock") {
      os::remove_tree(entry);
      found = true;
    } else if (descends || entry.filename() == "refs") {
      found |= remove_locks(entry, true);
    }
  }
  return found;
}

}  // namespace

Mirror::Mirror(const HubSettings& hub, const fs::path& cache) : folder_(cache / name_for(hub)), lender_(hub.folder) {
  const os::FolderLock lock(folder_);
  lay_out();
  os::touch(folder_);
  has_other_packs();
}

bool Mirror::stands_for(const HubSettings& hub) const {
  return folder_.filename() == name_for(hub) && lender_ == hub.folder;
}

void Mirror::lay_out() {
  edition_ = os::try_read_file(folder_ / edition_file).value_or("");
  if (edition_.empty() || !fs::is_directory(folder_ / "objects") || !fs::is_directory(folder_ / "refs")) {
    os::remove_tree(folder_ / edition_file);
    for (const fs::path& entry : os::entries_of(folder_)) {
      // Each object in there is checked as it is read.
      if (entry.filename() != "lfs") os::remove_tree(entry);
    }
    edition_ = fmt::format("{}\n", std::chrono::system_clock::now().time_since_epoch().count());
  }
  fs::create_directories(folder_ / "objects/pack");
  fs::create_directories(folder_ / "refs");
  restore(folder_ / "HEAD", "ref: refs/heads/master\n");
  restore(folder_ / "config", "[core]\n\trepositoryformatversion = 0\n\tbare = true\n");
  // A hub on this disk lends its objects, so that nothing is ever fetched or stored twice.
  if (lender_) restore(folder_ / "objects/info/alternates", (*lender_ / "objects\n").string());
  restore(folder_ / edition_file, edition_);
}

bool Mirror::sweep() const {
  const os::FolderLock lock(folder_);
  std::vector<fs::path> folders{folder_, folder_ / "objects", folder_ / "objects/pack", folder_ / "objects/info"};
  // Only `git fetch` has drafts among the loose objects.
  if (!lender_) std::ranges::copy(os::entries_of(folder_ / "objects"), std::back_inserter(folders));
  for (const fs::path& folder : folders) {
    for (const fs::path& entry : os::entries_of(folder)) {
      // Objects are written without the lock, and a draft that is in use is new.
      if (is_half_written(entry) && os::is_older_than(entry, 1s)) os::remove_tree(entry);
    }
  }
  return remove_locks(folder_, false);
}

bool Mirror::has_shrunk() {
  auto before = std::exchange(pack_sizes_, {});
  bool found = false;
  for (const fs::path& file : os::entries_of(folder_ / "objects/pack")) {
    std::error_code gone;
    const std::uintmax_t size = fs::file_size(file, gone);
    if (gone) continue;
    found |= size < before[file];
    pack_sizes_[file] = size;
  }
  return found;
}

bool Mirror::has_other_packs() {
  std::set<fs::path> packs;
  for (const fs::path& repository : {folder_, lender_.value_or(folder_)}) {
    for (const fs::path& file : os::entries_of(repository / "objects/pack")) {
      if (file.extension() == ".pack") packs.insert(file);
    }
  }
  packs.swap(packs_);
  return packs != packs_;
}

bool Mirror::mend() {
  const bool was_locked = sweep();
  const os::FolderLock lock(folder_);
  // Otherwise another process has emptied it, which is what this one took for damage.
  if (!was_locked && os::try_read_file(folder_ / edition_file) == edition_) {
    if (Clock::now() < keep_until_) return false;
    os::remove_tree(folder_ / edition_file);
    emptied_ = Clock::now();
  }
  lay_out();
  return true;
}

void Mirror::note_filled() {
  if (!emptied_) return;
  const auto took = Clock::now() - *emptied_;
  if (took > cheap_refill) keep_until_ = Clock::now() + (rest_per_refill * took);
  emptied_.reset();
}

}  // namespace runner::hub
