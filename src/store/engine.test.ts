import { expect, test, vi } from 'vitest';
import { engineClient } from './engine.ts';
import { useFocus } from './focus.ts';
import { takeSnapshot } from './linked-state.ts';
import { useSession } from './session.ts';

const worker = vi.hoisted(() => ({ die: (_reason: string): void => {} }));
vi.mock('../worker/engine-client.ts', () => ({
  EngineClient: class {
    constructor(_page: unknown, onDeath: (reason: string) => void) {
      worker.die = onDeath;
    }
    end(): void {}
  },
}));

test('the view outlives one dead worker, and goes with the profiles after a second', async () => {
  useSession.setState({ target: { profileId: 'step.pb', step: null } });
  useFocus.setState({ search: 'relu' });

  await engineClient();
  worker.die('Out of memory');
  expect(takeSnapshot()).toEqual({ focus: { search: 'relu' } });

  await engineClient();
  worker.die('Out of memory');
  expect(useSession.getState().target).toBeNull();
  expect(takeSnapshot()).toEqual({});
});
