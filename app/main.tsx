import './base.css';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { runShortcut } from '../src/store/commands.ts';
import { engineClient } from '../src/store/engine.ts';
import { currentProfile, pageState, useSession, VIEW_NAMES } from '../src/store/session.ts';
import { App } from './App.tsx';

useSession.subscribe((session) => {
  document.documentElement.dataset.state = pageState(session);
  const profile = currentProfile(session);
  document.title = profile ? `${profile.id} · Stepscope` : 'Stepscope';
});
window.addEventListener('keydown', runShortcut);
// Started now, the worker is warm by the time a file is dropped.
void engineClient();
useSession.setState({
  view: VIEW_NAMES.find((view) => view === new URLSearchParams(location.hash.slice(1)).get('view')) ?? null,
});
// At once, so that the file input is there when the page has loaded.
flushSync(() => createRoot(document.getElementById('root')!).render(<App />));
