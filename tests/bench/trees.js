import { mkdirSync, writeFileSync } from "node:fs";

const FILES_IN_A_FOLDER = 100;

/** Makes this many files below `src`. */
export function fill(project, files, text = () => "") {
  for (let file = 0; file < files; file += 1) {
    const folder = `${project}/src/part${Math.floor(file / FILES_IN_A_FOLDER)}`;
    if (file % FILES_IN_A_FOLDER === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/file${file}.txt`, text(file));
  }
}
