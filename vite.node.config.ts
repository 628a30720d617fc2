import { defineConfig } from 'vite';

// The command line and the library. Dependencies are bundled, which makes the command start sooner.
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true },
  build: { ssr: true, target: 'node20', outDir: 'lib', rolldownOptions: { input: { stepscope: 'src/cli/main.ts' } } },
});
