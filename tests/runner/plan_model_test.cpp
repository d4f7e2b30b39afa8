// Random histories against the deciding alone. With no process to start, this plays far more of them than
// tests/recovery can, and a seed always plays the same.
#include <random>
#include <ranges>

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "runner/scheduling/plan.hpp"
#include "runner/scheduling/results.hpp"
#include "tests/runner/toy_history.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/seeds.hpp"

namespace runner::scheduling {
namespace {

using Files = git::ToyHistory::Files;

constexpr const char* action_file = ".interlinked/actions/lod.yml";
constexpr const char* texture = "in/texture.png";
constexpr int moves = 40, meshes = 3, versions = 3, branches = 3, most_levels = 3;

// Scheduling knows the more of a run, the less of it is a script.
enum class Steps { built_in, both, script };

std::string action_text(int cap, Steps steps) {
  const std::string built_in = fmt::format("{{uses: lod-chain, each: changed, with: {{cap: {}}}}}", cap);
  return fmt::format(R"(on: {{push: {{paths: [in/*.obj, '!**/*.lod*'], kinds: [added, changed, deleted]}}}}
runs-on: team
needs: {{read: [in/**], write: [in/*.lod*]}}
steps: [{}{}{}]
# {})",
                     steps == Steps::script ? "" : built_in, steps == Steps::both ? ", " : "",
                     steps == Steps::built_in ? "" : "{run: ':'}", cap);
}

ProjectPath mesh_path(int number) {
  return ProjectPath(fmt::format("in/{}.obj", number));
}

ProjectPath level_path(const ProjectPath& mesh, int level) {
  return ProjectPath(fmt::format("{}lod{}.obj", mesh.str().substr(0, mesh.str().size() - 3), level));
}

class Game {
 public:
  Game(git::Repository& repository, int seed) : repository_(repository), seed_(seed) {
    Files first{{action_file, blob(action_text(1, steps_))}, {"in/0.obj", blob("v0")}, {texture, blob("t0")}};
    push("main", history_.commit(first, {}));
    claim("main");
  }

  int reuses = 0;

  void play() {
    for (int move = 1; move <= moves && !testing::Test::HasFailure(); ++move) {
      if (chance(2)) claim(any_branch());
      if (!running_.empty() && chance(2)) end_a_run(chance(4));
      let_a_person_work();
      if (move % 10 == 0) settle_and_check();
    }
  }

 private:
  int pick(std::size_t count) { return static_cast<int>(random_() % count); }
  bool chance(int one_in) { return pick(one_in) == 0; }
  std::string any_branch() { return std::next(tips_.branches.begin(), pick(tips_.branches.size()))->first; }
  git::Id blob(const std::string& text) { return repository_.write_blob(text); }

  std::string text_at(const git::Id& commit, const ProjectPath& path) const {
    const git::Entry entry = repository_.entry(commit, path);
    return entry.is_file() ? repository_.blob(entry.id) : "";
  }

  std::string cap_at(const git::Id& commit) const { return {text_at(commit, action_file).back()}; }

  std::string describe(const git::Id& commit) const {
    std::string text = fmt::format("{:.4}", commit);
    for (const auto& [path, id] : history_.files(commit)) {
      text += path == action_file ? " cap=" + cap_at(commit) : fmt::format(" {}={}", path, repository_.blob(id));
    }
    return text;
  }

  void push(const std::string& branch, const git::Id& commit) {
    tips_.branches[branch] = commit;
    ever_pushed_.push_back(commit);
    story_.emplace_back("  " + branch + " is", commit);
  }

  git::Id edit(const git::Id& commit) {
    Files files = history_.files(commit);
    const ProjectPath path = mesh_path(pick(meshes));
    if (has_textures_ && chance(4)) {
      files[texture] = blob(fmt::format("t{}", pick(versions)));
    } else if (has_settings_ && chance(5)) {
      files[action_file] = blob(action_text(1 + pick(2), steps_));
    } else if (steps_ != Steps::script && chance(12)) {
      files.erase(level_path(path, pick(most_levels)));
    } else if (chance(10)) {
      files[path] = blob("bad");
    } else if (chance(5)) {
      files.erase(path);
    } else {
      files[path] = blob(fmt::format("v{}", pick(versions)));
    }
    return history_.commit(files, {commit});
  }

  // A merge that takes a script's output away and leaves its file is a person's deletion, which stands.
  git::Id joined(const git::Id& before, git::Id after) {
    for (int mesh = 0; mesh < meshes && steps_ == Steps::script; ++mesh) {
      const ProjectPath path = mesh_path(mesh), level = level_path(path, 0);
      if (!text_at(before, level).empty() && text_at(after, level).empty() &&
          text_at(before, path) == text_at(after, path))
        deleted_.insert(level_for(after, path, 0) + level.str());
    }
    return after;
  }

  void let_a_person_work() {
    const std::string branch = any_branch();
    const git::Id tip = tips_.of(branch);
    // A clone that has not fetched has what the hub held earlier.
    const git::Id other = chance(3) ? ever_pushed_[pick(ever_pushed_.size())] : tips_.of(any_branch());
    const auto tell = [&](const char* move) { story_.emplace_back(fmt::format("{} {:.4}", move, other), ""); };
    switch (pick(10)) {
      case 0:
      case 1:
        tell("branch from");
        return push(fmt::format("topic{}", pick(branches)), chance(2) ? edit(other) : other);
      case 2:
        if (branch != "main") tips_.branches.erase(branch);
        story_.emplace_back("delete, unless it is main: " + branch, "");
        return;
      case 3:
        tell("reset to");
        return push(branch, chance(2) ? edit(other) : other);
      case 4:
        tell("rebase onto");
        return push(branch, joined(tip, history_.rebase(tip, other)));
      case 5:
      case 6: {
        const bool squashes = chance(2);
        tell(squashes ? "squash" : "merge");
        return push(branch, joined(tip, history_.merge(tip, other, squashes)));
      }
      default:
        return push(branch, edit(tip));
    }
  }

  // As Client::update does.
  bool update(const std::function<bool(const Snapshot&, ledger::Ledger&)>& change) {
    ledger::Ledger ledger(repository_, tips_.ledger);
    if (!change({repository_, tips_, ledger}, ledger)) return false;
    ledger.prune(tips_);
    tips_.ledger = ledger.write("update", {"tester", "tester@example.com"});
    return true;
  }

  bool claim(const std::string& branch) {
    return update([&](const Snapshot& snapshot, ledger::Ledger& ledger) {
      Plan plan(snapshot, branch);
      for (QueuedRun& queued : plan.queue([](auto&&...) { return true; })) {
        if (queued.behind != 0) continue;
        queued.run.status = ledger::Status::running;
        plan.take(queued.run);
        ledger.put_progress(branch, plan.progress());
        queued.run.number = ledger.put(queued.run);
        const auto paths = queued.run.files | std::views::transform(&ledger::DueFile::path);
        story_.emplace_back(fmt::format("run {} on {} takes {}", queued.run.number, branch, fmt::join(paths, " ")), "");
        running_.push_back(std::move(queued));
        return true;
      }
      return false;
    });
  }

  // Empty for a level that the mesh should not have. Chains differ in length.
  std::string level_for(const git::Id& commit, const ProjectPath& mesh, int level) const {
    const std::string source = text_at(commit, mesh), cap = cap_at(commit);
    const int levels = source.empty()            ? 0
                       : steps_ == Steps::script ? 1
                                                 : 1 + (source.back() + cap.back()) % most_levels;
    return level < levels ? fmt::format("{}+{}+{}", source, text_at(commit, texture), cap) : "";
  }

  // As machine/execution.cpp does.
  std::vector<git::Edit> outputs_of(const ledger::Ledger& ledger, ledger::Run& run, const actions::Action& action) {
    const auto all = git::actions_at(repository_, run.commit);
    const Results results(repository_, ledger, run.commit, run.branch, all, action);
    std::map<ProjectPath, git::Entry> saved;
    for (ledger::DueFile& file : run.files) {
      if (steps_ != Steps::script && !file.blob.empty()) file.side_files = {texture};
      if (text_at(run.commit, file.path) == "bad") {
        file.failed_in = run.number;
        continue;
      }
      const Results::State state = steps_ == Steps::built_in ? results.state_of(file.path) : Results::State();
      if (state.can_reuse()) {
        if (const auto edits = results.edits_to_reuse(file.path, *state.result)) {
          for (const git::Edit& edit : *edits) saved[edit.path] = edit.entry;
          run.results[file.path] = *state.result;
          ++reuses;
          continue;
        }
      }
      steps::FileResult made{.path = file.path, .is_deleted = file.blob.empty(), .inputs = file.side_files};
      for (int level = 0; level < most_levels; ++level) {
        const ProjectPath path = level_path(file.path, level);
        if (const std::string text = level_for(run.commit, file.path, level); !text.empty()) {
          saved[path] = {blob(text + (is_repeatable_ ? "" : fmt::format("#{}", run.number))), git::Mode::file};
          made.outputs.push_back(path);
        } else if (repository_.entry(run.commit, path).is_file()) {
          saved[path] = {};
        }
      }
      if (steps_ != Steps::script) (run.results[file.path] = results.record(made, saved)).run = run.number;
    }
    std::vector<git::Edit> outputs;
    outputs.reserve(saved.size());
    for (const auto& [path, entry] : saved) outputs.push_back({path, entry});
    return outputs;
  }

  // As machine/closing.cpp does.
  void end_a_run(bool was_killed) {
    std::swap(running_[pick(running_.size())], running_.back());
    auto [run, action, made_here, behind] = running_.back();
    running_.pop_back();
    update([&](const Snapshot& snapshot, ledger::Ledger& ledger) {
      const git::Id tip = tips_.of(run.branch);
      run.status = ledger::Status::cancelled;
      if (!tip.empty()) {
        const Landing landing =
            was_killed ? Landing{"killed"} : plan_landing(snapshot, run, action, outputs_of(ledger, run, action));
        run.status = landing.overtaken ? ledger::Status::superseded : ledger::Status::succeeded;
        run.outputs = landing.outputs;
        run.rewritten = landing.rewritten;
        const git::Person machine{"runner", "runner@example.com"};
        if (!landing.edits.empty())
          run.save = repository_.write_commit({tip, landing.edits, {tip}, "save", machine, machine});
        Plan plan(snapshot, run.branch);
        plan.end(run);
        ledger.put_progress(run.branch, plan.progress());
      }
      ledger.put(run);
      return true;
    });
    story_.emplace_back(fmt::format("run {} {}", run.number, name_of(run.status)), "");
    if (!run.save.empty()) push(run.branch, run.save);
  }

  bool has_failed(const std::string& branch, const ProjectPath& path) {
    const ledger::Ledger ledger(repository_, tips_.ledger);
    const Snapshot snapshot{repository_, tips_, ledger};
    return std::ranges::any_of(Plan(snapshot, branch).progress().at("lod.yml").waiting,
                               [&](const ledger::DueFile& file) { return file.path == path && file.failed_in != 0; });
  }

  void settle_and_check() {
    story_.emplace_back("settle", "");
    for (int round = 0; round == 0 || !running_.empty(); ++round) {
      ASSERT_LT(round, 10) << "the runs never come to rest" << story();
      while (!running_.empty()) end_a_run(false);
      for (const std::string& branch : tips_.branches | std::views::keys) claim(branch);
    }
    for (const auto& [branch, tip] : tips_.branches) {
      for (int mesh = 0; mesh < meshes; ++mesh) {
        const ProjectPath path = mesh_path(mesh);
        for (int level = 0; level < most_levels; ++level) {
          const std::string wanted = level_for(tip, path, level), found = text_at(tip, level_path(path, level));
          if (found.empty() && deleted_.contains(wanted + level_path(path, level).str())) continue;
          ASSERT_TRUE(text_at(tip, path) == "bad" ? has_failed(branch, path)
                                                  : found.substr(0, found.find('#')) == wanted)
              << level_path(path, level).str() << " on " << branch << " is wrong" << story();
        }
      }
    }
  }

  std::string story() const {
    std::string text = fmt::format(", with seed {}", seed_);
    for (const auto& [words, commit] : story_) text += fmt::format("\n{} {}", words, describe(commit));
    return text;
  }

  git::Repository& repository_;
  const int seed_;
  const bool is_repeatable_ = seed_ % 2 == 0;  // The same input gives the same bytes.
  const Steps steps_ = seed_ % 24 < 8 ? Steps::built_in : seed_ % 24 < 16 ? Steps::both : Steps::script;
  // Nothing tells what else a script has read.
  const bool has_textures_ = seed_ % 4 >= 2 && steps_ != Steps::script;
  const bool has_settings_ = seed_ % 8 >= 4 && steps_ != Steps::script;
  std::mt19937 random_{static_cast<unsigned>(seed_)};
  git::ToyHistory history_{repository_, [this] { return chance(2); }};
  git::Tips tips_{.default_branch = "main"};
  std::vector<git::Id> ever_pushed_;
  std::set<std::string> deleted_;
  std::vector<QueuedRun> running_;
  std::vector<std::pair<std::string, git::Id>> story_;
};

TEST(PlanModel, EveryMeshEndsUpWithTheOutputOfItsContent) {
  int reuses = 0;
  for (const int seed : test::seeds(0, 48)) {
    const test::Scratch scratch;
    git::Repository repository(scratch / "hub.git");
    Game game(repository, seed);
    game.play();
    reuses += game.reuses;
    if (HasFailure()) return;
  }
  EXPECT_GT(reuses, 0);
}

}  // namespace
}  // namespace runner::scheduling
