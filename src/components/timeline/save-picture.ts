import type { Target } from '../../engine/context.ts';
import type { ColourMode } from '../../layout/timeline/colour-codes.ts';
import { formatDuration, formatPercent } from '../../model/units.ts';
import { timelinePicture } from '../../render/timeline/picture.ts';
import type { Scene } from '../../render/timeline/scene.ts';
import { ask } from '../../store/engine.ts';
import { exportName, saveFile } from '../ui/save.ts';
import { workFigures } from './work-figures.ts';

export async function savePicture(target: Target, scene: Scene, colourBy: ColourMode): Promise<void> {
  const figures = await ask('timelineDevices', target, null);
  const deviceLines = figures.map(({ measured, busyShare, workNs }, device) => {
    const { caveat, model } = scene.outline.devices[device];
    const times = workFigures(workNs).map(({ label, timeNs }) => `${label} ${formatDuration(timeNs)}`);
    return [measured && `busy ${formatPercent(busyShare)}`, ...times, caveat, model].filter(Boolean).join('  ·  ');
  });
  const picture = timelinePicture(scene, deviceLines, await ask('timelineColourKey', target, colourBy));
  saveFile(exportName(target.profileId, 'timeline.png'), await picture.convertToBlob({ type: 'image/png' }));
}
