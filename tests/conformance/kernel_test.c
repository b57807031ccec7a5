/* Compiling, launching, faults and resets. */
#include "tests/conformance/fixture.h"

enum {
    SLOW_ROUNDS = 10000000
};

TEST(a_place_without_kernels_says_so)
{
    if (*properties->language)
        SKIP("the device runs kernels");
    plw_module module;
    FAILS(plw_module_compile(device, "", NULL, &module), UNSUPPORTED, "runs no kernels");
}

TEST(saxpy_runs_on_views_at_any_offset)
{
    NEEDS_KERNELS();
    enum {
        COUNT = 100003
    };
    float *x = scratch(COUNT * sizeof *x), *expected = scratch(COUNT * sizeof *x);
    for (int i = 0; i < COUNT; i++)
        x[i] = (float)i;
    for (int i = 3; i < COUNT; i++)
        expected[i] = 2.5F * (float)(i - 2);
    plw_tensor input = array(device, PLW_DTYPE_FLOAT32, COUNT, x);
    plw_tensor output = zeros(device, PLW_DTYPE_FLOAT32, COUNT);
    plw_launch_options shape = line_of(COUNT / 64 + 1, 64);
    OK(LAUNCH(kernel("saxpy"), &shape, REAL(COUNT - 3), REAL(2.5), TENSOR(slice(input, 1, COUNT)),
              TENSOR(slice(output, 3, COUNT))));
    CHECK(holds(output, PLW_CURRENT_STREAM, expected, COUNT * sizeof *x));
}

TEST(empty_tensors_and_null_are_arguments)
{
    NEEDS_KERNELS();
    plw_launch_options shape = line_of(1, 64);
    OK(LAUNCH(kernel("saxpy"), &shape, INT(0), INT(1), TENSOR(zeros(device, PLW_DTYPE_FLOAT32, 0)),
              plw_value_null()));
    OK(plw_context_synchronize(device));
}

TEST(scalars_become_what_the_kernel_declares)
{
    NEEDS_KERNELS();
    plw_tensor out = zeros(device, PLW_DTYPE_FLOAT64, 8);
    plw_launch_options shape = line_of(1, 1);
    OK(LAUNCH(kernel("scalars"), &shape, TENSOR(out), INT(1), REAL(-128), INT(65535), REAL(-3),
              INT(-(1LL << 60)), plw_value_uint(1ULL << 63), REAL(0.1), INT(7)));
    double expected[] = {1, -128, 65535, -3, -0x1p60, 0x1p63, 0.1F, 7};
    CHECK(holds(out, PLW_CURRENT_STREAM, expected, sizeof expected));
}

TEST(threads_know_their_place_in_three_dimensions)
{
    NEEDS_KERNELS();
    enum {
        THREADS = 4 * 3 * 2,
        BLOCKS = 2 * 3 * 5
    };
    uint32_t expected[THREADS * BLOCKS];
    for (uint32_t i = 0; i < THREADS * BLOCKS; i++) {
        uint32_t t = i % THREADS, b = i / THREADS;
        expected[i] = t % 4 + 10 * (t / 4 % 3) + 100 * (t / 12) + 1000 * (b % 2) +
                      10000 * (b / 2 % 3) + 100000 * (b / 6);
    }
    plw_tensor out = zeros(device, PLW_DTYPE_UINT32, THREADS * BLOCKS);
    plw_launch_options shape = {sizeof shape, .grid = {2, 3, 5}, .block = {4, 3, 2}};
    OK(LAUNCH(kernel("coordinates"), &shape, TENSOR(out)));
    CHECK(holds(out, PLW_CURRENT_STREAM, expected, sizeof expected));
}

TEST(blocks_share_memory_across_barriers)
{
    NEEDS_KERNELS();
    enum {
        THREADS = 64,
        BLOCKS = 37
    };
    int32_t x[THREADS * BLOCKS], expected[BLOCKS] = {0};
    for (int32_t i = 0; i < THREADS * BLOCKS; i++) {
        x[i] = i * i % 1001;
        expected[i / THREADS] += x[i];
    }
    plw_tensor sums = zeros(device, PLW_DTYPE_INT32, BLOCKS);
    plw_launch_options shape = line_of(BLOCKS, THREADS);
    shape.shared_bytes = THREADS * sizeof *x;
    OK(LAUNCH(kernel("block_sum"), &shape,
              TENSOR(array(device, PLW_DTYPE_INT32, THREADS * BLOCKS, x)), TENSOR(sums)));
    CHECK(holds(sums, PLW_CURRENT_STREAM, expected, sizeof expected));
}

TEST(a_listed_template_is_found_by_its_spelling)
{
    NEEDS_CUDA_SOURCE();
    plw_tensor x = array(device, PLW_DTYPE_FLOAT32, 2, (float[]){1, 2});
    plw_launch_options shape = line_of(1, 2);
    OK(LAUNCH(kernel("scale<2>"), &shape, TENSOR(x)));
    OK(LAUNCH(kernel("scale< 2 >"), &shape, TENSOR(x)));
    CHECK(holds(x, PLW_CURRENT_STREAM, (float[]){4, 8}, 8));
}

TEST(kernels_keep_their_place_among_streams)
{
    NEEDS_KERNELS();
    plw_tensor out = zeros(device, PLW_DTYPE_INT32, 1);
    plw_stream other = new_stream(device);
    plw_launch_options shape = line_of(1, 1);
    shape.stream = new_stream(device);
    CHECK(is_all(out, PLW_CURRENT_STREAM, 0));
    OK(LAUNCH(kernel("slow_store"), &shape, TENSOR(out), INT(1), INT(SLOW_ROUNDS)));
    OK(LAUNCH(kernel("slow_store"), &shape, TENSOR(out), INT(2), INT(0)));
    OK(plw_stream_wait_stream(other, shape.stream));
    CHECK(is_all(out, other, 2));
}

TEST(a_thousand_rounds_cost_one_wait)
{
    NEEDS_KERNELS();
    plw_kernel saxpy = kernel("saxpy");
    plw_tensor sum = zeros(device, PLW_DTYPE_FLOAT32, 1);
    plw_launch_options shape = line_of(1, 64);
    plw_traffic before = {.size = sizeof before}, after = before;
    OK(plw_session_traffic(session, &before));
    for (int round = 1; round <= 1000; round++) {
        plw_tensor x;
        OK(plw_tensor_zeros(device, PLW_DTYPE_FLOAT32, 0, NULL, &x));
        OK(plw_tensor_write(x, PLW_CURRENT_STREAM, 0, &(float){(float)round}, sizeof(float)));
        OK(LAUNCH(saxpy, &shape, INT(1), INT(1), TENSOR(x), TENSOR(sum)));
        OK(plw_tensor_free(x));
    }
    CHECK(holds(sum, PLW_CURRENT_STREAM, &(float){500500}, sizeof(float)));
    OK(plw_session_traffic(session, &after));
    CHECK_EQUAL(after.waits - before.waits, 1);
    CHECK_EQUAL(after.stalls, before.stalls);
}

TEST(wrong_arguments_are_named)
{
    NEEDS_KERNELS();
    plw_kernel saxpy = kernel("saxpy"), absent;
    plw_value x = TENSOR(zeros(device, PLW_DTYPE_FLOAT32, 4));
    plw_value whole_numbers = TENSOR(zeros(device, PLW_DTYPE_INT32, 4));
    plw_launch_options shape = line_of(1, 64);
    FAILS(LAUNCH(saxpy, &shape, INT(4), INT(1), x), INVALID_ARGUMENT, "takes 4 arguments, not 3");
    FAILS(LAUNCH(saxpy, &shape, REAL(2.5), INT(1), x, x), INVALID_ARGUMENT,
          "argument 1 of saxpy (int n): 2.5 is not an integer");
    FAILS(LAUNCH(saxpy, &shape, INT(1LL << 31), INT(1), x, x), INVALID_ARGUMENT, "out of range");
    FAILS(LAUNCH(saxpy, &shape, INT(4), x, x, x), INVALID_ARGUMENT, "a tensor cannot be converted");
    FAILS(LAUNCH(saxpy, &shape, INT(4), INT(1), INT(0), x), INVALID_ARGUMENT, "0 is not a tensor");
    FAILS(LAUNCH(saxpy, &shape, INT(4), INT(1), x, whole_numbers), INVALID_ARGUMENT,
          "is int32, and must be float32");
    FAILS(plw_module_kernel(saxpy.module, "saxpi", &absent), INVALID_ARGUMENT, "saxpy");

    plw_context cpu;
    OK(plw_session_context(session, "cpu", &cpu));
    if (cpu.id != device.id)
        FAILS(LAUNCH(saxpy, &shape, INT(4), INT(1), x, TENSOR(zeros(cpu, PLW_DTYPE_FLOAT32, 4))),
              INVALID_ARGUMENT, "is on Place(cpu)");
}

TEST(shapes_past_the_devices_limits_are_refused)
{
    NEEDS_KERNELS();
    const plw_device_properties *limit = properties;
    const struct {
        plw_launch_options shape;
        const char *cause;
    } cases[] = {
        {{.grid = {0, 1, 1}, .block = {1, 1, 1}}, "grid's x is 0"},
        {{.grid = {1, limit->max_grid[1] + 1, 1}, .block = {1, 1, 1}}, "grid's y"},
        {{.grid = {1, 1, 1}, .block = {limit->max_block[0] + 1, 1, 1}}, "block's x"},
        {{.grid = {1, 1, 1}, .block = {limit->max_block[0], limit->max_block[1], 1}}, "threads"},
        {{.grid = {1, 1, 1}, .block = {1, 1, 1}, .shared_bytes = limit->max_shared_bytes + 1},
         "shared memory"},
    };
    for (size_t i = 0; i < PLW_COUNT(cases); i++) {
        plw_launch_options shape = cases[i].shape;
        shape.size = sizeof shape;
        OK(LAUNCH(kernel("saxpy"), &shape, INT(0), INT(0), plw_value_null(), plw_value_null()));
        FAILS(plw_context_synchronize(device), LAUNCH_ERROR, cases[i].cause);
        CHECK_CONTAINS(plw_session_error(session), "launch failed: kernel saxpy");
    }
}

TEST(a_compile_error_has_the_users_file_and_line)
{
    NEEDS_KERNELS();
    plw_module module;
    plw_compile_options options = {sizeof options, .file_name = "mine.src"};
    const char *source = "\xef\xbb\xbf// saved on Windows\r\n\r\nint broken = no_such_name;\r\n";
    FAILS(plw_module_compile(device, source, &options, &module), COMPILE_ERROR, "no_such_name");
    const char *message = plw_session_error(session);
    CHECK_THAT(strstr(message, "mine.src:3") || strstr(message, "mine.src(3)"), "%s", message);
}

TEST(a_fault_ends_the_epoch_and_a_reset_begins_another)
{
    NEEDS_KERNELS();
    plw_tensor old = zeros(device, PLW_DTYPE_INT32, 1), refused;
    plw_kernel old_kernel = kernel("slow_store");
    plw_launch_options shape = line_of(1, 1);
    OK(LAUNCH(kernel("fault"), &shape, TENSOR(old)));
    FAILS(plw_context_synchronize(device), DEVICE_FAULT, "reset");
    FAILS(plw_tensor_zeros(device, PLW_DTYPE_INT32, 0, NULL, &refused), DEVICE_FAULT, "reset");

    OK(plw_session_reset(session));
    FAILS(plw_tensor_fill(old, PLW_CURRENT_STREAM, INT(1)), DEVICE_LOST,
          "before the session was reset, and was lost to this failure: ");
    plw_tensor fresh = zeros(device, PLW_DTYPE_INT32, 1);
    OK(LAUNCH(old_kernel, &shape, TENSOR(fresh), INT(1), INT(0)));
    CHECK(is_all(fresh, PLW_CURRENT_STREAM, 1));

    /* A module that is freed under its own launch must outlast it. */
    plw_kernel store = kernel("slow_store");
    OK(LAUNCH(store, &shape, TENSOR(fresh), INT(3), INT(SLOW_ROUNDS)));
    OK(plw_module_free(store.module));
    forget_kernels();
    CHECK(is_all(fresh, PLW_CURRENT_STREAM, 3));
    FAILS(LAUNCH(store, &shape, TENSOR(fresh), INT(3), INT(0)), INVALID_ARGUMENT, "freed");
}

TEST(a_reset_drops_memory_waits_and_pending_failures)
{
    plw_request waiting;
    plw_memory_stats stats = {.size = sizeof stats};
    OK(store_slowly(device, PLW_CURRENT_STREAM, zeros(device, PLW_DTYPE_INT32, 1), 1));
    zeros(device, PLW_DTYPE_UINT8, (int64_t)1 << 50);
    OK(plw_context_synchronize_start(device, &waiting));
    OK(plw_session_flush(session));

    forget_kernels();
    OK(plw_session_reset(session));
    CHECK(plw_request_finish(waiting) != PLW_OK);
    OK(plw_context_memory_stats(device, &stats));
    CHECK_EQUAL(stats.allocated, 0);
}
