#include "searchnode/api/node_settings.h"

#include <algorithm>
#include <utility>

#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet::api {

NodeSettings::NodeSettings(std::string config_path, Config own) : config_path_(std::move(config_path)), own_(own) {
  read_own(std::move(own));
  http_ = &versions_.emplace_back(read_http(own_));
}

void NodeSettings::read_own(Config own) {
  read_http(own);
  own_keys_ = read_keys(own);
  own_ = std::move(own);
  status_.has_own_keys = status_.has_own_keys || !own_keys_.empty();
}

std::vector<KeyConfig> NodeSettings::own_keys() const {
  const std::scoped_lock lock(mutex_);
  return own_keys_;
}

void NodeSettings::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const UsageError& error) {
    status_.problem = error.what();
    log::error("{}; the settings that were read before stay in force", error.what());
  }
}

void NodeSettings::update(const searchdb::Settings* stored, const Hooks& hooks) {
  const std::scoped_lock lock(mutex_);
  status_.problem = stored != nullptr ? "" : stored_problem_;
  if (stored != nullptr) {
    attempt([&] {
      const Config config(ConfigValue::parse(stored->config, "the applied config"));
      stored_keys_ = read_keys(config);
      stored_http_ = read_http(config);
    });
    stored_problem_ = status_.problem;
    status_.revision = stored->revision;
  }
  attempt([&] {
    read_own(Config::load(config_path_));
    hooks.on_file(own_);
  });
  const std::vector<KeyConfig>& keys = status_.has_own_keys ? own_keys_ : stored_keys_;
  hooks.on_keys(keys);
  status_.overridden.clear();
  if (!std::ranges::is_permutation(keys, stored_keys_)) status_.overridden.emplace_back("keys");
  attempt([&] {
    HttpConfig wanted = read_http(own_, stored_http_);
    if (wanted != stored_http_) status_.overridden.emplace_back("http");
    if (wanted == http()) return;
    hooks.on_http(wanted);
    http_ = &versions_.emplace_back(std::move(wanted));
  });
  if (status_.revision == 0) status_.overridden.clear();
  if (status_.problem.empty()) log::info("read the keys and [http] again: there are {} keys", keys.size());
}

NodeSettings::Status NodeSettings::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace freshet::api
