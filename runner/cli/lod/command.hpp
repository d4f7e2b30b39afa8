#pragma once

namespace runner::cli {

// `runner lod`, with argv[0] being "lod". Returns the exit status.
int lod_main(int argc, char** argv);

}  // namespace runner::cli
