#pragma once

#include <map>
#include <set>
#include <string>

#include "actions/action.hpp"
#include "runner/scheduling/view.hpp"

namespace runner::scheduling {

// What people did to one path over a stretch of history, which a comparison of its two ends cannot show.
struct Touch {
  git::Id cause;  // The save that gave the file its present content, or else the last that changed it.
  git::Id blob;   // What that save wrote.
  std::set<actions::Kind> kinds;
  bool on_both_sides = false;  // Of a merge.
};

actions::Kind kind_of(const git::Change& change);

// Covers the action's own file and those that it watches, in the commits behind `tip` but not behind `base`.
std::map<std::string, Touch> touches_between(const View& view, const actions::Action& action, const git::Id& base,
                                             const git::Id& tip);

}  // namespace runner::scheduling
