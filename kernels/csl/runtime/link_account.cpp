#include "kernels/csl/runtime/link_account.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/core/text.hpp"

namespace wsesim::csl {

LinkAccount::LinkAccount(Machine machine, std::optional<std::int64_t> channels)
    : machine_(std::move(machine)), channels_(machine_.host_link.channels) {
  if (channels && *channels < channels_) channels_ = static_cast<int>(*channels);
}

// A row is served by one channel, and the rows of a transfer are spread evenly over the channels.
void LinkAccount::add(Way way, const Transfer& transfer) {
  const Type type = transfer.value_bytes == 2 ? Type::U16 : Type::U32;
  const std::int64_t row_words = transfer.parts.width * link_words(machine_, type, transfer.values);
  Traffic& traffic = traffic_[way == Way::Out];
  traffic.words += row_words * transfer.parts.height;
  traffic.cycles += static_cast<double>(row_words * divide_up(transfer.parts.height, channels_)) *
                    link_cycles_a_word(machine_);
  has_unsent_commands_ = true;
}

void LinkAccount::end_transaction() {
  if (std::exchange(has_unsent_commands_, false)) ++transactions_;
}

void LinkAccount::settle(Host& host) const {
  if (transactions_ == 0) return;
  const auto& [in, out] = traffic_;
  const std::int64_t each = std::llround(machine_.host_link.transaction_seconds * machine_.clock_hz);
  const std::array<Charge, 3> charges{{
      {"copying in", Basis::Assumed, std::llround(in.cycles), Counts{}, true},
      {"copying out", Basis::Assumed, std::llround(out.cycles), Counts{}, true},
      {"transactions on the host link", Basis::Assumed, transactions_ * each, Counts{}, true},
  }};
  const bool is_timed = host.settings().data == DataHome::Host;
  std::int64_t cycles = 0;
  for (const Charge& charge : charges) {
    cycles += charge.cycles;
    if (is_timed && charge.cycles > 0) host.charge(charge);
  }

  Report& report = host.report();
  if (!is_timed) {
    report.left_out.push_back(fmt::format(
        "the host link, for which run.data: host would add an assumed {} cycles", with_commas(cycles)));
  }
  report.lines.push_back(
      {"Host link", fmt::format("{} words in, {} words out and {} transactions", with_commas(in.words),
                                with_commas(out.words), with_commas(transactions_))});
  report.add("csl.words_in", in.words, "words", "What the host script copied and streamed in.");
  report.add("csl.words_out", out.words, "words", "What it copied and streamed out.");
  report.add("csl.transactions", transactions_, "", "How often it waited for its commands.");
  report.add("csl.link_cycles", cycles, "cycles",
             "Their assumed price on the host link. It is part of `cycles` only with run.data: host.");
}

}  // namespace wsesim::csl
