#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <thread>

#include "common/pg/connection.h"
#include "common/runtime/descriptor.h"

namespace freshet::capture {

/// Runs the reads that no watermark waits for, each on a thread and a connection of its own, so that polling goes on
/// however long they take. To spare the primary it runs one at a time, not counting those that have proved slow. Its
/// methods, and its jobs', belong to one thread. It must outlive its jobs.
class BackgroundReaders {
  struct Reader;

 public:
  enum class Server { primary, replica };
  using Connect = std::function<pg::Connection(Server, const std::stop_token&)>;
  /// Runs on a thread of its own, and returns what is to be done with its result on the caller's.
  using Work = std::function<std::function<void()>(pg::Connection&, const std::stop_token&)>;

  /// Destroying one that has not ended abandons it.
  class Job {
   public:
    Job(BackgroundReaders& readers, Reader& reader, Work work);
    ~Job();
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    bool has_ended() const { return ended_; }
    Server server() const;
    Duration age() const;
    /// Once it has ended: how long the work itself took.
    Duration took() const { return took_; }
    /// Once it has ended: calls what the work returned, or throws what it threw.
    void finish() const;

   private:
    void run(const Work& work);

    BackgroundReaders& readers_;
    Reader& reader_;
    std::function<void()> then_;
    std::exception_ptr failure_;
    Duration took_{};
    std::atomic<bool> ended_ = false;
    std::thread thread_;
  };

  /// `connect` is called on the jobs' threads.
  explicit BackgroundReaders(Connect connect);

  bool has_room() const;
  std::unique_ptr<Job> start(Server server, Work work);

  /// Readable once a job has ended, until `tidy`.
  int descriptor() const { return ended_.get(); }
  /// Call it before looking at the jobs. It also closes connections that have long been idle.
  void tidy();

 private:
  struct Reader {
    Server server = Server::primary;
    std::stop_source stop = {};
    std::optional<pg::Connection> connection = {};
    bool busy = false;
    TimePoint since = {};  ///< it has been busy, or idle
  };

  Connect connect_;
  Descriptor ended_;
  std::list<Reader> readers_;
};

}  // namespace freshet::capture
