import type { TraceStep } from '../../model/trace.ts';

/** A span that a host or a device marked as a step. */
export interface StepMark extends TraceStep {
  /** The device on whose `Steps` line it is; -1 for a host's mark. */
  device: number;
}

/**
 * Joins the marks of each step. The host's numbers are the user's own, so where there are any, a device's marks
 * only lengthen those steps. A number that comes round again, as in a second epoch, makes a new step.
 */
function mergeSteps(marks: StepMark[]): TraceStep[] {
  const hasHostMarks = marks.some(({ device }) => device < 0);
  const steps: TraceStep[] = [];
  const latest = new Map<string, { step: TraceStep; devices: Set<number>; repeat: number }>();
  for (const mark of marks.toSorted((a, b) => a.startNs - b.startNs || a.device - b.device)) {
    // A device calls the host's step 3 "train 3".
    const name = /(?:^| )(\d+)$/.exec(mark.name)?.[1] ?? mark.name;
    const known = latest.get(name);
    if (known && (mark.startNs < known.step.endNs || (mark.device >= 0 && !known.devices.has(mark.device)))) {
      known.step.endNs = Math.max(known.step.endNs, mark.endNs);
      known.devices.add(mark.device);
    } else if (mark.device < 0 || !hasHostMarks) {
      const repeat = (known?.repeat ?? 0) + 1;
      const step = { name: repeat > 1 ? `${name} (${repeat})` : name, startNs: mark.startNs, endNs: mark.endNs };
      latest.set(name, { step, devices: new Set([mark.device]), repeat });
      steps.push(step);
    }
  }
  return steps;
}

/** Steps on the finished trace's axis, leaving out marks whose times were found corrupt. */
export function stepsOf(marks: StepMark[], shiftNs: number, spanNs: number): TraceStep[] {
  const shifted = marks.map((mark) => ({ ...mark, startNs: mark.startNs - shiftNs, endNs: mark.endNs - shiftNs }));
  return mergeSteps(shifted.filter(({ startNs, endNs }) => startNs >= 0 && endNs > startNs && endNs <= spanNs));
}
