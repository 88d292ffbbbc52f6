#pragma once

#include <fmt/core.h>
#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include "searchnode/query/failure.h"

namespace freshet::live {

/// The time between two calls of `Subscriber::check`.
inline constexpr std::chrono::milliseconds kSubscriberCheck{500};

/// Somebody who follows a live search. Any thread may call it.
class Subscriber {
 public:
  virtual ~Subscriber() = default;

  /// `event` is whole, and shared with others.
  virtual void send(std::shared_ptr<const std::string> event) = 0;
  /// A refusal ends the stream; after any other failure it goes on.
  virtual void fail(Failure failure) = 0;
  /// Notices a closed connection or a credential that has ended, and shows a quiet stream to be alive.
  virtual void check() = 0;
  virtual void end() = 0;

  /// Adds it to `count` until it is gone. Call it before any of the above.
  void count_in(std::atomic<std::size_t>& count) { ++*(count_ = &count); }
  bool is_gone() const { return gone_; }

 protected:
  void mark_gone() {
    gone_ = true;
    if (count_ != nullptr) --*count_;
  }

 private:
  std::atomic<std::size_t>* count_ = nullptr;
  std::atomic<bool> gone_ = false;
};

/// `data` must hold no line break, as compact JSON does not.
inline std::string server_sent_event(std::string_view name, std::string_view data) {
  return fmt::format("event: {}\ndata: {}\n\n", name, data);
}

}  // namespace freshet::live
