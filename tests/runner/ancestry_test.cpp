#include <random>
#include <set>

#include <gtest/gtest.h>

#include "runner/git/repository.hpp"
#include "tests/support/scratch.hpp"

namespace runner::git {
namespace {

// Commits made within one second give the walk no order to go by.
TEST(Ancestry, AgreesWithTheParentsOfARandomHistory) {
  const test::Scratch scratch;
  Repository repository(scratch / "history.git");
  const Person author{"tester", "tester@example.com"};
  std::mt19937 random(7);
  std::vector<Id> commits;
  std::vector<std::set<Id>> behind;
  for (std::size_t number = 0; number < 40; ++number) {
    std::set<Id> parents;
    std::set<Id> ancestors;
    for (auto count = number == 0 ? 0 : random() % 3; count > 0; --count) {
      const std::size_t parent = random() % number;
      parents.insert(commits[parent]);
      ancestors.insert(behind[parent].begin(), behind[parent].end());
    }
    commits.push_back(repository.write_commit({.parents = {parents.begin(), parents.end()},
                                               .message = std::to_string(number),
                                               .author = author,
                                               .committer = author}));
    ancestors.insert(commits.back());
    behind.push_back(ancestors);
  }
  for (std::size_t newer = 0; newer < commits.size(); ++newer) {
    for (const Id& older : commits)
      EXPECT_EQ(repository.is_behind(older, commits[newer]), behind[newer].contains(older));
  }
}

}  // namespace
}  // namespace runner::git
