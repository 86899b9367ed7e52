import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The Content-Security-Policy admits no data: URL.
    assetsInlineLimit: 0,
    // The first versions with light-dark(), which the themes are written in.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    chunkSizeWarningLimit: 800,
    license: { fileName: 'licenses.txt' },
  },
});
