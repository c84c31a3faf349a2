import { defineConfig } from "vite";

export default defineConfig({
  // Phaser alone is larger than Vite's usual limit.
  build: { target: "es2022", chunkSizeWarningLimit: 2000 },
});
