// Makes what a run starts with: fresh inputs and poisoned outputs, each between two guards.
import { createCipheriv, createHash } from "node:crypto";

import { type Bytes, encode, isReal, sizeOf } from "./elements.js";
import type { Author, Case, CaseTensor } from "./problem.js";

/** A multiple of cudaMalloc's alignment. */
export const GUARD_BYTES = 16 * 1024;

export const byteCountOf = ({ count, dtype }: CaseTensor) => count * sizeOf(dtype);
export const insideOf = (guarded: Bytes) => guarded.subarray(GUARD_BYTES, -GUARD_BYTES);

type Noise = (size: number) => Bytes;

/** A cipher's stream, so that what a submission has seen tells it nothing of its next inputs. */
function openNoise(label: string): Noise {
  const key = createHash("sha256").update(label).digest();
  const cipher = createCipheriv("aes-256-ctr", key, new Uint8Array(16));
  return (size) => new Uint8Array(cipher.update(new Uint8Array(size)));
}

/** From zero up to one, with all 53 bits. */
function drawFractions(noise: Noise, count: number): Float64Array {
  const words = new Uint32Array(noise(8 * count).buffer);
  const fractions = new Float64Array(words.buffer);
  for (let i = 0; i < count; i++)
    fractions[i] = ((words[2 * i]! >>> 11) * 2 ** 32 + words[2 * i + 1]!) / 2 ** 53;
  return fractions;
}

function drawUniform(noise: Noise, { count, dtype }: CaseTensor, [low, high]: [number, number]) {
  const values = drawFractions(noise, count);
  for (let i = 0; i < count; i++) values[i] = low + (high - low) * values[i]!;
  return isReal(dtype) ? values : values.map((value) => Math.min(Math.floor(value), high - 1));
}

function drawNormal(noise: Noise, { count }: CaseTensor, [mean, deviation]: [number, number]) {
  const [values, turns] = [drawFractions(noise, count), drawFractions(noise, count)];
  for (let i = 0; i < count; i++) {
    const radius = Math.sqrt(-2 * Math.log(1 - values[i]!));
    values[i] = mean + deviation * radius * Math.cos(2 * Math.PI * turns[i]!);
  }
  return values;
}

function makeContents(tensor: CaseTensor, noise: Noise): Bytes {
  const { contents, dtype, count } = tensor;
  switch (contents?.kind) {
    case "file":
      return contents.bytes;
    case "constant":
      return encode(dtype, new Float64Array(count).fill(contents.value));
    case "uniform":
      return encode(dtype, drawUniform(noise, tensor, contents.parameters));
    case "normal":
      return encode(dtype, drawNormal(noise, tensor, contents.parameters));
    case "generated":
      throw new Error(`${tensor.name} comes from the problem's own code`);
    case undefined:
      if (tensor.startsAsZeros) return new Uint8Array(byteCountOf(tensor));
      // All ones are NaN in each floating dtype, and no bool. Any integer could be an answer.
      if (!isReal(dtype) && dtype !== "bool") return noise(byteCountOf(tensor));
      return new Uint8Array(byteCountOf(tensor)).fill(0xff);
  }
}

/** The same seed, case and run give the same bytes. */
export async function makeInputs(
  author: Author | undefined,
  wanted: Case,
  seed: number,
  run: number,
): Promise<Bytes[]> {
  const { name, tensors } = wanted;
  const isGenerated = ({ contents }: CaseTensor) => contents?.kind === "generated";
  const generated = tensors.some(isGenerated)
    ? await author!.generate(wanted, `${seed} ${name} ${run}`)
    : [];
  return tensors.map((tensor, i) => {
    const noise = openNoise(`${seed} ${name} ${run} ${tensor.name}`);
    const guarded = new Uint8Array(byteCountOf(tensor) + 2 * GUARD_BYTES);
    guarded.set(isGenerated(tensor) ? generated[i]! : makeContents(tensor, noise), GUARD_BYTES);
    guarded.set(noise(GUARD_BYTES));
    guarded.set(noise(GUARD_BYTES), guarded.length - GUARD_BYTES);
    return guarded;
  });
}
