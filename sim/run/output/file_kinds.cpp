#include "sim/run/output/file_kinds.hpp"

#include "sim/run/output/hdf5.hpp"

namespace wsesim {

FileKind result_kind() { return hdf5_kind("a run's result", "config"); }

FileKind timeline_kind() {
  return {"a timeline", [](const std::string& path) {
            const std::string start = read_start(path, 200);
            return start.starts_with("{\"traceEvents\": [\n{\"pid\": ") &&
                   start.find(R"("args": {"name": "PE ()") != std::string::npos;
          }};
}

FileKind waveform_kind() {
  return {"a waveform", [](const std::string& path) {
            const std::string start = read_start(path, 1000);
            return start.starts_with("$date") && start.find("$scope module SystemC") != std::string::npos &&
                   start.find(" pe_") != std::string::npos;
          }};
}

// A table that someone made has the same header, so any comment, blank or further column marks it as theirs.
FileKind placement_kind() {
  return {"a placement", [](const std::string& path) {
            constexpr std::string_view kHeader = "vertex,x,y\n";
            return read_start(path, kHeader.size()) == kHeader &&
                   read_file(path).find_first_not_of("0123456789,\n", kHeader.size()) == std::string::npos;
          }};
}

FileKind kind_written_by(const std::string& key) {
  if (key == "output.file") return result_kind();
  if (key == "output.timeline.file") return timeline_kind();
  if (key == "output.waveform.file") return waveform_kind();
  if (key == "placement.export") return placement_kind();
  // A plug-in writes its own files, in formats that only it knows.
  return {"a plug-in's output", [](const std::string& /*path*/) { return true; }};
}

}  // namespace wsesim
