#include "common/runtime/command_line.h"
#include "ctl/commands.h"
#include "ctl/report.h"
#include "ctl/rotate_secret.h"
#include "ctl/worker/worker_commands.h"

int main(int argc, char** argv) {
  using namespace freshet;
  CommandLine root("freshetctl", "Sets up, inspects and audits a Freshet cluster.");
  const auto config = [&] { return Config::load(root.config_path()); };
  const std::string lock_wait_help = "Seconds to go on trying for a table's lock";

  ctl::InitOptions init;
  root.subcommand("init", "Create or migrate the schemas and triggers to match the config")
      .flag("--dry-run", init.dry_run, "Print the SQL and change nothing")
      .flag("--check", init.check, "Exit with 1 if the databases do not match the config")
      .flag("--take-over", init.take_over, "Pair this primary and this search DB although one has another partner")
      .flag("--allow-publication", init.allow_publication,
            "Go on although a publication FOR ALL TABLES will take in ours")
      .option("--grant", init.grant, "Let this role run the feeder, nodes and workers")
      .option("--lock-wait", init.lock_wait_s, lock_wait_help)
      .action([&] { return ctl::init(config(), init); });

  ctl::ApplyOptions apply;
  root.subcommand("apply", "Make the running cluster match the config, by the cheapest way")
      .flag("--dry-run", apply.dry_run, "Say what it would do, and change nothing")
      .flag("--no-wait", apply.no_wait, "If a collection must be rebuilt, return once that has begun")
      .option("--grant", apply.grant, "Let this role run the feeder, nodes and workers")
      .option("--lock-wait", apply.lock_wait_s, lock_wait_help)
      .option("--timeout", apply.timeout_s, "Seconds to wait for the nodes to take the settings")
      .action([&] { return ctl::apply(config(), apply); });

  std::string url;
  std::string table;
  bool follow = false;
  root.subcommand("scaffold", "Print a working config for an existing table")
      .option("URL", url, "The primary, as a libpq string", Command::Need::required)
      .option("TABLE", table, "The table, as SQL would name it", Command::Need::required)
      .flag("--follow", follow, "Take in its parents and children, by their foreign keys")
      .action([&] { return ctl::scaffold(url, table, follow); });

  ctl::StatusOptions status;
  root.subcommand("status", "Show the cluster's health, feeders, nodes, lag, backlog, consumers and jobs")
      .flag("--json", status.json, "Print JSON")
      .flag("--check", status.check, "Print only the verdict on health, and exit with 1 unless it is healthy")
      .action([&] { return ctl::status(config(), status); });

  ctl::VerifyOptions verify;
  root.subcommand("verify", "Compare every node with the primary; exit with 1 if they differ")
      .flag("--repair", verify.repair, "Send the documents that differ again")
      .flag("--strict", verify.strict, "Also exit with 1 if any row cannot be indexed")
      .option("--timeout", verify.timeout_s, "Seconds to wait for a node to catch up")
      .action([&] { return ctl::verify(config(), verify); });

  ctl::ReindexOptions reindex;
  root.subcommand("reindex", "Build the config's collections and columns anew while searches go on")
      .flag("--no-wait", reindex.no_wait, "Return once the build has begun")
      .flag("--cancel", reindex.cancel, "Abandon the generation that is being built")
      .option("--lock-wait", reindex.lock_wait_s, lock_wait_help)
      .action([&] { return ctl::reindex(config(), reindex); });

  root.subcommand("resize", "Prepare for the config's number of columns, before nodes are added or removed")
      .action([&] { return ctl::resize(config()); });

  std::int64_t rotation_timeout_s = 60;
  root.subcommand("rotate-secret", "Replace the secret of datagrams and calls between nodes while searches go on")
      .option("--timeout", rotation_timeout_s, "Seconds to wait for every process to follow a step")
      .action([&] { return ctl::rotate_secret(config(), rotation_timeout_s); });

  ctl::UninstallOptions uninstall;
  root.subcommand("uninstall", "Remove what init made, and nothing else")
      .flag("--dry-run", uninstall.dry_run, "Print the SQL and change nothing")
      .option("--lock-wait", uninstall.lock_wait_s, lock_wait_help)
      .action([&] { return ctl::uninstall(config(), uninstall); });

  bool count_only = false;
  root.subcommand("prune-embeddings", "Delete the stored vectors of texts that no document has any more")
      .flag("--dry-run", count_only, "Count them and change nothing")
      .action([&] { return ctl::prune_embeddings(config(), count_only); });

  std::string language;
  root.subcommand("types", "Print each collection's document type, for a client")
      .option("--lang", language, "typescript or python", Command::Need::required)
      .action([&] { return ctl::types(config(), language); });

  ctl::add_report_command(root);
  ctl::add_worker_commands(root);
  return root.run(argc, argv);
}
