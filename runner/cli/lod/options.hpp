#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actions/glob.hpp"
#include "lodchain/batch.hpp"

namespace runner::cli {

struct LodOptions {
  std::vector<std::string> paths;
  lodchain::SettingsFor settings_for;
  bool json = false;
  bool step = false;  // As the built-in step, which takes its files from standard input.
};

// Absent once it has printed the help. Throws UsageError.
std::optional<LodOptions> parse_lod_options(const std::vector<std::string>& arguments);

// Whether a level of `mesh` may name `file` in a run whose `needs.write` is `write`. A run that does not save the
// levels either only checks them, or hands them to a later step, so there any file will do.
bool is_saved_with_chain(const actions::GlobList& write, std::filesystem::path mesh, const lodchain::Settings& settings,
                         const std::filesystem::path& file);

}  // namespace runner::cli
