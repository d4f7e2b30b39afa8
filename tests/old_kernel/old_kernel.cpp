// Preloaded, this makes the kernel report the version of Landlock that OLD_LANDLOCK names. A program then asks only for
// that version's rules, and the kernel enforces no others.
#include <array>
#include <cstdarg>
#include <cstdlib>

#include <dlfcn.h>
#include <linux/landlock.h>
#include <sys/syscall.h>

extern "C" long syscall(long number, ...) {
  std::array<long, 6> words{};
  va_list list;
  va_start(list, number);
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  const auto real = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  const long result = real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  const char* const version = std::getenv("OLD_LANDLOCK");
  const bool asks =
      number == SYS_landlock_create_ruleset && static_cast<int>(words[2]) == LANDLOCK_CREATE_RULESET_VERSION;
  return asks && result > 0 && version != nullptr ? std::strtol(version, nullptr, 10) : result;
}
