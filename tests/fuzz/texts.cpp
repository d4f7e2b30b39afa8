// The action language, the ledger, LFS pointers and logs.
#include <algorithm>
#include <cctype>

#include "actions/message.hpp"
#include "actions/parse.hpp"
#include "runner/error.hpp"
#include "runner/git/lfs_pointer.hpp"
#include "runner/ledger/format.hpp"
#include "runner/os/os.hpp"
#include "runner/sandbox/log.hpp"
#include "runner/steps/built_in_step.hpp"
#include "tests/fuzz/targets.hpp"

namespace fuzz {
namespace {

namespace ledger = runner::ledger;
using runner::git::LfsPointer;

bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n';
}

bool action(std::string_view input) {
  const actions::ParsedAction parsed = actions::parse_action("meshes.yml", input, runner::steps::built_ins());
  bool has_error = false;
  for (const actions::Diagnostic& diagnostic : parsed.diagnostics) {
    require(diagnostic.line >= 1 && diagnostic.column >= 1, "a diagnostic has a place");
    require(std::ranges::none_of(describe(diagnostic), is_control), "a diagnostic cannot steer a terminal");
    has_error |= diagnostic.severity == actions::Diagnostic::Severity::error;
  }
  require(has_error != parsed.action.has_value(), "a file gives an action or an error");
  require(has_error || !parsed.action->may_write(".interlinked/actions/meshes.yml"), "no run writes an action");
  return !has_error;
}

Inputs action_seeds() {
  Inputs seeds;
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_FOLDER "/tests/schemas/action/valid")) {
    seeds.push_back(runner::os::read_file(file));
  }
  return seeds;
}

// A path, then patterns, with `|` between them.
bool glob(std::string_view input) {
  auto [path, rest] = halves(input);
  std::vector<std::string> patterns;
  for (; !rest.empty(); rest = halves(rest).second) patterns.emplace_back(halves(rest).first);
  actions::GlobList list;
  try {
    list = actions::GlobList(patterns);
  } catch (const std::invalid_argument&) {
    return false;
  }
  for (const std::string& example : list.examples()) require(list.matches(example), "an example matches");
  if (!list.matches(path)) return false;
  for (size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    require(list.may_match_below(path.substr(0, slash)), "a walk skips no folder that holds a match");
  }
  return true;
}

Inputs glob_seeds() {
  return {"art/props/Rock.obj|art/**/*.{obj,glb}|!**/*.lod[0-9].*", "a/É1.png|?\\é[!a-z].png", "docs/a/b|docs/**"};
}

// A template, `|`, and the steps' outputs.
bool message(std::string_view input) {
  const auto [pattern, outputs] = halves(input);
  const std::string filled = actions::fill_message(pattern, actions::parse_outputs(outputs), 3);
  require(std::ranges::count(filled, '\n') <= std::ranges::count(pattern, '\n'), "a value adds no line");
  require(std::ranges::count_if(filled, is_control) <= std::ranges::count_if(pattern, is_control),
          "a value adds no control character");
  return filled != pattern;
}

Inputs message_seeds() {
  return {"Cut {count}: {names} {{x}} {unset}|names=a, é\r\n x = 1=2\nnames=\x1b[1mb\n"};
}

template <typename Record>
bool decodes(std::string_view input) {
  Record record;
  try {
    record = ledger::decode<Record>(input, "record.json");
  } catch (const runner::Error&) {
    return false;
  }
  const std::string text = ledger::encode(record);
  require(ledger::encode(ledger::decode<Record>(text, "record.json")) == text, "a record survives being written");
  return true;
}

bool record(std::string_view input) {
  return std::max({decodes<ledger::Summary>(input), decodes<ledger::Run>(input), decodes<ledger::BranchProgress>(input),
                   decodes<ledger::FileHistories>(input)});
}

Inputs record_seeds() {
  const std::string id(40, 'a');
  const ledger::DueFile file{"a\xff.obj", actions::Kind::changed, id, "m", 1, 2, id, {"a.mtl"}};
  return {
      ledger::encode(ledger::Run{.number = 7,
                                 .status = ledger::Status::failed,
                                 .commit = id,
                                 .lease = {"n", 1, 60},
                                 .started = 1'700'000'000,
                                 .seconds = 1.5,
                                 .count = 1,
                                 .files = {file},
                                 .outputs = {{"a.lod0.obj", id, id}}}),
      ledger::encode(
          ledger::Summary{2, 7, {7}, 2, {1}, 3, {{"main", id}}, {{"m", {"m", {"a"}, 2, 5, {{"main", "a", "b"}}}}}}),
      ledger::encode(ledger::BranchProgress{{"a.yml", {id, {file}, true, id}}}),
      ledger::encode(ledger::FileHistories{{"a.obj",
                                            {{{id, 1}},
                                             {{id, 2}},
                                             {{.source = id, .inputs = {{"a.mtl", id}}, .scores = {{"looks", 0.5}}}},
                                             {"b.obj"}}}})};
}

bool pointer(std::string_view input) {
  const auto parsed = LfsPointer::parse(input);
  require(!parsed || LfsPointer::parse(parsed->text()) == parsed, "a pointer survives being written");
  return parsed.has_value();
}

Inputs pointer_seeds() {
  return {LfsPointer::to("mesh").text()};
}

// A secret, `|`, and what a step prints, which arrives in pieces.
bool log(std::string_view input) {
  const auto [secret, text] = halves(input);
  const runner::secrets::Mask mask(actions::Variables{{"KEY", std::string(secret)}});
  std::string logged, pending, streamed;
  runner::sandbox::LogFilter filter([&](std::string_view lines) { logged += lines; }, mask);
  const size_t piece = 1 + input.size() % 13;
  for (size_t at = 0; at < text.size(); at += piece) {
    filter.write(text.substr(at, piece));
    streamed += mask.take_settled(pending += text.substr(at, piece));
  }
  filter.finish();
  require(streamed + mask.conceal(pending) == mask.conceal(text), "pieces are masked as the whole is");
  require(std::ranges::none_of(logged, is_control), "a log cannot steer a terminal");
  // Other secrets can be spelt by what a log puts in: stars, a tilde and U+FFFD.
  const bool is_plain = std::ranges::all_of(secret, [](unsigned char c) { return std::isalnum(c) != 0; });
  require(!is_plain || secret.empty() || !logged.contains(secret), "a log holds no secret");
  return mask.found_in(text).has_value();
}

Inputs log_seeds() {
  return {"hunter2hunter2|key: hunter2\x1b[31m hunter2\r\nhttps://me:word@example.com/ \xff\r50%\n",
          "a \"b\"/c&d+é\nsecond line|a \"b\"/c&d+é\nsecond line, a%20%22b%22%2Fc%26d"};
}

}  // namespace

std::vector<Target> text_targets() {
  return {{"action", action, action_seeds}, {"glob", glob, glob_seeds},      {"message", message, message_seeds},
          {"ledger", record, record_seeds}, {"lfs", pointer, pointer_seeds}, {"log", log, log_seeds}};
}

}  // namespace fuzz
