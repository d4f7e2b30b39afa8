#include "actions/glob.hpp"

#include <random>

#include <fnmatch.h>
#include <gtest/gtest.h>

#include "actions/action.hpp"

namespace {

using actions::GlobList;

GlobList list(std::vector<std::string> patterns) {
  return GlobList(std::move(patterns));
}

TEST(Glob, MatchesAsDocumented) {
  const std::vector<std::tuple<std::string, std::string, bool>> cases{
      {"*.obj", "a.obj", true},
      {"*.obj", "Props/a.obj", false},
      {"Props/**/*.obj", "Props/a.obj", true},
      {"Props/**/*.obj", "Props/x/y/.a.obj", true},
      {"Props/**/*.obj", "Props2/a.obj", false},
      {"Props/**", "Props", false},
      {"Props/", "Props/x/a", true},
      {"./Props/*", "Props/a", true},
      {"**.obj", "x/y/a.obj", true},
      {"props\\*.OBJ", "PROPS/a.obj", true},
      {"Props/*", "Props\\a.obj", false},
      {"{a,b/{c,d}}.obj", "b/d.obj", true},
      {"a{,.bak}", "a", true},
      {"[A-C][!0-9]", "bx", true},
      {"[!A-C]", "b", false},
      {"[[]1[]][{]", "[1]{", true},
      {"HÉROS/?.obj", "héros/勇.obj", true},
      {"h\u00e9ros", "HE\u0301ROS", true},
      {"ΟΔΟΣ", "οδος", true},
      {"[а-я]", "Ж", true},
      {"?.obj", "\xff.obj", true},
      {"*.obj", "a\nb.obj", true},
  };
  for (const auto& [pattern, path, expected] : cases) {
    EXPECT_EQ(list({pattern}).matches(path), expected) << pattern << " on " << path;
  }
}

TEST(Glob, TheLastMatchDecides) {
  const GlobList globs = list({"Props/**", "!Props/Drafts/**", "Props/Drafts/keep/*.obj"});
  EXPECT_TRUE(globs.matches("Props/a.obj"));
  EXPECT_FALSE(globs.matches("Props/Drafts/a.obj"));
  EXPECT_TRUE(globs.matches("Props/Drafts/keep/a.obj"));
  EXPECT_TRUE(globs.may_match_below(""));
  EXPECT_TRUE(globs.may_match_below("props/drafts"));
  EXPECT_FALSE(globs.may_match_below("Props/Drafts/old"));
  EXPECT_FALSE(globs.may_match_below("Sounds"));
  EXPECT_FALSE(GlobList().matches("a"));
}

TEST(Glob, RefusesMalformedAndHugePatterns) {
  std::string explosive;
  for (int count = 0; count < 60; ++count) explosive += "{a,b}";
  for (const std::string& pattern :
       std::vector<std::string>{"", "!", "[a", "{a,b", "a}", "[z-a]", "../a", explosive, std::string(5000, '{')}) {
    EXPECT_THROW(list({pattern}), std::invalid_argument) << pattern;
  }
}

TEST(Glob, EndsOnPatternsThatMakeBacktrackingExplode) {
  std::string pattern;
  std::string path;
  for (int count = 0; count < 60; ++count) {
    pattern += "**/*a*a*a*a/";
    path += "aaaaaaaaaaaa/aaaaaaaaaaaa/";
  }
  EXPECT_FALSE(list({pattern + "b"}).matches(path + "c"));
}

TEST(Glob, AgreesWithFnmatchAndNeverSkipsAFolderWithAMatch) {
  std::mt19937 random(1);
  const auto compose = [&](const std::vector<std::string>& pieces) {
    std::string text = "a";
    for (auto count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string path = compose({"a", "B", "/a", "/b"});
    const std::string plain = compose({"a", "b", "*", "?", "[!a]", "/?", "/*a"});
    ASSERT_EQ(list({plain}).matches(path), fnmatch(plain.c_str(), path.c_str(), FNM_PATHNAME | FNM_CASEFOLD) == 0)
        << plain << " on " << path;
    const GlobList deep = list({compose({"b", "/**", "/*", "/a"}), "!" + compose({"b", "/**", "/*", "/a"})});
    for (auto slash = path.find('/'); deep.matches(path) && slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      ASSERT_TRUE(deep.may_match_below(path.substr(0, slash))) << path;
    }
  }
}

TEST(Permissions, ProtectedPathsAreNeverWritable) {
  const actions::Action action{.write = list({"**"})};
  for (const char* path : {".interlinked/actions/a.yml", ".Interlinked", "a/.git/config", "a/.GIT. /x", "GIT~1/x",
                           ".g\u200cit/x", "a\\.git\\x", "Props/.gitattributes", ".lfsconfig",
                           ".github/workflows/ci.yml", ".gitlab-ci.yml", "Jenkinsfile"}) {
    EXPECT_FALSE(action.may_write(path)) << path;
  }
  for (const char* path : {"a.obj", "Props/.gitkeep", "my.git/a", "github/a"}) EXPECT_TRUE(action.may_write(path));
}

TEST(Permissions, ActionFilesAreAlwaysReadable) {
  EXPECT_TRUE(actions::Action().may_read(".interlinked/actions/lib/a.mjs"));
  EXPECT_FALSE(actions::Action().may_read(".interlinked/actions-old/a.mjs"));
  EXPECT_TRUE(actions::is_action_file(".interlinked/actions/a.YAML"));
  for (const char* name : {"a.mjs", "lib/a.yml", "._a.yml"}) {
    EXPECT_FALSE(actions::is_action_file(std::string(".interlinked/actions/") + name)) << name;
  }
}

}  // namespace
