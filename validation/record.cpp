#include "validation/record.hpp"

#include <cmath>

#include "validation/table.hpp"

namespace wsesim {
std::vector<EmbeddedFile> embedded_record();
}

namespace wsesim::validation {

std::string to_record(const std::vector<Outcome>& outcomes) {
  std::string text =
      "# Written by: wsesim validate --record validation/recorded.csv\n"
      "row,replay,variant,machine,origin,role,measured_cycles,predicted_cycles\n";
  for (const Outcome& row : outcomes) {
    text += fmt::format("{},{},{},{},{},{},{},{}\n", row.where, row.replay, row.variant, row.machine,
                        row.origin, row.role, row.measured, row.predicted.cycles);
  }
  return text;
}

std::vector<Outcome> recorded_outcomes() {
  std::vector<Outcome> outcomes;
  for (const Row& row : read_table(embedded_record().front())) {
    outcomes.push_back({row.text("row"),
                        row.text("replay"),
                        row.text_or_empty("variant"),
                        row.text("machine"),
                        row.text("origin"),
                        row.text("role"),
                        std::llround(row.amount("measured_cycles")),
                        {row.amount("predicted_cycles")}});
  }
  return outcomes;
}

}  // namespace wsesim::validation
