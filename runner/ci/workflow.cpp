#include "runner/ci/workflow.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "runner/error.hpp"
#include "runner/text.hpp"
#include "workflow_examples.hpp"

namespace runner::ci {
namespace {

void require_plain(std::string_view option, std::string_view value) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || std::string_view("._-+~:/").contains(letter);
  };
  if (value.empty() || value.starts_with('-') || value.ends_with(':') || !std::ranges::all_of(value, is_plain)) {
    throw UsageError(fmt::format("{} cannot be {}", option, shown(value)),
                     "Use letters, digits and ._-+~:/ only. The branch or tag goes in --source-ref.");
  }
}

void replace_once(std::string& text, std::string_view from, std::string_view to) {
  text.replace(text.find(from), from.size(), to);
}

}  // namespace

Workflow workflow_for(const std::string& host, const std::string& source, const std::string& ref) {
  Workflow workflow{".gitlab-ci.yml", gitlab_example};
  if (host == "github") workflow = {".github/workflows/runner.yml", github_example};
  if (host == "gitea") workflow = {".gitea/workflows/runner.yml", gitea_example};

  require_plain("--source-ref", ref);
  if (host == "gitlab") {
    replace_once(workflow.text, "REF: \"main\"", fmt::format("REF: \"{}\"", ref));
  } else {
    replace_once(workflow.text, "runner@main", "runner@" + ref);
  }
  if (source.empty()) return workflow;

  require_plain("--source", source);
  if (host == "github" ? source.contains(':') || std::ranges::count(source, '/') != 1 : !source.contains("://")) {
    throw UsageError(fmt::format("{} cannot fetch runner from {}", host, source),
                     host == "github" ? "Give OWNER/REPOSITORY." : "Give the repository's URL.");
  }
  const std::size_t place = workflow.text.find(source_placeholder);
  const std::size_t reminder = workflow.text.find(" #", place);
  workflow.text.erase(reminder, workflow.text.find('\n', reminder) - reminder);
  workflow.text.replace(place, source_placeholder.size(), source);
  return workflow;
}

}  // namespace runner::ci
