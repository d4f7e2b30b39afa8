#include "runner/scheduling/owners.hpp"

#include <algorithm>

namespace runner::scheduling {

const Owners::Paths& Owners::of(const std::string& output) {
  std::set<const ledger::Run*> writers;
  for (const ledger::BlobOfRun& version : ledger_.history(output).written) {
    const ledger::Run* run = ledger_.run(version.run);
    if (run != nullptr && run->action_file == action_file_) writers.insert(run);
  }
  const auto [owners, is_new] = by_writers_.try_emplace(writers);
  if (!is_new || writers.empty()) return owners->second;

  const ledger::Run* smallest = std::ranges::min(writers, {}, [](const ledger::Run* run) { return run->files.size(); });
  for (const ledger::DueFile& file : smallest->files) {
    const auto took_it = [&](const ledger::Run* run) { return run->file(file.path) != nullptr; };
    if (std::ranges::all_of(writers, took_it)) owners->second.insert(file.path);
  }
  return owners->second;
}

}  // namespace runner::scheduling
