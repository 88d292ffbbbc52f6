#include "searchnode/execute/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "searchnode/query/query_error.h"

namespace freshet::execute {
namespace {

/// The node counts whole pages of this size, so a usual request never touches the counter that all threads share.
constexpr std::size_t kBudgetPage = 64 << 10;
/// A request above this size leaves the last quarter of the node's memory to smaller ones, and to the gaps that large
/// ones leave in the heap.
constexpr std::size_t kSmallRequestBytes = 2 << 20;

std::size_t whole_pages(std::size_t bytes) {
  return bytes - bytes % kBudgetPage;
}

std::size_t room_for(std::size_t request_bytes, const Capacity::Limits& limits) {
  return request_bytes <= kSmallRequestBytes ? limits.memory_bytes : limits.memory_bytes - limits.memory_bytes / 4;
}

}  // namespace

Budget::~Budget() {
  resize(0);
}

void Budget::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const std::size_t wanted = this->bytes() + bytes;
  const Capacity::Limits limits = capacity_.limits;
  const std::size_t room = room_for(wanted, limits);
  if (const std::size_t most = std::min(limits.answer_bytes, room); wanted > most) {
    throw QueryError(
        fmt::format("making the answer takes more than {} MB, which is the limit (http.max_answer_mb); ask "
                    "for fewer hits, fields, facet values or searches",
                    most >> 20),
        Problem::answer_too_large);
  }
  const std::size_t more = whole_pages(wanted) - whole_pages(this->bytes());
  if (more > 0 && capacity_.memory_bytes + more > room) {
    throw QueryError(
        fmt::format("overloaded: searches in progress and unread answers fill the {} MB that they may take",
                    limits.memory_bytes >> 20),
        Problem::overloaded);
  }
  resize(wanted);
}

void Budget::give_back(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  resize(this->bytes() - std::min(this->bytes(), bytes));
}

void Budget::keep_only(std::size_t bytes) {
  const std::size_t held = this->bytes();
  bytes > held ? take(bytes - held) : give_back(held - bytes);
}

void Budget::resize(std::size_t bytes) {
  if (whole_pages(bytes) != whole_pages(this->bytes())) {
    capacity_.memory_bytes += whole_pages(bytes) - whole_pages(this->bytes());
  }
  bytes_.store(bytes, std::memory_order_relaxed);
}

void Budget::cancel() {
  cancelled_ = true;
  for (const auto& callback : std::exchange(on_cancel_, {})) {
    callback();
  }
}

}  // namespace freshet::execute
