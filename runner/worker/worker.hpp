#pragma once

namespace runner::worker {

// `runner worker`, which the sandbox starts inside itself, with argv[0] being "worker". Returns the exit status.
int worker_main(int argc, char** argv);

}  // namespace runner::worker
