import { proxy, wrap, type Remote } from 'comlink';
import type { EngineService, PageCallbacks } from './engine-service.ts';
import { spawnEngineWorker } from './spawn.ts';

/** Calls into one engine worker. When the worker dies or is ended, every call still waiting fails. */
export class EngineClient {
  private readonly worker = spawnEngineWorker();
  private readonly remote = wrap<EngineService>(this.worker);
  private readonly waiting = new Set<(error: Error) => void>();

  constructor(page: PageCallbacks, onDeath: (reason: string) => void) {
    this.worker.addEventListener('error', (event) => {
      event.preventDefault();
      onDeath(event.message || 'it could not be started');
    });
    void this.remote.connect(proxy(page));
  }

  call<Result>(send: (remote: Remote<EngineService>) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      void send(this.remote)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }

  end(error: Error): void {
    this.worker.terminate();
    for (const reject of this.waiting) reject(error);
  }
}
