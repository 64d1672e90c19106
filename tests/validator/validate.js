// Validates the files named as arguments, and prints each one's messages as a JSON list of lists.
const fs = require("node:fs");
const path = require("node:path");
const validator = require("gltf-validator");

async function messages(file) {
  const beside = (uri) => path.join(path.dirname(file), decodeURIComponent(uri));
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => new Uint8Array(fs.readFileSync(beside(uri))),
  });
  return report.issues.messages;
}

Promise.all(process.argv.slice(2).map(messages)).then((all) => console.log(JSON.stringify(all)));
