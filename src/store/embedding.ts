import * as v from 'valibot';
import { showView } from './navigation.ts';
import { notify } from './notices.ts';
import { openProfiles } from './profiles.ts';
import { VIEW_NAMES } from './session.ts';

const bytesSchema = v.union([v.instance(ArrayBuffer), v.instance(Uint8Array), v.instance(Blob)]);
const requestSchema = v.object({
  files: v.pipe(v.array(v.object({ name: v.optional(v.string(), 'profile'), bytes: bytesSchema })), v.nonEmpty()),
  view: v.optional(v.picklist(VIEW_NAMES)),
});

/** Lets the page that frames or opened this one hand it files. The only thing ever posted out is "PONG". */
export function listenToEmbedder(): void {
  window.addEventListener('message', ({ source, data }: MessageEvent<unknown>) => {
    if (!source || source === window || (source !== window.parent && source !== window.opener)) return;
    if (data === 'PING') return (source as Window).postMessage('PONG', '*');
    if (typeof data !== 'object' || data === null || !('stepscope' in data)) return;
    const request = v.safeParse(requestSchema, data.stepscope);
    if (!request.success) {
      const message = `It must post {stepscope: {files: [{name, bytes}], view}}. ${request.issues[0].message}.`;
      return void notify({ kind: 'error', title: 'The embedding page sent something unreadable', message });
    }
    const { files, view } = request.output;
    if (view) showView(view);
    const blobs = files.map(({ name, bytes }) => ({ name, blob: new Blob([bytes as BlobPart]), transient: true }));
    void openProfiles(blobs).then(({ length }) => length > 0 && view && showView(view));
  });
}
