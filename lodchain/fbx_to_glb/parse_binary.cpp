#include <cstring>

#include <fmt/core.h>

#include "lodchain/fbx_to_glb/records.hpp"

namespace lodchain::fbx_to_glb {

namespace {

class BinaryParser {
 public:
  explicit BinaryParser(std::string_view file) : file_(file) {}

  Record parse() {
    constexpr size_t signature_size = 23;
    take(signature_size);
    const auto version = read<uint32_t>();
    check_version(version);
    has_long_offsets_ = version >= 7500;
    Record top;
    read_children(top, file_.size(), 0);
    return top;
  }

 private:
  MeshError damaged() const { return corrupt(fmt::format("it is damaged at byte {}", at_)); }

  std::string_view take(size_t size) {
    if (size > file_.size() - at_) throw corrupt("it ends inside a block");
    at_ += size;
    return file_.substr(at_ - size, size);
  }

  template <typename T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  uint64_t read_offset() { return has_long_offsets_ ? read<uint64_t>() : read<uint32_t>(); }

  Record::Value read_value() {
    switch (const char type = read<char>()) {
      case 'B':
      case 'C':
      case 'Z':
        return int64_t{read<uint8_t>()};
      case 'Y':
        return int64_t{read<int16_t>()};
      case 'I':
        return int64_t{read<int32_t>()};
      case 'L':
        return read<int64_t>();
      case 'F':
        return double{read<float>()};
      case 'D':
        return read<double>();
      case 'R':
      case 'S':
        return take(read<uint32_t>());
      default:
        if (!std::string_view("bcdfil").contains(type)) throw damaged();
        return Array{type, read<uint32_t>(), read<uint32_t>() != 0, take(read<uint32_t>())};
    }
  }

  // Up to `end`, or to a header of zeros.
  void read_children(Record& parent, size_t end, int depth) {
    if (depth > deepest_record) throw damaged();
    while (at_ < end) {
      const uint64_t next = read_offset(), values = read_offset(), values_size = read_offset();
      Record record{take(read<uint8_t>())};
      if (next == 0) return;
      const size_t values_start = at_;
      for (uint64_t i = 0; i < values; ++i) record.values.push_back(read_value());
      if (at_ - values_start != values_size) throw damaged();
      read_children(record, next, depth + 1);
      if (at_ > next) throw damaged();
      take(next - at_);
      parent.children.push_back(std::move(record));
    }
  }

  std::string_view file_;
  size_t at_ = 0;
  bool has_long_offsets_ = false;
};

}  // namespace

Record parse_binary(std::string_view file) {
  return BinaryParser(file).parse();
}

}  // namespace lodchain::fbx_to_glb
