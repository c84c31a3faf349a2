// The floor for rules: plain objects, which track nothing and have no clients.
import { runLibrary } from "../workload/nested/run-library.ts";
import { PLAIN } from "../workload/nested/works.ts";

runLibrary((contents) => ({
  contents,
  make: PLAIN,
  join() {
    throw new Error("Plain objects cannot be sent.");
  },
  flush() {},
}));
