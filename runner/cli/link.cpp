#include <fmt/core.h>

#include "runner/cli/commands.hpp"
#include "runner/cli/output.hpp"
#include "runner/error.hpp"
#include "runner/git/command.hpp"
#include "runner/os/os.hpp"
#include "runner/project/hub_branch.hpp"
#include "runner/project/lfs_files.hpp"
#include "runner/project/project.hpp"

namespace runner::cli {
namespace {

namespace fs = std::filesystem;
using project::Project;

void make_hub_in(const Project& project, const fs::path& folder) {
  project.git({"init", "--quiet", "--bare", "--initial-branch=" + project.branch().value_or("main"),
               project::readable_format, folder});
  // Left loose, the ledger's old versions would be so many that Git stopped cleaning the hub.
  project.git({"--git-dir", folder, "config", "gc.cruftPacks", "true"});
  fmt::print("Made a hub in {}.\n", folder.string());
}

fs::path new_hub(const Project& project) {
  const fs::path hubs = os::data_folder() / "hubs";
  fs::create_directories(hubs);
  const std::string name = project.root().filename();
  fs::path hub = hubs / (name + ".git");
  for (int number = 2; !fs::create_directory(hub); ++number) hub = hubs / fmt::format("{}-{}.git", name, number);
  make_hub_in(project, hub);
  return hub;
}

fs::path hub_on_disk(const Project& project, const fs::path& given) {
  if (!fs::is_directory(given)) {
    throw Error(fmt::format("there is no folder {}", given.string()),
                "Give a Git URL, a bare repository, or an empty folder to make a hub in.");
  }
  fs::path hub = fs::canonical(given);
  if (*hub.lexically_relative(project.root()).begin() != "..") {
    throw Error(fmt::format("{} is inside the project", given.string()), "Choose a folder outside it.");
  }
  if (fs::is_empty(hub)) {
    make_hub_in(project, hub);
  } else if (project.ask_git({"--git-dir", hub, "config", "--local", "--type=bool", "core.bare"}) != "true") {
    throw Error(fmt::format("{} is not a bare Git repository, so it cannot take pushes", given.string()),
                "To share another project's hub, give what `git remote get-url origin` prints there.");
  } else if (const auto branch = project.branch(); branch && project.git({"--git-dir", hub, "for-each-ref"}).empty()) {
    // Otherwise clones of it would start on a branch that nobody pushes.
    project.git({"--git-dir", hub, "symbolic-ref", "HEAD", "refs/heads/" + *branch});
  }
  return hub;
}

void change_hub(const Project& project, const std::string& remote, const std::string& old_url, const std::string& url) {
  // The remote's other URLs, which only take copies, stay.
  project.git({"config", "--fixed-value", "--replace-all", "--", fmt::format("remote.{}.url", remote), url, old_url});
  project.try_git({"config", "--unset-all", fmt::format("remote.{}.pushurl", remote)});
  // What the old hub held would make the new one look rewound.
  project.git({"update-ref", "--no-deref", "--stdin"},
              project.try_git({"for-each-ref", "--format=delete %(refname)", "refs/remotes/" + remote + "/"}).output);
}

}  // namespace

int link(const LinkOptions& options) {
  if (!fs::exists(options.in) && !git::is_local_path(options.in.string())) {
    throw UsageError("the project's folder comes before the URL", "For the current folder: runner link . URL");
  }
  const auto project = Project::around(options.in);
  const project::Config config = project.config();
  require_sha1(project, config);
  const std::string remote = project.remote(config);
  const std::vector<std::string> urls = urls_of(config, remote, "url");
  const auto old_url = urls.empty() ? std::nullopt : std::optional(urls.front());

  std::string url = options.url;
  if (url.empty()) {
    url = old_url ? *old_url : new_hub(project).string();
  } else if (git::is_local_path(url)) {
    url = hub_on_disk(project, url);
  }
  if (const auto hub = git::git_folder_at(url)) {
    if (project.ask_git({"--git-dir", *hub, "rev-parse", "--show-object-format"}) == "sha256") {
      throw project::sha256_hub();
    }
    open_hub_to_lfs(project, *hub);
  }
  if (!old_url) {
    project.git({"remote", "add", "--", remote, url});
  } else if (url != *old_url) {
    change_hub(project, remote, *old_url, url);
  }
  if (const auto branch = project.branch()) project::HubBranch::follow(project, remote, *branch);

  fmt::print("{}\n", url == old_url ? "Already linked. To change the hub, give its URL." : "Linked.");
  if (!options.url.empty()) fmt::print("`{}` brings in what the hub holds.\n", command_line("sync", options.in));
  fmt::print(
      "Next: leave `{}` running in a second terminal, or switch this machine on in `{}`.\n"
      "Then add your files, and save them: `{} -m \"what changed\"`.\n",
      command_line("start", options.in), command_line("ui", options.in), command_line("save", options.in));
  return 0;
}

}  // namespace runner::cli
