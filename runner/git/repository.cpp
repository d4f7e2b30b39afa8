#include "runner/git/repository.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <mutex>
#include <utility>

#include <git2/sys/odb_backend.h>
#include <zlib.h>

#include "runner/git/libgit2.hpp"
#include "runner/text.hpp"

// Since libgit2 1.8, git_error_clear is declared here.
#if __has_include(<git2/sys/errors.h>)
#include <git2/sys/errors.h>
#endif

namespace runner::git {
namespace {

using Signature = Owned<git_signature, git_signature_free>;

// libgit2 1.5 never returns from reading a loose object that is cut short, as a power cut can leave one. This reader
// comes before its own, and calls that an error.
struct LooseReader : git_odb_backend {
  std::filesystem::path objects;

  // "TYPE SIZE", a zero byte and the content. Empty if it is damaged.
  static std::string inflated(std::string& packed) {
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()), .avail_in = static_cast<uInt>(packed.size())};
    std::string object;
    std::array<Bytef, 1 << 16> block;
    int status = inflateInit(&stream);
    while (status == Z_OK) {
      stream.next_out = block.data();
      stream.avail_out = block.size();
      status = inflate(&stream, Z_NO_FLUSH);
      object.append(block.data(), stream.next_out);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END ? object : "";
  }

  static int read_object(void** data, std::size_t* size, git_object_t* type, git_odb_backend* self,
                         const git_oid* oid) {
    auto packed = os::try_read_file(static_cast<LooseReader*>(self)->objects / to_id(*oid).insert(2, "/"));
    if (!packed) return GIT_ENOTFOUND;
    const std::string object = inflated(*packed);
    const std::size_t start = object.find('\0') + 1;
    *type = git_object_string2type(object.substr(0, object.find(' ')).c_str());
    *size = object.size() - start;
    *data = start > 0 ? git_odb_backend_data_alloc(self, *size + 1) : nullptr;
    git_error_clear();
    if (*data == nullptr) return GIT_ERROR;
    std::memcpy(*data, object.c_str() + start, *size + 1);
    return 0;
  }
};

Signature sign(const Person& person) {
  return acquire<Signature>("name a save's author", git_signature_now, person.name.c_str(), person.email.c_str());
}

TreeHandle edited(git_repository* repository, TreeHandle tree, const std::vector<Edit>& edits, bool removals) {
  std::vector<git_tree_update> updates;
  for (const auto& [path, entry] : edits) {
    if (entry.id.empty() != removals) continue;
    updates.push_back(removals ? git_tree_update{GIT_TREE_UPDATE_REMOVE, {}, GIT_FILEMODE_BLOB, path.str().c_str()}
                               : git_tree_update{GIT_TREE_UPDATE_UPSERT, to_oid(entry.id),
                                                 static_cast<git_filemode_t>(entry.mode), path.str().c_str()});
  }
  if (updates.empty() && tree) return tree;
  git_oid oid;
  check(git_tree_create_updated(&oid, repository, tree.get(), updates.size(), updates.data()), "write a folder");
  return acquire<TreeHandle>("read a folder", git_tree_lookup, repository, &oid);
}

}  // namespace

void start_libgit2() {
  static std::once_flag once;
  std::call_once(once, [] {
    check(git_libgit2_init(), "start libgit2");
    // The owner's Git settings must not change what a run sees or saves.
    for (const int level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    // Git hashed every object on its way in.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    // By default a folder of more than about a hundred files is parsed again at each look-up.
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, std::size_t{16} << 20);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, ssize_t{32} << 20);
  });
}

Repository::Repository(const std::filesystem::path& folder) : folder_(folder) {
  start_libgit2();
  const auto doing = fmt::format("open {}", folder.string());
  check(std::filesystem::exists(folder / "HEAD") ? git_repository_open_bare(&handle_, folder.c_str())
                                                 : git_repository_init(&handle_, folder.c_str(), 1),
        doing);
  const auto objects = acquire<Owned<git_odb, git_odb_free>>(doing, git_repository_odb, handle_);
  auto* const reader =
      new LooseReader{{.version = GIT_ODB_BACKEND_VERSION, .read = LooseReader::read_object}, folder / "objects"};
  reader->free = [](git_odb_backend* self) { delete static_cast<LooseReader*>(self); };
  constexpr int before_other_readers = 3;
  check(git_odb_add_backend(objects.get(), reader, before_other_readers), doing);
}

Repository::~Repository() {
  git_odb_free(lender_);
  git_repository_free(handle_);
}

void Repository::reopen() {
  Repository fresh(folder_);
  std::swap(handle_, fresh.handle_);
  ancestry_.clear();
}

bool Repository::has_object(const Id& id) const {
  const git_oid oid = to_oid(id);
  const auto objects = acquire<Owned<git_odb, git_odb_free>>("read a file", git_repository_odb, handle_);
  return git_odb_exists(objects.get(), &oid) == 1;
}

void Repository::borrow_from(const std::filesystem::path& objects) {
  git_odb_free(std::exchange(lender_, nullptr));
  check(git_odb_open(&lender_, objects.c_str()), fmt::format("open {}", objects.string()));
}

bool Repository::has_commit(const Id& commit) const {
  git_oid oid;
  git_commit* found = nullptr;
  if (commit.size() != GIT_OID_HEXSZ || git_oid_fromstr(&oid, commit.c_str()) < 0) return false;
  if (lender_ != nullptr && git_odb_exists(lender_, &oid) != 1) return false;
  if (const int status = git_commit_lookup(&found, handle_, &oid); status != GIT_ENOTFOUND) {
    check(status, "read a commit");
  }
  return CommitHandle(found) != nullptr;
}

CommitFacts Repository::facts(const Id& commit) const {
  const auto found = find_commit(handle_, commit);
  const git_signature* author = git_commit_author(found.get());
  CommitFacts facts{.author = {author->name, author->email},
                    .time = git_commit_time(found.get()),
                    .message = git_commit_message(found.get())};
  for (unsigned i = 0; i < git_commit_parentcount(found.get()); ++i) {
    facts.parents.push_back(to_id(*git_commit_parent_id(found.get(), i)));
  }
  return facts;
}

bool Repository::is_behind(const Id& ancestor, const Id& commit) const {
  if (!has_commit(ancestor) || !has_commit(commit)) return false;
  if (const auto known = ancestry_.find({ancestor, commit}); known != ancestry_.end()) return known->second;
  const git_oid older = to_oid(ancestor), newer = to_oid(commit);
  return ancestry_[{ancestor, commit}] =
             ancestor == commit || check(git_graph_descendant_of(handle_, &newer, &older), "walk the history") == 1;
}

Id Repository::merge_base(const Id& one, const Id& other) const {
  return one.empty() || other.empty() ? Id{} : nearest_fork(one, {other});
}

Id Repository::nearest_fork(const Id& one, const std::vector<Id>& others) const {
  if (others.empty()) return {};
  std::vector<git_oid> commits{to_oid(one)};
  std::ranges::transform(others, std::back_inserter(commits), to_oid);
  git_oid base;
  const int status = git_merge_base_many(&base, handle_, commits.size(), commits.data());
  // A missing commit has the same status.
  if (status == GIT_ENOTFOUND && git_error_last()->klass == GIT_ERROR_MERGE) return {};
  check(status, "find where two branches part");
  return to_id(base);
}

std::vector<Id> Repository::commits_between(const Id& base, const Id& tip) const {
  constexpr std::string_view walking = "walk the history";
  const auto walk = acquire<Owned<git_revwalk, git_revwalk_free>>(walking, git_revwalk_new, handle_);
  git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME);
  git_oid oid = to_oid(tip);
  check(git_revwalk_push(walk.get(), &oid), walking);
  if (!base.empty()) {
    oid = to_oid(base);
    check(git_revwalk_hide(walk.get(), &oid), walking);
  }
  std::vector<Id> commits;
  for (int status = 0; (status = git_revwalk_next(&oid, walk.get())) != GIT_ITEROVER;) {
    check(status, walking);
    commits.push_back(to_id(oid));
  }
  return commits;
}

std::string Repository::blob(const Id& id) const {
  const git_oid oid = to_oid(id);
  const auto found = acquire<BlobHandle>("read a file", git_blob_lookup, handle_, &oid);
  return {static_cast<const char*>(git_blob_rawcontent(found.get())), git_blob_rawsize(found.get())};
}

std::size_t Repository::blob_size(const Id& id) const {
  const git_oid oid = to_oid(id);
  const auto objects = acquire<Owned<git_odb, git_odb_free>>("read a file", git_repository_odb, handle_);
  std::size_t size = 0;
  git_object_t type = GIT_OBJECT_INVALID;
  check(git_odb_read_header(&size, &type, objects.get(), &oid), "read a file");
  return size;
}

std::optional<std::string> Repository::attribute(const Id& commit, const ProjectPath& path, const char* name) const {
  git_attr_options options{
      .version = GIT_ATTR_OPTIONS_VERSION,
      .flags = GIT_ATTR_CHECK_INDEX_ONLY | GIT_ATTR_CHECK_NO_SYSTEM | GIT_ATTR_CHECK_INCLUDE_COMMIT,
      .attr_commit_id = to_oid(commit)};
  const char* value = nullptr;
  check(git_attr_get_ext(&value, handle_, &options, path.str().c_str(), name), "read .gitattributes");
  switch (git_attr_value(value)) {
    case GIT_ATTR_VALUE_TRUE:
      return "true";
    case GIT_ATTR_VALUE_FALSE:
      return "false";
    case GIT_ATTR_VALUE_STRING:
      return value;
    default:
      return std::nullopt;
  }
}

Id Repository::write_blob(std::string_view bytes) {
  git_oid oid;
  check(git_blob_create_from_buffer(&oid, handle_, bytes.empty() ? "" : bytes.data(), bytes.size()), "store a file");
  return to_id(oid);
}

Id Repository::write_commit(const NewCommit& commit) {
  // Removals go first, so that a file can take the name of a folder that went.
  TreeHandle tree = edited(handle_, tree_of(handle_, commit.base), commit.edits, true);
  tree = edited(handle_, std::move(tree), commit.edits, false);

  std::vector<CommitHandle> owned;
  std::vector<const git_commit*> parents;
  parents.reserve(commit.parents.size());
  for (const Id& parent : commit.parents) parents.push_back(owned.emplace_back(find_commit(handle_, parent)).get());
  const std::string message = commit.message.ends_with('\n') ? commit.message : commit.message + '\n';
  git_oid oid;
  check(git_commit_create(&oid, handle_, nullptr, sign(commit.author).get(), sign(commit.committer).get(), nullptr,
                          message.c_str(), tree.get(), parents.size(), parents.data()),
        "write a commit");
  return to_id(oid);
}

Id Repository::ref(const std::string& name) const {
  git_oid oid;
  return git_reference_name_to_id(&oid, handle_, name.c_str()) == 0 ? to_id(oid) : Id{};
}

void Repository::set_ref(const std::string& name, const Id& commit) {
  const git_oid oid = to_oid(commit);
  acquire<Owned<git_reference, git_reference_free>>("move a ref", git_reference_create, handle_, name.c_str(), &oid, 1,
                                                    nullptr);
}

std::string line_diff(std::string_view before, std::string_view after) {
  constexpr std::string_view doing = "compare two files";
  start_libgit2();
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), doing);
  options.flags = GIT_DIFF_FORCE_TEXT;
  const auto patch = acquire<Owned<git_patch, git_patch_free>>(
      doing, git_patch_from_buffers, before.data(), before.size(), "a", after.data(), after.size(), "b", &options);
  git_buf buffer{};
  const Owned<git_buf, git_buf_dispose> owner(&buffer);
  check(git_patch_to_buf(&buffer, patch.get()), doing);
  const std::string_view text(buffer.ptr, buffer.size);
  const auto first_hunk = text.find("\n@@");
  return first_hunk == std::string_view::npos ? "" : std::string(text.substr(first_hunk + 1));
}

std::optional<Tips> tips_on_disk(const std::filesystem::path& folder) {
  const std::string config = lower_case(os::try_read_file(folder / "config").value_or(""));
  if (config.contains("hiderefs") || config.contains("[include") || config.contains("[extensions") ||
      !os::is_ours(folder))
    return std::nullopt;
  start_libgit2();
  git_repository* opened = nullptr;
  if (git_repository_open_bare(&opened, folder.c_str()) != 0) return std::nullopt;
  const Owned<git_repository, git_repository_free> hub(opened);
  const auto add = [](git_reference* given, void* tips) {
    const Owned<git_reference, git_reference_free> ref(given);
    if (git_reference_type(given) != GIT_REFERENCE_DIRECT) return 1;
    static_cast<Tips*>(tips)->set(git_reference_name(given), to_id(*git_reference_target(given)));
    return 0;
  };
  Tips tips;
  // libgit2 can miss a ref that `git pack-refs` moves meanwhile.
  const std::string packed = os::status_of(folder / "packed-refs").stamp;
  git_reference* found = nullptr;
  if (git_reference_foreach(hub.get(), add, &tips) != 0 || os::status_of(folder / "packed-refs").stamp != packed ||
      git_reference_lookup(&found, hub.get(), "HEAD") != 0) {
    return std::nullopt;
  }
  const Owned<git_reference, git_reference_free> head(found);
  const std::string_view target =
      git_reference_type(found) == GIT_REFERENCE_SYMBOLIC ? git_reference_symbolic_target(found) : "";
  if (!target.starts_with(heads_prefix) || !std::filesystem::is_directory(folder / "refs")) return std::nullopt;
  tips.default_branch = target.substr(heads_prefix.size());
  return tips;
}

}  // namespace runner::git
