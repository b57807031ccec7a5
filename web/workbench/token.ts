// The token lasts for as long as the tab. No script of a user's runs in this page, and workers,
// where programs run, have no sessionStorage.

const KEY = "placewire-token";
/** As in a shell's command, a program or a mail. */
const ENCLOSED_ADDRESS = /["'`<]((?:ws|http)s?:\S+)["'`>]/;

const address = () => location.origin + location.pathname;

let fragment = "";

function remember(newFragment: string): void {
  fragment = newFragment;
  try {
    sessionStorage.setItem(KEY, fragment);
  } catch {
    // Storage is blocked, so the token serves for this visit alone.
  }
}

function recall(): string {
  try {
    return sessionStorage.getItem(KEY) ?? "";
  } catch {
    return "";
  }
}

/** Moves a token out of the address bar, and tells whether there was one. */
export function takeTokenFromAddress(): boolean {
  if (!location.hash.includes("token=")) return false;
  remember(location.hash);
  history.replaceState(null, "", address() + location.search);
  return true;
}

/**
 * Takes a token, alone or after a label, or any text that holds an address with one. The address
 * itself is of no use: this page can reach only the server that it came from.
 */
export function takePastedToken(text: string): void {
  const inAddress = /token=([^\s&]+)/.exec(ENCLOSED_ADDRESS.exec(text)?.[1] ?? text)?.[1];
  // A token has no spaces, but mail may have wrapped it.
  const token = inAddress ?? text.replace(/^[\w\s]*token\s*[:=]/i, "").replace(/\s/g, "");
  if (token) remember(`#token=${token}`);
}

export function currentToken(): string {
  return /token=([^&]*)/.exec(fragment || recall())?.[1] ?? "";
}

export function connectionUrl(): string {
  return address() + (fragment || recall());
}
