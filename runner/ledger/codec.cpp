#include "runner/ledger/codec.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runner/os/error.hpp"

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
  field("settings", run.settings);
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
  static Json write(std::string& text) {
    Json json = text;
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return json;
    try {
      json.dump();
      return json;
    } catch (const Json::type_error&) {
      return std::vector<std::uint8_t>(text.begin(), text.end());
    }
  }

  template <typename T>
  static Json write(std::vector<T>& values) {
    Json list = Json::array();
    for (T& value : values) list.push_back(write(value));
    return list;
  }

  // A list of pairs, because an object's key cannot be a list of bytes.
  template <typename T>
  static Json write(std::map<std::string, T>& values) {
    Json list = Json::array();
    for (auto& [key, value] : values) {
      std::string name = key;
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

  template <typename T>
  static void read(const Json& json, std::map<std::string, T>& values) {
    for (const Json& pair : json.get_ref<const Json::array_t&>()) {
      std::string key;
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

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

template <typename Record>
std::string encode(const Record& record) {
  Record copy = record;
  Json json = Writer::write(copy);
  if constexpr (std::is_same_v<Record, Summary>) json["version"] = format_version;
  return json.dump() + '\n';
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
