#include "runner/git/repository.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "runner/git/libgit2.hpp"
#include "runner/git/loose_reader.hpp"

namespace runner::git {
namespace {

using Signature = Owned<git_signature, git_signature_free>;

Signature sign(const Person& person) {
  return acquire<Signature>("name a save's author", git_signature_now, person.name.c_str(), person.email.c_str());
}

TreeHandle edited(git_repository* repository, TreeHandle tree, const std::vector<Edit>& edits, bool removals) {
  std::vector<git_tree_update> updates;
  for (const auto& [path, entry] : edits) {
    if (entry.id.empty() != removals) continue;
    updates.push_back(removals ? git_tree_update{GIT_TREE_UPDATE_REMOVE, {}, GIT_FILEMODE_BLOB, path.c_str()}
                               : git_tree_update{GIT_TREE_UPDATE_UPSERT, to_oid(entry.id),
                                                 static_cast<git_filemode_t>(entry.mode), path.c_str()});
  }
  if (updates.empty() && tree) return tree;
  git_oid oid;
  check(git_tree_create_updated(&oid, repository, tree.get(), updates.size(), updates.data()), "write a folder");
  return acquire<TreeHandle>("read a folder", git_tree_lookup, repository, &oid);
}

}  // namespace

Repository::Repository(const std::filesystem::path& folder) : folder_(folder) {
  start_libgit2();
  const auto doing = fmt::format("open {}", folder.string());
  check(std::filesystem::exists(folder / "HEAD") ? git_repository_open_bare(&handle_, folder.c_str())
                                                 : git_repository_init(&handle_, folder.c_str(), 1),
        doing);
  guard_loose_objects(handle_, folder);
}

Repository::~Repository() {
  git_odb_free(lender_);
  git_repository_free(handle_);
}

void Repository::reopen() {
  Repository fresh(folder_);
  std::swap(handle_, fresh.handle_);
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

std::optional<std::string> Repository::attribute(const Id& commit, const std::string& path, const char* name) const {
  git_attr_options options{
      .version = GIT_ATTR_OPTIONS_VERSION,
      .flags = GIT_ATTR_CHECK_INDEX_ONLY | GIT_ATTR_CHECK_NO_SYSTEM | GIT_ATTR_CHECK_INCLUDE_COMMIT,
      .attr_commit_id = to_oid(commit)};
  const char* value = nullptr;
  check(git_attr_get_ext(&value, handle_, &options, path.c_str(), name), "read .gitattributes");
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

}  // namespace runner::git
