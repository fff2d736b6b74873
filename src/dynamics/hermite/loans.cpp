// The members of Blocks by which the host reads and changes single stars within a big step.

#include "dynamics/hermite/blocks.hpp"

namespace infall::hermite {

void Blocks::transfer(Loan* loans, std::size_t count, bool is_return) {
  light_site_.for_each(
      "infall::hermite::transfer", static_cast<int>(count),
      Transfer{loans, is_return, stars_.data(), watches_.data(), levels_.data(), masses_.data()});
}

void Blocks::borrow(std::span<int const> stars) {
  Loan* const lent = lent_.reserve(stars.size());
  std::size_t count = 0;
  for (int const star : stars) {
    int const slot = slots_[star];
    if (places_[slot] >= 0) continue;
    places_[slot] = static_cast<int>(held_.size() + count);
    lent[count].slot = slot;
    lent[count++].level = own_levels_[slot];
  }
  if (count == 0) return;
  transfer(lent, count, false);
  light_site_.wait();
  held_.insert(held_.end(), lent, lent + count);
}

Loan& Blocks::loan(int star) {
  if (places_[slots_[star]] < 0) borrow(std::span(&star, 1));
  return held_[places_[slots_[star]]];
}

/// Only enqueues. Every caller goes on to wait for the device.
void Blocks::give_back() {
  if (held_.empty()) return;
  Loan* const returned = returned_.reserve(held_.size());
  std::ranges::copy(held_, returned);
  transfer(returned, held_.size(), true);
  for (Loan const& held : held_) places_[held.slot] = -1;
  held_.clear();
}

Body Blocks::body(int star) {
  Motion const& motion = loan(star).star.motion;
  Kinematics const now = motion.after(time_.since(motion), records_.derivative);
  return {star, motion.mass, now.position, now.velocity};
}

int Blocks::nearest_of(int star) {
  int const slot = loan(star).star.nearest;
  return slot < 0 ? slot : order_[slot];
}

void Blocks::push(int star, Vector const& shift, Vector const& velocity, Vector const& field_kick,
                  double field_input) {
  Star& pushed = loan(star).star;
  Motion& motion = pushed.motion;
  motion.position = motion.position + (shift - velocity * time_.since(motion));
  motion.velocity = motion.velocity + velocity;
  pushed.field_kick = pushed.field_kick + field_kick;
  pushed.field_input += field_input;
}

void Blocks::place(int star, Star const& body) {
  Loan& held = loan(star);
  held.star = body;
  held.star.motion.time = time_.now;
  held.watch = {};
  set_level(held.slot, static_cast<Level>(time_.level));
}

void Blocks::make_dormant(int star) { set_level(loan(star).slot, dormant); }

void Blocks::limit_step(int star, double longest) {
  Loan& held = loan(star);
  if (longest >= held.star.wish) return;
  held.star.wish = longest;
  if (time_.span != 0) set_level(held.slot, level_for(longest, time_.span, time_.level));
}

std::vector<std::vector<Body>> Blocks::survey(std::vector<Probe> const& probes) {
  std::vector<std::vector<Body>> found(probes.size());
  if (probes.empty()) return found;
  give_back();
  probes_.upload(site_.exec, probes);
  unsigned count = 0;
  unsigned capacity = 0;
  do {
    findings_.reserve(count + 1);
    capacity = static_cast<unsigned>(findings_.capacity());
    unsigned const before = found_.front();
    site_.for_each("infall::hermite::survey", count_,
                   Survey{stars_.data(), levels_.data(), records_.derivative, time_, probes_.data(),
                          static_cast<int>(probes.size()), found_counter_.data(), before,
                          findings_.data(), capacity});
    site_.wait();
    found_counter_.download(site_.exec, found_);
    count = found_.front() - before;
  } while (count > capacity);

  for (auto [body, probe] : std::span(findings_.data(), count)) {
    body.star = order_[body.star];
    if (body.star != probes[probe].body.star) found[probe].push_back(body);
  }
  for (std::vector<Body>& bodies : found) std::ranges::sort(bodies, {}, &Body::star);
  return found;
}

}  // namespace infall::hermite
