// The tolerance of a floating output, where its problem states none.
import type { Dtype } from "./elements.js";

const USUAL: Partial<Record<Dtype, { rtol: number; least: number }>> = {
  float16: { rtol: 5e-3, least: 2 ** -24 },
  bfloat16: { rtol: 3e-2, least: 2 ** -126 },
  float32: { rtol: 1e-4, least: 2 ** -126 },
  float64: { rtol: 1e-7, least: 2 ** -1022 },
};

export const usualRtol = (dtype: Dtype) => USUAL[dtype]?.rtol ?? 0;

/**
 * What the kernel `choose_atol` takes. A sum's rounding follows its terms and not its result, so
 * the typical answer counts. That is a median, which an outlier cannot raise.
 */
export function atolTerms(dtype: Dtype): [ofMedian: number, ofLargest: number, least: number] {
  return [usualRtol(dtype) / 2, usualRtol(dtype) / 100, USUAL[dtype]?.least ?? 0];
}
