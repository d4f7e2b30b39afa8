// Settings for a program whose environment holds none, as inside the sandbox, where the leak check cannot trace.
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' names
extern "C" {

const char* __asan_default_options() {
  return "detect_leaks=0:handle_abort=1";
}

const char* __tsan_default_options() {
  return "atexit_sleep_ms=0";
}

const char* __ubsan_default_options() {
  return "print_stacktrace=1";
}
}
// NOLINTEND(bugprone-reserved-identifier)
