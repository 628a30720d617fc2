import { useSyncExternalStore } from 'react';

/** The style sheets use the same width. */
const narrowScreen = matchMedia('(max-width: 760px)');

function watchScreen(onChange: () => void): () => void {
  narrowScreen.addEventListener('change', onChange);
  return () => narrowScreen.removeEventListener('change', onChange);
}

/** Whether the screen is a phone's, where panes are stacked. */
export function useNarrow(): boolean {
  return useSyncExternalStore(watchScreen, () => narrowScreen.matches);
}
