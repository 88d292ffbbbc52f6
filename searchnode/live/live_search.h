#pragma once

#include <memory>
#include <string>
#include <vector>

#include "searchnode/live/monitor.h"
#include "searchnode/live/subscriber.h"

namespace freshet::live {

struct LiveRequest {
  std::string collection;
  std::string query_string;
  std::string body;
  std::shared_ptr<const parse::Scope> scope;
  /// Reads it as the search route does.
  std::unique_ptr<coordinate::Operation> (*start)(const parse::Context&, std::string_view collection,
                                                  parse::RequestText) = nullptr;

  /// Equal for requests that must get equal answers, and for no others.
  std::string identity() const;
};

/// One search and all who follow it. It knows when it is worth running again, and whom to tell of the result. It
/// belongs to the hub's loop.
class LiveSearch {
 public:
  enum class Urgency {
    none,
    idle,   ///< time has passed, or word statistics have moved: run it when there is time to spare
    urgent  ///< its result may have changed, or a subscriber waits for a first one
  };

  explicit LiveSearch(LiveRequest request) : request_(std::move(request)) {}

  void join(std::shared_ptr<Subscriber> subscriber) { newcomers_.push_back(std::move(subscriber)); }
  /// Forgets those who are gone, and gives false if nobody is left; a run in progress is then cancelled.
  bool check_subscribers();
  void end();

  Urgency urgency(const cluster::Layout* serving, TimePoint now) const;
  TimePoint ran_at() const { return ran_at_; }
  /// The dependencies that are worth checking against `layout`.
  std::span<const std::shared_ptr<MonitoredRequest>> watches(const cluster::Layout& layout) const;
  /// Nobody can say whether the dependencies hold.
  void doubt() { doubted_ = true; }

  /// The task refers to this object. Hand its outcome to `finish`.
  coordinate::ScatterTask begin(TimePoint now, execute::Capacity& capacity);
  bool is_running() const { return running_ != nullptr; }
  /// Whether the run in progress demands freshness, and so may take all its time without any work.
  bool may_wait() const { return may_wait_; }
  /// `next_id` names each new request.
  void finish(Outcome<coordinate::Gathered> outcome, std::uint64_t& next_id);

 private:
  void publish(const std::string& body, std::shared_ptr<execute::Budget> budget);
  void publish(const Failure& failure);
  bool depends_on_time(const coordinate::Gathered& result) const;

  const LiveRequest request_;
  std::vector<std::shared_ptr<Subscriber>> subscribers_;  ///< they have the last result
  std::vector<std::shared_ptr<Subscriber>> awaiting_;     ///< they joined before the present run began
  std::vector<std::shared_ptr<Subscriber>> newcomers_;
  std::shared_ptr<const parse::Catalog> catalog_;  ///< of the last result; null after a failure
  std::vector<std::shared_ptr<MonitoredRequest>> watches_;
  std::size_t published_ = 0;  ///< a hash of the last event, its times aside
  TimePoint ran_at_{};
  Duration refresh_after_{};
  std::shared_ptr<execute::Budget> running_;  ///< of the run in progress
  bool may_wait_ = false;
  bool doubted_ = false;
};

}  // namespace freshet::live
