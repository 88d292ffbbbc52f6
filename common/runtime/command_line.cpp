#include "common/runtime/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet {

std::string_view version() {
  return FRESHET_VERSION;
}

struct Command::Shared {
  CLI::App root;
  std::string config_path = "freshet.toml";
  std::string log_format = "text";
  std::map<const CLI::App*, std::function<int()>> actions;
};

Command::Command(std::shared_ptr<Shared> shared, CLI::App* app) : shared_(std::move(shared)), app_(app) {}

Command& Command::option(const std::string& name, std::string& target, const std::string& help, Need need) {
  app_->add_option(name, target, help)->required(need == Need::required)->default_str(target);
  return *this;
}

Command& Command::option(const std::string& name, std::int64_t& target, const std::string& help, Need need) {
  CLI::Option* option = app_->add_option(name, target, help)->required(need == Need::required);
  if (need == Need::optional) option->capture_default_str();
  return *this;
}

Command& Command::option(const std::string& name, double& target, const std::string& help) {
  app_->add_option(name, target, help)->capture_default_str();
  return *this;
}

Command& Command::option(const std::string& name, std::vector<std::string>& target, const std::string& help) {
  // A repeatable option takes one value each time, so that it cannot swallow a positional behind it.
  app_->add_option(name, target, help)->allow_extra_args(!name.starts_with('-'));
  return *this;
}

Command& Command::flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
  return *this;
}

Command& Command::environment(const std::string& name, const std::string& variable) {
  app_->get_option(name)->envname(variable);
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& help) {
  return {shared_, app_->require_subcommand(0, 1)->add_subcommand(name, help)->fallthrough()};
}

void Command::action(std::function<int()> run) {
  shared_->actions[app_] = std::move(run);
}

const std::string& Command::config_path() const {
  return shared_->config_path;
}

CommandLine::CommandLine(const std::string& program, const std::string& help)
    : Command(std::make_shared<Shared>(), nullptr) {
  app_ = shared_->root.name(program)->description(help);
  app_->set_version_flag("--version", program + " " FRESHET_VERSION);
  option("--config", shared_->config_path, "The config file");
  option("--log-format", shared_->log_format, "text, or json for an object on each line");
  environment("--log-format", "FRESHET_LOG_FORMAT");
}

int CommandLine::run(int argc, char** argv) {
  // Actions may hold their own `Command`; taking them out breaks that cycle.
  const auto actions = std::move(shared_->actions);
  try {
    app_->parse(argc, argv);
    if (shared_->log_format == "json") {
      log::use_json(app_->get_name());
    } else if (shared_->log_format != "text") {
      throw UsageError(fmt::format("--log-format is \"{}\", and must be text or json", shared_->log_format));
    }
    const CLI::App* named = app_;
    while (!named->get_subcommands().empty()) named = named->get_subcommands().front();
    const auto action = actions.find(named);
    if (action == actions.end()) throw UsageError("name a command\n\n" + app_->help());
    return action->second();
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    if (shared_->log_format == "json") {
      log::error("{}", error.what());
    } else {
      fmt::print(stderr, "{}: {}\n", app_->get_name(), error.what());
    }
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace freshet
