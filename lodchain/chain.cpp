#include "lodchain/chain.hpp"

#include <optional>

#include <tbb/parallel_invoke.h>

#include "lodchain/cut/cut.hpp"
#include "lodchain/error.hpp"
#include "lodchain/profile.hpp"

namespace lodchain {

namespace {

size_t most_after(size_t triangles) {
  return triangles * 4 / 5;
}

// Each level is cut from the one before and measured against the source. While one is measured and encoded, the next
// is already being cut, on the guess that it will pass. A wrong guess costs time only.
class ChainMaker {
 public:
  ChainMaker(const Model& model, const LevelWriter& writer, const Settings& settings)
      : model_(model), writer_(writer), settings_(settings) {}

  std::vector<Level> make() && {
    const size_t triangles = count_triangles(model_.shape);
    target_ = std::min(triangles, settings_.cap);
    triangles <= settings_.cap ? add_whole_mesh() : add_capped_mesh();
    while (next_ && add_later_level()) {
    }
    return std::move(chain_);
  }

 private:
  // The first try at the level after `mesh`, which has the present target and is about to join the chain.
  std::optional<Joined> cut_next(const Joined& mesh) const {
    const size_t want = std::min(target_ / 2, most_after(mesh.triangles()));
    if (!wants_next() || want == 0) return std::nullopt;
    return cut(mesh, want, settings_.budget);
  }

  bool wants_next() const { return target_ / 2 >= settings_.floor && chain_.size() + 1 < settings_.levels; }

  std::string encode(const Shape& shape) const {
    const PhaseTimer timer(Phase::encode);
    return writer_.encode(shape);
  }

  void add_whole_mesh() {
    Level level{target_};
    if (settings_.sheet || settings_.report) level.shape = model_.shape;
    tbb::parallel_invoke([&] { level.bytes = encode(model_.shape); },
                         [&] {
                           if (wants_next()) reference_.emplace(model_);
                         },
                         [&] {
                           if (wants_next()) next_ = cut_next(last_ = join(model_));
                         });
    chain_.push_back(std::move(level));
  }

  void add_capped_mesh() {
    tbb::parallel_invoke([&] { reference_.emplace(model_); },
                         [&] { last_ = cut_to_cap(join(model_), settings_.cap, settings_.budget); });
    if (last_.triangles() == 0) throw MeshError("none of its faces has an area; check the scale when you export");
    chain_.push_back(assess(last_));
  }

  // Also sets `next_`.
  Level assess(const Joined& mesh) {
    Level level{mesh.triangles()};
    tbb::parallel_invoke(
        [&] {
          const Shape shape = split(mesh, model_);
          if (settings_.sheet || settings_.report) level.shape = shape;
          tbb::parallel_invoke([&] { level.bytes = encode(shape); },
                               [&] { level.scores = reference_->measure(shape); });
        },
        [&] { next_ = cut_next(mesh); });
    return level;
  }

  bool passes(Scores scores) const { return scores.looks >= settings_.looks && scores.surface >= settings_.surface; }

  bool add_later_level() {
    target_ /= 2;
    const size_t most = most_after(chain_.back().triangles);
    Joined mesh = std::move(*next_);
    for (size_t want = target_, cuts = 1; mesh.triangles() > 0 && mesh.triangles() <= most; ++cuts) {
      Level level = assess(mesh);
      if (passes(level.scores)) {
        level.cuts = static_cast<int>(cuts);
        chain_.push_back(std::move(level));
        last_ = std::move(mesh);
        return true;
      }
      // A cut that stopped short would come out the same for any target under where it stopped.
      do {
        want += (want + 3) / 4;
      } while (want <= mesh.triangles());
      if (want > most) break;
      mesh = cut(last_, want, settings_.budget);
    }
    return false;
  }

  const Model& model_;
  const LevelWriter& writer_;
  const Settings& settings_;
  std::optional<Reference> reference_;
  std::vector<Level> chain_;
  size_t target_ = 0;
  Joined last_;
  std::optional<Joined> next_;
};

}  // namespace

std::vector<Level> make_chain(const Model& model, const LevelWriter& writer, const Settings& settings) {
  return ChainMaker(model, writer, settings).make();
}

}  // namespace lodchain
