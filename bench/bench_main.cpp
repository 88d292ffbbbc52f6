#include "common/runtime/command_line.h"

namespace freshet::bench {
#define BENCHMARK(name) void add_##name(Command&);
#include "bench/benchmarks.inc"
#undef BENCHMARK
}  // namespace freshet::bench

int main(int argc, char** argv) {
  freshet::CommandLine root("freshet-bench",
                            "Freshet's benchmarks. scripts/bench sets up what they need and runs them.");
#define BENCHMARK(name) freshet::bench::add_##name(root);
#include "bench/benchmarks.inc"
  return root.run(argc, argv);
}
