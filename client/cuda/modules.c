#include "client/cuda/modules.h"

#include "client/cuda/memory.h"
#include "client/cuda/module_input.h"
#include "client/cuda/spares.h"

#include <stdlib.h>

/* A kernel's handle is this, which no stub's address has, with its position among `kernels`. */
static const plw_address KERNEL_TAG = UINT64_C(1) << 62;

typedef struct compiled_module {
    plw_module own;
    const plw_signatures *signatures; /* NULL until it is compiled */
    plw_loaded_kernel *kernels;
    plw_address *variables; /* zero until it is asked for */
} compiled_module;

typedef struct loaded_module {
    plw_module_input input;
    compiled_module on[PLW_CUDART_DEVICES_MAX];
} loaded_module;

/* Its position may differ between devices. */
typedef struct named_kernel {
    plw_address module;
    char *symbol;
} named_kernel;

/* A handle is a position from 1. None is used again, so an old one is always an error. */
static loaded_module **modules;
static size_t module_count;
static named_kernel *kernels;
static size_t kernel_count;

static plw_buffer latest_text;

static void set_text(const char *text)
{
    plw_buffer_clear(&latest_text);
    plw_buffer_printf(&latest_text, "%s", text);
}

int plw_cuda_latest_text(plw_address out, plw_address size)
{
    CUDA_TRY(plw_cudart_give_long(size, latest_text.size));
    return out != 0 ? plw_cudart_give(out, plw_buffer_text(&latest_text), latest_text.size)
                    : cudaSuccess;
}

static int explain_failure(const plw_module_input *input, plw_status status)
{
    bool is_inputs = status == PLW_ERROR_COMPILE_ERROR || status == PLW_ERROR_UNSUPPORTED ||
                     status == PLW_ERROR_INVALID_ARGUMENT;
    set_text(plw_session_error(cudart.session));
    if (!is_inputs || cudart.session->state != PLW_SESSION_OPEN)
        return plw_cudart_check(status);
    if (!input->code)
        return status == PLW_ERROR_COMPILE_ERROR ? cudaErrorInvalidPtx : cudaErrorInvalidValue;
    return status == PLW_ERROR_COMPILE_ERROR && input->is_ptx ? cudaErrorInvalidPtx
                                                              : cudaErrorNoKernelImageForDevice;
}

static int compile(loaded_module *module, int device)
{
    compiled_module *on = &module->on[device];
    plw_object *object;
    plw_spares_release();
    plw_status status = plw_module_input_compile(&module->input, device, &on->own);
    if (status != PLW_OK)
        return explain_failure(&module->input, status);
    CUDA_TRY(plw_cudart_check(plw_module_find(on->own, &object)));
    const char *log = "";
    plw_cudart_insist(plw_module_log(on->own, &log));
    set_text(log);
    on->signatures = &object->module->signatures;
    on->kernels = plw_cudart_allocate(on->signatures->kernel_count * sizeof *on->kernels);
    on->variables = plw_cudart_allocate(on->signatures->global_count * sizeof *on->variables);
    return cudaSuccess;
}

static void unload(compiled_module *on)
{
    if (!on->signatures)
        return;
    for (uint32_t i = 0; i < on->signatures->global_count; i++) {
        if (on->variables[i] != 0)
            plw_memory_remove_variable(on->variables[i]);
    }
    plw_cudart_insist(plw_module_free(on->own));
    free(on->kernels);
    free(on->variables);
    *on = (compiled_module){0};
}

static void free_module(loaded_module *module)
{
    for (int device = 0; device < cudart.device_count; device++)
        unload(&module->on[device]);
    plw_module_input_free(&module->input);
    free(module);
}

static loaded_module *find_module(plw_address handle)
{
    return handle > 0 && handle <= module_count ? modules[handle - 1] : NULL;
}

static int find_compiled(plw_address handle, int device, compiled_module **out)
{
    loaded_module *module = find_module(handle);
    if (!module)
        return cudaErrorInvalidResourceHandle;
    *out = &module->on[device];
    return (*out)->signatures ? cudaSuccess : compile(module, device);
}

int plw_cuda_load_module(plw_address out, plw_address image)
{
    loaded_module *module = plw_cudart_allocate(sizeof *module);
    set_text("");
    int error = plw_module_input_take(image, &module->input);
    if (error == cudaErrorInvalidKernelImage)
        set_text("the image is damaged, or is not PTX, a cubin or a fatbin");
    if (error == cudaSuccess)
        error = compile(module, cudart.device);
    if (error == cudaSuccess)
        error = plw_cudart_give_long(out, module_count + 1);
    if (error == cudaSuccess)
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        *PLW_APPEND(modules, module_count) = module;
    else
        free_module(module);
    return error;
}

int plw_cuda_unload_module(plw_address handle)
{
    loaded_module *module = find_module(handle);
    if (!module)
        return cudaErrorInvalidResourceHandle;
    free_module(module);
    modules[handle - 1] = NULL;
    return cudaSuccess;
}

void plw_modules_forget_device(int device)
{
    for (size_t i = 0; i < module_count; i++) {
        if (modules[i])
            unload(&modules[i]->on[device]);
    }
}

static uint32_t position_of_kernel(const plw_signatures *all, const char *symbol)
{
    for (uint32_t i = 0; i < all->kernel_count; i++) {
        if (strcmp(all->kernels[i].symbol, symbol) == 0)
            return i;
    }
    return PLW_NOT_FOUND;
}

static uint32_t position_of_variable(const plw_signatures *all, const char *text, bool is_symbol)
{
    for (uint32_t i = 0; i < all->global_count; i++) {
        if (strcmp(is_symbol ? all->globals[i].symbol : all->globals[i].name, text) == 0)
            return i;
    }
    return PLW_NOT_FOUND;
}

int plw_cuda_module_kernel(plw_address out, plw_address module, plw_address name)
{
    compiled_module *on;
    CUDA_TRY(find_compiled(module, cudart.device, &on));
    char *symbol = plw_cudart_take_text(name);
    size_t position = 0;
    while (position < kernel_count &&
           (kernels[position].module != module || strcmp(kernels[position].symbol, symbol) != 0))
        position++;
    if (position == kernel_count && position_of_kernel(on->signatures, symbol) != PLW_NOT_FOUND)
        *PLW_APPEND(kernels, kernel_count) = (named_kernel){module, symbol};
    else
        free(symbol);
    return position < kernel_count ? plw_cudart_give_long(out, KERNEL_TAG + position)
                                   : cudaErrorSymbolNotFound;
}

bool plw_modules_have_kernel(plw_address kernel)
{
    return kernel >= KERNEL_TAG && kernel - KERNEL_TAG < kernel_count;
}

int plw_modules_find_kernel(plw_address kernel, int device, plw_cuda_kernel *out)
{
    const named_kernel *named = &kernels[kernel - KERNEL_TAG];
    compiled_module *on;
    CUDA_TRY(find_compiled(named->module, device, &on));
    uint32_t position = position_of_kernel(on->signatures, named->symbol);
    if (position == PLW_NOT_FOUND)
        return cudaErrorInvalidDeviceFunction;
    *out = (plw_cuda_kernel){{on->own, position}, on->signatures, &on->kernels[position]};
    return cudaSuccess;
}

int plw_cuda_module_variable(plw_address address, plw_address size_out, plw_address module,
                             plw_address name)
{
    compiled_module *on;
    CUDA_TRY(find_compiled(module, cudart.device, &on));
    char *symbol = plw_cudart_take_text(name);
    uint32_t position = position_of_variable(on->signatures, symbol, true);
    /* NVRTC leaves a static variable's name as it is, and clang mangles it. */
    if (position == PLW_NOT_FOUND && !strchr(symbol, ':'))
        position = position_of_variable(on->signatures, symbol, false);
    free(symbol);
    if (position == PLW_NOT_FOUND)
        return cudaErrorSymbolNotFound;
    const plw_global_signature *global = &on->signatures->globals[position];
    uint64_t size = on->signatures->types[global->type].size;
    if (on->variables[position] == 0) {
        plw_tensor bytes;
        CUDA_TRY(plw_cudart_check(plw_module_global_bytes(on->own, position, &bytes)));
        CUDA_TRY(plw_memory_add_variable(bytes, size, cudart.device, &on->variables[position]));
    }
    CUDA_TRY(plw_cudart_give_long(address, on->variables[position]));
    return plw_cudart_give_long(size_out, size);
}

int plw_cuda_lower_name(plw_address module, plw_address spelling)
{
    compiled_module *on;
    plw_kernel kernel;
    CUDA_TRY(find_compiled(module, cudart.device, &on));
    char *name = plw_cudart_take_text(spelling);
    uint32_t variable = position_of_variable(on->signatures, name, false);
    bool is_kernel =
        variable == PLW_NOT_FOUND && plw_module_kernel(on->own, name, &kernel) == PLW_OK;
    free(name);
    if (!is_kernel && variable == PLW_NOT_FOUND)
        return cudaErrorSymbolNotFound;
    set_text(is_kernel ? on->signatures->kernels[kernel.index].symbol
                       : on->signatures->globals[variable].symbol);
    return cudaSuccess;
}
