#pragma once
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string_view>

#include "runner/git/repository.hpp"

namespace runner::git {

// Writes blobs from any number of threads into one pack (gitformat-pack). A push copies packed blobs as they are,
// where it would compress loose ones again on one core. libgit2 packs on one core too.
class PackWriter {
 public:
  explicit PackWriter(const std::filesystem::path& repository);
  PackWriter(const PackWriter&) = delete;
  PackWriter& operator=(const PackWriter&) = delete;
  ~PackWriter();

  Id add(std::string_view bytes);
  // The blobs can be read only after this.
  void finish();

 private:
  struct Place {
    std::uint64_t offset;
    std::uint32_t checksum;
  };

  std::string index(const std::string& pack_digest) const;

  std::string draft_;
  std::fstream file_;
  std::mutex mutex_;
  std::uint64_t size_ = 0;
  std::map<std::string, Place> places_;  // By raw digest.
};

}  // namespace runner::git
