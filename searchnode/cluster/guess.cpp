#include "searchnode/cluster/guess.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace freshet::cluster {

// It only spares work: the caller compares the statistics themselves.
std::uint64_t digest_of(std::span<const TaskResult> replies) {
  std::uint64_t digest = 0;
  const auto add = [&](std::uint64_t first, std::uint64_t second) {
    const std::array numbers{first, second};
    digest = XXH3_64bits_withSeed(numbers.data(), sizeof numbers, digest);
  };
  for (const TaskResult& reply : replies) {
    add(reply.stats.documents, reply.stats.found_terms.size());
    for (const FieldSize& size : reply.stats.fields) add(size.documents, size.length);
    for (const FoundTerm& found : reply.stats.found_terms) {
      add(XXH3_64bits_withSeed(found.text.data(), found.text.size(), found.field), found.documents);
    }
  }
  return digest;
}

ColumnResponsePtr serve_guessed(const ColumnRequest& request, Guess guess, const index::ReadView& view,
                                execute::Deadline deadline) {
  if (guess.tasks == 0 || guess.tasks >= request.tasks.size()) return execute::serve(request, view, deadline);
  const auto resting = request.tasks.begin() + guess.tasks;
  ColumnResponsePtr response = execute::serve({.tasks = {request.tasks.begin(), resting}}, view, deadline);
  if (!response->refusal.empty() || digest_of(response->replies) != guess.digest) return response;
  ColumnResponsePtr rest = execute::serve({.tasks = {resting, request.tasks.end()}}, view, deadline);
  if (!rest->refusal.empty()) return rest;
  std::ranges::move(rest->replies, std::back_inserter(response->replies));
  return response;
}

}  // namespace freshet::cluster
