#include "runner/steps/built_in_step.hpp"

#include <algorithm>
#include <array>

#include "runner/error.hpp"
#include "runner/steps/lod_chain/step.hpp"
#include "runner/text.hpp"

namespace runner::steps {

actions::BuiltIns built_ins() {
  static const std::array<const actions::BuiltIn*, 1> all{&lod_chain::step()};
  return all;
}

const BuiltInStep& built_in_named(std::string_view name) {
  const auto found = std::ranges::find(built_ins(), name, &actions::BuiltIn::name);
  if (found == built_ins().end()) throw Error(fmt::format("there is no built-in step {}", shown(name)));
  return static_cast<const BuiltInStep&>(**found);
}

std::string advice_of(std::span<const FileResult> results) {
  const auto has_warning = [](const FileResult& result) { return result.failure.empty() && !result.warning.empty(); };
  const auto first = std::ranges::find_if(results, has_warning);
  if (first == results.end()) return "";
  const auto others = std::count_if(first + 1, results.end(), has_warning);
  return fmt::format("{} needs attention: {}{}", shown(first->path), first->warning,
                     others == 0 ? "" : fmt::format(" (and {} more, in the log)", others));
}

}  // namespace runner::steps
