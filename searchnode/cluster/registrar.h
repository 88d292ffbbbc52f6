#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "searchdb/directory.h"

namespace freshet::cluster {

/// Announces this node in the search DB and reads the directory, on a thread of its own, through any outage.
/// Thread-safe.
class Registrar {
 public:
  enum class Link { connecting, up, uninitialised, down };

  struct State {
    Link link = Link::connecting;
    std::string problem;                                   ///< unless the link is up
    std::shared_ptr<const searchdb::Directory> directory;  ///< the last that could be read
  };

  Registrar(std::string url, bool expect_encryption);
  /// Withdraws the node, if the search DB answers quickly.
  ~Registrar();

  /// What to announce from now on. News, or a change of `ready`, goes out at once.
  void describe(searchdb::Member self, bool is_news = false);
  State state() const;

 private:
  void run(const std::stop_token& stop);
  void attend(pg::Connection& connection, const std::stop_token& stop);
  searchdb::Settings last_settings() const;
  void report(Link link, std::string problem, std::shared_ptr<const searchdb::Directory> directory = nullptr);
  void pause(const std::stop_token& stop);

  const std::string url_;
  bool check_encryption_;     ///< the thread's alone
  std::stop_source abandon_;  ///< ends a call that the search DB does not answer
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<searchdb::Member> self_;
  bool urgent_ = false;
  bool ended_ = false;
  State state_;
  std::jthread thread_;
};

}  // namespace freshet::cluster
