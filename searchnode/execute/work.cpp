#include "searchnode/execute/work.h"

#include <utility>

namespace freshet::execute {

Work::Work(std::shared_ptr<Budget> budget, Body body)
    : budget_(std::move(budget)), body_(std::move(body)), fiber_([this] { run_body(); }) {}

Work::~Work() {
  abandoned_ = true;
  while (fiber_.is_suspended()) {
    fiber_.resume();
  }
}

bool Work::run(Duration slice) {
  slice_ends_ = Clock::now() + slice;
  fiber_.resume();
  return !fiber_.is_suspended();
}

bool Work::is_doomed(TimePoint now) const {
  return abandoned_ || now > budget_->deadline() || budget_->is_cancelled();
}

void Work::run_body() {
  try {
    body_(Deadline(*this));
  } catch (const std::exception&) {
    failure_ = Failure::of_current_exception();
  }
}

// The deadline is not looked at within the first slice, so a quick search is answered however little time it was given.
void Work::pause_if_due() {
  const TimePoint now = Clock::now();
  if (now < slice_ends_) {
    return;
  }
  if (!is_doomed(now)) {
    fiber_.suspend();
  }
  if (is_doomed(Clock::now())) {
    throw DeadlineExceeded();
  }
}

void Deadline::check() const {
  if (work_ != nullptr) {
    work_->pause_if_due();
  }
}

void Deadline::hold(std::size_t bytes) const {
  if (work_ != nullptr) {
    work_->budget_->take(bytes);
  }
}

void Deadline::release(std::size_t bytes) const {
  if (work_ != nullptr && bytes > 0) {
    work_->budget_->give_back(bytes);
  }
}

}  // namespace freshet::execute
