#include "cli/main.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <infall/runtime.hpp>
#include <new>

#include "cli/bench/bench.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "cli/selftest.hpp"
#include "cli/settings_file.hpp"
#include "io/file/files_read.hpp"
#include "io/refuse.hpp"
#include "io/table/text_fields.hpp"
#include "setup/suggest.hpp"

namespace infall::cli {
namespace {

constexpr int status_bad_input = 2;

/// Reads the settings file, if the first argument is one, and then the flags, which override it.
void gather_settings(CLI::App const& parsed, Command const& command) {
  // The positional option is defined first, so the file is read before any flag.
  for (setup::Option const& option : command.options) {
    std::string const flag(option.flags.substr(option.flags.rfind(',') + 1));
    std::vector<std::string> texts = parsed.get_option(flag)->results();
    // A repeated option overrides itself, which for this one would leave out a file.
    if (option.key == "join" && texts.size() > 1)
      texts = {fmt::format("{}", fmt::join(texts, ","))};
    for (std::string const& text : texts) {
      if (!option.flags.starts_with('-') && is_settings_file(text)) {
        read_settings_file(text, command);
      } else {
        option.assign(text, flag);
      }
    }
  }
}

void add_command(CLI::App& app, Command const& command, int& status) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary);
  for (setup::Option const& option : command.options) {
    std::string const flags(option.flags);
    std::string const help(option.help);
    if (option.is_switch()) {
      parser->add_flag(
          option.has_negation() ? fmt::format("{},!--no-{}", flags, option.key) : flags, help);
      continue;
    }
    CLI::Option* const added = parser->add_option(flags, CLI::callback_t{}, help);
    added->type_name(fmt::format("{}{}", option.value_name, fmt::join(option.choices(), "|")));
    if (flags.starts_with('-')) added->take_all();
  }
  parser->callback([parser, command, &status] {
    gather_settings(*parser, command);
    status = command.action();
  });
}

[[noreturn]] void refuse_unknown_argument(CLI::App& app) {
  std::vector<std::string> const extras = app.remaining(true);
  auto const flag =
      std::ranges::find_if(extras, [](std::string const& word) { return word.starts_with('-'); });
  std::vector<std::string> known;
  if (app.get_subcommands().empty()) {
    for (CLI::App const* command : app.get_subcommands({})) known.push_back(command->get_name());
    std::string const hint = setup::suggestion(extras.front(), known);
    io::refuse("there is no command {}{}", io::in_quotes(extras.front()),
               hint.empty() ? "; see infall --help" : hint);
  }
  CLI::App const& command = *app.get_subcommands().front();
  std::string const help = fmt::format("; see infall {} --help", command.get_name());
  if (flag == extras.end())
    io::refuse("{} is one argument too many{}", io::in_quotes(extras.front()), help);
  for (CLI::Option const* option : command.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  std::string const name = flag->substr(0, flag->find('='));
  std::string const hint = setup::suggestion(name, known);
  io::refuse("{} has no option {}{}", command.get_name(), io::in_quotes(name),
             hint.empty() ? help : hint);
}

int run_program(int argc, char const* const* argv) {
  CLI::App app("Self-gravity and N-body integration on GPUs and CPUs.", "infall");
  app.set_version_flag("--version", "infall " + version());
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.group("Commands");
  io::FilesRead const inputs;  // For `plan_outputs`.
  int status = 0;
  for (Command const& command : all_commands()) add_command(app, command, status);
  add_bench_command(app);
  add_selftest_command(app);

  try {
    app.parse(argc, argv);
  } catch (CLI::Success const& request) {
    return is_printing_rank() ? app.exit(request) : 0;
  } catch (CLI::ExtrasError const&) {
    refuse_unknown_argument(app);
  } catch (CLI::ParseError const& error) {
    io::refuse("{}; see --help", error.what());
  }
  if (!app.get_subcommands().empty()) return status;
  log_line("{}", app.help());
  return status_bad_input;
}

int report_error(char const* message, int status) {
  Communicator::fail(status, [&] { std::fprintf(stderr, "infall: %s\n", message); });
  return status;
}

}  // namespace

int program_main(int argc, char const* const* argv) {
  // A limit on file size then fails the write, which is reported and cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    // A lone rank uses one stream, and CUDA starts 0.07 s sooner with one queue than with eight.
    if (Communicator::world().size() == 1) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    int const status = run_program(argc, argv);
    Communicator::finish();
    return status;
  } catch (InputError const& error) {
    return report_error(error.what(), status_bad_input);
  } catch (std::bad_alloc const&) {
    return report_error("the host is out of memory; use fewer particles or a larger machine",
                        status_failure);
  } catch (std::exception const& error) {
    return report_error(error.what(), status_failure);
  }
}

}  // namespace infall::cli
