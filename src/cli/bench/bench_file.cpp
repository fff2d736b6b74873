#include "cli/bench/bench_file.hpp"

#include "cli/log.hpp"
#include "cli/report.hpp"
#include "core/version.hpp"
#include "io/file/output_file.hpp"

namespace infall::cli {

nlohmann::ordered_json new_bench_file(Hardware const& device) {
  // Raise this, and SCHEMA in perf/results_file.py, when a key changes its meaning or goes.
  constexpr int schema_version = 1;
  return {{"schema", schema_version},
          {"code", "infall"},
          {"version", version()},
          {"commit", commit()},
          {"hardware",
           {{"backend", device.backend},
            {"device", device.device},
            {"threads", device.threads},
            {"lanes", device.lanes}}},
          {"results", nlohmann::ordered_json::array()}};
}

void save_bench_file(nlohmann::ordered_json const& file, std::filesystem::path const& path) {
  io::OutputFile output(path);
  output.write(file.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n');
  output.commit();
}

void show_table_line(std::string const& line, bool is_output_json) {
  is_output_json ? log_line("{}", line) : print_result(line + '\n');
}

}  // namespace infall::cli
