export { TestError, type TestErrorCode } from "./test-error.ts";
export type { TestNetwork } from "./test-network.ts";
export {
  createTestServer,
  type NetworkOptions,
  type RestartOptions,
  type TestOptions,
  type TestServer,
} from "./test-server.ts";
