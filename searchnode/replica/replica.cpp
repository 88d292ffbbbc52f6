#include "searchnode/replica/replica.h"

#include <algorithm>

namespace freshet::replica {

void Replica::restore(std::unique_ptr<index::ColumnIndex> index, const Watermark& watermark, Epoch epoch) {
  epoch_ = epoch;
  install(std::move(index));
  reach(watermark);
}

void Replica::open() {
  {
    const std::scoped_lock lock(mutex_);
    open_ = true;
  }
  wake_waiters();
}

void Replica::close() {
  loading_.reset();
  install(nullptr);
}

void Replica::install(std::shared_ptr<index::ColumnIndex> index) {
  const std::scoped_lock lock(mutex_);
  index_.swap(index);  // The old one is freed with the parameter, after the lock.
}

// The watermark is taken before the view, so the view cannot be the older of the two.
std::optional<ReplicaView> Replica::read() const {
  std::unique_lock lock(mutex_);
  if (vouching() == nullptr) return std::nullopt;
  std::shared_ptr<const Watermark> watermark = watermark_;
  const std::shared_ptr<const index::ColumnIndex> index = index_;
  lock.unlock();
  return ReplicaView{index->read(), std::move(watermark)};
}

bool Replica::is_ready() const {
  const std::scoped_lock lock(mutex_);
  return vouching() != nullptr &&
         std::ranges::none_of(watermark_->stalls, [](const Stall& stall) { return stall.as_of == WallTime{}; });
}

void Replica::notify(Need need, TimePoint until, std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  if (shortfall_of(vouching(), need, wall_now()) != Shortfall::none) {
    waiters_.push_back({std::move(need), until, std::move(wake)});
    return;
  }
  lock.unlock();
  wake();
}

void Replica::notify_applied(Sequence sequence, TimePoint until, std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  if (!index_ || index_->next() <= sequence) {
    apply_waiters_.push_back({{}, until, std::move(wake)});
    return;
  }
  lock.unlock();
  wake();
}

void Replica::wake_waiters() {
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock(mutex_);
    const WallTime now = wall_now();
    for (Waiter& waiter : waiters_) {
      if (retired_ || shortfall_of(vouching(), waiter.need, now) == Shortfall::none) {
        due.push_back(std::exchange(waiter.wake, nullptr));
      }
    }
    std::erase_if(waiters_, [](const Waiter& waiter) { return !waiter.wake; });
  }
  for (const auto& wake : due) wake();
}

std::shared_ptr<const index::ColumnIndex> Replica::index() const {
  const std::scoped_lock lock(mutex_);
  return vouching() == nullptr ? nullptr : index_;
}

void Replica::set_retired(bool retired) {
  retired_ = retired;
  if (retired) wake_waiters();
}

void Replica::sweep() {
  const TimePoint now = Clock::now();
  const std::scoped_lock lock(mutex_);
  for (auto* waiters : {&waiters_, &apply_waiters_}) {
    std::erase_if(*waiters, [now](const Waiter& waiter) { return waiter.until < now; });
  }
}

void Replica::begin_load() {
  loading_ = std::make_unique<index::ColumnIndex>(generation_, column_, index_options_);
  base_is_loaded_ = false;
}

void Replica::load(const UpdateList& updates) {
  loading_->load(updates);
}

void Replica::load_tail(const Batch& batch) {
  if (!std::exchange(base_is_loaded_, true)) loading_->finish_load(batch.first);
  loading_->apply(batch);
}

void Replica::enter(Epoch epoch) {
  if (loading_) {
    loading_epoch_ = epoch;
  } else {
    epoch_ = epoch;
  }
}

void Replica::end_load(Sequence next) {
  if (!base_is_loaded_) loading_->finish_load(next);
  {
    // Only a restored search DB leads backwards. What was vouched for then no longer holds.
    const std::scoped_lock lock(mutex_);
    if (watermark_ && next < watermark_->next) watermark_.reset();
  }
  install(std::move(loading_));
  epoch_ = loading_epoch_;
}

void Replica::apply(const Batch& batch) {
  index_->apply(batch);
  std::unique_lock lock(mutex_);
  const std::vector<Waiter> due = std::exchange(apply_waiters_, {});
  lock.unlock();
  for (const Waiter& waiter : due) waiter.wake();
}

void Replica::reach(const Watermark& watermark) {
  auto reached = std::make_shared<Watermark>(watermark);
  if (watermark_) inherit_stall_times(*reached, *watermark_);
  if (on_watermark_ && index_) on_watermark_(index_, reached);
  {
    const std::scoped_lock lock(mutex_);
    watermark_ = std::move(reached);
  }
  wake_waiters();
}

}  // namespace freshet::replica
