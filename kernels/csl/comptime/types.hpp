// CSL's types. Each exists once, so two are equal when their addresses are.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/csl/interface.hpp"
#include "kernels/csl/ir/scalar.hpp"
#include "kernels/csl/syntax/tree.hpp"

namespace wsesim::csl {

struct Type {
  enum class Kind : std::uint8_t {
    // These exist only at compile time.
    Void,
    NoReturn,
    Type,
    String,
    Module,
    Function,
    AnyStruct,  // comptime_struct
    Opaque,
    ComptimeInt,
    ComptimeFloat,
    // These fit one register.
    Integer,
    Float,
    Bool,
    Enum,
    Handle,  // A colour, a queue, a task id and the like.
    Descriptor,
    Pointer,
    Packed,  // A packed struct, or a union.
    // These have parts.
    Struct,
    Range,  // A struct of its start, stop and step.
    Array,
  };
  struct Field {
    std::string_view name;  // Empty in a tuple.
    const Type* type = nullptr;
    std::int64_t offset = 0;  // In bytes, or in bits if packed. For an enum, the value.
    int first_leaf = 0;
  };

  Kind kind = Kind::Void;
  std::string name;  // Unless it is made from other types.
  Scalar scalar;
  const Type* element = nullptr;  // Or the pointee, the result, or an enum's integer.
  std::vector<Field> fields;      // Or the parameters.
  std::vector<std::int64_t> dimensions;
  const Node* origin = nullptr;  // Of a named struct, a union or an enum.
  std::uint16_t flags = 0;       // Node's kConst, kMany, kTask, kUnion and kPacked.
  std::int64_t count = 0;        // Of an array's elements.
  std::int64_t bytes = 0;
  int alignment = 1;
  int leaves = 1;  // The registers that hold it, if each array in it takes one for its address.
  int nesting = 0;
  bool is_comptime_only = false;
  bool has_array = false;

  bool has(Node::Flag flag) const { return (flags & flag) != 0; }
  bool is_integer() const { return kind == Kind::Integer || kind == Kind::ComptimeInt; }
  bool is_float() const { return kind == Kind::Float || kind == Kind::ComptimeFloat; }
  bool is_number() const { return kind >= Kind::ComptimeInt && kind <= Kind::Float; }
  bool is_scalar() const { return kind >= Kind::ComptimeInt && kind <= Kind::Packed; }
  bool has_fields() const { return kind == Kind::Struct || kind == Kind::Range; }
  bool is_tuple() const { return kind == Kind::Struct && (fields.empty() || fields[0].name.empty()); }
  bool points_to(Kind pointee) const { return kind == Kind::Pointer && element->kind == pointee; }
  int find_field(std::string_view field) const;  // -1 if there is none.
  // Its width within a packed struct.
  std::int64_t bits() const { return is_scalar() ? scalar.bits : 8 * bytes; }
};

std::string name_of(const Type* type);
HostType host_type(const Type* type);

class Types {
 public:
  explicit Types(int pointer_bits);
  Types(const Types&) = delete;

  const Type* named(std::string_view name);  // Null unless it is built in.
  const Type* integer(bool is_signed, int bits);
  const Type* pointer(const Type* pointee, std::uint16_t flags = 0);
  const Type* array(const Type* element, std::vector<std::int64_t> dimensions);
  const Type* function(const Type* result, std::vector<Type::Field> parameters, bool is_task = false);
  const Type* structure(std::vector<Type::Field> fields, const Node* origin = nullptr);
  const Type* enumeration(const Type* integer, std::vector<Type::Field> members, const Node* origin);
  const Type* range(const Type* element);

 private:
  const Type* builtin(Type::Kind kind, std::string name, Scalar scalar = {});
  const Type* intern(Type type);

  std::deque<Type> all_;
  std::unordered_map<std::string, const Type*> by_key_;

 public:
  using Kind = Type::Kind;
  const Scalar address;
  const Type* const void_type = builtin(Kind::Void, "void");
  const Type* const no_return = builtin(Kind::NoReturn, "noreturn");
  const Type* const type = builtin(Kind::Type, "type");
  const Type* const string = builtin(Kind::String, "comptime_string");
  const Type* const module = builtin(Kind::Module, "imported_module");
  const Type* const generic_function = builtin(Kind::Function, "generic fn");
  const Type* const comptime_int = builtin(Kind::ComptimeInt, "comptime_int", {Scalar::Format::Signed, 128});
  const Type* const comptime_float = builtin(Kind::ComptimeFloat, "comptime_float", kDouble);
  const Type* const boolean = builtin(Kind::Bool, "bool", kBool);
  const Type* const u16 = integer(false, 16);
  const Type* const i16 = integer(true, 16);
  const Type* const u32 = integer(false, 32);
  const Type* const u64 = integer(false, 64);
  const Type* const f32 = builtin(Kind::Float, "f32", {Scalar::Format::F32, 32});
  const Type* const color = builtin(Kind::Handle, "color", kU16);
  const Type* const direction = builtin(Kind::Handle, "direction", kU16);
  const Type* const input_queue = builtin(Kind::Handle, "input_queue", kU16);
  const Type* const output_queue = builtin(Kind::Handle, "output_queue", kU16);
  const Type* const local_task_id = builtin(Kind::Handle, "local_task_id", kU16);
  const Type* const data_task_id = builtin(Kind::Handle, "data_task_id", kU16);
  const Type* const control_task_id = builtin(Kind::Handle, "control_task_id", kU16);
  const Type* const ut_id = builtin(Kind::Handle, "ut_id", kU16);
  const Type* const mem1d = builtin(Kind::Descriptor, "mem1d_dsd", kDescriptor);
  const Type* const mem4d = builtin(Kind::Descriptor, "mem4d_dsd", kDescriptor);
  const Type* const circbuf = builtin(Kind::Descriptor, "circbuf_dsd", kDescriptor);
  const Type* const fabin = builtin(Kind::Descriptor, "fabin_dsd", kDescriptor);
  const Type* const fabout = builtin(Kind::Descriptor, "fabout_dsd", kDescriptor);
  const Type* const fifo = builtin(Kind::Descriptor, "fifo_dsd", kDescriptor);
};

}  // namespace wsesim::csl
