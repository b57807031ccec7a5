// The tolerance of a floating output, where its problem states none.
import { type Dtype, isReal } from "./elements.js";
import type { CaseTensor } from "./problem.js";

/** Fewer answers may all be near zero by chance, as a sum of terms with both signs can be. */
const TELLING_COUNT_MIN = 16;

const USUAL: Partial<Record<Dtype, { rtol: number; least: number }>> = {
  float16: { rtol: 5e-3, least: 2 ** -24 },
  bfloat16: { rtol: 3e-2, least: 2 ** -126 },
  float32: { rtol: 1e-4, least: 2 ** -126 },
  float64: { rtol: 1e-7, least: 2 ** -1022 },
};

export const usualRtol = (dtype: Dtype) => USUAL[dtype]?.rtol ?? 0;

export const hasUsualAtol = ({ role, dtype, tolerance }: CaseTensor) =>
  role !== "input" && isReal(dtype) && tolerance.atol === undefined;

/** Whether one run's answers say too little of their scale. */
export const needsTypicalAtol = (tensor: CaseTensor) =>
  hasUsualAtol(tensor) && tensor.count < TELLING_COUNT_MIN;

/**
 * What the kernel `choose_atol` takes. A sum's rounding follows its terms and not its result, so
 * the typical answer counts. That is a median, which an outlier cannot raise.
 */
export function atolTerms(
  tensor: CaseTensor,
): [ofMedian: number, ofLargest: number, least: number] {
  const { rtol, least } = USUAL[tensor.dtype]!;
  return [rtol / 2, rtol / 100, tensor.typicalAtol ?? least];
}
