// placewire sessions: who may use it, what it shows, and what the users of ended sessions hear.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { after, afterEach, before, describe, it } from "node:test";

import { connect } from "placewire";

import { systemPython, unpackNativeWheel } from "../../python/support.js";
import { startCuttingProxy } from "../../support/cutting_proxy.js";
import { ENDLESS_SOURCE, SPIN, confinement } from "../../support/endless.js";
import { listSessions, scrape, untilLogged } from "../../support/observe.js";
import { eventually, run, start } from "../../support/process.js";
import { command, startServer } from "../../support/server.js";
import { holdTensor } from "../../support/session.js";
import { urlWith, writeTokens } from "../../support/tenants.js";

const MIB = 2 ** 20;
const ENDED = { code: "disconnected", message: /operator ended this session/ };
const TOKENS = [
  { name: "ada" },
  { name: "Zoë \u009b31m <b>" },
  { name: "teacher", grants: ["admin"] },
  { name: "prometheus", grants: ["metrics"] },
  { name: "NOT_UTF8" },
];

describe("placewire sessions", () => {
  let server, teacher;
  const opened = [];
  before(async () => {
    const tokens = writeTokens(TOKENS);
    writeFileSync(tokens, readFileSync(tokens, "latin1").replace("NOT_UTF8", "a\xff"), "latin1");
    server = await startServer({ config: { tokens, confinement } });
    teacher = { url: urlWith(server, "secret-2") };
  });
  afterEach(async () => {
    await Promise.all(opened.splice(0).map((session) => session.close()));
    await eventually("no sessions", async () => (await scrape(server)).sessions === 0);
  });
  after(() => server.stop());

  async function open(index, url = urlWith(server, `secret-${index}`)) {
    opened.push(await connect(url));
    return opened.at(-1);
  }
  const sessions = (...args) => run(command(), ["sessions", "--url", teacher.url, ...args]);
  const untilDoing = (activity) =>
    eventually(activity, async () =>
      (await listSessions(teacher)).find((session) => session.activity === activity),
    );

  it("lists the heaviest first, as JSON and as a table", async () => {
    assert.deepEqual(await listSessions(server), []);
    await holdTensor(await open(0));
    await holdTensor(await open(1), 64 * MIB);
    await open(4);
    const [heavy, light, empty] = await listSessions(teacher);
    assert.deepEqual([heavy.token, light.token, empty.token], [TOKENS[1].name, "ada", "a?"]);
    assert.deepEqual([heavy.memory_bytes, heavy.tensor_bytes], [64 * MIB, 64 * MIB]);
    assert.deepEqual([heavy.devices, empty.devices, empty.memory_bytes], [["cpu"], [], 0]);
    assert.ok(light.age_seconds > heavy.age_seconds && heavy.age_seconds >= heavy.idle_seconds);
    await untilLogged(server, new RegExp(`session_opened session="${light.id}" token_name="ada"`));
    await untilLogged(server, /admin_listed token_name="teacher" peer="127.0.0.1"/);

    const metrics = await scrape(server);
    assert.equal(metrics[`token_memory_bytes{token_name="${TOKENS[1].name}"}`], 64 * MIB);
    assert.equal(metrics['token_memory_bytes{token_name="teacher"}'], 0);

    const lines = (await sessions()).stdout.split("\n");
    assert.match(lines[0], /^ID +MEMORY +DEVICES +AGE +IDLE +KERNELS +DOING +TOKEN$/);
    assert.match(lines[1], new RegExp(`^${heavy.id} +64.0 MiB +cpu .* Zoë \\?31m <b>$`));
    assert.match(lines.at(-2), /^3 sessions hold 6\d\.\d MiB\.$/);
    const idsOf = async (name) =>
      (await listSessions(teacher, "--token", name)).map(({ id }) => id);
    for (const name of ["ada", "ada\u00a0"]) assert.deepEqual(await idsOf(name), [light.id]);
  });

  it("says what each is doing, and ends one in the middle of it", async () => {
    const cpu = (await open(0)).context("cpu");
    const flag = cpu.zeros("int32", [1]);
    (await cpu.compile(SPIN)).kernel("spin").launch({ grid: 1, block: 1 }, flag);
    const spinning = assert.rejects(flag.read(), ENDED);
    const other = (await open(1)).context("cpu");
    const compiling = assert.rejects(other.compile(ENDLESS_SOURCE), ENDED);
    const check = await holdTensor(await open(0));

    const ids = [(await untilDoing("running")).id, (await untilDoing("compiling")).id];
    assert.ok((await untilDoing("idle")).idle_seconds >= 1);
    assert.ok((await untilDoing("running")).kernel_seconds > 0);
    const { status, stdout } = await sessions("end", ...ids);
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`^Ended ${ids[0]}, which held .*, of ada$`, "m"));
    await Promise.all([spinning, compiling, check()]);
    await untilLogged(server, new RegExp(`admin_ended session="${ids[0]}" token_name="teacher"`));
  });

  it("ends all of a token's, and tells even a client that was away or asleep", async (t) => {
    const link = await startCuttingProxy({ ...server, url: urlWith(server, "secret-0") });
    t.after(link.close);
    const checkAway = await holdTensor(await open(0, link.url));
    link.isDown = true;
    link.sever();
    await untilDoing("detached");
    const script = `
import placewire, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
session = placewire.connect()
print("connected", flush=True)
signal.sigwait([signal.SIGUSR1])
session.ping()`;
    const env = { ...(await unpackNativeWheel()), PLACEWIRE_URL: urlWith(server, "secret-0") };
    const sleeper = start(systemPython, ["-c", script], { env });
    t.after(() => sleeper.child.kill());
    await eventually("Python to connect", () => sleeper.output.stdout);
    const checkOther = await holdTensor(await open(1));

    assert.equal((await sessions("end", "--token", "ada")).stdout.match(/^Ended/gm).length, 2);
    link.isDown = false;
    await assert.rejects(checkAway(), ENDED);
    sleeper.child.kill("SIGUSR1");
    await sleeper.ended;
    assert.match(sleeper.output.stderr, ENDED.message);
    await checkOther();
    await holdTensor(await open(0));
  });

  it("ends nothing after a mistake, or for a token without the grant", async () => {
    const check = await holdTensor(await open(0));
    const [{ id }] = await listSessions(teacher);
    for (const [args, wanted, cause] of [
      [["end", id, "ada"], 1, /no session has the id "ada", so none was ended/],
      [["end", "--token", "bob"], 1, /no session has a token named "bob"/],
      [["end"], 2, /either ids or --token NAME/],
      [["end", id, "--token", "ada"], 2, /either ids or --token NAME/],
      [["stop", id], 2, /unknown action "stop"/],
      [["end", id, "--url", urlWith(server, "secret-0")], 1, /unauthorized: .*grant admin/],
      [["--url", urlWith(server, "secret-3")], 1, /unauthorized: .*grant admin/],
      [["--url", urlWith(server, "guess")], 1, /unauthorized: the token is wrong/],
      [["--url", server.url.split("#")[0]], 1, /has no #token= part/],
    ]) {
      const { status, stdout, stderr } = await sessions(...args);
      assert.match(stderr, cause);
      assert.deepEqual([status, stdout], [wanted, ""]);
    }
    const end = (method, token) =>
      fetch(new URL(`/sessions/end?id=${id}`, server.pageUrl), {
        method,
        headers: { authorization: `Bearer ${token}` },
      });
    assert.equal((await end("POST", "secret-0")).status, 403);
    assert.equal((await end("GET", "secret-2")).status, 404);
    await check();
  });

  it("keeps fresh with --watch, and does not fill the log", async (t) => {
    const listings = () => server.output.stderr.match(/admin_listed token_name="teacher"/g).length;
    await listSessions(teacher);
    const watcher = start(command(), ["sessions", "--watch", "--json", "--url", teacher.url]);
    t.after(() => watcher.child.kill());
    await eventually("an empty list", () => watcher.output.stdout.startsWith("[]\n[]\n"));
    const logged = listings();
    await open(0);
    await eventually("the session", () => watcher.output.stdout.includes('"token":"ada"'));
    assert.equal(listings(), logged);
  });

  it("explains a server that has no such route, or is something else", async (t) => {
    let status;
    const other = http.createServer((_, response) => {
      response.statusCode = status;
      response.end("<html>");
    });
    await once(other.listen(0, "127.0.0.1"), "listening");
    t.after(() => other.close());
    const url = `ws://127.0.0.1:${other.address().port}/#token=x`;
    status = 404;
    assert.match((await sessions("--url", url)).stderr, /has no \/sessions; upgrade it/);
    status = 200;
    assert.match((await sessions("--url", url)).stderr, /not a placewire server/);
  });
});
