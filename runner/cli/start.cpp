#include <cstdio>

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

}  // namespace

int start(const StartOptions& options) {
  const std::stop_token stop = os::stop_on_signals();
  machine::Site site(project::Project::around(options.in), options.name);
  sandbox::require_sandbox();
  if (!options.once) {
    say(stdout, os::printable(
                    fmt::format("{} is switched on for {}. Push a save to set off its actions; Ctrl-C switches it off.",
                                site.identity().name, site.project().root().string())));
  }

  bool has_news = false;
  const machine::Listener listener{
      .run_moved =
          [&](const ledger::Run& run) {
            has_news = true;
            say(stdout, news_of(run));
          },
      .trouble =
          [](const Error& trouble) {
            say(stderr, sandbox::masked(
                            fmt::format("error: {}\n{} This machine keeps trying.", trouble.what(), trouble.cure())));
          },
  };
  const int failed = machine::serve(site,
                                    {.policy = {.only = options.only},
                                     .jobs = options.jobs,
                                     .once = options.once,
                                     .share_network = options.share_network},
                                    listener, stop);
  if (options.once && !has_news) say(stdout, "Nothing is waiting for this machine.");
  return options.once && failed > 0 ? 1 : 0;
}

}  // namespace runner::cli
