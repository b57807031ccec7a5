// HTTP proxies, by https_proxy and no_proxy. client/socket/proxy.c follows the same rules.
import { type ClientRequestArgs, request } from "node:http";
import { BlockList, type Socket, type TcpNetConnectOpts, connect, isIP } from "node:net";
import { unescape } from "node:querystring";
import { type ConnectionOptions, connect as secure } from "node:tls";

import { invalid } from "../checks.js";

export interface Proxy {
  host: string;
  port: number;
  /** "USER:PASSWORD", or empty. */
  credentials: string;
}

/** Matched like no_proxy. */
const THIS_MACHINE = "localhost,127.0.0.0/8,0.0.0.0,::1,::";
const PROXY_AUTHENTICATION_REQUIRED = 407;

const HOST = String.raw`(?:\[(?<ipv6>[^\]]+)\]|(?<name>[^:@\s]+?))(?::(?<port>\d{1,5}))?`;
const ENTRY = new RegExp(`^${HOST}$`);
const SETTING = new RegExp(`^(?:(?<credentials>.*)@)?${HOST}/?$`);

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
const hostOf = (address: URL) => address.hostname.replace(/^\[|\]$/g, "");
const portOf = (address: URL) => address.port || "443";

function isInRange(address: string, range: string): boolean {
  const [first = "", length] = range.split("/");
  const bits = isIP(first) === 6 ? 128 : 32;
  const prefix = length === undefined ? bits : /^\d+$/.test(length) ? Number(length) : Infinity;
  if (!isIP(first) || prefix > bits) return false;
  const ranges = new BlockList();
  ranges.addSubnet(first, prefix, familyOf(first));
  return ranges.check(address, familyOf(address));
}

function isInDomain(host: string, domain: string): boolean {
  const suffix = domain.toLowerCase().replace(/^[*.]+|\.$/g, "");
  return suffix !== "" && `.${host.replace(/\.$/, "")}`.endsWith(`.${suffix}`);
}

function matchesEntry(address: URL, text: string): boolean {
  // An IPv6 address with no brackets has no port.
  const { ipv6, name = ipv6 ?? text, port } = ENTRY.exec(text)?.groups ?? {};
  if (port && port !== portOf(address)) return false;
  const host = hostOf(address);
  return name === "*" || (isIP(host) ? isInRange(host, name) : isInDomain(host, name));
}

const isListed = (address: URL, list: string): boolean =>
  list.split(/[,\s]+/).some((entry) => matchesEntry(address, entry));

function parseSetting(setting: string): Proxy {
  const text = setting.replace(/^http:\/\//i, "");
  const { credentials = "", ipv6, name = ipv6, port = "80" } = SETTING.exec(text)?.groups ?? {};
  // The message leaves the setting out, since it may hold a password.
  if (!name || name.includes("/") || text.includes("://") || Number(port) > 0xffff)
    throw invalid(
      "https_proxy must be of the form http://[USER:PASSWORD@]HOST:PORT; to go without it, put " +
        "the server's host in no_proxy",
    );
  const lacksPassword = credentials !== "" && !credentials.includes(":");
  const decoded = unescape(credentials) + (lacksPassword ? ":" : "");
  return { host: name, port: Number(port), credentials: decoded };
}

export function chooseProxy(address: URL, variables: NodeJS.ProcessEnv): Proxy | undefined {
  const get = (name: string) => (variables[name] || variables[name.toUpperCase()] || "").trim();
  const setting = get("https_proxy");
  // Without TLS, the proxy would see the token.
  if (address.protocol !== "wss:" || !setting) return undefined;
  return isListed(address, `${THIS_MACHINE},${get("no_proxy")}`)
    ? undefined
    : parseSetting(setting);
}

function describeRefusal(status: number): string {
  const advice =
    status === PROXY_AUTHENTICATION_REQUIRED
      ? "give https_proxy a valid USER:PASSWORD@ before its host"
      : "the server may be down, or the proxy may allow only port 443";
  return `it answered with HTTP status ${status}; ${advice}`;
}

/** A stream to the server, over which TLS has yet to start. */
function openTunnel(
  { host, port, credentials }: Proxy,
  address: URL,
  dialing: Partial<TcpNetConnectOpts>,
  signal: AbortSignal,
): Promise<Socket> {
  const target = `${address.hostname}:${portOf(address)}`;
  const authorization = `Basic ${Buffer.from(credentials).toString("base64")}`;
  return new Promise((resolve, reject) => {
    const fail = (cause: string) =>
      reject(new Error(`the proxy ${host}:${port} of https_proxy: ${cause}`));
    request({
      method: "CONNECT",
      path: target,
      headers: { Host: target, ...(credentials && { "Proxy-Authorization": authorization }) },
      createConnection: () => connect({ ...dialing, host, port, noDelay: true }),
      signal,
    })
      .on("connect", ({ statusCode = 0 }, stream) => {
        if (Math.floor(statusCode / 100) === 2) return resolve(stream);
        stream.destroy();
        fail(describeRefusal(statusCode));
      })
      .on("error", (error: NodeJS.ErrnoException) => fail(error.message || (error.code ?? "")))
      .end();
  });
}

/** Options that send a request over TLS through the proxy. `dialing` is for reaching that. */
export function tunnelThrough(
  proxy: Proxy,
  address: URL,
  dialing: Partial<TcpNetConnectOpts>,
  signal: AbortSignal,
): ClientRequestArgs {
  const host = hostOf(address);
  const servername = isIP(host) ? "" : host;
  type Done = (error: Error | null, stream?: Socket) => void;
  function createConnection({ ca }: ConnectionOptions, done: Done): void {
    openTunnel(proxy, address, dialing, signal)
      .then((socket) => done(null, secure({ socket, host, servername, ca })))
      .catch(done);
  }
  return { createConnection } as ClientRequestArgs;
}
