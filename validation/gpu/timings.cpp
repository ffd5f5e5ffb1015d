#include "validation/gpu/timings.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "kernels/formats/cells.hpp"
#include "kernels/formats/named_rows.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "validation/gpu/workload/model_plan.hpp"

namespace wsesim::gpu {
namespace {

constexpr std::size_t kHashDigits = 16;

RequiredColumns timing_columns() { return {{"hash"}, {"seconds"}}; }

bool is_hash(std::string_view text) {
  return text.size() == kHashDigits &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

std::optional<double> amount_if_given(const Row& row, std::string_view column) {
  return row.has(column) ? std::optional(row.amount(column)) : std::nullopt;
}

template <class Choice, std::size_t kCount>
Choice choice_in(const Row& row, std::string_view column, const std::array<std::string_view, kCount>& names) {
  const std::string name = row.choice(column, {names.begin(), names.end()});
  return static_cast<Choice>(std::ranges::find(names, name) - names.begin());
}

Demand model_demand_in(const Row& row) {
  ModelWork work;
  try {
    work = parse_layers(row.text("layers"));
  } catch (const std::invalid_argument& error) {
    row.refuse("layers", error.what());
  }
  work.aggregate = row.text("aggregate");
  work.dtype = row.choice("precision", {"f32", "f16"});
  work.pass = choice_in<Pass>(row, "pass", kPassNames);
  const auto counts = [&](std::string_view column, int least, int expected) {
    const std::vector<int> values = row.integers(column, {least, std::numeric_limits<int>::max()});
    if (std::ssize(values) != expected) row.refuse(column, fmt::format("expected {} numbers", expected));
    return std::vector<double>(values.begin(), values.end());
  };
  return demand_of(work, {counts("nodes", 1, work.depth() + 1), counts("entries", 0, work.depth()),
                          row.amount("popular_sources"), row.has("batch")});
}

std::optional<Demand> demand_in(const Row& row) {
  if (row.has("layers") && row.has("nodes")) return model_demand_in(row);
  if (!row.has("kind") || !row.has("bytes")) return std::nullopt;
  const auto kind = choice_in<DemandKind>(row, "kind", kWorkloadKinds);
  if (kind == DemandKind::Reduction) {
    return demand_of(ReductionWork{static_cast<std::int64_t>(row.amount("items")), row.text("aggregate"),
                                   choice_in<Reader>(row, "reader", kReaderNames)});
  }
  if (kind > DemandKind::Reduction) row.refuse("kind", "a model's row needs `layers` and `nodes`");
  return Demand{.kind = kind,
                .bytes = row.amount("bytes"),
                .items = row.amount("items"),
                .reads = row.amount("reads"),
                .read_bytes = row.amount("read_bytes"),
                .popular_sources = row.amount("popular_sources"),
                .longest_row = row.amount("longest_row")};
}

Measurement timing_in(const Row& row) {
  const std::string& hash = row.text("hash");
  if (!is_hash(hash)) row.refuse("hash", excerpt(hash) + " is not 16 hexadecimal digits");
  if (row.amount("seconds") == 0) row.refuse("seconds", "must be above 0");
  return {.hash = lower_case(hash),
          .name = row.text_or_empty("name"),
          .card = row.text_or_empty("card"),
          .method = row.text_or_empty("method"),
          .seconds = row.amount("seconds"),
          .spread = amount_if_given(row, "spread"),
          .alone_seconds = amount_if_given(row, "alone_seconds"),
          .tf32_seconds = amount_if_given(row, "tf32_seconds"),
          .demand = demand_in(row)};
}

std::vector<Measurement> timings_in(const std::vector<Row>& rows) {
  std::vector<Measurement> timings;
  for (const Row& row : rows) {
    Measurement timing = timing_in(row);
    const auto earlier = std::ranges::find(timings, timing.hash, &Measurement::hash);
    if (earlier == timings.end()) {
      timings.push_back(std::move(timing));
    } else if (earlier->seconds != timing.seconds) {
      row.refuse("hash", timing.hash + " has another time above. Keep one of the two");
    }
  }
  return timings;
}

}  // namespace

std::vector<Measurement> load_timings(const std::string& path) {
  return timings_in(read_rows(path, timing_columns()));
}

std::vector<Measurement> parse_timings(std::string_view text, const std::string& name) {
  return timings_in(parse_rows(text, name, timing_columns()));
}

}  // namespace wsesim::gpu
