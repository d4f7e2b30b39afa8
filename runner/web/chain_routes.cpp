#include <algorithm>
#include <atomic>

#include "lodchain/show/turntable.hpp"
#include "runner/error.hpp"
#include "runner/web/chain_json.hpp"
#include "runner/web/routes.hpp"
#include "runner/web/study_cache.hpp"

namespace runner::web {
namespace {

using lodchain::Showing;
using lodchain::StudiedChain;
using lodchain::StudiedLevel;
using lodchain::Study;

constexpr const char* png_type = "image/png";
constexpr size_t level_thumbnail_side = 160;
constexpr double longest_side = 2048;

lodchain::Camera camera_of(const Request& request) {
  return {.yaw = request.between("yaw", -360, 360),
          .pitch = request.between("pitch", -90, 90),
          .zoom = request.between("zoom", 0.1, 64),
          .right = request.between("right", -128, 128),
          .down = request.between("down", -128, 128),
          .pose = request.has("pose") ? request.number("pose") : lodchain::no_index};
}

Showing showing_of(const Request& request) {
  const std::string& mode = request.text("mode");
  if (mode == "textured") return Showing::textured;
  if (mode == "wireframe") return Showing::wireframe;
  if (mode == "difference") return Showing::difference;
  throw Error("`mode` must be textured, wireframe or difference");
}

// A preview if the request has `looks` and `cap`.
std::shared_ptr<const StudiedChain> chain_of(const std::shared_ptr<const Study>& study, const Request& request) {
  if (!request.has("looks")) return {study, &study->chain()};
  return study->preview(request.between("looks", 0, 1), static_cast<size_t>(request.between("cap", 1, 1e9)));
}

const StudiedLevel& level_of(const StudiedChain& chain, const Request& request) {
  const auto found =
      std::ranges::find(chain.levels, static_cast<size_t>(request.number("level")), &StudiedLevel::number);
  if (found == chain.levels.end()) throw Error("the chain has no such level");
  if (found->standing == StudiedLevel::Standing::unreadable) throw Error(found->error);
  return *found;
}

class Chains {
 public:
  explicit Chains(const project::Project& project) : project_(project), hub_(project), studies_(project.root()) {}

  Reply listing(const Request&) {
    const HubNews news = hub_.news();
    const auto newest = std::make_shared<const Catalogue>(project_);
    catalogue_ = newest;
    return listing_reply(*newest, news);
  }

  Reply mesh(const Request& request) { return summary_of(request)->reply; }

  Reply preview(const Request& request) {
    const auto study = study_of(request);
    return chain_reply(*study, *chain_of(study, request));
  }

  Reply thumbnail(const Request& request) {
    if (!request.has("level")) return {png_type, summary_of(request)->thumbnail};
    const auto study = study_of(request);
    const auto chain = chain_of(study, request);
    return {png_type,
            thumbnail_png(*study, &level_of(*chain, request), lodchain::Finish::wireframe, level_thumbnail_side)};
  }

  // The source's pixels and then the level's, as a canvas takes them: any encoding costs more than loopback does.
  Reply frame(const Request& request) {
    const auto study = study_of(request);
    const auto chain = chain_of(study, request);
    const lodchain::Film film{static_cast<size_t>(request.between("width", 1, longest_side)),
                              static_cast<size_t>(request.between("height", 1, longest_side)), request.has("draft")};
    Reply reply{"application/octet-stream"};
    reply.body.reserve(2 * film.width * film.height * sizeof(lodchain::Rgba));
    for (const auto& picture :
         draw_pair(*study, level_of(*chain, request), camera_of(request), showing_of(request), film)) {
      reply.body.append(reinterpret_cast<const char*>(picture.pixels.data()),
                        picture.pixels.size() * sizeof(lodchain::Rgba));
    }
    return reply;
  }

 private:
  std::shared_ptr<const Catalogue> catalogue() {
    if (!catalogue_.load()) catalogue_ = std::make_shared<const Catalogue>(project_);
    return catalogue_;
  }

  std::shared_ptr<const MeshSummary> summary_of(const Request& request) {
    const auto known = catalogue();
    const auto use = request.has("viewer") ? StudyCache::Use::viewer : StudyCache::Use::list;
    return studies_.summary(*known, known->path_of(request.text("mesh")), use);
  }

  std::shared_ptr<const Study> study_of(const Request& request) {
    const auto known = catalogue();
    return studies_.study(*known, known->path_of(request.text("mesh")));
  }

  const project::Project& project_;
  HubChanges hub_;
  StudyCache studies_;
  std::atomic<std::shared_ptr<const Catalogue>> catalogue_;  // As of the last listing.
};

}  // namespace

void add_chain_routes(Server& server, const project::Project& project) {
  const auto chains = std::make_shared<Chains>(project);
  server.get("api/chains", std::bind_front(&Chains::listing, chains));
  server.get("api/chains/mesh", std::bind_front(&Chains::mesh, chains));
  server.get("api/chains/preview", std::bind_front(&Chains::preview, chains));
  server.get("api/chains/thumbnail", std::bind_front(&Chains::thumbnail, chains));
  server.get("api/chains/frame", std::bind_front(&Chains::frame, chains));
}

}  // namespace runner::web
