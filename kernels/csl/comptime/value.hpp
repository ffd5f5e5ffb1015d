// What an expression evaluates to: a value known at compile time, the result of an instruction, or a struct
// or array with some of each.
#pragma once

#include <optional>
#include <utility>

#include "kernels/csl/comptime/types.hpp"
#include "kernels/csl/ir/ir.hpp"

namespace wsesim::csl {

struct Value;

// The fields or elements of a value, shared until one is changed.
class Parts {
 public:
  Parts() = default;
  explicit Parts(std::vector<Value> items);
  Parts(const Parts& other) noexcept : shared_(other.shared_) {
    if (shared_ != nullptr) ++shared_->users;
  }
  Parts(Parts&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  Parts& operator=(Parts other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~Parts() {
    if (shared_ != nullptr && --shared_->users == 0) destroy();
  }

  explicit operator bool() const { return shared_ != nullptr; }
  // An array whose elements are all the same keeps just one.
  const std::vector<Value>& stored() const { return shared_->items; }
  const Value& operator[](std::int64_t index) const;
  bool are_known() const { return shared_ == nullptr || shared_->are_known; }
  // Whether changing one of `count` parts would first have to copy or spread them.
  bool must_copy(std::int64_t count) const;
  Value& change(std::int64_t index, std::int64_t count);

 private:
  struct Shared {
    int users;
    bool are_known;
    std::vector<Value> items;
  };
  void destroy();

  Shared* shared_ = nullptr;
};

struct Storage;

struct Value {
  const Type* type = nullptr;
  Wide bits = 0;  // Of a scalar. A float has those of its format, and a pointer its offset in `target`.
  // The type, string, module or function that it is, or the Storage of a pointer or memory DSD.
  const void* target = nullptr;
  Parts parts;
  Formula formula = 0;
  ir::Ref ir = 0;  // Set for a run-time value. For an array, it is the address.

  bool is_known() const { return ir == 0 && parts.are_known(); }
  template <class T>
  const T& as() const {
    return *static_cast<const T*>(target);
  }
  Storage* storage() const {
    const bool has_one = type->is_scalar() && !type->points_to(Type::Kind::Function);
    return has_one ? static_cast<Storage*>(const_cast<void*>(target)) : nullptr;
  }
  Value retyped(const Type* other) const {
    Value copy = *this;
    copy.type = other;
    return copy;
  }
  // Null if it is not a struct with that field.
  const Value* field(std::string_view name) const {
    const int index = type->has_fields() ? type->find_field(name) : -1;
    return index < 0 ? nullptr : &parts[index];
  }
};

inline const Value& Parts::operator[](std::int64_t index) const {
  return shared_->items[shared_->items.size() == 1 ? 0 : index];
}

// A variable that has an address. It gets a symbol once run-time code needs that address.
struct Storage {
  Value value;
  std::string name;
  Position at;
  bool is_const = false;
  bool is_global = false;
  int alignment = 0;
  std::string section;
  bool is_comptime = false;  // A local that exists only at compile time.
  bool escapes = false;      // Its address has been taken.
};

struct Module;

struct Function {
  const Node* node = nullptr;
  Module* module = nullptr;
  const Type* type = nullptr;
};

// One copy of a file, with its own globals.
struct Module {
  struct Global {
    enum class State : std::uint8_t { Untouched, Resolving, Ready };
    State state = State::Untouched;
    Storage storage;
    Function function;
    Value given;  // For a param.
    Position given_at;
  };

  const SyntaxTree* tree = nullptr;
  std::string prefix;  // Of its symbols' names.
  const Module* importer = nullptr;
  Position imported_at;
  std::vector<Global> globals;
};

Value zero_of(const Type* type);
// Of known values.
bool are_equal(const Value& a, const Value& b);
std::string to_text(const Value& value);

// CSL's directions, in the order of their bits in a route.
constexpr std::array<std::string_view, 5> kDirectionNames{"WEST", "EAST", "SOUTH", "NORTH", "RAMP"};

}  // namespace wsesim::csl
