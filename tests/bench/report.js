// Samples, and the tables that show them.

export function percentile(samples, share) {
  if (samples.length === 0) throw new Error("there are no samples");
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

export const median = (samples) => percentile(samples, 0.5);

export const count = (number) => number.toLocaleString("en-US");

/** Calls `probe` until it has given `runs` samples. */
export async function sample(runs, probe) {
  const samples = [];
  while (samples.length < runs) samples.push(await probe(samples.length));
  return samples;
}

/** The milliseconds that `action` takes. */
export async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/**
 * Prints rows of `{ name, samples, against, atMost }`. `against` is the row whose median this one's
 * is divided by. `atMost` is the target for that ratio or, without `against`, for the median itself.
 * With fewer than 100 samples, p99 is the largest.
 */
export function table(unit, rows) {
  const figure = (number) => `${number.toFixed(number < 10 ? 2 : number < 100 ? 1 : 0)} ${unit}`;
  const cells = ({ name, samples, against, atMost }) => {
    const judged = median(samples) / (against ? median(against.samples) : 1);
    return [
      name,
      figure(median(samples)),
      figure(percentile(samples, 0.99)),
      `${samples.length}`,
      against ? `${judged.toFixed(2)}x ${against.short ?? against.name}` : "",
      atMost === undefined ? "" : `${atMost}${against ? "x" : ` ${unit}`}: ${judged <= atMost ? "met" : "MISSED"}`,
    ];
  };
  const lines = [["", "median", "p99", "runs", "ratio", "at most"], ...rows.map(cells)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  const pad = (cell, column) => (column > 0 && column < 4 ? cell.padStart(widths[column]) : cell.padEnd(widths[column]));
  console.log(`\n${lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n")}`);
}
