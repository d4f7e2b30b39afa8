// Prints the errors that Khronos's validator finds in the named files, one on each line.
const fs = require("fs");
const path = require("path");
const validator = require("../../.deps/node_modules/gltf-validator");

async function validate(file) {
  const read = (name) => new Uint8Array(fs.readFileSync(name));
  const report = await validator.validateBytes(read(file), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => read(path.join(path.dirname(file), decodeURIComponent(uri))),
  });
  const errors = report.issues.messages.filter((issue) => issue.severity === 0);
  for (const error of errors.slice(0, 10)) console.log(`${file}: ${error.code} ${error.pointer}: ${error.message}`);
}

(async () => {
  for (const file of process.argv.slice(2)) await validate(file);
})();
