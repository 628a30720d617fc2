import { notify } from '../src/store/notices.ts';

/** Every tab holds it, shared, so that a tab can tell whether it is alone. */
const TAB_LOCK = 'stepscope-tab';

/**
 * Caches the site for use offline. A new version takes over only as a lone tab starts,
 * since taking over deletes the files that older tabs may still ask for.
 */
export async function cacheForOffline(): Promise<void> {
  // Service workers need HTTPS or localhost.
  if (!isSecureContext) return;
  const isAlone = !(await navigator.locks.query()).held?.some(({ name }) => name === TAB_LOCK);
  void navigator.locks.request(TAB_LOCK, { mode: 'shared' }, () => new Promise(() => {}));
  const waiting = (await navigator.serviceWorker.getRegistration())?.waiting;
  if (waiting && isAlone) {
    navigator.serviceWorker.addEventListener('controllerchange', () => location.reload());
    waiting.postMessage({ type: 'SKIP_WAITING' });
    return;
  }
  const registration = await navigator.serviceWorker.register('sw.js');
  registration.addEventListener('updatefound', () => {
    const { installing, active } = registration;
    installing?.addEventListener('statechange', () => {
      if (!active || installing.state !== 'installed') return;
      notify({
        kind: 'info',
        title: 'A new version is ready',
        message: 'Close other Stepscope tabs, then reload, to use it.',
      });
    });
  });
}
