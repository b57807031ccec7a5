// placewire token import.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { connect } from "placewire";

import { add, change, listed, newFile, token } from "./token_command.js";
import { scratchDirectory } from "../../support/process.js";
import { assertFailed } from "../../support/scenario.js";
import { withServer } from "../../support/server.js";

const ADDRESS = "wss://gpu.test:8765/";

function importRoster(file, contents, ...options) {
  const roster = path.join(scratchDirectory(), "roster.csv");
  writeFileSync(roster, contents);
  return token(file, "import", roster, "--url", ADDRESS, ...options);
}

const withoutTokens = (text) => text.replaceAll(/=[0-9a-f]{48}/g, "=").replaceAll(ADDRESS, "");
const people = async (file) => (await listed(file)).map(({ name, group }) => [name, group]);

test("a roster gives the same tokens however a spreadsheet saved it", async () => {
  const forms = [
    'name,group\n"King, Ada",lab 1\nJosé,\n',
    '\ufeff"Name";"GROUP"\r\n"King, Ada";"lab 1"\r\n"José";""\r\n',
    'sep=;\r\n"CS 101, autumn";;\r\n;;\r\nId; Group ;NAME \r\n7;lab 1;King, Ada\r\n;;\r\n8;;José',
    "Roster\n\nname\tnote\tgroup\nKing,\u00a0 Ada \ta;b\tlab 1\n \t\t\nJose\u0301\n\n",
    'name,note,group\r"King, Ada","two\rlines",lab 1,,\r\u200bJosé,,\r',
    Buffer.from('\ufeffName\tGroup\r\n"King, Ada"\tlab 1\r\nJosé\t\r\n', "utf16le"),
    Buffer.concat([
      Buffer.from("Übung 1\n", "latin1"),
      Buffer.from('name,group\n"King, Ada",lab 1\nJosé,'),
    ]),
  ];
  for (const form of forms) {
    const { stdout, stderr } = await importRoster(newFile(), form);
    const expected = 'name,group,url\n"King, Ada",lab 1,#token=\nJosé,,#token=\n';
    assert.equal(withoutTokens(stdout), expected, `${form}\n${stderr}`);
  }
});

test("a stated delimiter holds, and a file without quoted cells may have quotes", async () => {
  for (const [roster, name] of [
    ["sep=;\r\nName\r\nKing, Ada\r\n", "King, Ada"],
    ["SEP=|\nid|name\n1|King; Ada\n", "King; Ada"],
    ['Class "A"\nname\tnote\nRobert "Bob" King\t13" laptop\n', 'Robert "Bob" King'],
  ]) {
    const file = newFile();
    const { stderr } = await importRoster(file, roster);
    assert.ok(stderr.includes(`${file} is a new token file`), stderr);
    assert.deepEqual(await people(file), [[name, undefined]]);
  }
});

test("it says whose old token does not work", async () => {
  const file = newFile();
  await add(file, "ada");
  await change(file, "suspend", "ada");
  const { stderr } = await importRoster(file, "name\nada\nbob\n");
  assert.match(stderr, /"ada" is still suspended/);
  assert.doesNotMatch(stderr, /new token file/);
});

test("its URLs connect, and a second import adds only the new rows", async () => {
  const file = newFile();
  await add(file, "teacher");
  await withServer({ args: ["--tokens", file] }, async (server) => {
    const options = ["--url", server.url, "--group", "all", "--limit", "memory_bytes=1G"];
    const first = await importRoster(file, "name\nada\nbob\n", ...options);
    const second = await importRoster(file, "name,group\nbob ,b\neve,e\n", ...options);
    assert.match(second.stderr, /"bob" was not moved.*\n.*1 of 2 had a token already/);
    const rotated = await change(file, "rotate", "--group", "e", "--url", server.url);
    const urlsIn = (text) => text.match(/ws:\S+/g);
    assert.equal(urlsIn(second.stdout).length, 1);
    await assert.rejects(connect(urlsIn(second.stdout)[0]), { code: "unauthorized" });

    const urls = urlsIn(first.stdout + rotated);
    assert.equal(new Set(urls).size, 3);
    assert.ok(!urls.join().includes(server.token));
    for (const url of urls) await (await connect(url)).close();
  });
  assert.deepEqual(await people(file), [
    ["teacher", undefined],
    ["ada", "all"],
    ["bob", "all"],
    ["eve", "e"],
  ]);
  assert.deepEqual((await listed(file))[3].limits, { memory_bytes: "1G" });
});

test("no name or group becomes a formula", async () => {
  const file = newFile();
  const roster = 'name,group\n=1+1,@a\n" -2",+b\n"x;=3","=T(""y"")"\n';
  const { stdout } = await importRoster(file, roster);
  const rows = ["'=1+1,'@a", "'-2,'+b", `"x;'=3","'=T(""y"")"`];
  assert.equal(withoutTokens(stdout), `name,group,url\n${rows.join(",#token=\n")},#token=\n`);
  assert.deepEqual((await people(file))[0], ["=1+1", "@a"]);
});

test("an ambiguous roster changes nothing, and says why", async () => {
  const file = newFile();
  await add(file, "grace");
  const before = readFileSync(file, "utf8");
  const many = Array.from({ length: 10_001 }, (_, index) => index).join("\n");
  const mistakes = [
    ["", /no column is headed "name"/],
    ["ada\nbob\n", /no column is headed "name"/],
    ["name,group\n", /no names below the header in row 1/],
    ["name\r\nada\r\n\r\nADA \r\n", /roster\.csv: row 4: "ADA" is in row 2 too/],
    ["name\nada\nGrace\n", /row 3: "Grace" may or may not be the token "grace"/],
    ["name,Name\na,b\n", /row 1: more than one column is headed "name"/],
    ["Name,CS 101\nname,group\nada,1\n", /row 2: it could be the header, and so could row 1/],
    ["name\nKing, Ada\n", /row 2: it has more cells than the header/],
    ["name\nada;lab 1\n", /row 2: it has more cells than the header/],
    ["name,group\nada;lab 1\n", /row 2: its cells are not separated as/],
    ["name,group\nada,1\n,2\n", /row 3: it has no name/],
    ['name,note\nada,"open\nbob,\n', /row 2: a quote is out of place or not closed/],
    ['name,group\nada,1\nbob, "a" b\n', /row 3: a quote is out of place/],
    ['CS 101,"open\nname,group\nada,1\n', /row 1: a quote is out of place or not closed/],
    ['name\n"two\nlines"\n', /row 2: name: it must be one line/],
    [Buffer.from("name\nJosé\n", "latin1"), /row 2: name: it is not UTF-8.*"CSV UTF-8"/],
    ["PK\x03\x04\0\0", /it is not a text file/],
    [`name\n${many}`, /at most 10000 names/],
    ["x".repeat(3 << 20), /larger than the limit/],
  ];
  for (const [roster, pattern] of mistakes) {
    const result = await importRoster(file, roster);
    assertFailed(result, pattern);
    assert.equal(result.stdout, "");
  }
  assert.equal(readFileSync(file, "utf8"), before);

  const absent = newFile();
  assertFailed(await token(absent, "import", "roster.csv"), /give --url/);
  assertFailed(await importRoster(absent, "name\nada", "--url", "gpu.test"), /--url: /);
  assert.ok(!existsSync(absent));
});
