// placewire.numpy against NumPy 2, whose rules it follows.
import { it } from "node:test";

import { startServer } from "../support/server.js";
import { checkArrays } from "./support.js";
import { lacksTools, toolsPython } from "./tools.js";

it("arrays give what NumPy's do", { skip: lacksTools }, async (t) => {
  const server = await startServer({ config: { backends: ["cpu"] } });
  t.after(() => server.stop());
  await checkArrays(t, toolsPython, server.url);
});
