// The kinds of file that a run writes, and how each is told from a user's own.
#pragma once

#include <string>

#include "sim/run/output/files.hpp"

namespace wsesim {

FileKind result_kind();
FileKind timeline_kind();
FileKind waveform_kind();
FileKind placement_kind();

// The kind of the file that a dotted key of a config names.
FileKind kind_written_by(const std::string& key);

}  // namespace wsesim
