#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace runner::web {

// Values by key, of which the least recently used go first. The newest stays, however large it is.
template <typename Value>
class RecentValues {
 public:
  explicit RecentValues(size_t most_bytes) : most_bytes_(most_bytes) {}

  std::shared_ptr<const Value> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->value;
  }

  void put(const std::string& key, std::shared_ptr<const Value> value, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
    size_t total = bytes;
    std::erase_if(entries_, [&](const Entry& entry) { return (total += entry.bytes) > most_bytes_; });
    entries_.push_front({key, std::move(value), bytes});
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const Value> value;
    size_t bytes;
  };

  size_t most_bytes_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace runner::web
