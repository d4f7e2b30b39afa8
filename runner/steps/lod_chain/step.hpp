// `uses: lod-chain`, and what `runner lod` and the page share with it.
#pragma once

#include <mutex>

#include "lodchain/batch.hpp"
#include "runner/os/os.hpp"
#include "runner/steps/built_in_step.hpp"

namespace runner::steps::lod_chain {

const BuiltInStep& step();

// settings.cpp
std::span<const actions::Setting> settings_table();
lodchain::SettingsFor settings_for(actions::With with);

// Whether a level of `mesh` may name `file` in a run whose `needs.write` is `write`. A run that does not save the
// levels either only checks them, or hands them to a later step, so there any file will do.
bool is_saved_with_chain(const actions::GlobList& write, const ProjectPath& mesh, const lodchain::Settings& settings,
                         const ProjectPath& file);

// report.cpp
// The line of the chain, and under it the notes or the error. With `is_brief`, only those that need reading.
struct Report {
  std::string chain;
  std::string remarks;
};
Report report_of(const lodchain::Outcome& outcome, bool is_brief);
std::string json_report(std::span<const lodchain::Outcome> outcomes);
FileResult result_of(const lodchain::Outcome& outcome);

// process.cpp
// Readies this process's heap and threads. Call it once, before the first mesh.
void warm_up(bool for_one_mesh_at_a_time);
// Has each FBX file converted by a process of its own, so that a corrupt one can take neither time nor memory.
void isolate_fbx();
// `runner fbx-to-glb`, which is that process.
void serve_fbx();

// Keeps a signal from ending the process while a chain is half replaced.
class SignalGuard {
 public:
  SignalGuard() { os::defer_signals(); }
  void note(const lodchain::Job& job, lodchain::Activity activity);

 private:
  std::mutex mutex_;
  std::map<const lodchain::Job*, std::unique_ptr<os::Uninterrupted>> replacing_;
};

}  // namespace runner::steps::lod_chain
