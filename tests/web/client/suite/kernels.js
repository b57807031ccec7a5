import { equal, invalid, ok, rejects, throws } from "./expect.js";

const ONCE = { grid: 1, block: 1 };

const SOURCE = `
__global__ void store(double *out, int i, float f, bool b, long long low, unsigned long long high,
                      const char *absent)
{
    out[0] = i; out[1] = f; out[2] = b; out[3] = low % 1000; out[4] = high % 1000; out[5] = !absent;
}
__global__ void measure(unsigned *out)
{
    extern __shared__ unsigned shared[];
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z > 0)
        return;
    shared[15] = gridDim.x * 100 + gridDim.y * 10 + gridDim.z;
    out[0] = shared[15];
    out[1] = blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
}
__global__ void poke(int *out, int value) { *out = value; }`;

export default {
  async "arguments take the types that the kernel declares"({ device }) {
    const module = await device.compile(SOURCE);
    equal([module.kernelNames.sort(), module.log], [["measure", "poke", "store"], ""]);
    const out = device.zeros("float64", [7]);
    const [low, high] = [-(2n ** 63n), 2n ** 64n - 1n];
    module.kernel("store").launch(ONCE, out.slice(1), -3, 2.5, true, low, high, null);
    equal(await out.read(), Float64Array.of(0, -3, 2.5, 1, -808, 615, 1));

    const sizes = device.zeros("uint32", [2]);
    const stream = device.createStream();
    const options = { grid: [2, 3], block: [4, 5, 6], sharedBytes: 64, stream };
    module.kernel("measure").launch(options, sizes);
    equal(await sizes.read({ stream }), Uint32Array.of(231, 456));
  },

  async "a bad launch names its cause, and the session goes on"({ device, open }) {
    const module = await device.compile(SOURCE);
    const poke = module.kernel("poke");
    const out = device.zeros("int32", [1]);
    const foreign = (await open()).currentContext().zeros("int32", [1]);
    invalid(/no kernel "absent"/, () => module.kernel("absent"));
    invalid(/takes 2 arguments, not 1/, () => poke.launch(ONCE, out));
    for (const value of ["1", undefined, NaN, 1.5, 2 ** 31, 2n ** 64n, {}, [1], null, out]) {
      invalid(/argument 2 of poke/, () => poke.launch(ONCE, out, value));
    }
    for (const value of [0, new Int32Array(1), device.zeros("float32", [1]), foreign]) {
      invalid(/argument 1 of poke/, () => poke.launch(ONCE, value, 1));
    }
    for (const grid of [undefined, "1", 1.5, -1, NaN, 2 ** 32, [], [1, 1, 1, 1], [1, undefined]]) {
      invalid(/the grid must be/, () => poke.launch({ grid, block: 1 }, out, 1));
    }
    invalid(/the options must be/, () => poke.launch(out, 1));
    invalid(/no option "shared"/, () => poke.launch({ ...ONCE, shared: 4 }, out, 1));

    for (const limits of [{ block: 4096 }, { grid: 2 ** 31 }, { grid: [1, 65536] }, { grid: 0 }]) {
      poke.launch({ ...ONCE, ...limits }, out, 1);
      await rejects("launch_error", /poke/, () => out.read());
    }
    poke.launch(ONCE, out, 5);
    module.free();
    invalid(/module was freed/, () => poke.launch(ONCE, out, 6));
    equal(await out.read(), Int32Array.of(5));
  },

  async "a compile error has the user's own file and line"({ device }) {
    const source = "__global__ void f()\n{\n    undeclared = 1;\n}";
    await rejects("compile_error", /mine\.cu[:(]3[^]*undeclared/, () =>
      device.compile(source, { fileName: "mine.cu" }),
    );
  },

  async "after a fault every call fails until a reset"({ session, device, open }) {
    const bystander = (await open()).currentContext().array(Int8Array.of(1));
    const old = device.zeros("int8", [1]);
    const poke = (await device.compile(SOURCE)).kernel("poke");
    poke.launch(ONCE, null, 1);
    await rejects("device_fault", /reset/, () => device.synchronize());
    throws("device_fault", /reset/, () => device.zeros("int8", [1]));
    await rejects("device_fault", /reset/, () => session.drain());

    await session.reset();
    await rejects("device_lost", /was reset, and was lost to this failure/, () => old.read());
    old.free();
    const poked = device.zeros("int32", [1]);
    poke.launch(ONCE, poked, 7);
    equal(await poked.read(), Int32Array.of(7));
    ok(session.currentContext() === device, "a context outlives a reset");
    equal(await device.array(Int8Array.of(2)).read(), Int8Array.of(2));
    equal(await bystander.read(), Int8Array.of(1));
  },
};
