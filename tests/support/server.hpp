#pragma once

#include <filesystem>
#include <future>
#include <string_view>

#include "runner/os/os.hpp"

namespace test {

// Where `scripts/setup --all` puts a program of a conda-forge package.
std::filesystem::path installed_program(std::string_view package, std::string_view program);

// A loopback port that nothing listens on.
int free_port();

// A program that listens on loopback for as long as this lives.
class Server {
 public:
  // Returns once `port` takes connections. Throws with the program's words if it ends first.
  Server(runner::os::Command command, int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

 private:
  runner::os::Child child_;
  std::future<runner::os::Finished> finished_;
};

}  // namespace test
