#include "distributed/decomposition/permute.hpp"

#include "core/parallel.hpp"

namespace infall {
namespace {

/// Calls `action` with a zero of the widest word that an item is made of.
template <class Action>
void with_word(std::size_t item_bytes, Action const& action) {
  if (item_bytes % 8 == 0) return action(std::uint64_t{});
  item_bytes % 4 == 0 ? action(std::uint32_t{}) : action(std::uint8_t{});
}

/// One word of each item, where items are `words` long.
template <class Word>
void permute_word(Exec const& exec, Word* first, std::ptrdiff_t words, int const* rows, int count,
                  Word* spare) {
  for_each_index(
      "infall::domain::gather_words", exec, count,
      KOKKOS_LAMBDA(int k) { spare[k] = first[rows[k] * words]; });
  for_each_index(
      "infall::domain::store_words", exec, count,
      KOKKOS_LAMBDA(int k) { first[k * words] = spare[k]; });
}

template <class Word>
void collect_rows(Exec const& exec, Label const* labels, int count, Word const* values,
                  std::ptrdiff_t words, Span wanted, Word* piece) {
  for_each_index(
      "infall::domain::collect_rows", exec, count, KOKKOS_LAMBDA(int k) {
        int const place = static_cast<int>(labels[k].row) - wanted.first;
        if (place < 0 || place >= wanted.count) return;
        for (int word = 0; word < words; ++word)
          piece[place * words + word] = values[k * words + word];
      });
}

}  // namespace

void permute(Exec const& exec, std::span<AnyColumn* const> columns, int const* rows, int count) {
  Allocation spare("infall::domain::spare");
  spare.reserve(std::size_t{8} * count);
  for (AnyColumn const* const column : columns) {
    with_word(column->item_bytes(), [&]<class Word>(Word /*zero*/) {
      int const words = column->item_bytes() / static_cast<int>(sizeof(Word));
      for (int word = 0; word < words; ++word) {
        permute_word(exec, static_cast<Word*>(column->bytes()) + word, words, rows, count,
                     static_cast<Word*>(spare.data()));
      }
    });
  }
  fence(exec);
}

void download_by_row(Exec const& exec, Label const* labels, int count, void const* values,
                     std::size_t item_bytes, void* host) {
  int const pieces = static_cast<int>((item_bytes + 7) / 8);
  Allocation piece("infall::domain::spare");
  piece.reserve((count / pieces + 1) * item_bytes);
  for (int part = 0; part < pieces; ++part) {
    Span const wanted = part_of(count, part, pieces);
    auto const collect = [&]<class Word>(Word /*zero*/) {
      collect_rows(exec, labels, count, static_cast<Word const*>(values),
                   static_cast<std::ptrdiff_t>(item_bytes / sizeof(Word)), wanted,
                   static_cast<Word*>(piece.data()));
    };
    item_bytes % 8 == 0 ? collect(std::uint64_t{}) : collect(std::uint8_t{});
    copy_to_host(exec, static_cast<char*>(host) + wanted.first * item_bytes, piece.data(),
                 wanted.count * item_bytes);
  }
}

}  // namespace infall
