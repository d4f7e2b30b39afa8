#include "runner/worker/protocol.hpp"

#include <nlohmann/json.hpp>

template <>
struct nlohmann::adl_serializer<std::chrono::milliseconds> {
  static void to_json(json& value, std::chrono::milliseconds time) { value = time.count(); }
  static void from_json(const json& value, std::chrono::milliseconds& time) {
    time = std::chrono::milliseconds(value.get<std::int64_t>());
  }
};

template <>
struct nlohmann::adl_serializer<std::optional<std::chrono::milliseconds>> {
  static void to_json(json& value, const std::optional<std::chrono::milliseconds>& time) {
    if (time) value = *time;
  }
  static void from_json(const json& value, std::optional<std::chrono::milliseconds>& time) {
    if (!value.is_null()) time = value.get<std::chrono::milliseconds>();
  }
};

namespace actions {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangedFile, path, kind)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, name, run, uses, with, each_changed, env, timeout)
}  // namespace actions

namespace runner::worker {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, steps, files, environment, built_in_environment, time_limit, program, folder,
                                   secrets, most_disk, most_processes, earlier_outputs, write)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, failure, failed_files, side_files, levels, changed_files, skipped_files,
                                   values, verdicts)

namespace {

std::string to_cbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

}  // namespace

std::string encode(const Plan& plan) {
  return to_cbor(plan);
}

std::string encode(const Result& result) {
  return to_cbor(result);
}

Plan decode_plan(std::string_view bytes) {
  return nlohmann::json::from_cbor(bytes).get<Plan>();
}

Result decode_result(std::string_view bytes) {
  return nlohmann::json::from_cbor(bytes).get<Result>();
}

}  // namespace runner::worker
