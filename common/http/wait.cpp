#include "common/http/wait.h"

#include <memory>
#include <utility>

namespace freshet::http {

std::function<void()> wait_until(Loop& loop, TimePoint until, std::function<void()> done) {
  struct Wait {
    Wait(Loop& loop, std::function<void()> then) : timer(loop), done(std::move(then)) {}

    void end() {
      timer.cancel();
      if (done) {
        std::exchange(done, nullptr)();
      }
    }

    Timer timer;
    std::function<void()> done;
  };
  // The timer's task owns the wait until it runs.
  const auto wait = std::make_shared<Wait>(loop, std::move(done));
  wait->timer.set(until, [wait] { wait->end(); });
  return [&loop, weak = std::weak_ptr(wait)] {
    loop.post([weak] {
      if (const std::shared_ptr<Wait> woken = weak.lock()) {
        woken->end();
      }
    });
  };
}

}  // namespace freshet::http
