#include "runner/ledger/format.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/error.hpp"
#include "runner/text.hpp"

namespace runner::ledger {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 6> status_names{"queued", "running",   "succeeded",
                                                       "failed", "cancelled", "superseded"};

// Each record lists its fields once, for both directions.
void fields(auto& field, DueFile& file) {
  field("path", file.path);
  field("kind", file.kind);
  field("cause", file.cause);
  field("maker", file.maker);
  field("failed_in", file.failed_in);
  field("share", file.share);
  field("blob", file.blob);
  field("side_files", file.side_files);
  field("is_asked", file.is_asked);
}

void fields(auto& field, FileVersion& version) {
  field("path", version.path);
  field("blob", version.blob);
}

void fields(auto& field, Result& result) {
  field("settings", result.settings);
  field("source", result.source);
  field("inputs", result.inputs);
  field("outputs", result.outputs);
  field("kept", result.kept);
  field("refused", result.refused);
  field("action_file", result.action_file);
  field("run", result.run);
  field("is_reusable", result.is_reusable);
  field("warning", result.warning);
  field("scores", result.scores);
}

void fields(auto& field, Output& output) {
  field("path", output.path);
  field("before", output.before);
  field("after", output.after);
}

void fields(auto& field, Lease& lease) {
  field("nonce", lease.nonce);
  field("renewals", lease.renewals);
  field("seconds", lease.seconds);
}

void fields(auto& field, Run& run) {
  field("number", run.number);
  field("status", run.status);
  field("action", run.action);
  field("action_file", run.action_file);
  field("branch", run.branch);
  field("commit", run.commit);
  field("machine", run.machine);
  field("lease", run.lease);
  field("started", run.started);
  field("seconds", run.seconds);
  field("count", run.count);
  field("save", run.save);
  field("message", run.message);
  field("reason", run.reason);
  field("files", run.files);
  field("outputs", run.outputs);
  field("rewritten", run.rewritten);
}

void fields(auto& field, Progress& progress) {
  field("handled", progress.handled);
  field("waiting", progress.waiting);
  field("owes_older_files", progress.owes_older_files);
  field("broken", progress.broken);
}

void fields(auto& field, BlobOfRun& entry) {
  field("blob", entry.blob);
  field("run", entry.run);
}

void fields(auto& field, FileHistory& history) {
  field("taken", history.taken);
  field("written", history.written);
  field("results", history.results);
  field("side_file_of", history.side_file_of);
}

void fields(auto& field, Decline& decline) {
  field("branch", decline.branch);
  field("action_file", decline.action_file);
  field("reason", decline.reason);
}

void fields(auto& field, MachineRecord& machine) {
  field("name", machine.name);
  field("only", machine.only);
  field("jobs", machine.jobs);
  field("seen", machine.seen);
  field("declined", machine.declined);
}

void fields(auto& field, Summary& summary) {
  field("version", summary.version);
  field("last_run", summary.last_run);
  field("open_runs", summary.open_runs);
  field("pruned", summary.pruned);
  field("spared", summary.spared);
  field("commits", summary.commits);
  field("first_tips", summary.first_tips);
  field("machines", summary.machines);
}

struct Writer {
  Json object = Json::object();

  // A field that is empty, zero or false is left out.
  template <typename T>
  void operator()(const char* name, T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (value == T{}) return;
    } else if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    }
    Json written = write(value);
    if (!written.empty()) object[name] = std::move(written);
  }

  // Git's names are bytes, and JSON's strings are Unicode: other names become lists of bytes.
  static Json write(const std::string& text) {
    Json json = text;
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return json;
    try {
      json.dump();
      return json;
    } catch (const Json::type_error&) {
      return std::vector<std::uint8_t>(text.begin(), text.end());
    }
  }

  static Json write(std::string& text) { return write(std::as_const(text)); }
  static Json write(ProjectPath& path) { return write(path.str()); }

  template <typename T>
  static Json write(std::vector<T>& values) {
    Json list = Json::array();
    for (T& value : values) list.push_back(write(value));
    return list;
  }

  // A list of pairs, because an object's key cannot be a list of bytes.
  template <typename Key, typename T>
  static Json write(std::map<Key, T>& values) {
    Json list = Json::array();
    for (auto& [key, value] : values) {
      Key name = key;
      list.push_back(Json::array({write(name), write(value)}));
    }
    return list;
  }

  template <typename T>
  static Json write(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else {
      Writer writer;
      fields(writer, value);
      return std::move(writer.object);
    }
  }
};

struct Reader {
  const Json& object;

  void operator()(const char* name, auto& value) const {
    if (const auto found = object.find(name); found != object.end()) read(*found, value);
  }

  static void read(const Json& json, std::string& text) {
    if (json.is_array()) {
      const auto bytes = json.get<std::vector<std::uint8_t>>();
      text.assign(bytes.begin(), bytes.end());
    } else {
      json.get_to(text);
    }
  }

  static void read(const Json& json, ProjectPath& path) {
    std::string text;
    read(json, text);
    path = ProjectPath(std::move(text));
  }

  static void read(const Json& json, actions::Kind& kind) {
    const auto named = actions::kind_named(json.get<std::string>());
    if (!named) throw std::invalid_argument(fmt::format("{} is no kind of change", json.dump()));
    kind = *named;
  }

  static void read(const Json& json, Status& status) {
    const auto* found = std::ranges::find(status_names, json.get<std::string>());
    if (found == status_names.end()) throw std::invalid_argument(fmt::format("{} is no status", json.dump()));
    status = static_cast<Status>(found - status_names.begin());
  }

  template <typename T>
  static void read(const Json& json, std::vector<T>& values) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, values.emplace_back());
  }

  template <typename Key, typename T>
  static void read(const Json& json, std::map<Key, T>& values) {
    for (const Json& pair : json.get_ref<const Json::array_t&>()) {
      Key key;
      read(pair.at(0), key);
      read(pair.at(1), values[key]);
    }
  }

  template <typename T>
  static void read(const Json& json, T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      json.get_to(value);
    } else {
      if (!json.is_object()) throw std::invalid_argument(fmt::format("found {} for a record", json.type_name()));
      const Reader reader{json};
      fields(reader, value);
    }
  }
};

}  // namespace

std::string run_file(int number, std::string_view ending) {
  return fmt::format("runs/{}/{}{}", number / 100, number, ending);
}

int run_of_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  int number = 0;
  std::from_chars(name.begin(), name.end(), number);
  return number;
}

std::string branch_file(std::string_view branch) {
  std::string file = "branches/";
  for (const unsigned char byte : branch) {
    const bool plain = byte < 0x80 && (std::isalnum(byte) != 0 || byte == '-' || byte == '_');
    file += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return file += json_ending;
}

std::string branch_of_file(std::string_view name) {
  std::string branch;
  for (name.remove_suffix(json_ending.size()); !name.empty();) {
    unsigned char byte = name[0];
    const bool escaped = byte == '%' && name.size() >= 3;
    if (escaped) std::from_chars(name.data() + 1, name.data() + 3, byte, 16);
    branch += static_cast<char>(byte);
    name.remove_prefix(escaped ? 3 : 1);
  }
  return branch;
}

// Goes by the path up to its name's first dot, so that a mesh and its levels share a file.
std::string history_file(std::string_view path) {
  const std::uint64_t hash = stable_hash(path.substr(0, path.find('.', path.rfind('/') + 1)));
  return fmt::format("files/{}/{}.json", hash % 32, hash / 32 % 32);
}

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

template <typename Record>
std::string encode(const Record& record) {
  Record copy = record;
  return Writer::write(copy).dump() + '\n';
}

template <typename Record>
Record decode(std::string_view text, std::string_view file) {
  try {
    const Json json = Json::parse(text);
    if constexpr (std::is_same_v<Record, Summary>) {
      if (const int version = json.at("version"); version > format_version) {
        throw Error(fmt::format("the hub's ledger has format {}, and this runner knows {}", version, format_version),
                    "Install the newest runner on this machine.");
      }
    }
    Record record;
    Reader::read(json, record);
    return record;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& problem) {
    throw Error(fmt::format("{} in the hub's ledger is damaged: {}", file, problem.what()),
                "Begin a new ledger with `git push origin :refs/runner/ledger`, or `:runner-ledger` where the hub has "
                "that branch. No save is lost by that.");
  }
}

template std::string encode(const Summary&);
template std::string encode(const Run&);
template std::string encode(const BranchProgress&);
template std::string encode(const FileHistories&);
template Summary decode(std::string_view, std::string_view);
template Run decode(std::string_view, std::string_view);
template BranchProgress decode(std::string_view, std::string_view);
template FileHistories decode(std::string_view, std::string_view);

}  // namespace runner::ledger
