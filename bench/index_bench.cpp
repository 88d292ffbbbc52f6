// One column's index alone, with no network and no database: loading, memory and applying updates.

#include <fmt/core.h>

#include <memory>

#include "bench/workload.h"
#include "common/runtime/command_line.h"
#include "searchnode/index/column_index.h"

namespace freshet::bench {
namespace {

constexpr std::int64_t kIndexBatch = 500;

/// `count` encoded updates, in lists of the size in which a busy feeder sends them.
std::vector<UpdateList> encode_lists(std::int64_t count, const auto& update_of) {
  UpdateCodec codec;
  std::vector<UpdateList> lists((count + kIndexBatch - 1) / kIndexBatch);
  for (std::int64_t i = 0; i < count; ++i) lists[i / kIndexBatch].push_back(codec.encode(update_of(i)));
  return lists;
}

void print_rate(std::string_view name, std::int64_t count, const auto& work) {
  const TimePoint start = Clock::now();
  work();
  fmt::print("{:<44}{:>12.0f}/s\n", name, count / std::chrono::duration<double>(Clock::now() - start).count());
}

int measure_index(std::int64_t listings) {
  const Workload workload(listings);
  index::ColumnIndex index({GenerationId{1}, 1, Workload::schema()}, Column{});
  const auto apply = [&](std::string_view name, std::int64_t count, const auto& update_of) {
    std::vector<UpdateList> lists = encode_lists(count, update_of);
    print_rate(name, count, [&] {
      for (UpdateList& list : lists) index.apply({Column{}, index.next(), std::move(list)});
    });
  };

  const auto base = encode_lists(listings, [&](std::int64_t i) { return Workload::put(workload.listing(i + 1)); });
  print_rate("Listings loaded, on every core", listings, [&] {
    for (const UpdateList& list : base) index.load(list);
    index.finish_load(Sequence{});
  });
  index.settle();
  fmt::print("{:<44}{:>12} bytes\n", "Index for each listing", index.read().memory_bytes() / listings);
  apply("Price updates applied", 3'000'000, [&](std::int64_t i) { return Workload::patch(workload.price_change(i)); });
  apply("Listings replaced, with new text", listings / 5, [&](std::int64_t i) {
    Listing listing = workload.listing(i + 1);
    listing.id = workload.price_change(i).id;
    return Workload::put(listing);
  });
  return 0;
}

}  // namespace

void add_index(Command& root) {
  const auto listings = std::make_shared<std::int64_t>(1'000'000);
  root.subcommand("index", "Loads and updates one column's index, alone")
      .option("--listings", *listings, "How many listings there are")
      .action([listings] { return measure_index(*listings); });
}

}  // namespace freshet::bench
