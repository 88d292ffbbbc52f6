#pragma once

#include <memory>
#include <string>
#include <vector>

#include "searchnode/coordinate/scatter.h"
#include "searchnode/live/subscriber.h"

namespace freshet::live {

struct LiveRequest {
  std::string collection;
  std::string query_string;
  std::string body;
  std::shared_ptr<const parse::Scope> scope;
  /// Reads it as the search route does.
  std::unique_ptr<coordinate::Operation> (*start)(const parse::RequestContext&, std::string_view collection,
                                                  parse::RequestText) = nullptr;

  /// Equal for requests that must get equal answers, and for no others.
  std::string identity() const;
};

/// One search and all who follow it. It knows when time has made it stale, and whom to tell of the result. It
/// belongs to the hub's loop.
class LiveSearch {
 public:
  explicit LiveSearch(LiveRequest request) : request_(std::move(request)) {}

  void join(std::shared_ptr<Subscriber> subscriber) { newcomers_.push_back(std::move(subscriber)); }
  /// Forgets those who are gone, and gives false if nobody is left; a run in progress is then cancelled.
  bool check_subscribers();
  void end();

  bool has_newcomers() const { return !newcomers_.empty(); }
  /// Whether it should run again though no update has touched it. At `doubted_at`, updates may have gone unnoticed.
  bool is_stale(const cluster::Layout* serving, TimePoint doubted_at, TimePoint now) const;

  /// The task refers to this object. Hand its outcome to `finish`.
  coordinate::ScatterTask begin(TimePoint now, execute::Capacity& capacity);
  bool is_running() const { return running_ != nullptr; }
  /// Whether the run in progress demands freshness, and so may take all its time without any work.
  bool may_wait() const { return may_wait_; }
  /// Gives false if nobody follows it any more.
  bool finish(const Outcome<coordinate::Gathered>& outcome);

 private:
  void publish(const std::string& body, std::shared_ptr<execute::Budget> budget);
  void publish(const Failure& failure);
  bool depends_on_time(const coordinate::Gathered& result) const;

  const LiveRequest request_;
  std::vector<std::shared_ptr<Subscriber>> subscribers_;  ///< they have the last result
  std::vector<std::shared_ptr<Subscriber>> awaiting_;     ///< they joined before the present run began
  std::vector<std::shared_ptr<Subscriber>> newcomers_;
  std::shared_ptr<const parse::Catalog> catalog_;  ///< of the last result; null after a failure
  std::size_t published_ = 0;                      ///< a hash of the last event, its times aside
  TimePoint ran_at_{};
  Duration refresh_after_{};
  std::shared_ptr<execute::Budget> running_;  ///< of the run in progress
  bool may_wait_ = false;
};

}  // namespace freshet::live
