#include "lodchain/show/study.hpp"

#include <ranges>

#include "lodchain/caps.hpp"
#include "lodchain/limits.hpp"
#include "lodchain/show/portrait.hpp"
#include "lodchain/uncut_parts.hpp"

namespace lodchain {

namespace fs = std::filesystem;
using Standing = StudiedLevel::Standing;

namespace {

constexpr size_t previews_kept = 3;

std::vector<Level> chain_with_shapes(const Model& model, const LevelWriter& writer, Settings settings) {
  settings.report = true;
  return make_chain(model, writer, settings);
}

void take_figures(Level& fresh, StudiedLevel& level) {
  level.triangles = fresh.triangles;
  level.scores = fresh.scores;
  level.shape = std::move(fresh.shape);
  if (!fresh.remade) return;
  level.own = std::make_unique<OwnModel>();
  level.own->model = fresh.remade;
}

std::vector<StudiedLevel> unsaved(std::vector<Level>& chain) {
  std::vector<StudiedLevel> levels(chain.size());
  for (size_t i = 0; i < chain.size(); ++i) {
    levels[i].number = i;
    take_figures(chain[i], levels[i]);
  }
  return levels;
}

// Git may have changed the line ends of a level that is text.
bool is_same_level(const fs::path& file, std::string_view saved, std::string_view fresh) {
  if (saved == fresh) return true;
  const auto without_returns = std::views::filter([](char letter) { return letter != '\r'; });
  return (file.extension() == ".obj" || file.extension() == ".gltf") &&
         std::ranges::equal(saved | without_returns, fresh | without_returns);
}

bool fits(const Model& model, const Shape& shape, const Settings& settings) {
  std::vector<CapGroup> groups;
  if (failure_of([&] { groups = cap_groups(model, settings); })) return false;
  return std::ranges::all_of(groups,
                             [&](const CapGroup& group) { return count_triangles(shape, group.parts) <= group.cap; });
}

// A .mesh file names no material: in Studio it wears the one texture of its part.
void dress_as(const Model& source, Model& level) {
  const auto largest = std::ranges::max_element(source.shape, {}, &Mesh::triangles);
  const uint32_t material = source.parts[largest - source.shape.begin()].material;
  if (material == no_index) return;
  level.materials = {source.materials[material]};
  level.materials[0].lighting = {};
  for (Texture* texture : {&level.materials[0].texture, &level.materials[0].mask}) {
    if (texture->image == no_index) continue;
    level.images.push_back(source.images[texture->image]);
    texture->image = level.images.size() - 1;
    texture->uv_map = {};
  }
  for (Part& part : level.parts) part.material = 0;
}

size_t memory_of(const Model& model) {
  // A triangle is in the file's own data and the model, and about twice in each chain.
  constexpr size_t per_triangle = 400, per_decoded_image = 6 * portrait_texture_side * portrait_texture_side;
  size_t bytes = count_triangles(model.shape) * per_triangle;
  for (const Image& image : model.images) bytes += 2 * image.bytes.size() + per_decoded_image;
  return bytes;
}

}  // namespace

const Palette& OwnModel::palette(const Palette& of_source) const {
  std::call_once(decoding_, [&] { palette_.emplace(*model, portrait_texture_side, Palette::Maps::all, &of_source); });
  return *palette_;
}

Study::Study(std::shared_ptr<Reading> reading, const LevelFiles& files, const Settings& settings)
    : reading_(std::move(reading)),
      loaded_(files.guiding(*reading_, settings.force), settings),
      palette_(portrait_palette(model())),
      chain_{with_cap_as_count(settings, model())} {
  std::vector<Level> fresh = chain_with_shapes(model(), loaded_.writer(), settings);
  if (files.saved().empty()) {
    chain_.levels = unsaved(fresh);
  } else {
    add_saved_levels(files, fresh);
  }
  note_unreadable_images(model(), reading_->notes);
  judge(chain_, std::move(fresh[0]), CapSearch::on);
}

// One version gives the same bytes for the same input, so a file with a fresh level's bytes has its figures.
void Study::add_saved_levels(const LevelFiles& files, std::vector<Level>& fresh) {
  const auto saved = files.saved();
  const std::set<size_t> persons = files.taken(fresh, false);
  std::optional<Reference> reference;
  for (const auto& [number, file] : saved) {
    StudiedLevel& level = chain_.levels.emplace_back(StudiedLevel{number, Standing::current, file});
    const auto failure = failure_of([&] {
      if (!fs::is_regular_file(fs::symlink_status(level.file))) throw MeshError("it is a link or a folder; remove it");
      std::string bytes = read_mesh(level.file);
      if (level.number < fresh.size() && is_same_level(level.file, bytes, fresh[level.number].bytes)) {
        take_figures(fresh[level.number], level);
        return;
      }
      level.standing = persons.contains(level.number) ? Standing::persons : Standing::outdated;
      level.own = load_foreign(level.file, std::move(bytes));
      const Model& own = *level.own->model;
      if (!reference) reference.emplace(model(), &palette_);
      level.triangles = drawn_triangles(own, own.shape);
      level.scores = reference->measure_at_rest(own, *level.own->frame);
    });
    if (failure) level = {.number = number, .standing = Standing::unreadable, .file = file, .error = failure->what()};
    chain_.is_outdated |= level.standing != Standing::current && !persons.contains(number);
  }
  for (size_t number = 0; number < fresh.size(); ++number) chain_.is_outdated |= !saved.contains(number);
}

std::unique_ptr<OwnModel> Study::load_foreign(const fs::path& file, std::string bytes) const {
  Reading reading{.file = file, .may_open = reading_->may_open};
  const std::shared_ptr<Source> source = format_of(file)->load(std::move(bytes), reading);
  Model& level = source->model;
  check_instances(level);
  mark_uncut_parts(level, {});
  if (file.extension() == ".mesh") dress_as(model(), level);
  const Frame frame = frame_of(model());
  auto foreign = std::make_unique<OwnModel>();
  foreign->model = {source, &level};
  foreign->frame = Frame{frame.centre + model().origin - level.origin, frame.radius};
  return foreign;
}

// `fresh` is the lod0 that the chain's settings give.
void Study::judge(StudiedChain& chain, Level fresh, CapSearch search) const {
  chain.source_fits = fits(model(), model().shape, chain.settings);
  const StudiedLevel& first = chain.levels.front();
  if (first.number != 0 || first.standing == Standing::unreadable) return;
  const Model& owner = first.own ? *first.own->model : model();
  chain.lod0_fits = fits(owner, first.own ? owner.shape : first.shape, chain.settings);
  // No cap would mend a file that these settings did not make.
  if (first.is_foreign()) fresh = {};
  fresh.shape = first.shape;
  chain.readiness = judge_lod0(first.is_foreign() ? owner : model(), fresh, chain.settings, *reading_,
                               loaded_.writer().remaking(), search);
  chain.repairs = std::move(fresh.repairs);
}

size_t Study::memory() const {
  size_t bytes = memory_of(model());
  for (const StudiedLevel& level : chain_.levels) bytes += level.own ? memory_of(*level.own->model) : 0;
  return bytes;
}

std::shared_ptr<const StudiedChain> Study::preview(double looks, size_t cap) const {
  const std::scoped_lock lock(previewing_);
  for (const auto& known : previews_) {
    if (known->settings.looks == looks && known->settings.cap == cap) return known;
  }
  auto chain = std::make_shared<StudiedChain>(StudiedChain{chain_.settings});
  chain->settings.looks = looks;
  chain->settings.cap = cap;
  std::vector<Level> fresh = chain_with_shapes(model(), loaded_.writer(), chain->settings);
  chain->levels = unsaved(fresh);
  judge(*chain, std::move(fresh[0]), CapSearch::off);
  if (previews_.size() == previews_kept) previews_.pop_front();
  return previews_.emplace_back(std::move(chain));
}

}  // namespace lodchain
