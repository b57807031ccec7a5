// Compares a kernel's reads of textures with a plain model of the programming guide's appendix on
// them, and checks surfaces. It is plain CUDA, so a GPU can check the model.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <vector>

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) CHECK((call) == cudaSuccess)

enum Call {
    PLAIN_1D,
    PLAIN_2D,
    PLAIN_3D,
    LAYERED_1D,
    LAYERED_2D,
    CUBE,
    CUBES,
    FETCH,
    LEVEL,
    GATHER
};

struct Probe {
    float at[3];
    int layer;
};

template <class Texel>
__global__ void read_texture(cudaTextureObject_t texture, Call call, const Probe *probes,
                             Texel *out)
{
    const Probe probe = probes[threadIdx.x];
    const float x = probe.at[0], y = probe.at[1], z = probe.at[2];
    Texel &texel = out[threadIdx.x];
    switch (call) {
    case PLAIN_1D:
        texel = tex1D<Texel>(texture, x);
        break;
    case PLAIN_2D:
        tex2D(&texel, texture, x, y);
        break;
    case PLAIN_3D:
        texel = tex3D<Texel>(texture, x, y, z);
        break;
    case LAYERED_1D:
        texel = tex1DLayered<Texel>(texture, x, probe.layer);
        break;
    case LAYERED_2D:
        texel = tex2DLayered<Texel>(texture, x, y, probe.layer);
        break;
    case CUBE:
        texel = texCubemap<Texel>(texture, x, y, z);
        break;
    case CUBES:
        texel = texCubemapLayered<Texel>(texture, x, y, z, probe.layer);
        break;
    case FETCH:
        texel = tex1Dfetch<Texel>(texture, probe.layer);
        break;
    case LEVEL:
        texel = tex2DLod<Texel>(texture, x, y, z);
        break;
    case GATHER:
        if constexpr (sizeof(Texel) == sizeof(float4))
            texel = tex2Dgather<Texel>(texture, x, y, probe.layer);
    }
}

template <class Item> Item *upload(const std::vector<Item> &items)
{
    Item *copy;
    OK(cudaMalloc(&copy, items.size() * sizeof(Item)));
    OK(cudaMemcpy(copy, items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice));
    return copy;
}

template <class Texel>
std::vector<Texel> read(const cudaResourceDesc &resource, const cudaTextureDesc &how, Call call,
                        const std::vector<Probe> &probes)
{
    std::vector<Texel> texels(probes.size());
    Probe *there = upload(probes);
    Texel *out = upload(texels);
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    read_texture<<<1, probes.size()>>>(texture, call, there, out);
    OK(cudaMemcpy(texels.data(), out, texels.size() * sizeof(Texel), cudaMemcpyDeviceToHost));
    OK(cudaDestroyTextureObject(texture));
    OK(cudaFree(there));
    OK(cudaFree(out));
    return texels;
}

void store(cudaArray_t array, const void *texels, size_t texel_size)
{
    cudaMemcpy3DParms copy = {};
    cudaExtent &extent = copy.extent;
    OK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
    extent = {extent.width, extent.height + !extent.height, extent.depth + !extent.depth};
    copy.srcPtr = {(void *)texels, extent.width * texel_size, extent.width, extent.height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
}

template <class Texel>
cudaResourceDesc array_of(const std::vector<Texel> &texels, cudaExtent extent, unsigned flags = 0,
                          cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>())
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
    store(resource.res.array.array, texels.data(), sizeof(Texel));
    return resource;
}

// The model. Its texels are 5 by 4 by 3, of which a kind of array may use only the first.
struct Model {
    static constexpr int lengths[3] = {5, 4, 3};
    std::vector<float> texels;
    int rank;
    cudaTextureDesc how;

    // False for the border.
    bool address(int axis, int *index) const
    {
        const int length = lengths[axis];
        cudaTextureAddressMode mode = how.addressMode[axis];
        if (mode == cudaAddressModeBorder)
            return *index >= 0 && *index < length;
        if (!how.normalizedCoords)
            mode = cudaAddressModeClamp;
        while (*index < 0 || *index >= length) {
            if (mode == cudaAddressModeClamp)
                *index = *index < 0 ? 0 : length - 1;
            else if (mode == cudaAddressModeWrap)
                *index += *index < 0 ? length : -length;
            else
                *index = *index < 0 ? -1 - *index : 2 * length - 1 - *index;
        }
        return true;
    }

    double along(int axis, const Probe &probe, int offset, int stride) const
    {
        if (axis == rank)
            return texels[offset + probe.layer * stride];
        const auto at = [&](int index) {
            return address(axis, &index)
                       ? along(axis + 1, probe, offset + index * stride, stride * lengths[axis])
                       : how.borderColor[0];
        };
        const double x = probe.at[axis] * (how.normalizedCoords ? lengths[axis] : 1.0);
        if (how.filterMode == cudaFilterModePoint)
            return at((int)floor(x));
        const double stored = round((x - 0.5) * 256) / 256, weight = stored - floor(stored);
        return (1 - weight) * at((int)floor(stored)) + weight * at((int)floor(stored) + 1);
    }
};

// The guide leaves open how products of weights are rounded, so with several axes the weights are
// quarters, whose products need no rounding.
std::vector<Probe> choose_probes(const Model &model, bool is_layered)
{
    std::vector<Probe> probes(200);
    for (Probe &probe : probes) {
        for (int axis = 0; axis < model.rank; axis++) {
            const int length = Model::lengths[axis];
            float x = (rand() % (20 * length) - 8 * length) / 4.0f;
            if (model.how.filterMode == cudaFilterModePoint)
                x += 0.125f;
            else if (model.rank == 1)
                x += (rand() % 64 + (rand() % 2 ? 0.25f : 0.75f)) / 256;
            probe.at[axis] = model.how.normalizedCoords ? x / length : x;
        }
        probe.layer = is_layered ? rand() % 3 : 0;
    }
    return probes;
}

void compare_in_every_mode(const char *name, const cudaResourceDesc &resource, Call call,
                           Model model)
{
    for (int modes = 0; modes < 16; modes++) {
        model.how = {{}, cudaTextureFilterMode(modes / 4 % 2)};
        for (int axis = 0; axis < 3; axis++)
            model.how.addressMode[axis] = cudaTextureAddressMode((modes + axis) % 4);
        model.how.normalizedCoords = modes / 8;
        model.how.borderColor[0] = -7;
        const std::vector<Probe> probes = choose_probes(model, call >= LAYERED_1D);
        const std::vector<float> found = read<float>(resource, model.how, call, probes);
        int wrong = 0;
        for (size_t i = 0; i < probes.size(); i++)
            wrong += found[i] != model.along(0, probes[i], 0, 1);
        if (wrong > 0)
            printf("%s, in modes %d: %d reads differ from the model's\n", name, modes, wrong);
    }
}

void reads_follow_the_model()
{
    std::vector<float> texels(60);
    for (float &texel : texels)
        texel = rand() % 200;
    compare_in_every_mode("1D", array_of(texels, {5, 0, 0}), PLAIN_1D, {texels, 1});
    compare_in_every_mode("2D", array_of(texels, {5, 4, 0}), PLAIN_2D, {texels, 2});
    compare_in_every_mode("3D", array_of(texels, {5, 4, 3}), PLAIN_3D, {texels, 3});
    compare_in_every_mode("layered 1D", array_of(texels, {5, 0, 3}, cudaArrayLayered), LAYERED_1D,
                          {texels, 1});
    compare_in_every_mode("layered 2D", array_of(texels, {5, 4, 3}, cudaArrayLayered), LAYERED_2D,
                          {texels, 2});

    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    auto &pitched = resource.res.pitch2D;
    pitched = {nullptr, cudaCreateChannelDesc<float>(), 5, 4};
    OK(cudaMallocPitch(&pitched.devPtr, &pitched.pitchInBytes, 20, 4));
    OK(cudaMemcpy2D(pitched.devPtr, pitched.pitchInBytes, texels.data(), 20, 20, 4,
                    cudaMemcpyDefault));
    compare_in_every_mode("pitched", resource, PLAIN_2D, {texels, 2});
}

const cudaTextureDesc nearest = {
    {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};

cudaTextureDesc with(cudaTextureFilterMode filter,
                     cudaTextureReadMode mode = cudaReadModeElementType)
{
    cudaTextureDesc how = nearest;
    how.filterMode = filter;
    how.readMode = mode;
    return how;
}

void a_texels_weight_has_eight_bits()
{
    const cudaResourceDesc corner = array_of<float>({0, 0, 0, 256}, {2, 2, 0});
    const float low = 0.5f + 11.0f / 256, high = 0.5f + 100.0f / 256;
    CHECK(read<float>(corner, with(cudaFilterModeLinear), PLAIN_2D,
                      {{low, low}, {high, low}, {high, high}}) == std::vector<float>({0, 4, 39}));
}

template <class Stored>
float scaled(Stored value,
             cudaTextureDesc how = with(cudaFilterModePoint, cudaReadModeNormalizedFloat))
{
    return read<float>(array_of<Stored>({value}, {1, 0, 0}), how, PLAIN_1D, {{}})[0];
}

void texels_are_converted()
{
    CHECK(scaled<unsigned char>(255) == 1 && scaled<unsigned char>(51) == 0.2f);
    CHECK(scaled<unsigned short>(13107) == 0.2f);
    CHECK(scaled<signed char>(-128) == -1 && scaled<signed char>(127) == 1);
    CHECK(scaled<short>(-32768) == -1 && scaled<short>(-32767) == -1);
    cudaTextureDesc srgb = with(cudaFilterModePoint, cudaReadModeNormalizedFloat);
    srgb.sRGB = 1;
    CHECK(fabsf(scaled<unsigned char>(128, srgb) - 0.2159f) < 0.002f);

    const cudaResourceDesc bytes = array_of<char4>({{1, -2, 3, -4}, {127, 0, 0, 0}}, {2, 0, 0});
    const int4 wide = read<int4>(bytes, nearest, PLAIN_1D, {{}})[0];
    CHECK(wide.x == 1 && wide.y == -2 && wide.z == 3 && wide.w == -4);
    const float4 mixed = read<float4>(
        bytes, with(cudaFilterModeLinear, cudaReadModeNormalizedFloat), PLAIN_1D, {{1}})[0];
    CHECK(fabsf(mixed.x - 64.0f / 127) < 1e-4f && fabsf(mixed.w + 2.0f / 127) < 1e-4f);

    const cudaResourceDesc halves =
        array_of<unsigned short>({0x3c00, 0xc400}, {2, 0, 0}, 0, cudaCreateChannelDescHalf());
    CHECK(read<float>(halves, with(cudaFilterModeLinear), PLAIN_1D, {{0.5f}, {1}}) ==
          std::vector<float>({1, -1.5f}));
}

void linear_memory_reads_as_zero_outside()
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {upload<short>({5, -6, 7, 8}), cudaCreateChannelDesc<short>(), 6};
    CHECK(read<short>(resource, nearest, FETCH, {{{}, -1}, {{}, 1}, {{}, 2}, {{}, 3}}) ==
          std::vector<short>({0, -6, 7, 0}));
    // Programs claim more than they have allocated, and do not read it.
    resource.res.linear.sizeInBytes = 1 << 16;
    CHECK(read<short>(resource, nearest, FETCH, {{{}, 3}}) == std::vector<short>({8}));
}

void a_direction_picks_a_face_and_a_texel()
{
    std::vector<float> texels(48);
    for (size_t i = 0; i < texels.size(); i++)
        texels[i] = i;
    // By the guide's table, each of these has s = 1 and t = -1, and so meets its face's second
    // texel.
    std::vector<Probe> probes = {{2, 1, -1}, {-2, 1, 1}, {1, 2, -1},
                                 {1, -2, 1}, {1, 1, 2},  {-1, 1, -2}};
    cudaTextureDesc how = nearest;
    how.normalizedCoords = 1;
    CHECK(read<float>(array_of(texels, {2, 2, 6}, cudaArrayCubemap), how, CUBE, probes) ==
          std::vector<float>({1, 5, 9, 13, 17, 21}));
    for (Probe &probe : probes)
        probe.layer = 1;
    CHECK(read<float>(array_of(texels, {2, 2, 12}, cudaArrayCubemap | cudaArrayLayered), how, CUBES,
                      probes) == std::vector<float>({25, 29, 33, 37, 41, 45}));
}

void a_gather_gives_one_channel_of_four_texels()
{
    const cudaResourceDesc resource =
        array_of<float2>({{0, 1}, {0, 2}, {0, 3}, {0, 4}}, {2, 2, 0}, cudaArrayTextureGather);
    const float4 found = read<float4>(resource, nearest, GATHER, {{{1, 1}, 1}})[0];
    CHECK(found.x == 3 && found.y == 4 && found.z == 2 && found.w == 1);
}

void a_level_is_biased_clamped_and_blended()
{
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {8, 4, 0}, 4));
    for (int i = 0; i < 4; i++) {
        cudaArray_t level;
        OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
        store(level, std::vector<float>(32, 10.0f * i).data(), sizeof(float));
    }
    cudaTextureDesc how = nearest;
    how.normalizedCoords = how.disableTrilinearOptimization = 1;
    how.maxMipmapLevelClamp = 2;
    const std::vector<Probe> probes = {
        {0.9f, 0.9f, -1}, {0.9f, 0.9f, 0.25f}, {0.9f, 0.9f, 1.75f}, {0.9f, 0.9f, 3}};
    CHECK(read<float>(resource, how, LEVEL, probes) == std::vector<float>({0, 0, 20, 20}));
    how.mipmapFilterMode = cudaFilterModeLinear;
    how.mipmapLevelBias = 0.5f;
    how.maxMipmapLevelClamp = 9;
    CHECK(read<float>(resource, how, LEVEL, probes) == std::vector<float>({0, 7.5f, 22.5f, 30}));
}

struct Surfaces {
    cudaSurfaceObject_t line, plane, volume, lines, planes, cube, cubes;
};

__global__ void write_surfaces(Surfaces all)
{
    surf1Dwrite(-1, all.line, 4);
    surf1Dwrite(-9, all.line, 8, cudaBoundaryModeZero);
    surf2Dwrite(make_int2(-2, -3), all.plane, 0, 5, cudaBoundaryModeClamp);
    surf3Dwrite(-4, all.volume, 4, 0, 1);
    surf1DLayeredwrite(-5, all.lines, 0, 1);
    surf2DLayeredwrite(-6, all.planes, 4, 1, 1);
    surfCubemapwrite(-7, all.cube, 0, 1, 5);
    surfCubemapLayeredwrite(-8, all.cubes, 4, 0, 7);
}

__global__ void read_surfaces(Surfaces all, int *out)
{
    *out++ = surf1Dread<int>(all.line, 40, cudaBoundaryModeClamp);
    *out++ = surf1Dread<int>(all.line, -4, cudaBoundaryModeZero);
    surf2Dread(out++, all.plane, 4, 1);
    *out++ = surf3Dread<int>(all.volume, 4, 0, 1);
    *out++ = surf1DLayeredread<int>(all.lines, 0, 1);
    *out++ = surf2DLayeredread<int>(all.planes, 4, 1, 1);
    *out++ = surfCubemapread<int>(all.cube, 0, 1, 5);
    *out++ = surfCubemapLayeredread<int>(all.cubes, 4, 0, 7);
    *out++ = surfCubemapLayeredread<unsigned char>(all.cubes, 4, 1, 7);
}

cudaSurfaceObject_t counted_surface(cudaExtent extent, unsigned flags = 0)
{
    std::vector<int> texels(48);
    for (size_t i = 0; i < texels.size(); i++)
        texels[i] = i + 1;
    const cudaResourceDesc resource = array_of(texels, extent, flags | cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &resource));
    return surface;
}

void surfaces_are_written_and_read()
{
    const Surfaces all = {
        counted_surface({2, 0, 0}),
        counted_surface({2, 2, 0}),
        counted_surface({2, 2, 2}),
        counted_surface({2, 0, 2}, cudaArrayLayered),
        counted_surface({2, 2, 2}, cudaArrayLayered),
        counted_surface({2, 2, 6}, cudaArrayCubemap),
        counted_surface({2, 2, 12}, cudaArrayCubemap | cudaArrayLayered),
    };
    std::vector<int> found(18);
    int *out = upload(found);
    read_surfaces<<<1, 1>>>(all, out);
    write_surfaces<<<1, 1>>>(all);
    read_surfaces<<<1, 1>>>(all, out + 9);
    OK(cudaMemcpy(found.data(), out, found.size() * sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(found ==
          std::vector<int>({2, 0, 4, 6, 3, 8, 23, 30, 32, -1, 0, -3, -4, -5, -6, -7, -8, 32}));
}

int main()
{
    reads_follow_the_model();
    a_texels_weight_has_eight_bits();
    texels_are_converted();
    linear_memory_reads_as_zero_outside();
    a_direction_picks_a_face_and_a_texel();
    a_gather_gives_one_channel_of_four_texels();
    a_level_is_biased_clamped_and_blended();
    surfaces_are_written_and_read();
    puts("checked");
}
