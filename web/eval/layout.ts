// Where a case's tensors lie in a buffer: one after another, each between guards of its own.
import { sizeOf } from "./elements.js";
import type { Case, CaseTensor } from "./problem.js";

/** A multiple of cudaMalloc's alignment. */
const GUARD_BYTES = 16 * 1024;
const ALIGNMENT = 512;
/** Submissions take turns at larger cases, so that the device need hold only one. */
const SMALL_BYTES_MAX = 2 ** 24;

/** Offsets, with the guards from `front` to `start` and from `end` to `back`. */
export interface Slot {
  tensor: CaseTensor;
  front: number;
  start: number;
  end: number;
  back: number;
}

export function slotsOf({ tensors }: Case): Slot[] {
  let back = 0;
  return tensors.map((tensor) => {
    const front = back;
    const start = front + GUARD_BYTES;
    const end = start + tensor.count * sizeOf(tensor.dtype);
    back = Math.ceil(end / ALIGNMENT) * ALIGNMENT + GUARD_BYTES;
    return { tensor, front, start, end, back };
  });
}

export const sizeOfCase = (wanted: Case) => slotsOf(wanted).at(-1)!.back;
export const isLarge = (wanted: Case) => sizeOfCase(wanted) > SMALL_BYTES_MAX;
export const isOutput = ({ tensor }: Slot) => tensor.role !== "input";

/** What a worker needs to call a solution. */
export function argumentsOf(wanted: Case) {
  const tensors = slotsOf(wanted).map(({ start, end }) => ({ offset: start, size: end - start }));
  return { tensors, parameters: wanted.parameters };
}

export type Arguments = ReturnType<typeof argumentsOf>;
