// The one place that makes workers. Each is a classic single bundle, which the exported page's build inlines:
// Chromium will not start a module worker from a Blob on file://.
import EngineWorker from './engine-worker.ts?worker';

export function spawnEngineWorker(): Worker {
  return new EngineWorker({ name: 'engine' });
}
