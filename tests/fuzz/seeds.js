// Seeds for each fuzzer, mostly from a recording of the C client's tour of a real server.
import { assertSucceeded, nativeClient } from "../support/scenario.js";
import { recordTraffic } from "../support/relay.js";
import { withServer } from "../support/server.js";
import {
  commandsOf,
  encode,
  encodeFields,
  handle,
  header,
  MAGIC,
  recordReader,
} from "../support/wire.js";

const SIGNATURES = 6;

const join = (...pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
const parts = (list) => join(...list.flatMap((part) => [part, "<cut>"]));

async function recordTour(server) {
  const traffic = await recordTraffic(server, async (url) =>
    assertSucceeded(await nativeClient.run(["tour", url])),
  );
  return {
    up: traffic.filter(({ isFromClient }) => isFromClient),
    down: traffic.filter(({ isFromClient }) => !isFromClient),
  };
}

function workerSeeds(up, down) {
  const compiled = recordReader()(down.find(({ name }) => name === "result").payload);
  const signatures = compiled.find(({ kind }) => kind === SIGNATURES).bytes;
  const withSignatures = ({ name, bytes }) => (name === "compile" ? [signatures, bytes] : [bytes]);
  const batches = up.map((message) => join(...commandsOf(message).flatMap(withSignatures)));
  const [storage, source] = [handle(0), handle(1)];
  const acrossDevices = join(
    encode("allocate", { storage, device: 1, size: 64 }),
    encode("allocate", { storage: source, size: 64 }),
    encode("random", { storage: source, size: 64, dtype: 11, b: 1 }),
    encode("copy", { storage, source, size: 64 }),
    encode("reach_peer", { request: 2, peer: 1, opens: 1 }),
    encode("load_file", { storage, size: 8 }),
    encode("read", { request: 1, storage, size: 64 }),
  );
  const address = 0x1000_0ff0;
  const mapped = join(
    encode("map_host", { storage, address, size: 5000 }),
    encode("map_host", { storage: source, device: 1, address: address + 5000, size: 9000 }),
    encode("expose", { request: 1, storage, size: 5000 }),
    encode("write", { storage, offset: 4090 }, "across pages"),
    encode("copy", { storage: source, source: storage, size: 5000 }),
    encode("read_changes", { request: 2 }),
    encode("release", { object: storage }),
  );
  return [parts(batches), acrossDevices, mapped];
}

function ringSeeds(replies) {
  const [REPLY, WAKE, REPLY_IN_BULK, ACKNOWLEDGE, RESUME] = [[0], [1], [2], [5, 9], [7]];
  const fields = encodeFields("result", { request: 1 });
  const bulk = join(REPLY_IN_BULK, header("result", 200_000, fields.length), fields);
  return [
    parts(replies.slice(2).flatMap((bytes) => [join(REPLY, bytes), WAKE])),
    parts([...Array(25).fill([bulk, WAKE]).flat(), RESUME, ACKNOWLEDGE, bulk, WAKE]),
  ];
}

// What answers a key of zeros.
const HANDSHAKE =
  "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
  "Sec-WebSocket-Accept: ICX+Yqv66kxgM0FcWaLWlFLwTAI=\r\n\r\n";

const frame = (bytes) => join([0x82, 126, bytes.length >> 8, bytes.length & 255], bytes);

const limits = { memory_bytes: "4GiB", kernel_seconds: 2.5, per_token: { sessions: 2 } };
const config = {
  limits: { ...limits, sessions: 8, per_device: { memory_bytes: 1e9 } },
  backends: ["cpu"],
  plugins: ["plugin.so"],
  allowed_origins: ["https://example.org"],
  files: { weights: "weights.bin" },
  tls: { certificate: "certificate.pem", key: "key.pem" },
  confinement: {
    mode: "best_effort",
    read_paths: ["/opt"],
    variables: ["A"],
    allow_programs: true,
  },
};
const token = { name: "lab", sha256: "ab".repeat(32), expires: "2099-06-30T12:00:00Z", limits };
const tokens = { version: 1, tokens: [{ ...token, devices: ["gpu:1"], grants: ["metrics"] }] };

/** The inputs, by fuzzer. */
export async function makeSeeds() {
  let up, down;
  await withServer({}, async (server) => ({ up, down } = await recordTour(server)));
  const [sent, replies] = [up, down].map((records) => records.map(({ bytes }) => bytes));
  const resume = encode("resume", { magic: MAGIC, attempt: 1 }, Buffer.alloc(32));
  const reset = encode("reset", { number: 1, epoch: 1 });
  return {
    client: [parts(replies), parts([replies[0], "", encode("resumed"), ...replies.slice(1)])],
    gateway: [
      join(...sent),
      parts([join(...sent.slice(0, 3)), join(resume, ...sent.slice(3))]),
      join(sent[0], reset),
    ],
    names: [
      "gpu:0",
      "CUDA:12",
      "ipu:0-3",
      "custom:0",
      "0,1",
      "wss://[::1]:8765/a?b#token=c",
      " http://host/ ",
      "http://ada:p%40ss@proxy.test:3128/",
      "*.lab.test:443, 10.0.0.0/8,2001:db8::/48",
    ],
    ptx: [
      "{ .reg .pred p; .reg .v4 .b32 v, r<4>; setp.lt.and.s32 p|q, $0, ${1:x}, !p; }",
      '$$L${:uid}: @!p bra.uni $$L0; // done\n /* and */ .pragma "nounroll"; exit;',
      "ld.global.L2::128B.v$3.f32 {$0, _, v.x, %tid.y}, [$1 + -${3:n} * 4];",
      "mov.b64 $0, (.u64)0x1fU << 0b11 | 017 % 5 >= $4 / -1 ? ~WARP_SZ : !1 && 2 ^ 3;",
      "fma.rn.f32 $0, -0f3F800000, 0d4008000000000000, 1.5e-3 / .25;",
    ],
    ring: ringSeeds(replies),
    roster: [
      '\ufeffCS 101;;\r\n\r\nId;"NAME";Group\r\n1;"=King; ""Ada""";lab 1\r\n2;Jose\u0301\u00a0;\r\n',
      Buffer.from("\ufeffname\tgroup\nada\t1\n", "utf16le"),
      "name\nada\ngrace",
    ],
    settings: [
      JSON.stringify(config),
      `\ufeff${JSON.stringify(tokens, null, "\r\n")}`,
      '// why\n{"limits": {"memory_bytes": "2Gi", /* and */ "idle_seconds": "30m",}, "spin": "true"}',
    ],
    websocket: [parts([HANDSHAKE, ...replies.map(frame), [0x89, 1, 7], [0x88, 2, 3, 232]])],
    worker: workerSeeds(up, down),
  };
}
