// What a task can do. Everything that takes time is awaited:
//
//   co_await pe.add(send(to_west), partial, receive(from_east));
//   const Pending arrival = co_await pe.move(halo, receive(from_east)).async();
//   pe.work({.loads = 2, .loops = 1});
//   co_await pe.join(arrival);
//
// Scalar code runs natively and declares its work. docs/timing-model.md gives the prices.
#pragma once

#include <coroutine>
#include <cstring>

#include "fabric/fabric.hpp"
#include "pe/transfer.hpp"

namespace wsesim {

class Core;

// Scalar instructions by kind. Each is priced by the key of the same name in `machine.costs`.
struct Work {
  int integers = 0;
  int loads = 0;
  int stores = 0;
  int floats = 0;
  int divides = 0;
  int branches = 0;
  int taken_branches = 0;
  int loops = 0;
  int descriptor_updates = 0;
  int descriptor_loads = 0;
};

double cycles_of(const Work& work, const Costs& costs);

// Whether an operation loads its descriptors into registers, or finds them there.
enum class Descriptors : std::uint8_t { Load, Kept };

// An asynchronous operation, for joining. A default one counts as complete.
struct Pending {
  std::uint32_t serial = 0;
};

// Waits for the PE, and then gives a value.
template <class T = void>
struct [[nodiscard]] Awaited : std::suspend_always {
  const void* result = nullptr;
  T await_resume() const {
    if constexpr (!std::is_void_v<T>) {
      T value{};
      std::memcpy(static_cast<void*>(&value), result, sizeof value);
      return value;
    }
  }
};

// A vector operation that has been issued. Awaiting it blocks the task until it completes.
class [[nodiscard]] Issue {
 public:
  explicit Issue(Core* on_fabric) : on_fabric_(on_fabric) {}
  bool await_ready() const { return on_fabric_ == nullptr; }
  void await_suspend(std::coroutine_handle<>) const {}
  void await_resume() const {}

  // Hands it to a microthread instead, which needs a fabric operand.
  Awaited<Pending> async(Async how = {}) const;

 private:
  Core* on_fabric_;
};

class Pe {
 public:
  Pe(const Pe&) = delete;
  Pe& operator=(const Pe&) = delete;

  Coord at() const;
  Mesh mesh() const;
  bool on_edge(Direction side) const { return !mesh().contains(neighbor(at(), side)); }

  using In = const Operand&;
  static constexpr Descriptors kLoad = Descriptors::Load;

  // Vector operations. A move converts between f16 and f32.
  Issue apply(Opcode opcode, In to, In a, In b, float factor = 0, Descriptors descriptors = kLoad);
  Issue move(In to, In from, Descriptors d = kLoad) { return apply(Opcode::Move, to, from, {}, 0, d); }
  Issue add(In to, In a, In b, Descriptors d = kLoad) { return apply(Opcode::Add, to, a, b, 0, d); }
  Issue subtract(In to, In a, In b, Descriptors d = kLoad) { return apply(Opcode::Subtract, to, a, b, 0, d); }
  Issue multiply(In to, In a, In b, Descriptors d = kLoad) { return apply(Opcode::Multiply, to, a, b, 0, d); }
  Issue divide(In to, In a, In b, Descriptors d = kLoad) { return apply(Opcode::Divide, to, a, b, 0, d); }
  Issue max(In to, In a, In b, Descriptors d = kLoad) { return apply(Opcode::Max, to, a, b, 0, d); }
  // to = a + b * factor
  Issue fma(In to, In a, In b, float factor, Descriptors d = kLoad) {
    return apply(Opcode::MultiplyAdd, to, a, b, factor, d);
  }

  // Single wavelets, between a register and the fabric. Their descriptors count as kept.
  Issue send_word(Color color, std::uint32_t word) {
    return move(send(color, 1, Type::U32), integer_constant(word), Descriptors::Kept);
  }
  template <class T = std::uint32_t>
  Awaited<T> receive_word(Color color) {
    return {{}, receive_into_register(color, type_of<T>(), true)};
  }
  // For the start of a data task, where the hardware hands over the wavelet with no set-up.
  template <class T>
  Awaited<T> trigger_word(Color color) {
    return {{}, receive_into_register(color, type_of<T>(), false)};
  }
  Issue send_control(Color color, Control control, Descriptors descriptors = kLoad);

  // Scalar code. Loads and stores cost only what work() declares. Without numerics a float reads as 0.
  void work(const Work& work, std::int64_t times = 1);
  // Keeps the main thread busy for so many cycles at any prices, as a loop that polls the timer does.
  void spin(std::int64_t cycles);
  template <class T>
  T load(const Array<T>& array, int index) {
    T value{};
    if (const std::byte* from = element(array, index, false)) std::memcpy(&value, from, sizeof value);
    return value;
  }
  template <class T>
  void store(const Array<T>& array, int index, std::type_identity_t<T> value) {
    if (std::byte* to = element(array, index, true)) std::memcpy(to, &value, sizeof value);
  }
  // Says that an array's values are dead, so that the host can free them. It reads as its initial contents
  // afterwards. This takes no cycles and frees no SRAM.
  void release(Buffer buffer);

  // Ends this run of the task, which goes on as a new one when the operations are complete. Two is what the
  // hardware joins for free: one activates the task and the other unblocks it.
  Awaited<> join(Pending first, Pending second = {});
  Awaited<> activate(TaskId task);
  Awaited<> block(TaskId task);
  Awaited<> unblock(TaskId task);
  Awaited<> reroute(const Reroute& reroute);
  Awaited<Cycle> read_timer();
  // From here on this PE's cycles count towards `phase`. It is free.
  Awaited<> enter(PhaseId phase);

 protected:
  Pe() = default;
  Pe(Pe&&) = default;

 private:
  Core& core();
  const Core& core() const;
  const void* receive_into_register(Color color, Type type, bool with_set_up);
  std::byte* element(Buffer buffer, int index, bool writes);
};

}  // namespace wsesim
