// Prints the workload, for whatever loads it into a database.

#include <fmt/core.h>

#include "bench/listings/client.h"
#include "common/runtime/command_line.h"

namespace freshet::bench {

void add_workload(Command& root) {
  const auto listings = std::make_shared<std::int64_t>(1'000'000);
  root.subcommand("workload", "Prints the listings in the text format of COPY")
      .option("--listings", *listings, "How many there are")
      .action([listings] {
        const Workload workload(*listings);
        for (std::int64_t id = 1; id <= workload.size(); ++id) fmt::print("{}", copy_line(workload.listing(id)));
        return 0;
      });
}

}  // namespace freshet::bench
