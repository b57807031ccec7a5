// The statistics of timed runs.

/** A time is stable if its median is known to within this share. */
const PRECISION = 0.03;
/** Fewer runs say too little of their own scatter. */
const STABLE_RUNS_MIN = 5;

export function quantile(values: number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  const position = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(position)]!, sorted[Math.ceil(position)]!];
  return below + (above - below) * (position % 1);
}

export function summarize(samples: number[]) {
  const median = quantile(samples, 0.5);
  const spread = quantile(samples, 0.75) - quantile(samples, 0.25);
  // Whatever the distribution, its median lies between these quantiles 19 times in 20.
  const reach = Math.min(0.98 / Math.sqrt(samples.length), 0.5);
  const doubt = (quantile(samples, 0.5 + reach) - quantile(samples, 0.5 - reach)) / 2;
  const isStable = samples.length >= STABLE_RUNS_MIN && doubt <= PRECISION * median;
  return { median, spread, isStable };
}

/** Null if there are no values, or one is lacking. */
export function geometricMean(values: (number | null)[]): number | null {
  if (values.length === 0 || values.includes(null)) return null;
  const logarithms = values.map((value) => Math.log(value!));
  return rounded(Math.exp(logarithms.reduce((sum, each) => sum + each) / values.length));
}

/** Null if there are no values, or it depends on one that is unknown. */
export function allOf(values: (boolean | null)[]): boolean | null {
  if (values.includes(false)) return false;
  return values.length === 0 || values.includes(null) ? null : true;
}

export const rounded = (value: number) => Number(value.toPrecision(5));
