// Bundles src/ and three.js into the folder given. bundle.py runs it.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const licence = readFileSync("node_modules/three/LICENSE", "utf8").replace("©", "(c)");

await build({
  entryPoints: [
    { in: "src/main.js", out: "viewer" },
    { in: "src/styles/index.css", out: "viewer" },
  ],
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome100", "firefox113", "safari16.4"],
  legalComments: "eof",
  banner: { js: `/*! This script includes three.js, under this licence:\n\n${licence}*/` },
  logLevel: "warning",
});
