#include "feeder/capture/feed/background_readers.h"

#include <sys/eventfd.h>

#include <algorithm>

namespace freshet::capture {
namespace {

constexpr std::chrono::milliseconds kSlowJob{250};
constexpr std::ptrdiff_t kMostJobs = 8;
constexpr std::chrono::seconds kIdleReaderKept{10};

}  // namespace

BackgroundReaders::BackgroundReaders(Connect connect)
    : connect_(std::move(connect)), ended_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an eventfd") {}

bool BackgroundReaders::has_room() const {
  const auto is_young = [](const Reader& reader) { return reader.busy && Clock::now() - reader.since < kSlowJob; };
  return std::ranges::none_of(readers_, is_young) && std::ranges::count_if(readers_, &Reader::busy) < kMostJobs;
}

std::unique_ptr<BackgroundReaders::Job> BackgroundReaders::start(Server server, Work work) {
  const auto idle =
      std::ranges::find_if(readers_, [&](const Reader& reader) { return !reader.busy && reader.server == server; });
  Reader& reader = idle != readers_.end() ? *idle : readers_.emplace_back(Reader{server});
  return std::make_unique<Job>(*this, reader, std::move(work));
}

void BackgroundReaders::tidy() {
  if (readers_.empty()) return;
  eventfd_t count = 0;
  eventfd_read(ended_.get(), &count);
  readers_.remove_if(
      [](const Reader& reader) { return !reader.busy && Clock::now() - reader.since > kIdleReaderKept; });
}

BackgroundReaders::Job::Job(BackgroundReaders& readers, Reader& reader, Work work)
    : readers_(readers), reader_(reader), thread_([this, work = std::move(work)] { run(work); }) {
  reader_.busy = true;
  reader_.since = Clock::now();
}

BackgroundReaders::Job::~Job() {
  const bool abandoned = !ended_;
  if (abandoned) reader_.stop.request_stop();
  thread_.join();
  if (abandoned || (reader_.connection && !reader_.connection->is_open())) {
    reader_.connection.reset();
    reader_.stop = {};
  }
  reader_.busy = false;
  reader_.since = Clock::now();
}

void BackgroundReaders::Job::run(const Work& work) {
  try {
    if (!reader_.connection) reader_.connection = readers_.connect_(reader_.server, reader_.stop.get_token());
    const TimePoint start = Clock::now();
    then_ = work(*reader_.connection, reader_.stop.get_token());
    took_ = Clock::now() - start;
  } catch (...) {
    failure_ = std::current_exception();
  }
  ended_ = true;
  eventfd_write(readers_.ended_.get(), 1);
}

BackgroundReaders::Server BackgroundReaders::Job::server() const {
  return reader_.server;
}

Duration BackgroundReaders::Job::age() const {
  return Clock::now() - reader_.since;
}

void BackgroundReaders::Job::finish() const {
  if (failure_) std::rethrow_exception(failure_);
  then_();
}

}  // namespace freshet::capture
