#include "common/http/loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include "common/http/socket.h"

namespace freshet::http {

class Loop::Context : public asio::io_context {
 public:
  Context() : asio::io_context(1) {}
  using asio::io_context::shutdown;
};

Loop::Loop(std::size_t index) : index_(index), context_(std::make_unique<Context>()) {
  thread_ = std::thread([this] {
    const auto keep_running = asio::make_work_guard(context());
    context_->run();
  });
}

Loop::~Loop() {
  stop();
}

void Loop::post(std::function<void()> task) {
  asio::post(context(), std::move(task));
}

void Loop::stop() {
  context_->stop();
  if (thread_.joinable()) {
    thread_.join();
  }
}

void Loop::discard_tasks() {
  context_->shutdown();
}

asio::io_context& Loop::context() {
  return *context_;
}

struct Timer::State {
  explicit State(Loop& loop) : timer(loop.context()) {}

  SteadyTimer timer;
  std::uint64_t setting = 0;  ///< Asio cannot cancel a wait that has already expired; this tells it from a later one
};

Timer::Timer(Loop& loop) : state_(std::make_shared<State>(loop)) {}

Timer::~Timer() = default;

void Timer::set(TimePoint when, std::function<void()> task) {
  state_->timer.expires_at(when);
  state_->timer.async_wait(
      [weak = std::weak_ptr(state_), setting = ++state_->setting, task = std::move(task)](ErrorCode) {
        if (const auto state = weak.lock(); state && state->setting == setting) {
          task();
        }
      });
}

void Timer::cancel() {
  ++state_->setting;
  state_->timer.cancel();
}

}  // namespace freshet::http
