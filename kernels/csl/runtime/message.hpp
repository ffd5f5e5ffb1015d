// A list of byte strings, as it passes between a host script and the simulator, and as a compiled program and
// its final memory are stored. It is their number and then each one's length, as 64-bit little-endian
// integers, and then their bytes. cerebras/sdk/_messages.py is the other side.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wsesim::csl {

using Message = std::vector<std::string>;

std::string pack(const Message& message);
// Gives nothing if the bytes are not a whole message.
std::optional<Message> unpack(std::string_view bytes);

// One end of a stream socket, which it closes.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // Gives nothing once the other side has gone.
  std::optional<Message> receive() const;
  // A message to a side that has gone is dropped.
  void send(const Message& message) const;
  // Ends both ways, also for a receive() in another thread.
  void hang_up() const;
  void wait_for_hang_up() const;

 private:
  bool receive_bytes(void* bytes, std::size_t count) const;

  int socket_;
};

}  // namespace wsesim::csl
