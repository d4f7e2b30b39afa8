// Ending the process on a signal at once, but never in the middle of replacing a chain.
#pragma once

namespace lodchain {

// From now on Ctrl-C, SIGTERM, a closed terminal and a closed pipe end the process as they do by default, as soon as
// nothing is Uninterrupted. Signals that are ignored stay so. `last_words` may be called in a signal handler.
void defer_signals(void (*last_words)());

// Keeps the process alive. Once a signal has come, the constructor does not return.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

}  // namespace lodchain
