#include "sim/run/output/run_outputs.hpp"

#include "sim/run/output/file_kinds.hpp"
#include "sim/run/output/result_file.hpp"

namespace wsesim {

void check_outputs(const RunConfig& config) {
  for (const auto& [key, path] : config.files.written) check_writable(path, kind_written_by(key));
}

void write_outputs(const Run& run) {
  if (const std::string& path = run.config().output_file; !path.empty()) {
    Hdf5Writer file;
    add_run(file, run);
    file.save(path, result_kind());
  }
  for (const auto& [key, bytes] : run.report().files)
    write_file(run.config().files.written.at(key), kind_written_by(key), bytes);
}

}  // namespace wsesim
