// Starting processes and talking to them.

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <ranges>
#include <set>

#define BOOST_PROCESS_V2_SEPARATE_COMPILATION
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>
// Boost 1.86 replaced this header with a library.
#if __has_include(<boost/process/v2/src.hpp>)
#include <boost/process/v2/src.hpp>
#endif

#include "runner/os/posix.hpp"

namespace runner::os {
namespace {

namespace asio = boost::asio;
namespace process = boost::process::v2;
using Failure = boost::system::error_code;
using Sink = Command::Sink;
using MessageSize = std::uint64_t;  // Goes before each message.

constexpr auto time_to_clean_up = std::chrono::seconds(1);

// The processes that a Child waits for. The lock is held from before one starts until it is listed.
std::mutex children_mutex;
std::set<pid_t> children;

std::string header_of(std::string_view message) {
  const MessageSize size = message.size();
  return {reinterpret_cast<const char*>(&size), sizeof size};
}

// Turns a stream's pieces into whole messages.
Sink in_messages(Sink on_message) {
  return [on_message = std::move(on_message), pending = std::string()](std::string_view piece) mutable {
    pending += piece;
    for (MessageSize size = 0; pending.size() >= sizeof size; pending.erase(0, sizeof size + size)) {
      std::memcpy(&size, pending.data(), sizeof size);
      if (pending.size() - sizeof size < size) return;
      on_message(std::string_view(pending).substr(sizeof size, size));
    }
  };
}

// A socket or a file, unlike a pipe, raises no SIGPIPE when the program ignores it.
Pipe input_for(const Command& command) {
  if (!command.on_message) return {memory_file(command.input), {}};
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Finished::Cause cause_of(int status) {
  using enum Finished::Cause;
  // A shell passes its child's signal on like this.
  if (WIFEXITED(status)) return WEXITSTATUS(status) == 128 + SIGXFSZ ? file_size_limit : exit;
  const int signal = WTERMSIG(status);
  return signal == SIGKILL   ? killed
         : signal == SIGXCPU ? processor_limit
         : signal == SIGXFSZ ? file_size_limit
                             : other_signal;
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; command.inherits_environment && *entry != nullptr; ++entry) {
    if (!command.environment.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

// Boost.Process's initializer. The child shares our memory until its exec, so it makes nothing but system calls.
struct Preparation {
  const Command& command;
  std::vector<int> descriptors;  // By the number that each has in the child.
  volatile int failure = 0;

  Failure on_exec_setup(auto& launcher, const auto& program, const char* const* arguments) {
    if (place_descriptors() && (!command.detached || setsid() >= 0) &&
        (command.folder.empty() || chdir(command.folder.c_str()) == 0)) {
      reset_signals();
      // Left to the launcher, a failed exec would run the parent's exit handlers.
      execve(program.c_str(), const_cast<char* const*>(arguments), const_cast<char* const*>(launcher.env));
    }
    failure = errno;
    _exit(127);
  }

  bool place_descriptors() {
    const int count = static_cast<int>(descriptors.size());
    for (int& source : descriptors) source = fcntl(source, F_DUPFD, count);
    for (int target = 0; target < count; ++target) {
      if (dup2(descriptors[target], target) < 0) return false;
    }
    closefrom(count);
    return true;
  }

  static void reset_signals() {
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
  }
};

// Keeps our signal handlers from running in a child that still shares our memory.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

std::filesystem::path program_of(const Command& command) {
  const std::string& name = command.arguments.at(0);
  if (name.contains('/')) return name;
  const auto path = command.environment.find("PATH");
  const auto found = find_program(name, path == command.environment.end() ? std::nullopt : path->second);
  if (!found) throw Error(fmt::format("cannot start {}: it is not on PATH", name), fmt::format("Install {}.", name));
  return *found;
}

// `context` must not have done any I/O yet: the launcher would have the child reopen its descriptors, in our memory.
process::process launch(asio::io_context& context, const Command& command, int input, int output, int errors) {
  const process::filesystem::path program = program_of(command).string();
  const std::vector<std::string> arguments(command.arguments.begin() + 1, command.arguments.end());
  const auto entries = environment_of(command);
  std::vector<const char*> environment(entries.size() + 1);
  std::ranges::transform(entries, environment.begin(), &std::string::c_str);

  Preparation preparation{command,
                          {input, command.log == Command::Log::output_and_errors ? STDERR_FILENO : output,
                           command.log == Command::Log::nothing ? errors : STDERR_FILENO}};
  std::ranges::copy(command.descriptors, std::back_inserter(preparation.descriptors));

  // Whoever started us may have left it ignored, which discards every exit status.
  [[maybe_unused]] static const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  process::posix::vfork_launcher launcher;
  launcher.env = environment.data();
  Failure failure;
  const SignalsBlocked blocked;
  const std::scoped_lock lock(children_mutex);
  auto child = launcher(context.get_executor(), failure, program, arguments, preparation);
  if (!failure && preparation.failure == 0) {
    children.insert(child.id());
    return child;
  }
  if (!failure) child.wait(failure);
  errno = preparation.failure != 0 ? preparation.failure : failure.value();
  throw_errno(
      fmt::format("start {}{}{}", command.arguments[0], command.folder.empty() ? "" : " in ", command.folder.string()));
}

// One of a child's two output pipes.
class Stream {
 public:
  Stream(asio::io_context& context, Descriptor reader, Sink sink, std::string& kept)
      : pipe_(context, fcntl(reader.get(), F_DUPFD_CLOEXEC, 0)),
        sink_(sink ? std::move(sink) : Sink([&kept](std::string_view text) { kept += text; })) {}

  void follow() {
    pipe_.async_read_some(asio::buffer(block_), [this](Failure failure, std::size_t size) {
      if (size > 0) sink_({block_.data(), size});
      if (!failure && following_) follow();
    });
  }

  void stop_following() {
    following_ = false;
    pipe_.cancel();
  }

  // Takes what the pipe holds now, since a grandchild may keep it open for good.
  void drain() {
    int size = 0;
    ioctl(pipe_.native_handle(), FIONREAD, &size);
    if (size > 0) sink_(read_all(pipe_.native_handle(), size));
  }

 private:
  asio::posix::stream_descriptor pipe_;
  Sink sink_;
  bool following_ = true;
  std::array<char, 65536> block_;
};

}  // namespace

struct Child::State {
  State(const Command& command, Pipe input_pipe, Pipe output_pipe, Pipe errors_pipe)
      : input(std::move(input_pipe.writer)),
        child(launch(context, command, input_pipe.reader.get(), output_pipe.writer.get(), errors_pipe.writer.get())),
        output(context, std::move(output_pipe.reader),
               command.on_message ? in_messages(command.on_message) : command.on_output, finished.output),
        errors(context, std::move(errors_pipe.reader), command.on_errors, finished.errors),
        stop(command.stop),
        detached(command.detached) {
    if (command.time_limit) timer.expires_after(*command.time_limit);
  }

  void signal(int number) const {
    if (!ended) kill(detached ? -child.id() : child.id(), number);
  }

  void terminate() {
    if (ended || std::exchange(terminating, true)) return;
    signal(SIGTERM);
    timer.expires_after(time_to_clean_up);
    timer.async_wait([this](Failure cancelled) {
      if (!cancelled) signal(SIGKILL);
    });
  }

  void note_end() {
    ended = true;
    const int status = child.native_exit_code();
    finished.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    finished.cause = cause_of(status);
    timer.cancel();
    output.stop_following();
    errors.stop_following();
  }

  asio::io_context context;
  Finished finished;
  std::mutex sending;
  Descriptor input;
  process::process child;
  Stream output;
  Stream errors;
  asio::steady_timer timer{context, asio::steady_timer::time_point::max()};
  std::stop_token stop;
  bool detached;
  bool terminating = false;
  std::atomic<bool> ended = false;
};

Child::Child(const Command& command)
    : state_(std::make_unique<State>(command, input_for(command), make_pipe(), make_pipe())) {}

Child::~Child() {
  state_->signal(SIGKILL);
  if (Failure ignored; !state_->ended) state_->child.wait(ignored);
  const std::scoped_lock lock(children_mutex);
  children.erase(id());
}

int Child::id() const {
  return state_->child.id();
}

void Child::signal(int number) {
  state_->signal(number);
}

void Child::send(std::string_view message) {
  const std::scoped_lock lock(state_->sending);
  const std::string header = header_of(message);
  for (std::string_view rest : {std::string_view(header), message}) {
    while (!rest.empty()) {
      const auto size = TEMP_FAILURE_RETRY(::send(state_->input.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
      if (size < 0) return;
      rest.remove_prefix(size);
    }
  }
}

void Child::hang_up() {
  shutdown(state_->input.get(), SHUT_RDWR);
}

Finished Child::wait() {
  State& state = *state_;
  state.output.follow();
  state.errors.follow();
  state.timer.async_wait([&state](Failure cancelled) {
    if (cancelled || state.ended) return;
    state.finished.timed_out = true;
    state.terminate();
  });
  state.child.async_wait([&state](Failure, int) { state.note_end(); });
  const std::stop_callback on_stop(state.stop,
                                   [&state] { asio::post(state.context, [&state] { state.terminate(); }); });
  state.context.run();
  state.output.drain();
  state.errors.drain();
  return std::move(state.finished);
}

std::string Finished::ending() const {
  return cause == Cause::exit ? fmt::format("failed with exit status {}", status)
                              : fmt::format("was ended by a signal ({})", strsignal(status - 128));
}

void reap_orphans() {
  const std::scoped_lock lock(children_mutex);
  for (;;) {
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0 ||
        children.contains(ended.si_pid))
      return;
    waitpid(ended.si_pid, nullptr, WNOHANG);
  }
}

void become(const std::filesystem::path& program, std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(program.c_str(), pointers.data());
  throw Error(fmt::format("cannot start {}: {}", program.string(), std::strerror(errno)), "Install runner again.");
}

void send_to_parent(std::string_view message) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (write_all(STDOUT_FILENO, header_of(message))) write_all(STDOUT_FILENO, message);
}

std::optional<std::string> receive_from_parent() {
  MessageSize size = 0;
  const std::string header = try_read_all(STDIN_FILENO, sizeof size).value_or("");
  if (header.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, header.data(), sizeof size);
  std::string message = try_read_all(STDIN_FILENO, size).value_or("");
  return message.size() == size ? std::optional(std::move(message)) : std::nullopt;
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::optional<std::filesystem::path> find_program(std::string_view name, std::optional<std::string> path) {
  const auto runnable = [](const std::filesystem::path& file) {
    std::error_code ignored;
    return access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, ignored);
  };
  if (name.contains('/')) return runnable(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
  const char* const own_path = std::getenv("PATH");
  if (!path) path = own_path != nullptr ? own_path : "/usr/bin:/bin";
  for (const auto folder : std::views::split(*path, ':')) {
    // A relative entry would find a project's own files.
    auto file = std::filesystem::path(folder.begin(), folder.end()) / name;
    if (file.is_absolute() && runnable(file)) return file;
  }
  return std::nullopt;
}

}  // namespace runner::os
