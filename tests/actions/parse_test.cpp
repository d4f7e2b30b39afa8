#include <regex>

#include <gmock/gmock.h>

#include "actions/parse.hpp"
#include "runner/os/os.hpp"
#include "runner/steps/built_in_step.hpp"
#include "tests/support/scratch.hpp"

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

using runner::os::read_file;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const fs::path samples = SOURCE_FOLDER "/tests/schemas/action";
const std::string on = "on: push\n";
const std::string one_step = "steps:\n  - run: ls\n";

actions::ParsedAction parse_action(const std::string& file, std::string_view text) {
  return actions::parse_action(file, text, runner::steps::built_ins());
}

std::string report(const std::string& text) {
  std::string lines;
  for (const auto& diagnostic : parse_action("a.yml", text).diagnostics) lines += describe(diagnostic) + "\n";
  return lines;
}

std::string with_paths(const std::string& paths) {
  return "on:\n  push:\n    paths: " + paths + "\n" + one_step;
}

TEST(Parse, DefaultTimeLimitDoesNotCutAStepsOwn) {
  const std::string steps = "steps: [{run: ls, timeout-minutes: 90}]\n";
  EXPECT_EQ(parse_action("a.yml", on + steps).action->timeout, 120min);
  EXPECT_EQ(parse_action("a.yml", on + steps + "timeout-minutes: 5\n").action->timeout, 5min);
}

TEST(Parse, AgreesWithTheSchemaOnItsSamples) {
  for (const auto& sample : fs::directory_iterator(samples / "valid")) {
    EXPECT_EQ(report(read_file(sample)), "") << sample;
  }
  for (const auto& sample : fs::directory_iterator(samples / "invalid")) {
    EXPECT_FALSE(parse_action("a.yml", read_file(sample)).action) << sample;
  }
}

TEST(Parse, ReadsEveryKeyAlsoAsWindowsSavesIt) {
  const std::string clean = read_file(samples / "valid/every-key.yml");
  for (const std::string& text : {clean, "\xEF\xBB\xBF" + std::regex_replace(clean, std::regex("\n"), "\r\n")}) {
    const actions::Action action = parse_action("a.yaml", text).action.value();
    EXPECT_EQ(action.name, "Every key");
    EXPECT_TRUE(action.watches("Props/a.glb") && !action.watches("Props/Drafts/a.glb"));
    EXPECT_TRUE(action.runs_on_branch("release/1") && !action.runs_on_branch("topic"));
    EXPECT_EQ(action.kinds.size(), 3);
    EXPECT_THAT(action.outputs_of, ElementsAre("export"));
    EXPECT_EQ(action.runs_on, "team");
    EXPECT_THAT(action.tools, ElementsAre("python3"));
    EXPECT_FALSE(action.network);
    EXPECT_EQ(action.env, (actions::Variables{{"QUALITY", "3"}, {"DRY", "true"}, {"EMPTY", ""}}));
    EXPECT_EQ(action.timeout, 5min);
    EXPECT_THAT(options_of(action.steps.at(0).with.values),
                ElementsAre("--budget=0.1", "--cap=4000", "--floor=100", "--force=true", "--levels=3", "--looks=0.9",
                            "--surface=0"));
    EXPECT_EQ(action.steps.at(1).run, "mkdir -p Reports\nls Props > Reports/props.txt\n");
    EXPECT_EQ(action.steps.at(1).timeout, 30s);
    EXPECT_EQ(action.message, "Props: {count}");
  }
}

TEST(Parse, TakesLoneCarriageReturnsAndAPlaceInCapitals) {
  EXPECT_EQ(parse_action("a.yml", "on: push\rruns-on: Team\rsteps:\r- run: ls\r").action.value().runs_on, "team");
}

TEST(Parse, HasDefaults) {
  const actions::Action action = parse_action("tidy.up.yml", on + one_step).action.value();
  EXPECT_EQ(action.name, "tidy.up");
  EXPECT_EQ(action.message, "tidy.up");
  EXPECT_EQ(action.runs_on, "maker");
  EXPECT_THAT(action.kinds, ElementsAre(actions::Kind::added, actions::Kind::changed));
  EXPECT_TRUE(action.watches("any/file") && action.runs_on_branch("any") && action.network);
  EXPECT_FALSE(action.may_read("any/file") || action.may_write("any/file"));
}

TEST(Parse, SettingsDependOnValuesAndNotOnSpelling) {
  const auto settings = [](const std::string& with) {
    return parse_action("a.yml", on + "steps: [{uses: lod-chain, with: {" + with + "}}]").action->settings_for("a.obj");
  };
  EXPECT_EQ(settings("cap: 4000, looks: 0.80"), settings("looks: .8, force: false, cap: 4e3"));
  EXPECT_NE(settings("cap: 4000"), settings("cap: 4001"));
}

TEST(Parse, NamesAMistakeWithItsPlaceAndCure) {
  const std::vector<std::array<std::string, 3>> cases{
      {on + "runs_on: team\n" + one_step, "a.yml:2:1: error", "Did you mean `runs-on`?"},
      {with_paths("*.obj"), ":3:12:", "quotes"},
      {with_paths("[a, **/*.obj]"), ":3:16:", "quotes"},
      {with_paths("[a/*.{obj,glb}]"), ":3:17:", "quotes"},
      {with_paths("[a?.obj]"), ":3:14:", "quotes"},
      {with_paths("\n      - a/**\n      - !a/b/**"), ":5:9:", "quotes"},
      {with_paths("\"Props\\*.obj\""), ":3:", "single quotes"},
      {with_paths("[a, \"b[\"]"), ":3:16:", "never closed"},
      {with_paths("[a, b"), ":4:", "Close each `[`"},
      {"on:\n  push:\n  paths: [a]\n" + one_step, ":3:3:", "it goes under `push:`"},
      {"on:\npush:\npaths: [a]\nsteps:\n- name: a\nrun: b\n- run: c\n", ":2:1:", "lost its indentation"},
      {"on:\n\tpush:\n" + one_step, ":2:1:", "tab"},
      {"on:\n\u00A0\u00A0push:\n" + one_step, ":2:1:", "no-break spaces"},
      {on + one_step + "    run: pwd\n", ":4:5:", "already set on line 3"},
      {on + "steps:\n  - run: echo a: b\n", ":3:16:", "quotes"},
      {on + "steps:\n  - run: ! grep a b\n", ":3:10:", "quotes"},
      {"\xEF\xBB\xBF" + with_paths("\n      - é/**\n      - ! é/b/**"), ":5:9:", "quotes"},
      {on + "steps:\n  - run: echo \"it's: b\"\n", ":3:", "write `|` after the key"},
      {on + "steps:\n  - uses: lod-chain\n    with:\n    cap: 9\n", ":5:5:", "under a step's `with:`"},
      {on + "steps:\n  - run: |\n      [ -f a ] && b\n   name: a\n", ":5:", "Check the indentation"},
      {on + one_step + "secrets: [KEY]\n", ":4:1:", "under `needs:`"},
      {on + "steps: [{uses: lod-chain, with: {budget: 1e-320}}]\n", ":2:42:", "above 0"},
      {"\xEF\xBB\xBFon:\npush:\n", ":2:1:", "lost its indentation"},
      {on + one_step + "save:\n  message: {count} meshes\n", ":5:12:", "quotes"},
      {on + one_step + "save:\n  message: \"open\n", ":5:12:", "never closed"},
      {on + one_step + "---\n" + on, ":5:1:", "a file of its own"},
      {on + one_step + "name: caf\xe9\n", ":4:7:", "UTF-8"},
      {"```yaml\n" + on, ":1:1:", "code fence"},
      {"name:\u00A0a\n" + on, ":1:6:", "no-break spaces"},
      {"", ":1:1:", "`steps` is missing"},
      {",\n", ":1:1:", "error"},
  };
  for (const auto& [text, place, words] : cases) {
    EXPECT_THAT(report(text), AllOf(HasSubstr(place), HasSubstr(words))) << text;
    EXPECT_FALSE(parse_action("a.yml", text).action) << text;
  }
}

TEST(Parse, TheQuotesThatItSuggestsGiveTheScript) {
  const std::string start = on + "steps:\n  - run: ";
  for (const std::string script :
       {"echo a: b", "echo \"a: b\"", "echo 'a: b'", "printf a:\\ b: c", "\"./a b\" --c", "[ -f a ] && echo b"}) {
    const std::string cure = parse_action("a.yml", start + script).diagnostics.at(0).cure;
    const std::string quoted = cure.substr(cure.find(": ") + 2);
    const auto mended = parse_action("a.yml", start + quoted.substr(0, quoted.size() - 1)).action;
    ASSERT_TRUE(mended) << cure;
    EXPECT_EQ(mended->steps.at(0).run, script);
  }
}

TEST(Parse, ReportsAllMistakesAtOnce) {
  const auto parsed = parse_action("a.yml", "nmae: a\non: pull\nsteps:\n  - uses: lod\n    with: {cap: 0}\n");
  std::vector<int> lines(parsed.diagnostics.size());
  std::ranges::transform(parsed.diagnostics, lines.begin(), &actions::Diagnostic::line);
  EXPECT_THAT(lines, ElementsAre(1, 2, 4, 5));
}

TEST(Parse, RefusesFilesPastItsLimits) {
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string own = "a" + std::to_string(level);
    const std::string alias = "*a" + std::to_string(level - 1);
    laughs.append(own).append(": &").append(own).append(" [").append(alias).append(", ").append(alias).append("]\n");
  }
  EXPECT_THAT(report(laughs), HasSubstr("too many values"));
  EXPECT_THAT(report("a: &a [*a]"), HasSubstr("its own anchor"));
  EXPECT_THAT(report("a: " + std::string(100'000, '[')), HasSubstr("nested"));
  EXPECT_THAT(report(std::string(actions::max_action_bytes + 1, '#')), HasSubstr("at most 256 KB"));
}

TEST(Parse, LimitsStepsScriptsAndPatterns) {
  std::string steps = on + "steps:\n";
  for (int count = 0; count < 4096; ++count) steps += "- run: ls\n";
  EXPECT_EQ(report(steps), "");
  EXPECT_THAT(report(steps + "- run: ls\n"), HasSubstr(":4099:3: error: an action may have at most 4096 steps"));
  EXPECT_THAT(report(on + "steps:\n- run: " + std::string(140'000, 'a')), HasSubstr("at most 127 KB"));

  std::string overrides = on + "steps:\n- uses: lod-chain\n  with:\n    overrides:\n";
  for (int count = 0; count < 100; ++count) {
    overrides += "      " + std::to_string(count) + "/{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}: {cap: 9}\n";
  }
  EXPECT_THAT(report(overrides), HasSubstr("over 8192 patterns"));
}

TEST(Parse, EndsOnLongPatternsThatBracesMultiply) {
  const std::string included = std::string(900, 'a') + "{a,b,c,d}{a,b,c,d}{a,b,c,d}";
  const std::string excluded = "!*" + std::string(450, 'a') + "e{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c}";
  const std::string list = "['" + included + "', '" + excluded + "']";
  EXPECT_EQ(report(with_paths(list) + "needs: {read: " + list + ", write: " + list + "}\n"), "");
}

TEST(Parse, WarnsOfPatternsThatCannotWorkTogether) {
  const auto chain = [](const std::string& paths, const std::string& read, const std::string& write) {
    return report("on: {push: {paths: '" + paths + "'}}\nneeds:\n  read: '" + read + "'\n  write: '" + write +
                  "'\nsteps: [{uses: lod-chain}]\n");
  };
  EXPECT_EQ(chain("A/**/*.obj", "A/**", "A/**/*.lod*.*"), "");
  EXPECT_EQ(chain("A/**", "**", "**/*.lod[0-9].obj"), "");
  EXPECT_THAT(chain("B/*.obj", "A/**", "B/**"), HasSubstr(":3:3: warning: a file such as B/name.obj"));
  EXPECT_THAT(chain("A/**/*.obj", "A/**", "A/*.lod*.obj"), HasSubstr("A/folder/name.lod0.obj would not be saved"));
  EXPECT_THAT(chain("A/hero.obj", "A/hero.obj", "A/**"), HasSubstr("stale"));
  EXPECT_THAT(chain("A/*.blend", "A/**", "A/**"), HasSubstr("A/name.blend is none"));
  EXPECT_THAT(chain("!A/**", "A/**", "A/**"), HasSubstr("excludes everything"));
  EXPECT_THAT(chain("A/*.obj", "A/**", ".github/**"), HasSubstr("no run may write"));
  EXPECT_THAT(report(on + "runs-on: teams\n" + one_step), HasSubstr("Did you mean `team`?"));
  EXPECT_THAT(report(on + "steps: [{uses: lod-chain, with: {overrides: {'!A/**': {cap: 9}}}}]"), HasSubstr("no mesh"));
}

TEST(Parse, KnowsTheFormatOfLevels) {
  const auto chain = [](const std::string& paths, const std::string& with) {
    return report("on: {push: {paths: '" + paths + "'}}\nneeds: {read: '**', write: '**/*.lod0.glb'}\n" +
                  "steps: [{uses: lod-chain, with: {" + with + "}}]\n");
  };
  EXPECT_EQ(chain("A/*.obj", "format: glb"), "");
  EXPECT_EQ(chain("A/*.{fbx,png}", "cap: 100"), "");
  EXPECT_EQ(chain("A/*.obj", "overrides: {'A/**': {format: glb}, 'B/**': {format: mesh}}"), "");
  EXPECT_THAT(chain("A/*.obj", "cap: 100"), HasSubstr("name.lod0.obj would not be saved"));
  EXPECT_THAT(chain("A/*.glb", "format: mesh"), HasSubstr("name.lod0.mesh would not be saved"));
}

TEST(Parse, TakesIfilesOwnAction) {
  const auto file = test::reference_file("ifile/meshes.yml");
  if (!file) GTEST_SKIP();
  EXPECT_EQ(report(read_file(*file)), "");
  EXPECT_THAT(report(std::regex_replace(read_file(*file), std::regex("\n +"), "\n")), HasSubstr("lost its indent"));
}

}  // namespace
