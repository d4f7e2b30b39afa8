#include "runner/cli/output.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include <fmt/core.h>
#include <fmt/format.h>
#include <utf8proc.h>
#include <nlohmann/json.hpp>

#include "actions/text.hpp"
#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::cli {
namespace {

using ledger::Status;

// In terminal columns: two for a wide character, none for a combining one.
std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char32_t point : actions::decode(text)) width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(point));
  return width;
}

std::string duration_of(const ledger::Run& run) {
  if (run.seconds <= 0) return "-";
  if (run.seconds < 60) return fmt::format("{:.2f} s", run.seconds);
  const auto seconds = static_cast<long>(run.seconds);
  return fmt::format("{} min {:02} s", seconds / 60, seconds % 60);
}

std::string outcome_of(const ledger::Run& run) {
  if (run.save.empty() && run.status != Status::succeeded) return run.reason;
  const std::string save =
      run.save.empty() ? "nothing to save" : fmt::format("{:.7} {}", run.save, first_line(run.message));
  return run.reason.empty() ? save : fmt::format("{}; {}", save, run.reason);
}

std::string status_of(const ledger::Run& run) {
  return fmt::format("{}{}", name_of(run.status), run.has_warning() ? " with a warning" : "");
}

std::string subject_of(const ledger::Run& run) {
  return fmt::format("{} on {}, {}", run.action, run.branch, counted(run.files.size(), "file"));
}

os::Tone tone_of(const ledger::Run& run) {
  switch (run.status) {
    case Status::queued:
      return os::Tone::warning;
    case Status::running:
      return os::Tone::busy;
    case Status::succeeded:
      return run.has_warning() ? os::Tone::warning : os::Tone::good;
    case Status::failed:
      return os::Tone::bad;
    default:
      return os::Tone::faint;
  }
}

nlohmann::ordered_json or_null(const auto& value) {
  return value == std::decay_t<decltype(value)>{} ? nlohmann::ordered_json() : nlohmann::ordered_json(value);
}

}  // namespace

std::string command_line(std::string_view command, const std::filesystem::path& in) {
  if (in.empty()) return fmt::format("runner {}", command);
  const bool takes_option = command == "start" || command.starts_with("runs");
  return fmt::format("runner {} {}{}", command, takes_option ? "--in " : "", shell_word(in.string()));
}

std::string warning_of(const Error& finding) {
  return fmt::format("{} {}\n  {}", painted(os::Tone::warning, "warning:"), printable(finding.what()),
                     printable(finding.cure()));
}

std::string aligned(Table table) {
  for (Cell& heading : table.front()) heading.tone = os::Tone::strong;
  std::vector<std::size_t> widths(table.front().size() - 1);
  for (auto& row : table) {
    for (Cell& cell : row) cell.text = actions::one_line(printable(cell.text));
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i].text));
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += painted(row[i].tone, row[i].text);
      text += i < widths.size() ? std::string(widths[i] - width_of(row[i].text) + 2, ' ') : "\n";
    }
  }
  return text;
}

std::string news_of(const ledger::Run& run) {
  if (run.status == Status::running) return beginning_of(run);
  if (run.status == Status::queued) return printable(fmt::format("{}: {}", subject_of(run), run.reason));
  // The mistake in an action file that no machine has seen yet.
  if (run.number == 0) return printable(run.reason) + " (see `runner check`)";
  return painted(tone_of(run), fmt::format("Run {} {}", run.number, status_of(run))) +
         printable(
             fmt::format("{}: {}{}", run.seconds > 0 ? " after " + duration_of(run) : "", outcome_of(run),
                         run.status == Status::failed ? fmt::format(" (see `runner runs log {}`)", run.number) : ""));
}

std::string beginning_of(const ledger::Run& run) {
  return painted(os::Tone::busy, fmt::format("Run {} began", run.number)) + ": " + printable(subject_of(run));
}

std::string table_of(std::span<const ledger::Run> runs) {
  Table rows{{"RUN", "ACTION", "BRANCH", "STATUS", "MACHINE", "TIME", "SAVE"}};
  for (const ledger::Run& run : runs) {
    rows.push_back({run.number != 0 ? std::to_string(run.number) : "-", run.action, run.branch,
                    Cell(status_of(run), tone_of(run)), run.machine.empty() ? "-" : run.machine, duration_of(run),
                    outcome_of(run)});
  }
  return aligned(std::move(rows));
}

std::string json_of(std::span<const ledger::Run> runs) {
  auto list = nlohmann::ordered_json::array();
  for (const ledger::Run& run : runs) {
    list.push_back({{"number", or_null(run.number)},
                    {"action", run.action},
                    {"status", name_of(run.status)},
                    {"machine", or_null(run.machine)},
                    {"branch", run.branch},
                    {"commit", run.commit},
                    {"count", run.count},
                    {"seconds", run.seconds},
                    {"save", or_null(run.save)},
                    {"message", run.save.empty() ? run.reason : run.message},
                    {"reason", run.reason},
                    {"started", or_null(run.started)}});
  }
  return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace runner::cli
