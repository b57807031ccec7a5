// What a standalone script or page carries.

/** In base64. The build puts the first here, and `placewire cc` and `placewire run` the second. */
declare const RUNTIME_BASE64: string;
declare const PROGRAM_BASE64: string;

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

export const runtimeBytes = () => decode(RUNTIME_BASE64);
export const loadRuntime = () => WebAssembly.compile(runtimeBytes());
export const loadProgram = () => decode(PROGRAM_BASE64);
