// Remakes libraries/ from the packages that package.json pins: one script, one style sheet, and the
// licence of every package that went into them.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  stdin: {
    contents: `
      export { default as uPlot } from "uplot";
      export { default as flamegraph } from "d3-flame-graph";
      export { select } from "d3-selection";
      import "uplot/dist/uPlot.min.css";`,
    resolveDir: ".",
  },
  bundle: true,
  minify: true,
  globalName: "libraries",
  target: "es2022",
  outfile: "libraries/charts.js",
  metafile: true,
});

const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/[^/]+/) ?? []));
const licences = [...folders].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `==== ${name} ${version} ====\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
});
writeFileSync("libraries/LICENSES.txt", licences.join("\n"));
