#include "lodchain/uncut_parts.hpp"

#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "lodchain/cages.hpp"

namespace lodchain {

void mark_uncut_parts(Model& model, const Settings& settings) {
  // Elsewhere, a name that ends in `_Att` may be chance.
  const bool is_for_avatar = std::ranges::any_of(model.objects, is_cage) ||
                             (is_avatar_item(settings.preset) && !std::ranges::all_of(model.objects, is_attachment));
  const auto is_helper = [&](const Object& one) { return is_cage(one) || (is_for_avatar && is_attachment(one)); };
  // A file of nothing but cages has only them to show.
  const bool has_others = !std::ranges::all_of(model.objects, is_helper);
  for (Part& part : model.parts) {
    Object& object = model.objects[part.object];
    part.is_kept = is_helper(object);
    object.is_helper = part.is_kept && has_others;
    if (!settings.keep || part.is_kept) continue;
    part.is_kept = any_name(object, settings.keep) ||
                   (part.material != no_index && settings.keep(model.materials[part.material].name));
  }
  // The first scene may be empty, or have only cages.
  uint32_t first_scene = no_index;
  for (const Object& object : model.objects) {
    if (!object.is_helper) first_scene = std::min(first_scene, object.scenes.front());
  }
  for (Object& object : model.objects) {
    if (object.scenes.front() == first_scene) object.scenes.front() = 0;
  }
}

void note_helpers(const Model& model, std::vector<std::string>& notes) {
  const size_t triangles = count_triangles(model.shape) - drawn_triangles(model, model.shape);
  if (triangles == 0) return;
  notes.push_back(fmt::format("each level also holds {} triangles of cages and attachments, uncut", triangles));
}

void note_idle_keep(const Model& model, const Settings& settings, std::vector<std::string>& notes) {
  if (!settings.keep) return;
  std::set<std::string_view> names;
  for (const Object& object : model.objects) {
    if (any_name(object, settings.keep)) return;
    names.insert(object.name);
  }
  for (const Part& part : model.parts) {
    if (part.material == no_index) continue;
    if (settings.keep(*names.insert(model.materials[part.material].name).first)) return;
  }
  names.erase("");
  constexpr size_t most_shown = 12;
  const std::string shown = fmt::format("`{}`{}", fmt::join(names | std::views::take(most_shown), "`, `"),
                                        names.size() > most_shown ? ", ..." : "");
  notes.push_back("`keep` matches none of its objects and materials: " +
                  (names.empty() ? "they have no names" : shown));
}

}  // namespace lodchain
