import type { TraceBuilder } from '../../model/trace-builder.ts';
import { isCounted, Work, type Device } from '../../model/trace.ts';
import { LANE_KINDS, mirrorLane } from '../devices/lane-kinds.ts';
import { lineRole, notesRole, type LineRole } from '../devices/xprof-lines.ts';
import { addDevices, type PlaneSite } from './plane-devices.ts';
import { AGGREGATED, type Line } from './scan.ts';

/** The low halves of the ids that XProf gives the lines it derives. */
const FIRST_DERIVED_ID = 0xdeadbeefn;
const DERIVED_ID_COUNT = 290n;
export const COUNTERS_LINE = '_counters_';
const HOST_ONLY_CAVEAT =
  'This machine has a GPU or TPU, but no kernels were traced on it. These times are those of the host alone.';

export interface PlacedLine extends Line {
  site: PlaneSite;
  role: LineRole;
  device: number;
}

/** Gives the scanned events their devices, lanes and final `Work`. */
export function placeLines(builder: TraceBuilder, lines: Line[], sites: Map<Line['plane'], PlaneSite>): PlacedLine[] {
  const siteOf = (line: Line): PlaneSite => sites.get(line.plane) as PlaneSite;
  const devices = addDevices(
    builder,
    lines.map((line) => siteOf(line).device),
  );
  const placed = lines.map((line) => {
    const site = siteOf(line);
    return { ...line, site, role: roleOf(line, site), device: devices.get(site.device) as number };
  });
  const lanes = new LaneNames(builder);
  for (const line of inDisplayOrder(placed)) placeRecords(builder, line, lanes);
  addCaveats(
    placed,
    [...sites.values()].map(({ device }) => device),
  );
  return placed;
}

function roleOf({ id, name, displayName }: Line, { device, isForeign }: PlaneSite): LineRole {
  const title = displayName || name || `thread ${id}`;
  if (name === COUNTERS_LINE) {
    return { lane: mirrorLane({ ...LANE_KINDS.notes, name: 'counter readings' }), work: Work.Mirror, isSteps: false };
  }
  if (isForeign) return notesRole(title);
  const hasDerivedId = BigInt.asUintN(32, id - FIRST_DERIVED_ID) < DERIVED_ID_COUNT;
  return lineRole(device.kind, device.kind === 'cpu' ? title : name || title, hasDerivedId);
}

/** Lines that share a `display_id` go next to each other. */
function inDisplayOrder(lines: PlacedLine[]): PlacedLine[] {
  const groups = new Map<string, PlacedLine[]>();
  for (const line of lines) {
    const key = `${line.device} ${line.displayId || line.id}`;
    if (!groups.get(key)?.push(line)) groups.set(key, [line]);
  }
  return [...groups.values()].flat();
}

function placeRecords(builder: TraceBuilder, line: PlacedLine, lanes: LaneNames): void {
  const { lane, work } = builder;
  const { firstRecord, endRecord, role } = line;
  const timeline = lanes.laneOf(line, false);
  let totals = -1;
  for (let record = firstRecord; record < endRecord; record++) {
    if (lane[record] !== AGGREGATED) lane[record] = timeline;
    else lane[record] = totals < 0 ? (totals = lanes.laneOf(line, true)) : totals;
  }
  if (!isCounted(role.work)) work.fill(role.work, firstRecord, endRecord);
}

/** Lines of a plane with one id and name are one lane. Other lines of that name get their id added, to tell them apart. */
class LaneNames {
  private readonly builder: TraceBuilder;
  private readonly lanes = new Map<string, number>();
  private readonly taken = new Set<string>();

  constructor(builder: TraceBuilder) {
    this.builder = builder;
  }

  laneOf({ plane, id, name, device, role }: PlacedLine, aggregated: boolean): number {
    const suffix = aggregated ? ' (totals)' : '';
    const key = `${plane.start} ${id} ${name}${suffix}`;
    let lane = this.lanes.get(key);
    if (lane !== undefined) return lane;
    let sourceName = (name || `#${id}`) + suffix;
    if (this.taken.has(`${device} ${sourceName}`)) sourceName += ` #${id}`;
    if (this.taken.has(`${device} ${sourceName}`)) sourceName += ` (${this.lanes.size})`;
    this.taken.add(`${device} ${sourceName}`);
    const info = { ...role.lane, name: role.lane.name + suffix, device, sourceName };
    const description = 'The total time of many runs, whose starts were not recorded.';
    lane = this.builder.addLane(aggregated ? { ...info, description, nests: false } : info);
    this.lanes.set(key, lane);
    return lane;
  }
}

function addCaveats(lines: PlacedLine[], devices: Device[]): void {
  const hostsOf = (some: Device[]): Set<string> => new Set(some.map(({ host }) => host));
  const withAccelerator = hostsOf(devices.filter(({ kind }) => kind !== 'cpu'));
  const kernelLines = lines.filter(
    ({ role }) => role.work === Work.Kernel && role.lane.rank !== LANE_KINDS.copies.rank,
  );
  const withKernels = hostsOf(kernelLines.map(({ site }) => site.device));
  for (const device of devices) {
    if (device.name === 'Host' && withAccelerator.has(device.host) && !withKernels.has(device.host)) {
      device.caveat = HOST_ONLY_CAVEAT;
    }
  }
}
