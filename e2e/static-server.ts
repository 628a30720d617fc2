import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';

const TYPES = { html: 'text/html', js: 'text/javascript', css: 'text/css', svg: 'image/svg+xml' };

/** A bare server on 127.0.0.1 that lasts until `close`. */
export async function listen(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as any;
  return { port, origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

/** Serves the built site under a folder, with no special headers. `edit` can change a file on its way. */
export function siteUnder(folder, edit = (_name, bytes) => bytes) {
  return (request, response) => {
    const name = request.url.startsWith(folder)
      ? request.url.slice(folder.length).split('?')[0] || 'index.html'
      : 'missing';
    readFile(`dist/${name}`).then(
      (bytes) =>
        response
          .writeHead(200, { 'content-type': TYPES[name.split('.').pop()] ?? 'application/octet-stream' })
          .end(edit(name, bytes)),
      () => response.writeHead(404).end(),
    );
  };
}
