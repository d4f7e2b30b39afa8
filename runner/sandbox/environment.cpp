#include "runner/sandbox/environment.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>

#include <unistd.h>

namespace runner::sandbox {
namespace {

constexpr auto passed_variables =
    std::to_array<std::string_view>({"PATH", "LANG", "LANGUAGE", "TZ", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
                                     "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"});

constexpr auto locale_categories = std::to_array<std::string_view>(
    {"LC_ALL", "LC_ADDRESS", "LC_COLLATE", "LC_CTYPE", "LC_IDENTIFICATION", "LC_MEASUREMENT", "LC_MESSAGES",
     "LC_MONETARY", "LC_NAME", "LC_NUMERIC", "LC_PAPER", "LC_TELEPHONE", "LC_TIME"});

constexpr auto certificate_variables = std::to_array<std::string_view>(
    {"SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE",
     "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "PIP_CERT", "NPM_CONFIG_CAFILE", "npm_config_cafile"});

void inherit(const auto& names, actions::Variables& variables) {
  for (const std::string_view name : names) {
    const std::string key(name);
    if (const char* const value = std::getenv(key.c_str())) variables[key] = value;
  }
}

}  // namespace

actions::Variables inherited_environment() {
  actions::Variables variables;
  inherit(passed_variables, variables);
  inherit(locale_categories, variables);
  inherit(certificate_variables, variables);
  return variables;
}

std::vector<std::filesystem::path> certificate_paths() {
  actions::Variables variables;
  inherit(certificate_variables, variables);
  std::vector<std::filesystem::path> paths;
  for (const auto& [name, list] : variables) {
    for (const auto path : std::views::split(list, ':')) paths.emplace_back(path.begin(), path.end());
  }
  return paths;
}

}  // namespace runner::sandbox
