// A program in the sandbox can only report to its run's log, which a test may never read. The linker routes that log
// through here, to copy reports to where those of all other programs are.
#include <fstream>
#include <string>
#include <string_view>

#include <unistd.h>

#include "runner/sandbox/log.hpp"

using runner::sandbox::LogFilter;

void write_log(LogFilter& log, std::string_view bytes) asm("__real_" LOG_WRITE);
void copy_reports(LogFilter& log, std::string_view bytes) asm("__wrap_" LOG_WRITE);

void copy_reports(LogFilter& log, std::string_view bytes) {
  thread_local bool has_report = false;
  has_report = has_report || bytes.contains("Sanitizer") || bytes.contains(": runtime error: ");
  if (has_report) std::ofstream(REPORTS "/sandbox." + std::to_string(getpid()), std::ios::app) << bytes;
  write_log(log, bytes);
}
