// Descriptors, for this folder and the sandbox's Linux back ends alone.
#pragma once

#include <limits>

#include "runner/os/os.hpp"

namespace runner::os {

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
Pipe make_pipe();

// A nameless file that holds `bytes`, open at its start.
Descriptor memory_file(std::string_view bytes);

// Read to the end, or until `limit` bytes.
std::expected<std::string, std::errc> try_read_all(int descriptor,
                                                   std::size_t limit = std::numeric_limits<std::size_t>::max());
std::string read_all(int descriptor, std::size_t limit = std::numeric_limits<std::size_t>::max());
// False, with the cause in errno, when not all could be written.
bool write_all(int descriptor, std::string_view bytes);

// Clears away the ended processes that this one has adopted, and leaves each Child to its owner.
void reap_orphans();

}  // namespace runner::os
