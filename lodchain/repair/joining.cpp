// Joins the objects that Roblox wants as one: an accessory, a head, and the loose pieces of a body's parts.
#include <ranges>

#include <fmt/core.h>

#include "lodchain/caps.hpp"
#include "lodchain/repair/rehoming.hpp"
#include "lodchain/repair/steps.hpp"
#include "lodchain/rest_pose.hpp"
#include "lodchain/roblox_limits.hpp"
#include "lodchain/wording.hpp"

namespace lodchain {

namespace {

using Parts = std::vector<uint32_t>;  // Those of one object.

const Object& object_of(const Model& model, const Parts& parts) {
  return model.objects[model.parts[parts[0]].object];
}

bool has_skin(const Model& model, const Parts& parts) {
  return !model.shape[parts[0]].influences.empty();
}

Box box_of(const Model& model, const Parts& parts) {
  Box box;
  for (const uint32_t part : parts) {
    for (const Vec3 position : model.shape[part].positions) box.add(model.instances_of(part)[0](position));
  }
  return box;
}

double distance_to(const Box& box, Vec3d point) {
  return length(point - Vec3d{std::clamp(point.x, box.low.x, box.high.x), std::clamp(point.y, box.low.y, box.high.y),
                              std::clamp(point.z, box.low.z, box.high.z)});
}

bool is_body_mesh(const Object& object) {
  return std::ranges::any_of(body_meshes, [&](std::string_view name) { return object.name.starts_with(name); });
}

struct Group {
  Parts host;
  std::vector<Parts> guests;
};

class Joiner {
 public:
  explicit Joiner(Draft& draft)
      : draft_(draft),
        preset_(draft.settings().preset),
        is_rigid_(is_rigid_accessory(draft.model(), draft.settings())) {
    for (const Object& object : draft.model().objects) {
      if (object.is_helper) helpers_.push_back(object.name);
    }
  }

  void run() && {
    std::vector<Parts> shown, hidden;
    for (Parts& parts : drawn_objects(model())) {
      const Object& object = object_of(model(), parts);
      const bool is_bundled = preset_ != Preset::accessory && asset_of(object.name).first == Preset::accessory;
      if (!is_bundled) (object.is_shown() ? shown : hidden).push_back(std::move(parts));
    }
    const auto is_there = [&](std::string_view name) { return has_object(model(), name); };
    // Until a person has named all fifteen, any other object may be one of them.
    if (shown.empty() || (preset_ == Preset::body && !std::ranges::all_of(body_meshes, is_there))) return;
    if (is_rigid_) unpark();
    for (const Group& group : groups_of(std::move(shown))) join(group);
    drop(hidden);
    if (!has_changed_) return;
    drop_empty(draft_.edit());
    if (is_rigid_) drop_rig();
  }

 private:
  const Model& model() const { return draft_.model(); }

  void unpark() {
    std::optional<Pose> rest = unparked_rest(model());
    if (!rest) return;
    draft_.edit().rest = std::move(rest);
    draft_.say("brought back the parts whose bones were parked far away");
  }

  bool is_named_part(const Object& object) const {
    return preset_ == Preset::body ? is_body_mesh(object) : asset_of(object.name).first == preset_;
  }

  // The object that gives the whole its name. An edit to a small piece does not change which it is.
  auto rank_of(const Parts& parts) const {
    const Object& object = object_of(model(), parts);
    const bool is_caged =
        std::ranges::any_of(helpers_, [&](const std::string& name) { return name.starts_with(object.name + '_'); });
    return std::tuple(is_caged, is_named_part(object) && is_body_mesh(object), is_named_part(object),
                      !is_rigid_ && has_skin(model(), parts), count_triangles(model().shape, parts));
  }

  std::vector<Group> groups_of(std::vector<Parts> objects) const {
    const bool has_several = preset_ != Preset::accessory && preset_ != Preset::head;
    const Parts best = std::ranges::max(objects, {}, [&](const Parts& parts) { return rank_of(parts); });
    const auto is_host = [&](const Parts& parts) {
      return parts == best || (has_several && is_named_part(object_of(model(), parts)));
    };
    std::vector<Group> groups;
    for (const Parts& parts : objects | std::views::filter(is_host)) groups.push_back({parts});
    if (groups.size() == objects.size()) return groups;
    std::vector<Box> boxes(groups.size());
    std::ranges::transform(groups, boxes.begin(), [&](const Group& group) { return box_of(model(), group.host); });
    for (const Parts& parts : objects | std::views::filter(std::not_fn(is_host))) {
      const Vec3d centre = box_of(model(), parts).centre();
      const auto nearest = std::ranges::min_element(boxes, {}, [&](const Box& box) {
        return std::pair(distance_to(box, centre), length(box.centre() - centre));
      });
      groups[nearest - boxes.begin()].guests.push_back(parts);
    }
    return groups;
  }

  void join(const Group& group) {
    const bool has_copies = object_of(model(), group.host).instances.size() > 1;
    const bool is_single = preset_ == Preset::accessory || preset_ == Preset::head;
    const bool moves = model().has_animations || std::ranges::any_of(model().shape, &Mesh::bends);
    if (group.guests.empty() && !(has_copies && is_single) && !(is_rigid_ && moves)) return;
    const bool is_new = is_rigid_ || has_copies;
    if (is_new && !is_rigid_ && has_skin(model(), group.host)) return;

    tell_of(group, moves);
    has_changed_ = true;
    Model& model = draft_.edit();
    const uint32_t object = model.parts[group.host[0]].object;
    const Transform place = place_for(group.host);
    const Host host = is_new ? Host(model, place) : Host(model, group.host);
    Parts moved = is_new ? group.host : Parts();
    for (const Parts& guest : group.guests) moved.insert(moved.end(), guest.begin(), guest.end());
    for (const uint32_t part : moved) {
      model.shape[part] = host.adopted(part);
      model.parts[part].object = object;
    }
    if (!is_new) return;
    model.objects[object] = {.name = model.objects[object].name, .instances = {place}};
    for (Pose& pose : model.poses) pose.instances[object] = {place};
    if (model.rest) model.rest->instances[object] = {place};
  }

  // The model's own space, unless it lies so far out that floats would lose detail there.
  Transform place_for(const Parts& parts) const {
    const Box box = box_of(model(), parts);
    return length(box.centre()) > 100 * box.extent() ? Transform{.offset = box.centre()} : Transform{};
  }

  void tell_of(const Group& group, bool moves) {
    const Object& host = object_of(model(), group.host);
    size_t count = host.instances.size();
    bool loses_motion = false;
    for (const Parts& guest : group.guests) {
      count += object_of(model(), guest).instances.size();
      loses_motion |=
          !model().shape[guest[0]].morphs.empty() || (has_skin(model(), guest) && !has_skin(model(), group.host));
    }
    if (count > 1) {
      draft_.say(fmt::format("joined {} objects into {}{}", count, quoted_name(host.name, "one"),
                             loses_motion && !is_rigid_ ? ", which keeps only its own skin and morph targets" : ""));
    }
    if (is_rigid_ && moves) draft_.say("made it rigid, with no skin, morph targets or animation, as it has no cages");
  }

  void drop(const std::vector<Parts>& objects) {
    if (objects.empty()) return;
    has_changed_ = true;
    std::vector<std::string> names;
    for (const Parts& parts : objects) {
      names.push_back(quoted_name(object_of(model(), parts).name, "an object"));
      for (const uint32_t part : parts) draft_.edit().shape[part] = {};
    }
    draft_.say("left out what is hidden or in another scene: " + some_of(names));
  }

  void drop_rig() {
    Model& model = draft_.edit();
    for (const std::vector<uint32_t>& parts : parts_by_object(model)) {
      Object& object = model.objects[model.parts[parts[0]].object];
      if (!object.is_helper || !model.shape[parts[0]].bends()) continue;
      for (const uint32_t part : parts) model.shape[part] = Host(model, Transform{}).adopted(part);
      object.instances = {Transform{}};
      object.origin = no_index;
    }
    model.joints.clear();
    model.poses.clear();
    model.rest.reset();
    model.has_animations = false;
  }

  Draft& draft_;
  Preset preset_;
  bool is_rigid_;
  std::vector<std::string> helpers_;  // The names of cages and attachments.
  bool has_changed_ = false;
};

}  // namespace

void join_objects(Draft& draft) {
  Joiner(draft).run();
}

}  // namespace lodchain
