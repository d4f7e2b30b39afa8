#pragma once

#include <array>
#include <mutex>

#include "lodchain/show/study.hpp"
#include "runner/web/catalogue.hpp"
#include "runner/web/recent_values.hpp"
#include "runner/web/server.hpp"

namespace runner::web {

// What the page is told of one mesh.
struct MeshSummary {
  Reply reply;
  std::string thumbnail;  // A PNG; empty for a broken mesh.
  std::vector<std::filesystem::path> side_files;
  std::string stamp;  // Of everything that it was made from.
};

// Studies meshes as they are asked for, and remembers the results. Safe to share between threads.
class StudyCache {
 public:
  explicit StudyCache(std::filesystem::path root) : root_(std::move(root)) {}

  // Only a mesh in the viewer stays in memory, and it does not queue behind those of the list.
  enum class Use { list, viewer };
  // Made anew if any of its files has changed.
  std::shared_ptr<const MeshSummary> summary(const Catalogue& catalogue, const std::string& path, Use use);
  // The one that the summary describes. Throws Error for a broken mesh.
  std::shared_ptr<const lodchain::Study> study(const Catalogue& catalogue, const std::string& path);

 private:
  struct Studied {
    std::shared_ptr<const MeshSummary> summary;
    std::shared_ptr<const lodchain::Study> study;
  };
  Studied load(const Catalogue& catalogue, const std::string& path, Use use);
  std::shared_ptr<const MeshSummary> fresh_summary(const Catalogue& catalogue, const std::string& path);
  static std::string key_of(const std::string& path, const MeshSummary& summary) { return path + summary.stamp; }

  std::filesystem::path root_;
  std::array<std::mutex, 2> loading_;  // One mesh at a time for each use, which bounds the memory.
  RecentValues<MeshSummary> summaries_{size_t{32} << 20};
  RecentValues<lodchain::Study> studies_{size_t{384} << 20};
};

}  // namespace runner::web
