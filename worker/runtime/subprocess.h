#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/config/config_value.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::worker {

struct Program {
  std::vector<std::string> arguments;
  std::filesystem::path folder;
  std::vector<std::string> environment;  ///< `NAME=value`
};

/// A `command` of the config, with this process's environment and `FRESHET_PRIMARY_URL`.
Program read_program(const ConfigValue& command, const std::filesystem::path& folder, const std::string& primary_url);

/// Runs it without a shell, and returns the end of its output. Throws unless it exits with 0. However this ends, the
/// program's process group has been killed; if this process dies, so does the program.
std::string run_program(const Program& program, std::string_view input, const Heartbeat& heartbeat);

}  // namespace freshet::worker
