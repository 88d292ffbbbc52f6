#pragma once

#include <thread>

namespace freshet {

/// Once a large buffer has been freed, glibc would let each thread keep up to 64 MB that not even a trim returns.
void limit_spare_memory();

/// A thread that gives freed pages back to the system every few seconds. glibc would keep those that lie between
/// others for ever.
std::jthread keep_trimming_memory();

}  // namespace freshet
