// Reading a file whole, and writing one so that it is either whole or not there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace wsesim {

// A file that cannot be read, or is longer than `max_bytes`, is an InputError.
std::string read_file(const std::string& path, std::size_t max_bytes = SIZE_MAX);

std::string folder_of(const std::string& path);

// Throws the EnvironmentError that write_file() would, short of a full disk.
void check_writable(const std::string& path);

// Writes under a temporary name and renames it, so that a failure leaves an earlier file as it was. Ctrl-C
// waits until that is done.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace wsesim
