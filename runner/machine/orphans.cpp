#include "runner/machine/orphans.hpp"

#include <set>

#include <fmt/core.h>

#include "runner/machine/run_folder.hpp"
#include "runner/os/files.hpp"
#include "runner/os/hash.hpp"
#include "runner/scheduling/action_source.hpp"

namespace runner::machine {
namespace {

namespace fs = std::filesystem;
using std::chrono::seconds;

// The first sight of a lease is a file's age, so that it carries from one `start --once` to the next.
seconds time_since_first_sight(const fs::path& mark) {
  if (!fs::exists(mark)) os::write_file(mark, "");
  return std::chrono::floor<seconds>(fs::file_time_type::clock::now() - fs::last_write_time(mark));
}

}  // namespace

Orphans find_orphans(Site& site) {
  const fs::path marks = site.cache() / "leases";
  std::set<fs::path> current_marks;
  Orphans orphans;
  for (const ledger::Run& run : site.ledger().open_runs()) {
    if (run.status == ledger::Status::queued) {
      const auto action =
          scheduling::action_at(site.hub().repository(), site.hub().tips().of(run.branch), run.action_file);
      if (!action || !action->runs_on_branch(run.branch)) {
        orphans.found.push_back(
            {run, fmt::format("{} is no longer a sound action of {}", run.action_file, run.branch)});
      }
    } else if (was_abandoned_here(site, run.lease)) {
      orphans.found.push_back({run, fmt::format("runner ended on {} during the run", run.machine)});
    } else if (!run.lease.nonce.starts_with(site.identity().id)) {
      const fs::path mark = marks / fmt::format("{:016x}-{}", os::stable_hash(run.lease.nonce), run.lease.renewals);
      current_marks.insert(mark);
      const seconds left = seconds(run.lease.seconds) - time_since_first_sight(mark);
      if (left <= seconds(0)) {
        orphans.found.push_back(
            {run, fmt::format("{} gave no sign of life for {} seconds", run.machine, run.lease.seconds)});
      } else {
        orphans.next_lapse = std::min(left, orphans.next_lapse.value_or(left));
      }
    }
  }
  for (const fs::path& mark : os::entries_of(marks)) {
    if (!current_marks.contains(mark)) os::remove_tree(mark);
  }
  return orphans;
}

}  // namespace runner::machine
