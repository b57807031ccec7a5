// Checks the driver API and NVRTC against what CUDA documents. It is plain CUDA, so a GPU can check
// the checks.
#define NVRTC_GET_TYPE_NAME 1
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

#include <string>

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) CHECK((call) == 0)
#define FAILS(call, error) CHECK((call) == error)

static const char source[] = R"(
#include "sub/factor.h"
#include "offset_on_disk.h"
struct Pair { char small; double large; };
namespace space { __device__ int total; }
static __constant__ int table[2] = {5, 6};
extern "C" __global__ void scale(int *x, Pair by) {
    x[threadIdx.x] = x[threadIdx.x] * FACTOR * by.small + (int)by.large + OFFSET + GIVEN;
}
template <class T> __global__ void count(T amount) { space::total += amount + table[1]; }
extern "C" __global__ void sample(cudaTextureObject_t texture, float *out) {
    *out = tex2D<float>(texture, 1.5f, 1.5f);
}
extern "C" __global__ void __launch_bounds__(256) shared(int *out) {
    extern __shared__ int bytes[];
    bytes[0] = 7;
    *out = bytes[0];
}
)";

struct Pair {
    char small;
    double large;
};

static std::string code, count_symbol, total_symbol;

template <class T> T fetch(CUdeviceptr address)
{
    T value = {};
    OK(cuMemcpyDtoH(&value, address, sizeof value));
    return value;
}

static CUcontext current()
{
    CUcontext context;
    OK(cuCtxGetCurrent(&context));
    return context;
}

static CUfunction function_of(CUmodule module, const std::string &symbol)
{
    CUfunction function = nullptr;
    OK(cuModuleGetFunction(&function, module, symbol.c_str()));
    return function;
}

static CUresult launch(CUfunction function, void *argument, unsigned shared_bytes = 0,
                       CUstream stream = nullptr)
{
    return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, shared_bytes, stream, &argument, nullptr);
}

static std::string log_of(nvrtcProgram program)
{
    size_t size = 0;
    OK(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    OK(nvrtcGetProgramLog(program, &log[0]));
    return log;
}

static void write_file(const char *path, const std::string &text)
{
    FILE *file = fopen(path, "w");
    fputs(text.c_str(), file);
    fclose(file);
}

// NVRTC needs no context.
static void check_compiling()
{
    nvrtcProgram program;
    const char *texts[] = {"#include \"two.h\"\n#define FACTOR TWO", "#define TWO 2"};
    const char *names[] = {"sub/factor.h", "two.h"}, *symbol;
    const char *options[] = {"-DGIVEN=1000", "--std=c++17", "-I", ".", "--fmad=false"};
    write_file("offset_on_disk.h", "#define OFFSET 100");
    OK(nvrtcCreateProgram(&program, source, "scale.cu", 2, texts, names));
    OK(nvrtcAddNameExpression(program, "count<short>"));
    OK(nvrtcAddNameExpression(program, "&space::total"));
    FAILS(nvrtcGetLoweredName(program, "count<short>", &symbol),
          NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    CHECK(nvrtcCompileProgram(program, 5, options) == 0 || !puts(log_of(program).c_str()));
    remove("offset_on_disk.h");
    FAILS(nvrtcAddNameExpression(program, "scale"), NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    FAILS(nvrtcGetLoweredName(program, "scale", &symbol), NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    OK(nvrtcGetLoweredName(program, "count<short>", &symbol));
    count_symbol = symbol;
    OK(nvrtcGetLoweredName(program, "&space::total", &symbol));
    total_symbol = symbol;
    CHECK(count_symbol == "_Z5countIsEvT_" && total_symbol == "_ZN5space5totalE");

    size_t size = 0;
    OK(nvrtcGetPTXSize(program, &size));
    code.resize(size);
    OK(nvrtcGetPTX(program, &code[0]));
    CHECK(strlen(code.c_str()) + 1 == size);
    OK(nvrtcDestroyProgram(&program));
    FAILS(nvrtcCompileProgram(nullptr, 0, nullptr), NVRTC_ERROR_INVALID_PROGRAM);

    std::string type_name;
    OK(nvrtcGetTypeName<Pair *>(&type_name));
    CHECK(type_name == "Pair*");

    const char *unknown = "--no-such-option";
    OK(nvrtcCreateProgram(&program, "\n__global__ void k() { oops(); }", "bad.cu", 0, 0, 0));
    FAILS(nvrtcCompileProgram(program, 1, &unknown), NVRTC_ERROR_INVALID_OPTION);
    CHECK(log_of(program).find("no-such-option") != std::string::npos);
    FAILS(nvrtcCompileProgram(program, 0, nullptr), NVRTC_ERROR_COMPILATION);
    CHECK(log_of(program).find("bad.cu") != std::string::npos);
    CHECK(log_of(program).find("oops") != std::string::npos);
    CHECK(strcmp(nvrtcGetErrorString(NVRTC_ERROR_COMPILATION), "NVRTC_ERROR_COMPILATION") == 0);
}

static void check_devices()
{
    CUdevice device;
    CUdeviceptr memory;
    int count, warp;
    size_t total;
    char name[4];
    const char *text;
    FAILS(cuDeviceGet(&device, 0), CUDA_ERROR_NOT_INITIALIZED);
    FAILS(cuInit(1), CUDA_ERROR_INVALID_VALUE);
    OK(cuInit(0));
    OK(cuDeviceGetCount(&count));
    FAILS(cuDeviceGet(&device, count), CUDA_ERROR_INVALID_DEVICE);
    OK(cuDeviceGet(&device, 0));
    OK(cuDeviceGetName(name, sizeof name, device));
    OK(cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
    OK(cuDeviceTotalMem(&total, device));
    CHECK(name[0] && warp == 32 && total > 0 && !current());
    FAILS(cuMemAlloc(&memory, 4), CUDA_ERROR_INVALID_CONTEXT);

    OK(cuGetErrorName(CUDA_ERROR_INVALID_HANDLE, &text));
    CHECK(strcmp(text, "CUDA_ERROR_INVALID_HANDLE") == 0);
    OK(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text));
    CHECK(strcmp(text, "out of memory") == 0);
    FAILS(cuGetErrorName((CUresult)998, &text), CUDA_ERROR_INVALID_VALUE);
    CHECK(!text);
}

static void check_contexts()
{
    CUcontext outer, inner, popped;
    CUdeviceptr kept, lost;
    unsigned flags;
    OK(cuCtxCreate(&outer, nullptr, CU_CTX_SCHED_YIELD, 0));
    OK(cuCtxGetFlags(&flags));
    CHECK((flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_YIELD);
    OK(cuMemAlloc(&kept, 4));
    OK(cuMemsetD32(kept, 9, 1));
    OK(cuCtxCreate(&inner, nullptr, 0, 0));
    OK(cuMemAlloc(&lost, 4));
    OK(cuCtxPopCurrent(&popped));
    CHECK(popped == inner && current() == outer);
    OK(cuCtxPushCurrent(inner));
    OK(cuCtxDestroy(inner));
    CHECK(current() == outer && fetch<int>(kept) == 9);
    FAILS(cuMemFree(lost), CUDA_ERROR_INVALID_VALUE);
    OK(cuCtxDestroy(outer));
    FAILS(cuCtxPopCurrent(&popped), CUDA_ERROR_INVALID_CONTEXT);
}

// The runtime API makes the primary context current, and the two then share everything.
static void check_primary_context()
{
    CUcontext primary;
    unsigned flags;
    int is_active;
    void *memory;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    CHECK(!is_active);
    OK(cudaMalloc(&memory, 4));
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    CHECK(current() == primary);
    OK(cuMemsetD8((CUdeviceptr)memory, 1, 4));
    OK(cuDevicePrimaryCtxRelease(0));
    CHECK(fetch<int>((CUdeviceptr)memory) == 0x01010101);
    FAILS(cuMemAlloc((CUdeviceptr *)&memory, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cudaGetLastError());
}

static void check_memory()
{
    CUdeviceptr rows, start;
    size_t pitch, size;
    OK(cuMemAllocPitch(&rows, &pitch, 8, 3, 4));
    OK(cuMemsetD2D32(rows, pitch, 0x01020304, 2, 3));
    OK(cuMemsetD2D16(rows + 2, pitch, 0xaabb, 1, 2));
    FAILS(cuMemsetD32(rows + 1, 0, 1), CUDA_ERROR_INVALID_VALUE);
    unsigned host[3][2] = {};
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = rows;
    copy.srcPitch = pitch;
    copy.srcY = 1;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = host;
    copy.dstPitch = sizeof host[0];
    copy.dstXInBytes = copy.WidthInBytes = 4;
    copy.Height = 2;
    OK(cuMemcpy2D(&copy));
    CHECK(host[0][0] == 0 && host[0][1] == 0xaabb0304 && host[1][1] == 0x01020304 && !host[2][1]);

    unsigned type;
    OK(cuMemGetAddressRange(&start, &size, rows + 5));
    OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, rows));
    CHECK(start == rows && size == 3 * pitch && type == CU_MEMORYTYPE_DEVICE);
    FAILS(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)host),
          CUDA_ERROR_INVALID_VALUE);

    static bool was_called;
    CUstream stream;
    CUevent event;
    unsigned *pinned;
    OK(cuMemAllocHost((void **)&pinned, 4));
    OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    OK(cuMemcpyDtoDAsync(rows, rows + 4, 4, stream));
    OK(cuMemcpyDtoHAsync(pinned, rows, 4, stream));
    OK(cuStreamAddCallback(stream, [](CUstream, CUresult error, void *) { was_called = !error; }, 0, 0));
    OK(cuEventRecord(event, stream));
    OK(cuEventSynchronize(event));
    CHECK(*pinned == 0x01020304 && was_called);
    OK(cuMemFreeHost(pinned));
    OK(cuStreamDestroy(stream));
    OK(cuMemFree(rows));
}

static void check_pools()
{
    CUmemoryPool pool, chosen;
    CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    OK(cuMemPoolCreate(&pool, &properties));
    OK(cuDeviceSetMemPool(0, pool));
    OK(cuDeviceGetMemPool(&chosen, 0));
    CHECK(chosen == pool);

    CUdeviceptr block;
    cuuint64_t used = 0;
    CUmemAccess_flags access;
    OK(cuMemAllocFromPoolAsync(&block, 512, pool, nullptr));
    OK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
    OK(cuMemPoolGetAccess(&access, pool, &properties.location));
    CHECK(used == 512 && access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    FAILS(cuMemPrefetchAsync(block, 512, properties.location, 0, nullptr), CUDA_ERROR_INVALID_VALUE);
    FAILS(cuMemAdvise(block, 512, CU_MEM_ADVISE_SET_READ_MOSTLY, properties.location),
          CUDA_ERROR_INVALID_VALUE);
    OK(cuMemFreeAsync(block, nullptr));
    OK(cuDeviceGetDefaultMemPool(&chosen, 0));
    OK(cuDeviceSetMemPool(0, chosen));
    OK(cuMemPoolDestroy(pool));
}

// Two letters pass through each kind of copy, and move on by one place in each array.
static void check_array_copies()
{
    const CUDA_ARRAY_DESCRIPTOR shape = {8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUarray first, second;
    CUdeviceptr between;
    char letters[3] = {};
    OK(cuArrayCreate(&first, &shape));
    OK(cuArrayCreate(&second, &shape));
    OK(cuMemAlloc(&between, 2));
    OK(cuMemcpyHtoA(first, 1, "ab", 2));
    OK(cuMemcpyAtoA(second, 2, first, 1, 2));
    OK(cuMemcpyAtoD(between, second, 2, 2));
    OK(cuMemcpyDtoA(first, 3, between, 2));
    OK(cuMemcpyAtoH(letters, first, 2, 2));
    CHECK(strcmp(letters, "ba") == 0);
    FAILS(cuMemcpyHtoA(first, 7, "ab", 2), CUDA_ERROR_INVALID_VALUE);
}

static void check_graph_nodes(CUfunction count, CUdeviceptr total)
{
    CUgraph graph;
    CUgraphNode fill, kernel, copy;
    CUgraphExec instance;
    short amount = 2;
    int result = 0;
    void *argument = &amount;
    const CUDA_MEMSET_NODE_PARAMS filling = {total, 0, 400, 4, 1, 1};
    const CUDA_KERNEL_NODE_PARAMS counting = {count, 1, 1, 1, 1, 1, 1, 0, &argument};
    CUDA_MEMCPY3D copying = {};
    copying.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copying.srcDevice = total;
    copying.dstMemoryType = CU_MEMORYTYPE_HOST;
    copying.dstHost = &result;
    copying.WidthInBytes = sizeof result;
    copying.Height = copying.Depth = 1;
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling, current()));
    OK(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &counting));
    OK(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &copying, current()));
    OK(cuGraphInstantiate(&instance, graph, 0));
    OK(cuGraphLaunch(instance, nullptr));
    OK(cuCtxSynchronize());
    CHECK(result == 422);
}

static void check_launches(CUmodule module)
{
    CUfunction scale = function_of(module, "scale"), shared = function_of(module, "shared");
    CUdeviceptr x;
    const int values[] = {1, 2};
    Pair by = {3, 10};
    OK(cuMemAlloc(&x, sizeof values));
    OK(cuMemcpyHtoD(x, values, sizeof values));
    void *arguments[] = {&x, &by};
    OK(cuLaunchKernel(scale, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr));
    CHECK(fetch<int>(x) == 1116 && fetch<int>(x + 4) == 1122);

    struct {
        CUdeviceptr x;
        Pair by;
    } packed = {x, {0, 1}};
    size_t size = sizeof packed, offset;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    OK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    CHECK(fetch<int>(x) == 1101);
    FAILS(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, 0, arguments, extra), CUDA_ERROR_INVALID_VALUE);
    FAILS(cuLaunchKernel(scale, 1, 1, 1, 4096, 1, 1, 0, 0, arguments, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuFuncGetParamInfo(scale, 1, &offset, &size));
    CHECK(offset == 8 && size == sizeof by);

    int threads, blocks;
    OK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, shared));
    CHECK(threads == 256);
    OK(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, shared, nullptr, 0, 64));
    CHECK(threads == 64 && blocks > 0);
    OK(cuFuncSetAttribute(shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
    OK(launch(shared, &x, 60000));
    CHECK(fetch<int>(x) == 7);
    int carveout;
    OK(cuFuncSetAttribute(shared, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50));
    OK(cuFuncGetAttribute(&carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, shared));
    CHECK(carveout == 50);
}

// Unless a flag says otherwise, the driver API reads small integers as fractions.
static void check_texture(CUmodule module)
{
    const unsigned char texels[2][2] = {{0, 0}, {0, 255}};
    CUDA_ARRAY_DESCRIPTOR shape = {2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUDA_MEMCPY2D copy = {};
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    CUDA_TEXTURE_DESC manner = {};
    OK(cuArrayCreate(&copy.dstArray, &shape));
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = texels;
    copy.srcPitch = copy.WidthInBytes = copy.Height = 2;
    OK(cuMemcpy2D(&copy));
    resource.res.array.hArray = copy.dstArray;

    CUtexObject texture;
    CUdeviceptr out;
    void *arguments[] = {&texture, &out};
    OK(cuTexObjectCreate(&texture, &resource, &manner, nullptr));
    OK(cuMemAlloc(&out, sizeof(float)));
    OK(cuLaunchKernel(function_of(module, "sample"), 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
    CHECK(fetch<float>(out) == 1);
    OK(cuTexObjectDestroy(texture));
    OK(cuArrayDestroy(copy.dstArray));
}

static void check_modules()
{
    CUmodule module, other;
    CUfunction missing;
    CUdeviceptr total, table, others_total;
    size_t size;
    OK(cuModuleLoadData(&module, code.c_str()));
    FAILS(cuModuleGetFunction(&missing, module, "count"), CUDA_ERROR_NOT_FOUND);
    FAILS(cuModuleGetGlobal(&total, &size, module, "total"), CUDA_ERROR_NOT_FOUND);
    FAILS(cuModuleLoad(&other, "no such file"), CUDA_ERROR_FILE_NOT_FOUND);
    check_launches(module);
    check_texture(module);

    // Each load has variables of its own.
    write_file("module.ptx", code);
    OK(cuModuleLoad(&other, "module.ptx"));
    remove("module.ptx");
    OK(cuModuleGetGlobal(&total, nullptr, module, total_symbol.c_str()));
    OK(cuModuleGetGlobal(&others_total, nullptr, other, total_symbol.c_str()));
    OK(cuModuleGetGlobal(&table, &size, module, "table"));
    OK(cuMemsetD32(table + 4, 20, 1));
    short amount = 1;
    OK(launch(function_of(module, count_symbol), &amount));
    OK(launch(function_of(other, count_symbol), &amount));
    CHECK(size == 8 && fetch<int>(total) == 21 && fetch<int>(others_total) == 7);
    OK(cuModuleUnload(other));

    CUstream stream;
    CUgraph graph;
    CUgraphExec instance;
    OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    CUfunction count = function_of(module, count_symbol);
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemsetD32Async(total, 300, 1, stream));
    OK(launch(count, &amount, 0, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiate(&instance, graph, 0));
    OK(cuGraphLaunch(instance, stream));
    CHECK(fetch<int>(total) == 321);
    check_graph_nodes(count, total);

    CUlibrary library;
    CUkernel kernel;
    OK(cuLibraryLoadData(&library, code.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuLibraryGetKernel(&kernel, library, count_symbol.c_str()));
    OK(launch((CUfunction)kernel, &amount));
    OK(cuLibraryGetGlobal(&total, &size, library, total_symbol.c_str()));
    CHECK(fetch<int>(total) == 7);
    OK(cuLibraryUnload(library));

    CUlinkState link;
    void *linked;
    OK(cuLinkCreate(0, nullptr, nullptr, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, &code[0], code.size(), "scale", 0, nullptr, nullptr));
    OK(cuLinkComplete(link, &linked, &size));
    OK(cuModuleLoadData(&other, linked));
    OK(cuLinkDestroy(link));
    CHECK(function_of(other, "scale"));
}

int main()
{
    check_compiling();
    check_devices();
    check_contexts();
    check_primary_context();
    check_memory();
    check_pools();
    check_array_copies();
    check_modules();
    puts("checked");
}
