#include "kernels/csl/syntax/source.hpp"

#include <algorithm>

namespace wsesim::csl {

std::string decimal(Wide value) { return fmt::format("{}", value); }

std::string_view SourceFile::line(int number) const {
  std::string_view rest = text;
  for (int skipped = 1; skipped < number; ++skipped) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string point_at(Position at, std::string_view severity, std::string_view message) {
  if (at.file == nullptr) return fmt::format("{}: {}", severity, message);
  constexpr std::size_t kAround = 100;  // A generated file may be one huge line.
  std::string_view line = at.file->line(at.line);
  std::size_t before = std::min<std::size_t>(std::max(at.column, 1) - 1, line.size());
  if (before > kAround) {
    line.remove_prefix(before - kAround);
    before = kAround;
  }
  std::string quoted(line.substr(0, before + kAround));
  std::ranges::replace_if(quoted, [](unsigned char c) { return c < ' ' && c != '\t'; }, '?');
  std::string indent = quoted.substr(0, before);
  std::ranges::replace_if(indent, [](char c) { return c != '\t'; }, ' ');
  return fmt::format("{}:{}:{}: {}: {}\n{}\n{}^", at.file->path, at.line, at.column, severity, message,
                     quoted, indent);
}

CompileError::CompileError(Position at, std::string_view message, Blame blame, ExitCode code)
    : Error(code, point_at(at, "error", message)), message_(message), at_(at), blame_(blame) {}

void CompileError::add_note(Position at, std::string_view note) {
  constexpr int kMostNotes = 8;
  const auto reword = [&](const std::string& text) { Error::operator=(Error(code(), text)); };
  if (at.file == nullptr) return;
  if (at_.file != nullptr && at_.file->is_library) {
    // Users cannot open a library's source, so the error moves out to their own line.
    if (at.file->is_library) return;
    reword(point_at(at, "error", fmt::format("{} (in {})", message_, at_.file->path)));
    at_ = at;
  } else if (++notes_ <= kMostNotes) {
    reword(what() + ("\n" + point_at(at, "note", note)));
  }
}

}  // namespace wsesim::csl
