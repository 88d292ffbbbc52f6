#include "ctl/worker/import_command.h"

#include <fmt/core.h>

#include <memory>

#include "common/config/config.h"
#include "common/http/web_client.h"
#include "common/runtime/error.h"
#include "worker/import/import.h"
#include "worker/runtime/report.h"

namespace freshet::ctl {
namespace {

constexpr Duration kProgressInterval = std::chrono::seconds(2);

struct ImportArguments {
  importing::Options options;
  std::vector<std::string> map;
  bool json = false;
};

importing::Options settled_options(const ImportArguments& arguments) {
  importing::Options options = arguments.options;
  for (const std::string& entry : arguments.map) {
    const std::size_t equals = entry.rfind('=');
    if (equals == std::string::npos) {
      throw UsageError(fmt::format(R"(--map takes HEADER=COLUMN, not "{}")", entry));
    }
    options.map[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  options.settle();
  return options;
}

/// Silent for a quick import.
auto progress_printer() {
  return [next = Clock::now() + kProgressInterval, begun = false](std::int64_t rows, double share) mutable {
    if (Clock::now() >= next || (begun && share == 1)) {
      next = Clock::now() + kProgressInterval;
      begun = true;
      const std::string detail = share == 1 ? "; writing the changes" : fmt::format(" ({:.0f}%)", share * 100);
      fmt::print(stderr, "read {} rows{}\n", rows, share == 0 ? "" : detail);
    }
  };
}

int import_file(const std::string& config_path, const ImportArguments& arguments) {
  const importing::Options options = settled_options(arguments);
  pg::Connection primary(Config::load(config_path).primary_url(), {.application = "freshetctl import"});
  importing::Report report;
  try {
    report = importing::run(primary, options, {.progress = progress_printer()});
  } catch (const UsageError&) {
    throw;
  } catch (const std::runtime_error& error) {
    // A connection that broke during the commit leaves the outcome open.
    throw std::runtime_error(
        fmt::format("{}: {}{}", http::is_web_url(options.from) ? http::redacted_url(options.from) : options.from,
                    worker::printable(error.what()), primary.is_open() ? "\nNothing was imported." : ""));
  }
  fmt::print("{}\n", arguments.json ? report.json() : report.text());
  return 0;
}

}  // namespace

void add_import_command(Command& root) {
  const auto arguments = std::make_shared<ImportArguments>();
  Command command = root.subcommand("import", "Upsert a CSV, TSV or JSON Lines file into a table");
  command.option("FILE", arguments->options.from, "A file, an HTTP(S) URL, or - for standard input",
                 Command::Need::required);
  importing::add_options(command, arguments->options);
  command.option("--map", arguments->map, "HEADER=COLUMN, where they differ; HEADER= ignores it")
      .flag("--json", arguments->json, "Print the counts as JSON")
      .action([root, arguments] { return import_file(root.config_path(), *arguments); });
}

}  // namespace freshet::ctl
