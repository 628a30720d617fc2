import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { fuzzCase, fuzzSeeds, tryInput } from '../test/fuzz.ts';

// npm run fuzz -- [--seed N] [--runs N] [more sample files…]
const { values, positionals } = parseArgs({
  options: { seed: { type: 'string', default: String(Date.now() % 1e6) }, runs: { type: 'string', default: '20000' } },
  allowPositionals: true,
});
const seeds = fuzzSeeds(positionals);
const first = Number(values.seed);
const outcomes = { opened: 0, refused: 0, faults: 0 };
console.log(`Cases ${first} to ${first + Number(values.runs) - 1}`);
for (let number = first; number < first + Number(values.runs); number++) {
  // A hang leaves its case on the screen.
  if (process.stdout.isTTY) process.stdout.write(`${number}\r`);
  const input = fuzzCase(seeds, number);
  try {
    outcomes[await tryInput(input)]++;
  } catch (error) {
    outcomes.faults++;
    writeFileSync(`fuzz-${number}.bin`, input);
    console.error(`Case ${number}, saved as fuzz-${number}.bin:`, error);
  }
}
console.log(outcomes);
process.exitCode = outcomes.faults > 0 ? 1 : 0;
