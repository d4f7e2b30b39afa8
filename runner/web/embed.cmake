# A script that writes `output`, a source file with the bytes of each of `files`.
set(entries "")
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ "${file}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND entries "    {\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE "${output}" "#include \"runner/web/page_files.hpp\"
using namespace std::string_view_literals;
std::vector<runner::web::PageFile> runner::web::page_files() {
  return {
${entries}  };
}
")
