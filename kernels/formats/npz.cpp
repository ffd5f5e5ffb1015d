// A .npz file is a zip archive of .npy files.
#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "kernels/formats/npy.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

std::map<std::string, NpyArray> read_npz(const std::string& path) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  constexpr std::string_view kSuffix = ".npy";
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
  const auto checked = [&](auto status) {
    if (status >= 0) return status;
    const char* reason = archive_error_string(zip.get());
    throw InputError("{}: cannot read it as a .npz archive: {}", path,
                     reason != nullptr ? reason : "damaged");
  };
  archive_read_support_format_zip_seekable(zip.get());
  checked(archive_read_open_filename(zip.get(), path.c_str(), kBlockBytes));

  std::map<std::string, NpyArray> arrays;
  std::string block(kBlockBytes, '\0');
  archive_entry* entry = nullptr;
  while (checked(archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF) {
    const char* pathname = archive_entry_pathname(entry);
    std::string name = pathname != nullptr ? pathname : "";
    if (!name.ends_with(kSuffix)) continue;
    name.resize(name.size() - kSuffix.size());
    std::string bytes;
    while (const auto count = checked(archive_read_data(zip.get(), block.data(), block.size()))) {
      bytes.append(block, 0, count);
    }
    arrays.try_emplace(name, fmt::format("{}, array '{}'", path, name), std::move(bytes));
  }
  return arrays;
}

}  // namespace wsesim
