import { deviceName, EPOCH_US, LANES_PER_DEVICE, makeNodes, runsOf, type Workload } from './workload.ts';

export interface JsonStyle {
  /** Indented by four spaces, as timeline.py does by default. */
  pretty?: boolean;
  /** Each event's keys start at a different one, and the metadata comes last. */
  reordered?: boolean;
  /** Named threads, which stay separate lanes, in place of timeline.py's devices. */
  threads?: boolean;
}

const EVENTS_PER_PIECE = 1000;

export function* chromeJson(workload: Workload, style: JsonStyle): Generator<string> {
  const indent = style.pretty ? 4 : 0;
  let piece: object[] = [];
  yield '{"traceEvents":[';
  for (const event of traceEvents(workload, style)) {
    if (piece.length === EVENTS_PER_PIECE) {
      yield `${JSON.stringify(piece, null, indent).slice(1, -1)},`;
      piece = [];
    }
    piece.push(event);
  }
  yield `${JSON.stringify(piece, null, indent).slice(1, -1)}]}`;
}

function* traceEvents(workload: Workload, { reordered, threads }: JsonStyle): Generator<object> {
  const nodes = makeNodes(workload);
  const nodeArgs = nodes.map(({ name, op, inputs }) => ({
    name,
    op,
    ...Object.fromEntries(inputs.map((input, slot) => [`input${slot}`, nodes[input].name])),
  }));
  if (!reordered) yield* metadata(workload, threads);
  for (let firstLane = 0; firstLane < workload.lanes; firstLane += LANES_PER_DEVICE) {
    for (const { node, lane, startUs, durationUs } of runsOf(workload, firstLane, firstLane + LANES_PER_DEVICE)) {
      const args = nodeArgs[node];
      const event = {
        ph: 'X',
        cat: 'Op',
        name: args.op,
        ...placeOf(lane),
        ts: EPOCH_US + startUs,
        dur: durationUs,
        args,
      };
      yield reordered ? rotated(event, node) : event;
    }
  }
  if (reordered) yield* metadata(workload, threads);
}

function placeOf(lane: number): { pid: number; tid: number } {
  return { pid: 1 + Math.floor(lane / LANES_PER_DEVICE), tid: lane % LANES_PER_DEVICE };
}

function* metadata({ lanes }: Workload, threads: boolean = false): Generator<object> {
  for (let lane = 0; lane < lanes; lane++) {
    const { pid, tid } = placeOf(lane);
    const name = threads ? `worker ${pid}` : `${deviceName(pid - 1)} Compute`;
    if (tid === 0) yield { name: 'process_name', ph: 'M', pid, args: { name } };
    if (threads) yield { name: 'thread_name', ph: 'M', pid, tid, args: { name: `pool ${tid}` } };
  }
}

function rotated(event: object, by: number): object {
  const entries = Object.entries(event).reverse();
  return Object.fromEntries(entries.map((_, index) => entries[(index + by) % entries.length]));
}
