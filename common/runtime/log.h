#pragma once

#include <fmt/core.h>

#include <string>

/// Lines on standard error. `SPDLOG_LEVEL=debug` shows more. This header spares every file the cost of spdlog's.
namespace freshet::log {

enum class Level { debug, info, warn, error };

/// From now on each line is a JSON object. Call it before any thread starts.
void use_json(const std::string& program);

void write(Level level, fmt::string_view format, fmt::format_args args);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::debug, format, fmt::make_format_args(args...));
}
template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, format, fmt::make_format_args(args...));
}
template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warn, format, fmt::make_format_args(args...));
}
template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, format, fmt::make_format_args(args...));
}

}  // namespace freshet::log
