import './base.css';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { rememberOwnHtml } from '../src/components/share/viewer-html.ts';
import { PAGE_LINK_ID } from '../src/export/page.ts';
import { runShortcut } from '../src/store/commands.ts';
import { listenToEmbedder } from '../src/store/embedding.ts';
import { warmEngine } from '../src/store/engine.ts';
import { syncAddress } from '../src/store/link/address.ts';
import { currentProfile, pageState, useSession } from '../src/store/session.ts';
import { App } from './App.tsx';
import { cacheForOffline } from './offline.ts';

if (import.meta.env.MODE === 'standalone') rememberOwnHtml();
useSession.subscribe((session) => {
  document.documentElement.dataset.state = pageState(session);
  const profile = currentProfile(session);
  document.title = profile ? `${profile.id} · Stepscope` : 'Stepscope';
});
window.addEventListener('keydown', runShortcut);
warmEngine();
const builtInLink = document.querySelector<HTMLTemplateElement>(`#${PAGE_LINK_ID}`)!.content.textContent;
syncAddress(builtInLink);
listenToEmbedder();
// At once, so that the file input is there when the page has loaded.
flushSync(() => createRoot(document.getElementById('root')!).render(<App />));
// A page with profiles built in lives only as long as its file or server. Where caching is blocked, the site still works.
if (import.meta.env.MODE === 'production' && builtInLink === '' && window.parent === window)
  void cacheForOffline().catch(() => {});
