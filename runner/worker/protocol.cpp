#include "runner/worker/protocol.hpp"

#include <fstream>

#include <nlohmann/json.hpp>

#include "actions/message.hpp"
#include "actions/text.hpp"
#include "runner/error.hpp"
#include "runner/text.hpp"

using Json = nlohmann::json;

template <>
struct nlohmann::adl_serializer<std::chrono::milliseconds> {
  static void to_json(Json& value, std::chrono::milliseconds time) { value = time.count(); }
  static void from_json(const Json& value, std::chrono::milliseconds& time) {
    time = std::chrono::milliseconds(value.get<std::int64_t>());
  }
};

template <>
struct nlohmann::adl_serializer<std::optional<std::chrono::milliseconds>> {
  static void to_json(Json& value, const std::optional<std::chrono::milliseconds>& time) {
    value = time ? Json(*time) : Json();
  }
  static void from_json(const Json& value, std::optional<std::chrono::milliseconds>& time) {
    if (!value.is_null()) time = value.get<std::chrono::milliseconds>();
  }
};

template <>
struct nlohmann::adl_serializer<actions::ProjectPath> {
  static void to_json(Json& value, const actions::ProjectPath& path) { value = path.str(); }
  static void from_json(const Json& value, actions::ProjectPath& path) {
    path = actions::ProjectPath(value.get<std::string>());
  }
};

template <>
struct nlohmann::adl_serializer<actions::GlobList> {
  static void to_json(Json& value, const actions::GlobList& globs) { value = globs.patterns(); }
  static void from_json(const Json& value, actions::GlobList& globs) {
    globs = actions::GlobList(value.get<std::vector<std::string>>());
  }
};

template <>
struct nlohmann::adl_serializer<const actions::BuiltIn*> {
  static void to_json(Json& value, const actions::BuiltIn* step) { value = step != nullptr ? step->name() : ""; }
  static void from_json(const Json& value, const actions::BuiltIn*& step) {
    const auto name = value.get<std::string>();
    step = name.empty() ? nullptr : &runner::steps::built_in_named(name);
  }
};

namespace actions {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangedFile, path, kind)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Value, number, is_share, words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(With::Override, files, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(With, values, overrides)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, name, run, uses, with, each_changed, env, timeout)
}  // namespace actions

namespace runner::steps {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectFiles::Entry, path, is_output, is_given)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, file, with, write, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileResult, step, path, is_deleted, failure, warning, scores, outputs, removed,
                                   refused, inputs, log)
}  // namespace runner::steps

namespace runner::worker {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Instructions, steps, files, write, environment, built_in_environment, secrets,
                                   time_limit, program, folder, most_disk, most_processes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Began, step, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Query, kind, path)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, status, path, cause, bytes, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryShort, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ended, failure, values, results, reported, postponed)

namespace {

template <std::size_t Index = 0>
Message message_from(std::size_t index, const Json& body) {
  using Body = std::variant_alternative_t<Index, Message>;
  if constexpr (Index + 1 < std::variant_size_v<Message>) {
    if (index != Index) return message_from<Index + 1>(index, body);
  }
  if constexpr (std::is_empty_v<Body>) {
    return Body();
  } else {
    return body.get<Body>();
  }
}

}  // namespace

std::string encode(const Message& message) {
  Json pair = Json::array({message.index(), nullptr});
  std::visit(
      [&]<typename Body>(const Body& body) {
        if constexpr (!std::is_empty_v<Body>) pair[1] = body;
      },
      message);
  std::string bytes;
  Json::to_cbor(pair, bytes);
  return bytes;
}

Message decode(std::string_view bytes) {
  const Json pair = Json::from_cbor(bytes);
  return message_from(pair.at(0), pair.at(1));
}

std::string failure_in(std::span<const actions::Step> steps, const Began& place, std::string_view cause) {
  return fmt::format("step {} ({}) {}{}", place.step + 1, steps[place.step].name, cause,
                     place.file.empty() ? "" : ", on " + shown(place.file));
}

std::string with_scores(std::string_view values, const steps::BuiltInStep& step,
                        std::span<const steps::FileResult> results) {
  actions::Variables scores, all = actions::parse_outputs(values);
  step.add_scores({}, scores);
  step.add_scores(results, all);
  // ifile's script reads the first line of a key, so there must be only one.
  std::string text;
  for (const std::string_view line : actions::split(values, '\n')) {
    if (!line.empty() && !scores.contains(std::string(line.substr(0, line.find('='))))) text.append(line) += '\n';
  }
  for (const auto& [key, unused] : scores) text += fmt::format("{}={}\n", key, all[key]);
  return text;
}

void append_results(const std::filesystem::path& file, std::span<const steps::FileResult> results) {
  std::string bytes;
  for (const steps::FileResult& result : results) {
    const std::string message = encode(result);
    bytes += fmt::format("{} {}", message.size(), message);
  }
  if (!(std::ofstream(file, std::ios::binary | std::ios::app) << bytes).flush())
    throw Error("cannot write " + file.string());
}

std::vector<steps::FileResult> results_in(std::string_view bytes) {
  std::map<ProjectPath, steps::FileResult> latest;
  try {
    for (std::size_t size = 0; !bytes.empty(); bytes = bytes.substr(size)) {
      size = std::stoul(std::string(bytes.substr(0, 20)));
      bytes = bytes.substr(bytes.find(' ') + 1);
      const auto result = std::get<steps::FileResult>(decode(bytes.substr(0, size)));
      steps::built_in_named(result.step);
      if (!result.scores.empty()) latest[result.path] = result;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a script's own doing
  }
  std::vector<steps::FileResult> results;
  results.reserve(latest.size());
  for (auto& [path, result] : latest) results.push_back(std::move(result));
  return results;
}

}  // namespace runner::worker
