#include <atomic>
#include <cstdio>
#include <future>
#include <list>

#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/run_text.hpp"
#include "runner/machine/machine.hpp"
#include "runner/os/host.hpp"
#include "runner/os/text.hpp"
#include "runner/sandbox/sandbox.hpp"

namespace runner::cli {
namespace {

// A machine goes on working when nobody reads its output any more.
void say(std::FILE* stream, const std::string& line) {
  std::fprintf(stream, "%s\n", line.c_str());
  std::fflush(stream);
}

machine::Listener printer(const std::string& prefix, std::atomic<bool>& has_news) {
  return {
      .run_moved =
          [prefix, &has_news](const ledger::Run& run) {
            has_news = true;
            say(stdout, prefix + news_of(run));
          },
      .trouble =
          [prefix](const Error& trouble) {
            say(stderr, sandbox::masked(fmt::format("{}error: {}\n{} This machine keeps trying.", prefix,
                                                    trouble.what(), trouble.cure())));
          },
  };
}

}  // namespace

int start(const StartOptions& options) {
  std::stop_source stop;
  const std::stop_callback on_signal(os::stop_on_signals(), [&] { stop.request_stop(); });
  std::list<machine::Site> sites;
  for (const std::filesystem::path& folder : options.projects)
    sites.emplace_back(project::Project::around(folder), options.name);
  sandbox::require_sandbox();

  machine::Slots slots(options.jobs);
  const machine::Options shared{.policy = {.only = options.only},
                                .jobs = options.jobs,
                                .slots = &slots,
                                .once = options.once,
                                .share_network = options.share_network,
                                .lease = std::chrono::seconds(options.lease)};
  std::atomic<bool> has_news = false;
  std::vector<std::future<int>> failures;
  for (machine::Site& site : sites) {
    const std::filesystem::path& root = site.project().root();
    if (!options.once) {
      say(stdout, os::printable(fmt::format(
                      "{} is switched on for {}. Push a save to set off its actions; Ctrl-C switches it off.",
                      site.identity().name, root.string())));
    }
    const std::string prefix = sites.size() > 1 ? os::printable(root.filename().string()) + ": " : "";
    failures.push_back(std::async(std::launch::async, [&, prefix] {
      try {
        return machine::serve(site, shared, printer(prefix, has_news), stop.get_token());
      } catch (...) {
        // Or the error would show only once the other projects are switched off.
        if (!options.once) stop.request_stop();
        throw;
      }
    }));
  }
  int failed = 0;
  for (std::future<int>& count : failures) failed += count.get();
  if (options.once && !has_news) say(stdout, "Nothing is waiting for this machine.");
  return options.once && failed > 0 ? 1 : 0;
}

}  // namespace runner::cli
