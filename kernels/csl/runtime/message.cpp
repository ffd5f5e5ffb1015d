#include "kernels/csl/runtime/message.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace wsesim::csl {
namespace {

std::string header_of(const Message& message) {
  std::vector<std::uint64_t> numbers{message.size()};
  for (const std::string& field : message) numbers.push_back(field.size());
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof numbers[0]};
}

std::optional<std::uint64_t> take_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  if (bytes.size() < sizeof number) return std::nullopt;
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

void send_bytes(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

}  // namespace

std::string pack(const Message& message) {
  std::string bytes = header_of(message);
  for (const std::string& field : message) bytes += field;
  return bytes;
}

std::optional<Message> unpack(std::string_view bytes) {
  const std::optional<std::uint64_t> count = take_number(bytes);
  if (!count || *count > bytes.size() / sizeof *count) return std::nullopt;
  std::string_view fields = bytes.substr(*count * sizeof *count);
  Message message(*count);
  for (std::string& field : message) {
    const std::uint64_t length = take_number(bytes).value_or(0);
    if (length > fields.size()) return std::nullopt;
    field = fields.substr(0, length);
    fields.remove_prefix(length);
  }
  return message;
}

Channel::~Channel() { close(socket_); }

bool Channel::receive_bytes(void* bytes, std::size_t count) const {
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = recv(socket_, static_cast<char*>(bytes) + done, count - done, MSG_WAITALL);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += got;
  }
  return true;
}

std::optional<Message> Channel::receive() const {
  std::uint64_t count = 0;
  if (!receive_bytes(&count, sizeof count)) return std::nullopt;
  std::vector<std::uint64_t> lengths(count);
  if (!receive_bytes(lengths.data(), count * sizeof count)) return std::nullopt;
  Message message;
  for (const std::uint64_t length : lengths) {
    if (!receive_bytes(message.emplace_back(length, '\0').data(), length)) return std::nullopt;
  }
  return message;
}

void Channel::send(const Message& message) const {
  send_bytes(socket_, header_of(message));
  for (const std::string& field : message) send_bytes(socket_, field);
}

void Channel::hang_up() const { shutdown(socket_, SHUT_RDWR); }

void Channel::wait_for_hang_up() const {
  pollfd watched{.fd = socket_, .events = POLLRDHUP};
  while (poll(&watched, 1, -1) < 0 && errno == EINTR) {
  }
}

}  // namespace wsesim::csl
