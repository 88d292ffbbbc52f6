// The index of vectors alone, on one thread. vectors_bench.py makes its input and judges what it finds.

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "common/runtime/command_line.h"
#include "common/runtime/error.h"
#include "common/schema/vector.h"
#include "searchnode/execute/vectors/nearest_search.h"
#include "searchnode/index/column_index.h"

namespace freshet::bench {
namespace {

struct VectorIndexOptions {
  std::string vectors;
  std::string queries;
  std::int64_t dimensions = 384;
};

std::vector<std::vector<float>> read_rows(const std::string& path, std::size_t dimensions) {
  std::vector<std::vector<float>> rows(std::filesystem::file_size(path) / sizeof(float) / dimensions);
  std::ifstream file(path, std::ios::binary);
  for (std::vector<float>& row : rows) {
    row.resize(dimensions);
    file.read(reinterpret_cast<char*>(row.data()), static_cast<std::streamsize>(dimensions * sizeof(float)));
  }
  if (!file || rows.empty()) throw UsageError("cannot read vectors from " + path);
  return rows;
}

double seconds_of(const auto& work) {
  const TimePoint start = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Prints a line of JSON with the speed, and the rows that each query finds.
void print_searches(std::string_view stage, const index::ReadView& view, std::span<const std::vector<float>> queries,
                    double effort) {
  const index::CollectionState& state = view.state(0);
  execute::Deadline never;
  std::vector<std::vector<execute::NearDoc>> found;
  const double seconds = seconds_of([&] {
    for (const std::vector<float>& query : queries) {
      found.push_back(execute::search_nearest(state, {}, {.vector = query, .effort = effort}, 10, never));
    }
  });
  std::vector<std::string> lists;
  for (const std::vector<execute::NearDoc>& docs : found) {
    std::vector<std::string> ids;
    ids.reserve(docs.size());
    for (const execute::NearDoc& doc : docs) {
      ids.push_back(key_to_id(view.collection(0).key, state.segments[doc.address.segment]->keys()[doc.address.doc]));
    }
    lists.push_back(fmt::format("[{}]", fmt::join(ids, ",")));
  }
  fmt::print("{{\"stage\": \"{}\", \"effort\": {}, \"per_second\": {:.1f}, \"found\": [{}]}}\n", stage, effort,
             queries.size() / seconds, fmt::join(lists, ","));
}

int measure_vector_index(const VectorIndexOptions& options) {
  const auto vectors = read_rows(options.vectors, options.dimensions);
  const auto queries = read_rows(options.queries, options.dimensions);
  const Field field{.name = "vector",
                    .type = FieldType::vector,
                    .dimensions = static_cast<std::uint32_t>(options.dimensions),
                    .quantize = true};
  const Collection collection{.name = "rows", .key = {KeyType::integer}, .fields = {field}};
  index::ColumnIndex index({GenerationId{1}, 1, {{collection}}}, Column{});
  // Each row gets the vector of the one that stands `shift` further on.
  const auto put_all = [&](std::size_t shift, const auto& take) {
    UpdateCodec codec;
    for (std::size_t row = 0; row < vectors.size();) {
      UpdateList list;
      for (; row < vectors.size() && list.size() < 500; ++row) {
        list.push_back(codec.encode({.key = *key_from_id(collection.key, std::to_string(row)),
                                     .values = {{0, encode_vector(field, vectors[(row + shift) % vectors.size()])}}}));
      }
      take(std::move(list));
    }
  };

  const double building = seconds_of([&] {
    put_all(0, [&](const UpdateList& list) { index.load(list); });
    index.finish_load(Sequence{});
    index.settle();
  });
  fmt::print("{{\"stage\": \"built\", \"seconds\": {:.2f}, \"bytes\": {}, \"segments\": {}}}\n", building,
             index.read().memory_bytes(), index.read().segments());
  for (const double effort : {0.25, 0.5, 0.7, 0.85, 1.0, 1.4, 2.0, 4.0})
    print_searches("loaded", index.read(), queries, effort);
  for (const std::size_t shift : {vectors.size() / 2, std::size_t{0}}) {
    put_all(shift, [&](UpdateList list) { index.apply({Column{}, index.next(), std::move(list)}); });
  }
  print_searches("replaced", index.read(), queries, 1);
  return 0;
}

}  // namespace

void add_vector_index(Command& root) {
  const auto options = std::make_shared<VectorIndexOptions>();
  root.subcommand("vector_index", "Builds and searches an index of vectors, alone; `scripts/bench vectors` runs it")
      .option("--vectors", options->vectors, "A file of 32-bit floats, row by row", Command::Need::required)
      .option("--queries", options->queries, "The same for the queries", Command::Need::required)
      .option("--dimensions", options->dimensions, "The length of a row")
      .action([options] { return measure_vector_index(*options); });
}

}  // namespace freshet::bench
