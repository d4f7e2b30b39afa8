#include "runner/git/pack.hpp"

#include <memory>
#include <span>
#include <vector>

#include <fmt/ranges.h>
#include <libdeflate.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "runner/os/os.hpp"
#include "runner/text.hpp"

namespace runner::git {
namespace {

constexpr std::uint64_t header_size = 12, far_offset = 1U << 31;

class Digest {
 public:
  Digest() { EVP_DigestInit_ex(context_.get(), EVP_sha1(), nullptr); }

  Digest& add(std::string_view bytes) {
    EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
    return *this;
  }
  std::string raw() const {
    std::string digest(SHA_DIGEST_LENGTH, 0);
    EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return digest;
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

std::string hex(std::string_view raw) {
  return fmt::format("{:02x}",
                     fmt::join(std::span(reinterpret_cast<const unsigned char*>(raw.data()), raw.size()), ""));
}

std::string big_endian(std::uint64_t value, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string entry_of(std::string_view blob) {
  constexpr std::size_t blob_type = 0x30;
  std::string entry(1, static_cast<char>(blob_type | (blob.size() & 15)));
  for (std::size_t rest = blob.size() >> 4; rest > 0; rest >>= 7) {
    entry.back() |= '\x80';
    entry += static_cast<char>(rest & 127);
  }
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  const std::size_t header = entry.size(), room = libdeflate_zlib_compress_bound(compressor.get(), blob.size());
  entry.resize(header + room);
  entry.resize(header + libdeflate_zlib_compress(compressor.get(), blob.data(), blob.size(), &entry[header], room));
  return entry;
}

}  // namespace

// `git prune` removes old files of this name.
PackWriter::PackWriter(const std::filesystem::path& repository)
    : draft_(repository / ("objects/pack/tmp_pack_" + random_token())),
      file_(draft_, std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc),
      size_(header_size) {
  if (!file_.seekp(header_size)) os::throw_errno("write " + draft_);
}

PackWriter::~PackWriter() {
  os::remove_tree(draft_);
}

Id PackWriter::add(std::string_view bytes) {
  const std::string digest = Digest().add(fmt::format("blob {}{}", bytes.size(), '\0')).add(bytes).raw();
  const std::string entry = entry_of(bytes);
  const std::uint32_t checksum = libdeflate_crc32(0, entry.data(), entry.size());
  const std::scoped_lock lock(mutex_);
  if (places_.try_emplace(digest, Place{size_, checksum}).second) {
    if (!(file_ << entry)) os::throw_errno("write " + draft_);
    size_ += entry.size();
  }
  return hex(digest);
}

std::string PackWriter::index(const std::string& pack_digest) const {
  std::array<std::uint32_t, 256> counts{};
  std::string digests, checksums, offsets, far_offsets;
  for (const auto& [digest, place] : places_) {
    ++counts[static_cast<unsigned char>(digest[0])];
    digests += digest;
    checksums += big_endian(place.checksum);
    offsets += big_endian(place.offset < far_offset ? place.offset : far_offset + far_offsets.size() / 8);
    if (place.offset >= far_offset) far_offsets += big_endian(place.offset, 8);
  }
  std::string text = "\377tOc" + big_endian(2);
  for (std::uint32_t sum = 0; const std::uint32_t count : counts) text += big_endian(sum += count);
  text += digests + checksums + offsets + far_offsets + pack_digest;
  return text + Digest().add(text).raw();
}

void PackWriter::finish() {
  if (places_.empty()) return;
  const std::string header = "PACK" + big_endian(2) + big_endian(places_.size());
  if (!(file_.seekp(0) << header).flush()) os::throw_errno("write " + draft_);
  Digest whole;
  whole.add(header);
  std::string chunk(1 << 20, 0);
  for (std::uint64_t left = size_ - header_size; left > 0; left -= chunk.size()) {
    chunk.resize(std::min<std::uint64_t>(left, chunk.size()));
    file_.read(chunk.data(), std::ssize(chunk));
    whole.add(chunk);
  }
  const std::string digest = whole.raw();
  file_.seekp(0, std::ios::end) << digest;
  file_.close();
  if (!file_) os::throw_errno("write " + draft_);

  const std::string name = std::filesystem::path(draft_).replace_filename("pack-" + hex(digest));
  std::filesystem::rename(draft_, name + ".pack");
  os::write_file(name + ".idx", index(digest));
}

}  // namespace runner::git
