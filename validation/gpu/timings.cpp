#include "validation/gpu/timings.hpp"

#include <algorithm>
#include <cctype>

#include "kernels/formats/cells.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::gpu {
namespace {

constexpr std::size_t kHashDigits = 16;

std::vector<std::string> column_names(const Cells& cells) {
  std::vector<std::string> names;
  for (const std::string_view cell : cells.text) {
    names.push_back(lower_case(cell));
    std::ranges::replace(names.back(), ' ', '_');
  }
  return names;
}

bool is_hash(std::string_view text) {
  return text.size() == kHashDigits &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

class TimingsReader {
 public:
  explicit TimingsReader(std::string source) : source_(std::move(source)) {}

  // Lines before the header are titles. A later header starts a table that was appended.
  void take(std::string_view line) {
    ++line_;
    cells_.split(line);
    if (cells_.empty()) return;
    if (auto names = column_names(cells_);
        std::ranges::count(names, "hash") > 0 && std::ranges::count(names, "seconds") > 0) {
      names_ = std::move(names);
      separator_ = cells_.separator;
    } else if (!names_.empty()) {
      cells_.split(line, separator_);
      add_row();
    } else if (std::ranges::any_of(cells_.text, is_hash)) {
      fail("a timing comes before any header that names the columns hash and seconds");
    }
  }

  std::vector<Measurement> rows() {
    if (rows_.empty())
      throw InputError("{}: expected rows under a header with the columns hash and seconds", source_);
    return std::move(rows_);
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const {
    throw InputError("{}:{}: {}", source_, line_, reason);
  }

  std::string text(std::string_view column) const {
    if (std::ranges::count(names_, column) > 1) fail(fmt::format("two columns are named {}", column));
    const std::size_t index = std::ranges::find(names_, column) - names_.begin();
    return index < cells_.size() ? std::string(cells_.text[index]) : "";
  }

  std::optional<double> number(std::string_view column) const {
    const std::string cell = text(column);
    if (cell.empty()) return std::nullopt;
    const std::optional<double> value = parse_real(cell);
    if (!value || *value < 0)
      fail(fmt::format("{} is {}, and must be a number from 0 up", column, excerpt(cell)));
    return value;
  }

  double required(std::string_view column) const {
    const std::optional<double> value = number(column);
    if (!value) fail(fmt::format("{} is missing", column));
    return *value;
  }

  std::optional<Demand> demand() const {
    const std::string kind = lower_case(text("kind"));
    if (kind.empty() || !number("bytes")) return std::nullopt;
    if (kind != "aggregation" && kind != "stencil")
      fail(fmt::format("kind is {}, not aggregation or stencil", excerpt(kind)));
    return Demand{kind,
                  required("bytes"),
                  required("items"),
                  required("reads"),
                  required("read_bytes"),
                  required("popular_sources"),
                  required("longest_row")};
  }

  void add_row() {
    if (cells_.size() > names_.size())
      fail(fmt::format("{} cells, under a header of {}", cells_.size(), names_.size()));
    if (!is_hash(text("hash")))
      fail(fmt::format("the hash {} is not 16 hexadecimal digits", excerpt(text("hash"))));
    Measurement row{lower_case(text("hash")),
                    text("name"),
                    text("card"),
                    text("driver"),
                    text("method"),
                    required("seconds"),
                    number("spread"),
                    number("alone_seconds"),
                    demand()};
    if (row.seconds == 0) fail("seconds must be above 0");
    const auto earlier = std::ranges::find(rows_, row.hash, &Measurement::hash);
    if (earlier == rows_.end()) {
      rows_.push_back(std::move(row));
    } else if (earlier->seconds != row.seconds) {
      fail(fmt::format("workload {} has another time above. Keep one of the two", row.hash));
    }
  }

  std::string source_;
  int line_ = 0;
  char separator_ = ',';
  Cells cells_;
  std::vector<std::string> names_;
  std::vector<Measurement> rows_;
};

}  // namespace

std::vector<Measurement> load_timings(const std::string& path) {
  TimingsReader reader(path);
  for (LineReader lines(path); lines.next();) reader.take(lines.line());
  return reader.rows();
}

std::vector<Measurement> parse_timings(std::string_view text, const std::string& name) {
  TimingsReader reader(name);
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    reader.take(text.substr(start, end - start));
    start = end + 1;
  }
  return reader.rows();
}

}  // namespace wsesim::gpu
