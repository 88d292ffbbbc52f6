#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "common/pg/connection.h"
#include "common/runtime/crypto.h"

namespace freshet::test {

/// An empty database on the server that `scripts/test` started, dropped again at the end.
class Database {
 public:
  Database() { pg::Connection(server()).exec("create database " + name_); }
  ~Database() { pg::Connection(server()).exec("drop database " + name_ + " with (force)"); }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  std::string url() const { return server() + " dbname=" + name_; }
  pg::Connection connect() const { return pg::Connection(url()); }

 private:
  static std::string server() {
    const char* url = std::getenv("FRESHET_TEST_POSTGRES");
    if (url == nullptr) throw std::runtime_error("this test needs a server: run it with scripts/test --only");
    return url;
  }

  std::string name_ = "test_" + std::to_string(random_u64());
};

}  // namespace freshet::test
