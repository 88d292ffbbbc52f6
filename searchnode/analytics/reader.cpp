#include "searchnode/analytics/reader.h"

#include <algorithm>
#include <utility>

#include "common/runtime/log.h"

namespace freshet::analytics {
namespace {

constexpr std::chrono::seconds kReadPatience{60};
constexpr int kFlushesPerRefresh = 6;
/// Between two reads of the popular queries, the search DB rests at least so many times as long as one took.
constexpr int kRestPerRead = 100;

}  // namespace

Reader::Reader(const searchdb::AnalyticsConfig& config, std::string searchdb_url)
    : config_(config), url_(std::move(searchdb_url)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

bool Reader::report(searchdb::ReportRequest request, OnReport done) {
  const std::scoped_lock lock(mutex_);
  if (reports_.size() == kMaxWaitingReports) return false;
  reports_.emplace_back(std::move(request), std::move(done));
  asked_.notify_one();
  return true;
}

std::vector<std::string> Reader::popular(std::string_view collection, std::string_view typed, std::size_t count) const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const searchdb::PopularQueries> all = popular_;
  lock.unlock();
  const auto own = all->find(collection);
  if (own == all->end()) return {};
  const auto beginning = [&](const searchdb::PopularQuery& query) {
    return std::string_view(query.text).substr(0, typed.size());
  };
  std::vector<const searchdb::PopularQuery*> ranked;
  for (const searchdb::PopularQuery& query : std::ranges::equal_range(own->second, typed, {}, beginning)) {
    ranked.push_back(&query);
  }
  std::vector<std::string> texts(std::min(count, ranked.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(texts), [](const auto* a, const auto* b) {
    return a->searches != b->searches ? a->searches > b->searches : a->text < b->text;
  });
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = ranked[i]->text;
  return texts;
}

void Reader::run(const std::stop_token& stop) {
  for (TimePoint refresh_at{}; !stop.stop_requested();) {
    if (const TimePoint began = Clock::now(); began >= refresh_at) {
      refresh_popular(stop);
      const Duration rest = std::min<Duration>(kRestPerRead * (Clock::now() - began), 10 * kReadPatience);
      refresh_at = Clock::now() + std::max<Duration>(kFlushesPerRefresh * config_.flush_interval, rest);
    }
    std::unique_lock lock(mutex_);
    if (!asked_.wait_until(lock, stop, refresh_at, [this] { return !reports_.empty(); })) continue;
    const auto [request, done] = std::move(reports_.front());
    reports_.pop_front();
    lock.unlock();
    done(read(request, stop));
  }
}

pg::Connection Reader::connect(const std::stop_token& stop) const {
  return pg::Connection(url_, {"freshet-node analytics", stop, kReadPatience});
}

Reader::Report Reader::read(const searchdb::ReportRequest& request, const std::stop_token& stop) const try {
  pg::Connection search = connect(stop);
  return {.json = searchdb::read_report(search, request), .problem = {}};
} catch (const std::exception& error) {
  return {.json = {}, .problem = error.what()};
}

void Reader::refresh_popular(const std::stop_token& stop) try {
  pg::Connection search = connect(stop);
  auto popular =
      std::make_shared<const searchdb::PopularQueries>(searchdb::read_popular(search, config_.popular_searches));
  const std::scoped_lock lock(mutex_);
  popular_.swap(popular);
} catch (const std::exception& error) {
  // The last ones go on serving, and the recorder warns of the same cause.
  log::debug("cannot read the popular queries: {}", error.what());
}

}  // namespace freshet::analytics
