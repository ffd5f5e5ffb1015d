#include "kernels/csl/runtime/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace wsesim::csl {
namespace {

// As in the library's simprint.csl and debug.csl, which widen every float to f32.
enum Tag : std::uint8_t { kPlain, kHexadecimal, kBinary, kTraceKey, kTraceValue };

std::string text_of(const Record& record) {
  if (record.text != nullptr) return *record.text;
  const std::uint64_t bits = record.value & ~std::uint64_t{0} >> (64 - record.bits);
  if (record.tag == kHexadecimal) return fmt::format("{:0{}X}", bits, record.bits / 4);
  if (record.tag == kBinary) return fmt::format("{:0{}b}", bits, record.bits);
  if (record.kind == HostType::Kind::Signed) return std::to_string(static_cast<std::int64_t>(record.value));
  if (record.kind != HostType::Kind::Float) return std::to_string(bits);
  const std::string text = fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

const char* python_type_of(const Record& record) {
  if (record.text != nullptr) return "str";
  return record.kind == HostType::Kind::Float  ? "float"
         : record.kind == HostType::Kind::Bool ? "bool"
                                               : "int";
}

}  // namespace

Logs::Logs(const Compiled& compiled) : compiled_(compiled) {
  const Mesh mesh = compiled.rectangle();
  for (std::size_t index = 0; index < mesh.size(); ++index) {
    if (compiled.interface(mesh.coord(index)).notes.contains("records"))
      recorders_.push_back({mesh.coord(index)});
  }
}

std::string Logs::collect(Simulation& mesh) {
  std::vector<std::pair<Cycle, std::string>> lines;
  for (auto& [pe, line, trace_key] : recorders_) {
    for (const Record& record : compiled_.records(mesh.take_log(pe))) {
      const std::string text = text_of(record);
      if (record.tag == kTraceKey) {
        trace_key = text;
      } else if (record.tag == kTraceValue) {
        traces_.insert(traces_.end(), {std::to_string(compiled_.rectangle().index(pe)), trace_key,
                                       python_type_of(record), text});
      } else {
        for (const char letter : text.substr(0, text.find('\0'))) {
          line += letter;
          if (letter == '\n') lines.emplace_back(record.cycle, std::exchange(line, {}));
        }
      }
    }
  }
  std::ranges::stable_sort(lines, {}, &std::pair<Cycle, std::string>::first);
  std::string text;
  for (const auto& [cycle, line] : lines) text += fmt::format("@{} {}", cycle, line);
  return text;
}

}  // namespace wsesim::csl
