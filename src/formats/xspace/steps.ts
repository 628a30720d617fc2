import type { TraceBuilder } from '../../model/trace-builder.ts';
import type { StepMark } from '../devices/steps.ts';
import type { PlacedLine } from './place-lines.ts';

/** The events that mark steps. Call it before the builder finishes, while they are still in push order. */
export function stepMarks(builder: TraceBuilder, lines: PlacedLine[]): StepMark[] {
  const marks: StepMark[] = [];
  for (const { site, role, device, stepRecords, firstRecord, endRecord } of lines) {
    const add = (record: number, name: string): void => {
      const startNs = builder.startNs[record];
      const endNs = startNs + builder.durationNs[record];
      marks.push({ name, startNs, endNs, device: role.isSteps ? device : -1 });
    };
    if (role.isSteps) {
      const names = new Map(stepRecords.map(({ record, name }) => [record, name]));
      for (let record = firstRecord; record < endRecord; record++) {
        add(record, names.get(record) || builder.strings.get(builder.labels.name.values[builder.label[record]]));
      }
    } else if (site.device.kind === 'cpu' && !role.lane.mirror) {
      // tf.data marks roots too, so only a number makes a step.
      for (const { record, name, isNumbered } of stepRecords) if (isNumbered) add(record, name);
    }
  }
  return marks;
}
