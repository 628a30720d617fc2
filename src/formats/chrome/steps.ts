import { Work } from '../../model/trace.ts';
import { startsWith } from '../devices/ascii.ts';
import type { StepMark } from '../devices/steps.ts';
import type { Collector } from './collector.ts';

const TORCH_STEP_PREFIX = 'ProfilerStep#';

/**
 * Host slices with a `step_num`, PyTorch's steps, and all that is on a device's `Steps` lane.
 * Call it once events have their lanes, and before the builder finishes.
 */
export function stepMarks({ builder, stepNames }: Collector, stepLanes: Set<number>): StepMark[] {
  const { strings, labels, lane, label, work, startNs, durationNs } = builder;
  const marks: StepMark[] = [];
  const nameOf = (event: number): string => strings.get(labels.name.values[label[event]]);
  const add = (event: number, name: string, device: number): void => {
    marks.push({ name, startNs: startNs[event], endNs: startNs[event] + durationNs[event], device });
  };
  for (const [event, name] of stepNames) if (work[event] === Work.Cpu) add(event, name, -1);

  const isTorchStep = labels.name.finish().map((name, each) => {
    if (labels.op.values[each] !== name) return 0;
    const bytes = strings.bytesOf(name);
    return Number(startsWith(bytes, 0, bytes.length, TORCH_STEP_PREFIX));
  });
  if (stepLanes.size === 0 && !isTorchStep.includes(1)) return marks;
  const isStepLane = Uint8Array.from(builder.lanes, (_, index) => Number(stepLanes.has(index)));
  for (let event = 0; event < builder.count; event++) {
    if (isStepLane[lane[event]]) add(event, stepNames.get(event) ?? nameOf(event), builder.lanes[lane[event]].device);
    else if (isTorchStep[label[event]] && work[event] === Work.Cpu) {
      add(event, nameOf(event).slice(TORCH_STEP_PREFIX.length), -1);
    }
  }
  return marks;
}
