#include "lodchain/fbx_to_glb/curves.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// In seconds. FBX 2019.5 brought a longer one, which a file asks for with any code but 127.
double tick_of(const Document& document) {
  const Record& code = document.header()["OtherFlags"]["TCDefinition"];
  return code.values.empty() || code.integer() == 127 ? 1 / 46'186'158'000.0 : 1 / 141'120'000.0;
}

size_t component_of(std::string_view key) {
  return key == "d|Y" ? 1 : key == "d|Z" ? 2 : 0;
}

}  // namespace

Take::Track Take::read_track(const Document& document, const Object& curve_node, double tick) {
  Track track;
  for (const Record& property : curve_node["Properties70"].children) {
    if (!property.text().starts_with("d|")) continue;
    track.defaults[component_of(property.text())] = property.number(property_value_at);
  }
  for (const auto& [source, key] : curve_node.sources) {
    if (source->is("AnimationCurve")) track.curves[component_of(key)] = read_curve(document, *source, tick);
  }
  return track;
}

Take::Take(const Document& document, const Object& stack) : name(stack.name) {
  const double tick = tick_of(document);
  double first_key = INFINITY;
  const std::vector layers = stack.children("AnimationLayer");
  for (const Object* layer : layers) {
    if (layer->number("Mute", 0) != 0) continue;
    for (const Object* curve_node : layer->children("AnimationCurveNode")) {
      Track track = read_track(document, *curve_node, tick);
      if (layer != layers.front()) {
        track.weight = layer->number("Weight", 100) / 100;
        track.adds = layer->number("BlendMode", 0) == 0;
      }
      for (const Curve& curve : track.curves) {
        if (!curve.times.empty()) first_key = std::min(first_key, curve.times.front());
      }
      for (const auto& [target, property] : curve_node->targets) {
        if (!property.empty()) tracks_[{target, property}].push_back(track);
      }
    }
  }
  start_ = stack.number("LocalStart", 0) * tick;
  stop_ = stack.number("LocalStop", 0) * tick;
  if (stop_ > start_) return;
  start_ = std::isfinite(first_key) ? first_key : 0;
  stop_ = INFINITY;
}

Vec3d Take::value(const Object& object, std::string_view property, Vec3d at_rest, double time) const {
  const auto found = tracks_.find({&object, property});
  if (found == tracks_.end()) return at_rest;
  std::array value{at_rest.x, at_rest.y, at_rest.z};
  for (const Track& track : found->second) {
    for (size_t k = 0; k < value.size(); ++k) {
      const std::optional own = track.curves[k].times.empty() ? track.defaults[k] : track.curves[k].at(start_ + time);
      if (!own) continue;
      const double full = !track.adds ? *own : property == "Lcl Scaling" ? value[k] * *own : value[k] + *own;
      value[k] = std::lerp(value[k], full, track.weight);
    }
  }
  return {value[0], value[1], value[2]};
}

void Take::add_key_times(const Object& object, std::string_view property, std::vector<double>& times) const {
  const auto found = tracks_.find({&object, property});
  if (found == tracks_.end()) return;
  for (const Track& track : found->second) {
    for (const Curve& curve : track.curves) {
      for (const double time : curve.times) times.push_back(std::clamp(time, start_, stop_) - start_);
    }
  }
}

}  // namespace lodchain::fbx_to_glb
