#pragma once

#include <filesystem>

#include "runner/sandbox/sandbox.hpp"
#include "runner/sandbox/view.hpp"
#include "runner/worker/protocol.hpp"

// What both kinds of sandbox give a job.
namespace runner::sandbox {

enum class Reach { nothing, internet, this_machine };

// As steps see them.
struct Places {
  std::filesystem::path program;  // `runner`, alone in its folder.
  std::filesystem::path home;
  std::filesystem::path temporary;
  std::filesystem::path exchange;
};

View view_of(const Job& job);
worker::Plan plan_of(const Job& job, const Places& places);

}  // namespace runner::sandbox
