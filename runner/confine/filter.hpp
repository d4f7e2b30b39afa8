#pragma once

namespace runner::confine {

// Closes what Landlock leaves open, for this process and all that it starts. Returns the descriptor on which the kernel
// asks about the calls that need a judgement. Throws Error.
int apply_filter(bool network, bool judge_signals);

}  // namespace runner::confine
