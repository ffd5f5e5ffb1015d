// Round robin among the colours that share one output of a tile's routers, or the ramp up.
#pragma once

#include <array>
#include <vector>

#include "sim/core/machine.hpp"
#include "sim/fast/planes/plane.hpp"

namespace wsesim::fast {

class Arbiter {
 public:
  Arbiter() { last_winner_.fill(~Plane()); }

  // Call this in ascending order of colour. `claim` holds the lanes in which the colour asks, and grant()
  // keeps those in which it wins.
  void add(Color color, Plane& claim) {
    colors_ |= bit_of(color);
    digits_ = static_cast<int>(std::bit_width(claims_.size()));
    claims_.push_back(&claim);
  }

  // Narrows each lane's requests to the lowest colour above the last winner, or else the lowest. Only colours
  // in `asking` can have any. Lanes with a new winner are added to `changed`.
  void grant(ColorSet asking, Plane& changed) {
    asking &= colors_;
    if (asking == 0) return;
    if ((asking & (asking - 1)) != 0) narrow(asking);
    for_each_color(asking, [&](Color color) {
      const int rank = rank_of(color);
      const Plane wins = *claims_[rank];
      for (int digit = 0; digit < digits_; ++digit) {
        const Plane flips = wins & (has_digit(rank, digit) ? ~last_winner_[digit] : last_winner_[digit]);
        last_winner_[digit] ^= flips;
        changed |= flips;
      }
    });
  }

 private:
  static bool has_digit(int rank, int digit) { return (rank >> digit & 1) != 0; }
  int rank_of(Color color) const { return std::popcount(colors_ & (bit_of(color) - 1)); }

  Plane is_above_last_winner(int rank) const {
    Plane above;
    for (int digit = 0; digit < digits_; ++digit)
      above = has_digit(rank, digit) ? above | ~last_winner_[digit] : above & ~last_winner_[digit];
    return above;
  }

  void narrow(ColorSet asking) {
    Plane any_above;
    for_each_color(asking, [&](Color color) {
      const int rank = rank_of(color);
      any_above |= *claims_[rank] & is_above_last_winner(rank);
    });
    Plane given;
    for_each_color(asking, [&](Color color) {
      const int rank = rank_of(color);
      given |= *claims_[rank] &= (is_above_last_winner(rank) | ~any_above) & ~given;
    });
  }

  std::vector<Plane*> claims_;  // A colour's rank is its place in this list.
  ColorSet colors_ = 0;
  int digits_ = 0;
  // The rank of the last winner, one plane for each binary digit. It starts as all ones, which no rank is
  // above.
  std::array<Plane, std::bit_width(kMaxColors - 1U)> last_winner_;
};

}  // namespace wsesim::fast
