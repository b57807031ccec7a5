// The dtypes that a problem may use, and their elements as numbers.

const ARRAYS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
} as const;

export type Dtype = keyof typeof ARRAYS;
export type Bytes = Uint8Array<ArrayBuffer>;

export const DTYPES = Object.keys(ARRAYS) as Dtype[];

export const sizeOf = (dtype: Dtype) => ARRAYS[dtype].BYTES_PER_ELEMENT;
export const isReal = (dtype: Dtype) => dtype.includes("float");

/** The least and the most that an integer dtype holds, as far as JSON's numbers are exact. */
export function rangeOf(dtype: Dtype): [number, number] {
  if (dtype === "bool") return [0, 1];
  const isSigned = dtype.startsWith("int");
  const most = Math.min(2 ** (8 * sizeOf(dtype) - Number(isSigned)) - 1, Number.MAX_SAFE_INTEGER);
  return [isSigned ? Math.max(-most - 1, Number.MIN_SAFE_INTEGER) : 0, most];
}

const FRACTION_BITS: Partial<Record<Dtype, number>> = { float16: 10, bfloat16: 7 };
const SIGN = 0x8000;

function decodeShortFloat(bits: number, fractionBits: number): number {
  const unit = 2 ** fractionBits;
  const infinity = SIGN - unit;
  const leastExponent = 2 - SIGN / unit / 2;
  const magnitude = bits % SIGN;
  if (magnitude > infinity) return NaN;
  const binade = Math.max(Math.floor(magnitude / unit) - 1, 0);
  const value = (magnitude / unit - binade) * 2 ** (binade + leastExponent);
  return (bits < SIGN ? 1 : -1) * (magnitude === infinity ? Infinity : value);
}

/** The first element. */
export function elementOf(dtype: Dtype, bytes: Bytes): number | bigint {
  const stored = new ARRAYS[dtype](bytes.buffer, bytes.byteOffset, 1)[0]!;
  const fractionBits = FRACTION_BITS[dtype];
  return fractionBits ? decodeShortFloat(Number(stored), fractionBits) : stored;
}
