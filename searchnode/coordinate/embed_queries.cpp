#include "searchnode/coordinate/embed_queries.h"

#include <mutex>

#include "common/http/wait.h"
#include "searchnode/cluster/embedders.h"

namespace freshet::coordinate {
namespace {

/// What the embedders' threads share with the loop.
struct Embeddings {
  std::mutex mutex;
  std::vector<QueryEmbedder::Result> results;
  std::size_t missing = 0;
};

}  // namespace

void embed_queries(cluster::Reactor& reactor, parse::QueryVectors& vectors, TimePoint until,
                   std::function<void()> done) {
  const auto shared = std::make_shared<Embeddings>();
  shared->results.assign(vectors.size(), {nullptr, "the embedder took longer than half of timeout_ms"});
  shared->missing = vectors.size();
  const auto wake = http::wait_until(reactor.loop, until, [shared, &vectors, done = std::move(done)] {
    std::unique_lock lock(shared->mutex);
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      vectors[i].vector = shared->results[i].vector;
      vectors[i].problem = shared->results[i].problem;
    }
    lock.unlock();
    done();
  });
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const auto take = [shared, wake, i](QueryEmbedder::Result result) {
      const std::scoped_lock lock(shared->mutex);
      shared->results[i] = std::move(result);
      if (--shared->missing == 0) wake();
    };
    const parse::QueryVector& wanted = vectors[i];
    wanted.is_pending() ? reactor.embedders.embed(wanted, take) : take({wanted.vector, wanted.problem});
  }
}

}  // namespace freshet::coordinate
