#include "searchnode/cluster/registrar.h"

#include "common/pg/encryption.h"
#include "common/runtime/log.h"

namespace freshet::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto kDirectoryInterval = 250ms;
constexpr auto kSearchDbSilence = 5s;
constexpr auto kWithdrawPatience = 1s;

}  // namespace

Registrar::Registrar(std::string url, bool expect_encryption)
    : url_(std::move(url)), check_encryption_(expect_encryption) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    run(stop);
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    changed_.notify_all();
  });
}

Registrar::~Registrar() {
  thread_.request_stop();
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kWithdrawPatience, [this] { return ended_; });
  lock.unlock();
  abandon_.request_stop();
}

void Registrar::describe(searchdb::Member self, bool is_news) {
  const std::scoped_lock lock(mutex_);
  if (is_news || !self_ || self_->ready != self.ready) {
    urgent_ = true;
    changed_.notify_all();
  }
  self_ = std::move(self);
}

Registrar::State Registrar::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void Registrar::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      pg::Connection connection(url_, {"freshet-node", abandon_.get_token(), kSearchDbSilence});
      if (std::exchange(check_encryption_, false)) pg::warn_if_unencrypted(connection, "the search DB");
      attend(connection, stop);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      report(Link::down, error.what());
    }
    pause(stop);
  }
}

void Registrar::attend(pg::Connection& connection, const std::stop_token& stop) {
  std::optional<std::string> announced_id;
  for (TimePoint announce_at{}; !stop.stop_requested(); pause(stop)) {
    std::unique_lock lock(mutex_);
    const bool due = std::exchange(urgent_, false) || Clock::now() >= announce_at;
    const std::optional<searchdb::Member> self = due ? self_ : std::nullopt;
    lock.unlock();

    std::optional<searchdb::Identity> identity = searchdb::read_identity(connection);
    if (!identity) {
      report(Link::uninitialised, searchdb::not_set_up(connection));
      continue;
    }
    if (self) {
      searchdb::announce(connection, *self);
      announced_id = self->id;
      announce_at = Clock::now() + searchdb::kAnnounceInterval - kDirectoryInterval / 2;
    }
    // First, so that the generations are no older than the revision.
    searchdb::Settings settings = searchdb::read_settings(connection);
    if (settings.revision == 0) settings = last_settings();
    searchdb::Directory directory{std::move(*identity), searchdb::live_generations(connection),
                                  searchdb::list_members(connection), Clock::now(), std::move(settings)};
    // A wipe between the reads would pair the new generations with the old secret.
    if (searchdb::read_identity(connection) == directory.identity) {
      report(Link::up, "", std::make_shared<const searchdb::Directory>(std::move(directory)));
    }
  }
  if (announced_id) searchdb::withdraw(connection, searchdb::Role::node, *announced_id);
}

// A wiped search DB must not take the keys away.
searchdb::Settings Registrar::last_settings() const {
  const std::scoped_lock lock(mutex_);
  return state_.directory ? state_.directory->settings : searchdb::Settings{};
}

void Registrar::report(Link link, std::string problem, std::shared_ptr<const searchdb::Directory> directory) {
  const std::scoped_lock lock(mutex_);
  if (problem != state_.problem) {
    problem.empty() ? log::info("the search DB is in order again")
                    : log::warn("cannot read the search DB: {}", problem);
  }
  state_.link = link;
  state_.problem = std::move(problem);
  if (directory) state_.directory = std::move(directory);
}

void Registrar::pause(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, kDirectoryInterval, [this] { return urgent_ && state_.link == Link::up; });
}

}  // namespace freshet::cluster
