// Applies the manifests to a real kube-apiserver, which has no nodes and so runs nothing.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { makeCertificate } from "../support/certificates.js";
import { fromRoot } from "../support/paths.js";
import { eventually, run, scratchDirectory, start, succeed } from "../support/process.js";
import { withServer } from "../support/server.js";
import { writeTokens } from "../support/tenants.js";
import { findTool, freePort, needing } from "../support/tools.js";

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

async function startControlPlane(t, { certificate, key }) {
  const directory = scratchDirectory();
  const [store, peers] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
  ];
  const port = await freePort();
  writeFileSync(`${directory}/users`, "test,admin,1,system:masters\n");
  const etcd = start(
    findTool("etcd"),
    flags({
      "data-dir": `${directory}/etcd`,
      "listen-client-urls": store,
      "advertise-client-urls": store,
      "listen-peer-urls": peers,
      "initial-advertise-peer-urls": peers,
      "initial-cluster": `default=${peers}`,
    }),
  );
  const api = start(
    findTool("kube-apiserver"),
    flags({
      "etcd-servers": store,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "tls-cert-file": certificate,
      "tls-private-key-file": key,
      "token-auth-file": `${directory}/users`,
      "service-account-issuer": "test",
      "service-account-key-file": certificate,
      "service-account-signing-key-file": key,
      "service-cluster-ip-range": "10.0.0.0/24",
    }),
  );
  t.after(() => [api, etcd].forEach(({ child }) => child.kill("SIGKILL")));

  const access = flags({
    kubeconfig: "/dev/null",
    "cache-dir": `${directory}/cache`,
    server: `https://127.0.0.1:${port}`,
    "certificate-authority": certificate,
    token: "test",
    namespace: "placewire",
  });
  await eventually(
    "the API server",
    async () => {
      assert.equal(api.child.exitCode, null, api.output.stderr);
      return (await run(findTool("kubectl"), [...access, "get", "--raw=/readyz"])).status === 0;
    },
    180,
  );
  return (...args) => succeed(findTool("kubectl"), [...access, "--warnings-as-errors", ...args]);
}

/** No controller runs, so this does what one would, and the pod meets the admission checks. */
async function checkPod(kubectl, { metadata, spec }) {
  const file = path.join(scratchDirectory(), "pod.json");
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: metadata.name },
    spec: spec.template.spec,
  };
  writeFileSync(file, JSON.stringify(pod));
  await kubectl("create", "--filename", file);
  for (const { configMap, secret } of pod.spec.volumes) {
    if (configMap) await kubectl("get", "configmap", configMap.name);
    if (secret) await kubectl("get", "secret", secret.secretName);
  }
}

test("the manifests", needing("etcd", "kube-apiserver", "kubectl"), async (t) => {
  const tls = makeCertificate();
  const tokens = writeTokens([{}]);
  const kubectl = await startControlPlane(t, tls);
  await kubectl("apply", "--validate=strict", "--kustomize", fromRoot("docker/kubernetes"));
  await kubectl("create", "secret", "generic", "placewire-tokens", "--from-file", tokens);
  await kubectl(
    "create",
    "secret",
    "tls",
    "placewire-tls",
    "--cert",
    tls.certificate,
    "--key",
    tls.key,
  );
  await kubectl("create", "serviceaccount", "default");
  const get = async (name) => JSON.parse(await kubectl("get", name, "--output=json"));
  const [servers, proxy] = [
    await get("statefulset/placewire"),
    await get("deployment/placewire-proxy"),
  ];

  await t.test("make pods that the restricted policy admits", async () => {
    for (const workload of [servers, proxy]) await checkPod(kubectl, workload);
  });

  await t.test("give the proxy an address for each server", () => {
    const { env } = proxy.spec.template.spec.containers[0];
    const given = env
      .map(({ name }) => name)
      .filter((name) => name.startsWith("PLACEWIRE_SERVER_"));
    const rules = readFileSync(fromRoot("docker/haproxy/haproxy.cfg"), "utf8");
    assert.deepEqual(given, [...new Set(rules.match(/PLACEWIRE_SERVER_\d+/g))]);
    assert.equal(given.length, servers.spec.replicas);
  });

  await t.test("give the server options that it takes, and time to retire", async () => {
    const { containers, terminationGracePeriodSeconds } = servers.spec.template.spec;
    const config = JSON.parse(readFileSync(fromRoot("docker/kubernetes/config.json")));
    assert.ok(terminationGracePeriodSeconds > config.limits.retire_seconds);
    const args = containers[0].args
      .filter((word) => !/^(serve$|--listen|--config)/.test(word))
      .map((word) => word.replace("$(POD_INDEX)", "2"));
    await withServer({ config: { ...config, tokens }, args }, ({ output }) =>
      eventually("its id", () => output.stderr.includes("as server server2")),
    );
  });
});
