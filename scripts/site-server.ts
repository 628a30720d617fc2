import { preview } from 'vite';

/** Serves the built site on a free port for as long as `visit` runs. */
export async function withSite(visit: (address: string) => Promise<void>): Promise<void> {
  const server = await preview({ logLevel: 'warn', preview: { host: '127.0.0.1', port: 0 } });
  try {
    await visit(server.resolvedUrls!.local[0]);
  } finally {
    await server.close();
  }
}
