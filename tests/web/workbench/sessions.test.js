// The operator's view in the workbench.
import assert from "node:assert/strict";
import { it } from "node:test";

import { connect } from "placewire";

import { describeInBrowsers } from "../../support/browser.js";
import { SPIN } from "../../support/endless.js";
import { withPool } from "../../support/pool.js";
import { eventually } from "../../support/process.js";
import { startServer } from "../../support/server.js";
import { holdTensor } from "../../support/session.js";
import { writeTokens } from "../../support/tenants.js";
import { unlessAll } from "../../support/tiers.js";
import { needing } from "../../support/tools.js";
import { useWorkbench } from "./workbench.js";

const MIB = 2 ** 20;
const MARKUP = '<img src=x onerror="alert(1)"> & co';
const TOKENS = [{ name: "teacher", grants: ["admin"] }, { name: "grace" }, { name: MARKUP }];

async function startClass(t, limits) {
  const server = await startServer({ config: { tokens: writeTokens(TOKENS), limits } });
  t.after(server.kill);
  const pageOf = (index) => server.pageUrl.replace(server.token, `secret-${index}`);
  async function join(index) {
    const session = await connect(pageOf(index));
    t.after(() => session.close());
    return session;
  }
  return { server, pageOf, join };
}

const rowsOf = (page) =>
  page
    .locator("#sessions-rows tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

const untilRows = (page, count) =>
  eventually(`${count} rows`, async () => (await rowsOf(page)).length === count);

async function pressEnd(page, owner, answer) {
  let question;
  page.once("dialog", (dialog) => {
    question = dialog.message();
    return dialog[answer]();
  });
  await page.locator("#sessions-rows tr", { hasText: owner }).getByRole("button").click();
  return question;
}

describeInBrowsers("the workbench's sessions", (browserKind) => {
  const fixture = useWorkbench(browserKind);

  it("are listed with each device's use, and one is ended", async (t) => {
    const { pageOf, join } = await startClass(t);
    const checkAda = await holdTensor(await join(1));
    const { page } = await fixture.open({ url: pageOf(0) });
    await page.click("#show-sessions");
    await untilRows(page, 2);

    const hog = await join(2);
    await holdTensor(hog, 256 * MIB);
    const cpu = hog.context("cpu");
    const flag = cpu.zeros("int32", [1]);
    (await cpu.compile(SPIN)).kernel("spin").launch({ grid: 1, block: 1 }, flag);
    const ended = assert.rejects(flag.read(), /operator ended this session/);
    const answer = await page.waitForResponse(async (response) => {
      return (
        response.url().includes("/sessions?") && (await response.json()).devices[0].busy.at(-1)
      );
    });
    const [{ memory_bytes }] = (await answer.json()).devices;
    assert.ok(memory_bytes[0] < 16 * MIB && memory_bytes.at(-1) >= 256 * MIB);
    await page.getByText(/Sessions hold 2[\d.]+ MiB of/).waitFor();
    assert.ok(await page.getByRole("img", { name: "Memory and busy time of cpu" }).isVisible());
    const [first, ...others] = await rowsOf(page);
    assert.deepEqual([first[0], first[2], first[6]], [MARKUP, "cpu", "running"]);
    assert.match(first[1], /^2[\d.]+ MiB$/);
    assert.deepEqual([others[0][0], others[1][0]], ["grace", "teacher"]);
    assert.equal(await page.locator("#sessions img").count(), 0);

    await pressEnd(page, "grace", "dismiss");
    assert.ok((await pressEnd(page, MARKUP, "accept")).includes(MARKUP));
    await ended;
    await untilRows(page, 2);
    await checkAda();

    await pressEnd(page, "teacher", "accept");
    await untilRows(page, 1);
    await page.keyboard.press("Escape");
    assert.match(await page.innerText("#trouble"), /session has ended[^]*operator ended/);
  });

  it("are for operators only, who reach them even on a full server", async (t) => {
    const { server, pageOf, join } = await startClass(t, { sessions: 1 });
    const grace = await join(1);
    const refused = await fixture.openInNewTab({ url: pageOf(2) });
    await refused.page.click("#show-sessions");
    await refused.page.getByText(/cannot be listed: .*lacks the grant admin/).waitFor();
    assert.deepEqual(await rowsOf(refused.page), []);

    const { page } = await fixture.open({ url: pageOf(0) });
    await page.click("#show-sessions");
    await pressEnd(page, "grace", "accept");
    await eventually("the end", () => grace.connectionState === "closed");

    await refused.page.reload();
    await refused.connection("connected");
    assert.ok(await refused.page.isHidden("#show-sessions"));
    server.child.kill("SIGUSR1");
    await refused.page
      .getByText(/lets work finish first, until .*20\d\d.* at the latest/)
      .waitFor();
    await page.bringToFront();
    await page.getByText(/takes no new sessions, and ends its own by/).waitFor();
  });

  it("are gathered from all of a pool", { skip: unlessAll || needing("haproxy").skip }, (t) =>
    withPool({ grants: ["admin"], running: 2 }, async (pool) => {
      const other = await connect(pool.url, { caFile: pool.caFile });
      t.after(() => other.close());
      const check = await holdTensor(other, 64 * MIB);
      const page = await fixture.browser.newPage({ ignoreHTTPSErrors: true });
      t.after(() => page.close());
      await page.goto(pool.url.replace("wss", "https"));
      await page.click("#show-sessions");
      await page.getByText("server2 is not running").waitFor();
      const servers = (await rowsOf(page)).map((row) => row[8]);
      assert.deepEqual(servers.sort(), ["server0", "server1"]);
      await pressEnd(page, "64 MiB", "accept");
      await untilRows(page, 1);
      await assert.rejects(check(), /operator ended/);
    }),
  );
});
