#include "kernels/csl/runtime/pe_memory.hpp"

#include <algorithm>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::csl {
namespace {

constexpr Buffer kMemory = raw(Type::U16);

int end_of(const Symbol& symbol) { return symbol.address + symbol.type.bytes; }

int end_of_variables(const PeInterface& interface) {
  int end = 0;
  for (const auto& [name, symbol] : interface.symbols) end = std::max(end, end_of(symbol));
  return end;
}

// The bytes from an address to the end of its variable, in whole words.
std::size_t room_at(const PeInterface& interface, int address) {
  for (const auto& [variable, symbol] : interface.symbols) {
    if (address >= symbol.address && address < end_of(symbol))
      return 2 * divide_up(end_of(symbol) - address, 2);
  }
  return 0;
}

// On the hardware such a copy reaches whatever the vendor's linker put next.
std::string overrun(const std::string& name, Coord pe, std::size_t room, const Transfer& transfer) {
  return fmt::format("a copy of {} bytes runs past the end of '{}' on PE {}, which has {}",
                     transfer.part_bytes(), printable(name), pe, room);
}

std::span<const std::byte> part_of(std::string_view data, const Transfer& transfer, std::size_t index) {
  return std::as_bytes(std::span(data.substr(transfer.offset(index), transfer.part_bytes())));
}

}  // namespace

// Memory is read in whole 16-bit words.
std::string PeMemory::read(Coord pe, int address, std::size_t bytes) {
  const int before = address % 2;
  std::string words(2 * divide_up<std::size_t>(before + bytes, 2), '\0');
  mesh_.read(pe, kMemory, address - before, std::as_writable_bytes(std::span(words)));
  return words.substr(before, bytes);
}

std::vector<PeMemory::Place> PeMemory::places_of(const std::string& name, const Transfer& transfer) {
  std::vector<Place> places(transfer.pes.size());
  const PeInterface* last = nullptr;
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Coord pe = transfer.pe(index);
    const PeInterface& interface = compiled_.interface(pe);
    const auto found = interface.exported_variables.find(name);
    if (found == interface.exported_variables.end())
      throw InputError("PE {} does not export the variable '{}'", pe, printable(name));
    const Symbol& symbol = found->second;
    auto& [address, room] = places[index];
    if (symbol.type.kind == HostType::Kind::Pointer) {
      read(pe, symbol.address, symbol.type.bytes).copy(reinterpret_cast<char*>(&address), sizeof address);
    } else {
      address = symbol.address;
    }
    const bool is_as_last =
        std::exchange(last, &interface) == &interface && places[index - 1].address == address;
    room = is_as_last ? places[index - 1].room : room_at(interface, address);
  }
  return places;
}

// A copy that is refused changes nothing.
void PeMemory::write(const std::string& name, const std::vector<Place>& places, const Transfer& transfer,
                     std::string_view data) {
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (places[index].room < transfer.part_bytes())
      throw InputError("{}", overrun(name, transfer.pe(index), places[index].room, transfer));
  }
  for (std::size_t index = 0; index < places.size(); ++index)
    mesh_.write(transfer.pe(index), kMemory, places[index].address, part_of(data, transfer, index));
}

void PeMemory::copy_in(const std::string& name, const Transfer& transfer, std::string_view data) {
  write(name, places_of(name, transfer), transfer, data);
}

PeMemory::Copied PeMemory::copy_out(const std::string& name, const Transfer& transfer) {
  const std::vector<Place> places = places_of(name, transfer);
  Copied copied{std::string(places.size() * transfer.part_bytes(), '\0')};
  for (std::size_t index = 0; index < places.size(); ++index) {
    const auto [address, room] = places[index];
    const std::size_t bytes = std::min(room, transfer.part_bytes());
    if (bytes < transfer.part_bytes() && copied.warning.empty())
      copied.warning = overrun(name, transfer.pe(index), room, transfer) + ". The rest reads as zeros";
    if (bytes > 0) read(transfer.pe(index), address, bytes).copy(&copied.data[transfer.offset(index)], bytes);
  }
  return copied;
}

const Symbol& PeMemory::symbol_of(Coord pe, const std::string& name) const {
  const std::map<std::string, Symbol>& symbols = compiled_.interface(pe).symbols;
  if (const auto found = symbols.find(name); found != symbols.end()) return found->second;
  throw InputError("PE {} has no variable '{}'. One that its code does not use is kept only by `export var`",
                   pe, printable(name));
}

std::string PeMemory::read_symbol(Coord pe, const std::string& name) {
  const Symbol& symbol = symbol_of(pe, name);
  return read(pe, symbol.address, symbol.type.bytes);
}

void PeMemory::write_symbol(const std::string& name, const Transfer& transfer, std::string_view data) {
  std::vector<Place> places;
  for (std::size_t index = 0; index < transfer.pes.size(); ++index) {
    const Symbol& symbol = symbol_of(transfer.pe(index), name);
    places.push_back({symbol.address, static_cast<std::size_t>(symbol.type.bytes)});
  }
  write(name, places, transfer, data);
}

std::int64_t PeMemory::dump_bytes() const {
  const Mesh mesh = compiled_.rectangle();
  std::int64_t bytes = 0;
  for (std::size_t index = 0; index < mesh.size(); ++index)
    bytes += end_of_variables(compiled_.interface(mesh.coord(index)));
  return bytes;
}

Message PeMemory::dump() {
  const Mesh mesh = compiled_.rectangle();
  Message fields(2);
  std::map<const PeInterface*, std::uint32_t> tables;
  for (std::size_t index = 0; index < mesh.size(); ++index) {
    const PeInterface& interface = compiled_.interface(mesh.coord(index));
    const auto [table, is_new] = tables.try_emplace(&interface, tables.size());
    fields[0].append(reinterpret_cast<const char*>(&table->second), sizeof table->second);
    fields[1] += read(mesh.coord(index), 0, end_of_variables(interface));
    if (!is_new) continue;
    std::string& lines = fields.emplace_back();
    for (const auto& [name, symbol] : interface.symbols)
      lines += fmt::format("{} {} {}\n", name, symbol.address, symbol.type.bytes);
  }
  return fields;
}

}  // namespace wsesim::csl
