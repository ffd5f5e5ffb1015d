#include "kernels/csl/runtime/streams.hpp"

#include <algorithm>

namespace wsesim::csl {

void Streams::begin_in(int command, Color color, const Transfer& transfer, std::string_view data) {
  std::vector<std::uint32_t> words(transfer.values);
  for (std::size_t index = 0; index < transfer.pes.size(); ++index) {
    data.copy(reinterpret_cast<char*>(words.data()), transfer.part_bytes(), transfer.offset(index));
    mesh_.stream_in(transfer.pe(index), color, words);
  }
  open_.push_back({command, transfer, {.color = color, .is_input = true}});
}

void Streams::begin_out(int command, Color color, const Transfer& transfer) {
  const std::size_t pes = transfer.pes.size();
  for (std::size_t index = 0; index < pes; ++index)
    mesh_.stream_out(transfer.pe(index), color, transfer.values);
  open_.push_back({command,
                   transfer,
                   {.color = color},
                   std::string(pes * transfer.part_bytes(), '\0'),
                   std::vector<int>(pes)});
}

void Streams::collect() {
  for (auto stream = open_.begin(); stream != open_.end();) {
    const bool has_ended = stream->stall.is_input ? collect_in(*stream) : collect_out(*stream);
    stream = has_ended ? open_.erase(stream) : std::next(stream);
  }
}

bool Streams::collect_in(Stream& stream) {
  for (std::size_t index = 0; index < stream.transfer.pes.size(); ++index) {
    stream.stall.pe = stream.transfer.pe(index);
    stream.stall.words = mesh_.streamed(stream.stall.pe, stream.stall.color).unsent;
    if (stream.stall.words > 0) return false;
  }
  return true;
}

bool Streams::collect_out(Stream& stream) {
  const Transfer& transfer = stream.transfer;
  stream.stall.words = 0;
  for (std::size_t index = 0; index < transfer.pes.size(); ++index) {
    int& received = stream.received[index];
    if (received == transfer.values) continue;
    const Coord pe = transfer.pe(index);
    const std::tuple key(pe.x, pe.y, stream.stall.color);
    std::vector<std::uint32_t> words = mesh_.streamed(pe, stream.stall.color).received;
    if (const auto earlier = spare_.extract(key))
      words.insert(words.begin(), earlier.mapped().begin(), earlier.mapped().end());

    const int taken = std::min(static_cast<int>(words.size()), transfer.values - received);
    std::copy_n(reinterpret_cast<const char*>(words.data()), taken * sizeof words[0],
                stream.data.data() + transfer.offset(index) + received * sizeof words[0]);
    received += taken;
    if (taken < std::ssize(words)) spare_[key].assign(words.begin() + taken, words.end());
    if (received < transfer.values && stream.stall.words == 0)
      stream.stall = {pe, stream.stall.color, false, transfer.values - received};
  }
  if (stream.stall.words > 0) return false;
  ended_.push_back({stream.command, std::move(stream.data)});
  return true;
}

std::optional<Streams::Stall> Streams::stall(const std::function<bool(int, bool)>& matches) const {
  for (const Stream& stream : open_) {
    if (matches(stream.command, stream.stall.is_input)) return stream.stall;
  }
  return std::nullopt;
}

}  // namespace wsesim::csl
