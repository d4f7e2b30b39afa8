#include "lodchain/fbx_to_glb/records.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include <fmt/core.h>
#include <libdeflate.h>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

// A cast that is defined for any number.
template <typename T, typename From>
T converted(From number) {
  if constexpr (std::is_integral_v<T> && std::is_floating_point_v<From>) {
    if (!(std::abs(number) < static_cast<From>(std::numeric_limits<T>::max()))) return std::numeric_limits<T>::max();
  }
  return static_cast<T>(number);
}

template <typename T>
T number_in(const Record::Value& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return converted<T>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return converted<T>(*real);
  return 0;
}

template <typename T>
std::vector<T> from_text(std::string_view text, std::string_view name) {
  std::vector<T> numbers;
  for (auto at = text.begin(); (at = std::find_if_not(at, text.end(), is_gap)) != text.end();) {
    const std::string_view word(at, std::find_if(at, text.end(), is_gap));
    const Record::Value value = value_of_word(word);
    if (std::holds_alternative<std::string_view>(value)) {
      throw corrupt(fmt::format("its {} have {:.20} in place of a number", name, word));
    }
    numbers.push_back(number_in<T>(value));
    at += word.size();
  }
  return numbers;
}

template <typename T, typename Stored>
std::vector<T> from_binary(const Array& array, std::string_view name) {
  constexpr size_t best_deflation = 1032;
  const size_t size = array.count * sizeof(Stored);
  const auto damaged = [&] { return corrupt(fmt::format("its {} are damaged", name)); };
  if (array.is_deflated ? size > best_deflation * array.bytes.size() : size != array.bytes.size()) throw damaged();
  if (size == 0) return {};
  const auto stored = std::make_unique_for_overwrite<Stored[]>(array.count);
  if (array.is_deflated) {
    static libdeflate_decompressor* const inflater = libdeflate_alloc_decompressor();
    if (libdeflate_zlib_decompress(inflater, array.bytes.data(), array.bytes.size(), stored.get(), size, nullptr)) {
      throw damaged();
    }
  } else {
    std::memcpy(stored.get(), array.bytes.data(), size);
  }
  std::vector<T> numbers(array.count);
  std::transform(stored.get(), stored.get() + array.count, numbers.begin(), converted<T, Stored>);
  return numbers;
}

}  // namespace

void check_version(uint32_t version) {
  if (version >= 7100) return;
  throw MeshError(fmt::format("FBX {}.{} is too old to read; export it as FBX 2011 (7.1) or later, or as glTF",
                              version / 1000, version % 1000 / 100));
}

Record::Value value_of_word(std::string_view word) {
  const char *start = word.data() + (word.starts_with('+') ? 1 : 0), *end = word.data() + word.size();
  int64_t whole = 0;
  if (const auto [stop, error] = std::from_chars(start, end, whole); stop == end && error == std::errc()) return whole;
  double real = 0;
  const auto [stop, error] = std::from_chars(start, end, real);
  if (error == std::errc::result_out_of_range && word.find('-', 1) == std::string_view::npos) real = HUGE_VAL;
  if (stop == start) return word;
  if (stop == end) return real;
  // Windows prints what is not finite as 1.#INF, -1.#IND or 1.#QNAN.
  return *stop == '#' ? Record::Value(std::numeric_limits<double>::quiet_NaN()) : word;
}

const Record& Record::operator[](std::string_view child) const {
  static const Record absent;
  const auto found = std::ranges::find(children, child, &Record::name);
  return found == children.end() ? absent : *found;
}

std::string_view Record::text(size_t index) const {
  const auto* text = index < values.size() ? std::get_if<std::string_view>(&values[index]) : nullptr;
  return text ? *text : std::string_view();
}

double Record::number(size_t index) const {
  return index < values.size() ? number_in<double>(values[index]) : 0;
}

int64_t Record::integer(size_t index) const {
  return index < values.size() ? number_in<int64_t>(values[index]) : 0;
}

template <typename T>
std::vector<T> Record::numbers() const {
  const Array* array = values.empty() ? nullptr : std::get_if<Array>(values.data());
  if (!array) {
    std::vector<T> numbers(values.size());
    std::ranges::transform(values, numbers.begin(), number_in<T>);
    return numbers;
  }
  switch (array->type) {
    case Array::in_text:
      return from_text<T>(array->bytes, name);
    case 'd':
      return from_binary<T, double>(*array, name);
    case 'f':
      return from_binary<T, float>(*array, name);
    case 'l':
      return from_binary<T, int64_t>(*array, name);
    case 'i':
      return from_binary<T, int32_t>(*array, name);
    default:
      return from_binary<T, uint8_t>(*array, name);
  }
}

template std::vector<float> Record::numbers() const;
template std::vector<double> Record::numbers() const;
template std::vector<int32_t> Record::numbers() const;
template std::vector<int64_t> Record::numbers() const;

}  // namespace lodchain::fbx_to_glb
