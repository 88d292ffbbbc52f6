#include "common/runtime/log.h"

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <array>

namespace freshet::log {

void write(Level level, fmt::string_view format, fmt::format_args args) {
  static const std::shared_ptr<spdlog::logger> logger = [] {
    spdlog::cfg::load_env_levels();
    auto made = spdlog::stderr_color_mt("freshet");
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const auto severity = kLevels.at(static_cast<std::size_t>(level));
  if (logger->should_log(severity)) logger->log(severity, spdlog::string_view_t(fmt::vformat(format, args)));
}

}  // namespace freshet::log
