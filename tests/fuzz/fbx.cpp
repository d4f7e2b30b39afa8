// FBX's two syntaxes, and the objects in them. What is made of those runs in a process with limits of its own.
#include "lodchain/fbx_to_glb/document.hpp"
#include "lodchain/loading.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/fbx_files.hpp"

namespace fuzz {
namespace {

using lodchain::fbx_to_glb::Document;
using lodchain::fbx_to_glb::Record;

void decode(const Document& document, const Record& record) {
  require(record.numbers<float>().size() == record.numbers<int32_t>().size(), "an array has one length");
  if (record.name == "Content") document.content(record);
  for (const Record& child : record.children) decode(document, child);
}

bool read(std::string_view input) {
  return !lodchain::failure_of([&] {
    const Document document(input);
    decode(document, *document.root().record);
  });
}

Inputs seeds() {
  using namespace test::fbx;
  const Fbx text{.tile = property("Note", "KString", R"("&quot;")", "U"),
                 .objects = "Video: 3 {\nContent: ,\"QUJD\"\n}"};
  return {text.text(), binary_file(7400), binary_file(7500)};
}

}  // namespace

Target fbx_target() {
  return {"fbx", read, seeds};
}

}  // namespace fuzz
