#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actions/action.hpp"
#include "runner/git/lfs.hpp"
#include "runner/ledger/ledger.hpp"
#include "runner/workspace/workspace.hpp"

namespace runner::machine {

// The files of a run's commit that its steps get. Scripts get the bytes of all that is in Git LFS. Built-in steps get
// the bytes that they are known to need, and pointers for the rest.
class Inputs {
 public:
  using Needs = std::map<std::string, std::vector<std::string>>;  // The files that each mesh needs.
  using Failures = std::map<std::string, std::string>;            // Why each of these meshes cannot be cut.

  Inputs(git::Repository& repository, git::Lfs& lfs, const ledger::Run& run, const actions::Action& action);

  // They are left out.
  const std::vector<std::string>& links() const { return links_; }

  // Downloads what is needed for certain, and what was needed last time. Throws Error if a script would lack a file.
  Failures download(const git::Id& ledger_commit);
  // Whether the steps got a pointer, in place of one of these files or at all.
  bool withholds(const Needs& needs) const;
  bool withholds_any() const { return !withheld_.empty(); }
  Failures download(const Needs& needs);

  void fill(workspace::Workspace& workspace) const;

 private:
  std::vector<std::string> withheld_levels_of(const std::string& mesh) const;
  std::vector<std::string> likely_side_files(const ledger::Ledger& ledger, const std::string& mesh) const;
  bool was_made_by_action(const ledger::Ledger& ledger, const std::string& level) const;
  void fetch(git::Lfs::Files untried);
  git::Lfs::Files withheld_among(const Needs& needs) const;

  git::Repository& repository_;
  git::Lfs& lfs_;
  const ledger::Run& run_;
  const actions::Action& action_;
  std::map<std::string, git::Entry> entries_;
  std::vector<std::string> links_;
  git::Lfs::Files withheld_;
  git::Lfs::Files downloaded_;
  std::set<std::string> own_levels_;
  Failures unavailable_;  // By the file's own path.
};

}  // namespace runner::machine
