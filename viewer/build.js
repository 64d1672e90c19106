// Bundles src/ and its npm packages into the folder given. bundle.py runs it.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const read = (path) => readFileSync(`node_modules/${path}`, "utf8");

const three = read("three/LICENSE").replace("©", "(c)"); // the viewer's page is ASCII
// jsPsych's package leaves out the license.txt of its repository, which is MIT with this notice.
const mit = three.slice(three.indexOf("Permission is hereby granted"));
const alea = read("seedrandom/lib/alea.js");

/** Each script's packages, and their licences. */
const LICENCES = {
  viewer: { three },
  study: {
    jspsych: `The MIT License (MIT)\n\nCopyright (c) 2014-2022 Joshua R. de Leeuw\n\n${mit}`,
    "auto-bind": read("auto-bind/license"),
    "random-words": read("random-words/LICENSE"),
    seedrandom: [
      read("seedrandom/README.md").split(/LICENSE \(MIT\)\s+-+\s+/)[1],
      alea.slice(alea.indexOf("// Copyright"), alea.indexOf("(function")).replace(/^\/\/ ?/gm, ""),
    ].join("\n"),
  },
  researcher: {},
};

async function bundle(name, script, styles) {
  const notices = Object.entries(LICENCES[name]).map(([source, licence]) => {
    const title = source === "three" ? "three.js" : source;
    return `/*! This script includes ${title}, under this licence:\n\n${licence}*/`;
  });
  const { metafile } = await build({
    entryPoints: [script, styles].filter(Boolean).map((path) => ({ in: path, out: name })),
    outdir: process.argv[2],
    bundle: true,
    minify: true,
    format: "iife",
    target: ["chrome100", "firefox113", "safari16.4"],
    legalComments: "eof",
    banner: { js: notices.join("\n") },
    logLevel: "warning",
    metafile: true,
  });
  for (const path of Object.keys(metafile.inputs)) {
    const source = path.match(/^node_modules\/([^/]+)/)?.[1];
    if (source && !LICENCES[name][source]) throw new Error(`add ${source}'s licence to build.js`);
  }
}

await bundle("viewer", "src/main.js", "src/styles/index.css");
await bundle("study", "src/study/main.js", "src/study/styles/index.css");
await bundle("researcher", "src/study/researcher.js");
