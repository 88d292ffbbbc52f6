#include "common/runtime/log.h"

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unicode/unistr.h>

#include <array>
#include <atomic>

namespace freshet::log {
namespace {

struct Output {
  Output() {
    spdlog::cfg::load_env_levels();
    logger = spdlog::stderr_color_mt("freshet");
    logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  }

  std::shared_ptr<spdlog::logger> logger;
  std::atomic<bool> json = false;
};

Output& output() {
  static Output instance;
  return instance;
}

/// A message may quote a row, whose bytes need not be UTF-8.
std::string escaped_for_json(const std::string& message) {
  std::string valid;
  icu::UnicodeString::fromUTF8(message).toUTF8String(valid);
  std::string escaped;
  for (const char byte : valid) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    if (static_cast<unsigned char>(byte) < ' ') {
      escaped += fmt::format("\\u{:04x}", int{byte});
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

}  // namespace

void use_json(const std::string& program) {
  output().json = true;
  output().logger->set_pattern(
      R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","program":")" + program + R"(","message":"%v"})",
      spdlog::pattern_time_type::utc);
}

void write(Level level, fmt::string_view format, fmt::format_args args) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const auto severity = kLevels.at(static_cast<std::size_t>(level));
  spdlog::logger& logger = *output().logger;
  if (!logger.should_log(severity)) return;
  std::string message = fmt::vformat(format, args);
  if (output().json) message = escaped_for_json(message);
  logger.log(severity, spdlog::string_view_t(message));
}

}  // namespace freshet::log
