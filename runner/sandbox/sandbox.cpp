#include "runner/sandbox/sandbox.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/ranges.h>

#include "actions/message.hpp"
#include "runner/sandbox/backend.hpp"
#include "runner/sandbox/log.hpp"
#include "runner/text.hpp"

namespace runner::sandbox {
namespace {

// The worker keeps the time limits. This much later, we do it for the worker.
constexpr auto patience = std::chrono::seconds(10);

constexpr auto passed_variables =
    std::to_array<std::string_view>({"PATH", "LANG", "LANGUAGE", "TZ", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
                                     "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"});

constexpr auto locale_categories = std::to_array<std::string_view>(
    {"LC_ALL", "LC_ADDRESS", "LC_COLLATE", "LC_CTYPE", "LC_IDENTIFICATION", "LC_MEASUREMENT", "LC_MESSAGES",
     "LC_MONETARY", "LC_NAME", "LC_NUMERIC", "LC_PAPER", "LC_TELEPHONE", "LC_TIME"});

constexpr auto certificate_variables = std::to_array<std::string_view>(
    {"SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE",
     "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "PIP_CERT", "NPM_CONFIG_CAFILE", "npm_config_cafile"});

void inherit(const auto& names, actions::Variables& variables) {
  for (const std::string_view name : names) {
    const std::string key(name);
    if (const char* const value = std::getenv(key.c_str())) variables[key] = value;
  }
}

worker::Instructions instructions_for(const Request& request) {
  worker::Instructions instructions{.steps = request.action.steps,
                                    .files = request.files,
                                    .write = request.action.write,
                                    .secrets = request.secrets,
                                    .time_limit = request.action.timeout,
                                    .most_disk = request.limits.disk,
                                    .most_processes = request.limits.processes};
  inherit(passed_variables, instructions.environment);
  inherit(locale_categories, instructions.environment);
  inherit(certificate_variables, instructions.environment);
  // The others are only to be masked.
  std::erase_if(instructions.secrets,
                [&](const auto& secret) { return !request.action.secrets.contains(secret.first); });
  return instructions;
}

// The machine's side of the protocol.
class Supervisor {
 public:
  Supervisor(const Request& request, LogFilter& log) : request_(request), log_(log) {}

  // The sandbox's program ends after every other process of the sandbox.
  Outcome run(const std::stop_token& stop) && {
    log_.write(backend_->announcement);
    os::Command command = backend_->command(instructions_);
    for (const auto& [name, value] : request_.action.env) instructions_.environment[name] = value;
    // Without scripts, files are downloaded meanwhile, and nothing can hold the worker up.
    if (request_.action.has_script()) command.time_limit = request_.action.timeout + patience;
    command.on_errors = [this](std::string_view bytes) { log_.write(bytes); };
    command.on_message = [this](std::string_view bytes) {
      std::visit([this](auto&& message) { this->hear(std::forward<decltype(message)>(message)); },
                 worker::decode(bytes));
    };
    worker_.emplace(command);
    const std::stop_callback on_stop(stop, [this] { worker_->hang_up(); });
    const os::Finished finished = worker_->wait();
    if (!has_ended_) outcome_.failure = cause_of_early_end(finished);
    const std::optional<Breach> late = monitor_ ? monitor_->finish(!outcome_.failure.empty()) : std::nullopt;
    if (breach_ || late) {
      outcome_.failure =
          breach_ ? worker::failure_in(request_.action.steps, place_, breach_->words) : "the steps " + late->words;
      outcome_.ran_out_of_disk = (breach_ ? breach_ : late)->kind == Breach::Kind::machines_disk;
    }
    return std::move(outcome_);
  }

 private:
  void hear(worker::Ready) {
    outcome_.no_network = backend_->connect(worker_->id());
    if (outcome_.no_network)
      log_.write(fmt::format("{}.\n{}\n", outcome_.no_network->what(), outcome_.no_network->cure()));
    monitor_ = backend_->monitor(worker_->id(), [this](const Breach& breach) { end_step(breach); });
    worker_->send(encode(instructions_));
  }
  void hear(worker::Began place) {
    const std::scoped_lock lock(mutex_);
    if (!breach_ && place.step < request_.action.steps.size()) place_ = std::move(place);
  }
  void hear(worker::Query&& query) {
    const worker::Reply reply = request_.answer(query);
    monitor_->excuse(reply.bytes);
    worker_->send(encode(reply));
  }
  void hear(worker::MemoryFreed) { monitor_->resume(); }
  void hear(worker::Ended&& ended) {
    static_cast<worker::Ended&>(outcome_) = std::move(ended);
    has_ended_ = true;
  }
  [[noreturn]] static void hear(const auto&) { throw Error("the worker broke its protocol"); }

  // A built-in step can fail the one file that is at fault.
  void end_step(const Breach& breach) {
    std::unique_lock lock(mutex_);
    if (breach.kind == Breach::Kind::memory && request_.action.steps[place_.step].uses != nullptr) {
      lock.unlock();
      return worker_->send(encode(worker::MemoryShort{breach.words}));
    }
    breach_ = breach;
    worker_->hang_up();
  }

  std::string cause_of_early_end(const os::Finished& finished) const {
    if (!monitor_) return "the sandbox could not be started; the log has the cause";
    if (finished.timed_out) return "the run went past its time limit (`timeout-minutes`)";
    return fmt::format("the sandbox ended early, with exit status {}", finished.status);
  }

  const Request& request_;
  LogFilter& log_;
  std::unique_ptr<Backend> backend_ = make_backend(request_);
  worker::Instructions instructions_ = instructions_for(request_);
  Outcome outcome_;
  bool has_ended_ = false;
  std::mutex mutex_;
  worker::Began place_;
  std::optional<Breach> breach_;
  std::optional<os::Child> worker_;
  std::unique_ptr<Monitor> monitor_;
};

// An action that writes nothing only checks its files, and one with a script may have no use for the outputs
// themselves.
void warn_of_unsaved_outputs(const actions::Action& action, std::span<steps::FileResult> results) {
  if (action.write.patterns().empty() || action.has_script()) return;
  for (steps::FileResult& result : results) {
    const auto is_saved = [&](const actions::ProjectPath& path) { return action.may_write(path); };
    if (!result.outputs.empty() && std::ranges::none_of(result.outputs, is_saved))
      result.warning = "its outputs are not saved; add them to `needs.write`";
  }
}

// What comes out of a sandbox is shown to others, and is not believed.
void make_safe(Outcome& outcome, const secrets::Mask& mask) {
  const auto clean = [&](std::string& text) { text = printable(log_text(mask.conceal(text))); };
  clean(outcome.failure);
  outcome.values = mask.conceal(outcome.values);
  for (auto* results : {&outcome.results, &outcome.reported}) {
    for (steps::FileResult& result : *results) {
      clean(result.failure);
      clean(result.warning);
      if (results == &outcome.reported) result.path = actions::ProjectPath(mask.conceal(result.path));
      for (auto* paths : {&result.inputs, &result.outputs, &result.removed, &result.refused}) {
        std::erase_if(*paths, [&](const actions::ProjectPath& path) { return !path.is_safe() || mask.found_in(path); });
      }
    }
  }
}

}  // namespace

Outcome run_steps(const Request& request, const Log& log, const std::stop_token& stop) {
  if (const auto missing = missing_tools(request.action); !missing.empty()) {
    return {{.failure =
                 fmt::format("`needs.tools` names what is not on this machine's PATH: {}", fmt::join(missing, ", "))}};
  }
  const secrets::Mask mask(request.secrets);
  LogFilter filter(log, mask);
  Outcome outcome = Supervisor(request, filter).run(stop);
  filter.finish();
  make_safe(outcome, mask);
  warn_of_unsaved_outputs(request.action, outcome.results);
  if (stop.stop_requested()) return {{.failure = "the run was stopped"}, true};
  return outcome;
}

std::vector<std::string> missing_tools(const actions::Action& action) {
  std::vector<std::string> missing;
  std::ranges::copy_if(action.tools, std::back_inserter(missing),
                       [](const auto& name) { return name != "runner" && !os::find_program(name); });
  return missing;
}

std::vector<std::filesystem::path> certificate_paths() {
  actions::Variables variables;
  inherit(certificate_variables, variables);
  std::vector<std::filesystem::path> paths;
  for (const auto& [name, list] : variables) {
    for (const auto path : std::views::split(list, ':')) paths.emplace_back(path.begin(), path.end());
  }
  return paths;
}

std::string save_message(const actions::Action& action, const Outcome& outcome, std::size_t count) {
  actions::Variables values = actions::parse_outputs(outcome.values);
  for (auto& [key, value] : values) value = printable(log_text(value));
  std::vector<steps::FileResult> results = outcome.results;
  for (const steps::FileResult& result : outcome.reported) {
    if (!std::ranges::binary_search(outcome.results, result.path, {}, &steps::FileResult::path))
      results.push_back(result);
  }
  const std::vector<const actions::Step*> built_in = action.built_in_steps();
  const auto named = std::ranges::find_if(results, [](const auto& result) { return !result.step.empty(); });
  if (!built_in.empty() || named != results.end()) {
    const steps::BuiltInStep& step =
        steps::built_in_named(built_in.empty() ? named->step : built_in.front()->uses->name());
    // Results that were reused never reached IFILE_OUTPUT.
    if (!action.has_script()) step.add_scores(results, values);
    values.try_emplace("verdict", step.verdict(results));
    values.try_emplace("advice", steps::advice_of(results));
  }
  std::string message = actions::fill_message(action.message, values, count);
  message.erase(message.find_last_not_of(" \n") + 1);
  return message;
}

std::string failure_of_files(std::span<const steps::FileResult> results) {
  const auto has_failed = [](const steps::FileResult& result) { return !result.failure.empty(); };
  const auto first = std::ranges::find_if(results, has_failed);
  if (first == results.end()) return "";
  const auto others = std::count_if(first + 1, results.end(), has_failed);
  return fmt::format("{}{}{}", first->failure.contains(first->path.str()) ? "" : shown(first->path) + ": ",
                     first->failure, others == 0 ? "" : fmt::format(" (and {} more)", others));
}

}  // namespace runner::sandbox
