// Help, the manual, completion, tables and colour.
#include <sstream>

#include "runner/os/os.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/studio.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Terminal = Studio;

TEST_F(Terminal, ReferenceIsUpToDate) {
  EXPECT_TRUE(maker.runner({"manual", "--format", "markdown"}) ==
              runner::os::read_file(SOURCE_FOLDER "/docs/commands.md"))
      << "Regenerate it: build/bin/runner manual --format markdown > docs/commands.md";
}

TEST_F(Terminal, EveryCommandHasHelpWithAnExampleAndAPlaceInTheManPage) {
  const std::string man = maker.runner({"manual"});
  std::istringstream lines(maker.runner({"manual", "--format", "markdown"}));
  int commands = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("## runner ")) continue;
    ++commands;
    std::istringstream words(line.substr(std::size("## runner")));
    Words arguments(std::istream_iterator<std::string>(words), {});
    arguments.emplace_back("--help");
    const std::string help = maker.runner(arguments);
    EXPECT_THAT(help.substr(help.find("\nExamples:\n")), HasSubstr(line.substr(3)));
    EXPECT_THAT(man, HasSubstr(".SS \\&" + line.substr(3)));
  }
  EXPECT_GT(commands, 20);
  EXPECT_EQ(maker.runner({"help", "lod"}), maker.runner({"lod", "--help"}));
}

TEST_F(Terminal, MistakesGetASuggestion) {
  for (const auto& [typed, meant] :
       std::vector<std::pair<Words, std::string>>{{{"psuh"}, "runner push"},
                                                  {{"pull"}, "runner sync"},
                                                  {{"log", "1"}, "runner runs log"},
                                                  {{"secret", "sett"}, "runner secret set"},
                                                  {{"help", "docter"}, "runner doctor"},
                                                  {{"save", "--mesage", "x"}, "--message"},
                                                  {{"lod", "--look=0.9"}, "--looks"},
                                                  {{"start", ".interlinked"}, "runner start --in .interlinked"}}) {
    const Result refused = maker.try_runner(typed);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr("Did you mean `" + meant + "`?"));
  }
}

TEST_F(Terminal, BashCompletes) {
  const auto complete = [&](const Words& typed) {
    Words arguments{
        "bash", "-c", R"sh(source "$0"; COMP_WORDS=(runner "$@") COMP_CWORD=$#
compopt() { echo "($2)"; }; _runner; echo "${COMPREPLY[*]}")sh",
        std::filesystem::path(RUNNER_PROGRAM).parent_path() / "../share/bash-completion/completions/runner"};
    arguments.insert(arguments.end(), typed.begin(), typed.end());
    return maker.run(arguments).text();
  };
  EXPECT_EQ(complete({"ru"}), "runs run\n");
  EXPECT_EQ(complete({"--in", "save", "runs", "re"}), "retry\n");
  EXPECT_EQ(complete({"runs", "log", "1", "--f"}), "--follow\n");
  EXPECT_EQ(complete({"lod", "hero.obj", "--preset", "a"}), "accessory arm\n");
  EXPECT_EQ(complete({"lod", "--format", "=", "g"}), "glb\n");
  EXPECT_EQ(complete({"lod", "he"}), "(default)\n\n");
  EXPECT_EQ(complete({"start", "--in", ""}), "(dirnames)\n\n");
  EXPECT_EQ(complete({"help", "doc"}), "doctor\n");
}

TEST_F(Terminal, ColourIsOnlyForATerminalThatWantsIt) {
  const auto on_terminal = [&](const std::string& variables) {
    return maker.run({"script", "-qec", "env -u NO_COLOR " + variables + " '" RUNNER_PROGRAM "' check", "/dev/null"})
        .output;
  };
  EXPECT_THAT(on_terminal("TERM=xterm"), HasSubstr("\033[32mok\033[0m"));
  for (const std::string& plain :
       {on_terminal("TERM=xterm NO_COLOR=1"), on_terminal("TERM=dumb"), maker.runner({"check"})}) {
    EXPECT_THAT(plain, AllOf(HasSubstr(": ok"), Not(HasSubstr("\033"))));
  }
}

TEST_F(Terminal, TablesAlignWideAndCombiningCharacters) {
  const std::string unnamed = copy_action().substr(std::size("name: Copy"));
  maker.write(".interlinked/actions/模型模型.yml", unnamed);
  maker.write(".interlinked/actions/x\u0301.yml", unnamed);
  push("in/a", "a");
  EXPECT_THAT(maker.runner({"runs"}),
              AllOf(HasSubstr("ACTION    BRANCH"), HasSubstr("模型模型  main"), HasSubstr("x\u0301         main")));
}

TEST_F(Terminal, MissingTexturesMakeOneWarning) {
  std::string library, mesh = "mtllib hero.mtl\n" + obj_text(torus(10));
  for (int i = 0; i < 35; ++i) {
    library += "newmtl m" + std::to_string(i) + "\nmap_Kd t" + std::to_string(i) + ".png\n";
    mesh += "usemtl m" + std::to_string(i) + "\nf 1 2 " + std::to_string(i + 12) + "\n";
  }
  maker.write("hero.mtl", library);
  maker.write("hero.obj", mesh);
  EXPECT_THAT(maker.try_runner({"lod", "hero.obj"}).errors,
              AllOf(HasSubstr("cannot find t0.png, t1.png, t10.png and 32 more"), Not(HasSubstr("t9.png"))));
  EXPECT_THAT(maker.runner({"lod", "hero.obj", "--json"}), HasSubstr("t9.png"));
}

TEST_F(Terminal, TemplatePointsEditorsAtItsSchema) {
  maker.runner({"init", "--template", "roblox"});
  EXPECT_THAT(maker.read(".interlinked/actions/meshes.yml"),
              testing::StartsWith("# yaml-language-server: $schema=../action.schema.json\n"));
  EXPECT_EQ(maker.read(".interlinked/action.schema.json"),
            runner::os::read_file(SOURCE_FOLDER "/schemas/action.schema.json"));
  EXPECT_THAT(maker.runner({"check"}), Not(HasSubstr("schema")));
}

}  // namespace
}  // namespace test
