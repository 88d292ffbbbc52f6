#include "worker/events/webhook.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "common/http/web_client.h"
#include "common/runtime/crypto.h"

namespace freshet::events {
namespace {

constexpr std::size_t kAnswerKept = 500;

std::vector<std::string> read_signing_keys(const ConfigValue& value) {
  constexpr std::string_view kPrefix = "whsec_";
  std::vector<std::string> keys;
  for (const std::string& secret : value.strings()) {
    std::optional<std::string> key = decode_base64(secret.substr(secret.starts_with(kPrefix) ? kPrefix.size() : 0));
    if (!key || key->empty()) {
      value.fail("must be whsec_ and base64; make one with: echo whsec_$(openssl rand -base64 32)");
    }
    keys.push_back(std::move(*key));
  }
  return keys;
}

std::vector<std::string> read_headers(const ConfigValue& table) {
  std::vector<std::string> headers = {"Content-Type: application/json"};
  for (const ConfigValue& value : table.members()) {
    headers.push_back(value.key() + ": " + value.string());
    if (headers.back().find_first_of("\r\n") != std::string::npos) {
      value.fail("must not hold a line break");
    }
  }
  return headers;
}

/// The `webhook-signature` of Standard Webhooks, with a signature for each key.
std::string webhook_signature(const std::vector<std::string>& keys, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body) {
  const std::string message = fmt::format("{}.{}.{}", id, unix_seconds, body);
  std::string signatures;
  for (const std::string& key : keys) {
    signatures += (signatures.empty() ? "v1," : " v1,") + base64(hmac_sha256(key, message));
  }
  return signatures;
}

/// The IETF draft lets one key stand for one body only, and a row that is read back may change between attempts.
std::string idempotency_key(const ConsumerConfig& config, const Event& event, std::string_view body) {
  if (!config.stable_body || config.readback.empty()) {
    return event.id;
  }
  return fmt::format("{}-{:016x}", event.id, XXH3_64bits(body.data(), body.size()));
}

[[noreturn]] void fail_with(const ConsumerConfig& config, const Event& event, const http::WebResponse& response,
                            const std::string& answer) {
  constexpr long kKeyReused = 422;
  constexpr std::chrono::seconds kLongestDelay = std::chrono::days(1);
  std::string problem = fmt::format("HTTP status {}{}{}", response.status, answer.empty() ? "" : ": ", answer);
  if (response.status == kKeyReused && event.attempt > 1 && !config.stable_body) {
    problem += " (if the receiver wants one body for each Idempotency-Key, set stable_body = true)";
  }
  throw RetryLater(problem, std::clamp(response.retry_after, std::chrono::seconds(0), kLongestDelay));
}

}  // namespace

Handler webhook_handler(const ConsumerConfig& config) {
  const ConfigValue& consumer = config.source;
  std::string url = consumer["webhook"].string();
  if (!http::is_web_url(url)) {
    consumer["webhook"].fail("must be a URL that starts with http:// or https://");
  }
  return [config, url = std::move(url), keys = read_signing_keys(consumer["secret"]),
          fixed = read_headers(consumer["headers"]), client = std::make_shared<http::WebClient>()](
             const Event& event, const std::string& json, const worker::Heartbeat& heartbeat) {
    const auto now = std::chrono::floor<std::chrono::seconds>(wall_now()).time_since_epoch().count();
    std::vector<std::string> headers = fixed;
    headers.push_back("webhook-id: " + event.id);
    headers.push_back(fmt::format("webhook-timestamp: {}", now));
    headers.push_back("Idempotency-Key: " + idempotency_key(config, event, json));
    headers.push_back(fmt::format("Freshet-Attempt: {}", event.attempt));
    if (!keys.empty()) {
      headers.push_back("webhook-signature: " + webhook_signature(keys, event.id, now, json));
    }
    std::string answer;
    const http::WebResponse response = client->send(
        {.url = url, .headers = std::move(headers), .body = json},
        [&](std::string_view piece) { answer += piece.substr(0, kAnswerKept - answer.size()); }, heartbeat);
    if (response.status / 100 != 2) {
      fail_with(config, event, response, answer);
    }
  };
}

}  // namespace freshet::events
