import { wrap } from 'comlink';
import type { Outline } from '../layout/graph/outline.ts';
import type { layoutPicture, Picture } from '../layout/graph/picture.ts';
import { spawnLayoutWorker } from './spawn.ts';

let idleWorker: Worker | null = null;

/** Starts the worker ahead of need, so that its start overlaps the reading of the graph. */
export function warmLayoutWorker(): void {
  idleWorker ??= spawnLayoutWorker();
}

/** Lays out an outline in a worker. Aborting ends the worker, and the promise then never settles. */
export function layOut({ boxes, links }: Outline, signal: AbortSignal): Promise<Picture> {
  const worker = idleWorker ?? spawnLayoutWorker();
  idleWorker = null;
  return new Promise((resolve, reject) => {
    const end = (): void => worker.terminate();
    signal.addEventListener('abort', end);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(`The layout stopped: ${event.message || 'its worker could not be started'}.`));
    };
    const { count, parent, isOpen, width, height, flow } = boxes;
    const linkShapes = {
      count: links.count,
      a: links.a,
      b: links.b,
      outer: links.outer,
      flow: links.flow,
      trunk: links.trunk,
    };
    wrap<typeof layoutPicture>(worker)({ count, parent, isOpen, width, height, flow }, linkShapes).then((picture) => {
      signal.removeEventListener('abort', end);
      idleWorker?.terminate();
      idleWorker = worker;
      resolve(picture);
    }, reject);
  });
}
