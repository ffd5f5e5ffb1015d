// Reading a file whole, and writing one so that it is either whole or not there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace wsesim {

// A file that cannot be read, or is longer than `max_bytes`, is an InputError.
std::string read_file(const std::string& path, std::size_t max_bytes = SIZE_MAX);
void read_blocks(const std::string& path, const std::function<void(std::string_view)>& take);

std::string folder_of(const std::string& path);
void make_folder(const std::string& path);

// Throws the EnvironmentError that write_file() would, short of a full disk.
void check_writable(const std::string& path);

// Writes under a temporary name and renames it, so that a failure leaves an earlier file as it was. Ctrl-C
// waits until that is done.
void write_file(const std::string& path, std::string_view bytes);

// Removes the temporary files that killed processes of this host have left in a folder.
void remove_abandoned_drafts(const std::string& folder);

}  // namespace wsesim
