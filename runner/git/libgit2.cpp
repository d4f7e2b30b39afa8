#include "runner/git/libgit2.hpp"

#include <mutex>

// Debian's libgit2 parses every certificate authority as it starts, which takes longer than the rest of a small
// command. We never use its network code, so it gets this in place of mbedTLS's function, and trusts nobody.
extern "C" int mbedtls_x509_crt_parse_file(void* /*chain*/, const char* /*path*/) {
  return 0;
}

namespace runner::git {

void start_libgit2() {
  static std::once_flag once;
  std::call_once(once, [] {
    check(git_libgit2_init(), "start libgit2");
    // The owner's Git settings must not change what a run sees or saves.
    for (const int level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    // Git hashed every object on its way in.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    // By default a folder of more than about a hundred files is parsed again at each look-up.
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, std::size_t{16} << 20);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, ssize_t{32} << 20);
  });
}

}  // namespace runner::git
