#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace freshet {

/// The release, such as `0.1.0`.
std::string_view version();

/// A program or one of its subcommands. A handle to CLI11, whose header is too slow to include more than once.
/// Names are CLI11's: `--table` is an option, `FILE` a positional. Targets must outlive `CommandLine::run`, and what
/// they hold beforehand is the default.
class Command {
 public:
  enum class Need { optional, required };

  Command& option(const std::string& name, std::string& target, const std::string& help, Need need = Need::optional);
  Command& option(const std::string& name, std::int64_t& target, const std::string& help, Need need = Need::optional);
  Command& option(const std::string& name, double& target, const std::string& help);
  Command& option(const std::string& name, std::vector<std::string>& target, const std::string& help);
  Command& flag(const std::string& name, bool& target, const std::string& help);
  /// Takes the value of an option that the call leaves out from this variable.
  Command& environment(const std::string& name, const std::string& variable);
  Command subcommand(const std::string& name, const std::string& help);
  /// What to do if this is the innermost command that was named. It returns the exit code.
  void action(std::function<int()> run);

  /// The value of `--config`, once an action runs.
  const std::string& config_path() const;

 protected:
  struct Shared;
  Command(std::shared_ptr<Shared> shared, CLI::App* app);

  std::shared_ptr<Shared> shared_;
  CLI::App* app_;
};

/// The root command, with `--config`, `--log-format`, `--help` and `--version`.
class CommandLine : public Command {
 public:
  CommandLine(const std::string& program, const std::string& help);

  /// Parses, and runs the action. Prints what it throws, and returns 2 for a wrong call or `UsageError`, else 1.
  int run(int argc, char** argv);
};

}  // namespace freshet
