// The one door to the system. common.cpp holds what every system shares; posix*.cpp and linux.cpp hold the rest.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <expected>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "runner/error.hpp"

namespace runner::os {

// Files

// An open file, pipe or socket, closed with its owner.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

// Throws Error with "cannot ACT" and the cause that errno holds.
[[noreturn]] void throw_errno(std::string_view act);

std::expected<std::string, std::errc> try_read_file(const std::filesystem::path& path);
// Both throw Error, naming the file and the cause.
std::string read_file(const std::filesystem::path& path);
// Replaces the file by a rename, so that nobody sees half of it. Creates its folder.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// For folders that others change meanwhile: what is missing or cannot be listed has no entries, and no age.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);
bool is_older_than(const std::filesystem::path& path, std::chrono::seconds age);
void touch(const std::filesystem::path& path);
// Removes a folder, also where a step took its permissions away. Follows no link and never throws.
void remove_tree(const std::filesystem::path& path) noexcept;

struct FileStatus {
  std::filesystem::file_type type = std::filesystem::file_type::not_found;  // `none` where it cannot be read.
  std::uintmax_t size = 0;
  bool is_executable = false;
  std::string stamp;  // Changes with the file, and no program can set it back.
};
// Of a link itself, and not of its target.
FileStatus status_of(const std::filesystem::path& path);
// Returns once any further change in `folder` is sure to show in a stamp. False on a disk where that never holds.
bool settle_stamps(const std::filesystem::path& folder);

// These three follow no link below `root`, which a step may have put there.
bool is_plain_file(const std::filesystem::path& root, const std::filesystem::path& path);
// Absent unless it is a plain file. Reads at most `limit` bytes.
std::optional<std::string> read_plain_file(const std::filesystem::path& path, std::size_t limit);
// Creates its folders too, and returns its stamp. Throws Error.
std::string create_file(const std::filesystem::path& root, const std::filesystem::path& path, std::string_view bytes,
                        bool is_executable);

bool is_ours(const std::filesystem::path& path);
bool may_write(const std::filesystem::path& path);
// Whether a file that is created in `folder` would be shared with a group that `file` is not.
bool lacks_group_of(const std::filesystem::path& folder, const std::filesystem::path& file);
// The bytes that can still be written under `folder`. None where no more files can be made.
std::uintmax_t room_in(const std::filesystem::path& folder);
// Whether another program's words hold the system's own for a full disk or a used-up quota.
bool tells_of_full_disk(std::string_view words);

// Locks and file events

// A lock on a folder. The system lifts it when its process dies, however that happens.
class FolderLock {
 public:
  enum class Sharing { exclusive, shared };

  // Creates the folder, and waits for the lock.
  explicit FolderLock(const std::filesystem::path& folder, Sharing sharing = Sharing::exclusive);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // A child that inherits this keeps the lock, should its parent be killed.
  int descriptor() const { return folder_.get(); }
  // From now on only such children hold it.
  void leave_to_children() { folder_.close(); }
  // False for a folder that does not exist.
  static bool is_held(const std::filesystem::path& folder);

 private:
  Descriptor folder_;
};

// Sleeps until a file changes in a watched folder, without using the processor.
class Watcher {
 public:
  enum class Depth { folder, tree };

  Watcher();
  // Call again after each change, to take in new folders. False where changes could go unseen: the folder is missing
  // or on a network drive, or the system has no watches left.
  bool watch(const std::filesystem::path& folder, Depth depth);
  // True when a file changed, false after `wake` or the time limit. Git's `.lock` files do not count.
  bool wait(std::optional<std::chrono::milliseconds> time_limit);
  // From any thread.
  void wake() const;

 private:
  bool read_changes() const;

  Descriptor changes_;
  Descriptor wakes_;
};

// Other processes

struct Command {
  // Which of the program's streams go straight to this process's standard error.
  enum class Log { nothing, errors, output_and_errors };
  using Sink = std::function<void(std::string_view)>;

  std::vector<std::string> arguments;  // The first is the program, looked up on PATH.
  std::filesystem::path folder;        // Empty: the current one.
  // Changes to this process's environment; an absent value removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  bool inherits_environment = true;
  std::string input;
  // Puts the program in a session of its own, where it can neither prompt on the terminal nor get its Ctrl-C.
  bool detached = false;
  std::optional<std::chrono::milliseconds> time_limit;
  std::stop_token stop;  // A stop, like the time limit, asks it to end, and kills it a second later.
  Log log = Log::nothing;
  // Where set, these get the text as it comes, on the calling thread, and Finished holds none of it.
  Sink on_output, on_errors;
  // Where set, the program's standard input and output carry messages, and this gets each in the same way.
  Sink on_message;
  std::vector<int> descriptors;  // Open files that the program gets as 3, 4 and so on. It inherits no others.
};

struct Finished {
  enum class Cause { exit, killed, processor_limit, file_size_limit, other_signal };

  int status = 0;  // 128 plus the signal's number, for a signal.
  Cause cause = Cause::exit;
  bool timed_out = false;
  std::string output;
  std::string errors;

  bool ok() const { return status == 0; }
  // "failed with exit status 3", or "was ended by a signal (Killed)".
  std::string ending() const;
};

// A program that runs beside its owner, and is killed with it.
class Child {
 public:
  // Throws Error when it cannot be started. `command` must outlive the constructor only.
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // These four may be called from any thread. A message to a program that has ended is dropped.
  int id() const;
  void signal(int number);
  void send(std::string_view message);
  void hang_up();

  // Collects the output, and applies the time limit and the stop, until the program ends. Call it once.
  // A program that writes more than a pipe holds pauses until then.
  Finished wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Runs a program to its end, from any thread. Throws Error when it cannot be started.
// What the program's own children write after its end is not waited for.
Finished run(const Command& command);
// Hands this process's terminal and exit status over to another program. Throws Error.
[[noreturn]] void become(const std::filesystem::path& program, std::vector<std::string> arguments);
// The executable file that `name` stands for, on `path` (this process's PATH if absent) unless it has a slash.
std::optional<std::filesystem::path> find_program(std::string_view name, std::optional<std::string> path = {});

// This process

// The other end of `Command::on_message`. Nothing is received once the parent has hung up or gone.
void send_to_parent(std::string_view message);
std::optional<std::string> receive_from_parent();

// Empty where it is not set.
std::string variable(const char* name);
// An absent value removes it. Call before starting any thread.
void set_variable(const std::string& name, const std::optional<std::string>& value);
// Ends it after that much processor time, or with its parent, and refuses it more memory. 0 is no limit on memory.
void limit_self(std::chrono::seconds processor_time, std::uint64_t memory);
// Trades memory for fewer page faults, in a process that computes a lot. Call it once, at the start.
void prepare_heap(bool is_shared_by_threads);
// Those that it may use.
int processor_count();
// Moves the calling thread off a processor that `current_processor` named on another.
int current_processor();
void leave_processor(int processor);

// From now on Ctrl-C, SIGTERM and a closed terminal ask for a stop, and a second one ends the process.
// A closed pipe no longer does. Call before starting any thread.
std::stop_token stop_on_signals();
// From now on those and a closed pipe end the process as usual, but only once nothing is Uninterrupted.
void defer_signals();
class Uninterrupted {
 public:
  // Does not return once a signal has come.
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

// The computer, its user's folders, and the installation

std::string host_name();
// Without a final slash; empty where the user has none.
std::filesystem::path home_folder();
// The user's XDG folders, each ending in /runner. They may not exist yet.
std::filesystem::path config_folder();
std::filesystem::path data_folder();
std::filesystem::path state_folder();
std::filesystem::path cache_folder();
// PREFIX/bin/runner, and PREFIX/lib/runner with the other programs and the libraries that ship with them.
std::filesystem::path runner_program();
std::filesystem::path private_folder();

// The terminal

// Whether a person is at the other end, and whether their terminal also obeys control codes.
bool is_interactive(std::FILE* stream);
bool is_terminal(std::FILE* stream);

enum class Tone { plain, strong, faint, good, busy, warning, bad };
// `text` for that stream: in colour on a terminal, unless NO_COLOR is set.
std::string painted(Tone tone, std::string_view text, std::FILE* stream = stdout);
// Prints and flushes one line, and goes on when nobody reads it any more.
void print_line(const std::string& line, std::FILE* stream = stdout);
// Straight to standard error, whatever other programs have done to it.
void write_log(std::string_view text);
// Prints a failure with its cure, and returns the exit status that it calls for.
int report(const std::exception& failure);

// Reads a line that is typed after the prompt.
std::string ask(std::string_view prompt);
// The same without showing it. Throws Error when the person gives up, or pastes several lines.
std::string ask_unseen(std::string_view prompt);

// One line on standard error that says what long work is doing, and for how long. Nothing unless that is a terminal.
class StatusLine {
 public:
  explicit StatusLine(std::string text = {});
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  // From any thread. No text takes the line away, and sets its clock back.
  void set(std::string text);
  // Takes the line away for as long as the result lives, to make room for other output.
  [[nodiscard]] std::unique_lock<std::mutex> hide();

 private:
  void paint(const std::stop_token& stop);

  std::string text_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable_any timer_;
  std::jthread painter_;
};

// Its two ends on each system. Erasing is safe in a signal handler.
void draw_status(std::string_view text);
void erase_status();

}  // namespace runner::os
